#include "ops/snapshot.h"

#include "eval/changing.h"
#include "eval/deform.h"
#include "scene/particles.h"

#include <meshkiln/merge.h>

typedef struct freezer {
    mk_job *job;
    mk_pose pose;
    const mk_deformer *deformer;
    mk_deform_space *space;
    bool as_shown;
} freezer;

// Failure is left in the job.
static void freeze_colors(freezer *f, uint32_t instance, mk_mesh *out)
{
    const mk_attribute *own = mk_mesh_attribute(out, MK_ATTRIBUTE_COLOR, 0);
    uint32_t index = own ? (uint32_t)(own - out->attributes) : out->attribute_count;
    mk_attribute *attributes =
        MK_NEW(f->job, &out->shared.pool, mk_attribute, out->attribute_count + (size_t)1);
    mk_vec4 *colors = MK_NEW_RAW(f->job, &out->shared.pool, mk_vec4, out->vertex_count);
    if (!attributes || !colors)
        return;
    for (uint32_t i = 0; i < out->attribute_count; i++)
        attributes[i] = out->attributes[i];
    mk_deform_colors(f->space, &f->pose, instance, colors);
    attributes[index] = (mk_attribute){MK_ATTRIBUTE_COLOR, 4, own ? own->name : "", &colors->x};
    out->attributes = attributes;
    out->attribute_count += !own;
}

static mk_mesh *deformed_mesh(freezer *f, uint32_t instance)
{
    const mk_mesh *mesh = mk_instance_mesh(f->pose.scene, instance);
    mk_mesh *out = mk_mesh_derive(f->job, mesh);
    if (!out)
        return NULL;
    mk_pool *pool = &out->shared.pool;
    out->positions = MK_NEW_RAW(f->job, pool, mk_vec3, mesh->vertex_count);
    out->normals = mesh->normals ? MK_NEW_RAW(f->job, pool, mk_vec3, mesh->vertex_count) : NULL;
    out->tangents = mesh->tangents ? MK_NEW_RAW(f->job, pool, mk_vec4, mesh->vertex_count) : NULL;
    out->indices = MK_NEW_RAW(f->job, pool, uint32_t, mesh->index_count);
    out->influence_starts = NULL;
    out->influences = NULL;
    out->dual_quaternion_shares = NULL;
    out->morphs = NULL;
    out->morph_count = out->unnormalised_vertices = 0;
    if (!mk_job_failed(f->job)) {
        mk_deform(f->deformer, f->space, &f->pose, instance, 0,
                  (mk_vertex_buffers){out->positions, out->normals, out->tangents});
        mk_deform_indices(f->space, &f->pose, instance, out->indices);
    }
    const mk_vertex_track *track = mk_find_vertex_track(f->pose.moments[0].clip, instance);
    if (track && track->frames->has_colors)
        freeze_colors(f, instance, out);
    mk_affine matrix = mk_pose_instance_matrix(&f->pose, instance);
    mk_scale_widths(f->job, out, mk_width_scale(&matrix));
    out->velocities = NULL;
    return mk_mesh_finished(f->job, out);
}

static mk_mesh *frozen_mesh(freezer *f, uint32_t instance)
{
    mk_mesh *out = f->as_shown && mk_find_changing_track(f->pose.moments[0].clip, instance)
                       ? mk_posed_changing_mesh(f->job, &f->pose, instance)
                       : deformed_mesh(f, instance);
    if (out && out->has_nan && !mk_instance_mesh(f->pose.scene, instance)->has_nan) {
        mk_mesh_release(out);
        (void)mk_bad_input(f->job, "this pose moves mesh '%s' too far for a float to hold",
                           mk_instance_name(f->pose.scene, instance));
        return NULL;
    }
    if (out)
        out->is_pose = f->as_shown;
    return out;
}

static bool freeze_instance(freezer *f, mk_scene *out, uint32_t index)
{
    const mk_scene *scene = f->pose.scene;
    const mk_instance *source = &scene->instances.items[index];
    if (f->as_shown && !f->pose.shown[index])
        return true;
    mk_mesh *frozen = frozen_mesh(f, index);
    if (frozen && frozen->index_count == 0 && mk_find_changing_track(f->pose.moments[0].clip, index) &&
        f->as_shown) {
        mk_mesh_release(frozen);
        return true;
    }
    uint32_t mesh = mk_scene_push_mesh(f->job, out, frozen);
    uint32_t node = mesh == MK_NONE ? MK_NONE
                                    : mk_scene_push_node(f->job, out, mk_instance_name(scene, index), MK_NONE,
                                                         mk_transform_identity());
    if (node == MK_NONE || mk_scene_push_instance(f->job, out, node, mesh) == MK_NONE)
        return false;
    mk_instance *instance = &out->instances.items[out->instances.count - 1];
    instance->layers = source->layers;
    if (source->materials)
        instance->materials =
            MK_COPY(f->job, &out->pool, uint32_t, source->materials, out->meshes.items[mesh]->submesh_count);
    return mk_progress(f->job, "posing", (index + 1.0) / scene->instances.count);
}

static mk_scene *snapshot(mk_job *job, const mk_scene *scene, const mk_clip *clip, double time, bool as_shown)
{
    mk_pool pool = mk_pool_make(job);
    freezer f = {.job = job, .deformer = mk_deformer_create(job, &pool, scene), .as_shown = as_shown};
    f.space = f.deformer ? mk_deform_space_create(job, &pool, f.deformer) : NULL;
    mk_scene *out = f.space && mk_pose_init(job, &pool, &f.pose, scene) ? mk_scene_begin(job) : NULL;
    bool done = out && mk_scene_add_sources(job, out, scene) && mk_scene_add_materials(job, out, scene);
    if (done)
        mk_pose_sample(&f.pose, clip, time);
    for (uint32_t i = 0; done && i < scene->instances.count; i++)
        done = freeze_instance(&f, out, i);
    mk_pool_free(&pool);
    return mk_scene_if(done, out);
}

mk_scene *mk_snapshot(mk_job *job, const mk_scene *scene, const mk_clip *clip, double time)
{
    return snapshot(job, scene, clip, time, false);
}

mk_scene *mk_snapshot_shown(mk_job *job, const mk_scene *scene, const mk_clip *clip, double time)
{
    return snapshot(job, scene, clip, time, true);
}

mk_status mk_scene_freeze(const mk_context *context, const mk_scene *scene, uint32_t clip, double time,
                          mk_scene **frozen, mk_error *error)
{
    mk_job job;
    bool valid = mk_job_begin(&job, context) && MK_GIVEN(&job, scene) &&
                 mk_check_clip_index(&job, scene, clip) &&
                 (!isnan(time) || mk_bad_argument(&job, "time", "is not a number"));
    if (valid)
        mk_job_enter_file(&job, mk_scene_main_file(scene));
    if (MK_GIVEN(&job, frozen))
        *frozen = valid ? mk_snapshot_shown(&job, scene, mk_clip_at(scene, clip), time) : NULL;
    return mk_job_end(&job, error);
}
