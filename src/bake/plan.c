#include "bake/plan.h"

#include "bake/extent.h"
#include "bake/options.h"
#include "ops/normals.h"
#include "ops/tangents.h"

bool mk_plan_begin(mk_job *job, mk_pool *pool, const mk_scene *source, const mk_bake_options *options,
                   mk_bake_plan *plan)
{
    *plan = (mk_bake_plan){.pool = pool};
    if (!mk_read_bake_options(job, pool, source, options, &plan->options))
        return false;
    const char *wanted = plan->options.instruction_set;
    plan->kernels = wanted ? mk_kernels_named(wanted) : mk_kernels_best();
    if (!plan->kernels)
        return mk_fail(job, MK_ERROR_UNSUPPORTED,
                       "this processor has no instruction set '%s'; its widest is %s", wanted,
                       mk_kernels_best()->name);
    plan->manifest = (mk_manifest){.mode = MK_MODE_VERTEX,
                                   .target = plan->options.target,
                                   .from_gltf = MK_AFFINE_IDENTITY,
                                   .lookup_uv = plan->options.lookup_uv};
    plan->scene = mk_scene_clone(job, source);
    return plan->scene && mk_scene_validate(job, plan->scene, false);
}

void mk_plan_end(mk_bake_plan *plan)
{
    mk_scene_destroy(plan->scene);
    plan->scene = NULL;
}

// Tangents follow the UVs of the normal map.
static uint32_t tangent_uv_set(const mk_scene *scene, const mk_instance *instance, const mk_mesh *mesh)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        uint32_t material = mk_instance_material(instance, s);
        if (material == MK_NONE)
            continue;
        const mk_texture *map = &scene->materials.items[material].textures[MK_TEXTURE_NORMAL];
        if (map->image != MK_NONE && map->uv_set < mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV))
            return map->uv_set;
    }
    return 0;
}

// With no UVs to follow, any direction along the surface will do.
static mk_mesh *with_any_tangents(mk_job *job, const mk_mesh *mesh, const char *name)
{
    mk_warn(job, "uvs-absent",
            "mesh '%s' has no UVs, so its tangents point along the surface in no chosen direction", name);
    mk_mesh *result = mk_mesh_derive(job, mesh);
    if (!result)
        return NULL;
    result->tangents = MK_NEW_RAW(job, &result->shared.pool, mk_vec4, mesh->vertex_count);
    for (uint32_t v = 0; result->tangents && v < mesh->vertex_count; v++) {
        mk_vec3 normal = mesh->normals[v];
        mk_vec3 tangent =
            mk_normalise(mk_cross(normal, fabsf(normal.y) < 0.9f ? mk_v3(0, 1, 0) : mk_v3(1, 0, 0)));
        result->tangents[v] = (mk_vec4){tangent.x, tangent.y, tangent.z, 1};
    }
    return mk_mesh_finished(job, result);
}

static bool complete_mesh(mk_job *job, mk_bake_plan *plan, uint32_t index, bool vertices_are_fixed)
{
    mk_scene *scene = plan->scene;
    const mk_instance *instance = &scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(scene, index);
    bool smooth = plan->options.smooth_normals;
    if (vertices_are_fixed && (smooth || !mesh->normals || (plan->options.tangents && !mesh->tangents)))
        return mk_bad_input(job,
                            "mesh '%s' is played from a bake, so its normals and tangents cannot be made "
                            "anew; bake its source instead",
                            mk_instance_name(scene, index));
    if ((smooth || !mesh->normals) &&
        !mk_scene_replace_mesh(scene, instance->mesh, mk_with_normals(job, mesh, smooth ? 180 : 0)))
        return false;
    mesh = mk_instance_mesh(scene, index);
    if (!plan->options.tangents || mesh->tangents)
        return true;
    return mk_scene_replace_mesh(scene, instance->mesh,
                                 mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV) > 0
                                     ? mk_with_tangents(job, mesh, tangent_uv_set(scene, instance, mesh))
                                     : with_any_tangents(job, mesh, mk_instance_name(scene, index)));
}

static void warn_of_lines(mk_job *job, const mk_mesh *mesh, const char *name)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        if (mesh->submeshes[s].topology != MK_TRIANGLES && mesh->submeshes[s].count > 0) {
            mk_warn(job, "lines-dropped",
                    "the lines and points of mesh '%s' are left out: a bake holds triangles", name);
            return;
        }
    }
}

static bool complete_meshes(mk_job *job, mk_bake_plan *plan)
{
    const mk_scene *scene = plan->scene;
    const mk_instance_traits *traits = mk_find_instance_traits(job, plan->pool, scene);
    bool *fixed = MK_NEW(job, plan->pool, bool, scene->meshes.count);
    bool *done = MK_NEW(job, plan->pool, bool, scene->meshes.count);
    if (!traits || !fixed || !done)
        return false;
    double vertices = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        fixed[scene->instances.items[i].mesh] |= traits[i].computed_frames;
        vertices += mk_instance_mesh(scene, i)->vertex_count;
    }
    if (!mk_within_limit(job, MK_LIMIT_VERTICES, vertices))
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        uint32_t mesh = scene->instances.items[i].mesh;
        if (done[mesh])
            continue;
        done[mesh] = true;
        warn_of_lines(job, scene->meshes.items[mesh], mk_instance_name(scene, i));
        if (mk_mesh_triangle_count(scene->meshes.items[mesh]) > 0 &&
            !complete_mesh(job, plan, i, fixed[mesh]))
            return false;
    }
    return true;
}

bool mk_plan_slots(mk_job *job, mk_bake_plan *plan)
{
    if (!complete_meshes(job, plan) ||
        !mk_assign_slots(job, plan->pool, plan->scene, !plan->options.no_normals, plan->options.tangents,
                         &plan->slots))
        return false;
    if (plan->slots.count == 0)
        return mk_bad_input(
            job, "there are no triangles to bake%s",
            plan->scene->clips.count > 0 ? "; to use its clips on a model, give it to --clips-from" : "");
    const uint32_t exact_in_half = 2049 * MK_LOOKUP_BASE;
    if (plan->slots.count > exact_in_half)
        mk_warn(job, "lookup-precision",
                "with over %u slots the lookup needs full-precision UVs in the engine", exact_in_half);
    plan->manifest.slots = plan->slots.count;
    return true;
}

// NaN if some vertex is not finite. Leaves the pose in the plan's `first`.
static float size_at(const mk_bake_plan *plan, mk_sample_space *space, uint32_t clip, double time)
{
    mk_extent extent = mk_extent_empty();
    mk_sample(space, clip, time, &plan->first);
    mk_extent_include(&extent, plan->kernels, plan->first.position, (mk_planes){0}, plan->slots.count);
    float size = mk_box_diagonal(mk_extent_box(&extent));
    return mk_extent_is_finite(&extent) && isfinite(size) ? size : NAN;
}

bool mk_plan_sampling(mk_job *job, mk_bake_plan *plan)
{
    mk_sampler_def def = {plan->scene,
                          &plan->slots,
                          plan->kernels,
                          !plan->options.no_normals,
                          plan->options.tangents,
                          plan->correct,
                          plan->correct_argument};
    plan->sampler = mk_sampler_create(job, plan->pool, &def);
    if (!plan->sampler || !mk_surface_init(job, plan->pool, &plan->first, plan->slots.count, false, false))
        return false;
    mk_pool scratch = mk_pool_make(job);
    mk_sample_space *space = mk_sample_space_create(job, &scratch, plan->sampler);
    const mk_manifest_clip *clip = &plan->manifest.clips[0];
    if (space) {
        // A model that grows from nothing is as large as it is at rest.
        float at_rest = size_at(plan, space, MK_NONE, 0);
        float at_first = size_at(plan, space, clip->source_clip, clip->start);
        plan->size = at_first < at_rest / 1000 ? at_rest : at_first;
    }
    mk_pool_free(&scratch);
    return space && (!isnan(plan->size) || mk_fail_not_finite(job, clip));
}

bool mk_plan_parts(mk_job *job, mk_bake_plan *plan)
{
    const mk_scene *scene = plan->scene;
    const mk_slots *slots = &plan->slots;
    uint32_t *next_run = MK_NEW(job, plan->pool, uint32_t, scene->instances.count);
    mk_slot_run *runs = MK_NEW(job, plan->pool, mk_slot_run, slots->span_count);
    mk_manifest_part *parts = MK_NEW(job, plan->pool, mk_manifest_part, slots->span_count);
    if (!next_run || !runs || !parts)
        return false;
    for (uint32_t s = 0; s < slots->span_count; s++)
        next_run[slots->spans[s].instance]++;
    uint32_t part_count = 0;
    for (uint32_t i = 0, used = 0; i < scene->instances.count; i++) {
        uint32_t count = next_run[i];
        if (count > 0)
            parts[part_count++] = (mk_manifest_part){mk_instance_name(scene, i), runs + used, count};
        next_run[i] = used;
        used += count;
    }
    for (uint32_t s = 0; s < slots->span_count; s++)
        runs[next_run[slots->spans[s].instance]++] =
            (mk_slot_run){slots->spans[s].first, slots->spans[s].count};
    plan->manifest.parts = parts;
    plan->manifest.part_count = part_count;
    return true;
}

bool mk_fail_not_finite(mk_job *job, const mk_manifest_clip *clip)
{
    return mk_bad_input(job,
                        "in clip '%s' some vertex is too far away for a number to hold; look for a huge "
                        "scale or key in the model",
                        clip->name);
}
