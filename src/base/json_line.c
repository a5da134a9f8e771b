// jansson keeps members in the order of the text. So the parts that come before the wanted one are counted in
// the tree, and as many are then passed in the text, where each starts after a bracket or a comma.
#include "base/json_line.h"

static bool count_until(const json_t *container, mk_json_part wanted, size_t *count)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)container, key, value)
    {
        ++*count;
        if ((container == wanted.container && strcmp(key, wanted.key) == 0) ||
            count_until(value, wanted, count))
            return true;
    }
    for (size_t i = 0; i < json_array_size(container); i++) {
        ++*count;
        if ((container == wanted.container && i == wanted.index) ||
            count_until(json_array_get(container, i), wanted, count))
            return true;
    }
    return false;
}

uint32_t mk_json_line(mk_bytes text, const json_t *root, mk_json_part part)
{
    size_t left = 0;
    if (!count_until(root, part, &left))
        return 1;
    uint32_t line = 1;
    bool in_string = false, part_is_due = false;
    for (const char *c = text.data, *end = c + text.size; c < end; c++) {
        if (in_string) {
            in_string = *c != '"';
            c += *c == '\\';
        } else if (strchr(" \t\r\n", *c)) {
            line += *c == '\n';
        } else if (part_is_due && !strchr("]}", *c) && --left == 0) {
            break;
        } else {
            in_string = *c == '"';
            part_is_due = strchr("[{,", *c) != NULL;
        }
    }
    return line;
}
