#include "format/obj/mtl.h"

#include "format/lines.h"
#include "format/maps.h"
#include "format/phong.h"

#include <string.h>

// Maps that a scene's material has no role for.
enum {
    BUMP_MAP = MK_TEXTURE_ROLES,
    OPACITY_MAP,
    MAPS,
};

// A material while its statements are read. Only the first definition of a name counts.
typedef struct entry {
    mk_material material;
    mk_texture maps[MAPS];
    const char *files[MAPS];
    bool defined, has_roughness, has_dissolve;
} entry;

typedef struct reader {
    mk_job *job;
    mk_pool pool;
    const mk_read_request *request;
    mk_names *wanted;
    entry *entries;
    mk_names libraries; // that have been read
    bool library_missing;
    const char *dropped_map; // the first keyword
} reader;

// One number stands for all three. Spectral and XYZ colours leave it as it is.
static void read_color(mk_text_span line, float *red, float *green, float *blue)
{
    float v[3] = {0};
    uint32_t count = mk_take_numbers(&line, v, 3);
    if (!count || !isfinite(v[0] + v[1] + v[2]))
        return;
    *red = fmaxf(v[0], 0);
    *green = fmaxf(v[count == 3 ? 1 : 0], 0);
    *blue = fmaxf(v[count == 3 ? 2 : 0], 0);
}

static void read_finite(mk_text_span *line, float *values, uint32_t most)
{
    float read[3];
    for (uint32_t i = 0, count = mk_take_numbers(line, read, most); i < count; i++)
        if (isfinite(read[i]))
            values[i] = read[i];
}

// Takes one option off the line, if that is what comes next.
static bool take_option(mk_text_span *line, mk_texture *texture)
{
    static const char *const with_a_word[] = {"-blendu",  "-blendv", "-cc",     "-boost",
                                              "-imfchan", "-type",   "-texres", "-colorspace"};
    mk_text_span rest = *line, option = mk_take_word(&rest);
    bool scale = mk_span_is(option, "-s");
    if (scale || mk_span_is(option, "-o")) {
        float v[3] = {scale, scale, scale};
        read_finite(&rest, v, 3);
        *(scale ? &texture->scale : &texture->offset) = (mk_vec2){v[0], v[1]};
    } else if (mk_span_is(option, "-t") || mk_span_is(option, "-mm")) {
        read_finite(&rest, (float[3]){0}, 3);
    } else if (mk_span_is(option, "-bm")) {
        read_finite(&rest, &texture->strength, 1);
    } else if (mk_span_is(option, "-clamp")) {
        bool clamp = mk_span_is(mk_take_word(&rest), "on");
        texture->wrap_u = texture->wrap_v = clamp ? MK_WRAP_CLAMP : MK_WRAP_REPEAT;
    } else {
        size_t i = 0;
        while (i < MK_COUNT(with_a_word) && !mk_span_is(option, with_a_word[i]))
            i++;
        if (i == MK_COUNT(with_a_word))
            return false;
        mk_take_word(&rest);
    }
    *line = rest;
    return true;
}

// The file name may have spaces, and options on either side.
static bool read_map(reader *r, mk_text_span line, entry *to, int role)
{
    mk_texture *texture = &to->maps[role];
    *texture = mk_no_texture();
    mk_text_span name = {NULL, NULL};
    while (line.at < line.end) {
        if (take_option(&line, texture))
            continue;
        mk_text_span word = mk_take_word(&line);
        if (mk_span_is(word, "#"))
            break;
        name = (mk_text_span){name.at ? name.at : word.at, word.end};
    }
    texture->offset.y = mk_mtl_flip_offset(texture->offset.y, texture->scale.y);
    to->files[role] = name.at ? mk_span_copy(r->job, &r->pool, name) : NULL;
    return !mk_job_failed(r->job);
}

static void read_scalar(mk_text_span keyword, float value, entry *to)
{
    mk_material *material = &to->material;
    if (mk_span_is(keyword, "d")) {
        material->base_color.w = mk_unit_clamp(value);
        to->has_dissolve = true;
    } else if (mk_span_is(keyword, "tr") && !to->has_dissolve) {
        // Exporters disagree on which end is clear, but none means a material to be invisible.
        material->base_color.w = value >= 1 ? 1 : 1 - mk_unit_clamp(value);
    } else if (mk_span_is(keyword, "ns") && !to->has_roughness) {
        material->roughness = mk_roughness(value);
    } else if (mk_span_is(keyword, "pr")) {
        material->roughness = mk_unit_clamp(value);
        to->has_roughness = true;
    } else if (mk_span_is(keyword, "pm")) {
        material->metallic = mk_unit_clamp(value);
    } else if (mk_span_is(keyword, "illum")) {
        material->unlit = value == 0;
    }
}

static bool is_map(mk_text_span keyword)
{
    return (keyword.end - keyword.at > 4 && mk_span_is((mk_text_span){keyword.at, keyword.at + 4}, "map_")) ||
           mk_span_is(keyword, "disp") || mk_span_is(keyword, "decal") || mk_span_is(keyword, "refl");
}

static bool read_property(reader *r, mk_text_span keyword, mk_text_span line, entry *to)
{
    mk_material *m = &to->material;
    float value = 0;
    if (mk_span_is(keyword, "map_kd"))
        return read_map(r, line, to, MK_TEXTURE_BASE_COLOR);
    if (mk_span_is(keyword, "map_ke"))
        return read_map(r, line, to, MK_TEXTURE_EMISSIVE);
    if (mk_span_is(keyword, "map_bump") || mk_span_is(keyword, "bump"))
        return read_map(r, line, to, BUMP_MAP);
    if (mk_span_is(keyword, "norm") || mk_span_is(keyword, "map_kn"))
        return read_map(r, line, to, MK_TEXTURE_NORMAL);
    if (mk_span_is(keyword, "map_d"))
        return read_map(r, line, to, OPACITY_MAP);
    if (is_map(keyword)) {
        r->dropped_map = r->dropped_map ? r->dropped_map : mk_span_copy(r->job, &r->pool, keyword);
    } else if (mk_span_is(keyword, "kd")) {
        read_color(line, &m->base_color.x, &m->base_color.y, &m->base_color.z);
    } else if (mk_span_is(keyword, "ke")) {
        read_color(line, &m->emissive.x, &m->emissive.y, &m->emissive.z);
    } else if (mk_take_numbers(&line, &value, 1)) {
        read_scalar(keyword, value, to);
    }
    return !mk_job_failed(r->job);
}

static bool read_statements(reader *r, mk_bytes contents)
{
    mk_lines lines;
    if (!mk_lines_begin(r->job, &r->pool, contents, r->request->options->text_encoding, &lines))
        return false;
    entry *current = NULL;
    for (mk_text_span line; mk_next_line(&lines, &line);) {
        mk_text_span keyword = mk_take_word(&line);
        if (mk_span_is(keyword, "newmtl")) {
            const char *name = mk_span_copy(r->job, &r->pool, line);
            uint32_t number = name ? mk_names_value(r->wanted, 0, name) : MK_NONE;
            current = number == MK_NONE || r->entries[number].defined ? NULL : &r->entries[number];
            if (current)
                current->defined = true;
        } else if (current && !read_property(r, keyword, line, current)) {
            return false;
        }
    }
    return !mk_job_failed(r->job);
}

// `*found` is set if the file exists.
static bool try_library(reader *r, const char *reference, bool *found)
{
    const char *path = NULL;
    if (!reference || !mk_find_asset(r->job, &r->pool, &r->request->assets, reference, &path))
        return false;
    *found = *found || path;
    uint32_t before = r->libraries.count;
    if (!path || mk_names_add(&r->libraries, 0, path) < before)
        return true;
    mk_bytes contents;
    const char *model = mk_job_enter_file(r->job, path);
    bool read = mk_read_file(r->job, &r->pool, path, &contents) && read_statements(r, contents);
    mk_job_enter_file(r->job, model);
    return read;
}

enum {
    // Looking for an absent file searches folders, which a model must not be able to ask for without end.
    MOST_LIBRARIES = 1024,
    MOST_ON_A_LINE = 16,
};

// One of several names, in which a space may be escaped with a backslash.
static const char *take_library_name(reader *r, mk_text_span *line)
{
    mk_text_span name = mk_take_word(line);
    while (name.at < name.end && name.end[-1] == '\\' && line->at < line->end)
        name.end = mk_take_word(line).end;
    char *text = mk_span_copy(r->job, &r->pool, name), *to = text;
    for (const char *from = text; from && (*to = *from); from++)
        to += from[0] != '\\' || from[1] != ' ';
    return text;
}

// The format parts several names by spaces, but most exporters write one name that may have spaces in it.
static bool read_libraries_of(reader *r, const char *names)
{
    bool found = false;
    if (!try_library(r, names, &found))
        return false;
    mk_text_span line = {names, names + strlen(names)};
    bool several = !found && strpbrk(names, " \t");
    for (int i = 0; several && i < MOST_ON_A_LINE && !mk_span_is_spent(line); i++)
        if (!try_library(r, take_library_name(r, &line), &found))
            return false;
    if (!found) {
        mk_warn(r->job, "material-absent",
                "the material library '%s' was not found; put it beside the model, or pass --asset-root",
                names);
        r->library_missing = true;
    }
    return true;
}

static bool read_libraries(reader *r, const char *const *libraries, uint32_t count)
{
    mk_names seen;
    size_t most = MK_MIN(count, MOST_LIBRARIES);
    if (!mk_names_init(r->job, &r->pool, &seen, most) ||
        !mk_names_init(r->job, &r->pool, &r->libraries, most * MOST_ON_A_LINE))
        return false;
    for (uint32_t i = 0; i < count && seen.count < most; i++) {
        uint32_t before = seen.count;
        if (mk_names_add(&seen, 0, libraries[i]) == before && !read_libraries_of(r, libraries[i]))
            return false;
    }
    return true;
}

static bool is_black(float red, float green, float blue)
{
    return red == 0 && green == 0 && blue == 0;
}

static bool add_material(reader *r, entry *from, mk_names *images, mk_scene *scene)
{
    mk_material *m = &from->material;
    if (from->files[MK_TEXTURE_NORMAL] && from->files[BUMP_MAP]) {
        from->files[BUMP_MAP] = NULL;
        if (from->maps[MK_TEXTURE_NORMAL].strength == 1)
            from->maps[MK_TEXTURE_NORMAL].strength = from->maps[BUMP_MAP].strength;
    }
    for (int role = 0; role < MAPS; role++) {
        if (!from->files[role]) {
            from->maps[role] = mk_no_texture();
            continue;
        }
        uint32_t *image = mk_names_slot(images, 0, from->files[role]);
        if (*image == MK_NONE)
            *image = mk_load_image(r->job, r->request, scene, from->files[role]);
        from->maps[role].image = *image;
    }
    memcpy(m->textures, from->maps, sizeof m->textures);
    // Maya writes black beside a map, meaning that the map replaces the colour.
    if (from->files[MK_TEXTURE_BASE_COLOR] && is_black(m->base_color.x, m->base_color.y, m->base_color.z))
        m->base_color = (mk_vec4){1, 1, 1, m->base_color.w};
    if (from->files[MK_TEXTURE_EMISSIVE] && is_black(m->emissive.x, m->emissive.y, m->emissive.z))
        m->emissive = mk_v3(1, 1, 1);
    if (m->base_color.w < 1)
        m->alpha_mode = MK_ALPHA_BLEND;
    return !mk_job_failed(r->job) && mk_apply_bump_map(r->job, r->request, scene, &from->maps[BUMP_MAP], m) &&
           (!from->files[OPACITY_MAP] ||
            mk_apply_opacity_map(r->job, r->request, scene, &from->maps[OPACITY_MAP], m)) &&
           mk_scene_push_material(r->job, scene, m) != MK_NONE;
}

static bool read_all(reader *r, const char *const *libraries, uint32_t library_count, mk_scene *scene)
{
    mk_names *wanted = r->wanted, images;
    r->entries = MK_NEW(r->job, &r->pool, entry, wanted->count);
    if (!r->entries || !mk_names_init(r->job, &r->pool, &images, (size_t)wanted->count * MAPS))
        return false;
    for (uint32_t i = 0; i < wanted->count; i++) {
        r->entries[i].material = mk_default_material();
        r->entries[i].material.name = wanted->entries[i].text;
        wanted->entries[i].value = i;
    }
    if (!read_libraries(r, libraries, library_count))
        return false;
    uint32_t undefined = 0, example = 0;
    for (uint32_t i = 0; i < wanted->count; i++) {
        wanted->entries[i].value = scene->materials.count;
        if (!add_material(r, &r->entries[i], &images, scene))
            return false;
        if (!r->entries[i].defined && undefined++ == 0)
            example = i;
    }
    if (undefined && !r->library_missing)
        mk_warn(r->job, "material-absent", "no material library defines '%s'%s; plain white stands in",
                wanted->entries[example].text, undefined > 1 ? " and others" : "");
    if (r->dropped_map)
        mk_warn(r->job, "texture-dropped",
                "only colour, opacity, emission and normal maps are read; %s and its like are left out",
                r->dropped_map);
    return true;
}

bool mk_mtl_read(mk_job *job, const mk_read_request *request, const char *const *libraries,
                 uint32_t library_count, mk_names *wanted, mk_scene *scene)
{
    reader r = {.job = job, .pool = mk_pool_make(job), .request = request, .wanted = wanted};
    bool read = !wanted->count || read_all(&r, libraries, library_count, scene);
    mk_pool_free(&r.pool);
    return read;
}
