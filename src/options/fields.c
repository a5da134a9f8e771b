#include "options/fields.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "math/vector.h"

double mk_get_number(const mk_option_row *row, const void *owner)
{
    switch (row->storage) {
    case MK_STORES_BOOL:
        return MK_FIELD(bool, owner, row);
    case MK_STORES_UINT32:
        return MK_FIELD(uint32_t, owner, row);
    case MK_STORES_UINT64:
        return (double)MK_FIELD(uint64_t, owner, row);
    case MK_STORES_FLOAT:
        return MK_FIELD(float, owner, row);
    case MK_STORES_OPTIONAL:
        return MK_FIELD(const double *, owner, row) ? *MK_FIELD(const double *, owner, row) : 0;
    default:
        return MK_FIELD(double, owner, row);
    }
}

bool mk_set_number(mk_job *job, mk_pool *pool, const mk_option_row *row, void *owner, double value)
{
    switch (row->storage) {
    case MK_STORES_BOOL:
        MK_FIELD(bool, owner, row) = value != 0;
        return true;
    case MK_STORES_UINT32:
        MK_FIELD(uint32_t, owner, row) = (uint32_t)value;
        return true;
    case MK_STORES_UINT64:
        MK_FIELD(uint64_t, owner, row) = (uint64_t)value;
        return true;
    case MK_STORES_FLOAT:
        MK_FIELD(float, owner, row) = (float)value;
        return true;
    case MK_STORES_OPTIONAL: {
        const double *copy = MK_COPY(job, pool, double, &value, 1);
        if (copy)
            MK_FIELD(const double *, owner, row) = copy;
        return copy != NULL;
    }
    default:
        MK_FIELD(double, owner, row) = value;
        return true;
    }
}

typedef struct range {
    double least, most;
    bool whole;
} range;

static range range_of(const mk_option_row *row)
{
    if (row->storage == MK_STORES_BOOL)
        return (range){0, 1, true};
    if (!row->shown.choices)
        return (range){row->shown.least, row->shown.most, row->storage == MK_STORES_UINT32};
    uint32_t count = 0;
    while (row->shown.choices[count])
        count++;
    return (range){row->first_choice, row->first_choice + count - 1, true};
}

bool mk_in_range(const mk_option_row *row, double value)
{
    range allowed = range_of(row);
    if (!(value >= allowed.least && value <= allowed.most) || (allowed.whole && value != floor(value)))
        return false;
    return !row->shown.nonzero || (row->storage == MK_STORES_FLOAT ? (float)value : value) != 0;
}

mk_range_text mk_describe_range(const mk_option_row *row)
{
    range allowed = range_of(row);
    const char *noun = allowed.whole ? "a whole number" : "a number";
    mk_range_text out;
    if (allowed.least <= -FLT_MAX)
        mk_print(out.text, sizeof out.text, "%s%s", noun, row->shown.nonzero ? " other than 0" : "");
    else if (allowed.most < UINT32_MAX)
        mk_print(out.text, sizeof out.text, "%s from %.9g to %.9g", noun, allowed.least, allowed.most);
    else if (row->shown.nonzero)
        mk_print(out.text, sizeof out.text, "a positive number");
    else
        mk_print(out.text, sizeof out.text, "%s from %.9g up", noun, allowed.least);
    return out;
}

bool mk_check_strings(mk_job *job, const char *place, const char *const *strings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return mk_bad_argument(job, place, "string %u of %u is NULL", i, count);
    }
    return true;
}

static bool take_item(mk_job *job, mk_pool *pool, const mk_option_table *table, void *ours,
                      const void *theirs, uint32_t index);

static bool take_list(mk_job *job, mk_pool *pool, const mk_option_row *row, void *owner, const char *place)
{
    const void *theirs = MK_FIELD(const void *, owner, row);
    uint32_t count = MK_FIELD_COUNT(owner, row);
    if (count > 0 && !theirs)
        return mk_bad_argument(job, place, "the array is NULL");
    bool ok = (MK_FIELD(void *, owner, row) = mk_alloc(job, pool, count, row->items->size)) != NULL;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = take_item(job, pool, row->items, mk_option_item(owner, row, i), theirs, i);
    return ok;
}

static bool take_field(mk_job *job, mk_pool *pool, const mk_option_row *row, void *owner, const char *place)
{
    switch (row->storage) {
    case MK_STORES_NOTHING:
        return true;
    case MK_STORES_VECTOR:
        return mk_is_finite(MK_FIELD(mk_vec3, owner, row)) || mk_bad_argument(job, place, "is not a number");
    case MK_STORES_STRING: {
        const char *text = MK_FIELD(const char *, owner, row);
        return !row->required || (text && text[0]) || mk_bad_argument(job, place, "must not be empty");
    }
    case MK_STORES_STRINGS:
        return mk_check_strings(job, place, MK_FIELD(const char **, owner, row), MK_FIELD_COUNT(owner, row));
    case MK_STORES_STRUCTS:
        return take_list(job, pool, row, owner, place);
    default: {
        double value = mk_get_number(row, owner);
        return value == 0 || mk_in_range(row, value) ||
               mk_bad_argument(job, place, "is %.10g, and must be %s", value, mk_describe_range(row).text);
    }
    }
}

static bool take_item(mk_job *job, mk_pool *pool, const mk_option_table *table, void *ours,
                      const void *theirs, uint32_t index)
{
    if (!mk_read_options(job, table->type, ours, table->size, theirs, index))
        return false;
    MK_EACH_ROW (row, table) {
        char place[96];
        mk_print(place, sizeof place, "%s.%s", table->type, row->field ? row->field : "");
        if (!take_field(job, pool, row, ours, place))
            return false;
    }
    return true;
}

bool mk_take_options(mk_job *job, mk_pool *pool, const mk_option_table *table, void *ours, const void *theirs)
{
    return take_item(job, pool, table, ours, theirs, 0);
}

// A caller's own file system knows its files only by the names that it gave.
static const char *keep_string(mk_job *job, mk_pool *pool, const char *text, bool is_path)
{
    return is_path && !job->context.open_file ? mk_absolute_path(job, pool, text)
                                              : mk_format(job, pool, "%s", text);
}

const char **mk_keep_strings(mk_job *job, mk_pool *pool, const char *const *strings, uint32_t count,
                             bool are_paths)
{
    const char **kept = MK_NEW(job, pool, const char *, count);
    for (uint32_t i = 0; kept && i < count; i++)
        kept[i] = keep_string(job, pool, strings[i], are_paths);
    return mk_job_failed(job) ? NULL : kept;
}

static void keep_field(mk_job *job, mk_pool *pool, const mk_option_row *row, void *kept, const void *taken)
{
    bool is_path = row->shown.type == MK_OPTION_PATH;
    switch (row->storage) {
    case MK_STORES_NOTHING:
        break;
    case MK_STORES_VECTOR:
        MK_FIELD(mk_vec3, kept, row) = MK_FIELD(mk_vec3, taken, row);
        break;
    case MK_STORES_STRING:
        if (MK_FIELD(const char *, taken, row))
            MK_FIELD(const char *, kept, row) =
                keep_string(job, pool, MK_FIELD(const char *, taken, row), is_path);
        break;
    case MK_STORES_STRINGS:
        MK_FIELD_COUNT(kept, row) = MK_FIELD_COUNT(taken, row);
        MK_FIELD(const char **, kept, row) = mk_keep_strings(job, pool, MK_FIELD(const char **, taken, row),
                                                             MK_FIELD_COUNT(taken, row), is_path);
        break;
    case MK_STORES_STRUCTS:
        MK_FIELD_COUNT(kept, row) = MK_FIELD_COUNT(taken, row);
        MK_FIELD(void *, kept, row) = mk_alloc(job, pool, MK_FIELD_COUNT(taken, row), row->items->size);
        for (uint32_t i = 0; !mk_job_failed(job) && i < MK_FIELD_COUNT(taken, row); i++)
            mk_keep_options(job, pool, row->items, mk_option_item(kept, row, i),
                            mk_option_item(taken, row, i));
        break;
    default:
        if (row->storage != MK_STORES_OPTIONAL || MK_FIELD(const double *, taken, row))
            mk_set_number(job, pool, row, kept, mk_get_number(row, taken));
    }
}

bool mk_keep_options(mk_job *job, mk_pool *pool, const mk_option_table *table, void *kept, const void *taken)
{
    mk_read_options(job, table->type, kept, table->size, NULL, 0);
    MK_EACH_ROW (row, table)
        keep_field(job, pool, row, kept, taken);
    return !mk_job_failed(job);
}
