// Reads a crate's tables, and makes a spec of each prim, property and variant in them.
#include "base/text.h"
#include "base/warning.h"
#include "format/bytes.h"
#include "format/usd/crate.h"
#include "format/usd/parse.h"

enum {
    OLDEST_VERSION = 4,
    NEWEST_VERSION = 14,
    SECTION_BYTES = 32,
    SECTION_NAME_BYTES = 16,
};

enum {
    ATTRIBUTE = 1,
    PRIM = 6,
    ROOT,
    RELATIONSHIP,
    VARIANT = 10
};

typedef struct parser {
    mk_crate crate;
    mk_job *job;
    const uint8_t *sections, *field_names, *field_words, *field_sets;
    uint64_t section_count, field_count, field_set_count, order_count;
    const uint8_t *order; // the paths, with parents before children
    uint8_t *keys;        // of the fields
} parser;

static bool damaged(const parser *p, const char *what)
{
    return mk_usd_damaged(p->job, p->crate.layer, "the file is damaged: %s", what);
}

static uint32_t item(const uint8_t *integers, uint64_t index)
{
    return mk_little_32(integers + 4 * index);
}

static void *scratch_table(parser *p, uint64_t count, size_t size)
{
    return mk_usd_spend(p->crate.loader, (double)count * (double)size)
               ? mk_alloc(p->job, &p->crate.scratch, (size_t)count, size)
               : NULL;
}

static bool read_header(parser *p)
{
    mk_crate_cursor cursor = mk_crate_at(&p->crate, 8);
    uint64_t version = mk_crate_integer(&cursor, 8);
    unsigned major = version & 255, minor = version >> 8 & 255;
    cursor.at = mk_crate_integer(&cursor, 8);
    if (major > 0 || minor < OLDEST_VERSION)
        return mk_fail_on_file(p->job, p->crate.layer->path, MK_ERROR_UNSUPPORTED,
                               "version %u.%u of binary USD is not read; convert it to .usda with usdcat",
                               major, minor);
    if (minor > NEWEST_VERSION)
        mk_warn_in(p->job, "version-newer", p->crate.layer->path,
                   "version 0.%u of binary USD is newer than meshkiln knows", minor);
    p->crate.layer->crate_version = minor;
    p->section_count = mk_crate_integer(&cursor, 8);
    p->sections = mk_crate_bytes(&cursor, p->section_count, SECTION_BYTES);
    return p->sections != NULL;
}

// Each starts with a count.
static mk_crate_cursor open_section(parser *p, const char *name, uint64_t *count)
{
    mk_crate_cursor cursor = mk_crate_at(&p->crate, 0);
    for (size_t i = 0; i < p->section_count; i++)
        if (strncmp((const char *)p->sections + i * SECTION_BYTES, name, SECTION_NAME_BYTES) == 0)
            cursor.at = mk_little_64(p->sections + i * SECTION_BYTES + SECTION_NAME_BYTES);
    if (cursor.at == 0)
        (void)mk_usd_damaged(p->job, p->crate.layer, "the file is damaged: it has no %s section", name);
    *count = mk_crate_integer(&cursor, 8);
    return cursor;
}

static bool read_tokens(parser *p)
{
    mk_crate *crate = &p->crate;
    mk_crate_cursor cursor = open_section(p, "TOKENS", &crate->token_count);
    cursor.pool = crate->loader->pool;
    uint64_t size = mk_crate_integer(&cursor, 8);
    const char *text = (const char *)mk_crate_unpack(&cursor, mk_crate_integer(&cursor, 8), &size);
    if (!text || (crate->token_count > size && !damaged(p, "tokens are missing")) ||
        !mk_usd_spend(crate->loader, (double)size) ||
        !(crate->tokens = scratch_table(p, crate->token_count, sizeof(char *))))
        return false;
    for (size_t i = 0, at = 0; i < crate->token_count; i++) {
        if (at >= size)
            return damaged(p, "tokens are missing");
        size_t length = strlen(text + at);
        crate->tokens[i] = mk_is_utf8((mk_bytes){text + at, length})
                               ? text + at
                               : mk_name_copy(p->job, cursor.pool, text + at);
        at += length + 1;
    }
    cursor = open_section(p, "STRINGS", &crate->string_count);
    crate->strings = mk_crate_bytes(&cursor, crate->string_count, 4);
    return crate->strings != NULL;
}

static bool read_fields(parser *p)
{
    mk_crate_cursor cursor = open_section(p, "FIELDS", &p->field_count);
    uint64_t size = 8 * p->field_count;
    if (!(p->field_names = mk_crate_integers(&cursor, p->field_count, 4)) ||
        !(p->field_words = mk_crate_unpack(&cursor, mk_crate_integer(&cursor, 8), &size)) ||
        (size != 8 * p->field_count && !damaged(p, "fields are missing")) ||
        !(p->keys = scratch_table(p, p->field_count, 1)))
        return false;
    for (size_t i = 0; i < p->field_count; i++) {
        const char *name = mk_crate_token(&p->crate, item(p->field_names, i));
        if (!name)
            return false;
        p->keys[i] = (uint8_t)mk_usd_key_named(name);
    }
    cursor = open_section(p, "FIELDSETS", &p->field_set_count);
    p->field_sets = mk_crate_integers(&cursor, p->field_set_count, 4);
    return p->field_sets != NULL;
}

// The tree is listed depth first. A jump of -1 or above 0 means that a child is next; 0 that a sibling is;
// and above 0 also that a sibling is that far on.
static bool link_paths(parser *p, const uint8_t *names, const uint8_t *jumps)
{
    mk_crate_path *paths = p->crate.paths;
    uint32_t *parents = scratch_table(p, p->order_count + 1, sizeof(uint32_t)); // plus one
    for (size_t i = 0; parents && i < p->order_count; i++) {
        uint32_t index = item(p->order, i), name = item(names, i), parent = parents[i] - 1;
        int32_t jump = (int32_t)item(jumps, i);
        uint64_t sibling = i + (uint64_t)MK_MAX(jump, 1);
        if (index >= p->crate.path_count || paths[index].name || (i > 0 && parent == MK_NONE) ||
            sibling > p->order_count)
            return damaged(p, "its paths are no tree");
        bool is_property = (int32_t)name < 0;
        paths[index] =
            (mk_crate_path){.name = i == 0 ? "" : mk_crate_token(&p->crate, is_property ? 0 - name : name),
                            .is_property = is_property,
                            .parent = parent,
                            .depth = i == 0 ? 0 : paths[parent].depth + 1,
                            .fields = MK_NONE,
                            .spec = MK_NONE};
        if (!paths[index].name || !mk_usd_within_depth(p->job, paths[index].depth))
            return false;
        if (jump >= 0)
            parents[sibling] = parents[i];
        if (jump > 0 || jump == -1)
            parents[i + 1] = index + 1;
    }
    return parents != NULL;
}

static bool read_paths(parser *p)
{
    mk_crate_cursor cursor = open_section(p, "PATHS", &p->crate.path_count);
    p->order_count = mk_crate_integer(&cursor, 8);
    p->order = mk_crate_integers(&cursor, p->order_count, 4);
    const uint8_t *names = mk_crate_integers(&cursor, p->order_count, 4);
    const uint8_t *jumps = mk_crate_integers(&cursor, p->order_count, 4);
    // Only the path that means none is not in the tree.
    return jumps && (p->crate.path_count <= p->order_count + 1 || damaged(p, "paths are missing")) &&
           (p->crate.paths = scratch_table(p, p->crate.path_count, sizeof(mk_crate_path))) &&
           link_paths(p, names, jumps);
}

static bool read_specs(parser *p)
{
    uint64_t count;
    mk_crate_cursor cursor = open_section(p, "SPECS", &count);
    const uint8_t *paths = mk_crate_integers(&cursor, count, 4);
    const uint8_t *sets = mk_crate_integers(&cursor, count, 4);
    const uint8_t *kinds = mk_crate_integers(&cursor, count, 4);
    for (size_t i = 0; kinds && i < count; i++) {
        uint32_t kind = item(kinds, i);
        if (item(paths, i) >= p->crate.path_count)
            return damaged(p, "a path is not in its table");
        if (kind == ATTRIBUTE || kind == PRIM || kind == ROOT || kind == RELATIONSHIP || kind == VARIANT)
            p->crate.paths[item(paths, i)].fields = item(sets, i);
    }
    return kinds != NULL;
}

// The table of paths has an order of its own, so children are added first, in the author's.
static bool add_children(parser *p, uint32_t spec, uint64_t word)
{
    mk_usd_value names;
    bool added = mk_crate_value(&p->crate, word, 0, &names);
    for (uint32_t i = 0; added && i < mk_usd_list_count(&names); i++)
        added = mk_usd_add_spec(p->crate.loader, p->crate.layer, spec, mk_usd_text(&names.items[i]), false) !=
                MK_NONE;
    return added;
}

// A crate keeps the files of sublayers in one field and their offsets in another.
static bool link_sublayers(parser *p, uint64_t offsets)
{
    const mk_usd_value *files = mk_usd_field_of(p->crate.layer, 0, MK_USD_SUBLAYERS);
    mk_crate_cursor cursor = mk_crate_at(&p->crate, MK_CRATE_PAYLOAD(offsets));
    uint64_t retimed = offsets ? mk_crate_integer(&cursor, 8) : 0;
    for (uint32_t i = 0; i < mk_usd_list_count(files); i++) {
        mk_usd_link *link = MK_USD_NEW(p->crate.loader, mk_usd_link, 1);
        if (!link)
            return false;
        *link = (mk_usd_link){mk_usd_text(&files->items[i]), "", {0, 1}};
        if (i < retimed) {
            link->retiming.offset = mk_double_of_bits(mk_crate_integer(&cursor, 8));
            link->retiming.scale = mk_double_of_bits(mk_crate_integer(&cursor, 8));
        }
        *(mk_usd_value *)&files->items[i] = (mk_usd_value){.kind = MK_USD_LINK, .link = link};
    }
    return !mk_job_failed(p->job);
}

static bool add_fields(parser *p, const mk_crate_path *path)
{
    uint64_t offsets = 0;
    bool added = true;
    for (uint64_t at = path->fields; added && at < p->field_set_count && item(p->field_sets, at) != MK_NONE;
         at++) {
        size_t field = item(p->field_sets, at);
        if (field >= p->field_count)
            return damaged(p, "a field is not in its table");
        uint64_t word = mk_little_64(p->field_words + 8 * field);
        const char *name = p->crate.tokens[item(p->field_names, field)];
        if (p->keys[field] != MK_USD_UNKNOWN_KEY)
            added = mk_crate_field(&p->crate, path->spec, p->keys[field], word);
        else if (mk_usd_same(name, "primChildren"))
            added = add_children(p, path->spec, word);
        else if (mk_usd_same(name, "subLayerOffsets"))
            offsets = word;
        added = added && mk_usd_spend(p->crate.loader, 8);
    }
    return added && (path->spec != 0 || link_sublayers(p, offsets));
}

static bool add_specs(parser *p)
{
    for (size_t i = 0; i < p->order_count; i++) {
        mk_crate_path *path = &p->crate.paths[item(p->order, i)];
        uint32_t parent = i == 0 ? MK_NONE : p->crate.paths[path->parent].spec;
        if (path->fields == MK_NONE || (i > 0 && parent == MK_NONE))
            continue;
        path->spec =
            i == 0 ? 0
                   : mk_usd_add_spec(p->crate.loader, p->crate.layer, parent, path->name, path->is_property);
        if (path->spec == MK_NONE || !add_fields(p, path) || !mk_progress(p->job, "reading", 0))
            return false;
    }
    return true;
}

bool mk_usd_parse_crate(mk_usd_loader *loader, mk_usd_layer *layer)
{
    parser p = {.crate = {.loader = loader, .layer = layer, .scratch = mk_pool_make(loader->job)},
                .job = loader->job};
    bool parsed = read_header(&p) && read_tokens(&p) && read_fields(&p) && read_paths(&p) && read_specs(&p) &&
                  add_specs(&p);
    mk_pool_free(&p.crate.scratch);
    return parsed;
}
