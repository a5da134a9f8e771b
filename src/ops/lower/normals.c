// Normals that follow the surface are worked out for each morph shape, and stored as its offsets.
#include "eval/surface.h"
#include "ops/lower/steps.h"

typedef struct shader {
    mk_job *job;
    const mk_mesh *old;
    mk_pool *pool; // the new mesh's
    const uint32_t *groups;
    // Scratch, for each vertex.
    mk_vertex_buffers moved;
    mk_vec3 *offsets;
    uint32_t *changed;
} shader;

// A vertex that stays put still turns with its faces, so the shape may grow.
static bool shade_shape(const shader *work, mk_shape *shape)
{
    const mk_mesh *old = work->old;
    const mk_vec3 none = {0, 0, 0};
    mk_vec3 *offsets = work->offsets, *normals = work->moved.normals;
    for (uint32_t i = 0, next = 0; i < old->vertex_count; i++) {
        offsets[i] = next < shape->count && shape->vertices[next] == i ? shape->positions[next++] : none;
        work->moved.positions[i] = mk_add(old->positions[i], offsets[i]);
    }
    mk_follow_surface(old, work->groups, false, work->moved);
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->vertex_count; i++) {
        mk_vec3 turn = mk_sub(normals[i], old->normals[i]);
        if (mk_equal(offsets[i], none) && mk_length(turn) < 1e-4f)
            continue;
        offsets[count] = offsets[i];
        normals[count] = turn;
        work->changed[count++] = i;
    }
    *shape = (mk_shape){
        .at_weight = shape->at_weight,
        .count = count,
        .vertices = MK_COPY(work->job, work->pool, uint32_t, work->changed, count),
        .positions = MK_COPY(work->job, work->pool, mk_vec3, offsets, count),
        .normals = MK_COPY(work->job, work->pool, mk_vec3, normals, count),
    };
    return !mk_job_failed(work->job);
}

static bool shade_morphs(mk_lowerer *lowerer, const shader *work, mk_mesh *mesh)
{
    const mk_mesh *old = work->old;
    mesh->normals_follow_surface = false;
    mesh->morphs = MK_COPY(work->job, work->pool, mk_morph, old->morphs, old->morph_count);
    for (uint32_t i = 0; mesh->morphs && i < old->morph_count; i++) {
        mk_morph *morph = &mesh->morphs[i];
        mk_shape *shapes = MK_COPY(work->job, work->pool, mk_shape, morph->shapes, morph->shape_count);
        morph->shapes = shapes;
        for (uint32_t k = 0; shapes && k < morph->shape_count; k++)
            if (!mk_lower_spend(lowerer, 4.0 * old->index_count) || !shade_shape(work, &shapes[k]))
                return false;
    }
    return !mk_job_failed(work->job);
}

static mk_mesh *shaded_mesh(mk_lowerer *lowerer, const mk_mesh *old)
{
    mk_job *job = lowerer->job;
    mk_mesh *mesh = mk_mesh_derive(job, old);
    if (!mesh)
        return NULL;
    mk_pool scratch = mk_pool_make(job);
    shader work = {
        .job = job,
        .old = old,
        .pool = &mesh->shared.pool,
        .groups = mk_smooth_groups(job, &scratch, old),
        .moved = {.positions = MK_NEW(job, &scratch, mk_vec3, old->vertex_count),
                  .normals = MK_NEW(job, &scratch, mk_vec3, old->vertex_count)},
        .offsets = MK_NEW(job, &scratch, mk_vec3, old->vertex_count),
        .changed = MK_NEW(job, &scratch, uint32_t, old->vertex_count),
    };
    if (work.groups && work.moved.positions && work.moved.normals && work.offsets && work.changed)
        shade_morphs(lowerer, &work, mesh);
    mk_pool_free(&scratch);
    return mk_mesh_finished(job, mesh);
}

bool mk_lower_morph_normals(mk_lowerer *lowerer)
{
    mk_scene *scene = lowerer->scene;
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const mk_mesh *mesh = scene->meshes.items[i];
        if (mesh->normals && mesh->normals_follow_surface && mesh->morph_count > 0 &&
            !mk_scene_replace_mesh(scene, i, shaded_mesh(lowerer, mesh)))
            return false;
    }
    return true;
}
