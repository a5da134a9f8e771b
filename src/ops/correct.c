#include "ops/correct.h"

#include "ops/far_places.h"
#include "ops/snapshot.h"

static mk_mesh *with_fewer_influences(mk_job *job, const mk_mesh *mesh, uint32_t most)
{
    mk_mesh *out = mk_mesh_derive(job, mesh);
    if (!out)
        return NULL;
    const uint32_t *given = mesh->influence_starts;
    uint32_t *starts = out->influence_starts =
        MK_NEW(job, &out->shared.pool, uint32_t, mesh->vertex_count + (size_t)1);
    out->influences = MK_NEW_RAW(job, &out->shared.pool, mk_influence, given[mesh->vertex_count]);
    for (uint32_t v = 0; starts && out->influences && v < mesh->vertex_count; v++) {
        uint32_t count = MK_MIN(given[v + 1] - given[v], most);
        memcpy(out->influences + starts[v], mesh->influences + given[v], count * sizeof(mk_influence));
        starts[v + 1] = starts[v] + count;
    }
    out = mk_mesh_finished(job, out);
    // Dropping weights was asked for, and is no fault of the file's.
    if (out)
        out->unnormalised_vertices = mesh->unnormalised_vertices;
    return out;
}

bool mk_limit_influences(mk_job *job, mk_scene *scene, uint32_t count)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const mk_mesh *mesh = scene->meshes.items[i];
        if (mesh->max_influences > count &&
            !mk_scene_replace_mesh(scene, i, with_fewer_influences(job, mesh, count)))
            return false;
    }
    return true;
}

// The bounds of the default pose's faces, lines and points, once `placement` has moved them.
static bool placed_bounds(mk_job *job, const mk_scene *scene, const mk_transform *placement, mk_box *box)
{
    mk_scene *frozen = mk_snapshot(job, scene, NULL, 0);
    mk_affine matrix = mk_affine_from_transform(placement);
    *box = mk_box_empty();
    for (uint32_t m = 0; frozen && m < frozen->meshes.count; m++) {
        const mk_mesh *mesh = frozen->meshes.items[m];
        for (uint32_t i = 0; i < mesh->index_count; i++)
            *box = mk_box_include(*box, mk_affine_point(&matrix, mesh->positions[mesh->indices[i]]));
    }
    mk_scene_destroy(frozen);
    return frozen != NULL;
}

static bool scale_to_height(mk_job *job, const mk_scene *scene, double height, mk_transform *placement)
{
    mk_box box;
    if (!placed_bounds(job, scene, placement, &box))
        return false;
    // Rounding leaves a flat model that has been turned a hair tall.
    if (mk_box_is_empty(box) || !(box.max.y - box.min.y > 1e-5f * mk_box_diagonal(box)))
        return mk_bad_input(job, "the default pose has no height for --height to set; use --scale");
    placement->scale = mk_scale(placement->scale, (float)(height / (box.max.y - box.min.y)));
    return true;
}

// The point that was given, as seen from where a far model has been brought.
static mk_vec3 given_origin(const mk_scene *scene, const mk_load_options *options,
                            const mk_transform *placement)
{
    double shift[3];
    mk_turn_far_origin(scene, placement->rotation, placement->scale.x, shift);
    mk_vec3 point = options->origin_point;
    return mk_add(
        mk_v3((float)(point.x - shift[0]), (float)(point.y - shift[1]), (float)(point.z - shift[2])),
        options->origin_remainder);
}

bool mk_correct_placement(mk_job *job, mk_scene *scene, const mk_load_options *options, mk_quat rotation)
{
    const mk_vec3 zero = {0, 0, 0};
    if (options->height > 0 && options->scale != 0)
        return mk_bad_argument(job, NULL, "--scale and --height each set the size; give one");
    float scale = options->scale != 0 ? options->scale : 1;
    bool is_turned = !mk_equal(options->rotate_degrees, zero) || rotation.y != 0;
    if (scale == 1 && options->height == 0 && !is_turned && options->origin == MK_ORIGIN_KEEP)
        return true;
    mk_transform placement = {.rotation = rotation, .scale = {scale, scale, scale}};
    if (options->height > 0 && !scale_to_height(job, scene, options->height, &placement))
        return false;
    mk_vec3 origin = options->origin == MK_ORIGIN_POINT ? given_origin(scene, options, &placement) : zero;
    if (options->origin == MK_ORIGIN_CENTRE || options->origin == MK_ORIGIN_BASE) {
        mk_box box;
        if (!placed_bounds(job, scene, &placement, &box))
            return false;
        origin = mk_box_centre(box);
        if (options->origin == MK_ORIGIN_BASE && !mk_box_is_empty(box))
            origin.y = box.min.y;
    }
    placement.translation = mk_sub(zero, origin);
    return mk_scene_insert_root(job, scene, "Correction", placement);
}
