// The order of triangles, for a GPU's cache of shaded vertices. Playing a bake makes each vertex dear.
#ifndef MK_OPS_TRIANGLE_ORDER_H
#define MK_OPS_TRIANGLE_ORDER_H

#include "base/pool.h"

// Leaves a list alone if it is short, or in good order already. Each triangle keeps its winding.
bool mk_order_triangles(mk_job *job, uint32_t *indices, uint32_t index_count);

#endif
