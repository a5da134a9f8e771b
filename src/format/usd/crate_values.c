// What is not numbers is read at once: names, lists, dictionaries and the outline of time samples.
#include "format/bytes.h"
#include "format/usd/crate.h"
#include "format/usd/numbers.h"

typedef enum type {
    STRING = 10,
    TOKEN,
    ASSET,
    DICTIONARY = 31,
    TOKEN_EDITS,
    STRING_EDITS,
    PATH_EDITS,
    REFERENCE_EDITS,
    INT64_EDITS = 37,
    PATH_VECTOR = 40,
    TOKEN_VECTOR,
    SPECIFIER,
    VARIANT_CHOICES = 45,
    TIME_SAMPLES,
    PAYLOAD,
    STRING_VECTOR = 50,
    PAYLOAD_EDITS = 55,
} type;

static bool damaged(const mk_crate *crate, const char *what)
{
    return mk_usd_damaged(crate->loader->job, crate->layer, "the file is damaged: %s", what);
}

const char *mk_crate_token(mk_crate *crate, uint64_t index)
{
    return index < crate->token_count || damaged(crate, "a token is not in its table") ? crate->tokens[index]
                                                                                       : NULL;
}

static const char *string_at(mk_crate *crate, uint64_t index)
{
    return index < crate->string_count || damaged(crate, "a string is not in its table")
               ? mk_crate_token(crate, mk_little_32(crate->strings + 4 * index))
               : NULL;
}

// The root's text is empty, as is that of the path that means none.
static const char *path_at(mk_crate *crate, uint64_t index)
{
    if (index >= crate->path_count)
        return index == MK_NONE || damaged(crate, "a path is not in its table") ? "" : NULL;
    mk_crate_path *path = &crate->paths[index];
    if (!path->name || path->parent == MK_NONE)
        return "";
    const char *above = path->text ? NULL : path_at(crate, path->parent);
    if (above)
        path->text = path->name[0] == '{'
                         ? above
                         : mk_usd_join(crate->loader, above, path->is_property ? "." : "/", path->name);
    return path->text;
}

static bool as_text(const char *text, mk_usd_value *value)
{
    *value = (mk_usd_value){.kind = MK_USD_TEXT, .text = text};
    return text != NULL;
}

// No item takes under four bytes of the file.
static mk_usd_value *begin_items(mk_crate *crate, mk_usd_kind kind, uint64_t count, mk_usd_value *value)
{
    if (mk_job_failed(crate->loader->job) || (count > MK_MIN(crate->layer->range.size / 4, INT32_MAX) &&
                                              !damaged(crate, "a list is longer than the file")))
        return NULL;
    mk_usd_value *items = MK_USD_NEW(crate->loader, mk_usd_value, (size_t)count);
    *value = (mk_usd_value){.kind = (uint8_t)kind, .count = (uint32_t)count, .items = items};
    return items;
}

typedef const char *text_finder(mk_crate *crate, uint64_t index);

static bool read_texts(mk_crate *crate, mk_crate_cursor *cursor, uint64_t count, text_finder *find,
                       mk_usd_value *value)
{
    mk_usd_value *items = begin_items(crate, MK_USD_LIST, count, value);
    uint8_t *indices = items ? mk_crate_bytes(cursor, count, 4) : NULL;
    for (size_t i = 0; indices && i < count; i++)
        if (!as_text(find(crate, mk_little_32(indices + 4 * i)), &items[i]))
            return false;
    mk_free(cursor->pool, indices);
    return indices != NULL;
}

// A value that holds others is written after them, and a jump leads over them to it.
static uint64_t read_after_jump(mk_crate_cursor *cursor)
{
    uint64_t from = cursor->at;
    cursor->at = from + mk_crate_integer(cursor, 8);
    return mk_crate_integer(cursor, 8);
}

static bool read_dictionary(mk_crate *crate, mk_crate_cursor *cursor, bool of_strings, uint32_t depth,
                            mk_usd_value *value)
{
    mk_usd_value *items = begin_items(crate, MK_USD_DICTIONARY, mk_crate_integer(cursor, 8), value);
    const char **keys = items ? MK_USD_NEW(crate->loader, const char *, value->count) : NULL;
    for (uint32_t i = 0; keys && i < value->count; i++)
        if (!(keys[i] = string_at(crate, mk_crate_integer(cursor, 4))) ||
            !(of_strings ? as_text(string_at(crate, mk_crate_integer(cursor, 4)), &items[i])
                         : mk_crate_value(crate, read_after_jump(cursor), depth + 1, &items[i])))
            return false;
    value->keys = keys;
    return keys != NULL;
}

static bool read_link(mk_crate *crate, mk_crate_cursor *cursor, bool is_reference, mk_usd_value *value)
{
    mk_usd_link *link = MK_USD_NEW(crate->loader, mk_usd_link, 1);
    if (!link || !(link->asset = string_at(crate, mk_crate_integer(cursor, 4))) ||
        !(link->prim = path_at(crate, mk_crate_integer(cursor, 4))))
        return false;
    link->retiming.scale = 1;
    if (is_reference || crate->layer->crate_version >= 8) {
        link->retiming.offset = mk_double_of_bits(mk_crate_integer(cursor, 8));
        link->retiming.scale = mk_double_of_bits(mk_crate_integer(cursor, 8));
    }
    *value = (mk_usd_value){.kind = MK_USD_LINK, .link = link};
    mk_usd_value custom_data;
    return !is_reference || read_dictionary(crate, cursor, false, 0, &custom_data);
}

static const struct mk_crate_times *read_times(mk_crate *crate, uint64_t word)
{
    struct mk_crate_times *times = &crate->known_times[word % MK_COUNT(crate->known_times)];
    if (times->codes && times->word == word)
        return times;
    mk_usd_value numbers = {0};
    (void)mk_crate_describe_numbers(word, &numbers);
    times->word = word;
    times->codes = mk_usd_numbers(crate->loader->job, crate->loader->pool,
                                  (mk_usd_datum){crate->layer, &numbers}, MK_USD_AS_DOUBLES, &times->count);
    for (uint32_t i = 0; times->codes && i < times->count; i++)
        if ((!isfinite(times->codes[i]) || (i > 0 && times->codes[i] <= times->codes[i - 1])) &&
            !damaged(crate, "the times of samples do not ascend"))
            return NULL;
    return times->codes && mk_usd_spend(crate->loader, 8.0 * times->count) ? times : NULL;
}

static bool read_samples(mk_crate *crate, mk_crate_cursor *cursor, uint32_t depth, mk_usd_value *value)
{
    const struct mk_crate_times *times = read_times(crate, read_after_jump(cursor));
    if (!times || (read_after_jump(cursor) != times->count &&
                   !damaged(crate, "samples and their times differ in number")))
        return false;
    mk_usd_value *items = begin_items(crate, MK_USD_SAMPLES, times->count, value);
    uint8_t *words = items ? mk_crate_bytes(cursor, value->count, 8) : NULL;
    value->codes = times->codes;
    for (size_t i = 0; words && i < value->count; i++)
        if (!mk_crate_value(crate, mk_little_64(words + 8 * i), depth + 1, &items[i]))
            return false;
    mk_free(cursor->pool, words);
    return words != NULL;
}

static bool read_value(mk_crate *crate, uint64_t word, uint32_t depth, mk_usd_value *value)
{
    static const char *const specifiers[] = {"def", "over", "class"};
    uint64_t payload = MK_CRATE_PAYLOAD(word);
    mk_crate_cursor cursor = mk_crate_at(crate, payload);
    type kind = MK_CRATE_TYPE(word);
    switch (kind) {
    case STRING:
    case TOKEN:
    case ASSET:
        if (word & MK_CRATE_ARRAY)
            return read_texts(crate, &cursor, payload ? mk_crate_array_count(&cursor) : 0,
                              kind == TOKEN ? mk_crate_token : string_at, value);
        return as_text((kind == STRING ? string_at : mk_crate_token)(crate, payload), value);
    case PATH_VECTOR:
    case TOKEN_VECTOR:
    case STRING_VECTOR:
        return read_texts(crate, &cursor, mk_crate_integer(&cursor, 8),
                          kind == PATH_VECTOR    ? path_at
                          : kind == TOKEN_VECTOR ? mk_crate_token
                                                 : string_at,
                          value);
    case SPECIFIER:
        return as_text(specifiers[payload % MK_COUNT(specifiers)], value);
    case DICTIONARY:
    case VARIANT_CHOICES:
        return word & MK_CRATE_INLINE ||
               read_dictionary(crate, &cursor, kind == VARIANT_CHOICES, depth, value);
    case TIME_SAMPLES:
        return read_samples(crate, &cursor, depth, value);
    case PAYLOAD: {
        mk_usd_value *only = begin_items(crate, MK_USD_LIST, 1, value);
        return only && read_link(crate, &cursor, false, only);
    }
    default:
        return true;
    }
}

bool mk_crate_value(mk_crate *crate, uint64_t word, uint32_t depth, mk_usd_value *value)
{
    *value = (mk_usd_value){.kind = MK_USD_BLOCK};
    if (word & MK_CRATE_ARRAY_EDIT)
        return mk_fail_on_file(crate->loader->job, crate->layer->path, MK_ERROR_UNSUPPORTED,
                               "edits of arrays are not read; resolve them with usdcat --flatten");
    return mk_crate_describe_numbers(word, value) ||
           (mk_usd_within_depth(crate->loader->job, depth) && read_value(crate, word, depth, value) &&
            !mk_job_failed(crate->loader->job));
}

static bool read_edit(mk_crate *crate, mk_crate_cursor *cursor, type kind, mk_usd_value *value)
{
    uint64_t start = cursor->at, count = mk_crate_integer(cursor, 8);
    if (kind == INT64_EDITS) { // which lie just as an array does
        cursor->at += 8 * count;
        return mk_crate_describe_numbers(
            MK_CRATE_ARRAY | (uint64_t)MK_USD_INT64 << 48 | MK_CRATE_PAYLOAD(start), value);
    }
    if (kind <= PATH_EDITS)
        return read_texts(crate, cursor, count,
                          kind == PATH_EDITS    ? path_at
                          : kind == TOKEN_EDITS ? mk_crate_token
                                                : string_at,
                          value);
    mk_usd_value *items = begin_items(crate, MK_USD_LIST, count, value);
    for (uint32_t i = 0; items && i < count; i++)
        if (!read_link(crate, cursor, kind == REFERENCE_EDITS, &items[i]))
            return false;
    return items != NULL;
}

static bool read_edits(mk_crate *crate, uint32_t spec, mk_usd_key key, uint64_t word)
{
    static const uint8_t lists[][2] = {{2, MK_USD_SET},     {4, MK_USD_ADD},    {32, MK_USD_PREPEND},
                                       {64, MK_USD_APPEND}, {8, MK_USD_DELETE}, {16, MK_USD_REORDER}};
    mk_crate_cursor cursor = mk_crate_at(crate, MK_CRATE_PAYLOAD(word));
    uint64_t present = mk_crate_integer(&cursor, 1);
    mk_usd_value value = {.kind = MK_USD_BLOCK};
    bool read = !(present & 1) || mk_usd_set_field(crate->loader, crate->layer, spec, key, MK_USD_SET, value);
    for (size_t i = 0; read && i < MK_COUNT(lists); i++)
        read = !(present & lists[i][0]) ||
               (read_edit(crate, &cursor, MK_CRATE_TYPE(word), &value) &&
                mk_usd_set_field(crate->loader, crate->layer, spec, key, lists[i][1], value));
    return read && !mk_job_failed(crate->loader->job);
}

bool mk_crate_field(mk_crate *crate, uint32_t spec, mk_usd_key key, uint64_t word)
{
    type kind = MK_CRATE_TYPE(word);
    if ((kind >= TOKEN_EDITS && kind <= REFERENCE_EDITS) || kind == INT64_EDITS || kind == PAYLOAD_EDITS)
        return read_edits(crate, spec, key, word);
    mk_usd_value value;
    return mk_crate_value(crate, word, 0, &value) &&
           mk_usd_set_field(crate->loader, crate->layer, spec, key, MK_USD_SET, value);
}
