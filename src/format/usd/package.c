#include "format/usd/package.h"

#include "base/path.h"
#include "base/text.h"
#include "format/bytes.h"

// The fixed parts of the records: the one that ends the archive, one in its directory, and one before a file.
enum {
    END_BYTES = 22,
    ENTRY_BYTES = 46,
    HEADER_BYTES = 30,
    LONGEST_COMMENT = 65535
};

static bool damaged(mk_job *job, const mk_usd_layer *whole)
{
    return mk_usd_damaged(job, whole, "the package is damaged or cut short");
}

static const uint8_t *read_part(mk_job *job, mk_pool *pool, const mk_usd_layer *whole, uint64_t at,
                                uint64_t size)
{
    uint8_t *bytes = size <= whole->range.size || damaged(job, whole)
                         ? MK_NEW_RAW(job, pool, uint8_t, (size_t)size)
                         : NULL;
    return bytes && mk_usd_read(job, whole, at, bytes, (size_t)size) ? bytes : NULL;
}

static const uint8_t *find_end(mk_job *job, mk_pool *pool, const mk_usd_layer *whole)
{
    size_t size = (size_t)MK_MIN(whole->range.size, END_BYTES + LONGEST_COMMENT);
    const uint8_t *tail = read_part(job, pool, whole, whole->range.size - size, size);
    for (size_t end = size; tail && end >= END_BYTES; end--)
        if (memcmp(tail + end - END_BYTES, "PK\5\6", 4) == 0)
            return tail + end - END_BYTES;
    (void)damaged(job, whole);
    return NULL;
}

static bool add_entry(mk_usd_loader *loader, const mk_usd_layer *whole, const uint8_t *entry,
                      mk_usd_package *package)
{
    mk_job *job = loader->job;
    const char *name =
        mk_name_copy_n(job, loader->pool, (const char *)entry + ENTRY_BYTES, mk_little_16(entry + 28));
    if (!name || !*mk_path_name(name))
        return name != NULL;
    uint64_t at = mk_little_32(entry + 42), size = mk_little_32(entry + 24);
    if (mk_little_16(entry + 10) != 0 || mk_little_16(entry + 8) & 1 || at == UINT32_MAX ||
        size == UINT32_MAX)
        return mk_fail_on_file(
            job, whole->path, MK_ERROR_UNSUPPORTED,
            "'%s' is compressed, encrypted or in Zip64 form; unzip the package and name its first file",
            name);
    uint8_t header[HEADER_BYTES];
    if (!mk_usd_read(job, whole, at, header, sizeof header) ||
        !(name = mk_path_normalise(job, loader->pool, name)))
        return false;
    at += HEADER_BYTES + (uint64_t)mk_little_16(header + 26) + mk_little_16(header + 28);
    uint32_t number = mk_names_add(&package->names, 0, name);
    package->names.entries[number].value = number;
    package->ranges[number] = (mk_usd_range){whole->range.file, whole->range.start + at, size};
    return (memcmp(header, "PK\3\4", 4) == 0 && at + size <= whole->range.size) || damaged(job, whole);
}

static bool read_directory(mk_usd_loader *loader, mk_pool *pool, const mk_usd_layer *whole,
                           mk_usd_package *package)
{
    mk_job *job = loader->job;
    const uint8_t *end = find_end(job, pool, whole);
    if (!end)
        return false;
    size_t count = mk_little_16(end + 10), left = mk_little_32(end + 12);
    const uint8_t *entry = read_part(job, pool, whole, mk_little_32(end + 16), left);
    if (!entry || !(package->ranges = MK_USD_NEW(loader, mk_usd_range, count)) ||
        !mk_names_init(job, loader->pool, &package->names, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (left < ENTRY_BYTES || memcmp(entry, "PK\1\2", 4) != 0)
            return damaged(job, whole);
        size_t size = (size_t)ENTRY_BYTES + mk_little_16(entry + 28) + mk_little_16(entry + 30) +
                      mk_little_16(entry + 32);
        if (!(size <= left || damaged(job, whole)) || !add_entry(loader, whole, entry, package))
            return false;
        entry += size;
        left -= size;
    }
    return package->names.count > 0 || mk_usd_damaged(job, whole, "the package is empty");
}

const mk_usd_package *mk_usd_open_package(mk_usd_loader *loader, const mk_usd_layer *whole)
{
    mk_usd_package *package = MK_USD_NEW(loader, mk_usd_package, 1);
    if (!package)
        return NULL;
    package->path = whole->path;
    mk_pool pool = mk_pool_make(loader->job);
    bool read = read_directory(loader, &pool, whole, package);
    mk_pool_free(&pool);
    return read ? package : NULL;
}
