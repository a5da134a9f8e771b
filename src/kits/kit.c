#include "kits/kit.h"

#include "base/number.h"
#include "base/text.h"
#include "base/warning.h"

#include <inttypes.h>
#include <string.h>

static const char *identity_of(const mk_kit *kit)
{
    return kit->identity ? kit->identity : kit->name;
}

const char *mk_identify_kit(mk_job *job, mk_pool *pool, mk_kit *kit, const char *suffix)
{
    const char *plain = mk_identifier(job, pool, kit->name);
    const char *file = plain ? mk_format(job, pool, "%s%s", plain, suffix) : NULL;
    if (!file || kit->number == 0)
        return file ? plain : NULL;
    if (mk_output_peek(kit->output, file, &(char){0}, 1) > 0) {
        mk_warn(
            job, "engine-setting",
            "the kit keeps the names and GUIDs that it has in this folder, though another '%s' has them too; "
            "to use both in one project, bake into an empty folder",
            plain);
        return plain;
    }
    kit->identity = mk_format(job, pool, "%s No%u", kit->name, kit->number);
    return kit->identity ? mk_identifier(job, pool, kit->identity) : NULL;
}

static bool put(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *name, const char *path,
                const mk_template_field *fields)
{
    const mk_template_field common[] = {
        {"NAME", kit->name, MK_AS_STRING},
        {"MANIFEST", kit->manifest_name, MK_AS_STRING},
        {"ID", mk_identifier(job, pool, identity_of(kit)), MK_AS_CODE},
        {0},
    };
    size_t count = 0;
    while (fields && fields[count].name)
        count++;
    mk_template_field *all = MK_NEW(job, pool, mk_template_field, count + MK_COUNT(common));
    if (!all)
        return false;
    for (size_t i = 0; i < count; i++)
        all[i] = fields[i];
    memcpy(all + count, common, sizeof common);

    mk_buffer text = mk_buffer_make(job, pool);
    mk_append_template(&text, path, all);
    return !text.failed && !mk_job_failed(job) &&
           mk_output_put(job, kit->output, name, mk_buffer_bytes(&text));
}

bool mk_kit_put(mk_job *job, const mk_kit *kit, const char *stem, const char *suffix, const char *path,
                const mk_template_field *fields)
{
    mk_pool pool = mk_pool_make(job);
    const char *name = stem ? mk_format(job, &pool, "%s%s", stem, suffix) : NULL;
    bool ok = name && put(job, &pool, kit, name, path, fields);
    mk_pool_free(&pool);
    return ok;
}

bool mk_kit_has_file(const mk_kit *kit, const char *name)
{
    for (uint32_t i = 0; i < mk_output_count(kit->output); i++) {
        if (strcmp(mk_output_name(kit->output, i), name) == 0)
            return true;
    }
    return false;
}

const char **mk_kit_meshes(mk_job *job, mk_pool *pool, const mk_manifest *manifest, uint32_t *count)
{
    const mk_manifest_variant only = {
        .mesh = manifest->mesh, .lods = manifest->lods, .lod_count = manifest->lod_count};
    const mk_manifest_variant *variants = manifest->variant_count ? manifest->variants : &only;
    MK_ARRAY(const char *) names = {0};
    for (uint32_t v = 0; v < MK_MAX(manifest->variant_count, 1); v++) {
        if (!MK_PUSH(job, pool, &names, variants[v].mesh))
            return NULL;
        for (uint32_t lod = 0; lod < variants[v].lod_count; lod++) {
            if (!MK_PUSH(job, pool, &names, variants[v].lods[lod].mesh))
                return NULL;
        }
    }
    *count = names.count;
    return names.items;
}

// Unity's "guid: ..." or Cocos's "uuid": "...", whichever starts the file's .meta in the folder.
static bool find_guid(const mk_kit *kit, const char *stem, const char *suffix, mk_guid *guid)
{
    char name[MK_OS_PATH_SIZE], text[512];
    mk_print(name, sizeof name, "%s%s.meta", stem, suffix);
    text[mk_output_peek(kit->output, name, text, sizeof text - 1)] = 0;
    const char *at = strstr(text, text[0] == '{' ? "\"uuid\"" : "\nguid:");
    if (!at)
        return false;
    size_t count = 0;
    for (at += strlen("\nguid:"); count < sizeof guid->hex - 1 && *at && strchr("0123456789abcdef-:\" ", *at);
         at++)
        if (!strchr("-:\" ", *at))
            guid->hex[count++] = *at;
    guid->hex[count] = 0;
    return count == sizeof guid->hex - 1;
}

mk_guid mk_kit_guid(const mk_kit *kit, const char *stem, const char *suffix)
{
    mk_guid guid;
    if (find_guid(kit, stem, suffix, &guid))
        return guid;
    uint64_t file = mk_stable_hash(mk_stable_hash(MK_STABLE_SEED, stem), suffix);
    uint64_t high = mk_stable_hash(file, identity_of(kit));
    uint64_t low = mk_stable_hash(mk_stable_hash(mk_stable_hash(high, "/"), stem), suffix);
    mk_print(guid.hex, sizeof guid.hex, "%016" PRIx64 "%016" PRIx64, high, low);
    guid.hex[12] = '4';
    guid.hex[16] = '8';
    return guid;
}
