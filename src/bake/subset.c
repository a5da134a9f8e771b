#include "bake/subset.h"

static const mk_slot_span *span_of(const mk_slots *slots, uint32_t slot)
{
    uint32_t low = 0, high = slots->span_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (slots->spans[middle].first <= slot)
            low = middle;
        else
            high = middle;
    }
    return &slots->spans[low];
}

// Leaves `of_vertex` unset.
static bool pick_slots(mk_job *job, mk_pool *pool, const mk_slots *all, const uint32_t *picks, uint32_t count,
                       mk_slots *picked)
{
    MK_ARRAY(mk_slot_span) spans = {0};
    uint32_t *vertices = MK_NEW_RAW(job, pool, uint32_t, count);
    for (uint32_t i = 0; vertices && i < count; i++) {
        const mk_slot_span *from = span_of(all, picks[i]);
        vertices[i] = from->vertices[picks[i] - from->first];
        if (spans.count && spans.items[spans.count - 1].instance == from->instance)
            spans.items[spans.count - 1].count++;
        else if (!MK_PUSH(job, pool, &spans, (mk_slot_span){from->instance, i, 1, vertices + i}))
            return false;
    }
    *picked = (mk_slots){.count = count, .spans = spans.items, .span_count = spans.count};
    return vertices != NULL;
}

bool mk_subset_of(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const bool *flags, mk_subset *subset)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < plan->slots.count; slot++)
        count += flags[slot];
    *subset = mk_all_slots(plan);
    if (count == plan->slots.count)
        return true;
    uint32_t *picks = MK_NEW(job, pool, uint32_t, count);
    mk_slots *slots = MK_NEW(job, pool, mk_slots, 1);
    for (uint32_t slot = 0, i = 0; picks && slot < plan->slots.count; slot++)
        if (flags[slot])
            picks[i++] = slot;
    if (!picks || !slots || !pick_slots(job, pool, &plan->slots, picks, count, slots))
        return false;
    *subset = (mk_subset){count, picks, mk_plan_sampler(job, pool, plan, slots)};
    return subset->sampler != NULL;
}

static const uint32_t *const *renumber_vertices(mk_job *job, const mk_bake_plan *plan, const uint32_t *order)
{
    const mk_scene *scene = plan->scene;
    uint32_t *places = MK_NEW(job, plan->pool, uint32_t, plan->slots.count);
    const uint32_t **of_vertex = MK_NEW(job, plan->pool, const uint32_t *, scene->instances.count);
    if (!places || !of_vertex)
        return NULL;
    for (uint32_t i = 0; i < plan->slots.count; i++)
        places[order[i]] = i;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const uint32_t *before = plan->slots.of_vertex[i];
        uint32_t count = before ? mk_instance_mesh(scene, i)->vertex_count : 0;
        uint32_t *after = MK_NEW(job, plan->pool, uint32_t, count);
        if (!after)
            return NULL;
        for (uint32_t v = 0; v < count; v++)
            after[v] = before[v] == MK_NONE ? MK_NONE : places[before[v]];
        of_vertex[i] = before ? after : NULL;
    }
    return of_vertex;
}

const mk_bake_plan *mk_reorder_slots(mk_job *job, const mk_bake_plan *plan, const uint32_t *order)
{
    mk_slots slots;
    if (!pick_slots(job, plan->pool, &plan->slots, order, plan->slots.count, &slots))
        return NULL;
    slots.of_vertex = renumber_vertices(job, plan, order);
    return slots.of_vertex ? mk_plan_with_slots(job, plan, &slots) : NULL;
}
