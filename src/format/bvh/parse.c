#include "format/bvh/parse.h"

#include "base/number.h"
#include "base/text.h"
#include "format/lines.h"
#include "format/names.h"
#include "math/vector.h"

enum {
    MOST_CHANNELS = 16, // of one joint; nine say all that there is to say
    USUAL_FRAME_RATE = 30,
};

typedef struct parser {
    mk_job *job;
    mk_pool *pool;
    mk_lines lines;
    mk_text_span line; // what is left of it
    mk_bvh *bvh;
    uint32_t joint, depth; // of the innermost open brace
} parser;

// Outside names and frames, a line break is just a space. False at the end of the file.
static bool has_more(parser *p)
{
    return !mk_span_is_spent(p->line) || mk_next_line(&p->lines, &p->line);
}

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

// These are words, with spaces around them or not.
static bool stands_alone(char c)
{
    return c == '{' || c == '}' || c == ':';
}

// Empty at the end of the file.
static mk_text_span next_word(parser *p)
{
    if (!has_more(p))
        return (mk_text_span){NULL, NULL};
    mk_text_span word = {p->line.at, p->line.at + 1};
    while (!stands_alone(*word.at) && word.end < p->line.end && !is_blank(*word.end) &&
           !stands_alone(*word.end))
        word.end++;
    p->line.at = word.end;
    while (p->line.at < p->line.end && is_blank(*p->line.at))
        p->line.at++;
    return word;
}

static bool accept(parser *p, const char *keyword)
{
    if (!has_more(p))
        return false;
    mk_text_span before = p->line;
    if (mk_span_is(next_word(p), keyword))
        return true;
    p->line = before;
    return false;
}

static bool unexpected(parser *p, mk_text_span word, const char *wanted)
{
    if (word.at == word.end)
        return mk_bad_input(p->job, "the file ends where %s should be; it was cut short", wanted);
    return mk_bad_input(p->job, "found '%.*s' where %s should be", MK_SPAN_TEXT(word), wanted);
}

static bool read_number(parser *p, const char *wanted, float *value)
{
    mk_text_span word = next_word(p), rest = word;
    return (mk_take_numbers(&rest, value, 1) == 1 && isfinite(*value)) || unexpected(p, word, wanted);
}

// A name may hold spaces and colons, so it runs to the end of its line or to the brace.
static char *read_name(parser *p)
{
    mk_text_span name = {p->line.at, p->line.at};
    while (p->line.at < p->line.end && *p->line.at != '{')
        if (!is_blank(*p->line.at++))
            name.end = p->line.at;
    return mk_check_name_length(p->job, (size_t)(name.end - name.at)) ? mk_span_copy(p->job, p->pool, name)
                                                                      : NULL;
}

static bool open_joint(parser *p, bool is_end_site)
{
    mk_bvh *bvh = p->bvh;
    mk_bvh_joint joint = {.name = read_name(p), .parent = p->joint};
    if (joint.name && is_end_site && !joint.name[0])
        joint.name = mk_format(p->job, p->pool, "%s_end", bvh->joints.items[p->joint].name);
    if (!joint.name || !mk_within_limit(p->job, MK_LIMIT_DEPTH, ++p->depth) ||
        !mk_within_limit(p->job, MK_LIMIT_INSTANCES, bvh->joints.count + 1.0))
        return false;
    p->joint = bvh->joints.count;
    return MK_PUSH(p->job, p->pool, &bvh->joints, joint) &&
           (accept(p, "{") || unexpected(p, next_word(p), "'{'"));
}

static bool read_offset(parser *p)
{
    mk_vec3 *offset = &p->bvh->joints.items[p->joint].offset;
    const char *wanted = "one of an OFFSET's three numbers";
    return read_number(p, wanted, &offset->x) && read_number(p, wanted, &offset->y) &&
           read_number(p, wanted, &offset->z);
}

static bool read_channel(parser *p)
{
    static const char *const names[] = {
        [MK_TRANSLATION] = "position", [MK_ROTATION] = "rotation", [MK_SCALE] = "scale"};
    mk_text_span word = next_word(p);
    int axis = word.at < word.end ? mk_lower_case(*word.at) - 'x' : -1;
    for (size_t i = 0; axis >= 0 && axis < 3 && i < MK_COUNT(names); i++)
        if (mk_span_is((mk_text_span){word.at + 1, word.end}, names[i]))
            return MK_PUSH(p->job, p->pool, &p->bvh->channels, (mk_bvh_channel){(mk_property)i, axis});
    return unexpected(p, word, "a channel such as Xposition or Zrotation");
}

static bool read_channels(parser *p)
{
    mk_bvh_joint *joint = &p->bvh->joints.items[p->joint];
    float count;
    if (!read_number(p, "the number of CHANNELS", &count))
        return false;
    if (joint->channel_count > 0)
        return mk_bad_input(p->job, "'%s' has a second list of CHANNELS", joint->name);
    if (count < 0 || count > MOST_CHANNELS || count != floorf(count))
        return mk_bad_input(p->job, "a joint cannot have %g CHANNELS", count);
    joint->first_channel = p->bvh->channels.count;
    joint->channel_count = (uint32_t)count;
    for (uint32_t i = 0; i < joint->channel_count; i++)
        if (!read_channel(p))
            return false;
    return true;
}

static bool read_statement(parser *p)
{
    if (accept(p, "joint") || accept(p, "root"))
        return open_joint(p, false);
    if (accept(p, "endsite") || accept(p, "end")) {
        accept(p, "site");
        return open_joint(p, true);
    }
    if (accept(p, "offset"))
        return read_offset(p);
    if (accept(p, "channels"))
        return read_channels(p);
    if (!accept(p, "}"))
        return unexpected(p, next_word(p), "OFFSET, CHANNELS, JOINT, End Site or '}'");
    p->joint = p->bvh->joints.items[p->joint].parent;
    p->depth--;
    return true;
}

static bool read_hierarchy(parser *p)
{
    if (!accept(p, "hierarchy"))
        return mk_bad_input(p->job, "this is not a BVH file: it does not begin with HIERARCHY");
    while (accept(p, "root") || accept(p, "joint")) {
        bool read = open_joint(p, false);
        while (read && p->joint != MK_NONE)
            read = read_statement(p);
        if (!read)
            return false;
    }
    return p->bvh->joints.count > 0 || unexpected(p, next_word(p), "ROOT");
}

static bool read_labelled(parser *p, const char *keyword, const char *label, float *value)
{
    if (!accept(p, keyword))
        return unexpected(p, next_word(p), label);
    accept(p, ":");
    return read_number(p, "a number", value);
}

// A capture that lost a marker can print NaN. Returns how many there were in the last frame.
static uint32_t hold_lost_values(mk_bvh *bvh)
{
    uint32_t width = bvh->channels.count, lost = 0;
    float *row = bvh->values.items + bvh->values.count - width;
    for (uint32_t i = 0; i < width; i++) {
        if (isfinite(row[i]))
            continue;
        float neutral = bvh->channels.items[i].property == MK_SCALE ? 1 : 0;
        row[i] = bvh->frame_count > 1 ? (row - width)[i] : neutral;
        lost++;
    }
    return lost;
}

// A frame may be wrapped over several lines, but the next begins on a line of its own.
static bool read_frame(parser *p)
{
    mk_bvh *bvh = p->bvh;
    uint32_t width = bvh->channels.count, count = 0, on_first_line = 0;
    uint64_t first_line = p->lines.number;
    if (!mk_within_limit(p->job, MK_LIMIT_FRAMES, ++bvh->frame_count) ||
        !mk_within_limit(p->job, MK_LIMIT_INFLATED_BYTES, 4.0 * bvh->frame_count * width) ||
        !MK_RESERVE(p->job, p->pool, &bvh->values, MK_MAX(width, 1u)))
        return false;
    do {
        count += mk_take_numbers(&p->line, bvh->values.items + bvh->values.count + count, width - count);
        float surplus;
        while (mk_take_numbers(&p->line, &surplus, 1) == 1)
            count++;
        if (!mk_span_is_spent(p->line))
            return unexpected(p, next_word(p), "a number");
        on_first_line = on_first_line ? on_first_line : count;
    } while (count < width && has_more(p));
    bvh->values.count += width;
    if (count == width)
        return true;
    mk_at(p->job, "line", first_line);
    return mk_bad_input(p->job, "frame %u has %u numbers, but the joints have %u channels%s",
                        bvh->frame_count - 1, on_first_line, width,
                        count < width ? "; the file was cut short" : "");
}

static bool read_motion(parser *p)
{
    mk_bvh *bvh = p->bvh;
    float declared, frame_time;
    if (!accept(p, "motion"))
        return unexpected(p, next_word(p), "ROOT or MOTION");
    if (!read_labelled(p, "frames", "'Frames:'", &declared) ||
        !read_labelled(p, accept(p, "frame") ? "time" : "frametime", "'Frame Time:'", &frame_time))
        return false;
    bvh->frame_time = frame_time >= 1e-6f ? frame_time : 1.0 / USUAL_FRAME_RATE;

    uint32_t lost = 0;
    while (has_more(p)) {
        if (!read_frame(p) || !mk_progress(p->job, "reading", fmin(bvh->frame_count / fmax(declared, 1), 1)))
            return false;
        lost += hold_lost_values(bvh);
    }
    mk_at(p->job, NULL, 0);
    if (bvh->frame_time != frame_time && bvh->frame_count > 1)
        mk_warn(p->job, "timing-guessed", "its Frame Time is %g; it plays at %d frames a second", frame_time,
                USUAL_FRAME_RATE);
    if ((double)declared != bvh->frame_count)
        mk_warn(p->job, "data-malformed", "it says that it has %.0f frames, but has %u, which are all read",
                declared, bvh->frame_count);
    if (lost)
        mk_warn(p->job, "value-changed", "%u of its numbers are not finite, and repeat the frame before",
                lost);
    return true;
}

bool mk_parse_bvh(mk_job *job, mk_pool *pool, mk_bytes contents, const char *encoding, mk_bvh *bvh)
{
    *bvh = (mk_bvh){0};
    parser p = {.job = job, .pool = pool, .bvh = bvh, .joint = MK_NONE};
    return mk_lines_begin(job, pool, contents, encoding, &p.lines) && read_hierarchy(&p) &&
           (!has_more(&p) || read_motion(&p)) && !mk_job_failed(job);
}
