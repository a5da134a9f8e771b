#include "format/xfile/document.h"

#include "base/text.h"

#include <string.h>

enum {
    HEADER_BYTES = 16
};

static const char *const TEMPLATE_NAMES[] = {
    [MK_X_FRAME] = "Frame",
    [MK_X_MATRIX] = "FrameTransformMatrix",
    [MK_X_MESH] = "Mesh",
    [MK_X_NORMALS] = "MeshNormals",
    [MK_X_UVS] = "MeshTextureCoords",
    [MK_X_COLORS] = "MeshVertexColors",
    [MK_X_DECL_DATA] = "DeclData",
    [MK_X_FVF_DATA] = "FVFData",
    [MK_X_MATERIAL_LIST] = "MeshMaterialList",
    [MK_X_MATERIAL] = "Material",
    [MK_X_TEXTURE] = "TextureFilename",
    [MK_X_NORMAL_MAP] = "NormalmapFilename",
    [MK_X_SKIN_WEIGHTS] = "SkinWeights",
    [MK_X_TICKS] = "AnimTicksPerSecond",
    [MK_X_ANIMATION_SET] = "AnimationSet",
    [MK_X_ANIMATION] = "Animation",
    [MK_X_KEYS] = "AnimationKey",
    [MK_X_ORIGINAL_NAME] = "OriginalName",
};

// Hints and notes: nothing is lost with them.
static const char *const HARMLESS_TEMPLATES[] = {
    "template",         "Header",        "XSkinMeshHeader", "VertexDuplicationIndices",
    "AnimationOptions", "MeshFaceWraps", "KeyValuePair",    "ObjectMatrixComment",
    "FrameMeshName",    "FaceAdjacency",
};

const char *mk_x_template_name(mk_x_kind kind)
{
    return TEMPLATE_NAMES[kind];
}

mk_x_kind mk_x_kind_of(mk_x_document *document, const char *template_name)
{
    for (size_t kind = MK_X_FRAME; kind < MK_COUNT(TEMPLATE_NAMES); kind++)
        if (mk_equal_ignoring_case(template_name, TEMPLATE_NAMES[kind]))
            return (mk_x_kind)kind;
    for (size_t i = 0; i < MK_COUNT(HARMLESS_TEMPLATES); i++)
        if (mk_equal_ignoring_case(template_name, HARMLESS_TEMPLATES[i]))
            return MK_X_UNKNOWN;
    if (!document->first_skipped)
        document->first_skipped = mk_name_copy(document->job, document->pool, template_name);
    return MK_X_UNKNOWN;
}

// A compressed file is held at several times even its inflated size.
static bool check_size(const mk_x_document *document)
{
    double bytes = (double)document->number_count * sizeof(double) +
                   (double)document->objects.count * sizeof(mk_x_object);
    return mk_within_limit(document->job, MK_LIMIT_INFLATED_BYTES, bytes);
}

bool mk_x_open(mk_x_document *document, mk_x_kind kind, const char *name, const char *guid)
{
    mk_job *job = document->job;
    uint32_t index = document->objects.count;
    mk_x_object object = {.kind = kind,
                          .parent = document->open,
                          .first_child = MK_NONE,
                          .last_child = MK_NONE,
                          .next_sibling = MK_NONE,
                          .name = name,
                          .guid = guid,
                          .place = job->place_number};
    if (!name || !guid || !mk_within_limit(job, MK_LIMIT_DEPTH, document->depth++) || !check_size(document) ||
        !MK_PUSH(job, document->pool, &document->objects, object))
        return false;
    if (document->open != MK_NONE) {
        mk_x_object *objects = document->objects.items, *parent = &objects[document->open];
        *(parent->last_child == MK_NONE ? &parent->first_child : &objects[parent->last_child].next_sibling) =
            index;
        parent->last_child = index;
    }
    document->open = index;
    return true;
}

// A surplus brace between top-level objects does no harm, and some exporters write one.
void mk_x_close(mk_x_document *document)
{
    if (document->open == 0)
        return;
    document->open = document->objects.items[document->open].parent;
    document->depth--;
}

bool mk_x_add_number(mk_x_document *document, double number)
{
    if (document->open == 0)
        return mk_bad_input(document->job, "a number stands outside any object; is there a '}' too many?");
    if (++document->number_count % (1 << 18) == 0 &&
        !(check_size(document) && mk_progress(document->job, "reading", 0)))
        return false;
    return MK_PUSH(document->job, document->pool, &document->objects.items[document->open].numbers, number);
}

bool mk_x_add_string(mk_x_document *document, const char *text)
{
    const char **strings = document->objects.items[document->open].strings;
    if (!strings[1])
        strings[strings[0] ? 1 : 0] = text;
    return text != NULL;
}

static bool has_signature(mk_bytes file)
{
    return file.size >= HEADER_BYTES && memcmp(file.data, "xof ", 4) == 0;
}

static bool parse_body(mk_x_document *document, mk_bytes file, const char *encoding)
{
    mk_job *job = document->job;
    const char *header = file.data, *form = header + 8;
    mk_bytes body = {header + HEADER_BYTES, file.size - HEADER_BYTES};
    bool compressed = memcmp(form, "tzip", 4) == 0 || memcmp(form, "bzip", 4) == 0;
    if (!compressed && memcmp(form, "txt", 3) != 0 && memcmp(form, "bin", 3) != 0)
        return mk_fail(job, MK_ERROR_UNSUPPORTED,
                       "the header names the form '%.4s', not txt, bin, tzip or bzip", form);
    if (compressed && !mk_x_inflate(job, document->pool, body, &body))
        return false;
    if (*form == 't') {
        document->place_kind = "line";
        return mk_decode_text(job, document->pool, body, encoding, &body) && mk_x_parse_text(document, body);
    }
    document->place_kind = compressed ? "inflated byte" : "byte";
    bool doubles = memcmp(header + 12, "0064", 4) == 0;
    if (!doubles && memcmp(header + 12, "0032", 4) != 0)
        return mk_bad_input(job, "the header gives floats '%.4s' bits, not 0032 or 0064", header + 12);
    return mk_x_parse_binary(document, body, doubles ? 8 : 4, encoding);
}

bool mk_x_parse(mk_job *job, mk_pool *pool, mk_bytes file, const char *encoding, mk_x_document *document)
{
    *document = (mk_x_document){.job = job, .pool = pool, .open = MK_NONE};
    // An editor may have saved the header too with a byte-order mark, or as UTF-16.
    if (!has_signature(file)) {
        if (!mk_decode_text(job, pool, file, encoding, &file))
            return false;
        encoding = NULL;
    }
    for (; file.size && *(const unsigned char *)file.data <= ' '; file.size--)
        file.data = (const char *)file.data + 1;
    if (!has_signature(file))
        return mk_bad_input(job, "this is not a DirectX .x file: it does not start with 'xof ' (for UTF-16 "
                                 "text, pass --text-encoding UTF-16)");
    if (!mk_x_open(document, MK_X_ROOT, "", "") || !parse_body(document, file, encoding) ||
        mk_job_failed(job))
        return false;
    if (document->open != 0) {
        const mk_x_object *open = &document->objects.items[document->open];
        mk_at(job, document->place_kind, open->place);
        return mk_bad_input(job, "the file ends inside this %s; it is cut short, or lacks a '}'",
                            open->kind == MK_X_REFERENCE ? "reference" : mk_x_template_name(open->kind));
    }
    mk_at(job, NULL, 0);
    if (document->first_skipped)
        mk_warn(job, "content-unknown", "objects of unknown templates, such as %s, are left out",
                document->first_skipped);
    return true;
}
