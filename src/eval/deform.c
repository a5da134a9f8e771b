#include "eval/deform.h"

#include "eval/cached.h"
#include "eval/quick_skin.h"
#include "eval/skin.h"
#include "eval/skin_plan.h"
#include "eval/surface.h"

struct mk_deformer {
    const mk_scene *scene;
    const uint32_t **smooth_groups; // for each mesh; NULL unless its normals may be derived again
    const mk_quick_skin *quick;     // optional
    uint32_t largest_palette;
    uint32_t spare_vertices; // the most of any mesh that has smooth groups or a vertex track
};

struct mk_deform_space {
    mk_job *job;
    mk_frame_reader *reader;
    mk_quick_space *quick;
    mk_palette palette;
    mk_vertex_buffers faded;   // the second clip of a cross-fade
    mk_vec3 *unwanted_normals; // for a caller that takes tangents alone
};

static bool prepare_to_follow_surface(mk_job *job, mk_pool *pool, mk_deformer *deformer, uint32_t instance)
{
    const mk_mesh *mesh = mk_instance_mesh(deformer->scene, instance);
    const uint32_t **groups = &deformer->smooth_groups[deformer->scene->instances.items[instance].mesh];
    deformer->spare_vertices = MK_MAX(deformer->spare_vertices, mesh->vertex_count);
    return *groups || !mesh->normals || (*groups = mk_smooth_groups(job, pool, mesh));
}

static mk_deformer *make_deformer(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    mk_deformer *deformer = MK_NEW(job, pool, mk_deformer, 1);
    if (!deformer || !(deformer->smooth_groups = MK_NEW(job, pool, const uint32_t *, scene->meshes.count)))
        return NULL;
    deformer->scene = scene;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        deformer->largest_palette = MK_MAX(deformer->largest_palette, mk_palette_size(scene, i));
        if (mk_morphs_remake_normals(mesh) && !prepare_to_follow_surface(job, pool, deformer, i))
            return NULL;
    }
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            if (!prepare_to_follow_surface(job, pool, deformer, clip->vertex_tracks.items[t].instance))
                return NULL;
        }
    }
    return deformer;
}

const mk_deformer *mk_deformer_create(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    return make_deformer(job, pool, scene);
}

const mk_deformer *mk_playback_deformer_create(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    mk_deformer *deformer = make_deformer(job, pool, scene);
    if (deformer)
        deformer->quick = mk_quick_skin_create(job, pool, scene);
    return deformer && deformer->quick ? deformer : NULL;
}

mk_deform_space *mk_deform_space_create(mk_job *job, mk_pool *pool, const mk_deformer *deformer)
{
    mk_deform_space *space = MK_NEW(job, pool, mk_deform_space, 1);
    if (!space)
        return NULL;
    space->job = job;
    space->reader = mk_frame_reader_create(job, pool, deformer->scene);
    space->quick = deformer->quick ? mk_quick_space_create(job, pool, deformer->quick) : NULL;
    space->palette.matrices = MK_NEW_RAW(job, pool, mk_affine, deformer->largest_palette);
    space->palette.duals = MK_NEW_RAW(job, pool, mk_dual_joint, deformer->largest_palette);
    space->faded.positions = MK_NEW_RAW(job, pool, mk_vec3, deformer->spare_vertices);
    space->faded.normals = MK_NEW_RAW(job, pool, mk_vec3, deformer->spare_vertices);
    space->faded.tangents = MK_NEW_RAW(job, pool, mk_vec4, deformer->spare_vertices);
    space->unwanted_normals = MK_NEW_RAW(job, pool, mk_vec3, deformer->spare_vertices);
    return mk_job_failed(job) ? NULL : space;
}

void mk_deform_space_report_to(mk_deform_space *space, mk_job *job)
{
    space->job = job;
}

bool mk_start_positions(mk_deform_space *space, const mk_skin_plan *plan, const mk_vertex_track *track,
                        double time, mk_planes out)
{
    return mk_sample_frame_points(space->job, space->reader, plan->mesh, track->frames,
                                  time + track->time_offset, plan->vertices, plan->count, out);
}

static void copy_directions(const mk_mesh *mesh, mk_vertex_buffers out)
{
    if (out.normals)
        memcpy(out.normals, mesh->normals, mesh->vertex_count * sizeof(mk_vec3));
    if (out.tangents)
        memcpy(out.tangents, mesh->tangents, mesh->vertex_count * sizeof(mk_vec4));
}

// The vertices before morphs and skin. Returns whether their normals no longer fit them.
static bool start_vertices(mk_deform_space *space, const mk_mesh *mesh, const mk_vertex_track *track,
                           double time, mk_vertex_buffers out)
{
    copy_directions(mesh, out);
    const mk_vertex_frames *frames = track ? track->frames : NULL;
    if (!frames || frames->read_mesh ||
        !mk_sample_frames(space->job, space->reader, mesh, frames, time + track->time_offset, out)) {
        memcpy(out.positions, mesh->positions, mesh->vertex_count * sizeof(mk_vec3));
        return false;
    }
    if (frames->has_normals && !frames->has_tangents && out.tangents)
        mk_follow_normals(mesh, out);
    return !frames->has_normals && !frames->keeps_shape;
}

static void add_shape(const mk_shape *shape, float weight, mk_vertex_buffers out)
{
    for (uint32_t i = 0; i < shape->count; i++) {
        uint32_t v = shape->vertices[i];
        out.positions[v] = mk_add_scaled(out.positions[v], shape->positions[i], weight);
        if (out.normals && shape->normals)
            out.normals[v] = mk_add_scaled(out.normals[v], shape->normals[i], weight);
        if (out.tangents && shape->tangents)
            out.tangents[v] =
                mk_v4(mk_add_scaled(mk_xyz(out.tangents[v]), shape->tangents[i], weight), out.tangents[v].w);
    }
}

static void add_morphs(const mk_mesh *mesh, const float *weights, mk_vertex_buffers out)
{
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        mk_shape_mix mix = mk_morph_mix(&mesh->morphs[m], weights[m]);
        for (int i = 0; i < 2; i++) {
            if (mix.shapes[i] && mix.weights[i] != 0)
                add_shape(mix.shapes[i], mix.weights[i], out);
        }
    }
}

static const mk_palette *pose_palette(mk_deform_space *space, const mk_pose *pose, uint32_t instance,
                                      const mk_vertex_track *track)
{
    mk_palette *palette = &space->palette;
    if (track && track->final) {
        palette->joint_count = 0;
        palette->matrices[0] =
            track->space_node == MK_NONE ? MK_AFFINE_IDENTITY : pose->worlds[track->space_node];
        return palette;
    }
    palette->joint_count = mk_palette_size(pose->scene, instance) - 1;
    mk_pose_palette(pose, instance, palette->matrices);
    if (mk_instance_mesh(pose->scene, instance)->dual_quaternion_shares)
        mk_palette_split(palette);
    return palette;
}

static bool is_instance_mirrored(const mk_pose *pose, uint32_t instance)
{
    mk_affine matrix = mk_pose_instance_matrix(pose, instance);
    return mk_affine_determinant(&matrix) < 0;
}

static void deform_moment(const mk_deformer *deformer, mk_deform_space *space, const mk_pose *pose,
                          uint32_t instance, uint32_t influences, struct mk_moment moment,
                          mk_vertex_buffers out)
{
    const mk_mesh *mesh = mk_instance_mesh(pose->scene, instance);
    const uint32_t *groups = deformer->smooth_groups[pose->scene->instances.items[instance].mesh];
    const mk_vertex_track *track = mk_find_vertex_track(moment.clip, instance);
    if (space->quick && !track && (influences == 0 || influences >= mesh->max_influences) &&
        mk_quick_deform(space->quick, pose, instance, out))
        return;
    const mk_palette *palette = pose_palette(space, pose, instance, track);
    if (groups && out.tangents && !out.normals)
        out.normals = space->unwanted_normals;

    bool stale_normals = start_vertices(space, mesh, track, moment.time, out);
    bool mirrored = false;
    if (track && track->final) {
        // Final frames hold whatever mirror lies between the mesh and their space.
        mirrored = is_instance_mirrored(pose, instance) != (mk_affine_determinant(palette->matrices) < 0);
    } else if (mesh->morph_count > 0) {
        add_morphs(mesh, pose->morph_weights + pose->morph_starts[instance], out);
        stale_normals |= mesh->normals_follow_surface;
    }
    if (stale_normals && out.normals)
        mk_follow_surface(mesh, groups, mirrored, out);
    mk_skin_vertices(mesh, palette, influences, out);
}

static void fade_vertices(uint32_t count, mk_vertex_buffers out, mk_vertex_buffers towards, float share)
{
    for (uint32_t v = 0; v < count; v++) {
        out.positions[v] = mk_lerp(out.positions[v], towards.positions[v], share);
        if (out.normals)
            out.normals[v] = mk_normalise(mk_lerp(out.normals[v], towards.normals[v], share));
        if (out.tangents)
            out.tangents[v] =
                mk_v4(mk_normalise(mk_lerp(mk_xyz(out.tangents[v]), mk_xyz(towards.tangents[v]), share)),
                      out.tangents[v].w);
    }
}

void mk_deform(const mk_deformer *deformer, mk_deform_space *space, const mk_pose *pose, uint32_t instance,
               uint32_t influences, mk_vertex_buffers out)
{
    const mk_mesh *mesh = mk_instance_mesh(pose->scene, instance);
    if (mesh->vertex_count == 0)
        return;
    out.normals = mesh->normals ? out.normals : NULL;
    out.tangents = mesh->tangents ? out.tangents : NULL;
    deform_moment(deformer, space, pose, instance, influences, pose->moments[0], out);
    // Transforms and morph weights were faded in the pose; only vertex tracks remain.
    if (pose->fade > 0 && (mk_find_vertex_track(pose->moments[0].clip, instance) ||
                           mk_find_vertex_track(pose->moments[1].clip, instance))) {
        mk_vertex_buffers second = {space->faded.positions, out.normals ? space->faded.normals : NULL,
                                    out.tangents ? space->faded.tangents : NULL};
        deform_moment(deformer, space, pose, instance, influences, pose->moments[1], second);
        fade_vertices(mesh->vertex_count, out, second, pose->fade);
    }
}

void mk_deform_colors(mk_deform_space *space, const mk_pose *pose, uint32_t instance, mk_vec4 *colors)
{
    const mk_mesh *mesh = mk_instance_mesh(pose->scene, instance);
    struct mk_moment moment = mk_stronger_moment(pose);
    const mk_vertex_track *track = mk_find_vertex_track(moment.clip, instance);
    if (mesh->vertex_count == 0 || (track && track->frames->has_colors && !track->frames->read_mesh &&
                                    mk_sample_frame_colors(space->job, space->reader, mesh, track->frames,
                                                           moment.time + track->time_offset, colors)))
        return;
    mk_copy_colors(mesh, colors);
}

static bool is_triangle_mirrored(const mk_mesh *mesh, const mk_palette *palette, const uint32_t *triangle)
{
    int votes = 0;
    for (int i = 0; i < 3; i++) {
        mk_affine matrix = mk_vertex_matrix(mesh, palette, triangle[i], 0);
        votes += mk_affine_determinant(&matrix) < 0;
    }
    return votes >= 2;
}

void mk_deform_indices(mk_deform_space *space, const mk_pose *pose, uint32_t instance, uint32_t *indices)
{
    const mk_mesh *mesh = mk_instance_mesh(pose->scene, instance);
    if (mesh->index_count == 0)
        return;
    memcpy(indices, mesh->indices, mesh->index_count * sizeof *indices);
    const mk_palette *palette = pose_palette(space, pose, instance, NULL);
    bool any_mirrored = false;
    for (uint32_t j = 0; j <= palette->joint_count; j++)
        any_mirrored |= mk_affine_determinant(&palette->matrices[j]) < 0;
    for (uint32_t s = 0; any_mirrored && s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = 0; submesh->topology == MK_TRIANGLES && i < submesh->count; i += 3) {
            const uint32_t *triangle = mesh->indices + submesh->first + i;
            if (is_triangle_mirrored(mesh, palette, triangle)) {
                indices[submesh->first + i + 1] = triangle[2];
                indices[submesh->first + i + 2] = triangle[1];
            }
        }
    }
}
