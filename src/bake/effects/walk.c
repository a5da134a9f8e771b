// Workers sample a batch of frames, one each. The frames are then visited in order, as a particle's slot
// depends on the frame before. Both frames' particles are sorted by id, so one merge finds who lives on, who
// has died and who is new. A new one takes the lowest free slot, which keeps lists short.
#include "bake/effects/walk.h"

#include "base/parallel.h"

typedef struct frame_place {
    uint32_t clip, index;
} frame_place;

typedef struct walker {
    mk_job *job;
    const mk_effect_walk *walk;
    mk_effect_sampler **samplers;
    // A ring with one more than a batch, so that the frame before a batch is still there.
    mk_effect_sample *samples;
    frame_place *places;
    uint32_t ring, first;
} walker;

// A run's particles on one frame, and on the frame before, which has none at the start of a clip.
typedef struct generation {
    const mk_effect_list *before;
    mk_effect_list *now;
    mk_effect_list *slots;
} generation;

// Gives each survivor its old slot, and holds the slot of one that has died for this frame.
static void keep_slots(const generation *g)
{
    mk_particle *now = g->now->particles.items, *end = MK_END(g->now->particles);
    for (mk_particle *particle = now; particle < end; particle++)
        particle->slot = MK_NONE;
    for (uint32_t i = 0; i < g->before->particles.count; i++) {
        const mk_particle *old = &g->before->particles.items[i];
        while (now < end && mk_compare_particles(now, old) < 0)
            now++;
        mk_record *record = &g->slots->records.items[old->slot];
        if (now < end && mk_compare_particles(now, old) == 0) {
            *record = g->now->records.items[now->record];
            now++->slot = old->slot;
            continue;
        }
        *record = g->before->records.items[old->record];
        record->fields[MK_FIELD_POSITION] =
            mk_add(record->fields[MK_FIELD_POSITION], record->fields[MK_FIELD_MOTION]);
        record->fields[MK_FIELD_EXTRA].z = MK_DYING;
    }
}

static bool place_particles(mk_job *job, mk_pool *pool, const generation *g)
{
    uint32_t held = 0;
    for (uint32_t i = 0; i < g->before->particles.count; i++)
        held = MK_MAX(held, g->before->particles.items[i].slot + 1);
    size_t room = (size_t)held + g->now->particles.count;
    mk_record *records = MK_NEW(job, pool, mk_record, room);
    if (!records)
        return false;
    for (size_t slot = 0; slot < room; slot++)
        records[slot].fields[MK_FIELD_EXTRA].z = MK_VACANT;
    *g->slots = (mk_effect_list){.records = {.items = records}};
    keep_slots(g);
    uint32_t slot = 0;
    for (uint32_t i = 0; i < g->now->particles.count; i++) {
        mk_particle *particle = &g->now->particles.items[i];
        if (particle->slot != MK_NONE)
            continue;
        while (!mk_is_vacant(MK_EFFECT_SPRITE, &records[slot]))
            slot++;
        records[slot] = g->now->records.items[particle->record];
        particle->slot = slot++;
    }
    g->slots->records.count = MK_MAX(held, slot);
    return true;
}

// How far the blended particles are from a sample that lies between the two frames, at their edges.
static float particle_drift(const generation *g, const mk_effect_list *skipped, float blend)
{
    const mk_particle *truth = skipped->particles.items, *end = MK_END(skipped->particles);
    float drift = 0;
    for (uint32_t i = 0; i < g->before->particles.count; i++) {
        const mk_particle *old = &g->before->particles.items[i];
        while (truth < end && mk_compare_particles(truth, old) < 0)
            truth++;
        if (truth == end || mk_compare_particles(truth, old) != 0)
            continue;
        mk_record played = mk_blend_records(&g->before->records.items[old->record],
                                            &g->slots->records.items[old->slot], blend);
        drift = fmaxf(drift, mk_particle_distance(&played, &skipped->records.items[truth++->record]));
    }
    return drift;
}

static bool visit_frame(const walker *w, uint32_t at)
{
    static const mk_effect_list nothing = {0};
    const mk_effect_source *source = w->walk->source;
    mk_effect_sample *sample = &w->samples[at];
    const mk_effect_sample *before =
        w->places[at].index > 0 ? &w->samples[(at + w->ring - 1) % w->ring] : NULL;
    mk_effect_list *lists = MK_COPY(w->job, &sample->pool, mk_effect_list, sample->lists, source->list_count);
    if (!lists)
        return false;
    mk_effect_frame frame = {w->places[at].clip, w->places[at].index, lists, sample->drift,
                             sample->lost_blink};
    for (uint32_t run = source->lists[MK_EFFECT_REMESH]; run < source->materials.count; run++) {
        generation g = {before ? &before->lists[run] : &nothing, &sample->lists[run], &lists[run]};
        if (!place_particles(w->job, &sample->pool, &g))
            return false;
        if (before && before->skipped)
            frame.drift =
                fmaxf(frame.drift, particle_drift(&g, &before->skipped[run], before->skipped_blend));
    }
    return w->walk->visit(w->walk->argument, &frame);
}

static bool sample_frame(void *argument, uint32_t item, uint32_t worker)
{
    const walker *w = argument;
    uint32_t at = (w->first + item) % w->ring;
    return mk_sample_effects(w->job, w->samplers[worker], &w->walk->clips[w->places[at].clip],
                             w->places[at].index, w->walk->measure, &w->samples[at]);
}

static bool walk_batches(walker *w, uint32_t frames)
{
    frame_place next = {0};
    for (uint32_t done = 0, count; done < frames; done += count) {
        count = MK_MIN(frames - done, w->ring - 1);
        w->first = done % w->ring;
        for (uint32_t i = 0; i < count; i++) {
            if (next.index == w->walk->clips[next.clip].frame_count)
                next = (frame_place){next.clip + 1, 0};
            w->places[(w->first + i) % w->ring] = next;
            next.index++;
        }
        if (!mk_parallel_for(w->job, NULL, count, sample_frame, w))
            return false;
        for (uint32_t i = 0; i < count; i++)
            if (!visit_frame(w, (w->first + i) % w->ring))
                return false;
        if (!mk_progress(w->job, w->walk->stage, (double)(done + count) / frames))
            return false;
    }
    return true;
}

bool mk_walk_effects(mk_job *job, const mk_effect_walk *walk)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t frames = (uint32_t)mk_total_frames(walk->clips, walk->clip_count);
    uint32_t workers = mk_worker_count(job, frames);
    walker w = {.job = job,
                .walk = walk,
                .samplers = MK_NEW(job, &pool, mk_effect_sampler *, workers),
                .samples = MK_NEW(job, &pool, mk_effect_sample, workers + (size_t)1),
                .places = MK_NEW(job, &pool, frame_place, workers + (size_t)1),
                .ring = workers + 1};
    for (uint32_t i = 0; w.samples && i < w.ring; i++)
        w.samples[i].pool = mk_pool_make(job);
    for (uint32_t i = 0; w.samplers && i < workers; i++)
        w.samplers[i] = mk_effect_sampler_create(job, &pool, walk->source);
    bool ok = w.samplers && w.samples && w.places && !mk_job_failed(job) && walk_batches(&w, frames);
    for (uint32_t i = 0; w.samples && i < w.ring; i++)
        mk_pool_free(&w.samples[i].pool);
    mk_pool_free(&pool);
    return ok;
}
