#include "base/deflate.h"
#include "base/parallel.h"
#include "base/ranged_file.h"
#include "support/shelf.h"
#include "support/testing.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WORDS = 100000,
    WORDS_AT_ONCE = 100
};

// A file in which each word holds its own index.
typedef struct fixture {
    mk_job job;
    char path[32];
    int writer;
    uint32_t words[WORDS];
    mk_ranged_file *file;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    assert_non_null(f);
    for (uint32_t i = 0; i < WORDS; i++)
        f->words[i] = i;
    snprintf(f->path, sizeof f->path, "/tmp/meshkiln-XXXXXX");
    f->writer = mkstemp(f->path);
    assert_int_equal(write(f->writer, f->words, sizeof f->words), sizeof f->words);
    // Long ago, so that a later write shows on however coarse a clock.
    assert_int_equal(futimens(f->writer, (struct timespec[]){{1, 0}, {1, 0}}), 0);
    mk_job_begin(&f->job, &(mk_context){.size = sizeof(mk_context), .threads = 4});
    f->file = mk_ranged_file_open(&f->job, f->path, MK_BEYOND_THE_CALL);
    return f->file == NULL;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    mk_shared_release(&f->file->shared);
    close(f->writer);
    unlink(f->path);
    free(f);
    return 0;
}

static uint32_t word_at(mk_job *job, const mk_ranged_file *file, uint64_t index)
{
    uint32_t word;
    return mk_ranged_file_read(job, file, 4 * index, &word, 4) ? word : MK_NONE;
}

static bool read_some(void *argument, uint32_t item, uint32_t worker)
{
    (void)worker;
    fixture *f = argument;
    return mk_ranged_file_read(&f->job, f->file, UINT64_C(4) * WORDS_AT_ONCE * item,
                               f->words + WORDS_AT_ONCE * item, sizeof(uint32_t[WORDS_AT_ONCE]));
}

static void workers_read_at_once(void **state)
{
    fixture *f = *state;
    memset(f->words, 0xFF, sizeof f->words);
    assert_true(mk_parallel_for(&f->job, NULL, WORDS / WORDS_AT_ONCE, read_some, f));
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(f->words[i], i);
}

static void it_is_listed_with_its_size_and_checksum(void **state)
{
    fixture *f = *state;
    mk_pool pool = mk_pool_make(&f->job);
    mk_source_list sources = {.pool = &pool};
    f->job.files_read = &sources;
    assert_true(mk_ranged_file_list(&f->job, f->file) && sources.files.count == 1);
    assert_string_equal(sources.files.items[0].path, f->path);
    assert_int_equal(sources.files.items[0].size, sizeof f->words);
    assert_int_equal(sources.files.items[0].crc32, mk_crc32(0, (mk_bytes){f->words, sizeof f->words}));
    mk_pool_free(&pool);
}

static void offsets_pass_4_gb(void **state)
{
    fixture *f = *state;
    const uint64_t index = (UINT64_C(5) << 30) / 4;
    assert_int_equal(pwrite(f->writer, &f->words[77], 4, (off_t)(4 * index)), 4);
    mk_ranged_file *sparse = mk_ranged_file_open(&f->job, f->path, MK_BEYOND_THE_CALL);
    assert_non_null(sparse);
    assert_int_equal(sparse->size, 4 * index + 4);
    assert_int_equal(word_at(&f->job, sparse, index), 77);
    mk_shared_release(&sparse->shared);
}

static void expect_failure(fixture *f, uint64_t index, const char *cause)
{
    assert_int_equal(word_at(&f->job, f->file, index), MK_NONE);
    assert_string_equal(f->job.error.file, f->path);
    assert_contains(f->job.error.cause, cause);
    assert_true(mk_job_recover(&f->job));
}

static void a_bad_range_or_a_changed_file_is_an_error(void **state)
{
    fixture *f = *state;
    expect_failure(f, WORDS, "cut short");
    expect_failure(f, UINT64_MAX / 4, "cut short");
    assert_int_equal(pwrite(f->writer, "x", 1, 1000), 1);
    expect_failure(f, 0, "changed");
    assert_int_equal(ftruncate(f->writer, 8), 0);
    expect_failure(f, 0, "shrank");
    expect_failure(f, 50, "shrank");
}

static void a_borrower_keeps_it_open_and_then_closes_it(void **state)
{
    fixture *f = *state;
    mk_ranged_file *file = mk_ranged_file_open(&f->job, f->path, MK_BEYOND_THE_CALL);
    mk_shared *clip = mk_shared_create(&f->job, sizeof *clip);
    assert_true(file && clip && mk_shared_borrow(&f->job, clip, &file->shared));
    int descriptor = (int)file->handle;
    mk_shared_release(&file->shared);
    unlink(f->path);
    mk_job later;
    mk_job_begin(&later, NULL);
    assert_int_equal(word_at(&later, file, 5), 5);
    mk_shared_release(clip);
    assert_int_equal(fcntl(descriptor, F_GETFD), -1);
}

static int closed_files;

static void count_closing(void *user, mk_bytes contents)
{
    (void)user;
    (void)contents;
    closed_files++;
}

static void callbacks_are_not_used_beyond_the_call(void **state)
{
    const fixture *f = *state;
    shelf s;
    shelf_init(&s);
    shelf_put(&s, "words", (mk_bytes){f->words, sizeof f->words});
    s.meter.context.close_file = count_closing;
    mk_job job;
    mk_job_begin(&job, &s.meter.context);
    mk_ranged_file *brief = mk_ranged_file_open(&job, "words", MK_WITHIN_THE_CALL);
    assert_non_null(brief);
    assert_int_equal(word_at(&job, brief, 9), 9);
    assert_int_equal(closed_files, 0);
    mk_shared_release(&brief->shared);
    assert_int_equal(closed_files, 1);

    mk_ranged_file *kept = mk_ranged_file_open(&job, "words", MK_BEYOND_THE_CALL);
    assert_non_null(kept);
    assert_int_equal(closed_files, 2);
    shelf_put(&s, "words", (mk_bytes){"", 0});
    assert_int_equal(word_at(&job, kept, WORDS - 1), WORDS - 1);
    mk_shared_release(&kept->shared);
    assert_null(mk_ranged_file_open(&job, "absent", MK_WITHIN_THE_CALL));
    assert_string_equal(job.error.file, "absent");
    assert_int_equal(closed_files, 2);
    shelf_free(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(workers_read_at_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(it_is_listed_with_its_size_and_checksum, set_up, tear_down),
        cmocka_unit_test_setup_teardown(offsets_pass_4_gb, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_range_or_a_changed_file_is_an_error, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_borrower_keeps_it_open_and_then_closes_it, set_up, tear_down),
        cmocka_unit_test_setup_teardown(callbacks_are_not_used_beyond_the_call, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
