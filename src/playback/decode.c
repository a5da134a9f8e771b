#include "playback/decode.h"

#include "bake/effects/table.h"
#include "bake/kinds/kind.h"

void mk_decode(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
               mk_vertex_buffers out)
{
    mk_frame_pair now = mk_frames_at(baked, clip, time);
    baked->manifest.kind->decode(&now, mesh, out);
}

// MK_EFFECT_PARTS if it is hidden.
static mk_effect_part play_slot(const mk_baked *baked, uint32_t slot, mk_cursor cursor, mk_record *record)
{
    uint32_t number, run = mk_find_run(baked, slot, &number);
    bool corner = run < baked->manifest.effects.parts[MK_EFFECT_REMESH].lists;
    if (!(corner ? mk_play_corner : mk_play_particle)(baked, run, number, mk_snap_cursor(cursor), record))
        return MK_EFFECT_PARTS;
    return corner ? MK_EFFECT_REMESH : MK_EFFECT_SPRITE;
}

static void decode_effect(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t v, mk_cursor cursor,
                          mk_vertex_buffers out)
{
    mk_record record = {0};
    mk_effect_part part = play_slot(baked, mesh->slots[v], cursor, &record);
    float width = part == MK_EFFECT_SPRITE ? record.fields[MK_FIELD_EXTRA].x : 0;
    mk_vec3 normal = mk_normalise_or(record.fields[MK_FIELD_NORMAL], mesh->normals[v]);
    mk_vec3 across = mk_normalise(mk_cross(fabsf(normal.y) < 0.9f ? mk_v3(0, 1, 0) : mk_v3(1, 0, 0), normal));
    if (out.positions)
        out.positions[v] = mk_add_scaled(record.fields[MK_FIELD_POSITION], mesh->positions[v], width);
    if (out.normals)
        out.normals[v] = normal;
    if (out.tangents && mesh->tangents)
        out.tangents[v] = part == MK_EFFECT_REMESH ? mk_v4(across, mesh->tangents[v].w) : mesh->tangents[v];
}

// NULL stays NULL.
#define FROM(array, first) ((array) ? (array) + (first) : NULL)

void mk_decode_as_shown(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
                        mk_vertex_buffers out)
{
    uint32_t ordinary = baked->manifest.slots;
    for (uint32_t first = 0, end; first < mesh->count; first = end + 1) {
        for (end = first; end < mesh->count && mesh->slots[end] < ordinary;)
            end++;
        mk_baked_vertices part = {end - first, mesh->slots + first, mesh->positions + first,
                                  mesh->normals + first, FROM(mesh->tangents, first)};
        if (part.count > 0)
            mk_decode(baked, &part, clip, time,
                      (mk_vertex_buffers){FROM(out.positions, first), FROM(out.normals, first),
                                          FROM(out.tangents, first)});
    }
    mk_cursor cursor = mk_effects_cursor(baked, clip, time);
    for (uint32_t v = 0; mk_has_effects(&baked->manifest.effects) && v < mesh->count; v++) {
        if (mesh->slots[v] >= ordinary)
            decode_effect(baked, mesh, v, cursor, out);
        else if (out.positions && !mk_slot_shows(baked, mesh->slots[v], cursor))
            out.positions[v] = mk_v3(0, 0, 0);
    }
}

void mk_decode_shading(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
                       mk_vec4 *colors, mk_vec2 *uvs)
{
    mk_cursor cursor = mk_effects_cursor(baked, clip, time);
    for (uint32_t v = 0; v < mesh->count; v++) {
        if (mesh->slots[v] < baked->manifest.slots) {
            if (colors)
                colors[v] = mk_slot_color(baked, mesh->slots[v], cursor, colors[v]);
            continue;
        }
        mk_record record;
        mk_effect_part part = play_slot(baked, mesh->slots[v], cursor, &record);
        if (colors && part != MK_EFFECT_PARTS) {
            mk_vec4 tint = mk_record_color(part, &record);
            colors[v] = mk_v4(mk_mul(mk_xyz(colors[v]), mk_xyz(tint)), colors[v].w * tint.w);
        }
        if (uvs && part == MK_EFFECT_REMESH)
            uvs[v] = (mk_vec2){record.fields[MK_FIELD_EXTRA].x, record.fields[MK_FIELD_EXTRA].y};
    }
}

static mk_affine track_at(const mk_baked *baked, const mk_transform *track, uint32_t clip, double time)
{
    mk_transform transform = mk_track_at(track, mk_cursor_at(&baked->manifest.clips[clip], time));
    mk_affine matrix = mk_affine_from_transform(&transform);
    matrix = mk_affine_mul(&matrix, &baked->manifest.from_gltf);
    return mk_affine_mul(&baked->to_gltf, &matrix);
}

mk_affine mk_decode_root_motion(const mk_baked *baked, uint32_t clip, double time)
{
    const mk_transform *track = baked->manifest.clips[clip].root_motion;
    return track ? track_at(baked, track, clip, time) : MK_AFFINE_IDENTITY;
}

void mk_add_root_motion(const mk_baked *baked, uint32_t clip, double time, uint32_t count,
                        mk_vertex_buffers out)
{
    if (!baked->manifest.clips[clip].root_motion)
        return;
    mk_affine travel = mk_decode_root_motion(baked, clip, time);
    for (uint32_t v = 0; v < count; v++) {
        if (out.positions)
            out.positions[v] = mk_affine_point(&travel, out.positions[v]);
        if (out.normals)
            out.normals[v] = mk_affine_vector(&travel, out.normals[v]);
        if (out.tangents)
            out.tangents[v] = mk_v4(mk_affine_vector(&travel, mk_xyz(out.tangents[v])), out.tangents[v].w);
    }
}

mk_affine mk_decode_socket(const mk_baked *baked, uint32_t socket, uint32_t clip, double time)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[clip];
    return track_at(baked, entry->sockets + (size_t)socket * entry->frame_count, clip, time);
}
