#include "format/obj/parse.h"

#include "base/number.h"
#include "format/lines.h"
#include "format/names.h"
#include "scene/far.h"

typedef struct parser {
    mk_job *job;
    mk_pool *pool;
    mk_obj_file *file;
    mk_lines lines;
    const mk_load_options *options;
    mk_obj_run run;
    bool run_changed;
    uint32_t smoothing;
    // Faces may come before their vertices, so the highest index is checked last.
    int64_t highest_point;
    uint64_t highest_point_line;
} parser;

typedef struct corner {
    uint32_t point, uv, normal;
} corner;

// Returns how many there were, or 0 on failure.
static uint32_t read_numbers(parser *p, mk_text_span line, float *values, uint32_t least, uint32_t most)
{
    uint32_t count = mk_take_numbers(&line, values, most);
    if (count < most && !mk_span_is_spent(line)) {
        mk_text_span word = mk_take_word(&line);
        return mk_bad_input(p->job, "'%.*s' is not a number", MK_SPAN_TEXT(word));
    }
    return count >= least ? count : mk_bad_input(p->job, "expected %u numbers, but found %u", least, count);
}

static bool pad_colors(parser *p, uint32_t count)
{
    while (p->file->colors.count < count)
        if (!MK_PUSH(p->job, p->pool, &p->file->colors, (mk_vec4){-1, -1, -1, -1}))
            return false;
    return true;
}

static bool read_point(parser *p, mk_text_span line)
{
    mk_obj_file *file = p->file;
    float v[7] = {[6] = -1};
    uint32_t count = read_numbers(p, line, v, 3, 7);
    if (!count)
        return false;
    mk_vec3 point = {v[0], v[1], v[2]};
    if (!mk_is_finite(point) && !p->options->allow_nan)
        return mk_bad_input(p->job, "the vertex is not a finite number; `meshkiln check` lists all such");
    double exact[3];
    if ((file->points.count == 0 || mk_is_far(file->anchor)) && mk_peek_doubles(line, exact, 3)) {
        file->anchor = file->points.count == 0 ? mk_anchor_at(p->options, exact, 1) : file->anchor;
        point = mk_relative_point(exact, 1, file->anchor);
    }
    if (count >= 6 && !(pad_colors(p, file->points.count) &&
                        MK_PUSH(p->job, p->pool, &file->colors, (mk_vec4){v[3], v[4], v[5], v[6]})))
        return false;
    return MK_PUSH(p->job, p->pool, &file->points, point);
}

static bool read_uv(parser *p, mk_text_span line)
{
    float v[2] = {0};
    return read_numbers(p, line, v, 1, 2) &&
           MK_PUSH(p->job, p->pool, &p->file->uvs,
                   (mk_vec2){isfinite(v[0]) ? v[0] : 0, isfinite(v[1]) ? 1 - v[1] : 1});
}

static bool read_normal(parser *p, mk_text_span line)
{
    float v[3] = {0};
    return read_numbers(p, line, v, 3, 3) &&
           MK_PUSH(p->job, p->pool, &p->file->normals, mk_v3(v[0], v[1], v[2]));
}

// A negative index counts back from the last one so far.
static uint32_t resolve(int64_t index, uint32_t count)
{
    int64_t resolved = index < 0 ? index + count : index - 1;
    return resolved >= 0 && resolved < MK_NONE ? (uint32_t)resolved : MK_NONE;
}

// "1", "1/2", "1//3" or "1/2/3"; also "1//", with empty fields.
static bool read_corner(parser *p, mk_text_span word, corner *result)
{
    int64_t fields[3] = {0};
    const char *at = mk_parse_integer(word.at, word.end, &fields[0]);
    for (int i = 1; i < 3 && at && at < word.end && *at == '/'; i++) {
        const char *stop = mk_parse_integer(++at, word.end, &fields[i]);
        at = stop ? stop : at;
    }
    if (!at || (at < word.end && !(at + 1 == word.end && (*at == ',' || *at == ';'))))
        return mk_bad_input(p->job, "'%.*s' is not a vertex index", MK_SPAN_TEXT(word));
    const mk_obj_file *file = p->file;
    *result = (corner){resolve(fields[0], file->points.count), resolve(fields[1], file->uvs.count),
                       resolve(fields[2], file->normals.count)};
    if (result->point == MK_NONE)
        return mk_bad_input(p->job, "there is no vertex %lld: they count from 1, and %u have been given",
                            (long long)fields[0], file->points.count);
    p->file->dangling_indices +=
        (fields[1] && result->uv == MK_NONE) + (fields[2] && result->normal == MK_NONE);
    if (fields[0] > p->highest_point) {
        p->highest_point = fields[0];
        p->highest_point_line = p->job->place_number;
    }
    return true;
}

static bool push_corner(parser *p, corner added)
{
    return MK_PUSH(p->job, p->pool, &p->file->corner_points, added.point) &&
           MK_PUSH(p->job, p->pool, &p->file->corner_uvs, added.uv) &&
           MK_PUSH(p->job, p->pool, &p->file->corner_normals, added.normal);
}

static bool end_face(parser *p)
{
    mk_obj_file *file = p->file;
    p->run.first_face = file->face_groups.count;
    if (p->run_changed && !MK_PUSH(p->job, p->pool, &file->runs, p->run))
        return false;
    p->run_changed = false;
    return MK_PUSH(p->job, p->pool, &file->face_starts, file->corner_points.count) &&
           MK_PUSH(p->job, p->pool, &file->face_groups, p->smoothing);
}

static bool read_element(parser *p, mk_text_span line, mk_topology topology)
{
    corner previous = {0}, next = {0};
    uint32_t count = 0;
    for (; !mk_span_is_spent(line); count++, previous = next) {
        if (!read_corner(p, mk_take_word(&line), &next))
            return false;
        if (topology == MK_LINES && count == 0)
            continue;
        if ((topology == MK_LINES && !push_corner(p, previous)) || !push_corner(p, next) ||
            (topology != MK_TRIANGLES && !end_face(p)))
            return false;
    }
    if (topology != MK_TRIANGLES)
        return true;
    p->file->short_faces += count < 3;
    return count == 0 || end_face(p);
}

// The whole rest of the line: names have spaces, and 3ds Max's have '#'.
static bool read_name(parser *p, mk_text_span line, const char **name)
{
    *name = mk_span_copy(p->job, p->pool, line);
    p->run_changed = true;
    return *name && mk_check_name_length(p->job, (size_t)(line.end - line.at));
}

static bool read_object(parser *p, mk_text_span line)
{
    mk_obj_object object = {.first_point = p->file->points.count};
    p->run.object = p->file->objects.count;
    p->run.group = "";
    return read_name(p, line, &object.name) && MK_PUSH(p->job, p->pool, &p->file->objects, object);
}

static void read_smoothing(parser *p, mk_text_span line)
{
    mk_text_span word = mk_take_word(&line);
    int64_t group = 0;
    if (!mk_parse_integer(word.at, word.end, &group))
        group = mk_span_is(word, "on");
    p->smoothing = (uint32_t)group;
}

static bool is_any(mk_text_span keyword, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (mk_span_is(keyword, words[i]))
            return true;
    return false;
}

static bool pass_over(parser *p, mk_text_span keyword)
{
    static const char *const free_form[] = {"vp",   "cstype", "deg",  "bmat", "step", "curv", "curv2", "surf",
                                            "parm", "trim",   "hole", "scrv", "sp",   "end",  "con"};
    static const char *const display[] = {"mg",     "bevel", "c_interp",   "d_interp",  "lod",  "maplib",
                                          "usemap", "ctech", "shadow_obj", "trace_obj", "stech"};
    if (is_any(keyword, free_form, MK_COUNT(free_form)))
        p->file->has_free_form = true;
    else if (!p->file->unknown_keyword && !is_any(keyword, display, MK_COUNT(display)))
        p->file->unknown_keyword = mk_span_copy(p->job, p->pool, keyword);
    return !mk_job_failed(p->job);
}

static bool read_statement(parser *p, mk_text_span line)
{
    mk_text_span keyword = mk_take_word(&line);
    if (mk_span_is(keyword, "v"))
        return read_point(p, line);
    if (mk_span_is(keyword, "f") || mk_span_is(keyword, "fo"))
        return read_element(p, line, MK_TRIANGLES);
    if (mk_span_is(keyword, "vt"))
        return read_uv(p, line);
    if (mk_span_is(keyword, "vn"))
        return read_normal(p, line);
    if (mk_span_is(keyword, "l"))
        return read_element(p, line, MK_LINES);
    if (mk_span_is(keyword, "p"))
        return read_element(p, line, MK_POINTS);
    if (mk_span_is(keyword, "o"))
        return read_object(p, line);
    if (mk_span_is(keyword, "g"))
        return read_name(p, line, &p->run.group);
    if (mk_span_is(keyword, "usemtl"))
        return read_name(p, line, &p->run.material);
    if (mk_span_is(keyword, "mtllib")) {
        const char *names = mk_span_copy(p->job, p->pool, line);
        return names && (!names[0] || MK_PUSH(p->job, p->pool, &p->file->libraries, names));
    }
    if (!mk_span_is(keyword, "s"))
        return pass_over(p, keyword);
    read_smoothing(p, line);
    return true;
}

static uint32_t drop_dangling(uint32_t *indices, uint32_t count, uint32_t limit)
{
    uint32_t dropped = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (indices[i] >= limit && indices[i] != MK_NONE) {
            indices[i] = MK_NONE;
            dropped++;
        }
    }
    return dropped;
}

// Channels that were not given are negative until now. Some scanners count to 255 rather than 1.
static void finish_colors(mk_vec4 *colors, uint32_t count)
{
    float *channels = &colors->x;
    bool whole = true, above_one = false;
    for (size_t i = 0; i < (size_t)count * 4; i++) {
        whole = whole && channels[i] == floorf(channels[i]);
        above_one = above_one || channels[i] > 1;
    }
    for (size_t i = 0; i < (size_t)count * 4; i++)
        channels[i] =
            !isfinite(channels[i]) || channels[i] < 0 ? 1 : channels[i] / (whole && above_one ? 255.0f : 1);
}

static bool finish(parser *p, bool is_empty)
{
    mk_obj_file *file = p->file;
    if (p->highest_point > file->points.count) {
        mk_at(p->job, "line", p->highest_point_line);
        return mk_bad_input(p->job, "there is no vertex %lld: the file has %u", (long long)p->highest_point,
                            file->points.count);
    }
    mk_at(p->job, NULL, 0);
    // A scene with no geometry is saved as a comment alone.
    if (!file->points.count && (file->unknown_keyword || is_empty))
        return mk_bad_input(p->job, "the file has no vertices; is it a Wavefront OBJ?");
    if (file->colors.count) {
        if (!pad_colors(p, file->points.count))
            return false;
        finish_colors(file->colors.items, file->colors.count);
    }
    uint32_t corners = file->corner_points.count;
    file->dangling_indices += drop_dangling(file->corner_uvs.items, corners, file->uvs.count) +
                              drop_dangling(file->corner_normals.items, corners, file->normals.count);
    return mk_within_limit(p->job, MK_LIMIT_VERTICES, file->points.count);
}

bool mk_obj_parse(mk_job *job, mk_pool *pool, mk_bytes contents, const mk_load_options *options,
                  mk_obj_file *file)
{
    *file = (mk_obj_file){0};
    parser p = {.job = job,
                .pool = pool,
                .file = file,
                .options = options,
                .run = {.group = "", .material = ""},
                .run_changed = true};
    if (!mk_lines_begin(job, pool, contents, options->text_encoding, &p.lines) ||
        !MK_PUSH(job, pool, &file->face_starts, 0) ||
        !MK_PUSH(job, pool, &file->objects, (mk_obj_object){"", 0}))
        return false;
    double size = (double)(p.lines.rest.end - p.lines.rest.at);
    mk_text_span line;
    for (uint64_t count = 1; mk_next_line(&p.lines, &line) && read_statement(&p, line); count++)
        if (count % 65536 == 0)
            mk_progress(job, "reading", 1 - (double)(p.lines.rest.end - p.lines.rest.at) / size);
    return !mk_job_failed(job) && finish(&p, size == 0);
}
