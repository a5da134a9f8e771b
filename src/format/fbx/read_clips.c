// Takes become clips. From version 7000 a take is a stack of layers; a layer has a curve node for each
// property, and that a curve for each component. Version 6100 nests channels within the Takes section.
#include "format/fbx/reader.h"

static const fbx_component_source no_source = {NULL, NAN};

static unsigned axis_named(fbx_text name)
{
    return fbx_is(name, "d|Y") || fbx_is(name, "Y") ? 1 : fbx_is(name, "d|Z") || fbx_is(name, "Z") ? 2 : 0;
}

static bool read_sources(fbx_reader *reader, const fbx_object *curve_node, fbx_component_source sources[3])
{
    const fbx_record *defaults = mk_fbx_child(curve_node->record, "Properties70");
    if (!mk_fbx_visit_object(&reader->tree, curve_node) ||
        (defaults && !mk_fbx_visit(&reader->tree, defaults)))
        return false;
    sources[0] = sources[1] = sources[2] = no_source;
    for (const fbx_record *property = fbx_children(defaults); property; property = property->next) {
        fbx_text name = mk_fbx_string(property, 0);
        if (!fbx_is(name, "d"))
            sources[axis_named(name)].still = fbx_component(property, 0, NAN);
    }
    FBX_EACH_SOURCE (link, curve_node, FBX_CURVE, NULL)
        sources[axis_named(link->property)].curve = link->source->record;
    return true;
}

static bool read_curve_node(fbx_reader *reader, fbx_take *take, const fbx_object *curve_node)
{
    fbx_component_source sources[3];
    if (!read_sources(reader, curve_node, sources))
        return false;
    for (const fbx_link *link = curve_node->targets; link; link = link->next_target)
        if (!mk_fbx_spend(&reader->tree, sizeof *link) ||
            !mk_fbx_animate(reader, take, link->target, link->property, sources))
            return false;
    return true;
}

static bool read_layer_weight(fbx_reader *reader, fbx_take *take, const fbx_object *object, mk_layer *layer)
{
    layer->weight = (float)fmin(fmax(mk_fbx_scalar(reader, object, "Weight", 100) * FBX_PERCENT, 0), 1);
    FBX_EACH_SOURCE (link, object, FBX_CURVE_NODE, NULL) {
        fbx_component_source sources[3];
        if (!fbx_is(link->property, "Weight"))
            continue;
        if (!read_sources(reader, link->source, sources) ||
            !mk_fbx_read_keys(reader, sources[0].curve, take->start))
            return false;
        return reader->keys.count == 0 ||
               mk_fbx_make_curve(reader, take->clip, sources[0].curve, FBX_PERCENT, &layer->weight_curve);
    }
    return true;
}

static bool push_layer(fbx_reader *reader, fbx_take *take, const fbx_object *object)
{
    mk_clip *clip = take->clip;
    double mode = mk_fbx_scalar(reader, object, "BlendMode", 0);
    mk_layer layer = {.mode = mode == 0   ? MK_LAYER_ADD
                              : mode == 2 ? MK_LAYER_BLEND
                                          : MK_LAYER_REPLACE,
                      .compose_rotation = mk_fbx_scalar(reader, object, "RotationAccumulationMode", 0) == 0,
                      .compose_scale = mk_fbx_scalar(reader, object, "ScaleAccumulationMode", 0) == 0};
    mk_layer base = {.mode = MK_LAYER_REPLACE, .weight = 1};
    if (clip->layers.count == 0 && !MK_PUSH(reader->job, &clip->shared.pool, &clip->layers, base))
        return false;
    take->layer = clip->layers.count;
    return mk_fbx_spend(&reader->tree, sizeof layer) && read_layer_weight(reader, take, object, &layer) &&
           MK_PUSH(reader->job, &clip->shared.pool, &clip->layers, layer);
}

static bool read_layers(fbx_reader *reader, fbx_take *take, const fbx_object *stack)
{
    bool any_solo = false, is_base = true;
    FBX_EACH_SOURCE (link, stack, FBX_LAYER, NULL)
        any_solo |= mk_fbx_scalar(reader, link->source, "Solo", 0) != 0;
    FBX_EACH_SOURCE (link, stack, FBX_LAYER, NULL) {
        const fbx_object *layer = link->source;
        bool silent = mk_fbx_scalar(reader, layer, "Mute", 0) != 0 ||
                      (any_solo && !is_base && mk_fbx_scalar(reader, layer, "Solo", 0) == 0);
        if (!mk_fbx_visit_object(&reader->tree, layer) ||
            (!silent && !is_base && !push_layer(reader, take, layer)))
            return false;
        is_base = false;
        FBX_EACH_SOURCE (member, layer, FBX_CURVE_NODE, NULL)
            if (!silent && member->property.size == 0 && !read_curve_node(reader, take, member->source))
                return false;
    }
    return true;
}

static fbx_component_source channel_source(const fbx_record *channel)
{
    return (fbx_component_source){channel, mk_fbx_number(mk_fbx_child(channel, "Default"), 0, NAN)};
}

static bool read_channel(fbx_reader *reader, fbx_take *take, const fbx_object *model, fbx_text name,
                         const fbx_record *channel)
{
    fbx_component_source sources[3] = {channel_source(channel), no_source, no_source};
    for (const fbx_record *child = channel->children; child; child = child->next)
        if (fbx_named(child, "Channel"))
            sources[axis_named(mk_fbx_string(child, 0))] = channel_source(child);
    return mk_fbx_animate(reader, take, model, name, sources);
}

static bool read_transform_channel(fbx_reader *reader, fbx_take *take, const fbx_object *model,
                                   const fbx_record *channel)
{
    static const char *const letters[] = {
        [MK_GIMBAL_TRANSLATION] = "T", [MK_GIMBAL_ROTATION] = "R", [MK_GIMBAL_SCALE] = "S"};
    for (const fbx_record *child = channel->children; child; child = child->next)
        for (size_t part = 0; part < MK_COUNT(letters); part++)
            if (fbx_is(mk_fbx_string(child, 0), letters[part]) &&
                !read_channel(reader, take, model, fbx_literal(mk_fbx_parts[part].property), child))
                return false;
    return true;
}

static bool read_channels(fbx_reader *reader, fbx_take *take, const fbx_record *record)
{
    for (const fbx_record *entry = record->children; entry; entry = entry->next) {
        const fbx_object *model =
            fbx_named(entry, "Model") ? mk_fbx_object_at(&reader->graph, entry, 0) : NULL;
        for (const fbx_record *channel = entry->children; model && channel; channel = channel->next) {
            if (!fbx_named(channel, "Channel"))
                continue;
            fbx_text name = mk_fbx_string(channel, 0);
            if (!(fbx_is(name, "Transform") ? read_transform_channel(reader, take, model, channel)
                                            : read_channel(reader, take, model, name, channel)))
                return false;
        }
    }
    return true;
}

// In ticks. A file that says nothing of it has zeros.
typedef struct span {
    double start, stop;
} span;

static bool is_stated(span s)
{
    return (s.start != 0 || s.stop != 0) && s.stop >= s.start && isfinite(s.stop - s.start);
}

static span listed_span(const fbx_record *take)
{
    const fbx_record *local = mk_fbx_child(take, "LocalTime"),
                     *reference = mk_fbx_child(take, "ReferenceTime");
    span s = {mk_fbx_number(local, 0, 0), mk_fbx_number(local, 1, 0)};
    return is_stated(s) ? s : (span){mk_fbx_number(reference, 0, 0), mk_fbx_number(reference, 1, 0)};
}

static span stack_span(const fbx_reader *reader, const fbx_object *stack, const fbx_dictionary *listed_takes)
{
    span s = {mk_fbx_scalar(reader, stack, "LocalStart", 0), mk_fbx_scalar(reader, stack, "LocalStop", 0)};
    if (!is_stated(s))
        s = (span){mk_fbx_scalar(reader, stack, "ReferenceStart", 0),
                   mk_fbx_scalar(reader, stack, "ReferenceStop", 0)};
    return is_stated(s) ? s : listed_span(mk_fbx_lookup(listed_takes, NULL, stack->name));
}

static bool add_caches(fbx_reader *reader, fbx_take *take)
{
    for (uint32_t i = 0; i < reader->caches.count; i++) {
        mk_vertex_track track = reader->caches.items[i];
        track.time_offset = take->start / reader->ticks_per_second;
        take->last_key =
            fmax(take->last_key, track.frames->times[track.frames->frame_count - 1] - track.time_offset);
        if (!mk_fbx_spend(&reader->tree, sizeof track) ||
            !mk_clip_add_vertex_track(reader->job, take->clip, track))
            return false;
    }
    return true;
}

// Its curves are in `stack`, or in `channels`, or it has none.
static bool add_clip(fbx_reader *reader, fbx_text name, span s, const fbx_object *stack,
                     const fbx_record *channels)
{
    const char *text = mk_fbx_name(reader, name);
    mk_clip *clip = text ? mk_clip_begin(reader->job, text) : NULL;
    if (!clip)
        return false;
    fbx_take take = {.clip = clip, .start = is_stated(s) ? s.start : 0};
    bool ok = mk_progress(reader->job, "reading", 0.5) && (!stack || read_layers(reader, &take, stack)) &&
              (!channels || read_channels(reader, &take, channels)) && add_caches(reader, &take);
    clip->duration = is_stated(s) ? (s.stop - s.start) / reader->ticks_per_second : take.last_key;
    clip->frame_rate = reader->frame_rate;
    clip->first_frame = take.start * reader->frame_rate / reader->ticks_per_second;
    mk_at(reader->job, "take", reader->scene->clips.count);
    if (ok)
        return mk_scene_push_clip(reader->job, reader->scene, mk_clip_finished(reader->job, clip)) != MK_NONE;
    mk_clip_release(clip);
    return false;
}

static span cached_span(const fbx_reader *reader)
{
    span s = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < reader->caches.count; i++) {
        const mk_vertex_frames *frames = reader->caches.items[i].frames;
        s.start = fmin(s.start, frames->times[0] * reader->ticks_per_second);
        s.stop = fmax(s.stop, frames->times[frames->frame_count - 1] * reader->ticks_per_second);
    }
    return s;
}

static bool read_stacks(fbx_reader *reader, const fbx_record *takes)
{
    fbx_dictionary listed;
    if (!mk_fbx_dictionary_init(&reader->tree, &listed, takes ? takes->child_count : 0))
        return false;
    for (const fbx_record *take = fbx_children(takes); take; take = take->next)
        if (fbx_named(take, "Take"))
            mk_fbx_intern(&listed, NULL, mk_fbx_string(take, 0), take);
    for (uint32_t i = 0; i < reader->graph.object_count; i++) {
        const fbx_object *stack = &reader->graph.objects[i];
        if (stack->kind == FBX_STACK &&
            !add_clip(reader, stack->name, stack_span(reader, stack, &listed), stack, NULL))
            return false;
    }
    return true;
}

static bool add_visibility(fbx_reader *reader)
{
    bool *independent = MK_NEW(reader->job, reader->pool, bool, reader->scene->nodes.count);
    for (uint32_t i = 0; independent && reader->visibility.count > 0 && i < reader->models.count; i++)
        independent[i] = reader->models.items[i] &&
                         mk_fbx_scalar(reader, reader->models.items[i], "Visibility Inheritance", 1) == 0;
    return independent &&
           mk_add_keyed_visibility(reader->job, reader->scene, &reader->visibility, independent);
}

bool mk_fbx_read_clips(fbx_reader *reader)
{
    const fbx_record *takes = mk_fbx_child(&reader->tree.root, "Takes");
    reader->node_gimbals = MK_NEW(reader->job, reader->pool, uint32_t, reader->models.count);
    if (!reader->node_gimbals || !read_stacks(reader, takes))
        return false;
    bool has_stacks = reader->scene->clips.count > 0;
    for (const fbx_record *take = fbx_children(takes); take && !has_stacks; take = take->next)
        if (fbx_named(take, "Take") &&
            !add_clip(reader, mk_fbx_string(take, 0), listed_span(take), NULL, take))
            return false;
    if (reader->scene->clips.count > 0 || reader->caches.count == 0)
        return add_visibility(reader);
    return add_clip(reader, fbx_literal("cache"), cached_span(reader), NULL, NULL);
}
