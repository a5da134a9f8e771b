#include "dress/soles.h"

enum {
    DIRECTIONS = 128, // in each of which a foot's outermost vertex is kept
    PIECES = 6,       // the shin, the foot and the toes of each leg, which turn apart
};

typedef struct outermost {
    float reach[PIECES][DIRECTIONS];
    uint32_t vertices[PIECES][DIRECTIONS];
} outermost;

static uint32_t piece_of(const mk_rig *rig, const mk_body *body, uint32_t bone)
{
    for (uint32_t side = 0; side < 2; side++) {
        const mk_limb *leg = &body->legs[side];
        const uint32_t tops[] = {leg->digit, leg->end, leg->lower};
        for (uint32_t i = 0; i < MK_COUNT(tops); i++)
            if (bone == tops[i] || mk_is_below(rig, bone, tops[i]))
                return 3 * side + i;
    }
    return MK_NONE;
}

// The range of a vertex's influences; empty if it follows the instance's node.
static const mk_influence *influences_of(const mk_scene *scene, mk_sole_point point, const mk_influence **end)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, point.instance);
    *end = NULL;
    if (scene->instances.items[point.instance].skin == MK_NONE || !mesh->influence_starts)
        return NULL;
    *end = mesh->influences + mesh->influence_starts[point.vertex + 1];
    return mesh->influences + mesh->influence_starts[point.vertex];
}

static uint32_t main_bone(const mk_scene *scene, mk_sole_point point)
{
    const mk_instance *instance = &scene->instances.items[point.instance];
    uint32_t bone = instance->node;
    float most = 0;
    for (const mk_influence *end, *i = influences_of(scene, point, &end); i != end; i++)
        if (i->weight > most) {
            most = i->weight;
            bone = scene->skins.items[instance->skin].joints[i->joint];
        }
    return bone;
}

// Spread evenly over the sphere, along a spiral of golden angles.
static mk_vec3 direction_at(uint32_t index)
{
    float y = 1 - (2 * (float)index + 1) / DIRECTIONS, radius = sqrtf(1 - y * y);
    float angle = 2.39996323f * (float)index;
    return mk_v3(radius * mk_cosf(angle), y, radius * mk_sinf(angle));
}

static void find_outermost(const mk_rig *rig, const mk_body *body, uint32_t instance, outermost *found)
{
    const mk_mesh *mesh = mk_instance_mesh(rig->scene, instance);
    mk_vec3 directions[DIRECTIONS];
    for (uint32_t k = 0; k < DIRECTIONS; k++)
        directions[k] = direction_at(k);
    memset(found->vertices, 0xff, sizeof found->vertices);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t piece = piece_of(rig, body, main_bone(rig->scene, (mk_sole_point){instance, v}));
        for (uint32_t k = 0; piece != MK_NONE && k < DIRECTIONS; k++) {
            float reach = mk_dot(mesh->positions[v], directions[k]);
            if (found->vertices[piece][k] == MK_NONE || reach > found->reach[piece][k]) {
                found->reach[piece][k] = reach;
                found->vertices[piece][k] = v;
            }
        }
    }
}

bool mk_find_soles(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_body *body, mk_soles *soles)
{
    *soles = (mk_soles){.scene = rig->scene};
    outermost found;
    for (uint32_t i = 0; i < rig->scene->instances.count; i++) {
        find_outermost(rig, body, i, &found);
        for (uint32_t piece = 0; piece < PIECES; piece++)
            for (uint32_t k = 0; k < DIRECTIONS; k++) {
                const uint32_t *vertices = found.vertices[piece];
                uint32_t first = 0;
                while (vertices[first] != vertices[k])
                    first++;
                if (first == k && vertices[k] != MK_NONE &&
                    !MK_PUSH(job, pool, &soles->points, (mk_sole_point){i, vertices[k]}))
                    return false;
            }
    }
    return true;
}

static mk_vec3 place_of(const mk_scene *scene, mk_sole_point point, const mk_affine *worlds)
{
    const mk_instance *instance = &scene->instances.items[point.instance];
    mk_vec3 position = mk_instance_mesh(scene, point.instance)->positions[point.vertex], sum = {0, 0, 0};
    const mk_influence *end, *i = influences_of(scene, point, &end);
    if (i == end)
        return mk_affine_point(&worlds[instance->node], mk_affine_point(&instance->offset, position));
    for (const mk_skin *skin = &scene->skins.items[instance->skin]; i != end; i++) {
        mk_vec3 in_joint = mk_affine_point(&skin->inverse_binds[i->joint], position);
        sum = mk_add_scaled(sum, mk_affine_point(&worlds[skin->joints[i->joint]], in_joint), i->weight);
    }
    return sum;
}

float mk_sole_height(const mk_soles *soles, const mk_affine *worlds, mk_vec3 up)
{
    float lowest = FLT_MAX;
    for (uint32_t k = 0; k < soles->points.count; k++)
        lowest = fminf(lowest, mk_dot(place_of(soles->scene, soles->points.items[k], worlds), up));
    return lowest;
}
