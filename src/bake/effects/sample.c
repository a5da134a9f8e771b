// A changing mesh holds from one of its samples to the next, so a frame stores the sample that holds then.
// Its motion is what its velocities and its node do to it by the next frame. Playback can stray from the
// source in two ways, and both are measured here: a node may not move in a straight line, and the frames may
// skip samples.
#include "bake/effects/sample.h"

#include "dress/facet_tree.h"
#include "eval/changing.h"
#include "eval/deform.h"
#include "ops/snapshot.h"
#include "scene/particles.h"

#include <stdlib.h>

enum {
    NOW,
    HALFWAY,
    NEXT,
    MOMENTS
};

struct mk_effect_sampler {
    const mk_effect_source *source;
    mk_pose poses[MOMENTS];
    mk_deform_space *space; // for colours
    uint32_t *switch_of;    // each instance's
};

mk_effect_sampler *mk_effect_sampler_create(mk_job *job, mk_pool *pool, const mk_effect_source *source)
{
    const mk_scene *scene = &source->scene;
    mk_effect_sampler *sampler = MK_NEW(job, pool, mk_effect_sampler, 1);
    uint32_t *switch_of = MK_NEW_RAW(job, pool, uint32_t, scene->instances.count);
    if (!sampler || !switch_of)
        return NULL;
    *sampler = (mk_effect_sampler){.source = source, .switch_of = switch_of};
    memset(switch_of, 0xff, scene->instances.count * sizeof *switch_of);
    for (uint32_t i = 0; i < source->ordinaries.count; i++)
        switch_of[source->ordinaries.items[i].instance] = source->ordinaries.items[i].shown;
    for (size_t i = 0; i < MOMENTS; i++)
        if (!mk_pose_init(job, pool, &sampler->poses[i], scene))
            return NULL;
    const mk_deformer *deformer = source->color_count > 0 ? mk_deformer_create(job, pool, scene) : NULL;
    sampler->space = deformer ? mk_deform_space_create(job, pool, deformer) : NULL;
    return mk_job_failed(job) ? NULL : sampler;
}

int mk_compare_particles(const mk_particle *a, const mk_particle *b)
{
    return a->emitter != b->emitter ? (a->emitter > b->emitter) - (a->emitter < b->emitter)
                                    : (a->id > b->id) - (a->id < b->id);
}

static int by_particle(const void *one, const void *other)
{
    const mk_particle *a = one, *b = other;
    int order = mk_compare_particles(a, b);
    return order ? order : (a->record > b->record) - (a->record < b->record);
}

// One emitter's mesh on its way into the lists.
typedef struct emission {
    mk_job *job;
    mk_effect_sample *sample;
    const mk_effect_source *source;
    uint32_t emitter;
    mk_mesh *mesh;
    mk_affine matrices[MOMENTS], for_normals;
    float seconds; // for which its velocities act by the next frame
    float lead;    // and for which they have acted since its sample
    float width_scale;
    const float *uvs, *widths;
    const mk_vec4 *colors;
} emission;

static mk_record record_of(const emission *e, uint32_t vertex)
{
    const mk_mesh *mesh = e->mesh;
    mk_vec3 velocity = mesh->velocities ? mesh->velocities[vertex] : mk_v3(0, 0, 0);
    mk_vec3 point = mk_add_scaled(mesh->positions[vertex], velocity, e->lead);
    mk_vec3 onward = mk_add_scaled(point, velocity, e->seconds);
    mk_vec3 now = mk_affine_point(&e->matrices[NOW], point),
            next = mk_affine_point(&e->matrices[NEXT], onward);
    mk_vec3 halfway = mk_affine_point(&e->matrices[HALFWAY], mk_lerp(point, onward, 0.5f));
    e->sample->drift = fmaxf(e->sample->drift, mk_distance(halfway, mk_lerp(now, next, 0.5f)));

    mk_vec4 color = e->colors ? e->colors[vertex] : (mk_vec4){1, 1, 1, 1};
    mk_record record = {{[MK_FIELD_POSITION] = now,
                         [MK_FIELD_MOTION] = mk_sub(next, now),
                         [MK_FIELD_COLOR] = mk_xyz(color),
                         [MK_FIELD_EXTRA] = {0, 0, color.w}}};
    if (mesh->normals)
        record.fields[MK_FIELD_NORMAL] =
            mk_normalise(mk_affine_vector(&e->for_normals, mesh->normals[vertex]));
    if (mesh->particle_ids)
        record.fields[MK_FIELD_EXTRA] = mk_v3(
            e->widths ? fmaxf(e->widths[vertex], 0) * e->width_scale : e->source->width, color.w, MK_ALIVE);
    else if (e->uvs)
        record.fields[MK_FIELD_EXTRA] =
            mk_v3(e->uvs[(size_t)2 * vertex], e->uvs[(size_t)2 * vertex + 1], color.w);
    return record;
}

// A vertex that two submeshes share is in both. `places` has each vertex's record, plus one.
static bool emit_triangles(const emission *e, mk_submesh range, uint32_t *places, mk_effect_list *list)
{
    mk_pool *pool = &e->sample->pool;
    if (!MK_RESERVE(e->job, pool, &list->indices, range.count) ||
        !MK_RESERVE(e->job, pool, &list->records, MK_MIN(range.count, e->mesh->vertex_count)))
        return false;
    const uint32_t *indices = e->mesh->indices + range.first;
    bool mirrored = mk_affine_determinant(&e->matrices[NOW]) < 0;
    for (uint32_t i = 0; i < range.count; i++) {
        uint32_t vertex = indices[mirrored && i % 3 > 0 ? i + 3 - 2 * (i % 3) : i];
        if (places[vertex] == 0) {
            list->records.items[list->records.count++] = record_of(e, vertex);
            places[vertex] = list->records.count;
        }
        list->indices.items[list->indices.count++] = places[vertex] - 1;
    }
    for (uint32_t i = 0; i < range.count; i++)
        places[indices[i]] = 0;
    return true;
}

static bool emit_particles(const emission *e, mk_submesh range, mk_effect_list *list)
{
    mk_pool *pool = &e->sample->pool;
    if (!MK_RESERVE(e->job, pool, &list->particles, range.count) ||
        !MK_RESERVE(e->job, pool, &list->records, range.count))
        return false;
    for (uint32_t i = 0; i < range.count; i++) {
        uint32_t vertex = e->mesh->indices[range.first + i];
        list->particles.items[list->particles.count++] =
            (mk_particle){e->mesh->particle_ids[vertex], e->emitter, list->records.count, 0};
        list->records.items[list->records.count++] = record_of(e, vertex);
    }
    return true;
}

static bool emit(emission *e, mk_effect_list *lists)
{
    const mk_mesh *mesh = e->mesh;
    const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0);
    const mk_attribute *colors = mk_mesh_attribute(mesh, MK_ATTRIBUTE_COLOR, 0);
    e->uvs = uvs ? uvs->values : NULL;
    e->colors = colors ? (const mk_vec4 *)colors->values : NULL;
    e->widths = e->source->one_width ? NULL : mk_mesh_widths(mesh);
    e->width_scale = mk_width_scale(&e->matrices[NOW]);
    e->for_normals = mk_affine_for_normals(&e->matrices[NOW]);
    uint32_t *places = MK_NEW(e->job, &e->sample->pool, uint32_t, mesh->vertex_count);
    bool ok = places != NULL;
    for (uint32_t s = 0; ok && s < mesh->submesh_count; s++) {
        uint32_t list = e->source->emitters.items[e->emitter].lists[s];
        if (list != MK_NONE)
            ok = mesh->particle_ids ? emit_particles(e, mesh->submeshes[s], &lists[list])
                                    : emit_triangles(e, mesh->submeshes[s], places, &lists[list]);
    }
    mk_free(&e->sample->pool, places);
    return ok;
}

// Of the sample that holds at a time of the clip.
static double sample_time(const mk_vertex_track *track, double time)
{
    const mk_vertex_frames *frames = track->frames;
    return frames->sample_mesh
               ? time
               : frames->times[mk_held_frame(frames, time + track->time_offset)] - track->time_offset;
}

// The runs, at the sampler's poses. In the lists of a skipped sample, other emitters may have no sample of
// their own: their meshes go on at their velocities, and their particles, which would say nothing, are left
// out.
static bool emit_all(mk_job *job, const mk_effect_sampler *sampler, mk_effect_sample *sample,
                     mk_effect_list *lists)
{
    const mk_effect_source *source = sampler->source;
    const mk_pose *poses = sampler->poses;
    struct mk_moment now = poses[NOW].moments[0];
    mk_scene *frozen = NULL; // for the meshes that keep their topology in this clip
    bool ok = true;
    for (uint32_t i = 0; ok && i < source->emitters.count; i++) {
        uint32_t instance = source->emitters.items[i].instance;
        if (!poses[NOW].shown[instance])
            continue;
        const mk_vertex_track *track = mk_find_changing_track(now.clip, instance);
        emission e = {.job = job, .sample = sample, .source = source, .emitter = i};
        if (track && lists == sample->skipped && sample_time(track, INFINITY) > now.time)
            e.lead = (float)fmax(now.time - sample_time(track, now.time), 0);
        if (e.lead > 2 * MK_FRAME_SLACK && mk_instance_mesh(&source->scene, instance)->particle_ids)
            continue;
        if (track) {
            e.mesh = mk_changing_mesh(job, track, now.time);
            e.seconds =
                (float)(sample_time(track, poses[NEXT].moments[0].time) - sample_time(track, now.time));
        } else {
            frozen = frozen ? frozen : mk_snapshot(job, &source->scene, now.clip, now.time);
            e.mesh = frozen ? mk_mesh_retain(mk_instance_mesh(frozen, instance)) : NULL;
        }
        for (size_t m = 0; m < MOMENTS; m++)
            e.matrices[m] = track ? mk_changing_matrix(&poses[m], track) : MK_AFFINE_IDENTITY;
        ok = e.mesh && emit(&e, lists);
        mk_mesh_release(e.mesh);
    }
    mk_scene_destroy(frozen);
    for (uint32_t run = 0; ok && run < source->materials.count; run++)
        if (lists[run].particles.count > 1)
            qsort(lists[run].particles.items, lists[run].particles.count, sizeof(mk_particle), by_particle);
    return ok;
}

static mk_record *add_records(mk_job *job, mk_effect_sample *sample, mk_effect_list *list, uint32_t count)
{
    list->records.items = MK_NEW(job, &sample->pool, mk_record, count);
    list->records.count = list->records.capacity = count;
    return list->records.items;
}

static bool list_colors(mk_job *job, const mk_effect_sampler *sampler, mk_effect_sample *sample)
{
    const mk_effect_source *source = sampler->source;
    mk_record *records =
        add_records(job, sample, &sample->lists[source->materials.count], source->color_count);
    // No vertex need use a point, whose record must then widen no range.
    for (uint32_t r = 0; records && r < source->color_count; r++)
        records[r].fields[MK_FIELD_EXTRA].z = MK_VACANT;
    for (uint32_t i = 0; records && i < source->ordinaries.count; i++) {
        const mk_ordinary *ordinary = &source->ordinaries.items[i];
        if (ordinary->color == MK_NONE)
            continue;
        const mk_mesh *mesh = mk_instance_mesh(&source->scene, ordinary->instance);
        mk_vec4 *colors = MK_NEW_RAW(job, &sample->pool, mk_vec4, mesh->vertex_count);
        if (!colors)
            return false;
        mk_deform_colors(sampler->space, &sampler->poses[NOW], ordinary->instance, colors);
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            records[mk_color_record(ordinary, mesh, v)] =
                (mk_record){{[MK_FIELD_COLOR] = mk_xyz(colors[v]), [MK_FIELD_EXTRA] = {colors[v].w, 0, 0}}};
        mk_free(&sample->pool, colors);
    }
    return !mk_job_failed(job);
}

// `start` and `span` are the frame's time and the time to the next, which the poses have clamped to the clip.
static bool list_switches(mk_job *job, const mk_effect_sampler *sampler, double start, double span,
                          mk_effect_sample *sample)
{
    const mk_effect_source *source = sampler->source;
    const mk_pose *now = &sampler->poses[NOW], *next = &sampler->poses[NEXT];
    mk_record *records =
        add_records(job, sample, &sample->lists[source->list_count - 1], source->switch_count);
    for (uint32_t i = 0; records && i < source->scene.instances.count; i++)
        if (sampler->switch_of[i] != MK_NONE)
            records[sampler->switch_of[i]].fields[MK_FIELD_EXTRA] =
                mk_v3(now->shown[i], MK_NEXT_FRAME_BLEND, 0);
    const mk_clip *clip = now->moments[0].clip;
    for (uint32_t t = 0; records && clip && t < clip->visibility_tracks.count; t++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[t];
        uint32_t number = sampler->switch_of[track->instance];
        if (number == MK_NONE || track->switch_count == 0)
            continue;
        double from = now->moments[0].time + MK_FRAME_SLACK;
        uint32_t last = mk_last_time_reached(track->switches, track->switch_count,
                                             next->moments[0].time + MK_FRAME_SLACK);
        if (track->switches[last] <= from || track->switches[last] > next->moments[0].time + MK_FRAME_SLACK)
            continue;
        sample->lost_blink |= last > 0 && track->switches[last - 1] > from;
        // A little early, as a time on the switch may be rounded down.
        double change = (track->switches[last] - start) / span - (1 - MK_NEXT_FRAME_BLEND);
        records[number].fields[MK_FIELD_EXTRA].y = (float)fmin(fmax(change, 1e-4), MK_NEXT_FRAME_BLEND);
    }
    return records != NULL;
}

// The time of a sample that lies between two frames, near the middle; else NaN. A mesh that keeps its
// topology has one at any time.
static double find_skipped(const mk_effect_sampler *sampler)
{
    const mk_pose *poses = sampler->poses;
    double from = poses[NOW].moments[0].time, to = poses[NEXT].moments[0].time, middle = (from + to) / 2;
    double otherwise = NAN;
    for (uint32_t i = 0; to > from && i < sampler->source->emitters.count; i++) {
        const mk_vertex_track *track =
            mk_find_changing_track(poses[NOW].moments[0].clip, sampler->source->emitters.items[i].instance);
        if (!track) {
            otherwise = middle;
            continue;
        }
        double last = sample_time(track, to), time = sample_time(track, middle);
        if (time <= from + MK_FRAME_SLACK)
            time = sample_time(track, fmin(last, to) - 3 * MK_FRAME_SLACK);
        if (time > from + MK_FRAME_SLACK && time < to - MK_FRAME_SLACK)
            return time;
    }
    return otherwise;
}

// From each played vertex to the skipped sample's surface.
static bool measure_surface(mk_job *job, mk_effect_sample *sample, uint32_t run)
{
    const mk_effect_list *played = &sample->lists[run], *truth = &sample->skipped[run];
    uint32_t triangles = truth->indices.count / 3;
    if (triangles == 0)
        return true;
    mk_facet_tree surface = {0};
    if (!MK_RESERVE(job, &sample->pool, &surface.facets, triangles))
        return false;
    for (uint32_t i = 0; i < truth->indices.count; i += 3) {
        mk_facet *facet = &surface.facets.items[surface.facets.count++];
        *facet = (mk_facet){.first_index = i};
        for (uint32_t c = 0; c < 3; c++)
            facet->corners[c] = truth->records.items[truth->indices.items[i + c]].fields[MK_FIELD_POSITION];
    }
    if (!mk_facet_tree_finish(job, &sample->pool, &surface))
        return false;
    for (uint32_t r = 0; r < played->records.count; r++) {
        const mk_vec3 *fields = played->records.items[r].fields;
        mk_vec3 point =
            mk_add_scaled(fields[MK_FIELD_POSITION], fields[MK_FIELD_MOTION], sample->skipped_blend);
        sample->drift = fmaxf(sample->drift, mk_facet_tree_nearest(&surface, point).distance);
    }
    return true;
}

static void pose_between(mk_effect_sampler *sampler, const mk_clip *clip, double from, double to)
{
    const double times[MOMENTS] = {from, (from + to) / 2, to};
    for (size_t m = 0; m < MOMENTS; m++)
        mk_pose_sample(&sampler->poses[m], clip, times[m]);
}

bool mk_sample_effects(mk_job *job, mk_effect_sampler *sampler, const mk_manifest_clip *clip, uint32_t frame,
                       bool measure, mk_effect_sample *sample)
{
    const mk_effect_source *source = sampler->source;
    const mk_clip *played = mk_clip_at(&source->scene, clip->source_clip);
    double start = clip->start + mk_frame_time(clip, frame);
    double end = clip->start + mk_frame_time(clip, MK_MIN(frame + 1, clip->frame_count - 1));
    mk_pool_free(&sample->pool);
    *sample = (mk_effect_sample){.pool = sample->pool};
    sample->lists = MK_NEW(job, &sample->pool, mk_effect_list, source->list_count);
    pose_between(sampler, played, start, end);
    if (!sample->lists || !emit_all(job, sampler, sample, sample->lists) ||
        (source->lists[MK_EFFECT_COLOR] && !list_colors(job, sampler, sample)) ||
        (source->lists[MK_EFFECT_VISIBILITY] && !list_switches(job, sampler, start, end - start, sample)))
        return false;

    double time = measure ? find_skipped(sampler) : NAN;
    if (isnan(time))
        return true;
    sample->skipped_blend = (float)((time - start) / (end - start));
    sample->skipped = MK_NEW(job, &sample->pool, mk_effect_list, source->materials.count);
    pose_between(sampler, played, time, time);
    bool ok = sample->skipped && emit_all(job, sampler, sample, sample->skipped);
    for (uint32_t run = 0; ok && run < source->lists[MK_EFFECT_REMESH]; run++)
        ok = measure_surface(job, sample, run);
    return ok;
}
