#include "bake/effects/table.h"

static const uint8_t *bytes_at(const mk_baked *baked, uint64_t texel)
{
    const mk_effects_layout *layout = &baked->manifest.effects;
    uint64_t each = (uint64_t)layout->width * layout->rows_per_page;
    return (const uint8_t *)baked->pages[MK_BAKED_EFFECTS][texel / each].images[0].rgb + 3 * (texel % each);
}

static uint32_t word_at(const mk_baked *baked, uint64_t texel)
{
    const uint8_t *bytes = bytes_at(baked, texel);
    return 65536U * bytes[0] + 256U * bytes[1] + bytes[2];
}

static uint32_t component_at(const mk_baked *baked, uint64_t texel, uint32_t texels, uint32_t component)
{
    uint32_t number = 0;
    for (uint32_t i = 0; i < texels; i++)
        number = 256 * number + bytes_at(baked, texel + i)[component];
    return number;
}

static mk_vec3 field_at(const mk_baked *baked, uint64_t texel, const mk_field_layout *field)
{
    if (field->texels == 0)
        return field->bias;
    float shares[3];
    for (uint32_t c = 0; c < 3; c++)
        shares[c] =
            (float)component_at(baked, texel, field->texels, c) / (float)mk_largest_triple(field->texels);
    return mk_add(mk_mul(mk_v3(shares[0], shares[1], shares[2]), field->scale), field->bias);
}

uint32_t mk_run_length(const mk_baked *baked, uint32_t run)
{
    return word_at(baked, run);
}

uint32_t mk_find_run(const mk_baked *baked, uint32_t slot, uint32_t *number)
{
    uint32_t run = 0;
    for (*number = slot - baked->manifest.slots; *number >= mk_run_length(baked, run); run++)
        *number -= mk_run_length(baked, run);
    return run;
}

uint32_t mk_slot_number(const mk_baked *baked, mk_effect_part part, uint32_t slot)
{
    const mk_manifest *manifest = &baked->manifest;
    return manifest->effects.parts[part].lists > 0
               ? word_at(baked, mk_numbers_start(&manifest->effects, manifest->slots, part) + slot)
               : 0;
}

static uint64_t directory_entry(const mk_manifest *manifest, uint32_t frame, uint32_t list)
{
    return mk_numbers_start(&manifest->effects, manifest->slots, MK_EFFECT_PARTS) +
           MK_DIRECTORY_TEXELS *
               ((uint64_t)frame * mk_lists_before(&manifest->effects, MK_EFFECT_PARTS) + list);
}

mk_stored_list mk_list_at(const mk_baked *baked, uint32_t frame, uint32_t list)
{
    mk_effect_part part = 0;
    while (list >= mk_lists_before(&baked->manifest.effects, part + 1))
        part++;
    uint64_t at = directory_entry(&baked->manifest, frame, list);
    return (mk_stored_list){baked, part, word_at(baked, at) + ((uint64_t)word_at(baked, at + 1) << 24),
                            word_at(baked, at + 2)};
}

uint32_t mk_corner_index(const mk_stored_list *list, uint32_t corner)
{
    uint32_t texels = list->baked->manifest.effects.index_texels;
    return component_at(list->baked, list->start + (uint64_t)(corner / 3) * texels, texels, corner % 3);
}

static uint64_t record_start(const mk_stored_list *list, uint32_t index)
{
    const mk_effects_layout *layout = &list->baked->manifest.effects;
    uint32_t each = list->part == MK_EFFECT_VISIBILITY ? 1 : mk_record_texels(&layout->parts[list->part]);
    uint64_t triangles = list->part == MK_EFFECT_REMESH ? (uint64_t)list->count * layout->index_texels : 0;
    return list->start + triangles + (uint64_t)index * each;
}

mk_record mk_record_at(const mk_stored_list *list, uint32_t index)
{
    const mk_baked *baked = list->baked;
    uint64_t at = record_start(list, index);
    mk_record record = {0};
    if (list->part == MK_EFFECT_VISIBILITY) {
        const uint8_t *bytes = bytes_at(baked, at);
        record.fields[MK_FIELD_EXTRA] = mk_v3(bytes[0] > 0, (float)(256 * bytes[1] + bytes[2]) / 65535, 0);
        return record;
    }
    for (mk_effect_field f = 0; f < MK_EFFECT_FIELDS; f++) {
        const mk_field_layout *field = &baked->manifest.effects.parts[list->part].fields[f];
        mk_vec3 value = field_at(baked, at, field);
        record.fields[f] = f < MK_FIELD_COLOR ? mk_affine_vector(&baked->to_gltf, value) : value;
        at += field->texels;
    }
    record.fields[MK_FIELD_NORMAL] = mk_normalise_or(record.fields[MK_FIELD_NORMAL], mk_v3(0, 0, 0));
    return record;
}

mk_cursor mk_effects_cursor(const mk_baked *baked, uint32_t clip, double time)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[clip];
    mk_cursor cursor = mk_cursor_at(entry, time);
    return (mk_cursor){entry->first_frame + cursor.a, entry->first_frame + cursor.b, cursor.blend};
}

mk_cursor mk_snap_cursor(mk_cursor cursor)
{
    return cursor.blend >= MK_NEXT_FRAME_BLEND ? (mk_cursor){cursor.b, cursor.b, 0} : cursor;
}

bool mk_play_corner(const mk_baked *baked, uint32_t run, uint32_t number, mk_cursor cursor, mk_record *record)
{
    mk_stored_list list = mk_list_at(baked, cursor.a, run);
    if (number / 3 >= list.count)
        return false;
    *record = mk_record_at(&list, mk_corner_index(&list, number));
    mk_vec3 *fields = record->fields;
    fields[MK_FIELD_POSITION] =
        mk_add_scaled(fields[MK_FIELD_POSITION], fields[MK_FIELD_MOTION], cursor.blend);
    return true;
}

static bool is_alive(const mk_record *record)
{
    return record->fields[MK_FIELD_EXTRA].z >= 0.5f;
}

bool mk_play_particle(const mk_baked *baked, uint32_t run, uint32_t number, mk_cursor cursor,
                      mk_record *record)
{
    mk_stored_list a = mk_list_at(baked, cursor.a, run), b = mk_list_at(baked, cursor.b, run);
    if (number >= a.count)
        return false;
    mk_record first = mk_record_at(&a, number);
    if (!is_alive(&first))
        return false;
    mk_record second = number < b.count ? mk_record_at(&b, number) : first;
    *record = mk_blend_records(&first, &second, cursor.blend);
    return true;
}

mk_record mk_numbered_record(const mk_baked *baked, mk_effect_part part, uint32_t frame, uint32_t number)
{
    mk_stored_list list = mk_list_at(baked, frame, mk_lists_before(&baked->manifest.effects, part));
    return mk_record_at(&list, number - 1);
}

bool mk_slot_shows(const mk_baked *baked, uint32_t slot, mk_cursor cursor)
{
    uint32_t number = mk_slot_number(baked, MK_EFFECT_VISIBILITY, slot);
    if (number == 0)
        return true;
    mk_vec3 state = mk_numbered_record(baked, MK_EFFECT_VISIBILITY, cursor.a, number).fields[MK_FIELD_EXTRA];
    if (cursor.blend >= state.y)
        state = mk_numbered_record(baked, MK_EFFECT_VISIBILITY, cursor.b, number).fields[MK_FIELD_EXTRA];
    return state.x > 0;
}

mk_vec4 mk_slot_color(const mk_baked *baked, uint32_t slot, mk_cursor cursor, mk_vec4 own)
{
    uint32_t number = mk_slot_number(baked, MK_EFFECT_COLOR, slot);
    if (number == 0)
        return own;
    mk_record a = mk_numbered_record(baked, MK_EFFECT_COLOR, cursor.a, number);
    mk_record b = mk_numbered_record(baked, MK_EFFECT_COLOR, cursor.b, number);
    mk_record now = mk_blend_records(&a, &b, cursor.blend);
    return mk_record_color(MK_EFFECT_COLOR, &now);
}

static bool runs_are_sound(const mk_baked *baked)
{
    uint32_t run = 0;
    for (mk_effect_part part = 0; part < MK_EFFECT_COLOR; part++) {
        uint64_t slots = 0;
        for (; run < mk_lists_before(&baked->manifest.effects, part + 1); run++) {
            slots += mk_run_length(baked, run);
            if (part == MK_EFFECT_REMESH && mk_run_length(baked, run) % 3 != 0)
                return false;
        }
        if (slots != baked->manifest.effects.parts[part].slots)
            return false;
    }
    return true;
}

// `least` is how many records the slots' numbers name. Lists do not overlap, so `*room`, which starts as the
// table's size, bounds the work.
static bool list_is_sound(const mk_stored_list *list, uint32_t index, uint32_t least, uint64_t size,
                          uint64_t *room)
{
    bool corners = list->part == MK_EFFECT_REMESH;
    uint32_t records = corners ? 0 : list->count;
    if (list->count < least || record_start(list, records) > size ||
        (list->part < MK_EFFECT_COLOR && list->count * (corners ? 3 : 1) > mk_run_length(list->baked, index)))
        return false;
    if (corners && list->count > *room)
        return false;
    *room -= corners ? list->count : 0;
    for (uint32_t corner = 0; corners && corner < 3 * list->count; corner++)
        records = MK_MAX(records, mk_corner_index(list, corner) + 1);
    return record_start(list, records) <= size && (!corners || records <= 3 * list->count);
}

bool mk_check_effects_table(mk_job *job, const mk_baked *baked)
{
    const mk_manifest *manifest = &baked->manifest;
    const mk_effects_layout *layout = &manifest->effects;
    uint64_t size =
        (uint64_t)layout->width * layout->rows_per_page * manifest->textures[MK_BAKED_EFFECTS].page_count;
    uint32_t end = 0, least[MK_EFFECT_PARTS] = {0};
    for (uint32_t c = 0; c < manifest->clip_count; c++)
        end = MK_MAX(end, manifest->clips[c].first_frame + manifest->clips[c].frame_count);
    if (directory_entry(manifest, end, 0) > size || !runs_are_sound(baked))
        return mk_bad_input(job, "the effects table does not match the manifest; bake it again");
    for (mk_effect_part part = MK_EFFECT_COLOR; part < MK_EFFECT_PARTS; part++)
        for (uint32_t slot = 0; slot < manifest->slots; slot++)
            least[part] = MK_MAX(least[part], mk_slot_number(baked, part, slot));
    uint64_t room = size;
    for (const mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count;
         clip++) {
        for (uint32_t frame = clip->first_frame; frame < clip->first_frame + clip->frame_count; frame++) {
            for (uint32_t l = 0; l < mk_lists_before(layout, MK_EFFECT_PARTS); l++) {
                mk_stored_list list = mk_list_at(baked, frame, l);
                if (!list_is_sound(&list, l, least[list.part], size, &room))
                    return mk_bad_input(
                        job, "list %u of frame %u in the effects table is damaged; bake it again", l, frame);
            }
        }
    }
    return true;
}
