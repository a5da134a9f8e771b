// Values that a shape has for each corner, point or face, or once for all: normals, UVs, colours, widths.
#ifndef MK_FORMAT_ABC_ATTRIBUTES_H
#define MK_FORMAT_ABC_ATTRIBUTES_H

#include "format/abc/samples.h"
#include "scene/polygons.h"

// A place on a shape, by the file's own numbering. For counts, how many of each it has.
typedef struct mk_abc_site {
    uint32_t point, corner, face;
} mk_abc_site;

typedef struct mk_abc_sites {
    const mk_abc_site *items;
    uint32_t count;
    mk_abc_site totals;
} mk_abc_sites;

typedef struct mk_abc_attribute {
    const mk_abc_property *values; // NULL if there is no such attribute
    const mk_abc_property *indices;
    const char *name, *metadata;
    uint32_t width;
} mk_abc_attribute;

// From an array, or a compound of values and indices. `property` may be NULL.
mk_abc_attribute mk_abc_attribute_of(const mk_abc_property *property);
// The same, but none unless it has that width.
mk_abc_attribute mk_abc_attribute_in(const mk_abc_property *compound, const char *name, uint32_t width);

static inline bool mk_abc_attribute_changes(const mk_abc_attribute *attribute)
{
    return mk_abc_changes(attribute->values) || mk_abc_changes(attribute->indices);
}

// Its value at each site, with zero for any that is not a number. The stream has no values if the attribute
// is absent or does not fit the shape.
bool mk_abc_read_attribute(const mk_abc_fetch *fetch, const mk_abc_attribute *attribute,
                           const mk_abc_sites *sites, mk_corner_stream *stream);
// The same, widened to RGBA. Houdini keeps alpha in an attribute of its own. Either may be absent.
bool mk_abc_read_colors(const mk_abc_fetch *fetch, const mk_abc_attribute *color,
                        const mk_abc_attribute *alpha, const mk_abc_sites *sites, mk_corner_stream *stream);

#endif
