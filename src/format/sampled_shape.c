#include "format/sampled_shape.h"

#include "scene/particles.h"

// A face that is in several sets goes to the first. A hole has MK_NONE.
static const uint32_t *read_face_sets(const mk_fetch *fetch, const mk_sampled_shape *shape,
                                      uint32_t face_count)
{
    uint32_t *sets = MK_NEW(fetch->job, fetch->pool, uint32_t, face_count);
    for (uint32_t set = shape->face_sets.count; sets && set > 0; set--) {
        uint32_t count;
        const uint32_t *faces = mk_fetch_indices(fetch, shape->face_sets.items[set - 1].faces, &count);
        if (!faces)
            return NULL;
        for (uint32_t i = 0; i < count; i++)
            if (faces[i] < face_count)
                sets[faces[i]] = set;
        mk_free(fetch->pool, faces);
    }
    uint32_t hole_count;
    const uint32_t *holes = sets ? mk_fetch_indices(fetch, shape->holes, &hole_count) : NULL;
    for (uint32_t i = 0; holes && i < hole_count; i++)
        if (holes[i] < face_count)
            sets[holes[i]] = MK_NONE;
    return holes ? sets : NULL;
}

static bool read_faces(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_fetched_polygons *sample)
{
    mk_polygons *p = &sample->polygons;
    uint32_t face_count, index_count, first = 0, kept = 0;
    const uint32_t *counts = mk_fetch_indices(fetch, shape->face_counts, &face_count);
    const uint32_t *indices = counts ? mk_fetch_indices(fetch, shape->face_indices, &index_count) : NULL;
    const uint32_t *sets = indices ? read_face_sets(fetch, shape, face_count) : NULL;
    if (!sets)
        return false;
    uint32_t *starts = MK_NEW(fetch->job, fetch->pool, uint32_t, face_count + (size_t)1);
    uint32_t *materials = MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, face_count);
    uint32_t *points = MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, index_count);
    mk_site *sites = MK_NEW_RAW(fetch->job, fetch->pool, mk_site, index_count);
    if (!starts || !materials || !points || !sites)
        return false;
    // Some exporters empty a sample by writing no points, and leave its faces as they were.
    for (uint32_t face = 0; p->point_count > 0 && face < face_count; first += counts[face++]) {
        if (counts[face] > index_count - first)
            return mk_fetch_fault(fetch, "its faces need more than the %u indices that it has", index_count);
        if (counts[face] < 3 || sets[face] == MK_NONE)
            continue;
        for (uint32_t i = 0; i < counts[face]; i++, kept++) {
            uint32_t corner = first + (shape->is_clockwise ? counts[face] - 1 - i : i);
            if (indices[corner] >= p->point_count)
                return mk_fetch_fault(fetch, "face %u names point %u, but there are %u", face,
                                      indices[corner], p->point_count);
            points[kept] = indices[corner];
            sites[kept] = (mk_site){indices[corner], corner, face};
        }
        materials[p->face_count++] = sets[face];
        starts[p->face_count] = kept;
    }
    p->face_starts = starts;
    p->corner_points = points;
    p->face_materials = materials;
    p->material_count = shape->face_sets.count + 1;
    sample->corners = (mk_sites){sites, kept, {p->point_count, first, face_count}};
    return true;
}

static bool read_uvs(const mk_fetch *fetch, const mk_sampled_attribute *uvs, const mk_sites *corners,
                     mk_corner_stream *stream)
{
    if (!mk_fetch_attribute(fetch, uvs, corners, stream))
        return false;
    mk_vec2 *flipped = MK_NEW_RAW(fetch->job, fetch->pool, mk_vec2, stream->value_count);
    for (size_t i = 0; flipped && i < stream->value_count; i++)
        flipped[i] = (mk_vec2){stream->values[2 * i], 1 - stream->values[2 * i + 1]};
    stream->values = stream->values ? (const float *)flipped : NULL;
    return flipped != NULL;
}

static bool read_attributes(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_fetched_polygons *sample)
{
    static const mk_sampled_attribute none;
    mk_polygons *p = &sample->polygons;
    p->attribute_count = shape->uv_count + shape->color_count;
    mk_corner_attribute *attributes =
        MK_NEW(fetch->job, fetch->pool, mk_corner_attribute, p->attribute_count);
    if (!attributes || !mk_fetch_attribute(fetch, &shape->normals, &sample->corners, &p->normals))
        return false;
    p->attributes = attributes;
    for (uint32_t i = 0; i < p->attribute_count; i++) {
        bool is_uv = i < shape->uv_count;
        const mk_sampled_attribute *from = is_uv ? &shape->uvs[i] : &shape->colors[i - shape->uv_count];
        const mk_sampled_attribute *alpha = i == shape->uv_count ? &shape->alpha : &none;
        mk_corner_stream *stream = &attributes[i].stream;
        attributes[i] =
            (mk_corner_attribute){.kind = is_uv ? MK_ATTRIBUTE_UV : MK_ATTRIBUTE_COLOR, .name = from->name};
        if (!(is_uv ? read_uvs(fetch, from, &sample->corners, stream)
                    : mk_fetch_colors(fetch, from, alpha, &sample->corners, stream)))
            return false;
        sample->unfit = stream->values ? sample->unfit : from->name;
    }
    return true;
}

bool mk_fetch_polygons(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_fetched_polygons *sample)
{
    uint32_t floats;
    *sample = (mk_fetched_polygons){.polygons = {.name = shape->name}};
    mk_polygons *p = &sample->polygons;
    p->points = (const mk_vec3 *)mk_fetch_floats(fetch, shape->points, &floats);
    p->point_count = floats / 3;
    if (!p->points || !mk_within_limit(fetch->job, MK_LIMIT_VERTICES, p->point_count) ||
        !read_faces(fetch, shape, sample) || !read_attributes(fetch, shape, sample))
        return false;
    uint32_t *groups = MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, p->face_count);
    for (uint32_t face = 0; groups && face < p->face_count; face++)
        groups[face] = !shape->is_faceted;
    p->face_smoothing_groups = groups;
    return groups != NULL;
}

// A site for each vertex, which is only a point.
static bool list_points(const mk_fetch *fetch, const uint32_t *points, uint32_t count, uint32_t point_count,
                        mk_sites *sites)
{
    mk_site *items = MK_NEW_RAW(fetch->job, fetch->pool, mk_site, count);
    for (uint32_t i = 0; items && i < count; i++) {
        uint32_t point = points ? points[i] : i;
        items[i] = (mk_site){point, point, 0};
    }
    *sites = (mk_sites){items, count, {point_count, point_count, 1}};
    return items != NULL;
}

// The attribute's value at each site, times `scale`, or zero where it has none. NULL if the shape has no such
// attribute; failure is left in the job.
static void *spread(const mk_fetch *fetch, mk_pool *pool, const mk_sampled_attribute *attribute,
                    const mk_sites *sites, float scale)
{
    mk_corner_stream stream;
    if (!attribute->values || !mk_fetch_attribute(fetch, attribute, sites, &stream))
        return NULL;
    float *values = mk_alloc(fetch->job, pool, sites->count, attribute->width * sizeof(float));
    for (uint32_t i = 0; values && i < sites->count; i++) {
        const float *value = mk_corner_value(&stream, attribute->width, i);
        for (size_t k = 0; value && k < attribute->width; k++)
            values[(size_t)i * attribute->width + k] = value[k] * scale;
    }
    return values;
}

static mk_mesh *read_particles(const mk_fetch *fetch, const mk_sampled_shape *shape)
{
    uint32_t floats, id_count;
    const float *positions = (mk_changes(shape->source, shape->ids) ? mk_fetch_floats : mk_fetch_blended)(
        fetch, shape->points, &floats);
    const uint64_t *ids = positions ? mk_fetch_ids(fetch, shape->ids, &id_count) : NULL;
    uint32_t count = floats / 3;
    mk_sites sites;
    mk_corner_stream colors;
    if (!ids || !list_points(fetch, NULL, count, count, &sites) ||
        !mk_fetch_colors(fetch, &shape->colors[0], &shape->alpha, &sites, &colors))
        return NULL;
    mk_particle_arrays particles = {
        .name = shape->name,
        .count = count,
        .positions = (const mk_vec3 *)positions,
        .ids = id_count == count ? ids : NULL,
        .widths = spread(fetch, fetch->pool, &shape->widths, &sites, shape->width_scale),
        .colors = (const mk_vec4 *)colors.values,
        .velocities = spread(fetch, fetch->pool, &shape->velocities, &sites, 1)};
    if (shape->color_count > 0 && !colors.values) {
        mk_vec4 *white = MK_NEW_RAW(fetch->job, fetch->pool, mk_vec4, count);
        for (uint32_t i = 0; white && i < count; i++)
            white[i] = (mk_vec4){1, 1, 1, 1};
        particles.colors = white;
    }
    return mk_job_failed(fetch->job) ? NULL : mk_mesh_from_particles(fetch->job, &particles);
}

mk_mesh *mk_fetch_mesh(const mk_fetch *fetch, const mk_sampled_shape *shape)
{
    if (shape->is_particles)
        return read_particles(fetch, shape);
    mk_fetched_polygons sample;
    if (!mk_fetch_polygons(fetch, shape, &sample))
        return NULL;
    sample.polygons.quiet = true;
    mk_mesh *mesh = mk_mesh_from_polygons(fetch->job, &sample.polygons);
    mk_sites sites;
    if (mesh && shape->velocities.values &&
        list_points(fetch, mesh->vertex_points, mesh->vertex_count, mesh->point_count, &sites))
        mesh->velocities = spread(fetch, &mesh->shared.pool, &shape->velocities, &sites, 1);
    if (!mk_job_failed(fetch->job))
        return mesh;
    mk_mesh_release(mesh);
    return NULL;
}
