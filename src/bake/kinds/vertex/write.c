// Vertex mode's writer, which measures as it goes. A task takes a few frames, and carries one tile of slots
// through them all: sample, pack, and keep what a decoder would read. That is compared with the source on
// each frame and, blended, halfway to the frame before. So the error costs one more sample a frame, and no
// second pass. Workers keep only maxima, so the result does not depend on their number.
#include "bake/kinds/vertex/vertex.h"

#include "bake/extent.h"
#include "bake/timeline.h"

// Each tile of the mesh is taken through this many frames while it is in the cache.
enum {
    FRAMES_AT_ONCE = 4
};

static bool plan_textures(mk_job *job, const mk_bake_plan *plan, mk_precision precision, mk_box offset_range,
                          mk_page_set *set, mk_manifest *manifest)
{
    *set = (mk_page_set){.frames_at_once = FRAMES_AT_ONCE};
    if (!mk_add_channels(job, plan, plan->slots.count, precision, &plan->from_gltf, offset_range, set))
        return false;
    manifest->width = set->textures[MK_BAKED_POSITION].grid.width;
    manifest->rows_per_frame = set->textures[MK_BAKED_POSITION].grid.rows_per_frame;
    return mk_plan_pages(job, plan, set, manifest);
}

bool mk_plan_vertex_bake(mk_job *job, const mk_bake_plan *plan, const mk_design *design,
                         mk_manifest *manifest)
{
    mk_page_set set;
    return plan_textures(job, plan, design->precision, (mk_box){0}, &set, manifest);
}

// What one worker has seen of one clip.
typedef struct tally {
    mk_extent bounds;
    float squared_error;
} tally;

// One time's walk over the tiles.
typedef struct moment {
    mk_sample_space *space;
    float blend; // halfway to a frame, playback's share of it: a half, or under a step 0 or 1
} moment;

typedef struct frame_worker {
    moment frames[FRAMES_AT_ONCE];
    mk_planes decoded[2]; // a tile's positions at even and at odd frames
    tally *tallies;
    // For measuring: the frame before these, and the times halfway to each.
    moment before, halfway[FRAMES_AT_ONCE];
    float *slot_errors; // squared; NULL if nothing is measured
} frame_worker;

typedef struct vertex_baker {
    mk_job *job;
    const mk_bake_plan *plan;
    bool measures;
    mk_page_set set;
    frame_worker *workers;
    uint32_t worker_count;
} vertex_baker;

static mk_texels offsets_of(const mk_bake_plan *plan, const mk_tile *tile, mk_planes decoded)
{
    return (mk_texels){tile->surface.position, mk_planes_from(plan->first.position, tile->first), decoded,
                       tile->count};
}

static void measure_tile(const vertex_baker *baker, const frame_worker *own, const mk_tile *tile, mk_planes a,
                         mk_planes b, tally *seen)
{
    float squared = baker->plan->kernels->track_error(a, b, tile->surface.position, tile->count,
                                                      own->slot_errors + tile->first);
    seen->squared_error = MK_MAX(seen->squared_error, squared);
}

static bool refuse_tile(const vertex_baker *baker, const mk_manifest_clip *clip, const mk_texels *texels)
{
    mk_extent extent = mk_extent_empty();
    mk_extent_include(&extent, baker->plan->kernels, texels->values, texels->origin, texels->count);
    if (!mk_extent_is_finite(&extent) ||
        baker->set.textures[MK_BAKED_POSITION].packing.precision != MK_PRECISION_HALF)
        return mk_fail_not_finite(baker->job, clip);
    return mk_bad_input(
        baker->job,
        "clip '%s' moves a vertex further than half precision can hold (%g m); use --precision "
        "float or split16, or --scale or --unit if the model is not meant to be that large",
        clip->name, 65504 / fabsf(baker->set.textures[MK_BAKED_POSITION].packing.gains[0]));
}

static bool put_tile(const vertex_baker *baker, const mk_frame *frame, const frame_worker *own,
                     const mk_tile *tile, tally *seen)
{
    const mk_bake_plan *plan = baker->plan;
    mk_texels offsets = offsets_of(plan, tile, own->decoded[frame->index % 2]);
    mk_frame_put(frame, MK_BAKED_POSITION, tile->first, &offsets);
    mk_extent_include(&seen->bounds, plan->kernels, offsets.decoded, (mk_planes){0}, tile->count);
    if (!mk_extent_is_finite(&seen->bounds))
        return refuse_tile(baker, &plan->clips[frame->clip], &offsets);
    if (own->slot_errors)
        measure_tile(baker, own, tile, offsets.decoded, offsets.decoded, seen);
    for (uint32_t t = MK_BAKED_POSITION + 1; t < baker->set.count; t++)
        mk_frame_put(frame, t, tile->first,
                     &(mk_texels){.values = mk_channel_planes(&tile->surface, baker->set.textures[t].kind),
                                  .count = tile->count});
    return true;
}

static void begin_halfway(moment *halfway, const mk_manifest_clip *clip, uint32_t to_frame)
{
    double time = (mk_frame_time(clip, to_frame - 1) + mk_frame_time(clip, to_frame)) / 2;
    // A jump may fall exactly halfway, where rounding would decide which side each of the two shows.
    double margin = mk_time_margin(clip->start + time);
    if (mk_cursor_at(clip, time + margin).blend - mk_cursor_at(clip, time - margin).blend == 1)
        time += 3 * margin;
    halfway->blend = clip->step_count > 0 ? mk_cursor_at(clip, time).blend : 0.5f;
    mk_sample_begin(halfway->space, clip->source_clip, clip->start + time, false);
}

static void begin_moments(frame_worker *own, const mk_manifest_clip *clip, const mk_frame *first)
{
    if (own->slot_errors && first->index > 0)
        mk_sample_begin(own->before.space, clip->source_clip,
                        clip->start + mk_frame_time(clip, first->index - 1), false);
    for (uint32_t k = 0; k < first->count; k++) {
        uint32_t index = first->index + k;
        mk_sample_begin(own->frames[k].space, clip->source_clip, clip->start + mk_frame_time(clip, index),
                        true);
        if (own->slot_errors && index > 0)
            begin_halfway(&own->halfway[k], clip, index);
    }
}

// Takes the next tile through all the frames. False after the last tile, or on failure.
static bool bake_tile(const vertex_baker *baker, const mk_frame *first, const frame_worker *own, tally *seen)
{
    mk_tile tile;
    // Another task stores the frame before, so it is decoded again here.
    if (own->slot_errors && first->index > 0 && mk_sample_next(own->before.space, &tile)) {
        mk_texels offsets = offsets_of(baker->plan, &tile, own->decoded[(first->index - 1) % 2]);
        mk_round_trip(&baker->set.textures[MK_BAKED_POSITION].packing, baker->plan->kernels, &offsets);
    }
    for (uint32_t k = 0; k < first->count; k++) {
        mk_frame frame = mk_frame_after(first, k);
        if (!mk_sample_next(own->frames[k].space, &tile) || !put_tile(baker, &frame, own, &tile, seen))
            return false;
        const moment *halfway = &own->halfway[k];
        if (!own->slot_errors || frame.index == 0 || !mk_sample_next(halfway->space, &tile))
            continue;
        mk_planes previous = own->decoded[(frame.index - 1) % 2];
        mk_planes current = own->decoded[frame.index % 2];
        measure_tile(baker, own, &tile, halfway->blend == 1 ? current : previous,
                     halfway->blend == 0 ? previous : current, seen);
    }
    return true;
}

static bool bake_frames(void *argument, const mk_frame *first)
{
    const vertex_baker *baker = argument;
    const mk_manifest_clip *clip = &baker->plan->clips[first->clip];
    frame_worker *own = &baker->workers[first->worker];
    tally seen = own->tallies[first->clip];
    begin_moments(own, clip, first);
    while (bake_tile(baker, first, own, &seen)) {
    }
    own->tallies[first->clip] = seen;
    return !mk_job_failed(baker->job) &&
           (isfinite(seen.squared_error) || mk_fail_not_finite(baker->job, clip));
}

static bool frame_worker_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, bool measures,
                              frame_worker *own)
{
    for (size_t k = 0; k < FRAMES_AT_ONCE; k++) {
        own->frames[k].space = mk_sample_space_create(job, pool, plan->sampler);
        own->halfway[k].space = measures ? mk_sample_space_create(job, pool, plan->sampler) : NULL;
    }
    if (measures) {
        own->before.space = mk_sample_space_create(job, pool, plan->sampler);
        own->slot_errors = MK_NEW(job, pool, float, (size_t)plan->slots.count + MK_KERNEL_SLACK);
    }
    own->tallies = MK_NEW(job, pool, tally, plan->clip_count);
    for (uint32_t c = 0; own->tallies && c < plan->clip_count; c++)
        own->tallies[c].bounds = mk_extent_empty();
    return !mk_job_failed(job) && mk_planes_init(job, pool, &own->decoded[0], MK_TILE) &&
           mk_planes_init(job, pool, &own->decoded[1], MK_TILE);
}

static bool sum_up(const vertex_baker *baker, mk_manifest_clip *clips, mk_written *written)
{
    const mk_bake_plan *plan = baker->plan;
    for (uint32_t c = 0; c < plan->clip_count; c++) {
        tally all = {mk_extent_empty(), 0};
        for (uint32_t w = 0; w < baker->worker_count; w++) {
            mk_extent_merge(&all.bounds, &baker->workers[w].tallies[c].bounds);
            all.squared_error = MK_MAX(all.squared_error, baker->workers[w].tallies[c].squared_error);
        }
        clips[c].bounds = mk_affine_box(&plan->from_gltf, mk_extent_box(&all.bounds));
        if (baker->measures)
            clips[c].max_error = sqrtf(all.squared_error);
    }
    if (!baker->measures)
        return true;
    float *errors = MK_NEW(baker->job, plan->pool, float, plan->slots.count);
    for (uint32_t slot = 0; errors && slot < plan->slots.count; slot++) {
        float squared = 0;
        for (uint32_t w = 0; w < baker->worker_count; w++)
            squared = MK_MAX(squared, baker->workers[w].slot_errors[slot]);
        errors[slot] = sqrtf(squared);
    }
    written->slot_errors = errors;
    return errors != NULL;
}

bool mk_write_vertex_bake(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                          bool find_errors, mk_manifest *manifest, mk_written *written)
{
    vertex_baker baker = {.job = job, .plan = plan, .measures = find_errors};
    mk_box range = {0};
    if ((mk_is_quantised(design->precision) && !mk_offset_range(job, plan, &range)) ||
        !plan_textures(job, plan, design->precision, range, &baker.set, manifest))
        return false;
    mk_pool pool = mk_pool_make(job);
    baker.worker_count = mk_page_workers(job, plan, manifest, &baker.set);
    baker.workers = MK_NEW(job, &pool, frame_worker, baker.worker_count);
    bool ok = baker.workers != NULL;
    for (uint32_t w = 0; ok && w < baker.worker_count; w++)
        ok = frame_worker_init(job, &pool, plan, find_errors, &baker.workers[w]);
    ok = ok && mk_write_pages(job, output, plan, manifest, &baker.set, bake_frames, &baker) &&
         sum_up(&baker, manifest->clips, written);
    mk_pool_free(&pool);
    return ok;
}
