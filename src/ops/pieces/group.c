// Bodies are proposed cheaply, and then proven by following them through every sample.
//
// 1. A *shell* is the points that faces join, those that are always in one place counting as one. That puts
//    triangle soup together again. A shell that proves soft may be a door on its hinge, or a flag on its
//    pole, so it is tried once more in the parts that faces alone join.
// 2. Rigid shells that move alike, though they do not touch, are one piece. The widest, whose rotation is the
//    surest, leads, and takes in those whose traces (follow.h) it predicts. It looks only among its
//    neighbours, in the order of a number that such shells share and in the mesh's own, so the work is
//    linear.
// 3. The first try allows for all the noise that a trace may gather. The shells of a piece that then proves
//    soft try again with less allowance, and after that they stay apart.
#include "ops/pieces/group.h"

#include "base/hash.h"
#include "base/sets.h"

#include <stdlib.h>

enum {
    FACE_POINTS = 4,    // a part with no more is taken for a single face
    MOST_MISSES = 16,   // in a row, before a leader stops looking in one direction
    MOST_LEVERAGE = 64, // of a leader's noise, at a distance
};

static uint32_t *new_labels(const mk_follower *f)
{
    uint32_t *labels = MK_NEW_RAW(f->job, f->pool, uint32_t, f->mesh->point_count);
    return labels ? memset(labels, 0xFF, f->mesh->point_count * sizeof *labels) : NULL;
}

static void label_points(uint32_t *labels, const mk_body *body, uint32_t label)
{
    for (uint32_t i = 0; i < body->shape.points.count; i++)
        labels[body->shape.points.items[i]] = label;
}

uint32_t *mk_bodies_of_points(const mk_follower *f, mk_bodies bodies)
{
    uint32_t *labels = new_labels(f);
    for (uint32_t b = 0; labels && b < bodies.count; b++)
        label_points(labels, &bodies.items[b], b);
    return labels;
}

// A point whose link is MK_NONE is in no set yet.
static void unite(uint32_t *links, uint32_t a, uint32_t b)
{
    links[a] = MK_MIN(links[a], a);
    links[b] = MK_MIN(links[b], b);
    mk_join_sets(links, a, b);
}

// Every point then links to the first of its set.
static void flatten(uint32_t *links, uint32_t count)
{
    for (uint32_t p = 0; p < count; p++)
        links[p] = links[p] == MK_NONE ? MK_NONE : links[links[p]];
}

// A lone point is always rigid, and no cheaper as a node, so those that are drawn as points join nothing.
static uint32_t *join_by_faces(const mk_follower *f)
{
    const mk_mesh *mesh = f->mesh;
    uint32_t *links = new_labels(f);
    for (uint32_t s = 0; links && s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        const uint32_t *indices = mesh->indices + submesh->first;
        uint32_t corners = submesh->topology == MK_TRIANGLES ? 3 : 2;
        for (uint32_t i = 0; submesh->topology != MK_POINTS && i < submesh->count; i++)
            if (i % corners > 0)
                unite(links, mk_mesh_point(mesh, indices[i - 1]), mk_mesh_point(mesh, indices[i]));
    }
    if (links)
        flatten(links, mesh->point_count);
    return links;
}

static uint32_t *join_by_paths(const mk_follower *f, const uint32_t *by_faces, uint64_t *hashes)
{
    uint32_t count = f->mesh->point_count;
    for (uint32_t p = 0; p < count; p++)
        hashes[p] = by_faces[p] == MK_NONE ? p : hashes[p];
    const uint32_t *twins = mk_first_equal(f->job, f->pool, hashes, count, sizeof *hashes);
    uint32_t *links = twins ? MK_COPY(f->job, f->pool, uint32_t, by_faces, count) : NULL;
    for (uint32_t p = 0; links && p < count; p++)
        if (links[p] != MK_NONE && links[twins[p]] != MK_NONE)
            unite(links, p, twins[p]);
    if (links)
        flatten(links, count);
    return links;
}

// A body for each label, which is below the number of points, in the order of their first points.
static bool gather_bodies(const mk_follower *f, const uint32_t *labels, mk_bodies *bodies)
{
    uint32_t count = f->mesh->point_count, labelled = 0;
    uint32_t *sizes = MK_NEW(f->job, f->pool, uint32_t, count), *ends = new_labels(f);
    *bodies = (mk_bodies){0};
    if (!sizes || !ends)
        return false;
    for (uint32_t p = 0; p < count; p++) {
        bodies->count += labels[p] != MK_NONE && sizes[labels[p]]++ == 0;
        labelled += labels[p] != MK_NONE;
    }
    uint32_t *points = MK_NEW_RAW(f->job, f->pool, uint32_t, labelled);
    bodies->items = MK_NEW(f->job, f->pool, mk_body, bodies->count);
    if (!points || !bodies->items)
        return false;
    for (uint32_t p = 0, made = 0, used = 0; p < count; p++) {
        uint32_t label = labels[p];
        if (label == MK_NONE)
            continue;
        if (ends[label] == MK_NONE) {
            bodies->items[made++].shape.points = (mk_point_set){points + used, sizes[label]};
            ends[label] = used;
            used += sizes[label];
        }
        points[ends[label]++] = p;
    }
    mk_free(f->pool, sizes);
    mk_free(f->pool, ends);
    return true;
}

static int by_first_point(const void *one, const void *other)
{
    uint32_t a = ((const mk_body *)one)->shape.points.items[0];
    uint32_t b = ((const mk_body *)other)->shape.points.items[0];
    return (a > b) - (a < b);
}

// Those of two lists that are not soft.
static bool keep_rigid(const mk_follower *f, mk_bodies first, mk_bodies second, mk_bodies *rigid)
{
    *rigid = (mk_bodies){MK_NEW_RAW(f->job, f->pool, mk_body, (size_t)first.count + second.count), 0};
    if (!rigid->items)
        return false;
    for (uint32_t i = 0; i < first.count + second.count; i++) {
        const mk_body *body = i < first.count ? &first.items[i] : &second.items[i - first.count];
        if (!body->soft)
            rigid->items[rigid->count++] = *body;
    }
    qsort(rigid->items, rigid->count, sizeof(mk_body), by_first_point);
    return true;
}

static bool try_shells(mk_follower *f, const uint32_t *labels, mk_bodies *shells)
{
    return gather_bodies(f, labels, shells) && mk_settle_bodies(f, *shells) &&
           mk_follow_bodies(f, *shells, true);
}

static bool has_parts(const mk_body *shell, const uint32_t *by_faces)
{
    mk_point_set points = shell->shape.points;
    for (uint32_t i = 1; i < points.count; i++)
        if (by_faces[points.items[i]] != by_faces[points.items[0]])
            return true;
    return false;
}

// Many faces of a soft surface keep their shape, or nearly, and are no pieces for that.
static bool leave_faces_of_soft_shells(const mk_follower *f, const uint32_t *by_paths, mk_bodies parts)
{
    bool *bends = MK_NEW(f->job, f->pool, bool, f->mesh->point_count);
    for (const mk_body *part = parts.items; bends && part != MK_END(parts); part++)
        bends[by_paths[part->shape.points.items[0]]] |= part->soft;
    for (mk_body *part = parts.items; bends && part != MK_END(parts); part++)
        part->soft |= part->shape.points.count <= FACE_POINTS && bends[by_paths[part->shape.points.items[0]]];
    return bends != NULL;
}

static bool find_shells(mk_follower *f, const mk_trace **traces, mk_bodies *shells)
{
    mk_trace *sums = MK_NEW(f->job, f->pool, mk_trace, f->mesh->point_count);
    uint64_t *hashes = MK_NEW(f->job, f->pool, uint64_t, f->mesh->point_count);
    uint32_t *by_faces = join_by_faces(f);
    *traces = sums;
    const uint32_t *by_paths = sums && hashes && by_faces && mk_trace_points(f, sums, hashes)
                                   ? join_by_paths(f, by_faces, hashes)
                                   : NULL;
    mk_bodies whole, parts;
    if (!by_paths || !try_shells(f, by_paths, &whole))
        return false;
    for (const mk_body *shell = whole.items; shell != MK_END(whole); shell++)
        if (!shell->soft || !has_parts(shell, by_faces))
            label_points(by_faces, shell, MK_NONE);
    return try_shells(f, by_faces, &parts) && leave_faces_of_soft_shells(f, by_paths, parts) &&
           keep_rigid(f, whole, parts, shells);
}

bool mk_find_rigid_shells(mk_follower *f, mk_bodies *shells)
{
    const mk_trace *traces;
    return find_shells(f, &traces, shells);
}

typedef struct ranked {
    double key;
    uint32_t shell;
} ranked;

static int by_key(const void *one, const void *other)
{
    const ranked *a = one, *b = other;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->shell > b->shell) - (a->shell < b->shell);
}

typedef struct candidate {
    mk_trace at_pivot;
    uint32_t rank;   // by motion
    uint32_t leader; // MK_NONE while it is free
    bool leads_others;
} candidate;

typedef struct merger {
    mk_follower *follower;
    const mk_trace *traces;
    mk_bodies shells; // those that have gone into a piece are marked soft
    candidate *candidates;
    ranked *by_motion, *by_width;
    bool lenient;
} merger;

// The trace of a point that rests at `rest` and moves with the shell.
static mk_trace predict(const merger *m, uint32_t shell, mk_vec3 rest)
{
    const mk_body *body = &m->shells.items[shell];
    mk_vec3 arm = mk_sub(rest, body->shape.pivot);
    mk_trace trace = m->candidates[shell].at_pivot;
    for (int i = 0; i < 3; i++)
        trace.axis[i] += body->slopes[0].axis[i] * arm.x + body->slopes[1].axis[i] * arm.y +
                         body->slopes[2].axis[i] * arm.z;
    return trace;
}

static void rank_shell(merger *m, uint32_t shell)
{
    const mk_rigid_shape *shape = &m->shells.items[shell].shape;
    mk_trace mean = {0};
    for (uint32_t i = 0; i < shape->points.count; i++) {
        uint32_t p = shape->points.items[i];
        mk_trace from_pivot = predict(m, shell, shape->rest[p]);
        for (int k = 0; k < 3; k++)
            mean.axis[k] += (m->traces[p].axis[k] - from_pivot.axis[k]) / shape->points.count;
    }
    m->candidates[shell].at_pivot = mean;
    // A point and a direction that no symmetry of the model is likely to share.
    mk_box box = m->follower->bounds;
    mk_trace shared =
        predict(m, shell, mk_add(box.min, mk_mul(mk_sub(box.max, box.min), mk_v3(0.43f, 0.59f, 0.37f))));
    m->by_motion[shell] =
        (ranked){0.53 * shared.axis[0] + 0.71 * shared.axis[1] + 0.47 * shared.axis[2], shell};
    m->by_width[shell] = (ranked){-shape->width, shell};
}

static bool moves_with(const merger *m, uint32_t leader, uint32_t shell)
{
    const mk_body *a = &m->shells.items[leader], *b = &m->shells.items[shell];
    if (a->reference != b->reference)
        return false;
    double noise_a = a->error + a->rounding, noise_b = b->error + b->rounding, allowed = noise_a + noise_b;
    if (m->lenient) {
        double distance = mk_distance(a->shape.pivot, b->shape.pivot) + b->shape.radius;
        double leverage =
            distance < MOST_LEVERAGE * a->shape.width ? distance / a->shape.width : MOST_LEVERAGE;
        allowed = (allowed + leverage * noise_a) * sqrt(m->follower->sample_count);
    }
    for (uint32_t i = 0; i < b->shape.points.count; i++) {
        uint32_t p = b->shape.points.items[i];
        mk_trace predicted = predict(m, leader, b->shape.rest[p]);
        for (int k = 0; k < 3; k++)
            if (!(fabs(predicted.axis[k] - m->traces[p].axis[k]) <= 2 * allowed))
                return false;
    }
    return true;
}

static bool take(merger *m, uint32_t leader, int64_t shell)
{
    if (shell < 0 || shell >= m->shells.count || m->candidates[shell].leader != MK_NONE ||
        m->shells.items[shell].soft || !moves_with(m, leader, (uint32_t)shell))
        return false;
    m->candidates[shell].leader = leader;
    m->candidates[leader].leads_others = true;
    return true;
}

// A sliver's own rotation is too unsure to rank it, but the faces beside it in the mesh are found.
static void take_run(merger *m, uint32_t leader, uint32_t shell)
{
    if (!take(m, leader, shell))
        return;
    for (int step = -1; step <= 1; step += 2)
        for (int64_t next = (int64_t)shell + step; take(m, leader, next);)
            next += step;
}

// Looks one way from the leader's place in an order; NULL is the shells' own.
static void take_neighbours(merger *m, uint32_t leader, const ranked *order, int step)
{
    int64_t at = order ? m->candidates[leader].rank : leader;
    for (uint32_t misses = 0; misses < MOST_MISSES && (at += step) >= 0 && at < m->shells.count;) {
        uint32_t shell = order ? order[at].shell : (uint32_t)at;
        take_run(m, leader, shell);
        misses = m->candidates[shell].leader == leader ? 0 : misses + 1;
    }
}

// For each point of a shell that has company, its leader.
static uint32_t *propose_pieces(merger *m)
{
    for (uint32_t i = 0; i < m->shells.count; i++) {
        uint32_t leader = m->by_width[i].shell;
        if (m->candidates[leader].leader != MK_NONE || m->shells.items[leader].soft)
            continue;
        m->candidates[leader].leader = leader;
        for (int step = -1; step <= 1; step += 2) {
            take_neighbours(m, leader, m->by_motion, step);
            take_neighbours(m, leader, NULL, step);
        }
    }
    uint32_t *labels = new_labels(m->follower);
    for (uint32_t shell = 0; labels && shell < m->shells.count; shell++) {
        uint32_t leader = m->candidates[shell].leader;
        if (leader != MK_NONE && m->candidates[leader].leads_others)
            label_points(labels, &m->shells.items[shell], leader);
    }
    return labels;
}

static bool merge_shells(merger *m, mk_bodies *pieces)
{
    mk_follower *f = m->follower;
    for (uint32_t shell = 0; shell < m->shells.count; shell++) {
        m->candidates[shell].leader = MK_NONE;
        m->candidates[shell].leads_others = false;
    }
    const uint32_t *labels = propose_pieces(m);
    if (!labels || !gather_bodies(f, labels, pieces))
        return false;
    for (mk_body *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        piece->shape = mk_describe_shape(piece->shape.points, f->rest);
    const uint32_t *owners = mk_follow_bodies(f, *pieces, false) ? mk_bodies_of_points(f, *pieces) : NULL;
    for (mk_body *shell = m->shells.items; owners && shell != MK_END(m->shells); shell++) {
        uint32_t owner = owners[shell->shape.points.items[0]];
        shell->soft |= owner != MK_NONE && !pieces->items[owner].soft;
    }
    return owners != NULL;
}

bool mk_group_pieces(mk_follower *f, mk_bodies *pieces)
{
    merger m = {.follower = f, .lenient = true};
    if (!find_shells(f, &m.traces, &m.shells))
        return false;
    uint32_t count = m.shells.count;
    m.candidates = MK_NEW(f->job, f->pool, candidate, count);
    m.by_motion = MK_NEW(f->job, f->pool, ranked, count);
    m.by_width = MK_NEW(f->job, f->pool, ranked, count);
    if (!m.candidates || !m.by_motion || !m.by_width)
        return false;
    for (uint32_t shell = 0; shell < count; shell++)
        rank_shell(&m, shell);
    qsort(m.by_motion, count, sizeof(ranked), by_key);
    qsort(m.by_width, count, sizeof(ranked), by_key);
    for (uint32_t rank = 0; rank < count; rank++)
        m.candidates[m.by_motion[rank].shell].rank = rank;
    mk_bodies first, second, merged;
    if (!merge_shells(&m, &first))
        return false;
    m.lenient = false;
    return merge_shells(&m, &second) && keep_rigid(f, first, second, &merged) &&
           keep_rigid(f, merged, m.shells, pieces);
}
