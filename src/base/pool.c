#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

// Each block is its own allocation, so that sanitizers see every overrun.
typedef struct mk_block {
    _Alignas(16) struct mk_block *next;
    struct mk_block *previous;
} mk_block;

mk_pool mk_pool_make(const mk_job *job)
{
    return (mk_pool){NULL, job->context.allocate, job->context.release, job->context.user};
}

static void release_block(const mk_pool *pool, mk_block *block)
{
    if (pool->release)
        pool->release(pool->user, block);
    else
        free(block);
}

void mk_pool_free(mk_pool *pool)
{
    mk_pool doomed = *pool;
    pool->blocks = NULL;
    while (doomed.blocks) {
        mk_block *block = doomed.blocks;
        doomed.blocks = block->next;
        release_block(&doomed, block);
    }
}

void mk_pool_absorb(mk_pool *to, mk_pool *from)
{
    mk_block *last = from->blocks;
    if (!last)
        return;
    while (last->next)
        last = last->next;
    last->next = to->blocks;
    if (to->blocks)
        to->blocks->previous = last;
    to->blocks = from->blocks;
    from->blocks = NULL;
}

static void *allocate(mk_job *job, mk_pool *pool, size_t count, size_t size, bool zeroed)
{
    mk_block *block = NULL;
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2) {
        bytes += sizeof *block;
        if (!pool->allocate) {
            block = zeroed ? calloc(1, bytes) : malloc(bytes);
        } else {
            block = pool->allocate(pool->user, bytes);
            if (block && zeroed)
                memset(block, 0, bytes);
        }
    }
    if (!block) {
        mk_record_error(job, MK_ERROR_MEMORY, NULL, "out of memory (%.0f bytes wanted)",
                        (double)count * (double)size);
        return NULL;
    }
    *block = (mk_block){pool->blocks, NULL};
    if (pool->blocks)
        pool->blocks->previous = block;
    pool->blocks = block;
    return block + 1;
}

void *mk_alloc(mk_job *job, mk_pool *pool, size_t count, size_t size)
{
    return allocate(job, pool, count, size, true);
}

void *mk_alloc_raw(mk_job *job, mk_pool *pool, size_t count, size_t size)
{
    return allocate(job, pool, count, size, false);
}

void *mk_copy(mk_job *job, mk_pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = mk_alloc_raw(job, pool, count, size);
    if (copy && count > 0 && size > 0)
        memcpy(copy, items, count * size);
    return copy;
}

void mk_free(mk_pool *pool, const void *block)
{
    if (!block)
        return;
    mk_block *header = (mk_block *)block - 1;
    if (header->next)
        header->next->previous = header->previous;
    if (header->previous)
        header->previous->next = header->next;
    else
        pool->blocks = header->next;
    release_block(pool, header);
}

bool mk_array_grow(mk_job *job, mk_pool *pool, void *items_address, uint32_t count, uint32_t *capacity,
                   size_t extra, size_t size)
{
    const size_t most = MK_NONE - 1;
    if (extra > most - count)
        return mk_fail(job, MK_ERROR_LIMIT, "more than %zu items of one kind", most);
    size_t wanted = MK_MAX(count + extra, MK_MIN(2 * (size_t)*capacity + 8, most));
    void *items;
    void *grown = mk_alloc_raw(job, pool, wanted, size);
    if (!grown)
        return false;
    memcpy(&items, items_address, sizeof items);
    if (count > 0)
        memcpy(grown, items, count * size);
    // With no capacity, the items are not the array's to free.
    if (*capacity > 0)
        mk_free(pool, items);
    memcpy(items_address, &grown, sizeof grown);
    *capacity = (uint32_t)wanted;
    return true;
}

void *mk_shared_create(mk_job *job, size_t size)
{
    mk_pool pool = mk_pool_make(job);
    mk_shared *shared = mk_alloc(job, &pool, 1, size);
    if (shared) {
        shared->pool = pool;
        atomic_init(&shared->references, 1);
    }
    return shared;
}

void mk_shared_retain(const mk_shared *shared)
{
    if (shared)
        atomic_fetch_add(&((mk_shared *)shared)->references, 1);
}

void mk_shared_release(const mk_shared *shared)
{
    // Chains of derived objects grow through the first lender, so that one is followed without recursion.
    mk_shared *object = (mk_shared *)shared;
    while (object && atomic_fetch_sub(&object->references, 1) == 1) {
        if (object->finish)
            object->finish(object);
        mk_shared *first = object->borrowed.count > 0 ? object->borrowed.items[0] : NULL;
        for (uint32_t i = 1; i < object->borrowed.count; i++)
            mk_shared_release(object->borrowed.items[i]);
        mk_pool_free(&object->pool);
        object = first;
    }
}

bool mk_shared_borrow(mk_job *job, mk_shared *borrower, const mk_shared *lender)
{
    if (!MK_PUSH(job, &borrower->pool, &borrower->borrowed, (mk_shared *)lender))
        return false;
    mk_shared_retain(lender);
    return true;
}
