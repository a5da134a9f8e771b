#include "kits/settings/outline.h"

#include "base/deflate.h"

// How a line opens a setting. A line with no name continues the setting before it.
typedef struct opening {
    mk_bytes name;
    int depth;
    bool is_leaf; // deeper lines continue it
} opening;

static mk_bytes between(const char *from, const char *to)
{
    return (mk_bytes){from, (size_t)(to - from)};
}

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

// `end` if it is absent.
static const char *find(const char *at, const char *end, const char *text)
{
    while (at < end && !starts_with(at, end, text))
        at++;
    return at;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static uint32_t hash_without_blanks(uint32_t seed, mk_bytes text)
{
    for (const char *at = text.data, *end = at + text.size; at < end; at++)
        seed = is_blank(*at) ? seed : mk_crc32(seed, (mk_bytes){at, 1});
    return seed;
}

// Godot adds attributes to a section's heading, so its id or name alone tells it from the others.
static opening open_godot_line(const char *at, const char *end)
{
    if (*at == '[') {
        const char *label = find(at, end, " id=\"");
        label = label < end ? label : find(at, end, " name=\"");
        if (label == end)
            return (opening){between(at, MK_MIN(find(at, end, " "), find(at, end, "]"))), 0, false};
        label = find(label, end, "\"");
        return (opening){between(label, find(label + 1, end, "\"")), 0, false};
    }
    const char *equals = find(at, end, "=");
    bool is_key = equals < end && find(at, equals, "\"") == equals;
    return (opening){between(at, is_key ? equals : at), 1, false};
}

// Unity reorders its lists, so a list is one value, unless its items are a shader's named properties.
static opening open_yaml_line(const char *at, const char *end)
{
    if (starts_with(at, end, "---") || *at == '%')
        return (opening){between(at, end), -1, false};
    const char *name = at;
    while (name < end && *name == ' ')
        name++;
    int depth = (int)MK_MIN(name - at, INT16_MAX);
    if (starts_with(name, end, "- ")) {
        if (!starts_with(name, end, "- _"))
            return (opening){.depth = depth, .is_leaf = true};
        name += 2;
        depth++;
    }
    const char *colon = find(name, end, ":");
    if (colon == end)
        return (opening){0};
    return (opening){between(name, colon), depth, hash_without_blanks(0, between(colon + 1, end)) != 0};
}

// Closes the settings that are no ancestors of one at this depth, and returns its parent.
static uint32_t close_down_to(mk_outline *outline, int depth)
{
    uint32_t open = outline->count > 0 ? outline->count - 1 : MK_NONE;
    for (; open != MK_NONE && outline->items[open].depth >= depth; open = outline->items[open].parent)
        outline->items[open].end = outline->count;
    return open;
}

bool mk_outline_settings(mk_job *job, mk_pool *pool, mk_bytes text, mk_outline *outline)
{
    const char *at = text.data, *end = at + text.size;
    at += starts_with(at, end, "\xef\xbb\xbf") ? 3 : 0;
    bool is_godot = at < end && *at == '[';
    int leaf_depth = INT32_MAX;
    for (const char *next; at < end; at = next) {
        next = find(at, end, "\n");
        next += next < end;
        opening line = is_godot ? open_godot_line(at, next) : open_yaml_line(at, next);
        if (outline->count > 0 && (line.name.size == 0 || line.depth > leaf_depth)) {
            outline->items[outline->count - 1].text.size += (size_t)(next - at);
            leaf_depth = line.is_leaf ? MK_MIN(leaf_depth, line.depth) : leaf_depth;
            continue;
        }
        leaf_depth = line.is_leaf ? line.depth : INT32_MAX;
        uint32_t parent = close_down_to(outline, line.depth);
        uint32_t above = parent == MK_NONE ? 0 : mk_crc32(outline->items[parent].place, (mk_bytes){"\n", 1});
        mk_setting setting = {.name = line.name,
                              .text = between(at, next),
                              .depth = line.depth,
                              .parent = parent,
                              .place = hash_without_blanks(above, line.name)};
        if (!MK_PUSH(job, pool, outline, setting))
            return false;
    }
    close_down_to(outline, INT32_MIN);
    for (uint32_t i = 0; i < outline->count; i++)
        outline->items[i].value = hash_without_blanks(0, outline->items[i].text);
    return true;
}

uint32_t mk_find_setting(const mk_outline *outline, uint32_t place)
{
    for (uint32_t i = 0; i < outline->count; i++)
        if (outline->items[i].place == place)
            return i;
    return MK_NONE;
}
