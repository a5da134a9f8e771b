#include "bake/design.h"

void mk_round_values(const mk_bake_plan *plan, const mk_page_texture *texture, mk_planes values, size_t count)
{
    const size_t most = 1 << 20;
    for (size_t first = 0; first < count; first += most) {
        mk_planes part = mk_planes_from(values, first);
        mk_round_trip(
            &texture->packing, plan->kernels,
            &(mk_texels){.values = part, .decoded = part, .count = (uint32_t)MK_MIN(count - first, most)});
    }
}

void mk_round_channels(const mk_bake_plan *plan, const mk_design *design, const mk_surface *surface,
                       size_t count)
{
    for (uint32_t t = 0; t < design->set.count; t++) {
        const mk_page_texture *texture = &design->set.textures[t];
        if (texture->kind < MK_BAKED_CHANNELS && mk_channel_planes(surface, texture->kind).axis[0])
            mk_round_values(plan, texture, mk_channel_planes(surface, texture->kind), count);
    }
}
