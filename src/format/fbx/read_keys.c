// One curve's keys: parallel arrays from version 7000, one mixed list before that.
#include "format/fbx/reader.h"

#include "format/bytes.h"

#define WEIGHT_UNIT 1e-4f

static bool same_array(const fbx_record *a, const fbx_record *b)
{
    if (!a || !b || a->value_count != 1 || b->value_count != 1 || a->values->kind != FBX_BINARY_ARRAY ||
        b->values->kind != FBX_BINARY_ARRAY)
        return false;
    return fbx_same((fbx_text){a->values->data, FBX_ARRAY_HEADER_BYTES + (size_t)a->values->size},
                    (fbx_text){b->values->data, FBX_ARRAY_HEADER_BYTES + (size_t)b->values->size});
}

static bool read_times_and_values(fbx_reader *reader, const fbx_record *record, double start)
{
    const fbx_record *times_record = mk_fbx_child(record, "KeyTime");
    const fbx_record *values_record = mk_fbx_child(record, "KeyValueFloat");
    fbx_numbers *times = &reader->key_times, *values = &reader->numbers[0];
    if (!same_array(times_record, reader->key_times_record) &&
        !mk_fbx_numbers(&reader->tree, times_record, times))
        return false;
    reader->key_times_record = times_record;
    if (!mk_fbx_numbers(&reader->tree, values_record ? values_record : mk_fbx_child(record, "KeyValueDouble"),
                        values))
        return false;
    if (times->count != values->count)
        return mk_bad_input(reader->job, "a curve has %u times but %u values", times->count, values->count);
    if (!mk_fbx_spend(&reader->tree, (double)times->count * sizeof(fbx_key)) ||
        !MK_RESERVE(reader->job, reader->pool, &reader->keys, times->count))
        return false;
    for (uint32_t i = 0; i < times->count; i++) {
        reader->keys.items[i].time = (times->items[i] - start) / reader->ticks_per_second;
        reader->keys.items[i].value = values->items[i];
    }
    reader->keys.count = times->count;
    return true;
}

// The words are floats, but the third usually packs two weights. Later ASCII files therefore print the bits
// of each as an integer.
static bool words_are_bits(const fbx_reader *reader, const fbx_numbers *words)
{
    if (reader->tree.binary || reader->tree.version < 7200)
        return false;
    for (uint32_t i = 0; i < words->count; i++)
        if (words->items[i] != floor(words->items[i]))
            return false;
    return true;
}

static fbx_key unpack_attributes(uint32_t flags, const double *words, bool are_bits)
{
    fbx_key key = {.flags = flags, .out_weight = FBX_UNWEIGHTED, .next_in_weight = FBX_UNWEIGHTED};
    for (unsigned i = 0; i < 3; i++)
        key.data[i] = are_bits ? mk_float_of_bits(fbx_bits(words[i])) : (float)words[i];
    if (fbx_segment(flags) != MK_SEGMENT_CUBIC || flags & FBX_KEY_TCB)
        return key;
    uint32_t weights = mk_bits_of_float(key.data[2]);
    if (flags & FBX_KEY_WEIGHTED_OUT)
        key.out_weight = fminf((float)(weights & 0xffff) * WEIGHT_UNIT, 1);
    if (flags & FBX_KEY_WEIGHTED_NEXT_IN)
        key.next_in_weight = fminf((float)(weights >> 16) * WEIGHT_UNIT, 1);
    return key;
}

// Runs of keys share their flags and four words. Keys past the last run continue it.
static bool read_attributes(fbx_reader *reader, const fbx_record *record)
{
    fbx_numbers *flags = &reader->numbers[0], *words = &reader->numbers[1], *lengths = &reader->numbers[2];
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "KeyAttrFlags"), flags) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "KeyAttrDataFloat"), words) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "KeyAttrRefCount"), lengths))
        return false;
    static const double no_words[4] = {0};
    bool are_bits = words_are_bits(reader, words);
    fbx_key attributes = unpack_attributes(FBX_KEY_LINEAR, no_words, false);
    uint32_t run = 0;
    double run_end = 0;
    for (uint32_t i = 0; i < reader->keys.count; i++) {
        for (; i >= run_end && run < flags->count; run++) {
            const double *own = run < words->count / 4 ? &words->items[4 * (size_t)run] : no_words;
            attributes = unpack_attributes(fbx_bits(flags->items[run]), own, are_bits);
            run_end += run < lengths->count ? lengths->items[run] : 1;
        }
        attributes.time = reader->keys.items[i].time;
        attributes.value = reader->keys.items[i].value;
        reader->keys.items[i] = attributes;
    }
    return true;
}

// The letters and numbers that follow a listed key's mode.
typedef struct key_details {
    const fbx_record *list;
    uint32_t at, end;
} key_details;

static char letter_at(const fbx_record *list, uint32_t index)
{
    return (char)(index < list->value_count && list->values[index].kind == FBX_LETTER
                      ? list->values[index].integer
                      : 0);
}

static char next_letter(key_details *details)
{
    while (details->at < details->end)
        if (letter_at(details->list, details->at++))
            return letter_at(details->list, details->at - 1);
    return 0;
}

static float next_number(key_details *details, float fallback)
{
    if (details->at == details->end || letter_at(details->list, details->at))
        return fallback;
    return (float)mk_fbx_number(details->list, details->at++, fallback);
}

// A letter for the tangents and their numbers, then a letter for which handles are weighted and the weights.
static void read_listed_cubic(key_details *details, fbx_key *key)
{
    char tangents = next_letter(details);
    if (tangents == 's' || tangents == 'b' || tangents == 't') {
        key->flags = FBX_KEY_CUBIC | (tangents == 't' ? FBX_KEY_TCB : FBX_KEY_USER);
        for (unsigned i = 0; i < 3; i++)
            key->data[i] = next_number(details, 0);
    } else {
        key->flags = FBX_KEY_CUBIC | FBX_KEY_AUTO | FBX_KEY_TIME_INDEPENDENT | FBX_KEY_CLAMP_PROGRESSIVE;
    }
    char weighted = next_letter(details);
    if (weighted == 'a' || weighted == 'r')
        key->out_weight = fminf(fmaxf(next_number(details, FBX_UNWEIGHTED), 0), 1);
    if (weighted == 'a' || weighted == 'l')
        key->next_in_weight = fminf(fmaxf(next_number(details, FBX_UNWEIGHTED), 0), 1);
}

// The index of the next capital letter, or the list's length.
static uint32_t find_mode(const fbx_record *list, uint32_t from)
{
    while (from < list->value_count && (letter_at(list, from) < 'A' || letter_at(list, from) > 'Z'))
        from++;
    return from;
}

// Each key is a time, a value and a capital letter. What follows varies with the writer, but has no capitals.
static bool read_listed_keys(fbx_reader *reader, const fbx_record *list, double start)
{
    if (!mk_fbx_visit(&reader->tree, list) ||
        !mk_fbx_spend(&reader->tree, (double)list->value_count * sizeof(fbx_key)))
        return false;
    for (uint32_t at = 0; at < list->value_count;) {
        char mode = letter_at(list, at + 2);
        if (letter_at(list, at) || letter_at(list, at + 1) || (mode != 'L' && mode != 'C' && mode != 'U'))
            return mk_bad_input(reader->job, "key %u is not a time, a value and one of L, C and U",
                                reader->keys.count);
        uint32_t next_mode = find_mode(list, at + 3);
        uint32_t end = next_mode == list->value_count ? next_mode : MK_MAX(next_mode - 2, at + 3);
        key_details details = {list, at + 3, end};
        fbx_key key = {.time = (mk_fbx_number(list, at, NAN) - start) / reader->ticks_per_second,
                       .value = mk_fbx_number(list, at + 1, NAN),
                       .flags = FBX_KEY_LINEAR,
                       .out_weight = FBX_UNWEIGHTED,
                       .next_in_weight = FBX_UNWEIGHTED};
        if (mode == 'C')
            key.flags = FBX_KEY_CONSTANT | (next_letter(&details) == 'n' ? FBX_KEY_CONSTANT_NEXT : 0);
        else if (mode == 'U')
            read_listed_cubic(&details, &key);
        if (!MK_PUSH(reader->job, reader->pool, &reader->keys, key))
            return false;
        at = end;
    }
    return true;
}

static bool check_keys(fbx_reader *reader)
{
    for (uint32_t i = 0; i < reader->keys.count; i++) {
        fbx_key *key = &reader->keys.items[i];
        if (!(fabs(key->time) <= FLT_MAX && fabs(key->value) <= FLT_MAX))
            return mk_bad_input(reader->job, "key %u of a curve is not finite", i);
        if (i > 0 && key->time < key[-1].time) {
            key->time = key[-1].time;
            if (mk_fbx_notice(reader, FBX_NOTICE_KEY_ORDER))
                mk_warn(reader->job, "data-malformed",
                        "keys that are out of order are moved to the time of the key before");
        }
    }
    return true;
}

bool mk_fbx_read_keys(fbx_reader *reader, const fbx_record *record, double start)
{
    reader->keys.count = 0;
    if (!record)
        return true;
    if (!mk_fbx_visit(&reader->tree, record))
        return false;
    const fbx_record *list = mk_fbx_child(record, "Key");
    if (list)
        return read_listed_keys(reader, list, start) && check_keys(reader);
    return read_times_and_values(reader, record, start) && read_attributes(reader, record) &&
           check_keys(reader);
}
