#include "format/fbx/tree.h"

#include "base/text.h"

enum {
    BLOCK_BYTES = 64 * 1024,
    NEWEST_VERSION = 7700,
};

static void *take(fbx_tree *tree, size_t size)
{
    if (size > BLOCK_BYTES / 4)
        return mk_alloc_raw(tree->job, tree->pool, size, 1);
    if (size > tree->spare_size) {
        // A block's worth of records is also a fair interval at which to notice cancellation.
        if (!mk_progress(tree->job, "reading", 0))
            return NULL;
        char *block = mk_alloc_raw(tree->job, tree->pool, BLOCK_BYTES, 1);
        if (!block)
            return NULL;
        tree->spare = block;
        tree->spare_size = BLOCK_BYTES;
    }
    void *taken = tree->spare;
    tree->spare += size;
    tree->spare_size -= size;
    return taken;
}

fbx_record *mk_fbx_add_record(fbx_tree *tree, fbx_text name, uint32_t value_count, fbx_value **values)
{
    size_t size = sizeof(fbx_record) + (size_t)value_count * sizeof(fbx_value);
    fbx_record *record = take(tree, size);
    if (!record)
        return NULL;
    *values = (fbx_value *)(record + 1);
    *record = (fbx_record){.name = name.data,
                           .name_size = (uint32_t)name.size,
                           .values = *values,
                           .value_count = value_count,
                           .place = (uint32_t)MK_MIN(tree->job->place_number, UINT32_MAX)};

    fbx_open_record *parent = &tree->open.items[tree->open.count - 1];
    if (parent->last_child)
        parent->last_child->next = record;
    else
        parent->record->children = record;
    parent->last_child = record;
    parent->record->child_count++;
    return record;
}

bool mk_fbx_open_record(fbx_tree *tree, fbx_record *record, uint64_t end)
{
    return mk_within_limit(tree->job, MK_LIMIT_DEPTH, tree->open.count) &&
           MK_PUSH(tree->job, tree->pool, &tree->open, (fbx_open_record){.record = record, .end = end});
}

bool mk_fbx_check_version(fbx_tree *tree)
{
    return tree->version >= FBX_OLDEST_VERSION ||
           mk_fail(tree->job, MK_ERROR_UNSUPPORTED,
                   "FBX version %u is too old; export it again as FBX 2006 (version %u) or later",
                   tree->version, FBX_OLDEST_VERSION);
}

bool mk_fbx_tree_parse(fbx_tree *tree, mk_bytes file, const char *encoding)
{
    mk_job *job = tree->job;
    tree->binary = fbx_starts_with((fbx_text){file.data, file.size}, FBX_BINARY_MAGIC);
    if (!mk_fbx_open_record(tree, &tree->root, file.size))
        return false;
    if (!tree->binary && !mk_decode_text(job, tree->pool, file, encoding, &file))
        return false;
    if (!(tree->binary ? mk_fbx_parse_binary(tree, file) : mk_fbx_parse_ascii(tree, file)))
        return false;
    mk_at(job, NULL, 0);
    if (tree->version > NEWEST_VERSION)
        mk_warn(job, "version-newer",
                "FBX version %u is newer than any that meshkiln knows; it is read as %u", tree->version,
                NEWEST_VERSION);
    return true;
}

void mk_fbx_tree_close(fbx_tree *tree)
{
    mk_inflater_destroy(tree->inflater);
}

bool mk_fbx_spend(fbx_tree *tree, double bytes)
{
    tree->spent += bytes;
    return mk_within_limit(tree->job, MK_LIMIT_INFLATED_BYTES, tree->spent);
}

bool mk_fbx_visit(fbx_tree *tree, const fbx_record *record)
{
    mk_at(tree->job, tree->binary ? "byte" : "line", record->place);
    return mk_fbx_spend(tree, (record->child_count + 1.0) * sizeof(fbx_record));
}

const fbx_record *mk_fbx_child(const fbx_record *record, const char *name)
{
    fbx_text wanted = fbx_literal(name);
    const fbx_record *child = fbx_children(record);
    while (child && !fbx_same((fbx_text){child->name, child->name_size}, wanted))
        child = child->next;
    return child;
}

fbx_text mk_fbx_string(const fbx_record *record, uint32_t index)
{
    if (!record || index >= record->value_count || record->values[index].kind != FBX_STRING)
        return (fbx_text){"", 0};
    return (fbx_text){record->values[index].data, record->values[index].size};
}

double mk_fbx_number(const fbx_record *record, uint32_t index, double fallback)
{
    if (!record || index >= record->value_count)
        return fallback;
    const fbx_value *value = &record->values[index];
    if (value->kind == FBX_REAL)
        return value->real;
    return value->kind == FBX_INTEGER || value->kind == FBX_LETTER ? (double)value->integer : fallback;
}

bool mk_fbx_numbers(fbx_tree *tree, const fbx_record *record, fbx_numbers *numbers)
{
    numbers->count = 0;
    if (!record || record->value_count == 0)
        return true;
    if (!mk_fbx_visit(tree, record))
        return false;
    if (record->values[0].kind == FBX_BINARY_ARRAY)
        return mk_fbx_decode_binary_array(tree, record->values, numbers);
    if (record->values[0].kind == FBX_ASCII_ARRAY)
        return mk_fbx_decode_ascii_array(tree, record->values, numbers);

    if (!mk_fbx_spend(tree, (double)record->value_count * sizeof(double)) ||
        !MK_RESERVE(tree->job, tree->pool, numbers, record->value_count))
        return false;
    for (uint32_t i = 0; i < record->value_count; i++) {
        if (record->values[i].kind >= FBX_STRING)
            return mk_bad_input(tree->job, "value %u of a list of numbers is not a number", i);
        numbers->items[numbers->count++] = mk_fbx_number(record, i, 0);
    }
    return true;
}
