// Poses the joined mesh for the simplifier, which knows only positions. It takes points with the very same
// position for the two sides of a seam, and moves those together or not at all.
//
// 1. Where the open borders of two instances meet in the default pose, their points are *stitched*. Instances
//    that are stitched together, however indirectly, are a group.
// 2. A straight limb or flat cloth would lose the very vertices that it needs to bend. So each group takes
// the
//    most bent of a few poses, of those that tear none of its stitches.
// 3. Each group moves to the origin, where floats are finest, and each instance a hair aside, so that two
// that
//    merely overlap are not taken for one. Then stitched points are given one position.
#include "ops/simplify/joined.h"

#include "base/hash.h"
#include "base/sets.h"
#include "eval/deform.h"

#include <stdlib.h>

enum {
    PROBED_POSES = 12,
    MOST_NEIGHBOURS = 256 // that a border point is compared with
};

// Shares of the scene's size.
static const float TOUCHING = 1e-5f, TORN = 1e-2f, HAIR = 4e-7f;

typedef struct poser {
    mk_job *job;
    mk_pool *pool;
    mk_joined *joined;
    const mk_deformer *deformer;
    mk_deform_space *space;
    mk_pose pose;
    mk_vertex_buffers buffers; // for any one instance
    mk_vec3 *posed;            // each point, in the last pose
    float size;
    uint32_t *stitches; // sets of points
    uint32_t *groups;   // sets of instances
    double *bending;    // of each instance in the last pose; then of each group
} poser;

static double bending_of(const mk_mesh *mesh, const mk_vertex_buffers *posed)
{
    double sum = 0;
    for (uint32_t i = 0; i + 1 < mesh->index_count; i += 3) {
        uint32_t a = mesh->indices[i], b = mesh->indices[i + 1];
        float turn = mesh->normals ? mk_distance(posed->normals[a], posed->normals[b]) : 0;
        sum += mk_distance(posed->positions[a], posed->positions[b]) * (0.01 + turn);
    }
    return isfinite(sum) ? sum : 0;
}

// Pose 0 is the default one.
static bool take_pose(poser *p, uint32_t number)
{
    const mk_joined *joined = p->joined;
    const mk_scene *scene = joined->scene;
    const mk_clip *clip =
        number > 0 ? scene->clips.items[(uint64_t)number * scene->clips.count / PROBED_POSES] : NULL;
    mk_pose_sample(&p->pose, clip, clip ? clip->duration * fmod(0.618 * number, 1) : 0);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_deform(p->deformer, p->space, &p->pose, i, 0, p->buffers);
        p->bending[i] = bending_of(mk_instance_mesh(scene, i), &p->buffers);
        for (uint32_t point = joined->first_points[i]; point < joined->first_points[i + 1]; point++) {
            mk_vec3 at = p->buffers.positions[joined->vertices[joined->about.items[point].first_corner]];
            p->posed[point] = mk_is_finite(at) ? at : mk_v3(0, 0, 0);
        }
    }
    return mk_progress(p->job, "simplifying", (double)number / PROBED_POSES);
}

// A flag for each point. A UV seam is no border.
static const bool *find_borders(const poser *p)
{
    const mk_joined *joined = p->joined;
    struct place {
        mk_vec3 position;
        uint32_t instance;
    } *places = MK_NEW(p->job, p->pool, struct place, joined->about.count);
    for (uint32_t i = 0; places && i < joined->about.count; i++)
        places[i] = (struct place){p->posed[i], joined->about.items[i].instance};
    const uint32_t *place =
        places ? mk_first_equal(p->job, p->pool, places, joined->about.count, sizeof *places) : NULL;
    uint32_t(*edges)[2] = place ? mk_alloc(p->job, p->pool, joined->corner_count, sizeof *edges) : NULL;
    for (uint32_t c = 0; edges && c < joined->corner_count; c++) {
        uint32_t from = place[joined->points[c]], to = place[joined->points[c - c % 3 + (c + 1) % 3]];
        edges[c][0] = MK_MIN(from, to);
        edges[c][1] = MK_MAX(from, to);
    }
    const uint32_t *first =
        edges ? mk_first_equal(p->job, p->pool, edges, joined->corner_count, sizeof *edges) : NULL;
    bool *shared = MK_NEW(p->job, p->pool, bool, joined->corner_count);
    bool *on_border = MK_NEW(p->job, p->pool, bool, joined->about.count);
    if (!first || !shared || !on_border)
        return NULL;
    for (uint32_t c = 0; c < joined->corner_count; c++)
        shared[first[c]] |= first[c] != c;
    for (uint32_t c = 0; c < joined->corner_count; c++) {
        if (!shared[first[c]])
            on_border[edges[c][0]] = on_border[edges[c][1]] = true;
    }
    for (uint32_t i = 0; i < joined->about.count; i++)
        on_border[i] = on_border[place[i]];
    return on_border;
}

typedef struct ranked {
    float along;
    uint32_t point;
} ranked;

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    return a->along != b->along ? (a->along < b->along ? -1 : 1)
                                : (a->point > b->point) - (a->point < b->point);
}

// Sorted along a direction that no model is built to, points that touch are near neighbours.
static bool stitch_borders(poser *p)
{
    const mk_joined *joined = p->joined;
    const bool *on_border = find_borders(p);
    ranked *order = MK_NEW(p->job, p->pool, ranked, joined->about.count);
    if (!on_border || !order)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < joined->about.count; i++) {
        if (on_border[i])
            order[count++] = (ranked){mk_dot(p->posed[i], mk_v3(0.4364f, 0.5455f, 0.7155f)), i};
    }
    qsort(order, count, sizeof *order, compare_ranked);
    float reach = TOUCHING * p->size;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = i + 1;
             k < MK_MIN(count, i + MOST_NEIGHBOURS) && order[k].along - order[i].along <= reach; k++) {
            uint32_t a = order[i].point, b = order[k].point;
            uint32_t one = joined->about.items[a].instance, other = joined->about.items[b].instance;
            if (one != other && mk_distance(p->posed[a], p->posed[b]) <= reach) {
                mk_join_sets(p->stitches, a, b);
                mk_join_sets(p->groups, one, other);
            }
        }
    }
    return true;
}

static uint32_t group_of(const poser *p, uint32_t point)
{
    return mk_first_of_set(p->groups, p->joined->about.items[point].instance);
}

static void keep_where_more_bent(poser *p, double *most)
{
    uint32_t instance_count = p->joined->scene->instances.count, point_count = p->joined->about.count;
    for (uint32_t i = 0; i < instance_count; i++) {
        if (mk_first_of_set(p->groups, i) != i)
            p->bending[mk_first_of_set(p->groups, i)] += p->bending[i];
    }
    for (uint32_t i = 0; i < point_count; i++) {
        if (mk_distance(p->posed[i], p->posed[mk_first_of_set(p->stitches, i)]) > TORN * p->size)
            p->bending[group_of(p, i)] = 0;
    }
    for (uint32_t i = 0; i < point_count; i++) {
        if (p->bending[group_of(p, i)] > 1.001 * most[group_of(p, i)])
            p->joined->positions.items[i] = p->posed[i];
    }
    for (uint32_t i = 0; i < instance_count; i++)
        most[i] = p->bending[i] > 1.001 * most[i] ? p->bending[i] : most[i];
}

static bool gather_at_origin(const poser *p)
{
    const mk_joined *joined = p->joined;
    mk_vec3 *positions = joined->positions.items;
    mk_box *bounds = MK_NEW(p->job, p->pool, mk_box, joined->scene->instances.count);
    if (!bounds)
        return false;
    for (uint32_t i = 0; i < joined->scene->instances.count; i++)
        bounds[i] = mk_box_empty();
    for (uint32_t i = 0; i < joined->about.count; i++)
        bounds[group_of(p, i)] = mk_box_include(bounds[group_of(p, i)], positions[i]);
    for (uint32_t i = 0; i < joined->about.count; i++) {
        const mk_box *box = &bounds[group_of(p, i)];
        uint32_t instance = joined->about.items[i].instance, stitch = mk_first_of_set(p->stitches, i);
        mk_vec3 aside =
            mk_v3((float)(instance & 31), (float)(instance >> 5 & 31), (float)(instance >> 10 & 31));
        positions[i] = stitch < i ? positions[stitch]
                                  : mk_add_scaled(mk_sub(positions[i], mk_box_centre(*box)), aside,
                                                  HAIR * mk_box_diagonal(*box));
    }
    return true;
}

static bool pose(poser *p, mk_pool *keep)
{
    mk_joined *joined = p->joined;
    const mk_scene *scene = joined->scene;
    double *most = MK_NEW(p->job, p->pool, double, scene->instances.count);
    if (!most || !take_pose(p, 0) ||
        !MK_EXTEND(p->job, keep, &joined->positions, p->posed, joined->about.count))
        return false;
    mk_box bounds = mk_box_empty();
    for (uint32_t i = 0; i < joined->about.count; i++)
        bounds = mk_box_include(bounds, p->posed[i]);
    p->size = mk_box_diagonal(bounds);
    if (scene->instances.count > 1 && !stitch_borders(p))
        return false;
    keep_where_more_bent(p, most);
    for (uint32_t number = 1; scene->clips.count > 0 && number < PROBED_POSES; number++) {
        if (!take_pose(p, number))
            return false;
        keep_where_more_bent(p, most);
    }
    return gather_at_origin(p);
}

bool mk_pose_joined(mk_job *job, mk_pool *pool, mk_joined *joined)
{
    const mk_scene *scene = joined->scene;
    uint32_t largest = 0;
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        largest = MK_MAX(largest, scene->meshes.items[i]->vertex_count);
    mk_pool scratch = mk_pool_make(job);
    poser p = {
        .job = job,
        .pool = &scratch,
        .joined = joined,
        .deformer = mk_deformer_create(job, &scratch, scene),
        .buffers = {MK_NEW(job, &scratch, mk_vec3, largest), MK_NEW(job, &scratch, mk_vec3, largest), NULL},
        .posed = MK_NEW(job, &scratch, mk_vec3, joined->about.count),
        .stitches = mk_sets_create(job, &scratch, joined->about.count),
        .groups = mk_sets_create(job, &scratch, scene->instances.count),
        .bending = MK_NEW(job, &scratch, double, scene->instances.count)};
    bool ok = !mk_job_failed(job) && (p.space = mk_deform_space_create(job, &scratch, p.deformer)) &&
              mk_pose_init(job, &scratch, &p.pose, scene) && pose(&p, pool);
    mk_pool_free(&scratch);
    return ok;
}
