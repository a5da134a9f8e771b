#include "platform/platform.h"

#include <iconv.h>
#include <locale.h>

#if defined(__APPLE__)
#include <xlocale.h>
#endif

bool mk_os_to_utf8(const char *encoding, mk_bytes raw, size_t *used, char *utf8, size_t *written)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)raw.data;
    char *out = utf8;
    size_t in_left = raw.size;
    size_t out_left = 4 * raw.size;
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    *used = raw.size - in_left;
    *written = (size_t)(out - utf8);
    return true;
}

void *mk_os_use_c_locale(void)
{
    locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c ? uselocale(c) : NULL;
}

void mk_os_restore_locale(void *previous)
{
    if (previous)
        freelocale(uselocale(previous));
}
