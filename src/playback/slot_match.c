// A vertex's candidates are the slots that start within reach of it. To find them, the slots are sorted by
// their height along one oblique direction, and only a thin band of that order is scanned. Many may start at
// one place (a seam, closed lips, a part scaled to nothing), so they are ranked by how near their signatures
// are to the vertex's, and the best dozen that move differently are kept. Comparing whole clips (compare.c)
// decides among those.
#include "playback/slot_match.h"

#include <stdlib.h>

enum {
    MOST_CANDIDATES = 12
};

typedef struct ranked {
    float rank;
    uint32_t index;
} ranked;

// Along a direction that no modeller lines vertices up across.
static float height_of(mk_vec3 point)
{
    return mk_dot(point, mk_v3(0.4815f, 0.7071f, 0.5178f));
}

static int by_rank(const void *one, const void *other)
{
    const ranked *a = one, *b = other;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->index > b->index) - (a->index < b->index);
}

static uint32_t first_from(const ranked *sorted, uint32_t count, float rank)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (sorted[middle].rank < rank)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Keeps the nearest few, and one only of those that move exactly alike.
static uint32_t add_candidate(const mk_signatures *source, ranked *best, uint32_t count, ranked candidate)
{
    if (count == MOST_CANDIDATES && !(candidate.rank < best[count - 1].rank))
        return count;
    for (uint32_t i = 0; i < count; i++)
        if (mk_equal(source->places[best[i].index], source->places[candidate.index]) &&
            mk_equal(source->directions[best[i].index], source->directions[candidate.index]))
            return count;
    uint32_t at = MK_MIN(count, MOST_CANDIDATES - 1);
    for (; at > 0 && best[at - 1].rank > candidate.rank; at--)
        best[at] = best[at - 1];
    best[at] = candidate;
    return MK_MIN(count + 1, MOST_CANDIDATES);
}

bool mk_match_slots(mk_job *job, mk_pool *pool, const mk_signatures *baked, const mk_signatures *source,
                    float reach, float size, mk_slot_matches *matches)
{
    MK_ARRAY(uint32_t) candidates = {0};
    ranked *sorted = MK_NEW(job, pool, ranked, source->count);
    matches->starts = MK_NEW(job, pool, uint32_t, (size_t)baked->count + 1);
    if (!sorted || !matches->starts)
        return false;
    for (uint32_t i = 0; i < source->count; i++)
        sorted[i] = (ranked){height_of(source->first[i]), i};
    qsort(sorted, source->count, sizeof *sorted, by_rank);
    for (uint32_t v = 0; v < baked->count; v++) {
        ranked best[MOST_CANDIDATES];
        uint32_t count = 0;
        float height = height_of(baked->first[v]);
        for (uint32_t i = first_from(sorted, source->count, height - 2 * reach);
             i < source->count && sorted[i].rank <= height + 2 * reach; i++) {
            uint32_t slot = sorted[i].index;
            if (mk_distance(source->first[slot], baked->first[v]) > reach)
                continue;
            float rank = mk_distance(source->places[slot], baked->places[v]) +
                         0.01f * size * mk_distance(source->directions[slot], baked->directions[v]);
            count = add_candidate(source, best, count, (ranked){rank, slot});
        }
        if (!MK_RESERVE(job, pool, &candidates, count) ||
            (v % 256 == 0 && !mk_progress(job, "pairing vertices", (double)v / baked->count)))
            return false;
        for (uint32_t i = 0; i < count; i++)
            candidates.items[candidates.count++] = best[i].index;
        matches->starts[v + 1] = candidates.count;
    }
    matches->candidates = candidates.items;
    return true;
}
