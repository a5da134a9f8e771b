// A cached instance's pieces (group.c) become nodes with keys (keys.c), and joints of one skin (split.c). So
// the mesh stays one draw, its materials, visibility and colours stay as they are, and the cost of a piece is
// that of a bone.
#include "ops/pieces/pieces.h"

#include "base/text.h"
#include "base/warning.h"
#include "eval/keys.h"
#include "eval/pose.h"
#include "ops/pieces/group.h"
#include "ops/pieces/keys.h"
#include "ops/pieces/split.h"

enum {
    GUESSED_FROM = 4 // samples of each clip
};

// All that the clips' caches do to one instance.
typedef struct cached {
    uint32_t instance;
    const mk_vertex_track *track; // the first; NULL if there is no cache
    MK_ARRAY(mk_cache_moment) samples;
    const char *obstacle; // why it must stay as it is, or NULL
} cached;

typedef struct conversion {
    mk_job *job;
    const mk_scene *source;
    mk_pose pose; // the source's default
    mk_scene *scene;
    mk_clip **clips; // the scene's, unfinished. A vertex track of instance MK_NONE is to go.
    mk_shared *keys; // which they all borrow
    double key_bytes;
    uint32_t *mesh_users; // for each of the source's meshes
    uint32_t *soft_parts; // for each of its instances, the new one that has them, or 0
    mk_pieces_report *report;
} conversion;

static bool is_cache(const mk_vertex_frames *frames)
{
    return (frames->points || frames->read) && !frames->keeps_shape;
}

// With at most that many samples from each clip, evenly spread.
static bool list_samples(mk_job *job, mk_pool *pool, const mk_scene *scene, uint32_t instance, uint32_t most,
                         cached *found)
{
    *found = (cached){.instance = instance};
    bool deforms = scene->instances.items[instance].skin != MK_NONE ||
                   mk_instance_mesh(scene, instance)->morph_count > 0;
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_vertex_track *track = mk_find_vertex_track(scene->clips.items[c], instance);
        if (deforms && !(track && track->final))
            found->obstacle = "a clip also moves it by its skin or morphs";
        if (!track)
            continue;
        const mk_vertex_frames *frames = track->frames;
        if (!frames->points && !frames->read) {
            found->obstacle = "a clip replaces its mesh";
            continue;
        }
        const mk_vertex_track *first = found->track = found->track ? found->track : track;
        if (track->final != first->final || (track->final && track->space_node != first->space_node))
            found->obstacle = "its caches are in different spaces";
        uint32_t count = MK_MIN(frames->frame_count, most);
        for (uint64_t i = 0; i < count; i++) {
            uint32_t frame = (uint32_t)(i * (frames->frame_count - 1) / MK_MAX(count - 1, 1));
            if (!MK_PUSH(job, pool, &found->samples, (mk_cache_moment){frames, frame}))
                return false;
        }
    }
    bool moves = false;
    for (uint32_t i = 0; i < found->samples.count; i++)
        moves |= is_cache(found->samples.items[i].frames);
    found->track = moves ? found->track : NULL;
    return true;
}

static mk_affine cache_to_world(const conversion *c, const mk_vertex_track *track)
{
    return !track->final                  ? mk_pose_instance_matrix(&c->pose, track->instance)
           : track->space_node == MK_NONE ? MK_AFFINE_IDENTITY
                                          : c->pose.worlds[track->space_node];
}

static mk_affine mesh_to_cache(const conversion *c, const mk_vertex_track *track)
{
    if (!track->final)
        return MK_AFFINE_IDENTITY;
    mk_affine to_world = mk_pose_instance_matrix(&c->pose, track->instance);
    mk_affine space = cache_to_world(c, track), from_world;
    mk_affine_invert(&space, &from_world);
    return mk_affine_mul(&from_world, &to_world);
}

// The node whose space is the cache's.
static uint32_t parent_for(conversion *c, mk_pool *pool, const mk_vertex_track *track)
{
    const mk_instance *placed = &c->source->instances.items[track->instance];
    if (track->final || mk_affine_near(&placed->offset, &MK_AFFINE_IDENTITY, 0))
        return track->final ? track->space_node : placed->node;
    const char *name = mk_format(c->job, pool, "%s_pieces", mk_instance_name(c->source, track->instance));
    return name ? mk_scene_push_node(c->job, c->scene, name, placed->node,
                                     mk_affine_to_transform(&placed->offset))
                : MK_NONE;
}

// Returns the skin, whose joints are the scene's last nodes.
static uint32_t add_joints(conversion *c, mk_pool *pool, const mk_vertex_track *track, mk_bodies pieces,
                           const mk_split *split)
{
    const char *name = mk_instance_name(c->source, track->instance);
    uint32_t *joints = MK_NEW(c->job, pool, uint32_t, pieces.count), parent = parent_for(c, pool, track);
    mk_affine *binds = MK_NEW(c->job, pool, mk_affine, pieces.count);
    for (uint32_t i = 0; i < pieces.count && !mk_job_failed(c->job); i++) {
        const char *own = mk_format(c->job, pool, "%s_piece%u", name, i);
        joints[i] =
            own ? mk_scene_push_node(c->job, c->scene, own, parent, mk_transform_of_pose(&split->defaults[i]))
                : MK_NONE;
        binds[i] = MK_AFFINE_IDENTITY;
        binds[i].translation = mk_sub(split->origin, pieces.items[i].shape.pivot);
    }
    return mk_job_failed(c->job)
               ? MK_NONE
               : mk_scene_push_skin(c->job, c->scene, &(mk_skin){name, pieces.count, joints, binds});
}

static bool place_meshes(conversion *c, uint32_t instance, uint32_t skin, const mk_split *split)
{
    mk_scene *scene = c->scene;
    mk_instance soft = scene->instances.items[instance], rigid = soft;
    if (--c->mesh_users[rigid.mesh] == 0)
        mk_scene_replace_mesh(scene, rigid.mesh, mk_mesh_retain(split->rigid));
    else if ((rigid.mesh = mk_scene_push_mesh(c->job, scene, mk_mesh_retain(split->rigid))) == MK_NONE)
        return false;
    rigid.skin = skin;
    rigid.morph_weights = NULL;
    scene->instances.items[instance] = rigid;
    if (!split->soft)
        return true;
    c->soft_parts[instance] = scene->instances.count;
    soft.mesh = mk_scene_push_mesh(c->job, scene, mk_mesh_retain(split->soft));
    return soft.mesh != MK_NONE && MK_PUSH(c->job, &scene->pool, &scene->instances, soft);
}

static bool keep_colors(mk_job *job, mk_clip *clip, const mk_vertex_track *track, const mk_mesh *rigid)
{
    mk_vertex_frames *colors = mk_colors_alone(job, track->frames, rigid);
    bool kept = colors && mk_clip_add_vertex_track(
                              job, clip,
                              (mk_vertex_track){track->instance, colors, track->time_offset, false, MK_NONE});
    mk_shared_release((mk_shared *)colors);
    return kept;
}

static bool replace_tracks(conversion *c, uint32_t instance, mk_bodies pieces, const mk_split *split)
{
    uint32_t first_node = c->scene->nodes.count - pieces.count;
    for (uint32_t i = 0, sample = 0; i < c->source->clips.count; i++) {
        const mk_clip *old = c->source->clips.items[i];
        const mk_vertex_track *track = mk_find_vertex_track(old, instance);
        if (!track)
            continue;
        mk_clip *clip = c->clips[i];
        clip->vertex_tracks.items[track - old->vertex_tracks.items].instance =
            split->soft ? c->soft_parts[instance] : MK_NONE;
        if (!mk_add_piece_tracks(c->job, clip, track, sample, pieces, first_node, split->defaults) ||
            (track->frames->has_colors && !keep_colors(c->job, clip, track, split->rigid)))
            return false;
        sample += track->frames->frame_count;
    }
    return true;
}

// Posing rounds too, which the error allows for.
static void add_to_report(conversion *c, const mk_vertex_track *track, mk_bodies pieces,
                          const mk_split *split)
{
    mk_affine space = cache_to_world(c, track);
    double metres = fmaxf(mk_length(space.x), fmaxf(mk_length(space.y), mk_length(space.z)));
    for (const mk_body *piece = pieces.items; piece != MK_END(pieces); piece++)
        c->report->max_error = fmax(c->report->max_error, metres * (piece->error + 2 * piece->rounding));
    c->report->piece_count += pieces.count;
    c->report->soft_vertex_count += split->soft ? split->soft->vertex_count : 0;
    if (split->default_changed)
        mk_warn_in(
            c->job, "value-changed", mk_instance_file(c->source, track->instance),
            "some pieces of '%s' have another shape in the mesh than in its cache, so the default pose "
            "has them as the cache starts",
            mk_instance_name(c->source, track->instance));
}

static bool convert_instance(conversion *c, mk_pool *pool, uint32_t instance)
{
    mk_job *job = c->job;
    const mk_mesh *mesh = mk_instance_mesh(c->source, instance);
    cached cache;
    if (!list_samples(job, pool, c->source, instance, UINT32_MAX, &cache) || !cache.track)
        return !mk_job_failed(job);
    mk_follower follower;
    mk_bodies pieces = {0};
    if (cache.obstacle)
        mk_warn_in(job, "option-ignored", mk_instance_file(c->source, instance),
                   "--pieces leaves '%s' a cache, because %s", mk_instance_name(c->source, instance),
                   cache.obstacle);
    else if (!mk_follower_init(job, pool, mesh, cache.samples.items, cache.samples.count, &follower) ||
             !mk_group_pieces(&follower, &pieces))
        return false;
    if (pieces.count == 0) {
        c->report->soft_vertex_count += mesh->vertex_count;
        return true;
    }
    mk_affine to_cache = mesh_to_cache(c, cache.track);
    mk_split split = {0};
    bool done = mk_within_limit(job, MK_LIMIT_INSTANCES, (double)c->scene->nodes.count + pieces.count) &&
                mk_record_piece_keys(&follower, &c->keys->pool, pieces, &c->key_bytes) &&
                mk_split_mesh(&follower, pieces, &to_cache, &split);
    uint32_t skin = done ? add_joints(c, pool, cache.track, pieces, &split) : MK_NONE;
    done = skin != MK_NONE && place_meshes(c, instance, skin, &split) &&
           replace_tracks(c, instance, pieces, &split);
    if (done)
        add_to_report(c, cache.track, pieces, &split);
    mk_mesh_release(split.rigid);
    mk_mesh_release(split.soft);
    return done;
}

// The cache overrode any morphs, which have gone with it.
static bool finish_clip(conversion *c, mk_clip *clip)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++)
        if (clip->vertex_tracks.items[i].instance != MK_NONE)
            clip->vertex_tracks.items[kept++] = clip->vertex_tracks.items[i];
    clip->vertex_tracks.count = kept;
    kept = 0;
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const mk_track *track = &clip->tracks.items[i];
        if (track->channel != MK_CHANNEL_MORPH || mk_instance_mesh(c->scene, track->target)->morph_count > 0)
            clip->tracks.items[kept++] = *track;
    }
    clip->tracks.count = kept;
    for (uint32_t i = 0, count = clip->visibility_tracks.count; i < count; i++) {
        mk_visibility_track track = clip->visibility_tracks.items[i];
        track.instance = c->soft_parts[track.instance];
        if (track.instance > 0 && !MK_PUSH(c->job, &clip->shared.pool, &clip->visibility_tracks, track))
            return false;
    }
    return mk_shared_borrow(c->job, &clip->shared, c->keys) && mk_clip_finish(c->job, clip);
}

static bool convert(conversion *c)
{
    const mk_scene *source = c->source;
    for (uint32_t i = 0; i < source->clips.count; i++) {
        c->clips[i] = mk_clip_derive(c->job, source->clips.items[i]);
        if (!mk_scene_replace_clip(c->scene, i, c->clips[i]))
            return false;
        // Keys that are floats, or that are left out, might suggest another rate.
        if (c->clips[i]->vertex_tracks.count > 0)
            c->clips[i]->frame_rate = mk_clip_rate(source->clips.items[i]);
    }
    for (uint32_t i = 0; i < source->instances.count; i++)
        c->mesh_users[source->instances.items[i].mesh]++;
    bool done = true;
    for (uint32_t i = 0; done && i < source->instances.count; i++) {
        mk_pool pool = mk_pool_make(c->job);
        done = convert_instance(c, &pool, i);
        mk_pool_free(&pool);
    }
    for (uint32_t i = 0; done && i < source->clips.count; i++)
        done = finish_clip(c, c->clips[i]);
    return done && mk_scene_validate(c->job, c->scene, true);
}

mk_scene *mk_with_pieces(mk_job *job, const mk_scene *scene, mk_pieces_report *report)
{
    mk_pool pool = mk_pool_make(job);
    *report = (mk_pieces_report){.size = sizeof *report};
    conversion c = {.job = job,
                    .source = scene,
                    .scene = mk_scene_clone(job, scene),
                    .clips = MK_NEW(job, &pool, mk_clip *, scene->clips.count),
                    .keys = mk_shared_create(job, sizeof(mk_shared)),
                    .mesh_users = MK_NEW(job, &pool, uint32_t, scene->meshes.count),
                    .soft_parts = MK_NEW(job, &pool, uint32_t, scene->instances.count),
                    .report = report};
    bool done = !mk_job_failed(job) && mk_pose_init(job, &pool, &c.pose, scene) && convert(&c);
    if (done)
        c.scene->edited = true;
    mk_shared_release(c.keys);
    mk_pool_free(&pool);
    return mk_scene_if(done, c.scene);
}

mk_status mk_scene_find_pieces(const mk_context *context, const mk_scene *scene, mk_scene **result,
                               mk_pieces_report *report, mk_error *error)
{
    mk_job job;
    mk_pieces_report found;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, scene) &&
                 MK_READ_OPTIONS(&job, mk_pieces_report, &found, report);
    if (MK_GIVEN(&job, result))
        *result = begun ? mk_with_pieces(&job, scene, &found) : NULL;
    if (report && !mk_job_failed(&job))
        mk_write_options(report, &found, sizeof found);
    return mk_job_end(&job, error);
}

// None if no shell is seen to move, as the few samples may have missed the motion.
static bool count_rigid_vertices(mk_job *job, mk_pool *pool, const mk_scene *scene, uint32_t instance,
                                 double *count)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    cached cache;
    if (!list_samples(job, pool, scene, instance, GUESSED_FROM, &cache) || !cache.track || cache.obstacle)
        return !mk_job_failed(job);
    mk_follower follower;
    mk_bodies shells;
    if (!mk_follower_init(job, pool, mesh, cache.samples.items, cache.samples.count, &follower) ||
        !mk_find_rigid_shells(&follower, &shells))
        return false;
    bool moves = false;
    for (uint32_t i = 0; i < shells.count; i++)
        moves |= shells.items[i].moves || shells.items[i].turns || shells.items[i].scales;
    const uint32_t *owners = moves ? mk_bodies_of_points(&follower, shells) : NULL;
    for (uint32_t v = 0; owners && v < mesh->vertex_count; v++)
        *count += owners[mk_mesh_point(mesh, v)] != MK_NONE;
    return !mk_job_failed(job);
}

bool mk_guess_rigid_share(mk_job *job, const mk_scene *scene, double *share)
{
    double rigid = 0, all = 0;
    bool done = true;
    for (uint32_t i = 0; done && i < scene->instances.count; i++) {
        mk_pool pool = mk_pool_make(job);
        done = count_rigid_vertices(job, &pool, scene, i, &rigid);
        all += mk_instance_mesh(scene, i)->vertex_count;
        mk_pool_free(&pool);
    }
    *share = rigid / fmax(all, 1);
    return done;
}
