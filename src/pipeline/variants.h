// Variants: outfits and whole characters that share one skeleton and one set of textures. The scene wears
// them all at once, and each variant's mesh shows some of its instances.
#ifndef MK_PIPELINE_VARIANTS_H
#define MK_PIPELINE_VARIANTS_H

#include "dress/dress.h"

#include <meshkiln/bake.h>
#include <meshkiln/io.h>

// Zero if the bake has no variants.
typedef struct mk_outfits {
    const bool *const *instances;       // for each variant, a flag for each of the scene's instances
    const mk_layering *const *layering; // likewise: what has yet to hide what
    bool hide_covered;
} mk_outfits;

bool mk_wear_variants(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                      const mk_load_options *loaded_with, mk_outfits *outfits);

// NULL, which stands for all, if there are no variants.
static inline const bool *mk_variant_instances(const mk_outfits *outfits, uint32_t variant)
{
    return outfits->instances ? outfits->instances[variant] : NULL;
}

// A copy of `scene`, which is the plan's or a simplified one, without the triangles that the variant hides.
mk_scene *mk_uncovered_by(mk_job *job, const mk_scene *scene, const mk_outfits *outfits, uint32_t variant);

// `instances` flags those to count, and may be NULL for all.
double mk_count_triangles(const mk_scene *scene, const bool *instances);

#endif
