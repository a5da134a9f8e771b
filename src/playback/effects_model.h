// A written bake's effects, as parts of a model.
#ifndef MK_PLAYBACK_EFFECTS_MODEL_H
#define MK_PLAYBACK_EFFECTS_MODEL_H

#include "playback/bake_model.h"

// `still` and `*vertices` are as mk_load_baked_mesh gives them. Each instance becomes one for each switch,
// with or without animated colours, and `*vertices` follows. After those come
// the runs.
bool mk_split_baked_mesh(mk_job *job, mk_open_bake *bake, mk_scene *still,
                         const mk_baked_vertices **vertices);

// For one of those instances.
bool mk_has_baked_colors(const mk_baked *baked, const mk_baked_vertices *vertices);
bool mk_add_baked_visibility(mk_job *job, const mk_baked *baked, uint32_t index,
                             const mk_baked_vertices *vertices, uint32_t instance, mk_clip *clip);
// `times` are the clip's frames'.
bool mk_add_run_track(mk_job *job, const mk_open_bake *bake, uint32_t index, uint32_t run,
                      const mk_vertex_frames *times, uint32_t instance, mk_clip *clip);

#endif
