// A player's life, its clocks and its overrides.
#include "eval/player.h"

#include "scene/arguments.h"

bool mk_stage_begin(mk_job *job, mk_stage *stage, mk_scene *scene, bool quick)
{
    *stage = (mk_stage){.pool = mk_pool_make(job), .scene = scene};
    mk_pool *pool = &stage->pool;
    if (!scene || !mk_pose_init(job, pool, &stage->pose, scene) ||
        !mk_pose_init(job, pool, &stage->incoming, scene) || !mk_pose_init(job, pool, &stage->held, scene) ||
        !(stage->deformer = (quick ? mk_playback_deformer_create : mk_deformer_create)(job, pool, scene)))
        return false;
    uint32_t largest_palette = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        largest_palette = MK_MAX(largest_palette, mk_palette_size(scene, i));
    uint32_t weight_count = stage->pose.morph_starts[scene->instances.count];
    stage->space = mk_deform_space_create(job, pool, stage->deformer);
    stage->palette = MK_NEW(job, pool, mk_affine, largest_palette);
    stage->set_locals = MK_NEW(job, pool, mk_transform, scene->nodes.count);
    stage->local_is_set = MK_NEW(job, pool, bool, scene->nodes.count);
    stage->set_weights = MK_NEW(job, pool, float, weight_count);
    stage->weight_is_set = MK_NEW(job, pool, bool, weight_count);
    return !mk_job_failed(job);
}

void mk_stage_end(mk_stage *stage)
{
    mk_scene_destroy(stage->scene);
    mk_pool_free(&stage->pool);
}

static mk_player *create(mk_job *job, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    mk_player *player = MK_NEW(job, &pool, mk_player, 1);
    if (!player)
        return NULL;
    player->pool = pool;
    player->current = player->previous = (mk_playback){.clip = MK_NONE, .speed = 1};
    if (mk_stage_begin(job, &player->stage, mk_scene_clone(job, scene), true))
        return player;
    mk_player_destroy(player);
    return NULL;
}

mk_status mk_player_create(const mk_context *context, const mk_scene *scene, mk_player **player,
                           mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, scene);
    if (MK_GIVEN(&job, player))
        *player = begun ? create(&job, scene) : NULL;
    return mk_job_end(&job, error);
}

void mk_player_destroy(mk_player *player)
{
    if (!player)
        return;
    mk_stage_end(&player->stage);
    mk_stage_end(&player->bare);
    mk_pool_free(&player->pool);
}

const mk_scene *mk_player_scene(const mk_player *player)
{
    return player ? player->stage.scene : NULL;
}

static double duration_of(const mk_player *player, const mk_playback *playback)
{
    return mk_scene_clip_duration(player->stage.scene, playback->clip);
}

static bool repeats(const mk_playback *playback)
{
    return playback->mode == MK_PLAY_LOOP || playback->mode == MK_PLAY_PING_PONG;
}

static void set_clock(const mk_player *player, mk_playback *playback, double clock)
{
    double cycle = duration_of(player, playback) * (playback->mode == MK_PLAY_PING_PONG ? 2 : 1);
    if (repeats(playback) && cycle > 0 && isfinite(clock))
        clock -= cycle * floor(clock / cycle);
    playback->clock = fmin(fmax(clock, 0), cycle);
}

static double time_of(const mk_player *player, const mk_playback *playback)
{
    double duration = duration_of(player, playback);
    return playback->clock > duration ? 2 * duration - playback->clock : playback->clock;
}

static bool has_finished(const mk_player *player, const mk_playback *playback)
{
    return !repeats(playback) &&
           (playback->speed < 0 ? playback->clock <= 0 : playback->clock >= duration_of(player, playback));
}

static void sample(const mk_player *player, const mk_playback *playback, mk_pose *pose)
{
    bool over = playback->mode == MK_PLAY_ONCE && has_finished(player, playback);
    mk_pose_sample_locals(pose, over ? NULL : mk_clip_at(player->stage.scene, playback->clip),
                          time_of(player, playback));
}

static void copy_locals(mk_pose *to, const mk_pose *from)
{
    const mk_scene *scene = from->scene;
    memcpy(to->locals, from->locals, scene->nodes.count * sizeof *to->locals);
    memcpy(to->morph_weights, from->morph_weights,
           from->morph_starts[scene->instances.count] * sizeof(float));
    memcpy(to->shown, from->shown, from->scene->instances.count * sizeof(bool));
    to->moments[0] = mk_stronger_moment(from);
}

static bool is_fading(const mk_player *player)
{
    return player->fade_elapsed < player->fade_seconds;
}

// The clips' share of the pose, before any override.
static void blend_clips(mk_player *player)
{
    mk_stage *stage = &player->stage;
    if (!is_fading(player)) {
        sample(player, &player->current, &stage->pose);
        return;
    }
    if (player->fades_from_held)
        copy_locals(&stage->pose, &stage->held);
    else
        sample(player, &player->previous, &stage->pose);
    sample(player, &player->current, &stage->incoming);
    mk_pose_blend(&stage->pose, &stage->incoming, (float)(player->fade_elapsed / player->fade_seconds));
}

const mk_pose *mk_player_pose(mk_player *player)
{
    mk_stage *stage = &player->stage;
    mk_pose *pose = &stage->pose;
    if (!player->stale)
        return pose;
    blend_clips(player);
    for (uint32_t i = 0; i < stage->scene->nodes.count; i++) {
        if (stage->local_is_set[i])
            pose->locals[i] = stage->set_locals[i];
    }
    for (uint32_t i = 0; i < stage->followers.count; i++) {
        mk_follower follower = stage->followers.items[i];
        pose->morph_weights[follower.weight] = stage->weight_is_set[follower.leader]
                                                   ? stage->set_weights[follower.leader]
                                                   : pose->morph_weights[follower.leader];
    }
    for (uint32_t i = 0; i < pose->morph_starts[stage->scene->instances.count]; i++) {
        if (stage->weight_is_set[i])
            pose->morph_weights[i] = stage->set_weights[i];
    }
    mk_pose_update_worlds(pose);
    player->stale = false;
    return pose;
}

static void play(mk_player *player, uint32_t clip, const mk_play_options *options)
{
    // Only two clips are ever sampled, so a fade that is cut short is frozen where it stands, and nothing
    // pops.
    bool interrupts_fade = is_fading(player) && options->fade_seconds > 0;
    if (interrupts_fade) {
        blend_clips(player);
        copy_locals(&player->stage.held, &player->stage.pose);
    }
    player->fades_from_held = interrupts_fade;
    player->fade_seconds = options->fade_seconds;
    player->fade_elapsed = 0;
    player->previous = player->current;
    mk_playback *playback = &player->current;
    *playback = (mk_playback){clip, options->mode, options->speed != 0 ? options->speed : 1, 0};
    if (options->start == 0 && playback->speed < 0)
        playback->clock = duration_of(player, playback);
    else
        set_clock(player, playback, options->start);
    player->stale = true;
}

mk_status mk_player_play(mk_player *player, uint32_t clip, const mk_play_options *options, mk_error *error)
{
    mk_job job;
    mk_play_options ours;
    if (mk_job_begin_on_player(&job, player) && mk_check_clip_index(&job, player->stage.scene, clip) &&
        MK_READ_OPTIONS(&job, mk_play_options, &ours, options) &&
        MK_REQUIRE(&job, mk_play_options, mode, (unsigned)ours.mode <= MK_PLAY_CLAMP,
                   "is not an mk_play_mode") &&
        MK_REQUIRE(&job, mk_play_options, speed, isfinite(ours.speed), "is not a finite number") &&
        MK_REQUIRE(&job, mk_play_options, start, isfinite(ours.start), "is not a finite number") &&
        MK_REQUIRE(&job, mk_play_options, fade_seconds, ours.fade_seconds >= 0 && isfinite(ours.fade_seconds),
                   "must be a number from 0 up"))
        play(player, clip, &ours);
    return mk_job_end(&job, error);
}

void mk_player_advance(mk_player *player, double seconds)
{
    if (!player || !isfinite(seconds))
        return;
    set_clock(player, &player->current, player->current.clock + seconds * player->current.speed);
    set_clock(player, &player->previous, player->previous.clock + seconds * player->previous.speed);
    player->fade_elapsed += fabs(seconds);
    player->stale = true;
}

void mk_player_seek(mk_player *player, double time)
{
    if (!player || !isfinite(time))
        return;
    set_clock(player, &player->current, time);
    player->stale = true;
}

void mk_player_set_speed(mk_player *player, double speed)
{
    if (!player || !isfinite(speed))
        return;
    player->current.speed = speed;
    player->stale = true;
}

double mk_player_time(const mk_player *player)
{
    return player ? time_of(player, &player->current) : 0;
}

bool mk_player_finished(const mk_player *player)
{
    return player && has_finished(player, &player->current);
}
