#include "format/fbx/graph.h"

typedef struct fbx_entry {
    const void *scope;
    fbx_text name;
    const void *thing;
} fbx_entry;

typedef struct entry_query {
    const fbx_entry *entries;
    const void *scope;
    fbx_text name;
} entry_query;

static bool entry_matches(const void *wanted, uint32_t index)
{
    const entry_query *query = wanted;
    return query->entries[index].scope == query->scope && fbx_same(query->entries[index].name, query->name);
}

bool mk_fbx_dictionary_init(fbx_tree *tree, fbx_dictionary *dictionary, size_t capacity)
{
    *dictionary = (fbx_dictionary){.entries = MK_NEW_RAW(tree->job, tree->pool, fbx_entry, capacity)};
    return dictionary->entries && mk_hash_table_init(tree->job, tree->pool, &dictionary->table, capacity);
}

void *mk_fbx_intern(fbx_dictionary *dictionary, const void *scope, fbx_text name, const void *thing)
{
    entry_query query = {dictionary->entries, scope, name};
    uint64_t hash = mk_hash((uintptr_t)scope, name.data, name.size);
    uint32_t index = mk_hash_intern(&dictionary->table, hash, entry_matches, &query, dictionary->count);
    if (index == dictionary->count)
        dictionary->entries[dictionary->count++] = (fbx_entry){scope, name, thing};
    return (void *)dictionary->entries[index].thing;
}

void *mk_fbx_lookup(const fbx_dictionary *dictionary, const void *scope, fbx_text name)
{
    entry_query query = {dictionary->entries, scope, name};
    uint64_t hash = mk_hash((uintptr_t)scope, name.data, name.size);
    uint32_t index = mk_hash_find(&dictionary->table, hash, entry_matches, &query);
    return index == MK_NONE ? NULL : (void *)dictionary->entries[index].thing;
}

static fbx_class class_named(fbx_text name)
{
    static const char *const names[FBX_CLASSES] = {
        [FBX_MODEL] = "Model",           [FBX_GEOMETRY] = "Geometry",
        [FBX_DEFORMER] = "Deformer",     [FBX_MATERIAL] = "Material",
        [FBX_TEXTURE] = "Texture",       [FBX_LAYERED_TEXTURE] = "LayeredTexture",
        [FBX_VIDEO] = "Video",           [FBX_CACHE] = "Cache",
        [FBX_STACK] = "AnimationStack",  [FBX_LAYER] = "AnimationLayer",
        [FBX_CURVE] = "AnimationCurve",  [FBX_CURVE_NODE] = "AnimationCurveNode",
        [FBX_CONSTRAINT] = "Constraint", [FBX_SETTINGS] = "GlobalSettings",
    };
    // From the end, as curves outnumber all else.
    for (unsigned kind = FBX_CLASSES; kind-- > 0;)
        if (fbx_is(name, names[kind]))
            return (fbx_class)kind;
    return FBX_CLASSES;
}

// "Name\0\1Class" in a binary file, "Class::Name" in an ASCII one.
static fbx_text without_class(const fbx_tree *tree, fbx_text name)
{
    for (size_t i = 0; i + 1 < name.size; i++) {
        if (name.data[i] == 0 && name.data[i + 1] == 1)
            return (fbx_text){name.data, i};
        if (!tree->binary && name.data[i] == ':' && name.data[i + 1] == ':')
            return (fbx_text){name.data + i + 2, name.size - i - 2};
    }
    return name;
}

static fbx_text id_at(const fbx_record *record, uint32_t index)
{
    if (index >= record->value_count || record->values[index].kind >= FBX_STRING)
        return mk_fbx_string(record, index);
    return (fbx_text){(const char *)&record->values[index].integer, sizeof(int64_t)};
}

fbx_object *mk_fbx_object_at(const fbx_graph *graph, const fbx_record *record, uint32_t index)
{
    return mk_fbx_lookup(&graph->by_id, NULL, id_at(record, index));
}

static bool read_objects(fbx_tree *tree, fbx_graph *graph, const fbx_record *section)
{
    graph->objects = MK_NEW_RAW(tree->job, tree->pool, fbx_object, section->child_count);
    if (!graph->objects || !mk_fbx_dictionary_init(tree, &graph->by_id, section->child_count))
        return false;
    for (const fbx_record *record = section->children; record; record = record->next) {
        fbx_class kind = class_named((fbx_text){record->name, record->name_size});
        if (kind == FBX_SETTINGS && !graph->settings.record) // where version 6100 keeps them
            graph->settings.record = record;
        if (kind == FBX_SETTINGS || kind == FBX_CLASSES || record->value_count == 0)
            continue;
        uint32_t name_at = record->values[0].kind == FBX_STRING ? 0 : 1;
        fbx_object *object = &graph->objects[graph->object_count++];
        *object = (fbx_object){.record = record,
                               .kind = kind,
                               .index = MK_NONE,
                               .name = without_class(tree, mk_fbx_string(record, name_at)),
                               .type = mk_fbx_string(record, name_at + 1)};
        if (mk_fbx_intern(&graph->by_id, NULL, id_at(record, 0), object) != object) {
            if (!mk_fbx_visit(tree, record))
                return false;
            mk_warn(tree->job, "data-malformed",
                    "an object has the identity of an earlier one, and is ignored");
            graph->object_count--;
        }
    }
    return true;
}

static bool read_connections(fbx_tree *tree, fbx_graph *graph, const fbx_record *section)
{
    fbx_link *links = MK_NEW_RAW(tree->job, tree->pool, fbx_link, section ? section->child_count : 0);
    if (!links)
        return false;
    uint32_t count = 0;
    for (const fbx_record *record = fbx_children(section); record; record = record->next) {
        fbx_text ends = mk_fbx_string(record, 0);
        if (!fbx_is(ends, "OO") && !fbx_is(ends, "OP"))
            continue;
        fbx_link link = {.source = mk_fbx_object_at(graph, record, 1),
                         .target = mk_fbx_object_at(graph, record, 2),
                         .property = fbx_is(ends, "OP") ? mk_fbx_string(record, 3) : fbx_literal("")};
        if (link.source && link.target)
            links[count++] = link;
    }
    while (count--) {
        fbx_link *link = &links[count];
        link->next_source = link->target->sources;
        link->target->sources = link;
        link->target->source_count++;
        link->next_target = link->source->targets;
        link->source->targets = link;
    }
    return true;
}

static void read_templates(fbx_graph *graph, const fbx_record *section)
{
    for (const fbx_record *record = fbx_children(section); record; record = record->next) {
        fbx_class kind = class_named(mk_fbx_string(record, 0));
        if (kind != FBX_CLASSES && !graph->templates[kind])
            graph->templates[kind] = mk_fbx_child(record, "PropertyTemplate");
    }
}

// Enters the properties of an object or a template, if there is a dictionary yet, and counts them.
static size_t index_properties(fbx_dictionary *dictionary, const fbx_record *owner)
{
    const fbx_record *list = mk_fbx_child(owner, "Properties70");
    if (!list)
        list = mk_fbx_child(owner, "Properties60");
    for (const fbx_record *property = fbx_children(list); dictionary && property; property = property->next)
        mk_fbx_intern(dictionary, owner, mk_fbx_string(property, 0), property);
    return list ? list->child_count : 0;
}

static size_t index_all_properties(fbx_dictionary *dictionary, const fbx_graph *graph)
{
    size_t count = index_properties(dictionary, graph->settings.record);
    for (unsigned kind = 0; kind < FBX_CLASSES; kind++)
        count += index_properties(dictionary, graph->templates[kind]);
    for (uint32_t i = 0; i < graph->object_count; i++)
        if (graph->objects[i].kind != FBX_CURVE)
            count += index_properties(dictionary, graph->objects[i].record);
    return count;
}

bool mk_fbx_graph_build(fbx_tree *tree, fbx_graph *graph)
{
    const fbx_record *objects = mk_fbx_child(&tree->root, "Objects");
    const fbx_record *connections = mk_fbx_child(&tree->root, "Connections");
    if (!objects || (!connections && objects->children))
        return mk_bad_input(tree->job, "the file has no %s section; it may be cut short",
                            objects ? "Connections" : "Objects");
    *graph = (fbx_graph){
        .settings = {.record = mk_fbx_child(&tree->root, "GlobalSettings"), .kind = FBX_SETTINGS}};
    read_templates(graph, mk_fbx_child(&tree->root, "Definitions"));
    if (!read_objects(tree, graph, objects) || !read_connections(tree, graph, connections) ||
        !mk_fbx_dictionary_init(tree, &graph->properties, index_all_properties(NULL, graph)))
        return false;
    index_all_properties(&graph->properties, graph);
    return true;
}

bool mk_fbx_visit_object(fbx_tree *tree, const fbx_object *object)
{
    return mk_fbx_visit(tree, object->record) &&
           mk_fbx_spend(tree, (double)object->source_count * sizeof(fbx_link));
}

const fbx_link *mk_fbx_find_source(const fbx_link *link, fbx_class kind, const char *type)
{
    while (link && (link->source->kind != kind || (type && !fbx_is(link->source->type, type))))
        link = link->next_source;
    return link;
}

const fbx_record *mk_fbx_own_property(const fbx_graph *graph, const fbx_object *object, fbx_text name)
{
    return mk_fbx_lookup(&graph->properties, object->record, name);
}

const fbx_record *mk_fbx_property(const fbx_graph *graph, const fbx_object *object, const char *name)
{
    const fbx_record *own = mk_fbx_own_property(graph, object, fbx_literal(name));
    return own ? own : mk_fbx_lookup(&graph->properties, graph->templates[object->kind], fbx_literal(name));
}
