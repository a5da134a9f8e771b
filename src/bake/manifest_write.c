// The manifest is laid out by hand, so that a vector or a track stays on one line.
#include "bake/manifest.h"

#include "bake/kinds/kind.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct writer {
    mk_buffer text;
    const char *prefix;
} writer;

static void put(writer *out, const char *text)
{
    mk_append_text(&out->text, text);
}

static void put_string(writer *out, const char *before, const char *text)
{
    put(out, before);
    const char *valid = mk_name_copy(out->text.job, out->text.pool, text);
    json_t *string = valid ? json_string(valid) : NULL;
    if (!mk_json_append(&out->text, string, JSON_ENCODE_ANY))
        out->text.failed = true;
    json_decref(string);
}

static void put_path(writer *out, const char *before, const char *name)
{
    put_string(out, before, mk_format(out->text.job, out->text.pool, "%s%s", out->prefix, name));
}

static void put_whole(writer *out, const char *before, uint64_t value)
{
    put(out, before);
    mk_append_unsigned(&out->text, value);
}

static void put_flag(writer *out, const char *before, bool value)
{
    put(out, before);
    put(out, value ? "true" : "false");
}

// With the fewest digits that read back exactly.
static void put_double(writer *out, const char *before, double value)
{
    char text[40] = "";
    for (int digits = 15; digits <= 17; digits++) {
        double back = 0;
        int length = mk_print(text, sizeof text, "%.*g", digits, value);
        if (mk_parse_double(text, text + length, &back) && back == value)
            break;
    }
    put(out, before);
    put(out, text);
}

// JSON has no infinity, and some readers take a number with no point or exponent for a 64-bit integer.
static void put_float(writer *out, const char *before, float value)
{
    if (!isfinite(value)) {
        out->text.failed = true;
        (void)mk_bad_input(out->text.job, "the model is too large, or moves too far, for 32-bit floats");
    } else if (fabsf(value) >= 1e18f) {
        put_double(out, before, value);
    } else {
        put(out, before);
        mk_append_float(&out->text, value == 0 ? 0 : value);
    }
}

// An error is a bound, so it is rounded up.
static void put_error(writer *out, const char *before, double value)
{
    float rounded = (float)value;
    put_float(out, before, value > 0 ? nextafterf(nextafterf(rounded, FLT_MAX), FLT_MAX) : 0);
}

static void put_components(writer *out, const char *before, mk_vec3 v)
{
    put_float(out, before, v.x);
    put_float(out, ", ", v.y);
    put_float(out, ", ", v.z);
}

static void put_vec3(writer *out, const char *before, mk_vec3 v)
{
    put(out, before);
    put_components(out, "[", v);
    put(out, "]");
}

static void put_strings(writer *out, const char *before, const char *const *strings, uint32_t count)
{
    put(out, before);
    put(out, "[");
    for (uint32_t i = 0; i < count; i++)
        put_string(out, i ? ", " : "", strings[i]);
    put(out, "]");
}

static void put_head(writer *out, const mk_manifest *manifest)
{
    const char *required[2 + MK_EFFECT_PARTS];
    uint32_t count = 0;
    if (manifest->kind->required_word)
        required[count++] = manifest->kind->required_word;
    if (manifest->root_motion)
        required[count++] = "root-motion";
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++)
        if (manifest->effects.parts[part].lists > 0)
            required[count++] = mk_effect_names[part].name;
    put_whole(out, "{\n  \"format\": \"meshkiln-bake\", \"version\": ", MK_FORMAT_VERSION);
    put_strings(out, ", \"requires\": ", required, count);
    put_string(out, ", \"mode\": ", mk_mode_name(mk_manifest_mode(manifest)));
    put_string(out, ", \"target\": ", mk_target_name(manifest->target));

    const mk_affine *m = &manifest->from_gltf;
    put_vec3(out, ",\n  \"space\": {\"from_gltf\": [", mk_v3(m->x.x, m->y.x, m->z.x));
    put_vec3(out, ", ", mk_v3(m->x.y, m->y.y, m->z.y));
    put_vec3(out, ", ", mk_v3(m->x.z, m->y.z, m->z.z));
    put_flag(out, "], \"flip_v\": ", manifest->flip_v);

    put(out, "},\n  \"source\": {\n    \"files\": [");
    for (uint32_t i = 0; i < manifest->source_count; i++) {
        const mk_source_file *file = &manifest->sources[i];
        put_string(out, i ? ",\n      {\"path\": " : "{\"path\": ",
                   mk_path_to_text(out->text.job, out->text.pool, file->path));
        mk_appendf(&out->text, ", \"size\": %" PRIu64 ", \"crc32\": \"%08" PRIx32 "\"}", file->size,
                   file->crc32);
    }
    put(out, "],\n    \"options\": ");
    put(out, manifest->source_options ? manifest->source_options : "{}");
    put(out, "\n  }");
}

static void put_bones(writer *out, const mk_manifest_bones *bones)
{
    put_whole(out, ",\n  \"bones\": {\n    \"count\": ", bones->count);
    put_whole(out, ", \"texels\": ", bones->texels);
    put_whole(out, ", \"width\": ", bones->width);
    put_whole(out, ", \"rows_per_frame\": ", bones->rows_per_frame);
    put_vec3(out, ",\n    \"translation_scale\": ", bones->translation_scale);
    put_vec3(out, ", \"translation_bias\": ", bones->translation_bias);
    put_float(out, ",\n    \"stretch_scale\": ", bones->stretch_scale);
    put_whole(out, ", \"skin_width\": ", bones->skin_width);
    put_whole(out, ", \"point_texels\": ", bones->point_texels);
    put_vec3(out, ",\n    \"point_scale\": ", bones->point_scale);
    put_vec3(out, ", \"point_bias\": ", bones->point_bias);
    put_flag(out, ",\n    \"normals\": ", bones->normals);
    put_flag(out, ", \"tangents\": ", bones->tangents);
    put_whole(out, ", \"influences\": ", bones->influences);
    put_whole(out, ", \"inline_influences\": ", bones->inline_influences);
    put_whole(out, ", \"index_bits\": ", bones->index_bits);
    put_whole(out, ",\n    \"residue_slots\": ", bones->residue_slots);
    if (bones->misfit > 0)
        put_float(out, ", \"misfit\": ", bones->misfit);
    put(out, "\n  }");
}

static void put_effect_part(writer *out, const mk_effects_layout *effects, mk_effect_part part)
{
    const mk_part_layout *own = &effects->parts[part];
    const char *before = "\n      ";
    put_string(out, ",\n    ", mk_effect_names[part].name);
    put(out, ": {");
    if (part < MK_EFFECT_COLOR) {
        put_whole(out, "\"runs\": ", own->lists);
        put_whole(out, ", \"slots\": ", own->slots);
        before = ",\n      ";
    }
    if (part == MK_EFFECT_REMESH)
        put_whole(out, ", \"index_texels\": ", effects->index_texels);
    if (part == MK_EFFECT_SPRITE)
        put_flag(out, ", \"cards\": ", effects->cards);
    for (mk_effect_field field = 0; field < MK_EFFECT_FIELDS; field++) {
        if (!mk_effect_names[part].fields[field])
            continue;
        put_string(out, before, mk_effect_names[part].fields[field]);
        put_whole(out, ": {\"texels\": ", own->fields[field].texels);
        put_vec3(out, ", \"scale\": ", own->fields[field].scale);
        put_vec3(out, ", \"bias\": ", own->fields[field].bias);
        put(out, "}");
        before = ",\n      ";
    }
    put(out, "}");
}

static void put_effects(writer *out, const mk_effects_layout *effects)
{
    put_whole(out, ",\n  \"effects\": {\n    \"width\": ", effects->width);
    put_whole(out, ", \"rows_per_page\": ", effects->rows_per_page);
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++)
        if (effects->parts[part].lists > 0)
            put_effect_part(out, effects, part);
    put(out, "\n  }");
}

static void put_textures(writer *out, const mk_manifest *manifest)
{
    const char *before = "\n    ";
    put(out, ",\n  \"textures\": {");
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++) {
        const mk_manifest_texture *texture = &manifest->textures[kind];
        if (!texture->page_count)
            continue;
        put_string(out, before, mk_texture_name(kind));
        put_string(out, ": {\"precision\": ", mk_precision_name(texture->precision));
        put_vec3(out, ", \"scale\": ", texture->scale);
        put_vec3(out, ", \"bias\": ", texture->bias);
        put(out, ",\n      \"pages\": [");
        for (uint32_t page = 0; page < texture->page_count; page++) {
            put_path(out, page ? ", [" : "[", texture->pages[page].files[0]);
            if (texture->precision == MK_PRECISION_SPLIT16)
                put_path(out, ", ", texture->pages[page].files[1]);
            put(out, "]");
        }
        put(out, "]}");
        before = ",\n    ";
    }
    put(out, "\n  }");
}

static void put_track(writer *out, const char *before, const mk_transform *track, uint32_t count)
{
    bool turns = false, scales = false;
    put(out, before);
    for (uint32_t i = 0; i < count; i++) {
        put_components(out, i ? ", " : "{\"translation\": [", track[i].translation);
        mk_quat q = track[i].rotation;
        turns |= q.x != 0 || q.y != 0 || q.z != 0;
        scales |= !mk_equal(track[i].scale, mk_v3(1, 1, 1));
    }
    for (uint32_t i = 0; turns && i < count; i++) {
        mk_quat q = track[i].rotation;
        put_components(out, i ? ", " : "], \"rotation\": [", mk_v3(q.x, q.y, q.z));
        put_float(out, ", ", q.w);
    }
    for (uint32_t i = 0; scales && i < count; i++)
        put_components(out, i ? ", " : "], \"scale\": [", track[i].scale);
    put(out, "]}");
}

static void put_clip(writer *out, const mk_manifest *manifest, const mk_manifest_clip *clip)
{
    put_string(out, "\n    {\"name\": ", clip->name);
    put_whole(out, ", \"first_frame\": ", clip->first_frame);
    put_whole(out, ", \"frame_count\": ", clip->frame_count);
    put_double(out, ", \"start\": ", clip->start);
    put_double(out, ", \"duration\": ", clip->duration);
    put_flag(out, ",\n     \"loop\": ", clip->loop);
    if (clip->source_clip != MK_NONE)
        put_whole(out, ", \"source_clip\": ", clip->source_clip);
    put(out, ", \"steps\": [");
    for (uint32_t i = 0; i < clip->step_count; i++) {
        put_whole(out, i ? ", {\"frame\": " : "{\"frame\": ", clip->steps[i].frame);
        put_double(out, ", \"time\": ", clip->steps[i].time);
        put(out, "}");
    }
    put_vec3(out, "],\n     \"bounds\": {\"min\": ", clip->bounds.min);
    put_vec3(out, ", \"max\": ", clip->bounds.max);
    put(out, "}");
    if (clip->max_error >= 0)
        put_error(out, ",\n     \"max_error\": ", clip->max_error);
    if (clip->normal_error >= 0)
        put_error(out, ", \"normal_error\": ", clip->normal_error);
    if (manifest->root_motion)
        put_track(out, ",\n     \"root_motion\": ", clip->root_motion, clip->frame_count);
    for (size_t i = 0; i < manifest->socket_count; i++)
        put_track(out, i ? ",\n       " : ",\n     \"sockets\": [", clip->sockets + i * clip->frame_count,
                  clip->frame_count);
    put(out, manifest->socket_count ? "]}" : "}");
}

static void put_lods(writer *out, const char *before, const mk_manifest_lod *lods, uint32_t count)
{
    put(out, before);
    put(out, "[");
    for (uint32_t i = 0; i < count; i++) {
        put_path(out, i ? ", {\"mesh\": " : "{\"mesh\": ", lods[i].mesh);
        put_whole(out, ", \"triangles\": ", lods[i].triangles);
        put_error(out, ", \"error\": ", lods[i].error);
        put(out, "}");
    }
    put(out, "]");
}

static void put_parts(writer *out, const mk_manifest *manifest)
{
    put(out, ",\n  \"parts\": [");
    for (uint32_t i = 0; i < manifest->part_count; i++) {
        const mk_manifest_part *part = &manifest->parts[i];
        put_string(out, i ? ",\n    {\"name\": " : "\n    {\"name\": ", part->name);
        put(out, ", \"slots\": [");
        for (uint32_t run = 0; run < part->run_count; run++)
            mk_appendf(&out->text, "%s[%u, %u]", run ? ", " : "", part->runs[run].first,
                       part->runs[run].count);
        put(out, "]}");
    }
    put(out, "\n  ]");
}

static void put_variants(writer *out, const mk_manifest *manifest)
{
    put(out, ",\n  \"variants\": [");
    for (uint32_t i = 0; i < manifest->variant_count; i++) {
        const mk_manifest_variant *variant = &manifest->variants[i];
        put_string(out, i ? ",\n    {\"name\": " : "\n    {\"name\": ", variant->name);
        put_path(out, ", \"mesh\": ", variant->mesh);
        put(out, ", \"parts\": [");
        for (uint32_t part = 0; part < variant->part_count; part++)
            put_whole(out, part ? ", " : "", variant->parts[part]);
        put_lods(out, "], \"lods\": ", variant->lods, variant->lod_count);
        put(out, "}");
    }
    put(out, "\n  ]");
}

bool mk_manifest_write(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const char *prefix,
                       mk_bytes *text)
{
    writer out = {mk_buffer_make(job, pool), prefix};
    put_head(&out, manifest);
    put_path(&out, ",\n  \"mesh\": ", manifest->mesh);
    put_whole(&out, ", \"lookup_uv\": ", manifest->lookup_uv);
    put_whole(&out, ",\n  \"slots\": ", manifest->slots);
    put_whole(&out, ", \"width\": ", manifest->width);
    put_whole(&out, ", \"rows_per_frame\": ", manifest->rows_per_frame);
    put_whole(&out, ", \"frames_per_page\": ", manifest->frames_per_page);
    if (manifest->bones.count > 0)
        put_bones(&out, &manifest->bones);
    if (mk_has_effects(&manifest->effects))
        put_effects(&out, &manifest->effects);
    put_textures(&out, manifest);
    if (manifest->socket_count)
        put_strings(&out, ",\n  \"sockets\": ", manifest->sockets, manifest->socket_count);
    if (manifest->tinted)
        put_strings(&out, ",\n  \"tinted\": ", manifest->tinted, manifest->tinted_count);
    put(&out, ",\n  \"clips\": [");
    for (uint32_t i = 0; i < manifest->clip_count; i++) {
        put(&out, i ? "," : "");
        put_clip(&out, manifest, &manifest->clips[i]);
    }
    put(&out, "\n  ]");
    if (manifest->lod_count)
        put_lods(&out, ",\n  \"lods\": ", manifest->lods, manifest->lod_count);
    if (manifest->part_count)
        put_parts(&out, manifest);
    if (manifest->variant_count)
        put_variants(&out, manifest);
    if (manifest->error_budget > 0)
        put_double(&out, ",\n  \"error_budget\": ", manifest->error_budget);
    put_whole(&out, ",\n  \"texture_bytes\": ", manifest->texture_bytes);
    put_strings(&out, ",\n  \"files\": ", manifest->files, manifest->file_count);
    put(&out, "\n}\n");
    *text = mk_buffer_bytes(&out.text);
    return !out.text.failed && !mk_job_failed(job);
}
