#include "harness.h"

#include "support/biped.h"

#include <meshkiln/meshkiln.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MOST_FILES = 32,
    MOST_SAMPLED = 4, // clips, and instances
};

typedef struct folder {
    struct {
        char name[64];
        mk_bytes contents;
    } files[MOST_FILES];
    size_t count;
} folder;

typedef struct trial {
    folder folder;
    mk_context context;
    mk_error error;
    uint32_t variation;
} trial;

struct fuzz_target {
    const char *name;
    const char *main_file;
    mk_scene *(*load)(trial *run);
};

// Files

static void add_file(folder *to, const char *name, size_t length, mk_bytes contents)
{
    if (to->count == MOST_FILES)
        return;
    (void)snprintf(to->files[to->count].name, sizeof to->files[0].name, "%.*s", (int)length, name);
    to->files[to->count++].contents = contents;
}

static void add_text(folder *to, const char *name, const char *text)
{
    add_file(to, name, strlen(name), (mk_bytes){text, strlen(text)});
}

static void unpack(folder *to, const char *name, mk_bytes input)
{
    const char *at = input.data, *end = at + input.size;
    for (size_t length = strlen(name);;) {
        const char *mark = memmem(at, (size_t)(end - at), "\n@@", 3);
        const char *line_end = mark ? memchr(mark + 1, '\n', (size_t)(end - mark - 1)) : NULL;
        add_file(to, name, length, (mk_bytes){at, (size_t)((line_end ? mark : end) - at)});
        if (!line_end)
            return;
        name = mark + 3;
        length = (size_t)(line_end - name);
        at = line_end + 1;
    }
}

static bool open_file(void *user, const char *path, mk_bytes *contents)
{
    const folder *from = user;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (size_t i = 0; i < from->count; i++) {
        if (strcmp(from->files[i].name, name) == 0) {
            *contents = from->files[i].contents;
            return true;
        }
    }
    return false;
}

// Promises

static void require(bool kept, const char *promise, const mk_error *error)
{
    if (kept)
        return;
    (void)fprintf(stderr, "broken promise: %s\n%s: %s: %s\n", promise, error->file, error->place,
                  error->cause);
    abort();
}

static bool succeeded(const trial *run, mk_status status)
{
    require(status == MK_OK || run->error.cause[0], "an error has a cause", &run->error);
    require(status != MK_ERROR_MEMORY, "a count is checked before it is allocated", &run->error);
    return status == MK_OK;
}

// With no listener, warnings would not even be formatted.
static void ignore_warning(void *user, const char *file, const char *message)
{
    (void)user;
    (void)file;
    (void)message;
}

static void ignore_finding(void *user, const mk_finding *finding)
{
    (void)user;
    (void)finding;
}

// The limits are low enough that whatever they allow is quick, so a slow input has got past them.
static void begin(trial *run, uint32_t variation)
{
    *run = (trial){.variation = variation};
    run->context = (mk_context){.size = sizeof(mk_context),
                                .user = &run->folder,
                                .open_file = open_file,
                                .on_warning = ignore_warning,
                                .threads = 1,
                                .max_inflated_bytes = 4 << 20,
                                .max_vertices = 4000,
                                .max_instances = 500,
                                .max_frames = 300,
                                .max_output_bytes = 16 << 20};
}

// Of exactly that size, so that an overrun is seen.
static mk_vertex_buffers vertex_buffers(size_t count)
{
    return (mk_vertex_buffers){.positions = malloc(count * sizeof(mk_vec3)),
                               .normals = malloc(count * sizeof(mk_vec3)),
                               .tangents = malloc(count * sizeof(mk_vec4))};
}

static void free_buffers(mk_vertex_buffers buffers)
{
    free(buffers.positions);
    free(buffers.normals);
    free(buffers.tangents);
}

// Loading

static mk_scene *load_file(trial *run, const char *path, mk_load_options options)
{
    mk_scene *scene = NULL;
    options.size = sizeof options;
    bool loaded = succeeded(run, mk_load(&run->context, &path, 1, &options, &scene, &run->error));
    require(loaded == (scene != NULL), "a load gives a scene or an error", &run->error);
    return scene;
}

static mk_scene *load_model(trial *run)
{
    return load_file(run, run->folder.files[0].name, (mk_load_options){0});
}

// A file that is read has a NUL after it, which would hide an overrun of one byte. A caller's bytes have
// none.
static mk_scene *load_exact_copy(trial *run)
{
    mk_bytes file = run->folder.files[0].contents;
    void *copy = file.size > 0 && run->variation % 3 != 0 ? malloc(file.size) : NULL;
    if (!copy)
        return load_model(run);
    mk_load_options options = {.size = sizeof options,
                               .text_encoding = run->variation == 13 ? "SHIFT_JIS" : NULL,
                               .allow_nan = run->variation == 14,
                               .pieces = run->variation % 4 == 2};
    mk_scene *scene = NULL;
    file.data = memcpy(copy, file.data, file.size);
    succeeded(run,
              mk_load_memory(&run->context, run->folder.files[0].name, file, &options, &scene, &run->error));
    free(copy);
    return scene;
}

// The main file is the mesh, and the first side file is its cache.
static mk_scene *load_cache(trial *run)
{
    mk_load_options options = {.cache = run->folder.files[1].name,
                               .cache_in_world_space = run->variation % 2,
                               .pieces = run->variation % 4 >= 2};
    return run->folder.count > 1 ? load_file(run, run->folder.files[0].name, options) : NULL;
}

static void decode(const mk_decoder *decoder)
{
    const mk_scene *scene = mk_decoder_scene(decoder);
    const mk_baked_clip *clip = mk_decoder_clip(decoder, 0);
    if (!clip || mk_scene_instance_count(scene) == 0)
        return;
    size_t count = mk_mesh_vertex_count(mk_scene_mesh(scene, mk_scene_instance_mesh(scene, 0)));
    mk_vertex_buffers out = vertex_buffers(count);
    mk_vec2 *uvs = malloc(count * sizeof *uvs);
    mk_decoder_sample(decoder, 0, 0, 0.37 * clip->duration, out);
    mk_decoder_shade(decoder, 0, 0, 0.37 * clip->duration, out.tangents, uvs);
    free(uvs);
    free_buffers(out);
}

static mk_scene *load_bake(trial *run)
{
    const char *path = run->folder.files[0].name;
    mk_decoder *decoder = NULL;
    mk_verdict *verdict = NULL;
    if (run->variation % 4 == 0 && succeeded(run, mk_verify(&run->context, path, &verdict, &run->error)))
        mk_verdict_destroy(verdict);
    if (run->variation % 4 != 1)
        return load_model(run);
    if (!succeeded(run, mk_decoder_open(&run->context, path, NULL, &decoder, &run->error)))
        return NULL;
    decode(decoder);
    mk_load_options options = {.bake_variant = mk_decoder_variant_name(decoder, 1), .bake_lod = 1};
    mk_scene *scene = load_file(run, path, options);
    mk_decoder_destroy(decoder);
    return scene ? scene : load_model(run);
}

#define X_PLACE(place) "1,0,0,0,0,1,0,0,0,0,1,0," place ",1;;"
#define X_BONE(name, place) "Frame " name " { FrameTransformMatrix { " X_PLACE(place) " } "
#define X_WEIGHT(name, vertex, place) "SkinWeights { \"" name "\"; 1; " vertex "; 1; " X_PLACE(place) " } "
// clang-format off
#define X_RIG(hips, spine, left, right)                                                                      \
    "xof 0303txt 0032\n"                                                                                     \
    X_BONE(hips, "0,1,0") X_BONE(spine, "0,1,0") X_BONE(left, "1,0,0") "}" X_BONE(right, "-1,0,0") "}}}"     \
    "Mesh { 3; 0;1;0;, 1;2;0;, -1;2;0;; 1; 3;0,1,2;; "                                                       \
    X_WEIGHT(hips, "0", "0,-1,0") X_WEIGHT(left, "1", "-1,-2,0") X_WEIGHT(right, "2", "1,-2,0") "}"          \
    "AnimationSet Rise { Animation { {" spine "} AnimationKey { 2; 2; 0;3;0,1,0;;, 480;3;0,2,0;;; } } }"
// clang-format on

// Side files of these names take the place of the small rigs.
static mk_scene *load_with_bone_map(trial *run)
{
    add_text(&run->folder, "body.x", X_RIG("Hips", "Spine", "LeftArm", "RightArm"));
    add_text(&run->folder, "coat.x", X_RIG("pelvis", "spine_01", "arm_l", "arm_r"));
    mk_addition coat = {
        .size = sizeof coat, .kind = run->variation % 2 ? MK_CLIPS_FROM : MK_WEAR, .path = "coat.x"};
    return load_file(run, "body.x",
                     (mk_load_options){.additions = &coat,
                                       .addition_count = 1,
                                       .bone_map = run->folder.files[0].name,
                                       .combine = run->variation % 3 == 0});
}

// A capture is mostly lent to another skeleton.
static mk_scene *load_capture(trial *run)
{
    if (run->variation % 2)
        return load_exact_copy(run);
    add_text(&run->folder, "body.bvh", BIPED("-.5"));
    mk_addition clips = {.size = sizeof clips, .kind = MK_CLIPS_FROM, .path = run->folder.files[0].name};
    return load_file(run, "body.bvh",
                     (mk_load_options){.additions = &clips, .addition_count = 1, .lock_feet = true});
}

// What follows a load

static void pose_instance(trial *run, mk_player *player, uint32_t instance)
{
    mk_mesh *changing = NULL;
    if (!succeeded(run, mk_player_mesh(&run->context, player, instance, &changing, &run->error)) ||
        changing) {
        mk_mesh_release(changing);
        return;
    }
    const mk_scene *scene = mk_player_scene(player);
    size_t count = mk_mesh_vertex_count(mk_scene_mesh(scene, mk_scene_instance_mesh(scene, instance)));
    mk_vertex_buffers out = vertex_buffers(count);
    succeeded(run, mk_player_vertices(player, instance, 0, out, &run->error));
    succeeded(run, mk_player_colors(player, instance, out.tangents, &run->error));
    free_buffers(out);
}

static void pose(trial *run, const mk_scene *scene)
{
    mk_player *player = NULL;
    if (!succeeded(run, mk_player_create(&run->context, scene, &player, &run->error)))
        return;
    for (uint32_t clip = 0; clip < mk_scene_clip_count(scene) && clip < MOST_SAMPLED; clip++) {
        succeeded(run, mk_player_play(player, clip, NULL, &run->error));
        mk_player_advance(player, 0.37 * mk_scene_clip_duration(scene, clip));
        for (uint32_t i = 0; i < mk_scene_instance_count(scene) && i < MOST_SAMPLED; i++)
            pose_instance(run, player, i);
    }
    mk_player_destroy(player);
}

// Destroys the files.
static void read_back(mk_files *files)
{
    trial run;
    begin(&run, 0);
    for (uint32_t i = 0; i < mk_files_count(files); i++) {
        const char *name = mk_files_name(files, i);
        add_file(&run.folder, name, strlen(name), mk_files_contents(files, i));
    }
    mk_scene *scene = load_model(&run);
    require(scene || run.error.status == MK_ERROR_LIMIT, "what is written can be read", &run.error);
    mk_scene_destroy(scene);
    mk_files_destroy(files);
}

static void bake(trial *run, const mk_scene *scene)
{
    static const mk_bake_options kinds[FUZZ_VARIATIONS] = {
        {.mode = MK_MODE_BONE, .frames = 3},
        {.mode = MK_MODE_BONE, .frames = 3, .bones = 2, .precision = MK_PRECISION_SPLIT16},
        {.frames = 3, .root_turning = true, .lods = 1, .tangents = true, .precision = MK_PRECISION_8BIT},
        {.frames = 3, .target = MK_TARGET_UNITY},
        {.frames = 3, .max_error = 5, .max_error_is_percent = true},
        {.frames = 3, .layout = MK_LAYOUT_EPIC},
        {.trim = true}, // at the clips' own rates
    };
    mk_bake_options options = kinds[run->variation];
    bool plain = options.frames == 0 && !options.trim;
    options.size = sizeof options;
    options.frames = plain ? 2 : options.frames;
    options.compression = MK_COMPRESS_NONE;
    options.no_preview = options.precision != MK_PRECISION_8BIT;
    options.no_measure = options.frames != 3;
    // Fitting and searching measure a long clip many times over, which is slow however small the mesh.
    static const double longest = 2;
    for (uint32_t clip = 0; clip < mk_scene_clip_count(scene); clip++)
        if ((options.mode == MK_MODE_BONE || options.max_error > 0) &&
            mk_scene_clip_duration(scene, clip) > longest)
            options.to_seconds = &longest;
    mk_files *files = NULL;
    if (!succeeded(run, mk_bake_memory(&run->context, scene, &options, &files, NULL, &run->error)))
        return;
    if (plain || options.layout != MK_LAYOUT_MESHKILN)
        mk_files_destroy(files);
    else
        read_back(files);
}

// Without any, some formats have nothing to write.
static bool has_triangles(const mk_scene *scene)
{
    for (uint32_t i = 0; i < mk_scene_instance_count(scene); i++) {
        uint32_t count = 0;
        const mk_submesh *parts =
            mk_mesh_submeshes(mk_scene_mesh(scene, mk_scene_instance_mesh(scene, i)), &count);
        for (uint32_t part = 0; part < count; part++)
            if (parts[part].topology == MK_TRIANGLES && parts[part].count > 0)
                return true;
    }
    return false;
}

// The last variations save.
static void save(trial *run, const mk_scene *scene)
{
    static const struct {
        const char *name;
        mk_save_options options;
    } kinds[] = {
        {"saved.glb", {.size = sizeof(mk_save_options)}},
        {"saved.gltf", {.size = sizeof(mk_save_options)}},
        {"saved.fbx", {.size = sizeof(mk_save_options)}},
        {"saved.obj", {.size = sizeof(mk_save_options)}},
        {"saved.x", {.size = sizeof(mk_save_options)}},
        {"saved.x", {.size = sizeof(mk_save_options), .binary = true, .flatten = true}},
    };
    size_t kind = FUZZ_VARIATIONS - 1 - run->variation;
    mk_files *files = NULL;
    if (kind < COUNT(kinds) && has_triangles(scene) &&
        succeeded(run, mk_save_memory(&run->context, scene, kinds[kind].name, &kinds[kind].options, &files,
                                      &run->error)))
        read_back(files);
}

const fuzz_target *fuzz_find_target(const char *name)
{
    static const fuzz_target targets[] = {
        {"gltf", "model.gltf", load_exact_copy},      {"fbx", "model.fbx", load_exact_copy},
        {"xfile", "model.x", load_exact_copy},        {"obj", "model.obj", load_exact_copy},
        {"abc", "model.abc", load_exact_copy},        {"bvh", "model.bvh", load_capture},
        {"cache", "model.obj", load_cache},           {"manifest", "model.bake.json", load_bake},
        {"bone_map", "map.json", load_with_bone_map}, {"usda", "model.usda", load_exact_copy},
        {"usdc", "model.usdc", load_exact_copy},
    };
    for (size_t i = 0; i < COUNT(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

bool fuzz_run(const fuzz_target *target, mk_bytes input, uint32_t variation)
{
    trial run;
    begin(&run, variation);
    unpack(&run.folder, target->main_file, input);
    mk_scene *scene = target->load(&run);
    if (!scene)
        return false;
    succeeded(&run, mk_scene_check(&run.context, scene, ignore_finding, NULL, &run.error));
    pose(&run, scene);
    bake(&run, scene);
    save(&run, scene);
    mk_scene_destroy(scene);
    return true;
}
