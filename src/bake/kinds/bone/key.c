#include "bake/kinds/bone/binding.h"

mk_bone_key mk_bone_key_decode(const mk_manifest_bones *bones, const mk_vec3 *entries)
{
    mk_vec3 v = entries[0], zero = {0, 0, 0};
    float square = mk_dot(v, v);
    mk_quat rotation = mk_quat_scale((mk_quat){2 * v.x, 2 * v.y, 2 * v.z, 1 - square}, 1 / (1 + square));
    mk_vec3 diagonal =
        mk_add_scaled(mk_v3(1, 1, 1), bones->texels > 2 ? entries[2] : zero, bones->stretch_scale);
    mk_vec3 shear = mk_scale(bones->texels > 3 ? entries[3] : zero, bones->stretch_scale);
    return (mk_bone_key){{rotation, diagonal, shear},
                         mk_add(mk_mul(entries[1], bones->translation_scale), bones->translation_bias)};
}

void mk_bone_key_encode(const mk_manifest_bones *bones, const mk_bone_key *key,
                        mk_vec3 entries[MK_MOST_BONE_TEXELS])
{
    // Of a rotation's two quaternions, the one with w >= 0 projects into the unit ball.
    mk_quat q = key->polar.rotation;
    entries[0] = mk_scale(mk_v3(q.x, q.y, q.z), (q.w < 0 ? -1.0f : 1.0f) / (1 + fabsf(q.w)));
    mk_vec3 offset = mk_sub(key->place, bones->translation_bias), scale = bones->translation_scale;
    entries[1] = mk_v3(offset.x / scale.x, offset.y / scale.y, offset.z / scale.z);
    entries[2] = mk_scale(mk_sub(key->polar.diagonal, mk_v3(1, 1, 1)), 1 / bones->stretch_scale);
    entries[3] = mk_scale(key->polar.shear, 1 / bones->stretch_scale);
}

mk_affine mk_bone_between(const mk_bone_key *a, const mk_bone_key *b, float blend, mk_vec3 pivot)
{
    mk_polar polar = {mk_blend_rotations(a->polar.rotation, b->polar.rotation, blend),
                      mk_lerp(a->polar.diagonal, b->polar.diagonal, blend),
                      mk_lerp(a->polar.shear, b->polar.shear, blend)};
    mk_affine bone = mk_polar_join(&polar);
    bone.translation = mk_sub(mk_lerp(a->place, b->place, blend), mk_affine_vector(&bone, pivot));
    return bone;
}
