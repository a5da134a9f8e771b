#include "dress/outline.h"

enum {
    DIRECTIONS = 128 // in each of which a piece's outermost vertex is kept
};

static const float most_stretch = 1.5f; // of a piece, by the other bones that pull at it

typedef struct outermost {
    uint32_t instance; // that the rest is about
    float reach[DIRECTIONS];
    uint32_t vertices[DIRECTIONS];
} outermost;

typedef struct outliner {
    mk_job *job;
    mk_pool *pool;
    mk_outline *outline;
    const mk_affine *frames;
    mk_vec3 directions[DIRECTIONS];
    outermost **found; // for each bone
    uint32_t *bones;   // those met in the instance at hand
} outliner;

// The range of a vertex's influences; empty if it follows the instance's node.
static const mk_influence *influences_of(const mk_scene *scene, uint32_t instance, uint32_t vertex,
                                         const mk_influence **end)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    *end = NULL;
    if (scene->instances.items[instance].skin == MK_NONE || !mesh->influence_starts)
        return NULL;
    *end = mesh->influences + mesh->influence_starts[vertex + 1];
    return mesh->influences + mesh->influence_starts[vertex];
}

static uint32_t main_bone(const mk_scene *scene, uint32_t index, uint32_t vertex)
{
    const mk_instance *instance = &scene->instances.items[index];
    uint32_t bone = instance->node;
    float most = 0;
    for (const mk_influence *end, *i = influences_of(scene, index, vertex, &end); i != end; i++)
        if (i->weight > most) {
            most = i->weight;
            bone = scene->skins.items[instance->skin].joints[i->joint];
        }
    return bone;
}

static mk_vec3 place_of(const mk_outline *outline, const mk_outline_piece *piece, uint32_t k,
                        const mk_affine *worlds)
{
    const mk_scene *scene = outline->scene;
    const mk_instance *instance = &scene->instances.items[piece->instance];
    uint32_t vertex = outline->vertices.items[piece->first + k];
    mk_vec3 position = mk_instance_mesh(scene, piece->instance)->positions[vertex], sum = {0, 0, 0};
    const mk_influence *end, *i = influences_of(scene, piece->instance, vertex, &end);
    if (i == end)
        return mk_affine_point(&worlds[instance->node], mk_affine_point(&instance->offset, position));
    for (const mk_skin *skin = &scene->skins.items[instance->skin]; i != end; i++) {
        mk_vec3 in_joint = mk_affine_point(&skin->inverse_binds[i->joint], position);
        sum = mk_add_scaled(sum, mk_affine_point(&worlds[skin->joints[i->joint]], in_joint), i->weight);
    }
    return sum;
}

// Spread evenly over the sphere, along a spiral of golden angles.
static mk_vec3 direction_at(uint32_t index)
{
    float y = 1 - (2 * (float)index + 1) / DIRECTIONS, radius = sqrtf(1 - y * y);
    float angle = 2.39996323f * (float)index;
    return mk_v3(radius * mk_cosf(angle), y, radius * mk_sinf(angle));
}

static bool add_piece(const outliner *o, uint32_t bone)
{
    mk_outline *outline = o->outline;
    const uint32_t *vertices = o->found[bone]->vertices;
    mk_outline_piece piece = {o->found[bone]->instance, bone, .first = outline->vertices.count};
    for (uint32_t k = 0; k < DIRECTIONS; k++) {
        uint32_t first = 0;
        while (vertices[first] != vertices[k])
            first++;
        if (first < k)
            continue;
        if (!MK_PUSH(o->job, o->pool, &outline->vertices, vertices[k]))
            return false;
        piece.span = fmaxf(piece.span, mk_distance(place_of(outline, &piece, 0, o->frames),
                                                   place_of(outline, &piece, piece.count, o->frames)));
        piece.count++;
    }
    piece.span *= most_stretch / mk_length(o->frames[bone].x);
    return MK_PUSH(o->job, o->pool, &outline->pieces, piece);
}

static bool add_instance(outliner *o, uint32_t instance)
{
    const mk_mesh *mesh = mk_instance_mesh(o->outline->scene, instance);
    uint32_t count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t bone = main_bone(o->outline->scene, instance, v);
        if (!o->outline->regions[bone])
            continue;
        bool is_first = !o->found[bone] || o->found[bone]->instance != instance;
        if (!o->found[bone] && !(o->found[bone] = MK_NEW(o->job, o->pool, outermost, 1)))
            return false;
        outermost *found = o->found[bone];
        found->instance = instance;
        if (is_first)
            o->bones[count++] = bone;
        for (uint32_t k = 0; k < DIRECTIONS; k++) {
            float reach = mk_dot(mesh->positions[v], o->directions[k]);
            if (is_first || reach > found->reach[k]) {
                found->reach[k] = reach;
                found->vertices[k] = v;
            }
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (!add_piece(o, o->bones[i]))
            return false;
    return true;
}

bool mk_find_outline(mk_job *job, mk_pool *pool, const mk_rig *rig, uint8_t *regions, mk_outline *outline)
{
    *outline = (mk_outline){.scene = rig->scene};
    outline->regions = regions;
    outliner o = {job,
                  pool,
                  outline,
                  .frames = mk_rig_frames(job, pool, rig),
                  .found = MK_NEW(job, pool, outermost *, rig->count),
                  .bones = MK_NEW(job, pool, uint32_t, rig->count)};
    for (uint32_t k = 0; k < DIRECTIONS; k++)
        o.directions[k] = direction_at(k);
    bool found = regions && o.frames && o.found && o.bones;
    for (uint32_t i = 0; found && i < rig->scene->instances.count; i++)
        found = add_instance(&o, i);
    return found;
}

float mk_outline_height(const mk_outline *outline, unsigned regions, const mk_affine *worlds, mk_vec3 up)
{
    // The first vertices give a height that most pieces are wholly above.
    float lowest = FLT_MAX;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < outline->pieces.count; i++) {
            const mk_outline_piece *piece = &outline->pieces.items[i];
            if (!(outline->regions[piece->bone] & regions))
                continue;
            float first = mk_dot(place_of(outline, piece, 0, worlds), up);
            lowest = fminf(lowest, first);
            if (pass == 1 && first - piece->span * mk_length(worlds[piece->bone].x) < lowest)
                for (uint32_t k = 1; k < piece->count; k++)
                    lowest = fminf(lowest, mk_dot(place_of(outline, piece, k, worlds), up));
        }
    return lowest;
}

uint32_t mk_outline_places(const mk_outline *outline, unsigned regions, const mk_affine *worlds,
                           mk_vec3 *places)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        const mk_outline_piece *piece = &outline->pieces.items[i];
        for (uint32_t k = 0; (outline->regions[piece->bone] & regions) && k < piece->count; k++)
            places[count++] = place_of(outline, piece, k, worlds);
    }
    return count;
}
