#include "format/abc/shape.h"

static bool has_schema(const mk_abc_object *object, const char *schema)
{
    return mk_abc_says(object->metadata, "schema", schema);
}

bool mk_abc_is_shape(const mk_abc_object *object)
{
    return has_schema(object, "AbcGeom_PolyMesh_v1") || has_schema(object, "AbcGeom_SubD_v1") ||
           has_schema(object, "AbcGeom_Points_v1");
}

static mk_scope scope_of(const char *metadata)
{
    return mk_abc_says(metadata, "geoScope", "fvr")   ? MK_EACH_CORNER
           : mk_abc_says(metadata, "geoScope", "uni") ? MK_EACH_FACE
           : mk_abc_says(metadata, "geoScope", "con") ? MK_ONE_FOR_ALL
                                                      : MK_EACH_POINT;
}

// From an array, or a compound of values and indices. `property` may be NULL.
static mk_sampled_attribute attribute_of(const mk_abc_property *property)
{
    const mk_abc_property *values =
        property && property->is_compound ? mk_abc_child(property, ".vals") : property;
    if (!values || values->sample_count == 0 || values->type >= MK_ABC_STRING)
        return (mk_sampled_attribute){0};
    // Houdini may store a vector as several single numbers.
    const char *repeats = mk_abc_metadata(property->metadata, "arrayExtent");
    bool is_tuple = repeats[0] >= '2' && repeats[0] <= '9' && (repeats[1] == ';' || !repeats[1]);
    return (mk_sampled_attribute){values, mk_abc_child(property, ".indices"), property->name,
                                  values->extent * (is_tuple ? (uint32_t)(repeats[0] - '0') : 1),
                                  scope_of(property->metadata)};
}

static mk_sampled_attribute attribute_in(const mk_abc_property *compound, const char *name, uint32_t width)
{
    mk_sampled_attribute attribute = attribute_of(mk_abc_child(compound, name));
    return attribute.width == width ? attribute : (mk_sampled_attribute){0};
}

// Colours and further UV sets have no fixed names. What else is there, such as a solver's state, is not for
// drawing.
static void find_sets(mk_job *job, const mk_abc_property *extras, mk_sampled_shape *shape)
{
    for (uint32_t i = 0; extras && i < extras->child_count; i++) {
        mk_sampled_attribute extra = attribute_of(&extras->children[i]);
        if (!extra.values)
            continue;
        const mk_abc_property *values = extra.values;
        const char *metadata = extras->children[i].metadata;
        bool is_color = (extra.width == 3 || extra.width == 4) &&
                        (mk_abc_says(metadata, "interpretation", "rgb") ||
                         mk_abc_says(metadata, "interpretation", "rgba") || strcmp(extra.name, "Cd") == 0);
        bool is_uv =
            extra.width == 2 && values->type >= MK_ABC_HALF && values->is_array && !shape->is_particles;
        if (!is_color && !is_uv)
            continue;
        uint32_t *count = is_color ? &shape->color_count : &shape->uv_count;
        if (*count < MK_MOST_SETS)
            (is_color ? shape->colors : shape->uvs)[(*count)++] = extra;
        else
            mk_warn(job, "attribute-dropped", "'%s' has over %d sets of %s; the rest are left out",
                    shape->name, MK_MOST_SETS, is_color ? "colours" : "UVs");
    }
    shape->alpha = attribute_in(extras, "Alpha", 1);
    shape->color_count = MK_MAX(shape->color_count, shape->alpha.values ? 1u : 0u);
}

static void find_widths(const mk_abc_property *geometry, const mk_abc_property *extras,
                        mk_sampled_shape *shape)
{
    static const char *const radii[] = {"pscale", "radiusPP", "radius"};
    shape->widths = attribute_in(geometry, ".widths", 1);
    shape->width_scale = shape->widths.values ? 1 : 2;
    for (size_t i = 0; !shape->widths.values && i < MK_COUNT(radii); i++)
        shape->widths = attribute_in(extras, radii[i], 1);
}

const mk_sampled_shape *mk_abc_describe_shape(mk_job *job, mk_abc_archive *archive,
                                              const mk_abc_object *object)
{
    const mk_abc_property *geometry = mk_abc_child(&object->properties, ".geom");
    const mk_abc_property *extras = mk_abc_child(geometry, ".arbGeomParams");
    mk_sampled_shape *shape = MK_NEW(job, &archive->source.shared.pool, mk_sampled_shape, 1);
    if (!shape)
        return NULL;
    *shape = (mk_sampled_shape){.source = &archive->source,
                                .name = object->name,
                                .points = mk_abc_child(geometry, "P"),
                                .velocities = attribute_in(geometry, ".velocities", 3),
                                .face_counts = mk_abc_child(geometry, ".faceCounts"),
                                .face_indices = mk_abc_child(geometry, ".faceIndices"),
                                .is_clockwise = true,
                                .normals = attribute_in(geometry, "N", 3),
                                .uvs = {attribute_in(geometry, "uv", 2)},
                                .is_particles = has_schema(object, "AbcGeom_Points_v1"),
                                .ids = mk_abc_child(geometry, ".pointIds")};
    shape->uv_count = shape->uvs[0].values ? 1 : 0;
    if (!shape->velocities.values)
        shape->velocities = attribute_in(extras, "v", 3);
    find_sets(job, extras, shape);
    if (shape->is_particles)
        find_widths(geometry, extras, shape);
    for (uint32_t i = 0; !shape->is_particles && i < object->child_count; i++) {
        const mk_abc_object *child = &archive->objects.items[object->first_child + i];
        mk_face_set set = {child->name, mk_abc_child(mk_abc_child(&child->properties, ".faceset"), ".faces")};
        if (set.faces && !MK_PUSH(job, &archive->source.shared.pool, &shape->face_sets, set))
            return NULL;
    }
    return shape;
}
