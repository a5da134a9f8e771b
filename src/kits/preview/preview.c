// The page is preview/page.html, then blocks of base64, the last of which is JSON that says what the others
// are (see preview/payload.js). Users' text is only ever inside a block, so it cannot become markup.
#include "kits/preview/preview.h"

#include "base/text.h"
#include "format/gltf/gltf.h"
#include "kits/embedded.h"
#include "kits/kit.h"
#include "kits/preview/thin.h"
#include "kits/web/bundle.h"

#include <math.h>
#include <string.h>

enum {
    SLICE_BYTES = 3 * 32 * 1024 // whole groups of base64, and small enough to stay in the cache
};

typedef struct page {
    mk_job *job;
    mk_pool pool;
    const mk_preview *preview;
    const mk_output *bake;
    mk_output *remade; // in memory: what the page holds in another form than the bake's
    mk_shared_images remade_images;
    mk_stream *stream;
    uint64_t size;
    uint32_t block_count;
    mk_buffer pending;  // HTML
    mk_buffer contents; // JSON
} page;

static bool flush(page *p)
{
    bool ok = !p->pending.failed && mk_stream_write(p->job, p->stream, p->size, mk_buffer_bytes(&p->pending));
    p->size += p->pending.size;
    p->pending.size = 0;
    return ok;
}

static bool put_code(page *p)
{
    const mk_template_field fields[] = {
        {"STAGE", mk_embedded_file("preview/stage.html").data, MK_AS_CODE},
        {"STAGE_STYLE", mk_embedded_file("preview/stage.css").data, MK_AS_CODE},
        {"PANEL", mk_embedded_file("preview/panel.html").data, MK_AS_CODE},
        {"PANEL_STYLE", mk_embedded_file("preview/panel.css").data, MK_AS_CODE},
        {"STYLE", mk_embedded_file("preview/style.css").data, MK_AS_CODE},
        {"SCRIPT", mk_bundle(p->job, &p->pool, "preview/main.js"), MK_AS_CODE},
        {0},
    };
    mk_append_template(&p->pending, "preview/page.html", fields);
    return !mk_job_failed(p->job) && flush(p);
}

static bool put_block(page *p, mk_bytes bytes)
{
    mk_append_text(&p->pending, "<script type=\"text/base64\">");
    for (size_t at = 0; at < bytes.size; at += SLICE_BYTES) {
        if (at > 0 && !flush(p))
            return false;
        mk_bytes slice = {(const char *)bytes.data + at, MK_MIN(bytes.size - at, (size_t)SLICE_BYTES)};
        mk_append_base64(&p->pending, slice);
    }
    mk_append_text(&p->pending, "</script>\n");
    p->block_count++;
    return flush(p);
}

static void append_string(mk_buffer *json, const char *text)
{
    mk_append_char(json, '"');
    mk_append_escaped(json, text, MK_AS_STRING);
    mk_append_char(json, '"');
}

static void append_separator(mk_buffer *json)
{
    if (!json->failed && !strchr("{[", json->data[json->size - 1]))
        mk_append_char(json, ',');
}

static void append_key(mk_buffer *json, const char *key)
{
    append_separator(json);
    append_string(json, key);
    mk_append_char(json, ':');
}

// Lists the block under `key` in the object that is open in the contents.
static bool put_named_block(page *p, const char *key, mk_bytes bytes)
{
    append_key(&p->contents, key);
    mk_append_unsigned(&p->contents, p->block_count);
    return put_block(p, bytes);
}

static bool put_manifest(page *p, const char *key, const mk_manifest *manifest)
{
    // The page may be passed around, and where its sources lay is nobody's business.
    mk_manifest shown = *manifest;
    shown.source_count = shown.file_count = 0;
    shown.source_options = NULL;
    mk_bytes text;
    return mk_manifest_write(p->job, &p->pool, &shown, "", &text) && put_named_block(p, key, text);
}

static bool put_file(page *p, const mk_output *from, const char *name)
{
    mk_pool scratch = mk_pool_make(p->job);
    mk_bytes bytes;
    bool ok = mk_output_read(p->job, &scratch, from, name, &bytes) && put_named_block(p, name, bytes);
    mk_pool_free(&scratch);
    return ok;
}

static bool put_mesh(page *p, const char *name)
{
    if (mk_ends_with_ignoring_case(name, ".glb"))
        return put_file(p, p->bake, name);
    for (uint32_t i = 0; i < p->preview->mesh_count; i++) {
        const mk_preview_mesh *mesh = &p->preview->meshes[i];
        const mk_write_request request = {
            .output = p->remade, .name = name, .binary = true, .shared_images = &p->remade_images};
        if (strcmp(mesh->file, name) == 0)
            return mk_write_gltf(p->job, &request, mesh->scene) && put_file(p, p->remade, name);
    }
    return mk_fail(p->job, MK_ERROR_UNSUPPORTED, "the preview cannot show %s", name);
}

static bool put_images(page *p, const mk_shared_images *images)
{
    for (uint32_t i = 0; i < images->files.count; i++)
        if (!put_named_block(p, images->files.items[i].name, images->files.items[i].image->file))
            return false;
    return true;
}

// `layout` is the bake's manifest or the thinned one.
static bool put_files(page *p, const mk_manifest *layout, const mk_output *animated)
{
    uint32_t mesh_count = 0;
    const char **meshes = mk_kit_meshes(p->job, &p->pool, layout, &mesh_count);
    bool ok = meshes != NULL;
    mk_append_text(&p->contents, ",\"files\":{");
    for (uint32_t i = 0; ok && i < mesh_count; i++)
        ok = put_mesh(p, meshes[i]);
    ok = ok && put_images(p, p->preview->images) && put_images(p, &p->remade_images);
    for (int kind = 0; kind < MK_BAKED_KINDS; kind++) {
        const mk_manifest_texture *texture = &layout->textures[kind];
        const mk_output *from = kind >= MK_BAKED_SKIN ? p->bake : animated;
        for (uint32_t i = 0; ok && i < texture->page_count; i++) {
            const char *const *files = texture->pages[i].files;
            ok = put_file(p, from, files[0]) &&
                 (texture->precision != MK_PRECISION_SPLIT16 || put_file(p, from, files[1]));
        }
    }
    mk_append_char(&p->contents, '}');
    return ok;
}

static bool is_animated_page(const mk_manifest *manifest, const char *name)
{
    for (int kind = 0; kind < MK_BAKED_SKIN; kind++) {
        const mk_manifest_texture *texture = &manifest->textures[kind];
        for (uint32_t i = 0; i < texture->page_count; i++) {
            const char *const *files = texture->pages[i].files;
            if (strcmp(files[0], name) == 0 ||
                (texture->precision == MK_PRECISION_SPLIT16 && strcmp(files[1], name) == 0))
                return true;
        }
    }
    return false;
}

// By these a thinned page tells its own textures from another bake's of the same names.
static bool list_page_checksums(page *p)
{
    mk_append_text(&p->contents, ",\"thinned_from\":{");
    for (uint32_t i = 0; i < mk_output_count(p->bake); i++) {
        const char *name = mk_output_name(p->bake, i);
        if (!is_animated_page(p->preview->manifest, name))
            continue;
        mk_checksum sum;
        if (!mk_output_checksum(p->job, p->bake, i, &sum))
            return false;
        append_key(&p->contents, name);
        mk_append_unsigned(&p->contents, sum.crc32);
    }
    mk_append_char(&p->contents, '}');
    return true;
}

static bool put_bake(page *p)
{
    const mk_manifest *manifest = p->preview->manifest;
    const mk_thinning thinning = {manifest, p->bake, p->remade,
                                  mk_thinning_stride(manifest, MK_PREVIEW_TEXTURE_BYTES)};
    mk_appendf(&p->contents, ",\"stride\":%u", thinning.stride);
    if (!put_manifest(p, "manifest", manifest))
        return false;
    if (thinning.stride == 1)
        return put_files(p, manifest, p->bake);
    mk_manifest thinned;
    return list_page_checksums(p) && mk_thin_textures(p->job, &p->pool, &thinning, &thinned) &&
           put_manifest(p, "thinned_manifest", &thinned) && put_files(p, &thinned, p->remade);
}

static bool put_slot_errors(page *p)
{
    const float *errors = p->preview->slot_errors;
    uint32_t count = errors ? p->preview->manifest->slots : 0;
    float largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = fmaxf(largest, errors[i]);
    append_key(&p->contents, "largest_error");
    mk_append_float(&p->contents, largest);

    uint8_t *levels = MK_NEW(p->job, &p->pool, uint8_t, count);
    for (uint32_t i = 0; levels && largest > 0 && i < count; i++)
        levels[i] = (uint8_t)(errors[i] / largest * 255 + 0.5F);
    return levels && (!errors || put_named_block(p, "slot_errors", (mk_bytes){levels, count}));
}

static bool list_nodes(page *p)
{
    const mk_scene *scene = p->preview->source;
    const char **kinds = MK_NEW(p->job, &p->pool, const char *, scene->nodes.count);
    if (!kinds)
        return false;
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        kinds[i] = scene->nodes.items[i].is_bone ? "bone" : "";
    for (uint32_t i = 0; i < scene->skins.count; i++) {
        for (uint32_t joint = 0; joint < scene->skins.items[i].joint_count; joint++)
            kinds[scene->skins.items[i].joints[joint]] = "bone";
    }
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_instance *instance = &scene->instances.items[i];
        kinds[instance->node] = instance->skin == MK_NONE ? "mesh" : "skinned mesh";
    }

    mk_append_text(&p->contents, ",\"nodes\":[");
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const mk_node *node = &scene->nodes.items[i];
        append_separator(&p->contents);
        mk_append_char(&p->contents, '[');
        append_string(&p->contents, node->name);
        mk_appendf(&p->contents, ",%d,\"%s\"]", node->parent == MK_NONE ? -1 : (int)node->parent, kinds[i]);
    }
    mk_append_char(&p->contents, ']');
    return true;
}

static void list_file_sizes(page *p)
{
    mk_append_text(&p->contents, ",\"file_bytes\":{");
    for (uint32_t i = 0; i < mk_output_count(p->bake); i++) {
        append_key(&p->contents, mk_output_name(p->bake, i));
        mk_append_unsigned(&p->contents, mk_output_size(p->bake, i));
    }
    mk_append_char(&p->contents, '}');
}

static bool write_page(page *p, mk_output *output, const char *name)
{
    mk_append_text(&p->contents, "{\"title\":");
    append_string(&p->contents, p->preview->title);
    mk_appendf(&p->contents, ",\"alone\":%s", p->preview->alone ? "true" : "false");
    list_file_sizes(p);
    p->stream = mk_output_open(p->job, output, name);
    if (!p->stream || !put_code(p) || !put_bake(p) || !put_slot_errors(p) || !list_nodes(p))
        return false;
    mk_append_char(&p->contents, '}');
    return !p->contents.failed && put_block(p, mk_buffer_bytes(&p->contents)) &&
           mk_stream_close(p->job, p->stream);
}

bool mk_preview_write(mk_job *job, mk_output *output, const char *name, const mk_preview *preview)
{
    page p = {.job = job, .pool = mk_pool_make(job), .preview = preview, .bake = output};
    p.pending = p.contents = mk_buffer_make(job, &p.pool);
    p.remade_images =
        (mk_shared_images){.pool = &p.pool, .prefix = mk_format(job, &p.pool, "%s.image.", preview->title)};
    p.remade = mk_output_begin(job, NULL, name);
    bool ok = p.remade && p.remade_images.prefix && write_page(&p, output, name);
    mk_shared_images_end(&p.remade_images);
    mk_output_end(p.remade);
    mk_pool_free(&p.pool);
    return ok;
}
