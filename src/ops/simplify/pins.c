// The simplifier measures error across a surface, and hardly along it, so a blade or a thin rod can shrink to
// nothing at little cost. Each connected piece is therefore pinned at both ends of its length, its width and
// its thickness. A pin is one more position that no triangle uses: the simplifier cannot make sense of such a
// seam, and leaves the points there alone.
#include "ops/simplify/joined.h"

#include "base/hash.h"
#include "base/sets.h"

typedef struct piece {
    mk_vec3 origin;
    mk_vec3 axes[3]; // those found so far; the rest are zero
    mk_vec3 furthest;
    uint32_t ends[2]; // points
} piece;

// From the piece's origin, without what its axes account for.
static mk_vec3 offset_in(const piece *own, mk_vec3 position)
{
    mk_vec3 offset = mk_sub(position, own->origin);
    for (int i = 0; i < 3; i++)
        offset = mk_add_scaled(offset, own->axes[i], -mk_dot(offset, own->axes[i]));
    return offset;
}

// `owners` has each point's piece. A piece's next axis points to its furthest point.
static bool pin_ends(mk_job *job, mk_pool *pool, mk_joined *joined, const uint32_t *owners, piece *pieces,
                     uint32_t piece_count, int axis)
{
    const mk_vec3 *positions = joined->positions.items;
    for (uint32_t i = 0; i < joined->about.count; i++) {
        piece *own = &pieces[owners[i]];
        mk_vec3 offset = offset_in(own, positions[i]);
        if (mk_dot(offset, offset) > mk_dot(own->furthest, own->furthest))
            own->furthest = offset;
    }
    for (uint32_t i = 0; i < joined->about.count; i++) {
        piece *own = &pieces[owners[i]];
        if (mk_dot(mk_sub(positions[i], positions[own->ends[0]]), own->furthest) < 0)
            own->ends[0] = i;
        if (mk_dot(mk_sub(positions[i], positions[own->ends[1]]), own->furthest) > 0)
            own->ends[1] = i;
    }
    if (!MK_RESERVE(job, pool, &joined->positions, 2 * (size_t)piece_count))
        return false;
    for (piece *own = pieces; own < pieces + piece_count; own++) {
        for (int end = 0; end < 2; end++)
            joined->positions.items[joined->positions.count++] = joined->positions.items[own->ends[end]];
        own->axes[axis] = mk_normalise_or(own->furthest, mk_v3(0, 0, 0));
        own->furthest = mk_v3(0, 0, 0);
    }
    return true;
}

bool mk_pin_pieces(mk_job *job, mk_pool *pool, mk_joined *joined)
{
    mk_pool scratch = mk_pool_make(job);
    uint32_t count = joined->about.count;
    // A point at the place of an earlier one is in its set already.
    uint32_t *sets = mk_first_equal(job, &scratch, joined->positions.items, count, sizeof(mk_vec3));
    uint32_t *owners = MK_NEW(job, &scratch, uint32_t, count);
    MK_ARRAY(piece) pieces = {0};
    bool ok = sets && owners;
    for (uint32_t c = 0; ok && c < joined->corner_count; c++)
        mk_join_sets(sets, joined->points[c], joined->points[c - c % 3]);
    for (uint32_t i = 0; ok && i < count; i++) {
        uint32_t first = mk_first_of_set(sets, i);
        owners[i] = first == i ? pieces.count : owners[first];
        ok = first != i ||
             MK_PUSH(job, &scratch, &pieces, (piece){.origin = joined->positions.items[i], .ends = {i, i}});
    }
    for (int axis = 0; ok && pieces.count > 0 && axis < 3; axis++)
        ok = pin_ends(job, pool, joined, owners, pieces.items, pieces.count, axis);
    mk_pool_free(&scratch);
    return ok;
}
