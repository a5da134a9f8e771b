#include "format/usd/opinions.h"

uint32_t mk_usd_spec_of(const mk_usd_opinion *opinion, const char *property)
{
    return opinion->clips ? MK_NONE
           : property     ? mk_usd_child_spec(mk_usd_layer_of(opinion), opinion->spec, property, true)
                          : opinion->spec;
}

mk_usd_datum mk_usd_strongest(const mk_usd_opinion *opinions, uint32_t count, const char *property,
                              mk_usd_key key)
{
    for (uint32_t i = 0; i < count; i++) {
        const mk_usd_layer *layer = mk_usd_layer_of(&opinions[i]);
        const mk_usd_value *value = mk_usd_field_of(layer, mk_usd_spec_of(&opinions[i], property), key);
        if (value && !(key == MK_USD_TYPE_NAME && !*mk_usd_text(value)))
            return (mk_usd_datum){layer, value};
    }
    return (mk_usd_datum){0};
}

// An arc beats those under it. Among siblings the kind decides, and then a prim's own beat its ancestors'.
static bool is_stronger_arc(const mk_usd_arc *a, const mk_usd_arc *b)
{
    if (a->is_specialized != b->is_specialized)
        return b->is_specialized;
    bool is_higher = a->level < b->level;
    while (a->level > b->level)
        a = a->parent;
    while (b->level > a->level)
        b = b->parent;
    if (a == b)
        return is_higher;
    while (a->parent != b->parent) {
        a = a->parent;
        b = b->parent;
    }
    size_t first = strlen(a->target), second = strlen(b->target);
    return a->kind != b->kind   ? a->kind < b->kind
           : first != second    ? first > second
           : a->rank != b->rank ? a->rank < b->rank
                                : a->serial < b->serial;
}

// Value clips come just after the layer that declares them.
static bool is_stronger(const mk_usd_opinion *a, const mk_usd_opinion *b)
{
    return a->arc != b->arc             ? is_stronger_arc(a->arc, b->arc)
           : a->sublayer != b->sublayer ? a->sublayer < b->sublayer
                                        : !a->clips && b->clips;
}

bool mk_usd_insert_opinion(mk_usd_loader *loader, mk_usd_opinions *opinions, mk_usd_opinion opinion)
{
    uint32_t place = 0;
    for (uint32_t end = opinions->count; place < end;) {
        uint32_t middle = place + (end - place) / 2;
        if (is_stronger(&opinion, &opinions->items[middle]))
            end = middle;
        else
            place = middle + 1;
    }
    size_t after = opinions->count - place;
    if (!mk_usd_spend(loader, (double)(sizeof opinion + after + opinion.arc->level)) ||
        !MK_PUSH(loader->job, loader->pool, opinions, opinion))
        return false;
    memmove(opinions->items + place + 1, opinions->items + place, after * sizeof opinion);
    opinions->items[place] = opinion;
    return true;
}

const char *mk_usd_below(const char *path, const char *root)
{
    const char *rest = mk_usd_after(path, root);
    return rest && (!*rest || *rest == '/' || *rest == '.') ? rest : NULL;
}

const char *mk_usd_map_path(mk_usd_loader *loader, const mk_usd_arc *arc, const char *path)
{
    const char *rest = mk_usd_below(path, arc->source);
    return rest && !mk_usd_same(arc->source, arc->target) ? mk_usd_join(loader, arc->target, rest, "") : path;
}

static bool are_equal(const mk_usd_item *a, const mk_usd_item *b)
{
    if (a->value.kind != MK_USD_LINK || b->value.kind != MK_USD_LINK)
        return mk_usd_same(mk_usd_text(&a->value), mk_usd_text(&b->value));
    const mk_usd_link *x = a->value.link, *y = b->value.link;
    return mk_usd_same(x->asset, y->asset) && mk_usd_same(x->prim, y->prim) &&
           x->retiming.offset == y->retiming.offset && x->retiming.scale == y->retiming.scale &&
           (!*x->asset || mk_usd_same(mk_usd_layer_of(&a->from)->folder, mk_usd_layer_of(&b->from)->folder));
}

static void remove_all(mk_usd_items *list, const mk_usd_items *unwanted)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t match = 0;
        while (match < unwanted->count && !are_equal(&list->items[i], &unwanted->items[match]))
            match++;
        if (match == unwanted->count)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

static bool list_items(mk_usd_loader *loader, const mk_usd_opinion *from, const mk_usd_value *given,
                       bool maps, mk_usd_items *items)
{
    for (uint32_t i = 0; i < mk_usd_list_count(given); i++) {
        mk_usd_item item = {given->items[i], *from};
        for (const mk_usd_arc *arc = from->arc; maps && item.value.kind == MK_USD_TEXT && arc->parent;
             arc = arc->parent)
            if (!(item.value.text = mk_usd_map_path(loader, arc, item.value.text)))
                return false;
        if (!mk_usd_spend(loader, sizeof item) || !MK_PUSH(loader->job, loader->pool, items, item))
            return false;
    }
    return true;
}

static bool apply(mk_usd_loader *loader, mk_usd_edit edit, mk_usd_items given, mk_usd_items *list)
{
    if (!mk_usd_spend(loader, 8.0 * list->count * given.count))
        return false;
    if (edit == MK_USD_SET)
        list->count = 0;
    else if (edit == MK_USD_ADD)
        remove_all(&given, list);
    else
        remove_all(list, &given);
    mk_usd_items second = edit == MK_USD_PREPEND ? *list : given;
    *list = edit == MK_USD_PREPEND ? given : *list;
    bool applied =
        edit == MK_USD_DELETE || MK_EXTEND(loader->job, loader->pool, list, second.items, second.count);
    mk_free(loader->pool, second.items);
    return applied;
}

bool mk_usd_compose_list(mk_usd_loader *loader, const mk_usd_opinion *opinions, uint32_t count,
                         const char *property, mk_usd_key key, mk_usd_items *list)
{
    *list = (mk_usd_items){0};
    for (uint32_t i = count; i-- > 0;) {
        uint32_t spec = mk_usd_spec_of(&opinions[i], property);
        for (mk_usd_edit edit = MK_USD_SET; edit < MK_USD_REORDER; edit++) {
            const mk_usd_value *value = mk_usd_edit_of(mk_usd_layer_of(&opinions[i]), spec, key, edit);
            mk_usd_items given = {0};
            if (value && !(list_items(loader, &opinions[i], value, property != NULL, &given) &&
                           apply(loader, edit, given, list)))
                return false;
        }
    }
    return true;
}
