// The manifest's `effects`: how to read the effects table. docs/format.md says what each field means.
#ifndef MK_BAKE_EFFECTS_LAYOUT_H
#define MK_BAKE_EFFECTS_LAYOUT_H

#include "bake/manifest_fields.h"

// In the order of a frame's lists.
typedef enum mk_effect_part {
    MK_EFFECT_REMESH,
    MK_EFFECT_SPRITE,
    MK_EFFECT_COLOR,
    MK_EFFECT_VISIBILITY,
    MK_EFFECT_PARTS,
} mk_effect_part;

// In the order of a record.
typedef enum mk_effect_field {
    MK_FIELD_POSITION,
    MK_FIELD_NORMAL,
    MK_FIELD_MOTION,
    MK_FIELD_COLOR,
    MK_FIELD_EXTRA, // a corner's (u, v, alpha), a particle's (width, alpha, alive) or a slot's (alpha, 0, 0)
    MK_EFFECT_FIELDS,
} mk_effect_field;

enum {
    MK_DIRECTORY_TEXELS = 3, // for each list of each frame
    MK_MOST_WORD = (1 << 24) - 1,
};

// A blend from here on counts as the next frame.
#define MK_NEXT_FRAME_BLEND 0.999f

typedef struct mk_effect_part_names {
    const char *name;                     // its key, and its word in `requires`
    const char *fields[MK_EFFECT_FIELDS]; // NULL for those that its records lack
} mk_effect_part_names;

extern const mk_effect_part_names mk_effect_names[MK_EFFECT_PARTS];

typedef struct mk_field_layout {
    uint32_t texels;
    mk_vec3 scale, bias;
} mk_field_layout;

typedef struct mk_part_layout {
    uint32_t lists; // in each frame: its runs, 1 for colour and visibility, and 0 if the part is absent
    uint32_t slots;
    mk_field_layout fields[MK_EFFECT_FIELDS];
} mk_part_layout;

// All zero in a bake with no effects.
typedef struct mk_effects_layout {
    uint32_t width, rows_per_page;
    mk_part_layout parts[MK_EFFECT_PARTS];
    uint32_t index_texels;
    bool cards;
} mk_effects_layout;

// The fields that a part lacks are zero.
typedef struct mk_record {
    mk_vec3 fields[MK_EFFECT_FIELDS];
} mk_record;

mk_record mk_blend_records(const mk_record *a, const mk_record *b, float blend);
// Between their edges.
float mk_particle_distance(const mk_record *a, const mk_record *b);
// Which of the extra field's numbers is alpha.
unsigned mk_alpha_axis(mk_effect_part part);
mk_vec4 mk_record_color(mk_effect_part part, const mk_record *record);

static inline uint32_t mk_largest_triple(uint32_t texels)
{
    return (1U << 8 * MK_MIN(texels, 3)) - 1;
}

static inline bool mk_has_effects(const mk_effects_layout *layout)
{
    return layout->width > 0;
}

// A frame's lists that come before that part's; with MK_EFFECT_PARTS, all of them.
uint32_t mk_lists_before(const mk_effects_layout *layout, mk_effect_part part);
uint32_t mk_record_texels(const mk_part_layout *part);
// Corners and particles.
uint32_t mk_effect_slots(const mk_effects_layout *layout);
// The texel where the ordinary slots' numbers for colour or visibility start; with MK_EFFECT_PARTS, where the
// directory does.
uint64_t mk_numbers_start(const mk_effects_layout *layout, uint32_t ordinary_slots, mk_effect_part part);

// MK_EFFECT_PARTS if none has that name.
mk_effect_part mk_effect_part_named(const char *name);
// Reads the parts whose `lists` is not zero, as `requires` has left them.
void mk_read_effects_layout(mk_field effects, mk_effects_layout *layout);

#endif
