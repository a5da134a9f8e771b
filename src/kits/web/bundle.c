#include "kits/web/bundle.h"

#include "base/path.h"
#include "base/text.h"
#include "kits/embedded.h"
#include "kits/template.h"

#include <string.h>

typedef struct bundle {
    mk_buffer text;
    bool declarations;
    MK_ARRAY(const char *) joined;
} bundle;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *next_line(const char *line)
{
    const char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

// The relative path that a line imports, up to its closing quote; NULL if it is any other line.
static const char *relative_import(const char *line)
{
    if (!starts_with(line, "import ") && !starts_with(line, "/** @import "))
        return NULL;
    const char *quote = line + strcspn(line, "\"\n");
    return starts_with(quote, "\".") ? quote + 1 : NULL;
}

static const char *resolve_import(bundle *b, const char *importer, const char *relative)
{
    mk_job *job = b->text.job;
    int folder_length = (int)(mk_path_name(importer) - importer);
    int stem_length = (int)(strcspn(relative, "\"") - strlen(".js"));
    const char *path = mk_format(job, b->text.pool, "%.*s%.*s%s", folder_length, importer, stem_length,
                                 relative, b->declarations ? ".d.ts" : ".js");
    return path ? mk_path_normalise(job, b->text.pool, path) : NULL;
}

static void append_core(mk_buffer *text)
{
    const mk_template_field fields[] = {
        {"TEXEL", mk_embedded_file("engines/core/texel.glsl").data, MK_AS_STRING},
        {"EFFECTS", mk_embedded_file("engines/core/effects.glsl").data, MK_AS_STRING},
        {"DECODER", mk_embedded_file("engines/core/meshkiln.glsl").data, MK_AS_STRING},
        {0},
    };
    mk_append_filled(
        text, "const CORE_GLSL = { texel: \"__TEXEL__\", decoder: \"__EFFECTS__\" + \"__DECODER__\" };\n\n",
        fields);
}

static void append_images_text(mk_buffer *text)
{
    const mk_template_field fields[] = {
        {"TEXT", mk_embedded_file("engines/web/images.js").data, MK_AS_STRING},
        {0},
    };
    mk_append_filled(text, "const IMAGES_TEXT = \"__TEXT__\";\n\n", fields);
}

static void append_body(mk_buffer *text, const char *source, bool exports)
{
    for (const char *line = source; *line; line = next_line(line)) {
        const char *kept = !exports && starts_with(line, "export ") ? line + strlen("export ") : line;
        if (!relative_import(line))
            mk_append(text, kept, (size_t)(next_line(line) - kept));
    }
    mk_append_char(text, '\n');
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own modules import each other
static bool join(bundle *b, const char *path, bool exports)
{
    for (uint32_t i = 0; i < b->joined.count; i++) {
        if (strcmp(b->joined.items[i], path) == 0)
            return true;
    }
    if (!MK_PUSH(b->text.job, b->text.pool, &b->joined, path))
        return false;
    if (strcmp(path, "engines/web/core.js") == 0) {
        append_core(&b->text);
        return true;
    }
    if (strcmp(path, "engines/web/images-text.js") == 0) {
        append_images_text(&b->text);
        return true;
    }

    mk_bytes source = mk_embedded_file(path);
    if (source.size == 0)
        return mk_fail(b->text.job, MK_ERROR_UNSUPPORTED, "this build of meshkiln lacks %s", path);
    for (const char *line = source.data; *line; line = next_line(line)) {
        const char *relative = starts_with(line, "import ") ? relative_import(line) : NULL;
        if (!relative)
            continue;
        const char *imported = resolve_import(b, path, relative);
        if (!imported || !join(b, imported, b->declarations))
            return false;
    }
    append_body(&b->text, source.data, exports);
    return true;
}

const char *mk_bundle(mk_job *job, mk_pool *pool, const char *entry)
{
    bundle b = {.text = mk_buffer_make(job, pool),
                .declarations = mk_ends_with_ignoring_case(entry, ".d.ts")};
    return join(&b, entry, true) ? mk_buffer_text(&b.text) : NULL;
}
