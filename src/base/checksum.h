// Telling whether a file still holds what it once did.
#ifndef MK_BASE_CHECKSUM_H
#define MK_BASE_CHECKSUM_H

#include "base/pool.h"

// A CRC alone would not do: a PNG holds the CRCs of its own chunks, which cancel half of its bits.
typedef struct mk_checksum {
    uint64_t size;
    uint32_t crc32, adler32;
} mk_checksum;

mk_checksum mk_checksum_of(mk_bytes bytes);
// Of a regular file on the disk, of any size.
bool mk_checksum_file(mk_job *job, const char *path, mk_checksum *sum);

static inline bool mk_checksums_equal(mk_checksum a, mk_checksum b)
{
    return a.size == b.size && a.crc32 == b.crc32 && a.adler32 == b.adler32;
}

#endif
