#include "scene/polygons.h"

#include "base/hash.h"
#include "base/text.h"
#include "scene/point_data.h"
#include "scene/smoothing.h"
#include "scene/triangulate.h"

#include <string.h>

// Normals, tangents or an attribute.
typedef struct channel {
    mk_corner_stream stream;
    uint32_t width;
    const float *fallback; // for corners that have no value
} channel;

typedef struct builder {
    mk_job *job;
    mk_pool scratch;
    const mk_polygons *polygons;
    uint32_t corner_count;
    channel *channels; // normals, tangents if there are any, then the attributes
    uint32_t channel_count;
    uint32_t *corner_vertices;
    uint32_t *vertex_corners; // the first corner of each vertex; MK_NONE for an isolated point
    uint32_t *vertex_starts;  // for each point
    const uint32_t *fans; // if set, corners of different fans stay apart even where their normals are equal
    mk_mesh *mesh;
} builder;

static const float ZERO[4] = {0, 0, 0, 0}, WHITE[4] = {1, 1, 1, 1};
static const float UP[3] = {0, 1, 0}, ACROSS[4] = {1, 0, 0, 1};

static bool check_faces(const builder *b)
{
    const mk_polygons *p = b->polygons;
    for (uint32_t face = 0; face < p->face_count; face++) {
        if (p->face_starts[face] > p->face_starts[face + 1] || p->face_starts[face + 1] > b->corner_count)
            return mk_bad_input(b->job, "face %u of mesh '%s' ends before it starts", face, b->mesh->name);
        if (p->face_materials && p->face_materials[face] >= MK_MAX(p->material_count, 1))
            return mk_bad_input(b->job, "face %u of mesh '%s' names material %u, but there are %u", face,
                                b->mesh->name, p->face_materials[face], p->material_count);
    }
    for (uint32_t c = 0; c < b->corner_count; c++)
        if (p->corner_points[c] >= p->point_count)
            return mk_bad_input(b->job, "a face of mesh '%s' names vertex %u, but there are %u",
                                b->mesh->name, p->corner_points[c], p->point_count);
    return true;
}

static bool add_channel(builder *b, const char *what, channel added)
{
    const mk_corner_stream *stream = &added.stream;
    if (stream->values && !stream->indices && stream->value_count < b->corner_count)
        return mk_bad_input(b->job, "mesh '%s' has %u %ss for %u corners", b->mesh->name, stream->value_count,
                            what, b->corner_count);
    for (uint32_t c = 0; stream->values && stream->indices && c < b->corner_count; c++)
        if (stream->indices[c] >= stream->value_count && stream->indices[c] != MK_NONE)
            return mk_bad_input(b->job, "a face of mesh '%s' names %s %u, but there are %u", b->mesh->name,
                                what, stream->indices[c], stream->value_count);
    b->channels[b->channel_count++] = added;
    return true;
}

static bool list_channels(builder *b)
{
    const mk_polygons *p = b->polygons;
    b->channels = MK_NEW(b->job, &b->scratch, channel, (size_t)p->attribute_count + 2);
    if (!b->channels || !add_channel(b, "normal", (channel){p->normals, 3, UP}) ||
        (p->tangents.values && !add_channel(b, "tangent", (channel){p->tangents, 4, ACROSS})))
        return false;
    for (uint32_t i = 0; i < p->attribute_count; i++) {
        const mk_corner_attribute *attribute = &p->attributes[i];
        bool color = attribute->kind == MK_ATTRIBUTE_COLOR, uv = attribute->kind == MK_ATTRIBUTE_UV;
        channel added = {attribute->stream, color ? 4 : uv ? 2 : attribute->width, color ? WHITE : ZERO};
        if (!add_channel(b, color ? "colour" : uv ? "UV" : "value", added))
            return false;
    }
    if (!mk_complete_normals(b->job, &b->scratch, p, &b->channels[0].stream))
        return false;
    if (!p->normals.values && (p->will_deform || p->morph_count))
        b->fans = b->channels[0].stream.indices;
    return true;
}

static const float *value_at(const channel *from, uint32_t corner)
{
    const float *value = corner == MK_NONE ? NULL : mk_corner_value(&from->stream, from->width, corner);
    return value ? value : from->fallback;
}

// Adding zero makes -0 the same as 0.
static uint32_t bits_of(float value)
{
    uint32_t bits;
    value += 0.0f;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

typedef struct corner_key {
    const builder *builder;
    uint32_t corner;
} corner_key;

static bool corners_equal(const void *wanted, uint32_t other)
{
    const corner_key *key = wanted;
    const builder *b = key->builder;
    if (b->polygons->corner_points[key->corner] != b->polygons->corner_points[other] ||
        (b->fans && b->fans[key->corner] != b->fans[other]))
        return false;
    for (const channel *from = b->channels; from < b->channels + b->channel_count; from++) {
        const float *ours = value_at(from, key->corner), *theirs = value_at(from, other);
        for (uint32_t i = 0; ours != theirs && i < from->width; i++)
            if (bits_of(ours[i]) != bits_of(theirs[i]))
                return false;
    }
    return true;
}

static uint64_t hash_corner(const builder *b, uint32_t corner)
{
    uint64_t mixed = (b->fans ? b->fans : b->polygons->corner_points)[corner];
    for (const channel *from = b->channels; from < b->channels + b->channel_count; from++) {
        const float *value = value_at(from, corner);
        for (uint32_t i = 0; i < from->width; i++)
            mixed = mixed * 0x9e3779b97f4a7c15u + bits_of(value[i]);
    }
    return mk_hash(0, &mixed, sizeof mixed);
}

// Finds the first equal corner of each. Most equal their point's first corner, and need no hashing.
static bool find_first_equals(builder *b, uint32_t *firsts)
{
    const mk_polygons *p = b->polygons;
    uint32_t *point_corners = MK_NEW_RAW(b->job, &b->scratch, uint32_t, p->point_count);
    if (!point_corners)
        return false;
    memset(point_corners, 0xff, p->point_count * sizeof *point_corners);
    uint32_t others = 0;
    for (uint32_t c = 0; c < b->corner_count; c++) {
        uint32_t *first = &point_corners[p->corner_points[c]];
        if (*first == MK_NONE)
            *first = c;
        firsts[c] = *first == c || corners_equal(&(corner_key){b, c}, *first) ? *first : MK_NONE;
        others += firsts[c] == MK_NONE;
    }
    mk_hash_table table;
    if (!mk_hash_table_init(b->job, &b->scratch, &table, others))
        return false;
    for (uint32_t c = 0; c < b->corner_count; c++)
        if (firsts[c] == MK_NONE)
            firsts[c] = mk_hash_intern(&table, hash_corner(b, c), corners_equal, &(corner_key){b, c}, c);
    return true;
}

static bool number_vertices(builder *b)
{
    const mk_polygons *p = b->polygons;
    uint32_t *firsts = MK_NEW_RAW(b->job, &b->scratch, uint32_t, b->corner_count);
    uint32_t *copies = MK_NEW(b->job, &b->scratch, uint32_t, p->point_count);
    uint32_t *starts = MK_NEW_RAW(b->job, &b->scratch, uint32_t, (size_t)p->point_count + 1);
    if (!firsts || !copies || !starts || !find_first_equals(b, firsts))
        return false;
    for (uint32_t c = 0; c < b->corner_count; c++)
        copies[p->corner_points[c]] += firsts[c] == c;
    uint64_t count = 0;
    for (uint32_t point = 0; point < p->point_count; point++) {
        starts[point] = (uint32_t)count;
        count += MK_MAX(copies[point], 1);
        copies[point] = 0;
    }
    if (!mk_within_limit(b->job, MK_LIMIT_VERTICES, (double)count))
        return false;
    b->mesh->vertex_count = starts[p->point_count] = (uint32_t)count;
    b->vertex_corners = MK_NEW_RAW(b->job, &b->scratch, uint32_t, count);
    if (!b->vertex_corners)
        return false;
    memset(b->vertex_corners, 0xff, count * sizeof *b->vertex_corners);
    // In place: a corner's first equal never comes after it, so that one has its vertex already.
    for (uint32_t c = 0; c < b->corner_count; c++) {
        uint32_t point = p->corner_points[c];
        if (firsts[c] == c) {
            firsts[c] = starts[point] + copies[point]++;
            b->vertex_corners[firsts[c]] = c;
        } else {
            firsts[c] = firsts[firsts[c]];
        }
    }
    b->corner_vertices = firsts;
    b->vertex_starts = starts;
    return true;
}

// Whether some fan became several vertices, at a seam in its attributes. A fan is known by its first corner.
static bool has_split_fan(const builder *b)
{
    for (uint32_t c = 0; c < b->corner_count; c++)
        if (b->corner_vertices[c] != b->corner_vertices[b->fans[c]])
            return true;
    return false;
}

static float *gather_channel(const builder *b, const channel *from)
{
    uint32_t count = b->mesh->vertex_count;
    float *values = mk_alloc_raw(b->job, &b->mesh->shared.pool, count, from->width * sizeof(float));
    for (size_t v = 0; values && v < count; v++) {
        const float *value = value_at(from, b->vertex_corners[v]);
        for (uint32_t i = 0; i < from->width; i++)
            values[v * from->width + i] = value[i];
    }
    return values;
}

static bool gather_vertices(const builder *b)
{
    const mk_polygons *p = b->polygons;
    mk_mesh *mesh = b->mesh;
    mk_pool *pool = &mesh->shared.pool;
    if (!mk_within_limit(b->job, MK_LIMIT_INFLATED_BYTES, 8.0 * mesh->vertex_count * p->attribute_count))
        return false;
    mesh->positions = MK_NEW_RAW(b->job, pool, mk_vec3, mesh->vertex_count);
    mesh->vertex_points = MK_NEW_RAW(b->job, pool, uint32_t, mesh->vertex_count);
    mesh->attributes = MK_NEW(b->job, pool, mk_attribute, p->attribute_count);
    if (!mesh->positions || !mesh->vertex_points || !mesh->attributes)
        return false;
    mesh->point_count = p->point_count;
    for (uint32_t point = 0; point < p->point_count; point++) {
        for (uint32_t v = b->vertex_starts[point]; v < b->vertex_starts[point + 1]; v++) {
            mesh->positions[v] = p->points[point];
            mesh->vertex_points[v] = point;
        }
    }
    const channel *from = b->channels;
    mesh->normals = (mk_vec3 *)gather_channel(b, from++);
    mesh->normals_follow_surface = !p->normals.values;
    mesh->faceted = b->fans && !has_split_fan(b);
    if (p->tangents.values)
        mesh->tangents = (mk_vec4 *)gather_channel(b, from++);
    for (uint32_t i = 0; i < p->attribute_count; i++, from++)
        mesh->attributes[i] =
            (mk_attribute){p->attributes[i].kind, from->width,
                           mk_name_copy(b->job, pool, p->attributes[i].name), gather_channel(b, from)};
    mesh->attribute_count = p->attribute_count;
    return !mk_job_failed(b->job);
}

// Where a face goes among the submeshes: one for each material, then lines, then points.
static mk_submesh *submesh_of(const builder *b, uint32_t face, uint32_t corners)
{
    const mk_polygons *p = b->polygons;
    if (corners < 3)
        return &b->mesh->submeshes[(size_t)MK_MAX(p->material_count, 1) + (corners == 2 ? 0 : 1)];
    return &b->mesh->submeshes[p->face_materials ? p->face_materials[face] : 0];
}

// Gives each submesh its place, and a count of zero for write_indices to raise.
static bool plan_submeshes(const builder *b, uint32_t *max_corners)
{
    const mk_polygons *p = b->polygons;
    mk_mesh *mesh = b->mesh;
    size_t materials = MK_MAX(p->material_count, 1);
    if (b->corner_count > UINT32_MAX / 3)
        return mk_fail(b->job, MK_ERROR_LIMIT, "mesh '%s' has too many faces", mesh->name);
    mesh->submeshes = MK_NEW(b->job, &mesh->shared.pool, mk_submesh, materials + 2);
    if (!mesh->submeshes)
        return false;
    mesh->submeshes[materials].topology = MK_LINES;
    mesh->submeshes[materials + 1].topology = MK_POINTS;
    for (uint32_t face = 0; face < p->face_count; face++) {
        uint32_t corners = p->face_starts[face + 1] - p->face_starts[face];
        submesh_of(b, face, corners)->count += corners < 3 ? corners : 3 * (corners - 2);
        *max_corners = MK_MAX(*max_corners, corners);
    }
    for (size_t i = 0; i < materials + 2; i++) {
        mesh->submeshes[i].first = mesh->index_count;
        mesh->index_count += mesh->submeshes[i].count;
        mesh->submeshes[i].count = 0;
    }
    mesh->indices = MK_NEW_RAW(b->job, &mesh->shared.pool, uint32_t, mesh->index_count);
    return mesh->indices != NULL;
}

static bool write_indices(builder *b)
{
    const mk_polygons *p = b->polygons;
    mk_mesh *mesh = b->mesh;
    uint32_t max_corners = 0;
    mk_triangulator triangulator;
    if (!plan_submeshes(b, &max_corners) ||
        !mk_triangulator_init(b->job, &b->scratch, &triangulator, max_corners))
        return false;
    for (uint32_t face = 0; face < p->face_count; face++) {
        uint32_t start = p->face_starts[face], corners = p->face_starts[face + 1] - start;
        mk_submesh *submesh = submesh_of(b, face, corners);
        uint32_t *indices = mesh->indices + submesh->first + submesh->count;
        uint32_t count = corners < 3 ? corners : 3 * (corners - 2);
        if (corners > 3)
            mk_triangulate(&triangulator, (mk_ring){p->points, p->corner_points + start, corners}, indices);
        for (uint32_t i = 0; i < count; i++)
            indices[i] = b->corner_vertices[start + (corners > 3 ? indices[i] : i)];
        submesh->count += count;
    }
    if (triangulator.abandoned && !p->quiet)
        mk_warn(b->job, "mesh-faulty",
                "%u polygons of mesh '%s' are too tangled to triangulate, and may overlap themselves",
                triangulator.abandoned, mesh->name);
    size_t materials = MK_MAX(p->material_count, 1);
    mesh->submesh_count = (uint32_t)materials;
    for (size_t i = materials; i < materials + 2; i++)
        if (mesh->submeshes[i].count)
            mesh->submeshes[mesh->submesh_count++] = mesh->submeshes[i];
    return true;
}

mk_mesh *mk_mesh_from_polygons(mk_job *job, const mk_polygons *polygons)
{
    builder b = {.job = job,
                 .scratch = mk_pool_make(job),
                 .polygons = polygons,
                 .corner_count = mk_corner_count(polygons),
                 .mesh = mk_mesh_begin(job, polygons->name)};
    bool built = b.mesh && check_faces(&b) && list_channels(&b) && number_vertices(&b) &&
                 gather_vertices(&b) && write_indices(&b) &&
                 mk_spread_point_data(job, &b.scratch, polygons, b.vertex_starts, b.mesh);
    mk_pool_free(&b.scratch);
    if (built && mk_mesh_finish(job, b.mesh)) {
        b.mesh->anchor = polygons->anchor;
        return b.mesh;
    }
    mk_mesh_release(b.mesh);
    return NULL;
}
