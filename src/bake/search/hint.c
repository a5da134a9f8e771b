#include "bake/search/choice.h"

#include "base/text.h"

enum {
    HINT_RATIO = 5,
    HINT_BYTES = 1 << 20,
};

const char *mk_hint_at_bones(mk_job *job, const mk_bake_plan *plan, mk_precision precision)
{
    const mk_instance_traits *traits = mk_find_instance_traits(job, plan->pool, plan->scene);
    double slot_bytes = 0;
    for (const mk_baked_channel *channel = mk_baked_channels; channel < mk_baked_channels + MK_BAKED_CHANNELS;
         channel++)
        if (channel->is_wanted(plan->options))
            slot_bytes +=
                mk_texel_bytes(channel->packing(precision, &MK_AFFINE_IDENTITY, (mk_box){0}).precision);
    double frames = (double)plan->frame_count, vertex_bytes = frames * slot_bytes * plan->slots.count;
    double joints = 0, table = 0, residue = 0;
    for (uint32_t s = 0; traits && s < plan->slots.span_count; s++) {
        const mk_slot_span *span = &plan->slots.spans[s];
        const mk_mesh *mesh = mk_instance_mesh(plan->scene, span->instance);
        double moved = mesh->dual_quaternion_shares || traits[span->instance].vertex_tracks ? span->count : 0;
        for (uint32_t m = 0; m < mesh->morph_count; m++)
            for (uint32_t shape = 0; shape < mesh->morphs[m].shape_count; shape++)
                moved = fmax(moved, mesh->morphs[m].shapes[shape].count);
        residue += fmin(moved, span->count);
        joints += MK_MAX(mesh->joint_count, 1);
        table += 4.0 * span->count * (3 + MK_MIN(MK_MAX(mesh->max_influences, 1), 4));
    }
    double bone_bytes =
        table + frames * (2 * mk_texel_bytes(precision) * fmin(joints, plan->scene->nodes.count) +
                          slot_bytes * residue);
    if (!traits || vertex_bytes < HINT_BYTES)
        return NULL;
    if (vertex_bytes >= HINT_RATIO * bone_bytes)
        return mk_format(job, plan->pool, "--mode bone would be about %.0f times smaller",
                         vertex_bytes / bone_bytes);
    if (residue > plan->slots.count / 2.0 && vertex_bytes >= HINT_RATIO * table)
        return "--max-error (10mm, say) would fit bones to this, which may be far smaller";
    return NULL;
}
