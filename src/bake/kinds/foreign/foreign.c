#include "bake/kinds/foreign/foreign.h"

#include "bake/mesh.h"
#include "base/warning.h"

bool mk_foreign_check_precision(mk_job *job, const mk_bake_settings *settings, bool has_precision)
{
    return has_precision ||
           mk_bad_input(job, "the %s layout has no %s precision; use --precision half", settings->kind->name,
                        mk_precision_name(settings->options.precision));
}

bool mk_foreign_refuse_extras(mk_job *job, const mk_bake_settings *settings)
{
    const mk_bake_options *options = &settings->options;
    const struct {
        bool asked;
        const char *flag;
    } extras[] = {
        {options->mode != MK_MODE_DEFAULT && options->mode != settings->kind->mode, "--mode"},
        {options->max_error > 0, "--max-error"},
        {options->max_bytes > 0, "--max-bytes"},
        {options->bones > 0, "--bones"},
        {options->mobile, "--mobile"},
        {options->tangents, "--tangents"},
        {options->root_motion, "--root-motion"},
        {options->socket_count > 0, "--socket"},
        {options->tinted_count > 0, "--tint"},
        {options->lods > 0, "--lods"},
        {options->variant_count > 0, "--variant"},
    };
    for (size_t i = 0; i < MK_COUNT(extras); i++) {
        if (extras[i].asked)
            return mk_bad_input(job,
                                "the %s layout holds only positions and normals; leave out %s or --layout",
                                settings->kind->name, extras[i].flag);
    }
    return true;
}

static void stack_clips(mk_job *job, const mk_scene *scene, mk_manifest *manifest)
{
    for (mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count; clip++) {
        if (clip->step_count > 0)
            mk_warn_in(job, "clip-jumps", mk_clip_file(scene, clip->source_clip),
                       "clip '%s' jumps, and the %s layout will blend across the jumps", clip->name,
                       manifest->kind->name);
        clip->step_count = 0;
        clip->first_frame = manifest->frames_per_page;
        manifest->frames_per_page += clip->frame_count;
    }
}

bool mk_foreign_lay_out(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest)
{
    stack_clips(job, plan->scene, manifest);
    uint32_t limit = plan->options->max_size;
    uint32_t blocks = (manifest->slots - 1) / limit + 1;
    manifest->rows_per_frame = blocks;
    manifest->width = (manifest->slots - 1) / blocks + 1;
    double height = (double)blocks * manifest->frames_per_page;
    if (height > limit)
        return mk_bad_input(job,
                            "the %s layout needs %.0f rows, and textures may be %u tall; raise --max-size, "
                            "lower --fps, or leave out --layout",
                            manifest->kind->name, height, limit);
    uint32_t texel = mk_texel_bytes(design->precision);
    texel += plan->options->no_normals ? 0 : mk_texel_bytes(MK_PRECISION_8BIT);
    manifest->texture_bytes = (uint64_t)height * manifest->width * texel;
    return mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, (double)manifest->texture_bytes);
}

// With V running down the image, as in glTF.
static void point_at_texels(const mk_manifest *manifest, bool by_row, float *lookups, uint32_t count)
{
    double height = (double)manifest->rows_per_frame * manifest->frames_per_page;
    for (float *uv = lookups; uv < lookups + 2 * (size_t)count; uv += 2) {
        uint32_t slot = mk_lookup_slot(uv);
        uint32_t row = slot / manifest->width * manifest->frames_per_page;
        uv[0] = (float)((slot % manifest->width + 0.5) / manifest->width);
        uv[1] = by_row ? (float)((row + 0.5) / height) : 0.5f;
    }
}

static mk_mesh *with_texel_lookup(mk_job *job, const mk_manifest *manifest, bool by_row, const mk_mesh *baked)
{
    const mk_attribute *lookup = mk_mesh_attribute(baked, MK_ATTRIBUTE_UV, manifest->lookup_uv);
    mk_mesh *mesh = mk_mesh_derive(job, baked);
    if (!mesh)
        return NULL;
    mk_pool *pool = &mesh->shared.pool;
    float *values = MK_COPY(job, pool, float, lookup->values, 2 * (size_t)baked->vertex_count);
    mesh->attributes = MK_COPY(job, pool, mk_attribute, baked->attributes, baked->attribute_count);
    if (values && mesh->attributes) {
        point_at_texels(manifest, by_row, values, baked->vertex_count);
        mesh->attributes[lookup - baked->attributes] = (mk_attribute){MK_ATTRIBUTE_UV, 2, "VAT_UV", values};
        if (mk_mesh_finish(job, mesh))
            return mesh;
    }
    mk_mesh_release(mesh);
    return NULL;
}

bool mk_foreign_mesh(mk_job *job, const mk_manifest *manifest, bool by_row, mk_scene *baked)
{
    return mk_scene_replace_mesh(baked, 0, with_texel_lookup(job, manifest, by_row, baked->meshes.items[0]));
}

double mk_foreign_slot_at(const mk_manifest *manifest, const float lookup[2])
{
    double width = manifest->width;
    double column = floor(lookup[0] * width), row = floor((double)lookup[1] * manifest->rows_per_frame);
    return column >= 0 && column < width && row >= 0 ? column + width * row : -1;
}
