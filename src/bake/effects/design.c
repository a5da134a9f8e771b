// One number, the texels of a position, sets the precision of the whole table. Motion and width get the
// fewest texels that round no worse than the position does, and a field that never changes gets none.
#include "bake/effects/effects.h"

#include "bake/layout.h"
#include "base/text.h"
#include "options/targets.h"

enum {
    MOST_TEXELS = 3,
    MOST_PAGES = 256, // the layers of an array texture that every GPU has
};

// What a shader's floats round away, as a share of the distance from the origin.
static const double FLOAT_NOISE = 4e-7;

static mk_field_layout field_over(mk_box range, uint32_t texels)
{
    if (mk_box_is_empty(range))
        return (mk_field_layout){0};
    mk_vec3 scale = mk_sub(range.max, range.min);
    return (mk_field_layout){mk_equal(scale, mk_v3(0, 0, 0)) ? 0 : texels, scale, range.min};
}

// The most that rounding moves a value, as a share of the field's scale.
static double half_step(uint32_t texels)
{
    return texels > 0 ? 0.5 / mk_largest_triple(texels) : 0;
}

static uint32_t texels_within(double range, double error, uint32_t most)
{
    uint32_t texels = 1;
    while (texels < most && range * half_step(texels) > error)
        texels++;
    return texels;
}

static void design_part(const mk_bake_plan *plan, mk_effect_part part, uint32_t texels,
                        mk_field_layout *fields)
{
    const mk_box *ranges = plan->effects->ranges[part];
    uint32_t for_units = texels == MOST_TEXELS ? 2 : 1; // of a value that spans about 1
    mk_box rgb = ranges[MK_FIELD_COLOR], extra = ranges[MK_FIELD_EXTRA];
    mk_vec3 brightness = mk_sub(rgb.max, rgb.min);
    bool is_bright = fmaxf(fmaxf(brightness.x, brightness.y), brightness.z) > 2;
    fields[MK_FIELD_COLOR] = field_over(rgb, is_bright ? 2 : for_units);
    if (part == MK_EFFECT_COLOR) {
        fields[MK_FIELD_EXTRA] = field_over(extra, for_units);
        return;
    }
    double error = mk_box_diagonal(ranges[MK_FIELD_POSITION]) * half_step(texels);
    fields[MK_FIELD_POSITION] =
        field_over(mk_affine_box(&plan->from_gltf, ranges[MK_FIELD_POSITION]), texels);
    if (part == MK_EFFECT_SPRITE) {
        extra.min.z = MK_DYING;
        extra.max.z = MK_ALIVE;
        uint32_t for_width = texels_within((extra.max.x - extra.min.x) / 2, error, texels);
        fields[MK_FIELD_EXTRA] = field_over(extra, MK_MAX(for_width, for_units));
        return;
    }
    bool has_uvs = extra.min.x < extra.max.x || extra.min.y < extra.max.y;
    fields[MK_FIELD_EXTRA] = field_over(extra, has_uvs ? MK_MAX(texels, 2) : for_units);
    // Velocities are a guess at what lies between samples, so 8 bits serve unless floats were asked for.
    uint32_t for_motion =
        texels == MOST_TEXELS ? texels_within(mk_box_diagonal(ranges[MK_FIELD_MOTION]), error, texels) : 1;
    fields[MK_FIELD_MOTION] =
        field_over(mk_affine_box(&plan->from_gltf, ranges[MK_FIELD_MOTION]), for_motion);
    if (!plan->options->no_normals)
        fields[MK_FIELD_NORMAL] = field_over((mk_box){{-1, -1, -1}, {1, 1, 1}}, for_units);
}

static mk_effects_layout design(const mk_bake_plan *plan, uint32_t texels)
{
    const mk_effects *effects = plan->effects;
    const mk_effect_source *source = effects->source;
    mk_effects_layout layout = {.cards = source->lists[MK_EFFECT_SPRITE] > 0 && source->shapes.count == 0};
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++) {
        layout.parts[part].lists = source->lists[part];
        if (source->lists[part] > 0 && part != MK_EFFECT_VISIBILITY)
            design_part(plan, part, texels, layout.parts[part].fields);
    }
    for (uint32_t run = 0; run < source->materials.count; run++) {
        mk_effect_part part = mk_part_of_list(source, run);
        layout.parts[part].slots += mk_run_slots(effects, run);
        while (part == MK_EFFECT_REMESH &&
               (layout.index_texels == 0 ||
                effects->largest[run].records > mk_largest_triple(layout.index_texels) + 1))
            layout.index_texels++;
    }
    return layout;
}

double mk_rounding_error(const mk_bake_plan *plan, const mk_effects_layout *layout)
{
    double unit = mk_length(plan->from_gltf.x), worst = 0;
    for (mk_effect_part part = 0; part < MK_EFFECT_COLOR; part++) {
        const mk_field_layout *fields = layout->parts[part].fields, *size = &fields[MK_FIELD_EXTRA];
        double error =
            part == MK_EFFECT_SPRITE ? size->scale.x / 2 * (half_step(size->texels) + FLOAT_NOISE) : 0;
        const mk_field_layout *lengths[] = {&fields[MK_FIELD_POSITION], &fields[MK_FIELD_MOTION]};
        for (size_t i = 0; i < MK_COUNT(lengths); i++)
            error += (mk_length(lengths[i]->scale) * (half_step(lengths[i]->texels) + FLOAT_NOISE) +
                      mk_length(lengths[i]->bias) * FLOAT_NOISE) /
                     unit;
        worst = fmax(worst, error);
    }
    return worst;
}

static double error_of(const mk_bake_plan *plan, const mk_effects_layout *layout)
{
    double drift = 0;
    for (uint32_t c = 0; c < plan->clip_count; c++)
        drift = fmax(drift, plan->effects->clips[c].drift);
    return drift + mk_rounding_error(plan, layout);
}

uint64_t mk_list_texels(const mk_effects_layout *layout, mk_effect_part part, mk_list_size size)
{
    uint32_t each = part == MK_EFFECT_VISIBILITY ? 1 : mk_record_texels(&layout->parts[part]);
    return (uint64_t)size.triangles * layout->index_texels + (uint64_t)size.records * each;
}

static uint64_t all_list_texels(const mk_effects *effects, const mk_effects_layout *layout)
{
    const mk_effect_source *source = effects->source;
    uint64_t texels = 0;
    for (size_t i = 0; i < (size_t)effects->frame_count * source->list_count; i++)
        texels += mk_list_texels(layout, mk_part_of_list(source, (uint32_t)(i % source->list_count)),
                                 effects->sizes[i]);
    return texels;
}

// Pages that are all alike and about square, so that little of the last one is empty. Returns how many.
static uint64_t shape_pages(uint64_t texels, uint32_t max_size, mk_effects_layout *layout)
{
    uint64_t pages = (texels - 1) / ((uint64_t)max_size * max_size) + 1, each = (texels - 1) / pages + 1;
    layout->width = (uint32_t)ceil(sqrt((double)each));
    layout->rows_per_page = (uint32_t)((each - 1) / layout->width + 1);
    return pages;
}

static mk_effects_cost cost_of(const mk_bake_plan *plan, mk_effects_layout layout)
{
    const mk_effects *effects = plan->effects;
    uint64_t numbers = mk_numbers_start(&layout, plan->slots.count, MK_EFFECT_PARTS);
    uint64_t frames = all_list_texels(effects, &layout) +
                      (uint64_t)effects->frame_count * effects->source->list_count * MK_DIRECTORY_TEXELS;
    uint64_t pages = shape_pages(numbers + frames, plan->options->max_size, &layout);
    if (effects->source->emitters.count > 0)
        return (mk_effects_cost){
            mk_texel_bytes(MK_PRECISION_8BIT) * pages * layout.width * layout.rows_per_page, 0};
    // These frames are all alike, and a search may add more. A row more covers the padding.
    uint64_t each = frames / effects->frame_count;
    return (mk_effects_cost){mk_texel_bytes(MK_PRECISION_8BIT) * (numbers + pages * layout.width),
                             mk_texel_bytes(MK_PRECISION_8BIT) * (each + each / layout.width + 1)};
}

static mk_effects_layout choose_design(const mk_bake_plan *plan, double budget)
{
    const mk_bake_options *options = plan->options;
    if (options->precision != MK_PRECISION_DEFAULT)
        return design(plan, options->precision == MK_PRECISION_FLOAT  ? MOST_TEXELS
                            : options->precision == MK_PRECISION_8BIT ? 1
                                                                      : 2);
    mk_effects_layout layout = design(plan, 1);
    for (uint32_t texels = 2; texels <= MOST_TEXELS; texels++) {
        mk_effects_layout finer = design(plan, texels);
        if (budget > 0 ? error_of(plan, &layout) <= budget : cost_of(plan, finer).once > options->max_bytes)
            break;
        layout = finer;
    }
    return layout;
}

mk_effects_cost mk_cost_of_effects(const mk_bake_plan *plan, double budget)
{
    return plan->effects ? cost_of(plan, choose_design(plan, budget)) : (mk_effects_cost){0};
}

double mk_error_of_effects(const mk_bake_plan *plan, double budget)
{
    if (!plan->effects)
        return 0;
    mk_effects_layout layout = choose_design(plan, budget);
    return error_of(plan, &layout);
}

uint64_t mk_lists_start(const mk_manifest *manifest)
{
    const mk_manifest_clip *last = &manifest->clips[manifest->clip_count - 1];
    return mk_numbers_start(&manifest->effects, manifest->slots, MK_EFFECT_PARTS) +
           (uint64_t)(last->first_frame + last->frame_count) * MK_DIRECTORY_TEXELS *
               mk_lists_before(&manifest->effects, MK_EFFECT_PARTS);
}

static bool check_budgets(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest)
{
    const mk_bake_options *options = plan->options;
    double error = error_of(plan, &manifest->effects), budget = manifest->error_budget;
    if (budget > 0 && error > budget)
        return mk_bad_input(
            job, "the changing meshes and particles are up to %.3g mm off, not within %.3g mm; %s",
            1000 * error, 1000 * budget,
            mk_rounding_error(plan, &manifest->effects) > budget
                ? "raise --max-error, or use --precision float"
            : options->frame_rate == 0 && options->frames == 0 &&
                    (options->from_seconds || options->to_seconds)
                ? "raise --max-error, or cut on their samples, with --start and --end in place of --from and "
                  "--to"
                : "raise --max-error, or give an --fps whose frames fall on all their samples");
    if (options->max_bytes > 0 && manifest->texture_bytes > options->max_bytes)
        return mk_bad_input(
            job, "with its effects the bake takes %.0f bytes; raise --max-bytes%s%s",
            (double)manifest->texture_bytes, options->max_error > 0 ? " or --max-error" : "",
            plan->frame_count > 2 * (uint64_t)plan->clip_count ? ", or bake fewer frames with --skip" : "");
    return true;
}

static bool check_pages(mk_job *job, const mk_bake_plan *plan, uint64_t texels, uint64_t pages)
{
    const mk_target_traits *target = mk_traits_of(plan->options->target);
    if (!mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, 3.0 * (double)texels))
        return false;
    if (texels > INT32_MAX / 2)
        return mk_fail(job, MK_ERROR_LIMIT,
                       "the effects take more texels than a shader can count; bake fewer "
                       "frames with --skip, --from or --to");
    uint64_t most = target->one_page ? 1 : MOST_PAGES;
    uint32_t side = 1;
    while ((uint64_t)side * side * most < texels)
        side *= 2;
    if (pages <= most)
        return true;
    if (target->max_size > 0 && side > target->max_size)
        return mk_bad_input(job,
                            "the effects do not fit the one page that the %s kit plays; bake fewer frames",
                            target->engine);
    return mk_bad_input(job, "the effects need %.0f pages and the %s kit plays %.0f; use --max-size %u",
                        (double)pages, target->engine, (double)most, side);
}

bool mk_plan_effects(mk_job *job, const mk_bake_plan *plan, mk_manifest *manifest)
{
    mk_effects_layout *layout = &manifest->effects;
    *layout = choose_design(plan, manifest->error_budget);
    uint64_t texels = mk_lists_start(manifest) + all_list_texels(plan->effects, layout);
    uint64_t count = shape_pages(texels, plan->options->max_size, layout);
    mk_page *pages = check_pages(job, plan, texels, count) ? MK_NEW(job, plan->pool, mk_page, count) : NULL;
    const char *name = plan->options->name, *kind = mk_texture_name(MK_BAKED_EFFECTS);
    for (uint32_t page = 0; pages && page < count; page++)
        pages[page].files[0] = count > 1 ? mk_format(job, plan->pool, "%s.%s.%u.png", name, kind, page)
                                         : mk_format(job, plan->pool, "%s.%s.png", name, kind);
    manifest->textures[MK_BAKED_EFFECTS] = (mk_manifest_texture){
        .precision = MK_PRECISION_8BIT, .scale = {1, 1, 1}, .pages = pages, .page_count = (uint32_t)count};
    manifest->texture_bytes += mk_effects_gpu_bytes(manifest);
    return !mk_job_failed(job) && check_budgets(job, plan, manifest);
}
