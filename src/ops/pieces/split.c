#include "ops/pieces/split.h"

#include "eval/surface.h"
#include "ops/pieces/group.h"

// A mesh in a text file is often rounded more coarsely than its cache.
static const float DEFAULT_POSE_SLACK = 10;
// A mesh this many of its diagonals from the origin is moved there, or skinning would round it coarsely.
static const float FAR_DIAGONALS = 4;

typedef struct splitter {
    mk_job *job;
    mk_pool *pool;
    const mk_follower *follower;
    const mk_mesh *mesh;
    const uint32_t *owners; // for each point, its piece
    const mk_affine *to_cache;
    bool mirrored;
    bool *keeps_directions; // for each piece, whether the mesh's own normals and tangents fit it
    mk_split *split;
} splitter;

static uint32_t owner_of(const splitter *s, uint32_t vertex)
{
    return s->owners[mk_mesh_point(s->mesh, vertex)];
}

static void find_default_poses(splitter *s, mk_bodies pieces)
{
    mk_vec3 *points = s->follower->room.points;
    for (uint32_t v = 0; v < s->mesh->vertex_count; v++)
        points[mk_mesh_point(s->mesh, v)] = mk_affine_point(s->to_cache, s->mesh->positions[v]);
    for (uint32_t i = 0; i < pieces.count; i++) {
        mk_rigid_pose *pose = &s->split->defaults[i];
        bool fits = mk_place_body(s->follower, &pieces.items[i], points, DEFAULT_POSE_SLACK, pose);
        s->keeps_directions[i] = fits && pose->scale > 0;
        s->split->default_changed |= !fits;
        *pose = fits ? *pose : pieces.items[i].first;
    }
}

// Each vertex at rest. Its normal is the cache's, else the mesh's own, else that of the surface.
static bool find_rest_vertices(const splitter *s, mk_vertex_buffers *rest)
{
    const mk_mesh *mesh = s->mesh;
    uint32_t count = mesh->vertex_count;
    *rest = (mk_vertex_buffers){MK_NEW(s->job, s->pool, mk_vec3, count),
                                mesh->normals ? MK_NEW(s->job, s->pool, mk_vec3, count) : NULL,
                                mesh->tangents ? MK_NEW(s->job, s->pool, mk_vec4, count) : NULL};
    const uint32_t *groups = mk_smooth_groups(s->job, s->pool, mesh);
    if (mk_job_failed(s->job))
        return false;
    for (uint32_t v = 0; v < count; v++)
        rest->positions[v] = mk_sub(s->follower->rest[mk_mesh_point(mesh, v)], s->split->origin);
    if (!rest->normals)
        return true;
    mk_follow_surface(mesh, groups, s->mirrored, *rest);
    mk_affine for_normals = mk_affine_for_normals(s->to_cache);
    for (uint32_t v = 0; v < count; v++) {
        uint32_t piece = owner_of(s, v);
        bool keeps = piece != MK_NONE && s->keeps_directions[piece];
        mk_quat back = keeps ? mk_quat_conjugate(s->split->defaults[piece].rotation) : MK_QUAT_IDENTITY;
        if (keeps)
            rest->normals[v] = mk_rotate(back, mk_affine_vector(&for_normals, mesh->normals[v]));
        rest->normals[v] =
            mk_normalise_or(s->follower->rest_normals[mk_mesh_point(mesh, v)], rest->normals[v]);
        if (keeps && rest->tangents)
            rest->tangents[v] =
                mk_v4(mk_rotate(back, mk_affine_vector(s->to_cache, mk_xyz(mesh->tangents[v]))),
                      rest->tangents[v].w);
    }
    return true;
}

// The faces of pieces, or the others, as an unfinished mesh. `vertices` gets the old number of each vertex.
static mk_mesh *take_faces(const splitter *s, bool rigid, uint32_t *vertices)
{
    const mk_mesh *mesh = s->mesh;
    uint32_t *numbers = MK_NEW(s->job, s->pool, uint32_t, mesh->vertex_count);
    if (!numbers)
        return NULL;
    size_t index_count = 0;
    for (const mk_submesh *old = mesh->submeshes; old < mesh->submeshes + mesh->submesh_count; old++)
        for (uint32_t i = old->first; i < old->first + old->count; i++)
            if ((owner_of(s, mesh->indices[i]) != MK_NONE) == rigid) {
                numbers[mesh->indices[i]] = 1;
                index_count++;
            }
    uint32_t count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        vertices[count] = v;
        numbers[v] = numbers[v] ? count++ : MK_NONE;
    }
    mk_mesh *out = mk_mesh_gather(s->job, mesh, vertices, count);
    if (!out || !(out->indices = MK_NEW_RAW(s->job, &out->shared.pool, uint32_t, index_count)))
        return mk_mesh_finished(s->job, out);
    for (uint32_t n = 0; n < mesh->submesh_count; n++) {
        const mk_submesh *old = &mesh->submeshes[n];
        bool reversed = rigid && s->mirrored && old->topology == MK_TRIANGLES;
        out->submeshes[n].first = out->index_count;
        for (uint32_t i = 0; i < old->count; i++) {
            uint32_t number =
                numbers[mesh->indices[old->first + (reversed ? i - i % 3 + (3 - i % 3) % 3 : i)]];
            if (number != MK_NONE)
                out->indices[out->index_count++] = number;
        }
        out->submeshes[n].count = out->index_count - out->submeshes[n].first;
    }
    return out;
}

static mk_mesh *make_rigid_mesh(const splitter *s, uint32_t *vertices)
{
    mk_vertex_buffers rest;
    mk_mesh *out = find_rest_vertices(s, &rest) ? take_faces(s, true, vertices) : NULL;
    if (!out)
        return NULL;
    out->morph_count = out->unnormalised_vertices = 0;
    out->dual_quaternion_shares = NULL;
    out->influence_starts = MK_NEW(s->job, &out->shared.pool, uint32_t, out->vertex_count + (size_t)1);
    out->influences = MK_NEW(s->job, &out->shared.pool, mk_influence, out->vertex_count);
    for (uint32_t v = 0; out->influence_starts && out->influences && v < out->vertex_count; v++) {
        out->positions[v] = rest.positions[vertices[v]];
        if (rest.normals)
            out->normals[v] = rest.normals[vertices[v]];
        if (rest.normals && rest.tangents)
            out->tangents[v] = rest.tangents[vertices[v]];
        out->influences[v] = (mk_influence){owner_of(s, vertices[v]), 1};
        out->influence_starts[v + 1] = v + 1;
    }
    return mk_mesh_finished(s->job, out);
}

bool mk_split_mesh(const mk_follower *f, mk_bodies pieces, const mk_affine *to_cache, mk_split *split)
{
    mk_job *job = f->job;
    mk_vec3 centre = mk_box_centre(f->bounds);
    *split = (mk_split){
        .origin = mk_length(centre) > FAR_DIAGONALS * mk_box_diagonal(f->bounds) ? centre : mk_v3(0, 0, 0),
        .defaults = MK_NEW(job, f->pool, mk_rigid_pose, pieces.count)};
    splitter s = {.job = job,
                  .pool = f->pool,
                  .follower = f,
                  .mesh = f->mesh,
                  .owners = mk_bodies_of_points(f, pieces),
                  .to_cache = to_cache,
                  .mirrored = mk_affine_determinant(to_cache) < 0,
                  .keeps_directions = MK_NEW(job, f->pool, bool, pieces.count),
                  .split = split};
    uint32_t *vertices = MK_NEW(job, f->pool, uint32_t, f->mesh->vertex_count);
    if (mk_job_failed(job))
        return false;
    find_default_poses(&s, pieces);
    split->rigid = make_rigid_mesh(&s, vertices);
    split->soft = split->rigid ? mk_mesh_finished(job, take_faces(&s, false, vertices)) : NULL;
    if (split->soft && split->soft->vertex_count == 0) {
        mk_mesh_release(split->soft);
        split->soft = NULL;
    }
    return !mk_job_failed(job);
}

typedef struct coloring {
    const mk_vertex_frames *source;
    const mk_mesh *mesh;
} coloring;

static bool read_colors(mk_job *job, const mk_vertex_frames *frames, uint32_t frame, mk_frame_buffers out)
{
    const coloring *from = frames->state;
    for (uint32_t v = 0; out.points && v < from->mesh->vertex_count; v++)
        out.points[mk_mesh_point(from->mesh, v)] = from->mesh->positions[v];
    return !out.colors ||
           from->source->read(job, from->source, frame, (mk_frame_buffers){.colors = out.colors});
}

mk_vertex_frames *mk_colors_alone(mk_job *job, const mk_vertex_frames *frames, const mk_mesh *rigid)
{
    mk_vertex_frames *colors = mk_vertex_frames_begin(job, frames->point_count, frames->frame_count);
    if (!colors)
        return NULL;
    memcpy(colors->times, frames->times, frames->frame_count * sizeof(double));
    colors->state = MK_COPY(job, &colors->shared.pool, coloring, (&(coloring){frames, rigid}), 1);
    colors->read = read_colors;
    colors->has_colors = colors->keeps_shape = true;
    if (colors->state && mk_shared_borrow(job, &colors->shared, &frames->shared) &&
        mk_shared_borrow(job, &colors->shared, &rigid->shared))
        return colors;
    mk_shared_release(&colors->shared);
    return NULL;
}
