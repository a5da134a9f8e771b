// A mesh from a caller's arrays.
#include "base/text.h"
#include "scene/arguments.h"
#include "scene/mesh.h"

#define REQUIRE(field, condition, ...) MK_REQUIRE(job, mk_mesh_def, field, condition, __VA_ARGS__)

// NULL stays NULL. Failure is left in the job.
static void *take_floats(mk_job *job, mk_mesh *mesh, const char *field, const void *values, uint32_t count,
                         size_t width)
{
    if (!values || !mk_check_floats(job, field, values, count, width))
        return NULL;
    return mk_copy(job, &mesh->shared.pool, values, count, width * sizeof(float));
}

static bool take_vertices(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    if (!REQUIRE(positions, def->positions, "must not be NULL") ||
        !REQUIRE(vertex_count, def->vertex_count > 0, "must be at least 1") ||
        !mk_within_limit(job, MK_LIMIT_VERTICES, def->vertex_count))
        return false;
    mesh->vertex_count = def->vertex_count;
    mesh->positions = take_floats(job, mesh, "mk_mesh_def.positions", def->positions, def->vertex_count, 3);
    mesh->normals = take_floats(job, mesh, "mk_mesh_def.normals", def->normals, def->vertex_count, 3);
    mesh->tangents = take_floats(job, mesh, "mk_mesh_def.tangents", def->tangents, def->vertex_count, 4);
    mesh->velocities =
        take_floats(job, mesh, "mk_mesh_def.velocities", def->velocities, def->vertex_count, 3);
    return !mk_job_failed(job) &&
           REQUIRE(tangents, !def->tangents || def->normals, "need normals beside them");
}

#define ATTRIBUTE(member) mk_name_field("mk_mesh_def.attributes", index, member).text

static bool take_attribute(mk_job *job, mk_mesh *mesh, uint32_t index, mk_attribute attribute)
{
    uint32_t fixed_width = attribute.kind == MK_ATTRIBUTE_UV      ? 2
                           : attribute.kind == MK_ATTRIBUTE_COLOR ? 4
                                                                  : 0;
    attribute.width = attribute.width > 0 ? attribute.width : fixed_width;
    if ((unsigned)attribute.kind > MK_ATTRIBUTE_CUSTOM)
        return mk_bad_argument(job, ATTRIBUTE("kind"), "is not an mk_attribute_kind");
    if (fixed_width > 0 ? attribute.width != fixed_width : attribute.width < 1 || attribute.width > 4)
        return mk_bad_argument(job, ATTRIBUTE("width"), "is %u; UVs have 2, colours 4 and others 1 to 4",
                               attribute.width);
    if (attribute.kind == MK_ATTRIBUTE_CUSTOM && (!attribute.name || !attribute.name[0]))
        return mk_bad_argument(job, ATTRIBUTE("name"), "a custom attribute needs one");
    if (!attribute.values)
        return mk_bad_argument(job, ATTRIBUTE("values"), "must not be NULL");
    attribute.name = mk_name_copy(job, &mesh->shared.pool, attribute.name);
    attribute.values =
        take_floats(job, mesh, ATTRIBUTE("values"), attribute.values, mesh->vertex_count, attribute.width);
    mesh->attributes[mesh->attribute_count++] = attribute;
    return !mk_job_failed(job);
}

static bool take_attributes(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    bool done = REQUIRE(attributes, def->attributes || def->attribute_count == 0,
                        "is NULL, but attribute_count is not 0") &&
                (mesh->attributes = MK_NEW(job, &mesh->shared.pool, mk_attribute, def->attribute_count));
    for (uint32_t i = 0; done && i < def->attribute_count; i++)
        done = take_attribute(job, mesh, i, def->attributes[i]);
    return done;
}

static bool check_run(mk_job *job, const mk_mesh_def *def, const mk_submesh *run, uint32_t index)
{
    bool whole = def->submesh_count == 0;
    mk_field_name in_submesh = mk_name_field("mk_mesh_def.submeshes", index, "");
    const char *count_field = !whole         ? in_submesh.text
                              : def->indices ? "mk_mesh_def.index_count"
                                             : "mk_mesh_def.vertex_count";
    uint32_t available = def->indices ? def->index_count : def->vertex_count;
    if ((unsigned)run->topology > MK_POINTS)
        return mk_bad_argument(job, whole ? "mk_mesh_def.topology" : in_submesh.text,
                               "has no valid mk_topology");
    if ((uint64_t)run->first + run->count > available)
        return mk_bad_argument(job, count_field, "runs past the %u %s", available,
                               def->indices ? "indices" : "vertices");
    uint64_t listed = mk_listed_count(run->topology, run->count);
    if (run->topology == mk_listed_topology(run->topology) ? listed != run->count
                                                           : run->count > 0 && listed == 0)
        return mk_bad_argument(job, count_field, "a count of %u does not make whole %s", run->count,
                               mk_listed_topology(run->topology) == MK_LINES ? "lines" : "triangles");
    return true;
}

static bool take_faces(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    if (!REQUIRE(index_count, !def->indices == (def->index_count == 0),
                 "must be 0 exactly when indices is NULL") ||
        !REQUIRE(submeshes, def->submeshes || def->submesh_count == 0,
                 "is NULL, but submesh_count is not 0") ||
        !mk_check_indices(job, "mk_mesh_def.indices", def->indices, def->index_count, def->vertex_count,
                          "vertices"))
        return false;
    mk_submesh whole = {def->topology, 0, def->indices ? def->index_count : def->vertex_count};
    const mk_submesh *runs = def->submesh_count > 0 ? def->submeshes : &whole;
    mesh->submesh_count = MK_MAX(def->submesh_count, 1);
    uint64_t total = 0;
    for (uint32_t i = 0; i < mesh->submesh_count; i++) {
        if (!check_run(job, def, &runs[i], i))
            return false;
        total += mk_listed_count(runs[i].topology, runs[i].count);
    }
    if (!REQUIRE(submeshes, total < MK_NONE, "have too many indices together"))
        return false;
    mesh->submeshes = MK_NEW(job, &mesh->shared.pool, mk_submesh, mesh->submesh_count);
    mesh->indices = MK_NEW_RAW(job, &mesh->shared.pool, uint32_t, total);
    for (uint32_t i = 0; mesh->submeshes && mesh->indices && i < mesh->submesh_count; i++) {
        mk_submesh run = runs[i];
        mk_list_indices(run.topology, def->indices ? def->indices + run.first : NULL, run.count,
                        def->indices ? 0 : run.first, mesh->indices + mesh->index_count);
        mesh->submeshes[i] = (mk_submesh){mk_listed_topology(run.topology), mesh->index_count,
                                          (uint32_t)mk_listed_count(run.topology, run.count)};
        mesh->index_count += mesh->submeshes[i].count;
    }
    return !mk_job_failed(job);
}

static bool take_influences(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    uint64_t total = (uint64_t)def->influences_per_vertex * def->vertex_count;
    if (!REQUIRE(influences_per_vertex, !def->influences == (total == 0),
                 "must be 0 exactly when influences is NULL") ||
        !REQUIRE(influences_per_vertex, total < MK_NONE, "is too large"))
        return false;
    if (!def->influences)
        return true;
    for (size_t i = 0; i < total; i++) {
        if (!(def->influences[i].weight >= 0 && def->influences[i].weight <= FLT_MAX))
            return mk_bad_argument(job, mk_name_field("mk_mesh_def.influences", i, "weight").text,
                                   "must be a number from 0 up");
    }
    // Finishing copies them as it tidies them.
    mesh->influences = (mk_influence *)def->influences;
    mesh->influence_starts = MK_NEW(job, &mesh->shared.pool, uint32_t, def->vertex_count + (size_t)1);
    for (uint32_t v = 0; mesh->influence_starts && v < def->vertex_count; v++)
        mesh->influence_starts[v + 1] = (v + 1) * def->influences_per_vertex;
    return mesh->influence_starts != NULL;
}

#define MORPH(member) mk_name_field("mk_mesh_def.morphs", index, member).text

static bool take_morph(mk_job *job, const mk_morph_def *def, uint32_t index, mk_mesh *mesh)
{
    if (!def->vertices && def->count != mesh->vertex_count)
        return mk_bad_argument(job, MORPH("count"), "is %u, but the mesh has %u vertices", def->count,
                               mesh->vertex_count);
    if (!def->position_offsets)
        return mk_bad_argument(job, MORPH("position_offsets"), "must not be NULL");
    mk_pool *pool = &mesh->shared.pool;
    mk_shape *shape = MK_NEW(job, pool, mk_shape, 1);
    uint32_t *vertices = MK_NEW_RAW(job, pool, uint32_t, def->count);
    if (!shape || !vertices || !mk_check_floats(job, MORPH("weight"), &def->weight, 1, 1) ||
        !mk_check_indices(job, MORPH("vertices"), def->vertices, def->count, mesh->vertex_count, "vertices"))
        return false;
    for (uint32_t i = 0; i < def->count; i++) {
        vertices[i] = def->vertices ? def->vertices[i] : i;
        if (i > 0 && vertices[i] <= vertices[i - 1])
            return mk_bad_argument(job, MORPH("vertices"), "must ascend, and entry %u does not", i);
    }
    *shape = (mk_shape){.at_weight = 1, .count = def->count, .vertices = vertices};
    shape->positions =
        take_floats(job, mesh, MORPH("position_offsets"), def->position_offsets, def->count, 3);
    shape->normals = take_floats(job, mesh, MORPH("normal_offsets"), def->normal_offsets, def->count, 3);
    shape->tangents = take_floats(job, mesh, MORPH("tangent_offsets"), def->tangent_offsets, def->count, 3);
    mesh->morphs[mesh->morph_count++] = (mk_morph){mk_name_copy(job, pool, def->name), def->weight, shape, 1};
    return !mk_job_failed(job);
}

static bool take_morphs(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    bool done = REQUIRE(morphs, def->morphs || def->morph_count == 0, "is NULL, but morph_count is not 0") &&
                (mesh->morphs = MK_NEW(job, &mesh->shared.pool, mk_morph, def->morph_count));
    for (uint32_t i = 0; done && i < def->morph_count; i++) {
        mk_morph_def morph;
        done = mk_read_options(job, "mk_morph_def", &morph, sizeof morph, def->morphs, i) &&
               take_morph(job, &morph, i, mesh);
    }
    return done;
}

static bool take_bounds(mk_job *job, const mk_mesh_def *def, mk_mesh *mesh)
{
    if (!mk_check_floats(job, "mk_mesh_def.bounds", def->bounds, 1, 6) ||
        !REQUIRE(bounds, !def->bounds || !mk_box_is_empty(*def->bounds), "has a min past its max") ||
        !REQUIRE(radius, def->radius >= 0 && def->radius <= FLT_MAX, "must be a number from 0 up"))
        return false;
    if (def->bounds) {
        mesh->bounds = *def->bounds;
        mk_mesh_measure_radius(mesh);
    }
    mesh->radius = def->radius > 0 ? def->radius : mesh->radius;
    return true;
}

static mk_mesh *create(mk_job *job, const mk_mesh_def *theirs)
{
    mk_mesh_def def;
    mk_mesh *mesh = MK_READ_OPTIONS(job, mk_mesh_def, &def, theirs) ? mk_mesh_begin(job, def.name) : NULL;
    if (mesh && take_vertices(job, &def, mesh) && take_attributes(job, &def, mesh) &&
        take_faces(job, &def, mesh) && take_influences(job, &def, mesh) && take_morphs(job, &def, mesh) &&
        mk_mesh_finish(job, mesh) && take_bounds(job, &def, mesh))
        return mesh;
    mk_mesh_release(mesh);
    return NULL;
}

mk_status mk_mesh_create(const mk_context *context, const mk_mesh_def *def, mk_mesh **mesh, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context);
    if (MK_GIVEN(&job, mesh))
        *mesh = begun ? create(&job, def) : NULL;
    return mk_job_end(&job, error);
}
