// Finishing a mesh: its checks, and what is derived from its arrays.
#include "scene/mesh.h"

#include "base/text.h"

#include <stdlib.h>

// Weights that files round to a byte or to three decimals still count as summing to 1.
#define WEIGHT_SUM_SLACK 0.01
#define UNIT_SLACK 1e-5

#define bad_mesh(job, mesh, format, ...) mk_bad_input(job, "mesh '%s': " format, (mesh)->name, __VA_ARGS__)

mk_mesh *mk_mesh_begin(mk_job *job, const char *name)
{
    mk_mesh *mesh = mk_shared_create(job, sizeof *mesh);
    if (mesh && (mesh->name = mk_name_copy(job, &mesh->shared.pool, name)))
        return mesh;
    mk_mesh_release(mesh);
    return NULL;
}

static bool check_indices(mk_job *job, const mk_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        if (mesh->indices[i] >= mesh->vertex_count)
            return bad_mesh(job, mesh, "index %u is %u, but there are %u vertices", i, mesh->indices[i],
                            mesh->vertex_count);
    }
    for (uint32_t i = 0; i < mesh->submesh_count; i++) {
        const mk_submesh *submesh = &mesh->submeshes[i];
        if (mk_listed_topology(submesh->topology) != submesh->topology ||
            mk_listed_count(submesh->topology, submesh->count) != submesh->count ||
            (uint64_t)submesh->first + submesh->count > mesh->index_count)
            return bad_mesh(job, mesh, "submesh %u is not a whole list within the %u indices", i,
                            mesh->index_count);
    }
    for (uint32_t v = 0; mesh->vertex_points && v < mesh->vertex_count; v++) {
        if (mesh->vertex_points[v] >= mesh->point_count)
            return bad_mesh(job, mesh, "vertex %u comes from point %u of %u", v, mesh->vertex_points[v],
                            mesh->point_count);
    }
    return true;
}

static bool any_nan(const void *values, size_t float_count)
{
    const float *floats = values;
    bool found = false;
    for (size_t i = 0; floats && i < float_count; i++)
        found |= !isfinite(floats[i]);
    return found;
}

static bool check_morph(mk_job *job, mk_mesh *mesh, const mk_morph *morph)
{
    mesh->has_nan |= !isfinite(morph->weight);
    for (uint32_t s = 0; s < morph->shape_count; s++) {
        const mk_shape *shape = &morph->shapes[s];
        if (!isfinite(shape->at_weight) || shape->at_weight == 0 ||
            (s > 0 && shape->at_weight <= shape[-1].at_weight))
            return bad_mesh(job, mesh, "the shapes of morph '%s' are not at distinct, non-zero weights",
                            morph->name);
        for (uint32_t i = 0; i < shape->count; i++) {
            if (shape->vertices[i] >= mesh->vertex_count ||
                (i > 0 && shape->vertices[i] <= shape->vertices[i - 1]))
                return bad_mesh(job, mesh, "morph '%s' moves vertex %u, which is out of range or order",
                                morph->name, shape->vertices[i]);
        }
        size_t floats = 3 * (size_t)shape->count;
        mesh->has_nan |= any_nan(shape->positions, floats) || any_nan(shape->normals, floats) ||
                         any_nan(shape->tangents, floats);
    }
    return true;
}

static int by_joint(const void *left, const void *right)
{
    const mk_influence *a = left;
    const mk_influence *b = right;
    return a->joint != b->joint ? (a->joint < b->joint ? -1 : 1)
                                : (a->weight < b->weight) - (a->weight > b->weight);
}

static int heaviest_first(const void *left, const void *right)
{
    const mk_influence *a = left;
    const mk_influence *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1)
                                  : (a->joint > b->joint) - (a->joint < b->joint);
}

// Nearly every list is a handful long, where qsort's set-up would dominate.
static inline void sort_influences(mk_influence *list, uint32_t count,
                                   int (*compare)(const void *, const void *))
{
    if (count > 16) {
        qsort(list, count, sizeof *list, compare);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        mk_influence moving = list[i];
        uint32_t at = i;
        for (; at > 0 && compare(&list[at - 1], &moving) > 0; at--)
            list[at] = list[at - 1];
        list[at] = moving;
    }
}

// Writes one vertex's tidy influences to `out` and returns how many there are.
static uint32_t tidy_vertex(mk_mesh *mesh, const mk_influence *given, uint32_t given_count, mk_influence *out)
{
    uint32_t count = 0;
    double sum = 0;
    for (uint32_t i = 0; i < given_count; i++) {
        mesh->has_nan |= !isfinite(given[i].weight);
        if (given[i].weight > 0 && isfinite(given[i].weight)) {
            out[count++] = given[i];
            sum += given[i].weight;
        }
    }
    mesh->unnormalised_vertices += count > 0 && fabs(sum - 1) > WEIGHT_SUM_SLACK;
    // Weights that are already normalised keep their bits, so that finishing twice changes nothing.
    for (uint32_t i = 0; i < count && fabs(sum - 1) > 2e-7; i++)
        out[i].weight = (float)(out[i].weight / sum);
    sort_influences(out, count, by_joint);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (distinct > 0 && out[distinct - 1].joint == out[i].joint)
            out[distinct - 1].weight += out[i].weight;
        else
            out[distinct++] = out[i];
    }
    if (distinct > 0)
        mesh->joint_count = MK_MAX(mesh->joint_count, MK_MIN(out[distinct - 1].joint, MK_NONE - 1) + 1);
    sort_influences(out, distinct, heaviest_first);
    return distinct;
}

// Into new arrays, as the given ones may be borrowed.
static bool tidy_influences(mk_job *job, mk_mesh *mesh)
{
    mesh->joint_count = mesh->max_influences = 0;
    const uint32_t *given = mesh->influence_starts;
    if (!given)
        return true;
    uint32_t *starts = MK_NEW(job, &mesh->shared.pool, uint32_t, mesh->vertex_count + (size_t)1);
    mk_influence *tidy = MK_NEW_RAW(job, &mesh->shared.pool, mk_influence, given[mesh->vertex_count]);
    if (!starts || !tidy)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t count =
            tidy_vertex(mesh, mesh->influences + given[v], given[v + 1] - given[v], tidy + starts[v]);
        starts[v + 1] = starts[v] + count;
        mesh->max_influences = MK_MAX(mesh->max_influences, count);
    }
    mesh->influence_starts = mesh->max_influences > 0 ? starts : NULL;
    mesh->influences = mesh->max_influences > 0 ? tidy : NULL;
    return true;
}

static bool is_unit(mk_vec3 v)
{
    return fabsf(mk_dot(v, v) - 1) <= UNIT_SLACK;
}

static void tidy_directions(mk_mesh *mesh)
{
    for (uint32_t v = 0; mesh->normals && v < mesh->vertex_count; v++) {
        if (!is_unit(mesh->normals[v]))
            mesh->normals[v] = mk_normalise(mesh->normals[v]);
    }
    for (uint32_t v = 0; mesh->tangents && v < mesh->vertex_count; v++) {
        mk_vec4 *tangent = &mesh->tangents[v];
        if (!is_unit(mk_xyz(*tangent)) || fabsf(tangent->w) != 1) {
            mk_vec3 unit = mk_normalise_or(mk_xyz(*tangent), mk_v3(1, 0, 0));
            *tangent = (mk_vec4){unit.x, unit.y, unit.z, tangent->w < 0 ? -1.0f : 1.0f};
        }
    }
}

void mk_mesh_measure_radius(mk_mesh *mesh)
{
    mk_vec3 centre = mk_box_centre(mesh->bounds);
    float most = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        mk_vec3 arm = mk_sub(mesh->positions[v], centre);
        most = MK_MAX(mk_dot(arm, arm), most);
    }
    mesh->radius = sqrtf(most);
}

bool mk_mesh_finish(mk_job *job, mk_mesh *mesh)
{
    if (!mk_within_limit(job, MK_LIMIT_VERTICES, mesh->vertex_count) || !check_indices(job, mesh))
        return false;
    if (!mesh->vertex_points)
        mesh->point_count = mesh->vertex_count;
    mesh->has_nan = any_nan(mesh->positions, 3 * (size_t)mesh->vertex_count) ||
                    any_nan(mesh->velocities, 3 * (size_t)mesh->vertex_count) ||
                    any_nan(mesh->dual_quaternion_shares, mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        mesh->has_nan |=
            any_nan(mesh->attributes[i].values, (size_t)mesh->attributes[i].width * mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        if (!check_morph(job, mesh, &mesh->morphs[i]))
            return false;
    }
    tidy_directions(mesh);
    mesh->bounds = mk_box_of_points(mesh->positions, mesh->vertex_count);
    mk_mesh_measure_radius(mesh);
    return tidy_influences(job, mesh);
}

mk_mesh *mk_mesh_finished(mk_job *job, mk_mesh *mesh)
{
    if (mesh && !mk_job_failed(job) && mk_mesh_finish(job, mesh))
        return mesh;
    mk_mesh_release(mesh);
    return NULL;
}

uint32_t mk_mesh_triangle_count(const mk_mesh *mesh)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->submesh_count; i++)
        count += mesh->submeshes[i].topology == MK_TRIANGLES ? mesh->submeshes[i].count / 3 : 0;
    return count;
}

uint32_t mk_mesh_attribute_sets(const mk_mesh *mesh, mk_attribute_kind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        count += mesh->attributes[i].kind == kind;
    return count;
}

void mk_copy_colors(const mk_mesh *mesh, mk_vec4 *colors)
{
    const mk_attribute *own = mk_mesh_attribute(mesh, MK_ATTRIBUTE_COLOR, 0);
    if (own)
        memcpy(colors, own->values, mesh->vertex_count * sizeof *colors);
    for (uint32_t v = 0; !own && v < mesh->vertex_count; v++)
        colors[v] = (mk_vec4){1, 1, 1, 1};
}
