// The survey's ranges decide how a bone is stored: two texels if it is rigid, three with stretch, four with
// shear. The skin table is then packed and unpacked, and residues are found against that rounded table, so
// that they cancel its rounding too.
#include "bake/kinds/bone/design.h"

#include "bake/kinds/bone/bone.h"

// The survey sees many times but not all, and not the rounding of the skin table.
static mk_box with_margin(const mk_bake_plan *plan, mk_box box)
{
    float least = fmaxf(1e-4f * plan->size * mk_bake_unit(plan), 1e-9f);
    mk_vec3 margin = mk_add_scaled(mk_v3(least, least, least), mk_sub(box.max, box.min), 0.08f);
    return (mk_box){mk_sub(box.min, margin), mk_add(box.max, margin)};
}

static void choose_bone_entries(const mk_bake_plan *plan, double budget, mk_design *design)
{
    const mk_survey *survey = &design->skinning->rig->survey;
    mk_manifest_bones *bones = &design->bones;
    double negligible = design->precision == MK_PRECISION_FLOAT ? 1e-5 : 1e-4;
    if (budget > 0)
        negligible = 0.1 * budget / fmax(plan->size, budget);
    bones->texels = survey->shear > negligible ? 4 : survey->stretch > negligible ? 3 : 2;
    bones->stretch_scale = bones->texels > 2 ? 1.15f * fmaxf(survey->stretch, survey->shear) : 1;
    mk_box places = with_margin(plan, survey->places);
    bones->translation_bias = mk_box_centre(places);
    mk_vec3 reach = mk_sub(places.max, bones->translation_bias);
    float least = FLT_EPSILON * mk_length(bones->translation_bias) + FLT_MIN;
    bones->translation_scale = mk_v3(fmaxf(reach.x, least), fmaxf(reach.y, least), fmaxf(reach.z, least));
}

static uint32_t choose_point_texels(const mk_bake_plan *plan, double budget, const mk_design *design)
{
    const mk_binding *binding = &design->skinning->rig->binding;
    mk_box box = mk_box_union(mk_box_of_points(binding->rest, binding->slot_count),
                              mk_box_of_points(binding->pivots, binding->bone_count));
    double rounding =
        mk_box_diagonal(box) / mk_bake_unit(plan) * 0x1p-17 * (1 + design->skinning->rig->survey.stretch);
    if (budget > 0)
        return rounding > budget / 3 ? 3 : 2;
    return design->precision == MK_PRECISION_FLOAT || rounding > 2e-4 * plan->size ? 3 : 2;
}

static bool round_binding(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_design *design,
                          mk_binding *rounded)
{
    mk_picture table = {0};
    if (!mk_binding_pack(job, pool, &design->skinning->rig->binding, NULL, plan->options->max_size,
                         &design->bones, &table) ||
        !mk_binding_unpack(job, pool, &design->bones, plan->slots.count, &table, rounded))
        return false;
    design->table_bytes =
        (uint64_t)table.format.width * table.format.height * mk_texel_bytes(MK_PRECISION_8BIT);
    mk_free(pool, table.rgb);
    return true;
}

bool mk_needs_residue(const mk_baked_rig *rig, uint32_t slot, mk_tolerance tolerance)
{
    float chord = tolerance.degrees * (float)MK_RADIANS_PER_DEGREE;
    return rig->survey.misfits[slot] > tolerance.metres ||
           rig->survey.normal_misfits[slot] > chord * chord / 2;
}

bool mk_bone_design(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *rig,
                    mk_precision precision, mk_tolerance tolerance, double budget, mk_design *design)
{
    bool *has_residue = MK_NEW(job, pool, bool, plan->slots.count);
    mk_skinning *skinning = MK_NEW(job, pool, mk_skinning, 1);
    *design = (mk_design){.kind = &mk_bone_kind, .precision = precision, .skinning = skinning};
    if (!has_residue || !skinning)
        return false;
    *skinning = (mk_skinning){.rig = rig, .has_residue = has_residue};
    for (uint32_t slot = 0; slot < plan->slots.count; slot++) {
        has_residue[slot] = mk_needs_residue(rig, slot, tolerance);
        design->stored_slots += has_residue[slot];
    }
    mk_manifest_bones *bones = &design->bones;
    bones->residue_slots = design->stored_slots;
    bones->point_texels = choose_point_texels(plan, budget, design);
    choose_bone_entries(plan, budget, design);
    mk_packing packing = mk_packing_for(precision, &MK_AFFINE_IDENTITY, (mk_box){{-1, -1, -1}, {1, 1, 1}});
    if (!round_binding(job, pool, plan, design, &skinning->binding) ||
        (design->stored_slots &&
         !mk_add_channels(job, plan, design->stored_slots, precision, &MK_AFFINE_IDENTITY,
                          with_margin(plan, rig->survey.residues), &design->set)) ||
        !mk_add_texture(job, plan, MK_BAKED_BONE, bones->count * bones->texels, packing, &design->set))
        return false;
    design->frame_bytes = mk_frame_gpu_bytes(&design->set);
    bones->width = design->set.textures[design->set.count - 1].grid.width;
    bones->rows_per_frame = design->set.textures[design->set.count - 1].grid.rows_per_frame;
    return true;
}

void mk_encode_bones(const mk_design *design, const mk_affine *matrices, mk_quat *rotations,
                     mk_planes entries)
{
    const mk_manifest_bones *bones = &design->bones;
    for (size_t bone = 0; bone < bones->count; bone++) {
        mk_bone_key key = {mk_polar_split(&matrices[bone], rotations ? rotations[bone] : MK_QUAT_IDENTITY),
                           mk_affine_point(&matrices[bone], design->skinning->binding.pivots[bone])};
        if (rotations)
            rotations[bone] = key.polar.rotation;
        mk_vec3 values[MK_MOST_BONE_TEXELS];
        mk_bone_key_encode(bones, &key, values);
        for (size_t i = 0; i < bones->texels; i++)
            mk_planes_set(entries, bone * bones->texels + i, values[i]);
    }
}

static bool encode_clip(mk_job *job, mk_poser *poser, const mk_design *design, uint32_t clip,
                        const mk_manifest_clip *frames, mk_quat *rotations, mk_planes entries)
{
    size_t stride = (size_t)design->bones.count * design->bones.texels;
    for (uint32_t bone = 0; bone < design->bones.count; bone++)
        rotations[bone] = MK_QUAT_IDENTITY;
    // A bone that grows from nothing has no rotation yet: going backwards gives it the one that it will have.
    for (uint32_t frame = frames->frame_count; frame-- > 0;) {
        if (frame % 256 == 255 && !mk_progress(job, "posing bones", 1 - (double)frame / frames->frame_count))
            return false;
        mk_pose_rig(poser, clip, mk_frame_time(frames, frame));
        mk_encode_bones(design, poser->bones, rotations, mk_planes_from(entries, frame * stride));
    }
    return true;
}

bool mk_design_bone_entries(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            uint32_t clip, const mk_manifest_clip *frames, mk_planes *entries)
{
    size_t count = (size_t)design->bones.count * design->bones.texels * frames->frame_count;
    if (!mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, 3.0 * (double)count))
        return false;
    mk_pool scratch = mk_pool_make(job);
    mk_poser poser;
    mk_quat *rotations = MK_NEW(job, &scratch, mk_quat, design->bones.count);
    bool ok = rotations && mk_planes_init(job, pool, entries, count) &&
              mk_poser_init(job, &scratch, plan, design->skinning->rig, &poser) &&
              encode_clip(job, &poser, design, clip, frames, rotations, *entries);
    mk_pool_free(&scratch);
    return ok;
}

bool mk_residue_finder_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            const mk_subset *subset, mk_sample_space *space, mk_residue_finder *finder)
{
    *finder = (mk_residue_finder){.plan = plan, .design = design, .subset = subset, .space = space};
    return space && mk_poser_init(job, pool, plan, design->skinning->rig, &finder->poser);
}

static void find_in_tile(const mk_residue_finder *finder, const mk_tile *tile, const mk_surface *out)
{
    const mk_bake_plan *plan = finder->plan;
    const mk_binding *binding = &finder->design->skinning->binding;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t slot = mk_subset_slot(finder->subset, tile->first + i);
        mk_vec3 offset = {0, 0, 0}, normal = offset, tangent = offset;
        if (finder->design->skinning->has_residue[slot]) {
            mk_affine matrix = mk_binding_matrix(binding, slot, finder->poser.bones);
            offset = mk_residue_for(&matrix, binding->rest[slot],
                                    mk_in_bake_space(plan, tile->surface.position, i));
            if (out->normal.axis[0])
                normal = mk_rest_normal_for(&matrix, mk_in_bake_space(plan, tile->surface.normal, i),
                                            binding->normals[slot]);
            if (out->tangent.axis[0])
                tangent = mk_rest_tangent_for(&matrix, mk_in_bake_space(plan, tile->surface.tangent, i),
                                              binding->tangents[slot]);
        }
        mk_planes_set(out->position, i, offset);
        if (out->normal.axis[0])
            mk_planes_set(out->normal, i, normal);
        if (out->tangent.axis[0])
            mk_planes_set(out->tangent, i, tangent);
    }
}

void mk_find_residue(mk_residue_finder *finder, uint32_t clip, double time, const mk_surface *out)
{
    const mk_bake_plan *plan = finder->plan;
    const mk_manifest_clip *source = &plan->clips[clip];
    mk_pose_rig(&finder->poser, clip, time);
    mk_sample_begin(finder->space, source->source_clip, source->start + time, out->normal.axis[0] != NULL);
    for (mk_tile tile; mk_sample_next(finder->space, &tile);) {
        mk_surface part = mk_surface_from(out, tile.first);
        find_in_tile(finder, &tile, &part);
    }
}
