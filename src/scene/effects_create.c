#include "scene/effects_create.h"

#include "scene/arguments.h"
#include "scene/particles.h"

#define FRAMES(member) mk_name_field("mk_clip_def.mesh_frames", index, member).text
#define VISIBILITY(member) mk_name_field("mk_clip_def.visibility", index, member).text

static mk_mesh *create_particles(mk_job *job, const mk_particles_def *theirs)
{
    mk_particles_def def;
    if (!MK_READ_OPTIONS(job, mk_particles_def, &def, theirs) ||
        !MK_REQUIRE(job, mk_particles_def, positions, def.positions || def.count == 0, "must not be NULL") ||
        !mk_check_floats(job, "mk_particles_def.positions", def.positions, def.count, 3) ||
        !mk_check_floats(job, "mk_particles_def.widths", def.widths, def.count, 1) ||
        !mk_check_floats(job, "mk_particles_def.colors", def.colors, def.count, 4) ||
        !mk_check_floats(job, "mk_particles_def.velocities", def.velocities, def.count, 3))
        return NULL;
    return mk_mesh_from_particles(job, &(mk_particle_arrays){def.name, def.count, def.positions, def.ids,
                                                             def.widths, def.colors, def.velocities});
}

mk_status mk_mesh_create_particles(const mk_context *context, const mk_particles_def *def, mk_mesh **mesh,
                                   mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, def);
    if (MK_GIVEN(&job, mesh))
        *mesh = begun ? create_particles(&job, def) : NULL;
    return mk_job_end(&job, error);
}

// What keeps a mesh from being a frame of one that has `own`, or NULL.
static const char *frame_fault(const mk_mesh *own, const mk_mesh *mesh)
{
    if (mesh->influence_starts || mesh->morph_count > 0)
        return "has weights or morphs";
    if (!mesh->normals && mk_mesh_triangle_count(mesh) > 0)
        return "has no normals; mk_mesh_compute_normals adds them";
    if (!mesh->particle_ids != !own->particle_ids)
        return "and the instance's own mesh must both be particles, or neither";
    if (!mesh->velocities != !own->velocities)
        return "and the instance's own mesh must both have velocities, or neither";
    bool same = mesh->submesh_count == own->submesh_count;
    for (uint32_t i = 0; same && i < own->submesh_count; i++)
        same = mesh->submeshes[i].topology == own->submeshes[i].topology;
    if (!same)
        return "has other submeshes than the instance's own mesh";
    same = mesh->attribute_count == own->attribute_count;
    for (uint32_t i = 0; same && i < own->attribute_count; i++)
        same = mesh->attributes[i].kind == own->attributes[i].kind &&
               mesh->attributes[i].width == own->attributes[i].width;
    return same ? NULL : "has other attributes than the instance's own mesh";
}

static bool check_mesh_frames(mk_job *job, const mk_scene *scene, const mk_mesh_frames_def *def,
                              uint32_t index, const mk_clip *clip)
{
    if (!mk_check_index(job, FRAMES("instance"), def->instance, scene->instances.count, "instances"))
        return false;
    const mk_mesh *own = mk_instance_mesh(scene, def->instance);
    if (scene->instances.items[def->instance].skin != MK_NONE || own->morph_count > 0)
        return mk_bad_argument(job, FRAMES("instance"), "has a skin or morphs");
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++)
        if (clip->vertex_tracks.items[i].instance == def->instance)
            return mk_bad_argument(job, FRAMES("instance"), "already has frames in this clip");
    if (def->frame_count == 0)
        return mk_bad_argument(job, FRAMES("frame_count"), "must be at least 1");
    if (!mk_is_frame_rate(def->frame_rate))
        return mk_bad_argument(job, FRAMES("frame_rate"), "must be positive");
    if (!def->meshes)
        return mk_bad_argument(job, FRAMES("meshes"), "must not be NULL");
    for (uint32_t f = 0; f < def->frame_count; f++) {
        const char *fault =
            def->meshes[f] && def->meshes[f]->vertex_count > 0 ? frame_fault(own, def->meshes[f]) : NULL;
        if (fault)
            return mk_bad_argument(job, FRAMES("meshes"), "frame %u %s", f, fault);
    }
    return mk_within_limit(job, MK_LIMIT_FRAMES, def->frame_count);
}

static mk_mesh *emptied(mk_job *job, const mk_mesh *mesh)
{
    mk_mesh *empty = mk_mesh_gather(job, mesh, NULL, 0);
    for (uint32_t i = 0; empty && i < empty->submesh_count; i++)
        empty->submeshes[i].first = empty->submeshes[i].count = 0;
    return mk_mesh_finished(job, empty);
}

static bool take_mesh_frames(mk_job *job, const mk_scene *scene, const mk_mesh_frames_def *def, mk_clip *clip)
{
    double rate = def->frame_rate > 0 ? def->frame_rate : 30;
    mk_mesh *empty = emptied(job, mk_instance_mesh(scene, def->instance));
    mk_vertex_frames *frames = empty ? mk_kept_meshes_create(job, def->frame_count) : NULL;
    bool done = frames != NULL;
    for (uint32_t f = 0; done && f < def->frame_count; f++) {
        frames->times[f] = f / rate;
        done = mk_keep_mesh(job, frames, f,
                            def->meshes[f] && def->meshes[f]->vertex_count > 0 ? def->meshes[f] : empty);
    }
    done = done && mk_clip_add_vertex_track(
                       job, clip,
                       (mk_vertex_track){.instance = def->instance, .frames = frames, .space_node = MK_NONE});
    mk_shared_release((mk_shared *)frames);
    mk_mesh_release(empty);
    clip->duration = fmax(clip->duration, (def->frame_count - 1) / rate);
    clip->frame_rate = fmax(clip->frame_rate, rate);
    return done;
}

static bool take_visibility(mk_job *job, const mk_scene *scene, const mk_visibility_def *def, uint32_t index,
                            mk_clip *clip)
{
    if (!mk_check_index(job, VISIBILITY("instance"), def->instance, scene->instances.count, "instances"))
        return false;
    if (!def->switch_times && def->switch_count > 0)
        return mk_bad_argument(job, VISIBILITY("switch_times"), "is NULL, but switch_count is not 0");
    for (uint32_t i = 0; i < def->switch_count; i++) {
        double time = def->switch_times[i];
        if (!(time <= FLT_MAX && (i > 0 ? time > def->switch_times[i - 1] : time >= 0)))
            return mk_bad_argument(job, VISIBILITY("switch_times"),
                                   "must ascend from 0, and time %u does not", i);
        clip->duration = fmax(clip->duration, time);
    }
    mk_visibility_track track = {
        def->instance, !def->hidden_at_first, def->switch_count,
        MK_COPY(job, &clip->shared.pool, double, def->switch_times, def->switch_count)};
    return track.switches && MK_PUSH(job, &clip->shared.pool, &clip->visibility_tracks, track);
}

bool mk_take_clip_effects(mk_job *job, const mk_scene *scene, const mk_clip_def *def, mk_clip *clip)
{
    bool done = MK_REQUIRE(job, mk_clip_def, mesh_frames, def->mesh_frames || def->mesh_frames_count == 0,
                           "is NULL, but mesh_frames_count is not 0") &&
                MK_REQUIRE(job, mk_clip_def, visibility, def->visibility || def->visibility_count == 0,
                           "is NULL, but visibility_count is not 0");
    for (uint32_t i = 0; done && i < def->mesh_frames_count; i++) {
        mk_mesh_frames_def frames;
        done = mk_read_options(job, "mk_mesh_frames_def", &frames, sizeof frames, def->mesh_frames, i) &&
               check_mesh_frames(job, scene, &frames, i, clip) && take_mesh_frames(job, scene, &frames, clip);
    }
    for (uint32_t i = 0; done && i < def->visibility_count; i++) {
        mk_visibility_def visibility;
        done =
            mk_read_options(job, "mk_visibility_def", &visibility, sizeof visibility, def->visibility, i) &&
            take_visibility(job, scene, &visibility, i, clip);
    }
    return done;
}
