// Finding the files that a model refers to, without leaving the folders that it may read.
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

// A model may sit in a home folder, so the search by name gives up.
enum {
    MOST_ENTRIES_SEARCHED = 5000
};

typedef struct search {
    mk_job *job;
    mk_pool pool;
    MK_ARRAY(const char *) folders; // as the caller spells them, the model's own first
    MK_ARRAY(const char *) fences;  // resolved; a file must be under one of them

    // The search by name.
    MK_ARRAY(const char *) wanted; // the earlier are preferred
    const char *best;
    uint32_t best_shared, best_wanted, searched;
} search;

static char *resolve(search *s, const char *path)
{
    return (s->job->context.open_file ? mk_path_normalise : mk_real_path)(s->job, &s->pool, path);
}

static bool add_folder(search *s, const char *folder)
{
    const char *fence = folder ? resolve(s, folder) : NULL;
    return fence && MK_PUSH(s->job, &s->pool, &s->folders, folder) &&
           MK_PUSH(s->job, &s->pool, &s->fences, fence);
}

static bool add_folders(search *s, const mk_asset_scope *scope)
{
    if (!add_folder(s, mk_path_folder(s->job, &s->pool, scope->model_path)))
        return false;
    for (uint32_t i = 0; i < scope->root_count; i++) {
        if (!add_folder(s, scope->roots[i]))
            return false;
    }
    // Build systems link a model and its files into a sandbox one by one.
    const char *model = resolve(s, scope->model_path);
    const char *home = model ? mk_path_folder(s->job, &s->pool, model) : NULL;
    return home && MK_PUSH(s->job, &s->pool, &s->fences, home);
}

static bool is_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0 || (length == 0 && mk_os_root_length(path) > 0))
        return false;
    if (length > 0 && folder[length - 1] != '/' && path[length] != '/')
        return false;
    const char *rest = path + length + (path[length] == '/');
    return strncmp(rest, "../", 3) != 0 && strcmp(rest, "..") != 0;
}

static bool is_fenced_in(search *s, const char *path)
{
    const char *resolved = resolve(s, path);
    for (uint32_t i = 0; resolved && i < s->fences.count; i++) {
        if (is_under(s->fences.items[i], resolved))
            return true;
    }
    return false;
}

static const char *root_of(search *s, const char *path)
{
    const char *root = mk_format(s->job, &s->pool, "%.*s", (int)mk_os_root_length(path), path);
    return root ? mk_path_normalise(s->job, &s->pool, root) : NULL;
}

static bool has_root_of_any(search *s, const char *path, const char *const *others, uint32_t count)
{
    const char *root = root_of(s, path);
    for (uint32_t i = 0; root && i < count; i++) {
        const char *other = root_of(s, others[i]);
        if (other && mk_equal_ignoring_case(root, other))
            return true;
    }
    return false;
}

// Windows signs in to a server just to resolve a path on it, so a model may name only shares already in use.
static bool is_on_another_share(search *s, const char *path)
{
    return mk_os_root_length(path) > 1 && mk_is_separator(path[0]) &&
           !has_root_of_any(s, path, s->folders.items, s->folders.count) &&
           !has_root_of_any(s, path, s->fences.items, s->fences.count);
}

static const char *find_by_tail(search *s, const char *reference)
{
    for (const char *tail = reference; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL) {
        if (is_on_another_share(s, tail))
            continue;
        for (uint32_t i = 0; i < s->folders.count; i++) {
            const char *path = mk_path_join(s->job, &s->pool, s->folders.items[i], tail);
            path = path && s->job->context.open_file ? resolve(s, path) : path;
            if (path && is_fenced_in(s, path) && mk_file_exists(s->job, path))
                return path;
        }
    }
    return NULL;
}

// How many names, from the last one back, two paths have in common.
static uint32_t shared_names(const char *a, const char *b)
{
    uint32_t shared = 0;
    for (size_t i = strlen(a), j = strlen(b); i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
        shared += (i == 1 || a[i - 2] == '/') && (j == 1 || b[j - 2] == '/');
    return shared;
}

static bool consider(search *s, const char *folder, const char *entry)
{
    const char *path = mk_path_join(s->job, &s->pool, folder, entry);
    const char *folded = path ? mk_fold_name(s->job, &s->pool, path) : NULL;
    if (!folded)
        return false;
    for (uint32_t i = 0; i < s->wanted.count; i++) {
        uint32_t shared = shared_names(folded, s->wanted.items[i]);
        bool better = shared > s->best_shared || (shared == s->best_shared && i < s->best_wanted);
        if (better && mk_file_exists(s->job, path) && is_fenced_in(s, path)) {
            s->best = path;
            s->best_shared = shared;
            s->best_wanted = i;
        }
    }
    if (entry[0] == '.' || ++s->searched >= MOST_ENTRIES_SEARCHED || !mk_is_folder(path) ||
        !is_fenced_in(s, path))
        return !mk_job_failed(s->job);
    return MK_PUSH(s->job, &s->pool, &s->folders, path);
}

// Windows ignores case, and macOS spells accents its own way. Of the files with that name, the one whose
// folders agree best with the reference wins, and then, as the search is breadth first, the nearest.
static const char *find_by_name(search *s)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < s->wanted.count; i++) {
        const char *tidy = mk_path_normalise(s->job, &s->pool, s->wanted.items[i]);
        s->wanted.items[i] = tidy ? mk_fold_name(s->job, &s->pool, tidy) : NULL;
        ok = s->wanted.items[i] != NULL;
    }
    for (uint32_t next = 0; ok && next < s->folders.count && s->searched < MOST_ENTRIES_SEARCHED; next++) {
        const char *folder = s->folders.items[next];
        const char **entries = NULL;
        uint32_t count = 0;
        ok = mk_list_folder(s->job, &s->pool, folder, &entries, &count) || mk_job_recover(s->job);
        for (uint32_t i = 0; ok && i < count; i++)
            ok = consider(s, folder, entries[i]);
    }
    return s->best;
}

// "C://" is a drive, and a file URL is a path like any other.
static bool is_remote(const char *reference)
{
    size_t scheme = strcspn(reference, ":/");
    return scheme > 1 && strncmp(reference + scheme, "://", 3) == 0 && strncmp(reference, "file:", 5) != 0;
}

static const char *find(search *s, const char *reference, const char *const *extensions)
{
    int stem = (int)(strlen(reference) - strlen(mk_path_extension(reference)));
    const char *found = NULL;
    for (; *extensions && !found; extensions++) {
        const char *name =
            **extensions ? mk_format(s->job, &s->pool, "%.*s%s", stem, reference, *extensions) : reference;
        if (!name || !MK_PUSH(s->job, &s->pool, &s->wanted, name))
            return NULL;
        found = find_by_tail(s, name);
    }
    return found || s->job->context.open_file || mk_job_failed(s->job) ? found : find_by_name(s);
}

// An empty extension stands for the reference's own.
bool mk_find_asset_by_stem(mk_job *job, mk_pool *pool, const mk_asset_scope *scope, const char *reference,
                           const char *const *extensions, const char **path)
{
    enum {
        LONGEST_REFERENCE = 1024
    };
    *path = NULL;
    if (is_remote(reference))
        return true;
    search s = {.job = job, .pool = mk_pool_make(job)};
    char *slashed = mk_format(job, &s.pool, "%s", reference);
    if (slashed && strlen(slashed) <= LONGEST_REFERENCE && add_folders(&s, scope)) {
        for (char *c = slashed; *c; c++)
            *c = (char)(*c == '\\' ? '/' : *c);
        const char *found = *mk_path_name(slashed) ? find(&s, slashed, extensions) : NULL;
        *path = found ? mk_format(job, pool, "%s", found) : NULL;
    }
    mk_pool_free(&s.pool);
    return !mk_job_failed(job);
}

bool mk_find_asset(mk_job *job, mk_pool *pool, const mk_asset_scope *scope, const char *reference,
                   const char **path)
{
    return mk_find_asset_by_stem(job, pool, scope, reference, (const char *const[]){"", NULL}, path);
}
