#include "load/cache_clip.h"

#include "base/path.h"
#include "eval/pose.h"
#include "format/cache/cache.h"

// A simulation may have settled before its first frame, so only a gross difference draws a warning.
#define FAR_SHARE_OF_SIZE 0.25

static bool choose_instance(mk_job *job, const mk_scene *scene, uint32_t point_count, uint32_t *instance)
{
    uint32_t fitting = 0;
    *instance = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        if (mk_instance_mesh(scene, i)->point_count == point_count && fitting++ == 0)
            *instance = i;
    const char *name = mk_instance_name(scene, *instance);
    if (fitting > 1)
        return mk_bad_input(job,
                            "%u meshes, such as '%s', have the cache's %u points; pick one with --select",
                            fitting, name, point_count);
    if (!fitting)
        return mk_bad_input(job,
                            "frame 0 has %u points, but mesh '%s' has %u%s; export both from the same mesh "
                            "with its vertex order kept, or pick another with --select",
                            point_count, name, mk_instance_mesh(scene, 0)->point_count,
                            scene->instances.count > 1 ? ", and no other mesh fits" : "");
    if (scene->instances.count > 1)
        mk_warn(job, "choice-guessed", "the cache moves '%s', the only mesh with %u points", name,
                point_count);
    return true;
}

static void transform_frames(mk_vertex_frames *frames, const mk_affine *matrix)
{
    for (size_t i = 0; i < (size_t)frames->frame_count * frames->point_count; i++)
        frames->points[i] = mk_affine_point(matrix, frames->points[i]);
}

// Compares the first frame with the mesh, each taken to a common space by its matrix.
static void warn_if_far(mk_job *job, const char *name, const mk_mesh *mesh, const mk_affine *of_mesh,
                        const mk_vertex_frames *frames, const mk_affine *of_frames, bool in_world)
{
    double total = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        total += mk_distance(mk_affine_point(of_mesh, mesh->positions[v]),
                             mk_affine_point(of_frames, frames->points[mk_mesh_point(mesh, v)]));
    double mean = total / mesh->vertex_count, size = mk_box_diagonal(mk_affine_box(of_mesh, mesh->bounds));
    if (mean > FAR_SHARE_OF_SIZE * size)
        mk_warn(job, "placement-doubtful",
                "the first frame lies %.3g m from mesh '%s', which is %.3g m across; try --cache-space %s, "
                "or export both with the same axes and units",
                mean, name, size, in_world ? "object" : "world");
}

static bool check_placement(mk_job *job, mk_pool *pool, const mk_scene *scene, uint32_t instance,
                            const mk_vertex_frames *frames, const mk_affine *frames_to_world)
{
    mk_pose pose;
    if (!mk_pose_init(job, pool, &pose, scene))
        return false;
    mk_affine matrix = mk_pose_instance_matrix(&pose, instance);
    warn_if_far(job, mk_instance_name(scene, instance), mk_instance_mesh(scene, instance), &matrix, frames,
                frames_to_world ? frames_to_world : &matrix, frames_to_world != NULL);
    return true;
}

// A cache records the finished surface, so no skin or morph may act on it again.
static mk_vertex_track place_frames(const mk_scene *scene, uint32_t instance, mk_vertex_frames *frames,
                                    const mk_affine *frames_to_world)
{
    const mk_instance *placed = &scene->instances.items[instance];
    mk_vertex_track track = {
        .instance = instance, .frames = frames, .time_offset = frames->times[0], .space_node = MK_NONE};
    if (frames_to_world) {
        track.final = true;
        track.space_node = scene->file_axes_in_root ? 0 : MK_NONE;
    } else if (placed->skin != MK_NONE || mk_instance_mesh(scene, instance)->morph_count) {
        track.final = true;
        track.space_node = placed->node;
        transform_frames(frames, &placed->offset);
    }
    return track;
}

// Rounded, because an MDD's times are floats. 0 if the samples are not evenly spaced.
static double sample_rate(const mk_vertex_frames *frames, double duration)
{
    if (frames->frame_count < 2)
        return 0;
    double rate = (frames->frame_count - 1) / duration;
    for (uint32_t i = 0; i < frames->frame_count; i++)
        if (fabs((frames->times[i] - frames->times[0]) * rate - i) > 0.01)
            return 0;
    return round(rate * 1000) / 1000;
}

static bool add_clip(mk_job *job, mk_scene *scene, const char *name, mk_vertex_track track)
{
    mk_clip *clip = name ? mk_clip_begin(job, name) : NULL;
    if (!clip)
        return false;
    clip->duration = track.frames->times[track.frames->frame_count - 1] - track.time_offset;
    clip->frame_rate = sample_rate(track.frames, clip->duration);
    mk_clip_add_vertex_track(job, clip, track);
    return mk_scene_push_clip(job, scene, mk_clip_finished(job, clip)) != MK_NONE;
}

bool mk_add_cache_clip(mk_job *job, mk_scene *scene, const mk_load_options *options)
{
    mk_affine root =
        scene->file_axes_in_root ? mk_affine_from_transform(&scene->nodes.items[0].rest) : MK_AFFINE_IDENTITY;
    if (!scene->instances.count)
        return mk_bad_input(job, "the model has no mesh for the cache to move");
    mk_vertex_frames *frames = mk_read_cache_for(job, options->cache, mk_instance_mesh(scene, 0)->point_count,
                                                 options->ticks_per_second);
    if (!frames)
        return false;
    mk_affine as_the_mesh = mk_affine_scaling(scene->file_scale);
    if (!mk_affine_near(&as_the_mesh, &MK_AFFINE_IDENTITY, 0))
        transform_frames(frames, &as_the_mesh);
    const mk_affine *frames_to_world = options->cache_in_world_space ? &root : NULL;
    const char *model = mk_job_enter_file(job, options->cache);
    mk_pool pool = mk_pool_make(job);
    uint32_t instance = 0;
    bool added = (frames->frame_count || mk_bad_input(job, "the cache holds no positions")) &&
                 choose_instance(job, scene, frames->point_count, &instance) &&
                 check_placement(job, &pool, scene, instance, frames, frames_to_world) &&
                 add_clip(job, scene, mk_path_stem(job, &pool, options->cache),
                          place_frames(scene, instance, frames, frames_to_world));
    mk_job_enter_file(job, model);
    mk_pool_free(&pool);
    mk_shared_release(&frames->shared);
    return added;
}
