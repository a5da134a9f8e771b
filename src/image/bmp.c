// BMP, through stb. It misreads OS/2's headers and short palettes, so an uncompressed file is first given
// Windows's header and a whole palette.
#include "image/bitmap.h"

#include <string.h>

enum {
    // Places in the file.
    TEXELS_OFFSET = 10,
    HEADER = 14,
    WIDTH = 18,
    HEIGHT = 22,
    PLANES = 26,
    DEPTH = 28,
    COMPRESSION = 30,
    // Sizes of headers. Later ones start as Windows's does.
    OLD_OS2_HEADER = 12,
    SHORTEST_NEW_HEADER = 16,
    WINDOWS_HEADER = 40,
};

static void put(uint8_t *at, uint32_t value)
{
    for (size_t i = 0; i < 4; i++)
        at[i] = value >> 8 * i & 0xff;
}

bool mk_bmp_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap)
{
    const uint8_t *in = file.data;
    uint32_t header = file.size >= WIDTH ? (uint32_t)mk_little_endian(in + HEADER, 4) : 0;
    uint32_t texels = header > 0 ? (uint32_t)mk_little_endian(in + TEXELS_OFFSET, 4) : 0;
    bool is_old = header == OLD_OS2_HEADER;
    if ((header < SHORTEST_NEW_HEADER && !is_old) || texels < (uint64_t)HEADER + header || texels > file.size)
        return mk_bad_input(job, "it is damaged");
    if (HEADER + header >= COMPRESSION + 4 && (uint32_t)mk_little_endian(in + COMPRESSION, 4) != 0)
        return mk_stb_decode(job, pool, file, bitmap);

    size_t side_size = is_old ? 2 : 4, color_size = is_old ? 3 : 4;
    uint32_t depth = (uint32_t)mk_little_endian(in + WIDTH + 2 * side_size + 2, 2),
             color_count = depth <= 8 ? 1u << depth : 0;
    uint32_t start = HEADER + WINDOWS_HEADER + 4 * color_count;
    size_t size = start + file.size - texels;
    uint8_t *out = MK_NEW(job, pool, uint8_t, size);
    if (!out)
        return false;
    memcpy(out, in, TEXELS_OFFSET);
    put(out + TEXELS_OFFSET, start);
    put(out + HEADER, WINDOWS_HEADER);
    put(out + WIDTH, (uint32_t)mk_little_endian(in + WIDTH, side_size));
    put(out + HEIGHT, (uint32_t)mk_little_endian(in + WIDTH + side_size, side_size));
    put(out + PLANES, 1);
    put(out + DEPTH, depth);
    for (size_t i = 0; i < MK_MIN(color_count, (texels - HEADER - header) / color_size); i++)
        memcpy(out + HEADER + WINDOWS_HEADER + 4 * i, in + HEADER + header + color_size * i, 3);
    memcpy(out + start, in + texels, file.size - texels);
    bool decoded = mk_stb_decode(job, pool, (mk_bytes){out, size}, bitmap);
    mk_free(pool, out);
    return decoded;
}
