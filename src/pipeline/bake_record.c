#include "pipeline/bake_record.h"

#include "bake/manifest.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "kits/settings/merge.h"

#include <inttypes.h>
#include <stdlib.h>

#define MANIFEST_END "\n}\n"
#define CHECKSUM_KEY "\"checksum\": "

typedef struct checksum_text {
    char hex[17];
} checksum_text;

static checksum_text as_text(mk_checksum sum)
{
    checksum_text text;
    mk_print(text.hex, sizeof text.hex, "%08" PRIx32 "%08" PRIx32, sum.crc32, sum.adler32);
    return text;
}

bool mk_has_record(const mk_file_records *records, const char *name)
{
    for (uint32_t i = 0; i < records->count; i++)
        if (strcmp(records->items[i].name, name) == 0)
            return true;
    return false;
}

bool mk_record_staged_files(mk_job *job, mk_pool *pool, const mk_output *output, mk_file_records *records)
{
    for (uint32_t i = 0; i < mk_output_count(output); i++) {
        mk_file_record record = {.name = mk_output_name(output, i), .is_known = true, .digest = ""};
        mk_bytes text;
        if (mk_is_settings_file(record.name))
            record.digest = mk_output_read(job, pool, output, record.name, &text)
                                ? mk_settings_digest(job, pool, text)
                                : NULL;
        if (!record.digest || !mk_output_checksum(job, output, i, &record.sum) ||
            !MK_PUSH(job, pool, records, record))
            return false;
    }
    return true;
}

static void append_record(mk_buffer *text, const mk_file_record *record)
{
    json_t *name = json_string(record->name);
    mk_append_text(text, "\n    {\"name\": ");
    mk_json_append(text, name, JSON_ENCODE_ANY);
    json_decref(name);
    if (record->is_known)
        mk_appendf(text, ", \"size\": %" PRIu64 ", \"sum\": \"%s\"", record->sum.size,
                   as_text(record->sum).hex);
    if (record->digest[0])
        mk_appendf(text, ", \"settings\": \"%s\"", record->digest);
    mk_append_char(text, '}');
}

bool mk_append_records(mk_job *job, mk_pool *pool, const mk_file_records *records, mk_bytes *manifest)
{
    mk_buffer text = mk_buffer_make(job, pool);
    mk_append(&text, manifest->data, manifest->size - strlen(MANIFEST_END));
    mk_append_text(&text, ",\n  \"written\": [");
    for (uint32_t i = 0; i < records->count; i++) {
        mk_append_text(&text, i > 0 ? "," : "");
        append_record(&text, &records->items[i]);
    }
    mk_append_text(&text, "\n  ],\n  ");
    if (!text.failed)
        mk_appendf(&text, CHECKSUM_KEY "\"%s\"" MANIFEST_END,
                   as_text(mk_checksum_of(mk_buffer_bytes(&text))).hex);
    *manifest = mk_buffer_bytes(&text);
    return !text.failed && !mk_job_failed(job);
}

bool mk_checksum_without_returns(mk_job *job, mk_bytes text, mk_checksum *sum)
{
    mk_pool pool = mk_pool_make(job);
    char *plain = MK_NEW_RAW(job, &pool, char, text.size);
    size_t size = 0;
    for (const char *at = text.data, *end = at + text.size; plain && at < end; at++)
        if (*at != '\r' || at + 1 == end || at[1] != '\n')
            plain[size++] = *at;
    *sum = mk_checksum_of((mk_bytes){plain, size});
    mk_pool_free(&pool);
    return plain != NULL;
}

static bool is_edited(mk_job *job, mk_bytes text, const json_t *root)
{
    const char *stated = json_string_value(json_object_get(root, "checksum")), *start = text.data,
               *key = NULL;
    for (const char *at = start; (at = strstr(at, CHECKSUM_KEY)) != NULL; at++)
        key = at;
    mk_checksum sum;
    return stated &&
           (!key || !mk_checksum_without_returns(job, (mk_bytes){start, (size_t)(key - start)}, &sum) ||
            strcmp(as_text(sum).hex, stated) != 0);
}

static bool is_page(json_t *root, const char *name)
{
    const char *key;
    json_t *texture;
    json_object_foreach(json_object_get(root, "textures"), key, texture)
    {
        const json_t *pages = json_object_get(texture, "pages");
        for (size_t page = 0; page < json_array_size(pages); page++) {
            for (size_t i = 0; i < 2; i++) {
                const char *file = json_string_value(json_array_get(json_array_get(pages, page), i));
                if (file && strcmp(file, name) == 0)
                    return true;
            }
        }
    }
    return false;
}

static bool add_records_of(mk_job *job, mk_pool *pool, json_t *root, const char *name,
                           mk_file_records *records)
{
    const json_t *list = json_object_get(root, "written");
    uint32_t before = records->count;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *its_name = json_string_value(json_object_get(item, "name"));
        if (!its_name || strcmp(its_name, name) != 0)
            continue;
        const char *hex = json_string_value(json_object_get(item, "sum"));
        uint64_t bits = hex ? strtoull(hex, NULL, 16) : 0;
        mk_file_record record = {
            .name = name,
            .is_known = hex != NULL,
            .sum = {(uint64_t)json_integer_value(json_object_get(item, "size")), (uint32_t)(bits >> 32),
                    (uint32_t)bits},
            .digest = mk_name_copy(job, pool, json_string_value(json_object_get(item, "settings")))};
        if (!record.digest || !MK_PUSH(job, pool, records, record))
            return false;
    }
    return records->count > before ||
           MK_PUSH(job, pool, records, (mk_file_record){name, .digest = "", .is_page = is_page(root, name)});
}

bool mk_read_earlier_bake(mk_job *job, mk_pool *pool, const char *path, mk_earlier_bake *earlier)
{
    *earlier = (mk_earlier_bake){0};
    if (mk_os_path_status(path).kind != MK_OS_FILE)
        return true;
    bool is_manifest;
    if (!mk_read_disk_file(job, pool, path, &earlier->manifest) ||
        !mk_manifest_owned_files(job, pool, earlier->manifest, &is_manifest, &earlier->names,
                                 &earlier->name_count))
        return false;
    if (!is_manifest)
        return mk_fail_on_file(job, path, MK_ERROR_IO,
                               "this file is in the way and is not a bake's manifest; move it, or give "
                               "another --name or folder");
    json_t *root = mk_json_parse(job, earlier->manifest);
    bool ok = root != NULL;
    for (uint32_t i = 0; ok && i < earlier->name_count; i++)
        ok = add_records_of(job, pool, root, earlier->names[i], &earlier->records);
    earlier->manifest_is_edited = ok && is_edited(job, earlier->manifest, root);
    json_decref(root);
    return !mk_job_failed(job);
}
