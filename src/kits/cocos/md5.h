// MD5 (RFC 1321), only because Cocos Creator names the parts of an asset by it.
#ifndef MK_KITS_COCOS_MD5_H
#define MK_KITS_COCOS_MD5_H

typedef struct mk_md5 {
    char hex[33];
} mk_md5;

mk_md5 mk_md5_of(const char *text);

#endif
