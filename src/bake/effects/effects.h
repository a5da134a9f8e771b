// A bake's effects table, from the source to the file. It stands beside whichever kind stores the ordinary
// slots.
//
//   source.h   finds the effects in a scene
//   walk.h     gives their lists frame by frame, from sample.h
//   survey.c   walks once, for the lengths of the lists, the ranges of the fields and the drift
//   thin.c     drops frames, if they cannot all fit a budget of bytes
//   design.c   chooses each field's texels from the survey, and so knows the error and the size
//   write.c    walks again, and streams the table
//   mesh.c     makes the loose triangles, cards and copies
//   table.h    reads a written table, as layout.h describes it
#ifndef MK_BAKE_EFFECTS_EFFECTS_H
#define MK_BAKE_EFFECTS_EFFECTS_H

#include "bake/effects/walk.h"
#include "bake/plan.h"
#include "base/output.h"

typedef struct mk_list_size {
    uint32_t triangles, records;
} mk_list_size;

typedef struct mk_clip_survey {
    uint32_t frame_count;
    mk_box bounds; // of corners, and of particles' centres
    float drift;
    bool returns; // the last frame is as the first, and has no corners or particles
} mk_clip_survey;

// In canonical space.
struct mk_effects {
    const mk_effect_source *source;
    mk_clip_survey *clips;
    mk_list_size *sizes; // each frame's lists, with no gaps between clips
    uint32_t frame_count;
    mk_list_size *largest; // of each list
    mk_box ranges[MK_EFFECT_PARTS][MK_EFFECT_FIELDS];
    float size; // the diagonal of all that corners and particles reach
};

// Planning

// Of the plan's clips and frames.
mk_effects *mk_survey_effects(mk_job *job, const mk_bake_plan *plan, const mk_effect_source *source);
// Takes frames out of `clips`, which are the plan's, if only that keeps to a budget of bytes. Returns the
// survey of what is left.
mk_effects *mk_thin_effects(mk_job *job, mk_bake_plan *plan, mk_manifest_clip *clips, mk_effects *effects);
// For particles that have none.
void mk_guess_width(mk_job *job, mk_effects *effects, mk_effect_source *source);
// The plan's own survey, or a new one if the clips' frames are no longer those.
const mk_effects *mk_effects_for_frames(mk_job *job, const mk_bake_plan *plan);
// Gives what fades a material that blends. `scene` is the plan's.
bool mk_blend_fading_parts(mk_job *job, const mk_effects *effects, mk_effect_source *source, mk_scene *scene);

// GPU bytes that a search must leave for the table: at most `once`, and `each_frame` for every frame.
typedef struct mk_effects_cost {
    uint64_t once, each_frame;
} mk_effects_cost;

// `budget` is in metres, or 0. Both are zero for a plan with no effects.
mk_effects_cost mk_cost_of_effects(const mk_bake_plan *plan, double budget);
// The same bake's largest error in corners and particles.
double mk_error_of_effects(const mk_bake_plan *plan, double budget);
// Adds the table to a manifest whose clips are placed. It fails if a budget cannot be kept.
bool mk_plan_effects(mk_job *job, const mk_bake_plan *plan, mk_manifest *manifest);
// Where the first list starts.
uint64_t mk_lists_start(const mk_manifest *manifest);
uint64_t mk_list_texels(const mk_effects_layout *layout, mk_effect_part part, mk_list_size size);

// Writing

// Stages the table, and widens the clips' bounds and errors. The plan has the slots as they were stored.
bool mk_write_effects(mk_job *job, mk_output *output, const mk_bake_plan *plan, mk_manifest *manifest);
// The colour number or switch number of one of a span's slots.
uint32_t mk_number_of_slot(const mk_bake_plan *plan, mk_effect_part part, const mk_slot_span *span,
                           uint32_t index);
// How far rounding may move a corner or the edge of a particle, in metres.
double mk_rounding_error(const mk_bake_plan *plan, const mk_effects_layout *layout);

// The mesh

// Adds an instance to a still scene for each run, or for each shape. `*slots` gets an entry for each of them,
// with the slot of each vertex.
bool mk_add_effect_meshes(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_scene *still,
                          const uint32_t *const **slots);
double mk_count_effect_triangles(const mk_effects *effects);
// Whether any colour that the table holds is other than opaque white.
bool mk_effects_have_color(const mk_effects *effects);
// A run's length. One that is always empty still has a triangle or a particle.
uint32_t mk_run_slots(const mk_effects *effects, uint32_t run);

#endif
