// The grammar of a text layer, by recursive descent. Line ends mean nothing in it that cannot be told
// without.
#include "base/path.h"
#include "format/usd/parse.h"
#include "format/usd/scanner.h"

#include <stdlib.h>

typedef struct parser {
    mk_usd_scanner scanner, *s;
    mk_usd_loader *loader;
    mk_usd_layer *layer;
    mk_pool scratch;
    uint32_t prim; // that paths are relative to
    uint32_t depth;
} parser;

typedef MK_ARRAY(mk_usd_value) values;

static const mk_usd_value ANY_NUMBERS = {.kind = MK_USD_NUMBERS, .element = MK_USD_DOUBLE, .width = 1};

static bool parse_value(parser *p, mk_usd_value type, mk_usd_value *value);

static const char *keep_name(parser *p)
{
    return mk_usd_keep(p->s, mk_usd_scan_name(p->s));
}

static const char *keep_quoted(parser *p)
{
    return mk_usd_keep(p->s, mk_usd_scan_quoted(p->s));
}

// From a name such as "point3f", "half3", "quatd" or "matrix4d". `name` may be that of any type.
static mk_usd_value type_named(const char *name)
{
    mk_usd_value type = ANY_NUMBERS;
    const char *digit = strpbrk(name, "234"), *quaternion = mk_usd_after(name, "quat");
    bool is_whole = mk_usd_after(name, "int") || mk_usd_after(name, "uint");
    char letter = *(quaternion ? quaternion : digit && digit[1] ? digit + 1 : name);
    type.element = is_whole        ? MK_USD_INT64
                   : letter == 'h' ? MK_USD_HALF
                   : letter == 'f' ? MK_USD_FLOAT
                                   : MK_USD_DOUBLE;
    type.width = (uint8_t)(quaternion ? 4 : digit && !strstr(name, "64") ? *digit - '0' : 1);
    type.width *= mk_usd_after(name, "matrix") ? type.width : 1;
    type.is_quaternion = quaternion != NULL;
    return type;
}

static bool pass_array_mark(parser *p)
{
    return !mk_usd_accept(p->s, '[') || mk_usd_expect(p->s, ']');
}

static bool add_item(parser *p, values *items, mk_usd_value item)
{
    return mk_usd_spend(p->loader, sizeof item) && MK_PUSH(p->loader->job, p->loader->pool, items, item);
}

static bool parse_path(parser *p, const char **path)
{
    *path = keep_quoted(p);
    if (!*path || **path == '/' || !**path)
        return *path != NULL;
    const char *base = mk_usd_spec_path(p->loader, p->layer, p->prim);
    bool is_own_property = (*path)[0] == '.' && (*path)[1] && !strchr("./", (*path)[1]);
    const char *joined = base ? mk_usd_join(p->loader, base, is_own_property ? "" : "/", *path) : NULL;
    *path = joined ? mk_path_normalise(p->loader->job, p->loader->pool, joined) : NULL;
    return *path != NULL;
}

static bool parse_retiming(parser *p, mk_usd_retiming *retiming)
{
    while (!mk_usd_accept(p->s, ')')) {
        const char *name = mk_usd_scan_name(p->s);
        double *number = !name                         ? NULL
                         : mk_usd_same(name, "offset") ? &retiming->offset
                         : mk_usd_same(name, "scale")  ? &retiming->scale
                                                       : NULL;
        if (!mk_usd_expect(p->s, '=') ||
            !(number ? mk_usd_scan_number(p->s, number) : mk_usd_pass_value(p->s)))
            return false;
        (void)mk_usd_accept(p->s, ';');
    }
    return true;
}

static bool parse_link(parser *p, mk_usd_value *value)
{
    mk_usd_link *link = MK_USD_NEW(p->loader, mk_usd_link, 1);
    if (!link)
        return false;
    *link = (mk_usd_link){"", "", {0, 1}};
    *value = (mk_usd_value){.kind = MK_USD_LINK, .link = link};
    return (mk_usd_peek(p->s) == '<' || (link->asset = keep_quoted(p))) &&
           (mk_usd_peek(p->s) != '<' || parse_path(p, &link->prim)) &&
           (!mk_usd_accept(p->s, '(') || parse_retiming(p, &link->retiming));
}

// After its bracket. A `type` of kind MK_USD_LINK asks for links.
static bool parse_list(parser *p, mk_usd_value type, mk_usd_value *value)
{
    values items = {0};
    while (!mk_usd_accept(p->s, ']')) {
        mk_usd_value item;
        if (!parse_value(p, type, &item) || !add_item(p, &items, item))
            return false;
        (void)mk_usd_accept(p->s, ',');
    }
    *value = (mk_usd_value){.kind = MK_USD_LIST, .count = items.count, .items = items.items};
    return true;
}

static bool parse_dictionary(parser *p, mk_usd_value *value)
{
    values items = {0};
    MK_ARRAY(const char *) keys = {0};
    while (!mk_usd_accept(p->s, '}')) {
        const char *type_name = mk_usd_scan_name(p->s), *key;
        mk_usd_value type = type_named(type_name ? type_name : ""), item;
        if (!pass_array_mark(p) ||
            !(key = (mk_usd_opens_quote(mk_usd_peek(p->s)) ? keep_quoted : keep_name)(p)) ||
            !mk_usd_expect(p->s, '=') || !parse_value(p, type, &item) || !add_item(p, &items, item) ||
            !MK_PUSH(p->loader->job, p->loader->pool, &keys, key))
            return false;
        (void)mk_usd_accept(p->s, ';');
    }
    *value = (mk_usd_value){
        .kind = MK_USD_DICTIONARY, .count = items.count, .items = items.items, .keys = keys.items};
    return true;
}

static bool parse_plain_value(parser *p, mk_usd_value type, mk_usd_value *value)
{
    int next = mk_usd_peek(p->s);
    if (mk_usd_opens_quote(next) && type.kind == MK_USD_LINK)
        return parse_link(p, value);
    if (mk_usd_opens_quote(next)) {
        *value = (mk_usd_value){.kind = MK_USD_TEXT};
        return next == '<' ? parse_path(p, &value->text) : (value->text = keep_quoted(p)) != NULL;
    }
    if (mk_usd_accept(p->s, '{'))
        return parse_dictionary(p, value);
    if (next == 'N' || next == 'A') { // None, or AnimationBlock
        *value = (mk_usd_value){.kind = MK_USD_BLOCK};
        return mk_usd_scan_name(p->s) != NULL;
    }
    if (next == 'e')
        return mk_usd_expected(p->s, "a plain value (usdcat --flatten resolves edits of arrays)");
    bool is_array = mk_usd_accept(p->s, '[');
    if (is_array && (mk_usd_opens_quote(mk_usd_peek(p->s)) || mk_usd_peek(p->s) == ']'))
        return parse_list(p, type, value);
    *value = type.kind == MK_USD_NUMBERS ? type : ANY_NUMBERS;
    return mk_usd_pass_numbers(p->s, is_array, value);
}

static bool parse_value(parser *p, mk_usd_value type, mk_usd_value *value)
{
    bool parsed = mk_usd_within_depth(p->loader->job, ++p->depth) && parse_plain_value(p, type, value);
    p->depth--;
    return parsed;
}

typedef struct sample {
    double code;
    uint32_t place;
    mk_usd_value value;
} sample;

static int earlier(const void *a, const void *b)
{
    const sample *x = a, *y = b;
    return x->code != y->code ? (x->code < y->code ? -1 : 1) : (x->place > y->place) - (x->place < y->place);
}

// They may come in any order, and the last for one time wins.
static bool parse_samples(parser *p, mk_usd_value type, mk_usd_value *value)
{
    MK_ARRAY(sample) samples = {0};
    for (bool open = mk_usd_expect(p->s, '{'); !mk_usd_accept(p->s, '}'); (void)mk_usd_accept(p->s, ',')) {
        sample next = {.place = samples.count};
        if (!open || !mk_usd_scan_number(p->s, &next.code) || !mk_usd_expect(p->s, ':') ||
            !parse_value(p, type, &next.value) || !mk_usd_spend(p->loader, 8) ||
            !MK_PUSH(p->loader->job, &p->scratch, &samples, next))
            return false;
    }
    mk_usd_value *items = MK_USD_NEW(p->loader, mk_usd_value, samples.count);
    double *codes = MK_USD_NEW(p->loader, double, samples.count);
    if (!items || !codes)
        return false;
    if (samples.count > 1)
        qsort(samples.items, samples.count, sizeof(sample), earlier);
    *value = (mk_usd_value){.kind = MK_USD_SAMPLES, .items = items, .codes = codes};
    for (uint32_t i = 0; i < samples.count; i++) {
        value->count += i == 0 || samples.items[i].code > samples.items[i - 1].code;
        codes[value->count - 1] = samples.items[i].code;
        items[value->count - 1] = samples.items[i].value;
    }
    mk_free(&p->scratch, samples.items);
    return true;
}

// After its equals sign.
static bool parse_field(parser *p, uint32_t spec, mk_usd_key key, mk_usd_edit edit, mk_usd_value type)
{
    bool has_links = key == MK_USD_REFERENCES || key == MK_USD_PAYLOADS || key == MK_USD_SUBLAYERS;
    bool is_list = has_links || key == MK_USD_INHERITS || key == MK_USD_SPECIALIZES ||
                   key == MK_USD_VARIANT_SETS || key == MK_USD_TARGETS || key == MK_USD_CONNECTIONS;
    mk_usd_value value = {.kind = MK_USD_BLOCK};
    if (key == MK_USD_UNKNOWN_KEY)
        return mk_usd_pass_value(p->s);
    if (!(key == MK_USD_SPLINE || key == MK_USD_RELOCATES ? mk_usd_pass_value(p->s)
          : key == MK_USD_TIME_SAMPLES
              ? parse_samples(p, type, &value)
              : parse_value(p, has_links ? (mk_usd_value){.kind = MK_USD_LINK} : type, &value)))
        return false;
    if (is_list && (value.kind == MK_USD_TEXT || value.kind == MK_USD_LINK)) {
        mk_usd_value *only = MK_USD_NEW(p->loader, mk_usd_value, 1);
        if (!only)
            return false;
        *only = value;
        value = (mk_usd_value){.kind = MK_USD_LIST, .count = 1, .items = only};
    }
    return mk_usd_set_field(p->loader, p->layer, spec, key, edit, value);
}

// A name, and any word before it that says how it edits a list.
static const char *scan_edited_name(parser *p, mk_usd_edit *edit)
{
    static const char *const edits[] = {"", "delete", "add", "prepend", "append", "reorder"};
    const char *name = mk_usd_scan_name(p->s);
    for (*edit = MK_USD_REORDER; *edit > MK_USD_SET && !(name && mk_usd_same(name, edits[*edit]));)
        --*edit;
    return *edit == MK_USD_SET ? name : mk_usd_scan_name(p->s);
}

static bool parse_metadata(parser *p, uint32_t spec)
{
    for (bool open = mk_usd_accept(p->s, '('); open && !mk_usd_accept(p->s, ')');
         (void)mk_usd_accept(p->s, ';')) {
        mk_usd_edit edit = MK_USD_SET;
        bool is_comment = mk_usd_opens_quote(mk_usd_peek(p->s));
        const char *name = is_comment ? mk_usd_scan_quoted(p->s) : scan_edited_name(p, &edit);
        if (!name)
            return false;
        if (is_comment)
            continue;
        mk_usd_key key = mk_usd_key_named(name);
        if (!mk_usd_expect(p->s, '=') || !parse_field(p, spec, key, edit, type_named("int64")))
            return false;
    }
    return true;
}

static bool set_text(parser *p, uint32_t spec, mk_usd_key key, const char *text)
{
    return text && mk_usd_set_field(p->loader, p->layer, spec, key, MK_USD_SET,
                                    (mk_usd_value){.kind = MK_USD_TEXT, .text = text});
}

static bool parse_property(parser *p, const char *word, mk_usd_edit edit)
{
    while (word && (mk_usd_same(word, "custom") || mk_usd_same(word, "uniform") ||
                    mk_usd_same(word, "varying") || mk_usd_same(word, "config")))
        word = mk_usd_scan_name(p->s);
    const char *type_name = mk_usd_keep(p->s, word);
    char *name = type_name && pass_array_mark(p) ? (char *)keep_name(p) : NULL;
    if (!name)
        return false;
    char *suffix = strchr(name, '.');
    mk_usd_key key = suffix                          ? mk_usd_key_named(suffix + 1)
                     : mk_usd_same(type_name, "rel") ? MK_USD_TARGETS
                                                     : MK_USD_DEFAULT;
    if (suffix)
        *suffix = '\0';
    uint32_t spec = mk_usd_add_spec(p->loader, p->layer, p->prim, name, true);
    return spec != MK_NONE && set_text(p, spec, MK_USD_TYPE_NAME, type_name) &&
           (!mk_usd_accept(p->s, '=') || parse_field(p, spec, key, edit, type_named(type_name))) &&
           parse_metadata(p, spec);
}

static bool parse_statement(parser *p);

// Of a prim or a variant.
static bool parse_body(parser *p, uint32_t spec)
{
    uint32_t outer = p->prim;
    p->prim = spec;
    bool parsed = spec != MK_NONE && mk_usd_within_depth(p->loader->job, ++p->depth) &&
                  parse_metadata(p, spec) && mk_usd_expect(p->s, '{');
    while (parsed && !mk_usd_accept(p->s, '}'))
        parsed = parse_statement(p);
    p->prim = outer;
    p->depth--;
    return parsed;
}

static bool parse_prim(parser *p, const char *specifier)
{
    const char *type = mk_usd_opens_quote(mk_usd_peek(p->s)) ? "" : keep_name(p);
    uint32_t spec = mk_usd_add_spec(p->loader, p->layer, p->prim, keep_quoted(p), false);
    return spec != MK_NONE && set_text(p, spec, MK_USD_SPECIFIER, specifier) &&
           set_text(p, spec, MK_USD_TYPE_NAME, type) && parse_body(p, spec);
}

static bool parse_variant_set(parser *p)
{
    const char *set = mk_usd_scan_quoted(p->s);
    const char *start = set ? mk_usd_join(p->loader, "{", set, "=") : NULL;
    bool parsed = start && mk_usd_expect(p->s, '=') && mk_usd_expect(p->s, '{');
    while (parsed && !mk_usd_accept(p->s, '}')) {
        const char *choice = mk_usd_scan_quoted(p->s);
        parsed = choice &&
                 parse_body(p, mk_usd_add_spec(p->loader, p->layer, p->prim,
                                               mk_usd_keep(p->s, mk_usd_join(p->loader, start, choice, "}")),
                                               false));
    }
    return parsed;
}

static bool parse_statement(parser *p)
{
    static const char *const specifiers[] = {"def", "over", "class"};
    if (mk_usd_accept(p->s, ';'))
        return true;
    mk_usd_edit edit;
    const char *word = scan_edited_name(p, &edit);
    if (!word)
        return false;
    for (size_t i = 0; i < MK_COUNT(specifiers); i++)
        if (mk_usd_same(word, specifiers[i]))
            return parse_prim(p, specifiers[i]);
    if (edit == MK_USD_REORDER && mk_usd_accept(p->s, '=')) // of children or properties
        return mk_usd_pass_value(p->s);
    if (p->prim == 0)
        return mk_usd_expected(p->s, "def, over or class");
    return mk_usd_same(word, "variantSet") ? parse_variant_set(p) : parse_property(p, word, edit);
}

bool mk_usd_parse_text(mk_usd_loader *loader, mk_usd_layer *layer)
{
    parser p = {.s = &p.scanner, .loader = loader, .layer = layer, .scratch = mk_pool_make(loader->job)};
    bool parsed = mk_usd_begin_scanning(p.s, loader, layer, &p.scratch) && parse_metadata(&p, 0);
    while (parsed && mk_usd_peek(p.s) != MK_USD_END)
        parsed = parse_statement(&p);
    mk_pool_free(&p.scratch);
    return parsed && !mk_job_failed(loader->job);
}
