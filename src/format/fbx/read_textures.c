// Textures, and the pictures that they show: embedded in a Video object, or in files of their own.
#include "format/fbx/reader.h"

#include "base/buffer.h"
#include "base/text.h"

// Several Videos may name one file, of which only one has the contents.
typedef struct picture {
    const fbx_record *content;
    uint32_t image;
} picture;

static fbx_text absolute_name(const fbx_record *record)
{
    fbx_text name = fbx_child_string(record, "FileName");
    return name.size > 0 ? name : fbx_child_string(record, "Filename");
}

static fbx_text any_name(const fbx_record *record)
{
    fbx_text name = fbx_child_string(record, "RelativeFilename");
    return name.size > 0 ? name : absolute_name(record);
}

static picture *find_picture(const fbx_reader *reader, const fbx_object *object)
{
    fbx_text name = any_name(object->record);
    return mk_fbx_lookup(&reader->pictures, name.size > 0 ? NULL : object, name);
}

bool mk_fbx_index_pictures(fbx_reader *reader)
{
    const fbx_graph *graph = &reader->graph;
    size_t count = 0;
    for (uint32_t i = 0; i < graph->object_count; i++)
        count += graph->objects[i].kind == FBX_VIDEO || graph->objects[i].kind == FBX_TEXTURE;
    picture *pictures = MK_NEW_RAW(reader->job, reader->pool, picture, count);
    if (!pictures || !mk_fbx_dictionary_init(&reader->tree, &reader->pictures, count))
        return false;
    for (uint32_t i = 0; i < graph->object_count; i++) {
        const fbx_object *object = &graph->objects[i];
        if (object->kind != FBX_VIDEO && object->kind != FBX_TEXTURE)
            continue;
        fbx_text name = any_name(object->record);
        *pictures = (picture){NULL, MK_NONE};
        picture *shared = mk_fbx_intern(&reader->pictures, name.size > 0 ? NULL : object, name, pictures++);
        const fbx_record *content = mk_fbx_child(object->record, "Content");
        if (mk_fbx_string(content, 0).size > 0)
            shared->content = content;
    }
    return true;
}

// An ASCII file has it in base64, in as many pieces as the writer liked.
static bool decode_content(fbx_reader *reader, const fbx_record *content, mk_bytes *file)
{
    mk_buffer whole = mk_buffer_make(reader->job, reader->pool);
    if (!mk_fbx_visit(&reader->tree, content))
        return false;
    for (uint32_t i = 0; i < content->value_count; i++) {
        fbx_text text = mk_fbx_string(content, i);
        mk_bytes piece = {text.data, text.size};
        if (!reader->tree.binary &&
            !mk_decode_base64(reader->job, reader->pool, text.data, text.size, &piece))
            return false;
        if (content->value_count == 1) {
            *file = piece;
            return true;
        }
        mk_append(&whole, piece.data, piece.size);
    }
    *file = mk_buffer_bytes(&whole);
    return !whole.failed;
}

static const char *without_folders(const char *path)
{
    const char *name = path;
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\')
            name = c + 1;
    return name;
}

static uint32_t load_picture(fbx_reader *reader, const fbx_object *object, const picture *shared)
{
    const char *reference = mk_fbx_name(reader, any_name(object->record));
    if (!reference)
        return MK_NONE;
    mk_bytes file;
    if (!shared->content)
        return mk_load_image(reader->job, reader->request, reader->scene, reference);
    if (!decode_content(reader, shared->content, &file))
        return MK_NONE;
    return mk_scene_push_image(reader->job, reader->scene, without_folders(reference), file);
}

// MK_NONE in `*image` if the texture names no picture.
static bool read_image(fbx_reader *reader, const fbx_object *texture, uint32_t *image)
{
    const fbx_object *video = fbx_first_source(texture, FBX_VIDEO, NULL);
    if (video && !mk_fbx_visit_object(&reader->tree, video))
        return false;
    bool named = any_name(texture->record).size > 0;
    const fbx_object *object = video && (!named || find_picture(reader, video)->content) ? video : texture;
    picture *shared = find_picture(reader, object);
    if (shared->image == MK_NONE && (shared->content || any_name(object->record).size > 0))
        shared->image = load_picture(reader, object, shared);
    *image = shared->image;
    return !mk_job_failed(reader->job);
}

static uint32_t find_uv_set(const mk_mesh *mesh, const char *name)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const mk_attribute *attribute = &mesh->attributes[i];
        if (attribute->kind == MK_ATTRIBUTE_UV && attribute->name && strcmp(attribute->name, name) == 0)
            return set;
        set += attribute->kind == MK_ATTRIBUTE_UV;
    }
    return 0;
}

// FBX places a texture with V upwards, so our offset is where its point (0, 1) goes.
static void read_placement(const fbx_reader *reader, const fbx_object *object, mk_texture *texture)
{
    mk_vec3 offset = mk_fbx_vector(reader, object, "Translation", 0, 1);
    mk_vec3 scale = mk_fbx_vector(reader, object, "Scaling", 1, 1);
    mk_vec3 turn = mk_fbx_vector(reader, object, "Rotation", 0, MK_RADIANS_PER_DEGREE);
    if (mk_is_finite(offset) && mk_is_finite(scale) && mk_is_finite(turn)) {
        texture->scale = (mk_vec2){scale.x, scale.y};
        texture->rotation = turn.z;
        texture->offset =
            (mk_vec2){offset.x - mk_sinf(turn.z) * scale.y, 1 - offset.y - mk_cosf(turn.z) * scale.y};
    }
    texture->wrap_u = mk_fbx_scalar(reader, object, "WrapModeU", 0) == 1 ? MK_WRAP_CLAMP : MK_WRAP_REPEAT;
    texture->wrap_v = mk_fbx_scalar(reader, object, "WrapModeV", 0) == 1 ? MK_WRAP_CLAMP : MK_WRAP_REPEAT;
}

bool mk_fbx_read_texture(fbx_reader *reader, const fbx_object *object, const mk_mesh *mesh,
                         mk_texture *texture)
{
    if (object->kind == FBX_LAYERED_TEXTURE) {
        const fbx_link *first = mk_fbx_find_source(object->sources, FBX_TEXTURE, NULL);
        if (!mk_fbx_visit_object(&reader->tree, object))
            return false;
        if (!first)
            return true;
        if (mk_fbx_find_source(first->next_source, FBX_TEXTURE, NULL))
            mk_warn(reader->job, "texture-dropped",
                    "only the first layer of a layered texture on '%s' is kept", mesh->name);
        object = first->source;
    }
    // 3ds Max wraps a picture in a Normal Bump, and Maya in a bump node. Neither has a file of its own.
    const fbx_object *wrapped = fbx_first_source(object, FBX_TEXTURE, NULL);
    if (wrapped && any_name(object->record).size == 0 && !fbx_first_source(object, FBX_VIDEO, NULL)) {
        if (!mk_fbx_visit_object(&reader->tree, object))
            return false;
        object = wrapped;
    }
    const char *uv_set = mk_fbx_name(reader, mk_fbx_text(reader, object, "UVSet"));
    if (!uv_set || !mk_fbx_visit_object(&reader->tree, object))
        return false;
    texture->uv_set = find_uv_set(mesh, uv_set);
    read_placement(reader, object, texture);
    return read_image(reader, object, &texture->image);
}
