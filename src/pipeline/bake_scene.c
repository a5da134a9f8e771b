#include "pipeline/bake_scene.h"

#include "bake/tracks.h"
#include "format/format.h"
#include "ops/correct.h"
#include "ops/select.h"
#include "ops/simplify/simplify.h"
#include "pipeline/sprites.h"

enum {
    MOBILE_INFLUENCES = 4
};

mk_scene *mk_copy_source(mk_job *job, const mk_scene *source)
{
    mk_scene *scene = mk_scene_clone(job, source);
    return mk_scene_if(scene && mk_scene_validate(job, scene, false), scene);
}

static double largest_mesh(const mk_scene *scene, const mk_bake_options *options, const mk_outfits *outfits)
{
    double most = outfits->instances ? 0 : mk_count_triangles(scene, NULL);
    for (uint32_t v = 0; outfits->instances && v < options->variant_count; v++)
        most = fmax(most, mk_count_triangles(scene, outfits->instances[v]));
    return most;
}

static bool simplify(mk_job *job, mk_scene *scene, const mk_bake_options *options, const mk_outfits *outfits)
{
    double wanted = options->simplify, before = largest_mesh(scene, options, outfits), error;
    if (wanted == 0 || before <= wanted)
        return true;
    mk_pool pool = mk_pool_make(job);
    const mk_simplifier *simplifier = mk_simplifier_create(job, &pool, scene);
    bool simplified = simplifier && mk_simplify(job, simplifier, wanted / before, scene, &error);
    mk_pool_free(&pool);
    if (!simplified)
        return false;
    double after = largest_mesh(scene, options, outfits);
    if (after > 1.1 * wanted)
        mk_warn(job, "simplify-limited",
                "the mesh simplifies only to %.0f triangles, not %.0f: its seams and separate pieces hold "
                "the rest",
                after, wanted);
    return true;
}

bool mk_prepare_scene(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                      mk_outfits *outfits)
{
    *outfits = (mk_outfits){0};
    uint32_t influences = 0; // the load has limited all but the variants' garments
    if (options->variant_count > 0) {
        const mk_load_options defaults = {.size = sizeof defaults};
        const mk_load_options *loaded_with = scene->recipe ? &scene->recipe->load.options : &defaults;
        if (!mk_wear_variants(job, pool, scene, options, loaded_with, outfits))
            return false;
        influences = loaded_with->influences;
    }
    if (options->mobile && (influences == 0 || influences > MOBILE_INFLUENCES))
        influences = MOBILE_INFLUENCES;
    if (influences > 0 && !mk_limit_influences(job, scene, influences))
        return false;
    for (uint32_t s = 0, node; s < options->socket_count; s++)
        if (!mk_find_socket(job, scene, options->sockets[s], &node))
            return false;
    // The characters of a pack each embed their own copy of one atlas.
    bool has_several_meshes = options->variant_count > 1 || options->lods > 0;
    return simplify(job, scene, options, outfits) && mk_prepare_sprites(job, pool, scene, options) &&
           (!has_several_meshes || mk_scene_merge_images(job, pool, scene)) && mk_convert_images(job, scene);
}
