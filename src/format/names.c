#include "format/names.h"

#include "base/text.h"

#include <string.h>

typedef struct name_key {
    const mk_names *names;
    uint32_t scope;
    const char *text;
} name_key;

static bool names_equal(const void *wanted, uint32_t index)
{
    const name_key *key = wanted;
    const struct mk_name_entry *entry = &key->names->entries[index];
    return entry->scope == key->scope && strcmp(entry->text, key->text) == 0;
}

bool mk_names_init(mk_job *job, mk_pool *pool, mk_names *names, size_t capacity)
{
    *names = (mk_names){.entries = MK_NEW(job, pool, struct mk_name_entry, capacity), .capacity = capacity};
    return names->entries && mk_hash_table_init(job, pool, &names->table, capacity);
}

uint32_t mk_names_add(mk_names *names, uint32_t scope, const char *text)
{
    uint32_t number = mk_hash_intern(&names->table, mk_hash(scope, text, strlen(text)), names_equal,
                                     &(name_key){names, scope, text}, names->count);
    if (number == names->count)
        names->entries[names->count++] = (struct mk_name_entry){text, scope, MK_NONE, 1};
    return number;
}

bool mk_names_reserve(mk_job *job, mk_pool *pool, mk_names *names)
{
    if (names->count < names->capacity)
        return true;
    mk_names grown;
    if (!mk_names_init(job, pool, &grown, 2 * names->capacity + 5))
        return false;
    for (uint32_t i = 0; i < names->count; i++)
        grown.entries[mk_names_add(&grown, names->entries[i].scope, names->entries[i].text)] =
            names->entries[i];
    mk_free(pool, names->entries);
    mk_free(pool, names->table.entries);
    *names = grown;
    return true;
}

uint32_t mk_names_value(const mk_names *names, uint32_t scope, const char *text)
{
    uint32_t number = mk_hash_find(&names->table, mk_hash(scope, text, strlen(text)), names_equal,
                                   &(name_key){names, scope, text});
    return number == MK_NONE ? MK_NONE : names->entries[number].value;
}

const char *mk_names_add_unique(mk_job *job, mk_pool *pool, mk_names *names, const char *wanted)
{
    if (!wanted)
        return NULL;
    uint32_t fresh = names->count, first = mk_names_add(names, 0, wanted);
    const char *name = wanted;
    while (names->count == fresh) {
        name = mk_format(job, pool, "%s_%u", wanted, ++names->entries[first].repeats);
        if (!name)
            return NULL;
        mk_names_add(names, 0, name);
    }
    return name;
}

bool mk_check_name_length(mk_job *job, size_t length)
{
    const size_t longest = 4096;
    return length <= longest ||
           mk_bad_input(job, "a name has %zu bytes, and none may have more than %zu", length, longest);
}
