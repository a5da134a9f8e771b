#include "bake/kinds/bone/rig.h"

bool mk_poser_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *rig,
                   mk_poser *poser)
{
    *poser =
        (mk_poser){.plan = plan, .rig = rig, .bones = MK_NEW(job, pool, mk_affine, rig->binding.bone_count)};
    return poser->bones && mk_pose_init(job, pool, &poser->pose, plan->scene);
}

static void pose_own_bones(mk_poser *poser, const mk_manifest_clip *clip, double time)
{
    const mk_bake_plan *plan = poser->plan;
    const mk_clip *source = clip->source_clip == MK_NONE ? NULL : plan->scene->clips.items[clip->source_clip];
    mk_pose_sample(&poser->pose, source, clip->start + time);
    mk_affine to_bake = plan->from_gltf;
    if (plan->root_motion.correct) {
        mk_affine correction = plan->root_motion.correct(plan->root_motion.argument, &poser->pose);
        to_bake = mk_affine_mul(&to_bake, &correction);
    }
    for (uint32_t i = 0; i < poser->rig->own_count; i++) {
        const mk_own_bone *own = &poser->rig->own[i];
        mk_affine joint = mk_pose_palette_entry(&poser->pose, own->instance, own->joint);
        mk_affine world = mk_affine_mul(&joint, &own->offset);
        poser->bones[i] = mk_affine_mul(&to_bake, &world);
    }
}

static mk_bone_key key_of(mk_rigid bone, mk_vec3 pivot)
{
    return (mk_bone_key){{.rotation = bone.rotation, .diagonal = {1, 1, 1}},
                         mk_add(mk_rotate(bone.rotation, pivot), bone.translation)};
}

void mk_pose_rig(mk_poser *poser, uint32_t clip, double time)
{
    const mk_baked_rig *rig = poser->rig;
    pose_own_bones(poser, &poser->plan->clips[clip], time);
    size_t count = rig->binding.bone_count - rig->own_count;
    if (count == 0)
        return;
    mk_cursor cursor = mk_cursor_at(&rig->fitted_clips[clip], time);
    for (size_t i = 0; i < count; i++) {
        mk_vec3 pivot = rig->binding.pivots[rig->own_count + i];
        mk_bone_key a = key_of(rig->fitted[clip][cursor.a * count + i], pivot);
        mk_bone_key b = key_of(rig->fitted[clip][cursor.b * count + i], pivot);
        poser->bones[rig->own_count + i] = mk_bone_between(&a, &b, cursor.blend, pivot);
    }
}

static double exact_dot(mk_vec3 a, mk_vec3 b)
{
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

// Least squares, damped: a bone scaled to nothing must not turn rounding errors into a huge residue.
static mk_vec3 carry_back(const mk_affine *m, mk_vec3 v)
{
    const double damping = 1e-7;
    double xx = exact_dot(m->x, m->x) + damping, yy = exact_dot(m->y, m->y) + damping;
    double zz = exact_dot(m->z, m->z) + damping;
    double xy = exact_dot(m->x, m->y), xz = exact_dot(m->x, m->z), yz = exact_dot(m->y, m->z);
    double a = yy * zz - yz * yz, b = xz * yz - xy * zz, c = xy * yz - xz * yy;
    double d = xx * zz - xz * xz, e = xy * xz - xx * yz, f = xx * yy - xy * xy;
    double determinant = xx * a + xy * b + xz * c;
    if (!(determinant > 0))
        return mk_v3(0, 0, 0);
    double x = exact_dot(m->x, v) / determinant, y = exact_dot(m->y, v) / determinant;
    double z = exact_dot(m->z, v) / determinant;
    return mk_v3((float)(a * x + b * y + c * z), (float)(b * x + d * y + e * z),
                 (float)(c * x + e * y + f * z));
}

mk_vec3 mk_residue_for(const mk_affine *matrix, mk_vec3 rest, mk_vec3 wanted)
{
    return carry_back(matrix, mk_sub(wanted, mk_affine_point(matrix, rest)));
}

mk_vec3 mk_rest_normal_for(const mk_affine *matrix, mk_vec3 wanted, mk_vec3 fallback)
{
    return mk_normalise_or(
        mk_v3(mk_dot(matrix->x, wanted), mk_dot(matrix->y, wanted), mk_dot(matrix->z, wanted)), fallback);
}

mk_vec3 mk_rest_tangent_for(const mk_affine *matrix, mk_vec3 wanted, mk_vec3 fallback)
{
    return mk_normalise_or(carry_back(matrix, wanted), fallback);
}

static void settle_tile(const mk_poser *poser, const mk_subset *subset, const mk_tile *tile, bool wholly)
{
    const mk_bake_plan *plan = poser->plan;
    const mk_binding *binding = &poser->rig->binding;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t slot = mk_subset_slot(subset, tile->first + i);
        mk_affine matrix = mk_binding_matrix(binding, slot, poser->bones);
        mk_vec3 *rest = &binding->rest[slot];
        if (wholly)
            *rest = mk_add(*rest,
                           mk_residue_for(&matrix, *rest, mk_in_bake_space(plan, tile->surface.position, i)));
        if (wholly && binding->normals)
            binding->normals[slot] = mk_rest_normal_for(
                &matrix, mk_in_bake_space(plan, tile->surface.normal, i), binding->normals[slot]);
        if (binding->tangents)
            binding->tangents[slot] = mk_rest_tangent_for(
                &matrix, mk_in_bake_space(plan, tile->surface.tangent, i), binding->tangents[slot]);
    }
}

bool mk_settle_rig(mk_job *job, const mk_bake_plan *plan, const mk_subset *subset, bool wholly,
                   mk_baked_rig *rig)
{
    mk_pool pool = mk_pool_make(job);
    mk_poser poser;
    mk_sample_space *space = mk_sample_space_create(job, &pool, subset->sampler);
    bool ok = space && mk_poser_init(job, &pool, plan, rig, &poser);
    if (ok) {
        mk_pose_rig(&poser, 0, 0);
        mk_sample_begin(space, plan->clips[0].source_clip, plan->clips[0].start, true);
        for (mk_tile tile; mk_sample_next(space, &tile);)
            settle_tile(&poser, subset, &tile, wholly);
    }
    mk_pool_free(&pool);
    return ok;
}
