#include "dress/facet_tree.h"

#include "eval/deform.h"

#include <stdlib.h>

enum {
    LEAF_FACETS = 4,
    MAX_DEPTH = 40,
};

typedef struct mk_facet_range {
    mk_box box;
    uint32_t begin, end;
} facet_range;

mk_vertex_buffers *mk_pose_vertices(mk_job *job, mk_pool *pool, const mk_rig *rig)
{
    const mk_scene *scene = rig->scene;
    mk_vertex_buffers *posed = MK_NEW(job, pool, mk_vertex_buffers, scene->instances.count);
    const mk_deformer *deformer = mk_deformer_create(job, pool, scene);
    mk_deform_space *space = deformer ? mk_deform_space_create(job, pool, deformer) : NULL;
    mk_pose pose;
    if (!posed || !space || !mk_pose_init(job, pool, &pose, scene))
        return NULL;
    for (uint32_t i = 0; i < rig->count; i++)
        pose.worlds[i] = rig->bones[i].frame;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        posed[i].positions = MK_NEW(job, pool, mk_vec3, mk_instance_mesh(scene, i)->vertex_count);
        posed[i].normals = MK_NEW(job, pool, mk_vec3, mk_instance_mesh(scene, i)->vertex_count);
        if (!posed[i].positions || !posed[i].normals)
            return NULL;
        mk_deform(deformer, space, &pose, i, 0, posed[i]);
    }
    return posed;
}

bool mk_facet_tree_add(mk_job *job, mk_pool *pool, mk_facet_tree *surface, const mk_scene *scene,
                       uint32_t instance, uint32_t submesh, const mk_vec3 *positions)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    mk_submesh run = mesh->submeshes[submesh];
    for (uint32_t i = run.first; run.topology == MK_TRIANGLES && i < run.first + run.count; i += 3) {
        mk_facet facet = {.instance = instance, .first_index = i};
        bool finite = true;
        for (uint32_t k = 0; k < 3; k++) {
            facet.corners[k] = positions[mesh->indices[i + k]];
            finite &= mk_is_finite(facet.corners[k]);
        }
        if (finite && !MK_PUSH(job, pool, &surface->facets, facet))
            return false;
    }
    return true;
}

static int compare_facets(const void *first, const void *second)
{
    const mk_facet *a = first, *b = second;
    if (a->sort_key != b->sort_key)
        return a->sort_key < b->sort_key ? -1 : 1;
    if (a->instance != b->instance)
        return a->instance < b->instance ? -1 : 1;
    return (a->first_index > b->first_index) - (a->first_index < b->first_index);
}

static void sort_along_longest_side(mk_facet *facets, uint32_t count, mk_box box)
{
    mk_vec3 size = mk_sub(box.max, box.min);
    unsigned axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    for (mk_facet *f = facets; f < facets + count; f++)
        f->sort_key = mk_axis(mk_box_centre(mk_box_of_points(f->corners, 3)), axis);
    qsort(facets, count, sizeof *facets, compare_facets);
}

bool mk_facet_tree_finish(mk_job *job, mk_pool *pool, mk_facet_tree *surface)
{
    surface->first_leaf = 1;
    while (surface->first_leaf < surface->facets.count / LEAF_FACETS)
        surface->first_leaf *= 2;
    facet_range *ranges = MK_NEW(job, pool, facet_range, 2 * (size_t)surface->first_leaf);
    if (!ranges)
        return false;
    ranges[1].end = surface->facets.count;
    for (uint32_t i = 1; i < 2 * surface->first_leaf; i++) {
        facet_range *range = &ranges[i];
        range->box = mk_box_empty();
        for (uint32_t k = range->begin; k < range->end; k++)
            range->box = mk_box_union(range->box, mk_box_of_points(surface->facets.items[k].corners, 3));
        if (i >= surface->first_leaf)
            continue;
        sort_along_longest_side(surface->facets.items + range->begin, range->end - range->begin, range->box);
        uint32_t middle = range->begin + (range->end - range->begin) / 2;
        ranges[2 * (size_t)i] = (facet_range){.begin = range->begin, .end = middle};
        ranges[2 * (size_t)i + 1] = (facet_range){.begin = middle, .end = range->end};
    }
    surface->ranges = ranges;
    surface->bounds = ranges[1].box;
    return true;
}

// A search for the nearest point has no direction.
typedef struct probe {
    mk_vec3 origin;
    const mk_vec3 *direction;
} probe;

static float distance_to_box(const probe *p, const mk_box *box)
{
    if (!p->direction) {
        mk_vec3 inside = {MK_MAX(box->min.x, MK_MIN(p->origin.x, box->max.x)),
                          MK_MAX(box->min.y, MK_MIN(p->origin.y, box->max.y)),
                          MK_MAX(box->min.z, MK_MIN(p->origin.z, box->max.z))};
        return mk_distance(inside, p->origin);
    }
    float enter = 0, leave = FLT_MAX;
    for (unsigned axis = 0; axis < 3; axis++) {
        float speed = mk_axis(*p->direction, axis), start = mk_axis(p->origin, axis);
        float pace = 1 / (fabsf(speed) < 1e-20f ? 1e-20f : speed);
        float a = (mk_axis(box->min, axis) - start) * pace, b = (mk_axis(box->max, axis) - start) * pace;
        enter = MK_MAX(enter, MK_MIN(a, b));
        leave = MK_MIN(leave, MK_MAX(a, b));
    }
    return enter <= leave * 1.0001f ? enter : FLT_MAX;
}

// Where the line through `origin` meets the facet's plane; FLT_MAX away if that is outside the facet.
static mk_contact pierce(const mk_facet *facet, mk_vec3 origin, mk_vec3 direction)
{
    mk_vec3 first = mk_sub(facet->corners[1], facet->corners[0]),
            second = mk_sub(facet->corners[2], facet->corners[0]);
    mk_vec3 offset = mk_sub(origin, facet->corners[0]);
    mk_vec3 across = mk_cross(direction, second), along = mk_cross(offset, first);
    float volume = mk_dot(first, across);
    if (volume == 0)
        return (mk_contact){.distance = FLT_MAX};
    float u = mk_dot(offset, across) / volume, v = mk_dot(direction, along) / volume;
    // The margin keeps a ray from slipping between two facets.
    bool inside = u >= -1e-4f && v >= -1e-4f && u + v <= 1 + 1e-4f;
    return (mk_contact){facet, inside ? mk_dot(second, along) / volume : FLT_MAX, {1 - u - v, u, v}};
}

static mk_contact nearest_on(const mk_facet *facet, mk_vec3 point)
{
    const mk_vec3 *c = facet->corners;
    mk_contact best = pierce(facet, point, mk_normalise(mk_cross(mk_sub(c[1], c[0]), mk_sub(c[2], c[0]))));
    best.distance = fabsf(best.distance);
    if (best.distance < FLT_MAX)
        return best;
    best.distance = FLT_MAX;
    for (int k = 0; k < 3; k++) {
        mk_vec3 edge = mk_sub(c[(k + 1) % 3], c[k]);
        float t = fmaxf(0, fminf(1, mk_dot(mk_sub(point, c[k]), edge) / fmaxf(mk_dot(edge, edge), FLT_MIN)));
        float distance = mk_distance(point, mk_add_scaled(c[k], edge, t)), shares[3] = {0};
        shares[k] = 1 - t;
        shares[(k + 1) % 3] = t;
        if (distance < best.distance)
            best = (mk_contact){facet, distance, {shares[0], shares[1], shares[2]}};
    }
    return best;
}

static mk_contact search(const mk_facet_tree *surface, const probe *p, float reach)
{
    mk_contact best = {.distance = reach};
    struct pending {
        uint32_t range;
        float distance;
    } stack[MAX_DEPTH] = {{1, 0}};
    for (uint32_t stacked = 1; stacked > 0;) {
        struct pending at = stack[--stacked];
        if (!(at.distance < best.distance))
            continue;
        if (at.range < surface->first_leaf) {
            struct pending a = {2 * at.range, 0}, b = {2 * at.range + 1, 0};
            a.distance = distance_to_box(p, &surface->ranges[a.range].box);
            b.distance = distance_to_box(p, &surface->ranges[b.range].box);
            stack[stacked++] = a.distance < b.distance ? b : a;
            stack[stacked++] = a.distance < b.distance ? a : b;
            continue;
        }
        for (uint32_t i = surface->ranges[at.range].begin; i < surface->ranges[at.range].end; i++) {
            const mk_facet *facet = &surface->facets.items[i];
            mk_contact contact =
                p->direction ? pierce(facet, p->origin, *p->direction) : nearest_on(facet, p->origin);
            if (contact.distance >= 0 && contact.distance < best.distance)
                best = contact;
        }
    }
    return best;
}

mk_contact mk_facet_tree_nearest(const mk_facet_tree *surface, mk_vec3 point)
{
    return search(surface, &(probe){point, NULL}, FLT_MAX);
}

mk_contact mk_facet_tree_cast(const mk_facet_tree *surface, mk_vec3 origin, mk_vec3 direction, float reach)
{
    return search(surface, &(probe){origin, &direction}, reach);
}
