#include "dress/transfer.h"

#include "dress/facet_tree.h"

#include <string.h>

enum {
    MAX_WEIGHTS = 8, // for each vertex, and from each corner of the body's triangle
};

// The body in one pose.
typedef struct form {
    mk_rig rig;
    mk_facet_tree surface;
    const mk_vertex_buffers *posed;
    uint32_t weights_per_vertex;
} form;

static bool make_form(mk_job *job, mk_pool *pool, const mk_wearer *wearer, bool at_rest, form *f)
{
    const mk_scene *scene = wearer->scene;
    if (!mk_rig_init(job, pool, &f->rig, scene, scene->nodes.count, wearer->body_instances))
        return false;
    if (at_rest)
        mk_rig_use_rest(&f->rig);
    if (!(f->posed = mk_pose_vertices(job, pool, &f->rig)))
        return false;
    f->weights_per_vertex = 4;
    for (uint32_t i = 0; i < wearer->body_instances; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        f->weights_per_vertex = MK_MIN(MAX_WEIGHTS, MK_MAX(f->weights_per_vertex, mesh->max_influences));
        for (uint32_t s = 0; s < mesh->submesh_count; s++)
            if (!mk_facet_tree_add(job, pool, &f->surface, scene, i, s, f->posed[i].positions))
                return false;
    }
    if (f->surface.facets.count == 0)
        return mk_bad_input(
            job,
            "it has no skin, and the model has no surface to take weights from; --attach hangs it on a bone");
    return mk_facet_tree_finish(job, pool, &f->surface);
}

static float mean_gap(const form *f, uint32_t instance)
{
    uint32_t count = mk_instance_mesh(f->rig.scene, instance)->vertex_count, samples = MK_MIN(count, 256);
    float sum = 0;
    for (uint32_t i = 0; i < samples; i++)
        sum += mk_facet_tree_nearest(&f->surface, f->posed[instance].positions[(uint64_t)i * count / samples])
                   .distance;
    return sum / (float)MK_MAX(samples, 1);
}

// Weights by node, heaviest first.
typedef struct blend {
    mk_influence items[3 * MAX_WEIGHTS];
    uint32_t count;
} blend;

static void add_weight(blend *b, uint32_t node, float weight)
{
    uint32_t at = 0;
    while (at < b->count && b->items[at].joint != node)
        at++;
    if (at == b->count)
        b->items[b->count++] = (mk_influence){node, 0};
    mk_influence raised = {node, b->items[at].weight + weight};
    for (; at > 0 && b->items[at - 1].weight < raised.weight; at--)
        b->items[at] = b->items[at - 1];
    b->items[at] = raised;
}

static blend weights_at(const mk_scene *scene, mk_contact contact)
{
    blend b = {0};
    for (unsigned k = 0; contact.facet && k < 3; k++) {
        float share = mk_axis(contact.shares, k);
        const mk_instance *instance = &scene->instances.items[contact.facet->instance];
        const mk_mesh *mesh = scene->meshes.items[instance->mesh];
        uint32_t count = 0;
        const mk_influence *weights =
            mk_mesh_influences(mesh, mesh->indices[contact.facet->first_index + k], &count);
        if (share < 1e-4f)
            continue;
        if (instance->skin == MK_NONE || count == 0)
            add_weight(&b, instance->node, share);
        for (uint32_t i = 0; instance->skin != MK_NONE && i < MK_MIN(count, MAX_WEIGHTS); i++)
            add_weight(&b, scene->skins.items[instance->skin].joints[weights[i].joint],
                       share * weights[i].weight);
    }
    return b;
}

// A skin in the making, with only the joints that have come up.
typedef struct new_skin {
    uint32_t *joint_of_node, *joints;
    mk_affine *inverse_binds;
    uint32_t count;
    mk_affine mesh_to_world;
} new_skin;

static uint32_t joint_for(new_skin *skin, const mk_rig *rig, uint32_t node)
{
    if (skin->joint_of_node[node] == MK_NONE) {
        skin->joints[skin->count] = node;
        skin->inverse_binds[skin->count] = mk_affine_within(&rig->bones[node].frame, &skin->mesh_to_world);
        skin->joint_of_node[node] = skin->count++;
    }
    return skin->joint_of_node[node];
}

static bool weigh_mesh(mk_job *job, const form *f, uint32_t instance, mk_mesh *mesh, new_skin *skin)
{
    mk_pool *pool = &mesh->shared.pool;
    mesh->dual_quaternion_shares = NULL;
    mesh->influence_starts = MK_NEW(job, pool, uint32_t, (size_t)mesh->vertex_count + 1);
    mesh->influences = MK_NEW(job, pool, mk_influence, (size_t)mesh->vertex_count * f->weights_per_vertex);
    if (!mesh->influence_starts || !mesh->influences)
        return false;
    for (uint32_t v = 0, written = 0; v < mesh->vertex_count; v++) {
        if (v % 4096 == 0 && !mk_progress(job, "weighting", (double)v / mesh->vertex_count))
            return false;
        blend b =
            weights_at(f->rig.scene, mk_facet_tree_nearest(&f->surface, f->posed[instance].positions[v]));
        b.count = MK_MIN(b.count, f->weights_per_vertex);
        float total = 0;
        for (uint32_t i = 0; i < b.count; i++)
            total += b.items[i].weight;
        for (uint32_t i = 0; i < b.count; i++)
            mesh->influences[written++] =
                (mk_influence){joint_for(skin, &f->rig, b.items[i].joint), b.items[i].weight / total};
        mesh->influence_starts[v + 1] = written;
    }
    return mk_mesh_finish(job, mesh);
}

static bool weigh_instance(mk_job *job, mk_pool *pool, mk_scene *scene, const form *f, uint32_t index)
{
    mk_instance *instance = &scene->instances.items[index];
    new_skin skin = {.joint_of_node = MK_NEW(job, pool, uint32_t, f->rig.count),
                     .joints = MK_NEW(job, pool, uint32_t, f->rig.count),
                     .inverse_binds = MK_NEW(job, pool, mk_affine, f->rig.count),
                     .mesh_to_world = mk_affine_mul(&f->rig.bones[instance->node].frame, &instance->offset)};
    if (!skin.joint_of_node || !skin.joints || !skin.inverse_binds)
        return false;
    memset(skin.joint_of_node, 0xff, f->rig.count * sizeof *skin.joint_of_node);
    mk_mesh *mesh = mk_mesh_derive(job, mk_instance_mesh(scene, index));
    uint32_t pushed = mk_scene_push_mesh(job, scene, mesh);
    if (pushed == MK_NONE || !weigh_mesh(job, f, index, mesh, &skin))
        return false;
    instance->mesh = pushed;
    if (skin.count == 0)
        return true;
    instance->skin =
        mk_scene_push_skin(job, scene, &(mk_skin){mesh->name, skin.count, skin.joints, skin.inverse_binds});
    return instance->skin != MK_NONE;
}

bool mk_transfer_weights(mk_job *job, mk_pool *pool, const mk_wearer *wearer, const bool *flagged)
{
    // It was modelled around the body either as that was bound or as its file shows it.
    form bound = {0}, shown = {0};
    if (!make_form(job, pool, wearer, false, &bound) || !make_form(job, pool, wearer, true, &shown))
        return false;
    for (uint32_t i = 0; i < wearer->scene->instances.count; i++) {
        if (!flagged[i])
            continue;
        float bound_gap = mean_gap(&bound, i), shown_gap = mean_gap(&shown, i),
              gap = fminf(bound_gap, shown_gap);
        const char *name = mk_instance_name(wearer->scene, i);
        if (gap > 0.1f * mk_box_diagonal(shown.surface.bounds))
            mk_warn(job, "placement-doubtful",
                    "'%.200s' has no skin and lies about %.3g m from the body that it takes weights from; "
                    "check its units, or use --attach",
                    name, gap);
        else
            mk_warn(job, "weights-transferred",
                    "'%.200s' has no skin, so it takes weights from the nearest surface of the body", name);
        if (!weigh_instance(job, pool, wearer->scene, bound_gap < shown_gap ? &bound : &shown, i))
            return false;
    }
    return true;
}
