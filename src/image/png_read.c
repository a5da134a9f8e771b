// libpng's full interface: the simple one would apply a gamma chunk to what is data, not colour.
#include "image/read.h"

#include <png.h>
#include <string.h>

typedef struct png_source {
    mk_job *job;
    mk_pool scratch;
    const uint8_t *next;
    size_t left;
} png_source;

static void on_error(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    (void)mk_bad_input(source->job, "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

// These concern chunks that do not affect the samples.
static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    png_source *source = png_get_mem_ptr(png);
    return mk_alloc_raw(source->job, &source->scratch, size, 1);
}

static void release(png_structp png, png_voidp block)
{
    png_source *source = png_get_mem_ptr(png);
    mk_free(&source->scratch, block);
}

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    png_source *source = png_get_io_ptr(png);
    if (size > source->left)
        png_error(png, "it ends early");
    memcpy(out, source->next, size);
    source->next += size;
    source->left -= size;
}

static void read_rows(const mk_image_reading *reading, png_structp png, uint8_t *unwanted)
{
    uint32_t kept = 0;
    for (uint32_t row = 0; row < reading->format.height; row++) {
        bool wanted = kept < reading->row_count && mk_wanted_row(reading, kept) == row;
        png_read_row(png, wanted ? reading->rgb + kept++ * mk_row_size(&reading->format) : unwanted, NULL);
    }
}

static bool read_picture(mk_image_reading *reading, png_source *source, png_structp png, png_infop info)
{
    png_set_read_fn(png, source, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // text and profiles can be bombs
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);         // ours are on the bytes
    png_read_info(png, info);
    size_t depth = png_get_bit_depth(png, info);
    if (depth > 8)
        return mk_bad_input(source->job, "the PNG image has 16 bits a channel, and a bake's have 8");
    reading->format = (mk_image_format){.pixels = MK_PIXELS_BYTE,
                                        .width = png_get_image_width(png, info),
                                        .height = png_get_image_height(png, info)};

    // A PNG optimiser may have made the image grey or paletted.
    if (!mk_reading_allocate(reading, MK_MAX(24 / (depth * png_get_channels(png, info)), 1)))
        return false;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    uint8_t *unwanted = png_malloc(png, mk_row_size(&reading->format));
    for (int pass = 0; pass < passes; pass++)
        read_rows(reading, png, unwanted);
    png_read_end(png, NULL);
    return true;
}

static bool catch_errors(mk_image_reading *reading, png_source *source, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_picture(reading, source, png, info);
}

bool mk_png_read(mk_image_reading *reading)
{
    mk_job *job = reading->job;
    png_source source = {job, mk_pool_make(job), reading->file.data, reading->file.size};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &source, on_error, ignore_warning,
                                               &source, allocate, release);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = info ? catch_errors(reading, &source, png, info)
                   : mk_fail(job, MK_ERROR_MEMORY, "libpng could not start");
    png_destroy_read_struct(&png, &info, NULL);
    mk_pool_free(&source.scratch);
    return ok && !mk_job_failed(job);
}
