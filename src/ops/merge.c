// Static batching: the frozen instances become one welded mesh, which is then cut to size.
#include "base/text.h"
#include "ops/join.h"
#include "ops/normals.h"
#include "ops/snapshot.h"
#include "ops/weld.h"

#include <meshkiln/merge.h>

// Bare triangles, as one submesh.
static mk_mesh *stripped(mk_job *job, const mk_mesh *mesh)
{
    mk_mesh *out = mk_mesh_derive(job, mesh);
    if (!out)
        return NULL;
    out->normals = NULL;
    out->index_count = 0;
    out->indices = MK_NEW_RAW(job, &out->shared.pool, uint32_t, mesh->index_count);
    for (uint32_t s = 0; out->indices && s < mesh->submesh_count; s++) {
        mk_submesh run = mesh->submeshes[s];
        run.count = run.topology == MK_TRIANGLES ? run.count : 0;
        memcpy(out->indices + out->index_count, mesh->indices + run.first, run.count * sizeof(uint32_t));
        out->index_count += run.count;
    }
    if (out->indices && out->index_count < mesh->index_count)
        mk_warn(job, "lines-dropped",
                "--positions-only keeps only triangles; the lines and points are dropped");
    mk_submesh whole = {MK_TRIANGLES, 0, out->index_count};
    out->submeshes = MK_COPY(job, &out->shared.pool, mk_submesh, &whole, 1);
    out->submesh_count = 1;
    return mk_mesh_finished(job, out);
}

// Before joining, which would report what only some meshes have.
static bool drop_attributes(mk_job *job, mk_scene *frozen)
{
    for (uint32_t i = 0; i < frozen->meshes.count; i++) {
        mk_mesh *mesh = mk_mesh_derive(job, frozen->meshes.items[i]);
        if (mesh) {
            mesh->tangents = NULL;
            mesh->attribute_count = 0;
        }
        if (!mk_scene_replace_mesh(frozen, i, mk_mesh_finished(job, mesh)))
            return false;
    }
    return true;
}

// Adds to the frozen scene an instance of all the others together, and returns it.
static uint32_t add_batch(mk_job *job, mk_pool *pool, mk_scene *frozen, bool positions_only)
{
    uint32_t count = frozen->instances.count;
    mk_joining c = {
        job, pool, frozen, MK_NEW(job, pool, mk_piece, count), count, mk_mesh_begin(job, "Merged"), MK_NONE};
    uint32_t mesh = mk_scene_push_mesh(job, frozen, c.mesh);
    if (!c.pieces || mesh == MK_NONE ||
        (c.instance = mk_scene_push_instance(job, frozen, 0, mesh)) == MK_NONE)
        return MK_NONE;
    for (uint32_t i = 0; i < count; i++) {
        c.pieces[i] = (mk_piece){
            i,    mk_instance_mesh(frozen, i), c.mesh->vertex_count, MK_AFFINE_IDENTITY, MK_AFFINE_IDENTITY,
            false};
        if (!mk_within_limit(job, MK_LIMIT_VERTICES,
                             (double)c.mesh->vertex_count + c.pieces[i].mesh->vertex_count))
            return MK_NONE;
        c.mesh->vertex_count += c.pieces[i].mesh->vertex_count;
    }
    bool done = mk_join_vertices(&c) && mk_join_draws(&c) && mk_mesh_finish(job, c.mesh) &&
                (!positions_only || mk_scene_replace_mesh(frozen, mesh, stripped(job, c.mesh))) &&
                mk_scene_replace_mesh(frozen, mesh, mk_welded(job, frozen->meshes.items[mesh], false));
    if (positions_only)
        frozen->instances.items[c.instance].materials = NULL;
    return done ? c.instance : MK_NONE;
}

// The part of the batch that is being filled.
typedef struct cutter {
    mk_job *job;
    mk_pool *pool;
    mk_scene *out;
    const mk_mesh *batch;
    uint32_t *local_index; // for each vertex of the batch; MK_NONE if it is not in this part
    MK_ARRAY(uint32_t) vertices, indices, materials;
    MK_ARRAY(mk_submesh) submeshes;
    uint32_t open_submesh; // the batch's that the part's last one continues
} cutter;

static bool finish_part(cutter *c)
{
    mk_job *job = c->job;
    uint32_t number = c->out->instances.count + 1;
    const char *name = number == 1 ? "Merged" : mk_format(job, c->pool, "Merged_%u", number);
    mk_mesh *mesh = name ? mk_mesh_gather(job, c->batch, c->vertices.items, c->vertices.count) : NULL;
    if (mesh) {
        mesh->name = mk_name_copy(job, &mesh->shared.pool, name);
        mesh->vertex_points = NULL;
        mesh->indices = MK_COPY(job, &mesh->shared.pool, uint32_t, c->indices.items, c->indices.count);
        mesh->index_count = c->indices.count;
        mesh->submeshes =
            MK_COPY(job, &mesh->shared.pool, mk_submesh, c->submeshes.items, c->submeshes.count);
        mesh->submesh_count = c->submeshes.count;
    }
    uint32_t index = mk_scene_push_mesh(job, c->out, mk_mesh_finished(job, mesh));
    if (index == MK_NONE ||
        mk_scene_push_node(job, c->out, name, MK_NONE, mk_transform_identity()) == MK_NONE ||
        mk_scene_push_instance(job, c->out, index, index) == MK_NONE)
        return false;
    c->out->instances.items[index].materials =
        MK_COPY(job, &c->out->pool, uint32_t, c->materials.items, c->materials.count);
    for (uint32_t i = 0; i < c->vertices.count; i++)
        c->local_index[c->vertices.items[i]] = MK_NONE;
    c->vertices.count = c->indices.count = c->materials.count = c->submeshes.count = 0;
    c->open_submesh = MK_NONE;
    return !mk_job_failed(job);
}

static bool add_face(cutter *c, const uint32_t *face, uint32_t size, uint32_t submesh, uint32_t material)
{
    mk_submesh fresh = {c->batch->submeshes[submesh].topology, c->indices.count, 0};
    if (c->open_submesh != submesh && (!MK_PUSH(c->job, c->pool, &c->submeshes, fresh) ||
                                       !MK_PUSH(c->job, c->pool, &c->materials, material)))
        return false;
    c->open_submesh = submesh;
    c->submeshes.items[c->submeshes.count - 1].count += size;
    for (uint32_t i = 0; i < size; i++) {
        if (c->local_index[face[i]] == MK_NONE) {
            c->local_index[face[i]] = c->vertices.count;
            if (!MK_PUSH(c->job, c->pool, &c->vertices, face[i]))
                return false;
        }
        if (!MK_PUSH(c->job, c->pool, &c->indices, c->local_index[face[i]]))
            return false;
    }
    return true;
}

static bool cut(cutter *c, const mk_instance *instance, uint32_t max_vertices)
{
    const mk_mesh *batch = c->batch;
    if (!(c->local_index = MK_NEW_RAW(c->job, c->pool, uint32_t, batch->vertex_count)))
        return false;
    memset(c->local_index, 0xFF, batch->vertex_count * sizeof(uint32_t));
    for (uint32_t s = 0; s < batch->submesh_count; s++) {
        mk_submesh run = batch->submeshes[s];
        uint32_t size = run.topology == MK_TRIANGLES ? 3 : run.topology == MK_LINES ? 2 : 1;
        for (uint32_t i = 0; i < run.count; i += size) {
            const uint32_t *face = batch->indices + run.first + i;
            uint32_t needed = c->vertices.count;
            for (uint32_t k = 0; k < size; k++)
                needed += c->local_index[face[k]] == MK_NONE;
            if ((needed > max_vertices && !finish_part(c)) ||
                !add_face(c, face, size, s, mk_instance_material(instance, s)))
                return false;
        }
    }
    return c->indices.count > 0 ? finish_part(c) : mk_bad_input(c->job, "there are no faces to merge");
}

static mk_scene *merge(mk_job *job, const mk_scene *scene, const mk_merge_options *options)
{
    mk_job_enter_file(job, mk_scene_main_file(scene));
    if (scene->clips.count > 0 || scene->skins.count > 0)
        mk_warn(job, "animation-dropped",
                "a batch is static: the clips and skins are dropped, and the default pose is merged");
    mk_pool pool = mk_pool_make(job);
    mk_scene *frozen = mk_snapshot_shown(job, scene, NULL, 0);
    uint32_t batch = frozen && mk_add_missing_normals(job, frozen) &&
                             (!options->positions_only || drop_attributes(job, frozen))
                         ? add_batch(job, &pool, frozen, options->positions_only)
                         : MK_NONE;
    mk_scene *out = batch != MK_NONE ? mk_scene_begin(job) : NULL;
    bool done =
        out && mk_scene_add_sources(job, out, scene) && mk_scene_add_materials(job, out, scene) &&
        cut(&(cutter){.job = job,
                      .pool = &pool,
                      .out = out,
                      .batch = mk_instance_mesh(frozen, batch),
                      .open_submesh = MK_NONE},
            &frozen->instances.items[batch], options->max_vertices > 0 ? options->max_vertices : MK_NONE) &&
        mk_scene_drop_unused(job, out);
    mk_scene_destroy(frozen);
    mk_pool_free(&pool);
    return mk_scene_if(done, out);
}

mk_status mk_scene_merge(const mk_context *context, const mk_scene *scene, const mk_merge_options *options,
                         mk_scene **merged, mk_error *error)
{
    mk_job job;
    mk_merge_options ours;
    bool valid = mk_job_begin(&job, context) && MK_GIVEN(&job, scene) &&
                 MK_READ_OPTIONS(&job, mk_merge_options, &ours, options) &&
                 MK_REQUIRE(&job, mk_merge_options, max_vertices,
                            ours.max_vertices == 0 || ours.max_vertices >= 3, "must be at least 3");
    if (MK_GIVEN(&job, merged))
        *merged = valid ? merge(&job, scene, &ours) : NULL;
    return mk_job_end(&job, error);
}
