// Only programs write these, and all that matters is in the attributes of a few empty elements.
#include "format/cache/maya.h"

#include "base/number.h"
#include "base/text.h"

#include <string.h>

typedef struct element {
    const char *at, *end; // between the angle brackets
} element;

static bool is_named(element tag, const char *prefix)
{
    return strncmp(tag.at, prefix, strlen(prefix)) == 0;
}

// The attribute's value; empty if it is absent.
static element attribute(element tag, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = tag.at + 1; at + length < tag.end; at++) {
        if ((unsigned char)at[-1] > ' ' || memcmp(at, name, length) != 0 || !strchr("= ", at[length]))
            continue;
        const char *quote = at + length + strspn(at + length, "= ");
        if (quote >= tag.end || (*quote != '"' && *quote != '\''))
            continue;
        const char *close = memchr(quote + 1, *quote, (size_t)(tag.end - quote - 1));
        if (close)
            return (element){quote + 1, close};
    }
    return (element){tag.end, tag.end};
}

static bool attribute_has(element tag, const char *name, const char *part)
{
    element value = attribute(tag, name);
    return mk_contains((mk_bytes){value.at, (size_t)(value.end - value.at)}, part);
}

static int32_t ticks(element tag, const char *name)
{
    element value = attribute(tag, name);
    int64_t number = 0;
    bool fits = mk_parse_integer(value.at, value.end, &number) && number >= INT32_MIN && number <= INT32_MAX;
    return fits ? (int32_t)number : 0;
}

static bool read_channel(mk_job *job, mk_pool *pool, element tag, mk_maya_description *description)
{
    element name = attribute(tag, "ChannelName"), meaning = attribute(tag, "ChannelInterpretation");
    bool points = meaning.at == meaning.end || attribute_has(tag, "ChannelInterpretation", "osition") ||
                  attribute_has(tag, "ChannelInterpretation", "oints");
    mk_maya_channel channel = {.name = mk_name_copy_n(job, pool, name.at, (size_t)(name.end - name.at)),
                               .positions = points && attribute_has(tag, "ChannelType", "VectorArray"),
                               .regular = attribute_has(tag, "SamplingType", "Regular"),
                               .start = ticks(tag, "StartTime"),
                               .end = ticks(tag, "EndTime"),
                               .step = ticks(tag, "SamplingRate")};
    return channel.name && MK_PUSH(job, pool, &description->channels, channel);
}

bool mk_maya_read_description(mk_job *job, mk_pool *pool, const char *xml, mk_maya_description *description)
{
    *description = (mk_maya_description){.extension = ".mc"};
    if (!strstr(xml, "<Autodesk_Cache_File"))
        return mk_bad_input(job,
                            "this is not a Maya cache description: it has no Autodesk_Cache_File element");
    for (const char *at = strchr(xml, '<'); at; at = strchr(at, '<')) {
        bool comment = strncmp(at, "<!--", 4) == 0;
        element tag = {at + 1, strstr(at, comment ? "-->" : ">")};
        if (!tag.end)
            return mk_bad_input(job, "the description is cut short");
        at = tag.end;
        if (is_named(tag, "cacheType")) {
            description->file_per_frame = attribute_has(tag, "Type", "PerFrame");
            description->extension = attribute_has(tag, "Format", "mcx") ? ".mcx" : ".mc";
        } else if (is_named(tag, "cacheTimePerFrame")) {
            description->ticks_per_frame = ticks(tag, "TimePerFrame");
        } else if (is_named(tag, "channel") && !read_channel(job, pool, tag, description)) {
            return false;
        }
    }
    if (description->file_per_frame && description->ticks_per_frame <= 0)
        return mk_bad_input(job, "the description has no TimePerFrame, which the files are numbered by");
    return true;
}
