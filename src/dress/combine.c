// Many instances as one skinned mesh that moves exactly as they did. A rigid one is skinned to its node.
#include "base/warning.h"
#include "dress/dress.h"
#include "dress/morphs.h"
#include "eval/pose.h"

bool mk_has_vertex_track(const mk_scene *scene, uint32_t instance)
{
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (mk_find_vertex_track(scene->clips.items[i], instance))
            return true;
    return false;
}

static bool *find_apart(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    bool *apart = MK_NEW(job, pool, bool, (size_t)scene->instances.count + 1);
    mk_instance_changes *changes = MK_NEW(job, pool, mk_instance_changes, scene->instances.count);
    if (!apart || !changes)
        return NULL;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        mk_scene_clip_changes(scene, c, changes);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        apart[i] = changes[i].positions || changes[i].colors || changes[i].mesh || changes[i].visibility ||
                   scene->instances.items[i].unseen;
        if (apart[i])
            mk_warn_in(job, "mesh-not-combined", mk_instance_file(scene, i),
                       "'%.200s' is not moved by its skin alone, so it is not combined with the rest",
                       mk_instance_name(scene, i));
    }
    return apart;
}

// Any space would move the same. In the bind pose's, the mesh looks whole and its pieces can share joints.
static void choose_space(const mk_rig *rig, const mk_instance *instance, mk_piece *piece)
{
    mk_affine space = mk_affine_mul(&rig->bones[instance->node].frame, &instance->offset);
    const mk_skin *skin = instance->skin == MK_NONE ? NULL : &rig->scene->skins.items[instance->skin];
    for (uint32_t j = 0, widest = 0; skin && j < skin->joint_count; j++) {
        const mk_bone *bone = &rig->bones[skin->joints[j]];
        if (bone->subtree > widest)
            space = mk_affine_mul(&bone->frame, &skin->inverse_binds[j]);
        widest = MK_MAX(widest, bone->subtree);
    }
    float size = mk_affine_size(&space);
    mk_affine shrink = mk_affine_scaling(mk_v3(1 / size, 1 / size, 1 / size)),
              turn = mk_affine_mul(&shrink, &space);
    turn.translation = mk_v3(0, 0, 0);
    mk_affine for_normals = mk_affine_for_normals(&turn);
    bool keeps_angles =
        isnormal(size) && mk_affine_is_finite(&space) && mk_affine_near(&turn, &for_normals, 1e-3f);
    piece->space = keeps_angles ? space : MK_AFFINE_IDENTITY;
    piece->turn = keeps_angles ? turn : MK_AFFINE_IDENTITY;
    piece->mirrored = mk_affine_determinant(&piece->space) < 0;
}

typedef struct palette {
    MK_ARRAY(uint32_t) joints;
    MK_ARRAY(mk_affine) inverse_binds;
} palette;

// A bone that two pieces are bound to differently is listed twice.
static uint32_t joint_in(mk_joining *c, palette *p, uint32_t node, const mk_affine *inverse_bind,
                         const mk_piece *piece)
{
    mk_affine wanted = mk_affine_over(inverse_bind, &piece->space);
    float tolerance = 2e-5f * fmaxf(mk_affine_size(&wanted), mk_length(wanted.translation));
    for (uint32_t j = 0; j < p->joints.count; j++)
        if (p->joints.items[j] == node && mk_affine_near(&p->inverse_binds.items[j], &wanted, tolerance))
            return j;
    bool pushed =
        MK_PUSH(c->job, c->pool, &p->inverse_binds, wanted) && MK_PUSH(c->job, c->pool, &p->joints, node);
    return pushed ? p->joints.count - 1 : MK_NONE;
}

static bool add_weights(mk_joining *c, palette *p, const mk_piece *piece)
{
    const mk_instance *instance = &c->scene->instances.items[piece->instance];
    mk_skin skin = instance->skin == MK_NONE ? (mk_skin){0} : c->scene->skins.items[instance->skin];
    uint32_t *joints = MK_NEW(c->job, c->pool, uint32_t, skin.joint_count), rigid = MK_NONE;
    if (!joints)
        return false;
    for (uint32_t j = 0; j < skin.joint_count; j++)
        if ((joints[j] = joint_in(c, p, skin.joints[j], &skin.inverse_binds[j], piece)) == MK_NONE)
            return false;
    uint32_t *starts = c->mesh->influence_starts + piece->first_vertex;
    for (uint32_t v = 0; v < piece->mesh->vertex_count; v++) {
        uint32_t count = 0;
        const mk_influence *weights = skin.joint_count ? mk_mesh_influences(piece->mesh, v, &count) : NULL;
        mk_influence *out = c->mesh->influences + starts[v];
        for (uint32_t i = 0; i < count; i++)
            out[i] = (mk_influence){joints[weights[i].joint], weights[i].weight};
        if (count == 0 && rigid == MK_NONE &&
            (rigid = joint_in(c, p, instance->node, &instance->offset, piece)) == MK_NONE)
            return false;
        if (count == 0)
            out[count++] = (mk_influence){rigid, 1};
        starts[v + 1] = starts[v] + count;
        if (piece->mesh->dual_quaternion_shares && skin.joint_count)
            c->mesh->dual_quaternion_shares[piece->first_vertex + v] = piece->mesh->dual_quaternion_shares[v];
    }
    return true;
}

static bool combine_skins(mk_joining *c)
{
    mk_mesh *mesh = c->mesh;
    size_t capacity = mesh->vertex_count;
    bool dual = false;
    for (const mk_piece *piece = c->pieces; piece < c->pieces + c->piece_count; piece++) {
        capacity +=
            piece->mesh->influence_starts ? piece->mesh->influence_starts[piece->mesh->vertex_count] : 0;
        dual |= piece->mesh->dual_quaternion_shares != NULL;
    }
    if (capacity > UINT32_MAX)
        return mk_fail(c->job, MK_ERROR_LIMIT, "there are too many weights for one mesh");
    mesh->influence_starts = MK_NEW(c->job, &mesh->shared.pool, uint32_t, (size_t)mesh->vertex_count + 1);
    mesh->influences = MK_NEW(c->job, &mesh->shared.pool, mk_influence, capacity);
    mesh->dual_quaternion_shares =
        dual ? MK_NEW(c->job, &mesh->shared.pool, float, mesh->vertex_count) : NULL;
    if (!mesh->influence_starts || !mesh->influences || (dual && !mesh->dual_quaternion_shares))
        return false;
    palette p = {0};
    for (uint32_t i = 0; i < c->piece_count; i++)
        if (!add_weights(c, &p, &c->pieces[i]))
            return false;
    mk_skin skin = {mesh->name, p.joints.count, p.joints.items, p.inverse_binds.items};
    c->scene->instances.items[c->instance].skin = mk_scene_push_skin(c->job, c->scene, &skin);
    return c->scene->instances.items[c->instance].skin != MK_NONE;
}

static bool list_pieces(mk_joining *c, const bool *apart, double *vertex_count)
{
    const mk_scene *scene = c->scene;
    mk_rig rig;
    c->pieces = MK_NEW(c->job, c->pool, mk_piece, scene->instances.count);
    if (!c->pieces || !mk_rig_init(c->job, c->pool, &rig, scene, scene->nodes.count, scene->instances.count))
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        if (apart[i])
            continue;
        mk_piece *piece = &c->pieces[c->piece_count++];
        *piece = (mk_piece){
            .instance = i, .mesh = mk_instance_mesh(scene, i), .first_vertex = (uint32_t)*vertex_count};
        choose_space(&rig, &scene->instances.items[i], piece);
        *vertex_count += piece->mesh->vertex_count;
        if (!mk_within_limit(c->job, MK_LIMIT_VERTICES, *vertex_count))
            return false;
    }
    return true;
}

static bool combine(mk_joining *c)
{
    mk_scene *scene = c->scene;
    bool *apart = find_apart(c->job, c->pool, scene);
    double vertex_count = 0;
    if (!apart || !list_pieces(c, apart, &vertex_count))
        return false;
    if (vertex_count == 0)
        return true;
    c->mesh = mk_mesh_begin(c->job, "Combined");
    uint32_t mesh = mk_scene_push_mesh(c->job, scene, c->mesh);
    uint32_t node = mk_scene_push_node(c->job, scene, "Combined", MK_NONE, mk_transform_identity());
    if (mesh == MK_NONE || node == MK_NONE ||
        (c->instance = mk_scene_push_instance(c->job, scene, node, mesh)) == MK_NONE)
        return false;
    c->mesh->vertex_count = (uint32_t)vertex_count;
    apart[c->instance] = true;
    return mk_join_vertices(c) && mk_join_draws(c) && combine_skins(c) && mk_join_morphs(c) &&
           mk_mesh_finish(c->job, c->mesh) && mk_scene_keep_instances(c->job, scene, apart) &&
           mk_scene_drop_unused(c->job, scene);
}

bool mk_combine(mk_job *job, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    bool combined = combine(&(mk_joining){.job = job, .pool = &pool, .scene = scene});
    mk_pool_free(&pool);
    return combined;
}
