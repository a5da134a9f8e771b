// Models become nodes, parents first.
#include "format/fbx/reader.h"
#include "scene/far.h"

#define BEING_PLACED (MK_NONE - 1)

const fbx_part mk_fbx_parts[MK_GIMBAL_PARTS] = {
    [MK_GIMBAL_TRANSLATION] = {"Lcl Translation", true},
    [MK_GIMBAL_ROTATION] = {"Lcl Rotation", false},
    [MK_GIMBAL_SCALE] = {"Lcl Scaling", false},
    [MK_GIMBAL_PRE_ROTATION] = {"PreRotation", false},
    [MK_GIMBAL_POST_ROTATION] = {"PostRotation", false},
    [MK_GIMBAL_ROTATION_OFFSET] = {"RotationOffset", true},
    [MK_GIMBAL_ROTATION_PIVOT] = {"RotationPivot", true},
    [MK_GIMBAL_SCALE_OFFSET] = {"ScalingOffset", true},
    [MK_GIMBAL_SCALE_PIVOT] = {"ScalingPivot", true},
};

bool mk_fbx_rotation_is_active(const fbx_reader *reader, const fbx_object *model)
{
    return mk_fbx_scalar(reader, model, "RotationActive", 1) != 0 &&
           mk_fbx_scalar(reader, model, "RotationSpaceForLimitOnly", 0) == 0;
}

mk_affine mk_fbx_geometric_transform(const fbx_reader *reader, const fbx_object *model)
{
    mk_transform transform = {
        .translation = mk_fbx_vector(reader, model, "GeometricTranslation", 0, reader->metres),
        .rotation = mk_quat_from_euler(mk_fbx_vector(reader, model, "GeometricRotation", 0, 1), MK_XYZ),
        .scale = mk_fbx_vector(reader, model, "GeometricScaling", 1, 1),
    };
    return mk_affine_from_transform(&transform);
}

static mk_gimbal read_gimbal(const fbx_reader *reader, const fbx_object *model)
{
    mk_gimbal gimbal = {.node = reader->scene->nodes.count, .order = MK_XYZ};
    for (unsigned part = 0; part < MK_GIMBAL_PARTS; part++)
        gimbal.parts[part] =
            mk_fbx_vector(reader, model, mk_fbx_parts[part].property, part == MK_GIMBAL_SCALE,
                          mk_fbx_parts[part].is_length ? reader->metres : 1);
    uint32_t order = fbx_index(mk_fbx_scalar(reader, model, "RotationOrder", 0), MK_ZYX + 1);
    if (!mk_fbx_rotation_is_active(reader, model))
        gimbal.parts[MK_GIMBAL_PRE_ROTATION] = gimbal.parts[MK_GIMBAL_POST_ROTATION] = mk_v3(0, 0, 0);
    else if (order != MK_NONE)
        gimbal.order = (mk_euler_order)order;
    return gimbal;
}

static mk_inheritance read_inheritance(const fbx_reader *reader, const fbx_object *model)
{
    double type = mk_fbx_scalar(reader, model, "InheritType", 1);
    return type == 0 ? MK_INHERIT_ALONG_OWN_AXES : type == 2 ? MK_INHERIT_NO_SCALE : MK_INHERIT_MATRIX;
}

static bool is_hidden(const fbx_reader *reader, const fbx_object *model, const fbx_object *parent)
{
    if (mk_fbx_scalar(reader, model, "Visibility", 1) == 0 || mk_fbx_scalar(reader, model, "Show", 1) == 0)
        return true;
    return parent && reader->scene->nodes.items[parent->index].hidden &&
           mk_fbx_scalar(reader, model, "Visibility Inheritance", 1) != 0;
}

static fbx_object *parent_of(const fbx_object *model)
{
    for (const fbx_link *link = model->targets; link; link = link->next_target)
        if (link->target->kind == FBX_MODEL && link->property.size == 0)
            return link->target;
    return NULL;
}

static uint32_t push_node(fbx_reader *reader, fbx_object *model, const char *name, uint32_t parent,
                          mk_gimbal gimbal, mk_transform rest)
{
    mk_job *job = reader->job;
    if (!mk_within_limit(job, MK_LIMIT_INSTANCES, reader->models.count + 1.0) ||
        !MK_PUSH(job, reader->pool, &reader->models, model) ||
        !MK_PUSH(job, reader->pool, &reader->gimbals, gimbal))
        return MK_NONE;
    return mk_scene_push_node(job, reader->scene, name, parent, rest);
}

static mk_vec3 read_remainder(const fbx_reader *reader, const fbx_object *model)
{
    const fbx_record *record =
        mk_fbx_property(&reader->graph, model, mk_fbx_parts[MK_GIMBAL_TRANSLATION].property);
    const double numbers[] = {fbx_component(record, 0, 0), fbx_component(record, 1, 0),
                              fbx_component(record, 2, 0)};
    return mk_remainder_of(numbers, reader->metres);
}

static bool add_model(fbx_reader *reader, fbx_object *model, uint32_t root)
{
    const fbx_object *parent = parent_of(model);
    const char *name = mk_fbx_name(reader, model->name);
    if (!name || !mk_fbx_visit_object(&reader->tree, model))
        return false;
    mk_gimbal gimbal = read_gimbal(reader, model);
    mk_transform rest = mk_gimbal_reduce(&gimbal);
    if (!mk_transform_is_finite(&rest))
        return mk_bad_input(reader->job, "the transform of '%s' is not finite", name);
    model->index = push_node(reader, model, name, parent ? parent->index : root, gimbal, rest);
    if (model->index == MK_NONE)
        return false;

    mk_node *node = &reader->scene->nodes.items[model->index];
    // The file's root has no scale to pass on, though ours may mirror.
    node->inheritance = parent ? read_inheritance(reader, model) : MK_INHERIT_MATRIX;
    node->remainder = read_remainder(reader, model);
    node->hidden = is_hidden(reader, model, parent);
    node->is_bone =
        fbx_is(model->type, "LimbNode") || fbx_is(model->type, "Limb") || fbx_is(model->type, "Root");
    return true;
}

// False, giving the identity, if the settings do not name three different axes.
static bool read_axes(const fbx_reader *reader, mk_affine *axes)
{
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const fbx_object *settings = &reader->graph.settings;
    mk_mat4 matrix = {{0}};
    unsigned seen = 0;
    for (unsigned row = 0; row < 3; row++) {
        uint32_t column = fbx_index(mk_fbx_scalar(reader, settings, names[row][0], row), 3);
        if (column == MK_NONE)
            break;
        matrix.m[4 * column + row] = mk_fbx_scalar(reader, settings, names[row][1], 1) < 0 ? -1.0f : 1.0f;
        seen |= 1u << column;
    }
    *axes = seen == 7 ? mk_affine_from_mat4(&matrix) : MK_AFFINE_IDENTITY;
    return seen == 7;
}

static bool add_root(fbx_reader *reader, uint32_t *root)
{
    mk_affine axes;
    if (!read_axes(reader, &axes))
        mk_warn(reader->job, "space-guessed",
                "GlobalSettings does not name three different axes; Y is taken as up");
    *root = MK_NONE;
    if (mk_affine_near(&axes, &MK_AFFINE_IDENTITY, 0))
        return true;
    reader->scene->file_axes_in_root = true;
    *root = push_node(reader, NULL, "RootNode", MK_NONE, (mk_gimbal){0}, mk_affine_to_transform(&axes));
    return *root != MK_NONE;
}

bool mk_fbx_read_nodes(fbx_reader *reader)
{
    uint32_t root;
    if (!add_root(reader, &root))
        return false;
    MK_ARRAY(fbx_object *) lineage = {0};
    for (uint32_t i = 0; i < reader->graph.object_count; i++) {
        fbx_object *model = &reader->graph.objects[i];
        if (model->kind == FBX_CONSTRAINT && mk_fbx_notice(reader, FBX_NOTICE_CONSTRAINT))
            mk_warn(reader->job, "constraints-ignored",
                    "constraints are not evaluated; bake the animation when exporting");
        if (model->kind != FBX_MODEL)
            continue;
        for (; model && model->index == MK_NONE; model = parent_of(model)) {
            model->index = BEING_PLACED;
            if (!MK_PUSH(reader->job, reader->pool, &lineage, model))
                return false;
        }
        if (model && model->index == BEING_PLACED) {
            const char *name = mk_fbx_name(reader, model->name);
            return name && mk_fbx_visit_object(&reader->tree, model) &&
                   mk_bad_input(reader->job, "the node '%s' is its own ancestor", name);
        }
        while (lineage.count > 0)
            if (!add_model(reader, lineage.items[--lineage.count], root))
                return false;
    }
    return true;
}
