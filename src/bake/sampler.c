#include "bake/sampler.h"

#include "eval/deform.h"

struct mk_sampler {
    mk_sampler_def def;
    mk_slots slots;
    const mk_skin_plan **plans;  // for each span; NULL where the kernels never do
    const mk_deformer *deformer; // for what the kernels do not cover; NULL if there is nothing
    uint32_t largest_palette, largest_morphed, largest_deformed;
};

struct mk_sample_space {
    const mk_sampler *sampler;
    mk_pose pose;
    mk_affine correction;
    mk_affine *palette;
    mk_surface morph_room, tile_room;
    mk_deform_space *deform_space;
    mk_vertex_buffers deformed;

    // Where the walk over the tiles is.
    bool directions, on_kernels;
    uint32_t span, entry;
    uint32_t palette_skin; // whose joints the palette has; MK_NONE if nobody's
    mk_surface morphed;
};

// Instances of one mesh share a plan where they can.
static const mk_skin_plan *plan_span(mk_job *job, mk_pool *pool, const mk_scene *scene,
                                     const mk_slot_span *span, const mk_skin_plan **last_of_mesh)
{
    const mk_skin_plan **last = &last_of_mesh[scene->instances.items[span->instance].mesh];
    uint32_t palette_size = mk_palette_size(scene, span->instance);
    if (!*last || (*last)->vertices != span->vertices || (*last)->count != span->count ||
        (*last)->palette_size != palette_size)
        *last = mk_skin_plan_create(job, pool, mk_instance_mesh(scene, span->instance), palette_size,
                                    span->vertices, span->count);
    return *last;
}

const mk_sampler *mk_sampler_create(mk_job *job, mk_pool *pool, const mk_sampler_def *def)
{
    const mk_scene *scene = def->scene;
    mk_sampler *sampler = MK_NEW(job, pool, mk_sampler, 1);
    const mk_skin_plan **plans = MK_NEW(job, pool, const mk_skin_plan *, def->slots->span_count);
    const mk_skin_plan **last_of_mesh = MK_NEW(job, pool, const mk_skin_plan *, scene->meshes.count);
    const mk_instance_traits *traits = mk_find_instance_traits(job, pool, scene);
    if (!sampler || !plans || !last_of_mesh || !traits)
        return NULL;
    *sampler = (mk_sampler){.def = *def, .slots = *def->slots, .plans = plans};
    for (uint32_t s = 0; s < def->slots->span_count; s++) {
        const mk_slot_span *span = &def->slots->spans[s];
        const mk_mesh *mesh = mk_instance_mesh(scene, span->instance);
        if (mesh->dual_quaternion_shares || mk_morphs_remake_normals(mesh) ||
            traits[span->instance].vertex_tracks)
            sampler->largest_deformed = MK_MAX(sampler->largest_deformed, mesh->vertex_count);
        if (mesh->dual_quaternion_shares)
            continue;
        plans[s] = plan_span(job, pool, scene, span, last_of_mesh);
        if (!plans[s])
            return NULL;
        sampler->largest_palette = MK_MAX(sampler->largest_palette, plans[s]->palette_size);
        if (mesh->morph_count > 0 || traits[span->instance].vertex_tracks)
            sampler->largest_morphed = MK_MAX(sampler->largest_morphed, span->count);
    }
    if (sampler->largest_deformed > 0)
        sampler->deformer = mk_deformer_create(job, pool, scene);
    return mk_job_failed(job) ? NULL : sampler;
}

mk_sample_space *mk_sample_space_create(mk_job *job, mk_pool *pool, const mk_sampler *sampler)
{
    mk_sample_space *space = MK_NEW(job, pool, mk_sample_space, 1);
    bool tangents = sampler->def.tangents;
    bool normals = sampler->def.normals || tangents;
    if (!space || !mk_pose_init(job, pool, &space->pose, sampler->def.scene) ||
        !mk_surface_init(job, pool, &space->morph_room, sampler->largest_morphed, normals, tangents) ||
        !mk_surface_init(job, pool, &space->tile_room, MK_TILE, normals, tangents))
        return NULL;
    space->sampler = sampler;
    space->palette = MK_NEW_RAW(job, pool, mk_affine, sampler->largest_palette);
    if (sampler->deformer) {
        uint32_t count = sampler->largest_deformed;
        space->deform_space = mk_deform_space_create(job, pool, sampler->deformer);
        space->deformed = (mk_vertex_buffers){MK_NEW(job, pool, mk_vec3, count),
                                              normals ? MK_NEW(job, pool, mk_vec3, count) : NULL,
                                              tangents ? MK_NEW(job, pool, mk_vec4, count) : NULL};
    }
    return mk_job_failed(job) ? NULL : space;
}

bool mk_has_slow_normals(const mk_sampler *sampler)
{
    return sampler->deformer && sampler->def.normals;
}

void mk_sample_begin(mk_sample_space *space, uint32_t clip, double time, bool directions)
{
    const mk_sampler_def *def = &space->sampler->def;
    mk_pose_sample(&space->pose, mk_clip_at(def->scene, clip), time);
    if (def->correct)
        space->correction = def->correct(def->argument, &space->pose);
    space->directions = directions && (def->normals || def->tangents);
    space->span = space->entry = 0;
    space->palette_skin = MK_NONE;
}

const mk_pose *mk_sampled_pose(const mk_sample_space *space)
{
    return &space->pose;
}

static mk_surface wanted_part(const mk_sample_space *space, const mk_surface *room)
{
    return space->directions ? *room : (mk_surface){.position = room->position};
}

// The meshes of one character mostly share a skin, and differ only in the last entry.
static void fill_palette(mk_sample_space *space, uint32_t instance, uint32_t size,
                         const mk_vertex_track *track)
{
    const mk_pose *pose = &space->pose;
    uint32_t skin = pose->scene->instances.items[instance].skin;
    for (uint32_t i = skin == space->palette_skin ? size - 1 : 0; i < size; i++) {
        mk_affine entry = !track || !track->final        ? mk_pose_palette_entry(pose, instance, i)
                          : track->space_node == MK_NONE ? MK_AFFINE_IDENTITY
                                                         : pose->worlds[track->space_node];
        space->palette[i] = space->sampler->def.correct ? mk_affine_mul(&space->correction, &entry) : entry;
    }
    space->palette_skin = skin;
}

static bool kernels_can_do(const mk_sample_space *space, const mk_skin_plan *plan,
                           const mk_vertex_track *track)
{
    if (!plan || (space->directions && (track || mk_morphs_remake_normals(plan->mesh))))
        return false;
    return !track || ((track->frames->points || track->frames->read) &&
                      (!track->final || (plan->palette_size == 1 && plan->mesh->morph_count == 0)));
}

static void enter_span(mk_sample_space *space, const mk_slot_span *span, const mk_skin_plan *plan)
{
    const mk_sampler *sampler = space->sampler;
    const mk_pose *pose = &space->pose;
    const mk_vertex_track *track =
        sampler->deformer ? mk_find_vertex_track(pose->moments[0].clip, span->instance) : NULL;
    space->on_kernels = kernels_can_do(space, plan, track);
    if (!space->on_kernels) {
        mk_vertex_buffers out =
            space->directions ? space->deformed : (mk_vertex_buffers){.positions = space->deformed.positions};
        mk_deform(sampler->deformer, space->deform_space, pose, span->instance, 0, out);
        return;
    }
    fill_palette(space, span->instance, plan->palette_size, track);
    mk_surface room = wanted_part(space, &space->morph_room);
    space->morphed = plan->rest;
    if (track && mk_start_positions(space->deform_space, plan, track, pose->moments[0].time, room.position))
        space->morphed.position = room.position;
    mk_skin_plan_morph(plan, sampler->def.kernels, pose->morph_weights + pose->morph_starts[span->instance],
                       &room, &space->morphed);
}

static void gather_deformed(const mk_sample_space *space, const uint32_t *vertices, const mk_tile *tile)
{
    const mk_affine *move = space->sampler->def.correct ? &space->correction : NULL;
    const mk_vertex_buffers *from = &space->deformed;
    for (uint32_t i = 0; i < tile->count; i++) {
        mk_vec3 position = from->positions[vertices[i]];
        mk_planes_set(tile->surface.position, i, move ? mk_affine_point(move, position) : position);
    }
    for (uint32_t i = 0; tile->surface.normal.axis[0] && i < tile->count; i++) {
        mk_vec3 normal = from->normals[vertices[i]];
        mk_planes_set(tile->surface.normal, i, move ? mk_affine_vector(move, normal) : normal);
    }
    for (uint32_t i = 0; tile->surface.tangent.axis[0] && i < tile->count; i++) {
        mk_vec3 tangent = mk_xyz(from->tangents[vertices[i]]);
        mk_planes_set(tile->surface.tangent, i, move ? mk_affine_vector(move, tangent) : tangent);
    }
}

bool mk_sample_next(mk_sample_space *space, mk_tile *tile)
{
    const mk_sampler *sampler = space->sampler;
    while (space->span < sampler->slots.span_count &&
           space->entry == sampler->slots.spans[space->span].count) {
        space->span++;
        space->entry = 0;
    }
    if (space->span == sampler->slots.span_count)
        return false;
    const mk_slot_span *span = &sampler->slots.spans[space->span];
    const mk_skin_plan *plan = sampler->plans[space->span];
    if (space->entry == 0)
        enter_span(space, span, plan);
    *tile = (mk_tile){span->first + space->entry, MK_MIN(span->count - space->entry, MK_TILE),
                      wanted_part(space, &space->tile_room)};
    if (space->on_kernels)
        mk_skin_plan_tile(plan, sampler->def.kernels, space->palette, &space->morphed, space->entry,
                          &tile->surface);
    else
        gather_deformed(space, span->vertices + space->entry, tile);
    space->entry += tile->count;
    return true;
}

void mk_sample(mk_sample_space *space, uint32_t clip, double time, const mk_surface *out)
{
    mk_sample_begin(space, clip, time, out->normal.axis[0] || out->tangent.axis[0]);
    for (mk_tile tile; mk_sample_next(space, &tile);) {
        mk_surface to = mk_surface_from(out, tile.first);
        mk_planes_copy(to.position, tile.surface.position, tile.count);
        mk_planes_copy(to.normal, tile.surface.normal, tile.count);
        mk_planes_copy(to.tangent, tile.surface.tangent, tile.count);
    }
}
