#include "format/usd/layer.h"

enum {
    BLOCK_OVERHEAD = 32,
    DEEPEST = 1000
};

bool mk_usd_spend(mk_usd_loader *loader, double bytes)
{
    loader->spent += bytes;
    return !mk_job_failed(loader->job) &&
           mk_within_limit(loader->job, MK_LIMIT_INFLATED_BYTES, loader->spent);
}

void *mk_usd_allocate(mk_usd_loader *loader, size_t count, size_t size)
{
    return mk_usd_spend(loader, (double)count * (double)size + BLOCK_OVERHEAD)
               ? mk_alloc(loader->job, loader->pool, count, size)
               : NULL;
}

const char *mk_usd_join(mk_usd_loader *loader, const char *a, const char *b, const char *c)
{
    size_t first = strlen(a), second = strlen(b), third = strlen(c);
    char *text = MK_USD_NEW(loader, char, first + second + third + 1);
    if (text) {
        memcpy(text, a, first + 1);
        memcpy(text + first, b, second + 1);
        memcpy(text + first + second, c, third + 1);
    }
    return text;
}

bool mk_usd_within_depth(mk_job *job, uint32_t depth)
{
    return mk_within_limit(job, MK_LIMIT_DEPTH, depth) &&
           (depth <= DEEPEST || mk_fail(job, MK_ERROR_LIMIT, "USD may nest at most %d deep", DEEPEST));
}

bool mk_usd_read(mk_job *job, const mk_usd_layer *layer, uint64_t offset, void *bytes, size_t size)
{
    if (offset > layer->range.size || size > layer->range.size - offset)
        return mk_usd_damaged(job, layer,
                              "the file is cut short: it has %llu bytes, but %zu are wanted at byte %llu",
                              (unsigned long long)layer->range.size, size, (unsigned long long)offset);
    return mk_ranged_file_read(job, layer->range.file, layer->range.start + offset, bytes, size);
}

// A prim and a property may have one name.
static uint32_t scope_of(uint32_t parent, bool is_property)
{
    return 2 * parent + is_property;
}

uint32_t mk_usd_add_spec(mk_usd_loader *loader, mk_usd_layer *layer, uint32_t parent, const char *name,
                         bool is_property)
{
    if (!name || !mk_check_name_length(loader->job, strlen(name)) ||
        !mk_names_reserve(loader->job, loader->pool, &layer->names))
        return MK_NONE;
    uint32_t spec = mk_names_add(&layer->names, scope_of(parent, is_property), name);
    if (spec < layer->specs.count)
        return spec;
    layer->names.entries[spec].value = spec;
    if (!mk_usd_spend(loader, sizeof(mk_usd_spec) + sizeof(struct mk_name_entry)) ||
        !MK_PUSH(loader->job, loader->pool, &layer->specs,
                 (mk_usd_spec){name, is_property, parent, MK_NONE, MK_NONE, MK_NONE, MK_NONE}))
        return MK_NONE;
    if (parent != MK_NONE) {
        mk_usd_spec *above = &layer->specs.items[parent];
        *(above->last_child == MK_NONE ? &above->first_child : &layer->specs.items[above->last_child].next) =
            spec;
        above->last_child = spec;
    }
    return spec;
}

bool mk_usd_set_field(mk_usd_loader *loader, mk_usd_layer *layer, uint32_t spec, mk_usd_key key,
                      mk_usd_edit edit, mk_usd_value value)
{
    layer->is_animated |= (value.kind == MK_USD_SAMPLES && value.count > 1) || key == MK_USD_CLIPS;
    mk_usd_value *known = (mk_usd_value *)mk_usd_edit_of(layer, spec, key, edit);
    if (known) {
        *known = value;
        return true;
    }
    mk_usd_field field = {(uint8_t)key, (uint8_t)edit, layer->specs.items[spec].first_field, value};
    if (!mk_usd_spend(loader, sizeof field) || !MK_PUSH(loader->job, loader->pool, &layer->fields, field))
        return false;
    layer->specs.items[spec].first_field = layer->fields.count - 1;
    return true;
}

mk_usd_key mk_usd_key_named(const char *name)
{
    // In a crate, and in text where that differs.
    static const char *const names[MK_USD_UNKNOWN_KEY][2] = {
        [MK_USD_SPECIFIER] = {"specifier"},
        [MK_USD_TYPE_NAME] = {"typeName"},
        [MK_USD_ACTIVE] = {"active"},
        [MK_USD_INSTANCEABLE] = {"instanceable"},
        [MK_USD_INHERITS] = {"inheritPaths", "inherits"},
        [MK_USD_VARIANT_SETS] = {"variantSetNames", "variantSets"},
        [MK_USD_REFERENCES] = {"references"},
        [MK_USD_PAYLOADS] = {"payload"},
        [MK_USD_SPECIALIZES] = {"specializes"},
        [MK_USD_VARIANT_CHOICES] = {"variantSelection", "variants"},
        [MK_USD_CLIPS] = {"clips"},
        [MK_USD_INACTIVE_IDS] = {"inactiveIds"},
        [MK_USD_RELOCATES] = {"layerRelocates", "relocates"},
        [MK_USD_DEFAULT] = {"default"},
        [MK_USD_TIME_SAMPLES] = {"timeSamples"},
        [MK_USD_SPLINE] = {"spline"},
        [MK_USD_TARGETS] = {"targetPaths"},
        [MK_USD_CONNECTIONS] = {"connectionPaths", "connect"},
        [MK_USD_INTERPOLATION] = {"interpolation"},
        [MK_USD_ELEMENT_SIZE] = {"elementSize"},
        [MK_USD_WEIGHT] = {"weight"},
        [MK_USD_BIND_MATERIAL_AS] = {"bindMaterialAs"},
        [MK_USD_SUBLAYERS] = {"subLayers"},
        [MK_USD_DEFAULT_PRIM] = {"defaultPrim"},
        [MK_USD_UP_AXIS] = {"upAxis"},
        [MK_USD_METRES_PER_UNIT] = {"metersPerUnit"},
        [MK_USD_CODES_PER_SECOND] = {"timeCodesPerSecond"},
        [MK_USD_FRAMES_PER_SECOND] = {"framesPerSecond"},
        [MK_USD_START_CODE] = {"startTimeCode", "startFrame"},
        [MK_USD_END_CODE] = {"endTimeCode", "endFrame"},
    };
    mk_usd_key key = 0;
    while (key < MK_USD_UNKNOWN_KEY && !mk_usd_same(name, names[key][0]) &&
           !(names[key][1] && mk_usd_same(name, names[key][1])))
        key++;
    return key;
}

uint32_t mk_usd_child_spec(const mk_usd_layer *layer, uint32_t parent, const char *name, bool is_property)
{
    return parent == MK_NONE ? MK_NONE : mk_names_value(&layer->names, scope_of(parent, is_property), name);
}

const mk_usd_value *mk_usd_edit_of(const mk_usd_layer *layer, uint32_t spec, mk_usd_key key, mk_usd_edit edit)
{
    for (uint32_t i = spec == MK_NONE ? MK_NONE : layer->specs.items[spec].first_field; i != MK_NONE;
         i = layer->fields.items[i].next)
        if (layer->fields.items[i].key == key && layer->fields.items[i].edit == edit)
            return &layer->fields.items[i].value;
    return NULL;
}

const mk_usd_value *mk_usd_entry(const mk_usd_value *dictionary, const char *key)
{
    for (uint32_t i = 0; mk_usd_is(dictionary, MK_USD_DICTIONARY) && i < dictionary->count; i++)
        if (mk_usd_same(dictionary->keys[i], key))
            return &dictionary->items[i];
    return NULL;
}

const char *mk_usd_spec_path(mk_usd_loader *loader, const mk_usd_layer *layer, uint32_t spec)
{
    const mk_usd_spec *specs = layer->specs.items;
    size_t length = 0;
    for (uint32_t at = spec; at != 0; at = specs[at].parent)
        length += specs[at].name[0] == '{' ? 0 : 1 + strlen(specs[at].name);
    char *path = MK_USD_NEW(loader, char, length + 1);
    for (uint32_t at = spec; path && at != 0; at = specs[at].parent) {
        if (specs[at].name[0] == '{')
            continue;
        size_t own = strlen(specs[at].name);
        length -= own + 1;
        path[length] = specs[at].is_property ? '.' : '/';
        memcpy(path + length + 1, specs[at].name, own);
    }
    return path;
}
