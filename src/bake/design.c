#include "bake/design.h"

#include "bake/vertex.h"

static bool add_texture(mk_job *job, const mk_bake_plan *plan, mk_texture_kind kind, uint32_t entries,
                        mk_packing packing, mk_design *design)
{
    mk_grid grid;
    if (!mk_grid_for(job, entries, plan->options.max_size, &grid))
        return false;
    design->set.textures[design->set.count++] = (mk_page_texture){kind, grid, packing};
    design->frame_bytes += (uint64_t)grid.width * grid.rows_per_frame * mk_texel_bytes(packing.precision);
    return true;
}

static bool add_residue(mk_job *job, const mk_bake_plan *plan, mk_box range, mk_design *design)
{
    mk_packing offsets = mk_packing_for(design->precision, &MK_AFFINE_IDENTITY, range);
    mk_packing directions =
        mk_packing_for_directions(mk_direction_precision(design->precision), &MK_AFFINE_IDENTITY);
    uint32_t slots = design->residue_slots;
    return add_texture(job, plan, MK_BAKED_POSITION, slots, offsets, design) &&
           (plan->options.no_normals || add_texture(job, plan, MK_BAKED_NORMAL, slots, directions, design)) &&
           (!plan->options.tangents || add_texture(job, plan, MK_BAKED_TANGENT, slots, directions, design));
}

bool mk_vertex_design(mk_job *job, const mk_bake_plan *plan, mk_precision precision, mk_box offsets,
                      mk_design *design)
{
    *design = (mk_design){.precision = precision, .residue_slots = plan->slots.count};
    if (!add_residue(job, plan, (mk_box){0}, design))
        return false;
    // The vertex baker's own packing, which takes canonical values.
    design->set.textures[0].packing = mk_packing_for(precision, &plan->manifest.from_gltf, offsets);
    return true;
}

// The survey sees many times but not all, and not the rounding of the skin table.
static mk_box with_margin(const mk_bake_plan *plan, mk_box box)
{
    float least = fmaxf(1e-4f * plan->size * mk_bake_unit(plan), 1e-9f);
    mk_vec3 margin = mk_add_scaled(mk_v3(least, least, least), mk_sub(box.max, box.min), 0.08f);
    return (mk_box){mk_sub(box.min, margin), mk_add(box.max, margin)};
}

static void choose_bone_entries(const mk_bake_plan *plan, double budget, mk_design *design)
{
    const mk_survey *survey = &design->rig->survey;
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
    const mk_binding *binding = &design->rig->binding;
    mk_box box = mk_box_union(mk_box_of_points(binding->rest, binding->slot_count),
                              mk_box_of_points(binding->pivots, binding->bone_count));
    double rounding = mk_box_diagonal(box) / mk_bake_unit(plan) * 0x1p-17 * (1 + design->rig->survey.stretch);
    if (budget > 0)
        return rounding > budget / 3 ? 3 : 2;
    return design->precision == MK_PRECISION_FLOAT || rounding > 2e-4 * plan->size ? 3 : 2;
}

static bool round_binding(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_design *design)
{
    mk_picture table = {0};
    if (!mk_binding_pack(job, pool, &design->rig->binding, NULL, plan->options.max_size, &design->bones,
                         &table) ||
        !mk_binding_unpack(job, pool, &design->bones, plan->slots.count, &table, &design->binding))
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
    *design = (mk_design){.rig = rig, .precision = precision, .has_residue = has_residue};
    if (!has_residue)
        return false;
    for (uint32_t slot = 0; slot < plan->slots.count; slot++) {
        has_residue[slot] = mk_needs_residue(rig, slot, tolerance);
        design->residue_slots += has_residue[slot];
    }
    mk_manifest_bones *bones = &design->bones;
    bones->residue_slots = design->residue_slots;
    bones->point_texels = choose_point_texels(plan, budget, design);
    choose_bone_entries(plan, budget, design);
    mk_packing packing = mk_packing_for(precision, &MK_AFFINE_IDENTITY, (mk_box){{-1, -1, -1}, {1, 1, 1}});
    if (!round_binding(job, pool, plan, design) ||
        (design->residue_slots && !add_residue(job, plan, with_margin(plan, rig->survey.residues), design)) ||
        !add_texture(job, plan, MK_BAKED_BONE, bones->count * bones->texels, packing, design))
        return false;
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
                           mk_affine_point(&matrices[bone], design->binding.pivots[bone])};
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
              mk_poser_init(job, &scratch, plan, design->rig, &poser) &&
              encode_clip(job, &poser, design, clip, frames, rotations, *entries);
    mk_pool_free(&scratch);
    return ok;
}

bool mk_residue_finder_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            const mk_subset *subset, mk_residue_finder *finder)
{
    *finder = (mk_residue_finder){.plan = plan,
                                  .design = design,
                                  .subset = subset,
                                  .space = mk_sample_space_create(job, pool, subset->sampler)};
    return finder->space && (!design->rig || mk_poser_init(job, pool, plan, design->rig, &finder->poser));
}

static void find_in_tile(const mk_residue_finder *finder, const mk_tile *tile, const mk_surface *out)
{
    const mk_bake_plan *plan = finder->plan;
    const mk_binding *binding = &finder->design->binding;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t slot = mk_subset_slot(finder->subset, tile->first + i);
        mk_vec3 offset = {0, 0, 0}, normal = offset, tangent = offset;
        if (finder->design->has_residue[slot]) {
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
    const mk_manifest_clip *source = &plan->manifest.clips[clip];
    if (!finder->design->rig) {
        mk_sample(finder->space, source->source_clip, source->start + time, out);
        for (uint32_t i = 0; i < finder->subset->count; i++) {
            mk_vec3 first = mk_planes_get(plan->first.position, mk_subset_slot(finder->subset, i));
            mk_planes_set(out->position, i, mk_sub(mk_planes_get(out->position, i), first));
        }
        return;
    }
    mk_pose_rig(&finder->poser, clip, time);
    mk_sample_begin(finder->space, source->source_clip, source->start + time, out->normal.axis[0] != NULL);
    for (mk_tile tile; mk_sample_next(finder->space, &tile);) {
        mk_surface part = mk_surface_from(out, tile.first);
        find_in_tile(finder, &tile, &part);
    }
}
