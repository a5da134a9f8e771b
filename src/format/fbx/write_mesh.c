// A geometry for each instance, shared where neither deformers nor material slots tell instances apart.
#include "format/fbx/writer.h"

#include "base/hash.h"

#include <string.h>

// The last geometry that was written for a mesh, and the slot that each of its submeshes took.
typedef struct written_mesh {
    fbx_id geometry;
    const uint32_t *slots;
    bool warned;
} written_mesh;

static bool same_point(const mk_mesh *mesh, uint32_t a, uint32_t b)
{
    if (!mk_equal(mesh->positions[a], mesh->positions[b]))
        return false;
    const uint32_t *starts = mesh->influence_starts;
    if (!starts)
        return true;
    uint32_t count = starts[a + 1] - starts[a];
    if (count != starts[b + 1] - starts[b])
        return false;
    for (uint32_t i = 0; i < count; i++) {
        mk_influence first = mesh->influences[starts[a] + i], second = mesh->influences[starts[b] + i];
        if (first.joint != second.joint || first.weight != second.weight)
            return false;
    }
    return true;
}

// Vertices that came from one point of a file are one again, in that file's order, unless edits parted them.
static bool find_points(mk_job *job, mk_pool *pool, const mk_mesh *mesh, fbx_points *points)
{
    uint32_t *first_of_source = MK_NEW_RAW(job, pool, uint32_t, mesh->point_count);
    *points = (fbx_points){.of_vertex = MK_NEW(job, pool, uint32_t, mesh->vertex_count),
                           .first_vertex = MK_NEW(job, pool, uint32_t, mesh->vertex_count)};
    if (!first_of_source || !points->of_vertex || !points->first_vertex)
        return false;
    memset(first_of_source, 0xff, mesh->point_count * sizeof *first_of_source);
    for (uint32_t vertex = mesh->vertex_count; vertex-- > 0;)
        first_of_source[mk_mesh_point(mesh, vertex)] = vertex;
    for (uint32_t source = 0; source < mesh->point_count; source++) {
        if (first_of_source[source] != MK_NONE) {
            points->of_vertex[first_of_source[source]] = points->count;
            points->first_vertex[points->count++] = first_of_source[source];
        }
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t first = first_of_source[mk_mesh_point(mesh, vertex)];
        if (vertex == first || same_point(mesh, vertex, first)) {
            points->of_vertex[vertex] = points->of_vertex[first];
        } else {
            points->of_vertex[vertex] = points->count;
            points->first_vertex[points->count++] = vertex;
        }
    }
    points->are_vertices = points->count == mesh->vertex_count;
    return true;
}

static bool write_points(fbx_writer *writer, mk_pool *pool, const mk_mesh *mesh, const fbx_points *points)
{
    double *coordinates = MK_NEW_RAW(writer->job, pool, double, 3 * (size_t)points->count);
    if (!coordinates)
        return false;
    for (size_t point = 0; point < points->count; point++)
        fbx_store_vec3(&coordinates[3 * point], mesh->positions[points->first_vertex[point]],
                       FBX_UNITS_PER_METRE);
    mk_fbx_put_array(writer->out, "Vertices", 'd', coordinates, 3 * (size_t)points->count);
    return true;
}

static bool write_faces(fbx_writer *writer, mk_pool *pool, const mk_mesh *mesh, const fbx_points *points,
                        const uint32_t *submesh_slots)
{
    size_t triangles = mk_mesh_triangle_count(mesh);
    uint32_t *corners = MK_NEW(writer->job, pool, uint32_t, 3 * triangles);
    uint32_t *stored = MK_NEW(writer->job, pool, uint32_t, 3 * triangles);
    uint32_t *slots = MK_NEW(writer->job, pool, uint32_t, triangles);
    if (!corners || !stored || !slots)
        return false;
    uint32_t count = 0;
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = 0; submesh->topology == MK_TRIANGLES && i < submesh->count; i++, count++) {
            corners[count] = mesh->indices[submesh->first + i];
            stored[count] =
                i % 3 == 2 ? ~points->of_vertex[corners[count]] : points->of_vertex[corners[count]];
            slots[count / 3] = submesh_slots[s];
        }
    }
    mk_fbx_put_array(writer->out, "PolygonVertexIndex", 'i', stored, count);
    mk_fbx_put_int(writer->out, "GeometryVersion", 124);
    return mk_fbx_write_layers(writer, pool, mesh, corners, count, slots);
}

static bool write_geometry(fbx_writer *writer, mk_pool *pool, uint32_t instance, const written_mesh *written)
{
    const mk_mesh *mesh = mk_instance_mesh(writer->scene, instance);
    const char *name =
        mk_fbx_label(writer, mesh->name, "Mesh", writer->scene->instances.items[instance].mesh);
    fbx_points points;
    mk_fbx_open_object(writer, FBX_WRITE_GEOMETRY, written->geometry, name, "Mesh");
    if (!find_points(writer->job, pool, mesh, &points) || !write_points(writer, pool, mesh, &points) ||
        !write_faces(writer, pool, mesh, &points, written->slots))
        return false;
    mk_fbx_close(writer->out);
    return mk_fbx_write_morphs(writer, pool, instance, &points, written->geometry) &&
           mk_fbx_write_skin(writer, pool, instance, &points, written->geometry);
}

static bool has_triangles(const mk_submesh *submesh)
{
    return submesh->topology == MK_TRIANGLES && submesh->count > 0;
}

// A model lists each of its materials once, and that order numbers the slots. Returns each submesh's slot.
static uint32_t *connect_materials(fbx_writer *writer, uint32_t index)
{
    const mk_instance *instance = &writer->scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(writer->scene, index);
    fbx_id *materials = MK_NEW(writer->job, writer->pool, fbx_id, mesh->submesh_count);
    if (!materials)
        return NULL;
    for (uint32_t s = 0; s < mesh->submesh_count; s++)
        if (has_triangles(&mesh->submeshes[s]))
            materials[s] = mk_fbx_write_material(writer, mk_instance_material(instance, s), mesh);
    uint32_t *slots =
        mk_first_equal(writer->job, writer->pool, materials, mesh->submesh_count, sizeof *materials);
    for (uint32_t s = 0, count = 0; slots && s < mesh->submesh_count; s++) {
        if (slots[s] < s) {
            slots[s] = slots[slots[s]];
        } else if (materials[s]) {
            slots[s] = count++;
            mk_fbx_connect(writer, materials[s], writer->instances[index].model, NULL);
        }
    }
    mk_free(writer->pool, materials);
    return slots;
}

static void warn_of_losses(mk_job *job, const mk_mesh *mesh)
{
    bool has_others = false;
    for (uint32_t s = 0; s < mesh->submesh_count; s++)
        has_others |= mesh->submeshes[s].topology != MK_TRIANGLES && mesh->submeshes[s].count > 0;
    if (has_others)
        mk_warn(job, "lines-dropped",
                "an FBX mesh holds only faces, so the lines and points of '%s' are dropped", mesh->name);
    if (mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_CUSTOM) > 0)
        mk_warn(job, "attribute-dropped", "the custom attributes of '%s' are not written to FBX", mesh->name);
    if (mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV) > FBX_MAX_UV_SETS)
        mk_warn(job, "attribute-dropped", "only the first %d UV sets of '%s' are written to FBX",
                FBX_MAX_UV_SETS, mesh->name);
}

static bool write_instance(fbx_writer *writer, uint32_t index, written_mesh *written)
{
    const mk_mesh *mesh = mk_instance_mesh(writer->scene, index);
    if (!written->warned)
        warn_of_losses(writer->job, mesh);
    written->warned = true;
    if (writer->instances[index].home == FBX_NOWHERE)
        return true;
    const uint32_t *slots = connect_materials(writer, index);
    if (!slots)
        return false;
    bool deformed = fbx_is_skinned(writer->scene, index) || mesh->morph_count > 0;
    bool shared = !deformed && written->slots &&
                  memcmp(slots, written->slots, mesh->submesh_count * sizeof *slots) == 0;
    written_mesh own = {shared ? written->geometry : fbx_new_id(writer), slots, true};
    mk_fbx_connect(writer, own.geometry, writer->instances[index].model, NULL);
    if (!deformed)
        *written = own;
    if (shared)
        return true;
    mk_pool pool = mk_pool_make(writer->job);
    bool ok = write_geometry(writer, &pool, index, &own);
    mk_pool_free(&pool);
    return ok && mk_within_limit(writer->job, MK_LIMIT_OUTPUT_BYTES, (double)writer->out->bytes.size);
}

bool mk_fbx_write_meshes(fbx_writer *writer)
{
    const mk_scene *scene = writer->scene;
    written_mesh *written = MK_NEW(writer->job, writer->pool, written_mesh, scene->meshes.count);
    for (uint32_t i = 0; written && i < scene->instances.count; i++)
        if (!mk_progress(writer->job, "writing", 0.5 * i / scene->instances.count) ||
            !write_instance(writer, i, &written[scene->instances.items[i].mesh]))
            return false;
    return written != NULL;
}
