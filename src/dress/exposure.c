#include "dress/exposure.h"

// Evenly over a cap whose rim is at `widest` degrees, starting in its middle.
static void spread_rays(mk_vec3 *rays, uint32_t count, double widest)
{
    for (uint32_t i = 0; i < count; i++) {
        double z = 1 - (1 - mk_cos(widest * MK_RADIANS_PER_DEGREE)) * i / (count - 1),
               radius = sqrt(1 - z * z);
        double angle = i * MK_PI * (3 - sqrt(5));
        rays[i] = mk_v3((float)(radius * mk_cos(angle)), (float)(radius * mk_sin(angle)), (float)z);
    }
}

// Lace and glass show the skin below.
static bool is_see_through(const mk_scene *scene, uint32_t instance, uint32_t submesh)
{
    uint32_t index = mk_instance_material(&scene->instances.items[instance], submesh);
    const mk_material *material = index == MK_NONE ? NULL : &scene->materials.items[index];
    return material && material->alpha_mode != MK_ALPHA_OPAQUE &&
           (material->base_color.w < 1 || material->textures[MK_TEXTURE_BASE_COLOR].image != MK_NONE);
}

bool mk_covering_init(mk_job *job, mk_pool *pool, mk_covering *c, const mk_scene *scene,
                      const mk_layering *layering)
{
    *c = (mk_covering){.scene = scene};
    spread_rays(c->outward, MK_OUTWARD_RAYS, 75);
    spread_rays(c->inward, MK_INWARD_RAYS, 45);
    uint32_t body_instances = 0, see_through = 0;
    while (body_instances < scene->instances.count && layering[body_instances] == MK_BODY)
        body_instances++;
    mk_rig rig;
    if (!mk_rig_init(job, pool, &rig, scene, scene->nodes.count, body_instances) ||
        !(c->posed = mk_pose_vertices(job, pool, &rig)))
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        for (uint32_t s = 0; layering[i] != MK_PROP && s < mk_instance_mesh(scene, i)->submesh_count; s++) {
            if (layering[i] == MK_GARMENT && is_see_through(scene, i, s))
                see_through++;
            else if (!mk_facet_tree_add(job, pool, layering[i] == MK_BODY ? &c->body : &c->garments, scene, i,
                                        s, c->posed[i].positions))
                return false;
        }
    if (see_through)
        mk_warn(job, "skin-not-hidden", "garments with a transparent material (%u) hide no skin",
                see_through);
    else if (c->garments.facets.count == 0)
        mk_warn(job, "skin-not-hidden", "there is no garment to hide skin under");
    if (!mk_facet_tree_finish(job, pool, &c->body) || !mk_facet_tree_finish(job, pool, &c->garments))
        return false;
    c->size = mk_box_diagonal(c->body.bounds);
    return true;
}

// Lengths, as shares of the body's size.
static const float hair_breadth = 2e-4f, snug = 0.002f, deepest_poke = 0.03f, crease = 0.02f, loosest = 0.15f;

static mk_exposure by_enclosure(const mk_covering *c, mk_vec3 point, mk_vec3 normal, mk_quat turn)
{
    mk_vec3 under = mk_add_scaled(point, normal, -hair_breadth * c->size);
    mk_vec3 over = mk_add_scaled(point, normal, hair_breadth * c->size);
    uint32_t by_body = 0, escaped = 0;
    for (uint32_t i = 0; i < MK_OUTWARD_RAYS; i++) {
        mk_vec3 direction = mk_rotate(turn, c->outward[i]);
        if (mk_facet_tree_cast(&c->garments, under, direction, loosest * c->size).facet)
            continue;
        // In a crease the body hides itself; but a mouth is not covered by being shut.
        if (mk_facet_tree_cast(&c->body, over, direction, crease * c->size).facet)
            by_body++;
        else
            escaped++;
        if (by_body > MK_OUTWARD_RAYS / 2 || escaped > MK_OUTWARD_RAYS / 8)
            return MK_BARE;
    }
    return escaped ? MK_DOUBTFUL : MK_ENCLOSED;
}

// The cosine between a direction and the cloth's normal.
static float agreement(const mk_covering *c, mk_contact contact, mk_vec3 direction)
{
    if (!contact.facet)
        return -1;
    const uint32_t *corners =
        mk_instance_mesh(c->scene, contact.facet->instance)->indices + contact.facet->first_index;
    const mk_vec3 *normals = c->posed[contact.facet->instance].normals;
    mk_vec3 sum = mk_add(mk_add(normals[corners[0]], normals[corners[1]]), normals[corners[2]]);
    return mk_dot(mk_normalise(sum), direction);
}

// Skin pokes through where the outside of a garment lies just below it, and runs along it. Cloth that
// runs across it is a hat with an ear coming through.
static mk_exposure by_poking(const mk_covering *c, mk_vec3 point, mk_vec3 normal, mk_quat turn, float *height)
{
    uint32_t hits = 0, along = 0;
    float nearest = FLT_MAX;
    for (uint32_t i = 0; i < MK_INWARD_RAYS; i++) {
        mk_vec3 outward = mk_rotate(turn, c->inward[i]),
                start = mk_add_scaled(point, outward, snug * c->size);
        mk_contact contact =
            mk_facet_tree_cast(&c->garments, start, mk_scale(outward, -1), deepest_poke * c->size);
        if (agreement(c, contact, outward) <= 0)
            continue;
        hits++;
        nearest = fminf(nearest, contact.distance);
        along += agreement(c, contact, normal) > 0.5f;
    }
    *height = hits ? nearest - snug * c->size : 0;
    return 2 * hits > MK_INWARD_RAYS && 2 * along >= hits ? MK_POKING : hits ? MK_DOUBTFUL : MK_BARE;
}

mk_exposure mk_exposure_at(const mk_covering *covering, mk_vec3 point, mk_vec3 normal, float *height)
{
    normal = mk_normalise(normal);
    mk_quat turn = mk_quat_between(mk_v3(0, 0, 1), normal);
    mk_exposure poking = by_poking(covering, point, normal, turn, height);
    if (poking == MK_POKING)
        return poking;
    mk_exposure enclosure = by_enclosure(covering, point, normal, turn);
    return MK_MAX(poking, enclosure);
}
