#include "bake/mesh.h"

#include "bake/effects/effects.h"
#include "bake/facing.h"
#include "base/text.h"
#include "ops/snapshot.h"
#include "ops/triangle_order.h"

#include <string.h>

enum {
    MOST_ATTRIBUTES = 64
};

// One attribute of the merged mesh, and where the parts keep it.
typedef struct column {
    mk_attribute attribute;
    uint32_t source_set; // among the UVs or colours; MK_NONE for the lookup
} column;

typedef struct merger {
    mk_job *job;
    const mk_bake_plan *plan;
    mk_scene *posed; // its instances and their vertices match the plan's scene; then come the effects'
    const uint32_t *const *effect_slots;
    mk_affine correction;
    MK_ARRAY(uint32_t) parts; // instances
    column columns[MOST_ATTRIBUTES];
    uint32_t column_count;
    uint32_t *submesh_of_material; // the last entry is for no material
    uint32_t *materials;           // of each submesh
    uint32_t *new_vertices;        // for the part being copied
    mk_mesh *mesh;
} merger;

static const uint32_t *slots_of(const merger *m, uint32_t instance)
{
    uint32_t ordinary = m->plan->scene->instances.count;
    return instance < ordinary ? m->plan->slots.of_vertex[instance] : m->effect_slots[instance - ordinary];
}

static void add_column(merger *m, mk_attribute_kind kind, uint32_t width, const char *name,
                       uint32_t source_set)
{
    if (m->column_count < MOST_ATTRIBUTES)
        m->columns[m->column_count++] = (column){{kind, width, name, NULL}, source_set};
    else if (kind == MK_ATTRIBUTE_CUSTOM)
        mk_warn(m->job, "attribute-dropped", "attribute '%s' is left out: a baked mesh has at most %d", name,
                MOST_ATTRIBUTES);
    else
        mk_warn(m->job, "attribute-dropped",
                "UV or colour set %u is left out: a baked mesh has at most %d attributes", source_set,
                MOST_ATTRIBUTES);
}

static bool is_same_custom(const mk_attribute *a, const mk_attribute *b)
{
    return a->kind == MK_ATTRIBUTE_CUSTOM && b->kind == MK_ATTRIBUTE_CUSTOM && a->width == b->width &&
           strcmp(a->name, b->name) == 0;
}

static void add_custom_columns(merger *m, const mk_mesh *mesh)
{
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const mk_attribute *attribute = &mesh->attributes[a];
        bool wanted = attribute->kind == MK_ATTRIBUTE_CUSTOM;
        for (uint32_t c = 0; wanted && c < m->column_count; c++)
            wanted = !is_same_custom(&m->columns[c].attribute, attribute);
        if (wanted)
            add_column(m, MK_ATTRIBUTE_CUSTOM, attribute->width, attribute->name, 0);
    }
}

static void choose_columns(merger *m)
{
    uint32_t uv_sets = 0;
    uint32_t color_sets = m->plan->effects && mk_effects_have_color(m->plan->effects);
    for (uint32_t p = 0; p < m->parts.count; p++) {
        const mk_mesh *mesh = mk_instance_mesh(m->posed, m->parts.items[p]);
        uv_sets = MK_MAX(uv_sets, mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV));
        color_sets = MK_MAX(color_sets, mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_COLOR));
    }
    uint32_t lookup = m->plan->options->lookup_uv;
    for (uint32_t set = 0; set <= MK_MAX(uv_sets, lookup); set++)
        add_column(m, MK_ATTRIBUTE_UV, 2, set == lookup ? "Lookup" : "",
                   set == lookup ? MK_NONE : set - (set > lookup));
    for (uint32_t set = 0; set < color_sets; set++)
        add_column(m, MK_ATTRIBUTE_COLOR, 4, "", set);
    for (uint32_t p = 0; p < m->parts.count; p++)
        add_custom_columns(m, mk_instance_mesh(m->posed, m->parts.items[p]));
}

static mk_submesh *submesh_for(const merger *m, uint32_t instance, uint32_t source_submesh)
{
    uint32_t material = mk_instance_material(&m->posed->instances.items[instance], source_submesh);
    uint32_t *place = &m->submesh_of_material[material == MK_NONE ? m->posed->materials.count : material];
    if (*place == MK_NONE) {
        *place = m->mesh->submesh_count++;
        m->materials[*place] = material;
    }
    return &m->mesh->submeshes[*place];
}

static bool has_triangles(const mk_submesh *submesh)
{
    return submesh->topology == MK_TRIANGLES && submesh->count > 0;
}

static bool keeps_tangents(const merger *m)
{
    uint32_t with = MK_NONE, without = MK_NONE;
    for (uint32_t p = m->parts.count; p-- > 0;)
        *(mk_instance_mesh(m->posed, m->parts.items[p])->tangents ? &with : &without) = m->parts.items[p];
    if (with != MK_NONE && without != MK_NONE)
        mk_warn(
            m->job, "attribute-dropped",
            "the tangents of mesh '%s' are left out, as '%s' has none; --tangents gives them to every mesh",
            mk_instance_name(m->posed, with), mk_instance_name(m->posed, without));
    return without == MK_NONE;
}

// Leaves each submesh empty, at its place among the indices.
static bool count_parts(merger *m, uint32_t *vertex_count)
{
    double index_count = 0;
    for (uint32_t p = 0; p < m->parts.count; p++) {
        uint32_t instance = m->parts.items[p];
        const mk_mesh *part = mk_instance_mesh(m->posed, instance);
        for (uint32_t v = 0; v < part->vertex_count; v++)
            *vertex_count += slots_of(m, instance)[v] != MK_NONE;
        for (uint32_t s = 0; s < part->submesh_count; s++) {
            if (has_triangles(&part->submeshes[s])) {
                submesh_for(m, instance, s)->count += part->submeshes[s].count;
                index_count += part->submeshes[s].count;
            }
        }
    }
    if (index_count > INT32_MAX)
        return mk_fail(m->job, MK_ERROR_LIMIT, "the meshes have too many triangles to merge into one");
    for (uint32_t s = 0; s < m->mesh->submesh_count; s++) {
        m->mesh->submeshes[s].first = m->mesh->index_count;
        m->mesh->index_count += m->mesh->submeshes[s].count;
        m->mesh->submeshes[s].count = 0;
    }
    return mk_within_limit(m->job, MK_LIMIT_OUTPUT_BYTES,
                           4 * index_count + 16.0 * *vertex_count * (m->column_count + 3));
}

static bool allocate_mesh(merger *m, mk_pool *scratch)
{
    mk_job *job = m->job;
    mk_mesh *mesh = m->mesh;
    mk_pool *pool = &mesh->shared.pool;
    size_t material_count = (size_t)m->posed->materials.count + 1;
    mesh->submeshes = MK_NEW(job, pool, mk_submesh, material_count);
    m->materials = MK_NEW(job, &m->posed->pool, uint32_t, material_count);
    m->submesh_of_material = MK_NEW_RAW(job, scratch, uint32_t, material_count);
    if (!mesh->submeshes || !m->materials || !m->submesh_of_material)
        return false;
    memset(m->submesh_of_material, 0xff, material_count * sizeof(uint32_t));
    uint32_t count = 0;
    if (!count_parts(m, &count))
        return false;
    mesh->positions = MK_NEW_RAW(job, pool, mk_vec3, count);
    mesh->normals = MK_NEW_RAW(job, pool, mk_vec3, count);
    mesh->tangents = keeps_tangents(m) ? MK_NEW_RAW(job, pool, mk_vec4, count) : NULL;
    mesh->indices = MK_NEW_RAW(job, pool, uint32_t, mesh->index_count);
    mesh->attributes = MK_NEW(job, pool, mk_attribute, m->column_count);
    mesh->attribute_count = m->column_count;
    for (uint32_t c = 0; mesh->attributes && c < m->column_count; c++) {
        mk_attribute *attribute = &mesh->attributes[c];
        *attribute = m->columns[c].attribute;
        attribute->name = mk_name_copy(job, pool, attribute->name);
        attribute->values = mk_alloc_raw(job, pool, count, attribute->width * sizeof(float));
    }
    return !mk_job_failed(job);
}

static const float *source_values(const mk_mesh *part, const column *wanted)
{
    for (uint32_t a = 0; wanted->attribute.kind == MK_ATTRIBUTE_CUSTOM && a < part->attribute_count; a++)
        if (is_same_custom(&part->attributes[a], &wanted->attribute))
            return part->attributes[a].values;
    const mk_attribute *found = wanted->attribute.kind == MK_ATTRIBUTE_CUSTOM || wanted->source_set == MK_NONE
                                    ? NULL
                                    : mk_mesh_attribute(part, wanted->attribute.kind, wanted->source_set);
    return found ? found->values : NULL;
}

static void copy_column(const merger *m, const mk_mesh *part, const uint32_t *slots, uint32_t index)
{
    const column *wanted = &m->columns[index];
    const float *from = source_values(part, wanted);
    float *to = (float *)m->mesh->attributes[index].values;
    size_t width = wanted->attribute.width;
    float absent = wanted->attribute.kind == MK_ATTRIBUTE_COLOR ? 1 : 0;
    for (uint32_t v = 0; v < part->vertex_count; v++) {
        if (slots[v] == MK_NONE)
            continue;
        float *value = to + m->new_vertices[v] * width;
        if (wanted->source_set == MK_NONE) {
            uint32_t row = slots[v] / MK_LOOKUP_BASE;
            value[0] = (float)(slots[v] % MK_LOOKUP_BASE);
            value[1] = (float)row;
            continue;
        }
        for (size_t i = 0; i < width; i++)
            value[i] = from ? from[v * width + i] : absent;
    }
}

static void copy_part(merger *m, uint32_t instance)
{
    const mk_mesh *part = mk_instance_mesh(m->posed, instance);
    const uint32_t *slots = slots_of(m, instance);
    mk_mesh *mesh = m->mesh;
    for (uint32_t v = 0; v < part->vertex_count; v++) {
        if (slots[v] == MK_NONE)
            continue;
        uint32_t to = m->new_vertices[v] = mesh->vertex_count++;
        // The very numbers that the offsets are taken from.
        mesh->positions[to] = slots[v] < m->plan->slots.count
                                  ? mk_planes_get(m->plan->first.position, slots[v])
                                  : part->positions[v];
        mesh->normals[to] = mk_affine_vector(&m->correction, part->normals[v]);
        if (mesh->tangents) {
            mk_vec3 tangent = mk_affine_vector(&m->correction, mk_xyz(part->tangents[v]));
            mesh->tangents[to] = (mk_vec4){tangent.x, tangent.y, tangent.z, part->tangents[v].w};
        }
    }
    for (uint32_t c = 0; c < m->column_count; c++)
        copy_column(m, part, slots, c);
    for (uint32_t s = 0; s < part->submesh_count; s++) {
        const mk_submesh *from = &part->submeshes[s];
        if (!has_triangles(from))
            continue;
        mk_submesh *to = submesh_for(m, instance, s);
        uint32_t *indices = mesh->indices + to->first + to->count;
        for (uint32_t i = 0; i < from->count; i++)
            indices[i] = m->new_vertices[part->indices[from->first + i]];
        to->count += from->count;
    }
}

// What is blended is drawn in the order that its artist gave it.
static bool order_triangles(const merger *m)
{
    for (uint32_t s = 0; s < m->mesh->submesh_count; s++) {
        const mk_submesh *submesh = &m->mesh->submeshes[s];
        bool is_blended = m->materials[s] != MK_NONE &&
                          m->posed->materials.items[m->materials[s]].alpha_mode == MK_ALPHA_BLEND;
        if (!is_blended && !mk_order_triangles(m->job, m->mesh->indices + submesh->first, submesh->count))
            return false;
    }
    return true;
}

static bool merge_parts(merger *m, mk_pool *scratch, const bool *instances)
{
    uint32_t largest = 0;
    for (uint32_t i = 0; i < m->posed->instances.count; i++) {
        const mk_mesh *part = mk_instance_mesh(m->posed, i);
        if ((instances && !instances[i]) || mk_mesh_triangle_count(part) == 0)
            continue;
        largest = MK_MAX(largest, part->vertex_count);
        if (!MK_PUSH(m->job, scratch, &m->parts, i))
            return false;
    }
    choose_columns(m);
    m->new_vertices = MK_NEW_RAW(m->job, scratch, uint32_t, largest);
    if (!m->new_vertices || !allocate_mesh(m, scratch))
        return false;
    for (uint32_t p = 0; p < m->parts.count; p++)
        copy_part(m, m->parts.items[p]);
    return order_triangles(m) && mk_mesh_finish(m->job, m->mesh);
}

// Turns the posed scene, which already has the materials and images, into the result.
static bool replace_instances(merger *m)
{
    mk_scene *scene = m->posed;
    scene->nodes.count = scene->instances.count = 0;
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        for (size_t role = 0; role < MK_TEXTURE_ROLES; role++) {
            mk_texture *texture = &scene->materials.items[i].textures[role];
            texture->uv_set += texture->uv_set >= m->plan->options->lookup_uv;
        }
    }
    uint32_t mesh = mk_scene_push_mesh(m->job, scene, mk_mesh_retain(m->mesh));
    if (mesh == MK_NONE ||
        mk_scene_push_node(m->job, scene, m->mesh->name, MK_NONE, mk_transform_identity()) == MK_NONE ||
        mk_scene_push_instance(m->job, scene, 0, mesh) == MK_NONE)
        return false;
    scene->instances.items[0].materials = m->materials;
    return mk_scene_drop_unused(m->job, scene);
}

mk_scene *mk_baked_mesh(mk_job *job, const mk_bake_plan *plan, const bool *instances)
{
    const mk_manifest_clip *first = &plan->clips[0];
    const mk_clip *clip = mk_clip_at(plan->scene, first->source_clip);
    mk_pool scratch = mk_pool_make(job);
    merger m = {.job = job,
                .plan = plan,
                .posed = mk_snapshot(job, plan->scene, clip, first->start),
                .correction = MK_AFFINE_IDENTITY,
                .mesh = mk_mesh_begin(job, plan->options->name)};
    mk_pose pose;
    if (plan->root_motion.correct && mk_pose_init(job, &scratch, &pose, plan->scene)) {
        mk_pose_sample(&pose, clip, first->start);
        m.correction = plan->root_motion.correct(plan->root_motion.argument, &pose);
    }
    bool ok = m.posed && m.mesh && !mk_job_failed(job) && mk_face_collapsed_parts(job, plan, m.posed) &&
              (!plan->effects || mk_add_effect_meshes(job, &scratch, plan, m.posed, &m.effect_slots)) &&
              merge_parts(&m, &scratch, instances) && replace_instances(&m);
    mk_mesh_release(m.mesh);
    mk_pool_free(&scratch);
    return mk_scene_if(ok, m.posed);
}

double mk_slot_at_lookup(const mk_manifest *manifest, const float lookup[2])
{
    (void)manifest;
    double u = round((double)lookup[0]), v = round((double)lookup[1]);
    return u >= 0 && u < MK_LOOKUP_BASE && v >= 0 ? u + MK_LOOKUP_BASE * v : -1;
}
