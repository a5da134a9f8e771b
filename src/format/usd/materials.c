#include "format/usd/materials.h"

#include "base/text.h"
#include "format/maps.h"

enum {
    LONGEST_CHAIN = 64 // of connections
};

// Where an input gets its value: from an output of a shader, or else from the attribute at the end of its
// chain.
typedef struct source {
    const mk_usd_prim *shader;
    const char *output;
    mk_usd_datum value;
} source;

typedef struct translator {
    mk_usd_reader *r;
    mk_usd_stage *stage;
    mk_usd_look *look;
} translator;

static source follow(translator *t, const mk_usd_prim *prim, const char *name)
{
    source found = {0};
    for (int hops = 0; prim && hops < LONGEST_CHAIN; hops++) {
        if (mk_usd_is_a(prim, "Shader") && mk_usd_after(name, "outputs:"))
            return (source){prim, mk_usd_after(name, "outputs:"), found.value};
        const mk_usd_attribute *given = mk_usd_find(t->stage, prim, name);
        if (given && given->count > 1)
            mk_warn(t->r->job, "animation-dropped", "material '%s' is animated, and keeps its first values",
                    t->look->material.name);
        found.value = given ? mk_usd_first(given) : found.value;
        const char *path = mk_usd_first_path(t->stage, prim, name, MK_USD_CONNECTIONS);
        prim = path && strchr(path, '.') ? mk_usd_prim_at(t->stage, path) : NULL;
        name = prim ? strchr(path, '.') + 1 : name;
    }
    return found;
}

static bool is_shader(translator *t, source from, const char *id)
{
    return from.shader && mk_usd_after(mk_usd_text(mk_usd_get(t->stage, from.shader, "info:id").value), id);
}

// What it lacks stays as it is.
static void read_numbers(translator *t, mk_usd_datum value, float *out, uint32_t wanted)
{
    uint32_t count;
    const float *numbers = mk_usd_numbers(t->r->job, &t->r->pool, value, MK_USD_AS_FLOATS, &count);
    for (uint32_t i = 0; numbers && i < MK_MIN(count, wanted); i++)
        out[i] = isfinite(numbers[i]) ? numbers[i] : out[i];
    mk_free(&t->r->pool, numbers);
}

static const char *text_input(translator *t, const mk_usd_prim *shader, const char *name)
{
    return mk_usd_text(follow(t, shader, name).value.value);
}

static mk_wrap wrap_of(const char *mode)
{
    return mk_usd_same(mode, "mirror")                                ? MK_WRAP_MIRROR
           : mk_usd_same(mode, "clamp") || mk_usd_same(mode, "black") ? MK_WRAP_CLAMP
                                                                      : MK_WRAP_REPEAT;
}

// USD's V runs upwards, and ours down.
static void place_texture(translator *t, const mk_usd_prim *shader, mk_texture *texture)
{
    source uvs = follow(t, shader, "inputs:st");
    if (is_shader(t, uvs, "UsdTransform2d")) {
        float degrees = 0, scale[2] = {1, 1}, shift[2] = {0, 0};
        read_numbers(t, follow(t, uvs.shader, "inputs:rotation").value, &degrees, 1);
        read_numbers(t, follow(t, uvs.shader, "inputs:scale").value, scale, 2);
        read_numbers(t, follow(t, uvs.shader, "inputs:translation").value, shift, 2);
        texture->rotation = (float)(fmodf(degrees, 360) * MK_RADIANS_PER_DEGREE);
        texture->scale = (mk_vec2){scale[0], scale[1]};
        texture->offset = (mk_vec2){shift[0] - mk_sinf(texture->rotation) * scale[1],
                                    1 - mk_cosf(texture->rotation) * scale[1] - shift[1]};
        uvs = follow(t, uvs.shader, "inputs:in");
    }
    const char *name =
        is_shader(t, uvs, "UsdPrimvarReader") ? text_input(t, uvs.shader, "inputs:varname") : "st";
    mk_usd_look *look = t->look;
    while (texture->uv_set < look->uv_count && !mk_usd_same(look->uv_names[texture->uv_set], name))
        texture->uv_set++;
    if (texture->uv_set == look->uv_count)
        look->uv_names[look->uv_count++] = name;
}

// An input of the surface: numbers, which multiply its texture if it has one.
typedef struct input {
    float numbers[3];
    mk_texture texture;
    uint32_t channel; // of the texture, for a single number
} input;

static void read_texture(translator *t, source from, const char *name, uint32_t width, input *in)
{
    mk_usd_datum file = follow(t, from.shader, "inputs:file").value;
    if (!*mk_usd_text(file.value))
        return;
    if (strstr(file.value->text, "<UDIM>")) {
        mk_warn(t->r->job, "texture-dropped",
                "'%s' is a set of UDIM tiles, which is left out; bake them into one image", file.value->text);
        return;
    }
    const char *channels = "rgba",
               *named = width == 1 && *from.output ? strchr(channels, *from.output) : NULL;
    float scale[4] = {1, 1, 1, 1}, bias[4] = {0};
    read_numbers(t, follow(t, from.shader, "inputs:scale").value, scale, 4);
    read_numbers(t, follow(t, from.shader, "inputs:bias").value, bias, 4);
    in->channel = named ? (uint32_t)(named - channels) : 0;
    memcpy(in->numbers, scale + in->channel, width * sizeof(float));
    if (bias[in->channel] != 0 && !mk_usd_same(name, "inputs:normal") &&
        !mk_usd_same(name, "inputs:occlusion"))
        mk_warn(t->r->job, "material-changed", "the bias of '%s' in material '%s' is left out",
                file.value->text, t->look->material.name);
    in->texture.image = mk_usd_load_image(&t->stage->files, t->r->scene, file);
    in->texture.wrap_u = wrap_of(text_input(t, from.shader, "inputs:wrapS"));
    in->texture.wrap_v = wrap_of(text_input(t, from.shader, "inputs:wrapT"));
    place_texture(t, from.shader, &in->texture);
}

static input read_input(translator *t, const mk_usd_prim *surface, const char *name, uint32_t width,
                        float otherwise)
{
    input in = {{otherwise, otherwise, otherwise}, mk_no_texture(), 0};
    source from = follow(t, surface, name);
    read_numbers(t, from.value, in.numbers, width);
    if (is_shader(t, from, "UsdUVTexture")) {
        read_texture(t, from, name, width, &in);
    } else if (is_shader(t, from, "UsdPrimvarReader") && mk_usd_same(name, "inputs:diffuseColor")) {
        t->look->color_name = text_input(t, from.shader, "inputs:varname");
        in.numbers[0] = in.numbers[1] = in.numbers[2] = 1;
    } else if (from.shader) {
        mk_warn(t->r->job, "material-changed", "'%s' of material '%s' comes from '%s', which is not read",
                name, t->look->material.name, from.shader->name);
    }
    return in;
}

static mk_vec3 color_of(input in)
{
    return mk_v3(in.numbers[0], in.numbers[1], in.numbers[2]);
}

static bool translate(translator *t, const mk_usd_prim *surface)
{
    mk_material *m = &t->look->material;
    const mk_read_request *request = t->stage->files.request;
    input color = read_input(t, surface, "inputs:diffuseColor", 3, 0.18f),
          glow = read_input(t, surface, "inputs:emissiveColor", 3, 0);
    input metal = read_input(t, surface, "inputs:metallic", 1, 0),
          rough = read_input(t, surface, "inputs:roughness", 1, 0.5f);
    input normal = read_input(t, surface, "inputs:normal", 3, 0),
          shade = read_input(t, surface, "inputs:occlusion", 1, 1);
    input opacity = read_input(t, surface, "inputs:opacity", 1, 1);
    float threshold = 0;
    read_numbers(t, follow(t, surface, "inputs:opacityThreshold").value, &threshold, 1);
    m->base_color = mk_v4(color_of(color), opacity.numbers[0]);
    m->emissive = color_of(glow);
    m->metallic = metal.numbers[0];
    m->roughness = rough.numbers[0];
    m->textures[MK_TEXTURE_BASE_COLOR] = color.texture;
    m->textures[MK_TEXTURE_EMISSIVE] = glow.texture;
    m->textures[MK_TEXTURE_NORMAL] = normal.texture;
    if (shade.channel == 0)
        m->textures[MK_TEXTURE_OCCLUSION] = shade.texture;
    else
        mk_warn(t->r->job, "texture-dropped",
                "the occlusion map of material '%s' is dropped: it is not in the red channel", m->name);
    bool fades = opacity.texture.image != MK_NONE || m->base_color.w < 1;
    if (mk_job_failed(t->r->job) ||
        (fades && !mk_apply_opacity_map(t->r->job, request, t->r->scene, &opacity.texture, m)))
        return false;
    if (fades && threshold > 0) {
        m->alpha_mode = MK_ALPHA_MASK;
        m->alpha_cutoff = threshold;
    }
    return mk_apply_finish_maps(t->r->job, request, t->r->scene,
                                (mk_channel_map){rough.texture, rough.channel},
                                (mk_channel_map){metal.texture, metal.channel}, m);
}

static const mk_usd_look *look_of(mk_usd_reader *r, mk_usd_prim *material)
{
    mk_usd_made *made = mk_usd_made_of(r, material->like);
    if (!made || made->look)
        return made ? made->look : NULL;
    translator t = {r, r->stage, made->look = MK_USD_NEW(&r->stage->loader, mk_usd_look, 1)};
    if (!t.look)
        return NULL;
    *t.look = (mk_usd_look){.number = ++r->look_count, .material = mk_default_material()};
    t.look->material.name = material->name;
    source surface = follow(&t, material, "outputs:surface");
    t.look->has_surface = is_shader(&t, surface, "UsdPreviewSurface");
    if (!t.look->has_surface && mk_usd_properties(r->stage, material, "outputs:").count > 0)
        mk_warn(r->job, "material-changed",
                "material '%s' is plain, as MaterialX and renderers' own shaders are not read; export a "
                "UsdPreviewSurface for it",
                material->name);
    return !t.look->has_surface || translate(&t, surface.shader) ? t.look : NULL;
}

// The nearest binding wins, unless one above says that it is stronger.
static const char *bound_path(mk_usd_stage *stage, const mk_usd_prim *prim, const char *relationship)
{
    const char *path = NULL;
    for (; prim->parent; prim = prim->parent) {
        const char *own = mk_usd_first_path(stage, prim, relationship, MK_USD_TARGETS);
        mk_usd_datum strength = mk_usd_metadata(prim, relationship, MK_USD_BIND_MATERIAL_AS);
        if (own && (!path || mk_usd_same(mk_usd_text(strength.value), "strongerThanDescendants")))
            path = own;
    }
    return path;
}

const mk_usd_look *mk_usd_bound_look(mk_usd_reader *r, const mk_usd_prim *prim)
{
    static const char *const purposes[] = {"material:binding:preview", "material:binding",
                                           "material:binding:full"};
    const char *path = NULL;
    for (size_t i = 0; !path && i < MK_COUNT(purposes); i++)
        path = bound_path(r->stage, prim, purposes[i]);
    mk_usd_prim *material = path ? mk_usd_prim_at(r->stage, path) : NULL;
    if (path && !material && !mk_job_failed(r->job))
        mk_warn(r->job, "material-absent", "the stage lacks the material '%s'; white stands in", path);
    return material ? look_of(r, material) : NULL;
}

uint32_t mk_usd_push_material(mk_usd_reader *r, const mk_usd_look *look, mk_vec4 tint, bool double_sided)
{
    bool is_tinted = !mk_equal(mk_xyz(tint), mk_v3(1, 1, 1)) || tint.w != 1;
    if (!look && !is_tinted && !double_sided)
        return MK_NONE;
    const char *key =
        mk_format(r->job, &r->pool, "%g %g %g %g %d", tint.x, tint.y, tint.z, tint.w, double_sided);
    if (!key || !mk_names_reserve(r->job, &r->pool, &r->materials))
        return MK_NONE;
    uint32_t *known = mk_names_slot(&r->materials, look ? look->number : 0, key);
    if (*known != MK_NONE)
        return *known;
    mk_material m = look ? look->material : mk_default_material();
    m.name = look ? m.name : "displayColor";
    m.base_color = mk_v4(mk_mul(mk_xyz(m.base_color), mk_xyz(tint)), m.base_color.w * tint.w);
    m.alpha_mode = tint.w < 1 && m.alpha_mode == MK_ALPHA_OPAQUE ? MK_ALPHA_BLEND : m.alpha_mode;
    m.double_sided = double_sided;
    return *known = mk_scene_push_material(r->job, r->scene, &m);
}
