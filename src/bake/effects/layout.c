#include "bake/effects/layout.h"

#define AT(object, key) mk_field_member(object, key)

enum {
    MOST_RUNS = 1 << 16,
    MOST_SLOTS = 1 << 29,
};

const mk_effect_part_names mk_effect_names[MK_EFFECT_PARTS] = {
    [MK_EFFECT_REMESH] = {"remesh", {"position", "normal", "motion", "color", "uv"}},
    [MK_EFFECT_SPRITE] = {"sprite", {"position", NULL, NULL, "color", "size"}},
    [MK_EFFECT_COLOR] = {"color", {NULL, NULL, NULL, "color", "alpha"}},
    [MK_EFFECT_VISIBILITY] = {"visibility", {NULL}},
};

mk_record mk_blend_records(const mk_record *a, const mk_record *b, float blend)
{
    mk_record blended;
    for (mk_effect_field field = 0; field < MK_EFFECT_FIELDS; field++)
        blended.fields[field] = mk_lerp(a->fields[field], b->fields[field], blend);
    return blended;
}

float mk_particle_distance(const mk_record *a, const mk_record *b)
{
    return mk_distance(a->fields[MK_FIELD_POSITION], b->fields[MK_FIELD_POSITION]) +
           fabsf(a->fields[MK_FIELD_EXTRA].x - b->fields[MK_FIELD_EXTRA].x) / 2;
}

unsigned mk_alpha_axis(mk_effect_part part)
{
    return part == MK_EFFECT_REMESH ? 2 : part == MK_EFFECT_SPRITE ? 1 : 0;
}

mk_vec4 mk_record_color(mk_effect_part part, const mk_record *record)
{
    return mk_v4(record->fields[MK_FIELD_COLOR],
                 mk_axis(record->fields[MK_FIELD_EXTRA], mk_alpha_axis(part)));
}

uint32_t mk_lists_before(const mk_effects_layout *layout, mk_effect_part part)
{
    uint32_t lists = 0;
    for (mk_effect_part earlier = 0; earlier < part; earlier++)
        lists += layout->parts[earlier].lists;
    return lists;
}

uint32_t mk_record_texels(const mk_part_layout *part)
{
    uint32_t texels = 0;
    for (mk_effect_field field = 0; field < MK_EFFECT_FIELDS; field++)
        texels += part->fields[field].texels;
    return texels;
}

uint32_t mk_effect_slots(const mk_effects_layout *layout)
{
    return layout->parts[MK_EFFECT_REMESH].slots + layout->parts[MK_EFFECT_SPRITE].slots;
}

uint64_t mk_numbers_start(const mk_effects_layout *layout, uint32_t ordinary_slots, mk_effect_part part)
{
    uint32_t runs = mk_lists_before(layout, MK_EFFECT_COLOR);
    return runs + (uint64_t)(mk_lists_before(layout, part) - runs) * ordinary_slots;
}

mk_effect_part mk_effect_part_named(const char *name)
{
    mk_effect_part part = 0;
    while (part < MK_EFFECT_PARTS && strcmp(name, mk_effect_names[part].name) != 0)
        part++;
    return part;
}

static void read_part(const mk_field *object, mk_effect_part part, mk_effects_layout *layout)
{
    mk_part_layout *own = &layout->parts[part];
    if (part == MK_EFFECT_REMESH)
        layout->index_texels = mk_field_whole(AT(object, "index_texels"), 1, 3);
    if (part == MK_EFFECT_SPRITE)
        layout->cards = mk_field_flag(AT(object, "cards"));
    if (part < MK_EFFECT_COLOR) {
        own->lists = mk_field_whole(AT(object, "runs"), 1, MOST_RUNS);
        own->slots = mk_field_whole(AT(object, "slots"), own->lists, MOST_SLOTS);
    }
    for (mk_effect_field f = 0; f < MK_EFFECT_FIELDS; f++) {
        if (!mk_effect_names[part].fields[f])
            continue;
        mk_field field = AT(object, mk_effect_names[part].fields[f]);
        own->fields[f].texels = mk_field_whole(AT(&field, "texels"), 0, 3);
        own->fields[f].scale = mk_field_vec3(AT(&field, "scale"));
        own->fields[f].bias = mk_field_vec3(AT(&field, "bias"));
    }
}

void mk_read_effects_layout(mk_field effects, mk_effects_layout *layout)
{
    if (mk_lists_before(layout, MK_EFFECT_PARTS) == 0)
        return;
    layout->width = mk_field_whole(AT(&effects, "width"), 1, MK_MOST_WORD);
    layout->rows_per_page = mk_field_whole(AT(&effects, "rows_per_page"), 1, MK_MOST_WORD);
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++) {
        mk_field object = AT(&effects, mk_effect_names[part].name);
        if (layout->parts[part].lists > 0)
            read_part(&object, part, layout);
    }
}
