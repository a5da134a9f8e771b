// Values that a shape has for each corner, point or face, or once for all: normals, UVs, colours, widths.
#ifndef MK_FORMAT_SAMPLED_ATTRIBUTES_H
#define MK_FORMAT_SAMPLED_ATTRIBUTES_H

#include "format/samples.h"
#include "scene/polygons.h"

// A place on a shape, by the file's own numbering. For counts, how many of each it has.
typedef struct mk_site {
    uint32_t point, corner, face;
} mk_site;

typedef struct mk_sites {
    const mk_site *items;
    uint32_t count;
    mk_site totals;
} mk_sites;

typedef enum mk_scope {
    MK_EACH_CORNER,
    MK_EACH_POINT,
    MK_EACH_FACE,
    MK_ONE_FOR_ALL,
    MK_NO_SCOPE
} mk_scope;

typedef struct mk_sampled_attribute {
    const mk_series *values; // NULL if there is no such attribute
    const mk_series *indices;
    const char *name;
    uint32_t width;
    mk_scope scope; // as the file declares it
} mk_sampled_attribute;

static inline bool mk_attribute_changes(const mk_sample_source *source, const mk_sampled_attribute *attribute)
{
    return mk_changes(source, attribute->values) || mk_changes(source, attribute->indices);
}

// Its value at each site, with zero for any that is not a number. The stream has no values if the attribute
// is absent or does not fit the shape.
bool mk_fetch_attribute(const mk_fetch *fetch, const mk_sampled_attribute *attribute, const mk_sites *sites,
                        mk_corner_stream *stream);
// The same, widened to RGBA. Houdini keeps alpha in an attribute of its own. Either may be absent.
bool mk_fetch_colors(const mk_fetch *fetch, const mk_sampled_attribute *color,
                     const mk_sampled_attribute *alpha, const mk_sites *sites, mk_corner_stream *stream);

#endif
