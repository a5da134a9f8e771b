#include "image/bitmap.h"

#include "base/buffer.h"
#include "base/deflate.h"

enum {
    LONGEST_SIDE = 32768,
    DEFLATE_LEVEL = 4,
    FILTER_UP = 2,
};

bool mk_bitmap_allocate(mk_job *job, mk_pool *pool, uint32_t width, uint32_t height, mk_bitmap *bitmap)
{
    if (width == 0 || height == 0 || width > LONGEST_SIDE || height > LONGEST_SIDE)
        return mk_bad_input(job, "it claims to be %u by %u texels", width, height);
    if (!mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, 4.0 * width * height))
        return false;
    *bitmap = (mk_bitmap){width, height, MK_NEW(job, pool, mk_texel, (size_t)width * height)};
    return bitmap->texels != NULL;
}

static bool has_alpha_throughout(const mk_bitmap *bitmap, uint8_t alpha)
{
    for (size_t i = 0; i < mk_texel_count(bitmap); i++) {
        if (bitmap->texels[i].a != alpha)
            return false;
    }
    return true;
}

bool mk_bitmap_is_opaque(const mk_bitmap *bitmap)
{
    return has_alpha_throughout(bitmap, UINT8_MAX);
}

static bool starts_with(mk_bytes file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

bool mk_bitmap_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap)
{
    if (starts_with(file, "\xff") && !mk_jpeg_tables_fit(file))
        return mk_bad_input(job, "it is damaged");
    if (!(starts_with(file, "DDS ")   ? mk_dds_decode
          : starts_with(file, "8BPS") ? mk_psd_decode
          : starts_with(file, "BM")   ? mk_bmp_decode
                                      : mk_stb_decode)(job, pool, file, bitmap))
        return false;
    // Many programs pad each texel to 32 bits with a zero.
    if (has_alpha_throughout(bitmap, 0)) {
        for (size_t i = 0; i < mk_texel_count(bitmap); i++)
            bitmap->texels[i].a = UINT8_MAX;
    }
    return true;
}

static void append_word(mk_buffer *out, uint32_t word)
{
    mk_append(out, (uint8_t[]){word >> 24, word >> 16 & 0xff, word >> 8 & 0xff, word & 0xff}, 4);
}

static void append_chunk(mk_buffer *out, const char type[4], mk_bytes data)
{
    append_word(out, (uint32_t)data.size);
    mk_append(out, type, 4);
    mk_append(out, data.data, data.size);
    append_word(out, mk_crc32(mk_crc32(0, (mk_bytes){type, 4}), data));
}

static void filter_rows(const mk_bitmap *bitmap, size_t channels, uint8_t *out)
{
    for (size_t y = 0; y < bitmap->height; y++) {
        const uint8_t *row = (const uint8_t *)(bitmap->texels + y * bitmap->width);
        const uint8_t *above = y ? row - sizeof(mk_texel) * bitmap->width : NULL;
        *out++ = FILTER_UP;
        for (size_t at = 0; at < sizeof(mk_texel) * bitmap->width; at += sizeof(mk_texel)) {
            for (size_t i = at; i < at + channels; i++)
                *out++ = (uint8_t)(row[i] - (above ? above[i] : 0));
        }
    }
}

bool mk_bitmap_encode(mk_job *job, mk_pool *pool, const mk_bitmap *bitmap, mk_bytes *file)
{
    bool opaque = mk_bitmap_is_opaque(bitmap);
    size_t channels = opaque ? 3 : 4;
    size_t size = mk_texel_count(bitmap) * channels + bitmap->height, room = size + size / 100 + 128;
    if (room > INT32_MAX)
        return mk_fail(job, MK_ERROR_LIMIT, "%u by %u texels are too many", bitmap->width, bitmap->height);
    uint8_t *rows = MK_NEW_RAW(job, pool, uint8_t, size + room);
    mk_deflater *deflater = rows ? mk_deflater_create(job, DEFLATE_LEVEL) : NULL;
    if (!deflater)
        return false;
    filter_rows(bitmap, channels, rows);
    mk_bytes packed = {rows + size, mk_deflate(deflater, (mk_bytes){rows, size}, rows + size, room)};
    mk_deflater_destroy(deflater);

    mk_buffer header = mk_buffer_make(job, pool), out = mk_buffer_make(job, pool);
    append_word(&header, bitmap->width);
    append_word(&header, bitmap->height);
    mk_append(&header, (uint8_t[]){8, opaque ? 2 : 6, 0, 0, 0}, 5);
    mk_append_text(&out, "\x89PNG\r\n\x1a\n");
    append_chunk(&out, "IHDR", mk_buffer_bytes(&header));
    append_chunk(&out, "IDAT", packed);
    append_chunk(&out, "IEND", (mk_bytes){"", 0});
    mk_free(pool, rows);
    *file = mk_buffer_bytes(&out);
    return !mk_job_failed(job);
}
