#include "playback/bake_model.h"

#include "bake/kinds/kind.h"
#include "base/path.h"
#include "base/text.h"
#include "ops/snapshot.h"
#include "playback/effects_model.h"

#include <string.h>

mk_open_bake *mk_bake_open(mk_job *job, const char *path, const mk_bytes *contents, mk_mesh_loader *load_mesh)
{
    mk_open_bake *bake = mk_shared_create(job, sizeof *bake);
    if (!bake)
        return NULL;
    mk_pool *pool = &bake->shared.pool;
    mk_bytes text = contents ? *contents : (mk_bytes){0};
    bake->load_mesh = load_mesh;
    bake->folder = mk_path_folder(job, pool, path);
    if (bake->folder && (contents || mk_read_file(job, pool, path, &text)) &&
        mk_manifest_read(job, pool, text, &bake->baked.manifest) &&
        mk_pager_begin(job, pool, bake->folder, &bake->baked, &bake->pager))
        return bake;
    mk_shared_release(&bake->shared);
    return NULL;
}

static const mk_manifest_variant *find_variant(mk_job *job, const mk_manifest *manifest, const char *name)
{
    for (uint32_t i = 0; i < manifest->variant_count; i++)
        if (strcmp(manifest->variants[i].name, name) == 0)
            return &manifest->variants[i];
    mk_pool pool = mk_pool_make(job);
    const char **names = MK_NEW(job, &pool, const char *, manifest->variant_count);
    for (uint32_t i = 0; names && i < manifest->variant_count; i++)
        names[i] = manifest->variants[i].name;
    const char *near = names ? mk_suggest(job, &pool, name, names, manifest->variant_count) : NULL;
    mk_record_error(job, MK_ERROR_INPUT, NULL, "the bake has no variant '%s'%s", name, near ? near : "");
    mk_pool_free(&pool);
    return NULL;
}

const char *mk_choose_baked_mesh(mk_job *job, const mk_manifest *manifest, const char *variant, uint32_t lod)
{
    const mk_manifest_variant first = {
        .mesh = manifest->mesh, .lods = manifest->lods, .lod_count = manifest->lod_count};
    const mk_manifest_variant *chosen = variant ? find_variant(job, manifest, variant) : &first;
    if (chosen && lod > chosen->lod_count)
        mk_record_error(job, MK_ERROR_INPUT, NULL, "the bake has no level of detail %u; its last is %u", lod,
                        chosen->lod_count);
    if (!chosen || lod > chosen->lod_count)
        return NULL;
    return lod == 0 ? chosen->mesh : chosen->lods[lod - 1].mesh;
}

static bool read_lookup(mk_job *job, mk_open_bake *bake, const mk_mesh *mesh, mk_baked_vertices *vertices)
{
    const mk_manifest *manifest = &bake->baked.manifest;
    const mk_attribute *lookup = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, manifest->lookup_uv);
    if (!lookup || !mesh->normals)
        return mk_bad_input(job,
                            "mesh '%s' is not a baked one: it lacks triangles, or the lookup in UV set %u",
                            mesh->name, manifest->lookup_uv);
    uint32_t count = manifest->slots + mk_effect_slots(&manifest->effects);
    uint32_t *slots = MK_NEW_RAW(job, &bake->shared.pool, uint32_t, mesh->vertex_count);
    if (!slots || !mk_shared_borrow(job, &bake->shared, &mesh->shared))
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float *uv = &lookup->values[2 * v];
        double slot = manifest->kind->slot_at(manifest, uv);
        if (!(slot >= 0 && slot < count))
            return mk_bad_input(job, "the lookup of vertex %zu, (%g, %g), is none of the bake's %u slots", v,
                                uv[0], uv[1], count);
        slots[v] = (uint32_t)slot;
    }
    *vertices =
        (mk_baked_vertices){mesh->vertex_count, slots, mesh->positions, mesh->normals, mesh->tangents};
    return true;
}

mk_scene *mk_load_baked_mesh(mk_job *job, mk_open_bake *bake, const char *file,
                             const mk_baked_vertices **vertices)
{
    mk_source_list *files_read = job->files_read;
    const char *path = mk_path_join(job, &bake->shared.pool, bake->folder, file);
    mk_scene *loaded = path ? bake->load_mesh(job, file, path) : NULL;
    mk_scene *scene = loaded ? mk_snapshot(job, loaded, NULL, 0) : NULL;
    for (uint32_t i = 0; scene && files_read && i < loaded->sources.files.count; i++) {
        mk_source_file source = loaded->sources.files.items[i];
        scene = mk_scene_if(mk_source_list_add(job, files_read, source), scene);
    }
    mk_scene_destroy(loaded);
    mk_baked_vertices *parts =
        scene ? MK_NEW(job, &bake->shared.pool, mk_baked_vertices, scene->instances.count) : NULL;
    const char *outer = mk_job_enter_file(job, path);
    bool ok = parts && (scene->instances.count > 0 || mk_bad_input(job, "it holds no mesh"));
    for (uint32_t i = 0; ok && i < scene->instances.count; i++)
        ok = read_lookup(job, bake, mk_instance_mesh(scene, i), &parts[i]);
    mk_job_enter_file(job, outer);
    *vertices = parts;
    return mk_scene_if(ok, scene);
}

// One instance in one clip.
typedef struct playback {
    mk_vertex_frames frames;
    const mk_baked *baked;
    const mk_baked_vertices *vertices;
    const mk_mesh *mesh; // which the bake keeps alive
    uint32_t clip;
} playback;

static void play(const mk_vertex_frames *frames, double time, mk_vertex_buffers out)
{
    const playback *self = frames->state;
    mk_decode(self->baked, self->vertices, self->clip, time, out);
    mk_add_root_motion(self->baked, self->clip, time, self->vertices->count, out);
}

static void play_colors(const mk_vertex_frames *frames, double time, mk_vec4 *colors)
{
    const playback *self = frames->state;
    mk_copy_colors(self->mesh, colors);
    mk_decode_shading(self->baked, self->vertices, self->clip, time, colors, NULL);
}

static bool add_vertex_track(mk_job *job, const mk_open_bake *bake, playback wanted, uint32_t instance,
                             mk_clip *clip)
{
    playback *self = mk_shared_create(job, sizeof *self);
    if (!self)
        return false;
    wanted.frames.shared = self->frames.shared;
    wanted.frames.state = self;
    *self = wanted;
    mk_vertex_track track = {
        .instance = instance, .frames = &self->frames, .final = true, .space_node = MK_NONE};
    bool ok = mk_shared_borrow(job, &self->frames.shared, &bake->shared) &&
              mk_clip_add_vertex_track(job, clip, track);
    mk_shared_release(&self->frames.shared);
    return ok;
}

static mk_transform socket_at(const mk_baked *baked, uint32_t socket, uint32_t clip, double time)
{
    mk_affine travel = mk_decode_root_motion(baked, clip, time),
              local = mk_decode_socket(baked, socket, clip, time);
    mk_affine world = mk_affine_mul(&travel, &local);
    return mk_affine_to_transform(&world);
}

static bool add_socket_tracks(mk_job *job, const mk_baked *baked, uint32_t socket, uint32_t index,
                              uint32_t node, mk_clip *clip)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[index];
    mk_pool *pool = &clip->shared.pool;
    uint32_t count = entry->frame_count;
    float *times = MK_NEW(job, pool, float, count);
    uint8_t *segments = MK_NEW(job, pool, uint8_t, count);
    mk_vec3 *places = MK_NEW(job, pool, mk_vec3, count), *scales = MK_NEW(job, pool, mk_vec3, count);
    mk_quat *rotations = MK_NEW(job, pool, mk_quat, count);
    if (mk_job_failed(job))
        return false;
    for (uint32_t frame = 0; frame < count; frame++) {
        mk_transform now = socket_at(baked, socket, index, mk_frame_time(entry, frame));
        times[frame] = (float)mk_frame_time(entry, frame);
        places[frame] = now.translation;
        rotations[frame] = now.rotation;
        scales[frame] = now.scale;
    }
    for (uint32_t i = 0; i < entry->step_count; i++)
        segments[entry->steps[i].frame] = MK_SEGMENT_STEP;
    const float *values[] = {&places->x, &rotations->x, &scales->x};
    for (mk_channel channel = MK_CHANNEL_TRANSLATION; channel <= MK_CHANNEL_SCALE; channel++) {
        mk_curve curve = {.width = channel == MK_CHANNEL_ROTATION ? 4 : 3,
                          .key_count = count,
                          .times = times,
                          .values = values[channel],
                          .segments = segments};
        if (!MK_PUSH(job, pool, &clip->tracks,
                     (mk_track){.channel = channel, .target = node, .curve = curve}))
            return false;
    }
    return true;
}

// The sockets' nodes are the scene's last. Its instances are those that `vertices` has, and then the runs.
static mk_clip *make_clip(mk_job *job, mk_open_bake *bake, const mk_scene *scene,
                          const mk_baked_vertices *vertices, uint32_t index)
{
    const mk_baked *baked = &bake->baked;
    const mk_manifest_clip *entry = &baked->manifest.clips[index];
    uint32_t frames = entry->duration > 0 ? entry->frame_count : 1, sockets = baked->manifest.socket_count;
    mk_clip *clip = mk_clip_begin(job, entry->name);
    double *times = clip ? MK_NEW(job, &bake->shared.pool, double, frames) : NULL;
    if (!times)
        return mk_clip_finished(job, clip);
    for (uint32_t frame = 0; frame < frames; frame++)
        times[frame] = mk_frame_time(entry, frame);
    clip->duration = entry->duration;
    clip->frame_rate = frames > 1 ? fmin((frames - 1) / entry->duration, FLT_MAX) : 0;
    clip->loop = entry->loop && !baked->manifest.root_motion;
    uint32_t ordinary = scene->instances.count - mk_lists_before(&baked->manifest.effects, MK_EFFECT_COLOR);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        mk_vertex_frames sampled = {.point_count = mesh->point_count, .frame_count = frames, .times = times};
        if (i >= ordinary) {
            ok = mk_add_run_track(job, bake, index, i - ordinary, &sampled, i, clip);
            continue;
        }
        sampled.sample = play;
        sampled.sample_colors = play_colors;
        sampled.has_normals = true;
        sampled.has_tangents = vertices[i].tangents != NULL;
        sampled.has_colors = mk_has_baked_colors(baked, &vertices[i]);
        ok = add_vertex_track(job, bake, (playback){sampled, baked, &vertices[i], mesh, index}, i, clip) &&
             mk_add_baked_visibility(job, baked, index, &vertices[i], i, clip);
    }
    for (uint32_t socket = 0; ok && socket < sockets; socket++)
        ok = add_socket_tracks(job, baked, socket, index, scene->nodes.count - sockets + socket, clip);
    return mk_clip_finished(job, clip);
}

bool mk_bake_as_model(mk_job *job, mk_open_bake *bake, const mk_load_options *options, mk_scene *scene)
{
    const mk_manifest *manifest = &bake->baked.manifest;
    const mk_baked_vertices *vertices = NULL;
    const char *file = mk_choose_baked_mesh(job, manifest, options->bake_variant, options->bake_lod);
    mk_scene *still =
        file && mk_hold_all_pages(job, &bake->pager) ? mk_load_baked_mesh(job, bake, file, &vertices) : NULL;
    if (still)
        still->sources.files.count = 0;
    bool ok = still &&
              (!mk_has_effects(&manifest->effects) || mk_split_baked_mesh(job, bake, still, &vertices)) &&
              mk_scene_append(job, scene, still) &&
              mk_within_limit(job, MK_LIMIT_INSTANCES, (double)manifest->clip_count * scene->instances.count);
    mk_scene_destroy(still);
    for (uint32_t socket = 0; ok && socket < manifest->socket_count; socket++)
        ok = mk_scene_push_node(job, scene, manifest->sockets[socket], MK_NONE,
                                socket_at(&bake->baked, socket, 0, 0)) != MK_NONE;
    for (uint32_t c = 0; ok && c < manifest->clip_count; c++)
        ok = mk_scene_push_clip(job, scene, make_clip(job, bake, scene, vertices, c)) != MK_NONE;
    return ok;
}
