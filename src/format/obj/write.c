#include "format/obj/obj.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "format/names.h"
#include "format/obj/mtl.h"
#include "format/phong.h"

#include <inttypes.h>
#include <string.h>

#define LIBRARY_KEYWORD "mtllib "

enum {
    LONGEST_OPENING = 512, // of our OBJ, to the end of its library's name
    HEADING_SIZE = 20,     // of a library's first line, which has a checksum of the rest
    LARGEST_LIBRARY = 1 << 20,
};

typedef struct writer {
    mk_job *job;
    mk_pool pool;
    const mk_scene *scene;
    mk_buffer text;
    const char **material_names;   // NULL if there is no library; the last is for faces with no material
    uint64_t points, uvs, normals; // written so far
} writer;

// What a `v` line holds. Vertices that came from one point share a line again, so the surface stays connected
// and the point caches of the original still fit.
typedef struct point_line {
    uint32_t point;
    float values[6];
} point_line;

// A name that stays on its line: no control characters, blanks at the ends or closing backslash.
static char *line_safe(writer *w, const char *name, const char *fallback)
{
    char *safe = mk_name_copy(w->job, &w->pool, name && name[0] ? name : fallback);
    for (char *c = safe; c && *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\\' || (*c == ' ' && (c == safe || !c[1])))
            *c = '_';
    return safe;
}

static void format_heading(char heading[HEADING_SIZE + 1], mk_bytes body)
{
    mk_print(heading, HEADING_SIZE + 1, "# meshkiln %08" PRIx32 "\n", mk_checksum_of(body).crc32);
}

// The library of the OBJ that is being replaced, if we wrote it and nobody has edited it. Otherwise NULL.
static const char *earlier_library(writer *w, const mk_write_request *request)
{
    char opening[LONGEST_OPENING + 1];
    opening[mk_output_peek(request->output, request->name, opening, LONGEST_OPENING)] = 0;
    const char *at = strstr(opening, LIBRARY_KEYWORD);
    if (!at)
        return NULL;
    at += strlen(LIBRARY_KEYWORD);
    const char *file = mk_format(w->job, &w->pool, "%.*s", (int)strcspn(at, "\r\n"), at);
    char *text = file && mk_is_file_name(file) ? MK_NEW_RAW(w->job, &w->pool, char, LARGEST_LIBRARY) : NULL;
    size_t size = text ? mk_output_peek(request->output, file, text, LARGEST_LIBRARY) : 0;
    if (size < HEADING_SIZE)
        return NULL;
    char heading[HEADING_SIZE + 1];
    format_heading(heading, (mk_bytes){text + HEADING_SIZE, size - HEADING_SIZE});
    return memcmp(text, heading, HEADING_SIZE) == 0 ? file : NULL;
}

// Returns its name, which is another if someone else's file has `file`.
static const char *put_library(writer *w, const mk_write_request *request, const char *file, mk_bytes body)
{
    char heading[HEADING_SIZE + 1];
    format_heading(heading, body);
    mk_buffer library = mk_buffer_make(w->job, &w->pool);
    mk_append_text(&library, heading);
    mk_append(&library, body.data, body.size);
    const char *earlier = earlier_library(w, request);
    if (mk_job_failed(w->job))
        return NULL;
    mk_output_reclaim(request->output, &earlier, earlier ? 1 : 0);
    file = mk_output_put_asset(w->job, request->output, file, mk_buffer_bytes(&library));
    mk_output_reclaim(request->output, NULL, 0);
    return file;
}

static bool write_library(writer *w, const mk_write_request *request)
{
    const mk_scene *scene = w->scene;
    uint32_t count = scene->materials.count;
    const char **images = mk_write_images(w->job, &w->pool, request, scene);
    const char *stem = mk_path_stem(w->job, &w->pool, request->name);
    const char *file = stem ? line_safe(w, mk_format(w->job, &w->pool, "%s.mtl", stem), "") : NULL;
    w->material_names = MK_NEW(w->job, &w->pool, const char *, (size_t)count + 1);
    mk_names taken;
    if (!images || !file || !w->material_names || !mk_names_init(w->job, &w->pool, &taken, (size_t)count + 1))
        return false;

    mk_buffer library = mk_buffer_make(w->job, &w->pool);
    mk_material plain = mk_default_material();
    for (uint32_t i = 0, total = count + mk_lacks_a_material(scene); i < total; i++) {
        const mk_material *material = i < count ? &scene->materials.items[i] : &plain;
        const char *wanted = i < count ? line_safe(w, material->name, "material") : "default";
        w->material_names[i] = mk_names_add_unique(w->job, &w->pool, &taken, wanted);
        if (!w->material_names[i])
            return false;
        mk_mtl_append(&library, w->material_names[i], material, images);
    }
    file = mk_job_failed(w->job) ? NULL : put_library(w, request, file, mk_buffer_bytes(&library));
    if (file)
        mk_appendf(&w->text, LIBRARY_KEYWORD "%s\n", file);
    return !mk_job_failed(w->job);
}

static void append_line(mk_buffer *text, const char *keyword, const float *values, int count)
{
    char line[8 + 6 * (MK_FLOAT_TEXT_SIZE + 1)];
    char *end = line;
    while (*keyword)
        *end++ = *keyword++;
    for (int i = 0; i < count; i++) {
        *end++ = ' ';
        end += mk_float_text(end, values[i]);
    }
    *end++ = '\n';
    mk_append(text, line, (size_t)(end - line));
}

// Returns each vertex's line, counted from the mesh's first.
static uint32_t *append_points(writer *w, mk_pool *scratch, const mk_mesh *mesh, uint32_t *line_count)
{
    const mk_attribute *colors = mk_mesh_attribute(mesh, MK_ATTRIBUTE_COLOR, 0);
    point_line *lines = MK_NEW(w->job, scratch, point_line, mesh->vertex_count);
    if (!lines)
        return NULL;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        lines[v].point = mk_mesh_point(mesh, v);
        memcpy(lines[v].values, &mesh->positions[v], sizeof(mk_vec3));
        if (colors)
            memcpy(lines[v].values + 3, colors->values + (size_t)v * 4, sizeof(mk_vec3));
    }
    uint32_t *numbers = mk_first_equal(w->job, scratch, lines, mesh->vertex_count, sizeof *lines);
    for (uint32_t v = 0; numbers && v < mesh->vertex_count; v++) {
        if (numbers[v] == v)
            append_line(&w->text, "v", lines[v].values, colors ? 6 : 3);
        numbers[v] = numbers[v] == v ? (*line_count)++ : numbers[numbers[v]];
    }
    return numbers;
}

static void append_elements(writer *w, const mk_mesh *mesh, mk_submesh submesh, const uint32_t *lines,
                            bool has_uvs)
{
    uint32_t corners = submesh.topology == MK_TRIANGLES ? 3 : submesh.topology == MK_LINES ? 2 : 1;
    bool with_uvs = has_uvs && corners == 3, with_normals = mesh->normals && corners == 3;
    for (uint32_t i = 0; i + corners <= submesh.count; i += corners) {
        mk_append_char(&w->text, "plf"[corners - 1]);
        for (uint32_t c = 0; c < corners; c++) {
            uint32_t vertex = mesh->indices[submesh.first + i + c];
            mk_append_char(&w->text, ' ');
            mk_append_unsigned(&w->text, w->points + lines[vertex] + 1);
            if (with_uvs || with_normals)
                mk_append_char(&w->text, '/');
            if (with_uvs)
                mk_append_unsigned(&w->text, w->uvs + vertex + 1);
            if (with_normals) {
                mk_append_char(&w->text, '/');
                mk_append_unsigned(&w->text, w->normals + vertex + 1);
            }
        }
        mk_append_char(&w->text, '\n');
    }
}

static bool append_object(writer *w, mk_pool *scratch, uint32_t index)
{
    const mk_instance *instance = &w->scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(w->scene, index);
    const char *name = w->scene->nodes.items[instance->node].name;
    name = line_safe(w, name[0] ? name : mesh->name, "mesh");
    if (!name)
        return false;
    mk_appendf(&w->text, "o %s\n", name);
    uint32_t line_count = 0;
    const uint32_t *lines = append_points(w, scratch, mesh, &line_count);
    if (!lines)
        return false;
    const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0);
    for (size_t v = 0; uvs && v < mesh->vertex_count; v++)
        append_line(&w->text, "vt", (float[]){uvs->values[2 * v], 1 - uvs->values[2 * v + 1]}, 2);
    for (size_t v = 0; mesh->normals && v < mesh->vertex_count; v++)
        append_line(&w->text, "vn", (float[]){mesh->normals[v].x, mesh->normals[v].y, mesh->normals[v].z}, 3);

    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        uint32_t material = MK_MIN(mk_instance_material(instance, s), w->scene->materials.count);
        if (w->material_names && mesh->submeshes[s].count)
            mk_appendf(&w->text, "usemtl %s\n", w->material_names[material]);
        append_elements(w, mesh, mesh->submeshes[s], lines, uvs != NULL);
    }
    w->points += line_count;
    w->uvs += uvs ? mesh->vertex_count : 0;
    w->normals += mesh->normals ? mesh->vertex_count : 0;
    return mk_within_limit(w->job, MK_LIMIT_OUTPUT_BYTES, (double)w->text.size);
}

static void warn_of_extra_attributes(mk_job *job, const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        uint32_t kept = (mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0) != NULL) +
                        (mk_mesh_attribute(mesh, MK_ATTRIBUTE_COLOR, 0) != NULL);
        if (mesh->attribute_count > kept) {
            mk_warn(job, "attribute-dropped",
                    "OBJ holds one UV set and one colour set; the other vertex attributes are left out");
            return;
        }
    }
}

bool mk_write_obj(mk_job *job, const mk_write_request *request, const mk_scene *scene)
{
    writer w = {.job = job, .pool = mk_pool_make(job), .scene = scene};
    w.text = mk_buffer_make(job, &w.pool);
    mk_append_text(&w.text, "# meshkiln\n");
    warn_of_extra_attributes(job, scene);
    bool written = !scene->materials.count || write_library(&w, request);
    for (uint32_t i = 0; written && i < scene->instances.count; i++) {
        mk_pool scratch = mk_pool_make(job);
        written =
            append_object(&w, &scratch, i) && mk_progress(job, "writing", (i + 1.0) / scene->instances.count);
        mk_pool_free(&scratch);
    }
    written = written && !w.text.failed &&
              mk_output_put(job, request->output, request->name, mk_buffer_bytes(&w.text));
    mk_pool_free(&w.pool);
    return written;
}
