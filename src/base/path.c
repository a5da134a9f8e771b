#include "base/path.h"

#include "base/text.h"
#include "platform/platform.h"

#include <string.h>

bool mk_is_separator(char c)
{
    return c && strchr(mk_os_separators(), c);
}

const char *mk_path_name(const char *path)
{
    const char *name = path + mk_os_root_length(path);
    for (const char *separator; (separator = strpbrk(name, mk_os_separators()));)
        name = separator + 1;
    return name;
}

bool mk_is_file_name(const char *path)
{
    return path[0] && mk_path_name(path) == path;
}

const char *mk_path_extension(const char *path)
{
    const char *dot = strrchr(mk_path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

char *mk_path_stem(mk_job *job, mk_pool *pool, const char *path)
{
    const char *name = mk_path_name(path);
    return mk_format(job, pool, "%.*s", (int)(mk_path_extension(path) - name), name);
}

char *mk_path_folder(mk_job *job, mk_pool *pool, const char *path)
{
    size_t length = (size_t)(mk_path_name(path) - path);
    return mk_format(job, pool, "%.*s", (int)(length > mk_os_root_length(path) ? length - 1 : length), path);
}

char *mk_path_join(mk_job *job, mk_pool *pool, const char *folder, const char *name)
{
    if (mk_os_root_length(name) > 0 || !folder[0])
        return mk_format(job, pool, "%s", name);
    return mk_format(job, pool, "%s%s%s", folder, *mk_path_name(folder) ? "/" : "", name);
}

char *mk_path_normalise(mk_job *job, mk_pool *pool, const char *path)
{
    char *out = MK_NEW(job, pool, char, strlen(path) + 2);
    if (!out)
        return NULL;
    size_t root = mk_os_root_length(path);
    size_t length = root;
    size_t removable = 0;
    for (size_t i = 0; i < root; i++)
        out[i] = (char)(mk_is_separator(path[i]) ? '/' : path[i]);
    for (const char *part = path + root; *part;) {
        size_t size = strcspn(part, mk_os_separators());
        bool up = size == 2 && memcmp(part, "..", 2) == 0;
        if (up && removable > 0) {
            while (length > root && out[--length] != '/') {
            }
            removable--;
        } else if (size > 0 && !(size == 1 && *part == '.') && !(up && root)) {
            if (length > root)
                out[length++] = '/';
            memcpy(out + length, part, size);
            length += size;
            removable += !up;
        }
        part += size + (part[size] != 0);
    }
    out[length] = 0;
    return out;
}

// Windows cannot make files of these names, whatever their extension.
static bool is_device_name(const char *name)
{
    char stem[5] = {0};
    size_t length = strcspn(name, ".");
    if (length != 3 && length != 4)
        return false;
    for (size_t i = 0; i < 3; i++)
        stem[i] = mk_lower_case(name[i]);
    stem[3] = ' ';
    return length == 3 ? strstr("con prn aux nul ", stem) != NULL
                       : strstr("com lpt ", stem) && name[3] >= '1' && name[3] <= '9';
}

char *mk_safe_file_name(mk_job *job, mk_pool *pool, const char *text)
{
    enum {
        LONGEST = 160
    }; // leaves room for suffixes within the usual 255 bytes
    char *name = mk_name_copy(job, pool, text);
    if (!name)
        return NULL;
    size_t length = MK_MIN(strlen(name), LONGEST);
    while (length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80)
        length--;
    name[length] = 0;
    for (size_t i = 0; i < length; i++) {
        bool at_edge = i == 0 || i + 1 == length;
        if ((unsigned char)name[i] < 0x20 || strchr("\x7f/\\:*?\"<>|", name[i]) ||
            (at_edge && strchr(". ", name[i])))
            name[i] = '_';
    }
    return length == 0 || is_device_name(name) ? mk_format(job, pool, "_%s", name) : name;
}
