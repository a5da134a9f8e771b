// Materials' pictures as texels, for those that must be converted, combined or examined.
#ifndef MK_IMAGE_BITMAP_H
#define MK_IMAGE_BITMAP_H

#include "base/pool.h"

typedef struct mk_texel {
    uint8_t r, g, b, a;
} mk_texel;

typedef struct mk_bitmap {
    uint32_t width, height;
    mk_texel *texels; // from the top row down
} mk_bitmap;

static inline size_t mk_texel_count(const mk_bitmap *bitmap)
{
    return (size_t)bitmap->width * bitmap->height;
}

// Zeroed, and within the job's limit on unpacked bytes.
bool mk_bitmap_allocate(mk_job *job, mk_pool *pool, uint32_t width, uint32_t height, mk_bitmap *bitmap);
bool mk_bitmap_is_opaque(const mk_bitmap *bitmap);

// Takes PNG, JPEG, TGA, BMP, PSD and DDS, told apart by their contents.
bool mk_bitmap_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap);
// A PNG, with alpha only if some texel needs it.
bool mk_bitmap_encode(mk_job *job, mk_pool *pool, const mk_bitmap *bitmap, mk_bytes *file);

// The decoders behind mk_bitmap_decode.
bool mk_bmp_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap);
bool mk_dds_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap);
bool mk_psd_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap);
bool mk_stb_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap);
bool mk_jpeg_tables_fit(mk_bytes file);
void mk_unpack_bc7(const uint8_t *block, mk_texel texels[16]);

static inline uint64_t mk_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

#endif
