// The table is one run of texels, so it is written from start to end, a band of rows at a time. The survey
// knows every list's length, which lets the directory come first.
#include "bake/effects/effects.h"

#include "image/image.h"

enum {
    BAND_BYTES = 1 << 20
};

typedef struct table_writer {
    mk_job *job;
    mk_pool *pool;
    mk_output *output;
    const mk_bake_plan *plan;
    const mk_manifest *manifest;
    mk_image_format format;
    mk_affine spaces[MK_EFFECT_FIELDS]; // from a sampled field to a stored one
    uint32_t frames_done;

    mk_band *band;
    uint32_t band_rows;
    mk_image_writer *image;
    uint32_t page, first_row, row, column; // `row` is within the band
    uint8_t *texels;                       // of that row
} table_writer;

// A failure is left in the job, and what follows it is dropped.
static void end_row(table_writer *w)
{
    w->column = 0;
    bool page_is_full = w->first_row + ++w->row == w->format.height;
    if (page_is_full || w->row == w->band_rows) {
        const mk_page *pages = w->manifest->textures[MK_BAKED_EFFECTS].pages;
        if (w->first_row == 0 && !mk_job_failed(w->job))
            w->image = mk_image_begin(w->job, w->pool, w->output, pages[w->page].files[0], &w->format);
        mk_band_pack(w->band, w->first_row, w->row);
        if (!mk_job_failed(w->job) && mk_image_append(w->job, w->image, w->band) && page_is_full)
            mk_image_end(w->job, w->image);
        w->first_row = page_is_full ? 0 : w->first_row + w->row;
        w->page += page_is_full;
        w->row = 0;
    }
    w->texels = mk_band_row(w->band, w->row);
}

static void put_triple(table_writer *w, const uint32_t numbers[3], uint32_t texels)
{
    while (texels-- > 0) {
        for (size_t c = 0; c < 3; c++)
            w->texels[(size_t)3 * w->column + c] = (uint8_t)(numbers[c] >> 8 * texels);
        if (++w->column == w->format.width)
            end_row(w);
    }
}

static void put_word(table_writer *w, uint32_t word)
{
    put_triple(w, (const uint32_t[]){word >> 16, word >> 8, word}, 1);
}

static void put_field(table_writer *w, const mk_field_layout *field, mk_vec3 value)
{
    uint32_t numbers[3];
    for (unsigned c = 0; c < 3; c++) {
        double scale = mk_axis(field->scale, c);
        double share = scale > 0 ? ((double)mk_axis(value, c) - mk_axis(field->bias, c)) / scale : 0;
        numbers[c] = (uint32_t)(MK_MIN(MK_MAX(share, 0), 1) * mk_largest_triple(field->texels) + 0.5);
    }
    put_triple(w, numbers, field->texels);
}

static void put_list(table_writer *w, mk_effect_part part, const mk_effect_list *list)
{
    const mk_effects_layout *layout = &w->manifest->effects;
    for (uint32_t i = 0; i < list->indices.count; i += 3)
        put_triple(w, list->indices.items + i, layout->index_texels);
    for (uint32_t r = 0; r < list->records.count; r++) {
        const mk_vec3 *fields = list->records.items[r].fields;
        if (part == MK_EFFECT_VISIBILITY) {
            mk_vec3 state = fields[MK_FIELD_EXTRA];
            put_word(w, (state.x > 0 ? 0xff0000 : 0) + (uint32_t)(state.y * 65535));
        }
        for (mk_effect_field f = 0; f < MK_EFFECT_FIELDS; f++)
            if (layout->parts[part].fields[f].texels > 0)
                put_field(w, &layout->parts[part].fields[f], mk_affine_vector(&w->spaces[f], fields[f]));
    }
}

static bool put_frame(void *argument, const mk_effect_frame *frame)
{
    table_writer *w = argument;
    const mk_effects *effects = w->plan->effects;
    const mk_list_size *sizes = effects->sizes + (size_t)w->frames_done++ * effects->source->list_count;
    for (uint32_t l = 0; l < effects->source->list_count; l++) {
        const mk_effect_list *list = &frame->lists[l];
        if (list->indices.count != 3 * sizes[l].triangles || list->records.count != sizes[l].records)
            return mk_bad_input(w->job, "frame %u of clip '%s' changed while it was being baked",
                                frame->index, w->plan->clips[frame->clip].name);
        put_list(w, mk_part_of_list(effects->source, l), list);
    }
    return !mk_job_failed(w->job);
}

uint32_t mk_number_of_slot(const mk_bake_plan *plan, mk_effect_part part, const mk_slot_span *span,
                           uint32_t index)
{
    const mk_ordinary *ordinary = &plan->effects->source->ordinaries.items[span->instance];
    if (part == MK_EFFECT_VISIBILITY)
        return ordinary->shown == MK_NONE ? 0 : ordinary->shown + 1;
    const mk_mesh *mesh = mk_instance_mesh(plan->scene, span->instance);
    return ordinary->color == MK_NONE ? 0 : mk_color_record(ordinary, mesh, span->vertices[index]) + 1;
}

static void put_numbers(table_writer *w, mk_effect_part part)
{
    const mk_slots *slots = &w->plan->slots;
    for (const mk_slot_span *span = slots->spans; span < slots->spans + slots->span_count; span++)
        for (uint32_t i = 0; i < span->count; i++)
            put_word(w, mk_number_of_slot(w->plan, part, span, i));
}

static void put_directory(table_writer *w)
{
    const mk_manifest *manifest = w->manifest;
    const mk_effect_source *source = w->plan->effects->source;
    const mk_list_size *size = w->plan->effects->sizes;
    uint64_t start = mk_lists_start(manifest);
    uint32_t frame = 0;
    for (const mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count;
         clip++) {
        for (; frame < clip->first_frame + clip->frame_count; frame++) {
            for (uint32_t l = 0; l < source->list_count; l++) {
                mk_effect_part part = mk_part_of_list(source, l);
                mk_list_size own = frame < clip->first_frame ? (mk_list_size){0} : *size++;
                put_word(w, (uint32_t)(start & MK_MOST_WORD));
                put_word(w, (uint32_t)(start >> 24));
                put_word(w, part == MK_EFFECT_REMESH ? own.triangles : own.records);
                start += mk_list_texels(&manifest->effects, part, own);
            }
        }
    }
}

static bool write_table(table_writer *w)
{
    const mk_bake_plan *plan = w->plan;
    const mk_effect_source *source = plan->effects->source;
    w->texels = mk_band_row(w->band, 0);
    for (uint32_t run = 0; run < source->materials.count; run++)
        put_word(w, mk_run_slots(plan->effects, run));
    for (mk_effect_part part = MK_EFFECT_COLOR; part < MK_EFFECT_PARTS; part++)
        if (source->lists[part] > 0)
            put_numbers(w, part);
    put_directory(w);
    mk_effect_walk walk = {"baking effects", source, plan->clips, plan->clip_count, false, put_frame, w};
    if (mk_job_failed(w->job) || !mk_walk_effects(w->job, &walk))
        return false;
    while (w->page < w->manifest->textures[MK_BAKED_EFFECTS].page_count)
        put_word(w, 0);
    return !mk_job_failed(w->job);
}

// From a particle's centre to its furthest vertex, however it is turned.
static float particle_reach(const mk_effects *effects)
{
    const mk_effect_source *source = effects->source;
    float reach = source->shapes.count > 0 ? 0 : sqrtf(0.5f);
    for (uint32_t i = 0; i < source->shapes.count; i++) {
        const mk_mesh *shape = mk_instance_mesh(&source->scene, source->shapes.items[i]);
        for (uint32_t v = 0; v < shape->vertex_count; v++)
            reach = fmaxf(reach, mk_length(shape->positions[v]) / source->shape_width);
    }
    return reach * fmaxf(effects->ranges[MK_EFFECT_SPRITE][MK_FIELD_EXTRA].max.x, 0);
}

static void widen_clips(const mk_bake_plan *plan, mk_manifest *manifest)
{
    double rounding = mk_rounding_error(plan, &manifest->effects);
    float margin = particle_reach(plan->effects) + (float)rounding;
    mk_vec3 margins = {margin, margin, margin};
    for (uint32_t c = 0; c < manifest->clip_count; c++) {
        mk_manifest_clip *clip = &manifest->clips[c];
        const mk_clip_survey *seen = &plan->effects->clips[c];
        if (!plan->options->no_measure)
            clip->max_error = fmax(clip->max_error, seen->drift + rounding);
        if (mk_box_is_empty(seen->bounds))
            continue;
        mk_box own = mk_affine_box(
            &plan->from_gltf, (mk_box){mk_sub(seen->bounds.min, margins), mk_add(seen->bounds.max, margins)});
        clip->bounds = manifest->slots > 0 ? mk_box_union(clip->bounds, own) : own;
    }
}

bool mk_write_effects(mk_job *job, mk_output *output, const mk_bake_plan *plan, mk_manifest *manifest)
{
    mk_pool pool = mk_pool_make(job);
    const mk_affine *space = &plan->from_gltf;
    mk_affine turn = {mk_normalise(space->x), mk_normalise(space->y), mk_normalise(space->z), {0, 0, 0}};
    table_writer w = {.job = job,
                      .pool = &pool,
                      .output = output,
                      .plan = plan,
                      .manifest = manifest,
                      .format = {MK_PIXELS_BYTE, manifest->effects.width, manifest->effects.rows_per_page,
                                 plan->options->compression},
                      .spaces = {*space, turn, *space, MK_AFFINE_IDENTITY, MK_AFFINE_IDENTITY}};
    w.band_rows = MK_MIN(BAND_BYTES / (3 * w.format.width) + 1, w.format.height);
    w.band = mk_band_create(job, &pool, &w.format, w.band_rows);
    bool ok = w.band && write_table(&w);
    mk_band_destroy(w.band);
    mk_pool_free(&pool);
    widen_clips(plan, manifest);
    return ok;
}
