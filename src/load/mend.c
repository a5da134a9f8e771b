#include "load/mend.h"

typedef struct mender {
    mk_job *job;
    mk_mesh *mesh;
    bool changed;
} mender;

// The array itself if it is sound, or else a mended copy.
static const void *mended(mender *m, const void *values, size_t count, float stand_in)
{
    const float *given = values;
    float *copy = NULL;
    for (size_t i = 0; given && i < count; i++) {
        if (isfinite(given[i]))
            continue;
        copy = copy ? copy : MK_COPY(m->job, &m->mesh->shared.pool, float, given, count);
        if (!copy)
            break;
        copy[i] = stand_in;
        m->changed = true;
    }
    return copy ? copy : given;
}

static void mend_attributes(mender *m)
{
    mk_mesh *mesh = m->mesh;
    mesh->attributes =
        MK_COPY(m->job, &mesh->shared.pool, mk_attribute, mesh->attributes, mesh->attribute_count);
    for (uint32_t i = 0; mesh->attributes && i < mesh->attribute_count; i++) {
        mk_attribute *attribute = &mesh->attributes[i];
        attribute->values = mended(m, attribute->values, (size_t)attribute->width * mesh->vertex_count,
                                   attribute->kind == MK_ATTRIBUTE_COLOR ? 1 : 0);
    }
}

static void mend_morphs(mender *m)
{
    mk_mesh *mesh = m->mesh;
    mesh->morphs = MK_COPY(m->job, &mesh->shared.pool, mk_morph, mesh->morphs, mesh->morph_count);
    for (uint32_t i = 0; mesh->morphs && i < mesh->morph_count; i++) {
        mk_morph *morph = &mesh->morphs[i];
        mk_shape *shapes = MK_COPY(m->job, &mesh->shared.pool, mk_shape, morph->shapes, morph->shape_count);
        for (uint32_t s = 0; shapes && s < morph->shape_count; s++) {
            shapes[s].normals = mended(m, shapes[s].normals, 3 * (size_t)shapes[s].count, 0);
            shapes[s].tangents = mended(m, shapes[s].tangents, 3 * (size_t)shapes[s].count, 0);
        }
        morph->shapes = shapes;
    }
}

bool mk_mend_shading(mk_job *job, mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        if (!scene->meshes.items[i]->has_nan)
            continue;
        mender m = {job, mk_mesh_derive(job, scene->meshes.items[i]), false};
        if (!m.mesh)
            return false;
        mend_attributes(&m);
        mend_morphs(&m);
        if (!m.changed) {
            mk_mesh_release(m.mesh);
            continue;
        }
        mk_warn(job, "value-changed",
                "mesh '%s' has UVs, colours or morph normals that are NaN or infinite; colours become 1, and "
                "the rest 0",
                m.mesh->name);
        if (!mk_scene_replace_mesh(scene, i, mk_mesh_finished(job, m.mesh)))
            return false;
    }
    return !mk_job_failed(job);
}

// Only the first set tints a material.
static bool is_painted_black(const mk_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const mk_attribute *colors = &mesh->attributes[i];
        if (colors->kind != MK_ATTRIBUTE_COLOR)
            continue;
        for (size_t at = 0; at < (size_t)colors->width * mesh->vertex_count; at++) {
            if (at % colors->width < 3 && colors->values[at] != 0)
                return false;
        }
        return mesh->vertex_count > 0;
    }
    return false;
}

// A fade may start from black.
static bool is_repainted(const mk_scene *scene, uint32_t mesh)
{
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            const mk_vertex_track *track = &clip->vertex_tracks.items[t];
            if (track->frames->has_colors && scene->instances.items[track->instance].mesh == mesh)
                return true;
        }
    }
    return false;
}

void mk_warn_of_black_colors(mk_job *job, const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        if (is_painted_black(scene->meshes.items[i]) && !is_repainted(scene, i))
            mk_warn(
                job, "mesh-faulty",
                "the vertex colours of mesh '%s' are all black, and so is the mesh wherever they tint it, as "
                "in glTF; if that is not meant, export it without them",
                scene->meshes.items[i]->name);
    }
}
