#include "bake/manifest.h"

#include "bake/kinds/none/none.h"
#include "bake/manifest_fields.h"
#include "base/text.h"
#include "options/targets.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FRAMES = 1 << 30,
};

#define AT(object, key) mk_field_member(object, key)

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool has_our_format(const json_t *root)
{
    return is_text(json_object_get(root, "format"), "meshkiln-bake");
}

static const mk_bake_kind *kind_that_requires(const char *word)
{
    for (const mk_bake_kind *const *kind = mk_bake_kinds; *kind; kind++)
        if ((*kind)->required_word && strcmp((*kind)->required_word, word) == 0)
            return *kind;
    return NULL;
}

static bool read_kind(const mk_field *root, mk_manifest *manifest)
{
    mk_field words = AT(root, "requires"), mode = AT(root, "mode");
    manifest->kind = mk_bake_kinds[0];
    for (uint32_t i = 0, count = mk_field_length(&words); i < count; i++) {
        const char *word = mk_field_text(mk_field_item(&words, i));
        const mk_bake_kind *named = kind_that_requires(word);
        if (strcmp(word, "root-motion") == 0)
            manifest->root_motion = true;
        else if (mk_effect_part_named(word) < MK_EFFECT_PARTS)
            manifest->effects.parts[mk_effect_part_named(word)].lists = 1;
        else if (!named)
            return mk_fail(root->job, MK_ERROR_UNSUPPORTED,
                           "the bake requires '%.200s', which this meshkiln does not know; update it", word);
        else if (!mk_is_foreign(manifest->kind))
            manifest->kind = named;
    }
    const char *wanted = mk_mode_name(mk_manifest_mode(manifest));
    if (mk_is_foreign(manifest->kind) && mk_lists_before(&manifest->effects, MK_EFFECT_PARTS) > 0)
        return mk_field_fail(&words, "cannot have effects in another tool's layout");
    return is_text(mode.value, wanted) ||
           mk_field_fail(&mode, "must be \"%s\", to agree with \"requires\"", wanted);
}

// Before anything else, as a newer manifest may differ in any other way.
static bool read_version(const mk_field *root, mk_manifest *manifest)
{
    if (!has_our_format(root->value))
        return mk_bad_input(root->job, "not a bake's manifest: \"format\" is not \"meshkiln-bake\"");
    uint32_t version = mk_field_whole(AT(root, "version"), 1, UINT32_MAX);
    if (version > MK_FORMAT_VERSION)
        return mk_fail(
            root->job, MK_ERROR_UNSUPPORTED,
            "the bake is of format version %u, and this meshkiln reads up to version %d; update it", version,
            MK_FORMAT_VERSION);
    if (!read_kind(root, manifest))
        return false;
    // A target that we do not know changes nothing: `space` says all that decoding needs.
    for (mk_target target = 0; target < (mk_target)MK_TARGET_COUNT; target++)
        if (is_text(AT(root, "target").value, mk_target_name(target)))
            manifest->target = target;
    return !mk_job_failed(root->job);
}

static void read_space(mk_field space, mk_manifest *manifest)
{
    mk_field rows = AT(&space, "from_gltf");
    if (mk_field_length(&rows) != 3)
        mk_field_fail(&rows, "must have 3 rows");
    mk_vec3 a = mk_field_vec3(mk_field_item(&rows, 0));
    mk_vec3 b = mk_field_vec3(mk_field_item(&rows, 1));
    mk_vec3 c = mk_field_vec3(mk_field_item(&rows, 2));
    manifest->from_gltf = (mk_affine){{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {0, 0, 0}};
    float square = mk_dot(a, a);
    float skew = fabsf(mk_dot(a, b)) + fabsf(mk_dot(b, c)) + fabsf(mk_dot(c, a)) +
                 fabsf(mk_dot(b, b) - square) + fabsf(mk_dot(c, c) - square);
    if (!(square > 1e-12f && square < 1e12f && skew <= 1e-5f * square))
        mk_field_fail(&rows, "may only turn, mirror and scale evenly");
    manifest->flip_v = mk_field_flag(AT(&space, "flip_v"));
}

static void read_source(mk_field source, mk_manifest *manifest)
{
    if (!source.value)
        return;
    mk_field files = AT(&source, "files"), options = AT(&source, "options");
    mk_source_file *sources = mk_field_items(&files, sizeof *sources, &manifest->source_count);
    for (uint32_t i = 0; i < manifest->source_count; i++) {
        mk_field file = mk_field_item(&files, i), crc = AT(&file, "crc32");
        sources[i].path = mk_path_from_text(source.job, source.pool, mk_field_text(AT(&file, "path")));
        sources[i].size = mk_field_size(AT(&file, "size"));
        const char *digits = mk_field_text(crc);
        if (strlen(digits) != 8 || strspn(digits, "0123456789abcdefABCDEF") != 8)
            mk_field_fail(&crc, "must be 8 hexadecimal digits");
        sources[i].crc32 = (uint32_t)strtoul(digits, NULL, 16);
    }
    manifest->sources = sources;
    mk_buffer text = mk_buffer_make(source.job, source.pool);
    if (!json_is_object(options.value))
        mk_field_fail(&options, "must be an object");
    else if (mk_json_append(&text, options.value, 0))
        manifest->source_options = mk_buffer_text(&text);
}

static mk_texture_needs read_layout(const mk_field *root, mk_manifest *manifest)
{
    manifest->mesh = mk_field_path(AT(root, "mesh"));
    manifest->lookup_uv = mk_field_whole(AT(root, "lookup_uv"), 0, 7);
    mk_read_effects_layout(AT(root, "effects"), &manifest->effects);
    uint32_t others = mk_effect_slots(&manifest->effects);
    manifest->slots = mk_field_whole(AT(root, "slots"), others == 0, INT32_MAX - others);
    if (manifest->slots == 0)
        manifest->kind = &mk_no_slots_kind;
    mk_texture_needs needs = manifest->kind->read(root, manifest);
    needs.required[MK_BAKED_EFFECTS] = mk_has_effects(&manifest->effects);
    uint32_t entries = needs.slots;
    manifest->width = mk_field_whole(AT(root, "width"), entries > 0, MK_MOST_SIDE);
    uint32_t rows = entries ? (entries - 1) / manifest->width + 1 : 0;
    manifest->rows_per_frame = mk_field_whole(AT(root, "rows_per_frame"), rows, MK_MOST_SIDE);
    manifest->frames_per_page = mk_field_whole(AT(root, "frames_per_page"), 1, MOST_FRAMES);
    manifest->texture_bytes = mk_field_size(AT(root, "texture_bytes"));
    if (AT(root, "error_budget").value)
        manifest->error_budget = mk_field_number(AT(root, "error_budget"), 0);
    return needs;
}

static void read_texture(mk_field field, uint32_t least_pages, mk_manifest_texture *texture)
{
    mk_field precision = AT(&field, "precision"), pages = AT(&field, "pages");
    for (mk_precision known = MK_PRECISION_HALF; known <= MK_PRECISION_8BIT; known++)
        if (is_text(precision.value, mk_precision_name(known)))
            texture->precision = known;
    if (!texture->precision)
        mk_field_fail(&precision, "must be \"half\", \"float\", \"split16\" or \"8bit\"");
    texture->scale = mk_field_vec3(AT(&field, "scale"));
    texture->bias = mk_field_vec3(AT(&field, "bias"));
    texture->pages = mk_field_items(&pages, sizeof(mk_page), &texture->page_count);
    if (texture->page_count < least_pages)
        mk_field_fail(&pages, "has %u pages, and the clips need %u", texture->page_count, least_pages);
    uint32_t images = texture->precision == MK_PRECISION_SPLIT16 ? 2 : 1;
    for (uint32_t i = 0; i < texture->page_count; i++) {
        mk_field page = mk_field_item(&pages, i);
        if (mk_field_length(&page) != images)
            mk_field_fail(&page, "must name %s", images == 2 ? "two images" : "one image");
        for (uint32_t image = 0; image < images; image++)
            texture->pages[i].files[image] = mk_field_path(mk_field_item(&page, image));
    }
}

static void read_textures(mk_field textures, const mk_texture_needs *needs, mk_manifest *manifest)
{
    uint32_t pages = 1;
    for (uint32_t i = 0; i < manifest->clip_count && !mk_job_failed(textures.job); i++) {
        uint32_t last = manifest->clips[i].first_frame + manifest->clips[i].frame_count - 1;
        pages = MK_MAX(pages, last / manifest->frames_per_page + 1);
    }
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++) {
        mk_field field = AT(&textures, mk_texture_name(kind));
        if (needs->required[kind] || (needs->any_channel && kind < MK_BAKED_CHANNELS && field.value))
            read_texture(field, kind >= MK_BAKED_SKIN ? 1 : pages, &manifest->textures[kind]);
        if (needs->required[kind] && kind >= MK_BAKED_SKIN &&
            manifest->textures[kind].precision != MK_PRECISION_8BIT)
            mk_field_fail(&field, "must be \"8bit\"");
    }
}

// False if the list is absent or not of that length.
static bool has_numbers(const mk_field *list, uint64_t count, bool needed)
{
    if (!list->value && !needed)
        return false;
    return mk_field_length(list) == count || mk_field_fail(list, "must hold %.0f numbers", (double)count);
}

static mk_vec3 vec3_in(const mk_field *list, size_t first)
{
    float values[3];
    for (size_t i = 0; i < 3; i++)
        values[i] = mk_field_float(mk_field_item(list, first + i));
    return mk_v3(values[0], values[1], values[2]);
}

typedef MK_ARRAY(mk_transform) transforms;

// Appends, so that memory is spent only on numbers that are there.
static void read_track(mk_field field, uint32_t frames, transforms *track)
{
    mk_field moves = AT(&field, "translation"), turns = AT(&field, "rotation"), scales = AT(&field, "scale");
    if (!has_numbers(&moves, 3ULL * frames, true) || !MK_RESERVE(field.job, field.pool, track, frames))
        return;
    bool has_turns = has_numbers(&turns, 4ULL * frames, false);
    bool has_scales = has_numbers(&scales, 3ULL * frames, false);
    for (size_t i = 0; i < frames; i++) {
        mk_transform frame = mk_transform_identity();
        frame.translation = vec3_in(&moves, 3 * i);
        if (has_turns) {
            mk_vec3 v = vec3_in(&turns, 4 * i);
            float w = mk_field_float(mk_field_item(&turns, 4 * i + 3));
            frame.rotation = mk_quat_normalise((mk_quat){v.x, v.y, v.z, w});
        }
        if (has_scales)
            frame.scale = vec3_in(&scales, 3 * i);
        track->items[track->count++] = frame;
    }
}

static void read_tracks(const mk_field *field, const mk_manifest *manifest, mk_manifest_clip *clip)
{
    transforms root = {0}, sockets = {0};
    if (manifest->root_motion)
        read_track(AT(field, "root_motion"), clip->frame_count, &root);
    mk_field list = AT(field, "sockets");
    if (manifest->socket_count && mk_field_length(&list) != manifest->socket_count)
        mk_field_fail(&list, "must hold a track for each of the %u sockets", manifest->socket_count);
    for (uint32_t i = 0; i < manifest->socket_count && !mk_job_failed(field->job); i++)
        read_track(mk_field_item(&list, i), clip->frame_count, &sockets);
    clip->root_motion = root.items;
    clip->sockets = sockets.items;
}

static void read_steps(mk_field list, mk_manifest_clip *clip)
{
    mk_step *steps = mk_field_items(&list, sizeof *steps, &clip->step_count);
    for (uint32_t i = 0; i < clip->step_count; i++) {
        mk_field step = mk_field_item(&list, i);
        steps[i].frame = mk_field_whole(AT(&step, "frame"), 0, MOST_FRAMES);
        steps[i].time = mk_field_number(AT(&step, "time"), 0);
        if (steps[i].frame + 1 >= clip->frame_count || (i && steps[i].frame <= steps[i - 1].frame))
            mk_field_fail(&step, "must be on a later frame than the step before, and not on the last frame");
    }
    clip->steps = steps;
}

static double optional_error(mk_field field)
{
    return field.value ? mk_field_number(field, 0) : -1;
}

static void read_clip(mk_field field, const mk_manifest *manifest, mk_manifest_clip *clip)
{
    mk_field bounds = AT(&field, "bounds"), source = AT(&field, "source_clip");
    clip->name = mk_field_text(AT(&field, "name"));
    clip->first_frame = mk_field_whole(AT(&field, "first_frame"), 0, MOST_FRAMES);
    clip->frame_count = mk_field_whole(AT(&field, "frame_count"), 1, MOST_FRAMES);
    clip->start = mk_field_number(AT(&field, "start"), -FLT_MAX);
    clip->duration = mk_field_number(AT(&field, "duration"), 0);
    clip->loop = mk_field_flag(AT(&field, "loop"));
    clip->bounds.min = mk_field_vec3(AT(&bounds, "min"));
    clip->bounds.max = mk_field_vec3(AT(&bounds, "max"));
    clip->max_error = optional_error(AT(&field, "max_error"));
    clip->normal_error = optional_error(AT(&field, "normal_error"));
    clip->source_clip = source.value ? mk_field_whole(source, 0, INT32_MAX) : MK_NONE;
    read_steps(AT(&field, "steps"), clip);
    read_tracks(&field, manifest, clip);
}

static const char *const *read_strings(mk_field list, const char *(*read)(mk_field), uint32_t *count)
{
    const char **strings = list.value ? (const char **)mk_field_items(&list, sizeof *strings, count) : NULL;
    for (uint32_t i = 0; strings && i < *count; i++)
        strings[i] = read(mk_field_item(&list, i));
    return strings;
}

static const mk_manifest_lod *read_lods(mk_field list, uint32_t *count)
{
    mk_manifest_lod *lods = list.value ? mk_field_items(&list, sizeof *lods, count) : NULL;
    for (uint32_t i = 0; lods && i < *count; i++) {
        mk_field lod = mk_field_item(&list, i);
        lods[i].mesh = mk_field_path(AT(&lod, "mesh"));
        lods[i].triangles = mk_field_whole(AT(&lod, "triangles"), 0, UINT32_MAX);
        lods[i].error = mk_field_number(AT(&lod, "error"), 0);
    }
    return lods;
}

static void read_parts(mk_field list, mk_manifest *manifest)
{
    mk_manifest_part *parts = list.value ? mk_field_items(&list, sizeof *parts, &manifest->part_count) : NULL;
    for (uint32_t i = 0; parts && i < manifest->part_count; i++) {
        mk_field part = mk_field_item(&list, i), slots = AT(&part, "slots");
        parts[i].name = mk_field_text(AT(&part, "name"));
        mk_slot_run *runs = mk_field_items(&slots, sizeof *runs, &parts[i].run_count);
        for (uint32_t r = 0; r < parts[i].run_count; r++) {
            mk_field run = mk_field_item(&slots, r);
            runs[r].first = mk_field_whole(mk_field_item(&run, 0), 0, manifest->slots);
            runs[r].count = mk_field_whole(mk_field_item(&run, 1), 0, manifest->slots - runs[r].first);
        }
        parts[i].runs = runs;
    }
    manifest->parts = parts;
}

static void read_variants(mk_field list, mk_manifest *manifest)
{
    mk_manifest_variant *variants =
        list.value ? mk_field_items(&list, sizeof *variants, &manifest->variant_count) : NULL;
    for (uint32_t i = 0; variants && i < manifest->variant_count; i++) {
        mk_field variant = mk_field_item(&list, i), indices = AT(&variant, "parts");
        variants[i].name = mk_field_text(AT(&variant, "name"));
        variants[i].mesh = mk_field_path(AT(&variant, "mesh"));
        variants[i].lods = read_lods(AT(&variant, "lods"), &variants[i].lod_count);
        uint32_t *parts = mk_field_items(&indices, sizeof *parts, &variants[i].part_count);
        for (uint32_t p = 0; p < variants[i].part_count; p++) {
            mk_field index = mk_field_item(&indices, p);
            parts[p] = mk_field_whole(index, 0, UINT32_MAX);
            if (parts[p] >= manifest->part_count)
                mk_field_fail(&index, "is not one of the %u parts", manifest->part_count);
        }
        variants[i].parts = parts;
    }
    manifest->variants = variants;
}

static void read_body(const mk_field *root, mk_manifest *manifest)
{
    read_space(AT(root, "space"), manifest);
    read_source(AT(root, "source"), manifest);
    mk_texture_needs needs = read_layout(root, manifest);
    manifest->sockets = read_strings(AT(root, "sockets"), mk_field_text, &manifest->socket_count);
    manifest->tinted = read_strings(AT(root, "tinted"), mk_field_text, &manifest->tinted_count);
    mk_field clips = AT(root, "clips");
    manifest->clips = mk_field_items(&clips, sizeof(mk_manifest_clip), &manifest->clip_count);
    if (!manifest->clip_count)
        mk_field_fail(&clips, "must hold at least one clip");
    for (uint32_t i = 0; i < manifest->clip_count && !mk_job_failed(root->job); i++)
        read_clip(mk_field_item(&clips, i), manifest, &manifest->clips[i]);
    read_textures(AT(root, "textures"), &needs, manifest);
    manifest->lods = read_lods(AT(root, "lods"), &manifest->lod_count);
    read_parts(AT(root, "parts"), manifest);
    read_variants(AT(root, "variants"), manifest);
    manifest->files = read_strings(AT(root, "files"), mk_field_path, &manifest->file_count);
}

bool mk_manifest_read(mk_job *job, mk_pool *pool, mk_bytes text, mk_manifest *manifest)
{
    *manifest = (mk_manifest){0};
    json_t *json = mk_json_parse(job, text);
    mk_field root = {.job = job, .pool = pool, .value = json};
    if (json && read_version(&root, manifest))
        read_body(&root, manifest);
    json_decref(json);
    return !mk_job_failed(job);
}

typedef MK_ARRAY(const char *) names;

// Anything but a plain file name is passed over: it cannot be ours.
static bool claim(mk_job *job, mk_pool *pool, const json_t *value, names *files)
{
    const char *name = json_string_value(value);
    if (!name || strpbrk(name, "/\\") || strspn(name, ".") == strlen(name))
        return true;
    name = mk_name_copy(job, pool, name);
    return name && MK_PUSH(job, pool, files, name);
}

static bool claim_each(mk_job *job, mk_pool *pool, const json_t *list, names *files)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!claim(job, pool, json_array_get(list, i), files))
            return false;
    return true;
}

static bool claim_all(mk_job *job, mk_pool *pool, const json_t *root, names *files)
{
    const json_t *listed = json_object_get(root, "files");
    if (listed)
        return claim_each(job, pool, listed, files);
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++) {
        const json_t *texture = json_object_get(json_object_get(root, "textures"), mk_texture_name(kind));
        const json_t *pages = json_object_get(texture, "pages");
        for (size_t i = 0; i < json_array_size(pages); i++)
            if (!claim_each(job, pool, json_array_get(pages, i), files))
                return false;
    }
    return claim(job, pool, json_object_get(root, "mesh"), files);
}

bool mk_manifest_owned_files(mk_job *job, mk_pool *pool, mk_bytes text, bool *is_manifest,
                             const char *const **files, uint32_t *count)
{
    names owned = {0};
    json_t *root = mk_json_parse(job, text);
    *is_manifest = has_our_format(root);
    bool done = root ? !*is_manifest || claim_all(job, pool, root, &owned) : mk_job_recover(job);
    json_decref(root);
    *files = owned.items;
    *count = owned.count;
    return done;
}
