// The frame hierarchy. A frame or mesh stands wherever it is nested or referred to, so one may stand many
// times.
#include "format/xfile/xfile.h"

#include "base/path.h"
#include "format/xfile/reader.h"
#include "format/xfile/space.h"
#include "scene/far.h"

#include <string.h>

// An object whose children are being placed.
typedef struct visit {
    uint32_t next_child;
    uint32_t node;
} visit;

typedef MK_ARRAY(visit) visit_stack;

// What a child of a frame is. Blender gives a frame's name to its mesh too, so a mesh is tried first.
static uint32_t resolve_content(const mk_x_reader *r, uint32_t child)
{
    uint32_t mesh = mk_x_resolve(r, child, MK_X_MESH);
    return mesh != MK_NONE ? mesh : mk_x_resolve(r, child, MK_X_FRAME);
}

static void mark_referenced(mk_x_reader *r)
{
    uint32_t dangling = 0;
    const char *example = NULL;
    for (uint32_t i = 1; i < r->document.objects.count; i++) {
        const mk_x_object *object = mk_x_object_at(r, i);
        if (object->kind != MK_X_REFERENCE || mk_x_object_at(r, object->parent)->kind != MK_X_FRAME)
            continue;
        uint32_t content = resolve_content(r, i);
        if (content != MK_NONE)
            r->results[content].referenced = true;
        else if (mk_x_resolve(r, i, MK_X_MATRIX) == MK_NONE && dangling++ == 0)
            example = object->name;
    }
    if (dangling)
        mk_warn(r->job, "reference-broken",
                "frames refer to %u meshes or frames that the file lacks, such as '%s'", dangling, example);
}

static uint32_t add_node(mk_x_reader *r, uint32_t object, uint32_t parent)
{
    mk_x_indices *placed = &r->results[object].nodes;
    mk_affine matrix = MK_AFFINE_IDENTITY;
    uint32_t given = mk_x_find_child(r, object, MK_X_MATRIX);
    if (given != MK_NONE) {
        mk_x_numbers numbers = mk_x_numbers_of(r, given);
        if (!mk_x_take_matrix(&numbers, &matrix) || !mk_x_expect_end(&numbers))
            return MK_NONE;
    }
    const char *name =
        placed->count ? r->scene->nodes.items[placed->items[0]].name : mk_x_scene_name(r, object);
    if (name && !name[0] && mk_x_object_at(r, object)->kind == MK_X_MESH)
        name = mk_path_stem(r->job, r->pool, r->request->path);
    if (!name || !mk_x_spend(r, 8.0 * (double)strlen(name)))
        return MK_NONE;
    uint32_t node = mk_scene_push_node(r->job, r->scene, name, parent, mk_affine_to_transform(&matrix));
    if (node != MK_NONE && given != MK_NONE)
        r->scene->nodes.items[node].remainder =
            mk_x_vector(mk_remainder_of(mk_x_object_at(r, given)->numbers.items + 12, 1));
    return node != MK_NONE && MK_PUSH(r->job, r->pool, placed, node) ? node : MK_NONE;
}

// Meshes are read once every frame has a node for their skins to name. Until then an instance's mesh is an
// object.
static bool place(mk_x_reader *r, visit_stack *stack, uint32_t object, uint32_t parent)
{
    bool is_mesh = mk_x_object_at(r, object)->kind == MK_X_MESH;
    uint32_t node = is_mesh && parent != MK_NONE ? parent : add_node(r, object, parent);
    if (node == MK_NONE)
        return false;
    if (is_mesh)
        return mk_scene_push_instance(r->job, r->scene, node, object) != MK_NONE;
    if (!mk_x_visit(r, object))
        return false;
    // A path longer than the document has objects has met one of them twice.
    if (stack->count > r->document.objects.count)
        return mk_bad_input(r->job, "frame '%s' contains itself", mk_x_object_at(r, object)->name);
    return mk_within_limit(r->job, MK_LIMIT_DEPTH, stack->count) &&
           MK_PUSH(r->job, r->pool, stack, (visit){mk_x_object_at(r, object)->first_child, node});
}

static bool place_frames(mk_x_reader *r)
{
    visit_stack stack = {0};
    if (!MK_PUSH(r->job, r->pool, &stack, (visit){mk_x_object_at(r, 0)->first_child, MK_NONE}))
        return false;
    // References can multiply a small file without bound. Every step past one for each object counts as an
    // instance.
    for (double repeats = -(double)r->document.objects.count; stack.count;) {
        visit *top = &stack.items[stack.count - 1];
        uint32_t child = top->next_child;
        if (child == MK_NONE) {
            stack.count--;
            continue;
        }
        top->next_child = mk_x_object_at(r, child)->next_sibling;
        uint32_t content = resolve_content(r, child);
        if (!mk_within_limit(r->job, MK_LIMIT_INSTANCES, repeats++))
            return false;
        bool stands_here =
            content != MK_NONE && (stack.count > 1 || (content == child && !r->results[content].referenced));
        if (stands_here && !place(r, &stack, content, top->node))
            return false;
    }
    return true;
}

static bool check_all_placed(const mk_x_reader *r)
{
    MK_X_EACH_CHILD(r, 0, child)
    {
        const mk_x_object *object = mk_x_object_at(r, child);
        mk_at(r->job, r->document.place_kind, object->place);
        if (object->kind == MK_X_FRAME && !r->results[child].nodes.count)
            return mk_bad_input(r->job, "frame '%s' hangs from a ring of frames that contain each other",
                                object->name);
    }
    return true;
}

static bool read_meshes(mk_x_reader *r)
{
    for (uint32_t i = 0; i < r->scene->instances.count; i++) {
        mk_instance *instance = &r->scene->instances.items[i];
        const mk_x_result *result = &r->results[instance->mesh];
        if (result->index == MK_NONE && !mk_x_read_mesh(r, instance->mesh))
            return false;
        instance->mesh = result->index;
        instance->skin = result->skin;
        instance->materials = result->materials;
    }
    return true;
}

static bool read_document(mk_x_reader *r)
{
    uint32_t count = r->document.objects.count;
    r->results = MK_NEW(r->job, r->pool, mk_x_result, count);
    if (!r->results || !mk_x_index_labels(r) || !mk_names_init(r->job, r->pool, &r->images, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        r->results[i].index = r->results[i].skin = MK_NONE;
    mark_referenced(r);
    if (!place_frames(r) || !check_all_placed(r) || !read_meshes(r) || !mk_x_read_clips(r))
        return false;
    mk_at(r->job, NULL, 0);
    return r->scene->nodes.count || mk_bad_input(r->job, "the file has no Frame and no Mesh");
}

bool mk_read_xfile(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    mk_x_reader r = {.job = job, .pool = &pool, .request = request, .scene = scene};
    scene->file_scale = mk_x_vector(mk_v3(1, 1, 1));
    bool read = mk_x_parse(job, &pool, request->contents, request->options->text_encoding, &r.document) &&
                read_document(&r);
    mk_pool_free(&pool);
    return read;
}
