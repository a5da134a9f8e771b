#include "base/deflate.h"

#include "base/checksum_simd128.h"

#include <libdeflate.h>

static void *or_out_of_memory(mk_job *job, void *made)
{
    if (!made)
        mk_record_error(job, MK_ERROR_MEMORY, NULL, "out of memory");
    return made;
}

mk_inflater *mk_inflater_create(mk_job *job)
{
    return or_out_of_memory(job, libdeflate_alloc_decompressor());
}

void mk_inflater_destroy(mk_inflater *inflater)
{
    libdeflate_free_decompressor(inflater);
}

bool mk_inflate(mk_inflater *inflater, mk_bytes stream, void *bytes, size_t size)
{
    return libdeflate_zlib_decompress(inflater, stream.data, stream.size, bytes, size, NULL) ==
           LIBDEFLATE_SUCCESS;
}

mk_deflater *mk_deflater_create(mk_job *job, int level)
{
    return or_out_of_memory(job, libdeflate_alloc_compressor(level));
}

void mk_deflater_destroy(mk_deflater *deflater)
{
    libdeflate_free_compressor(deflater);
}

size_t mk_deflate(mk_deflater *deflater, mk_bytes bytes, void *stream, size_t capacity)
{
    return libdeflate_zlib_compress(deflater, bytes.data, bytes.size, stream, capacity);
}

// libdeflate takes a NULL for a request to start again.
uint32_t mk_crc32(uint32_t crc, mk_bytes bytes)
{
#if defined(__wasm_simd128__)
    crc = mk_crc32_simd128(crc, &bytes);
#endif
    return bytes.size > 0 ? libdeflate_crc32(crc, bytes.data, bytes.size) : crc;
}

uint32_t mk_adler32(uint32_t adler, mk_bytes bytes)
{
#if defined(__wasm_simd128__)
    adler = mk_adler32_simd128(adler, &bytes);
#endif
    return bytes.size > 0 ? libdeflate_adler32(adler, bytes.data, bytes.size) : adler;
}
