// BC7 blocks, as Direct3D 11 defines them.
//
// The lowest set bit of a block picks one of eight layouts. The 16 texels are split into up to three subsets,
// by one of 64 fixed partitions. Each subset has two end colours, and each texel an index into the ramp
// between its subset's. Two of the layouts have a second index, so that one channel has a ramp of its own.
#include "image/bitmap.h"

// Subsets, and then the widths in bits of the fields.
typedef struct layout {
    uint8_t subsets, partition, rotation, selector, color, alpha, end_parity, subset_parity, index,
        second_index;
} layout;

static const layout layouts[8] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

// For each partition, the subset of each texel: one bit a texel with two subsets, and two bits with three.
static const uint16_t halves[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint32_t thirds[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};
// A bit for each anchor: the texel of each subset whose index is stored without its top bit, which is zero.
static const uint16_t half_anchors[64] = {
    0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001,
    0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101, 0x0101, 0x8001, 0x0005, 0x0101,
    0x0005, 0x0005, 0x0101, 0x0101, 0x0005, 0x0005, 0x8001, 0x8001, 0x0041, 0x0101, 0x0005, 0x0101, 0x8001,
    0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0005, 0x8001, 0x8001, 0x0041, 0x0041, 0x0005, 0x0041, 0x0101,
    0x8001, 0x8001, 0x0005, 0x0005, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0005, 0x8001};
static const uint16_t third_anchors[64] = {
    0x8009, 0x0109, 0x8101, 0x8009, 0x8101, 0x8009, 0x8009, 0x8101, 0x8101, 0x8101, 0x8041, 0x8041, 0x8041,
    0x8021, 0x8009, 0x0109, 0x8009, 0x0109, 0x8101, 0x8009, 0x8009, 0x0109, 0x8041, 0x0501, 0x0029, 0x8101,
    0x0141, 0x0441, 0x8101, 0x8021, 0x8401, 0x8101, 0x8101, 0x8009, 0x8009, 0x0421, 0x0441, 0x0501, 0x0301,
    0x8401, 0x8041, 0x8009, 0x8101, 0x8021, 0x8009, 0x8041, 0x8041, 0x8101, 0x8009, 0x8009, 0x8021, 0x8021,
    0x8021, 0x8101, 0x8021, 0x8401, 0x8021, 0x8401, 0x8101, 0xa001, 0x8009, 0x9001, 0x8009, 0x0109};

typedef struct bit_reader {
    const uint8_t *block;
    unsigned at;
} bit_reader;

static unsigned take(bit_reader *bits, unsigned count)
{
    unsigned value = 0;
    for (unsigned i = 0; i < count; i++, bits->at++)
        value |= (bits->block[bits->at / 8] >> bits->at % 8 & 1u) << i;
    return value;
}

// A parity bit is one more low bit for every channel of an end, or of both ends of a subset.
static void read_ends(bit_reader *bits, const layout *form, unsigned ends[6][4])
{
    for (unsigned channel = 0; channel < 4; channel++) {
        for (unsigned end = 0; end < 2u * form->subsets; end++)
            ends[end][channel] = take(bits, channel < 3 ? form->color : form->alpha);
    }
    unsigned extra = form->end_parity | form->subset_parity;
    for (unsigned end = 0, parity = 0; end < 2u * form->subsets; end++) {
        if (form->end_parity || end % 2 == 0)
            parity = take(bits, extra);
        for (unsigned channel = 0; channel < 4; channel++) {
            unsigned width = (channel < 3 ? form->color : form->alpha) + extra;
            unsigned high = (ends[end][channel] << extra | parity) << (8 - width);
            ends[end][channel] = channel == 3 && !form->alpha ? UINT8_MAX : high | high >> width;
        }
    }
}

// In 64ths.
static void read_weights(bit_reader *bits, unsigned width, unsigned anchors, unsigned weights[16])
{
    unsigned last = (1u << width) - 1;
    for (unsigned i = 0; i < 16; i++)
        weights[i] = (64 * take(bits, width - (anchors >> i & 1)) + last / 2) / last;
}

void mk_unpack_bc7(const uint8_t *block, mk_texel texels[16])
{
    memset(texels, 0, 16 * sizeof *texels);
    if (block[0] == 0)
        return;
    bit_reader bits = {block, 0};
    const layout *form = layouts;
    while (!take(&bits, 1))
        form++;
    unsigned partition = take(&bits, form->partition);
    unsigned rotation = take(&bits, form->rotation);
    unsigned selector = take(&bits, form->selector);
    unsigned ends[6][4] = {{0}}, weights[2][16] = {{0}};
    read_ends(&bits, form, ends);
    unsigned anchors = form->subsets == 3   ? third_anchors[partition]
                       : form->subsets == 2 ? half_anchors[partition]
                                            : 1;
    read_weights(&bits, form->index, anchors, weights[0]);
    if (form->second_index)
        read_weights(&bits, form->second_index, 1, weights[1]);

    for (unsigned i = 0; i < 16; i++) {
        size_t subset = form->subsets == 3   ? thirds[partition] >> 2 * i & 3
                        : form->subsets == 2 ? halves[partition] >> i & 1
                                             : 0;
        uint8_t *texel = (uint8_t *)&texels[i];
        for (unsigned channel = 0; channel < 4; channel++) {
            unsigned weight = weights[form->second_index && (channel == 3) != selector][i];
            // A rotation swaps alpha with red, green or blue.
            unsigned place = !rotation                 ? channel
                             : channel == 3            ? rotation - 1
                             : channel == rotation - 1 ? 3
                                                       : channel;
            texel[place] = (uint8_t)((ends[2 * subset][channel] * (64 - weight) +
                                      ends[2 * subset + 1][channel] * weight + 32) /
                                     64);
        }
    }
}
