// The layout of Epic's vertex animation tools: a column for each slot and a row for each frame, of plain
// offsets in Unreal's space. Its material function blends up to the last row, so a loop keeps its closing
// frame.
#include "bake/kinds/foreign/foreign.h"
#include "bake/kinds/vertex/vertex.h"
#include "options/targets.h"

enum {
    LARGEST_HALF = 65504
};

static bool settle(mk_job *job, mk_bake_settings *settings)
{
    mk_bake_options *options = &settings->options;
    if (options->precision == MK_PRECISION_DEFAULT)
        options->precision = MK_PRECISION_HALF;
    if (!mk_foreign_check_precision(job, settings, options->precision == MK_PRECISION_HALF))
        return false;
    if (options->target != MK_TARGET_GENERIC && options->target != MK_TARGET_UNREAL)
        return mk_bad_input(job,
                            "the epic layout is in Unreal's axes and units; leave out --target or --layout");
    options->target = MK_TARGET_UNREAL;
    options->compression = MK_COMPRESS_NONE;
    options->smooth_normals = true;
    settings->from_gltf = mk_traits_of(MK_TARGET_UNREAL)->from_gltf;
    return mk_foreign_refuse_extras(job, settings);
}

static bool lay_out(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest)
{
    if (plan->slots.count > plan->options->max_size)
        return mk_bad_input(job,
                            "the epic layout has a column for each of the %u vertices, and textures may be "
                            "%u wide; raise --max-size, use --simplify, or leave out --layout",
                            plan->slots.count, plan->options->max_size);
    return mk_foreign_lay_out(job, plan, design, manifest);
}

static bool write_textures(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                           bool find_errors, mk_manifest *manifest, mk_written *written)
{
    (void)find_errors, (void)written;
    mk_box range;
    if (!mk_foreign_find_extents(job, plan, manifest, &range))
        return false;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (fmaxf(-mk_axis(range.min, axis), mk_axis(range.max, axis)) > LARGEST_HALF)
            return mk_bad_input(job, "a vertex moves more than 655 m, which the epic layout cannot hold; use "
                                     "--scale or --unit, or leave out --layout");
    mk_foreign_images images = {mk_packing_for(design->precision, &plan->from_gltf, range), "", "_Normals"};
    return mk_foreign_write(job, output, plan, &images, manifest);
}

static bool adapt_mesh(mk_job *job, const mk_manifest *manifest, mk_scene *baked)
{
    return mk_foreign_mesh(job, manifest, false, baked);
}

const mk_bake_kind mk_epic_kind = {
    .name = "epic",
    .mode = MK_MODE_VERTEX,
    .layout = MK_LAYOUT_EPIC,
    .required_word = "layout-epic",
    .main_texture = MK_BAKED_POSITION,
    .settle = settle,
    .plan = lay_out,
    .write = write_textures,
    .mesh = adapt_mesh,
    .mesh_ending = "_MorphExport",
    .read = mk_read_vertex_keys,
    .slot_at = mk_foreign_slot_at,
    .decode = mk_decode_offsets,
    .interleaved = true,
};
