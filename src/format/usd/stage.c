#include "format/usd/stage.h"

#include "base/text.h"

#include <stdlib.h>

// Inheriting from a class does not make a prim one.
static bool is_defined(const mk_usd_opinions *opinions)
{
    for (uint32_t i = 0; i < opinions->count; i++) {
        const char *specifier =
            mk_usd_text(mk_usd_strongest(&opinions->items[i], 1, NULL, MK_USD_SPECIFIER).value);
        if (mk_usd_same(specifier, "def") ||
            (mk_usd_same(specifier, "class") && opinions->items[i].arc->kind != MK_USD_INHERIT))
            return *specifier == 'd';
    }
    return false;
}

static mk_usd_prim *find_first_like(mk_usd_stage *stage, mk_usd_prim *prim, bool in_timing)
{
    mk_usd_loader *loader = &stage->loader;
    uint64_t hash = in_timing;
    for (uint32_t i = 0; i < prim->opinions.count; i++) {
        const mk_usd_opinion *opinion = &prim->opinions.items[i];
        const uint64_t place[] = {(uintptr_t)mk_usd_layer_of(opinion), opinion->spec};
        mk_usd_retiming retiming = in_timing ? mk_usd_retiming_of(opinion) : (mk_usd_retiming){0, 1};
        hash = mk_hash(mk_hash(hash, place, sizeof place), &retiming, sizeof retiming);
        if (opinion->clips)
            hash = mk_hash(hash, opinion->clip_path, strlen(opinion->clip_path));
    }
    const char *key = mk_format(loader->job, loader->pool, "%llx", (unsigned long long)hash);
    if (!key || !mk_names_reserve(loader->job, loader->pool, &stage->likenesses))
        return NULL;
    uint32_t number = mk_names_add(&stage->likenesses, 0, key);
    if (number == stage->originals.count && !MK_PUSH(loader->job, loader->pool, &stage->originals, prim))
        return NULL;
    return stage->originals.items[number];
}

static bool compose_child(mk_usd_stage *stage, mk_usd_prim *parent, const char *name, mk_usd_prim *prim)
{
    *prim = (mk_usd_prim){.name = name,
                          .path = mk_usd_join(&stage->loader, parent->path, "/", name),
                          .parent = parent,
                          .depth = parent->depth + 1};
    if (!prim->path || !mk_usd_within_depth(stage->loader.job, prim->depth) ||
        !mk_usd_compose(&stage->composer, &parent->within, name, prim->path, &prim->opinions, &prim->within))
        return false;
    prim->type = mk_usd_text(mk_usd_metadata(prim, NULL, MK_USD_TYPE_NAME).value);
    prim->is_active = mk_usd_number(stage->loader.job, mk_usd_metadata(prim, NULL, MK_USD_ACTIVE), 1) != 0;
    prim->is_drawn = is_defined(&prim->opinions);
    return (prim->like = find_first_like(stage, prim, true)) &&
           (prim->kin = find_first_like(stage, prim, false));
}

bool mk_usd_list_children(mk_usd_stage *stage, mk_usd_prim *prim)
{
    mk_usd_loader *loader = &stage->loader;
    if (prim->has_children || !prim->is_active)
        return !mk_job_failed(loader->job);
    prim->has_children = true;
    const mk_usd_opinions within = prim->within;
    mk_names names = {0};
    for (uint32_t i = within.count; i-- > 0;) {
        const mk_usd_spec *specs = mk_usd_layer_of(&within.items[i])->specs.items;
        for (uint32_t c = within.items[i].clips ? MK_NONE : specs[within.items[i].spec].first_child;
             c != MK_NONE; c = specs[c].next) {
            if (!mk_usd_spend(loader, 8))
                return false;
            if (specs[c].is_property || specs[c].name[0] == '{')
                continue;
            if (!mk_names_reserve(loader->job, loader->pool, &names))
                return false;
            uint32_t number = mk_names_add(&names, 0, specs[c].name);
            names.entries[number].value = number;
        }
    }
    if (names.count > 0 && !(prim->children = MK_USD_NEW(loader, mk_usd_prim, names.count)))
        return false;
    for (uint32_t i = 0; i < names.count; i++)
        if (!compose_child(stage, prim, names.entries[i].text, &prim->children[i]))
            return false;
    prim->child_names = names;
    return !mk_job_failed(loader->job);
}

// Prims that are alike are counted once, so references that multiply are refused before they are followed.
static bool count_family(mk_usd_stage *stage, mk_usd_prim *prim)
{
    if (prim->kin->family_size > 0)
        return true;
    double size = 1;
    bool counted = mk_usd_list_children(stage, prim);
    for (uint32_t i = 0; counted && i < prim->child_names.count; i++) {
        mk_usd_prim *child = &prim->children[i];
        counted = !child->is_drawn ||
                  (count_family(stage, child) &&
                   mk_within_limit(stage->loader.job, MK_LIMIT_INSTANCES, size += child->kin->family_size));
    }
    prim->kin->family_size = size;
    return counted;
}

bool mk_usd_open_stage(mk_job *job, const mk_read_request *request, mk_usd_stage *stage)
{
    *stage = (mk_usd_stage){.source = mk_shared_create(job, sizeof(mk_sample_source)),
                            .root = {.name = "",
                                     .path = "",
                                     .type = "",
                                     .is_active = true,
                                     .like = &stage->root,
                                     .kin = &stage->root}};
    if (!stage->source)
        return false;
    stage->loader = (mk_usd_loader){.job = job, .pool = &stage->source->shared.pool};
    stage->files =
        (mk_usd_files){.loader = &stage->loader, .request = request, .owner = &stage->source->shared};
    if (!(stage->layer = mk_usd_open_root(&stage->files)))
        return false;
    stage->source->path = stage->layer->range.file->path;
    double rate = mk_usd_codes_per_second(job, stage->layer);
    stage->seconds =
        (mk_usd_retiming){-mk_usd_setting(job, stage->layer, MK_USD_START_CODE, 0) / rate, 1 / rate};
    bool begun = mk_usd_begin_composing(&stage->composer, &stage->files, stage->layer, &stage->root.opinions);
    stage->root.within = stage->root.opinions;
    return begun && count_family(stage, &stage->root);
}

mk_usd_prim *mk_usd_prim_at(mk_usd_stage *stage, const char *path)
{
    char *names = (char *)mk_usd_join(&stage->loader, path, "", "");
    mk_usd_prim *prim = names && *names == '/' ? &stage->root : NULL;
    for (char *name = names, end = '/'; prim && end == '/';) {
        size_t length = strcspn(++name, "/.");
        end = name[length];
        name[length] = '\0';
        bool has_any = mk_usd_list_children(stage, prim) && prim->children;
        uint32_t child = has_any ? mk_names_value(&prim->child_names, 0, name) : MK_NONE;
        prim = child == MK_NONE || !prim->children[child].is_active ? NULL : &prim->children[child];
        name += length;
    }
    mk_free(stage->loader.pool, names);
    return prim;
}

mk_usd_items mk_usd_paths(mk_usd_stage *stage, const mk_usd_prim *prim, const char *property, mk_usd_key key)
{
    mk_usd_items paths;
    return mk_usd_spend(&stage->loader, prim->opinions.count) &&
                   mk_usd_compose_list(&stage->loader, prim->opinions.items, prim->opinions.count, property,
                                       key, &paths)
               ? paths
               : (mk_usd_items){0};
}

const char *mk_usd_first_path(mk_usd_stage *stage, const mk_usd_prim *prim, const char *property,
                              mk_usd_key key)
{
    mk_usd_items paths = mk_usd_paths(stage, prim, property, key);
    const char *path = paths.count > 0 ? mk_usd_text(&paths.items[0].value) : NULL;
    mk_free(stage->loader.pool, paths.items);
    return path;
}

mk_usd_prim *mk_usd_inherited_target(mk_usd_stage *stage, const mk_usd_prim *prim, const char *relationship)
{
    for (; prim->parent; prim = prim->parent) {
        const char *path = mk_usd_first_path(stage, prim, relationship, MK_USD_TARGETS);
        if (!path && mk_usd_metadata(prim, relationship, MK_USD_TARGETS).value)
            return NULL;
        if (!path)
            continue;
        mk_usd_prim *target = mk_usd_prim_at(stage, path);
        if (!target && !mk_job_failed(stage->loader.job))
            mk_warn(stage->loader.job, "reference-broken", "%s of '%s' is '%s', which the stage lacks",
                    relationship, prim->path, path);
        return target;
    }
    return NULL;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

mk_usd_property_names mk_usd_properties(mk_usd_stage *stage, const mk_usd_prim *prim, const char *prefix)
{
    mk_usd_property_names names = {0};
    for (uint32_t i = 0; i < prim->opinions.count; i++) {
        const mk_usd_opinion *opinion = &prim->opinions.items[i];
        const mk_usd_spec *specs = mk_usd_layer_of(opinion)->specs.items;
        for (uint32_t c = opinion->clips ? MK_NONE : specs[opinion->spec].first_child; c != MK_NONE;
             c = specs[c].next)
            if (!mk_usd_spend(&stage->loader, 8) ||
                (specs[c].is_property && mk_usd_after(specs[c].name, prefix) &&
                 !MK_PUSH(stage->loader.job, stage->loader.pool, &names, specs[c].name)))
                return (mk_usd_property_names){0};
    }
    if (names.count > 1)
        qsort(names.items, names.count, sizeof(char *), by_text);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < names.count; i++)
        if (kept == 0 || !mk_usd_same(names.items[i], names.items[kept - 1]))
            names.items[kept++] = names.items[i];
    names.count = kept;
    return names;
}
