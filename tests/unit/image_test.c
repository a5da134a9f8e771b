#include "support/testing.h"

#include "image/image.h"

#include <string.h>
#include <zlib.h>

typedef struct workshop {
    mk_job job;
    mk_pool pool;
} workshop;

static void open_workshop(workshop *shop)
{
    assert_true(mk_job_begin(&shop->job, NULL));
    shop->pool = mk_pool_make(&shop->job);
}

// Noise in the top half and slow ramps below, so that some rows deflate and some do not.
static mk_picture make_picture(workshop *shop, mk_image_format format, uint64_t seed)
{
    size_t size = mk_row_size(&format) * format.height;
    uint8_t *bytes = MK_NEW(&shop->job, &shop->pool, uint8_t, size);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i < size / 2 ? random_below(&seed, 256) : i / 37);
    return (mk_picture){format, bytes};
}

static mk_bytes encode(workshop *shop, const mk_picture *picture)
{
    mk_output *output = mk_output_begin(&shop->job, NULL, "image");
    mk_bytes staged = {0};
    assert_true(mk_image_write(&shop->job, output, "image", picture));
    assert_true(mk_output_read(&shop->job, &shop->pool, output, "image", &staged));
    mk_bytes file = {mk_copy(&shop->job, &shop->pool, staged.data, staged.size, 1), staged.size};
    mk_output_end(output);
    return file;
}

static void check_round_trip(mk_image_format format)
{
    workshop shop;
    open_workshop(&shop);
    mk_picture written = make_picture(&shop, format, format.width);
    mk_picture read;
    assert_true(mk_image_read(&shop.job, &shop.pool, encode(&shop, &written), &read));
    assert_int_equal(read.format.pixels, format.pixels);
    assert_int_equal(read.format.width, format.width);
    assert_int_equal(read.format.height, format.height);
    assert_memory_equal(read.rgb, written.rgb, mk_row_size(&format) * format.height);
    mk_pool_free(&shop.pool);
}

static void every_format_reads_back(void **state)
{
    (void)state;
    for (mk_pixels pixels = MK_PIXELS_HALF; pixels <= MK_PIXELS_BYTE; pixels++) {
        for (mk_compression compression = MK_COMPRESS_FAST; compression <= MK_COMPRESS_SMALL; compression++) {
            for (uint32_t width = 1; width < 20; width++)
                check_round_trip((mk_image_format){pixels, width, 1 + width % 4, compression});
            // Several bands, and rows too long for one stored block.
            check_round_trip((mk_image_format){pixels, 22000, 18, compression});
        }
    }
    // Wider than libpng reads by default.
    check_round_trip((mk_image_format){MK_PIXELS_BYTE, 1 << 20, 1, MK_COMPRESS_NONE});
}

static void chosen_rows_are_kept(void **state)
{
    (void)state;
    workshop shop;
    open_workshop(&shop);
    const uint32_t rows[] = {1, 2, 8, 9};
    for (mk_pixels pixels = MK_PIXELS_HALF; pixels <= MK_PIXELS_BYTE; pixels++) {
        mk_picture written = make_picture(&shop, (mk_image_format){pixels, 30, 9, MK_COMPRESS_FAST}, 1);
        mk_bytes file = encode(&shop, &written);
        mk_picture read;
        assert_true(mk_image_read_rows(&shop.job, &shop.pool, file, rows, 3, &read));
        assert_int_equal(read.format.height, 3);
        size_t size = mk_row_size(&read.format);
        for (size_t i = 0; i < 3; i++)
            assert_memory_equal((const char *)read.rgb + i * size, (const char *)written.rgb + rows[i] * size,
                                size);
        assert_false(mk_image_read_rows(&shop.job, &shop.pool, file, rows, 4, &read));
        assert_contains(shop.job.error.cause, "only 9 rows");
        assert_true(mk_job_recover(&shop.job));
    }
    mk_pool_free(&shop.pool);
}

static bool try_read(const uint8_t *bytes, size_t size, mk_error *error)
{
    workshop shop;
    open_workshop(&shop);
    mk_bytes exact = {mk_copy(&shop.job, &shop.pool, bytes, size, 1), size};
    mk_picture picture;
    bool ok = mk_image_read(&shop.job, &shop.pool, exact, &picture);
    assert_int_equal(ok, mk_job_end(&shop.job, error) == MK_OK);
    mk_pool_free(&shop.pool);
    return ok;
}

static void damaged_files_fail_cleanly(void **state)
{
    (void)state;
    workshop shop;
    open_workshop(&shop);
    uint64_t seed = 5;
    mk_error error;
    for (mk_pixels pixels = MK_PIXELS_HALF; pixels <= MK_PIXELS_BYTE; pixels++) {
        mk_picture picture = make_picture(&shop, (mk_image_format){pixels, 16, 6, MK_COMPRESS_FAST}, 2);
        mk_bytes file = encode(&shop, &picture);
        uint8_t *bytes = (uint8_t *)file.data;
        for (size_t size = 0; size < file.size; size++)
            assert_false(try_read(bytes, size, &error));
        for (size_t i = 0; i < 4 * file.size; i++) {
            uint8_t kept = bytes[i / 4];
            bytes[i / 4] = i % 4 == 0 ? 0xff : i % 4 == 1 ? 0 : (uint8_t)random_below(&seed, 256);
            try_read(bytes, file.size, &error);
            bytes[i / 4] = kept;
        }
    }
    mk_pool_free(&shop.pool);
}

static void a_small_file_cannot_claim_a_huge_image(void **state)
{
    (void)state;
    workshop shop;
    open_workshop(&shop);
    mk_picture picture = make_picture(&shop, (mk_image_format){MK_PIXELS_BYTE, 4, 4, MK_COMPRESS_FAST}, 3);
    mk_bytes file = encode(&shop, &picture);
    uint8_t *header = (uint8_t *)file.data + 12; // type, width, height, five bytes, CRC
    header[6] = header[10] = 0x40;
    uLong crc = crc32(0, header, 17);
    for (int i = 0; i < 4; i++)
        header[17 + i] = (uint8_t)(crc >> (24 - 8 * i));
    mk_error error;
    assert_false(try_read(file.data, file.size, &error));
    assert_contains(error.cause, "claims 16388 by 16388 texels");
    mk_pool_free(&shop.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_reads_back),
        cmocka_unit_test(chosen_rows_are_kept),
        cmocka_unit_test(damaged_files_fail_cleanly),
        cmocka_unit_test(a_small_file_cannot_claim_a_huge_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
