#include "bake/effects/source.h"

#include "base/warning.h"
#include "eval/pose.h"
#include "scene/particles.h"

// What the baked clips do to one instance.
typedef struct animation {
    bool changes, colors, computed;
    bool hides;
    uint32_t tracked; // by this many of the clips' visibility tracks
} animation;

static bool hides_within(const mk_visibility_track *track, const mk_clip *source,
                         const mk_manifest_clip *clip)
{
    double from = fmin(fmax(clip->start, 0), source->duration);
    double to = fmin(clip->start + clip->duration, source->duration);
    for (uint32_t i = 0; i < track->switch_count; i++)
        if (track->switches[i] > from + MK_FRAME_SLACK && track->switches[i] <= to + MK_FRAME_SLACK)
            return true;
    return !mk_shows_at(track, from);
}

static const animation *find_animation(mk_job *job, mk_pool *pool, const mk_scene *scene,
                                       const mk_manifest_clip *clips, uint32_t clip_count)
{
    animation *found = MK_NEW(job, pool, animation, scene->instances.count);
    for (uint32_t c = 0; found && c < clip_count; c++) {
        const mk_clip *clip = mk_clip_at(scene, clips[c].source_clip);
        for (uint32_t t = 0; clip && t < clip->vertex_tracks.count; t++) {
            const mk_vertex_track *track = &clip->vertex_tracks.items[t];
            found[track->instance].changes |= track->frames->read_mesh != NULL;
            found[track->instance].colors |= track->frames->has_colors;
            found[track->instance].computed |= track->frames->sample != NULL;
        }
        for (uint32_t t = 0; clip && t < clip->visibility_tracks.count; t++) {
            const mk_visibility_track *track = &clip->visibility_tracks.items[t];
            found[track->instance].hides |= hides_within(track, clip, &clips[c]);
            found[track->instance].tracked++;
        }
    }
    for (uint32_t i = 0; found && i < scene->instances.count; i++)
        found[i].hides |= scene->instances.items[i].unseen && found[i].tracked < clip_count;
    return found;
}

// The run of that material among those from `first` on, which is added if it is new.
static uint32_t run_for(mk_job *job, mk_pool *pool, mk_effect_source *source, uint32_t first,
                        uint32_t material)
{
    for (uint32_t run = first; run < source->materials.count; run++)
        if (source->materials.items[run] == material)
            return run;
    return MK_PUSH(job, pool, &source->materials, material) ? source->materials.count - 1 : MK_NONE;
}

static bool add_emitters(mk_job *job, mk_pool *pool, mk_effect_source *source, const bool *is_ordinary,
                         mk_effect_part part)
{
    const mk_scene *scene = &source->scene;
    uint32_t first = source->materials.count;
    bool particles = part == MK_EFFECT_SPRITE;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_instance *instance = &scene->instances.items[i];
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        if (is_ordinary[i] || instance->is_sprite_shape || particles != (mesh->particle_ids != NULL))
            continue;
        uint32_t *lists = MK_NEW(job, pool, uint32_t, mesh->submesh_count);
        for (uint32_t s = 0; lists && s < mesh->submesh_count; s++) {
            uint32_t material =
                particles && source->shapes.count > 0 ? MK_NONE : mk_instance_material(instance, s);
            bool held = mesh->submeshes[s].topology == (particles ? MK_POINTS : MK_TRIANGLES);
            lists[s] = held ? run_for(job, pool, source, first, material) : MK_NONE;
            if (!held && mesh->submeshes[s].count > 0)
                mk_warn_in(job, "lines-dropped", mk_instance_file(scene, i),
                           "the lines and points of mesh '%s' are left out: a bake holds triangles",
                           mk_instance_name(scene, i));
        }
        if (mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV) > 1 ||
            mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_COLOR) > 1)
            mk_warn_in(job, "attribute-dropped", mk_instance_file(scene, i),
                       "'%s' is stored anew each frame, with only its first UV set and its first colours",
                       mk_instance_name(scene, i));
        source->lacks_widths |= particles && !mk_mesh_widths(mesh);
        if (mk_job_failed(job) || !MK_PUSH(job, pool, &source->emitters, (mk_emitter){i, lists}))
            return false;
    }
    source->lists[part] = source->materials.count - first;
    return true;
}

static bool add_ordinary(mk_job *job, mk_pool *pool, mk_effect_source *source, uint32_t instance,
                         animation wanted)
{
    const mk_mesh *mesh = mk_instance_mesh(&source->scene, instance);
    bool has_slots = mk_mesh_triangle_count(mesh) > 0;
    mk_ordinary ordinary = {instance, MK_NONE, wanted.computed, MK_NONE};
    if (has_slots && wanted.colors) {
        uint32_t count = wanted.computed ? mesh->vertex_count : mesh->point_count;
        if (count >= MK_MOST_WORD - source->color_count)
            return mk_fail(job, MK_ERROR_LIMIT, "a bake can animate the colours of at most %d vertices",
                           MK_MOST_WORD - 1);
        ordinary.color = source->color_count;
        source->color_count += count;
    }
    if (has_slots && wanted.hides)
        ordinary.shown = source->switch_count++;
    return MK_PUSH(job, pool, &source->ordinaries, ordinary);
}

static bool sort_instances(mk_job *job, mk_pool *pool, mk_effect_source *source,
                           const mk_bake_options *options, const animation *animations, bool *is_ordinary)
{
    const mk_scene *scene = &source->scene;
    mk_box shapes = mk_box_empty();
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        bool is_shape = scene->instances.items[i].is_sprite_shape;
        is_ordinary[i] =
            !is_shape && !mesh->particle_ids && !animations[i].changes && options->mode != MK_MODE_REMESH;
        if ((is_ordinary[i] && !add_ordinary(job, pool, source, i, animations[i])) ||
            (is_shape && !MK_PUSH(job, pool, &source->shapes, i)))
            return false;
        shapes = is_shape && mk_mesh_triangle_count(mesh) > 0 ? mk_box_union(shapes, mesh->bounds) : shapes;
    }
    mk_vec3 sides = mk_sub(shapes.max, shapes.min);
    source->shape_width = source->shapes.count > 0 ? fmaxf(fmaxf(sides.x, sides.y), sides.z) : 0;
    source->lists[MK_EFFECT_COLOR] = source->color_count > 0;
    source->lists[MK_EFFECT_VISIBILITY] = source->switch_count > 0;
    return add_emitters(job, pool, source, is_ordinary, MK_EFFECT_REMESH) &&
           add_emitters(job, pool, source, is_ordinary, MK_EFFECT_SPRITE);
}

static bool check_emitters(mk_job *job, const mk_effect_source *source, const mk_bake_options *options)
{
    if (options->mode == MK_MODE_SPRITE && source->lists[MK_EFFECT_SPRITE] == 0)
        return mk_bad_input(job, "the model has no particles for --mode sprite; leave out --mode");
    if (source->emitters.count == 0)
        return true;
    uint32_t first = source->emitters.items[0].instance;
    const char *name = mk_instance_name(&source->scene, first);
    const char *what =
        mk_instance_mesh(&source->scene, first)->particle_ids ? "particles" : "changing topology";
    const char *flag = options->layout != MK_LAYOUT_MESHKILN ? "--layout"
                       : options->root_motion                ? "--root-motion"
                       : options->variant_count > 0          ? "--variant"
                                                             : NULL;
    if (flag)
        return mk_bad_input(job, "a bake with %s cannot hold %s ('%s'); leave out %s, or that with --exclude",
                            flag, what, name, flag);
    if (options->lods > 0 || options->simplify > 0)
        mk_warn(job, "simplify-limited", "%s ('%s') cannot be simplified, and will keep all detail", what,
                name);
    if (options->tangents && source->lists[MK_EFFECT_REMESH] > 0)
        mk_warn(job, "attribute-dropped", "the tangents of changing topology ('%s') are not stored", name);
    return true;
}

// Other tools' shaders move vertices, and do nothing else.
static void drop_for_foreign_layout(mk_job *job, mk_effect_source *source)
{
    for (mk_effect_part part = MK_EFFECT_COLOR; part < MK_EFFECT_PARTS; part++) {
        if (source->lists[part] > 0)
            mk_warn(job, "animation-dropped", "that layout has no %s; leave out --layout to keep it",
                    part == MK_EFFECT_COLOR ? "animated colour, so the first frame's stays"
                                            : "visibility, so every mesh always shows");
        source->lists[part] = 0;
    }
}

mk_effect_source *mk_take_effects(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                                  const mk_manifest_clip *clips, uint32_t clip_count)
{
    mk_effect_source *source = MK_NEW(job, pool, mk_effect_source, 1);
    const animation *animations = find_animation(job, pool, scene, clips, clip_count);
    bool *is_ordinary = MK_NEW(job, pool, bool, scene->instances.count);
    if (!source || !animations || !is_ordinary)
        return NULL;
    // Removing instances changes only these two tables, and each new clip keeps the old one alive.
    source->scene = *scene;
    source->scene.instances.items =
        MK_COPY(job, pool, mk_instance, scene->instances.items, scene->instances.count);
    source->scene.clips.items = MK_COPY(job, pool, const mk_clip *, scene->clips.items, scene->clips.count);
    if (mk_job_failed(job) || !sort_instances(job, pool, source, options, animations, is_ordinary) ||
        !check_emitters(job, source, options))
        return NULL;
    if (options->layout != MK_LAYOUT_MESHKILN)
        drop_for_foreign_layout(job, source);
    for (mk_effect_part part = 0; part < MK_EFFECT_PARTS; part++)
        source->list_count += source->lists[part];
    source->one_width = options->sprite_width > 0;
    source->width = source->one_width ? (float)options->sprite_width : source->shape_width;
    return mk_scene_keep_instances(job, scene, is_ordinary) ? source : NULL;
}

mk_effect_part mk_part_of_list(const mk_effect_source *source, uint32_t list)
{
    mk_effect_part part = 0;
    for (; list >= source->lists[part]; part++)
        list -= source->lists[part];
    return part;
}
