#include "scene/particles.h"

// Failure is left in the job.
static void add_attribute(mk_job *job, mk_mesh *mesh, mk_attribute attribute)
{
    if (!attribute.values || !mesh->attributes)
        return;
    attribute.values = mk_copy(job, &mesh->shared.pool, attribute.values, mesh->vertex_count,
                               attribute.width * sizeof(float));
    mesh->attributes[mesh->attribute_count++] = attribute;
}

mk_mesh *mk_mesh_from_particles(mk_job *job, const mk_particle_arrays *particles)
{
    uint32_t count = particles->count;
    mk_mesh *mesh =
        mk_within_limit(job, MK_LIMIT_VERTICES, count) ? mk_mesh_begin(job, particles->name) : NULL;
    if (!mesh)
        return NULL;
    mk_pool *pool = &mesh->shared.pool;
    mesh->vertex_count = mesh->index_count = count;
    mesh->positions = MK_COPY(job, pool, mk_vec3, particles->positions, count);
    mesh->velocities =
        particles->velocities ? MK_COPY(job, pool, mk_vec3, particles->velocities, count) : NULL;
    mesh->particle_ids = MK_NEW_RAW(job, pool, uint64_t, count);
    mesh->indices = MK_NEW_RAW(job, pool, uint32_t, count);
    for (uint32_t i = 0; mesh->particle_ids && mesh->indices && i < count; i++) {
        mesh->particle_ids[i] = particles->ids ? particles->ids[i] : i;
        mesh->indices[i] = i;
    }
    const mk_submesh all = {MK_POINTS, 0, count};
    mesh->submeshes = MK_COPY(job, pool, mk_submesh, &all, 1);
    mesh->submesh_count = 1;
    mesh->attributes = MK_NEW(job, pool, mk_attribute, 2);
    add_attribute(job, mesh, (mk_attribute){MK_ATTRIBUTE_COLOR, 4, "", (const float *)particles->colors});
    add_attribute(job, mesh, (mk_attribute){MK_ATTRIBUTE_CUSTOM, 1, MK_WIDTH_ATTRIBUTE, particles->widths});
    return mk_mesh_finished(job, mesh);
}

static uint32_t find_widths(const mk_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const mk_attribute *attribute = &mesh->attributes[i];
        if (attribute->kind == MK_ATTRIBUTE_CUSTOM && attribute->width == 1 &&
            strcmp(attribute->name, MK_WIDTH_ATTRIBUTE) == 0)
            return i;
    }
    return MK_NONE;
}

const float *mk_mesh_widths(const mk_mesh *mesh)
{
    uint32_t index = find_widths(mesh);
    return index == MK_NONE ? NULL : mesh->attributes[index].values;
}

float mk_width_scale(const mk_affine *matrix)
{
    return mk_cbrtf(fabsf(mk_affine_determinant(matrix)));
}

bool mk_scale_widths(mk_job *job, mk_mesh *mesh, float scale)
{
    uint32_t index = find_widths(mesh);
    if (index == MK_NONE)
        return true;
    mk_attribute *attributes =
        MK_COPY(job, &mesh->shared.pool, mk_attribute, mesh->attributes, mesh->attribute_count);
    float *widths = MK_NEW_RAW(job, &mesh->shared.pool, float, mesh->vertex_count);
    if (!attributes || !widths)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        widths[v] = attributes[index].values[v] * scale;
    attributes[index].values = widths;
    mesh->attributes = attributes;
    return true;
}
