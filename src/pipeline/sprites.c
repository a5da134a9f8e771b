#include "pipeline/sprites.h"

#include "image/bitmap.h"
#include "load/load.h"
#include "ops/snapshot.h"

enum {
    DISC_SIDE = 64
};

// White, and clear towards its rim.
static uint32_t add_disc(mk_job *job, mk_pool *pool, mk_scene *scene)
{
    mk_bitmap disc;
    mk_bytes file;
    if (!mk_bitmap_allocate(job, pool, DISC_SIDE, DISC_SIDE, &disc))
        return MK_NONE;
    for (int row = 0; row < DISC_SIDE; row++) {
        for (int column = 0; column < DISC_SIDE; column++) {
            float radius =
                mk_length(mk_v3((float)(2 * column + 1 - DISC_SIDE), (float)(2 * row + 1 - DISC_SIDE), 0));
            float alpha = fminf(fmaxf(8 * (1 - radius / DISC_SIDE), 0), 1);
            disc.texels[row * DISC_SIDE + column] = (mk_texel){255, 255, 255, (uint8_t)(255 * alpha)};
        }
    }
    return mk_bitmap_encode(job, pool, &disc, &file) ? mk_scene_push_image(job, scene, "sprite.png", file)
                                                     : MK_NONE;
}

static uint32_t add_card_material(mk_job *job, mk_pool *pool, mk_scene *scene)
{
    mk_material material = mk_default_material();
    material.name = "Sprite";
    material.unlit = material.double_sided = true;
    material.alpha_mode = MK_ALPHA_MASK;
    mk_texture *texture = &material.textures[MK_TEXTURE_BASE_COLOR];
    texture->image = add_disc(job, pool, scene);
    texture->wrap_u = texture->wrap_v = MK_WRAP_CLAMP;
    return texture->image == MK_NONE ? MK_NONE : mk_scene_push_material(job, scene, &material);
}

static bool give_card_materials(mk_job *job, mk_pool *pool, mk_scene *scene)
{
    uint32_t card = MK_NONE;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        uint32_t *materials =
            mesh->particle_ids ? MK_NEW(job, &scene->pool, uint32_t, mesh->submesh_count) : NULL;
        for (uint32_t s = 0; materials && s < mesh->submesh_count; s++) {
            materials[s] = mk_instance_material(&scene->instances.items[i], s);
            if (materials[s] == MK_NONE && card == MK_NONE)
                card = add_card_material(job, pool, scene);
            materials[s] = materials[s] == MK_NONE ? card : materials[s];
        }
        if (materials)
            scene->instances.items[i].materials = materials;
    }
    return !mk_job_failed(job);
}

static bool add_shapes(mk_job *job, mk_scene *scene, const char *path)
{
    // Of the model's options, only where to find textures is for this file too.
    mk_load_options options = {.size = sizeof options};
    if (scene->recipe) {
        options.asset_roots = scene->recipe->load.options.asset_roots;
        options.asset_root_count = scene->recipe->load.options.asset_root_count;
    }
    mk_scene *loaded = mk_load_models(job, &path, 1, &options);
    mk_scene *still = loaded ? mk_snapshot(job, loaded, NULL, 0) : NULL;
    uint32_t first = scene->instances.count;
    bool ok = still && mk_scene_append(job, scene, still) && mk_scene_add_sources(job, scene, loaded);
    mk_scene_destroy(still);
    mk_scene_destroy(loaded);
    float size = 0;
    for (uint32_t i = first; ok && i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        scene->instances.items[i].is_sprite_shape = true;
        size = fmaxf(size, mk_mesh_triangle_count(mesh) > 0 ? mk_box_diagonal(mesh->bounds) : 0);
    }
    const char *outer = mk_job_enter_file(job, path);
    ok = ok && (size > 0 || mk_bad_input(job, "it has no triangles for --sprite-mesh to copy"));
    mk_job_enter_file(job, outer);
    return ok;
}

bool mk_prepare_sprites(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options)
{
    bool has_particles = false;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        has_particles |= mk_instance_mesh(scene, i)->particle_ids != NULL;
    if (!has_particles)
        return (!options->sprite_mesh && options->sprite_width == 0) ||
               mk_bad_input(job, "the model has no particles for --sprite-%s",
                            options->sprite_mesh ? "mesh" : "width");
    return options->sprite_mesh ? add_shapes(job, scene, options->sprite_mesh)
                                : give_card_materials(job, pool, scene);
}
