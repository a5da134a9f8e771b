// Changing a player's outfit. Each change makes a new stage, so a failure leaves the player as it was.
#include "dress/dress.h"
#include "dress/morphs.h"
#include "eval/player.h"
#include "scene/arguments.h"

// The player's scene, of which the first nodes and instances were there from the start.
static mk_wearer wearer_for(const mk_player *player, mk_scene *scene)
{
    const mk_scene *body = player->bare.scene ? player->bare.scene : player->stage.scene;
    return (mk_wearer){scene, body->nodes.count, body->instances.count};
}

static bool lead_morphs(mk_job *job, mk_stage *stage, uint32_t body_instances)
{
    const mk_scene *scene = stage->scene;
    const uint32_t *starts = stage->pose.morph_starts;
    for (uint32_t i = body_instances; i < scene->instances.count; i++)
        for (uint32_t m = 0; m < mk_instance_mesh(scene, i)->morph_count; m++) {
            mk_morph_ref leader = mk_leading_morph(scene, body_instances, (mk_morph_ref){i, m});
            if (leader.morph != MK_NONE &&
                !MK_PUSH(job, &stage->pool, &stage->followers,
                         (mk_follower){starts[i] + m, starts[leader.instance] + leader.morph}))
                return false;
        }
    return true;
}

// Overrides, and the pose that a fade starts from. What is not kept is flagged false; NULL keeps all.
static void carry_over(const mk_stage *from, mk_stage *to, const bool *kept_nodes, const bool *kept_instances)
{
    for (uint32_t i = 0, at = 0; i < from->scene->nodes.count; i++) {
        if (kept_nodes && !kept_nodes[i])
            continue;
        to->set_locals[at] = from->set_locals[i];
        to->local_is_set[at] = from->local_is_set[i];
        to->held.locals[at++] = from->held.locals[i];
    }
    const uint32_t *starts = from->pose.morph_starts;
    for (uint32_t i = 0, at = 0; i < from->scene->instances.count; i++)
        for (uint32_t w = starts[i]; w < starts[i + 1] && (!kept_instances || kept_instances[i]); w++) {
            to->set_weights[at] = from->set_weights[w];
            to->weight_is_set[at] = from->weight_is_set[w];
            to->held.morph_weights[at++] = from->held.morph_weights[w];
        }
    for (uint32_t c = 0; c < from->scene->clips.count; c++)
        if (from->held.moments[0].clip == from->scene->clips.items[c])
            to->held.moments[0] = (struct mk_moment){to->scene->clips.items[c], from->held.moments[0].time};
}

// Takes over the scene.
static bool restage(mk_job *job, mk_player *player, mk_scene *scene, const bool *kept_nodes,
                    const bool *kept_instances)
{
    mk_stage stage;
    if (!mk_stage_begin(job, &stage, scene, false) ||
        !lead_morphs(job, &stage, wearer_for(player, scene).body_instances)) {
        mk_stage_end(&stage);
        return false;
    }
    carry_over(&player->stage, &stage, kept_nodes, kept_instances);
    if (player->bare.scene)
        mk_stage_end(&player->stage);
    else
        player->bare = player->stage;
    player->stage = stage;
    player->stale = true;
    return true;
}

static bool equip(mk_job *job, mk_player *player, const mk_scene *garment, const mk_dress_options *options,
                  uint32_t *outfit)
{
    if (!MK_RESERVE(job, &player->pool, &player->outfits, 1))
        return false;
    mk_wearer wearer = wearer_for(player, player->stage.scene);
    mk_scene *scene = mk_scene_with(job, &wearer, garment, MK_WEAR, options);
    if (!restage(job, player, scene, NULL, NULL))
        return false;
    *outfit = player->next_outfit++;
    player->outfits.items[player->outfits.count++] = (mk_outfit){*outfit, garment->instances.count};
    return true;
}

mk_status mk_player_equip(const mk_context *context, mk_player *player, const mk_scene *garment,
                          const mk_dress_options *options, uint32_t *outfit, mk_error *error)
{
    mk_job job;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, player) && MK_GIVEN(&job, outfit)) {
        *outfit = MK_NONE;
        equip(&job, player, garment, options, outfit);
    }
    return mk_job_end(&job, error);
}

uint32_t mk_player_outfit_instances(const mk_player *player, uint32_t outfit, uint32_t *count)
{
    uint32_t first = player ? wearer_for(player, NULL).body_instances : 0, found = 0;
    for (uint32_t i = 0; player && i < player->outfits.count && found == 0; i++) {
        if (player->outfits.items[i].id == outfit)
            found = player->outfits.items[i].instance_count;
        else
            first += player->outfits.items[i].instance_count;
    }
    if (count)
        *count = found;
    return found ? first : MK_NONE;
}

static void flag_used_nodes(const mk_scene *scene, uint32_t body_nodes, bool *used)
{
    for (uint32_t i = 0; i < scene->instances.count; i++)
        used[scene->instances.items[i].node] = true;
    for (uint32_t i = 0; i < scene->skins.count; i++)
        for (uint32_t j = 0; j < scene->skins.items[i].joint_count; j++)
            used[scene->skins.items[i].joints[j]] = true;
    for (uint32_t i = scene->nodes.count; i-- > 0;) {
        used[i] |= i < body_nodes;
        if (used[i] && scene->nodes.items[i].parent != MK_NONE)
            used[scene->nodes.items[i].parent] = true;
    }
}

// No clip moves a node that an outfit brought, so the clips need no change.
static bool keep_nodes(mk_job *job, mk_pool *pool, mk_scene *scene, const bool *kept)
{
    uint32_t *renumbered = MK_NEW(job, pool, uint32_t, scene->nodes.count), count = 0;
    if (!renumbered)
        return false;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (!kept[i])
            continue;
        mk_node node = scene->nodes.items[i];
        node.parent = node.parent == MK_NONE ? MK_NONE : renumbered[node.parent];
        renumbered[i] = count;
        scene->nodes.items[count++] = node;
    }
    scene->nodes.count = count;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        scene->instances.items[i].node = renumbered[scene->instances.items[i].node];
    for (uint32_t i = 0; i < scene->skins.count; i++) {
        mk_skin *skin = &scene->skins.items[i];
        uint32_t *joints = MK_NEW(job, &scene->pool, uint32_t, skin->joint_count);
        if (!joints)
            return false;
        for (uint32_t j = 0; j < skin->joint_count; j++)
            joints[j] = renumbered[skin->joints[j]];
        skin->joints = joints;
    }
    return true;
}

static bool unequip(mk_job *job, mk_pool *pool, mk_player *player, uint32_t outfit)
{
    uint32_t count, first = mk_player_outfit_instances(player, outfit, &count);
    if (first == MK_NONE)
        return mk_bad_argument(job, "outfit", "the player is not wearing outfit %u", outfit);
    const mk_scene *before = player->stage.scene;
    bool *nodes = MK_NEW(job, pool, bool, before->nodes.count);
    bool *instances = MK_NEW(job, pool, bool, before->instances.count);
    if (!nodes || !instances)
        return false;
    for (uint32_t i = 0; i < before->instances.count; i++)
        instances[i] = i < first || i - first >= count;
    mk_scene *scene = mk_scene_clone(job, before);
    bool removed =
        scene && mk_scene_keep_instances(job, scene, instances) && mk_scene_drop_unused(job, scene);
    if (removed)
        flag_used_nodes(scene, player->bare.scene->nodes.count, nodes);
    scene = mk_scene_if(removed && keep_nodes(job, pool, scene, nodes), scene);
    if (!restage(job, player, scene, nodes, instances))
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < player->outfits.count; i++)
        if (player->outfits.items[i].id != outfit)
            player->outfits.items[kept++] = player->outfits.items[i];
    player->outfits.count = kept;
    return true;
}

mk_status mk_player_unequip(const mk_context *context, mk_player *player, uint32_t outfit, mk_error *error)
{
    mk_job job;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, player)) {
        mk_pool pool = mk_pool_make(&job);
        unequip(&job, &pool, player, outfit);
        mk_pool_free(&pool);
    }
    return mk_job_end(&job, error);
}
