// What a bake came to, for people and as JSON.
#include "bake.h"
#include "platform.h"

#include <string.h>

enum {
    MOST_CLIPS_LISTED = 20
};

static const char *const modes[] = {"default", "vertex", "bone", "auto", "remesh", "sprite"};
static const char *const precisions[] = {"default", "half", "float", "split16", "8bit"};

const char *cli_mode_name(mk_bake_mode mode)
{
    return modes[mode];
}

cli_phrase cli_size(uint64_t bytes)
{
    cli_phrase result;
    if (bytes < 1000000)
        snprintf(result.text, sizeof result.text, "%.1f kB", (double)bytes / 1e3);
    else
        snprintf(result.text, sizeof result.text, "%.1f MB", (double)bytes / 1e6);
    return result;
}

cli_phrase cli_length(double metres)
{
    cli_phrase result;
    double mm = metres * 1000;
    snprintf(result.text, sizeof result.text, "%.*f mm", mm >= 100 ? 0 : mm >= 0.1 ? 2 : 3, mm);
    return result;
}

static cli_phrase error_of(double metres)
{
    cli_phrase result = {"error not measured"};
    if (metres >= 0)
        snprintf(result.text, sizeof result.text, "error %.50s", cli_length(metres).text);
    return result;
}

static cli_phrase counted(uint32_t count, const char *noun)
{
    cli_phrase result;
    snprintf(result.text, sizeof result.text, "%u %s%s", count, noun, count == 1 ? "" : "s");
    return result;
}

const char *cli_path_in(cli_session *session, const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = cli_allocate(session, size, 1);
    snprintf(path, size, "%s%s%s", folder, *cli_file_name(folder) ? "/" : "", name);
    return path;
}

static void say_candidates(const cli_session *session, const mk_bake_report *report)
{
    const mk_bake_candidate *each;
    for (uint32_t i = 0; (each = mk_bake_report_candidate(report, i)); i++) {
        if (i == 0)
            cli_say(session, "Candidates:");
        cli_say(session, "  %-6s %10s  %-7s %12s %10s  %s%s", modes[each->mode],
                each->mode == MK_MODE_BONE ? counted(each->bones, "bone").text : "",
                precisions[each->precision], counted(each->frames, "frame").text,
                cli_size(each->texture_bytes).text, error_of(each->max_error).text,
                each->chosen ? "  <- chosen"
                : each->fits ? ""
                             : "  (over the budget)");
    }
}

static void say_clip(const cli_session *session, const mk_baked_clip *clip, size_t width, bool marked)
{
    cli_phrase normals = {""};
    if (clip->normal_error >= 0)
        snprintf(normals.text, sizeof normals.text, ", normals %.1f degrees", clip->normal_error);
    cli_say(session, "  %-*s %12s %7.2f s  %s  %s%s%s%s%s", (int)width, clip->name,
            counted(clip->frame_count, "frame").text, clip->duration, clip->loop ? "loop" : "once",
            error_of(clip->max_error).text, normals.text, clip->step_count > 0 ? ", " : "",
            clip->step_count > 0 ? counted(clip->step_count, "jump").text : "", marked ? "  <- worst" : "");
}

// The first few, and the worst.
static void say_clips(const cli_session *session, const mk_bake_report *report)
{
    uint32_t count = 0, worst = 0, listed = 0;
    size_t widest = 0;
    for (const mk_baked_clip *clip; (clip = mk_bake_report_clip(report, count)); count++) {
        worst = clip->max_error > mk_bake_report_clip(report, worst)->max_error ? count : worst;
        if (strlen(clip->name) > widest && strlen(clip->name) <= 40)
            widest = strlen(clip->name);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i >= MOST_CLIPS_LISTED && i != worst)
            continue;
        say_clip(session, mk_bake_report_clip(report, i), widest,
                 i == worst && count > 1 && report->max_error > 0);
        listed++;
    }
    if (listed < count)
        cli_say(session, "  and %s", counted(count - listed, "more clip").text);
}

static void say_lods(const cli_session *session, const mk_bake_report *report)
{
    const mk_baked_lod *lod;
    for (uint32_t i = 0; (lod = mk_bake_report_lod(report, i)); i++)
        cli_say(session, "  LOD %u%s%s: %s, %s", lod->level, lod->variant ? " of " : "",
                lod->variant ? lod->variant : "", counted(lod->triangles, "triangle").text,
                error_of(lod->error).text);
}

void cli_say_bake_briefly(cli_session *session, const cli_baked *baked)
{
    const mk_bake_report *report = baked->report;
    cli_say(session, "Baked %s: %s, %s of textures, %s",
            cli_path_in(session, baked->folder, report->manifest), counted(report->frames, "frame").text,
            cli_size(report->texture_bytes).text, error_of(report->max_error).text);
}

void cli_say_bake(cli_session *session, const cli_baked *baked)
{
    const mk_bake_report *report = baked->report;
    say_candidates(session, report);
    cli_say_bake_briefly(session, baked);
    cli_say(session, "  %s mode%s%s, %s; %u vertices; %s of %u x %u; %s on disk", modes[report->mode],
            report->bones > 0 ? " with " : "", report->bones > 0 ? counted(report->bones, "bone").text : "",
            precisions[report->precision], report->vertices, counted(report->pages, "page").text,
            report->width, report->height, cli_size(report->file_bytes).text);
    say_clips(session, report);
    say_lods(session, report);
    if (report->hint)
        cli_say(session, "Hint: %s", report->hint);
    if (report->preview)
        cli_say(session, "Open %s to see it play.", cli_path_in(session, baked->folder, report->preview));
}

static json_t *clips_json(const mk_bake_report *report)
{
    json_t *list = json_array();
    const mk_baked_clip *clip;
    for (uint32_t i = 0; (clip = mk_bake_report_clip(report, i)); i++)
        json_array_append_new(
            list, json_pack("{so si si so so sb si so* so*}", "name", cli_json_text(clip->name),
                            "first_frame", (int)clip->first_frame, "frame_count", (int)clip->frame_count,
                            "start", cli_json_number(clip->start), "duration",
                            cli_json_number(clip->duration), "loop", clip->loop, "step_count",
                            (int)clip->step_count, "max_error", cli_json_if_measured(clip->max_error),
                            "normal_error", cli_json_if_measured(clip->normal_error)));
    return list;
}

static json_t *lods_json(const mk_bake_report *report)
{
    json_t *list = json_array();
    const mk_baked_lod *lod;
    for (uint32_t i = 0; (lod = mk_bake_report_lod(report, i)); i++)
        json_array_append_new(list, json_pack("{so* so si si so}", "variant",
                                              lod->variant ? cli_json_text(lod->variant) : NULL, "mesh",
                                              cli_json_text(lod->mesh), "level", (int)lod->level, "triangles",
                                              (int)lod->triangles, "error", cli_json_number(lod->error)));
    return list;
}

static json_t *files_json(const mk_bake_report *report)
{
    json_t *list = json_array();
    const mk_baked_file *file;
    for (uint32_t i = 0; (file = mk_bake_report_file(report, i)); i++)
        json_array_append_new(
            list, json_pack("{so sI}", "name", cli_json_text(file->name), "bytes", (json_int_t)file->bytes));
    return list;
}

static json_t *candidates_json(const mk_bake_report *report)
{
    json_t *list = json_array();
    const mk_bake_candidate *each;
    for (uint32_t i = 0; (each = mk_bake_report_candidate(report, i)); i++)
        json_array_append_new(list,
                              json_pack("{ss ss si si sI so* sb sb}", "mode", modes[each->mode], "precision",
                                        precisions[each->precision], "bones", (int)each->bones, "frames",
                                        (int)each->frames, "texture_bytes", (json_int_t)each->texture_bytes,
                                        "max_error", cli_json_if_measured(each->max_error), "fits",
                                        each->fits, "chosen", each->chosen));
    return list;
}

json_t *cli_bake_json(cli_session *session, const cli_baked *baked)
{
    const mk_bake_report *report = baked->report;
    json_t *document = json_pack(
        "{so so* ss ss}", "manifest", cli_json_text(cli_path_in(session, baked->folder, report->manifest)),
        "preview",
        report->preview ? cli_json_text(cli_path_in(session, baked->folder, report->preview)) : NULL, "mode",
        modes[report->mode], "precision", precisions[report->precision]);
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"vertices", report->vertices},
                  {"triangles", report->triangles},
                  {"slots", report->slots},
                  {"bones", report->bones},
                  {"frames", report->frames},
                  {"width", report->width},
                  {"height", report->height},
                  {"pages", report->pages},
                  {"texture_bytes", report->texture_bytes},
                  {"file_bytes", report->file_bytes}};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        json_object_set_new(document, counts[i].key, json_integer((json_int_t)counts[i].value));
    json_object_update_new(document, json_pack("{so* so so so so so so*}", "max_error",
                                               cli_json_if_measured(report->max_error), "model_size",
                                               cli_json_number(report->model_size), "clips",
                                               clips_json(report), "lods", lods_json(report), "files",
                                               files_json(report), "candidates", candidates_json(report),
                                               "hint", report->hint ? cli_json_text(report->hint) : NULL));
    return document;
}
