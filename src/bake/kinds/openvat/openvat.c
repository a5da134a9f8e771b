// The layout of OpenVAT, a Blender add-on: offsets in Blender's space that run from 0 to 1 over their range,
// which a JSON file gives with the clips.
#include "bake/kinds/foreign/foreign.h"
#include "bake/kinds/vertex/vertex.h"
#include "base/escape.h"
#include "base/text.h"

#include <string.h>

// What the offsets lie within.
typedef struct remap {
    double low[3], high[3];
} remap;

static bool settle(mk_job *job, mk_bake_settings *settings)
{
    mk_bake_options *options = &settings->options;
    if (options->precision == MK_PRECISION_DEFAULT)
        options->precision = MK_PRECISION_HALF;
    settings->from_gltf = (mk_affine){{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, 0, 0}};
    return mk_foreign_check_precision(job, settings, options->precision != MK_PRECISION_SPLIT16) &&
           mk_foreign_refuse_extras(job, settings);
}

// Its shaders wrap to the first row, so a loop's closing frame would be shown twice.
static bool lay_out(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest)
{
    for (mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count; clip++) {
        if (clip->loop && clip->frame_count > 2) {
            clip->duration -= clip->duration / (clip->frame_count - 1);
            clip->frame_count--;
        }
    }
    return mk_foreign_lay_out(job, plan, design, manifest);
}

// To tenths, as OpenVAT does.
static remap widen(mk_box offsets)
{
    remap range;
    for (uint32_t axis = 0; axis < 3; axis++) {
        range.low[axis] = floor(10.0 * mk_axis(offsets.min, axis)) / 10;
        range.high[axis] = fmax(ceil(10.0 * mk_axis(offsets.max, axis)) / 10, range.low[axis] + 0.1);
    }
    return range;
}

static mk_packing offset_packing(const mk_bake_plan *plan, mk_precision precision, const remap *range)
{
    mk_packing packing = mk_packing_for(MK_PRECISION_FLOAT, &plan->from_gltf, (mk_box){0});
    packing.precision = precision;
    float span[3];
    for (size_t c = 0; c < 3; c++) {
        span[c] = (float)(range->high[c] - range->low[c]);
        float gain = (packing.precision == MK_PRECISION_8BIT ? 255.0f : 1.0f) / span[c];
        packing.gains[c] *= gain;
        packing.offsets[c] = (float)-range->low[c] * gain;
    }
    packing.scale = mk_v3(span[0], span[1], span[2]);
    packing.bias = mk_v3((float)range->low[0], (float)range->low[1], (float)range->low[2]);
    return packing;
}

// Bounds are of what a shader decodes, and a byte's rounding can take a vertex out of the source's.
static void allow_for_rounding(mk_manifest *manifest, const mk_packing *packing)
{
    mk_vec3 margin = mk_scale(packing->scale, packing->precision == MK_PRECISION_8BIT ? 0.5f / 255 : 0);
    for (mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count; clip++)
        clip->bounds = (mk_box){mk_sub(clip->bounds.min, margin), mk_add(clip->bounds.max, margin)};
}

// Clips are keys here, so a name that has come before gets its index added.
static void append_animation(mk_buffer *json, const mk_manifest *manifest, uint32_t index)
{
    const mk_manifest_clip *clip = &manifest->clips[index];
    bool repeated = false;
    for (uint32_t i = 0; i < index; i++)
        repeated = repeated || strcmp(manifest->clips[i].name, clip->name) == 0;
    mk_append_text(json, index ? ",\n    \"" : "\n    \"");
    mk_append_escaped(json, clip->name, MK_AS_STRING);
    if (repeated)
        mk_appendf(json, " #%u", index);
    double rate = clip->frame_count > 1 && clip->duration > 0 ? (clip->frame_count - 1) / clip->duration : 30;
    mk_appendf(json, "\": {\"startFrame\": %u, \"endFrame\": %u, \"framerate\": %g, \"looping\": %s}",
               clip->first_frame + 1, clip->first_frame + clip->frame_count, rate,
               clip->loop ? "true" : "false");
}

static bool write_remap_info(mk_job *job, mk_output *output, const mk_bake_plan *plan,
                             const mk_manifest *manifest, const remap *range)
{
    mk_buffer json = mk_buffer_make(job, plan->pool);
    mk_appendf(
        &json,
        "{\n  \"os-remap\": {\"Min\": [%.1f, %.1f, %.1f], \"Max\": [%.1f, %.1f, %.1f], \"Frames\": %u},\n",
        range->low[0], range->low[1], range->low[2], range->high[0], range->high[1], range->high[2],
        manifest->frames_per_page);
    mk_append_text(&json, "  \"animations\": {");
    for (uint32_t i = 0; i < manifest->clip_count; i++)
        append_animation(&json, manifest, i);
    mk_append_text(&json, "\n  }\n}\n");
    const char *name = mk_format(job, plan->pool, "%s-remap_info.json", plan->options->name);
    return name && !json.failed && mk_output_put(job, output, name, mk_buffer_bytes(&json));
}

static bool write_textures(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                           bool find_errors, mk_manifest *manifest, mk_written *written)
{
    (void)find_errors, (void)written;
    mk_box offsets;
    if (!mk_foreign_find_extents(job, plan, manifest, &offsets))
        return false;
    remap range = widen(offsets);
    mk_foreign_images images = {offset_packing(plan, design->precision, &range), "_vat", "_vnrm"};
    allow_for_rounding(manifest, &images.offsets);
    return mk_foreign_write(job, output, plan, &images, manifest) &&
           write_remap_info(job, output, plan, manifest, &range);
}

static bool adapt_mesh(mk_job *job, const mk_manifest *manifest, mk_scene *baked)
{
    return mk_foreign_mesh(job, manifest, true, baked);
}

const mk_bake_kind mk_openvat_kind = {
    .name = "openvat",
    .mode = MK_MODE_VERTEX,
    .layout = MK_LAYOUT_OPENVAT,
    .required_word = "layout-openvat",
    .main_texture = MK_BAKED_POSITION,
    .settle = settle,
    .plan = lay_out,
    .write = write_textures,
    .mesh = adapt_mesh,
    .mesh_ending = "",
    .read = mk_read_vertex_keys,
    .slot_at = mk_foreign_slot_at,
    .decode = mk_decode_offsets,
    .interleaved = true,
};
