#include "ops/join.h"
#include "base/text.h"
#include "ops/materials.h"

#include <string.h>

// A UV or colour set goes by its number, and any other attribute by its name.
static uint32_t find_attribute(const mk_attribute *attributes, uint32_t count, const mk_mesh *mesh,
                               uint32_t index)
{
    const mk_attribute *wanted = &mesh->attributes[index];
    uint32_t set = 0;
    for (uint32_t i = 0; i < index; i++)
        set += mesh->attributes[i].kind == wanted->kind;
    for (uint32_t i = 0; i < count; i++) {
        if (attributes[i].kind != wanted->kind)
            continue;
        if (wanted->kind != MK_ATTRIBUTE_CUSTOM
                ? set-- == 0
                : attributes[i].width == wanted->width && strcmp(attributes[i].name, wanted->name) == 0)
            return i;
    }
    return MK_NONE;
}

// A piece that lacks one has zeros there, or white for a colour.
static bool join_attributes(mk_joining *c)
{
    mk_mesh *mesh = c->mesh;
    MK_ARRAY(mk_attribute) attributes = {0};
    MK_ARRAY(float *) values = {0};
    for (const mk_piece *piece = c->pieces; piece < c->pieces + c->piece_count; piece++)
        for (uint32_t i = 0; i < piece->mesh->attribute_count; i++) {
            mk_attribute attribute = piece->mesh->attributes[i];
            uint32_t at = find_attribute(attributes.items, attributes.count, piece->mesh, i);
            size_t width = attribute.width;
            if (at == MK_NONE) {
                float *fresh = MK_NEW(c->job, &mesh->shared.pool, float, width * mesh->vertex_count);
                for (size_t k = 0;
                     fresh && attribute.kind == MK_ATTRIBUTE_COLOR && k < width * mesh->vertex_count; k++)
                    fresh[k] = 1;
                at = attributes.count;
                attribute.values = fresh;
                if (attribute.name)
                    attribute.name = mk_name_copy(c->job, &mesh->shared.pool, attribute.name);
                if (mk_job_failed(c->job) || !MK_PUSH(c->job, c->pool, &values, fresh) ||
                    !MK_PUSH(c->job, &mesh->shared.pool, &attributes, attribute))
                    return false;
            }
            memcpy(values.items[at] + width * piece->first_vertex, piece->mesh->attributes[i].values,
                   width * piece->mesh->vertex_count * sizeof(float));
        }
    mesh->attributes = attributes.items;
    mesh->attribute_count = attributes.count;
    return true;
}

static void place_vertices(const mk_piece *piece, mk_mesh *mesh)
{
    const mk_mesh *from = piece->mesh;
    for (uint32_t v = 0; v < from->vertex_count; v++) {
        uint32_t at = piece->first_vertex + v;
        mesh->positions[at] = mk_affine_point(&piece->space, from->positions[v]);
        mesh->normals[at] = from->normals ? mk_affine_vector(&piece->turn, from->normals[v]) : mk_v3(0, 1, 0);
        if (!mesh->tangents || !from->tangents)
            continue;
        mk_vec3 tangent = mk_affine_vector(&piece->turn, mk_xyz(from->tangents[v]));
        mesh->tangents[at] = (mk_vec4){tangent.x, tangent.y, tangent.z,
                                       piece->mirrored ? -from->tangents[v].w : from->tangents[v].w};
    }
}

bool mk_join_vertices(mk_joining *c)
{
    mk_mesh *mesh = c->mesh;
    uint32_t with_tangents = 0;
    mesh->normals_follow_surface = true;
    for (uint32_t i = 0; i < c->piece_count; i++) {
        with_tangents += c->pieces[i].mesh->tangents != NULL;
        mesh->normals_follow_surface &= c->pieces[i].mesh->normals_follow_surface;
    }
    if (with_tangents > 0 && with_tangents < c->piece_count)
        mk_warn(c->job, "attribute-dropped", "only some meshes have tangents, so the combined one has none");
    mesh->positions = MK_NEW(c->job, &mesh->shared.pool, mk_vec3, mesh->vertex_count);
    mesh->normals = MK_NEW(c->job, &mesh->shared.pool, mk_vec3, mesh->vertex_count);
    if (with_tangents == c->piece_count)
        mesh->tangents = MK_NEW(c->job, &mesh->shared.pool, mk_vec4, mesh->vertex_count);
    if (mk_job_failed(c->job))
        return false;
    for (uint32_t i = 0; i < c->piece_count; i++)
        place_vertices(&c->pieces[i], mesh);
    return join_attributes(c);
}

enum {
    TOPOLOGIES = MK_POINTS + 1
};

typedef struct draws {
    const uint32_t *first_equal; // for each material
    uint32_t *numbers;           // for no material, then each one: for each topology, 1 + its draw, or 0
    MK_ARRAY(mk_submesh) submeshes;
    MK_ARRAY(uint32_t) materials;
} draws;

static uint32_t draw_for(mk_joining *c, draws *d, const mk_piece *piece, uint32_t submesh)
{
    uint32_t material = mk_instance_material(&c->scene->instances.items[piece->instance], submesh);
    material = material == MK_NONE ? MK_NONE : d->first_equal[material];
    mk_topology topology = piece->mesh->submeshes[submesh].topology;
    uint32_t *number = &d->numbers[(size_t)(material + 1) * TOPOLOGIES + topology];
    if (*number == 0 && MK_PUSH(c->job, &c->scene->pool, &d->materials, material) &&
        MK_PUSH(c->job, &c->mesh->shared.pool, &d->submeshes, (mk_submesh){topology, 0, 0}))
        *number = d->submeshes.count;
    return *number - 1;
}

// Adds each submesh to its draw's count, and to the indices once there is room for them.
static bool fill_draws(mk_joining *c, draws *d)
{
    for (const mk_piece *piece = c->pieces; piece < c->pieces + c->piece_count; piece++)
        for (uint32_t s = 0; s < piece->mesh->submesh_count; s++) {
            mk_submesh from = piece->mesh->submeshes[s];
            if (from.count == 0)
                continue;
            uint32_t index = draw_for(c, d, piece, s);
            if (index >= d->submeshes.count)
                return false;
            mk_submesh *to = &d->submeshes.items[index];
            if (from.count > UINT32_MAX - c->mesh->index_count)
                return mk_fail(c->job, MK_ERROR_LIMIT, "there are too many triangles for one mesh");
            bool reversed = piece->mirrored && from.topology == MK_TRIANGLES;
            for (uint32_t i = 0; c->mesh->indices && i < from.count; i++)
                c->mesh->indices[to->first + to->count + i] =
                    piece->first_vertex +
                    piece->mesh->indices[from.first + (reversed ? i - i % 3 + 2 - i % 3 : i)];
            to->count += from.count;
            c->mesh->index_count += from.count;
        }
    return true;
}

bool mk_join_draws(mk_joining *c)
{
    mk_mesh *mesh = c->mesh;
    draws d = {.first_equal = mk_first_equal_materials(c->job, c->pool, c->scene),
               .numbers =
                   MK_NEW(c->job, c->pool, uint32_t, ((size_t)c->scene->materials.count + 1) * TOPOLOGIES)};
    if (!d.first_equal || !d.numbers || !fill_draws(c, &d))
        return false;
    mesh->indices = MK_NEW(c->job, &mesh->shared.pool, uint32_t, mesh->index_count);
    mesh->index_count = 0;
    for (uint32_t i = 0, first = 0; i < d.submeshes.count; i++) {
        d.submeshes.items[i].first = first;
        first += d.submeshes.items[i].count;
        d.submeshes.items[i].count = 0;
    }
    if (!mesh->indices || !fill_draws(c, &d))
        return false;
    mesh->submeshes = d.submeshes.items;
    mesh->submesh_count = d.submeshes.count;
    c->scene->instances.items[c->instance].materials = d.materials.items;
    return true;
}
