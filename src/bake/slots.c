// Two vertices may share a slot if no clip could part them, which is decided without sampling: they agree in
// rest attributes, influences and, where a cache moves them, their point. Morph targets are too many to
// compare pair by pair, so each shape in turn splits the vertices into classes that all shapes so far move
// alike. One hash lookup a vertex then finds its slot.
#include "bake/slots.h"

#include "base/hash.h"
#include "eval/skin_plan.h"
#include "eval/surface.h"

#include <string.h>

const mk_instance_traits *mk_find_instance_traits(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    mk_instance_traits *traits = MK_NEW(job, pool, mk_instance_traits, scene->instances.count);
    for (uint32_t c = 0; traits && c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            const mk_vertex_track *track = &clip->vertex_tracks.items[t];
            traits[track->instance].vertex_tracks = true;
            traits[track->instance].changes |= track->frames->read_mesh != NULL;
            traits[track->instance].computed_frames |= track->frames->sample != NULL;
        }
    }
    return traits;
}

// What two vertices must agree in to share a slot.
typedef struct likeness {
    const mk_mesh *mesh;
    bool normals, tangents, points;
    bool never;
    bool derived_normals;
    const uint32_t *smooth_groups; // equal where derived normals are; NULL without those
    const uint32_t *morph_classes; // equal where every shape moves two vertices alike; may be NULL
    uint32_t vertex;               // the one being looked for
} likeness;

static bool same_influences(const mk_mesh *mesh, uint32_t a, uint32_t b)
{
    const uint32_t *starts = mesh->influence_starts;
    if (!starts)
        return true;
    uint32_t count = starts[a + 1] - starts[a];
    const float *shares = mesh->dual_quaternion_shares;
    return count == starts[b + 1] - starts[b] && (!shares || shares[a] == shares[b]) &&
           (count == 0 ||
            memcmp((const void *)(mesh->influences + starts[a]), (const void *)(mesh->influences + starts[b]),
                   count * sizeof(mk_influence)) == 0);
}

static bool is_alike(const void *wanted, uint32_t b)
{
    const likeness *like = wanted;
    const mk_mesh *mesh = like->mesh;
    uint32_t a = like->vertex;
    return mk_equal(mesh->positions[a], mesh->positions[b]) &&
           (!like->normals || mk_equal(mesh->normals[a], mesh->normals[b])) &&
           (!like->tangents || mk_equal(mk_xyz(mesh->tangents[a]), mk_xyz(mesh->tangents[b]))) &&
           (!like->points || mk_mesh_point(mesh, a) == mk_mesh_point(mesh, b)) &&
           (!like->smooth_groups || like->smooth_groups[a] == like->smooth_groups[b]) &&
           (!like->morph_classes || like->morph_classes[a] == like->morph_classes[b]) &&
           same_influences(mesh, a, b);
}

// -0 and +0 are equal, so they must hash alike.
static mk_vec3 plain(const mk_vec3 *vectors, size_t i, bool wanted)
{
    return wanted && vectors ? mk_add(vectors[i], mk_v3(0, 0, 0)) : mk_v3(0, 0, 0);
}

static uint64_t hash_vertex(const likeness *like)
{
    const mk_mesh *mesh = like->mesh;
    uint32_t v = like->vertex;
    struct {
        mk_vec3 position, normal, tangent;
        uint32_t point, smooth_group, morph_class;
    } key = {plain(mesh->positions, v, true),
             plain(mesh->normals, v, like->normals),
             like->tangents ? mk_add(mk_xyz(mesh->tangents[v]), mk_v3(0, 0, 0)) : mk_v3(0, 0, 0),
             like->points ? mk_mesh_point(mesh, v) : 0,
             like->smooth_groups ? like->smooth_groups[v] : 0,
             like->morph_classes ? like->morph_classes[v] : 0};
    uint64_t hash = mk_hash(0, &key, sizeof key);
    const uint32_t *starts = mesh->influence_starts;
    if (!starts || starts[v] == starts[v + 1])
        return hash;
    return mk_hash(hash, mesh->influences + starts[v], (starts[v + 1] - starts[v]) * sizeof(mk_influence));
}

typedef struct shape_entry {
    uint32_t old_class;
    mk_vec3 position, normal, tangent;
} shape_entry;

// Splits each class by how one more shape moves its vertices.
static bool refine_classes(mk_job *job, const likeness *like, const mk_shape *shape, uint32_t *classes,
                           uint32_t *class_count)
{
    mk_pool pool = mk_pool_make(job);
    shape_entry *entries = MK_NEW_RAW(job, &pool, shape_entry, shape->count);
    uint32_t *vertices = MK_NEW_RAW(job, &pool, uint32_t, shape->count);
    uint32_t count = 0;
    const mk_vec3 zero = {0, 0, 0};
    for (uint32_t i = 0; entries && vertices && i < shape->count; i++) {
        shape_entry entry = {classes[shape->vertices[i]], plain(shape->positions, i, true),
                             plain(shape->normals, i, like->normals),
                             plain(shape->tangents, i, like->tangents)};
        if (mk_equal(entry.position, zero) && mk_equal(entry.normal, zero) && mk_equal(entry.tangent, zero))
            continue;
        vertices[count] = shape->vertices[i];
        entries[count++] = entry;
    }
    const uint32_t *first =
        entries && vertices ? mk_first_equal(job, &pool, entries, count, sizeof *entries) : NULL;
    for (uint32_t i = 0; first && i < count; i++)
        classes[vertices[i]] = first[i] == i ? (*class_count)++ : classes[vertices[first[i]]];
    mk_pool_free(&pool);
    return first != NULL;
}

static bool classify_morphs(mk_job *job, mk_pool *pool, likeness *like)
{
    const mk_mesh *mesh = like->mesh;
    if (mesh->morph_count == 0 || like->never)
        return true;
    uint32_t *classes = MK_NEW(job, pool, uint32_t, mesh->vertex_count);
    uint32_t class_count = 1;
    for (uint32_t m = 0; classes && m < mesh->morph_count; m++)
        for (uint32_t s = 0; s < mesh->morphs[m].shape_count; s++)
            if (!refine_classes(job, like, &mesh->morphs[m].shapes[s], classes, &class_count))
                return false;
    like->morph_classes = classes;
    return classes != NULL;
}

// One mesh's slots, counted from 0.
typedef struct mesh_slots {
    uint32_t count;
    uint32_t *vertices;
    uint32_t *of_vertex;
} mesh_slots;

static void mark_triangle_vertices(const mk_mesh *mesh, uint32_t *marks)
{
    memset(marks, 0xff, mesh->vertex_count * sizeof *marks);
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = 0; submesh->topology == MK_TRIANGLES && i < submesh->count; i++)
            marks[mesh->indices[submesh->first + i]] = 0;
    }
}

static bool share_slots(mk_job *job, mk_pool *scratch, likeness *like, mesh_slots *slots)
{
    const mk_mesh *mesh = like->mesh;
    mk_hash_table table;
    uint32_t *leaders = MK_NEW_RAW(job, scratch, uint32_t, mesh->vertex_count);
    if (like->derived_normals)
        like->smooth_groups = mk_smooth_groups(job, scratch, mesh);
    if (!leaders || mk_job_failed(job) || !classify_morphs(job, scratch, like) ||
        !mk_hash_table_init(job, scratch, &table, mesh->vertex_count))
        return false;
    mark_triangle_vertices(mesh, leaders);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        if (leaders[v] == MK_NONE)
            continue;
        like->vertex = v;
        leaders[v] = like->never ? v : mk_hash_intern(&table, hash_vertex(like), is_alike, like, v);
        if (leaders[v] == v)
            slots->vertices[slots->count++] = v;
    }
    if (!mk_order_by_bones(job, mesh, slots->vertices, slots->count))
        return false;
    for (uint32_t slot = 0; slot < slots->count; slot++)
        slots->of_vertex[slots->vertices[slot]] = slot;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        slots->of_vertex[v] = leaders[v] == MK_NONE ? MK_NONE : slots->of_vertex[leaders[v]];
    return true;
}

static bool assign_mesh(mk_job *job, mk_pool *pool, likeness like, mesh_slots *slots)
{
    *slots = (mesh_slots){0, MK_NEW_RAW(job, pool, uint32_t, like.mesh->vertex_count),
                          MK_NEW_RAW(job, pool, uint32_t, like.mesh->vertex_count)};
    mk_pool scratch = mk_pool_make(job);
    bool ok = slots->vertices && slots->of_vertex && share_slots(job, &scratch, &like, slots);
    mk_pool_free(&scratch);
    return ok;
}

static likeness likeness_for(const mk_mesh *mesh, mk_instance_traits traits, bool normals, bool tangents)
{
    // Directions that are derived from the moving faces can part where those at rest agree.
    bool derived = traits.vertex_tracks || mk_morphs_remake_normals(mesh);
    return (likeness){.mesh = mesh,
                      .normals = normals && mesh->normals,
                      .tangents = tangents && mesh->tangents,
                      .points = traits.vertex_tracks,
                      .never = traits.computed_frames || (derived && tangents),
                      .derived_normals = derived && normals};
}

static const uint32_t *offset_slots(mk_job *job, mk_pool *pool, const mesh_slots *own, uint32_t vertex_count,
                                    uint32_t first)
{
    if (first == 0)
        return own->of_vertex;
    uint32_t *slots = MK_NEW_RAW(job, pool, uint32_t, vertex_count);
    for (uint32_t v = 0; slots && v < vertex_count; v++)
        slots[v] = own->of_vertex[v] == MK_NONE ? MK_NONE : first + own->of_vertex[v];
    return slots;
}

bool mk_assign_slots(mk_job *job, mk_pool *pool, const mk_scene *scene, bool normals, bool tangents,
                     mk_slots *slots)
{
    const mk_instance_traits *traits = mk_find_instance_traits(job, pool, scene);
    mesh_slots *of_mesh = MK_NEW(job, pool, mesh_slots, scene->meshes.count);
    mk_slot_span *spans = MK_NEW(job, pool, mk_slot_span, scene->instances.count);
    const uint32_t **of_vertex = MK_NEW(job, pool, const uint32_t *, scene->instances.count);
    if (!traits || !of_mesh || !spans || !of_vertex)
        return false;
    *slots = (mk_slots){.spans = spans, .of_vertex = of_vertex};
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        mesh_slots unshared = {0};
        mesh_slots *own = traits[i].vertex_tracks ? &unshared : &of_mesh[scene->instances.items[i].mesh];
        if (!own->vertices && !assign_mesh(job, pool, likeness_for(mesh, traits[i], normals, tangents), own))
            return false;
        of_vertex[i] = offset_slots(job, pool, own, mesh->vertex_count, slots->count);
        if (!of_vertex[i])
            return false;
        if (own->count > 0)
            spans[slots->span_count++] = (mk_slot_span){i, slots->count, own->count, own->vertices};
        slots->count += own->count;
    }
    return true;
}
