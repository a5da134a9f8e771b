// Reads the outline breadth first, so that no depth of nesting can overflow the stack. A sound file writes
// each group and each list of headers once, so the outline cannot be larger than the file: one that seems to
// be has groups that contain each other, or that are listed many times over.
#include "format/abc/archive.h"

#include "base/text.h"
#include "format/bytes.h"
#include "format/names.h"

#include <float.h>
#include <math.h>

enum {
    HEADER_BYTES = 16,
    OBJECT_HASH_BYTES = 32,
    INLINE_METADATA = 255, // any other index is into the archive's table
};

enum root_child {
    FORMAT_VERSION,
    LIBRARY_VERSION,
    TOP_OBJECT,
    ARCHIVE_METADATA,
    TIME_SAMPLINGS,
    METADATA_TABLE,
    ROOT_CHILDREN
};

// The bits of a property's header.
enum {
    HAS_SAMPLING = 1 << 8,
    HAS_CHANGED_RANGE = 1 << 9,
    IS_CONSTANT = 1 << 11,
};

#define LATEST_TIME 1e9

typedef struct parser {
    mk_job *job;
    mk_abc_archive *archive;
    mk_pool *pool, scratch;
    uint64_t outline_bytes;
    double kept_bytes;
    MK_ARRAY(const char *) metadata;
    MK_ARRAY(mk_abc_sampling) samplings;
    MK_ARRAY(mk_abc_property *) unread; // compounds
} parser;

// Reading past the end gives zeros, and is noted.
typedef struct cursor {
    const uint8_t *at, *end;
    bool overran;
} cursor;

static const uint8_t *take(cursor *c, size_t size)
{
    c->overran |= size > (size_t)(c->end - c->at);
    const uint8_t *start = c->at;
    c->at = c->overran ? c->end : start + size;
    return c->overran ? NULL : start;
}

static uint64_t take_number(cursor *c, size_t size)
{
    const uint8_t *bytes = take(c, size);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

// After its length, which has `size` bytes. Failure is left in the job.
static const char *take_text(parser *p, cursor *c, size_t size)
{
    size_t length = (size_t)take_number(c, size);
    const uint8_t *text = take(c, length);
    return text ? mk_name_copy_n(p->job, p->pool, (const char *)text, length) : "";
}

static const char *take_metadata(parser *p, cursor *c, uint32_t index, size_t size)
{
    if (index == INLINE_METADATA)
        return take_text(p, c, size);
    c->overran |= index >= p->metadata.count;
    return c->overran ? "" : p->metadata.items[index];
}

static bool check_cursor(parser *p, const cursor *c, const char *what)
{
    return !mk_job_failed(p->job) && (!c->overran || mk_bad_input(p->job, "%s is damaged", what));
}

// Groups and data both start with a count, of references or of bytes.
static bool read_block(parser *p, uint64_t reference, bool is_data, cursor *block)
{
    static const uint8_t nothing[1];
    const mk_ranged_file *file = p->archive->file;
    uint64_t offset = reference & ~MK_OGAWA_DATA, unit = is_data ? 1 : 8;
    *block = (cursor){nothing, nothing, false};
    if (offset == 0)
        return true;
    mk_at(p->job, "byte", offset);
    if ((reference != offset) != is_data)
        return mk_bad_input(p->job, "%s",
                            is_data ? "a group is where data belongs" : "data is where a group belongs");
    uint8_t head[8];
    if (!mk_ranged_file_read(p->job, file, offset, head, sizeof head))
        return false;
    uint64_t count = mk_little_64(head);
    if (count > (file->size - offset - sizeof head) / unit)
        return mk_bad_input(p->job, "the file is cut short or damaged: what starts here runs past its end");
    p->outline_bytes += sizeof head + count * unit;
    if (p->outline_bytes > file->size)
        return mk_bad_input(p->job, "its groups refer to each other in a circle, or many times over");
    if (!mk_within_limit(p->job, MK_LIMIT_INFLATED_BYTES, (double)p->outline_bytes + p->kept_bytes))
        return false;
    size_t size = (size_t)(count * unit);
    uint8_t *bytes = MK_NEW_RAW(p->job, &p->scratch, uint8_t, size);
    if (!bytes)
        return false;
    *block = (cursor){bytes, bytes + size, false};
    return mk_ranged_file_read(p->job, file, offset + sizeof head, bytes, size);
}

// The groups of objects and compounds end with data that describes their other children.
static bool read_described_group(parser *p, uint64_t reference, cursor *children, cursor *headers)
{
    if (!read_block(p, reference, false, children))
        return false;
    uint64_t last = children->at < children->end ? mk_little_64(children->end - 8) : 0;
    children->end -= last & MK_OGAWA_DATA ? 8 : 0;
    return read_block(p, last & MK_OGAWA_DATA ? last : 0, true, headers);
}

static bool read_metadata_table(parser *p, uint64_t reference)
{
    cursor c;
    bool read = read_block(p, reference, true, &c) && MK_PUSH(p->job, p->pool, &p->metadata, "");
    while (read && c.at < c.end && p->metadata.count < INLINE_METADATA)
        read = MK_PUSH(p->job, p->pool, &p->metadata, take_text(p, &c, 1));
    return read && check_cursor(p, &c, "the table of metadata");
}

static bool read_samplings(parser *p, uint64_t reference)
{
    cursor c;
    bool read = read_block(p, reference, true, &c);
    while (read && c.at < c.end) {
        take(&c, 4); // the most samples that any property has
        double cycle = mk_double_of_bits(take_number(&c, 8));
        uint32_t count = (uint32_t)take_number(&c, 4);
        const uint8_t *stored =
            count > 0 && count <= (size_t)(c.end - c.at) / 8 ? take(&c, 8 * (size_t)count) : NULL;
        if (!stored)
            return mk_bad_input(p->job, "time sampling %u is damaged", p->samplings.count);
        double *times = MK_NEW_RAW(p->job, p->pool, double, count);
        if (!times)
            return false;
        bool irregular = cycle >= DBL_MAX / 32, valid = irregular || (cycle > 0 && cycle < LATEST_TIME);
        for (size_t i = 0; i < count; i++) {
            times[i] = mk_double_of_bits(mk_little_64(stored + 8 * i));
            valid &= fabs(times[i]) < LATEST_TIME && (i == 0 || times[i] >= times[i - 1]);
        }
        if (!valid)
            return mk_bad_input(p->job, "the times of sampling %u are not ascending numbers",
                                p->samplings.count);
        read =
            MK_PUSH(p->job, p->pool, &p->samplings, (mk_abc_sampling){times, count, irregular ? 0 : cycle});
    }
    return read;
}

static void take_sample_counts(parser *p, cursor *c, uint32_t bits, size_t width, mk_abc_property *property)
{
    property->is_array = (bits & 3) > 1;
    property->type = (mk_abc_type)MK_MIN(bits >> 4 & 15, (uint32_t)MK_ABC_STRING + 1);
    property->extent = bits >> 12 & 255;
    property->sample_count = (uint32_t)take_number(c, width);
    if (bits & HAS_CHANGED_RANGE) {
        property->first_changed = (uint32_t)take_number(c, width);
        property->last_changed = (uint32_t)take_number(c, width);
    } else if (!(bits & IS_CONSTANT) && property->sample_count > 1) {
        property->first_changed = 1;
        property->last_changed = property->sample_count - 1;
    }
    if (property->first_changed == 0 || property->sample_count < 2)
        property->first_changed = property->last_changed = 0;
    uint64_t sampling = bits & HAS_SAMPLING ? take_number(c, width) : 0;
    c->overran |= sampling >= p->samplings.count || property->first_changed > property->last_changed ||
                  (property->last_changed > 0 && property->last_changed >= property->sample_count);
    property->sampling = c->overran ? NULL : &p->samplings.items[sampling];
}

static bool note_changes(parser *p, const mk_abc_property *property)
{
    mk_abc_archive *archive = p->archive;
    double start = mk_abc_sample_time(property, 0),
           end = mk_abc_sample_time(property, property->sample_count - 1);
    archive->start = archive->changes ? fmin(archive->start, start) : start;
    archive->end = archive->changes ? fmax(archive->end, end) : end;
    archive->changes = true;
    // Several samples in a cycle are one frame's, for motion blur.
    if (property->sampling->cycle > 0)
        archive->frame_rate = fmax(archive->frame_rate, 1 / property->sampling->cycle);
    return mk_within_limit(p->job, MK_LIMIT_FRAMES, property->sample_count);
}

static bool read_compound(parser *p, mk_abc_property *compound, bool counts_for_time)
{
    cursor groups, headers;
    if (!read_described_group(p, compound->group, &groups, &headers))
        return false;
    size_t most = (size_t)(groups.end - groups.at) / 8;
    p->kept_bytes += (double)most * sizeof(mk_abc_property);
    mk_abc_property *children = mk_within_limit(p->job, MK_LIMIT_INFLATED_BYTES, p->kept_bytes)
                                    ? MK_NEW(p->job, p->pool, mk_abc_property, most)
                                    : NULL;
    compound->children = children;
    while (children && headers.at < headers.end && compound->child_count < most) {
        mk_abc_property *child = &children[compound->child_count++];
        uint32_t bits = (uint32_t)take_number(&headers, 4);
        size_t width = (size_t)1 << MK_MIN(bits >> 2 & 3, 2u);
        child->group = take_number(&groups, 8);
        child->is_compound = (bits & 3) == 0;
        if (!child->is_compound)
            take_sample_counts(p, &headers, bits, width, child);
        child->name = take_text(p, &headers, width);
        child->metadata = take_metadata(p, &headers, bits >> 20 & 255, width);
        if (!check_cursor(p, &headers, "a list of properties") ||
            !mk_check_name_length(p->job, strlen(child->name)) ||
            (child->is_compound && !MK_PUSH(p->job, &p->scratch, &p->unread, child)) ||
            (counts_for_time && mk_abc_changes(child) && !note_changes(p, child)))
            return false;
    }
    return children != NULL;
}

static bool read_object(parser *p, uint32_t index)
{
    mk_abc_archive *archive = p->archive;
    mk_abc_object object = archive->objects.items[index];
    cursor groups, headers;
    if (!mk_within_limit(p->job, MK_LIMIT_DEPTH, object.depth) ||
        !read_described_group(p, object.group, &groups, &headers))
        return false;
    object.properties =
        (mk_abc_property){.is_compound = true, .group = groups.at < groups.end ? take_number(&groups, 8) : 0};
    object.first_child = archive->objects.count;
    headers.end -= MK_MIN(headers.end - headers.at, OBJECT_HASH_BYTES);
    for (; headers.at < headers.end; object.child_count++) {
        mk_abc_object child = {.group = take_number(&groups, 8), .depth = object.depth + 1};
        child.name = take_text(p, &headers, 4);
        child.metadata = take_metadata(p, &headers, (uint32_t)take_number(&headers, 1), 4);
        headers.overran |= groups.overran;
        if (!check_cursor(p, &headers, "a list of objects") ||
            !mk_check_name_length(p->job, strlen(child.name)) ||
            !mk_within_limit(p->job, MK_LIMIT_INSTANCES, archive->objects.count) ||
            !MK_PUSH(p->job, p->pool, &archive->objects, child))
            return false;
    }
    // Blender keys the top object's bounds over the whole frame range, even of a still scene.
    memset(&p->unread, 0, sizeof p->unread);
    bool read = read_compound(p, &object.properties, index > 0);
    for (uint32_t i = 0; read && i < p->unread.count; i++)
        read = read_compound(p, p->unread.items[i], index > 0);
    archive->objects.items[index] = object;
    return read;
}

static bool read_header(parser *p, uint64_t *root)
{
    const mk_ranged_file *file = p->archive->file;
    uint8_t header[HEADER_BYTES] = {0};
    if (!mk_ranged_file_read(p->job, file, 0, header, (size_t)MK_MIN(file->size, sizeof header)))
        return false;
    if (memcmp(header, "\x89HDF", 4) == 0)
        return mk_fail(p->job, MK_ERROR_UNSUPPORTED,
                       "this Alembic file is of the older HDF5 kind; export it as Ogawa, or convert it with "
                       "`abcconvert -toOgawa`");
    if (memcmp(header, "version http", 12) == 0)
        return mk_bad_input(p->job, "this is a Git LFS pointer, not the Alembic file; run `git lfs pull`");
    if (memcmp(header, "Ogawa", 5) != 0)
        return mk_bad_input(p->job, "this is not an Alembic file: it does not start with 'Ogawa'");
    *root = mk_little_64(header + 8);
    if (file->size < sizeof header || header[5] != 0xFF)
        return mk_bad_input(p->job, "the export that wrote this file never finished, or is still running");
    if (header[6] != 0 || header[7] != 1)
        return mk_fail(p->job, MK_ERROR_UNSUPPORTED, "Ogawa version %d is not read; only version 1 is",
                       header[6] << 8 | header[7]);
    return true;
}

static bool read_outline(parser *p)
{
    uint64_t root = 0, children[ROOT_CHILDREN];
    cursor c;
    if (!read_header(p, &root) || !read_block(p, root, false, &c))
        return false;
    for (int i = 0; i < ROOT_CHILDREN; i++)
        children[i] = take_number(&c, 8);
    bool read = check_cursor(p, &c, "the root group") && read_metadata_table(p, children[METADATA_TABLE]) &&
                read_samplings(p, children[TIME_SAMPLINGS]) &&
                MK_PUSH(p->job, p->pool, &p->archive->objects,
                        (mk_abc_object){.name = "", .metadata = "", .group = children[TOP_OBJECT]});
    for (uint32_t i = 0; read && i < p->archive->objects.count; i++) {
        mk_pool_free(&p->scratch);
        read = read_object(p, i) && mk_progress(p->job, "reading", 0);
    }
    return read;
}

mk_abc_archive *mk_abc_open(mk_job *job, const mk_ranged_file *file)
{
    mk_abc_archive *archive = mk_shared_create(job, sizeof *archive);
    if (!archive)
        return NULL;
    archive->file = file;
    archive->source.path = file->path;
    parser p = {
        .job = job, .archive = archive, .pool = &archive->source.shared.pool, .scratch = mk_pool_make(job)};
    bool read = mk_shared_borrow(job, &archive->source.shared, &file->shared) && read_outline(&p);
    mk_pool_free(&p.scratch);
    mk_at(job, NULL, 0);
    if (read)
        return archive;
    mk_shared_release(&archive->source.shared);
    return NULL;
}

const mk_abc_property *mk_abc_child(const mk_abc_property *compound, const char *name)
{
    for (uint32_t i = 0; compound && i < compound->child_count; i++)
        if (strcmp(compound->children[i].name, name) == 0)
            return &compound->children[i];
    return NULL;
}

const char *mk_abc_metadata(const char *metadata, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = metadata; *at; at += strspn(at, ";")) {
        if (strncmp(at, key, length) == 0 && at[length] == '=')
            return at + length + 1;
        at += strcspn(at, ";");
    }
    return "";
}

bool mk_abc_says(const char *metadata, const char *key, const char *value)
{
    const char *said = mk_abc_metadata(metadata, key);
    return strcspn(said, ";") == strlen(value) && strncmp(said, value, strlen(value)) == 0;
}

double mk_abc_sample_time(const mk_abc_property *property, uint32_t sample)
{
    const mk_abc_sampling *sampling = property->sampling;
    if (sampling->cycle == 0)
        return sampling->times[MK_MIN(sample, sampling->count - 1)];
    uint32_t cycles = sample / sampling->count;
    return sampling->times[sample % sampling->count] + cycles * sampling->cycle;
}
