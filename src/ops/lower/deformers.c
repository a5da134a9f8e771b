// Vertex tracks and dual-quaternion skins become corrective morphs, one for each frame.
//
// A frame's morph is what the deformer adds to the plainly morphed and skinned mesh, carried back to mesh
// space. Its weight rises from 0 at the frame before to 1, and falls to 0 at the frame after.
#include "base/text.h"
#include "eval/deform.h"
#include "eval/keys.h"
#include "ops/lower/steps.h"

#include <string.h>

// Past these, dual quaternions are not worth their morphs, and linear skinning takes their place.
enum {
    MOST_SKIN_MORPHS = 512,
    MOST_SKIN_OFFSETS = 1 << 20,
};

// One way of deforming the source's instances.
typedef struct deformation {
    const mk_scene *scene;
    const mk_deformer *deformer;
    mk_deform_space *space;
    mk_vertex_buffers out;
} deformation;

typedef struct new_track {
    uint32_t instance, morph, key_count;
    float times[3], values[3];
} new_track;

typedef MK_ARRAY(new_track) new_tracks;

typedef struct corrector {
    mk_lowerer *lowerer;
    deformation exact, plain;
    mk_pose pose;
    new_tracks *tracks; // for each clip

    // The instance in hand.
    uint32_t instance;
    mk_mesh *mesh;
    MK_ARRAY(mk_morph) morphs;
    mk_affine *palette;
    uint32_t *moved;
} corrector;

static mk_affine skinning_matrix(const corrector *fix, uint32_t vertex)
{
    const mk_scene *scene = fix->exact.scene;
    const uint32_t *starts = fix->mesh->influence_starts;
    if (scene->instances.items[fix->instance].skin == MK_NONE || !starts ||
        starts[vertex] == starts[vertex + 1])
        return fix->palette[mk_palette_size(scene, fix->instance) - 1];
    mk_affine sum = {0};
    for (uint32_t i = starts[vertex]; i < starts[vertex + 1]; i++) {
        mk_influence influence = fix->mesh->influences[i];
        const mk_affine *joint = &fix->palette[influence.joint];
        sum.x = mk_add_scaled(sum.x, joint->x, influence.weight);
        sum.y = mk_add_scaled(sum.y, joint->y, influence.weight);
        sum.z = mk_add_scaled(sum.z, joint->z, influence.weight);
    }
    return sum;
}

static mk_vec3 normal_in_mesh(const mk_affine *m, mk_vec3 normal)
{
    return mk_normalise(mk_v3(mk_dot(m->x, normal), mk_dot(m->y, normal), mk_dot(m->z, normal)));
}

// Leaves the offsets of the vertices that differ at the front of the exact buffers, and counts them.
static uint32_t find_offsets(corrector *fix)
{
    const float rounding = 8 * FLT_EPSILON;
    mk_vertex_buffers exact = fix->exact.out, plain = fix->plain.out;
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < fix->mesh->vertex_count; vertex++) {
        mk_vec3 shift = mk_sub(exact.positions[vertex], plain.positions[vertex]);
        bool turns = fix->mesh->normals && mk_distance(exact.normals[vertex], plain.normals[vertex]) > 1e-4f;
        mk_affine skin = skinning_matrix(fix, vertex), inverse;
        if ((!turns && mk_length(shift) <= rounding * mk_length(exact.positions[vertex])) ||
            !mk_affine_invert(&skin, &inverse))
            continue;
        exact.positions[count] = mk_affine_vector(&inverse, shift);
        if (fix->mesh->normals)
            exact.normals[count] = mk_sub(normal_in_mesh(&skin, exact.normals[vertex]),
                                          normal_in_mesh(&skin, plain.normals[vertex]));
        fix->moved[count++] = vertex;
    }
    return count;
}

// Adds the morph for one moment, unless nothing moves. `*index` is MK_NONE then.
static bool add_morph(corrector *fix, const mk_clip *clip, double time, uint32_t frame, uint32_t *index)
{
    mk_job *job = fix->lowerer->job;
    mk_pose_sample(&fix->pose, clip, time);
    mk_pose_palette(&fix->pose, fix->instance, fix->palette);
    mk_pose bare = fix->pose;
    bare.scene = fix->plain.scene;
    bare.moments[0].clip = NULL;
    mk_deform(fix->exact.deformer, fix->exact.space, &fix->pose, fix->instance, 0, fix->exact.out);
    mk_deform(fix->plain.deformer, fix->plain.space, &bare, fix->instance, 0, fix->plain.out);
    uint32_t count = find_offsets(fix);
    *index = count ? fix->morphs.count : MK_NONE;
    if (count == 0)
        return true;
    mk_pool *pool = &fix->mesh->shared.pool;
    mk_shape shape = {
        .at_weight = 1,
        .count = count,
        .vertices = MK_COPY(job, pool, uint32_t, fix->moved, count),
        .positions = MK_COPY(job, pool, mk_vec3, fix->exact.out.positions, count),
        .normals = fix->mesh->normals ? MK_COPY(job, pool, mk_vec3, fix->exact.out.normals, count) : NULL,
    };
    mk_morph morph = {mk_format(job, pool, "%s_%u", clip ? clip->name : "default", frame), clip ? 0 : 1,
                      MK_COPY(job, pool, mk_shape, &shape, 1), 1};
    return !mk_job_failed(job) && MK_PUSH(job, pool, &fix->morphs, morph);
}

static double frames_at_rate(const mk_clip *clip)
{
    return ceil(clip->duration * mk_clip_rate(clip) - 1e-3) + 1;
}

// The clip's ends, with its cached frames or else evenly spaced ones.
static bool list_frames(corrector *fix, const mk_clip *clip, const mk_vertex_track *track, mk_times *times)
{
    uint32_t count = track ? track->frames->frame_count : (uint32_t)frames_at_rate(clip);
    if (!MK_RESERVE(fix->lowerer->job, fix->lowerer->pool, times, (size_t)count + 2))
        return false;
    times->items[times->count++] = 0;
    times->items[times->count++] = clip->duration;
    for (uint32_t i = 0; i < count; i++) {
        double time =
            track ? track->frames->times[i] - track->time_offset : clip->duration * i / MK_MAX(count - 1, 1u);
        if (time > 0 && time < clip->duration)
            times->items[times->count++] = time;
    }
    mk_times_tidy(times);
    return mk_lower_spend(fix->lowerer, 28.0 * times->count * fix->mesh->vertex_count);
}

static bool correct_clip(corrector *fix, uint32_t index, const mk_vertex_track *cached)
{
    mk_job *job = fix->lowerer->job;
    const mk_clip *clip = fix->exact.scene->clips.items[index];
    mk_times times = {0};
    if (!list_frames(fix, clip, cached, &times))
        return false;
    for (uint32_t frame = 0; frame < times.count; frame++) {
        new_track track = {.instance = fix->instance};
        for (uint32_t near = frame > 0 ? frame - 1 : 0; near <= frame + 1 && near < times.count; near++) {
            track.times[track.key_count] = (float)times.items[near];
            track.values[track.key_count++] = near == frame ? 1 : 0;
        }
        if (!add_morph(fix, clip, times.items[frame], frame, &track.morph) ||
            (track.morph != MK_NONE && !MK_PUSH(job, fix->lowerer->pool, &fix->tracks[index], track)) ||
            !mk_progress(job, "resampling", (double)frame / times.count))
            return false;
    }
    return true;
}

static bool add_morphs(corrector *fix, bool every_pose)
{
    mk_job *job = fix->lowerer->job;
    const mk_scene *scene = fix->exact.scene;
    new_track off = {.instance = fix->instance, .morph = MK_NONE, .key_count = 1};
    if (every_pose && !add_morph(fix, NULL, 0, 0, &off.morph))
        return false;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_vertex_track *cached = mk_find_vertex_track(scene->clips.items[i], fix->instance);
        if (((cached || every_pose) && !correct_clip(fix, i, cached)) ||
            (off.morph != MK_NONE && !MK_PUSH(job, fix->lowerer->pool, &fix->tracks[i], off)))
            return false;
    }
    return true;
}

static bool extend_weights(corrector *fix, uint32_t old_count)
{
    mk_scene *scene = fix->lowerer->scene;
    mk_instance *instance = &scene->instances.items[fix->instance];
    if (!instance->morph_weights)
        return true;
    float *weights = MK_NEW(fix->lowerer->job, &scene->pool, float, fix->morphs.count);
    for (uint32_t i = 0; weights && i < fix->morphs.count; i++)
        weights[i] = i < old_count ? instance->morph_weights[i] : fix->morphs.items[i].weight;
    instance->morph_weights = weights;
    return weights != NULL;
}

// The instance gets a mesh of its own.
static bool correct_instance(corrector *fix, uint32_t instance, bool every_pose)
{
    mk_lowerer *lowerer = fix->lowerer;
    mk_job *job = lowerer->job;
    const mk_mesh *old = mk_instance_mesh(fix->plain.scene, instance);
    fix->instance = instance;
    fix->mesh = mk_mesh_derive(job, old);
    uint32_t index = mk_scene_push_mesh(job, lowerer->scene, fix->mesh);
    fix->palette = MK_NEW(job, lowerer->pool, mk_affine, mk_palette_size(fix->exact.scene, instance));
    if (index == MK_NONE || !fix->palette)
        return false;
    lowerer->scene->instances.items[instance].mesh = index;
    memset(&fix->morphs, 0, sizeof fix->morphs);
    for (uint32_t i = 0; i < old->morph_count; i++)
        if (!MK_PUSH(job, &fix->mesh->shared.pool, &fix->morphs, old->morphs[i]))
            return false;
    if (!add_morphs(fix, every_pose))
        return false;
    fix->mesh->morphs = fix->morphs.items;
    fix->mesh->morph_count = fix->morphs.count;
    if (fix->morphs.count > old->morph_count)
        mk_warn(job, "baked-to-morphs",
                "the format has no %s: mesh '%s' gets %u morph targets instead, one for each frame",
                every_pose ? "dual-quaternion skinning" : "vertex animation", old->name,
                fix->morphs.count - old->morph_count);
    return extend_weights(fix, old->morph_count) && mk_mesh_finish(job, fix->mesh);
}

static bool add_tracks(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)old;
    corrector *fix = state;
    const new_tracks *added = &fix->tracks[index];
    const new_track *kept =
        MK_COPY(fix->lowerer->job, &clip->shared.pool, new_track, added->items, added->count);
    clip->vertex_tracks.count = 0;
    for (uint32_t i = 0; kept && i < added->count; i++) {
        mk_curve curve = {
            .width = 1, .key_count = kept[i].key_count, .times = kept[i].times, .values = kept[i].values};
        if (!mk_lower_add_track(fix->lowerer, clip, MK_CHANNEL_MORPH, kept[i].instance, kept[i].morph, curve))
            return false;
    }
    return kept != NULL;
}

static bool loses_skinning(const mk_lowerer *lowerer, uint32_t instance)
{
    return !lowerer->can.dual_quaternions && lowerer->source->instances.items[instance].skin != MK_NONE &&
           mk_instance_mesh(lowerer->source, instance)->dual_quaternion_shares;
}

static bool is_cached(const mk_scene *scene, uint32_t instance)
{
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (mk_find_vertex_track(scene->clips.items[i], instance))
            return true;
    return false;
}

static bool prepare(mk_lowerer *lowerer, const mk_scene *scene, uint32_t most_vertices, deformation *way)
{
    way->scene = scene;
    way->deformer = mk_deformer_create(lowerer->job, lowerer->pool, scene);
    way->space = way->deformer ? mk_deform_space_create(lowerer->job, lowerer->pool, way->deformer) : NULL;
    way->out.positions = MK_NEW(lowerer->job, lowerer->pool, mk_vec3, most_vertices);
    way->out.normals = MK_NEW(lowerer->job, lowerer->pool, mk_vec3, most_vertices);
    return way->space && way->out.positions && way->out.normals;
}

static bool correct_all(mk_lowerer *lowerer, const mk_scene *plain, uint32_t most_vertices)
{
    mk_job *job = lowerer->job;
    const mk_scene *source = lowerer->source;
    corrector fix = {.lowerer = lowerer,
                     .tracks = MK_NEW(job, lowerer->pool, new_tracks, source->clips.count),
                     .moved = MK_NEW(job, lowerer->pool, uint32_t, most_vertices)};
    if (!fix.tracks || !fix.moved || !prepare(lowerer, source, most_vertices, &fix.exact) ||
        !prepare(lowerer, plain, most_vertices, &fix.plain) ||
        !mk_pose_init(job, lowerer->pool, &fix.pose, source))
        return false;
    double frames = 1;
    for (uint32_t i = 0; i < source->clips.count; i++)
        frames += frames_at_rate(source->clips.items[i]);
    for (uint32_t i = 0; i < source->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(source, i);
        bool every_pose = loses_skinning(lowerer, i);
        if (every_pose && !(frames <= MOST_SKIN_MORPHS && frames * mesh->vertex_count <= MOST_SKIN_OFFSETS)) {
            mk_warn(job, "skinning-changed",
                    "the format has no dual-quaternion skinning: mesh '%s' is skinned linearly", mesh->name);
            every_pose = false;
        }
        if ((every_pose || is_cached(source, i)) && !correct_instance(&fix, i, every_pose))
            return false;
    }
    return mk_lower_edit_clips(lowerer, add_tracks, &fix);
}

static bool skin_linearly(mk_lowerer *lowerer)
{
    for (uint32_t i = 0; i < lowerer->scene->meshes.count; i++) {
        if (!lowerer->scene->meshes.items[i]->dual_quaternion_shares)
            continue;
        mk_mesh *mesh = mk_mesh_derive(lowerer->job, lowerer->scene->meshes.items[i]);
        if (!mk_scene_replace_mesh(lowerer->scene, i, mesh))
            return false;
        mesh->dual_quaternion_shares = NULL;
        if (!mk_mesh_finish(lowerer->job, mesh))
            return false;
    }
    return true;
}

bool mk_lower_deformers(mk_lowerer *lowerer)
{
    bool needed = false;
    uint32_t most_vertices = 0;
    for (uint32_t i = 0; i < lowerer->source->instances.count; i++) {
        needed |= loses_skinning(lowerer, i) || is_cached(lowerer->source, i);
        most_vertices = MK_MAX(most_vertices, mk_instance_mesh(lowerer->source, i)->vertex_count);
    }
    if (!needed)
        return true;
    if (!lowerer->can.dual_quaternions && !skin_linearly(lowerer))
        return false;
    mk_scene *plain = mk_scene_clone(lowerer->job, lowerer->scene);
    bool ok = plain && correct_all(lowerer, plain, most_vertices);
    mk_scene_destroy(plain);
    return ok;
}
