// stb_image, kept to our memory and limits.
//
// Left alone, it reads zeros past the end of a file and does not check every allocation. So its callbacks
// jump out of it instead of returning a failure, and the pool frees what it held.
#include "image/bitmap.h"

#include <setjmp.h>

// Few of stb's functions are called.
#pragma GCC diagnostic ignored "-Wunused-function"

typedef struct decoding {
    mk_job *job;
    mk_pool scratch;
    mk_bytes file;
    size_t at;
    jmp_buf failed;
} decoding;

// For the length of one call: stb's allocator takes no argument of ours.
static _Thread_local decoding *current;

static void *reallocate(void *old, size_t old_size, size_t size)
{
    // Its widest form of a picture has 16 bits a channel, in a buffer that grows by doubling.
    void *block = mk_within_limit(current->job, MK_LIMIT_INFLATED_BYTES, (double)size / 4)
                      ? mk_alloc(current->job, &current->scratch, size, 1)
                      : NULL;
    if (!block)
        longjmp(current->failed, 1);
    if (old)
        memcpy(block, old, MK_MIN(old_size, size));
    mk_free(&current->scratch, old);
    return block;
}

_Noreturn static void give_up(const char *reason)
{
    (void)mk_bad_input(current->job, "%s", reason);
    longjmp(current->failed, 1);
}

#define STBI_MALLOC(size) reallocate(NULL, 0, size)
#define STBI_REALLOC_SIZED reallocate
#define STBI_FREE(block) mk_free(&current->scratch, block)
#define STBI_ASSERT(condition) ((condition) ? (void)0 : give_up("it is damaged"))
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_PSD
#define STBI_ONLY_TGA
#define STBI_NO_FAILURE_STRINGS
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ // which would report on stb's own code
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>

static int read_bytes(void *user, char *out, int wanted)
{
    decoding *d = user;
    if (d->at == d->file.size)
        give_up("it ends early");
    size_t size = MK_MIN((size_t)wanted, d->file.size - d->at);
    memcpy(out, (const char *)d->file.data + d->at, size);
    d->at += size;
    return (int)size;
}

static void skip_bytes(void *user, int count)
{
    decoding *d = user;
    d->at += MK_MIN((size_t)count, d->file.size - d->at);
}

static int is_at_end(void *user)
{
    const decoding *d = user;
    return d->at == d->file.size;
}

// stb ignores this bit. No other format that it reads has a second byte so low.
static bool is_right_to_left_tga(mk_bytes file)
{
    const uint8_t *header = file.data;
    return file.size > 17 && header[1] <= 1 && header[17] & 0x10;
}

static void mirror(mk_bitmap *bitmap)
{
    for (size_t y = 0; y < bitmap->height; y++) {
        mk_texel *left = bitmap->texels + y * bitmap->width, *right = left + bitmap->width - 1;
        for (; left < right; left++, right--) {
            mk_texel held = *left;
            *left = *right;
            *right = held;
        }
    }
}

static void decode(decoding *d, mk_pool *pool, mk_bitmap *bitmap)
{
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    int width, height, channels;
    if (!stbi_info_from_callbacks(&callbacks, d, &width, &height, &channels))
        give_up("it is not a PNG, JPEG, TGA, DDS, uncompressed BMP or RGB PSD");
    // A BMP that is stored from the top down has a negative height.
    uint32_t rows = height < 0 ? 0 - (uint32_t)height : (uint32_t)height;
    if (!mk_bitmap_allocate(d->job, pool, (uint32_t)width, rows, bitmap))
        return;
    d->at = 0;
    const stbi_uc *texels = stbi_load_from_callbacks(&callbacks, d, &width, &height, &channels, 4);
    if (!texels || (uint32_t)width != bitmap->width || (uint32_t)height != bitmap->height)
        give_up("it is damaged, or packed in a way that meshkiln does not read");
    memcpy(bitmap->texels, texels, mk_texel_count(bitmap) * sizeof(mk_texel));
    if (is_right_to_left_tga(d->file))
        mirror(bitmap);
}

static void catch_failure(decoding *d, mk_pool *pool, mk_bitmap *bitmap)
{
    if (setjmp(d->failed) == 0)
        decode(d, pool, bitmap);
}

bool mk_stb_decode(mk_job *job, mk_pool *pool, mk_bytes file, mk_bitmap *bitmap)
{
    decoding d = {.job = job, .scratch = mk_pool_make(job), .file = file};
    current = &d;
    catch_failure(&d, pool, bitmap);
    current = NULL;
    mk_pool_free(&d.scratch);
    return !mk_job_failed(job);
}
