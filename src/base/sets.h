// Disjoint sets of indices. Each links to an earlier one of its set, and the first to itself.
#ifndef MK_BASE_SETS_H
#define MK_BASE_SETS_H

#include "base/pool.h"

// Each index alone.
static inline uint32_t *mk_sets_create(mk_job *job, mk_pool *pool, uint32_t count)
{
    uint32_t *links = MK_NEW_RAW(job, pool, uint32_t, count);
    for (uint32_t i = 0; links && i < count; i++)
        links[i] = i;
    return links;
}

static inline uint32_t mk_first_of_set(uint32_t *links, uint32_t index)
{
    while (links[index] != index) {
        links[index] = links[links[index]];
        index = links[index];
    }
    return index;
}

static inline void mk_join_sets(uint32_t *links, uint32_t a, uint32_t b)
{
    a = mk_first_of_set(links, a);
    b = mk_first_of_set(links, b);
    links[MK_MAX(a, b)] = MK_MIN(a, b);
}

#endif
