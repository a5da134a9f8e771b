#include "cli.h"

#include <meshkiln/dress.h>

#include <string.h>

static const char *const how_keys[] = {"none", "map", "index", "name", "similar name", "role", "shape"};

// By mk_rest: its word in JSON, and in text.
static const struct {
    const char *key, *phrase;
} rests[] = {
    {NULL, NULL},
    {"shared", "one skeleton, so the tracks apply"},
    {"file", "rest pose from --rest-from"},
    {"stated", "rest pose from its VRM T pose"},
    {"bind pose", "rest pose from its skin"},
    {"model", "rest pose from the model"},
    {"t pose", "rest pose from a T or A pose in the file"},
    {"limbs", "rest pose built from its limbs"},
    {"default pose", "rest pose from its default pose"},
};

typedef struct report {
    cli_session *session;
    json_t *pairings;
} report;

static bool is_namesake(const mk_bone_pair *bone)
{
    return bone->target && strcmp(bone->source, bone->target) == 0;
}

// Bones that go to their namesakes are only counted.
static void say_pairing(const cli_session *session, const mk_pairing *pairing)
{
    uint32_t paired = 0, namesakes = 0;
    for (uint32_t i = 0; i < pairing->bone_count; i++) {
        paired += pairing->bones[i].target != NULL;
        namesakes += is_namesake(&pairing->bones[i]);
    }
    char alike[48] = "";
    if (namesakes > 0 && namesakes == paired)
        snprintf(alike, sizeof alike, " by name");
    else if (namesakes > 0)
        snprintf(alike, sizeof alike, ", %u of them by name", namesakes);
    const char *rest = rests[pairing->rest].phrase;
    cli_say(session, "%s: %u of %u bones paired%s%s%s%s", pairing->file, paired, pairing->bone_count, alike,
            rest ? "; " : "", rest ? rest : "", pairing->rest_is_guess ? " (a guess)" : "");
    for (const mk_bone_pair *bone = pairing->bones; bone < pairing->bones + pairing->bone_count; bone++) {
        if (is_namesake(bone))
            continue;
        if (bone->target)
            cli_say(session, "  by %s: %s -> %s", how_keys[bone->how], bone->source, bone->target);
        else if (bone->follows && pairing->kind == MK_WEAR)
            cli_say(session, "  its own: %s, under %s", bone->source, bone->follows);
        else
            cli_say(session, "  unpaired: %s", bone->source);
    }
}

static json_t *text_or_null(const char *text)
{
    return text ? cli_json_text(text) : json_null();
}

static void on_pairing(void *user, const mk_pairing *pairing)
{
    const report *r = user;
    if (!r->session->json)
        say_pairing(r->session, pairing);
    json_t *bones = json_array();
    for (const mk_bone_pair *bone = pairing->bones; bone < pairing->bones + pairing->bone_count; bone++)
        json_array_append_new(bones,
                              json_pack("{so so ss so sb}", "source", cli_json_text(bone->source), "target",
                                        text_or_null(bone->target), "by", how_keys[bone->how], "follows",
                                        text_or_null(bone->follows), "weighted", bone->weighted));
    json_array_append_new(r->pairings, json_pack("{so ss so sb so}", "file", cli_json_text(pairing->file),
                                                 "kind", pairing->kind == MK_WEAR ? "wear" : "clips", "rest",
                                                 text_or_null(rests[pairing->rest].key), "rest_is_guess",
                                                 pairing->rest_is_guess, "bones", bones));
}

static int run(cli_session *session, void *settings)
{
    (void)settings;
    session->load.trim_bones = true;
    report r = {session, json_array()};
    session->load.on_pairing = on_pairing;
    session->load.user = &r;
    mk_scene *scene;
    int status = cli_load(session, &scene);
    if (status == CLI_DONE)
        status = cli_save(session, scene, NULL, json_pack("{sO}", "pairings", r.pairings));
    mk_scene_destroy(scene);
    json_decref(r.pairings);
    return status;
}

const cli_command cli_dress = {
    .name = "dress",
    .operands = "MODEL --wear FILE... -o FILE",
    .summary = "one character on one skeleton, from a body, garments, props and clips",
    .examples =
        "meshkiln dress body.glb --wear coat.fbx --wear boots.glb --hide-covered -o hero.glb\n"
        "meshkiln dress hero.glb --attach sword.glb --bone RightHand --clips-from moves/ -o hero2.glb",
    .loads_models = true,
    .run = run,
};
