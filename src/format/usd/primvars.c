#include "format/usd/primvars.h"

#define PRIMVARS "primvars:"

// None unless it has from `least` to `most` numbers for each place. `name` may be NULL after a failure.
static mk_sampled_attribute find_attribute(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                                           uint32_t least, uint32_t most)
{
    const mk_usd_attribute *values = name ? mk_usd_find(stage, prim, name) : NULL;
    uint32_t width = 0;
    for (uint32_t k = 0; values && width == 0 && k < values->count; k++)
        width = mk_usd_is(values->samples[k].datum.value, MK_USD_NUMBERS)
                    ? values->samples[k].datum.value->width
                    : 0;
    const char *indices =
        width >= least && width <= most ? mk_usd_join(&stage->loader, name, ":indices", "") : NULL;
    if (!indices)
        return (mk_sampled_attribute){0};
    const char *scope = mk_usd_text(mk_usd_metadata(prim, name, MK_USD_INTERPOLATION).value),
               *own = mk_usd_after(name, PRIMVARS);
    return (mk_sampled_attribute){values, mk_usd_find(stage, prim, indices), own ? own : name, width,
                                  mk_usd_same(scope, "faceVarying")                    ? MK_EACH_CORNER
                                  : mk_usd_same(scope, "uniform")                      ? MK_EACH_FACE
                                  : mk_usd_same(scope, "constant") || (own && !*scope) ? MK_ONE_FOR_ALL
                                                                                       : MK_EACH_POINT};
}

static mk_sampled_attribute find_primvar(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                                         uint32_t least, uint32_t most)
{
    return find_attribute(stage, prim, mk_usd_join(&stage->loader, PRIMVARS, name, ""), least, most);
}

// A primvar beats the plain attribute of its name.
static mk_sampled_attribute find_either(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                                        uint32_t width)
{
    mk_sampled_attribute primvar = find_primvar(stage, prim, name, width, width);
    return primvar.values ? primvar : find_attribute(stage, prim, name, width, width);
}

// Descendants inherit a primvar that is one value for all.
static mk_sampled_attribute find_inherited(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                                           uint32_t least, uint32_t most)
{
    const char *whole = mk_usd_join(&stage->loader, PRIMVARS, name, "");
    mk_sampled_attribute found = find_attribute(stage, prim, whole, least, most);
    while (!found.values && (prim = prim->parent) && prim->parent) {
        found = find_attribute(stage, prim, whole, least, most);
        found = found.scope == MK_ONE_FOR_ALL ? found : (mk_sampled_attribute){0};
    }
    return found;
}

static void find_colors(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                        mk_sampled_attribute *color, mk_sampled_attribute *alpha)
{
    *color = find_inherited(stage, prim, name, 3, 4);
    *alpha = mk_usd_same(name, "displayColor") ? find_inherited(stage, prim, "displayOpacity", 1, 1)
                                               : (mk_sampled_attribute){0};
}

static bool is_plain(const mk_fetch *fetch, const mk_sampled_attribute *attribute)
{
    uint32_t count;
    return !attribute->values ||
           (!mk_attribute_changes(fetch->source, attribute) &&
            mk_fetch_count(fetch, attribute->values, &count) && count <= attribute->width);
}

bool mk_usd_find_tint(mk_usd_reader *r, const mk_usd_prim *prim, mk_usd_paint *paint)
{
    bool has_surface = false;
    paint->color_name = NULL;
    for (uint32_t i = 0; i < paint->look_count; i++) {
        const mk_usd_look *look = paint->looks[i];
        has_surface |= look && look->has_surface;
        paint->color_name = look && look->color_name ? look->color_name : paint->color_name;
    }
    paint->color_name = has_surface ? paint->color_name : "displayColor";
    paint->tint = (mk_vec4){1, 1, 1, 1};
    if (!paint->color_name || mk_usd_is_a(prim, "Points"))
        return true;
    mk_pool pool = mk_pool_make(r->job);
    mk_fetch fetch = mk_usd_fetch(r->stage, &pool, prim);
    mk_sampled_attribute color, alpha;
    mk_corner_stream one;
    find_colors(r->stage, prim, paint->color_name, &color, &alpha);
    color.indices = alpha.indices = NULL;
    paint->is_tinted = is_plain(&fetch, &color) && is_plain(&fetch, &alpha);
    if (paint->is_tinted &&
        mk_fetch_colors(&fetch, &color, &alpha, &(mk_sites){&(mk_site){0}, 1, {1, 1, 1}}, &one) && one.values)
        paint->tint = *(const mk_vec4 *)one.values;
    mk_pool_free(&pool);
    return !mk_job_failed(r->job);
}

static void add_set(mk_job *job, mk_sampled_shape *shape, mk_sampled_attribute set)
{
    mk_sampled_attribute *sets = set.width == 2 ? shape->uvs : shape->colors;
    uint32_t *count = set.width == 2 ? &shape->uv_count : &shape->color_count, known = 0;
    while (set.values && known < *count && !(sets[known].values && mk_usd_same(sets[known].name, set.name)))
        known++;
    if (!set.values || known < *count)
        return;
    if (*count < MK_MOST_SETS)
        sets[(*count)++] = set;
    else
        mk_warn(job, "attribute-dropped", "'%s' has over %d sets of UVs or colours; the rest are left out",
                shape->name, MK_MOST_SETS);
}

// Textures number their UV sets, so the looks' come first and in their order.
static void find_wanted_uvs(mk_usd_reader *r, const mk_usd_prim *prim, const mk_usd_paint *paint,
                            mk_sampled_shape *shape)
{
    for (uint32_t i = 0; i < paint->look_count; i++) {
        const mk_usd_look *look = paint->looks[i];
        for (uint32_t set = 0; look && set < look->uv_count; set++) {
            mk_sampled_attribute wanted = find_primvar(r->stage, prim, look->uv_names[set], 2, 2);
            add_set(r->job, shape, wanted);
            if (wanted.values && (set >= shape->uv_count || !mk_usd_same(shape->uvs[set].name, wanted.name)))
                mk_warn(r->job, "material-changed", "on '%s', material '%s' gets another UV set than '%s'",
                        prim->path, look->material.name, wanted.name);
        }
    }
    add_set(r->job, shape, find_primvar(r->stage, prim, "st", 2, 2));
}

// The first colours multiply a material's, so beside a material there are none unless it shows them.
static void find_other_sets(mk_usd_reader *r, const mk_usd_prim *prim, const mk_usd_paint *paint,
                            mk_sampled_shape *shape)
{
    bool takes_colors =
        shape->color_count > 0 || (paint->color_name && mk_equal(mk_xyz(paint->tint), mk_v3(1, 1, 1)));
    mk_usd_property_names names = mk_usd_properties(r->stage, prim, PRIMVARS);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *own = name + strlen(PRIMVARS);
        const char *type = mk_usd_text(mk_usd_metadata(prim, name, MK_USD_TYPE_NAME).value);
        bool is_color = mk_usd_after(type, "color") && !mk_usd_same(own, "displayColor") &&
                        !(paint->color_name && mk_usd_same(own, paint->color_name));
        bool is_uv =
            !shape->is_particles && (mk_usd_after(type, "texCoord2") || mk_usd_after(type, "float2"));
        mk_sampled_attribute set = is_color || is_uv
                                       ? find_attribute(r->stage, prim, name, is_uv ? 2 : 3, is_uv ? 2 : 4)
                                       : (mk_sampled_attribute){0};
        if (!set.values || set.scope == MK_ONE_FOR_ALL)
            continue;
        if (is_uv || takes_colors)
            add_set(r->job, shape, set);
        else
            mk_warn(r->job, "attribute-dropped",
                    "the colours '%s' of '%s' are left out, as its material does not show them", own,
                    prim->path);
    }
}

bool mk_usd_describe_shape(mk_usd_reader *r, const mk_usd_prim *prim, const mk_usd_paint *paint,
                           mk_sampled_shape *shape)
{
    mk_usd_stage *stage = r->stage;
    shape->source = stage->source;
    shape->name = prim->name;
    shape->points = mk_usd_find(stage, prim, "points");
    shape->velocities = find_attribute(stage, prim, "velocities", 3, 3);
    shape->is_particles = mk_usd_is_a(prim, "Points");
    if (paint->color_name && !paint->is_tinted) {
        find_colors(stage, prim, paint->color_name, &shape->colors[0], &shape->alpha);
        shape->color_count = shape->colors[0].values || shape->alpha.values;
    }
    if (shape->is_particles) {
        shape->ids = mk_usd_find(stage, prim, "ids");
        shape->widths = find_either(stage, prim, "widths", 1);
        shape->width_scale = 1;
    } else {
        shape->face_counts = mk_usd_find(stage, prim, "faceVertexCounts");
        shape->face_indices = mk_usd_find(stage, prim, "faceVertexIndices");
        shape->holes = mk_usd_find(stage, prim, "holeIndices");
        shape->normals = find_either(stage, prim, "normals", 3);
        shape->is_clockwise = mk_usd_says(stage, prim, "orientation", "leftHanded");
        shape->is_faceted = mk_usd_says(stage, prim, "subdivisionScheme", "none") ||
                            mk_usd_says(stage, prim, "subdivisionScheme", "bilinear");
        find_wanted_uvs(r, prim, paint, shape);
    }
    find_other_sets(r, prim, paint, shape);
    return !mk_job_failed(r->job);
}
