// A bake is current if its record has the same arguments and version, its manifest is the recorded one, its
// files are all there, and its sources have the checksums that the manifest lists. Times of change mean
// nothing, so a fresh checkout bakes nothing. The model is loaded to list the sources: that also notices a
// new file in a folder of clips, a new frame of a sequence, and a texture that was absent.
#include "project/record.h"

#include "base/deflate.h"
#include "base/path.h"
#include "load/load.h"
#include "pipeline/sprites.h"
#include "pipeline/variants.h"
#include "project/save_json.h"

// Engines import no file that starts with a dot.
static const char RECORD_NAME[] = ".meshkiln-build.json";

static json_t *arguments_json(const mk_project_bake *bake)
{
    json_t *list = json_pack("[s]", MK_VERSION);
    for (const char *const *word = bake->arguments; list && *word; word++) {
        if (json_array_append_new(list, json_string(*word)) != 0) {
            json_decref(list);
            list = NULL;
        }
    }
    return list;
}

static json_t *sizes_json(const mk_size_curve *sizes)
{
    json_t *list = json_array();
    for (int step = 0; list && step < MK_BUDGET_STEPS; step++) {
        uint64_t bytes = sizes->bytes[step];
        if (bytes > 0 &&
            json_array_append_new(
                list, json_pack("[iI]", step, bytes == MK_OUT_OF_REACH ? -1 : (json_int_t)bytes))) {
            json_decref(list);
            list = NULL;
        }
    }
    return list;
}

static void read_sizes(const json_t *list, mk_size_curve *sizes)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        int step;
        json_int_t bytes;
        if (json_unpack(json_array_get(list, i), "[iI]", &step, &bytes) == 0 && step >= 0 &&
            step < MK_BUDGET_STEPS)
            sizes->bytes[step] = bytes < 0 ? MK_OUT_OF_REACH : (uint64_t)bytes;
    }
}

static bool read_manifest(mk_job *job, mk_pool *pool, const mk_build_site *site, mk_manifest *manifest,
                          json_int_t *checksum)
{
    mk_bytes text;
    if (!mk_read_disk_file(job, pool, site->manifest, &text))
        return false;
    *checksum = mk_crc32(0, text);
    return mk_manifest_read(job, pool, text, manifest);
}

static bool read_record(mk_job *job, mk_pool *pool, const mk_build_site *site, mk_build_record *record,
                        mk_manifest *manifest)
{
    const char *path = mk_path_join(job, pool, site->folder, RECORD_NAME);
    mk_bytes text;
    json_int_t checksum, recorded;
    if (!path || !mk_read_disk_file(job, pool, path, &text) ||
        !read_manifest(job, pool, site, manifest, &checksum))
        return false;
    json_t *json = mk_json_parse(job, text), *now = arguments_json(site->bake), *then, *sizes;
    bool same = json_unpack(json, "{so sI sF si so}", "arguments", &then, "manifest_crc32", &recorded,
                            "model_size", &record->model_size, "step", &record->step, "sizes", &sizes) == 0 &&
                json_equal(now, then) && recorded == checksum;
    if (same)
        read_sizes(sizes, &record->sizes);
    json_decref(json);
    json_decref(now);
    return same;
}

// Only that they exist: users and engines edit materials and import settings.
static bool has_files(mk_job *job, mk_pool *pool, const mk_build_site *site, const mk_manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        const char *path = mk_path_join(job, pool, site->folder, manifest->files[i]);
        if (!path || mk_os_path_status(path).kind != MK_OS_FILE)
            return false;
    }
    return true;
}

// With the files that the bake itself reads, in its order.
static mk_scene *load_sources(mk_job *job, mk_pool *pool, const mk_project_bake *bake)
{
    const mk_bake_options *baking = &bake->settings->bake;
    mk_load_options options = bake->settings->load;
    options.write_bone_map = NULL;
    mk_scene *scene = mk_load_models(job, bake->models, bake->model_count, &options);
    mk_outfits outfits;
    return mk_scene_if(
        scene &&
            (baking->variant_count == 0 ||
             mk_wear_variants(job, pool, scene, baking, &scene->recipe->load.options, &outfits)) &&
            (!baking->sprite_mesh || mk_prepare_sprites(job, pool, scene, baking)),
        scene);
}

static bool has_same_sources(mk_job *job, mk_pool *pool, const mk_build_site *site,
                             const mk_manifest *manifest)
{
    mk_scene *scene = load_sources(job, pool, site->bake);
    bool same = scene && scene->sources.files.count == manifest->source_count;
    for (uint32_t i = 0; same && i < manifest->source_count; i++) {
        const mk_source_file *listed = &manifest->sources[i], *read = &scene->sources.files.items[i];
        const char *path = mk_relative_path(job, pool, site->folder, read->absolute_path);
        same = path && strcmp(path, listed->path) == 0 && read->size == listed->size &&
               read->crc32 == listed->crc32;
    }
    mk_scene_destroy(scene);
    return same;
}

bool mk_find_current_bake(mk_job *job, mk_pool *pool, const mk_build_site *site, mk_build_record *record,
                          mk_manifest *manifest)
{
    mk_build_record found = {0};
    if (read_record(job, pool, site, &found, manifest) && has_files(job, pool, site, manifest) &&
        has_same_sources(job, pool, site, manifest)) {
        *record = found;
        return true;
    }
    // Whatever is wrong with the sources, the bake will say so.
    mk_job_recover(job);
    return false;
}

bool mk_record_bake(mk_job *job, mk_pool *pool, const mk_build_site *site, const mk_build_record *record,
                    mk_manifest *manifest)
{
    json_int_t checksum;
    const char *path = mk_path_join(job, pool, site->folder, RECORD_NAME);
    if (!path || !read_manifest(job, pool, site, manifest, &checksum))
        return false;
    json_t *json = json_pack("{so sI so si so}", "arguments", arguments_json(site->bake), "manifest_crc32",
                             checksum, "model_size", mk_json_float((float)record->model_size), "step",
                             record->step, "sizes", sizes_json(&record->sizes));
    bool saved = mk_save_json(job, pool, path, json);
    json_decref(json);
    return saved;
}
