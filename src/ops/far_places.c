// A translation above the whole scene would come too late: the large numbers below it would have been rounded
// as they were multiplied. So they are cancelled where they stand. Each node whose origin is left far away
// has it moved to the model, by a *shift* in its own space that its children and meshes take back. Nodes keep
// their axes and meshes their shapes. A node that moves or is a joint keeps its origin, which is its pivot.
#include "ops/far_places.h"

#include "math/wide.h"
#include "scene/far.h"

typedef struct matrix {
    mk_wide x, y, z, translation;
} matrix;

typedef struct place {
    matrix local, world;
    bool is_pinned;
    mk_wide shift;
} place;

static mk_wide cross(mk_wide a, mk_wide b)
{
    return (mk_wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static mk_wide combine(mk_wide start, const matrix *m, mk_wide p)
{
    return mk_wide_add_scaled(mk_wide_add_scaled(mk_wide_add_scaled(start, m->x, p.x), m->y, p.y), m->z, p.z);
}

static mk_wide apply(const matrix *m, mk_wide p)
{
    return combine(m->translation, m, p);
}

// Dividing by the quaternion's length in double makes quarter turns exact.
static mk_wide rotate(mk_quat q, mk_wide p)
{
    mk_wide axis = {q.x, q.y, q.z}, across = cross(axis, p);
    double scale = 2 / (mk_wide_dot(axis, axis) + (double)q.w * q.w);
    return mk_wide_add_scaled(mk_wide_add_scaled(p, across, scale * q.w), cross(axis, across), scale);
}

static matrix widen_matrix(const mk_affine *m)
{
    return (matrix){mk_widen(m->x), mk_widen(m->y), mk_widen(m->z), mk_widen(m->translation)};
}

static matrix local_matrix(const mk_node *node)
{
    mk_transform unturned = node->rest;
    unturned.rotation = MK_QUAT_IDENTITY;
    mk_affine m = mk_affine_from_transform(&unturned);
    mk_quat q = node->rest.rotation;
    return (matrix){rotate(q, mk_widen(m.x)), rotate(q, mk_widen(m.y)), rotate(q, mk_widen(m.z)),
                    mk_wide_add_scaled(mk_widen(m.translation), mk_widen(node->remainder), 1)};
}

// Every node is taken to inherit its parent's matrix.
static place *find_places(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    place *places = MK_NEW(job, pool, place, scene->nodes.count);
    for (uint32_t i = 0; places && i < scene->nodes.count; i++) {
        const mk_node *node = &scene->nodes.items[i];
        matrix local = places[i].local = places[i].world = local_matrix(node);
        if (node->parent == MK_NONE)
            continue;
        const matrix *above = &places[node->parent].world;
        const mk_wide zero = {0};
        places[i].world = (matrix){combine(zero, above, local.x), combine(zero, above, local.y),
                                   combine(zero, above, local.z), apply(above, local.translation)};
    }
    return places;
}

// A point of an instance's mesh in world space. A skin's first joint stands for all of them.
static mk_wide world_point(const mk_scene *scene, const place *places, uint32_t index, mk_vec3 position)
{
    const mk_instance *instance = &scene->instances.items[index];
    const mk_skin *skin = instance->skin == MK_NONE ? NULL : &scene->skins.items[instance->skin];
    bool is_skinned = skin && skin->joint_count > 0;
    matrix offset = widen_matrix(is_skinned ? &skin->inverse_binds[0] : &instance->offset);
    mk_wide own = mk_wide_add_scaled(mk_widen(position), mk_widen(mk_instance_mesh(scene, index)->anchor), 1);
    return apply(&places[is_skinned ? skin->joints[0] : instance->node].world, apply(&offset, own));
}

static bool inherits_otherwise(const mk_scene *scene, const mk_node *node)
{
    if (node->parent == MK_NONE || node->inheritance == MK_INHERIT_MATRIX)
        return false;
    mk_vec3 scale = scene->nodes.items[node->parent].rest.scale;
    return scale.x != scale.y || scale.x != scale.z ||
           (node->inheritance == MK_INHERIT_NO_SCALE && scale.x != 1);
}

static void pin_nodes(const mk_scene *scene, place *places)
{
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        places[i].is_pinned = inherits_otherwise(scene, &scene->nodes.items[i]);
    for (uint32_t s = 0; s < scene->skins.count; s++)
        for (uint32_t j = 0; j < scene->skins.items[s].joint_count; j++)
            places[scene->skins.items[s].joints[j]].is_pinned = true;
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t i = 0; i < clip->gimbals.count; i++)
            places[clip->gimbals.items[i].node].is_pinned = true;
        for (uint32_t i = 0; i < clip->tracks.count; i++)
            if (clip->tracks.items[i].channel <= MK_CHANNEL_SHEAR)
                places[clip->tracks.items[i].target].is_pinned = true;
    }
}

// The origin in the node's own space, unless the node is near it already.
static mk_wide find_shift(const place *node, mk_wide origin)
{
    const matrix *m = &node->world;
    mk_wide gap = mk_wide_add_scaled(origin, m->translation, -1);
    double volume = mk_wide_dot(m->x, cross(m->y, m->z));
    if (node->is_pinned || mk_wide_dot(gap, gap) < mk_wide_dot(origin, origin) / 256 ||
        !(fabs(volume) > 1e-30))
        return (mk_wide){0};
    return (mk_wide){mk_wide_dot(gap, cross(m->y, m->z)) / volume,
                     mk_wide_dot(gap, cross(m->z, m->x)) / volume,
                     mk_wide_dot(gap, cross(m->x, m->y)) / volume};
}

static mk_wide shift_above(const mk_scene *scene, const place *places, uint32_t node)
{
    uint32_t parent = scene->nodes.items[node].parent;
    const double *origin = scene->far_origin;
    return parent == MK_NONE ? (mk_wide){origin[0], origin[1], origin[2]} : places[parent].shift;
}

static bool shift_keys(mk_job *job, mk_clip *clip, mk_track *track, mk_wide shift)
{
    const double parts[] = {shift.x, shift.y, shift.z};
    size_t width = track->curve.width, count = width * track->curve.key_count;
    size_t first = track->component == MK_WHOLE ? 0 : track->component - MK_X;
    float *values = MK_NEW_RAW(job, &clip->shared.pool, float, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = (float)(track->curve.values[i] - parts[first + i % width]);
    track->curve.values = values;
    return values != NULL;
}

static mk_clip *shifted_clip(mk_job *job, const mk_scene *scene, const place *places, const mk_clip *source)
{
    mk_clip *clip = mk_clip_derive(job, source);
    for (uint32_t i = 0; clip && i < clip->gimbals.count; i++) {
        mk_gimbal *gimbal = &clip->gimbals.items[i];
        mk_vec3 *translation = &gimbal->parts[MK_GIMBAL_TRANSLATION];
        *translation = mk_narrow(
            mk_wide_add_scaled(mk_widen(*translation), shift_above(scene, places, gimbal->node), -1));
    }
    for (uint32_t i = 0; clip && i < clip->tracks.count; i++) {
        mk_track *track = &clip->tracks.items[i];
        bool of_gimbal = track->channel == MK_CHANNEL_GIMBAL && track->element == MK_GIMBAL_TRANSLATION;
        if ((!of_gimbal && track->channel != MK_CHANNEL_TRANSLATION) ||
            (clip->layers.count > 0 && clip->layers.items[track->layer].mode == MK_LAYER_ADD))
            continue;
        uint32_t node = of_gimbal ? clip->gimbals.items[track->target].node : track->target;
        if (!shift_keys(job, clip, track, shift_above(scene, places, node)))
            break;
    }
    return mk_clip_finished(job, clip);
}

// Positions that were floats in the file are exact, but would be rounded again by any rotation.
static mk_mesh *anchored_mesh(mk_job *job, const mk_mesh *mesh)
{
    mk_mesh *anchored = mk_mesh_derive(job, mesh);
    mk_vec3 *positions =
        anchored ? MK_NEW_RAW(job, &anchored->shared.pool, mk_vec3, mesh->vertex_count) : NULL;
    if (positions) {
        anchored->anchor = mesh->positions[0];
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            positions[v] = mk_sub(mesh->positions[v], anchored->anchor);
        anchored->positions = positions;
    }
    return mk_mesh_finished(job, anchored);
}

static bool anchor_meshes(mk_job *job, mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const mk_mesh *mesh = scene->meshes.items[i];
        if (mesh->vertex_count > 0 && mk_is_far(mesh->positions[0]) && !mesh->influence_starts &&
            !mk_is_far(mesh->anchor) && !mk_scene_replace_mesh(scene, i, anchored_mesh(job, mesh)))
            return false;
    }
    return true;
}

static void shift_nodes_and_instances(mk_scene *scene, const place *places)
{
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        mk_node *node = &scene->nodes.items[i];
        mk_wide moved = apply(&places[i].local, places[i].shift);
        node->rest.translation = mk_narrow(mk_wide_add_scaled(moved, shift_above(scene, places, i), -1));
        node->remainder = mk_v3(0, 0, 0);
    }
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_instance *instance = &scene->instances.items[i];
        matrix offset = widen_matrix(&instance->offset);
        mk_wide anchor = apply(&offset, mk_widen(mk_instance_mesh(scene, i)->anchor));
        instance->offset.translation =
            mk_narrow(mk_wide_add_scaled(anchor, places[instance->node].shift, -1));
    }
    // Nothing else holds these meshes yet.
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        ((mk_mesh *)scene->meshes.items[i])->anchor = mk_v3(0, 0, 0);
}

// Zero if the scene is near already.
static mk_wide choose_origin(const mk_scene *scene, const place *places)
{
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        if (mesh->vertex_count == 0)
            continue;
        mk_vec3 first = mk_narrow(world_point(scene, places, i, mesh->positions[0]));
        return mk_is_far(first) ? mk_widen(first) : (mk_wide){0};
    }
    return (mk_wide){0};
}

static bool has_anchors(const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        if (mk_is_far(scene->meshes.items[i]->anchor))
            return true;
    return false;
}

static bool has_vertex_tracks(const mk_scene *scene, bool only_final)
{
    for (uint32_t c = 0; c < scene->clips.count; c++)
        for (uint32_t i = 0; i < scene->clips.items[c]->vertex_tracks.count; i++)
            if (!only_final || scene->clips.items[c]->vertex_tracks.items[i].final)
                return true;
    return false;
}

static bool shift_scene(mk_job *job, mk_scene *scene, place *places)
{
    // Final frames bypass the nodes, and so cannot follow.
    mk_wide origin = has_vertex_tracks(scene, true) ? (mk_wide){0} : choose_origin(scene, places);
    if (mk_wide_dot(origin, origin) == 0 && !has_anchors(scene))
        return true;
    memcpy(scene->far_origin, &origin, sizeof origin);
    pin_nodes(scene, places);
    for (uint32_t i = 0; mk_wide_dot(origin, origin) > 0 && i < scene->nodes.count; i++)
        places[i].shift = find_shift(&places[i], origin);
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (!mk_scene_replace_clip(scene, i, shifted_clip(job, scene, places, scene->clips.items[i])))
            return false;
    if (!has_vertex_tracks(scene, false) && !anchor_meshes(job, scene))
        return false;
    shift_nodes_and_instances(scene, places);
    return true;
}

bool mk_bring_near(mk_job *job, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    place *places = find_places(job, &pool, scene);
    bool done = places && shift_scene(job, scene, places);
    mk_pool_free(&pool);
    return done;
}

void mk_turn_far_origin(const mk_scene *scene, mk_quat rotation, double scale, double turned[3])
{
    const double *origin = scene->far_origin;
    mk_wide result =
        mk_wide_add_scaled((mk_wide){0}, rotate(rotation, (mk_wide){origin[0], origin[1], origin[2]}), scale);
    memcpy(turned, &result, sizeof result);
}

bool mk_share_far_origin(mk_job *job, const mk_scene *scene, mk_scene *other)
{
    const double *ours = scene->far_origin, *theirs = other->far_origin;
    mk_transform gap = mk_transform_identity();
    gap.translation = mk_narrow((mk_wide){theirs[0] - ours[0], theirs[1] - ours[1], theirs[2] - ours[2]});
    return mk_equal(gap.translation, mk_v3(0, 0, 0)) || mk_scene_insert_root(job, other, "Place", gap);
}

// The largest of the numbers that place an instance, in world units.
static double reach_of(const mk_scene *scene, const place *places, uint32_t instance, mk_wide centre)
{
    const mk_instance *placed = &scene->instances.items[instance];
    mk_wide from_node = mk_wide_add_scaled(centre, places[placed->node].world.translation, -1);
    mk_wide from_zero = mk_wide_add_scaled(centre, world_point(scene, places, instance, mk_v3(0, 0, 0)), -1);
    return sqrt(fmax(fmax(mk_wide_dot(centre, centre), mk_wide_dot(from_zero, from_zero)),
                     placed->skin == MK_NONE ? mk_wide_dot(from_node, from_node) : 0));
}

bool mk_warn_of_far_places(mk_job *job, const mk_scene *scene, bool was_brought_near)
{
    mk_pool pool = mk_pool_make(job);
    const place *places = find_places(job, &pool, scene);
    mk_box bounds = mk_box_empty();
    double reach = 0;
    for (uint32_t i = 0; places && i < scene->instances.count; i++) {
        mk_box box = mk_instance_mesh(scene, i)->bounds;
        if (mk_box_is_empty(box))
            continue;
        mk_wide low = world_point(scene, places, i, box.min);
        bounds = mk_box_include(mk_box_include(bounds, mk_narrow(low)),
                                mk_narrow(world_point(scene, places, i, box.max)));
        reach = fmax(reach, reach_of(scene, places, i, low));
    }
    mk_pool_free(&pool);
    double rounding = reach * FLT_EPSILON / 2;
    if (reach >= MK_FAR && rounding > 1e-4 * mk_box_diagonal(bounds))
        mk_warn(job, "precision-lost",
                "the model lies %.3g m from its origin, so rounding moves it by up to %.2g m; %s", reach,
                rounding,
                was_brought_near
                    ? "export it nearer, as skins, caches and pivots cannot be moved exactly"
                    : "--origin centre brings it near first, if it has no garments, borrowed clips or cache");
    return !mk_job_failed(job);
}
