// What bone mode's writer and its decoder share: the skin table, and a bone's entries in a frame.
#ifndef MK_BAKE_KINDS_BONE_BINDING_H
#define MK_BAKE_KINDS_BONE_BINDING_H

#include "bake/manifest.h"
#include "image/image.h"
#include "math/polar.h"

// The skin table's contents, in the bake's space.
typedef struct mk_binding {
    uint32_t bone_count, slot_count;
    mk_vec3 *pivots;
    mk_vec3 *rest;
    mk_vec3 *normals, *tangents; // optional
    // Slot s has influences[starts[s]] up to influences[starts[s + 1]]: at least one, heaviest first, and no
    // bone twice.
    uint32_t *starts;
    mk_influence *influences;
} mk_binding;

// Lays the table out in the fewest texels, and sets the fields of `bones` that describe it; `point_texels`
// is given. Slot i of the table is slot order[i] of the binding, or slot i if `order` is NULL.
bool mk_binding_pack(mk_job *job, mk_pool *pool, const mk_binding *binding, const uint32_t *order,
                     uint32_t max_size, mk_manifest_bones *bones, mk_picture *table);
// Checks every link, bone and sum of shares.
bool mk_binding_unpack(mk_job *job, mk_pool *pool, const mk_manifest_bones *bones, uint32_t slot_count,
                       const mk_picture *table, mk_binding *binding);

// sum += m * weight
static inline void mk_affine_accumulate(mk_affine *sum, const mk_affine *m, float weight)
{
    sum->x = mk_add_scaled(sum->x, m->x, weight);
    sum->y = mk_add_scaled(sum->y, m->y, weight);
    sum->z = mk_add_scaled(sum->z, m->z, weight);
    sum->translation = mk_add_scaled(sum->translation, m->translation, weight);
}

static inline mk_affine mk_binding_matrix(const mk_binding *binding, uint32_t slot, const mk_affine *bones)
{
    mk_affine sum = {0};
    for (uint32_t i = binding->starts[slot]; i < binding->starts[slot + 1]; i++)
        mk_affine_accumulate(&sum, &bones[binding->influences[i].joint], binding->influences[i].weight);
    return sum;
}

enum {
    MK_MOST_BONE_TEXELS = 4
};

// A surface that is scaled to nothing has no normal to get wrong.
static inline bool mk_bones_may_vanish(const mk_manifest_bones *bones)
{
    return bones->texels > 2 && bones->stretch_scale > 0.5f;
}

// A bone at one frame.
typedef struct mk_bone_key {
    mk_polar polar;
    mk_vec3 place; // of its pivot
} mk_bone_key;

// Decoding reads `bones->texels` of the entries. Encoding writes all four, each from -1 to 1.
mk_bone_key mk_bone_key_decode(const mk_manifest_bones *bones, const mk_vec3 *entries);
void mk_bone_key_encode(const mk_manifest_bones *bones, const mk_bone_key *key,
                        mk_vec3 entries[MK_MOST_BONE_TEXELS]);
mk_affine mk_bone_between(const mk_bone_key *a, const mk_bone_key *b, float blend, mk_vec3 pivot);

#endif
