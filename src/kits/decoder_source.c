// States a bake's numbers and samplers between the files of engines/core, which hold all the arithmetic.
// engines/web/shader.js states the same from a manifest at run time; tests/web/shader.test.mjs compares them.
#include "kits/decoder_source.h"

#include "base/number.h"
#include "kits/template.h"

#include <string.h>

typedef struct source {
    mk_buffer text;
    const mk_manifest *manifest;
    const mk_dialect *dialect;
    const char *vector; // "vec" or "float", before the size
} source;

static mk_texture_binding binding_of(const mk_manifest *manifest, mk_texture_kind kind, bool low)
{
    const mk_manifest_texture *texture = &manifest->textures[kind];
    mk_texture_binding binding = {.kind = kind,
                                  .precision = texture->precision,
                                  .file = texture->pages[0].files[low],
                                  .paged = texture->page_count > 1};
    mk_print(binding.name, sizeof binding.name, "%s%s", mk_texture_name(kind), low ? "_low" : "");
    return binding;
}

mk_texture_bindings mk_list_bindings(const mk_manifest *manifest)
{
    mk_texture_bindings bindings = {0};
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++) {
        if (manifest->textures[kind].page_count == 0)
            continue;
        bindings.items[bindings.count++] = binding_of(manifest, kind, false);
        if (manifest->textures[kind].precision == MK_PRECISION_SPLIT16)
            bindings.items[bindings.count++] = binding_of(manifest, kind, true);
    }
    return bindings;
}

static void append_for_binding(mk_buffer *out, const char *pattern, const mk_texture_binding *binding)
{
    const mk_template_field fields[] = {
        {"BINDING", binding->name, MK_AS_CODE}, {"FILE", binding->file, MK_AS_STRING}, {0}};
    mk_append_filled(out, pattern, fields);
}

const char *mk_for_each_binding(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const char *pattern)
{
    mk_buffer out = mk_buffer_make(job, pool);
    mk_texture_bindings bindings = mk_list_bindings(manifest);
    for (uint32_t i = 0; pattern && i < bindings.count; i++) {
        mk_append_text(&out, i ? "\n" : "");
        append_for_binding(&out, pattern, &bindings.items[i]);
    }
    return pattern ? mk_buffer_text(&out) : NULL;
}

// With a point, since GLSL ES takes no integer for a float.
static void append_float(source *out, float value)
{
    char text[MK_FLOAT_TEXT_SIZE];
    mk_float_text(text, value);
    mk_appendf(&out->text, "%s%s", text, strchr(text, '.') ? "" : ".0");
}

static void append_vector(source *out, const float *values, int count)
{
    mk_appendf(&out->text, "%s%d(", out->vector, count);
    for (int i = 0; i < count; i++) {
        append_float(out, values[i]);
        mk_append_text(&out->text, i + 1 < count ? ", " : ")");
    }
}

static void append_vec3(source *out, mk_vec3 value)
{
    append_vector(out, (const float[]){value.x, value.y, value.z}, 3);
}

// HLSL gets macros, as Unreal's code sits in a local struct, which can have no constants.
static void begin_constant(source *out, const char *type, const char *name)
{
    if (out->dialect->hlsl)
        mk_appendf(&out->text, "#define MESHKILN_%s ", name);
    else
        mk_appendf(&out->text, "const %s MESHKILN_%s = ", type, name);
}

static void end_constant(source *out)
{
    mk_append_text(&out->text, out->dialect->hlsl ? "\n" : ";\n");
}

static void declare_bool(source *out, const char *name, bool value)
{
    begin_constant(out, "bool", name);
    mk_append_text(&out->text, value ? "true" : "false");
    end_constant(out);
}

static void declare_int(source *out, const char *name, uint32_t value)
{
    begin_constant(out, "int", name);
    mk_append_unsigned(&out->text, value);
    end_constant(out);
}

static void declare_vec3(source *out, const char *name, mk_vec3 value)
{
    begin_constant(out, "vec3", name);
    append_vec3(out, value);
    end_constant(out);
}

static void declare_constants(source *out)
{
    const mk_manifest *manifest = out->manifest;
    const mk_manifest_bones *bones = &manifest->bones;
    declare_bool(out, "BONE_MODE", bones->count > 0);
    declare_bool(out, "FLIP_V", manifest->flip_v);
    declare_bool(out, "NORMALS", mk_manifest_has(manifest, MK_BAKED_NORMAL));
    declare_bool(out, "TANGENTS", mk_manifest_has(manifest, MK_BAKED_TANGENT));
    declare_int(out, "WIDTH", manifest->width);
    declare_int(out, "ROWS_PER_FRAME", manifest->rows_per_frame);
    declare_int(out, "FRAMES_PER_PAGE", manifest->frames_per_page);
    declare_int(out, "BONE_COUNT", bones->count);
    declare_int(out, "BONE_TEXELS", bones->texels);
    declare_int(out, "BONE_WIDTH", bones->width);
    declare_int(out, "BONE_ROWS_PER_FRAME", bones->rows_per_frame);
    declare_int(out, "SKIN_WIDTH", bones->skin_width);
    declare_int(out, "POINT_TEXELS", bones->point_texels);
    declare_int(out, "RESIDUE_SLOTS", bones->residue_slots);
    declare_int(out, "INFLUENCES", bones->influences);
    declare_int(out, "INLINE_INFLUENCES", bones->inline_influences);
    declare_int(out, "INDEX_BITS", bones->index_bits);
    declare_vec3(out, "TRANSLATION_SCALE", bones->translation_scale);
    declare_vec3(out, "TRANSLATION_BIAS", bones->translation_bias);
    declare_vec3(out, "POINT_SCALE", bones->point_scale);
    declare_vec3(out, "POINT_BIAS", bones->point_bias);
    begin_constant(out, "float", "STRETCH_SCALE");
    append_float(out, bones->stretch_scale);
    end_constant(out);
}

// As PART_FIELD_TEXELS, _SCALE and _BIAS.
static void declare_field(source *out, const char *part, const char *field, const mk_field_layout *layout)
{
    static const char *const keys[] = {"texels", "scale", "bias"};
    char names[3][32];
    for (size_t i = 0; i < 3; i++) {
        mk_print(names[i], sizeof names[i], "%s_%s_%s", part, field, keys[i]);
        for (char *letter = names[i]; *letter; letter++)
            *letter = *letter == '_' ? '_' : (char)(*letter - 'a' + 'A');
    }
    declare_int(out, names[0], layout->texels);
    declare_vec3(out, names[1], layout->scale);
    declare_vec3(out, names[2], layout->bias);
}

static void declare_effects(source *out)
{
    const mk_effects_layout *effects = &out->manifest->effects;
    const mk_part_layout *parts = effects->parts;
    declare_bool(out, "CARDS", effects->cards);
    declare_bool(out, "SLOT_COLORS", parts[MK_EFFECT_COLOR].lists > 0);
    declare_bool(out, "SLOT_VISIBILITY", parts[MK_EFFECT_VISIBILITY].lists > 0);
    declare_int(out, "SLOTS", out->manifest->slots);
    declare_int(out, "EFFECTS_WIDTH", effects->width);
    declare_int(out, "EFFECTS_ROWS_PER_PAGE", effects->rows_per_page);
    declare_int(out, "REMESH_RUNS", parts[MK_EFFECT_REMESH].lists);
    declare_int(out, "REMESH_SLOTS", parts[MK_EFFECT_REMESH].slots);
    declare_int(out, "INDEX_TEXELS", effects->index_texels);
    declare_int(out, "SPRITE_RUNS", parts[MK_EFFECT_SPRITE].lists);
    declare_vec3(out, "CARD_RIGHT", mk_normalise(out->manifest->from_gltf.x));
    declare_vec3(out, "CARD_UP", mk_normalise(out->manifest->from_gltf.y));
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++)
        for (mk_effect_field field = 0; field < MK_EFFECT_FIELDS; field++)
            if (mk_effect_names[part].fields[field])
                declare_field(out, mk_effect_names[part].name, mk_effect_names[part].fields[field],
                              &parts[part].fields[field]);
}

static void append_fetch(source *out, mk_texture_kind kind, bool low)
{
    mk_texture_binding binding = binding_of(out->manifest, kind, low);
    append_for_binding(&out->text, binding.paged ? out->dialect->paged_fetch : out->dialect->fetch, &binding);
}

static void define_texel_function(source *out, mk_texture_kind kind)
{
    const mk_manifest_texture *texture = &out->manifest->textures[kind];
    mk_appendf(&out->text, "\n%s3 meshkiln_%s_texel(%s at)\n{\n", out->vector, mk_texture_name(kind),
               out->dialect->hlsl ? "int3" : "ivec3");
    if (texture->page_count == 0) {
        mk_appendf(&out->text, "    return %s3(0.0, 0.0, 0.0);\n}\n", out->vector);
        return;
    }
    bool split = texture->precision == MK_PRECISION_SPLIT16;
    mk_appendf(&out->text, "    %s3 rgb = %s", out->vector, split ? "meshkiln_split16(" : "");
    append_fetch(out, kind, false);
    if (split) {
        mk_append_text(&out->text, ", ");
        append_fetch(out, kind, true);
        mk_append_char(&out->text, ')');
    }
    mk_append_text(&out->text, ";\n    return meshkiln_value(rgb, ");
    append_vec3(out, texture->scale);
    mk_append_text(&out->text, ", ");
    append_vec3(out, texture->bias);
    mk_append_text(&out->text, ");\n}\n");
}

static const char *clip_function(const source *out)
{
    return out->dialect->clip_function ? out->dialect->clip_function : "meshkiln_clip";
}

static void define_clip_function(source *out)
{
    mk_appendf(&out->text,
               "\n// (first_frame, frame_count, duration, loop) of a clip, by its place in the manifest.\n"
               "%s4 %s(int index)\n{\n",
               out->vector, clip_function(out));
    for (uint32_t i = out->manifest->clip_count; i-- > 0;) {
        const mk_manifest_clip *clip = &out->manifest->clips[i];
        if (i > 0)
            mk_appendf(&out->text, "    if (index == %u)\n    ", i);
        mk_append_text(&out->text, "    return ");
        const float row[] = {(float)clip->first_frame, (float)clip->frame_count, (float)clip->duration,
                             clip->loop ? 1.0f : 0.0f};
        append_vector(out, row, 4);
        mk_append_text(&out->text, ";\n");
    }
    mk_append_text(&out->text, "}\n");
}

static void define_cursor_function(source *out)
{
    mk_appendf(&out->text,
               "\n// The cursor at a time within a clip, its jumps included.\n"
               "%s3 meshkiln_clip_cursor(int index, float clip_time)\n{\n"
               "    %s3 cursor = meshkiln_cursor(%s(index).xyz, clip_time);\n",
               out->vector, out->vector, clip_function(out));
    for (uint32_t i = 0; i < out->manifest->clip_count; i++) {
        const mk_manifest_clip *clip = &out->manifest->clips[i];
        if (clip->step_count == 0)
            continue;
        mk_appendf(&out->text, "    if (index == %u) {\n", i);
        for (uint32_t s = 0; s < clip->step_count; s++) {
            mk_appendf(&out->text, "        cursor = meshkiln_step(cursor, clip_time, %u.0, ",
                       clip->first_frame + clip->steps[s].frame);
            append_float(out, (float)clip->steps[s].time);
            mk_append_text(&out->text, ");\n");
        }
        mk_append_text(&out->text, "    }\n");
    }
    mk_append_text(&out->text, "    return cursor;\n}\n");
}

const char *mk_decoder_source(mk_job *job, mk_pool *pool, const mk_manifest *manifest,
                              const mk_dialect *dialect)
{
    if (!dialect->fetch)
        return NULL;
    source out = {mk_buffer_make(job, pool), manifest, dialect, dialect->hlsl ? "float" : "vec"};
    mk_append_template(&out.text, dialect->hlsl ? "engines/core/texel.hlsl" : "engines/core/texel.glsl",
                       NULL);
    mk_append_char(&out.text, '\n');
    declare_constants(&out);
    declare_effects(&out);
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++)
        define_texel_function(&out, kind);
    mk_append_char(&out.text, '\n');
    mk_append_template(&out.text, dialect->hlsl ? "engines/core/effects.hlsl" : "engines/core/effects.glsl",
                       NULL);
    mk_append_char(&out.text, '\n');
    mk_append_template(&out.text, dialect->hlsl ? "engines/core/meshkiln.hlsl" : "engines/core/meshkiln.glsl",
                       NULL);
    if (dialect->clip_table) {
        define_clip_function(&out);
        define_cursor_function(&out);
    }
    return mk_buffer_text(&out.text);
}
