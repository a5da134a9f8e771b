#include "format/abc/attributes.h"

typedef enum scope {
    EACH_CORNER,
    EACH_POINT,
    EACH_FACE,
    ONE_FOR_ALL,
    UNFIT
} scope;

mk_abc_attribute mk_abc_attribute_of(const mk_abc_property *property)
{
    const mk_abc_property *values =
        property && property->is_compound ? mk_abc_child(property, ".vals") : property;
    if (!values || values->sample_count == 0 || values->type >= MK_ABC_STRING)
        return (mk_abc_attribute){0};
    // Houdini may store a vector as several single numbers.
    const char *repeats = mk_abc_metadata(property->metadata, "arrayExtent");
    bool is_tuple = repeats[0] >= '2' && repeats[0] <= '9' && (repeats[1] == ';' || !repeats[1]);
    return (mk_abc_attribute){values, mk_abc_child(property, ".indices"), property->name, property->metadata,
                              values->extent * (is_tuple ? (uint32_t)(repeats[0] - '0') : 1)};
}

mk_abc_attribute mk_abc_attribute_in(const mk_abc_property *compound, const char *name, uint32_t width)
{
    mk_abc_attribute attribute = mk_abc_attribute_of(mk_abc_child(compound, name));
    return attribute.width == width ? attribute : (mk_abc_attribute){0};
}

// The declared scope is often missing or wrong, so it only decides among those that the count allows.
static scope find_scope(const char *metadata, uint32_t count, mk_abc_site totals)
{
    const uint32_t wanted[] = {totals.corner, totals.point, totals.face, 1};
    scope declared = mk_abc_says(metadata, "geoScope", "fvr")   ? EACH_CORNER
                     : mk_abc_says(metadata, "geoScope", "uni") ? EACH_FACE
                     : mk_abc_says(metadata, "geoScope", "con") ? ONE_FOR_ALL
                                                                : EACH_POINT;
    if (count == wanted[declared])
        return declared;
    for (scope other = EACH_CORNER; other < UNFIT; other++)
        if (count == wanted[other])
            return other;
    return count > wanted[declared] ? declared : UNFIT;
}

bool mk_abc_read_attribute(const mk_abc_fetch *fetch, const mk_abc_attribute *attribute,
                           const mk_abc_sites *sites, mk_corner_stream *stream)
{
    *stream = (mk_corner_stream){0};
    if (!attribute->values)
        return true;
    uint32_t floats, index_count;
    float *values = mk_abc_floats(fetch, attribute->values, &floats);
    const uint32_t *indices = values ? mk_abc_indices(fetch, attribute->indices, &index_count) : NULL;
    uint32_t *picks = indices ? MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, sites->count) : NULL;
    if (!picks)
        return false;
    uint32_t value_count = floats / attribute->width;
    scope each = find_scope(attribute->metadata, index_count > 0 ? index_count : value_count, sites->totals);
    if (value_count == 0 || each == UNFIT)
        return true;
    for (uint32_t i = 0; i < floats; i++)
        values[i] = isfinite(values[i]) ? values[i] : 0;
    for (uint32_t i = 0; i < sites->count; i++) {
        mk_abc_site site = sites->items[i];
        uint32_t pick = each == EACH_CORNER  ? site.corner
                        : each == EACH_POINT ? site.point
                        : each == EACH_FACE  ? site.face
                                             : 0;
        pick = index_count > 0 ? indices[pick] : pick;
        picks[i] = pick < value_count ? pick : MK_NONE;
    }
    *stream = (mk_corner_stream){values, value_count, picks};
    return true;
}

bool mk_abc_read_colors(const mk_abc_fetch *fetch, const mk_abc_attribute *color,
                        const mk_abc_attribute *alpha, const mk_abc_sites *sites, mk_corner_stream *stream)
{
    mk_corner_stream colors, alphas;
    *stream = (mk_corner_stream){0};
    if (!mk_abc_read_attribute(fetch, color, sites, &colors) ||
        !mk_abc_read_attribute(fetch, alpha, sites, &alphas))
        return false;
    if (!colors.values && !alphas.values)
        return true;
    mk_vec4 *whole = MK_NEW_RAW(fetch->job, fetch->pool, mk_vec4, sites->count);
    for (uint32_t i = 0; whole && i < sites->count; i++) {
        const float *rgb = mk_corner_value(&colors, color->width, i),
                    *opacity = mk_corner_value(&alphas, 1, i);
        whole[i] =
            rgb ? (mk_vec4){rgb[0], rgb[1], rgb[2], color->width == 4 ? rgb[3] : 1} : (mk_vec4){1, 1, 1, 1};
        whole[i].w *= opacity ? *opacity : 1;
    }
    *stream = (mk_corner_stream){(const float *)whole, sites->count, NULL};
    return whole != NULL;
}
