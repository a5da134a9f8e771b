// What the common humanoid schemes call their bones: Mixamo, Unreal, Biped, Rigify, VRoid and VRM, MMD,
// Character Creator, Daz, MPFB and CATS. Words are run together, less sides, numbers and affixes.
#include "dress/names.h"

#include <string.h>

static const struct {
    mk_body_part part;
    const char *phrases;
} vocabulary[] = {
    {MK_PART_HIPS, "hips hip pelvis センター 腰 下半身"},
    {MK_PART_SPINE, "spine waist chest upperchest torso abdomen abdomenlower abdomenupper chestlower "
                    "chestupper lowerback spinelower spinemiddle spineupper ribcage 上半身"},
    {MK_PART_NECK, "neck necklower neckupper necktwist 首"},
    {MK_PART_HEAD, "head 頭"},
    {MK_PART_JAW, "jaw lowerjaw jawroot あご"},
    {MK_PART_EYE, "eye faceeye 目"},
    {MK_PART_CLAVICLE, "clavicle collar collarbone clav"},
    {MK_CLAIM_SHOULDER, "shoulder shldr 肩"},
    {MK_CLAIM_ARM, "arm 腕"},
    {MK_PART_UPPER_ARM, "upperarm uparm armupper"},
    {MK_PART_FOREARM, "forearm lowerarm lowarm loarm armlower elbow ひじ 肘"},
    {MK_CLAIM_WRIST, "wrist 手首"},
    {MK_PART_HAND, "hand"},
    {MK_PART_THUMB, "thumb thumbmetacarpal 親指"},
    {MK_PART_INDEX, "index 人指 人差指"},
    {MK_PART_MIDDLE, "middle mid 中指"},
    {MK_PART_RING, "ring 薬指"},
    {MK_PART_LITTLE, "pinky pinkie little 小指"},
    {MK_PART_THIGH, "thigh upleg upperleg legupper"},
    {MK_CLAIM_LEG, "leg 足"},
    {MK_PART_SHIN, "shin calf knee lowerleg lowleg loleg leglower ひざ 膝"},
    {MK_PART_FOOT, "foot ankle 足首"},
    {MK_PART_TOE, "toe toes toebase ball つま先"},
};

static const char qualifiers[] = "upper lower up low fore finger proximal intermediate distal";
static const char finger_fillers[] = "hand finger proximal intermediate distal";
static const char accessories[] = "skirt dress cape cloak coat cloth hair ponytail ribbon scarf sleeve belt "
                                  "ik pole target socket slot handslot weapon prop スカート 髪";

static mk_body_part look_up(const mk_word *phrase)
{
    for (size_t i = 0; i < MK_COUNT(vocabulary); i++)
        if (mk_word_is_in(phrase, vocabulary[i].phrases))
            return vocabulary[i].part;
    return MK_PART_NONE;
}

bool mk_is_anatomy_word(const mk_word *word)
{
    return look_up(word) != MK_PART_NONE || mk_word_is_in(word, qualifiers);
}

// Every telling word must be accounted for: "elbowIK" and "thigh_twist" are no elbow and no thigh.
static mk_body_part look_up_without(const mk_bone_name *name, const char *ignored)
{
    char text[32];
    mk_word phrase = {.text = text};
    for (const mk_word *word = name->words; word < name->words + name->word_count; word++) {
        if (word->is_number || word->is_affix || mk_word_is_in(word, ignored))
            continue;
        if (word->length > sizeof text - phrase.length)
            return MK_PART_NONE;
        memcpy(text + phrase.length, word->text, word->length);
        phrase.length += word->length;
    }
    return phrase.length ? look_up(&phrase) : MK_PART_NONE;
}

// Biped counts from Finger0, and appends a digit for each segment. MPFB counts from finger1-1.
static mk_body_part numbered_finger(const mk_bone_name *name)
{
    const mk_word *end = name->words + name->word_count;
    const mk_word *word = name->words;
    while (word < end && word->is_affix)
        word++;
    if (end - word < 2 || !mk_word_is(word, "finger") || !word[1].is_number)
        return MK_PART_NONE;
    for (const mk_word *rest = word + 2; rest < end; rest++)
        if (!rest->is_number && !rest->is_affix)
            return MK_PART_NONE;
    bool counts_from_one = end - word > 2 && word[2].is_number;
    int finger = word[1].text[0] - (counts_from_one ? '1' : '0');
    return finger >= 0 && finger < 5 ? (mk_body_part)(MK_PART_THUMB + finger) : MK_PART_NONE;
}

mk_body_part mk_claimed_part(const mk_bone_name *name)
{
    mk_body_part part = look_up_without(name, "");
    if (part != MK_PART_NONE)
        return part;
    part = look_up_without(name, finger_fillers);
    if (part >= MK_PART_THUMB && part <= MK_PART_LITTLE)
        return part;
    for (uint32_t i = 0; i < name->word_count; i++)
        if (!name->words[i].is_affix && mk_word_is_in(&name->words[i], accessories))
            return MK_CLAIM_ACCESSORY;
    return numbered_finger(name);
}
