#include "eval/cached.h"

#include "eval/skin_plan.h"

// Sampling on a frame then reads that one alone.
#define NEGLIGIBLE_SHARE 1e-7f

typedef struct kept_frame {
    const mk_vertex_frames *frames; // NULL if it keeps none
    uint32_t frame;
    bool has_points, has_normals, has_colors;
    mk_frame_buffers room;
} kept_frame;

// Frame f is kept at f % 2, so that playing forwards or backwards reads each once.
struct mk_frame_reader {
    kept_frame kept[2];
};

mk_frame_reader *mk_frame_reader_create(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    uint32_t points = 0, normals = 0, colors = 0;
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            const mk_vertex_track *track = &clip->vertex_tracks.items[t];
            if (!track->frames->read)
                continue;
            points = MK_MAX(points, track->frames->point_count);
            normals = MK_MAX(normals, track->frames->has_normals ? track->frames->point_count : 0);
            colors = MK_MAX(colors, track->frames->has_colors ? track->frames->point_count : 0);
        }
    }
    mk_frame_reader *reader = MK_NEW(job, pool, mk_frame_reader, 1);
    for (int i = 0; reader && points > 0 && i < 2; i++)
        reader->kept[i].room = (mk_frame_buffers){MK_NEW_RAW(job, pool, mk_vec3, points),
                                                  MK_NEW_RAW(job, pool, mk_vec3, normals),
                                                  MK_NEW_RAW(job, pool, mk_vec4, colors)};
    return mk_job_failed(job) ? NULL : reader;
}

typedef enum wanted_data {
    POINTS,
    POINTS_AND_NORMALS,
    COLORS
} wanted_data;

static bool fetch(mk_job *job, mk_frame_reader *reader, const mk_vertex_frames *frames, uint32_t frame,
                  wanted_data wanted, mk_frame_buffers *data)
{
    if (!frames->read) {
        *data = (mk_frame_buffers){.points = frames->points + (size_t)frame * frames->point_count};
        return true;
    }
    kept_frame *kept = &reader->kept[frame % 2];
    if (kept->frames != frames || kept->frame != frame)
        *kept = (kept_frame){.frames = frames, .frame = frame, .room = kept->room};
    *data = kept->room;
    mk_frame_buffers absent = {wanted != COLORS && !kept->has_points ? data->points : NULL,
                               wanted == POINTS_AND_NORMALS && !kept->has_normals ? data->normals : NULL,
                               wanted == COLORS && !kept->has_colors ? data->colors : NULL};
    if ((absent.points || absent.normals || absent.colors) && !frames->read(job, frames, frame, absent))
        return false;
    kept->has_points |= absent.points != NULL;
    kept->has_normals |= absent.normals != NULL;
    kept->has_colors |= absent.colors != NULL;
    return true;
}

typedef struct blend {
    mk_frame_buffers from, to;
    float share;
} blend;

static bool fetch_pair(mk_job *job, mk_frame_reader *reader, const mk_vertex_frames *frames, double time,
                       wanted_data wanted, blend *mix)
{
    mk_frame_blend pair = mk_frames_around(frames->times, frames->frame_count, time);
    if (frames->read && pair.share < NEGLIGIBLE_SHARE)
        pair.second = pair.first;
    else if (frames->read && pair.share > 1 - NEGLIGIBLE_SHARE)
        pair.first = pair.second;
    mix->share = pair.first == pair.second ? 0 : pair.share;
    return fetch(job, reader, frames, pair.first, wanted, &mix->from) &&
           fetch(job, reader, frames, pair.second, wanted, &mix->to);
}

bool mk_sample_frames(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                      const mk_vertex_frames *frames, double time, mk_vertex_buffers out)
{
    out.normals = frames->has_normals ? out.normals : NULL;
    out.tangents = frames->has_tangents ? out.tangents : NULL;
    if (frames->sample) {
        frames->sample(frames, time, out);
        return true;
    }
    blend mix;
    if (!fetch_pair(job, reader, frames, time, out.normals ? POINTS_AND_NORMALS : POINTS, &mix))
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t point = mk_mesh_point(mesh, v);
        out.positions[v] = mk_lerp(mix.from.points[point], mix.to.points[point], mix.share);
        if (out.normals && mix.from.normals && mix.to.normals)
            out.normals[v] = mk_normalise_or(
                mk_lerp(mix.from.normals[point], mix.to.normals[point], mix.share), mesh->normals[v]);
    }
    return true;
}

bool mk_sample_frame_points(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                            const mk_vertex_frames *frames, double time, const uint32_t *vertices,
                            uint32_t count, mk_planes out)
{
    blend mix;
    if (!fetch_pair(job, reader, frames, time, POINTS, &mix))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = mk_mesh_point(mesh, vertices[i]);
        mk_planes_set(out, i, mk_lerp(mix.from.points[point], mix.to.points[point], mix.share));
    }
    return true;
}

bool mk_sample_frame_colors(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                            const mk_vertex_frames *frames, double time, mk_vec4 *colors)
{
    if (frames->sample) {
        frames->sample_colors(frames, time, colors);
        return true;
    }
    blend mix;
    if (!fetch_pair(job, reader, frames, time, COLORS, &mix))
        return false;
    for (uint32_t v = 0; mix.from.colors && mix.to.colors && v < mesh->vertex_count; v++) {
        mk_vec4 from = mix.from.colors[mk_mesh_point(mesh, v)], to = mix.to.colors[mk_mesh_point(mesh, v)];
        colors[v] = mk_v4(mk_lerp(mk_xyz(from), mk_xyz(to), mix.share), from.w + (to.w - from.w) * mix.share);
    }
    return true;
}
