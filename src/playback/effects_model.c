// A model hides whole instances, and has changing meshes where a bake has loose triangles and cards. So the
// baked mesh is cut up by its slots.
#include "playback/effects_model.h"

#include "bake/effects/table.h"
#include "scene/particles.h"

#include <stdlib.h>

// Gives a mesh a new attribute, and returns its values. There is room for two.
static float *add_attribute(mk_job *job, mk_mesh *mesh, mk_attribute_kind kind, uint32_t width)
{
    float *values = mk_alloc(job, &mesh->shared.pool, mesh->vertex_count, width * sizeof(float));
    if (!mesh->attributes)
        mesh->attributes = MK_NEW(job, &mesh->shared.pool, mk_attribute, 2);
    if (mesh->attributes)
        mesh->attributes[mesh->attribute_count++] = (mk_attribute){kind, width, "", values};
    return values;
}

static bool has_colors(const mk_baked *baked, mk_effect_part part)
{
    const mk_field_layout *fields = baked->manifest.effects.parts[part].fields;
    return fields[MK_FIELD_COLOR].texels > 0 || !mk_equal(fields[MK_FIELD_COLOR].bias, mk_v3(1, 1, 1)) ||
           mk_axis(fields[MK_FIELD_EXTRA].bias, mk_alpha_axis(part)) != 1;
}

static mk_mesh *surface_at(mk_job *job, const mk_baked *baked, uint32_t run, mk_cursor cursor)
{
    mk_stored_list list = mk_list_at(baked, cursor.a, run);
    mk_mesh *mesh = mk_mesh_begin(job, "remesh");
    if (!mesh)
        return NULL;
    mk_pool *pool = &mesh->shared.pool;
    mesh->index_count = 3 * list.count;
    mesh->indices = MK_NEW_RAW(job, pool, uint32_t, mesh->index_count);
    for (uint32_t i = 0; mesh->indices && i < mesh->index_count; i++) {
        mesh->indices[i] = mk_corner_index(&list, i);
        mesh->vertex_count = MK_MAX(mesh->vertex_count, mesh->indices[i] + 1);
    }
    mk_submesh all = {.topology = MK_TRIANGLES, .count = mesh->index_count};
    mesh->submeshes = MK_COPY(job, pool, mk_submesh, &all, 1);
    mesh->submesh_count = 1;
    mesh->positions = MK_NEW_RAW(job, pool, mk_vec3, mesh->vertex_count);
    mesh->normals = MK_NEW_RAW(job, pool, mk_vec3, mesh->vertex_count);
    mk_vec3 spread = baked->manifest.effects.parts[MK_EFFECT_REMESH].fields[MK_FIELD_EXTRA].scale;
    float *uvs = spread.x != 0 || spread.y != 0 ? add_attribute(job, mesh, MK_ATTRIBUTE_UV, 2) : NULL;
    float *colors =
        has_colors(baked, MK_EFFECT_REMESH) ? add_attribute(job, mesh, MK_ATTRIBUTE_COLOR, 4) : NULL;
    for (size_t v = 0; !mk_job_failed(job) && v < mesh->vertex_count; v++) {
        mk_record record = mk_record_at(&list, (uint32_t)v);
        const mk_vec3 *fields = record.fields;
        mk_vec4 color = mk_record_color(MK_EFFECT_REMESH, &record);
        mesh->positions[v] = mk_add_scaled(fields[MK_FIELD_POSITION], fields[MK_FIELD_MOTION], cursor.blend);
        mesh->normals[v] = mk_normalise_or(fields[MK_FIELD_NORMAL], mk_v3(0, 0, 1));
        if (uvs)
            memcpy(uvs + 2 * v, &fields[MK_FIELD_EXTRA], 2 * sizeof *uvs);
        if (colors)
            memcpy(colors + 4 * v, &color, sizeof color);
    }
    return mk_mesh_finished(job, mesh);
}

static mk_mesh *particles_at(mk_job *job, const mk_baked *baked, uint32_t run, mk_cursor cursor)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t most = mk_list_at(baked, cursor.a, run).count, count = 0;
    mk_vec3 *positions = MK_NEW_RAW(job, &pool, mk_vec3, most);
    uint64_t *ids = MK_NEW_RAW(job, &pool, uint64_t, most);
    float *widths = MK_NEW_RAW(job, &pool, float, most);
    mk_vec4 *colors = MK_NEW_RAW(job, &pool, mk_vec4, most);
    bool ok = positions && ids && widths && colors;
    for (uint32_t number = 0; ok && number < most; number++) {
        mk_record record;
        if (!mk_play_particle(baked, run, number, cursor, &record))
            continue;
        positions[count] = record.fields[MK_FIELD_POSITION];
        ids[count] = number;
        widths[count] = record.fields[MK_FIELD_EXTRA].x;
        colors[count++] = mk_record_color(MK_EFFECT_SPRITE, &record);
    }
    mk_particle_arrays arrays = {
        "sprite", count, positions, ids, widths, has_colors(baked, MK_EFFECT_SPRITE) ? colors : NULL, NULL};
    mk_mesh *mesh = ok ? mk_mesh_from_particles(job, &arrays) : NULL;
    mk_pool_free(&pool);
    return mesh;
}

static mk_mesh *run_at(mk_job *job, const mk_baked *baked, uint32_t run, mk_cursor cursor)
{
    bool corners = run < baked->manifest.effects.parts[MK_EFFECT_REMESH].lists;
    mk_mesh *mesh = (corners ? surface_at : particles_at)(job, baked, run, mk_snap_cursor(cursor));
    if (!mesh || !mesh->has_nan)
        return mesh;
    mk_mesh_release(mesh);
    (void)mk_bad_input(job, "the bake's effects reach too far for a float to hold");
    return NULL;
}

typedef struct run_playback {
    const mk_baked *baked;
    uint32_t clip, run;
} run_playback;

static mk_mesh *sample_run(mk_job *job, const mk_vertex_frames *frames, double time)
{
    const run_playback *self = frames->state;
    return run_at(job, self->baked, self->run, mk_effects_cursor(self->baked, self->clip, time));
}

static mk_mesh *read_run(mk_job *job, const mk_vertex_frames *frames, uint32_t frame)
{
    return sample_run(job, frames, frames->times[frame]);
}

bool mk_add_run_track(mk_job *job, const mk_open_bake *bake, uint32_t index, uint32_t run,
                      const mk_vertex_frames *times, uint32_t instance, mk_clip *clip)
{
    mk_vertex_frames *frames = mk_shared_create(job, sizeof *frames);
    if (!frames)
        return false;
    run_playback self = {&bake->baked, index, run};
    frames->point_count = times->point_count;
    frames->frame_count = times->frame_count;
    frames->times = times->times;
    frames->read_mesh = read_run;
    frames->sample_mesh = sample_run;
    frames->state = MK_COPY(job, &frames->shared.pool, run_playback, &self, 1);
    mk_vertex_track track = {.instance = instance, .frames = frames, .final = true, .space_node = MK_NONE};
    bool ok = frames->state && mk_shared_borrow(job, &frames->shared, &bake->shared) &&
              mk_clip_add_vertex_track(job, clip, track) &&
              MK_PUSH(job, &clip->shared.pool, &clip->visibility_tracks,
                      (mk_visibility_track){.instance = instance, .shown_at_first = true});
    mk_shared_release(&frames->shared);
    return ok;
}

bool mk_has_baked_colors(const mk_baked *baked, const mk_baked_vertices *vertices)
{
    return vertices->count > 0 && mk_slot_number(baked, MK_EFFECT_COLOR, vertices->slots[0]) > 0;
}

bool mk_add_baked_visibility(mk_job *job, const mk_baked *baked, uint32_t index,
                             const mk_baked_vertices *vertices, uint32_t instance, mk_clip *clip)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[index];
    uint32_t number =
        vertices->count > 0 ? mk_slot_number(baked, MK_EFFECT_VISIBILITY, vertices->slots[0]) : 0;
    if (number == 0)
        return true;
    MK_ARRAY(double) switches = {0};
    mk_vec3 state =
        mk_numbered_record(baked, MK_EFFECT_VISIBILITY, entry->first_frame, number).fields[MK_FIELD_EXTRA];
    bool shown_at_first = state.x > 0;
    for (uint32_t frame = 1, step = 0; entry->duration > 0 && frame < entry->frame_count; frame++) {
        mk_vec3 next = mk_numbered_record(baked, MK_EFFECT_VISIBILITY, entry->first_frame + frame, number)
                           .fields[MK_FIELD_EXTRA];
        double time = mk_frame_time(entry, frame - 1) + state.y * entry->duration / (entry->frame_count - 1);
        if (step < entry->step_count && entry->steps[step].frame == frame - 1)
            time = fmin(fmax(entry->steps[step++].time, mk_frame_time(entry, frame - 1)),
                        mk_frame_time(entry, frame));
        if (next.x != state.x && !MK_PUSH(job, &clip->shared.pool, &switches, time))
            return false;
        state = next;
    }
    return MK_PUSH(job, &clip->shared.pool, &clip->visibility_tracks,
                   (mk_visibility_track){instance, shown_at_first, switches.count, switches.items});
}

// A triangle of ordinary slots.
typedef struct triangle {
    uint32_t group; // twice its switch number, plus one if its colours are animated
    uint32_t submesh, first_index;
} triangle;

static int by_group(const void *one, const void *other)
{
    const triangle *a = one, *b = other;
    if (a->group != b->group)
        return a->group > b->group ? 1 : -1;
    if (a->submesh != b->submesh)
        return a->submesh > b->submesh ? 1 : -1;
    return (a->first_index > b->first_index) - (a->first_index < b->first_index);
}

typedef struct splitter {
    mk_job *job;
    mk_pool *pool;
    mk_open_bake *bake;
    mk_scene *still;
    uint32_t *run_materials;
    MK_ARRAY(mk_baked_vertices) groups; // in the bake's pool

    // The instance that is being cut.
    uint32_t instance;
    const mk_baked_vertices *vertices;
    uint32_t *new_vertices; // plus one; zero between groups
} splitter;

// A colour set that only corners and particles had a use for.
static void drop_white_colors(mk_mesh *mesh)
{
    const mk_attribute *colors = mk_mesh_attribute(mesh, MK_ATTRIBUTE_COLOR, 0);
    if (!colors || mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_COLOR) > 1)
        return;
    for (size_t i = 0; i < (size_t)4 * mesh->vertex_count; i++)
        if (colors->values[i] != 1)
            return;
    size_t at = (size_t)(colors - mesh->attributes);
    memmove(mesh->attributes + at, colors + 1, (--mesh->attribute_count - at) * sizeof *colors);
}

static bool add_group(splitter *s, const triangle *triangles, uint32_t count)
{
    mk_job *job = s->job;
    const mk_mesh *whole = mk_instance_mesh(s->still, s->instance);
    mk_pool *kept = &s->bake->shared.pool;
    MK_ARRAY(uint32_t) used = {0};
    uint32_t *indices = MK_NEW_RAW(job, s->pool, uint32_t, (size_t)3 * count);
    for (uint32_t i = 0; indices && i < 3 * count; i++) {
        uint32_t vertex = whole->indices[triangles[i / 3].first_index + i % 3];
        if (s->new_vertices[vertex] == 0 && MK_PUSH(job, kept, &used, vertex))
            s->new_vertices[vertex] = used.count;
        indices[i] = s->new_vertices[vertex] - 1;
    }
    mk_mesh *mesh = mk_job_failed(job) ? NULL : mk_mesh_gather(job, whole, used.items, used.count);
    if (!mesh)
        return false;
    mesh->index_count = 3 * count;
    mesh->indices = MK_COPY(job, &mesh->shared.pool, uint32_t, indices, mesh->index_count);
    for (uint32_t submesh = 0, end = 0; submesh < mesh->submesh_count; submesh++) {
        uint32_t first = end;
        while (end < count && triangles[end].submesh == submesh)
            end++;
        mesh->submeshes[submesh] =
            (mk_submesh){.topology = MK_TRIANGLES, .first = 3 * first, .count = 3 * (end - first)};
    }
    if (triangles->group % 2 == 0)
        drop_white_colors(mesh);
    // From here on they are the vertices' slots.
    for (uint32_t v = 0; v < used.count; v++) {
        s->new_vertices[used.items[v]] = 0;
        used.items[v] = s->vertices->slots[used.items[v]];
    }
    mk_instance instance = s->still->instances.items[s->instance];
    instance.mesh = mk_scene_push_mesh(job, s->still, mk_mesh_finished(job, mesh));
    if (instance.mesh == MK_NONE)
        return false;
    instance.unseen = used.count > 0 && !mk_slot_shows(&s->bake->baked, used.items[0],
                                                       mk_effects_cursor(&s->bake->baked, 0, 0));
    return mk_shared_borrow(job, &s->bake->shared, &mesh->shared) &&
           MK_PUSH(job, &s->still->pool, &s->still->instances, instance) &&
           MK_PUSH(
               job, kept, &s->groups,
               (mk_baked_vertices){used.count, used.items, mesh->positions, mesh->normals, mesh->tangents});
}

static bool split_instance(splitter *s)
{
    const mk_baked *baked = &s->bake->baked;
    const mk_mesh *mesh = mk_instance_mesh(s->still, s->instance);
    MK_ARRAY(triangle) triangles = {0};
    for (uint32_t submesh = 0; submesh < mesh->submesh_count; submesh++) {
        mk_submesh range = mesh->submeshes[submesh];
        for (uint32_t i = range.first; range.topology == MK_TRIANGLES && i < range.first + range.count;
             i += 3) {
            const uint32_t *slots = s->vertices->slots, *corners = mesh->indices + i;
            uint32_t slot = MK_MAX(MK_MAX(slots[corners[0]], slots[corners[1]]), slots[corners[2]]), number;
            if (slot >= baked->manifest.slots) {
                s->run_materials[mk_find_run(baked, slot, &number)] =
                    mk_instance_material(&s->still->instances.items[s->instance], submesh);
                continue;
            }
            uint32_t group = 2 * mk_slot_number(baked, MK_EFFECT_VISIBILITY, slot) +
                             (mk_slot_number(baked, MK_EFFECT_COLOR, slot) > 0);
            if (!MK_PUSH(s->job, s->pool, &triangles, (triangle){group, submesh, i}))
                return false;
        }
    }
    if (triangles.count > 0)
        qsort(triangles.items, triangles.count, sizeof(triangle), by_group);
    s->new_vertices = MK_NEW(s->job, s->pool, uint32_t, mesh->vertex_count);
    bool ok = s->new_vertices != NULL;
    for (uint32_t first = 0, end = 0; ok && first < triangles.count; first = end) {
        while (end < triangles.count && triangles.items[end].group == triangles.items[first].group)
            end++;
        ok = add_group(s, triangles.items + first, end - first);
    }
    return ok;
}

// Its own mesh is the first clip's first frame that is not empty.
static bool add_run(const splitter *s, uint32_t run)
{
    const mk_baked *baked = &s->bake->baked;
    const mk_manifest_clip *clip = &baked->manifest.clips[0];
    uint32_t frame = clip->first_frame;
    while (mk_list_at(baked, frame, run).count == 0 && frame + 1 < clip->first_frame + clip->frame_count)
        frame++;
    uint32_t mesh =
        mk_scene_push_mesh(s->job, s->still, run_at(s->job, baked, run, (mk_cursor){frame, frame, 0}));
    uint32_t node = mesh == MK_NONE ? MK_NONE
                                    : mk_scene_push_node(s->job, s->still, s->still->meshes.items[mesh]->name,
                                                         MK_NONE, mk_transform_identity());
    uint32_t instance = node == MK_NONE ? MK_NONE : mk_scene_push_instance(s->job, s->still, node, mesh);
    if (instance == MK_NONE)
        return false;
    s->still->instances.items[instance].materials = s->run_materials + run;
    s->still->instances.items[instance].unseen = frame > clip->first_frame;
    return true;
}

bool mk_split_baked_mesh(mk_job *job, mk_open_bake *bake, mk_scene *still, const mk_baked_vertices **vertices)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t wholes = still->instances.count,
             runs = mk_lists_before(&bake->baked.manifest.effects, MK_EFFECT_COLOR);
    splitter s = {job, &pool, bake, still, .run_materials = MK_NEW_RAW(job, &still->pool, uint32_t, runs)};
    bool ok = s.run_materials != NULL;
    if (ok)
        memset(s.run_materials, 0xff, runs * sizeof *s.run_materials);
    for (; ok && s.instance < wholes; s.instance++) {
        s.vertices = &(*vertices)[s.instance];
        ok = split_instance(&s);
    }
    for (uint32_t run = 0; ok && run < runs; run++)
        ok = add_run(&s, run);
    mk_pool_free(&pool);
    if (!ok)
        return false;
    still->instances.count -= wholes;
    memmove(still->instances.items, still->instances.items + wholes,
            still->instances.count * sizeof(mk_instance));
    *vertices = s.groups.items;
    return mk_scene_drop_unused(job, still);
}
