// The corners at a point that share a normal form a fan. Each way of marking smoothness joins corners into
// fans, and a fan's normal is that of its faces, weighted by their angles so that triangulation does not
// matter.
#include "scene/smoothing.h"

#include "base/hash.h"
#include "base/sets.h"
#include "scene/triangulate.h"

#include <string.h>

typedef struct pair {
    uint32_t a, b;
} pair;

// `fans` is disjoint sets of the corners.
static bool join_by_groups(mk_job *job, mk_pool *pool, const mk_polygons *p, uint32_t *fans)
{
    uint32_t count = mk_corner_count(p);
    pair *keys = MK_NEW(job, pool, pair, count);
    if (!keys)
        return false;
    for (uint32_t face = 0; face < p->face_count; face++)
        for (uint32_t c = p->face_starts[face]; c < p->face_starts[face + 1]; c++)
            keys[c] = (pair){p->corner_points[c], p->face_smoothing_groups[face]};
    const uint32_t *first = mk_first_equal(job, pool, keys, count, sizeof *keys);
    for (uint32_t c = 0; first && c < count; c++)
        if (keys[c].b)
            fans[c] = first[c];
    return first != NULL;
}

static bool join_by_masks(mk_job *job, mk_pool *pool, const mk_polygons *p, uint32_t *fans)
{
    uint32_t *last_corners = MK_NEW_RAW(job, pool, uint32_t, p->point_count);
    if (!last_corners)
        return false;
    uint32_t used = 0;
    for (uint32_t face = 0; face < p->face_count; face++)
        used |= p->face_smoothing_masks[face];
    for (; used; used &= used - 1) {
        uint32_t bit = used & ~(used - 1);
        memset(last_corners, 0xff, p->point_count * sizeof *last_corners);
        for (uint32_t face = 0; face < p->face_count; face++) {
            if (!(p->face_smoothing_masks[face] & bit))
                continue;
            for (uint32_t c = p->face_starts[face]; c < p->face_starts[face + 1]; c++) {
                uint32_t *last = &last_corners[p->corner_points[c]];
                if (*last != MK_NONE)
                    mk_join_sets(fans, *last, c);
                *last = c;
            }
        }
    }
    return true;
}

static bool join_by_edges(mk_job *job, mk_pool *pool, const mk_polygons *p, uint32_t *fans)
{
    // Each corner's edge, as its points and as its corners, the lower point first.
    uint32_t count = mk_corner_count(p);
    pair *points = MK_NEW(job, pool, pair, count), *ends = MK_NEW(job, pool, pair, count);
    if (!points || !ends)
        return false;
    for (uint32_t face = 0; face < p->face_count; face++) {
        uint32_t start = p->face_starts[face], end = p->face_starts[face + 1];
        for (uint32_t c = start; c < end; c++) {
            uint32_t next = c + 1 < end ? c + 1 : start;
            ends[c] = p->corner_points[c] < p->corner_points[next] ? (pair){c, next} : (pair){next, c};
            points[c] = (pair){p->corner_points[ends[c].a], p->corner_points[ends[c].b]};
        }
    }
    const uint32_t *first = mk_first_equal(job, pool, points, count, sizeof *points);
    for (uint32_t c = 0; first && c < count; c++) {
        if (p->hard_edges[c] || p->hard_edges[first[c]])
            continue;
        mk_join_sets(fans, ends[c].a, ends[first[c]].a);
        mk_join_sets(fans, ends[c].b, ends[first[c]].b);
    }
    return first != NULL;
}

static uint32_t *find_fans(mk_job *job, mk_pool *pool, const mk_polygons *p)
{
    uint32_t count = mk_corner_count(p);
    uint32_t *fans = mk_sets_create(job, pool, count);
    if (!fans)
        return NULL;
    bool joined = p->hard_edges              ? join_by_edges(job, pool, p, fans)
                  : p->face_smoothing_masks  ? join_by_masks(job, pool, p, fans)
                  : p->face_smoothing_groups ? join_by_groups(job, pool, p, fans)
                                             : true;
    return joined ? fans : NULL;
}

static float inner_angle(mk_ring ring, uint32_t corner, mk_vec3 normal)
{
    const mk_vec3 none = {0, 0, 0};
    mk_vec3 at = mk_ring_point(ring, corner);
    mk_vec3 ahead = mk_normalise_or(mk_sub(mk_ring_point(ring, (corner + 1) % ring.count), at), none);
    mk_vec3 behind =
        mk_normalise_or(mk_sub(mk_ring_point(ring, (corner ? corner : ring.count) - 1), at), none);
    mk_vec3 turn = mk_cross(ahead, behind);
    double angle = mk_atan2((double)mk_length(turn), (double)mk_dot(ahead, behind));
    bool reflex = mk_dot(turn, normal) < 0 && ring.count > 3;
    return (float)(reflex ? 2 * MK_PI - angle : angle);
}

// Leaves each corner's face normal in `normals`, and each fan's total in `sums`.
static void sum_fans(const mk_polygons *p, uint32_t *fans, mk_vec3 *normals, mk_vec3 *sums)
{
    bool any_smooth = p->hard_edges || p->face_smoothing_masks || p->face_smoothing_groups;
    for (uint32_t face = 0; face < p->face_count; face++) {
        uint32_t start = p->face_starts[face];
        mk_ring ring = {p->points, p->corner_points + start, p->face_starts[face + 1] - start};
        if (ring.count < 3)
            continue;
        mk_vec3 normal = mk_ring_normal(ring);
        for (uint32_t i = 0; i < ring.count; i++) {
            normals[start + i] = normal;
            if (any_smooth) {
                mk_vec3 *sum = &sums[mk_first_of_set(fans, start + i)];
                *sum = mk_add_scaled(*sum, normal, inner_angle(ring, i, normal));
            }
        }
    }
}

static bool has_direction(const float *normal)
{
    if (!normal)
        return false;
    float size = fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]);
    return size > 0 && size <= FLT_MAX;
}

static bool all_given(const mk_polygons *p)
{
    for (uint32_t c = 0, count = mk_corner_count(p); c < count; c++)
        if (!has_direction(mk_corner_value(&p->normals, 3, c)))
            return false;
    return true;
}

static bool derive(mk_job *job, mk_pool *scratch, const mk_polygons *p, mk_vec3 *normals, uint32_t *indices)
{
    uint32_t count = mk_corner_count(p);
    uint32_t *fans = find_fans(job, scratch, p);
    mk_vec3 *sums = MK_NEW(job, scratch, mk_vec3, count);
    uint32_t *leaders = MK_NEW_RAW(job, scratch, uint32_t, count); // each fan's first corner to lack a normal
    if (!fans || !sums || !leaders)
        return false;
    memset(leaders, 0xff, count * sizeof *leaders);
    sum_fans(p, fans, normals, sums);
    for (uint32_t c = 0; c < count; c++) {
        const float *given = mk_corner_value(&p->normals, 3, c);
        if (has_direction(given)) {
            normals[c] = mk_v3(given[0], given[1], given[2]);
            indices[c] = c;
            continue;
        }
        uint32_t fan = mk_first_of_set(fans, c);
        // A corner on its own keeps its face's normal to the bit, so that coplanar faces can share vertices.
        if (leaders[fan] == MK_NONE) {
            leaders[fan] = c;
            normals[c] = mk_normalise(normals[c]);
        }
        if (fan != c || leaders[fan] != c)
            normals[leaders[fan]] = mk_normalise_or(sums[fan], normals[leaders[fan]]);
        indices[c] = leaders[fan];
    }
    return true;
}

bool mk_complete_normals(mk_job *job, mk_pool *pool, const mk_polygons *polygons, mk_corner_stream *normals)
{
    if (all_given(polygons)) {
        *normals = polygons->normals;
        return true;
    }
    uint32_t count = mk_corner_count(polygons);
    mk_vec3 *values = MK_NEW(job, pool, mk_vec3, count);
    uint32_t *indices = MK_NEW_RAW(job, pool, uint32_t, count);
    mk_pool scratch = mk_pool_make(job);
    bool derived = values && indices && derive(job, &scratch, polygons, values, indices);
    mk_pool_free(&scratch);
    *normals = (mk_corner_stream){(const float *)values, count, indices};
    return derived;
}
