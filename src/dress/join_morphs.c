// Morphs of one name that always move together become one. Namesakes that do not are numbered.
#include "base/text.h"

#include "dress/morphs.h"

#include <string.h>

typedef struct member {
    const mk_piece *piece;
    mk_morph_ref ref;
    const mk_morph *morph;
    uint32_t leader; // the first member that it becomes one with
} member;

typedef MK_ARRAY(member) members;

static bool same_floats(const float *a, const float *b, size_t count)
{
    return a == b || (a && b && memcmp(a, b, count * sizeof *a) == 0);
}

static bool same_curve(const mk_curve *a, const mk_curve *b)
{
    return a->key_count == b->key_count && a->segment == b->segment && a->segments == b->segments &&
           a->in_weights == b->in_weights && a->before.mode == b->before.mode &&
           a->after.mode == b->after.mode && same_floats(a->times, b->times, a->key_count) &&
           same_floats(a->values, b->values, a->key_count) &&
           same_floats(a->in_slopes, b->in_slopes, a->key_count) &&
           same_floats(a->out_slopes, b->out_slopes, a->key_count);
}

static const mk_track *next_track(const mk_clip *clip, mk_morph_ref ref, uint32_t *cursor)
{
    while (*cursor < clip->tracks.count)
        if (mk_drives_morph(&clip->tracks.items[(*cursor)++], ref))
            return &clip->tracks.items[*cursor - 1];
    return NULL;
}

static bool driven_alike(const mk_clip *clip, mk_morph_ref first, mk_morph_ref second)
{
    for (uint32_t i = 0, k = 0;;) {
        const mk_track *a = next_track(clip, first, &i), *b = next_track(clip, second, &k);
        if (!a || !b)
            return a == b;
        if (a->layer != b->layer || !same_curve(&a->curve, &b->curve))
            return false;
    }
}

static bool move_together(const mk_scene *scene, const member *a, const member *b)
{
    if (!*a->morph->name || strcmp(a->morph->name, b->morph->name) != 0 ||
        a->morph->shape_count != b->morph->shape_count ||
        mk_default_morph_weight(scene, a->ref) != mk_default_morph_weight(scene, b->ref))
        return false;
    for (uint32_t s = 0; s < a->morph->shape_count; s++)
        if (a->morph->shapes[s].at_weight != b->morph->shapes[s].at_weight)
            return false;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        if (!driven_alike(scene->clips.items[c], a->ref, b->ref))
            return false;
    return true;
}

static bool list_members(mk_joining *c, members *all)
{
    for (const mk_piece *piece = c->pieces; piece < c->pieces + c->piece_count; piece++) {
        uint32_t earlier = all->count;
        for (uint32_t m = 0; m < piece->mesh->morph_count; m++) {
            member added = {piece, {piece->instance, m}, &piece->mesh->morphs[m], all->count};
            bool first_of_name = mk_find_morph(piece->mesh, added.morph->name) == m;
            for (uint32_t i = 0; first_of_name && i < earlier && added.leader == all->count; i++)
                if (all->items[i].leader == i && move_together(c->scene, &all->items[i], &added))
                    added.leader = i;
            if (!MK_PUSH(c->job, c->pool, all, added))
                return false;
        }
    }
    return true;
}

static bool join_shapes(mk_joining *c, const members *all, uint32_t leader, uint32_t index, mk_shape *shape)
{
    mk_pool *pool = &c->mesh->shared.pool;
    bool has_normals = false, has_tangents = false;
    size_t total = 0;
    for (const member *m = all->items + leader; m < all->items + all->count; m++)
        if (m->leader == leader) {
            total += m->morph->shapes[index].count;
            has_normals |= m->morph->shapes[index].normals != NULL;
            has_tangents |= m->morph->shapes[index].tangents && c->mesh->tangents;
        }
    uint32_t *vertices = MK_NEW(c->job, pool, uint32_t, total), count = 0;
    mk_vec3 *positions = MK_NEW(c->job, pool, mk_vec3, total);
    mk_vec3 *normals = has_normals ? MK_NEW(c->job, pool, mk_vec3, total) : NULL;
    mk_vec3 *tangents = has_tangents ? MK_NEW(c->job, pool, mk_vec3, total) : NULL;
    if (!vertices || !positions || mk_job_failed(c->job))
        return false;
    for (const member *m = all->items + leader; m < all->items + all->count; m++) {
        const mk_shape *from = m->leader == leader ? &m->morph->shapes[index] : NULL;
        for (uint32_t i = 0; from && i < from->count; i++, count++) {
            vertices[count] = m->piece->first_vertex + from->vertices[i];
            positions[count] = mk_affine_vector(&m->piece->space, from->positions[i]);
            if (normals && from->normals)
                normals[count] = mk_affine_vector(&m->piece->turn, from->normals[i]);
            if (tangents && from->tangents)
                tangents[count] = mk_affine_vector(&m->piece->turn, from->tangents[i]);
        }
    }
    *shape = (mk_shape){
        all->items[leader].morph->shapes[index].at_weight, count, vertices, positions, normals, tangents};
    return true;
}

static bool add_morph(mk_joining *c, const members *all, uint32_t leader)
{
    mk_mesh *mesh = c->mesh;
    const member *first = &all->items[leader];
    const char *name = mk_name_copy(c->job, &mesh->shared.pool, first->morph->name);
    for (uint32_t n = 1; name && mk_find_morph(mesh, name) != MK_NONE; n++)
        name = mk_format(c->job, &mesh->shared.pool, "%s.%03u", first->morph->name, n);
    mk_shape *shapes = MK_NEW(c->job, &mesh->shared.pool, mk_shape, first->morph->shape_count);
    if (!name || !shapes)
        return false;
    for (uint32_t s = 0; s < first->morph->shape_count; s++)
        if (!join_shapes(c, all, leader, s, &shapes[s]))
            return false;
    mesh->morphs[mesh->morph_count++] =
        (mk_morph){name, mk_default_morph_weight(c->scene, first->ref), shapes, first->morph->shape_count};
    return true;
}

static bool drive_morphs(mk_joining *c, const members *all, uint32_t index)
{
    const mk_clip *original = c->scene->clips.items[index];
    mk_clip *clip = mk_clip_derive(c->job, original);
    if (!mk_scene_replace_clip(c->scene, index, clip))
        return false;
    mk_morph_ref joined = {c->instance, 0};
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->items[i].leader != i)
            continue;
        if (!mk_copy_morph_tracks(c->job, clip, joined, original, all->items[i].ref))
            return false;
        joined.morph++;
    }
    return mk_clip_finish(c->job, clip);
}

bool mk_join_morphs(mk_joining *c)
{
    members all = {0};
    if (!list_members(c, &all) ||
        !(c->mesh->morphs = MK_NEW(c->job, &c->mesh->shared.pool, mk_morph, all.count)))
        return false;
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i].leader == i && !add_morph(c, &all, i))
            return false;
    for (uint32_t i = 0; all.count > 0 && i < c->scene->clips.count; i++)
        if (!drive_morphs(c, &all, i))
            return false;
    return true;
}
