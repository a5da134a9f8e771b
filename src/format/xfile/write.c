// Strict in form, because Direct3D's parser is: exact separators, unique identifiers, and every object before
// any reference to it. Meshes are nested rather than referred to, which not every reader follows.
#include "format/xfile/xfile.h"

#include "base/text.h"
#include "format/phong.h"
#include "format/xfile/document.h"
#include "format/xfile/writer.h"

#include <string.h>

// What hangs from a frame, as linked lists. The entry after the last node's is the world's.
typedef struct contents {
    uint32_t first_frame, first_instance;
    uint32_t next_frame; // this one's sibling
} contents;

typedef struct hierarchy {
    contents *frames;
    uint32_t *next_instances;
    uint32_t world;
} hierarchy;

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_word_character(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9');
}

static bool is_reserved(const char *word)
{
    static const char *const reserved[] = {
        "array",  "binary", "binary_resource", "char",  "cstring",   "double",  "dword", "float", "sdword",
        "string", "sword",  "template",        "uchar", "ulonglong", "unicode", "void",  "word",  "lpstr"};
    for (size_t i = 0; i < MK_COUNT(reserved); i++)
        if (mk_equal_ignoring_case(word, reserved[i]))
            return true;
    return false;
}

const char *mk_x_identifier(mk_x_writer *w, const char *name, const char *fallback)
{
    const char *base = name && name[0] ? name : fallback;
    char *valid = mk_format(w->job, w->pool, "%s%s",
                            (*base >= '0' && *base <= '9') || is_reserved(base) ? "_" : "", base);
    for (char *c = valid; c && *c; c++)
        if (!is_word_character(*c))
            *c = '_';
    const char *identifier = mk_names_add_unique(w->job, w->pool, &w->identifiers, valid);
    if (!identifier || base != name || strcmp(identifier, name) == 0)
        return identifier;
    return MK_PUSH(w->job, w->pool, &w->renamed, identifier) && MK_PUSH(w->job, w->pool, &w->renamed, name)
               ? identifier
               : NULL;
}

static bool write_original_names(mk_x_writer *w)
{
    mk_buffer encoded = mk_buffer_make(w->job, w->pool);
    for (uint32_t i = 0; i + 1 < w->renamed.count; i += 2) {
        encoded.size = 0;
        for (const char *c = w->renamed.items[i + 1]; *c; c++)
            mk_appendf(&encoded, is_word_character(*c) || *c == '.' || *c == '-' ? "%c" : "%%%02X",
                       (unsigned char)*c);
        if (encoded.failed)
            return false;
        mk_x_emit_open(&w->emitter, mk_x_template_name(MK_X_ORIGINAL_NAME), "");
        mk_x_emit_string(&w->emitter, w->renamed.items[i]);
        mk_x_emit_string(&w->emitter, encoded.data);
        mk_x_emit_close(&w->emitter);
    }
    return true;
}

static void write_material(mk_x_emitter *e, const mk_material *material, const char *identifier,
                           const char **images)
{
    mk_vec4 color = material->base_color;
    mk_vec3 glow = material->emissive;
    // A glow map masks the glow; without the map, the whole surface would shine.
    if (material->textures[MK_TEXTURE_EMISSIVE].image != MK_NONE)
        glow = mk_v3(0, 0, 0);
    float shine = (1 - material->roughness) / 2;
    mk_x_emit_open(e, mk_x_template_name(MK_X_MATERIAL), identifier);
    mk_x_emit_floats(
        e, (float[]){color.x, color.y, color.z, material->alpha_mode == MK_ALPHA_OPAQUE ? 1 : color.w}, 4,
        ";", ";;\n");
    mk_x_emit_floats(e, (float[]){mk_shininess(material->roughness)}, 1, "", ";\n");
    mk_x_emit_floats(e, (float[]){shine, shine, shine}, 3, ";", ";;\n");
    mk_x_emit_floats(e, (float[]){glow.x, glow.y, glow.z}, 3, ";", ";;\n");
    uint32_t image = material->textures[MK_TEXTURE_BASE_COLOR].image;
    if (image != MK_NONE) {
        mk_x_emit_open(e, mk_x_template_name(MK_X_TEXTURE), "");
        mk_x_emit_string(e, images[image]);
        mk_x_emit_close(e);
    }
    mk_x_emit_close(e);
}

static bool fits_a_material(const mk_material *material)
{
    const mk_texture *color = &material->textures[MK_TEXTURE_BASE_COLOR];
    for (int role = MK_TEXTURE_BASE_COLOR + 1; role < MK_TEXTURE_ROLES; role++)
        if (material->textures[role].image != MK_NONE)
            return false;
    return color->image == MK_NONE || (color->uv_set == 0 && color->rotation == 0 && color->scale.x == 1 &&
                                       color->scale.y == 1 && color->offset.x == 0 && color->offset.y == 0);
}

static bool write_materials(mk_x_writer *w, const mk_write_request *request)
{
    const mk_scene *scene = w->scene;
    uint32_t count = scene->materials.count;
    if (!count)
        return true;
    const char **images = mk_write_images(w->job, w->pool, request, scene);
    w->material_names = MK_NEW(w->job, w->pool, const char *, (size_t)count + 1);
    if (!images || !w->material_names)
        return false;
    mk_material plain = mk_default_material();
    for (uint32_t i = 0, total = count + mk_lacks_a_material(scene); i < total; i++) {
        const mk_material *material = i < count ? &scene->materials.items[i] : &plain;
        w->material_names[i] = mk_x_identifier(w, material->name, "Surface");
        if (!w->material_names[i])
            return false;
        write_material(&w->emitter, material, w->material_names[i], images);
        if (!fits_a_material(material))
            mk_warn(w->job, "texture-dropped",
                    "material '%s' loses maps or UV transforms: .x has one plain colour texture",
                    material->name);
    }
    return true;
}

// The frame that a node's own would hang from.
static uint32_t frame_above(const mk_x_writer *w, const hierarchy *h, uint32_t node)
{
    uint32_t parent = w->scene->nodes.items[node].parent;
    return parent == MK_NONE ? h->world : MK_MIN(w->placements[parent].frame, h->world);
}

static bool link_hierarchy(const mk_x_writer *w, hierarchy *h)
{
    const mk_scene *scene = w->scene;
    h->world = scene->nodes.count;
    h->frames = MK_NEW_RAW(w->job, w->pool, contents, (size_t)h->world + 1);
    h->next_instances = MK_NEW_RAW(w->job, w->pool, uint32_t, scene->instances.count);
    if (!h->frames || !h->next_instances)
        return false;
    memset(h->frames, 0xff, ((size_t)h->world + 1) * sizeof *h->frames);
    for (uint32_t n = scene->nodes.count; n-- > 0;) {
        if (w->placements[n].frame != n)
            continue;
        contents *above = &h->frames[frame_above(w, h, n)];
        h->frames[n].next_frame = above->first_frame;
        above->first_frame = n;
    }
    for (uint32_t i = scene->instances.count; i-- > 0;) {
        contents *holder = &h->frames[MK_MIN(w->placements[scene->instances.items[i].node].frame, h->world)];
        h->next_instances[i] = holder->first_instance;
        holder->first_instance = i;
    }
    return true;
}

static bool write_meshes(mk_x_writer *w, const hierarchy *h, uint32_t frame)
{
    for (uint32_t i = h->frames[frame].first_instance; i != MK_NONE; i = h->next_instances[i]) {
        const mk_node *node = &w->scene->nodes.items[w->scene->instances.items[i].node];
        // A mesh that has lost its frame takes that name; one whose frame has its name needs none.
        const char *name =
            w->scene->instances.items[i].node == frame ? mk_instance_mesh(w->scene, i)->name : node->name;
        bool nameless =
            !name[0] || (w->scene->instances.items[i].node == frame && strcmp(name, node->name) == 0);
        const char *identifier = nameless ? "" : mk_x_identifier(w, name, "");
        if (!identifier || !mk_x_write_mesh(w, i, identifier) ||
            !mk_within_limit(w->job, MK_LIMIT_OUTPUT_BYTES, (double)w->emitter.out.size) ||
            !mk_progress(w->job, "writing", (i + 1.0) / w->scene->instances.count))
            return false;
    }
    return true;
}

static void open_frame(mk_x_emitter *e, const char *identifier, const mk_affine *matrix)
{
    mk_x_emit_open(e, mk_x_template_name(MK_X_FRAME), identifier);
    mk_x_emit_open(e, mk_x_template_name(MK_X_MATRIX), "");
    mk_x_emit_matrix(e, matrix, ";;\n");
    mk_x_emit_close(e);
}

static bool write_frames(mk_x_writer *w, const hierarchy *h)
{
    for (uint32_t n = h->frames[h->world].first_frame; n != MK_NONE;) {
        const mk_node *node = &w->scene->nodes.items[n];
        mk_affine local = mk_affine_from_transform(&node->rest);
        if (node->parent != MK_NONE)
            local = mk_affine_mul(&w->placements[node->parent].to_frame, &local);
        open_frame(&w->emitter, w->placements[n].identifier, &local);
        if (!write_meshes(w, h, n))
            return false;
        uint32_t next = h->frames[n].first_frame;
        for (; next == MK_NONE && n != h->world; n = frame_above(w, h, n)) {
            mk_x_emit_close(&w->emitter);
            next = h->frames[n].next_frame;
        }
        n = next;
    }
    return true;
}

// Beside frames they get one too: assimp would hang them from the first root, and move them with it.
static bool write_world_meshes(mk_x_writer *w, const hierarchy *h)
{
    const contents *world = &h->frames[h->world];
    bool framed =
        world->first_frame != MK_NONE ? world->first_instance != MK_NONE : world->first_instance == MK_NONE;
    if (framed) {
        const char *identifier = mk_x_identifier(w, "", "World");
        if (!identifier)
            return false;
        open_frame(&w->emitter, identifier, &MK_AFFINE_IDENTITY);
    }
    bool written = write_meshes(w, h, h->world);
    if (framed)
        mk_x_emit_close(&w->emitter);
    return written;
}

static void warn_of_losses(mk_job *job, const mk_scene *scene)
{
    bool morphs = false, dual_quaternions = false, loose = false, attributes = false, caches = false;
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const mk_mesh *mesh = scene->meshes.items[i];
        morphs = morphs || mesh->morph_count;
        dual_quaternions = dual_quaternions || mesh->dual_quaternion_shares;
        loose = loose || (uint64_t)mk_mesh_triangle_count(mesh) * 3 < mesh->index_count;
        attributes = attributes || mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_CUSTOM) ||
                     mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_COLOR) > 1;
    }
    for (uint32_t i = 0; i < scene->clips.count; i++)
        caches = caches || scene->clips.items[i]->vertex_tracks.count;
    if (morphs)
        mk_warn(
            job, "morph-dropped",
            ".x has no morph targets: their default weights are applied, and their animation is left out");
    if (caches)
        mk_warn(job, "animation-dropped", ".x has no vertex animation: point caches are left out");
    if (dual_quaternions)
        mk_warn(job, "skinning-changed", ".x has no dual-quaternion skinning: joints will blend linearly");
    if (loose)
        mk_warn(job, "lines-dropped", ".x has no lines or points: they are left out");
    if (attributes)
        mk_warn(job, "attribute-dropped", "custom attributes, and colour sets after the first, are left out");
}

static bool write_document(mk_x_writer *w, const mk_write_request *request)
{
    const mk_scene *scene = w->scene;
    size_t names =
        (size_t)scene->nodes.count + scene->instances.count + scene->materials.count + scene->clips.count + 2;
    const char **clip_names = MK_NEW(w->job, w->pool, const char *, scene->clips.count);
    if (!clip_names || !mk_names_init(w->job, w->pool, &w->identifiers, names) ||
        !mk_x_place_nodes(w, request->flatten))
        return false;
    for (uint32_t i = 0; i < scene->clips.count; i++)
        clip_names[i] = mk_x_identifier(w, scene->clips.items[i]->name, "Clip");
    mk_x_emit_begin(&w->emitter, w->job, w->pool, request->binary);
    if (scene->clips.count) {
        mk_x_emit_open(&w->emitter, mk_x_template_name(MK_X_TICKS), "");
        mk_x_emit_integer(&w->emitter, MK_X_DEFAULT_TICKS, ";\n");
        mk_x_emit_close(&w->emitter);
    }
    hierarchy h;
    if (mk_job_failed(w->job) || !write_materials(w, request) || !link_hierarchy(w, &h) ||
        !write_frames(w, &h) || !write_world_meshes(w, &h))
        return false;
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (!mk_x_write_clip(w, scene->clips.items[i], clip_names[i]))
            return false;
    return write_original_names(w) && !w->emitter.out.failed;
}

bool mk_write_xfile(mk_job *job, const mk_write_request *request, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    mk_x_writer w = {.job = job, .pool = &pool, .scene = scene};
    warn_of_losses(job, scene);
    bool written = write_document(&w, request) &&
                   mk_output_put(job, request->output, request->name, mk_buffer_bytes(&w.emitter.out));
    mk_pool_free(&pool);
    return written;
}
