#include "format/gltf/draco.h"
#include "format/gltf/spec.h"

#include <draco/compression/decode.h>
#include <draco/compression/entropy/symbol_decoding.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <stdexcept>

namespace
{

uint32_t component_of(draco::DataType type)
{
    switch (type) {
    case draco::DT_INT8:
        return MK_GLTF_INT8;
    case draco::DT_UINT8:
        return MK_GLTF_UINT8;
    case draco::DT_INT16:
        return MK_GLTF_INT16;
    case draco::DT_UINT16:
        return MK_GLTF_UINT16;
    case draco::DT_INT32:
        return MK_GLTF_INT32;
    case draco::DT_UINT32:
        return MK_GLTF_UINT32;
    case draco::DT_FLOAT32:
        return MK_GLTF_FLOAT;
    default:
        return 0;
    }
}

struct Arena {
    mk_draco_allocator *allocate;
    void *user;

    template <typename T> T *make(size_t count) const
    {
        void *block = allocate(user, count, sizeof(T));
        if (!block)
            throw std::bad_alloc();
        return static_cast<T *>(block);
    }
};

bool copy_attribute(const draco::PointAttribute &from, uint32_t count, Arena arena, mk_draco_attribute &to)
{
    to = {from.unique_id(), from.num_components(), component_of(from.data_type()), nullptr};
    size_t size = size_t{to.width} * mk_gltf_component_size(to.component);
    if (!from.is_mapping_identity() && from.indices_map_size() < count)
        return false;
    auto *values = arena.make<uint8_t>(count * size);
    for (uint32_t i = 0; i < count && size > 0; i++) {
        draco::AttributeValueIndex at = from.mapped_index(draco::PointIndex(i));
        if (at.value() >= from.size())
            return false;
        memcpy(values + i * size, from.GetAddress(at), size);
    }
    to.values = values;
    return true;
}

bool copy_mesh(const draco::Mesh &from, Arena arena, mk_draco_mesh &to)
{
    auto *indices = arena.make<uint32_t>(size_t{from.num_faces()} * 3);
    for (uint32_t face = 0; face < from.num_faces(); face++)
        for (size_t corner = 0; corner < 3; corner++)
            indices[size_t{face} * 3 + corner] = from.face(draco::FaceIndex(face))[corner].value();
    auto *attributes = arena.make<mk_draco_attribute>(from.num_attributes());
    for (int i = 0; i < from.num_attributes(); i++)
        if (!copy_attribute(*from.attribute(i), from.num_points(), arena, attributes[i]))
            return false;
    to = {from.num_points(), from.num_faces() * 3, indices, uint32_t(from.num_attributes()), attributes};
    return true;
}

bool read_counts(draco::DecoderBuffer &buffer, uint32_t *triangles, uint32_t *vertices)
{
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
        header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
        return false;
    draco::GeometryMetadata metadata;
    if ((header.flags & METADATA_FLAG_MASK) &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(triangles, &buffer) && draco::DecodeVarint(vertices, &buffer);
    uint8_t traversal = 0;
    return buffer.Decode(&traversal) && draco::DecodeVarint(vertices, &buffer) &&
           draco::DecodeVarint(triangles, &buffer);
}

// Draco 1.5.5 believes the count of orientations that follows predicted UVs, and spends seconds on a false
// one. It asks for an attribute's encoding data just after reading the method of prediction, which is the
// last chance to look ahead.
class WaryDecoder : public draco::MeshEdgebreakerDecoder
{
  public:
    explicit WaryDecoder(const draco::DecoderBuffer &buffer) : stream(buffer)
    {
    }

    const draco::MeshAttributeIndicesEncodingData *GetAttributeEncodingData(int attribute) const override
    {
        const auto *data = MeshEdgebreakerDecoder::GetAttributeEncodingData(attribute);
        size_t values = data ? data->encoded_attribute_value_index_to_corner_map.size() : 0;
        if (data && count_orientations(uint32_t(2 * values)) > size_t{mesh()->num_faces()} * 3)
            throw std::range_error("orientations");
        return data;
    }

  private:
    const draco::DecoderBuffer &stream;

    // 0 for other methods, and for damage that Draco will find by itself.
    uint32_t count_orientations(uint32_t numbers) const
    {
        char method = stream.data_head()[-2];
        bool portable = method == draco::MESH_PREDICTION_TEX_COORDS_PORTABLE;
        if (!portable && method != draco::MESH_PREDICTION_TEX_COORDS_DEPRECATED)
            return 0;
        draco::DecoderBuffer ahead = stream;
        uint8_t compressed = 0, number_size = 0;
        std::vector<uint32_t> skipped(numbers);
        if (!ahead.Decode(&compressed) ||
            !(compressed ? draco::DecodeSymbols(numbers, 2, &ahead, skipped.data())
                         : ahead.Decode(&number_size)))
            return 0;
        ahead.Advance(int64_t{numbers} * number_size);
        uint32_t count = 0;
        return (portable ? ahead.Decode(&count) : draco::DecodeVarint(&count, &ahead)) ? count : 0;
    }
};

bool decode(draco::DecoderBuffer &buffer, draco::Mesh &mesh)
{
    draco::DecoderBuffer start = buffer;
    draco::DracoHeader header{};
    if (draco::PointCloudDecoder::DecodeHeader(&start, &header).ok() &&
        header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING)
        return WaryDecoder(buffer).Decode(draco::DecoderOptions(), &buffer, &mesh).ok();
    return draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh).ok();
}

} // namespace

bool mk_draco_peek(mk_bytes packed, uint32_t *triangles, uint32_t *vertices)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(packed.data), packed.size);
        return read_counts(buffer, triangles, vertices);
    } catch (const std::exception &) {
        return false;
    }
}

mk_status mk_draco_decode(mk_bytes packed, mk_draco_allocator *allocate, void *user, mk_draco_mesh *mesh)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(packed.data), packed.size);
        draco::Mesh decoded;
        return decode(buffer, decoded) && copy_mesh(decoded, {allocate, user}, *mesh) ? MK_OK
                                                                                      : MK_ERROR_INPUT;
    } catch (const std::bad_alloc &) {
        return MK_ERROR_MEMORY;
    } catch (const std::exception &) {
        return MK_ERROR_INPUT;
    }
}
