// A shape becomes a mesh and, if it changes, frames that fetch its samples when they are wanted.
//
// Where its faces stay the same, the frames move the mesh's points. Normals and colours that change may
// differ among the corners of one point, and perhaps only in some frames. So one pass over their samples
// splits each point into as many as ever differ, and every frame can then give them point by point.
#include "base/hash.h"
#include "format/sampled_shape.h"
#include "scene/smoothing.h"

typedef struct stream {
    const mk_sampled_shape *shape;
    mk_sites points; // the mesh's, if they were split; else there are no items
} stream;

static mk_fetch fetch_from(mk_job *job, mk_pool *pool, const mk_sampled_shape *shape, double time)
{
    return (mk_fetch){job, pool, shape->source, shape->name, time};
}

static bool colors_change(const mk_sampled_shape *shape)
{
    return mk_attribute_changes(shape->source, &shape->colors[0]) ||
           mk_attribute_changes(shape->source, &shape->alpha);
}

static bool fill_points(const mk_fetch *fetch, const stream *from, uint32_t count, mk_vec3 *out)
{
    uint32_t floats;
    const mk_vec3 *points = (const mk_vec3 *)mk_fetch_blended(fetch, from->shape->points, &floats);
    if (!points)
        return false;
    if (floats / 3 != from->points.totals.point)
        return mk_fetch_fault(fetch, "its number of points has changed since the file was opened");
    bool finite = true;
    for (uint32_t i = 0; i < count; i++) {
        out[i] = points[from->points.items ? from->points.items[i].point : i];
        finite &= mk_is_finite(out[i]);
    }
    return finite || mk_fetch_fault(fetch, "a position is not a number");
}

// A normal that is absent is zero, for which the mesh's own stands in.
static bool read_frame(mk_job *job, const mk_vertex_frames *frames, uint32_t frame, mk_frame_buffers out)
{
    const stream *from = frames->state;
    const mk_sampled_shape *shape = from->shape;
    mk_pool pool = mk_pool_make(job);
    mk_fetch fetch = fetch_from(job, &pool, shape, frames->times[frame]);
    mk_corner_stream normals = {0}, colors = {0};
    bool read =
        (!out.points || fill_points(&fetch, from, frames->point_count, out.points)) &&
        (!out.normals || mk_fetch_attribute(&fetch, &shape->normals, &from->points, &normals)) &&
        (!out.colors || mk_fetch_colors(&fetch, &shape->colors[0], &shape->alpha, &from->points, &colors));
    for (uint32_t i = 0; read && out.normals && i < frames->point_count; i++) {
        const float *normal = mk_corner_value(&normals, 3, i);
        out.normals[i] = normal ? mk_v3(normal[0], normal[1], normal[2]) : mk_v3(0, 0, 0);
    }
    for (uint32_t i = 0; read && out.colors && i < frames->point_count; i++)
        out.colors[i] = colors.values ? ((const mk_vec4 *)colors.values)[i] : (mk_vec4){1, 1, 1, 1};
    mk_pool_free(&pool);
    return read;
}

static mk_mesh *mesh_at(mk_job *job, const mk_vertex_frames *frames, double time)
{
    mk_pool pool = mk_pool_make(job);
    mk_fetch fetch = fetch_from(job, &pool, frames->state, time);
    mk_mesh *mesh = mk_fetch_mesh(&fetch, frames->state);
    mk_pool_free(&pool);
    if (!mesh || !mesh->has_nan)
        return mesh;
    mk_record_fetch_fault(&fetch, "a position is not a number");
    mk_mesh_release(mesh);
    return NULL;
}

static mk_mesh *mesh_of_frame(mk_job *job, const mk_vertex_frames *frames, uint32_t frame)
{
    return mesh_at(job, frames, frames->times[frame]);
}

static bool add_attribute_times(const mk_fetch *fetch, const mk_sampled_attribute *attribute, mk_times *times)
{
    return mk_add_times(fetch, attribute->values, times) && mk_add_times(fetch, attribute->indices, times);
}

static bool list_times(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_times *times)
{
    return mk_add_times(fetch, shape->points, times) && mk_add_times(fetch, shape->face_counts, times) &&
           mk_add_times(fetch, shape->face_indices, times) && mk_add_times(fetch, shape->ids, times) &&
           add_attribute_times(fetch, &shape->normals, times) &&
           add_attribute_times(fetch, &shape->colors[0], times) &&
           add_attribute_times(fetch, &shape->alpha, times) &&
           add_attribute_times(fetch, &shape->widths, times) && mk_settle_times(fetch, times);
}

static mk_vertex_frames *begin_frames(mk_job *job, const mk_sampled_shape *shape, const mk_times *times,
                                      mk_sampled_geometry *geometry)
{
    mk_vertex_frames *frames = geometry->frames = mk_vertex_frames_begin(job, 0, times->count);
    if (!frames || !mk_shared_borrow(job, &frames->shared, &shape->source->shared))
        return NULL;
    memcpy(frames->times, times->items, times->count * sizeof(double));
    return frames;
}

// Sets the fetch's time to the first at which there is anything to draw, or else to infinity. Equal numbers
// of points prove nothing, but unequal ones cannot be one mesh's.
static bool survey(mk_fetch *fetch, const mk_sampled_shape *shape, const mk_times *times, bool *counts_vary)
{
    double first_drawn = INFINITY;
    for (uint32_t i = 0, last = 0; i < times->count && !(*counts_vary && isfinite(first_drawn)); i++) {
        uint32_t floats, faces = 1;
        fetch->time = times->items[i];
        if (!mk_fetch_count(fetch, shape->points, &floats) ||
            !mk_progress(fetch->job, "reading", (double)i / times->count) ||
            (!shape->is_particles && isinf(first_drawn) &&
             !mk_fetch_count(fetch, shape->face_counts, &faces)))
            return false;
        *counts_vary |= i > 0 && floats != last;
        last = floats;
        if (floats >= 3 && faces > 0)
            first_drawn = fmin(first_drawn, fetch->time);
    }
    fetch->time = first_drawn;
    return true;
}

static bool load_changing(const mk_fetch *fetch, const mk_sampled_shape *shape, const mk_times *times,
                          mk_sampled_geometry *geometry)
{
    geometry->mesh = mk_fetch_mesh(fetch, shape);
    if (!geometry->mesh || times->count == 1)
        return geometry->mesh != NULL;
    mk_vertex_frames *frames = begin_frames(fetch->job, shape, times, geometry);
    if (!frames)
        return false;
    frames->state = shape;
    frames->read_mesh = mesh_of_frame;
    frames->sample_mesh = shape->is_particles && !mk_changes(shape->source, shape->ids) ? mesh_at : NULL;
    return true;
}

// Corners that agree in this are one point of the mesh.
typedef struct history {
    uint64_t point, hash;
} history;

static bool extend_histories(const mk_fetch *fetch, const mk_sampled_attribute *attribute,
                             const mk_sites *corners, history *histories)
{
    mk_corner_stream values = {0};
    if (!mk_fetch_attribute(fetch, attribute, corners, &values))
        return false;
    for (uint32_t c = 0; values.values && c < corners->count; c++) {
        const float *value = mk_corner_value(&values, attribute->width, c);
        float key[4] = {0};
        for (uint32_t k = 0; value && k < attribute->width; k++)
            key[k] = value[k] + 0.0f; // which turns -0 into 0
        histories[c].hash = mk_hash(histories[c].hash, key, sizeof key);
    }
    return true;
}

static const uint32_t *find_equal_corners(const mk_fetch *fetch, const mk_sampled_shape *shape,
                                          const mk_vertex_frames *frames, const mk_sites *corners)
{
    const mk_sampled_attribute *given[] = {frames->has_normals ? &shape->normals : NULL,
                                           frames->has_colors ? &shape->colors[0] : NULL,
                                           frames->has_colors ? &shape->alpha : NULL};
    history *histories = MK_NEW(fetch->job, fetch->pool, history, corners->count);
    bool read = histories != NULL;
    for (uint32_t c = 0; read && c < corners->count; c++)
        histories[c].point = corners->items[c].point;
    for (uint32_t frame = 0; read && frame < frames->frame_count; frame++) {
        mk_pool pool = mk_pool_make(fetch->job);
        mk_fetch now = fetch_from(fetch->job, &pool, shape, frames->times[frame]);
        for (size_t i = 0; read && i < MK_COUNT(given); i++)
            if (given[i] && (frame == 0 || mk_attribute_changes(shape->source, given[i])))
                read = extend_histories(&now, given[i], corners, histories);
        mk_pool_free(&pool);
        read = read && mk_progress(fetch->job, "reading", (frame + 1.0) / frames->frame_count);
    }
    return read ? mk_first_equal(fetch->job, fetch->pool, histories, corners->count, sizeof *histories)
                : NULL;
}

static bool split_points(const mk_fetch *fetch, mk_vertex_frames *frames, stream *state,
                         mk_fetched_polygons *sample)
{
    mk_polygons *p = &sample->polygons;
    const mk_sites *corners = &sample->corners;
    const uint32_t *firsts = find_equal_corners(fetch, state->shape, frames, corners);
    // While the points are still whole, so that the surface stays smooth where only colour parts them.
    mk_corner_stream normals;
    if (!firsts || !mk_complete_normals(fetch->job, fetch->pool, p, &normals))
        return false;
    uint32_t count = 0;
    for (uint32_t c = 0; c < corners->count; c++)
        count += firsts[c] == c;
    mk_site *sites = MK_NEW_RAW(fetch->job, &frames->shared.pool, mk_site, count);
    mk_vec3 *points = MK_NEW_RAW(fetch->job, fetch->pool, mk_vec3, count);
    uint32_t *corner_points = MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, corners->count);
    if (!sites || !points || !corner_points)
        return false;
    for (uint32_t c = 0, next = 0; c < corners->count; c++) {
        corner_points[c] = firsts[c] == c ? next++ : corner_points[firsts[c]];
        sites[corner_points[c]] = corners->items[firsts[c]];
        points[corner_points[c]] = p->points[corners->items[c].point];
    }
    state->points.items = sites;
    state->points.count = p->point_count = count;
    p->points = points;
    p->corner_points = corner_points;
    p->normals = normals;
    return true;
}

static bool stream_points(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_vertex_frames *frames,
                          mk_fetched_polygons *sample)
{
    stream *state = MK_NEW(fetch->job, &frames->shared.pool, stream, 1);
    if (!state)
        return false;
    *state = (stream){shape, {.totals = sample->corners.totals}};
    frames->state = state;
    frames->read = read_frame;
    // Weights and morphs are for the points as they are, so those cannot be split.
    frames->has_normals = !shape->binding && sample->polygons.normals.values &&
                          mk_attribute_changes(shape->source, &shape->normals);
    frames->has_colors = !shape->binding && colors_change(shape);
    frames->keeps_shape = !mk_changes(shape->source, shape->points) && !frames->has_normals;
    sample->polygons.will_deform = true;
    if ((frames->has_normals || frames->has_colors) && !split_points(fetch, frames, state, sample))
        return false;
    frames->point_count = sample->polygons.point_count;
    return true;
}

static void warn_of_losses(mk_job *job, const mk_sampled_shape *shape, const mk_fetched_polygons *sample)
{
    if (sample->unfit)
        mk_warn(job, "data-malformed", "attribute '%s' of '%s' has too few values, which are left out",
                sample->unfit, shape->name);
    const char *frozen = NULL;
    for (uint32_t i = 0; i < shape->uv_count; i++)
        frozen = mk_attribute_changes(shape->source, &shape->uvs[i]) ? shape->uvs[i].name : frozen;
    for (uint32_t i = 1; i < shape->color_count; i++)
        frozen = mk_attribute_changes(shape->source, &shape->colors[i]) ? shape->colors[i].name : frozen;
    for (uint32_t i = 0; i < shape->face_sets.count; i++)
        frozen = mk_changes(shape->source, shape->face_sets.items[i].faces) ? shape->face_sets.items[i].name
                                                                            : frozen;
    if (shape->binding && colors_change(shape))
        mk_warn(job, "animation-dropped", "'%s' is skinned or morphed, so it keeps its first colours",
                shape->name);
    if (frozen)
        mk_warn(job, "animation-dropped",
                "'%s' of '%s' keeps its first values: where faces stay the same, only positions, normals and "
                "the first colours are animated",
                frozen, shape->name);
}

static void bind(mk_polygons *polygons, const mk_polygons *binding)
{
    polygons->weights = binding->weights;
    polygons->weight_count = binding->weight_count;
    polygons->dual_quaternion_shares = binding->dual_quaternion_shares;
    polygons->morphs = binding->morphs;
    polygons->morph_count = binding->morph_count;
    polygons->will_deform = binding->weight_count > 0;
}

static bool load_fixed(const mk_fetch *fetch, const mk_sampled_shape *shape, const mk_times *times,
                       mk_sampled_geometry *geometry)
{
    mk_fetched_polygons sample;
    if (!mk_fetch_polygons(fetch, shape, &sample))
        return false;
    warn_of_losses(fetch->job, shape, &sample);
    if (shape->binding)
        bind(&sample.polygons, shape->binding);
    bool normals_given = sample.polygons.normals.values != NULL;
    if (times->count > 1 && !(begin_frames(fetch->job, shape, times, geometry) &&
                              stream_points(fetch, shape, geometry->frames, &sample)))
        return false;
    mk_mesh *mesh = geometry->mesh = mk_mesh_from_polygons(fetch->job, &sample.polygons);
    if (!mesh)
        return false;
    mesh->normals_follow_surface = !normals_given;
    mesh->points_are_split =
        geometry->frames && (geometry->frames->has_normals || geometry->frames->has_colors);
    return true;
}

bool mk_load_geometry(mk_job *job, const mk_sampled_shape *shape, mk_sampled_geometry *geometry)
{
    mk_pool pool = mk_pool_make(job);
    mk_fetch fetch = fetch_from(job, &pool, shape, 0);
    mk_times times = {0};
    bool is_remade = shape->is_particles || mk_changes(shape->source, shape->face_counts) ||
                     mk_changes(shape->source, shape->face_indices);
    *geometry = (mk_sampled_geometry){0};
    bool loaded =
        list_times(&fetch, shape, &times) && survey(&fetch, shape, &times, &is_remade) &&
        (isinf(fetch.time) || (is_remade ? load_changing : load_fixed)(&fetch, shape, &times, geometry));
    mk_pool_free(&pool);
    return loaded;
}
