// Walks the stage, making a node of each prim that has a place in space, and one clip of all that changes.
#include "format/usd/usd.h"

#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "format/usd/instancer.h"
#include "format/usd/mesh.h"
#include "format/usd/motion.h"
#include "format/usd/xform.h"

typedef struct mk_usd_placement {
    mk_usd_motion motion;
    mk_visibility_keys visibility;
    const char *purpose; // empty if it is inherited
} placement;

// What a prim hands down.
typedef struct visit {
    uint32_t node, depth;
    mk_visibility_track visibility;
    bool is_stand_in; // a proxy or a guide
    bool is_in_skel_root;
} visit;

// A mesh that waits for its skeleton to be placed.
typedef struct waiting {
    mk_usd_prim *mesh, *skeleton;
    visit at;
} waiting;

typedef struct walker {
    mk_usd_reader *r;
    uint32_t top; // the node that turns the file's space into ours, or MK_NONE
    MK_ARRAY(waiting) waiting;
    mk_usd_prim *animation; // the first SkelAnimation
    bool has_skeleton;
    const char *first_hidden;
    uint32_t hidden_count;
    double visits;
} walker;

static bool enter(walker *w, mk_usd_prim *prim, visit at);

static bool is_among(const char *type, const char *const *types)
{
    while (*types && !mk_usd_same(type, *types))
        types++;
    return *types != NULL;
}

#define IS_AMONG(type, ...) is_among(type, (const char *const[]){__VA_ARGS__, NULL})

static void warn_if_undrawn(mk_job *job, const mk_usd_prim *prim)
{
    const char *type = prim->type;
    if (IS_AMONG(type, "BasisCurves", "NurbsCurves", "HermiteCurves"))
        mk_warn_about(job, "lines-dropped", type,
                      "'%s' is curves, which are left out; convert them to polygons", prim->path);
    else if (IS_AMONG(type, "NurbsPatch", "TetMesh", "Cube", "Sphere", "Cylinder", "Cylinder_1", "Cone",
                      "Capsule", "Capsule_1", "Plane"))
        mk_warn_about(job, "surface-dropped", type, "'%s' is a %s, which is left out; export it as a Mesh",
                      prim->path, type);
    else if (mk_usd_same(type, "Volume"))
        mk_warn_about(job, "surface-dropped", type,
                      "'%s' is a volume, which is left out; convert it to polygons", prim->path);
    else if (!IS_AMONG(type, "", "Xform", "Scope", "SkelRoot", "Camera") && !strstr(type, "Light") &&
             !strstr(type, "Physics"))
        mk_warn_about(job, "content-unknown", type, "'%s' is a %s, which is not read; only its children are",
                      prim->path, type);
}

static bool read_visibility(mk_usd_reader *r, const mk_usd_prim *prim, mk_visibility_keys *keys)
{
    const mk_usd_attribute *given = mk_usd_find(r->stage, prim, "visibility");
    uint8_t *values = given ? MK_NEW(r->job, &r->pool, uint8_t, given->count) : NULL;
    for (uint32_t k = 0; values && k < given->count; k++)
        values[k] =
            mk_usd_same(mk_usd_text(given->samples[k].datum.value), "invisible") ? MK_HIDDEN : MK_AS_PARENT;
    if (values)
        *keys = (mk_visibility_keys){given->count, given->times, values};
    return !mk_job_failed(r->job);
}

static const placement *placement_of(mk_usd_reader *r, mk_usd_prim *prim)
{
    mk_usd_made *made = mk_usd_made_of(r, prim->like);
    if (!made || made->placement)
        return made ? made->placement : NULL;
    placement *place = made->placement = MK_USD_NEW(&r->stage->loader, placement, 1);
    if (!place)
        return NULL;
    place->purpose = mk_usd_text(mk_usd_get(r->stage, prim, "purpose").value);
    place->motion.rest = mk_transform_identity();
    if (mk_usd_properties(r->stage, prim, "material:binding:collection:").count > 0)
        mk_warn(r->job, "material-changed",
                "'%s' binds materials to collections, which is not read; bind them to the meshes",
                prim->path);
    // A prim of these types has no transform, whatever it says.
    bool read = read_visibility(r, prim, &place->visibility) &&
                (IS_AMONG(prim->type, "", "Scope") || mk_usd_read_motion(r, prim, &place->motion));
    return read ? place : NULL;
}

static bool inherit_visibility(mk_usd_reader *r, mk_visibility_keys keys, visit *at)
{
    return mk_inherit_visibility(r->job, &r->clip->shared.pool, keys, &r->stage->loader.spent,
                                 &at->visibility);
}

// Those from `first` on whose skeletons are placed; `at_last`, the others too.
static bool add_waiting(walker *w, uint32_t first, bool at_last)
{
    uint32_t kept = first;
    for (uint32_t i = first; i < w->waiting.count; i++) {
        waiting next = w->waiting.items[i];
        const mk_usd_rig *rig = next.skeleton->made ? next.skeleton->made->rig : NULL;
        if (!rig && !at_last) {
            w->waiting.items[kept++] = next;
            continue;
        }
        if (!rig)
            mk_warn(w->r->job, "reference-broken", "'%s' is bound to '%s', which is no skeleton on the stage",
                    next.mesh->path, next.skeleton->path);
        if (!mk_usd_add_instance(w->r, next.mesh, next.at.node, next.at.visibility, rig))
            return false;
    }
    w->waiting.count = kept;
    return true;
}

static bool add_shape(walker *w, mk_usd_prim *prim, visit at)
{
    mk_usd_reader *r = w->r;
    if (at.is_stand_in || (!at.visibility.shown_at_first && at.visibility.switch_count == 0)) {
        w->first_hidden = w->hidden_count++ == 0 ? prim->path : w->first_hidden;
        return true;
    }
    mk_usd_prim *skeleton = mk_usd_inherited_target(r->stage, prim, "skel:skeleton");
    if (skeleton && !at.is_in_skel_root)
        mk_warn(r->job, "data-malformed", "'%s' is under no SkelRoot, so its skeleton does not move it",
                prim->path);
    return skeleton && at.is_in_skel_root
               ? MK_PUSH(r->job, &r->pool, &w->waiting, (waiting){prim, skeleton, at})
               : mk_usd_add_instance(r, prim, at.node, at.visibility, NULL);
}

static bool add_copies(walker *w, mk_usd_prim *instancer, visit at)
{
    mk_usd_reader *r = w->r;
    mk_usd_made *made = instancer->made;
    if (!made->copies && !(made->copies = mk_usd_read_copies(r, instancer)))
        return false;
    for (uint32_t i = 0; i < made->copies->count; i++) {
        const mk_usd_copy *copy = &made->copies->items[i];
        const char *name = mk_format(r->job, &r->pool, "%s_%lld", instancer->name, (long long)copy->id);
        visit own = at;
        uint32_t first = w->waiting.count;
        own.node = mk_usd_add_node(r, name, at.node, &copy->motion);
        mk_free(&r->pool, name);
        if (own.node == MK_NONE || !inherit_visibility(r, copy->visibility, &own) ||
            !enter(w, copy->prototype, own) || !add_waiting(w, first, false))
            return false;
    }
    return true;
}

static bool enter_children(walker *w, mk_usd_prim *prim, visit at)
{
    bool entered = mk_usd_list_children(w->r->stage, prim);
    for (uint32_t i = 0; entered && i < prim->child_names.count; i++)
        entered =
            !prim->children[i].is_active || !prim->children[i].is_drawn || enter(w, &prim->children[i], at);
    return entered;
}

static bool add_contents(walker *w, mk_usd_prim *prim, visit at)
{
    if (mk_usd_is_a(prim, "PointInstancer"))
        return add_copies(w, prim, at);
    if (IS_AMONG(prim->type, "Mesh", "Points"))
        return add_shape(w, prim, at) && enter_children(w, prim, at);
    if (mk_usd_is_a(prim, "Skeleton")) {
        w->has_skeleton = true;
        return mk_usd_place_skeleton(w->r, prim, at.node) && enter_children(w, prim, at);
    }
    if (!at.is_stand_in)
        warn_if_undrawn(w->r->job, prim);
    return enter_children(w, prim, at);
}

static bool enter(walker *w, mk_usd_prim *prim, visit at)
{
    mk_usd_reader *r = w->r;
    if (!mk_within_limit(r->job, MK_LIMIT_INSTANCES, ++w->visits) ||
        !mk_usd_within_depth(r->job, ++at.depth) ||
        !mk_progress(r->job, "reading", fmin(w->visits / r->stage->root.family_size, 1)))
        return false;
    if (!w->animation && mk_usd_is_a(prim, "SkelAnimation"))
        w->animation = prim;
    if (IS_AMONG(prim->type, "Material", "Shader", "NodeGraph", "GeomSubset", "BlendShape", "SkelAnimation",
                 "OpenVDBAsset", "Field3DAsset") ||
        mk_usd_after(prim->type, "Render"))
        return true;
    const placement *place = mk_usd_made_of(r, prim) ? placement_of(r, prim) : NULL;
    if (!place)
        return false;
    if (prim->made->is_entered)
        return mk_bad_input(r->job, "'%s' is the prototype of a point instancer that it contains",
                            prim->path);
    at.node = mk_usd_add_node(r, prim->name, place->motion.resets ? w->top : at.node, &place->motion);
    at.is_stand_in = *place->purpose ? IS_AMONG(place->purpose, "proxy", "guide") : at.is_stand_in;
    at.is_in_skel_root |= mk_usd_is_a(prim, "SkelRoot");
    prim->made->is_entered = true;
    bool entered =
        at.node != MK_NONE && inherit_visibility(r, place->visibility, &at) && add_contents(w, prim, at);
    prim->made->is_entered = false;
    return entered;
}

static bool add_top(walker *w)
{
    mk_usd_reader *r = w->r;
    double metres = mk_usd_setting(r->job, r->stage->layer, MK_USD_METRES_PER_UNIT, 0.01);
    if (metres < FLT_MIN || metres > FLT_MAX) {
        mk_warn(r->job, "space-guessed", "metersPerUnit is %g, so centimetres are taken", metres);
        metres = 0.01;
    }
    bool is_z_up = mk_usd_same(mk_usd_text(mk_usd_field_of(r->stage->layer, 0, MK_USD_UP_AXIS)), "Z");
    mk_transform space = {.rotation = mk_quat_from_euler(mk_v3(is_z_up ? -90 : 0, 0, 0), MK_XYZ),
                          .scale = mk_scale(mk_v3(1, 1, 1), (float)metres)};
    r->scene->file_axes_in_root = is_z_up || metres != 1;
    return !r->scene->file_axes_in_root ||
           (w->top = mk_scene_push_node(r->job, r->scene, "Space", MK_NONE, space)) != MK_NONE;
}

static bool walk(mk_usd_reader *r)
{
    walker w = {.r = r, .top = MK_NONE};
    if (!add_top(&w) ||
        !enter_children(&w, &r->stage->root, (visit){.node = w.top, .visibility = MK_ALWAYS_SHOWN}) ||
        !add_waiting(&w, 0, true))
        return false;
    if (w.hidden_count > 0)
        mk_warn(r->job, "hidden-dropped", "'%s' is a proxy, a guide or never visible, and is left out%s",
                w.first_hidden, w.hidden_count > 1 ? ", with others like it" : "");
    // A file of one animation is a source of clips.
    return w.has_skeleton || !w.animation || mk_usd_place_skeleton(r, w.animation, w.top);
}

static bool add_clip(mk_usd_reader *r)
{
    const mk_usd_stage *stage = r->stage;
    double rate = mk_usd_setting(r->job, stage->layer, MK_USD_FRAMES_PER_SECOND,
                                 mk_usd_codes_per_second(r->job, stage->layer));
    double end =
        mk_usd_retime(stage->seconds, mk_usd_setting(r->job, stage->layer, MK_USD_END_CODE, -INFINITY));
    // Some programs count time codes in seconds or in ticks.
    r->clip->frame_rate = rate > 1 && rate <= 240 ? rate : 0;
    r->clip->first_frame = -stage->seconds.offset * r->clip->frame_rate + 0.0;
    r->clip->duration = end > MK_FRAME_SLACK ? end : stage->last_time;
    mk_shared_retain(&r->clip->shared);
    return mk_scene_push_clip(r->job, r->scene, mk_clip_finished(r->job, r->clip)) != MK_NONE;
}

bool mk_read_usd(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_usd_stage stage;
    mk_usd_reader r = {.job = job, .pool = mk_pool_make(job), .stage = &stage, .scene = scene};
    const char *stem =
        mk_usd_open_stage(job, request, &stage) ? mk_path_stem(job, &r.pool, request->path) : NULL;
    if (stem) {
        stage.source->reader = &mk_usd_sample_reader;
        r.clip = mk_clip_begin(job, stem);
    }
    bool read = r.clip && walk(&r) && mk_usd_check_choices(&stage.composer) &&
                (!stage.files.is_animated || add_clip(&r));
    mk_clip_release(r.clip);
    mk_shared_release((mk_shared *)stage.source);
    mk_pool_free(&r.pool);
    return read && !mk_job_failed(job);
}
