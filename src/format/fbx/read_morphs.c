// Blend shapes. A deformer has channels, and a channel one shape or several in-betweens. Before version 7200
// the shapes may instead be stored in the mesh, each driven by the property of its name.
#include "format/fbx/reader.h"

#include <stdlib.h>

typedef struct morph_reader {
    fbx_reader *reader;
    mk_pool *pool;
    fbx_geometry *geometry;
    const mk_polygons *polygons;
    MK_ARRAY(mk_morph) morphs;
} morph_reader;

static bool any_direction(const fbx_numbers *numbers)
{
    bool any = false;
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (!(fabs(numbers->items[i]) <= FLT_MAX))
            return false;
        any |= numbers->items[i] != 0;
    }
    return any;
}

// `strengths`, if it has one for each offset, gives the percentage of it that counts.
static bool read_shape(morph_reader *m, const fbx_record *record, const fbx_numbers *strengths,
                       mk_shape *shape)
{
    fbx_reader *reader = m->reader;
    fbx_numbers *points = &reader->numbers[0], *offsets = &reader->numbers[1], *turns = &reader->numbers[2];
    if (!mk_fbx_visit(&reader->tree, record) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "Indexes"), points) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "Normals"), turns) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(record, "Vertices"), offsets))
        return false;
    if (offsets->count != 3 * (uint64_t)points->count)
        return mk_bad_input(reader->job, "a blend shape of '%s' has %u coordinates for %u vertices",
                            m->polygons->name, offsets->count, points->count);
    bool scaled = strengths && strengths->count == points->count;
    bool has_normals = turns->count == offsets->count && any_direction(turns); // most programs write zeros
    uint32_t *vertices = MK_NEW_RAW(reader->job, m->pool, uint32_t, points->count);
    mk_vec3 *positions = MK_NEW_RAW(reader->job, m->pool, mk_vec3, (size_t)points->count * (1 + has_normals));
    if (!vertices || !positions)
        return false;
    mk_vec3 *normals = has_normals ? positions + points->count : NULL;

    *shape = (mk_shape){.at_weight = 1, .vertices = vertices, .positions = positions, .normals = normals};
    for (size_t i = 0; i < points->count; i++) {
        double strength = scaled ? strengths->items[i] / 100 : 1;
        vertices[shape->count] = fbx_index(points->items[i], m->polygons->point_count);
        positions[shape->count] = fbx_vec3(&offsets->items[3 * i], strength * reader->metres);
        if (normals)
            normals[shape->count] = fbx_vec3(&turns->items[3 * i], strength);
        if (vertices[shape->count] != MK_NONE)
            shape->count++;
        else if (mk_fbx_notice(reader, FBX_NOTICE_STRAY_OFFSET))
            mk_warn(reader->job, "reference-broken",
                    "blend shape offsets of '%s' that name no vertex are dropped", m->polygons->name);
    }
    return true;
}

static int compare_shapes(const void *a, const void *b)
{
    float first = ((const mk_shape *)a)->at_weight, second = ((const mk_shape *)b)->at_weight;
    return (first > second) - (first < second);
}

// Sorts the shapes and keeps those at distinct weights other than 0, where the mesh's own shape is.
static void order_shapes(fbx_reader *reader, mk_morph *morph, mk_shape *shapes, uint32_t count)
{
    qsort(shapes, count, sizeof *shapes, compare_shapes);
    morph->shapes = shapes;
    for (uint32_t i = 0; i < count; i++)
        if (shapes[i].at_weight != 0 && (i + 1 == count || shapes[i].at_weight != shapes[i + 1].at_weight))
            shapes[morph->shape_count++] = shapes[i];
    if (morph->shape_count < count)
        mk_warn(reader->job, "data-malformed",
                "in-between shapes of '%s' at 0%%, or at the same weight as another, are dropped",
                morph->name);
}

// FullWeights holds the percentage at which each shape is reached or, from Blender, one for each offset.
static bool read_channel_shapes(morph_reader *m, const fbx_object *channel, mk_morph *morph)
{
    fbx_reader *reader = m->reader;
    fbx_numbers *percentages = &reader->full_weights;
    uint32_t count = 0, i = 0;
    FBX_EACH_SOURCE (link, channel, FBX_GEOMETRY, "Shape")
        count++;
    mk_shape *shapes = MK_NEW(reader->job, m->pool, mk_shape, count);
    if (!shapes || !mk_fbx_numbers(&reader->tree, mk_fbx_child(channel->record, "FullWeights"), percentages))
        return false;
    bool per_offset = count == 1 && (percentages->count > 1 || reader->author == FBX_BY_BLENDER);
    FBX_EACH_SOURCE (link, channel, FBX_GEOMETRY, "Shape") {
        if (!read_shape(m, link->source->record, per_offset ? percentages : NULL, &shapes[i]))
            return false;
        bool given = !per_offset && i < percentages->count && fabs(percentages->items[i]) <= FLT_MAX;
        shapes[i].at_weight = (float)(given ? percentages->items[i] / 100 : (i + 1.0) / count);
        i++;
    }
    order_shapes(reader, morph, shapes, count);
    return true;
}

// Maya puts the deformer's name and a dot before each channel's.
static fbx_text channel_name(const fbx_object *deformer, const fbx_object *channel)
{
    fbx_text name = channel->name;
    size_t prefix = deformer->name.size;
    if (name.size > prefix + 1 && name.data[prefix] == '.' &&
        fbx_same((fbx_text){name.data, prefix}, deformer->name))
        return (fbx_text){name.data + prefix + 1, name.size - prefix - 1};
    return name;
}

static bool push_morph(morph_reader *m, mk_morph morph, fbx_morph_source source)
{
    return morph.shape_count == 0 || (MK_PUSH(m->reader->job, m->pool, &m->morphs, morph) &&
                                      MK_PUSH(m->reader->job, m->reader->pool, &m->geometry->morphs, source));
}

static bool read_channel(morph_reader *m, const fbx_object *deformer, fbx_object *channel)
{
    fbx_reader *reader = m->reader;
    fbx_text property = fbx_literal("DeformPercent");
    double percent = mk_fbx_number(mk_fbx_child(channel->record, property.data), 0, 0);
    percent = fbx_component(mk_fbx_own_property(&reader->graph, channel, property), 0, percent);
    mk_morph morph = {.name = mk_fbx_name(reader, channel_name(deformer, channel)),
                      .weight = (float)(percent / 100)};
    return morph.name && mk_fbx_visit_object(&reader->tree, channel) &&
           read_channel_shapes(m, channel, &morph) &&
           push_morph(m, morph, (fbx_morph_source){channel, property});
}

static bool read_embedded_shape(morph_reader *m, const fbx_record *record)
{
    fbx_reader *reader = m->reader;
    fbx_text name = mk_fbx_string(record, 0);
    double percent = fbx_component(mk_fbx_own_property(&reader->graph, m->geometry->object, name), 0, 0);
    mk_shape *shape = MK_NEW(reader->job, m->pool, mk_shape, 1);
    mk_morph morph = {mk_fbx_name(reader, name), (float)(percent / 100), shape, 1};
    return shape && morph.name && read_shape(m, record, NULL, shape) &&
           push_morph(m, morph, (fbx_morph_source){NULL, name});
}

bool mk_fbx_read_morphs(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry, mk_polygons *polygons)
{
    morph_reader m = {.reader = reader, .pool = pool, .geometry = geometry, .polygons = polygons};
    FBX_EACH_SOURCE (deformer, geometry->object, FBX_DEFORMER, "BlendShape") {
        if (!mk_fbx_visit_object(&reader->tree, deformer->source))
            return false;
        FBX_EACH_SOURCE (channel, deformer->source, FBX_DEFORMER, "BlendShapeChannel")
            if (!read_channel(&m, deformer->source, channel->source))
                return false;
    }
    bool has_channels = m.morphs.count > 0;
    for (const fbx_record *child = geometry->object->record->children; child && !has_channels;
         child = child->next)
        if (fbx_named(child, "Shape") && !read_embedded_shape(&m, child))
            return false;
    polygons->morphs = m.morphs.items;
    polygons->morph_count = m.morphs.count;
    return true;
}

bool mk_fbx_use_morphs(fbx_reader *reader, const fbx_geometry *geometry, fbx_object *model, uint32_t instance)
{
    uint32_t count = geometry->morphs.count;
    if (count == 0)
        return true;
    if (!mk_fbx_spend(&reader->tree, (double)count * sizeof(fbx_morph_use)))
        return false;
    fbx_morph_use *uses = MK_NEW_RAW(reader->job, reader->pool, fbx_morph_use, count);
    fbx_object *holder = geometry->object->kind == FBX_MODEL ? model : geometry->object;
    for (uint32_t morph = 0; uses && morph < count; morph++) {
        const fbx_morph_source *source = &geometry->morphs.items[morph];
        fbx_object *driver = source->channel ? source->channel : holder;
        uses[morph] = (fbx_morph_use){source->property, instance, morph, driver->morph_uses};
        driver->morph_uses = &uses[morph];
    }
    return uses != NULL;
}
