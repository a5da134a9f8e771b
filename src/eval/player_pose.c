// Reading a player's pose, and overruling parts of it.
#include "eval/changing.h"
#include "eval/player.h"
#include "scene/arguments.h"

bool mk_job_begin_on_player(mk_job *job, const mk_player *player)
{
    return mk_job_begin(job, &(mk_context){.size = sizeof(mk_context), .threads = 1}) &&
           MK_GIVEN(job, player);
}

static bool begin_on_instance(mk_job *job, const mk_player *player, uint32_t instance)
{
    return mk_job_begin_on_player(job, player) &&
           mk_check_index(job, "instance", instance, player->stage.scene->instances.count, "instances");
}

mk_status mk_player_set_transform(mk_player *player, uint32_t node, const mk_transform *local,
                                  mk_error *error)
{
    mk_job job;
    mk_transform ours;
    if (mk_job_begin_on_player(&job, player) &&
        mk_check_index(&job, "node", node, player->stage.scene->nodes.count, "nodes") &&
        mk_take_transform(&job, "local", local, &ours)) {
        player->stage.set_locals[node] = ours;
        player->stage.local_is_set[node] = local != NULL;
        player->stale = true;
    }
    return mk_job_end(&job, error);
}

mk_status mk_player_set_morph_weight(mk_player *player, uint32_t instance, uint32_t morph,
                                     const float *weight, mk_error *error)
{
    mk_job job;
    if (begin_on_instance(&job, player, instance) &&
        mk_check_index(&job, "morph", morph, mk_instance_mesh(player->stage.scene, instance)->morph_count,
                       "morphs") &&
        mk_check_floats(&job, "weight", weight, 1, 1)) {
        uint32_t at = player->stage.pose.morph_starts[instance] + morph;
        player->stage.set_weights[at] = weight ? *weight : 0;
        player->stage.weight_is_set[at] = weight != NULL;
        player->stale = true;
    }
    return mk_job_end(&job, error);
}

mk_transform mk_player_local_transform(mk_player *player, uint32_t node)
{
    return player && node < player->stage.scene->nodes.count ? mk_player_pose(player)->locals[node]
                                                             : mk_transform_identity();
}

mk_mat4 mk_player_world_matrix(mk_player *player, uint32_t node)
{
    return mk_affine_to_mat4(player && node < player->stage.scene->nodes.count
                                 ? &mk_player_pose(player)->worlds[node]
                                 : &MK_AFFINE_IDENTITY);
}

static bool has_instance(const mk_player *player, uint32_t instance)
{
    return player && instance < player->stage.scene->instances.count;
}

float mk_player_morph_weight(mk_player *player, uint32_t instance, uint32_t morph)
{
    if (!has_instance(player, instance) ||
        morph >= mk_instance_mesh(player->stage.scene, instance)->morph_count)
        return 0;
    const mk_pose *pose = mk_player_pose(player);
    return pose->morph_weights[pose->morph_starts[instance] + morph];
}

uint32_t mk_player_palette(mk_player *player, uint32_t instance, mk_mat4 *matrices, uint32_t capacity)
{
    if (!has_instance(player, instance))
        return 0;
    uint32_t count = mk_palette_size(player->stage.scene, instance);
    mk_pose_palette(mk_player_pose(player), instance, player->stage.palette);
    for (uint32_t i = 0; matrices && i < MK_MIN(count, capacity); i++)
        matrices[i] = mk_affine_to_mat4(&player->stage.palette[i]);
    return count;
}

// A deformer knows meshes by their indices, which taking off an outfit can change.
static const mk_stage *deforming_stage(const mk_player *player, uint32_t instance)
{
    const mk_scene *bare = player->bare.scene;
    bool is_as_planned =
        bare && instance < bare->instances.count &&
        bare->instances.items[instance].mesh == player->stage.scene->instances.items[instance].mesh;
    return is_as_planned ? &player->bare : &player->stage;
}

static bool is_changing(mk_player *player, uint32_t instance)
{
    return mk_find_changing_track(mk_stronger_moment(mk_player_pose(player)).clip, instance) != NULL;
}

static bool begin_on_vertices(mk_job *job, mk_player *player, uint32_t instance)
{
    return begin_on_instance(job, player, instance) &&
           (!is_changing(player, instance) ||
            mk_fail(job, MK_ERROR_UNSUPPORTED,
                    "the clip gives '%s' a new mesh each frame; get it from mk_player_mesh",
                    mk_instance_name(player->stage.scene, instance)));
}

mk_status mk_player_vertices(mk_player *player, uint32_t instance, uint32_t influences, mk_vertex_buffers out,
                             mk_error *error)
{
    mk_job job;
    if (begin_on_vertices(&job, player, instance) && MK_GIVEN(&job, out.positions)) {
        const mk_stage *stage = deforming_stage(player, instance);
        mk_deform_space_report_to(stage->space, &job);
        mk_deform(stage->deformer, stage->space, mk_player_pose(player), instance, influences, out);
    }
    return mk_job_end(&job, error);
}

mk_status mk_player_indices(mk_player *player, uint32_t instance, uint32_t *indices, mk_error *error)
{
    mk_job job;
    if (begin_on_vertices(&job, player, instance) && MK_GIVEN(&job, indices))
        mk_deform_indices(player->stage.space, mk_player_pose(player), instance, indices);
    return mk_job_end(&job, error);
}

mk_status mk_player_colors(mk_player *player, uint32_t instance, mk_vec4 *colors, mk_error *error)
{
    mk_job job;
    if (begin_on_vertices(&job, player, instance) && MK_GIVEN(&job, colors)) {
        mk_deform_space *space = deforming_stage(player, instance)->space;
        mk_deform_space_report_to(space, &job);
        mk_deform_colors(space, mk_player_pose(player), instance, colors);
    }
    return mk_job_end(&job, error);
}

bool mk_player_shows(mk_player *player, uint32_t instance)
{
    return has_instance(player, instance) && mk_player_pose(player)->shown[instance];
}

mk_status mk_player_mesh(const mk_context *context, mk_player *player, uint32_t instance, mk_mesh **mesh,
                         mk_error *error)
{
    mk_job job;
    bool valid =
        mk_job_begin(&job, context) && MK_GIVEN(&job, player) &&
        mk_check_index(&job, "instance", instance, player->stage.scene->instances.count, "instances");
    if (MK_GIVEN(&job, mesh))
        *mesh = valid && is_changing(player, instance)
                    ? mk_posed_changing_mesh(&job, mk_player_pose(player), instance)
                    : NULL;
    return mk_job_end(&job, error);
}
