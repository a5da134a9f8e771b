// The file's sections. Those that count the objects come first in it, and so are written last.
#include "format/fbx/fbx.h"

#include "base/text.h"
#include "eval/keys.h"
#include "format/fbx/writer.h"

#define CREATOR "meshkiln " MK_VERSION
#define FIRST_ID 1000000
#define DEFLATE_LEVEL 1

static const struct {
    const char *record, *in_name;
} classes[FBX_WRITTEN_CLASSES] = {
    [FBX_WRITE_MODEL] = {"Model", "Model"},
    [FBX_WRITE_ATTRIBUTE] = {"NodeAttribute", "NodeAttribute"},
    [FBX_WRITE_GEOMETRY] = {"Geometry", "Geometry"},
    [FBX_WRITE_MATERIAL] = {"Material", "Material"},
    [FBX_WRITE_TEXTURE] = {"Texture", "Texture"},
    [FBX_WRITE_VIDEO] = {"Video", "Video"},
    [FBX_WRITE_DEFORMER] = {"Deformer", "Deformer"},
    [FBX_WRITE_SUBDEFORMER] = {"Deformer", "SubDeformer"},
    [FBX_WRITE_POSE] = {"Pose", "Pose"},
    [FBX_WRITE_STACK] = {"AnimationStack", "AnimStack"},
    [FBX_WRITE_LAYER] = {"AnimationLayer", "AnimLayer"},
    [FBX_WRITE_CURVE_NODE] = {"AnimationCurveNode", "AnimCurveNode"},
    [FBX_WRITE_CURVE] = {"AnimationCurve", "AnimCurve"},
};

void mk_fbx_open_object(fbx_writer *writer, fbx_written_class kind, fbx_id id, const char *name,
                        const char *type)
{
    writer->counts[kind == FBX_WRITE_SUBDEFORMER ? FBX_WRITE_DEFORMER : kind]++;
    mk_fbx_open(writer->out, classes[kind].record);
    mk_fbx_add_long(writer->out, id);
    mk_fbx_add_name(writer->out, name, classes[kind].in_name);
    mk_fbx_add_string(writer->out, type);
}

void mk_fbx_connect(fbx_writer *writer, fbx_id source, fbx_id target, const char *property)
{
    if (!MK_PUSH(writer->job, writer->pool, &writer->connections, (fbx_connection){source, target, property}))
        writer->out->bytes.failed = true;
}

const char *mk_fbx_label(fbx_writer *writer, const char *name, const char *stem, uint32_t number)
{
    const char *label = name && *name ? name : mk_format(writer->job, writer->pool, "%s%u", stem, number);
    writer->out->bytes.failed |= !label;
    return label ? label : "";
}

static void write_connections(const fbx_writer *writer)
{
    fbx_emitter *out = writer->out;
    mk_fbx_open(out, "Connections");
    for (uint32_t i = 0; i < writer->connections.count; i++) {
        const fbx_connection *connection = &writer->connections.items[i];
        mk_fbx_open(out, "C");
        mk_fbx_add_string(out, connection->property ? "OP" : "OO");
        mk_fbx_add_long(out, connection->source);
        mk_fbx_add_long(out, connection->target);
        if (connection->property)
            mk_fbx_add_string(out, connection->property);
        mk_fbx_close(out);
    }
    mk_fbx_close(out);
}

static bool write_body(fbx_writer *writer)
{
    mk_fbx_open(writer->out, "Objects");
    mk_fbx_write_models(writer);
    if (!mk_fbx_write_meshes(writer))
        return false;
    mk_fbx_write_bind_pose(writer);
    if (!mk_fbx_write_clips(writer))
        return false;
    mk_fbx_close(writer->out);
    write_connections(writer);
    mk_fbx_write_takes(writer);
    return true;
}

// A fixed date, so that the same scene gives the same bytes.
static void write_header(fbx_emitter *out)
{
    static const struct {
        const char *name;
        int32_t value;
    } stamp[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                 {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    mk_fbx_begin_file(out);
    mk_fbx_open(out, "FBXHeaderExtension");
    mk_fbx_put_int(out, "FBXHeaderVersion", 1003);
    mk_fbx_put_int(out, "FBXVersion", FBX_WRITTEN_VERSION);
    mk_fbx_put_int(out, "EncryptionType", 0);
    mk_fbx_open(out, "CreationTimeStamp");
    for (size_t i = 0; i < MK_COUNT(stamp); i++)
        mk_fbx_put_int(out, stamp[i].name, stamp[i].value);
    mk_fbx_close(out);
    mk_fbx_put_string(out, "Creator", CREATOR);
    mk_fbx_close(out);
    mk_fbx_put_file_identity(out, CREATOR);
}

// Modes 0 and 7 to 9 are left out: they stand for timecodes, which not all importers know.
static unsigned time_mode(double rate)
{
    for (unsigned mode = 1; mode < FBX_TIME_MODES; mode++)
        if ((mode < 7 || mode > 9) && fabs(fbx_frame_rate(mode) - rate) < 1e-4 * rate)
            return mode;
    return FBX_CUSTOM_TIME_MODE;
}

static void write_settings(fbx_emitter *out, const mk_scene *scene)
{
    static const struct {
        const char *name;
        int value;
    } axes[] = {{"UpAxis", 1},    {"UpAxisSign", 1},    {"FrontAxis", 2},      {"FrontAxisSign", 1},
                {"CoordAxis", 0}, {"CoordAxisSign", 1}, {"OriginalUpAxis", 1}, {"OriginalUpAxisSign", 1}};
    double rate = scene->clips.count > 0 ? 0 : 30, duration = 0;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        rate = fmax(rate, mk_clip_rate(scene->clips.items[i]));
        duration = fmax(duration, scene->clips.items[i]->duration);
    }
    mk_fbx_open(out, "GlobalSettings");
    mk_fbx_put_int(out, "Version", 1000);
    mk_fbx_open(out, "Properties70");
    for (size_t i = 0; i < MK_COUNT(axes); i++)
        mk_fbx_put_scalar(out, axes[i].name, FBX_TYPE_INT, axes[i].value);
    mk_fbx_put_scalar(out, "UnitScaleFactor", FBX_TYPE_DOUBLE, 100 / FBX_UNITS_PER_METRE);
    mk_fbx_put_scalar(out, "OriginalUnitScaleFactor", FBX_TYPE_DOUBLE, 100 / FBX_UNITS_PER_METRE);
    mk_fbx_put_scalar(out, "TimeMode", FBX_TYPE_ENUM, time_mode(rate));
    mk_fbx_put_scalar(out, "TimeSpanStart", FBX_TYPE_TIME, 0);
    mk_fbx_put_scalar(out, "TimeSpanStop", FBX_TYPE_TIME, duration * FBX_TICKS_PER_SECOND);
    mk_fbx_put_scalar(out, "CustomFrameRate", FBX_TYPE_DOUBLE, rate);
    mk_fbx_close(out);
    mk_fbx_close(out);
}

static void write_documents(fbx_emitter *out)
{
    mk_fbx_open(out, "Documents");
    mk_fbx_put_int(out, "Count", 1);
    mk_fbx_open(out, "Document");
    mk_fbx_add_long(out, FIRST_ID);
    mk_fbx_add_string(out, "Scene");
    mk_fbx_add_string(out, "Scene");
    mk_fbx_open(out, "RootNode");
    mk_fbx_add_long(out, FBX_ROOT_ID);
    mk_fbx_close(out);
    mk_fbx_close(out);
    mk_fbx_close(out);
    mk_fbx_open(out, "References");
    mk_fbx_close(out);
}

static void write_definition(fbx_emitter *out, const char *name, uint32_t count)
{
    mk_fbx_open(out, "ObjectType");
    mk_fbx_add_string(out, name);
    mk_fbx_put_int(out, "Count", (int32_t)count);
    mk_fbx_close(out);
}

static void write_definitions(fbx_emitter *out, const uint32_t *counts)
{
    uint32_t total = 1;
    for (unsigned kind = 0; kind < FBX_WRITTEN_CLASSES; kind++)
        total += counts[kind];
    mk_fbx_open(out, "Definitions");
    mk_fbx_put_int(out, "Version", 100);
    mk_fbx_put_int(out, "Count", (int32_t)total);
    write_definition(out, "GlobalSettings", 1);
    for (unsigned kind = 0; kind < FBX_WRITTEN_CLASSES; kind++)
        if (counts[kind] > 0)
            write_definition(out, classes[kind].record, counts[kind]);
    mk_fbx_close(out);
}

static bool write_file(fbx_writer *writer, const mk_write_request *request)
{
    writer->image_files = mk_write_images(writer->job, writer->pool, request, writer->scene);
    if (!writer->image_files || !mk_fbx_plan(writer) || !write_body(writer))
        return false;
    fbx_emitter file = {.bytes = mk_buffer_make(writer->job, writer->pool)};
    write_header(&file);
    write_settings(&file, writer->scene);
    write_documents(&file);
    write_definitions(&file, writer->counts);
    return mk_fbx_end_file(&file, writer->out) &&
           mk_output_put(writer->job, request->output, request->name, mk_buffer_bytes(&file.bytes));
}

bool mk_write_fbx(mk_job *job, const mk_write_request *request, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    fbx_emitter body = {.bytes = mk_buffer_make(job, &pool),
                        .deflater = mk_deflater_create(job, DEFLATE_LEVEL)};
    fbx_writer writer = {.job = job, .pool = &pool, .scene = scene, .out = &body, .last_id = FIRST_ID};
    bool ok = body.deflater && write_file(&writer, request);
    mk_deflater_destroy(body.deflater);
    mk_pool_free(&pool);
    return ok;
}
