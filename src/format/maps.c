// A map is folded into the colour texture texel by texel, so the two must lie alike on the surface. The
// result has the larger of their sizes, and materials that ask for the same one share it.
#include "format/maps.h"

#include "base/path.h"
#include "base/text.h"
#include "image/bitmap.h"

// Of clear glass, blending keeps this much, so that it is still seen.
#define GLASS_OPACITY 0.25f
#define DIELECTRIC_REFLECTANCE 0.04f

typedef enum map_use {
    AS_OPACITY,
    AS_TRANSMISSION,
    AS_GLOSS,
    AS_FINISH, // `color` is the roughness and `map` the metalness
    AS_BUMP,
} map_use;

// Four-byte fields only, so that no padding is compared.
typedef struct recipe {
    uint32_t use, color, map;
    float amount; // transmission or glossiness
    mk_vec3 diffuse, specular;
    uint32_t color_channel, map_channel;
} recipe;

typedef struct mk_made_map {
    recipe recipe;
    uint32_t color, finish; // the images that came of it, or MK_NONE
    bool is_grey;
} made_map;

// The earlier result of the recipe, or else a blank one to fill in. NULL on failure.
static made_map *remember(mk_job *job, mk_image_log *log, const recipe *wanted, bool *is_new)
{
    *is_new = false;
    for (uint32_t i = 0; i < log->made.count; i++) {
        if (memcmp((const void *)&log->made.items[i].recipe, (const void *)wanted, sizeof *wanted) == 0)
            return &log->made.items[i];
    }
    *is_new = true;
    return MK_PUSH(job, log->pool, &log->made, (made_map){*wanted, MK_NONE, MK_NONE, false})
               ? &log->made.items[log->made.count - 1]
               : NULL;
}

// Many materials can pair a few large pictures in many ways, so a model has one limit for them all.
static bool spend(mk_job *job, mk_image_log *log, size_t bytes)
{
    log->unpacked_bytes += (double)bytes;
    return mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, log->unpacked_bytes);
}

// No image is white.
static bool decode(mk_job *job, mk_pool *pool, mk_image_log *log, const mk_scene *scene, uint32_t image,
                   mk_bitmap *bitmap)
{
    if (image == MK_NONE) {
        *bitmap = (mk_bitmap){1, 1, MK_COPY(job, pool, mk_texel, (&(mk_texel){255, 255, 255, 255}), 1)};
        return bitmap->texels != NULL;
    }
    mk_bytes file = scene->images.items[image]->file;
    return (file.size > 0 || mk_bad_input(job, "a picture is absent")) && spend(job, log, file.size) &&
           mk_bitmap_decode(job, pool, file, bitmap) && spend(job, log, 4 * mk_texel_count(bitmap));
}

// Bilinear, for a `whole` that is no smaller.
static mk_texel stretched(const mk_bitmap *from, const mk_bitmap *whole, uint32_t x, uint32_t y)
{
    if (from->width == whole->width && from->height == whole->height)
        return from->texels[(size_t)y * from->width + x];
    double u = MK_MAX((x + 0.5) * from->width / whole->width - 0.5, 0);
    double v = MK_MAX((y + 0.5) * from->height / whole->height - 0.5, 0);
    size_t left = (size_t)u, top = (size_t)v;
    double across = u - (double)left, down = v - (double)top, sum[4] = {0.5, 0.5, 0.5, 0.5};
    for (size_t corner = 0; corner < 4; corner++) {
        size_t column = MK_MIN(left + corner % 2, from->width - 1);
        size_t row = MK_MIN(top + corner / 2, from->height - 1);
        const uint8_t *texel = (const uint8_t *)&from->texels[row * from->width + column];
        for (size_t i = 0; i < 4; i++)
            sum[i] += texel[i] * (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down);
    }
    return (mk_texel){(uint8_t)sum[0], (uint8_t)sum[1], (uint8_t)sum[2], (uint8_t)sum[3]};
}

static float unit(float value)
{
    return value > 0 ? MK_MIN(value, 1.0f) : 0;
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(255 * unit(value) + 0.5f);
}

static float brightness(mk_vec3 color)
{
    return sqrtf(0.299f * color.x * color.x + 0.587f * color.y * color.y + 0.114f * color.z * color.z);
}

// The metalness and base colour that reflect as much light, diffusely and head on, as these two do.
static float solve_metalness(mk_vec3 diffuse, mk_vec3 specular, mk_vec3 *base)
{
    const float a = DIELECTRIC_REFLECTANCE, least = 1e-4f;
    mk_vec3 scattered = mk_scale(diffuse, (1 - MK_MAX(specular.x, MK_MAX(specular.y, specular.z))) / (1 - a));
    float b = brightness(scattered) + brightness(specular) - 2 * a, c = a - brightness(specular);
    float metal = c < 0 ? unit((sqrtf(b * b - 4 * a * c) - b) / (2 * a)) : 0;
    float coat = a * (1 - metal), share = metal * metal;
    mk_vec3 as_paint = mk_scale(scattered, (1 - share) / MK_MAX(1 - metal, least));
    mk_vec3 as_metal = mk_scale(mk_sub(specular, mk_v3(coat, coat, coat)), share / MK_MAX(metal, least));
    mk_vec3 sum = mk_add(as_paint, as_metal);
    *base = mk_v3(unit(sum.x), unit(sum.y), unit(sum.z));
    return metal;
}

static void tabulate_srgb(float linear[256])
{
    for (int i = 0; i < 256; i++)
        linear[i] = (float)(i <= 10 ? i / 255.0 / 12.92 : mk_pow((i / 255.0 + 0.055) / 1.055, 2.4));
}

static uint8_t nearest_srgb(const float linear[256], float value)
{
    unsigned at = 0;
    for (unsigned step = 128; step > 0; step /= 2)
        at += linear[at + step - 1] + linear[at + step] <= 2 * value ? step : 0;
    return (uint8_t)at;
}

static mk_vec3 tinted(const float linear[256], mk_texel texel, mk_vec3 tint)
{
    return mk_v3(linear[texel.r] * tint.x, linear[texel.g] * tint.y, linear[texel.b] * tint.z);
}

// `finish` is filled in only for gloss.
static void fold_texels(const recipe *how, const mk_bitmap *color, const mk_bitmap *map, mk_bitmap *folded,
                        mk_bitmap *finish)
{
    float linear[256];
    tabulate_srgb(linear);
    bool map_has_alpha = !mk_bitmap_is_opaque(map);
    size_t at = 0;
    for (uint32_t y = 0; y < folded->height; y++) {
        for (uint32_t x = 0; x < folded->width; x++, at++) {
            mk_texel c = stretched(color, folded, x, y), m = stretched(map, folded, x, y);
            if (how->use == AS_OPACITY) {
                c.a = map_has_alpha ? m.a : (uint8_t)((m.r + m.g + m.b + 1) / 3);
            } else if (how->use == AS_TRANSMISSION) {
                c.a = to_byte((float)c.a / 255 * (1 - how->amount * (float)m.r / 255));
            } else if (how->use == AS_FINISH) {
                c = (mk_texel){255, ((const uint8_t *)&c)[how->color_channel],
                               ((const uint8_t *)&m)[how->map_channel], 255};
            } else {
                mk_vec3 base;
                float metal =
                    solve_metalness(tinted(linear, c, how->diffuse), tinted(linear, m, how->specular), &base);
                c = (mk_texel){nearest_srgb(linear, base.x), nearest_srgb(linear, base.y),
                               nearest_srgb(linear, base.z), c.a};
                finish->texels[at] =
                    (mk_texel){255, to_byte(1 - how->amount * (float)m.a / 255), to_byte(metal), 255};
            }
            folded->texels[at] = c;
        }
    }
}

static uint32_t push_bitmap(mk_job *job, mk_pool *pool, mk_scene *scene, uint32_t named_after,
                            const char *suffix, const mk_bitmap *bitmap)
{
    const char *stem = mk_path_stem(job, pool, scene->images.items[named_after]->name);
    const char *name = stem ? mk_format(job, pool, "%s_%s.png", stem[0] ? stem : "image", suffix) : NULL;
    mk_bytes file;
    return name && mk_bitmap_encode(job, pool, bitmap, &file) ? mk_scene_push_image(job, scene, name, file)
                                                              : MK_NONE;
}

static void make(mk_job *job, mk_image_log *log, mk_scene *scene, made_map *made)
{
    const recipe *how = &made->recipe;
    bool glossy = how->use == AS_GLOSS;
    mk_pool pool = mk_pool_make(job);
    mk_bitmap color, map, folded, finish = {0};
    if (decode(job, &pool, log, scene, how->color, &color) &&
        decode(job, &pool, log, scene, how->map, &map) &&
        mk_bitmap_allocate(job, &pool, MK_MAX(color.width, map.width), MK_MAX(color.height, map.height),
                           &folded) &&
        spend(job, log, 4 * mk_texel_count(&folded)) &&
        (!glossy || mk_bitmap_allocate(job, &pool, folded.width, folded.height, &finish))) {
        fold_texels(how, &color, &map, &folded, &finish);
        if (glossy)
            made->finish = push_bitmap(job, &pool, scene, how->map, "metallic_roughness", &finish);
        made->color = push_bitmap(job, &pool, scene, how->color == MK_NONE ? how->map : how->color,
                                  glossy                  ? "base"
                                  : how->use == AS_FINISH ? "metallic_roughness"
                                                          : "alpha",
                                  &folded);
    }
    mk_pool_free(&pool);
}

static bool lie_alike(const mk_texture *a, const mk_texture *b)
{
    return a->uv_set == b->uv_set && a->rotation == b->rotation && a->scale.x == b->scale.x &&
           a->scale.y == b->scale.y && a->offset.x == b->offset.x && a->offset.y == b->offset.y;
}

// Replaces the material's colour texture, or its metallic-roughness one. NULL, with a warning or a failed
// job, if it could not.
static const made_map *fold(mk_job *job, mk_image_log *log, mk_scene *scene, recipe how,
                            const mk_texture *map, mk_material *material)
{
    static const char *const uses[] = {"opacity", "transmission", "specular-glossiness",
                                       "metallic or roughness"};
    mk_texture *color =
        &material->textures[how.use == AS_FINISH ? MK_TEXTURE_METALLIC_ROUGHNESS : MK_TEXTURE_BASE_COLOR];
    how.color = color->image;
    how.map = map->image;
    map = map->image == MK_NONE ? color : map;
    if (scene->images.items[map->image]->absent_path)
        return NULL;
    bool is_new = false;
    made_map *made = NULL;
    if (color->image == MK_NONE || lie_alike(color, map))
        made = remember(job, log, &how, &is_new);
    else
        (void)mk_bad_input(job, "it is placed unlike the %s texture",
                           how.use == AS_FINISH ? "other" : "colour");
    if (made && is_new)
        make(job, log, scene, made);
    if (mk_job_failed(job)) {
        mk_error why = job->error;
        if (mk_job_recover(job))
            mk_warn(job, "texture-dropped", "the %s map '%s' of material '%s' is dropped: %s", uses[how.use],
                    scene->images.items[map->image]->name, material->name, why.cause);
        return NULL;
    }
    if (!made || made->color == MK_NONE)
        return NULL;
    if (color->image == MK_NONE)
        *color = *map;
    color->image = made->color;
    return made;
}

bool mk_apply_opacity_map(mk_job *job, const mk_read_request *request, mk_scene *scene, const mk_texture *map,
                          mk_material *material)
{
    material->alpha_mode = MK_ALPHA_BLEND;
    if (map->image != MK_NONE && map->image != material->textures[MK_TEXTURE_BASE_COLOR].image)
        fold(job, request->images, scene, (recipe){.use = AS_OPACITY}, map, material);
    return !mk_job_failed(job);
}

bool mk_apply_transmission(mk_job *job, const mk_read_request *request, mk_scene *scene,
                           const mk_texture *map, float transmission, mk_material *material)
{
    // Metal lets nothing through, but beside a map its factor says little.
    bool mapped = material->textures[MK_TEXTURE_METALLIC_ROUGHNESS].image != MK_NONE;
    float amount = unit(transmission) * (mapped ? 1 : 1 - unit(material->metallic)) * (1 - GLASS_OPACITY);
    if (amount == 0)
        return true;
    // Without its map, the whole surface would turn to glass.
    recipe how = {.use = AS_TRANSMISSION, .amount = amount};
    if (map->image != MK_NONE && !fold(job, request->images, scene, how, map, material))
        return !mk_job_failed(job);
    if (material->alpha_mode == MK_ALPHA_OPAQUE)
        material->base_color.w = 1;
    if (map->image == MK_NONE)
        material->base_color.w *= 1 - amount;
    material->alpha_mode = MK_ALPHA_BLEND;
    mk_warn(job, "material-changed",
            "material '%s' transmits light; it is blended instead, with no refraction", material->name);
    return !mk_job_failed(job);
}

bool mk_apply_finish_maps(mk_job *job, const mk_read_request *request, mk_scene *scene,
                          mk_channel_map roughness, mk_channel_map metalness, mk_material *material)
{
    mk_texture *packed = &material->textures[MK_TEXTURE_METALLIC_ROUGHNESS];
    *packed = roughness.texture;
    bool is_packed = packed->image == metalness.texture.image &&
                     (packed->image == MK_NONE || (roughness.channel == 1 && metalness.channel == 2));
    recipe how = {.use = AS_FINISH, .color_channel = roughness.channel, .map_channel = metalness.channel};
    if (is_packed || fold(job, request->images, scene, how, &metalness.texture, material))
        return true;
    // The factors were meant to multiply the maps.
    material->metallic = metalness.texture.image == MK_NONE ? material->metallic : 0;
    *packed = mk_no_texture();
    return !mk_job_failed(job);
}

// A normal map is mostly blue. JPEG and block compression tint a grey a little.
static bool is_grey(const mk_bitmap *bitmap)
{
    const double most_tint = 12;
    double tint = 0;
    for (size_t i = 0; i < mk_texel_count(bitmap); i++) {
        mk_texel t = bitmap->texels[i];
        tint += MK_MAX(t.r, MK_MAX(t.g, t.b)) - MK_MIN(t.r, MK_MIN(t.g, t.b));
    }
    return tint <= most_tint * (double)mk_texel_count(bitmap);
}

bool mk_apply_bump_map(mk_job *job, const mk_read_request *request, const mk_scene *scene,
                       const mk_texture *map, mk_material *material)
{
    mk_texture *normal = &material->textures[MK_TEXTURE_NORMAL];
    if (map->image == MK_NONE || normal->image != MK_NONE)
        return true;
    bool is_new;
    made_map *made = remember(job, request->images, &(recipe){.use = AS_BUMP, .map = map->image}, &is_new);
    if (made && is_new) {
        mk_pool pool = mk_pool_make(job);
        mk_bitmap bitmap;
        made->is_grey = decode(job, &pool, request->images, scene, map->image, &bitmap) && is_grey(&bitmap);
        mk_pool_free(&pool);
    }
    // A picture that cannot be examined is taken on trust.
    if (!made || (mk_job_failed(job) && !mk_job_recover(job)))
        return false;
    if (made->is_grey)
        mk_warn(job, "texture-dropped",
                "the bump map '%s' is dropped: it is grey, so it holds heights; convert it to a normal map",
                scene->images.items[map->image]->name);
    else
        *normal = *map;
    return true;
}

bool mk_apply_gloss(mk_job *job, const mk_read_request *request, mk_scene *scene, const mk_gloss *gloss,
                    mk_material *material)
{
    const mk_texture *color = &material->textures[MK_TEXTURE_BASE_COLOR];
    mk_vec3 base = mk_xyz(material->base_color);
    recipe how = {.use = AS_GLOSS, .amount = gloss->glossiness, .diffuse = base, .specular = gloss->specular};
    const made_map *made =
        gloss->map.image == MK_NONE ? NULL : fold(job, request->images, scene, how, &gloss->map, material);
    material->metallic = made ? 1 : 0;
    material->roughness = made ? 1 : 1 - gloss->glossiness;
    if (made) {
        base = mk_v3(1, 1, 1);
        material->textures[MK_TEXTURE_METALLIC_ROUGHNESS] = *color;
        material->textures[MK_TEXTURE_METALLIC_ROUGHNESS].image = made->finish;
    } else if (color->image == MK_NONE && gloss->map.image == MK_NONE) {
        material->metallic = solve_metalness(base, gloss->specular, &base);
    }
    material->base_color = (mk_vec4){base.x, base.y, base.z, material->base_color.w};
    return !mk_job_failed(job);
}
