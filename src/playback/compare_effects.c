// The source is walked again, and each frame's lists are held against those that the table gives back.
// Between frames, playback is as far off as the walk finds that it drifts, plus the rounding that was found
// on the frames.
#include "playback/compare_effects.h"

#include "bake/effects/effects.h"
#include "bake/effects/table.h"
#include "base/hash.h"
#include "base/text.h"

// Rounding moves a field half a step, and a normal of 8 bits about 0.007.
static const float TOLERATED_STEPS = 0.75f, NORMAL_TOLERANCE = 0.02f;

typedef struct comparer {
    const mk_baked *baked;
    const mk_bake_plan *source;
    mk_comparison *clips;
    mk_box bounds;     // of the clip, as the manifest states them
    const char *fault; // what differs first
    uint32_t fault_clip, fault_frame;
} comparer;

static bool is_near(const comparer *c, mk_effect_part part, mk_effect_field field, const mk_vec3 *stored,
                    const mk_vec3 *truth)
{
    uint32_t texels = MK_MAX(c->baked->manifest.effects.parts[part].fields[field].texels, 1);
    float range = mk_box_diagonal(c->source->effects->ranges[part][field]);
    return mk_distance(stored[field], truth[field]) <=
           TOLERATED_STEPS * range / (float)mk_largest_triple(texels) +
               1e-6f * (range + mk_length(truth[field]));
}

static const char *compare_record(const comparer *c, mk_effect_part part, const mk_record *stored,
                                  const mk_record *truth, mk_comparison *seen)
{
    const mk_vec3 *a = stored->fields, *b = truth->fields;
    if (part == MK_EFFECT_VISIBILITY)
        return mk_distance(a[MK_FIELD_EXTRA], b[MK_FIELD_EXTRA]) < 1e-4f ? NULL : "visibility";
    if (part == MK_EFFECT_SPRITE && (a[MK_FIELD_EXTRA].z >= 0.5f) != (b[MK_FIELD_EXTRA].z == MK_ALIVE))
        return "a particle's birth or death";
    if (mk_is_vacant(part, truth))
        return NULL;
    if (!is_near(c, part, MK_FIELD_COLOR, a, b) || !is_near(c, part, MK_FIELD_EXTRA, a, b))
        return "a colour, UV or width";
    if (part == MK_EFFECT_COLOR)
        return NULL;
    mk_vec3 place = a[MK_FIELD_POSITION];
    float error = part == MK_EFFECT_SPRITE
                      ? mk_particle_distance(stored, truth)
                      : fmaxf(mk_distance(place, b[MK_FIELD_POSITION]),
                              mk_distance(mk_add(place, a[MK_FIELD_MOTION]),
                                          mk_add(b[MK_FIELD_POSITION], b[MK_FIELD_MOTION])));
    mk_box both = mk_box_include(c->bounds, place);
    seen->frame_error = fmax(seen->frame_error, error <= FLT_MAX ? error : INFINITY);
    seen->outside =
        fmax(seen->outside, mk_distance(both.min, c->bounds.min) + mk_distance(both.max, c->bounds.max));
    seen->reach = fmax(seen->reach, mk_length(b[MK_FIELD_POSITION]) + c->source->effects->size);
    bool has_normal = c->baked->manifest.effects.parts[part].fields[MK_FIELD_NORMAL].texels > 0;
    return has_normal && mk_distance(a[MK_FIELD_NORMAL], b[MK_FIELD_NORMAL]) > NORMAL_TOLERANCE ? "a normal"
                                                                                                : NULL;
}

static const char *compare_list(const comparer *c, const mk_stored_list *stored, const mk_effect_list *truth,
                                mk_comparison *seen)
{
    if (stored->count != (stored->part == MK_EFFECT_REMESH ? truth->indices.count / 3 : truth->records.count))
        return "the number of triangles, particles or colours";
    for (uint32_t i = 0; i < truth->indices.count; i++)
        if (mk_corner_index(stored, i) != truth->indices.items[i])
            return "a triangle";
    const char *fault = NULL;
    for (uint32_t r = 0; !fault && r < truth->records.count; r++) {
        mk_record record = mk_record_at(stored, r);
        fault = compare_record(c, stored->part, &record, &truth->records.items[r], seen);
    }
    return fault;
}

static bool compare_frame(void *argument, const mk_effect_frame *frame)
{
    comparer *c = argument;
    const mk_manifest_clip *clip = &c->baked->manifest.clips[frame->clip];
    mk_comparison seen = {0}, *all = &c->clips[frame->clip];
    c->bounds = mk_affine_box(&c->baked->to_gltf, clip->bounds);
    for (uint32_t l = 0; !c->fault && l < c->source->effects->source->list_count; l++) {
        mk_stored_list stored = mk_list_at(c->baked, clip->first_frame + frame->index, l);
        c->fault = compare_list(c, &stored, &frame->lists[l], &seen);
        c->fault_clip = frame->clip;
        c->fault_frame = frame->index;
    }
    all->error = fmax(all->error, seen.frame_error + frame->drift);
    all->frame_error = fmax(all->frame_error, seen.frame_error);
    all->outside = fmax(all->outside, seen.outside);
    all->reach = fmax(all->reach, seen.reach);
    return true;
}

// Bone mode stores slots in an order of its own, so only a sum over them can be compared.
static bool numbers_agree(const mk_baked *baked, const mk_bake_plan *source, mk_effect_part part)
{
    uint64_t difference = 0;
    for (const mk_slot_span *span = source->slots.spans;
         span < source->slots.spans + source->slots.span_count; span++) {
        for (uint32_t i = 0; i < span->count; i++) {
            uint32_t truth = mk_number_of_slot(source, part, span, i);
            uint32_t stored = mk_slot_number(baked, part, span->first + i);
            difference += mk_hash(0, &truth, sizeof truth) - mk_hash(0, &stored, sizeof stored);
        }
    }
    return difference == 0;
}

static bool has_the_parts(const mk_baked *baked, const mk_bake_plan *source)
{
    const mk_manifest *manifest = &baked->manifest;
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++) {
        uint32_t lists = manifest->effects.parts[part].lists;
        // Bakes from before colour and visibility could be stored have neither.
        bool may_lack = part >= MK_EFFECT_COLOR && !mk_has_effects(&manifest->effects);
        if (!may_lack && lists != (source->effects ? source->effects->source->lists[part] : 0))
            return false;
        if (part >= MK_EFFECT_COLOR && lists > 0 &&
            (manifest->slots != source->slots.count || !numbers_agree(baked, source, part)))
            return false;
    }
    return true;
}

bool mk_compare_effects(mk_job *job, const mk_baked *baked, const mk_bake_plan *source, mk_comparison *clips,
                        const char **fault)
{
    if (!has_the_parts(baked, source)) {
        *fault = "its effects are not those of its source";
        return true;
    }
    if (!mk_has_effects(&baked->manifest.effects))
        return true;
    comparer c = {.baked = baked, .source = source, .clips = clips};
    mk_effect_walk walk = {"comparing effects",
                           source->effects->source,
                           source->clips,
                           source->clip_count,
                           true,
                           compare_frame,
                           &c};
    if (!mk_walk_effects(job, &walk))
        return false;
    if (c.fault)
        *fault = mk_format(job, source->pool, "%s differs from the source on frame %u of clip '%s'", c.fault,
                           c.fault_frame, source->clips[c.fault_clip].name);
    return !mk_job_failed(job);
}
