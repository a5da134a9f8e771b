// Each bone turns away from its rest as its source does, seen from outside. link.c gives every pair a
// constant matrix from the source bone's space to the target's, which takes out other bone axes and an A
// against a T. A target's local matrix is then its source's between two links, with any bones that only one
// rig has folded in. Translations are apart from that: bones keep the target's lengths, the hips and the
// roots go where their sources travel, and ground.c says how high. The result is sampled into linear keys.
#include "dress/retarget.h"

#include "dress/swing.h"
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

static mk_vec3 axis_lengths(const mk_affine *m)
{
    return mk_v3(mk_length(m->x), mk_length(m->y), mk_length(m->z));
}

// Mends a node's rotation and scale, so that it has these axes in the world. One that is mirrored or flat
// stays.
static void match_axes(mk_pose *pose, uint32_t node, const mk_affine *wanted)
{
    const mk_affine *world = &pose->worlds[node];
    float misfit = mk_distance(world->x, wanted->x) + mk_distance(world->y, wanted->y) +
                   mk_distance(world->z, wanted->z);
    if (!(misfit > 1e-4f * mk_affine_size(wanted) && mk_affine_determinant(world) > 0 &&
          mk_affine_determinant(wanted) > 0))
        return;
    mk_transform *local = &pose->locals[node];
    mk_quat change = mk_quat_mul(mk_quat_conjugate(mk_rotation_of(world)), mk_rotation_of(wanted));
    local->rotation = mk_quat_normalise(mk_quat_mul(local->rotation, change));
    mk_pose_update_world(pose, node);
    mk_vec3 has = axis_lengths(world), wants = axis_lengths(wanted);
    local->scale = mk_mul(local->scale, mk_v3(wants.x / has.x, wants.y / has.y, wants.z / has.z));
    mk_pose_update_world(pose, node);
}

// The locals are worked out for plain matrix products, but an FBX bone may take its parent's scale otherwise.
static void allow_for_inheritance(mk_retargeter *r)
{
    for (uint32_t i = 0; r->result.scale_chains && i < r->pairs->target.count; i++) {
        const mk_node *node = &r->result.scene->nodes.items[i];
        r->result.locals[i].shear = node->rest.shear; // no track holds it
        mk_pose_update_world(&r->result, i);
        if (node->inheritance == MK_INHERIT_MATRIX || !is_driven(r->pairs, i))
            continue;
        uint32_t source = r->pairs->from[i];
        mk_affine wanted = mk_affine_mul(&r->rest->placement, &r->pose.worlds[source]);
        wanted = mk_affine_over(&wanted, &r->links[source]);
        match_axes(&r->result, i, &wanted);
    }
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
    // An animal's feet may hang from the root, and nothing else would bring them along.
    if (d->source == r->ground.hips || (r->ground.is_animal && d->anchor == ANCHOR_TRAVELLING &&
                                        !mk_is_below(&r->pairs->source, r->ground.hips, d->source)))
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

// A clip as it is worked out.
typedef struct take {
    const mk_clip *source;
    mk_key_plan keys;
    mk_transform *samples; // for each drive, at each key
    bool keeps_above;      // the floor
    bool swings;
    mk_swinger swinger;
} take;

static void pose_target(mk_retargeter *r, const take *t, uint32_t key)
{
    mk_pose_sample(&r->pose, t->source, t->keys.moments[key]);
    for (uint32_t i = 0; i < r->drives.count; i++)
        r->result.locals[r->drives.items[i].target] = driven_local(r, &r->drives.items[i]);
    allow_for_inheritance(r);
    place_all(r, 0);
    if (r->ground.plants) {
        mk_pose_update_worlds(&r->result);
        place_all(r, mk_ground_correction(&r->ground, &r->pose, &r->result, t->keeps_above));
        mk_pose_update_worlds(&r->result);
    }
}

static void keep_pose(const mk_retargeter *r, take *t, uint32_t key)
{
    for (uint32_t i = 0; i < r->drives.count; i++)
        t->samples[(size_t)i * t->keys.count + key] = r->result.locals[r->drives.items[i].target];
}

static bool sample_poses(mk_job *job, mk_retargeter *r, take *t)
{
    for (uint32_t k = 0; k < t->keys.count && mk_report_key(job, &t->keys, k); k++) {
        pose_target(r, t, k);
        keep_pose(r, t, k);
        if (t->swings)
            mk_note_swings(&t->swinger, k, &r->pose, &r->result);
    }
    return !mk_job_failed(job);
}

static bool ends_as_it_began(const mk_retargeter *r, const take *t)
{
    for (uint32_t i = 0; i < r->drives.count; i++) {
        const mk_transform *samples = t->samples + (size_t)i * t->keys.count;
        if (mk_quat_angle_between(samples[0].rotation, samples[t->keys.count - 1].rotation) > 0.05f)
            return false;
    }
    return true;
}

static bool swing_limbs(mk_job *job, mk_retargeter *r, take *t)
{
    mk_settle_swings(&t->swinger, &t->keys, ends_as_it_began(r, t));
    for (uint32_t k = 0; k < t->keys.count && mk_report_key(job, &t->keys, k); k++) {
        if (!mk_swings_at(&t->swinger, k))
            continue;
        pose_target(r, t, k);
        mk_swing(&t->swinger, k, &r->result);
        keep_pose(r, t, k);
    }
    return !mk_job_failed(job);
}

static bool retarget(mk_job *job, mk_pool *pool, mk_retargeter *r, const mk_clip *source, mk_clip *clip)
{
    take t = {.source = source, .keeps_above = mk_keeps_above_floor(&r->ground, &r->pose, source)};
    t.swings = t.keeps_above && r->rest->is_biped;
    if (!mk_choose_key_times(job, pool, source, &t.keys) ||
        !mk_within_limit(job, MK_LIMIT_INFLATED_BYTES,
                         (double)t.keys.count * r->drives.count * sizeof(mk_transform)))
        return false;
    t.samples = MK_NEW_RAW(job, pool, mk_transform, (size_t)t.keys.count * r->drives.count);
    if (!t.samples || (t.swings && !mk_swinger_init(job, pool, &t.swinger, &r->ground, t.keys.count)) ||
        !sample_poses(job, r, &t) || (t.swings && !swing_limbs(job, r, &t)))
        return false;
    for (uint32_t i = 0; i < r->drives.count; i++) {
        uint32_t node = r->drives.items[i].target;
        if (!mk_add_sampled_tracks(job, clip, &t.keys, node, &r->pairs->target.scene->nodes.items[node].rest,
                                   t.samples + (size_t)i * t.keys.count))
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
