// The public views of a mesh.
#include "scene/particles.h"

static const mk_mesh nothing = {.name = ""};

static const mk_mesh *or_nothing(const mk_mesh *mesh)
{
    return mesh ? mesh : &nothing;
}

static const void *counted(const void *items, uint32_t item_count, uint32_t *count)
{
    if (count)
        *count = item_count;
    return item_count > 0 ? items : NULL;
}

mk_mesh *mk_mesh_retain(const mk_mesh *mesh)
{
    mk_shared_retain((const mk_shared *)mesh);
    return (mk_mesh *)mesh;
}

void mk_mesh_release(mk_mesh *mesh)
{
    mk_shared_release((const mk_shared *)mesh);
}

const char *mk_mesh_name(const mk_mesh *mesh)
{
    return or_nothing(mesh)->name;
}

uint32_t mk_mesh_vertex_count(const mk_mesh *mesh)
{
    return or_nothing(mesh)->vertex_count;
}

const mk_vec3 *mk_mesh_positions(const mk_mesh *mesh)
{
    return or_nothing(mesh)->positions;
}

const mk_vec3 *mk_mesh_normals(const mk_mesh *mesh)
{
    return or_nothing(mesh)->normals;
}

const mk_vec4 *mk_mesh_tangents(const mk_mesh *mesh)
{
    return or_nothing(mesh)->tangents;
}

const mk_vec3 *mk_mesh_velocities(const mk_mesh *mesh)
{
    return mesh ? mesh->velocities : NULL;
}

const uint64_t *mk_mesh_particle_ids(const mk_mesh *mesh)
{
    return mesh ? mesh->particle_ids : NULL;
}

const float *mk_mesh_particle_widths(const mk_mesh *mesh)
{
    return mesh ? mk_mesh_widths(mesh) : NULL;
}

const mk_attribute *mk_mesh_attributes(const mk_mesh *mesh, uint32_t *count)
{
    return counted(or_nothing(mesh)->attributes, or_nothing(mesh)->attribute_count, count);
}

const mk_attribute *mk_mesh_attribute(const mk_mesh *mesh, mk_attribute_kind kind, uint32_t set)
{
    for (uint32_t i = 0; mesh && i < mesh->attribute_count; i++) {
        if (mesh->attributes[i].kind == kind && set-- == 0)
            return &mesh->attributes[i];
    }
    return NULL;
}

const uint32_t *mk_mesh_indices(const mk_mesh *mesh, uint32_t *count)
{
    return counted(or_nothing(mesh)->indices, or_nothing(mesh)->index_count, count);
}

const mk_submesh *mk_mesh_submeshes(const mk_mesh *mesh, uint32_t *count)
{
    return counted(or_nothing(mesh)->submeshes, or_nothing(mesh)->submesh_count, count);
}

const mk_influence *mk_mesh_influences(const mk_mesh *mesh, uint32_t vertex, uint32_t *count)
{
    if (!mesh || !mesh->influence_starts || vertex >= mesh->vertex_count)
        return counted(NULL, 0, count);
    uint32_t start = mesh->influence_starts[vertex];
    return counted(mesh->influences + start, mesh->influence_starts[vertex + 1] - start, count);
}

uint32_t mk_mesh_morph_count(const mk_mesh *mesh)
{
    return or_nothing(mesh)->morph_count;
}

bool mk_mesh_morph(const mk_mesh *mesh, uint32_t index, mk_morph_def *morph)
{
    if (!morph || index >= mk_mesh_morph_count(mesh))
        return false;
    const mk_morph *ours = &mesh->morphs[index];
    mk_shape last = ours->shape_count > 0 ? ours->shapes[ours->shape_count - 1] : (mk_shape){0};
    mk_morph_def view = {sizeof view,   ours->name,     ours->weight, last.count,
                         last.vertices, last.positions, last.normals, last.tangents};
    mk_write_options(morph, &view, sizeof view);
    return true;
}

mk_box mk_mesh_bounds(const mk_mesh *mesh)
{
    return mesh ? mesh->bounds : mk_box_empty();
}

float mk_mesh_radius(const mk_mesh *mesh)
{
    return or_nothing(mesh)->radius;
}
