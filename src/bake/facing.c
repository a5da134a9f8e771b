#include "bake/facing.h"

#include "base/warning.h"
#include "eval/deform.h"

// How many of an instance's matrices are of each kind.
typedef struct facing {
    uint32_t collapsed, mirrored, plain;
} facing;

typedef struct walk {
    mk_job *job;
    mk_pool pool;
    const mk_bake_plan *plan;
    mk_pose pose;
    mk_affine *palette;
    const mk_manifest_clip *clip; // the one that is posed
    uint32_t next_clip, next_frame;
} walk;

static bool may_turn(const mk_scene *scene, const mk_clip *clip, const mk_track *track)
{
    bool of_gimbal = track->channel == MK_CHANNEL_GIMBAL && track->element == MK_GIMBAL_SCALE;
    if (!of_gimbal && track->channel != MK_CHANNEL_SCALE)
        return false;
    uint32_t node = of_gimbal ? clip->gimbals.items[track->target].node : track->target;
    mk_vec3 rest = scene->nodes.items[node].rest.scale;
    bool turns = rest.x <= 0 || rest.y <= 0 || rest.z <= 0;
    for (size_t i = 0; !turns && i < (size_t)track->curve.key_count * track->curve.width; i++)
        turns = track->curve.values[i] <= 0;
    return turns;
}

// Nearly every bake is spared the walk.
static bool anything_may_turn(const mk_bake_plan *plan)
{
    for (uint32_t c = 0; c < plan->clip_count; c++) {
        const mk_clip *clip = mk_clip_at(plan->scene, plan->clips[c].source_clip);
        for (uint32_t t = 0; clip && t < clip->tracks.count; t++)
            if (may_turn(plan->scene, clip, &clip->tracks.items[t]))
                return true;
    }
    return false;
}

// Free the walk's pool even if this fails.
static bool begin_walk(walk *w, mk_job *job, const mk_bake_plan *plan)
{
    *w = (walk){.job = job, .pool = mk_pool_make(job), .plan = plan};
    uint32_t largest = 0;
    for (uint32_t i = 0; i < plan->scene->instances.count; i++)
        largest = MK_MAX(largest, mk_palette_size(plan->scene, i));
    w->palette = MK_NEW(job, &w->pool, mk_affine, largest);
    return w->palette && mk_pose_init(job, &w->pool, &w->pose, plan->scene);
}

// False past the last baked frame, and when cancelled.
static bool pose_next_frame(walk *w)
{
    const mk_bake_plan *plan = w->plan;
    if (w->next_clip == plan->clip_count)
        return false;
    const mk_manifest_clip *clip = w->clip = &plan->clips[w->next_clip];
    mk_pose_sample(&w->pose, mk_clip_at(w->plan->scene, clip->source_clip),
                   clip->start + mk_frame_time(clip, w->next_frame));
    if (++w->next_frame == clip->frame_count) {
        w->next_frame = 0;
        w->next_clip++;
    }
    return mk_progress(w->job, "checking winding", (double)w->next_clip / plan->clip_count);
}

static facing facing_of(const walk *w, uint32_t instance)
{
    // A skin's last matrix is for vertices with no weights, which are a fault of their own.
    uint32_t count = MK_MAX(mk_palette_size(w->plan->scene, instance) - 1, 1);
    facing found = {0};
    mk_pose_palette(&w->pose, instance, w->palette);
    for (uint32_t i = 0; i < count; i++) {
        double determinant = mk_affine_determinant(&w->palette[i]);
        found.collapsed += determinant == 0;
        found.mirrored += determinant < 0;
        found.plain += determinant > 0;
    }
    return found;
}

static bool is_shown(facing f)
{
    return f.mirrored > 0 || f.plain > 0;
}

// Leaves the walk at the frame that turns it. MK_NONE if no part is turned.
static uint32_t find_turned_part(walk *w, facing *first)
{
    while (pose_next_frame(w)) {
        for (uint32_t i = 0; i < w->plan->scene->instances.count; i++) {
            facing now = facing_of(w, i);
            if (!is_shown(first[i]))
                first[i] = now;
            else if (now.mirrored > first[i].mirrored || now.plain > first[i].plain + first[i].collapsed)
                return i;
        }
    }
    return MK_NONE;
}

bool mk_warn_of_turned_parts(mk_job *job, const mk_bake_plan *plan)
{
    if (!anything_may_turn(plan))
        return true;
    walk w;
    facing *first =
        begin_walk(&w, job, plan) ? MK_NEW(job, &w.pool, facing, plan->scene->instances.count) : NULL;
    uint32_t turned = first ? find_turned_part(&w, first) : MK_NONE;
    const char *clip_file = turned != MK_NONE ? mk_clip_file(plan->scene, w.clip->source_clip) : NULL;
    if (turned != MK_NONE)
        mk_warn_in(job, "clip-mirrors-mesh", clip_file ? clip_file : mk_instance_file(plan->scene, turned),
                   "clip '%s' mirrors mesh '%s', which then shows its back faces, since a baked mesh has one "
                   "winding; draw it double-sided",
                   w.clip->name, mk_instance_name(plan->scene, turned));
    mk_pool_free(&w.pool);
    return !mk_job_failed(job);
}

static void face_collapsed_parts(walk *w, mk_scene *posed)
{
    const mk_scene *scene = w->plan->scene;
    MK_ARRAY(uint32_t) waiting = {0};
    for (uint32_t i = 0; i < scene->instances.count; i++)
        if (!is_shown(facing_of(w, i)) && !MK_PUSH(w->job, &w->pool, &waiting, i))
            return;
    const mk_deformer *deformer = waiting.count > 0 ? mk_deformer_create(w->job, &w->pool, scene) : NULL;
    mk_deform_space *space = deformer ? mk_deform_space_create(w->job, &w->pool, deformer) : NULL;
    while (space && waiting.count > 0 && pose_next_frame(w)) {
        for (uint32_t i = waiting.count; i-- > 0;) {
            uint32_t instance = waiting.items[i];
            if (!is_shown(facing_of(w, instance)))
                continue;
            const mk_mesh *mesh = mk_instance_mesh(posed, instance);
            mk_deform(deformer, space, &w->pose, instance, 0,
                      (mk_vertex_buffers){mesh->positions, mesh->normals, mesh->tangents});
            mk_deform_indices(space, &w->pose, instance, mesh->indices);
            waiting.items[i] = waiting.items[--waiting.count];
        }
    }
}

bool mk_face_collapsed_parts(mk_job *job, const mk_bake_plan *plan, mk_scene *posed)
{
    if (!anything_may_turn(plan))
        return true;
    walk w;
    if (begin_walk(&w, job, plan) && pose_next_frame(&w))
        face_collapsed_parts(&w, posed);
    mk_pool_free(&w.pool);
    return !mk_job_failed(job);
}
