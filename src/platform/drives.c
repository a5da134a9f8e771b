#include "platform/drives.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

size_t mk_drive_root_length(const char *path)
{
    char letter = (char)(path[0] | 0x20);
    if (letter >= 'a' && letter <= 'z' && path[1] == ':')
        return 2 + is_separator(path[2]);
    if (!is_separator(path[0]) || !is_separator(path[1]))
        return is_separator(path[0]);
    // \\server\share\ and \\?\C:\ have two names, and \\?\UNC\server\share\ has four.
    bool is_long_share = path[2] == '?' && is_separator(path[3]) && strncasecmp(path + 4, "UNC", 3) == 0;
    size_t length = 2;
    for (int names = is_long_share ? 4 : 2; names > 0; names--) {
        size_t end = length + strcspn(path + length, MK_DRIVE_SEPARATORS);
        if (!path[end])
            break;
        length = end + 1;
    }
    return length;
}
