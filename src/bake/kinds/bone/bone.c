#include "bake/kinds/bone/bone.h"

#include "bake/kinds/bone/binding.h"
#include "bake/mesh.h"

#define AT(object, key) mk_field_member(object, key)

static void read_bones(mk_field field, mk_manifest *manifest)
{
    mk_manifest_bones *bones = &manifest->bones;
    bones->index_bits = mk_field_whole(AT(&field, "index_bits"), 0, 23);
    bones->count = mk_field_whole(AT(&field, "count"), 1, 1U << bones->index_bits);
    bones->texels = mk_field_whole(AT(&field, "texels"), 2, 4);
    bones->width = mk_field_whole(AT(&field, "width"), 1, MK_MOST_SIDE);
    uint32_t rows = (bones->count * bones->texels + bones->width - 1) / bones->width;
    bones->rows_per_frame = mk_field_whole(AT(&field, "rows_per_frame"), rows, MK_MOST_SIDE);
    bones->translation_scale = mk_field_vec3(AT(&field, "translation_scale"));
    bones->translation_bias = mk_field_vec3(AT(&field, "translation_bias"));
    bones->stretch_scale = mk_field_float(AT(&field, "stretch_scale"));
    if (AT(&field, "misfit").value)
        bones->misfit = (float)mk_field_number(AT(&field, "misfit"), 0);
    bones->skin_width = mk_field_whole(AT(&field, "skin_width"), 1, MK_MOST_SIDE);
    bones->point_texels = mk_field_whole(AT(&field, "point_texels"), 2, 3);
    bones->point_scale = mk_field_vec3(AT(&field, "point_scale"));
    bones->point_bias = mk_field_vec3(AT(&field, "point_bias"));
    bones->normals = mk_field_flag(AT(&field, "normals"));
    bones->tangents = mk_field_flag(AT(&field, "tangents"));
    bones->influences = mk_field_whole(AT(&field, "influences"), 1, bones->count);
    bones->inline_influences = mk_field_whole(AT(&field, "inline_influences"), 0, bones->influences);
    bones->residue_slots = mk_field_whole(AT(&field, "residue_slots"), 0, manifest->slots);
}

static mk_texture_needs read_keys(const mk_field *root, mk_manifest *manifest)
{
    read_bones(AT(root, "bones"), manifest);
    mk_texture_needs needs = {.slots = manifest->bones.residue_slots,
                              .required = {[MK_BAKED_BONE] = true, [MK_BAKED_SKIN] = true}};
    for (mk_texture_kind channel = 0; needs.slots > 0 && channel < MK_BAKED_CHANNELS; channel++)
        needs.required[channel] = mk_manifest_has(manifest, channel);
    return needs;
}

static double normal_allowance(const mk_manifest *manifest, const mk_manifest_clip *clip)
{
    return clip->normal_error < 0 || mk_bones_may_vanish(&manifest->bones) ? INFINITY : clip->normal_error;
}

const mk_bake_kind mk_bone_kind = {
    .name = "bone",
    .mode = MK_MODE_BONE,
    .required_word = "bones",
    .main_texture = MK_BAKED_BONE,
    .settle = mk_settle_for_target,
    .plan = mk_plan_bone_bake,
    .write = mk_write_bone_bake,
    .mesh_ending = "",
    .read = read_keys,
    .unpack = mk_unpack_skin,
    .slot_at = mk_slot_at_lookup,
    .decode = mk_decode_bones,
    .measure = &mk_bone_measure,
    .bounds_any_time = true,
    .normal_allowance = normal_allowance,
};
