// Clips from another scene: which of them, under what names, and whether they need retargeting.
#include "base/text.h"
#include "dress/lock_feet.h"
#include "dress/morphs.h"
#include "dress/report.h"
#include "dress/retarget.h"
#include "eval/keys.h"
#include "scene/clip_names.h"

#include <string.h>

typedef struct borrowing {
    mk_job *job;
    mk_pool *pool;
    mk_scene *scene;
    const mk_scene *lender;
    mk_pairs pairs;
    bool *moves;        // for each of the lender's nodes: some clip changes it
    uint32_t *node_map; // one to one
    mk_found_rest rest;
    mk_retargeter *retargeter; // NULL when tracks apply as they are
    uint32_t *no_instances;
} borrowing;

static bool is_empty(const mk_clip *clip)
{
    return clip->tracks.count == 0;
}

static bool curve_moves(const mk_curve *curve)
{
    for (size_t i = curve->width; i < (size_t)curve->key_count * curve->width; i++)
        if (fabsf(curve->values[i] - curve->values[i % curve->width]) > 1e-5f)
            return true;
    return false;
}

static uint32_t node_of(const mk_clip *clip, const mk_track *track)
{
    if (track->channel == MK_CHANNEL_MORPH)
        return MK_NONE;
    return track->channel == MK_CHANNEL_GIMBAL ? clip->gimbals.items[track->target].node : track->target;
}

static void find_moving_nodes(borrowing *b)
{
    for (uint32_t c = 0; c < b->lender->clips.count; c++) {
        const mk_clip *clip = b->lender->clips.items[c];
        for (uint32_t i = 0; i < clip->tracks.count; i++) {
            uint32_t node = node_of(clip, &clip->tracks.items[i]);
            if (node != MK_NONE && !b->moves[node])
                b->moves[node] = curve_moves(&clip->tracks.items[i].curve);
        }
    }
}

static bool rests_alike(const mk_bone *a, const mk_bone *b, float size)
{
    float scale = mk_affine_size(&a->frame);
    return mk_distance(a->rest.translation, b->rest.translation) <= 1e-5f * size &&
           mk_distance(a->rest.x, b->rest.x) + mk_distance(a->rest.y, b->rest.y) +
                   mk_distance(a->rest.z, b->rest.z) <=
               1e-4f * scale;
}

// The same tree in the same pose, under parents that stand still in the same place.
static bool rigs_are_identical(const borrowing *b)
{
    const mk_rig *source = &b->pairs.source, *target = &b->pairs.target;
    const mk_bone world = {.rest = MK_AFFINE_IDENTITY, .frame = MK_AFFINE_IDENTITY};
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t other = b->node_map[i];
        if (other == MK_NONE || (!source->bones[i].skeletal && !b->moves[i] && source->bones[i].subtree == 1))
            continue;
        uint32_t parent = source->bones[i].parent, other_parent = target->bones[other].parent;
        if (!rests_alike(&source->bones[i], &target->bones[other], target->size) ||
            b->lender->nodes.items[i].inheritance != b->scene->nodes.items[other].inheritance)
            return false;
        if (parent != MK_NONE && other_parent != MK_NONE && b->node_map[parent] == other_parent)
            continue;
        if (!rests_alike(parent == MK_NONE ? &world : &source->bones[parent],
                         other_parent == MK_NONE ? &world : &target->bones[other_parent], target->size))
            return false;
        for (; parent != MK_NONE; parent = source->bones[parent].parent)
            if (b->moves[parent])
                return false;
    }
    return true;
}

// Retargeting folds the motion of a bone that has no target into the bones below it, so that is not lost.
static bool check_motion_arrives(const borrowing *b)
{
    const mk_rig *source = &b->pairs.source;
    bool *passed_on = MK_NEW(b->job, b->pool, bool, source->count);
    if (!passed_on)
        return false;
    uint32_t moving = 0, lost = 0, paired = 0, first = 0;
    for (uint32_t i = source->count; i-- > 0;) {
        passed_on[i] |= b->node_map[i] != MK_NONE;
        if (b->retargeter && source->bones[i].parent != MK_NONE)
            passed_on[source->bones[i].parent] |= passed_on[i];
        moving += b->moves[i];
        paired += b->node_map[i] != MK_NONE && source->bones[i].skeletal;
        if (b->moves[i] && !passed_on[i] && !source->bones[i].is_stray) {
            lost++;
            first = i;
        }
    }
    if (4 * lost > 3 * moving && 4 * paired < b->pairs.target.skeletal_count + 3 && lost > paired)
        return mk_bad_input(b->job,
                            "its clips move %u bones, such as '%.200s', that the model does not have%s. Pair "
                            "them in a --bone-map",
                            lost, source->bones[first].label,
                            mk_nearest_bones(b->job, b->pool, &b->pairs, first));
    if (lost)
        mk_warn(b->job, "animation-dropped",
                "the motion of bones that the model lacks (%u, such as '%.200s') is dropped", lost,
                source->bones[first].label);
    return true;
}

// The lender's morph for one of ours: on the paired node if there is one, and otherwise any of that name.
static mk_morph_ref lent_morph(const borrowing *b, mk_morph_ref ours)
{
    const mk_mesh *mesh = mk_instance_mesh(b->scene, ours.instance);
    uint32_t node = b->pairs.from[b->scene->instances.items[ours.instance].node];
    mk_morph_ref found = {MK_NONE, MK_NONE};
    for (uint32_t i = 0; i < b->lender->instances.count; i++) {
        const mk_mesh *theirs = mk_instance_mesh(b->lender, i);
        uint32_t morph = mk_find_morph(theirs, mesh->morphs[ours.morph].name);
        bool paired = b->lender->instances.items[i].node == node;
        if (paired && morph == MK_NONE && theirs->morph_count == mesh->morph_count &&
            (!*mesh->morphs[ours.morph].name || !*theirs->morphs[ours.morph].name))
            morph = ours.morph;
        if (morph != MK_NONE && (paired || found.morph == MK_NONE))
            found = (mk_morph_ref){i, morph};
    }
    return found;
}

static bool add_morph_tracks(const borrowing *b, const mk_clip *source, mk_clip *clip)
{
    for (uint32_t i = 0; i < b->scene->instances.count; i++)
        for (uint32_t m = 0; m < mk_instance_mesh(b->scene, i)->morph_count; m++) {
            mk_morph_ref ours = {i, m};
            if (!mk_copy_morph_tracks(b->job, clip, ours, source, lent_morph(b, ours)))
                return false;
        }
    return true;
}

static bool is_taken(const mk_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (strcmp(scene->clips.items[i]->name, name) == 0)
            return true;
    return false;
}

// "walk" for the only clip of walk.fbx, and "moves_Idle" for one of several in moves.fbx.
static const char *choose_name(const borrowing *b, const char *own, const char *file_name, bool is_only)
{
    bool says_nothing = mk_is_exporters_clip_name(own);
    if (!says_nothing && !is_taken(b->scene, own))
        return own;
    const char *base =
        is_only || says_nothing ? file_name : mk_format(b->job, b->pool, "%s_%s", file_name, own);
    const char *name = base;
    for (uint32_t n = 2; name && is_taken(b->scene, name); n++)
        name = mk_format(b->job, b->pool, "%s_%u", base, n);
    if (name && !says_nothing)
        mk_warn(b->job, "name-changed", "there is already a clip '%.200s', so this one is called '%.200s'",
                own, name);
    return name;
}

static bool borrow_clip(const borrowing *b, const mk_clip *source, const char *name)
{
    mk_clip *clip = mk_clip_remap(b->job, source, b->node_map, b->no_instances);
    if (mk_scene_push_clip(b->job, b->scene, clip) == MK_NONE)
        return false;
    clip->name = mk_name_copy(b->job, &clip->shared.pool, name);
    if (!clip->name || !mk_clip_set_file(b->job, clip, mk_scene_main_file(b->lender)))
        return false;
    if (b->retargeter) {
        clip->tracks.count = clip->gimbals.count = 0;
        clip->frame_rate = mk_clip_rate(source);
        if (!mk_retarget_clip(b->job, b->retargeter, source, clip))
            return false;
    }
    uint32_t node_tracks = clip->tracks.count;
    if (!add_morph_tracks(b, source, clip))
        return false;
    // Sampled tracks have the layers in them already, so they go in one of their own, after the morphs'.
    if (b->retargeter && clip->layers.count > 0) {
        if (node_tracks == clip->tracks.count)
            clip->layers.count = 0;
        else if (!MK_PUSH(b->job, &clip->shared.pool, &clip->layers,
                          (mk_layer){.mode = MK_LAYER_REPLACE, .weight = 1}))
            return false;
        for (uint32_t i = 0; i < node_tracks && clip->layers.count > 0; i++)
            clip->tracks.items[i].layer = clip->layers.count - 1;
    }
    return mk_clip_finish(b->job, clip);
}

static bool lock_feet(borrowing *b, const mk_clip *source)
{
    mk_affine placement = b->retargeter ? mk_retargeter_placement(b->retargeter) : MK_AFFINE_IDENTITY;
    return mk_anatomy_from_shape(b->job, b->pool, &b->pairs.target) &&
           mk_lock_feet(b->job, b->scene, &b->pairs, &placement, source);
}

static bool prepare(borrowing *b, const mk_wearer *wearer, const mk_fitting *fitting)
{
    const mk_scene *lender = b->lender;
    mk_pairs *pairs = &b->pairs;
    bool retargets = fitting->options.retarget == MK_RETARGET_AUTO;
    const mk_scene *named = retargets ? fitting->options.rest_from : NULL;
    b->moves = MK_NEW(b->job, b->pool, bool, lender->nodes.count);
    b->node_map = MK_NEW(b->job, b->pool, uint32_t, lender->nodes.count);
    b->no_instances = MK_NEW(b->job, b->pool, uint32_t, lender->instances.count);
    // A cape's bones are there to be moved too, but only the body's skins say how it was bound.
    if (!b->moves || !b->node_map || !b->no_instances ||
        !mk_rig_init(b->job, b->pool, &pairs->source, lender, lender->nodes.count, lender->instances.count) ||
        !mk_rig_init(b->job, b->pool, &pairs->target, b->scene, b->scene->nodes.count,
                     wearer->body_instances) ||
        (named && !mk_take_named_rest(b->job, b->pool, &pairs->source, named)) ||
        !mk_pair_rigs(b->job, b->pool, pairs, fitting->options.match, fitting->map))
        return false;
    memset(b->no_instances, 0xff, lender->instances.count * sizeof *b->no_instances);
    for (uint32_t i = 0; i < lender->nodes.count; i++)
        b->node_map[i] = pairs->to[i] != MK_NONE && pairs->from[pairs->to[i]] == i ? pairs->to[i] : MK_NONE;
    find_moving_nodes(b);
    b->rest.kind = retargets ? MK_REST_SHARED : MK_REST_NONE;
    if (retargets && (named || !rigs_are_identical(b)) &&
        (!mk_find_rest(b->job, b->pool, pairs, named != NULL, &b->rest) ||
         !(b->retargeter = mk_retargeter_create(b->job, b->pool, pairs, &b->rest))))
        return false;
    return mk_report_pairs(b->job, b->pool, pairs, MK_CLIPS_FROM, &b->rest, fitting) &&
           check_motion_arrives(b);
}

bool mk_borrow_clips(mk_job *job, const mk_wearer *wearer, const mk_scene *lender, const char *fallback_name,
                     const mk_fitting *fitting)
{
    uint32_t count = mk_lendable_clips(lender);
    // Keys that only repeat the default pose are not kept, so a file of one pose has an empty take.
    bool is_pose = count == 0 && lender->clips.count > 0 && lender->instances.count == 0;
    if (count == 0 && !is_pose)
        return mk_bad_input(job, "it has no clip that moves a bone or a morph");
    mk_pool pool = mk_pool_make(job);
    borrowing b = {.job = job, .pool = &pool, .scene = wearer->scene, .lender = lender};
    bool locks_feet = fitting->options.lock_feet && fitting->options.retarget == MK_RETARGET_AUTO;
    const mk_scene *rest = fitting->options.rest_from;
    bool borrowed = prepare(&b, wearer, fitting) && mk_scene_add_sources(job, wearer->scene, lender) &&
                    (!rest || mk_scene_add_sources(job, wearer->scene, rest));
    for (uint32_t i = 0; borrowed && i < lender->clips.count; i++) {
        const mk_clip *clip = lender->clips.items[i];
        if (clip->visibility_tracks.count > 0)
            mk_warn(job, "animation-dropped",
                    "the keyed visibility in '%.200s' cannot be borrowed, and is dropped", clip->name);
        if (clip->vertex_tracks.count > 0)
            mk_warn(job, "animation-dropped",
                    "the point caches in '%.200s' cannot be borrowed, and are dropped", clip->name);
        else if (is_empty(clip) && !is_pose)
            mk_warn(job, "clips-absent", "the empty take '%.200s' is skipped", clip->name);
        if (is_pose ? i > 0 : is_empty(clip))
            continue;
        const char *name = choose_name(&b, clip->name, fallback_name, count <= 1);
        borrowed = name && borrow_clip(&b, clip, name) && (!locks_feet || lock_feet(&b, clip));
    }
    mk_pool_free(&pool);
    return borrowed;
}

uint32_t mk_lendable_clips(const mk_scene *lender)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < lender->clips.count; i++)
        count += !is_empty(lender->clips.items[i]);
    return count;
}
