#include "scene/frames.h"

mk_vertex_frames *mk_vertex_frames_begin(mk_job *job, uint32_t point_count, uint32_t frame_count)
{
    mk_vertex_frames *frames = mk_shared_create(job, sizeof *frames);
    if (!frames)
        return NULL;
    frames->point_count = point_count;
    frames->frame_count = frame_count;
    frames->times = MK_NEW_RAW(job, &frames->shared.pool, double, frame_count);
    if (frames->times)
        return frames;
    mk_shared_release(&frames->shared);
    return NULL;
}

mk_vertex_frames *mk_vertex_frames_create(mk_job *job, uint32_t point_count, uint32_t frame_count)
{
    mk_vertex_frames *frames = mk_vertex_frames_begin(job, point_count, frame_count);
    if (!frames)
        return NULL;
    frames->points = MK_NEW_RAW(job, &frames->shared.pool, mk_vec3, (size_t)point_count * frame_count);
    if (frames->points)
        return frames;
    mk_shared_release(&frames->shared);
    return NULL;
}

static mk_mesh *kept_mesh(mk_job *job, const mk_vertex_frames *frames, uint32_t frame)
{
    (void)job;
    return mk_mesh_retain(((const mk_mesh *const *)frames->state)[frame]);
}

mk_vertex_frames *mk_kept_meshes_create(mk_job *job, uint32_t frame_count)
{
    mk_vertex_frames *frames = mk_vertex_frames_begin(job, 0, frame_count);
    if (!frames)
        return NULL;
    frames->read_mesh = kept_mesh;
    frames->state = MK_NEW(job, &frames->shared.pool, const mk_mesh *, frame_count);
    if (frames->state)
        return frames;
    mk_shared_release(&frames->shared);
    return NULL;
}

bool mk_keep_mesh(mk_job *job, mk_vertex_frames *frames, uint32_t frame, const mk_mesh *mesh)
{
    ((const mk_mesh **)frames->state)[frame] = mesh;
    return mk_shared_borrow(job, &frames->shared, &mesh->shared);
}

uint32_t mk_last_time_reached(const double *times, uint32_t count, double time)
{
    uint32_t last = 0;
    for (; count > 1; count -= count / 2)
        last += times[last + count / 2] <= time ? count / 2 : 0;
    return last;
}

mk_frame_blend mk_frames_around(const double *times, uint32_t count, double time)
{
    uint32_t first = mk_last_time_reached(times, count, time), second = MK_MIN(first + 1, count - 1);
    double span = times[second] - times[first];
    return (mk_frame_blend){first, second, span > 0 ? (float)fmax((time - times[first]) / span, 0) : 0};
}
