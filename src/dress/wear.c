// Garments and props. A garment's meshes are shared as they are; only its skins are made anew.
#include "base/text.h"
#include "dress/align.h"
#include "dress/grip.h"
#include "dress/morphs.h"
#include "dress/report.h"
#include "dress/transfer.h"

#include <string.h>

typedef struct wearing {
    mk_job *job;
    mk_pool *pool;
    const mk_wearer *wearer;
    const mk_scene *garment;
    mk_pairs pairs;
    mk_affine placement; // the garment's world in the body's
    // For each of the garment's nodes: the node that stands for it, and the matrix from its space to that
    // one's.
    uint32_t *nodes;
    mk_affine *links;
} wearing;

static bool append_without_clips(mk_job *job, mk_scene *scene, const mk_scene *other)
{
    if (other->instances.count == 0)
        return mk_bad_input(job, "it has no mesh to put on%s",
                            other->clips.count ? "; for its clips, use --clips-from" : "");
    if (other->clips.count > 0)
        mk_warn(job, "animation-dropped", "its own clips (%u) are dropped; --clips-from adds them",
                other->clips.count);
    mk_scene still = *other;
    still.clips.count = 0;
    uint32_t first = scene->instances.count;
    if (!mk_scene_append(job, scene, &still))
        return false;
    for (uint32_t i = first; i < scene->instances.count; i++)
        scene->instances.items[i].added = true;
    return true;
}

// Armour may be rigid pieces on a skeleton, with no skin. Loose meshes that are named like bones are not
// that.
static uint32_t count_limbs(const mk_pairs *pairs, bool only_paired)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < pairs->source.count; i++)
        count += pairs->source.bones[i].subtree > 1 && (!only_paired || pairs->to[i] != MK_NONE);
    return count;
}

static bool pair_bones(wearing *w, const mk_fitting *fitting)
{
    mk_pairs *pairs = &w->pairs;
    const mk_scene *garment = w->garment;
    if (!mk_rig_init(w->job, w->pool, &pairs->source, garment, garment->nodes.count,
                     garment->instances.count) ||
        !mk_rig_init(w->job, w->pool, &pairs->target, w->wearer->scene, w->wearer->body_nodes,
                     w->wearer->body_instances))
        return false;
    bool skinned = pairs->source.joint_count > 0;
    mk_match match = skinned || count_limbs(pairs, false) > 2 ? fitting->options.match : MK_MATCH_NAME;
    if (!mk_pair_rigs(w->job, w->pool, pairs, match, fitting->map))
        return false;
    if (!skinned && count_limbs(pairs, true) < 3) {
        for (int how = MK_PAIRED_BY_INDEX; how <= MK_PAIRED_BY_SHAPE; how++)
            mk_unpair_all(pairs, (mk_paired_by)how);
        if (!fitting->map)
            return true;
    }
    return mk_report_pairs(w->job, w->pool, pairs, MK_WEAR, NULL, fitting) &&
           mk_check_placed(w->job, w->pool, pairs);
}

static bool fit_bones(wearing *w, mk_fit fit)
{
    const mk_pairs *pairs = &w->pairs;
    mk_alignment alignment = mk_align_rigs(pairs);
    if (fabsf(mk_logf(alignment.unit)) > mk_logf(2))
        mk_warn(w->job, "garment-scaled",
                "its skeleton is of another size than the model's, so it is scaled by %.4g", alignment.unit);
    w->placement = alignment.placement;
    w->links = mk_link_bones(w->job, w->pool, pairs, &alignment, alignment.unit, true);
    w->nodes = MK_COPY(w->job, w->pool, uint32_t, pairs->to, pairs->source.count);
    if (!w->links || !w->nodes)
        return false;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (pairs->to[i] == MK_NONE) {
            w->links[i] = MK_AFFINE_IDENTITY;
        } else if (fit == MK_FIT_KEEP || !pairs->source.bones[i].skeletal) {
            mk_affine placed = mk_affine_mul(&w->placement, &pairs->source.bones[i].frame);
            w->links[i] = mk_affine_within(&pairs->target.bones[pairs->to[i]].frame, &placed);
        }
    }
    return true;
}

// Adds a node for one of the garment's, under whatever stands for its parent.
static uint32_t add_node(wearing *w, uint32_t source, const char *name)
{
    const mk_node *node = &w->garment->nodes.items[source];
    uint32_t parent = node->parent == MK_NONE ? MK_NONE : w->nodes[node->parent];
    mk_affine local = mk_affine_from_transform(&node->rest);
    if (parent == MK_NONE)
        local = mk_affine_mul(&w->placement, &w->pairs.source.bones[source].rest);
    else
        local = mk_affine_mul(&w->links[node->parent], &local);
    uint32_t index =
        mk_scene_push_node(w->job, w->wearer->scene, name, parent, mk_affine_to_transform(&local));
    if (index != MK_NONE) {
        mk_node *added = &w->wearer->scene->nodes.items[index];
        added->hidden = node->hidden;
        added->is_bone = w->pairs.source.bones[source].is_joint;
        added->inheritance = node->inheritance;
    }
    return index;
}

static bool same_place(const mk_node *a, const mk_node *b)
{
    mk_affine first = mk_affine_from_transform(&a->rest), second = mk_affine_from_transform(&b->rest);
    return a->parent == b->parent && mk_affine_near(&first, &second, 1e-5f);
}

// Two pieces of one outfit share a skirt's bones. Unrelated bones of one name are kept apart.
static bool graft(wearing *w, uint32_t source)
{
    mk_scene *scene = w->wearer->scene;
    const char *label = w->pairs.source.bones[source].label;
    uint32_t index = add_node(w, source, label);
    w->nodes[source] = index;
    if (index == MK_NONE || !w->pairs.source.bones[source].skeletal || !*label)
        return index != MK_NONE;
    uint32_t namesake = mk_scene_find_node(scene, label);
    if (namesake == index)
        return true;
    if (namesake >= w->wearer->body_nodes &&
        same_place(&scene->nodes.items[namesake], &scene->nodes.items[index])) {
        w->nodes[source] = namesake;
        scene->nodes.count--;
        return true;
    }
    const char *name = label;
    for (uint32_t n = 1; name && mk_scene_find_node(scene, name) != MK_NONE; n++)
        name = mk_format(w->job, w->pool, "%s.%03u", label, n);
    name = name ? mk_name_copy(w->job, &scene->pool, name) : NULL;
    scene->nodes.items[index].name = name ? name : "";
    return name != NULL;
}

// The joints that the body lacks, and the nodes between them or the meshes and the body's bones.
static bool graft_own_bones(wearing *w)
{
    const mk_scene *garment = w->garment;
    const mk_bone *bones = w->pairs.source.bones;
    bool *needed = MK_NEW(w->job, w->pool, bool, garment->nodes.count);
    if (!needed)
        return false;
    for (uint32_t i = 0; i < garment->skins.count; i++)
        for (uint32_t j = 0; j < garment->skins.items[i].joint_count; j++)
            needed[garment->skins.items[i].joints[j]] = true;
    for (uint32_t i = 0; i < garment->instances.count; i++)
        if (bones[garment->instances.items[i].node].parent != MK_NONE)
            needed[bones[garment->instances.items[i].node].parent] |=
                garment->instances.items[i].skin == MK_NONE;
    for (uint32_t i = garment->nodes.count; i-- > 0;)
        if (needed[i] && w->nodes[i] == MK_NONE && bones[i].parent != MK_NONE)
            needed[bones[i].parent] = true;
    for (uint32_t i = 0; i < garment->nodes.count; i++)
        if (needed[i] && w->nodes[i] == MK_NONE && !graft(w, i))
            return false;
    return true;
}

static bool rebind_skin(wearing *w, const mk_skin *original, mk_skin *skin)
{
    mk_pool *pool = &w->wearer->scene->pool;
    uint32_t *joints = MK_NEW(w->job, pool, uint32_t, original->joint_count);
    mk_affine *inverse_binds = MK_NEW(w->job, pool, mk_affine, original->joint_count);
    if (!joints || !inverse_binds)
        return false;
    for (uint32_t j = 0; j < original->joint_count; j++) {
        joints[j] = w->nodes[original->joints[j]];
        inverse_binds[j] = mk_affine_mul(&w->links[original->joints[j]], &original->inverse_binds[j]);
    }
    skin->joints = joints;
    skin->inverse_binds = inverse_binds;
    return true;
}

// A mesh keeps a node of its own name, by which it can be selected.
static bool place_instance(wearing *w, const mk_instance *original, mk_instance *instance)
{
    uint32_t source = original->node;
    const mk_bone *bone = &w->pairs.source.bones[source];
    const char *name = bone->label;
    if (w->pairs.to[source] != MK_NONE && bone->skeletal)
        instance->node = mk_scene_push_node(w->job, w->wearer->scene, name, w->nodes[source],
                                            mk_affine_to_transform(&w->links[source]));
    else if (w->pairs.to[source] == MK_NONE && w->nodes[source] != MK_NONE)
        instance->node = w->nodes[source];
    else
        instance->node = add_node(w, source, name);
    return instance->node != MK_NONE;
}

static bool needs_weights(const wearing *w, uint32_t index)
{
    const mk_instance *instance = &w->garment->instances.items[index];
    if (instance->skin != MK_NONE && mk_instance_mesh(w->garment, index)->influence_starts)
        return false;
    for (uint32_t bone = instance->node; bone != MK_NONE; bone = w->pairs.source.bones[bone].parent)
        if (w->pairs.to[bone] != MK_NONE && w->pairs.source.bones[bone].skeletal)
            return false;
    return true;
}

static bool put_on(wearing *w)
{
    mk_scene *scene = w->wearer->scene;
    const mk_scene *garment = w->garment;
    uint32_t first_node = scene->nodes.count, first_skin = scene->skins.count, first = scene->instances.count;
    bool *unskinned = MK_NEW(w->job, w->pool, bool, (size_t)first + garment->instances.count);
    if (!unskinned || !append_without_clips(w->job, scene, garment))
        return false;
    // Its own copy of the skeleton goes.
    scene->nodes.count = first_node;
    if (!graft_own_bones(w))
        return false;
    for (uint32_t i = 0; i < garment->skins.count; i++)
        if (!rebind_skin(w, &garment->skins.items[i], &scene->skins.items[first_skin + i]))
            return false;
    bool any_unskinned = false;
    for (uint32_t i = 0; i < garment->instances.count; i++) {
        if (!place_instance(w, &garment->instances.items[i], &scene->instances.items[first + i]))
            return false;
        unskinned[first + i] = needs_weights(w, i);
        any_unskinned |= unskinned[first + i];
    }
    return (!any_unskinned || mk_transfer_weights(w->job, w->pool, w->wearer, unskinned)) &&
           mk_follow_morphs(w->job, w->pool, scene, w->wearer->body_instances, first);
}

bool mk_wear(mk_job *job, const mk_wearer *wearer, const mk_scene *garment, const mk_fitting *fitting)
{
    mk_pool pool = mk_pool_make(job);
    wearing w = {.job = job, .pool = &pool, .wearer = wearer, .garment = garment};
    bool worn = pair_bones(&w, fitting) && fit_bones(&w, fitting->options.fit) && put_on(&w);
    mk_pool_free(&pool);
    return worn;
}

// The prop keeps its size in metres on a skeleton that is scaled, as one from centimetres is.
static bool place_prop(mk_job *job, const mk_rig *rig, uint32_t bone, const mk_dress_options *options,
                       mk_transform *local)
{
    float to_local = options->grip == MK_GRIP_HAND ? 1 : 1 / mk_affine_size(&rig->bones[bone].frame);
    float scale = (options->grip_scale != 0 ? options->grip_scale : 1) * to_local;
    *local = (mk_transform){.translation = mk_scale(options->grip_offset, to_local),
                            .rotation = mk_quat_from_euler(options->grip_degrees, MK_XYZ),
                            .scale = {scale, scale, scale}};
    if (options->grip == MK_GRIP_BONE)
        return true;
    mk_affine fist, adjustment = mk_affine_from_transform(local);
    if (!mk_find_grip(job, rig, bone, &fist))
        return false;
    fist = mk_affine_within(&rig->bones[bone].frame, &fist);
    fist = mk_affine_mul(&fist, &adjustment);
    *local = mk_affine_to_transform(&fist);
    return true;
}

bool mk_attach(mk_job *job, const mk_wearer *wearer, const mk_scene *prop, const char *name,
               const mk_dress_options *options)
{
    if (!options->bone)
        return mk_bad_argument(job, "bone", "a prop needs a bone to hang on");
    if (!mk_is_finite(options->grip_offset) || !mk_is_finite(options->grip_degrees) ||
        !isfinite(options->grip_scale))
        return mk_bad_argument(job, "grip", "a grip's offset, rotation and scale must be finite");
    mk_scene *scene = wearer->scene;
    mk_pool pool = mk_pool_make(job);
    mk_rig rig;
    mk_transform local;
    uint32_t bone = MK_NONE, grip = MK_NONE;
    if (mk_rig_init(job, &pool, &rig, scene, scene->nodes.count, wearer->body_instances) &&
        (options->grip == MK_GRIP_BONE || mk_anatomy_from_shape(job, &pool, &rig)) &&
        mk_find_bone(job, &pool, &rig, options->bone, &bone)) {
        bone = options->grip == MK_GRIP_HAND ? mk_hand_meant(&rig, bone) : bone;
        if (place_prop(job, &rig, bone, options, &local))
            grip = mk_scene_push_node(job, scene, name, bone, local);
    }
    mk_pool_free(&pool);
    if (grip == MK_NONE || !append_without_clips(job, scene, prop))
        return false;
    for (uint32_t i = grip + 1; i < scene->nodes.count; i++)
        if (scene->nodes.items[i].parent == MK_NONE)
            scene->nodes.items[i].parent = grip;
    return true;
}
