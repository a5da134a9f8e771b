#include "format/usd/files.h"

#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "format/streamed.h"
#include "format/usd/package.h"
#include "format/usd/parse.h"

enum {
    // A small file is kept in memory, as it may have very many small values.
    LARGEST_KEPT = 4 << 20,
    MOST_KEPT = 32 << 20,
    SEARCH_COST = 1 << 20, // of looking through the folders for a file that is absent
    MOST_SUBLAYERS = 4096,
};

// The scopes of `known`.
enum {
    BY_PATH,
    BY_REFERENCE,
    IMAGE
};

#define ABSENT (MK_NONE - 1)

typedef struct mk_usd_open_layer {
    mk_usd_layer layer;
    mk_usd_stack stack;
    bool is_entered;
} open_layer;

// The entry's number; MK_NONE on failure, and for NULL.
static uint32_t remember(mk_usd_files *files, uint32_t scope, const char *text)
{
    return text && mk_names_reserve(files->loader->job, files->loader->pool, &files->known)
               ? mk_names_add(&files->known, scope, text)
               : MK_NONE;
}

static const char *folder_of(mk_usd_files *files, const char *path)
{
    return path ? mk_path_folder(files->loader->job, files->loader->pool, path) : NULL;
}

static const char *path_in_package(mk_usd_files *files, const mk_usd_package *package, const char *name)
{
    const char *start = name ? mk_usd_join(files->loader, package->path, "[", name) : NULL;
    return start ? mk_usd_join(files->loader, start, "]", "") : NULL;
}

static bool place_in_package(mk_usd_files *files, const mk_usd_package *package, uint32_t entry,
                             mk_usd_layer *layer)
{
    const char *name = package->names.entries[entry].text;
    *layer = (mk_usd_layer){.path = path_in_package(files, package, name),
                            .range = package->ranges[entry],
                            .folder = folder_of(files, name),
                            .package = package};
    return layer->path && layer->folder;
}

// The extension is no guide: a .usd may be either form.
static bool parse(mk_usd_files *files, mk_usd_layer *layer)
{
    mk_usd_loader *loader = files->loader;
    char start[12] = {0};
    if (!mk_usd_read(loader->job, layer, 0, start, (size_t)MK_MIN(layer->range.size, sizeof start - 1)))
        return false;
    if (mk_usd_after(start, "PK\3\4") && !layer->package) {
        const mk_usd_package *package = mk_usd_open_package(loader, layer);
        return package && place_in_package(files, package, 0, layer) && parse(files, layer);
    }
    bool is_text = mk_usd_after(start, "#usda") || mk_usd_after(start, "\xEF\xBB\xBF#usda");
    if (!is_text && !mk_usd_after(start, "PXR-USDC"))
        return mk_usd_damaged(loader->job, layer,
                              "not a USD layer: it starts with neither '#usda' nor 'PXR-USDC'");
    if (mk_usd_add_spec(loader, layer, MK_NONE, "", false) == MK_NONE ||
        !(is_text ? mk_usd_parse_text : mk_usd_parse_crate)(loader, layer))
        return false;
    if (mk_usd_field_of(layer, 0, MK_USD_RELOCATES))
        mk_warn_in(loader->job, "content-unknown", layer->path,
                   "relocates are not read; apply them with usdcat --flatten");
    files->is_animated |= layer->is_animated;
    return true;
}

static uint32_t add_layer(mk_usd_files *files, mk_usd_layer unparsed)
{
    uint32_t entry = remember(files, BY_PATH, unparsed.path);
    open_layer *open = entry == MK_NONE ? NULL : MK_USD_NEW(files->loader, open_layer, 1);
    if (!open || !MK_PUSH(files->loader->job, files->loader->pool, &files->layers, open))
        return MK_NONE;
    open->layer = unparsed;
    files->known.entries[entry].value = files->layers.count - 1;
    return unparsed.folder && parse(files, &open->layer) ? files->layers.count - 1 : MK_NONE;
}

static mk_ranged_file *copy_of(mk_job *job, const mk_ranged_file *file)
{
    mk_pool pool = mk_pool_make(job);
    char *bytes = MK_NEW_RAW(job, &pool, char, (size_t)file->size);
    mk_ranged_file *copy = bytes && mk_ranged_file_read(job, file, 0, bytes, (size_t)file->size)
                               ? mk_ranged_file_copy(job, file->path, (mk_bytes){bytes, (size_t)file->size})
                               : NULL;
    mk_pool_free(&pool);
    return copy;
}

static uint32_t add_file(mk_usd_files *files, const mk_read_request *request, const char *folder)
{
    mk_job *job = files->loader->job;
    mk_ranged_file *file = mk_open_streamed(job, request);
    if (file && file->handle != MK_OS_NO_FILE && file->size <= LARGEST_KEPT &&
        files->kept_bytes < MOST_KEPT) {
        mk_ranged_file *copy = copy_of(job, file);
        files->kept_bytes += file->size;
        mk_shared_release(&file->shared);
        file = copy;
    }
    // Value clips may be thousands of files.
    bool opened = file && (request->contents.data || mk_ranged_file_list(job, file)) &&
                  (files->layers.count == 0 || mk_ranged_file_rest(job, file)) &&
                  mk_shared_borrow(job, files->owner, &file->shared);
    mk_shared_release((mk_shared *)file);
    return opened ? add_layer(
                        files,
                        (mk_usd_layer){.path = file->path, .range = {file, 0, file->size}, .folder = folder})
                  : MK_NONE;
}

const mk_usd_layer *mk_usd_open_root(mk_usd_files *files)
{
    return add_file(files, files->request, "") == MK_NONE ? NULL : &files->layers.items[0]->layer;
}

static const char *reference_to(mk_usd_files *files, const mk_usd_layer *from, const char *asset)
{
    mk_job *job = files->loader->job;
    if (!mk_usd_spend(files->loader, 2.0 * (double)(strlen(from->folder) + strlen(asset) + 32)))
        return NULL;
    if (strstr(asset, "://"))
        return asset;
    char *joined = mk_path_join(job, files->loader->pool, from->folder, asset);
    for (char *c = joined; c && *c; c++)
        *c = (char)(*c == '\\' ? '/' : *c);
    return joined ? mk_path_normalise(job, files->loader->pool, joined) : NULL;
}

static uint32_t find_in_package(mk_usd_files *files, const mk_usd_package *package, const char *reference)
{
    uint32_t entry = mk_names_value(&package->names, 0, reference);
    mk_usd_layer layer;
    if (entry == MK_NONE || entry == 0)
        return entry == 0 ? mk_names_value(&files->known, BY_PATH, package->path) : ABSENT;
    if (!place_in_package(files, package, entry, &layer))
        return MK_NONE;
    uint32_t known = mk_names_value(&files->known, BY_PATH, layer.path);
    return known != MK_NONE ? known : add_layer(files, layer);
}

// Where the file was found, as references are written: from the model's folder if it is in that.
static const char *folder_as_found(mk_usd_files *files, const char *path)
{
    const char *model = files->request->assets.model_path;
    size_t length = (size_t)(mk_path_name(model) - model);
    return folder_of(files, strncmp(path, model, length) == 0
                                ? path + length
                                : mk_absolute_path(files->loader->job, files->loader->pool, path));
}

static uint32_t find_on_disk(mk_usd_files *files, const char *reference)
{
    mk_read_request request = {0};
    if (!mk_find_asset(files->loader->job, files->loader->pool, &files->request->assets, reference,
                       &request.path))
        return MK_NONE;
    if (!request.path)
        return mk_usd_spend(files->loader, SEARCH_COST) ? ABSENT : MK_NONE;
    uint32_t known = mk_names_value(&files->known, BY_PATH, request.path);
    return known != MK_NONE ? known : add_file(files, &request, folder_as_found(files, request.path));
}

// Exporters refer to these beside USD.
static bool is_of_another_format(const char *asset)
{
    static const char *const extensions[] = {".mtlx", ".abc", ".mdl", ".fbx",  ".obj", ".gltf",
                                             ".glb",  ".vdb", ".sc",  ".bgeo", ".drc"};
    for (size_t i = 0; i < MK_COUNT(extensions); i++)
        if (mk_ends_with_ignoring_case(asset, extensions[i]))
            return true;
    return false;
}

bool mk_usd_open_layer(mk_usd_files *files, const mk_usd_layer *from, const char *asset,
                       const mk_usd_layer **layer)
{
    *layer = NULL;
    if (is_of_another_format(asset))
        return true;
    const char *reference = reference_to(files, from, asset);
    uint32_t entry = remember(files, BY_REFERENCE,
                              from->package ? path_in_package(files, from->package, reference) : reference);
    if (entry == MK_NONE)
        return false;
    uint32_t index = files->known.entries[entry].value;
    if (index == MK_NONE)
        index =
            from->package ? find_in_package(files, from->package, reference) : find_on_disk(files, reference);
    files->known.entries[entry].value = index;
    *layer = index < ABSENT ? &files->layers.items[index]->layer : NULL;
    return index != MK_NONE;
}

bool mk_usd_require_layer(mk_usd_files *files, const mk_usd_layer *from, const char *asset,
                          const mk_usd_layer **layer)
{
    if (!mk_usd_open_layer(files, from, asset, layer))
        return false;
    if (is_of_another_format(asset))
        mk_warn_in(files->loader->job, "content-unknown", from->path,
                   "layer '%s' is not USD, and is left out; usdcat --flatten converts it", asset);
    else if (!*layer)
        mk_warn_in(files->loader->job, "layer-absent", from->path,
                   "layer '%s' was not found, so what it holds is left out; put it in the model's folder, or "
                   "name its "
                   "folder with --asset-root",
                   asset);
    return true;
}

double mk_usd_setting(mk_job *job, const mk_usd_layer *layer, mk_usd_key key, double otherwise)
{
    return mk_usd_number(job, (mk_usd_datum){layer, mk_usd_field_of(layer, 0, key)}, otherwise);
}

double mk_usd_codes_per_second(mk_job *job, const mk_usd_layer *layer)
{
    double rate = mk_usd_setting(job, layer, MK_USD_CODES_PER_SECOND,
                                 mk_usd_setting(job, layer, MK_USD_FRAMES_PER_SECOND, 0));
    return rate > 0 ? rate : 24;
}

mk_usd_retiming mk_usd_follow_link(mk_job *job, mk_usd_sublayer from, const mk_usd_link *link,
                                   const mk_usd_layer *to)
{
    mk_usd_retiming own = link->retiming;
    own.scale *= mk_usd_codes_per_second(job, from.layer) / mk_usd_codes_per_second(job, to);
    return mk_usd_chain(from.retiming, own);
}

static bool add_sublayers(mk_usd_files *files, mk_usd_stack *stack, mk_usd_sublayer at, uint32_t depth)
{
    mk_job *job = files->loader->job;
    open_layer *open = (open_layer *)at.layer;
    if (open->is_entered)
        return mk_usd_damaged(job, at.layer, "it is among its own sublayers");
    if (stack->count == MOST_SUBLAYERS)
        return mk_fail(job, MK_ERROR_LIMIT, "a layer has over %d sublayers; join them with usdcat --flatten",
                       MOST_SUBLAYERS);
    bool added = mk_usd_within_depth(job, depth) && mk_usd_spend(files->loader, sizeof at) &&
                 MK_PUSH(job, files->loader->pool, stack, at);
    const mk_usd_value *links = mk_usd_field_of(at.layer, 0, MK_USD_SUBLAYERS);
    open->is_entered = true;
    for (uint32_t i = 0; added && i < mk_usd_list_count(links); i++) {
        const mk_usd_link *link = mk_usd_is(&links->items[i], MK_USD_LINK) ? links->items[i].link : NULL;
        const mk_usd_layer *below = NULL;
        added = (!link || mk_usd_require_layer(files, at.layer, link->asset, &below)) &&
                (!below || add_sublayers(files, stack,
                                         (mk_usd_sublayer){below, mk_usd_follow_link(job, at, link, below)},
                                         depth + 1));
    }
    open->is_entered = false;
    return added;
}

const mk_usd_stack *mk_usd_stack_of(mk_usd_files *files, const mk_usd_layer *root)
{
    mk_usd_stack *stack = &((open_layer *)root)->stack;
    return stack->count > 0 || add_sublayers(files, stack, (mk_usd_sublayer){root, {0, 1}}, 0) ? stack : NULL;
}

static uint32_t unpack_image(mk_usd_files *files, mk_scene *scene, const mk_usd_package *package,
                             const char *reference)
{
    mk_job *job = files->loader->job;
    uint32_t entry = mk_names_value(&package->names, 0, reference), image = MK_NONE;
    if (entry == MK_NONE)
        return mk_load_image(job, files->request, scene, reference);
    mk_usd_range range = package->ranges[entry];
    mk_pool pool = mk_pool_make(job);
    char *bytes = mk_usd_spend(files->loader, (double)range.size)
                      ? MK_NEW_RAW(job, &pool, char, (size_t)range.size)
                      : NULL;
    if (bytes && mk_ranged_file_read(job, range.file, range.start, bytes, (size_t)range.size))
        image =
            mk_scene_push_image(job, scene, mk_path_name(reference), (mk_bytes){bytes, (size_t)range.size});
    mk_pool_free(&pool);
    return image;
}

uint32_t mk_usd_load_image(mk_usd_files *files, mk_scene *scene, mk_usd_datum asset)
{
    const mk_usd_package *package = asset.layer->package;
    const char *reference = reference_to(files, asset.layer, mk_usd_text(asset.value));
    uint32_t entry = remember(files, IMAGE, package ? path_in_package(files, package, reference) : reference);
    if (entry == MK_NONE)
        return MK_NONE;
    uint32_t *image = &files->known.entries[entry].value;
    if (*image == MK_NONE)
        *image = package ? unpack_image(files, scene, package, reference)
                         : mk_load_image(files->loader->job, files->request, scene, reference);
    return *image;
}
