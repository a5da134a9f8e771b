#include "bake/kinds/vertex/vertex.h"

#include "bake/mesh.h"

mk_texture_needs mk_read_vertex_keys(const mk_field *root, mk_manifest *manifest)
{
    (void)root;
    return (mk_texture_needs){
        .slots = manifest->slots, .required = {[MK_BAKED_POSITION] = true}, .any_channel = true};
}

void mk_decode_offsets(const mk_frame_pair *now, const mk_baked_vertices *mesh, mk_vertex_buffers out)
{
    const mk_baked *baked = now->baked;
    for (uint32_t v = 0; v < mesh->count; v++) {
        uint32_t slot = mesh->slots[v];
        if (out.positions)
            out.positions[v] =
                mk_add(mesh->positions[v],
                       mk_affine_vector(&baked->to_gltf, mk_channel_at(now, MK_BAKED_POSITION, slot)));
        if (out.normals)
            mk_put_normal(baked, mesh, v, mk_channel_at(now, MK_BAKED_NORMAL, slot), out);
        if (out.tangents && mesh->tangents)
            mk_put_tangent(baked, mesh, v, mk_channel_at(now, MK_BAKED_TANGENT, slot), out);
    }
}

const mk_bake_kind mk_vertex_kind = {
    .name = "vertex",
    .mode = MK_MODE_VERTEX,
    .main_texture = MK_BAKED_POSITION,
    .settle = mk_settle_for_target,
    .plan = mk_plan_vertex_bake,
    .write = mk_write_vertex_bake,
    .mesh_ending = "",
    .read = mk_read_vertex_keys,
    .slot_at = mk_slot_at_lookup,
    .decode = mk_decode_offsets,
    .measure = &mk_vertex_measure,
};
