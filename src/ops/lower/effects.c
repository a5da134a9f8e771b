// No format that we write has changing meshes, animated colours or keyed visibility.
#include "ops/lower/steps.h"

static void warn_of_loss(mk_job *job, const mk_scene *scene, const char *what, const char *outcome,
                         uint32_t instance)
{
    if (instance != MK_NONE)
        mk_warn(job, "animation-dropped", "the format has no %s, so %s, as on '%s'; a bake keeps this", what,
                outcome, mk_instance_name(scene, instance));
}

mk_scene *mk_without_effects(mk_job *job, const mk_scene *scene)
{
    mk_scene *plain = mk_scene_clone(job, scene);
    uint32_t remade = MK_NONE, colored = MK_NONE, hidden = MK_NONE;
    for (uint32_t c = 0; plain && c < scene->clips.count; c++) {
        const mk_clip *old = scene->clips.items[c];
        mk_clip *clip = mk_clip_derive(job, old);
        if (!mk_scene_replace_clip(plain, c, clip))
            return mk_scene_if(false, plain);
        clip->vertex_tracks.count = clip->visibility_tracks.count = 0;
        for (uint32_t t = 0; t < old->vertex_tracks.count; t++) {
            mk_vertex_track track = old->vertex_tracks.items[t];
            remade = track.frames->read_mesh ? MK_MIN(remade, track.instance) : remade;
            colored = track.frames->has_colors ? MK_MIN(colored, track.instance) : colored;
            if (!track.frames->read_mesh && !track.frames->keeps_shape)
                clip->vertex_tracks.items[clip->vertex_tracks.count++] = track;
        }
        for (uint32_t t = 0; t < old->visibility_tracks.count; t++)
            hidden = MK_MIN(hidden, old->visibility_tracks.items[t].instance);
    }
    warn_of_loss(job, scene, "changing topology or particles", "one frame stands for them all", remade);
    warn_of_loss(job, scene, "animated colours", "the first ones stay", colored);
    warn_of_loss(job, scene, "keyed visibility", "meshes always show", hidden);
    return plain;
}
