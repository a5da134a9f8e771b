#include "ops/triangle_order.h"

#include <meshoptimizer.h>

enum {
    CACHED_VERTICES = 16,
    FEWEST_INDICES = 3 * 512 // fewer are shaded in an instant in any order
};

// Shaded vertices for each one that there is. Meshes seldom get below it.
static const float GOOD_ENOUGH = 1.25f;

bool mk_order_triangles(mk_job *job, uint32_t *indices, uint32_t index_count)
{
    if (index_count < FEWEST_INDICES)
        return true;
    // The work is in proportion to the range of the vertices, too.
    uint32_t lowest = MK_NONE, highest = 0;
    for (uint32_t i = 0; i < index_count; i++) {
        lowest = MK_MIN(lowest, indices[i]);
        highest = MK_MAX(highest, indices[i]);
    }
    mk_pool pool = mk_pool_make(job);
    uint32_t *own = MK_NEW_RAW(job, &pool, uint32_t, index_count);
    if (!own)
        return false;
    for (uint32_t i = 0; i < index_count; i++)
        own[i] = indices[i] - lowest;
    size_t range = (size_t)highest - lowest + 1;
    if (meshopt_analyzeVertexCache(own, index_count, range, CACHED_VERTICES, 0, 0).atvr > GOOD_ENOUGH) {
        meshopt_optimizeVertexCacheFifo(indices, own, index_count, range, CACHED_VERTICES);
        for (uint32_t i = 0; i < index_count; i++)
            indices[i] += lowest;
    }
    mk_pool_free(&pool);
    return true;
}
