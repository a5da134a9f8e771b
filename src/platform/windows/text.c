// Windows converts by code page and says only whether all went well, so text is converted a character at a
// time.
#include "platform/windows/system.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

// Windows has these numbers, but converts none of them.
enum {
    UTF16_LITTLE = 1200,
    UTF16_BIG = 1201,
    UTF32_LITTLE = 12000,
    UTF32_BIG = 12001
};

// 0 if there is none. `raw` may have a byte-order mark.
static UINT code_page_of(const char *encoding, mk_bytes raw)
{
    char name[32] = {0};
    for (size_t length = 0; *encoding && length + 1 < sizeof name; encoding++) {
        if (*encoding != '-' && *encoding != '_')
            name[length++] = (char)(*encoding >= 'A' && *encoding <= 'Z' ? *encoding | 0x20 : *encoding);
    }
    bool big_16 = raw.size >= 2 && memcmp(raw.data, "\xFE\xFF", 2) == 0;
    bool big_32 = raw.size >= 4 && memcmp(raw.data, "\0\0\xFE\xFF", 4) == 0;
    const struct {
        const char *name;
        UINT page;
    } names[] = {
        {"utf8", CP_UTF8},
        {"utf16", UTF16_LITTLE + big_16},
        {"utf16le", UTF16_LITTLE},
        {"utf16be", UTF16_BIG},
        {"utf32", UTF32_LITTLE + big_32},
        {"utf32le", UTF32_LITTLE},
        {"utf32be", UTF32_BIG},
        {"ascii", 20127},
        {"latin1", 28591},
        {"latin2", 28592},
        {"macintosh", 10000},
        {"koi8r", 20866},
        {"koi8u", 21866},
        {"shiftjis", 932},
        {"sjis", 932},
        {"windows31j", 932},
        {"eucjp", 20932},
        {"gbk", 936},
        {"gb2312", 936},
        {"gb18030", 54936},
        {"euckr", 949},
        {"uhc", 949},
        {"big5", 950},
        {"tis620", 874},
    };
    for (size_t i = 0; i < ARRAYSIZE(names); i++) {
        if (strcmp(name, names[i].name) == 0)
            return names[i].page;
    }
    UINT number = 0;
    if (sscanf(name, "iso8859%2u", &number) == 1)
        number += 28590;
    else if (sscanf(name, "cp%4u", &number) != 1 && sscanf(name, "windows%4u", &number) != 1)
        return 0;
    return IsValidCodePage(number) ? number : 0;
}

// Each of these two reads one character as UTF-16, and returns its size in bytes, or 0 if it is not valid.

static size_t read_unicode(UINT page, const uint8_t *bytes, size_t size, wchar_t wide[2], int *count)
{
    size_t unit = page >= UTF32_LITTLE ? 4 : 2;
    bool is_big = page == UTF16_BIG || page == UTF32_BIG;
    uint32_t values[2] = {0};
    for (size_t i = 0; i < 2 * unit && i < size; i++)
        values[i / unit] |= (uint32_t)bytes[i] << 8 * (is_big ? unit - 1 - i % unit : i % unit);
    bool is_pair = unit == 2 && IS_HIGH_SURROGATE(values[0]);
    bool is_astral = values[0] > 0xFFFF;
    wide[0] = (wchar_t)(is_astral ? 0xD7C0 + (values[0] >> 10) : values[0]);
    wide[1] = (wchar_t)(is_astral ? 0xDC00 + (values[0] & 0x3FF) : values[1]);
    *count = 1 + (is_pair || is_astral);
    return values[0] <= 0x10FFFF && (unit << is_pair) <= size ? unit << is_pair : 0;
}

static size_t read_legacy(UINT page, const uint8_t *bytes, size_t size, wchar_t wide[2], int *count)
{
    wide[0] = bytes[0];
    *count = 1;
    if (bytes[0] < 0x80)
        return 1;
    for (size_t length = 1; length <= 4 && length <= size; length++) {
        *count = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes, (int)length, wide, 2);
        if (*count > 0)
            return length;
    }
    return 0;
}

bool mk_os_to_utf8(const char *encoding, mk_bytes raw, size_t *used, char *utf8, size_t *written)
{
    UINT page = code_page_of(encoding, raw);
    bool is_unicode = page == UTF16_LITTLE || page == UTF16_BIG || page == UTF32_LITTLE || page == UTF32_BIG;
    for (*used = *written = 0; page && *used < raw.size;) {
        wchar_t wide[2];
        int count;
        size_t size = (is_unicode ? read_unicode : read_legacy)(page, (const uint8_t *)raw.data + *used,
                                                                raw.size - *used, wide, &count);
        int length = size > 0 ? WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, count,
                                                    utf8 + *written, 4, NULL, NULL)
                              : 0;
        if (length == 0)
            break;
        *used += size;
        *written += (size_t)length;
    }
    return page != 0;
}

// MinGW's printf and strtod, and jansson, are linked in, and learn the decimal point only from here. So they
// are always in the C locale, whatever the DLL's host has set.
struct lconv *mk_c_conventions(void) __asm__("localeconv");
struct lconv *(*const mk_imported_conventions)(void)__asm__("__imp_localeconv") = mk_c_conventions;

struct lconv *mk_c_conventions(void)
{
    static struct lconv c = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &c;
}

void *mk_os_use_c_locale(void)
{
    return NULL;
}

void mk_os_restore_locale(void *previous)
{
    (void)previous;
}
