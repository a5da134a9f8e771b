// stb_image 2.27 writes past its arrays if a JPEG's Huffman table has over 256 codes, so it never sees one.
#include "image/bitmap.h"

enum {
    MARK = 0xff,
    HUFFMAN_TABLES = 0xc4,
    FIRST_RESTART = 0xd0,
    END_OF_IMAGE = 0xd9,
    LONGEST_CODE = 16,
    MOST_CODES = 256,
};

// Each is a byte that names it, the number of codes of each length, and their symbols.
static bool tables_fit(const uint8_t *tables, size_t size)
{
    size_t at = 0;
    while (at + 1 + LONGEST_CODE <= size) {
        size_t codes = 0;
        for (size_t length = 1; length <= LONGEST_CODE; length++)
            codes += tables[at + length];
        if (codes > MOST_CODES)
            return false;
        at += 1 + LONGEST_CODE + codes;
    }
    return at == size;
}

bool mk_jpeg_tables_fit(mk_bytes file)
{
    const uint8_t *bytes = file.data;
    for (size_t at = 0; at + 4 <= file.size; at++) {
        uint8_t marker = bytes[at + 1];
        if (bytes[at] != MARK || marker == 0 || marker == MARK)
            continue;
        if (marker == END_OF_IMAGE)
            break;
        if (marker >= FIRST_RESTART && marker < END_OF_IMAGE) // these have no length
            continue;
        size_t length = (size_t)bytes[at + 2] << 8 | bytes[at + 3];
        if (length < 2 || length > file.size - at - 2 ||
            (marker == HUFFMAN_TABLES && !tables_fit(bytes + at + 4, length - 2)))
            return false;
        at += length + 1;
    }
    return true;
}
