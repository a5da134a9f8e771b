// The parts of the baked mesh that the table gives a shape to. None has a triangle with no area, which an
// importer would remove.
#include "bake/effects/effects.h"

#include "scene/mesh.h"

// What one triangle or one particle of a run is a copy of.
typedef struct pattern {
    const mk_mesh *mesh;
    const uint32_t *materials; // of its submeshes, or NULL
    float scale;
    uint32_t copies, first_slot;
    bool slot_each; // each vertex has a slot, not each copy
} pattern;

typedef struct builder {
    mk_job *job;
    mk_pool *pool;
    mk_scene *still;
    bool tangents;
    MK_ARRAY(const uint32_t *) slots;
} builder;

// A square one metre wide, or its first triangle.
static mk_mesh *make_card(const builder *b, uint32_t corners)
{
    static const mk_vec3 positions[] = {
        {-0.5f, -0.5f, 0}, {0.5f, -0.5f, 0}, {0.5f, 0.5f, 0}, {-0.5f, 0.5f, 0}};
    static const mk_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const mk_vec4 tangents[] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}};
    static const float uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    mk_job *job = b->job;
    mk_mesh *mesh = mk_mesh_begin(job, "");
    if (!mesh)
        return NULL;
    mk_pool *pool = &mesh->shared.pool;
    mesh->vertex_count = corners;
    mesh->index_count = 3 * (corners - 2);
    mesh->positions = MK_COPY(job, pool, mk_vec3, positions, corners);
    mesh->normals = MK_COPY(job, pool, mk_vec3, normals, corners);
    mesh->tangents = b->tangents ? MK_COPY(job, pool, mk_vec4, tangents, corners) : NULL;
    mesh->indices = MK_COPY(job, pool, uint32_t, indices, mesh->index_count);
    mk_attribute uv = {MK_ATTRIBUTE_UV, 2, "", uvs};
    mk_submesh all = {.topology = MK_TRIANGLES, .count = mesh->index_count};
    mesh->attributes = MK_COPY(job, pool, mk_attribute, &uv, 1);
    mesh->submeshes = MK_COPY(job, pool, mk_submesh, &all, 1);
    mesh->attribute_count = mesh->submesh_count = 1;
    return mk_mesh_finished(job, mesh);
}

static void repeat_indices(const pattern *p, mk_mesh *mesh)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        mk_submesh own = p->mesh->submeshes[s];
        mesh->submeshes[s].first = mesh->index_count;
        mesh->submeshes[s].count = own.count * p->copies;
        for (uint32_t copy = 0; copy < p->copies; copy++)
            for (uint32_t i = 0; i < own.count; i++)
                mesh->indices[mesh->index_count++] =
                    copy * p->mesh->vertex_count + p->mesh->indices[own.first + i];
    }
}

static bool add_copies(builder *b, const pattern *p)
{
    mk_job *job = b->job;
    uint32_t each = p->mesh->vertex_count;
    double indices = (double)p->mesh->index_count * p->copies;
    if (!mk_within_limit(job, MK_LIMIT_VERTICES, fmax((double)each * p->copies, indices / 6)))
        return false;
    uint32_t count = each * p->copies;
    uint32_t *vertices = MK_NEW_RAW(job, b->pool, uint32_t, count);
    for (uint32_t v = 0; vertices && v < count; v++)
        vertices[v] = v % each;
    mk_mesh *mesh = vertices ? mk_mesh_gather(job, p->mesh, vertices, count) : NULL;
    if (!mesh)
        return false;
    mesh->indices = MK_NEW_RAW(job, &mesh->shared.pool, uint32_t, (size_t)indices);
    if (mesh->indices)
        repeat_indices(p, mesh);
    // From here on they are the vertices' slots.
    for (uint32_t v = 0; v < count; v++) {
        mesh->positions[v] = mk_scale(mesh->positions[v], p->scale);
        vertices[v] = p->first_slot + (p->slot_each ? v : v / each);
    }
    uint32_t index = mk_scene_push_mesh(job, b->still, mk_mesh_finished(job, mesh));
    uint32_t node = mk_scene_push_node(job, b->still, p->mesh->name, MK_NONE, mk_transform_identity());
    uint32_t instance = mk_job_failed(job) ? MK_NONE : mk_scene_push_instance(job, b->still, node, index);
    if (instance == MK_NONE)
        return false;
    b->still->instances.items[instance].materials = p->materials;
    return MK_PUSH(job, b->pool, &b->slots, vertices);
}

static bool add_run(builder *b, const mk_effect_source *source, uint32_t run, uint32_t first, uint32_t slots)
{
    bool corners = mk_part_of_list(source, run) == MK_EFFECT_REMESH;
    if (corners || source->shapes.count == 0) {
        mk_mesh *card = make_card(b, corners ? 3 : 4);
        bool ok = card && add_copies(b, &(pattern){card, &source->materials.items[run], 1,
                                                   corners ? slots / 3 : slots, first, corners});
        mk_mesh_release(card);
        return ok;
    }
    for (uint32_t i = 0; i < source->shapes.count; i++) {
        uint32_t shape = source->shapes.items[i];
        if (!add_copies(b, &(pattern){mk_instance_mesh(&source->scene, shape),
                                      source->scene.instances.items[shape].materials, 1 / source->shape_width,
                                      slots, first, false}))
            return false;
    }
    return true;
}

double mk_count_effect_triangles(const mk_effects *effects)
{
    const mk_effect_source *source = effects->source;
    double count = 0, each_particle = source->shapes.count > 0 ? 0 : 2;
    for (uint32_t i = 0; i < source->shapes.count; i++)
        each_particle += mk_mesh_triangle_count(mk_instance_mesh(&source->scene, source->shapes.items[i]));
    for (uint32_t run = 0; run < source->materials.count; run++) {
        double slots = mk_run_slots(effects, run);
        count += mk_part_of_list(source, run) == MK_EFFECT_REMESH ? slots / 3 : slots * each_particle;
    }
    return count;
}

// The baked mesh has tangents only if every part does.
static bool others_have_tangents(const mk_effect_source *source, const mk_scene *still)
{
    bool found = false;
    for (uint32_t i = 0; i < still->instances.count; i++)
        found |= mk_instance_mesh(still, i)->tangents != NULL;
    for (uint32_t i = 0; i < source->shapes.count; i++)
        found |= mk_instance_mesh(&source->scene, source->shapes.items[i])->tangents != NULL;
    return found;
}

bool mk_add_effect_meshes(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_scene *still,
                          const uint32_t *const **slots)
{
    const mk_effect_source *source = plan->effects->source;
    builder b = {job, pool, still, plan->options->tangents || others_have_tangents(source, still), {0}};
    for (uint32_t run = 0, first = plan->slots.count; run < source->materials.count; run++) {
        uint32_t count = mk_run_slots(plan->effects, run);
        if (!add_run(&b, source, run, first, count))
            return false;
        first += count;
    }
    *slots = b.slots.items;
    return true;
}
