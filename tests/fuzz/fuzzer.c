// libFuzzer's entry points: fuzzer --target=NAME [libFuzzer's flags] FOLDER or FILE...
#include "harness.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const fuzz_target *target;

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    const char flag[] = "--target=";
    for (int i = 1; i < *count; i++)
        if (strncmp((*words)[i], flag, strlen(flag)) == 0)
            target = fuzz_find_target((*words)[i] + strlen(flag));
    if (target)
        return 0;
    (void)fputs(
        "name a target: --target=gltf, fbx, xfile, obj, abc, usda, usdc, bvh, cache, manifest or bone_map\n",
        stderr);
    exit(2);
}

// The size picks the variation, so that a mutation in place goes on down the same path.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(target, (mk_bytes){data, size}, size % FUZZ_VARIATIONS);
    return 0;
}

// Most changes to the bytes of a text break its syntax, and test nothing beyond the tokeniser. So half of the
// mutations swap a whole number or word for another.

typedef struct token {
    size_t start, length;
} token;

static bool in_number(int c)
{
    return isdigit(c) || c == '.' || c == '-';
}

static bool in_word(int c)
{
    return isalpha(c) || c == '_';
}

// The first from a random place on; empty if there is none.
static token pick_token(const uint8_t *data, size_t size, bool (*belongs)(int), unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % (size + 1);
    while (start > 0 && start < size && belongs(data[start - 1]))
        start++;
    while (start < size && !belongs(data[start]))
        start++;
    size_t end = start;
    while (end < size && belongs(data[end]))
        end++;
    return (token){start, end - start};
}

static const char *pick_number(unsigned *seed)
{
    static const char *const numbers[] = {
        "0",     "1",     "2",          "3",          "4",           "5",
        "7",     "9",     "-1",         "-2",         "0.5",         "255",
        "65535", "86400", "2147483647", "4294967295", "-2147483648", "9223372036854775807",
        "1e-7",  "1e-20", "1e-44",      "1e-310",     "1e19",        "-9223372036854775808",
        "3e38",  "-3e38", "1e308",      "16777216",   "1000",        "-0.0",
    };
    return numbers[(size_t)rand_r(seed) % (sizeof numbers / sizeof *numbers)];
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    int choice = rand_r(&seed) % 8;
    bool (*belongs)(int) = choice == 0 ? in_word : in_number;
    token old = pick_token(data, size, belongs, &seed), other = pick_token(data, size, belongs, &seed);
    const char *number = pick_number(&seed);
    uint8_t text[64];
    size_t length = choice < 2 ? other.length % sizeof text : strlen(number), end = old.start + old.length;
    memcpy(text, choice < 2 ? data + other.start : (const uint8_t *)number, length);
    if (choice >= 4 || old.length == 0 || size - old.length + length > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + old.start + length, data + end, size - end);
    memcpy(data + old.start, text, length);
    return size - old.length + length;
}
