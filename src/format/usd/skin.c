#include "format/usd/skin.h"

#include "format/usd/motion.h"

#include <stdlib.h>

// The mesh, or the nearest ancestor with the attribute; the root if none has it.
static const mk_usd_prim *holder_of(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name)
{
    while (prim->parent && !mk_usd_find(stage, prim, name))
        prim = prim->parent;
    return prim;
}

static mk_usd_datum inherited(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name)
{
    return mk_usd_get(stage, holder_of(stage, prim, name), name);
}

bool mk_usd_find_binding(mk_usd_reader *r, const mk_usd_prim *mesh, const mk_usd_rig *rig,
                         mk_usd_binding *binding)
{
    const mk_usd_prim *weighted = holder_of(r->stage, mesh, "primvars:skel:jointIndices");
    const mk_usd_value *paths = inherited(r->stage, mesh, "skel:joints").value;
    uint32_t count = paths ? mk_usd_list_count(paths) : rig->joint_count, numbers;
    uint32_t *joints = MK_USD_NEW(&r->stage->loader, uint32_t, count);
    const float *bind =
        mk_usd_numbers(r->job, &r->pool, inherited(r->stage, mesh, "primvars:skel:geomBindTransform"),
                       MK_USD_AS_FLOATS, &numbers);
    if (!joints || !bind)
        return false;
    for (uint32_t i = 0; i < count; i++)
        joints[i] = paths ? mk_names_value(&rig->joint_paths, 0, mk_usd_text(&paths->items[i])) : i;
    *binding = (mk_usd_binding){
        mesh,  rig,    weighted->parent && count > 0 && rig->joint_count > 0 ? weighted : NULL,
        count, joints, numbers == 16 ? mk_usd_matrix(bind) : MK_AFFINE_IDENTITY};
    mk_free(&r->pool, bind);
    return !mk_job_failed(r->job);
}

static bool read_weights(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_binding *binding,
                         mk_polygons *p)
{
    static const char name[] = "primvars:skel:jointIndices";
    const mk_usd_prim *holder = binding->weighted;
    uint32_t joint_count, weight_count;
    const uint32_t *joints = mk_fetch_indices(fetch, mk_usd_find(r->stage, holder, name), &joint_count);
    const float *weights =
        mk_fetch_floats(fetch, mk_usd_find(r->stage, holder, "primvars:skel:jointWeights"), &weight_count);
    double each =
        fmax(floor(mk_usd_number(r->job, mk_usd_metadata(holder, name, MK_USD_ELEMENT_SIZE), 1)), 1);
    const char *scope = mk_usd_text(mk_usd_metadata(holder, name, MK_USD_INTERPOLATION).value);
    bool is_rigid = (!*scope || mk_usd_same(scope, "constant")) && joint_count != each * p->point_count;
    if (!joints || !weights)
        return false;
    if (joint_count != weight_count || joint_count != each * (is_rigid ? 1 : p->point_count)) {
        mk_warn(r->job, "data-malformed",
                "'%s' has %u joint indices and %u weights for %u points, so it is not skinned", fetch->object,
                joint_count, weight_count, p->point_count);
        return true;
    }
    MK_ARRAY(mk_point_weight) kept = {0};
    bool read = mk_usd_reader_spend(r, sizeof(mk_point_weight) * each * p->point_count), is_broken = false;
    for (size_t i = 0, size = (size_t)fmin(each, joint_count); read && i < size * p->point_count; i++) {
        mk_point_weight next = {(uint32_t)(i / size), joints[i % joint_count], weights[i % joint_count]};
        bool is_known = next.joint < binding->joint_count && binding->joints[next.joint] != MK_NONE &&
                        isfinite(next.weight);
        is_broken |= !is_known && next.weight != 0;
        read = !is_known || next.weight <= 0 || MK_PUSH(r->job, fetch->pool, &kept, next);
    }
    if (is_broken)
        mk_warn(r->job, "reference-broken",
                "weights of '%s' name joints that its skeleton lacks, and are left out", fetch->object);
    p->weights = kept.items;
    p->weight_count = kept.count;
    if (!read ||
        !mk_usd_same(mk_usd_text(inherited(r->stage, binding->prim, "primvars:skel:skinningMethod").value),
                     "dualQuaternion"))
        return read;
    float *shares = MK_NEW_RAW(r->job, fetch->pool, float, p->point_count);
    for (uint32_t i = 0; shares && i < p->point_count; i++)
        shares[i] = 1;
    p->dual_quaternion_shares = shares;
    return shares != NULL;
}

static int by_weight(const void *a, const void *b)
{
    const mk_shape *x = a, *y = b;
    return (x->at_weight > y->at_weight) - (x->at_weight < y->at_weight);
}

typedef MK_ARRAY(mk_shape) shapes;

// `shape` comes with its weight and its points. Offsets of normals count only if there is one for each of
// them.
static bool add_shape(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *target, const char *offsets,
                      const char *normals, mk_shape shape, shapes *all)
{
    uint32_t count, normal_count;
    shape.positions = (mk_vec3 *)mk_fetch_floats(fetch, mk_usd_find(r->stage, target, offsets), &count);
    shape.normals =
        normals ? (mk_vec3 *)mk_fetch_floats(fetch, mk_usd_find(r->stage, target, normals), &normal_count)
                : NULL;
    if (!shape.positions || !shape.normals ||
        !mk_usd_reader_spend(r, 8.0 * count + 4.0 * normal_count + all->count))
        return false;
    bool is_sound =
        (count == 0 || count / 3 == shape.count) && shape.at_weight != 0 && isfinite(shape.at_weight);
    for (uint32_t i = 0; i < all->count; i++)
        is_sound &= all->items[i].at_weight != shape.at_weight;
    if (!is_sound)
        mk_warn(r->job, "morph-dropped",
                "'%s' of '%s' does not fit its mesh or has no weight of its own, and is left out", offsets,
                target->path);
    shape.normals = normal_count == count && count > 0 ? shape.normals : NULL;
    shape.count = count / 3;
    return !is_sound || MK_PUSH(r->job, fetch->pool, all, shape);
}

static bool read_morph(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *target,
                       uint32_t point_count, mk_morph *morph)
{
    mk_shape whole = {.at_weight = 1};
    uint32_t *points = mk_fetch_indices(fetch, mk_usd_find(r->stage, target, "pointIndices"), &whole.count);
    bool is_dense = points && whole.count == 0;
    if (is_dense)
        points = MK_NEW_RAW(r->job, fetch->pool, uint32_t, whole.count = point_count);
    for (uint32_t i = 0; points && i < whole.count; i++)
        if ((points[i] = is_dense ? i : points[i]) >= point_count)
            return mk_fetch_fault(fetch, "'%s' moves point %u, but there are %u", target->path, points[i],
                                  point_count);
    whole.vertices = points;
    shapes all = {0};
    bool read = points && mk_usd_reader_spend(r, 4.0 * whole.count) &&
                add_shape(r, fetch, target, "offsets", "normalOffsets", whole, &all);
    mk_usd_property_names names = mk_usd_properties(r->stage, target, "inbetweens:");
    for (uint32_t i = 0; read && i < names.count; i++) {
        const char *name = names.items[i];
        double weight = mk_usd_number(r->job, mk_usd_metadata(target, name, MK_USD_WEIGHT), 0);
        whole.at_weight = fabs(weight) <= FLT_MAX ? (float)weight : 0;
        read = strchr(name, ':') != strrchr(name, ':') ||
               add_shape(r, fetch, target, name, mk_usd_join(&r->stage->loader, name, ":normalOffsets", ""),
                         whole, &all);
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof(mk_shape), by_weight);
    morph->shapes = all.items;
    morph->shape_count = all.count;
    return read;
}

static bool read_morphs(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *mesh, mk_polygons *p)
{
    const mk_usd_value *names = mk_usd_get(r->stage, mesh, "skel:blendShapes").value;
    mk_usd_items targets = mk_usd_paths(r->stage, mesh, "skel:blendShapeTargets", MK_USD_TARGETS);
    mk_morph *morphs = MK_NEW(r->job, fetch->pool, mk_morph, mk_usd_list_count(names));
    for (uint32_t i = 0; morphs && i < mk_usd_list_count(names); i++) {
        const mk_usd_prim *target =
            i < targets.count ? mk_usd_prim_at(r->stage, mk_usd_text(&targets.items[i].value)) : NULL;
        mk_morph *morph = &morphs[p->morph_count];
        morph->name = mk_usd_text(&names->items[i]);
        if (!mk_check_name_length(r->job, strlen(morph->name)) ||
            (target && !read_morph(r, fetch, target, p->point_count, morph)))
            return false;
        if (!target && !mk_job_failed(r->job))
            mk_warn(r->job, "reference-broken", "the blend shape '%s' of '%s' has no target", morph->name,
                    mesh->path);
        p->morph_count += morph->shape_count > 0;
    }
    p->morphs = morphs;
    return !mk_job_failed(r->job);
}

bool mk_usd_bind_points(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_binding *binding,
                        mk_polygons *polygons)
{
    return (!binding->weighted || read_weights(r, fetch, binding, polygons)) &&
           read_morphs(r, fetch, binding->prim, polygons);
}

// No weight names a joint that the skeleton lacks, so any other can take its place.
static uint32_t push_skin(mk_usd_reader *r, const mk_usd_binding *binding)
{
    uint32_t count = binding->joint_count;
    uint32_t *nodes = mk_usd_reader_spend(r, sizeof(mk_affine) * (double)count)
                          ? MK_NEW_RAW(r->job, &r->pool, uint32_t, count)
                          : NULL;
    mk_affine *binds = nodes ? MK_NEW_RAW(r->job, &r->pool, mk_affine, count) : NULL;
    for (uint32_t i = 0; binds && i < count; i++) {
        uint32_t joint = binding->joints[i] == MK_NONE ? 0 : binding->joints[i];
        nodes[i] = binding->rig->first_node + joint;
        binds[i] = mk_affine_mul(&binding->rig->joints[joint].inverse_bind, &binding->geometry_bind);
    }
    uint32_t skin =
        binds ? mk_scene_push_skin(r->job, r->scene, &(mk_skin){binding->prim->name, count, nodes, binds})
              : MK_NONE;
    mk_free(&r->pool, nodes);
    mk_free(&r->pool, binds);
    return skin;
}

bool mk_usd_bind_instance(mk_usd_reader *r, const mk_usd_binding *binding, uint32_t index)
{
    mk_instance *instance = &r->scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(r->scene, index);
    if (mesh->joint_count > 0 && (instance->skin = push_skin(r, binding)) == MK_NONE)
        return false;
    if (mesh->morph_count == 0)
        return true;
    float *weights = mk_usd_reader_spend(r, 8.0 * mesh->morph_count)
                         ? MK_NEW(r->job, &r->scene->pool, float, mesh->morph_count)
                         : NULL;
    instance->morph_weights = weights;
    for (uint32_t i = 0; weights && i < mesh->morph_count; i++) {
        uint32_t place = mk_names_value(&binding->rig->shape_names, 0, mesh->morphs[i].name);
        const mk_curve *curve = place == MK_NONE ? NULL : &binding->rig->shape_weights[place];
        if (curve && curve->key_count == 1)
            weights[i] = curve->values[0];
        else if (curve &&
                 !mk_usd_add_track(
                     r,
                     (mk_track){.channel = MK_CHANNEL_MORPH, .target = index, .element = i, .curve = *curve}))
            return false;
    }
    return weights != NULL;
}
