// Cameras, lights and markers are plain nodes to us. A file with no skin does not say which of its nodes are
// the skeleton, and a camera 150 m away would make every bone look like a speck.
#include "dress/rig.h"

// Shallower trees may be a handful of objects that move, with no skeleton among them.
enum {
    FEWEST_LEVELS = 4
};

// For each node, how many nodes the longest chain from a root through it has. Returns the most.
static uint32_t measure_chains(const mk_rig *rig, uint32_t *chains)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < rig->count; i++)
        chains[i] = rig->bones[i].parent == MK_NONE ? 1 : chains[rig->bones[i].parent] + 1;
    for (uint32_t i = rig->count; i-- > 0;) {
        longest = MK_MAX(longest, chains[i]);
        if (rig->bones[i].parent != MK_NONE)
            chains[rig->bones[i].parent] = MK_MAX(chains[rig->bones[i].parent], chains[i]);
    }
    return longest;
}

bool mk_mark_strays(mk_job *job, mk_pool *pool, mk_rig *rig)
{
    uint32_t *chains = MK_NEW(job, pool, uint32_t, rig->count);
    bool *in_core = MK_NEW(job, pool, bool, rig->count);
    if (!chains || !in_core)
        return false;
    uint32_t longest = measure_chains(rig, chains);
    mk_box core = mk_box_empty();
    bool names_bones = false;
    for (uint32_t i = rig->count; i-- > 0;) {
        const mk_bone *bone = &rig->bones[i];
        bool is_bone = bone->is_joint || rig->scene->nodes.items[i].is_bone;
        bool is_deep = rig->joint_count == 0 && 2 * chains[i] > longest && bone->subtree > 1;
        names_bones |= is_bone;
        in_core[i] |= is_bone || is_deep;
        if (is_bone || is_deep)
            core = mk_box_include(core, bone->rest.translation);
        if (bone->parent != MK_NONE)
            in_core[bone->parent] |= in_core[i];
    }
    for (uint32_t i = 0; i < rig->count && longest >= FEWEST_LEVELS; i++) {
        mk_bone *bone = &rig->bones[i];
        bool is_far = mk_distance(bone->rest.translation, mk_box_centre(core)) > 1.5f * mk_box_diagonal(core);
        bool is_apart = bone->parent == MK_NONE ? names_bones : rig->bones[bone->parent].is_stray;
        bone->is_stray = !in_core[i] && (is_far || is_apart);
    }
    // With no skin, a mesh's node is what moves it.
    for (uint32_t i = 0; i < rig->scene->instances.count && rig->joint_count == 0; i++)
        for (uint32_t node = rig->scene->instances.items[i].node;
             node < rig->count && rig->bones[node].is_stray; node = rig->bones[node].parent)
            rig->bones[node].is_stray = false;
    return true;
}
