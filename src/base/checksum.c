#include "base/checksum.h"

#include "base/deflate.h"
#include "base/file.h"

// Small enough to stay in the processor's cache.
enum {
    BLOCK_BYTES = 128 << 10
};

static const mk_checksum of_nothing = {.adler32 = 1};

static mk_checksum extend(mk_checksum sum, mk_bytes bytes)
{
    if (bytes.size == 0)
        return sum;
    return (mk_checksum){sum.size + bytes.size, mk_crc32(sum.crc32, bytes), mk_adler32(sum.adler32, bytes)};
}

mk_checksum mk_checksum_of(mk_bytes bytes)
{
    return extend(of_nothing, bytes);
}

bool mk_checksum_file(mk_job *job, const char *path, mk_checksum *sum)
{
    mk_pool pool = mk_pool_make(job);
    char *block = MK_NEW_RAW(job, &pool, char, BLOCK_BYTES);
    mk_os_file file = MK_OS_NO_FILE;
    mk_os_status status;
    bool ok = block && mk_open_disk_file(job, path, &file, &status);
    *sum = of_nothing;
    for (size_t got = BLOCK_BYTES; ok && got == BLOCK_BYTES;) {
        ok = mk_check_os(job, mk_os_read(file, sum->size, block, BLOCK_BYTES, &got), path, "read the file") &&
             mk_progress(job, "finishing", 0);
        *sum = extend(*sum, (mk_bytes){block, ok ? got : 0});
    }
    mk_os_close(file);
    mk_pool_free(&pool);
    return ok;
}
