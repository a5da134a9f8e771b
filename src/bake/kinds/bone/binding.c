#include "bake/kinds/bone/binding.h"

#include "base/hash.h"

#include <string.h>

enum {
    WORD_BITS = 24,
    MOST_INLINE = 8, // that packing considers
};

static uint32_t whole_share(const mk_manifest_bones *bones)
{
    return (1U << (WORD_BITS - bones->index_bits)) - 1;
}

static bool has_links(const mk_manifest_bones *bones)
{
    return bones->influences > bones->inline_influences;
}

// Where a slot's record starts; for the slot count, where the records end.
static uint64_t record_at(const mk_manifest_bones *bones, uint32_t slot)
{
    uint64_t size = (uint64_t)bones->point_texels + bones->normals + bones->tangents +
                    bones->inline_influences + has_links(bones);
    return (uint64_t)bones->count * bones->point_texels + slot * size;
}

// Packing

// Each slot's influences as words. Slots with the same words share one list.
typedef struct word_lists {
    uint32_t *starts, *words;
    uint32_t *first_equal;
    uint32_t wanted; // the slot being looked for
} word_lists;

static uint32_t list_length(const word_lists *lists, uint32_t slot)
{
    return lists->starts[slot + 1] - lists->starts[slot];
}

static bool is_same_list(const void *argument, uint32_t slot)
{
    const word_lists *lists = argument;
    uint32_t length = list_length(lists, slot);
    return length == list_length(lists, lists->wanted) &&
           memcmp(lists->words + lists->starts[slot], lists->words + lists->starts[lists->wanted],
                  length * sizeof(uint32_t)) == 0;
}

// Rounding the running sum makes the shares add up exactly. Returns how many are not zero.
static uint32_t to_words(const mk_manifest_bones *bones, const mk_influence *influences, uint32_t count,
                         uint32_t *words)
{
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < count; i++)
        total += fmaxf(influences[i].weight, FLT_MIN);
    uint32_t given = 0, length = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += fmaxf(influences[i].weight, FLT_MIN);
        uint32_t due = (uint32_t)lround(sum / total * whole_share(bones));
        if (due > given)
            words[length++] = (due - given) << bones->index_bits | influences[i].joint;
        given = due;
    }
    return length;
}

static bool list_words(mk_job *job, mk_pool *pool, const mk_binding *binding, const uint32_t *order,
                       mk_manifest_bones *bones, word_lists *lists)
{
    uint32_t slots = binding->slot_count;
    mk_hash_table seen;
    lists->starts = MK_NEW(job, pool, uint32_t, (size_t)slots + 1);
    lists->words = MK_NEW(job, pool, uint32_t, binding->starts[slots]);
    lists->first_equal = MK_NEW(job, pool, uint32_t, slots);
    if (!lists->starts || !lists->words || !lists->first_equal ||
        !mk_hash_table_init(job, pool, &seen, slots))
        return false;
    bones->influences = 1;
    for (uint32_t i = 0; i < slots; i++) {
        const uint32_t *start = &binding->starts[order ? order[i] : i];
        uint32_t *words = lists->words + lists->starts[i];
        uint32_t length = to_words(bones, binding->influences + start[0], start[1] - start[0], words);
        bones->influences = MK_MAX(bones->influences, length);
        lists->starts[i + 1] = lists->starts[i] + length;
        lists->wanted = i;
        lists->first_equal[i] =
            mk_hash_intern(&seen, mk_hash(0, words, length * sizeof *words), is_same_list, lists, i);
    }
    return true;
}

static uint64_t count_texels(const mk_manifest_bones *bones, const word_lists *lists, uint32_t slots)
{
    uint64_t texels = record_at(bones, slots);
    for (uint32_t slot = 0; slot < slots; slot++)
        if (lists->first_equal[slot] == slot && list_length(lists, slot) > bones->inline_influences)
            texels += list_length(lists, slot) - bones->inline_influences;
    return texels;
}

static uint64_t choose_inline(mk_manifest_bones *bones, const word_lists *lists, uint32_t slots)
{
    uint64_t fewest = UINT64_MAX;
    mk_manifest_bones trial = *bones;
    for (uint32_t count = 0; count <= MK_MIN(bones->influences, MOST_INLINE); count++) {
        trial.inline_influences = count;
        uint64_t texels = count_texels(&trial, lists, slots);
        if (texels <= fewest) {
            fewest = texels;
            bones->inline_influences = count;
        }
    }
    return fewest;
}

static void choose_point_range(const mk_binding *binding, mk_manifest_bones *bones)
{
    mk_box box = mk_box_union(mk_box_of_points(binding->rest, binding->slot_count),
                              mk_box_of_points(binding->pivots, binding->bone_count));
    bones->point_bias = box.min;
    // The largest code falls short of 1.
    bones->point_scale = mk_scale(mk_sub(box.max, box.min), 1 + 0x1p-15f);
}

static uint8_t *put_word(uint8_t *texel, uint32_t word)
{
    texel[0] = (uint8_t)(word >> 16);
    texel[1] = (uint8_t)(word >> 8);
    texel[2] = (uint8_t)word;
    return texel + 3;
}

static uint8_t *put_direction(uint8_t *texel, mk_vec3 direction)
{
    for (unsigned axis = 0; axis < 3; axis++)
        texel[axis] = (uint8_t)lroundf(fminf(fmaxf(mk_axis(direction, axis) + 1, 0), 2) * 127.5f);
    return texel + 3;
}

static uint8_t *put_point(uint8_t *texels, const mk_manifest_bones *bones, mk_vec3 point)
{
    size_t count = bones->point_texels;
    double codes = count == 2 ? 0x1p16 : 0x1p24;
    for (unsigned axis = 0; axis < 3; axis++) {
        double scale = mk_axis(bones->point_scale, axis);
        double share =
            scale > 0 ? ((double)mk_axis(point, axis) - mk_axis(bones->point_bias, axis)) / scale : 0;
        uint32_t code = (uint32_t)lround(fmin(fmax(share * codes, 0), codes - 1));
        for (size_t i = 0; i < count; i++)
            texels[3 * i + axis] = (uint8_t)(code >> 8 * (count - 1 - i));
    }
    return texels + 3 * count;
}

// `links` has room for each slot's.
static void fill_table(const mk_binding *binding, const uint32_t *order, const mk_manifest_bones *bones,
                       const word_lists *lists, uint32_t *links, uint8_t *table)
{
    uint8_t *at = table, *tail = table + 3 * record_at(bones, binding->slot_count);
    for (uint32_t bone = 0; bone < binding->bone_count; bone++)
        at = put_point(at, bones, binding->pivots[bone]);
    for (uint32_t i = 0; i < binding->slot_count; i++) {
        uint32_t slot = order ? order[i] : i, length = list_length(lists, i);
        const uint32_t *words = lists->words + lists->starts[i];
        at = put_point(at, bones, binding->rest[slot]);
        if (binding->normals)
            at = put_direction(at, binding->normals[slot]);
        if (binding->tangents)
            at = put_direction(at, binding->tangents[slot]);
        for (uint32_t k = 0; k < bones->inline_influences; k++)
            at = put_word(at, k < length ? words[k] : 0);
        if (lists->first_equal[i] == i && length > bones->inline_influences) {
            links[i] = (uint32_t)((tail - table) / 3);
            for (uint32_t k = bones->inline_influences; k < length; k++)
                tail = put_word(tail, words[k]);
        }
        if (has_links(bones))
            at = put_word(at, links[lists->first_equal[i]]);
    }
}

static bool shape_table(mk_job *job, uint64_t texels, uint32_t max_size, mk_image_format *format)
{
    uint64_t rows = (texels + max_size - 1) / max_size;
    if (texels > 1U << WORD_BITS)
        return mk_bad_input(job, "the mesh is too large for bone mode: its skin table would pass 16 million "
                                 "texels; use --simplify, or vertex mode");
    if (rows > max_size)
        return mk_bad_input(job,
                            "the skin table takes %.0f texels, more than a texture of %u by %u has; raise "
                            "--max-size to %.0f or more",
                            (double)texels, max_size, max_size, ceil(sqrt((double)texels)));
    *format = (mk_image_format){
        .pixels = MK_PIXELS_BYTE, .width = (uint32_t)((texels + rows - 1) / rows), .height = (uint32_t)rows};
    return true;
}

static bool pack(mk_job *job, mk_pool *pool, mk_pool *scratch, const mk_binding *binding,
                 const uint32_t *order, uint32_t max_size, mk_manifest_bones *bones, mk_picture *table)
{
    word_lists lists;
    if (!list_words(job, scratch, binding, order, bones, &lists) ||
        !shape_table(job, choose_inline(bones, &lists, binding->slot_count), max_size, &table->format))
        return false;
    uint32_t *links = MK_NEW(job, scratch, uint32_t, binding->slot_count);
    uint8_t *bytes = mk_alloc(job, pool, table->format.height, mk_row_size(&table->format));
    if (!links || !bytes)
        return false;
    bones->skin_width = table->format.width;
    fill_table(binding, order, bones, &lists, links, bytes);
    table->rgb = bytes;
    return true;
}

bool mk_binding_pack(mk_job *job, mk_pool *pool, const mk_binding *binding, const uint32_t *order,
                     uint32_t max_size, mk_manifest_bones *bones, mk_picture *table)
{
    bones->count = binding->bone_count;
    bones->normals = binding->normals != NULL;
    bones->tangents = binding->tangents != NULL;
    bones->index_bits = 0;
    while (bones->index_bits < WORD_BITS - 1 && 1U << bones->index_bits < bones->count)
        bones->index_bits++;
    choose_point_range(binding, bones);
    mk_pool scratch = mk_pool_make(job);
    bool ok = pack(job, pool, &scratch, binding, order, max_size, bones, table);
    mk_pool_free(&scratch);
    return ok;
}

// Unpacking

static uint32_t get_word(const uint8_t *table, uint64_t at)
{
    const uint8_t *texel = table + 3 * at;
    return (uint32_t)texel[0] << 16 | (uint32_t)texel[1] << 8 | texel[2];
}

static mk_vec3 get_bytes(const uint8_t *table, uint64_t at)
{
    return mk_v3(table[3 * at], table[3 * at + 1], table[3 * at + 2]);
}

static mk_vec3 get_direction(const uint8_t *table, uint64_t at)
{
    return mk_add_scaled(mk_v3(-1, -1, -1), get_bytes(table, at), 2 / 255.0f);
}

static mk_vec3 get_point(const uint8_t *table, const mk_manifest_bones *bones, uint64_t at)
{
    mk_vec3 share = {0, 0, 0};
    for (uint32_t i = bones->point_texels; i-- > 0;)
        share = mk_scale(mk_add(share, get_bytes(table, at + i)), 0x1p-8f);
    return mk_add(mk_mul(share, bones->point_scale), bones->point_bias);
}

typedef MK_ARRAY(mk_influence) influence_list;

static bool get_influences(mk_job *job, mk_pool *pool, const mk_manifest_bones *bones,
                           const mk_picture *table, uint64_t at, influence_list *list)
{
    uint32_t whole = whole_share(bones), left = whole;
    for (uint32_t i = 0; i < bones->influences && left > 0; i++) {
        if (i == bones->inline_influences)
            at = get_word(table->rgb, at);
        if (at >= (uint64_t)table->format.width * table->format.height)
            return mk_bad_input(job, "its influences run past the end of the skin table");
        uint32_t word = get_word(table->rgb, at++);
        uint32_t bone = word & ((1U << bones->index_bits) - 1), share = word >> bones->index_bits;
        if (bone >= bones->count)
            return mk_bad_input(job, "it follows bone %u, and there are only %u", bone, bones->count);
        if (share > left)
            break;
        left -= share;
        if (!MK_PUSH(job, pool, list, (mk_influence){bone, (float)share / (float)whole}))
            return false;
    }
    if (left > 0)
        return mk_bad_input(job, "its weights do not add up to one");
    // Slots may share a list, so a small table can stand for a huge one.
    return mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, (double)list->count * sizeof(mk_influence));
}

bool mk_binding_unpack(mk_job *job, mk_pool *pool, const mk_manifest_bones *bones, uint32_t slot_count,
                       const mk_picture *table, mk_binding *binding)
{
    if (table->format.width != bones->skin_width ||
        record_at(bones, slot_count) > (uint64_t)table->format.width * table->format.height)
        return mk_bad_input(job, "the skin table is %u by %u, which does not suit the manifest",
                            table->format.width, table->format.height);
    *binding = (mk_binding){.bone_count = bones->count,
                            .slot_count = slot_count,
                            .pivots = MK_NEW(job, pool, mk_vec3, bones->count),
                            .rest = MK_NEW(job, pool, mk_vec3, slot_count),
                            .normals = bones->normals ? MK_NEW(job, pool, mk_vec3, slot_count) : NULL,
                            .tangents = bones->tangents ? MK_NEW(job, pool, mk_vec3, slot_count) : NULL,
                            .starts = MK_NEW(job, pool, uint32_t, (size_t)slot_count + 1)};
    if (mk_job_failed(job))
        return false;
    for (uint32_t bone = 0; bone < bones->count; bone++)
        binding->pivots[bone] = get_point(table->rgb, bones, (uint64_t)bone * bones->point_texels);
    influence_list list = {0};
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        uint64_t at = record_at(bones, slot);
        binding->rest[slot] = get_point(table->rgb, bones, at);
        at += bones->point_texels;
        if (binding->normals)
            binding->normals[slot] = get_direction(table->rgb, at++);
        if (binding->tangents)
            binding->tangents[slot] = get_direction(table->rgb, at++);
        mk_at(job, "slot", slot);
        if (!get_influences(job, pool, bones, table, at, &list))
            return false;
        binding->starts[slot + 1] = list.count;
    }
    mk_at(job, NULL, 0);
    binding->influences = list.items;
    return true;
}
