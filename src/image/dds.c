// DirectDraw surfaces: the first mip level of the first image.
//
// Texels are either plain, with a bit mask for each channel, or in blocks of 4 by 4. A block holds two end
// values and, for each texel, an index into a ramp between them: 8 bytes for RGB, and 8 for a lone channel.
#include "image/bitmap.h"

#include <math.h>

typedef enum packing {
    UNKNOWN,
    MASKED,
    BC1, // colour, with one index that may mean clear
    BC2, // four bits of alpha for each texel, then colour
    BC3, // alpha as a lone channel, then colour
    BC4, // grey
    BC5, // X and Y of a normal
    BC5_SIGNED,
    BC7,
} packing;

typedef struct surface {
    packing packing;
    uint32_t bits;     // of a masked texel
    uint32_t masks[4]; // red, green, blue, alpha
    size_t start;
} surface;

enum {
    // Places in the file.
    HEIGHT = 12,
    WIDTH = 16,
    FORMAT_FLAGS = 80,
    FOURCC = 84,
    BIT_COUNT = 88,
    MASKS = 92,
    HEADER_SIZE = 128,
    DX10_HEADER_SIZE = 148,

    HAS_ALPHA = 0x1,
    HAS_FOURCC = 0x4,
    IS_RGB = 0x40,
    IS_GREY = 0x20000,
};

static uint32_t word_at(const uint8_t *file, size_t place)
{
    return (uint32_t)mk_little_endian(file + place, 4);
}

static surface describe_dxgi(uint32_t format)
{
    // Each run is a format's typeless, plain and sRGB forms.
    static const struct {
        uint32_t first, last;
        surface surface;
    } formats[] = {
        {27, 29, {MASKED, 32, {0xff, 0xff00, 0xff0000, 0xff000000}, 0}},
        {70, 72, {.packing = BC1}},
        {73, 75, {.packing = BC2}},
        {76, 78, {.packing = BC3}},
        {79, 80, {.packing = BC4}},
        {82, 83, {.packing = BC5}},
        {84, 84, {.packing = BC5_SIGNED}},
        {87, 87, {MASKED, 32, {0xff0000, 0xff00, 0xff, 0xff000000}, 0}},
        {88, 88, {MASKED, 32, {0xff0000, 0xff00, 0xff, 0}, 0}},
        {90, 91, {MASKED, 32, {0xff0000, 0xff00, 0xff, 0xff000000}, 0}},
        {92, 93, {MASKED, 32, {0xff0000, 0xff00, 0xff, 0}, 0}},
        {97, 99, {.packing = BC7}},
    };
    surface found = {0};
    for (size_t i = 0; i < MK_COUNT(formats); i++) {
        if (format >= formats[i].first && format <= formats[i].last)
            found = formats[i].surface;
    }
    found.start = DX10_HEADER_SIZE;
    return found;
}

static surface describe(const uint8_t *file, size_t size)
{
    static const struct {
        const char *code;
        packing packing;
    } codes[] = {{"DXT1", BC1}, {"DXT3", BC2}, {"DXT5", BC3}, {"ATI1", BC4},
                 {"BC4U", BC4}, {"ATI2", BC5}, {"BC5U", BC5}, {"BC5S", BC5_SIGNED}};
    uint32_t flags = word_at(file, FORMAT_FLAGS);
    surface found = {.bits = word_at(file, BIT_COUNT), .start = HEADER_SIZE};
    if (flags & HAS_FOURCC) {
        if (size >= DX10_HEADER_SIZE && memcmp(file + FOURCC, "DX10", 4) == 0)
            return describe_dxgi(word_at(file, HEADER_SIZE));
        for (size_t i = 0; i < MK_COUNT(codes); i++) {
            if (memcmp(file + FOURCC, codes[i].code, 4) == 0)
                found.packing = codes[i].packing;
        }
    } else if (flags & (IS_RGB | IS_GREY) && found.bits % 8 == 0 && found.bits >= 8 && found.bits <= 32) {
        found.packing = MASKED;
        for (size_t i = 0; i < 3; i++)
            found.masks[i] = flags & IS_GREY
                                 ? (uint32_t)(found.bits == 16 && !(flags & HAS_ALPHA) ? 0xffff : 0xff)
                                 : word_at(file, MASKS + 4 * i);
        found.masks[3] = flags & HAS_ALPHA ? word_at(file, MASKS + 12) : 0;
    }
    return found;
}

static uint8_t unmask(uint32_t bits, uint32_t mask, uint8_t otherwise)
{
    return mask ? (uint8_t)(((uint64_t)(bits & mask) * UINT8_MAX + mask / 2) / mask) : otherwise;
}

static mk_texel masked_texel(uint32_t bits, const uint32_t masks[4])
{
    return (mk_texel){unmask(bits, masks[0], 0), unmask(bits, masks[1], 0), unmask(bits, masks[2], 0),
                      unmask(bits, masks[3], UINT8_MAX)};
}

static uint8_t ramp(unsigned from, unsigned to, unsigned step, unsigned steps)
{
    return (uint8_t)((from * (steps - step) + to * step + steps / 2) / steps);
}

// With the smaller end first, BC1 has a shorter ramp and a clear texel.
static void unpack_colors(const uint8_t *block, bool may_be_clear, mk_texel texels[16])
{
    static const uint32_t masks[4] = {0xf800, 0x7e0, 0x1f, 0};
    uint32_t first = word_at(block, 0) & 0xffff, second = word_at(block, 0) >> 16;
    mk_texel a = masked_texel(first, masks), b = masked_texel(second, masks), palette[4] = {a, b};
    unsigned steps = may_be_clear && first <= second ? 2 : 3;
    for (unsigned i = 1; i < steps; i++)
        palette[i + 1] = (mk_texel){ramp(a.r, b.r, i, steps), ramp(a.g, b.g, i, steps),
                                    ramp(a.b, b.b, i, steps), UINT8_MAX};
    for (unsigned i = 0; i < 16; i++)
        texels[i] = palette[word_at(block, 4) >> 2 * i & 3];
}

// With the smaller end first, the ramp is shorter, and 0 and 255 follow it.
static void unpack_channel(const uint8_t *block, bool is_signed, uint8_t values[16])
{
    uint8_t bias = is_signed ? 128 : 0, palette[8] = {block[0] ^ bias, block[1] ^ bias, [7] = UINT8_MAX};
    unsigned steps = palette[0] <= palette[1] ? 5 : 7;
    for (unsigned i = 1; i < steps; i++)
        palette[i + 1] = ramp(palette[0], palette[1], i, steps);
    uint64_t indices = mk_little_endian(block + 2, 6);
    for (unsigned i = 0; i < 16; i++)
        values[i] = palette[indices >> 3 * i & 7];
}

static mk_texel complete_normal(uint8_t x, uint8_t y)
{
    float u = (float)x / 127.5f - 1, v = (float)y / 127.5f - 1;
    return (mk_texel){x, y, (uint8_t)(128 + 127.5f * sqrtf(fmaxf(1 - u * u - v * v, 0))), UINT8_MAX};
}

static void unpack_block(packing kind, const uint8_t *block, mk_texel texels[16])
{
    uint8_t first[16] = {0}, second[16] = {0};
    if (kind <= BC3)
        unpack_colors(kind == BC1 ? block : block + 8, kind == BC1, texels);
    if (kind >= BC3)
        unpack_channel(block, kind == BC5_SIGNED, first);
    if (kind >= BC5)
        unpack_channel(block + 8, kind == BC5_SIGNED, second);
    for (unsigned i = 0; i < 16; i++) {
        if (kind == BC2)
            texels[i].a = (uint8_t)(17 * (block[i / 2] >> 4 * (i % 2) & 15));
        else if (kind == BC3)
            texels[i].a = first[i];
        else if (kind == BC4)
            texels[i] = (mk_texel){first[i], first[i], first[i], UINT8_MAX};
        else if (kind >= BC5)
            texels[i] = complete_normal(first[i], second[i]);
    }
}

static void unpack_blocks(packing kind, const uint8_t *block, size_t block_size, const mk_bitmap *bitmap)
{
    for (size_t top = 0; top < bitmap->height; top += 4) {
        for (size_t left = 0; left < bitmap->width; left += 4, block += block_size) {
            mk_texel texels[16];
            if (kind == BC7)
                mk_unpack_bc7(block, texels);
            else
                unpack_block(kind, block, texels);
            for (size_t row = 0; row < MK_MIN(4, bitmap->height - top); row++)
                memcpy(bitmap->texels + (top + row) * bitmap->width + left, texels + 4 * row,
                       MK_MIN(4, bitmap->width - left) * sizeof *texels);
        }
    }
}

bool mk_dds_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap)
{
    const uint8_t *bytes = file.data;
    if (file.size < HEADER_SIZE)
        return mk_bad_input(job, "it ends early");
    surface found = describe(bytes, file.size);
    if (found.packing == UNKNOWN)
        return mk_fail(job, MK_ERROR_UNSUPPORTED,
                       "it is a DDS, but not of plain colours, BC1 to BC5, or BC7");
    uint32_t width = word_at(bytes, WIDTH), height = word_at(bytes, HEIGHT);
    bool masked = found.packing == MASKED;
    size_t unit = masked ? found.bits / 8 : found.packing == BC1 || found.packing == BC4 ? 8 : 16;
    double units = masked ? (double)width * height : ceil(width / 4.0) * ceil(height / 4.0);
    if (units * (double)unit > (double)(file.size - found.start))
        return mk_bad_input(job, "it ends early");
    if (!mk_bitmap_allocate(job, pool, width, height, bitmap))
        return false;
    const uint8_t *data = bytes + found.start;
    if (!masked)
        unpack_blocks(found.packing, data, unit, bitmap);
    for (size_t i = 0; masked && i < mk_texel_count(bitmap); i++)
        bitmap->texels[i] = masked_texel((uint32_t)mk_little_endian(data + i * unit, unit), found.masks);
    return true;
}
