#include "bake/effects/effects.h"

#include "base/hash.h"
#include "base/text.h"

// Of the effect's size, for particles that have no width. A single still point has no size either.
static const float DEFAULT_WIDTH_SHARE = 0.01f, LAST_RESORT_WIDTH = 0.01f;

typedef struct surveyor {
    mk_job *job;
    const mk_bake_plan *plan;
    mk_effects *effects;
    uint64_t first_hash; // of the clip's first frame
    bool lost_blink;
} surveyor;

static bool include_list(const surveyor *s, mk_effect_part part, const mk_effect_list *list, mk_box *bounds)
{
    mk_box *ranges = s->effects->ranges[part];
    for (uint32_t r = 0; r < list->records.count; r++) {
        const mk_vec3 *fields = list->records.items[r].fields;
        if (mk_is_vacant(part, &list->records.items[r]))
            continue;
        for (mk_effect_field f = 0; f < MK_EFFECT_FIELDS; f++) {
            if (!mk_is_finite(fields[f]))
                return false;
            ranges[f] = mk_box_include(ranges[f], fields[f]);
        }
        if (part < MK_EFFECT_COLOR)
            *bounds = mk_box_include(*bounds, fields[MK_FIELD_POSITION]);
        if (part == MK_EFFECT_REMESH)
            *bounds = mk_box_include(*bounds, mk_add(fields[MK_FIELD_POSITION], fields[MK_FIELD_MOTION]));
    }
    return isfinite(mk_box_diagonal(*bounds));
}

// Of colours, to the nearest 1/255, and of what shows.
static uint64_t hash_appearance(const mk_effect_source *source, const mk_effect_list *lists)
{
    uint64_t hash = 0;
    for (uint32_t l = source->materials.count; l < source->list_count; l++) {
        for (uint32_t r = 0; r < lists[l].records.count; r++) {
            const mk_vec3 *fields = lists[l].records.items[r].fields;
            mk_vec3 rgb = mk_scale(fields[MK_FIELD_COLOR], 255);
            const float seen[] = {floorf(rgb.x + 0.5f), floorf(rgb.y + 0.5f), floorf(rgb.z + 0.5f),
                                  floorf(255 * fields[MK_FIELD_EXTRA].x + 0.5f)};
            hash = mk_hash(hash, seen, sizeof seen);
        }
    }
    return hash;
}

static bool survey_frame(void *argument, const mk_effect_frame *frame)
{
    surveyor *s = argument;
    mk_effects *effects = s->effects;
    const mk_effect_source *source = effects->source;
    mk_clip_survey *clip = &effects->clips[frame->clip];
    mk_list_size *sizes = effects->sizes + (size_t)effects->frame_count++ * source->list_count;
    for (uint32_t l = 0; l < source->list_count; l++) {
        const mk_effect_list *list = &frame->lists[l];
        sizes[l] = (mk_list_size){list->indices.count / 3, list->records.count};
        effects->largest[l].triangles = MK_MAX(effects->largest[l].triangles, sizes[l].triangles);
        effects->largest[l].records = MK_MAX(effects->largest[l].records, sizes[l].records);
        if (MK_MAX(list->indices.count, list->records.count) > MK_MOST_WORD)
            return mk_fail(s->job, MK_ERROR_LIMIT,
                           "a frame of clip '%s' has over %d triangles or %d particles of one material",
                           s->plan->clips[frame->clip].name, MK_MOST_WORD / 3, MK_MOST_WORD);
        if (!include_list(s, mk_part_of_list(source, l), list, &clip->bounds))
            return mk_fail_not_finite(s->job, &s->plan->clips[frame->clip]);
    }
    clip->drift = fmaxf(clip->drift, frame->drift);
    s->lost_blink |= frame->lost_blink;
    if (frame->index == 0)
        s->first_hash = hash_appearance(source, frame->lists);
    if (frame->index + 1 == clip->frame_count)
        clip->returns = source->emitters.count == 0 && s->first_hash == hash_appearance(source, frame->lists);
    return true;
}

mk_effects *mk_survey_effects(mk_job *job, const mk_bake_plan *plan, const mk_effect_source *source)
{
    double directory = (double)plan->frame_count * source->list_count * MK_DIRECTORY_TEXELS;
    mk_effects *effects = MK_NEW(job, plan->pool, mk_effects, 1);
    if (!effects || !mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, 3 * directory))
        return NULL;
    *effects = (mk_effects){.source = source,
                            .clips = MK_NEW(job, plan->pool, mk_clip_survey, plan->clip_count),
                            .sizes = mk_alloc(job, plan->pool, (size_t)plan->frame_count,
                                              source->list_count * sizeof(mk_list_size)),
                            .largest = MK_NEW(job, plan->pool, mk_list_size, source->list_count)};
    if (!effects->clips || !effects->sizes || !effects->largest)
        return NULL;
    for (uint32_t c = 0; c < plan->clip_count; c++)
        effects->clips[c] = (mk_clip_survey){plan->clips[c].frame_count, mk_box_empty(), 0, false};
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++)
        for (mk_effect_field field = 0; field < MK_EFFECT_FIELDS; field++)
            effects->ranges[part][field] = mk_box_empty();
    const mk_bake_options *options = plan->options;
    surveyor s = {.job = job, .plan = plan, .effects = effects};
    mk_effect_walk walk = {"surveying effects",
                           source,
                           plan->clips,
                           plan->clip_count,
                           !options->no_measure || options->max_error > 0,
                           survey_frame,
                           &s};
    if (!mk_walk_effects(job, &walk))
        return NULL;
    if (s.lost_blink)
        mk_warn(job, "animation-dropped",
                "a mesh shows or hides more than once between two frames, and only the last change is kept; "
                "raise --fps");
    mk_box all = mk_box_empty();
    for (uint32_t c = 0; c < plan->clip_count; c++)
        all = mk_box_union(all, effects->clips[c].bounds);
    effects->size = mk_box_diagonal(all);
    return effects;
}

void mk_guess_width(mk_job *job, mk_effects *effects, mk_effect_source *source)
{
    if (!source->lacks_widths || source->width > 0)
        return;
    source->width = effects->size > 0 ? DEFAULT_WIDTH_SHARE * effects->size : LAST_RESORT_WIDTH;
    mk_box *sizes = &effects->ranges[MK_EFFECT_SPRITE][MK_FIELD_EXTRA];
    sizes->max.x = fmaxf(sizes->max.x, source->width);
    mk_warn(job, "width-guessed", "some particles have no width, so they get %.3g m; --sprite-width sets it",
            source->width);
}

const mk_effects *mk_effects_for_frames(mk_job *job, const mk_bake_plan *plan)
{
    for (uint32_t c = 0; c < plan->clip_count; c++)
        if (plan->clips[c].frame_count != plan->effects->clips[c].frame_count)
            return mk_survey_effects(job, plan, plan->effects->source);
    return plan->effects;
}

static bool fades(const mk_effects *effects, mk_effect_part part)
{
    mk_box range = effects->ranges[part][MK_FIELD_EXTRA];
    unsigned axis = mk_alpha_axis(part);
    return mk_axis(range.min, axis) < fminf(mk_axis(range.max, axis), 1);
}

// Other meshes may share the material, so it is copied. `copies` has each one's, and last that of none.
static uint32_t blending(mk_job *job, mk_scene *scene, uint32_t *copies, uint32_t count, uint32_t index)
{
    mk_material material = index == MK_NONE ? mk_default_material() : scene->materials.items[index];
    uint32_t *copy = &copies[MK_MIN(index, count)];
    if (material.alpha_mode == MK_ALPHA_BLEND)
        return index;
    if (*copy == 0) {
        material.alpha_mode = MK_ALPHA_BLEND;
        material.name =
            mk_format(job, &scene->pool, "%s_fading", index == MK_NONE ? "Default" : material.name);
        *copy = material.name ? mk_scene_push_material(job, scene, &material) + 1 : 0;
    }
    return *copy - 1;
}

static void blend_instance(mk_job *job, mk_scene *scene, uint32_t *copies, uint32_t count,
                           mk_instance *instance)
{
    uint32_t submeshes = scene->meshes.items[instance->mesh]->submesh_count;
    uint32_t *materials = MK_NEW(job, &scene->pool, uint32_t, submeshes);
    for (uint32_t s = 0; materials && s < submeshes; s++)
        materials[s] = blending(job, scene, copies, count, mk_instance_material(instance, s));
    instance->materials = materials;
}

bool mk_blend_fading_parts(mk_job *job, const mk_effects *effects, mk_effect_source *source, mk_scene *scene)
{
    uint32_t count = scene->materials.count;
    uint32_t *copies = MK_NEW(job, &scene->pool, uint32_t, count + (size_t)1);
    if (!copies)
        return false;
    for (uint32_t run = 0; run < source->materials.count; run++) {
        mk_effect_part part = mk_part_of_list(source, run);
        if (fades(effects, part) && !(part == MK_EFFECT_SPRITE && source->shapes.count > 0))
            source->materials.items[run] = blending(job, scene, copies, count, source->materials.items[run]);
    }
    for (uint32_t i = 0; fades(effects, MK_EFFECT_SPRITE) && i < source->shapes.count; i++)
        blend_instance(job, scene, copies, count, &source->scene.instances.items[source->shapes.items[i]]);
    for (uint32_t i = 0; fades(effects, MK_EFFECT_COLOR) && i < source->ordinaries.count; i++)
        if (source->ordinaries.items[i].color != MK_NONE)
            blend_instance(job, scene, copies, count, &scene->instances.items[i]);
    source->scene.materials = scene->materials;
    return !mk_job_failed(job);
}

bool mk_effects_have_color(const mk_effects *effects)
{
    bool colored = effects->source->lists[MK_EFFECT_COLOR] > 0;
    for (mk_effect_part part = 0; part < MK_EFFECT_COLOR; part++) {
        mk_box rgb = effects->ranges[part][MK_FIELD_COLOR], extra = effects->ranges[part][MK_FIELD_EXTRA];
        colored |=
            !mk_box_is_empty(rgb) && !(mk_equal(rgb.min, mk_v3(1, 1, 1)) && mk_equal(rgb.max, rgb.min) &&
                                       mk_axis(extra.min, mk_alpha_axis(part)) >= 1);
    }
    return colored;
}

uint32_t mk_run_slots(const mk_effects *effects, uint32_t run)
{
    mk_list_size largest = effects->largest[run];
    return mk_part_of_list(effects->source, run) == MK_EFFECT_REMESH ? 3 * MK_MAX(largest.triangles, 1)
                                                                     : MK_MAX(largest.records, 1);
}
