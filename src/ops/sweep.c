// Boxes that hold each instance at every time of a clip.
//
// Motion is smooth between keys, so each stretch is walked in steps short enough that a probe inside the step
// lands near the straight line between its ends. The box of all those samples is then padded by more than
// that miss.
#include "eval/changing.h"
#include "eval/curve.h"
#include "eval/deform.h"
#include "eval/keys.h"
#include "scene/particles.h"

#include <meshkiln/cull.h>

#define LONGEST_STEP (1 / 60.0)
// Off centre, as an S-shaped path crosses its chord in the middle.
#define PROBE_AT 0.4f
// As shares of the instance's size.
#define MOST_MISS 0.002f
#define MOST_TRAVEL 0.25f

enum {
    FEWEST_STEPS = 3,
    MOST_HALVINGS = 12,
    CORNERS = 8
};

typedef struct sweep {
    mk_job *job;
    const mk_clip *clip;
    mk_pose pose;
    const mk_deformer *deformer;
    mk_deform_space *space;
    size_t *starts;                   // of each instance's points, and one more
    bool *is_rigid;                   // then its points are the corners of its bounds
    mk_box *bounds;                   // its mesh's or, if that changes, those of all its frames
    const mk_vertex_track **changing; // or NULL
    mk_vec3 *from, *probe, *to;
    mk_box *boxes;
    float *padding;
} sweep;

static bool bound_frames(mk_job *job, const mk_vertex_frames *frames, mk_box *box)
{
    for (uint32_t f = 0; f < frames->frame_count; f++) {
        mk_mesh *mesh = mk_progress(job, "measuring bounds", 0) ? frames->read_mesh(job, frames, f) : NULL;
        if (!mesh)
            return false;
        const float *widths = mk_mesh_widths(mesh);
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            mk_vec3 reach = mk_scale(mk_v3(1, 1, 1), widths ? widths[v] / 2 : 0);
            *box = mk_box_include(mk_box_include(*box, mk_sub(mesh->positions[v], reach)),
                                  mk_add(mesh->positions[v], reach));
        }
        mk_mesh_release(mesh);
    }
    return true;
}

static bool prepare(sweep *s, mk_pool *pool, const mk_scene *scene)
{
    uint32_t count = scene->instances.count;
    s->starts = MK_NEW(s->job, pool, size_t, count + (size_t)1);
    s->is_rigid = MK_NEW(s->job, pool, bool, count);
    s->bounds = MK_NEW(s->job, pool, mk_box, count);
    s->changing = MK_NEW(s->job, pool, const mk_vertex_track *, count);
    s->padding = MK_NEW(s->job, pool, float, count);
    s->deformer = mk_deformer_create(s->job, pool, scene);
    if (!s->starts || !s->is_rigid || !s->bounds || !s->changing || !s->padding || !s->deformer ||
        !mk_pose_init(s->job, pool, &s->pose, scene))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        s->bounds[i] = mesh->bounds;
        s->changing[i] = mk_find_changing_track(s->clip, i);
        if (s->changing[i] && !bound_frames(s->job, s->changing[i]->frames, &s->bounds[i]))
            return false;
        s->is_rigid[i] = scene->instances.items[i].skin == MK_NONE && mesh->morph_count == 0 &&
                         !mk_box_is_empty(s->bounds[i]) &&
                         (s->changing[i] || !mk_find_vertex_track(s->clip, i));
        s->starts[i + 1] = s->starts[i] + (s->is_rigid[i] ? CORNERS : mesh->vertex_count);
        s->boxes[i] = mk_box_empty();
    }
    s->space = mk_deform_space_create(s->job, pool, s->deformer);
    s->from = MK_NEW(s->job, pool, mk_vec3, s->starts[count]);
    s->probe = MK_NEW(s->job, pool, mk_vec3, s->starts[count]);
    s->to = MK_NEW(s->job, pool, mk_vec3, s->starts[count]);
    return !mk_job_failed(s->job);
}

static void sample(sweep *s, double time, mk_vec3 *points)
{
    const mk_scene *scene = s->pose.scene;
    mk_pose_sample(&s->pose, s->clip, time);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_vec3 *own = points + s->starts[i];
        if (s->is_rigid[i]) {
            mk_affine matrix = s->changing[i] ? mk_changing_matrix(&s->pose, s->changing[i])
                                              : mk_pose_instance_matrix(&s->pose, i);
            for (unsigned corner = 0; corner < CORNERS; corner++)
                own[corner] = mk_affine_point(&matrix, mk_box_corner(s->bounds[i], corner));
        } else {
            mk_deform(s->deformer, s->space, &s->pose, i, 0, (mk_vertex_buffers){.positions = own});
        }
        s->boxes[i] = mk_box_union(s->boxes[i], mk_box_of_points(own, s->starts[i + 1] - s->starts[i]));
    }
}

// Whether the step just sampled is straight enough. If it cannot be shortened, it is paid for in padding.
static bool accept_step(sweep *s, bool is_shortest)
{
    for (uint32_t i = 0; i < s->pose.scene->instances.count; i++) {
        float miss = 0;
        float travel = 0;
        for (size_t p = s->starts[i]; p < s->starts[i + 1]; p++) {
            miss = fmaxf(miss, mk_distance(s->probe[p], mk_lerp(s->from[p], s->to[p], PROBE_AT)));
            travel = fmaxf(travel, mk_distance(s->from[p], s->to[p]));
        }
        float size = mk_box_diagonal(s->boxes[i]);
        bool straight = miss <= MOST_MISS * size && travel <= MOST_TRAVEL * size;
        if (!straight && !is_shortest)
            return false;
        float padding = straight ? 2 * MOST_MISS * size : 2 * miss + travel;
        s->padding[i] = fmaxf(s->padding[i], travel > 0 || miss > 0 ? padding : 0);
    }
    return true;
}

// The keys' own times are sampled apart from the stretch between them, as the pose may jump there.
static bool walk(sweep *s, double start, double end)
{
    sample(s, end, s->from);
    start += 2 * mk_time_slack(start);
    end -= 2 * mk_time_slack(end);
    if (start >= end)
        return true;
    double longest = fmin((end - start) / FEWEST_STEPS, LONGEST_STEP);
    int halvings = 0;
    sample(s, start, s->from);
    while (start < end && mk_progress(s->job, "measuring bounds", start / s->clip->duration)) {
        double next = fmin(start + ldexp(longest, -halvings), end);
        sample(s, start + (next - start) * PROBE_AT, s->probe);
        sample(s, next, s->to);
        if (!accept_step(s, halvings == MOST_HALVINGS)) {
            halvings++;
            continue;
        }
        mk_vec3 *spare = s->from;
        s->from = s->to;
        s->to = spare;
        start = next;
        halvings -= halvings > 0;
    }
    return !mk_job_failed(s->job);
}

static bool sweep_clip(sweep *s, mk_pool *pool)
{
    mk_times keys = {0};
    if (!mk_within_limit(s->job, MK_LIMIT_FRAMES, s->clip->duration * 30) ||
        !mk_clip_key_times(s->job, pool, s->clip, &keys) || !MK_PUSH(s->job, pool, &keys, s->clip->duration))
        return false;
    for (uint32_t k = 0; k < keys.count; k++) {
        if (!walk(s, k > 0 ? keys.items[k - 1] : 0, keys.items[k]))
            return false;
    }
    for (uint32_t i = 0; i < s->pose.scene->instances.count; i++) {
        mk_vec3 padding = {s->padding[i], s->padding[i], s->padding[i]};
        s->boxes[i] = (mk_box){mk_sub(s->boxes[i].min, padding), mk_add(s->boxes[i].max, padding)};
    }
    return true;
}

mk_status mk_scene_boxes(const mk_context *context, const mk_scene *scene, uint32_t clip, mk_box *boxes,
                         mk_error *error)
{
    mk_job job;
    if (!mk_job_begin(&job, context) || !MK_GIVEN(&job, scene) || !MK_GIVEN(&job, boxes) ||
        !mk_check_clip_index(&job, scene, clip))
        return mk_job_end(&job, error);
    mk_pool pool = mk_pool_make(&job);
    sweep s = {.job = &job, .clip = mk_clip_at(scene, clip), .boxes = boxes};
    if (prepare(&s, &pool, scene)) {
        sample(&s, 0, s.from);
        if (s.clip)
            sweep_clip(&s, &pool);
    }
    mk_pool_free(&pool);
    return mk_job_end(&job, error);
}
