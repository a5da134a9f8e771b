#include "bake/kinds/bone/fitted.h"

#include "base/parallel.h"

enum {
    // Weights are learnt from about this many positions, which bounds the time of a round.
    LEARNT_POSITIONS = 1 << 19,
    FEWEST_LEARNT_FRAMES = 16,
    MOST_LEARNT_FRAMES = 256,
    FOLLOWED_FRAMES = 32, // at a time
};

// Frames are counted over all clips here, with no gaps.
static uint32_t clip_of(const mk_bake_plan *plan, uint32_t *frame)
{
    uint32_t clip = 0;
    while (*frame >= plan->clips[clip].frame_count)
        *frame -= plan->clips[clip++].frame_count;
    return clip;
}

typedef struct loader {
    const mk_bone_fit *fitting;
    mk_fitter *fitter;
    uint32_t frames[MOST_LEARNT_FRAMES];
    mk_sample_space **spaces;
} loader;

static bool load_frame(void *argument, uint32_t item, uint32_t worker)
{
    const loader *load = argument;
    const mk_bake_plan *plan = load->fitting->plan;
    uint32_t frame = load->frames[item];
    const mk_manifest_clip *clip = &plan->clips[clip_of(plan, &frame)];
    mk_sample_begin(load->spaces[worker], clip->source_clip, clip->start + mk_frame_time(clip, frame), true);
    for (mk_tile tile; mk_sample_next(load->spaces[worker], &tile);) {
        for (uint32_t i = 0; i < tile.count; i++) {
            mk_vec3 normal = {0, 0, 0};
            if (tile.surface.normal.axis[0])
                normal = mk_scale(mk_in_bake_space(plan, tile.surface.normal, i), 1 / mk_bake_unit(plan));
            mk_fitter_set(load->fitter, item, tile.first + i,
                          mk_in_bake_space(plan, tile.surface.position, i), normal);
        }
    }
    return true;
}

static bool loader_init(mk_job *job, mk_pool *pool, const mk_bone_fit *fitting, uint32_t frames, loader *load)
{
    uint32_t workers = mk_worker_count(job, frames);
    load->fitting = fitting;
    load->spaces = MK_NEW(job, pool, mk_sample_space *, workers);
    for (uint32_t w = 0; load->spaces && w < workers; w++)
        load->spaces[w] = mk_sample_space_create(job, pool, fitting->subset.sampler);
    return !mk_job_failed(job);
}

// Where index i of `from` evenly spread things falls among `to` of them.
static double respread(uint32_t i, uint32_t from, uint32_t to)
{
    return from > 1 ? (double)i * (to - 1) / (from - 1) : 0;
}

bool mk_fitting_begin(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *base,
                      const bool *flags, uint32_t most_bones, mk_bone_fit *fitting)
{
    *fitting =
        (mk_bone_fit){.plan = plan, .base = base, .flags = flags, .frames = (uint32_t)plan->frame_count};
    if (!mk_subset_of(job, pool, plan, flags, &fitting->subset))
        return false;
    uint32_t points = fitting->subset.count;
    uint32_t affordable = MK_MIN(MK_MAX(LEARNT_POSITIONS / points, FEWEST_LEARNT_FRAMES), MOST_LEARNT_FRAMES);
    uint32_t whole_blocks = (affordable + MK_FIT_BLOCK - 1) / MK_FIT_BLOCK * MK_FIT_BLOCK;
    uint32_t count = fitting->learnt_frames = MK_MIN(fitting->frames, whole_blocks);
    fitting->fitter = mk_fitter_create(job, pool, plan->kernels, points, count, MK_MIN(most_bones, points));
    loader load = {.fitter = fitting->fitter};
    for (uint32_t i = 0; i < count; i++)
        load.frames[i] = (uint32_t)lround(respread(i, count, fitting->frames));
    return fitting->fitter && loader_init(job, pool, fitting, count, &load) &&
           mk_parallel_for(job, "fitting bones", count, load_frame, &load);
}

// Each of the base's bones and then each of the fitter's, to its number in the new rig, or MK_NONE.
static uint32_t *number_bones(mk_job *job, mk_pool *pool, const mk_bone_fit *fitting, mk_baked_rig *rig)
{
    const mk_binding *base = &fitting->base->binding;
    const mk_fit_point *points = mk_fitter_points(fitting->fitter);
    uint32_t total = base->bone_count + mk_fitter_bone_count(fitting->fitter);
    uint32_t *numbers = MK_NEW(job, pool, uint32_t, total);
    if (!numbers)
        return NULL;
    for (uint32_t slot = 0; slot < base->slot_count; slot++)
        for (uint32_t i = base->starts[slot]; !fitting->flags[slot] && i < base->starts[slot + 1]; i++)
            numbers[base->influences[i].joint] = true;
    for (uint32_t p = 0; p < fitting->subset.count; p++)
        for (uint32_t i = 0; i < points[p].count; i++)
            numbers[base->bone_count + points[p].bones[i]] = true;
    for (uint32_t bone = 0; bone < total; bone++) {
        rig->own_count += numbers[bone] && bone < base->bone_count;
        numbers[bone] = numbers[bone] ? rig->binding.bone_count++ : MK_NONE;
    }
    return numbers;
}

static void bind_slots(const mk_bone_fit *fitting, const uint32_t *numbers, float *masses,
                       mk_binding *binding)
{
    const mk_binding *base = &fitting->base->binding;
    const mk_fit_point *point = mk_fitter_points(fitting->fitter);
    mk_influence *out = binding->influences;
    for (uint32_t slot = 0; slot < base->slot_count; slot++) {
        if (fitting->flags[slot]) {
            binding->rest[slot] = point->rest;
            if (binding->normals)
                binding->normals[slot] = point->normal;
            for (uint32_t i = 0; i < point->count; i++) {
                uint32_t bone = numbers[base->bone_count + point->bones[i]];
                *out++ = (mk_influence){bone, point->weights[i]};
                masses[bone] += point->weights[i];
                binding->pivots[bone] =
                    mk_lerp(binding->pivots[bone], point->rest, point->weights[i] / masses[bone]);
            }
            point++;
        } else {
            for (uint32_t i = base->starts[slot]; i < base->starts[slot + 1]; i++)
                *out++ = (mk_influence){numbers[base->influences[i].joint], base->influences[i].weight};
        }
        binding->starts[slot + 1] = (uint32_t)(out - binding->influences);
    }
}

static bool build_binding(mk_job *job, mk_pool *pool, const mk_bone_fit *fitting, const uint32_t *numbers,
                          mk_baked_rig *rig)
{
    const mk_binding *base = &fitting->base->binding;
    mk_binding *binding = &rig->binding;
    size_t slots = binding->slot_count = base->slot_count;
    binding->pivots = MK_NEW(job, pool, mk_vec3, binding->bone_count);
    binding->rest = MK_COPY(job, pool, mk_vec3, base->rest, slots);
    binding->normals = base->normals ? MK_COPY(job, pool, mk_vec3, base->normals, slots) : NULL;
    binding->tangents = base->tangents ? MK_COPY(job, pool, mk_vec3, base->tangents, slots) : NULL;
    binding->starts = MK_NEW(job, pool, uint32_t, slots + 1);
    binding->influences = MK_NEW(job, pool, mk_influence,
                                 base->starts[slots] + (size_t)fitting->subset.count * MK_FIT_INFLUENCES);
    float *masses = MK_NEW(job, pool, float, binding->bone_count);
    mk_own_bone *own = MK_NEW(job, pool, mk_own_bone, rig->own_count);
    bool *soft = MK_NEW(job, pool, bool, slots);
    if (mk_job_failed(job))
        return false;
    for (uint32_t bone = 0; bone < base->bone_count; bone++) {
        if (numbers[bone] != MK_NONE) {
            own[numbers[bone]] = fitting->base->own[bone];
            binding->pivots[numbers[bone]] = base->pivots[bone];
        }
    }
    for (size_t slot = 0; slot < slots; slot++)
        soft[slot] = fitting->flags[slot] || fitting->base->soft[slot];
    rig->own = own;
    rig->soft = soft;
    bind_slots(fitting, numbers, masses, binding);
    return true;
}

static void copy_frame(const mk_fitter *fitter, uint32_t frame, const uint32_t *numbers, mk_rigid **to)
{
    for (uint32_t bone = 0; bone < mk_fitter_bone_count(fitter); bone++)
        if (numbers[bone] != MK_NONE)
            *(*to)++ = mk_fitter_bone(fitter, frame, bone);
}

static bool solve_every_frame(mk_job *job, mk_pool *scratch, const mk_bone_fit *fitting,
                              const uint32_t *numbers, mk_rigid *to)
{
    if (fitting->learnt_frames == fitting->frames) {
        for (uint32_t frame = 0; frame < fitting->frames; frame++)
            copy_frame(fitting->fitter, frame, numbers, &to);
        return true;
    }
    loader load = {.fitter = mk_fitter_create(job, scratch, fitting->plan->kernels, fitting->subset.count,
                                              FOLLOWED_FRAMES, mk_fitter_bone_count(fitting->fitter))};
    if (!load.fitter || !loader_init(job, scratch, fitting, FOLLOWED_FRAMES, &load))
        return false;
    for (uint32_t first = 0; first < fitting->frames; first += FOLLOWED_FRAMES) {
        double similar[FOLLOWED_FRAMES];
        for (uint32_t i = 0; i < FOLLOWED_FRAMES; i++) {
            load.frames[i] = MK_MIN(first + i, fitting->frames - 1);
            similar[i] = respread(load.frames[i], fitting->frames, fitting->learnt_frames);
        }
        if (!mk_progress(job, "fitting bones", (double)first / fitting->frames) ||
            !mk_parallel_for(job, NULL, FOLLOWED_FRAMES, load_frame, &load) ||
            !mk_fitter_follow(job, load.fitter, fitting->fitter, similar))
            return false;
        for (uint32_t i = 0; i < FOLLOWED_FRAMES && first + i < fitting->frames; i++)
            copy_frame(load.fitter, i, numbers, &to);
    }
    return true;
}

static bool build_rig(mk_job *job, mk_pool *pool, mk_pool *scratch, const mk_bone_fit *fitting,
                      mk_baked_rig *rig)
{
    const mk_bake_plan *plan = fitting->plan;
    const uint32_t *numbers = number_bones(job, scratch, fitting, rig);
    if (!numbers || !build_binding(job, pool, fitting, numbers, rig))
        return false;
    size_t count = rig->binding.bone_count - rig->own_count;
    mk_rigid *bones = MK_NEW_RAW(job, pool, mk_rigid, count * fitting->frames);
    const mk_rigid **of_clip = MK_NEW(job, pool, const mk_rigid *, plan->clip_count);
    rig->fitted_clips = MK_COPY(job, pool, mk_manifest_clip, plan->clips, plan->clip_count);
    if (mk_job_failed(job) ||
        !solve_every_frame(job, scratch, fitting, numbers + fitting->base->binding.bone_count, bones))
        return false;
    for (uint32_t c = 0; c < plan->clip_count; c++) {
        of_clip[c] = bones;
        bones += count * plan->clips[c].frame_count;
    }
    rig->fitted = of_clip;
    return mk_settle_rig(job, fitting->plan, &fitting->subset, false, rig);
}

bool mk_fitted_rig(mk_job *job, mk_pool *pool, const mk_bone_fit *fitting, mk_baked_rig *rig)
{
    mk_pool scratch = mk_pool_make(job);
    *rig = (mk_baked_rig){0};
    bool ok = build_rig(job, pool, &scratch, fitting, rig);
    mk_pool_free(&scratch);
    return ok;
}
