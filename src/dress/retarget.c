// Each bone turns away from its rest as its source does, seen from outside. link.c gives every pair a
// constant matrix from the source bone's space to the target's, which takes out other bone axes and an A
// against a T. A target's local matrix is then its source's between two links, with any bones that only one
// rig has folded in. Translations are apart from that: bones keep the target's lengths, the hips and the
// roots go where their sources travel, and ground.c says how high. The result is sampled into linear keys.
#include "dress/retarget.h"

#include "dress/ground.h"
#include "dress/tracks.h"
#include "eval/pose.h"

// What decides the place of a driven bone.
typedef enum anchor {
    ANCHOR_FIXED,      // at `offset` in its parent
    ANCHOR_SLIDING,    // where its source has slid in its own parent, plus `offset`
    ANCHOR_TRAVELLING, // where its source has travelled in the world, plus `offset`
    ANCHOR_FOLLOWING, // at `offset` in the `leader`, which is not above it: an IK foot at the end of its shin
} anchor;

// A target bone that a source bone drives. With `relative` the source bone in the space of `source_parent`,
// its local matrix is  before * relative * after, but for the translation.
typedef struct drive {
    uint32_t source, target;
    uint32_t source_parent; // drives the nearest driven bone above the target; MK_NONE is the world
    mk_affine before, after;
    anchor anchor;
    mk_vec3 offset;
    uint32_t leader;
} drive;

struct mk_retargeter {
    const mk_pairs *pairs;
    const mk_affine *links;
    const mk_found_rest *rest;
    mk_ground ground;
    mk_pose pose, result;
    MK_ARRAY(drive) drives; // the source's parents first
};

static bool is_driven(const mk_pairs *pairs, uint32_t target)
{
    uint32_t source = pairs->from[target];
    return source != MK_NONE && pairs->target.bones[target].skeletal == pairs->source.bones[source].skeletal;
}

static mk_affine frame_or_world(const mk_rig *rig, uint32_t bone)
{
    return bone == MK_NONE ? MK_AFFINE_IDENTITY : rig->bones[bone].frame;
}

// A root only carries the body about. It may stand on the floor in one rig and in the hips in another.
static bool is_root(const mk_pairs *pairs, uint32_t source)
{
    if (source == MK_NONE)
        return true;
    const mk_bone *bone = &pairs->target.bones[pairs->to[source]];
    uint32_t above = mk_paired_ancestor(pairs, source);
    return !bone->skeletal ||
           (pairs->target.joint_count > 0 && !bone->weighted && bone->part == MK_PART_NONE &&
            (above == MK_NONE || !pairs->source.bones[above].skeletal));
}

static void follow(const mk_rig *target, uint32_t leader, drive *d)
{
    d->anchor = ANCHOR_FOLLOWING;
    d->leader = leader;
    d->offset = mk_affine_within(&target->bones[leader].frame, &target->bones[d->target].frame).translation;
}

// `parent` is the frame of the target's parent.
static void plan_anchor(const mk_retargeter *r, const mk_affine *parent, drive *d)
{
    const mk_rig *source = &r->pairs->source, *target = &r->pairs->target;
    const mk_bone *from = &source->bones[d->source], *to = &target->bones[d->target];
    uint32_t above = mk_paired_ancestor(r->pairs, d->source);
    bool is_hips = from->part == MK_PART_HIPS && to->part == MK_PART_HIPS;
    bool shared = r->rest->kind == MK_REST_SHARED;
    uint32_t shin = mk_anatomical_parent(target, d->target);
    if (shared && from->skeletal && !is_hips && above == d->source_parent && above != MK_NONE &&
        source->bones[above].skeletal) {
        d->anchor = ANCHOR_SLIDING;
    } else if (!shared && shin != to->parent) {
        follow(target, shin, d);
    } else if (shared || is_hips || (is_root(r->pairs, d->source_parent) && is_root(r->pairs, above))) {
        d->anchor = ANCHOR_TRAVELLING;
        if (r->rest->travel != MK_TRAVEL_ABSOLUTE)
            d->offset =
                mk_sub(to->frame.translation, mk_affine_point(&r->rest->placement, from->frame.translation));
        if (d->source == r->ground.hips)
            d->offset = mk_add_scaled(mk_across(d->offset, r->rest->up), r->rest->up, r->ground.lift);
    } else if (!is_root(r->pairs, above) && !mk_is_below(target, d->target, r->pairs->to[above])) {
        follow(target, r->pairs->to[above], d);
    } else {
        // Through bones that the target lacks it would be stretched as those bend.
        d->anchor = d->source_parent == from->parent ? ANCHOR_SLIDING : ANCHOR_FIXED;
        d->offset = mk_affine_within(parent, &to->frame).translation;
        mk_affine source_parent = frame_or_world(source, d->source_parent);
        if (d->anchor == ANCHOR_SLIDING)
            d->offset = mk_sub(
                d->offset,
                mk_affine_point(&d->before, mk_affine_within(&source_parent, &from->frame).translation));
    }
}

static drive plan_drive(const mk_retargeter *r, uint32_t source)
{
    const mk_pairs *pairs = r->pairs;
    const mk_node *nodes = pairs->target.scene->nodes.items;
    drive d = {.source = source, .target = pairs->to[source]};
    // Bones in between stay at rest.
    mk_affine between = MK_AFFINE_IDENTITY;
    uint32_t above = nodes[d.target].parent;
    for (; above != MK_NONE && !is_driven(pairs, above); above = nodes[above].parent) {
        mk_affine local = mk_affine_from_transform(&nodes[above].rest);
        between = mk_affine_mul(&local, &between);
    }
    d.source_parent = above == MK_NONE ? MK_NONE : pairs->from[above];
    d.before =
        mk_affine_within(&between, above == MK_NONE ? &r->rest->placement : &r->links[d.source_parent]);
    mk_affine_invert(&r->links[source], &d.after);
    mk_affine parent = frame_or_world(&pairs->target, above);
    parent = mk_affine_mul(&parent, &between);
    plan_anchor(r, &parent, &d);
    return d;
}

mk_retargeter *mk_retargeter_create(mk_job *job, mk_pool *pool, const mk_pairs *pairs,
                                    const mk_found_rest *rest)
{
    mk_retargeter *r = MK_NEW(job, pool, mk_retargeter, 1);
    if (!r || !mk_find_ground(job, pool, pairs, rest, &r->ground) ||
        !mk_pose_init(job, pool, &r->pose, pairs->source.scene) ||
        !mk_pose_init(job, pool, &r->result, pairs->target.scene))
        return NULL;
    r->pairs = pairs;
    r->rest = rest;
    mk_alignment alignment = {.turn = mk_rotation_of(&rest->placement), .congruent = !rest->lines_up_limbs};
    if (!(r->links = mk_link_bones(job, pool, pairs, &alignment, mk_affine_size(&rest->placement), false)))
        return NULL;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        uint32_t target = pairs->to[i];
        if (target != MK_NONE && pairs->from[target] == i && is_driven(pairs, target) &&
            !MK_PUSH(job, pool, &r->drives, plan_drive(r, i)))
            return NULL;
    }
    return r;
}

mk_affine mk_retargeter_placement(const mk_retargeter *retargeter)
{
    return retargeter->rest->placement;
}

static mk_transform driven_local(const mk_retargeter *r, const drive *d)
{
    const mk_node *node = &r->pose.scene->nodes.items[d->source];
    mk_affine relative = r->pose.worlds[d->source];
    // The local transform is exact, and still there when the parent is scaled to nothing.
    if (node->parent == d->source_parent &&
        node->inheritance == r->pairs->target.scene->nodes.items[d->target].inheritance)
        relative = mk_affine_from_transform(&r->pose.locals[d->source]);
    else if (d->source_parent != MK_NONE)
        relative = mk_affine_within(&r->pose.worlds[d->source_parent], &relative);
    mk_affine local = mk_affine_mul(&relative, &d->after);
    local = mk_affine_mul(&d->before, &local);
    local.translation = d->anchor == ANCHOR_SLIDING ? mk_add(local.translation, d->offset) : d->offset;
    return mk_affine_to_transform(&local);
}

static void place_in_world(mk_retargeter *r, const drive *d, float rise)
{
    mk_pose_update_worlds(&r->result);
    mk_affine place = MK_AFFINE_IDENTITY;
    if (d->anchor == ANCHOR_FOLLOWING)
        place.translation = mk_affine_point(&r->result.worlds[d->leader], d->offset);
    else
        place.translation =
            mk_add(mk_affine_point(&r->rest->placement, r->pose.worlds[d->source].translation), d->offset);
    if (d->source == r->ground.hips)
        place.translation = mk_add_scaled(place.translation, r->rest->up, rise);
    uint32_t parent = r->pairs->target.bones[d->target].parent;
    if (parent != MK_NONE)
        place = mk_affine_within(&r->result.worlds[parent], &place);
    r->result.locals[d->target].translation = place.translation;
}

// Followers come last, for a foot may be listed before the hips that carry its shin.
static void place_all(mk_retargeter *r, float rise)
{
    for (int turn = ANCHOR_TRAVELLING; turn <= ANCHOR_FOLLOWING; turn++)
        for (uint32_t i = 0; i < r->drives.count; i++)
            if (r->drives.items[i].anchor == (anchor)turn)
                place_in_world(r, &r->drives.items[i], rise);
}

static void pose_target(mk_retargeter *r, const mk_clip *source, double time)
{
    mk_pose_sample(&r->pose, source, time);
    for (uint32_t i = 0; i < r->drives.count; i++)
        r->result.locals[r->drives.items[i].target] = driven_local(r, &r->drives.items[i]);
    place_all(r, 0);
    if (r->ground.plants) {
        mk_pose_update_worlds(&r->result);
        place_all(r, mk_ground_correction(&r->ground, &r->pose, &r->result));
    }
}

static bool retarget(mk_job *job, mk_pool *pool, mk_retargeter *r, const mk_clip *source, mk_clip *clip)
{
    mk_key_plan sampling;
    if (!mk_choose_key_times(job, pool, source, &sampling) ||
        !mk_within_limit(job, MK_LIMIT_INFLATED_BYTES,
                         (double)sampling.count * r->drives.count * sizeof(mk_transform)))
        return false;
    mk_transform *samples = MK_NEW_RAW(job, pool, mk_transform, (size_t)sampling.count * r->drives.count);
    if (!samples)
        return false;
    for (uint32_t k = 0; k < sampling.count; k++) {
        if (k % 256 == 255 && !mk_progress(job, "retargeting", (double)k / sampling.count))
            return false;
        pose_target(r, source, sampling.moments[k]);
        for (uint32_t i = 0; i < r->drives.count; i++)
            samples[(size_t)i * sampling.count + k] = r->result.locals[r->drives.items[i].target];
    }
    for (uint32_t i = 0; i < r->drives.count; i++) {
        uint32_t node = r->drives.items[i].target;
        if (!mk_add_sampled_tracks(job, clip, &sampling, node,
                                   &r->pairs->target.scene->nodes.items[node].rest,
                                   samples + (size_t)i * sampling.count))
            return false;
    }
    return true;
}

bool mk_retarget_clip(mk_job *job, mk_retargeter *retargeter, const mk_clip *source, mk_clip *clip)
{
    mk_pool pool = mk_pool_make(job);
    bool done = retarget(job, &pool, retargeter, source, clip);
    mk_pool_free(&pool);
    return done;
}
