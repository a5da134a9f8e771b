// A PSD's fourth channel is either its layers' transparency, with the colours laid over white, or a mask that
// the artist saved, with the colours untouched. stb_image takes the white out in both cases, so for the
// second the colours come from a copy of the file that has only three channels.
#include "base/buffer.h"
#include "image/bitmap.h"

enum {
    CHANNELS = 12,
    HEADER_SIZE = 26,
    SECTIONS = 3, // palette, resources and layers
};

// 0 past the end.
static uint64_t big_endian(mk_bytes file, uint64_t at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && at + size <= file.size; i++)
        value = value << 8 | ((const uint8_t *)file.data)[at + i];
    return value;
}

bool mk_psd_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap)
{
    if (!mk_stb_decode(job, pool, file, bitmap))
        return false;
    uint64_t channels = big_endian(file, CHANNELS, 2), layers = 0, at = HEADER_SIZE;
    for (int i = 0; i < SECTIONS; i++) {
        layers = at;
        at += 4 + big_endian(file, at, 4);
    }
    // A negative count of layers says that it is transparency.
    bool has_layers = big_endian(file, layers, 4) > 0 && big_endian(file, layers + 4, 4) > 0;
    if (channels < 4 || (has_layers && big_endian(file, layers + 8, 2) > INT16_MAX))
        return true;
    // Packed rows follow a table of their lengths, channel by channel.
    uint64_t lengths = big_endian(file, at, 2) ? 2 * (uint64_t)bitmap->height : 0;
    uint64_t rows = at + 2 + channels * lengths;
    if (rows > file.size)
        return mk_bad_input(job, "it ends early");
    mk_buffer copy = mk_buffer_make(job, pool);
    mk_append(&copy, file.data, (size_t)(at + 2 + 3 * lengths));
    mk_append(&copy, (const uint8_t *)file.data + rows, file.size - (size_t)rows);
    if (copy.failed)
        return false;
    copy.data[CHANNELS + 1] = 3;
    mk_bitmap colors;
    if (!mk_stb_decode(job, pool, mk_buffer_bytes(&copy), &colors))
        return false;
    for (size_t i = 0; i < mk_texel_count(bitmap); i++)
        colors.texels[i].a = bitmap->texels[i].a;
    *bitmap = colors;
    return true;
}
