#include "dress/names.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_WORDS = 24, // the last takes whatever is left
};

static const char left_words[] = "l left lft lf 左";
static const char right_words[] = "r right rgt rt 右";
// Also found run together with the next word, in one case.
static const char *const leading_words[] = {"mixamorig", "left", "right", "左", "右"};
// Affixes even when only a few bones carry them.
static const char known_affixes[] = "mixamorig armature def bip biped cc base j c b f bn bone jnt joint bend";

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

typedef enum letter_class {
    SEPARATOR,
    DIGIT,
    LATIN,
    OTHER_SCRIPT,
} letter_class;

static letter_class class_of(char c)
{
    if ((unsigned char)c >= 0x80)
        return OTHER_SCRIPT;
    return is_digit(c) ? DIGIT : is_lower(c) ? LATIN : SEPARATOR;
}

bool mk_word_is(const mk_word *word, const char *text)
{
    return strlen(text) == word->length && memcmp(text, word->text, word->length) == 0;
}

bool mk_word_is_in(const mk_word *word, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        if (length == word->length && memcmp(list, word->text, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

static const char *without_namespace(const char *text)
{
    const char *start = text;
    for (const char *c = text; *c; c++)
        if ((*c == ':' || *c == '|') && c[1])
            start = c + 1;
    return start;
}

// Folding loses the humps of "LeftUpLeg" and "LThigh", so spaces go there first.
static char *space_humps(mk_job *job, mk_pool *pool, const char *text)
{
    char *spaced = MK_NEW(job, pool, char, 2 * strlen(text) + 1);
    char *out = spaced;
    for (size_t i = 0; spaced && text[i]; i++) {
        if (i > 0 && is_upper(text[i]) &&
            (is_lower(text[i - 1]) || (is_upper(text[i - 1]) && is_lower(text[i + 1]))))
            *out++ = ' ';
        *out++ = text[i];
    }
    return spaced;
}

static size_t word_length(const char *text)
{
    for (size_t i = 0; i < MK_COUNT(leading_words); i++)
        if (strncmp(text, leading_words[i], strlen(leading_words[i])) == 0)
            return strlen(leading_words[i]);
    size_t length = 1;
    while (class_of(text[length]) == class_of(text[0]))
        length++;
    return length;
}

static mk_word make_word(const char *text, size_t length, bool joined)
{
    mk_word word = {.text = text, .length = (uint32_t)length, .is_number = is_digit(*text), .joined = joined};
    size_t zeros = 0;
    while (zeros + 1 < length && text[zeros] == '0')
        zeros++;
    word.hash = mk_hash(0, text + zeros, length - zeros);
    word.is_affix = mk_word_is_in(&word, known_affixes);
    return word;
}

static uint64_t plain_hash(const char *folded)
{
    uint64_t hash = 0;
    for (const char *c = folded; *c; c++) {
        // "finger1-2" is not "finger12".
        bool parts_numbers = c > folded && is_digit(c[-1]) && is_digit(c[1]);
        if (class_of(*c) != SEPARATOR || parts_numbers)
            hash = mk_hash(hash, class_of(*c) == SEPARATOR ? " " : c, 1);
    }
    return hash;
}

bool mk_split_bone_name(mk_job *job, mk_pool *pool, const char *text, mk_bone_name *name)
{
    const char *spaced = space_humps(job, pool, without_namespace(text));
    const char *folded = spaced ? mk_fold_name(job, pool, spaced) : NULL;
    if (!folded)
        return false;

    mk_word words[MAX_WORDS];
    *name = (mk_bone_name){.plain = plain_hash(folded)};
    bool joined = false;
    for (const char *c = folded; *c;) {
        if (class_of(*c) == SEPARATOR) {
            joined = false;
            c++;
            continue;
        }
        mk_word word = make_word(c, name->word_count + 1 < MAX_WORDS ? word_length(c) : strlen(c), joined);
        c += word.length;
        bool left = mk_word_is_in(&word, left_words);
        joined = name->side != MK_SIDE_CENTRE || !(left || mk_word_is_in(&word, right_words));
        if (joined)
            words[name->word_count++] = word;
        else
            name->side = left ? MK_SIDE_LEFT : MK_SIDE_RIGHT;
    }
    name->words = MK_COPY(job, pool, mk_word, words, name->word_count);
    return name->words != NULL;
}

static bool mentions_anatomy(const mk_bone_name *name)
{
    for (uint32_t i = 0; i < name->word_count; i++)
        if (mk_is_anatomy_word(&name->words[i]))
            return true;
    return false;
}

// A number can be an affix only as a part of a tag such as "K3" or "Bip01". 0 for a word that cannot be one.
static uint64_t affix_key(const mk_bone_name *name, uint32_t index)
{
    const mk_word *word = &name->words[index];
    if (!word->is_number)
        return mk_is_anatomy_word(word) ? 0 : word->hash;
    if (index == 0 || !word->joined || mk_is_anatomy_word(word - 1))
        return 0;
    return mk_hash(word[-1].hash, &word->hash, sizeof word->hash);
}

bool mk_mark_affixes(mk_job *job, mk_pool *pool, mk_bone_name *const *names, uint32_t count)
{
    uint32_t word_count = 0, anatomical = 0;
    for (uint32_t n = 0; n < count; n++) {
        word_count += names[n]->word_count;
        anatomical += mentions_anatomy(names[n]);
    }
    uint64_t *keys = MK_NEW(job, pool, uint64_t, word_count);
    uint32_t *votes = MK_NEW(job, pool, uint32_t, word_count);
    if (!keys || !votes)
        return false;
    for (uint32_t n = 0, k = 0; n < count; n++)
        for (uint32_t i = 0; i < names[n]->word_count; i++)
            keys[k++] = affix_key(names[n], i);
    const uint32_t *first = mk_first_equal(job, pool, keys, word_count, sizeof *keys);
    if (!first)
        return false;

    // A vendor tags the body's bones. Forty bones called "skirt" make no tag, and must not outvote one.
    bool all_vote = anatomical < 3;
    uint32_t voters = all_vote ? count : anatomical;
    for (uint32_t n = 0, k = 0; n < count; n++) {
        bool may_vote = all_vote || mentions_anatomy(names[n]);
        for (uint32_t i = 0; i < names[n]->word_count; i++)
            votes[first[k++]] += may_vote;
    }
    for (uint32_t n = 0, k = 0; n < count; n++)
        for (uint32_t i = 0; i < names[n]->word_count; i++, k++)
            names[n]->words[i].is_affix |= keys[k] && voters > 1 && 5 * votes[first[k]] > 3 * voters;
    return true;
}
