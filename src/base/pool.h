// All memory comes from pools. A pool frees its blocks together, so error paths need no bookkeeping.
// One thread uses a pool at a time. Failure records MK_ERROR_MEMORY in the job.
#ifndef MK_BASE_POOL_H
#define MK_BASE_POOL_H

#include "base/job.h"

#include <string.h>

typedef struct mk_pool {
    struct mk_block *blocks;
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block);
    void *user;
} mk_pool;

// An empty pool on the job's allocator. Pools may be moved by assignment.
mk_pool mk_pool_make(const mk_job *job);
// Frees every block; the pool stays usable. It may itself live in one of its blocks.
void mk_pool_free(mk_pool *pool);
// Moves all of `from`'s blocks into `to`.
void mk_pool_absorb(mk_pool *to, mk_pool *from);

// Zeroed, 16-byte aligned, and never NULL for a count of zero. count * size is checked.
void *mk_alloc(mk_job *job, mk_pool *pool, size_t count, size_t size);
// The same, not zeroed.
void *mk_alloc_raw(mk_job *job, mk_pool *pool, size_t count, size_t size);
void *mk_copy(mk_job *job, mk_pool *pool, const void *items, size_t count, size_t size);
// Frees one block early. NULL is fine.
void mk_free(mk_pool *pool, const void *block);

#define MK_NEW(job, pool, type, count) ((type *)mk_alloc(job, pool, count, sizeof(type)))
#define MK_NEW_RAW(job, pool, type, count) ((type *)mk_alloc_raw(job, pool, count, sizeof(type)))
#define MK_COPY(job, pool, type, items, count) ((type *)mk_copy(job, pool, items, count, sizeof(type)))

// A growing array. Zero is empty. It always grows in the same pool, and growth moves its items.
#define MK_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

// Past the last item. An empty array's items may be NULL, to which even 0 must not be added.
#define MK_END(array) ((array).count > 0 ? (array).items + (array).count : (array).items)

// `items_address` is the address of the array's pointer.
bool mk_array_grow(mk_job *job, mk_pool *pool, void *items_address, uint32_t count, uint32_t *capacity,
                   size_t extra, size_t size);

// Makes room for `extra` more items; false on failure.
#define MK_RESERVE(job, pool, array, extra)                                                                  \
    ((size_t)((array)->capacity - (array)->count) >= (size_t)(extra) ||                                      \
     mk_array_grow(job, pool, &(array)->items, (array)->count, &(array)->capacity, extra,                    \
                   sizeof(__typeof__(*(array)->items))))

// Appends a value; false on failure.
#define MK_PUSH(job, pool, array, ...)                                                                       \
    (MK_RESERVE(job, pool, array, 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

// Appends `extra` items; false on failure.
#define MK_EXTEND(job, pool, array, from, extra)                                                             \
    ((extra) == 0 ||                                                                                         \
     (MK_RESERVE(job, pool, array, extra) &&                                                                 \
      (memcpy((array)->items + (array)->count, from, (extra) * sizeof(__typeof__(*(array)->items))),         \
       (array)->count += (extra))))

// The head of an immutable, reference-counted object that lives in its own pool.
typedef struct mk_shared {
    mk_pool pool;
    atomic_uint references;
    MK_ARRAY(struct mk_shared *) borrowed;
    void (*finish)(struct mk_shared *shared); // releases what is not memory; may be NULL
} mk_shared;

// A zeroed object of `size` bytes that starts with an mk_shared, with one reference.
void *mk_shared_create(mk_job *job, size_t size);
void mk_shared_retain(const mk_shared *shared);
void mk_shared_release(const mk_shared *shared);
// Keeps `lender` alive as long as `borrower`, which may then point into it.
bool mk_shared_borrow(mk_job *job, mk_shared *borrower, const mk_shared *lender);

#endif
