#include "eval/changing.h"

#include "scene/particles.h"

const mk_vertex_track *mk_find_changing_track(const mk_clip *clip, uint32_t instance)
{
    const mk_vertex_track *track = mk_find_vertex_track(clip, instance);
    return track && track->frames->read_mesh ? track : NULL;
}

mk_mesh *mk_changing_mesh(mk_job *job, const mk_vertex_track *track, double time)
{
    const mk_vertex_frames *frames = track->frames;
    time += track->time_offset;
    return frames->sample_mesh ? frames->sample_mesh(job, frames, time)
                               : frames->read_mesh(job, frames, mk_held_frame(frames, time));
}

mk_affine mk_changing_matrix(const mk_pose *pose, const mk_vertex_track *track)
{
    if (!track->final)
        return mk_pose_instance_matrix(pose, track->instance);
    return track->space_node == MK_NONE ? MK_AFFINE_IDENTITY : pose->worlds[track->space_node];
}

// NULL stays NULL. Failure is left in the job.
static mk_vec3 *turned(mk_job *job, mk_mesh *mesh, const mk_vec3 *vectors, const mk_affine *matrix)
{
    mk_vec3 *out = vectors ? MK_NEW_RAW(job, &mesh->shared.pool, mk_vec3, mesh->vertex_count) : NULL;
    for (uint32_t v = 0; out && v < mesh->vertex_count; v++)
        out[v] = mk_affine_vector(matrix, vectors[v]);
    return out;
}

static void move_tangents(mk_job *job, mk_mesh *mesh, const mk_affine *matrix, float sign)
{
    mesh->tangents = MK_COPY(job, &mesh->shared.pool, mk_vec4, mesh->tangents, mesh->vertex_count);
    for (uint32_t v = 0; mesh->tangents && v < mesh->vertex_count; v++)
        mesh->tangents[v] =
            mk_v4(mk_affine_vector(matrix, mk_xyz(mesh->tangents[v])), sign * mesh->tangents[v].w);
}

static void reverse_triangles(mk_job *job, mk_mesh *mesh)
{
    const uint32_t *given = mesh->indices;
    mesh->indices = MK_COPY(job, &mesh->shared.pool, uint32_t, given, mesh->index_count);
    for (uint32_t s = 0; mesh->indices && s < mesh->submesh_count; s++) {
        mk_submesh range = mesh->submeshes[s];
        for (uint32_t i = range.first; range.topology == MK_TRIANGLES && i < range.first + range.count;
             i += 3) {
            mesh->indices[i + 1] = given[i + 2];
            mesh->indices[i + 2] = given[i + 1];
        }
    }
}

mk_mesh *mk_mesh_moved(mk_job *job, const mk_mesh *mesh, const mk_affine *matrix)
{
    mk_mesh *out = mk_mesh_derive(job, mesh);
    if (!out)
        return NULL;
    mk_affine for_normals = mk_affine_for_normals(matrix);
    float determinant = mk_affine_determinant(matrix);
    out->positions = turned(job, out, mesh->positions, matrix);
    for (uint32_t v = 0; out->positions && v < out->vertex_count; v++)
        out->positions[v] = mk_add(out->positions[v], matrix->translation);
    out->normals = turned(job, out, mesh->normals, &for_normals);
    out->velocities = turned(job, out, mesh->velocities, matrix);
    if (mesh->tangents)
        move_tangents(job, out, matrix, determinant < 0 ? -1.0f : 1.0f);
    if (determinant < 0)
        reverse_triangles(job, out);
    mk_scale_widths(job, out, mk_width_scale(matrix));
    return mk_mesh_finished(job, out);
}

mk_mesh *mk_posed_changing_mesh(mk_job *job, const mk_pose *pose, uint32_t instance)
{
    struct mk_moment moment = mk_stronger_moment(pose);
    const mk_vertex_track *track = mk_find_changing_track(moment.clip, instance);
    mk_mesh *own = track ? mk_changing_mesh(job, track, moment.time)
                         : mk_mesh_retain(mk_instance_mesh(pose->scene, instance));
    mk_affine matrix = track ? mk_changing_matrix(pose, track) : mk_pose_instance_matrix(pose, instance);
    mk_mesh *moved = own ? mk_mesh_moved(job, own, &matrix) : NULL;
    mk_mesh_release(own);
    return moved;
}
