// A prim starts with the children of its parent's specs. Each arc that those declare brings the opinions of
// another prim, which may declare arcs in turn. Variants are chosen last, strongest set first, so that every
// other opinion has its say in the choice.
#include "format/usd/compose.h"

#include "base/text.h"
#include "base/warning.h"
#include "format/usd/clips.h"

enum {
    MOST_ARCS = 4096, // of one prim
    MOST_SETS = 63    // of variants, in one place
};

typedef struct work {
    mk_usd_composer *composer;
    mk_usd_loader *loader;
    const char *path; // of the prim on the stage
    uint32_t first_arc;
} work;

// Opinions that are being completed: the prim's own, or those of an ancestor of what an arc brings.
typedef struct site {
    mk_usd_opinions opinions;
    const mk_usd_arc *top;           // that arc, or NULL
    MK_ARRAY(const char *) variants; // chosen so far, as "{set=variant}"
} site;

static bool expand(work *w, site *at);

static bool descend(mk_usd_loader *loader, const mk_usd_opinions *above, const char *name,
                    mk_usd_opinions *opinions)
{
    *opinions = (mk_usd_opinions){0};
    for (uint32_t i = 0; i < above->count; i++) {
        mk_usd_opinion child = above->items[i];
        if (!child.clips)
            child.spec = mk_usd_child_spec(mk_usd_layer_of(&child), child.spec, name, false);
        else if (!(child.clip_path = mk_usd_join(loader, child.clip_path, "/", name)))
            return false;
        child.has_arcs = child.clips != NULL;
        child.chosen_sets = child.clips ? UINT64_MAX : 0;
        if (child.spec != MK_NONE && !MK_PUSH(loader->job, loader->pool, opinions, child))
            return false;
    }
    return mk_usd_spend(loader, (double)(sizeof(mk_usd_opinion) * opinions->capacity + above->count));
}

static bool begin_at_root(mk_usd_loader *loader, const mk_usd_arc *arc, mk_usd_opinions *opinions)
{
    *opinions = (mk_usd_opinions){0};
    for (uint32_t i = 0; i < arc->stack->count; i++)
        if (!MK_PUSH(loader->job, loader->pool, opinions, (mk_usd_opinion){.arc = arc, .sublayer = i}))
            return false;
    return true;
}

static const mk_usd_arc *make_arc(work *w, mk_usd_arc arc)
{
    arc.level = arc.parent->level + 1;
    arc.serial = ++w->composer->arc_count;
    arc.is_specialized |= arc.kind == MK_USD_SPECIALIZE || arc.parent->is_specialized;
    if (arc.serial - w->first_arc > MOST_ARCS) {
        (void)mk_fail(w->loader->job, MK_ERROR_LIMIT,
                      "'%s' is composed of over %d references, classes and variants", w->path, MOST_ARCS);
        return NULL;
    }
    mk_usd_arc *made =
        mk_usd_within_depth(w->loader->job, arc.level) ? MK_USD_NEW(w->loader, mk_usd_arc, 1) : NULL;
    if (made)
        *made = arc;
    return made;
}

// Whether it brings a prim that holds, or is held by, one that leads to it. A failure is left in the job.
static bool is_circular(work *w, const mk_usd_arc *arc)
{
    const char *here = arc->target;
    for (const mk_usd_arc *above = arc->parent; above && here; above = above->parent) {
        if (above->stack == arc->stack &&
            (mk_usd_below(here, arc->source) || mk_usd_below(arc->source, here)))
            return true;
        here = above->kind == MK_USD_VARIANT || mk_usd_below(here, above->source)
                   ? mk_usd_map_path(w->loader, above, here)
                   : above->target;
    }
    return false;
}

// Within an instance only what its own arcs bring counts, so that all its copies are alike. Those are the
// arcs after the first `earlier`.
static bool look_within(work *w, uint32_t earlier, mk_usd_opinions *opinions)
{
    mk_usd_opinions own = {0};
    mk_usd_datum flag = mk_usd_strongest(opinions->items, opinions->count, NULL, MK_USD_INSTANCEABLE);
    bool is_instanceable = mk_usd_number(w->loader->job, flag, 0) != 0;
    for (uint32_t i = 0; is_instanceable && i < opinions->count; i++)
        if (opinions->items[i].arc->serial > earlier &&
            !MK_PUSH(w->loader->job, w->loader->pool, &own, opinions->items[i]))
            return false;
    *opinions = own.count > 0 ? own : *opinions;
    return true;
}

// What the arc's source has, with what the arcs of its ancestors give it if `whole`.
static bool gather(work *w, const mk_usd_arc *arc, bool whole, site *into, bool *found)
{
    site at = {.top = arc};
    char *names = (char *)mk_usd_join(w->loader, arc->source, "", "");
    bool done = names && begin_at_root(w->loader, arc, &at.opinions);
    for (char *name = names, *end; done && name; name = end) {
        name += *name == '/';
        if ((end = strchr(name, '/')))
            *end++ = '\0';
        mk_usd_opinions above = at.opinions;
        uint32_t earlier = w->composer->arc_count;
        at.variants.count = 0;
        done = descend(w->loader, &above, name, &at.opinions) &&
               (!end || !whole || (expand(w, &at) && look_within(w, earlier, &at.opinions)));
        mk_free(w->loader->pool, above.items);
    }
    for (uint32_t i = 0; done && i < at.opinions.count; i++)
        done = mk_usd_insert_opinion(w->loader, &into->opinions, at.opinions.items[i]);
    *found = at.opinions.count > 0;
    mk_free(w->loader->pool, at.opinions.items);
    return done;
}

static bool add_arc(work *w, site *at, mk_usd_arc wanted, bool whole, const mk_usd_layer *declarer,
                    bool *found)
{
    if (is_circular(w, &wanted))
        return mk_usd_damaged(w->loader->job, declarer, "'%s' refers to '%s' of %s, which leads back to it",
                              wanted.target, wanted.source, wanted.stack->items[0].layer->path);
    const mk_usd_arc *arc = make_arc(w, wanted);
    return arc && gather(w, arc, whole, at, found);
}

// A class stays live: each file that refers to this one may have opinions on it too.
static bool add_class(work *w, site *at, mk_usd_arc arc, const mk_usd_layer *declarer)
{
    bool is_specialized = arc.parent->is_specialized, found,
         added = add_arc(w, at, arc, true, declarer, &found);
    for (const mk_usd_arc *crossed = arc.parent; added && crossed != at->top && crossed->parent;
         crossed = crossed->parent) {
        const char *source = mk_usd_map_path(w->loader, crossed, arc.source);
        const char *target = mk_usd_map_path(w->loader, crossed, arc.target);
        if (!source || !target)
            return false;
        bool is_new = source != arc.source || crossed->parent->stack != crossed->stack;
        arc = (mk_usd_arc){crossed->parent,
                           arc.kind,
                           crossed->parent->stack,
                           source,
                           target,
                           .retiming = crossed->parent->retiming,
                           .is_specialized = is_specialized};
        added = !is_new || add_arc(w, at, arc, false, declarer, &found);
    }
    return added;
}

static bool add_link(work *w, site *at, mk_usd_arc arc, const mk_usd_item *item)
{
    const mk_usd_link *link = item->value.link;
    const mk_usd_layer *from = mk_usd_layer_of(&item->from), *to = from;
    if (*link->asset && !mk_usd_require_layer(w->composer->files, from, link->asset, &to))
        return false;
    if (!to)
        return true;
    arc.retiming = mk_usd_follow_link(w->loader->job,
                                      (mk_usd_sublayer){from, mk_usd_retiming_of(&item->from)}, link, to);
    if (*link->asset && !(arc.stack = mk_usd_stack_of(w->composer->files, to)))
        return false;
    const mk_usd_layer *root = arc.stack->items[0].layer;
    const char *prim = *link->prim ? link->prim : mk_usd_text(mk_usd_field_of(root, 0, MK_USD_DEFAULT_PRIM));
    bool found = false;
    if (*prim && !((arc.source = mk_usd_join(w->loader, *prim == '/' ? "" : "/", prim, "")) &&
                   add_arc(w, at, arc, true, from, &found)))
        return false;
    if (!found)
        mk_warn_in(w->loader->job, "reference-broken", from->path,
                   "'%s' refers to '%s' of %s, which has none", arc.target, *prim ? prim : "defaultPrim",
                   root->path);
    return true;
}

// The opinions from `first` on that came by the same arc.
static uint32_t count_fellows(const site *at, uint32_t first)
{
    uint32_t end = first;
    while (end < at->opinions.count && at->opinions.items[end].arc == at->opinions.items[first].arc)
        end++;
    return end - first;
}

static bool add_arcs(work *w, site *at, uint32_t first)
{
    static const uint8_t kinds[][2] = {{MK_USD_INHERITS, MK_USD_INHERIT},
                                       {MK_USD_REFERENCES, MK_USD_REFERENCE},
                                       {MK_USD_PAYLOADS, MK_USD_PAYLOAD},
                                       {MK_USD_SPECIALIZES, MK_USD_SPECIALIZE}};
    mk_usd_opinion *fellows = at->opinions.items + first, own = *fellows;
    uint32_t count = count_fellows(at, first);
    mk_usd_items lists[MK_COUNT(kinds)];
    for (uint32_t i = 0; i < count; i++)
        fellows[i].has_arcs = true;
    for (size_t k = 0; k < MK_COUNT(kinds); k++)
        if (!mk_usd_compose_list(w->loader, fellows, count, NULL, kinds[k][0], &lists[k]))
            return false;
    bool added = mk_usd_add_clips(w->loader, &at->opinions, first, count);
    for (size_t k = 0; k < MK_COUNT(kinds); k++) {
        for (uint32_t i = 0; added && i < lists[k].count; i++) {
            const mk_usd_item *item = &lists[k].items[i];
            mk_usd_arc arc = {own.arc,
                              kinds[k][1],
                              own.arc->stack,
                              mk_usd_text(&item->value),
                              mk_usd_spec_path(w->loader, mk_usd_layer_of(&own), own.spec),
                              .retiming = own.arc->retiming};
            added = arc.target && (item->value.kind == MK_USD_LINK
                                       ? add_link(w, at, arc, item)
                                       : !*arc.source || add_class(w, at, arc, mk_usd_layer_of(&item->from)));
        }
        mk_free(w->loader->pool, lists[k].items);
    }
    return added;
}

// `start` is "{set=". If no opinion has the variant, the choice learns which they do have.
static bool offers(work *w, const site *at, const char *start, mk_usd_choice *choice)
{
    bool lists = choice->offered.count == 0;
    for (uint32_t i = 0; i < at->opinions.count; i++) {
        const mk_usd_opinion *opinion = &at->opinions.items[i];
        const mk_usd_spec *specs = mk_usd_layer_of(opinion)->specs.items;
        for (uint32_t c = opinion->clips ? MK_NONE : specs[opinion->spec].first_child; c != MK_NONE;
             c = specs[c].next) {
            const char *name = mk_usd_after(specs[c].name, start),
                       *rest = name ? mk_usd_after(name, choice->variant) : NULL;
            if (rest && mk_usd_same(rest, "}"))
                return true;
            if (name && lists &&
                (name = mk_name_copy_n(w->loader->job, w->loader->pool, name, strcspn(name, "}"))))
                (void)MK_PUSH(w->loader->job, w->loader->pool, &choice->offered, name);
        }
    }
    return false;
}

// The last of the user's choices that fits, or else what a set of this name has had already, or else the
// strongest in the files. As "{set=variant}"; NULL if there is none.
static const char *choose(work *w, const site *at, const char *set)
{
    const char *start = mk_usd_join(w->loader, "{", set, "="), *chosen = NULL;
    if (!start || !mk_usd_spend(w->loader, 8.0 * (at->opinions.count + at->variants.count)))
        return NULL;
    for (mk_usd_choice *c = w->composer->choices; c < w->composer->choices + w->composer->choice_count; c++)
        if (mk_usd_same(c->set, set) && (!c->prim || mk_usd_same(c->prim, w->path)) &&
            offers(w, at, start, c)) {
            c->is_taken = true;
            chosen = c->variant;
        }
    for (uint32_t i = 0; !chosen && i < at->variants.count; i++)
        if (mk_usd_after(at->variants.items[i], start))
            return at->variants.items[i];
    for (uint32_t i = 0; !chosen && i < at->opinions.count; i++) {
        mk_usd_datum choices = mk_usd_strongest(&at->opinions.items[i], 1, NULL, MK_USD_VARIANT_CHOICES);
        const mk_usd_value *value = mk_usd_entry(choices.value, set);
        chosen = value ? mk_usd_text(value) : NULL;
    }
    return chosen ? mk_usd_join(w->loader, start, chosen, "}") : NULL;
}

static bool add_variant(work *w, site *at, uint32_t first, uint32_t rank, const char *name)
{
    mk_usd_opinion own = at->opinions.items[first];
    const char *path = mk_usd_spec_path(w->loader, mk_usd_layer_of(&own), own.spec);
    mk_usd_arc wanted = {own.arc, MK_USD_VARIANT,    own.arc->stack, path,
                         path,    own.arc->retiming, .rank = rank};
    const mk_usd_arc *arc = path ? make_arc(w, wanted) : NULL;
    bool added = arc && MK_PUSH(w->loader->job, w->loader->pool, &at->variants, name);
    // What is added is weaker than these, so they stay where they are.
    for (uint32_t i = first, end = first + count_fellows(at, first); added && i < end; i++) {
        const mk_usd_opinion *holder = &at->opinions.items[i];
        mk_usd_opinion variant = {.arc = arc, .sublayer = holder->sublayer};
        variant.spec = mk_usd_child_spec(mk_usd_layer_of(holder), mk_usd_spec_of(holder, NULL), name, false);
        added = variant.spec == MK_NONE || mk_usd_insert_opinion(w->loader, &at->opinions, variant);
    }
    return added;
}

// Of the strongest set that has a choice by now; a variant of another may yet make one. False if there is no
// such set, and `*unchosen` is then one that is left; also on failure.
static bool add_next_variant(work *w, site *at, const char **unchosen)
{
    for (uint32_t first = 0; first < at->opinions.count; first += count_fellows(at, first)) {
        mk_usd_opinion *own = &at->opinions.items[first];
        mk_usd_items sets = {0};
        if (own->chosen_sets != UINT64_MAX &&
            !mk_usd_compose_list(w->loader, own, count_fellows(at, first), NULL, MK_USD_VARIANT_SETS, &sets))
            return false;
        if (sets.count > MOST_SETS)
            return mk_fail(w->loader->job, MK_ERROR_LIMIT, "'%s' has over %d variant sets", w->path,
                           MOST_SETS);
        own->chosen_sets |= UINT64_MAX << sets.count;
        for (uint32_t rank = 0; rank < sets.count; rank++) {
            if (own->chosen_sets >> rank & 1)
                continue;
            const char *name = choose(w, at, *unchosen = mk_usd_text(&sets.items[rank].value));
            own->chosen_sets |= (uint64_t)(name != NULL) << rank;
            if (name)
                return add_variant(w, at, first, rank, name);
        }
    }
    return false;
}

static bool expand(work *w, site *at)
{
    mk_job *job = w->loader->job;
    const char *unchosen = NULL;
    for (bool goes_on = true;
         goes_on && mk_usd_spend(w->loader, at->opinions.count) && mk_progress(job, "reading", 0);) {
        uint32_t next = 0;
        while (next < at->opinions.count && at->opinions.items[next].has_arcs)
            next++;
        unchosen = NULL;
        goes_on = next < at->opinions.count ? add_arcs(w, at, next) : add_next_variant(w, at, &unchosen);
    }
    if (unchosen && !mk_job_failed(job))
        mk_warn_about(
            job, "choice-guessed", unchosen,
            "no variant of the set '%s' of '%s' is chosen, so none is used; choose one with --usd-variant",
            unchosen, w->path);
    return !mk_job_failed(job);
}

bool mk_usd_compose(mk_usd_composer *composer, const mk_usd_opinions *above, const char *name,
                    const char *path, mk_usd_opinions *opinions, mk_usd_opinions *within)
{
    work w = {composer, composer->files->loader, path, composer->arc_count};
    site at = {0};
    bool composed = descend(w.loader, above, name, &at.opinions) && expand(&w, &at);
    *opinions = at.opinions;
    composed = composed && look_within(&w, w.first_arc, &at.opinions);
    *within = at.opinions;
    return composed;
}

static bool parse_choice(mk_usd_loader *loader, const char *given, mk_usd_choice *choice)
{
    char *text = (char *)mk_usd_join(loader, given, "", "");
    if (!text)
        return false;
    char *colon = *text == '/' ? strchr(text, ':') : NULL, *set = colon ? colon + 1 : text,
         *equals = strchr(set, '=');
    if (!equals || equals == set || *set == '/')
        return mk_bad_argument(loader->job, "--usd-variant",
                               "'%s' is neither SET=VARIANT nor /PRIM:SET=VARIANT", given);
    *equals = '\0';
    if (colon)
        *colon = '\0';
    *choice = (mk_usd_choice){.prim = colon ? text : NULL, .set = set, .variant = equals + 1};
    return true;
}

bool mk_usd_begin_composing(mk_usd_composer *composer, mk_usd_files *files, const mk_usd_layer *root,
                            mk_usd_opinions *opinions)
{
    const mk_load_options *options = files->request->options;
    *composer = (mk_usd_composer){files, MK_USD_NEW(files->loader, mk_usd_choice, options->usd_variant_count),
                                  options->usd_variant_count, 0};
    mk_usd_arc *arc = composer->choices ? MK_USD_NEW(files->loader, mk_usd_arc, 1) : NULL;
    if (!arc)
        return false;
    for (uint32_t i = 0; i < composer->choice_count; i++)
        if (!parse_choice(files->loader, options->usd_variants[i], &composer->choices[i]))
            return false;
    *arc =
        (mk_usd_arc){.stack = mk_usd_stack_of(files, root), .source = "", .target = "", .retiming = {0, 1}};
    return arc->stack && begin_at_root(files->loader, arc, opinions);
}

bool mk_usd_check_choices(const mk_usd_composer *composer)
{
    mk_usd_loader *loader = composer->files->loader;
    for (const mk_usd_choice *c = composer->choices; c < composer->choices + composer->choice_count; c++) {
        if (c->is_taken)
            continue;
        const char *near = c->offered.count ? mk_suggest(loader->job, loader->pool, c->variant,
                                                         c->offered.items, c->offered.count)
                                            : NULL;
        if (near)
            return mk_bad_argument(loader->job, "--usd-variant", "the set '%s' has no variant '%s'%s", c->set,
                                   c->variant, near);
        mk_warn(loader->job, "option-ignored", "--usd-variant has no effect: %s has no variant set '%s'",
                c->prim ? c->prim : "the file", c->set);
    }
    return !mk_job_failed(loader->job);
}
