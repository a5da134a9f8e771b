#include "format/usd/mesh.h"

#include "format/usd/primvars.h"
#include "format/usd/skin.h"

typedef struct mk_usd_part {
    mk_usd_paint paint;
    mk_usd_binding binding; // if it has a rig
    uint32_t mesh;          // or MK_NONE
    const mk_vertex_frames *frames;
    const uint32_t *materials;
} part;

typedef MK_ARRAY(mk_usd_prim *) subsets;

// A subset counts if it gives its faces another material than the mesh's.
static bool find_looks(mk_usd_reader *r, mk_usd_prim *prim, subsets *sets, mk_usd_paint *paint)
{
    if (!mk_usd_list_children(r->stage, prim) ||
        !(paint->looks = MK_NEW(r->job, &r->pool, const mk_usd_look *, prim->child_names.count + (size_t)1)))
        return false;
    paint->looks[paint->look_count++] = mk_usd_bound_look(r, prim);
    for (uint32_t i = 0; mk_usd_is_a(prim, "Mesh") && i < prim->child_names.count; i++) {
        mk_usd_prim *child = &prim->children[i];
        if (!child->is_active || !mk_usd_is_a(child, "GeomSubset"))
            continue;
        const char *element = mk_usd_text(mk_usd_get(r->stage, child, "elementType").value);
        const mk_usd_look *look =
            !*element || mk_usd_same(element, "face") ? mk_usd_bound_look(r, child) : NULL;
        if (look && look != paint->looks[0] && MK_PUSH(r->job, &r->pool, sets, child))
            paint->looks[paint->look_count++] = look;
    }
    return !mk_job_failed(r->job);
}

static bool push_materials(mk_usd_reader *r, const mk_usd_prim *prim, part *made)
{
    const mk_usd_paint *paint = &made->paint;
    bool double_sided = mk_usd_number(r->job, mk_usd_get(r->stage, prim, "doubleSided"), 0) != 0,
         has_any = false;
    uint32_t *materials = MK_NEW(r->job, &r->scene->pool, uint32_t, paint->look_count);
    for (uint32_t i = 0; materials && i < paint->look_count; i++) {
        const mk_usd_look *look = paint->looks[i];
        bool is_tinted = !look || !look->has_surface || look->color_name;
        materials[i] =
            mk_usd_push_material(r, look, is_tinted ? paint->tint : (mk_vec4){1, 1, 1, 1}, double_sided);
        has_any |= materials[i] != MK_NONE;
    }
    made->materials = has_any ? materials : NULL;
    return !mk_job_failed(r->job);
}

// For two prims with the same opinions, whose ancestors may differ.
static bool have_one_mesh(const part *a, const part *b)
{
    const mk_usd_binding *x = &a->binding, *y = &b->binding;
    return a->paint.look_count == b->paint.look_count && a->paint.is_tinted == b->paint.is_tinted &&
           memcmp(a->paint.looks, b->paint.looks, a->paint.look_count * sizeof(void *)) == 0 &&
           !x->rig == !y->rig &&
           (x->weighted ? x->weighted->like : NULL) == (y->weighted ? y->weighted->like : NULL) &&
           x->joint_count == y->joint_count &&
           (!x->rig || memcmp(x->joints, y->joints, x->joint_count * sizeof(uint32_t)) == 0);
}

static bool bind_shape(mk_usd_reader *r, mk_fetch fetch, const part *made, mk_sampled_shape *shape,
                       mk_polygons *bound)
{
    uint32_t floats;
    fetch.time = -INFINITY;
    if (!mk_fetch_count(&fetch, shape->points, &floats))
        return false;
    fetch.time = 0;
    bound->point_count = floats / 3;
    if (!mk_within_limit(r->job, MK_LIMIT_VERTICES, bound->point_count) ||
        !mk_usd_bind_points(r, &fetch, &made->binding, bound))
        return false;
    shape->binding = bound->weight_count > 0 || bound->morph_count > 0 ? bound : NULL;
    return true;
}

static bool keep_geometry(mk_usd_reader *r, const mk_sampled_shape *shape,
                          const mk_sampled_geometry *geometry, part *made)
{
    const mk_mesh *mesh = geometry->mesh;
    if (!mesh) {
        mk_warn(r->job, "mesh-empty", "'%s' has no %s at any time", shape->name,
                shape->is_particles ? "particles" : "faces");
        return true;
    }
    if (shape->binding && mesh->joint_count == 0 && mesh->morph_count == 0)
        mk_warn(r->job, "animation-dropped",
                "'%s' is made anew on each frame, so its skeleton does not move it", shape->name);
    // A crate stores equal values once, so a small file can hold very many large meshes.
    r->vertices += MK_MAX(mesh->vertex_count, mesh->index_count / 6);
    made->frames = geometry->frames;
    made->mesh = mk_scene_push_mesh(r->job, r->scene, mk_mesh_retain(mesh));
    return made->mesh != MK_NONE && mk_within_limit(r->job, MK_LIMIT_VERTICES, r->vertices) &&
           (!made->frames || (mk_shared_borrow(r->job, &r->clip->shared, &made->frames->shared) &&
                              mk_usd_reader_spend(r, sizeof(double) * (double)made->frames->frame_count)));
}

static bool load_mesh(mk_usd_reader *r, const mk_usd_prim *prim, const subsets *sets, part *made)
{
    mk_sampled_shape *shape = MK_USD_NEW(&r->stage->loader, mk_sampled_shape, 1);
    if (!shape || !mk_usd_describe_shape(r, prim, &made->paint, shape))
        return false;
    for (uint32_t i = 0; i < sets->count; i++)
        if (!MK_PUSH(r->job, r->stage->loader.pool, &shape->face_sets,
                     (mk_face_set){sets->items[i]->name, mk_usd_find(r->stage, sets->items[i], "indices")}))
            return false;
    mk_pool pool = mk_pool_make(r->job);
    mk_polygons bound = {0};
    mk_sampled_geometry geometry = {0};
    bool loaded =
        (!made->binding.rig || bind_shape(r, mk_usd_fetch(r->stage, &pool, prim), made, shape, &bound)) &&
        mk_load_geometry(r->job, shape, &geometry) && keep_geometry(r, shape, &geometry, made);
    shape->binding = NULL;
    mk_mesh_release(geometry.mesh);
    mk_shared_release((mk_shared *)geometry.frames);
    mk_pool_free(&pool);
    return loaded;
}

static part *read_part(mk_usd_reader *r, mk_usd_prim *prim, const mk_usd_rig *rig)
{
    part *made = MK_USD_NEW(&r->stage->loader, part, 1);
    subsets sets = {0};
    if (!made || !find_looks(r, prim, &sets, &made->paint) || !mk_usd_find_tint(r, prim, &made->paint) ||
        !push_materials(r, prim, made) || (rig && !mk_usd_find_binding(r, prim, rig, &made->binding)) ||
        !mk_usd_made_of(r, prim->like))
        return NULL;
    const part *twin = prim->like->made->shared_part;
    if (twin && have_one_mesh(twin, made)) {
        made->mesh = twin->mesh;
        made->frames = twin->frames;
        return made;
    }
    prim->like->made->shared_part = made;
    made->mesh = MK_NONE;
    return load_mesh(r, prim, &sets, made) ? made : NULL;
}

bool mk_usd_add_instance(mk_usd_reader *r, mk_usd_prim *prim, uint32_t node, mk_visibility_track visibility,
                         const mk_usd_rig *rig)
{
    mk_usd_made *own = mk_usd_made_of(r, prim);
    if (!own || (!own->part && !(own->part = read_part(r, prim, rig))))
        return false;
    const part *made = own->part;
    if (made->mesh == MK_NONE)
        return true;
    uint32_t index = visibility.instance = mk_scene_push_instance(r->job, r->scene, node, made->mesh);
    if (index == MK_NONE)
        return false;
    mk_instance *instance = &r->scene->instances.items[index];
    instance->materials = made->materials;
    // Samples may start before the clip does.
    instance->unseen = !visibility.shown_at_first;
    for (uint32_t i = 0; i < visibility.switch_count && visibility.switches[i] <= MK_FRAME_SLACK; i++)
        instance->unseen = !instance->unseen;
    mk_pool *pool = &r->clip->shared.pool;
    return (!made->binding.rig || mk_usd_bind_instance(r, &made->binding, index)) &&
           (!made->frames ||
            MK_PUSH(r->job, pool, &r->clip->vertex_tracks,
                    (mk_vertex_track){.instance = index, .frames = made->frames, .space_node = MK_NONE})) &&
           (visibility.switch_count == 0 || MK_PUSH(r->job, pool, &r->clip->visibility_tracks, visibility));
}
