// Baking into a folder that holds an earlier bake, without losing anyone's work. For each name, what is on
// the disk is compared with the earlier manifest's record and with the new file:
//
//   on the disk                  the new bake has the file                     it does not
//   the same as the new file     it is not touched
//   as recorded                  it is replaced                                it is removed
//   edited; a texture or mesh    it is backed up and replaced                  it stays
//   edited; the bake's is alike  it stays                                      it stays
//   edited settings              they are merged; backed up if an edit goes    they stay
//   edited otherwise             it is backed up and replaced                  it stays
//   listed, with no record       it is backed up and replaced                  it is backed up and removed
//   not listed                   it is in the way, which is an error           it stays
//
// Import settings are never in the way, and are always merged. With no record, a texture's pages count as
// unedited: they are large, and nobody's own work.
#include "pipeline/rebake.h"

#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "kits/settings/merge.h"

enum {
    LARGEST_TEXT = 16 << 20
};

typedef struct planner {
    mk_job *job;
    mk_pool *pool;
    const mk_rebake *rebake;
    mk_commit *commit;
    bool changes;
} planner;

// A file on the disk, and what the earlier bake says of it.
typedef struct found_file {
    const char *name, *path;
    bool exists, is_listed, is_recorded;
    bool is_as_recorded, is_as_staged;
    bool bake_is_alike; // the new bake would write what the earlier one did
    MK_ARRAY(const char *) digests;
} found_file;

static void compare(const planner *p, const mk_file_record *staged, mk_checksum sum, found_file *file)
{
    const mk_file_records *records = &p->rebake->earlier->records;
    file->is_as_staged |= staged && mk_checksums_equal(sum, staged->sum);
    for (uint32_t i = 0; i < records->count; i++) {
        const mk_file_record *record = &records->items[i];
        if (strcmp(record->name, file->name) == 0)
            file->is_as_recorded |= record->is_known ? mk_checksums_equal(sum, record->sum) : record->is_page;
    }
}

static bool read_and_compare(const planner *p, const mk_file_record *staged, found_file *file)
{
    mk_os_status status = mk_os_path_status(file->path);
    mk_checksum sum;
    if (status.kind != MK_OS_FILE)
        return true;
    if (!mk_checksum_file(p->job, file->path, &sum))
        return false;
    compare(p, staged, sum, file);
    if (file->is_as_recorded || file->is_as_staged || status.size > LARGEST_TEXT)
        return true;
    mk_bytes text;
    if (!mk_read_disk_file(p->job, p->pool, file->path, &text) ||
        !mk_checksum_without_returns(p->job, text, &sum))
        return false;
    if (!memchr(text.data, 0, text.size))
        compare(p, staged, sum, file);
    mk_free(p->pool, text.data);
    return true;
}

// `staged` is NULL if the new bake has no such file.
static bool examine(const planner *p, const char *name, const mk_file_record *staged, found_file *file)
{
    *file = (found_file){.name = name,
                         .path = mk_path_join(p->job, p->pool, p->rebake->folder, name),
                         .is_recorded = true,
                         .bake_is_alike = true};
    const mk_file_records *records = &p->rebake->earlier->records;
    for (uint32_t i = 0; i < records->count; i++) {
        const mk_file_record *record = &records->items[i];
        if (strcmp(record->name, name) != 0)
            continue;
        file->is_listed = true;
        file->is_recorded &= record->is_known;
        file->bake_is_alike &= staged && record->is_known && mk_checksums_equal(record->sum, staged->sum);
        if (!MK_PUSH(p->job, p->pool, &file->digests, record->digest))
            return false;
    }
    file->is_recorded &= file->is_listed;
    file->bake_is_alike &= file->is_listed;
    if (!file->path || (!file->is_listed && !MK_PUSH(p->job, p->pool, &file->digests, "")))
        return false;
    file->exists = mk_os_link_status(file->path).kind != MK_OS_ABSENT;
    return read_and_compare(p, staged, file);
}

// As `cp --backup=numbered` names them. Engines import no such file.
static bool back_up(planner *p, const char *name, const char *path, const char *why)
{
    for (uint32_t number = 1;; number++) {
        const char *backup = why ? mk_format(p->job, p->pool, "%s.~%u~", path, number) : NULL;
        if (!backup)
            return false;
        if (mk_os_link_status(backup).kind != MK_OS_ABSENT)
            continue;
        mk_warn_in(p->job, "file-backed-up", path, "%s; what it held is kept as '%s'", why,
                   mk_path_name(backup));
        return MK_PUSH(p->job, p->pool, &p->commit->backups, (mk_backup){name, mk_path_name(backup)});
    }
}

static const char *reason(const found_file *file)
{
    return file->is_recorded ? "it was edited since the last bake, and the new bake must replace it"
                             : "no bake has recorded what it wrote here, so this may have been edited";
}

static bool merge_settings(planner *p, const found_file *file, bool *stays)
{
    mk_job *job = p->job;
    mk_settings_merge merge = {.digests = file->digests.items, .digest_count = file->digests.count};
    mk_merged_settings merged;
    if (!mk_read_disk_file(job, p->pool, file->path, &merge.theirs) ||
        !mk_output_read(job, p->pool, p->rebake->output, file->name, &merge.ours) ||
        !mk_merge_settings(job, p->pool, &merge, &merged))
        return false;
    *stays = merged.text.data ? !merged.changed : file->bake_is_alike;
    if (!merged.text.data)
        return *stays || back_up(p, file->name, file->path, reason(file));
    if (merged.differing && mk_is_import_settings(file->name))
        mk_warn_in(
            job, "engine-setting", file->path,
            "'%s' stays as it was edited, and is not what the bake asks for; if the bake plays wrongly, "
            "delete this file and bake again",
            merged.differing);
    if (merged.overruled &&
        !back_up(p, file->name, file->path,
                 mk_format(job, p->pool, "the new bake changes '%s', which was set here", merged.overruled)))
        return false;
    return *stays || mk_output_rewrite(job, p->rebake->output, file->name, merged.text);
}

static bool plan_staged_file(planner *p, const mk_file_record *staged, bool is_data)
{
    found_file file;
    if (!examine(p, staged->name, staged, &file))
        return false;
    bool stays = file.is_as_staged, ok = true;
    if (file.exists && !file.is_as_staged && !file.is_as_recorded) {
        mk_os_status status = mk_os_path_status(file.path);
        bool merges = status.kind == MK_OS_FILE && status.size <= LARGEST_TEXT &&
                      (file.is_recorded ? mk_is_settings_file(file.name) : mk_is_import_settings(file.name));
        stays = file.bake_is_alike && !is_data && status.kind == MK_OS_FILE;
        ok = merges ? merge_settings(p, &file, &stays)
                    : stays || back_up(p, file.name, file.path, reason(&file));
    }
    if (stays)
        mk_output_leave_in_place(p->rebake->output, file.name);
    p->changes |= !stays;
    return ok;
}

static bool plan_stale_file(planner *p, const char *name)
{
    found_file file;
    if (!examine(p, name, NULL, &file))
        return false;
    if (mk_os_path_status(file.path).kind != MK_OS_FILE || mk_is_input(p->commit, file.path))
        return true;
    if (!file.is_as_recorded && mk_is_import_settings(name))
        return true;
    if (!file.is_as_recorded && file.is_recorded) {
        mk_warn_in(p->job, "file-kept", file.path,
                   "the new bake has no such file, but it was edited since the last bake, so it stays");
        return true;
    }
    p->changes = true;
    return (file.is_as_recorded || back_up(p, name, file.path, reason(&file))) &&
           MK_PUSH(p->job, p->pool, &p->commit->removals, name);
}

// Before any warning says what becomes of a file.
static bool check_nothing_is_in_the_way(const planner *p)
{
    const mk_rebake *rebake = p->rebake;
    for (uint32_t i = 0; i < rebake->staged->count; i++) {
        const char *name = rebake->staged->items[i].name;
        bool may_exist = mk_is_import_settings(name) || mk_has_record(&rebake->earlier->records, name);
        if (!mk_output_check_place(p->job, rebake->output, p->commit, name, may_exist))
            return false;
    }
    return true;
}

bool mk_plan_rebake(mk_job *job, mk_pool *pool, const mk_rebake *rebake, mk_commit *commit, bool *changes)
{
    planner p = {job, pool, rebake, commit, false};
    const mk_earlier_bake *earlier = rebake->earlier;
    bool ok = check_nothing_is_in_the_way(&p);
    for (uint32_t i = 0; ok && i < rebake->staged->count; i++)
        ok = plan_staged_file(&p, &rebake->staged->items[i], i < rebake->data_count);
    for (uint32_t i = 0; ok && i < earlier->name_count; i++) {
        const char *name = earlier->names[i];
        if (mk_is_file_name(name) && !mk_has_record(rebake->staged, name) &&
            strcmp(name, rebake->manifest_name) != 0)
            ok = plan_stale_file(&p, name);
    }
    if (ok && earlier->manifest_is_edited) {
        const char *path = mk_path_join(job, pool, rebake->folder, rebake->manifest_name);
        ok = path && back_up(&p, rebake->manifest_name, path, reason(&(found_file){.is_recorded = true}));
    }
    *changes = p.changes;
    return ok && !mk_job_failed(job);
}
