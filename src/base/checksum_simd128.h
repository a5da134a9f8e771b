// Checksums in WebAssembly's vectors, for which libdeflate has no code.
#ifndef MK_BASE_CHECKSUM_SIMD128_H
#define MK_BASE_CHECKSUM_SIMD128_H

#include "base/deflate.h"

// Each sums as much of the start of `bytes` as suits it, and leaves the rest there.
uint32_t mk_crc32_simd128(uint32_t crc, mk_bytes *bytes);
uint32_t mk_adler32_simd128(uint32_t adler, mk_bytes *bytes);

#endif
