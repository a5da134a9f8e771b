#include "format/sampled_attributes.h"

// The declared scope is often missing or wrong, so it only decides among those that the count allows.
static mk_scope find_scope(mk_scope declared, uint32_t count, mk_site totals)
{
    const uint32_t wanted[] = {totals.corner, totals.point, totals.face, 1};
    if (count == wanted[declared])
        return declared;
    for (mk_scope other = MK_EACH_CORNER; other < MK_NO_SCOPE; other++)
        if (count == wanted[other])
            return other;
    return count > wanted[declared] ? declared : MK_NO_SCOPE;
}

bool mk_fetch_attribute(const mk_fetch *fetch, const mk_sampled_attribute *attribute, const mk_sites *sites,
                        mk_corner_stream *stream)
{
    *stream = (mk_corner_stream){0};
    if (!attribute->values)
        return true;
    uint32_t floats, index_count;
    float *values = mk_fetch_floats(fetch, attribute->values, &floats);
    const uint32_t *indices = values ? mk_fetch_indices(fetch, attribute->indices, &index_count) : NULL;
    uint32_t *picks = indices ? MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, sites->count) : NULL;
    if (!picks)
        return false;
    uint32_t value_count = floats / attribute->width;
    mk_scope each = find_scope(attribute->scope, index_count > 0 ? index_count : value_count, sites->totals);
    if (value_count == 0 || each == MK_NO_SCOPE)
        return true;
    for (uint32_t i = 0; i < floats; i++)
        values[i] = isfinite(values[i]) ? values[i] : 0;
    for (uint32_t i = 0; i < sites->count; i++) {
        mk_site site = sites->items[i];
        uint32_t pick = each == MK_EACH_CORNER  ? site.corner
                        : each == MK_EACH_POINT ? site.point
                        : each == MK_EACH_FACE  ? site.face
                                                : 0;
        pick = index_count > 0 ? indices[pick] : pick;
        picks[i] = pick < value_count ? pick : MK_NONE;
    }
    *stream = (mk_corner_stream){values, value_count, picks};
    return true;
}

bool mk_fetch_colors(const mk_fetch *fetch, const mk_sampled_attribute *color,
                     const mk_sampled_attribute *alpha, const mk_sites *sites, mk_corner_stream *stream)
{
    mk_corner_stream colors, alphas;
    *stream = (mk_corner_stream){0};
    if (!mk_fetch_attribute(fetch, color, sites, &colors) ||
        !mk_fetch_attribute(fetch, alpha, sites, &alphas))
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
