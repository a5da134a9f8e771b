// What a scene has for the effects table: changing meshes and particles, and the ordinary instances whose
// colour or visibility is animated.
#ifndef MK_BAKE_EFFECTS_SOURCE_H
#define MK_BAKE_EFFECTS_SOURCE_H

#include "bake/manifest.h"
#include "scene/scene.h"

// An instance whose triangles or particles go into lists.
typedef struct mk_emitter {
    uint32_t instance;
    const uint32_t *lists; // for each submesh; MK_NONE for one that is left out
} mk_emitter;

// An instance that has ordinary slots.
typedef struct mk_ordinary {
    uint32_t instance;
    uint32_t color;       // its first record, or MK_NONE
    bool color_by_vertex; // else it has a record for each point
    uint32_t shown;       // its switch, or MK_NONE
} mk_ordinary;

typedef struct mk_effect_source {
    mk_scene scene; // with all its instances. It owns nothing.
    MK_ARRAY(mk_emitter) emitters;
    MK_ARRAY(mk_ordinary) ordinaries; // in the order of the plan's instances
    MK_ARRAY(uint32_t) shapes;        // the instances that each particle copies; none for cards
    MK_ARRAY(uint32_t) materials;     // of each run
    uint32_t lists[MK_EFFECT_PARTS];
    uint32_t list_count, color_count, switch_count;

    float shape_width; // the longest side of the shapes' bounds; 0 for cards
    float width;       // for the particles that have none
    bool one_width;    // and for the others too
    bool lacks_widths;
} mk_effect_source;

// Takes the emitters and the shapes out of `scene`, which must outlive the source. With no lists, the clips
// have no effects.
mk_effect_source *mk_take_effects(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                                  const mk_manifest_clip *clips, uint32_t clip_count);

mk_effect_part mk_part_of_list(const mk_effect_source *source, uint32_t list);

// The record of one of its vertices.
static inline uint32_t mk_color_record(const mk_ordinary *ordinary, const mk_mesh *mesh, uint32_t vertex)
{
    return ordinary->color + (ordinary->color_by_vertex ? vertex : mk_mesh_point(mesh, vertex));
}

#endif
