#include "bake/kinds/bone/bone.h"

#include "bake/kinds/bone/binding.h"

enum {
    REMEMBERED_BONES = 256
};

// It lives on the stack, so that decoding needs no workspace.
typedef struct bone_cache {
    uint32_t remembered[REMEMBERED_BONES]; // one more than the bone's number
    mk_affine bones[REMEMBERED_BONES];
} bone_cache;

bool mk_unpack_skin(mk_job *job, mk_pool *pool, const mk_picture *table, mk_baked *baked)
{
    mk_binding *binding = MK_NEW(job, pool, mk_binding, 1);
    baked->binding = binding;
    return binding &&
           mk_binding_unpack(job, pool, &baked->manifest.bones, baked->manifest.slots, table, binding);
}

static const mk_affine *bone_at(const mk_frame_pair *now, bone_cache *cache, uint32_t bone)
{
    uint32_t place = bone % REMEMBERED_BONES;
    if (cache->remembered[place] == bone + 1)
        return &cache->bones[place];
    const mk_manifest_bones *bones = &now->baked->manifest.bones;
    mk_bone_key keys[2];
    for (size_t side = 0; side < 2; side++) {
        mk_vec3 entries[MK_MOST_BONE_TEXELS] = {0};
        for (uint32_t i = 0; i < bones->texels; i++)
            entries[i] = mk_entry_at(&now->frames[MK_BAKED_BONE][side], bone * bones->texels + i);
        keys[side] = mk_bone_key_decode(bones, entries);
    }
    cache->remembered[place] = bone + 1;
    cache->bones[place] = mk_bone_between(&keys[0], &keys[1], now->blend, now->baked->binding->pivots[bone]);
    return &cache->bones[place];
}

// A channel before skinning: from its texture if the slot has a residue, else from `table`, else zero.
static mk_vec3 unskinned(const mk_frame_pair *now, mk_texture_kind channel, const mk_vec3 *table,
                         uint32_t slot)
{
    if (slot < now->baked->manifest.bones.residue_slots)
        return mk_channel_at(now, channel, slot);
    return table ? table[slot] : mk_v3(0, 0, 0);
}

void mk_decode_bones(const mk_frame_pair *now, const mk_baked_vertices *mesh, mk_vertex_buffers out)
{
    const mk_baked *baked = now->baked;
    const mk_binding *binding = baked->binding;
    bone_cache cache = {0};
    for (uint32_t v = 0; v < mesh->count; v++) {
        uint32_t slot = mesh->slots[v];
        mk_affine matrix = {0};
        for (uint32_t i = binding->starts[slot]; i < binding->starts[slot + 1]; i++)
            mk_affine_accumulate(&matrix, bone_at(now, &cache, binding->influences[i].joint),
                                 binding->influences[i].weight);
        if (out.positions) {
            mk_vec3 rest = mk_add(binding->rest[slot], unskinned(now, MK_BAKED_POSITION, NULL, slot));
            out.positions[v] = mk_affine_vector(&baked->to_gltf, mk_affine_point(&matrix, rest));
        }
        if (out.normals) {
            mk_affine for_normals = mk_affine_for_normals(&matrix);
            mk_vec3 normal = unskinned(now, MK_BAKED_NORMAL, binding->normals, slot);
            mk_put_normal(baked, mesh, v, mk_affine_vector(&for_normals, normal), out);
        }
        if (out.tangents && mesh->tangents) {
            mk_vec3 tangent = unskinned(now, MK_BAKED_TANGENT, binding->tangents, slot);
            mk_put_tangent(baked, mesh, v, mk_affine_vector(&matrix, tangent), out);
        }
    }
}
