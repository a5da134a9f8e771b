// A model for each node, and for each instance that needs its own.
#include "format/fbx/writer.h"

#include "base/text.h"

typedef struct model {
    fbx_id id, parent;
    const char *name, *type;
    mk_transform transform;
    mk_inheritance inheritance;
    bool hidden;
    const mk_affine *geometric; // may be NULL
} model;

static void put_transform(fbx_writer *writer, const char *name, const char *const properties[3],
                          fbx_type type, const mk_transform *transform)
{
    if (!mk_equal(transform->shear, mk_v3(0, 0, 0)))
        mk_warn(writer->job, "shear-dropped", "FBX cannot hold the shear of '%s', which is dropped", name);
    mk_fbx_put_vector(writer->out, properties[0], type, transform->translation, FBX_UNITS_PER_METRE);
    mk_fbx_put_vector(writer->out, properties[1], type, mk_quat_to_euler(transform->rotation, MK_XYZ), 1);
    mk_fbx_put_vector(writer->out, properties[2], type, transform->scale, 1);
}

static void write_model(fbx_writer *writer, const model *m)
{
    static const char *const local[] = {"Lcl Translation", "Lcl Rotation", "Lcl Scaling"};
    static const char *const geometric[] = {"GeometricTranslation", "GeometricRotation", "GeometricScaling"};
    static const int inherit_types[] = {
        [MK_INHERIT_ALONG_OWN_AXES] = 0, [MK_INHERIT_MATRIX] = 1, [MK_INHERIT_NO_SCALE] = 2};
    fbx_emitter *out = writer->out;
    mk_fbx_open_object(writer, FBX_WRITE_MODEL, m->id, m->name, m->type);
    mk_fbx_put_int(out, "Version", 232);
    mk_fbx_open(out, "Properties70");
    put_transform(writer, m->name, local, FBX_TYPE_OWN, &m->transform);
    if (m->geometric && !mk_affine_near(m->geometric, &MK_AFFINE_IDENTITY, 0)) {
        mk_transform transform = mk_affine_to_transform(m->geometric);
        put_transform(writer, m->name, geometric, FBX_TYPE_FIXED_VECTOR, &transform);
    }
    mk_fbx_put_scalar(out, "InheritType", FBX_TYPE_ENUM, inherit_types[m->inheritance]);
    mk_fbx_put_scalar(out, "DefaultAttributeIndex", FBX_TYPE_INT, 0);
    if (m->hidden)
        mk_fbx_put_scalar(out, "Visibility", FBX_TYPE_OWN, 0);
    mk_fbx_close(out);
    mk_fbx_open(out, "Shading");
    mk_fbx_add_flag(out, true);
    mk_fbx_close(out);
    mk_fbx_put_string(out, "Culling", "CullingOff");
    mk_fbx_close(out);
    mk_fbx_connect(writer, m->id, m->parent, NULL);
}

static const char *with_suffix(fbx_writer *writer, const char *name, const char *role, uint32_t number)
{
    const char *longer = mk_format(writer->job, writer->pool, "%s_%s%u", name, role, number);
    writer->out->bytes.failed |= !longer;
    return longer ? longer : name;
}

static void write_node(fbx_writer *writer, uint32_t index, const mk_affine *geometric)
{
    const mk_node *node = &writer->scene->nodes.items[index];
    const fbx_node_plan *plan = &writer->nodes[index];
    const char *name = mk_fbx_label(writer, node->name, "Node", index);
    model m = {.id = plan->model,
               .parent = node->parent == MK_NONE ? FBX_ROOT_ID : writer->nodes[node->parent].model,
               .name = plan->lends_name ? with_suffix(writer, name, "node", index) : name,
               .type = plan->has_mesh  ? "Mesh"
                       : plan->is_bone ? "LimbNode"
                                       : "Null",
               .transform = node->rest,
               .inheritance = node->inheritance,
               .hidden = node->hidden,
               .geometric = geometric};
    write_model(writer, &m);
    if (plan->has_mesh)
        return;
    fbx_id attribute = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_ATTRIBUTE, attribute, m.name, m.type);
    mk_fbx_put_string(writer->out, "TypeFlags", plan->is_bone ? "Skeleton" : "Null");
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, attribute, m.id, NULL);
}

static void write_instance_model(fbx_writer *writer, uint32_t index)
{
    const fbx_instance_plan *plan = &writer->instances[index];
    uint32_t node = writer->scene->instances.items[index].node;
    const mk_node *source = &writer->scene->nodes.items[node];
    const char *name = mk_fbx_label(writer, source->name, "Node", node);
    bool borrows_name = writer->nodes[node].lends_name && writer->nodes[node].instance == index;
    bool at_root = plan->home == FBX_AT_ROOT;
    model m = {.id = plan->model,
               .parent = at_root ? FBX_ROOT_ID : writer->nodes[node].model,
               .name = borrows_name ? name : with_suffix(writer, name, "mesh", index),
               .type = "Mesh",
               .transform = mk_affine_to_transform(at_root ? &plan->bind
                                                           : &writer->scene->instances.items[index].offset),
               .hidden = source->hidden};
    write_model(writer, &m);
}

void mk_fbx_write_models(fbx_writer *writer)
{
    const mk_scene *scene = writer->scene;
    for (uint32_t node = 0; node < scene->nodes.count; node++) {
        const fbx_node_plan *plan = &writer->nodes[node];
        write_node(writer, node, plan->has_mesh ? &scene->instances.items[plan->instance].offset : NULL);
    }
    for (uint32_t i = 0; i < scene->instances.count; i++)
        if (writer->instances[i].home == FBX_UNDER_NODE || writer->instances[i].home == FBX_AT_ROOT)
            write_instance_model(writer, i);
}
