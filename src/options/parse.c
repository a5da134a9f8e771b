#include "options/parse.h"

#include "base/buffer.h"
#include "base/text.h"
#include "options/fields.h"
#include "options/settings.h"
#include "platform/platform.h"
#include "scene/far.h"

#include <float.h>
#include <stdlib.h>

static bool expected(const mk_assignment *a, const char *what)
{
    return mk_bad_argument(a->job, a->row->shown.key, "expected %s", what);
}

// mk_parse_double gives up the last bit for speed, and a time must fall exactly on its key.
const char *mk_scan_number(const char *text, double *value)
{
    void *locale = mk_os_use_c_locale();
    char *end;
    *value = strtod(text, &end);
    mk_os_restore_locale(locale);
    return end != text && fabs(*value) <= FLT_MAX ? end : NULL;
}

static bool scan_triple(const char *text, double values[3])
{
    for (int i = 0; i < 3; i++) {
        text = mk_scan_number(text, &values[i]);
        if (!text || *text++ != (i < 2 ? ',' : 0))
            return false;
    }
    return true;
}

static bool scan_vector(const char *text, mk_vec3 *vector)
{
    double values[3];
    if (!scan_triple(text, values))
        return false;
    *vector = (mk_vec3){(float)values[0], (float)values[1], (float)values[2]};
    return true;
}

// 0 for an unknown unit.
static double metres_in(const char *unit)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"mm", 0.001},  {"cm", 0.01},     {"dm", 0.1},    {"m", 1},      {"km", 1000},
                 {"in", 0.0254}, {"inch", 0.0254}, {"ft", 0.3048}, {"yd", 0.9144}};
    for (size_t i = 0; i < MK_COUNT(units); i++) {
        if (mk_equal_ignoring_case(unit, units[i].name))
            return units[i].metres;
    }
    return 0;
}

static bool store_number(const mk_assignment *a, double value)
{
    return mk_set_number(a->job, a->pool, a->row, a->owner, value);
}

// Bytes are kept as they are: a path need not be UTF-8.
static char *copy_path(const mk_assignment *a, const char *start, size_t length)
{
    char *path = mk_format(a->job, a->pool, "%.*s", (int)length, start);
    const char *folder = a->settings->project_folder;
    return path && folder ? mk_path_from_project(a->job, a->pool, folder, path) : path;
}

static char *copy_text(const mk_assignment *a)
{
    return a->row->shown.type == MK_OPTION_PATH ? copy_path(a, a->text, strlen(a->text))
                                                : mk_format(a->job, a->pool, "%s", a->text);
}

// `list` is the address of the pointer to the items.
static bool append(const mk_assignment *a, void *list, uint32_t *count, const void *item, size_t size)
{
    void **items = list;
    char *longer = mk_alloc_raw(a->job, a->pool, (size_t)*count + 1, size);
    if (!longer)
        return false;
    if (*count > 0)
        memcpy(longer, *items, *count * size);
    memcpy(longer + (*count)++ * size, item, size);
    mk_free(a->pool, *items);
    *items = longer;
    return true;
}

static bool append_to_field(const mk_assignment *a, const void *item, size_t size)
{
    return append(a, &MK_FIELD(void *, a->owner, a->row), &MK_FIELD_COUNT(a->owner, a->row), item, size);
}

static bool parse_switch(const mk_assignment *a)
{
    bool on = !a->text || mk_equal_ignoring_case(a->text, "true");
    return on || mk_equal_ignoring_case(a->text, "false") ? store_number(a, on) : expected(a, "true|false");
}

static bool parse_choice(const mk_assignment *a)
{
    const char *const *choices = a->row->shown.choices;
    for (uint32_t i = 0; choices[i]; i++) {
        if (mk_equal_ignoring_case(a->text, choices[i]))
            return store_number(a, a->row->first_choice + i);
    }
    mk_buffer all = mk_buffer_make(a->job, a->pool);
    for (uint32_t i = 0; choices[i]; i++)
        mk_appendf(&all, "%s%s", i > 0 ? "|" : "", choices[i]);
    return mk_buffer_text(&all) && expected(a, all.data);
}

static bool parse_number(const mk_assignment *a)
{
    double value;
    const char *end = mk_scan_number(a->text, &value);
    if (end && *end == ',' && a->row->shown.type == MK_OPTION_NUMBER)
        return expected(a, "a number with a decimal point, not a comma");
    return end && !*end && mk_in_range(a->row, value) ? store_number(a, value)
                                                      : expected(a, mk_describe_range(a->row).text);
}

static bool parse_string(const mk_assignment *a)
{
    const char *text = copy_text(a);
    if (text && a->row->storage == MK_STORES_STRINGS)
        return append_to_field(a, &text, sizeof text);
    if (text)
        MK_FIELD(const char *, a->owner, a->row) = text;
    return text != NULL;
}

bool mk_parse_by_type(const mk_assignment *a)
{
    switch (a->row->shown.type) {
    case MK_OPTION_SWITCH:
        return parse_switch(a);
    case MK_OPTION_CHOICE:
        return parse_choice(a);
    case MK_OPTION_WHOLE:
    case MK_OPTION_NUMBER:
        return parse_number(a);
    case MK_OPTION_VECTOR:
        return scan_vector(a->text, &MK_FIELD(mk_vec3, a->owner, a->row)) ||
               expected(a, "three numbers, as X,Y,Z");
    default:
        return parse_string(a);
    }
}

// Of what follows the K, M or G of a size; 0 if it is no unit. A summary's "MB" is a million bytes too.
static double thousand_of_bytes(const char *unit)
{
    return !unit[0] || mk_equal_ignoring_case(unit, "iB") ? 1024
           : mk_equal_ignoring_case(unit, "B")            ? 1000
                                                          : 0;
}

static bool parse_with_suffix(const mk_assignment *a, bool of_bytes)
{
    static const char suffixes[] = "KkMmGgTt";
    double value = 0;
    const char *end = mk_scan_number(a->text, &value);
    if (end && end[0] == ' ' && end[1])
        end++;
    const char *suffix = end && *end ? strchr(suffixes, *end) : NULL;
    const char *unit = suffix ? end + 1 : end;
    double thousand = !unit ? 0 : of_bytes ? thousand_of_bytes(unit) : unit[0] ? 0 : 1000;
    for (const char *power = suffixes; suffix && power <= suffix; power += 2)
        value *= thousand;
    return thousand > 0 && mk_in_range(a->row, value)
               ? store_number(a, value)
               : expected(a, "a number from 1 up, such as 500000 or 8G");
}

bool mk_parse_amount(const mk_assignment *a)
{
    return parse_with_suffix(a, false);
}

bool mk_parse_bytes(const mk_assignment *a)
{
    return parse_with_suffix(a, true);
}

bool mk_parse_unit(const mk_assignment *a)
{
    double metres = metres_in(a->text);
    const char *end = metres > 0 ? "" : mk_scan_number(a->text, &metres);
    return end && !*end && metres > 0 ? store_number(a, metres)
                                      : expected(a, "mm, cm, dm, m, km, in, ft, yd, or a number of metres");
}

bool mk_parse_length(const mk_assignment *a)
{
    double value = 0;
    const char *end = mk_scan_number(a->text, &value);
    const char *unit = end ? end + strspn(end, " ") : "";
    value *= unit[0] ? metres_in(unit) : 1;
    return end && value > 0 && mk_in_range(a->row, value) ? store_number(a, value)
                                                          : expected(a, "a length, such as 1.8m or 180cm");
}

bool mk_parse_error_budget(const mk_assignment *a)
{
    double value = 0;
    const char *end = mk_scan_number(a->text, &value);
    const char *unit = end ? end + strspn(end, " ") : "";
    bool is_percent = strcmp(unit, "%") == 0;
    value *= is_percent ? 1 : metres_in(unit);
    if (!(value > 0))
        return expected(a, "a length with its unit, such as 1mm, 0.2cm or 0.1%");
    a->settings->bake.max_error_is_percent = is_percent;
    return store_number(a, value);
}

bool mk_parse_origin(const mk_assignment *a)
{
    if (strcmp(a->text, "centre") == 0 || strcmp(a->text, "center") == 0)
        return store_number(a, MK_ORIGIN_CENTRE);
    if (strcmp(a->text, "base") == 0)
        return store_number(a, MK_ORIGIN_BASE);
    double point[3];
    if (!scan_triple(a->text, point))
        return expected(a, a->row->shown.value_name);
    a->settings->load.origin_point = mk_v3((float)point[0], (float)point[1], (float)point[2]);
    a->settings->load.origin_remainder = mk_remainder_of(point, 1);
    return store_number(a, MK_ORIGIN_POINT);
}

bool mk_parse_range(const mk_assignment *a)
{
    mk_bake_range range = {.size = sizeof range};
    const char *equals = strrchr(a->text, '=');
    const char *colon = equals && equals > a->text ? mk_scan_number(equals + 1, &range.start_frame) : NULL;
    const char *end = colon && *colon == ':' ? mk_scan_number(colon + 1, &range.end_frame) : NULL;
    if (!end || *end)
        return expected(a, "NAME=START:END, such as Walk=1:30");
    range.name = mk_format(a->job, a->pool, "%.*s", (int)(equals - a->text), a->text);
    return range.name && append_to_field(a, &range, sizeof range);
}

static bool add_variant(const mk_assignment *a, bool has_body)
{
    const char *equals = strchr(a->text, '=');
    if (!equals || equals == a->text || (has_body && !equals[1 + strspn(equals + 1, ",")]))
        return expected(a, has_body ? "NAME=FILE,..., such as orc=orc.glb,helmet.glb"
                                    : "NAME=FILE,..., such as ranger=cloak.glb,boots.glb");
    mk_bake_variant variant = {.size = sizeof variant,
                               .name = mk_format(a->job, a->pool, "%.*s", (int)(equals - a->text), a->text)};
    for (const char *rest = equals + 1; *(rest += strspn(rest, ",")); rest += strcspn(rest, ",")) {
        const char *file = copy_path(a, rest, strcspn(rest, ","));
        if (file && has_body && !variant.body)
            variant.body = file;
        else if (!file || !append(a, &variant.files, &variant.file_count, &file, sizeof file))
            return false;
    }
    mk_bake_options *bake = &a->settings->bake;
    if (!variant.name || !append(a, &bake->variants, &bake->variant_count, &variant, sizeof variant))
        return false;
    a->settings->load.awaits_variants = true;
    return true;
}

bool mk_parse_variant(const mk_assignment *a)
{
    return add_variant(a, false);
}

bool mk_parse_character(const mk_assignment *a)
{
    return add_variant(a, true);
}

// A second would silently replace the first.
bool mk_parse_only_cache(const mk_assignment *a)
{
    return a->settings->load.cache ? expected(a, "only one cache") : parse_string(a);
}

static bool add(const mk_assignment *a, mk_addition_kind kind)
{
    mk_load_options *load = &a->settings->load;
    mk_addition addition = {.size = sizeof addition, .kind = kind, .path = copy_text(a)};
    if (!a->text[0])
        return expected(a, "a file");
    return addition.path && append(a, &load->additions, &load->addition_count, &addition, sizeof addition);
}

bool mk_parse_wear(const mk_assignment *a)
{
    return add(a, MK_WEAR);
}

bool mk_parse_attach(const mk_assignment *a)
{
    return add(a, MK_ATTACH);
}

bool mk_parse_clips_from(const mk_assignment *a)
{
    return add(a, MK_CLIPS_FROM);
}

bool mk_parse_bone_map_path(const mk_assignment *a)
{
    mk_addition *last = mk_last_addition(a->settings);
    const char *path = copy_text(a);
    if (path)
        *(last ? &last->bone_map : &a->settings->load.bone_map) = path;
    return path != NULL;
}

bool mk_parse_rest_path(const mk_assignment *a)
{
    mk_addition *last = mk_last_addition(a->settings);
    const char *path = copy_text(a);
    if (path)
        *(last && last->kind == MK_CLIPS_FROM ? &last->rest_from : &a->settings->load.rest_from) = path;
    return path != NULL;
}

mk_addition *mk_addition_to_qualify(const mk_assignment *a)
{
    static const char *const keys[] = {
        [MK_WEAR] = "wear", [MK_ATTACH] = "attach", [MK_CLIPS_FROM] = "clips-from"};
    mk_addition *last = mk_last_addition(a->settings);
    if (last && strcmp(keys[last->kind], a->row->shown.follows) == 0)
        return last;
    (void)mk_bad_argument(a->job, a->row->shown.key, "expected --%s FILE before it", a->row->shown.follows);
    return NULL;
}
