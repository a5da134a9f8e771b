// A clip from a caller's curves and frames.
#include "scene/arguments.h"
#include "scene/effects_create.h"

#define CURVE(member) mk_name_field("mk_clip_def.curves", index, member).text
#define FRAMES(member) mk_name_field("mk_clip_def.vertex_frames", index, member).text
#define REQUIRE(field, condition, ...) MK_REQUIRE(job, mk_clip_def, field, condition, __VA_ARGS__)

static bool check_target(mk_job *job, const mk_scene *scene, const mk_curve_def *def, uint32_t index)
{
    if ((unsigned)def->property > MK_MORPH_WEIGHT)
        return mk_bad_argument(job, CURVE("property"), "is not an mk_property");
    if ((unsigned)def->component > mk_channel_width((mk_channel)def->property))
        return mk_bad_argument(job, CURVE("component"), "is not one of the property's");
    if (def->property != MK_MORPH_WEIGHT)
        return mk_check_index(job, CURVE("target"), def->target, scene->nodes.count, "nodes");
    return mk_check_index(job, CURVE("target"), def->target, scene->instances.count, "instances") &&
           mk_check_index(job, CURVE("morph"), def->morph, mk_instance_mesh(scene, def->target)->morph_count,
                          "morphs");
}

static bool check_keys(mk_job *job, const mk_curve_def *def, uint32_t index)
{
    if ((unsigned)def->interpolation > MK_HERMITE)
        return mk_bad_argument(job, CURVE("interpolation"), "is not an mk_interpolation");
    if (def->key_count == 0)
        return mk_bad_argument(job, CURVE("key_count"), "must be at least 1");
    if (!def->times || !def->values)
        return mk_bad_argument(job, CURVE(def->times ? "values" : "times"), "must not be NULL");
    for (uint32_t k = 0; k < def->key_count; k++) {
        if (!(def->times[k] >= (k > 0 ? def->times[k - 1] : 0)))
            return mk_bad_argument(job, CURVE("times"), "must ascend from 0, and key %u does not", k);
    }
    return true;
}

// NULL stays NULL. Failure is left in the job.
static const float *take_floats(mk_job *job, mk_clip *clip, const char *field, const float *values,
                                uint32_t count, uint32_t width)
{
    if (!values || !mk_check_floats(job, field, values, count, width))
        return NULL;
    return MK_COPY(job, &clip->shared.pool, float, values, (size_t)count *width);
}

static bool take_curve(mk_job *job, const mk_scene *scene, const mk_curve_def *def, uint32_t index,
                       mk_clip *clip)
{
    if (!check_target(job, scene, def, index) || !check_keys(job, def, index))
        return false;
    bool is_morph = def->property == MK_MORPH_WEIGHT;
    mk_track track = {.channel = (mk_channel)def->property,
                      .target = def->target,
                      .element = is_morph ? def->morph : 0,
                      .component = is_morph ? MK_WHOLE : def->component};
    mk_curve *curve = &track.curve;
    uint32_t count = curve->key_count = def->key_count;
    curve->width = def->component == MK_WHOLE ? mk_channel_width(track.channel) : 1;
    curve->segment = (mk_segment)def->interpolation;
    curve->times = take_floats(job, clip, CURVE("times"), def->times, count, 1);
    curve->values = take_floats(job, clip, CURVE("values"), def->values, count, curve->width);
    curve->in_slopes = take_floats(job, clip, CURVE("in_tangents"), def->in_tangents, count, curve->width);
    curve->out_slopes = take_floats(job, clip, CURVE("out_tangents"), def->out_tangents, count, curve->width);
    clip->duration = fmax(clip->duration, def->times[count - 1]);
    return !mk_job_failed(job) && MK_PUSH(job, &clip->shared.pool, &clip->tracks, track);
}

static bool check_frames(mk_job *job, const mk_scene *scene, const mk_vertex_frames_def *def, uint32_t index)
{
    if (!mk_check_index(job, FRAMES("instance"), def->instance, scene->instances.count, "instances"))
        return false;
    uint32_t vertex_count = mk_instance_mesh(scene, def->instance)->vertex_count;
    if (def->vertex_count != vertex_count)
        return mk_bad_argument(job, FRAMES("vertex_count"), "is %u, but the mesh has %u vertices",
                               def->vertex_count, vertex_count);
    if (def->frame_count == 0)
        return mk_bad_argument(job, FRAMES("frame_count"), "must be at least 1");
    if (!mk_is_frame_rate(def->frame_rate))
        return mk_bad_argument(job, FRAMES("frame_rate"), "must be positive");
    if (def->colors && def->compute_colors)
        return mk_bad_argument(job, FRAMES("colors"), "give either these or compute_colors");
    bool is_colored = def->colors || def->compute_colors;
    return (def->positions ? !def->compute : def->compute || is_colored) ||
           mk_bad_argument(job, FRAMES("positions"), "give either these or compute");
}

// The caller counts the mesh's vertices, and the frames its points: vertices of one point must agree.
static bool store_by_point(mk_job *job, const char *field, const mk_mesh *mesh, uint32_t frame, size_t width,
                           const void *given, void *stored)
{
    const float *values = given;
    float *points = (float *)stored + (size_t)frame * mesh->point_count * width;
    memset(points, 0, mesh->point_count * width * sizeof(float));
    for (size_t i = 0; i < mesh->vertex_count * width; i++) {
        if (!isfinite(values[i]))
            return mk_bad_argument(job, field, "vertex %zu of frame %u is not a finite number", i / width,
                                   frame);
        points[mk_mesh_point(mesh, (uint32_t)(i / width)) * width + i % width] = values[i];
    }
    for (size_t i = 0; i < mesh->vertex_count * width; i++) {
        if (points[mk_mesh_point(mesh, (uint32_t)(i / width)) * width + i % width] != values[i])
            return mk_bad_argument(
                job, field,
                "frame %u parts vertex %zu from its twin across a hard edge or seam; they are one point",
                frame, i / width);
    }
    return true;
}

// `computed` is room for one frame.
static bool fill_positions(mk_job *job, const mk_mesh *mesh, const mk_vertex_frames_def *def, uint32_t index,
                           mk_vertex_frames *frames, mk_vec3 *computed)
{
    for (uint32_t f = 0; f < def->frame_count; f++) {
        memcpy(computed, mesh->positions, mesh->vertex_count * sizeof *computed);
        if (def->compute && !def->compute(def->user, f, frames->times[f], computed))
            return mk_fail(job, MK_CANCELLED, "cancelled");
        if (!store_by_point(job, FRAMES(def->compute ? "compute" : "positions"), mesh, f, 3,
                            def->positions ? def->positions + (size_t)f * mesh->vertex_count : computed,
                            frames->points))
            return false;
    }
    return true;
}

// Stored frames are only points, so those with colours are fetched, from this.
static bool read_colored_frame(mk_job *job, const mk_vertex_frames *frames, uint32_t frame,
                               mk_frame_buffers out)
{
    (void)job;
    const mk_frame_buffers *all = frames->state;
    size_t count = frames->point_count;
    if (out.points)
        memcpy(out.points, all->points + frame * count, count * sizeof *out.points);
    if (out.colors)
        memcpy(out.colors, all->colors + frame * count, count * sizeof *out.colors);
    return true;
}

static bool fill_colors(mk_job *job, const mk_mesh *mesh, const mk_vertex_frames_def *def, uint32_t index,
                        mk_vertex_frames *frames, mk_vec4 *computed)
{
    mk_frame_buffers *all = MK_NEW(job, &frames->shared.pool, mk_frame_buffers, 1);
    if (!all || !(all->colors = MK_NEW_RAW(job, &frames->shared.pool, mk_vec4,
                                           (size_t)mesh->point_count * def->frame_count)))
        return false;
    for (uint32_t f = 0; f < def->frame_count; f++) {
        mk_copy_colors(mesh, computed);
        if (def->compute_colors && !def->compute_colors(def->user, f, frames->times[f], computed))
            return mk_fail(job, MK_CANCELLED, "cancelled");
        if (!store_by_point(job, FRAMES(def->colors ? "colors" : "compute_colors"), mesh, f, 4,
                            def->colors ? def->colors + (size_t)f * mesh->vertex_count : computed,
                            all->colors))
            return false;
    }
    all->points = frames->points;
    frames->points = NULL;
    frames->state = all;
    frames->read = read_colored_frame;
    frames->has_colors = true;
    frames->keeps_shape = !def->positions && !def->compute;
    return true;
}

static bool take_frames(mk_job *job, const mk_scene *scene, const mk_vertex_frames_def *def, uint32_t index,
                        mk_clip *clip)
{
    if (!check_frames(job, scene, def, index))
        return false;
    const mk_mesh *mesh = mk_instance_mesh(scene, def->instance);
    double rate = def->frame_rate > 0 ? def->frame_rate : 30;
    mk_vertex_frames *frames = mk_vertex_frames_create(job, mesh->point_count, def->frame_count);
    void *computed = MK_NEW_RAW(job, &clip->shared.pool, mk_vec4, mesh->vertex_count);
    for (uint32_t f = 0; frames && f < def->frame_count; f++)
        frames->times[f] = f / rate;
    bool done =
        frames && computed && fill_positions(job, mesh, def, index, frames, computed) &&
        ((!def->colors && !def->compute_colors) || fill_colors(job, mesh, def, index, frames, computed)) &&
        mk_clip_add_vertex_track(
            job, clip, (mk_vertex_track){.instance = def->instance, .frames = frames, .space_node = MK_NONE});
    mk_free(&clip->shared.pool, computed);
    mk_shared_release((mk_shared *)frames);
    clip->duration = fmax(clip->duration, (def->frame_count - 1) / rate);
    clip->frame_rate = fmax(clip->frame_rate, rate);
    return done;
}

static bool fill_clip(mk_job *job, const mk_scene *scene, const mk_clip_def *def, mk_clip *clip)
{
    bool done =
        REQUIRE(duration, def->duration >= 0 && def->duration <= FLT_MAX, "must be a number from 0 up") &&
        REQUIRE(frame_rate, mk_is_frame_rate(def->frame_rate), "must be positive") &&
        REQUIRE(curves, def->curves || def->curve_count == 0, "is NULL, but curve_count is not 0") &&
        REQUIRE(vertex_frames, def->vertex_frames || def->vertex_frames_count == 0,
                "is NULL, but vertex_frames_count is not 0");
    for (uint32_t i = 0; done && i < def->curve_count; i++) {
        mk_curve_def curve;
        done = mk_read_options(job, "mk_curve_def", &curve, sizeof curve, def->curves, i) &&
               take_curve(job, scene, &curve, i, clip);
    }
    for (uint32_t i = 0; done && i < def->vertex_frames_count; i++) {
        mk_vertex_frames_def frames;
        done = mk_read_options(job, "mk_vertex_frames_def", &frames, sizeof frames, def->vertex_frames, i) &&
               take_frames(job, scene, &frames, i, clip);
    }
    done = done && mk_take_clip_effects(job, scene, def, clip);
    clip->duration = def->duration > 0 ? def->duration : clip->duration;
    clip->frame_rate = def->frame_rate > 0 ? def->frame_rate : clip->frame_rate;
    clip->loop = def->loop;
    return done;
}

mk_status mk_scene_add_clip(mk_scene *scene, const mk_clip_def *def, uint32_t *index, mk_error *error)
{
    mk_job job;
    mk_clip_def ours;
    bool valid = mk_job_begin_on_scene(&job, scene) && MK_GIVEN(&job, def) &&
                 MK_READ_OPTIONS(&job, mk_clip_def, &ours, def);
    mk_clip *clip = valid ? mk_clip_begin(&job, ours.name) : NULL;
    if (clip)
        fill_clip(&job, scene, &ours, clip);
    return mk_end_edit(&job, scene, mk_scene_push_clip(&job, scene, mk_clip_finished(&job, clip)), index,
                       error);
}
