// meshkiln: reads the effects table. It is effects.glsl function for function, and that lists what comes first.

float3 meshkiln_effects_bytes(int index)
{
    int row = index / max(MESHKILN_EFFECTS_WIDTH, 1);
    int page = row / max(MESHKILN_EFFECTS_ROWS_PER_PAGE, 1);
    int3 at = int3(index - row * MESHKILN_EFFECTS_WIDTH, row - page * MESHKILN_EFFECTS_ROWS_PER_PAGE, page);
    return floor(meshkiln_effects_texel(at) * 255.0 + 0.5);
}

int meshkiln_effects_word(int index)
{
    int3 bytes = int3(meshkiln_effects_bytes(index));
    return 65536 * bytes.x + 256 * bytes.y + bytes.z;
}

float3 meshkiln_effects_triple(int index, int texels)
{
    float3 triple = meshkiln_effects_bytes(index);
    if (texels > 1) {
        triple = 256.0 * triple + meshkiln_effects_bytes(index + 1);
    }
    if (texels > 2) {
        triple = 256.0 * triple + meshkiln_effects_bytes(index + 2);
    }
    return triple;
}

float3 meshkiln_field(int index, int texels, float3 scale, float3 bias)
{
    if (texels == 0) {
        return bias;
    }
    return meshkiln_effects_triple(index, texels) / float(max((1 << (8 * texels)) - 1, 1)) * scale + bias;
}

// Of the same record on two frames.
float3 meshkiln_blended_field(int2 index, float blend, int texels, float3 scale, float3 bias)
{
    return lerp(meshkiln_field(index.x, texels, scale, bias), meshkiln_field(index.y, texels, scale, bias), blend);
}

// (start, count) of one of a frame's lists.
int2 meshkiln_list(float frame, int list)
{
    int runs = MESHKILN_REMESH_RUNS + MESHKILN_SPRITE_RUNS;
    int others = (MESHKILN_SLOT_COLORS ? 1 : 0) + (MESHKILN_SLOT_VISIBILITY ? 1 : 0);
    int at = runs + others * MESHKILN_SLOTS + 3 * (int(frame) * (runs + others) + list);
    return int2(meshkiln_effects_word(at) + (meshkiln_effects_word(at + 1) << 24), meshkiln_effects_word(at + 2));
}

// (run, number in that run) of one of the slots that `runs` runs, from run `first` on, divide.
int2 meshkiln_run(int number, int first, int runs)
{
    int2 found = int2(first, number);
    [loop] for (int i = 1; i < runs; i++) {
        int slots = meshkiln_effects_word(found.x);
        if (found.y < slots) {
            break;
        }
        found = int2(found.x + 1, found.y - slots);
    }
    return found;
}

bool meshkiln_is_corner(int slot)
{
    return MESHKILN_REMESH_RUNS > 0 && slot >= MESHKILN_SLOTS && slot < MESHKILN_SLOTS + MESHKILN_REMESH_SLOTS;
}

bool meshkiln_is_particle(int slot)
{
    return MESHKILN_SPRITE_RUNS > 0 && slot >= MESHKILN_SLOTS + MESHKILN_REMESH_SLOTS;
}

// A time on a frame may have been rounded to the very end of the frame before.
float3 meshkiln_snap(float3 cursor)
{
    return cursor.z >= 0.999 ? float3(cursor.y, cursor.y, 0.0) : cursor;
}

// The texel where a corner's record starts; negative if it is hidden.
int meshkiln_corner_record(int slot, float frame)
{
    int2 run = meshkiln_run(slot - MESHKILN_SLOTS, 0, MESHKILN_REMESH_RUNS);
    int2 list = meshkiln_list(frame, run.x);
    int face = run.y / 3;
    if (face >= list.y) {
        return -1;
    }
    float3 indices = meshkiln_effects_triple(list.x + face * MESHKILN_INDEX_TEXELS, MESHKILN_INDEX_TEXELS);
    int corner = run.y - 3 * face;
    int index = int(corner == 0 ? indices.x : (corner == 1 ? indices.y : indices.z));
    int texels = MESHKILN_REMESH_POSITION_TEXELS + MESHKILN_REMESH_NORMAL_TEXELS + MESHKILN_REMESH_MOTION_TEXELS +
                 MESHKILN_REMESH_COLOR_TEXELS + MESHKILN_REMESH_UV_TEXELS;
    return list.x + list.y * MESHKILN_INDEX_TEXELS + index * texels;
}

void meshkiln_move_corner(int slot, float3 cursor, inout float3 p, inout float3 n, inout float3 t)
{
    float3 now = meshkiln_snap(cursor);
    int at = meshkiln_corner_record(slot, now.x);
    p = float3(0.0, 0.0, 0.0);
    if (at >= 0) {
        p = meshkiln_field(at, MESHKILN_REMESH_POSITION_TEXELS, MESHKILN_REMESH_POSITION_SCALE,
                           MESHKILN_REMESH_POSITION_BIAS);
        at += MESHKILN_REMESH_POSITION_TEXELS;
        float3 stored = meshkiln_field(at, MESHKILN_REMESH_NORMAL_TEXELS, MESHKILN_REMESH_NORMAL_SCALE,
                                     MESHKILN_REMESH_NORMAL_BIAS);
        at += MESHKILN_REMESH_NORMAL_TEXELS;
        p += now.z * meshkiln_field(at, MESHKILN_REMESH_MOTION_TEXELS, MESHKILN_REMESH_MOTION_SCALE,
                                    MESHKILN_REMESH_MOTION_BIAS);
        n = meshkiln_unit(stored, n);
        t = meshkiln_unit(cross(abs(n.y) < 0.9 ? float3(0.0, 1.0, 0.0) : float3(1.0, 0.0, 0.0), n), t);
    }
}

void meshkiln_shade_corner(int slot, float3 cursor, inout float4 color, inout float2 uv)
{
    int at = meshkiln_corner_record(slot, meshkiln_snap(cursor).x);
    if (at >= 0) {
        at += MESHKILN_REMESH_POSITION_TEXELS + MESHKILN_REMESH_NORMAL_TEXELS + MESHKILN_REMESH_MOTION_TEXELS;
        float3 rgb = meshkiln_field(at, MESHKILN_REMESH_COLOR_TEXELS, MESHKILN_REMESH_COLOR_SCALE,
                                  MESHKILN_REMESH_COLOR_BIAS);
        float3 stored = meshkiln_field(at + MESHKILN_REMESH_COLOR_TEXELS, MESHKILN_REMESH_UV_TEXELS,
                                     MESHKILN_REMESH_UV_SCALE, MESHKILN_REMESH_UV_BIAS);
        color *= float4(rgb, stored.z);
        uv = float2(stored.x, MESHKILN_FLIP_V ? 1.0 - stored.y : stored.y);
    }
}

// (width, alpha, alive) of the records that start at `at`.
float3 meshkiln_particle_size(int2 at, float blend)
{
    return meshkiln_blended_field(at + MESHKILN_SPRITE_POSITION_TEXELS + MESHKILN_SPRITE_COLOR_TEXELS, blend,
                                  MESHKILN_SPRITE_SIZE_TEXELS, MESHKILN_SPRITE_SIZE_SCALE, MESHKILN_SPRITE_SIZE_BIAS);
}

// The texels where a particle's records start, on both frames; negative if it is hidden.
int2 meshkiln_particle_records(int slot, float3 now)
{
    int2 run = meshkiln_run(slot - MESHKILN_SLOTS - MESHKILN_REMESH_SLOTS, MESHKILN_REMESH_RUNS, MESHKILN_SPRITE_RUNS);
    int2 list = meshkiln_list(now.x, run.x);
    if (run.y >= list.y) {
        return int2(-1, -1);
    }
    int texels = MESHKILN_SPRITE_POSITION_TEXELS + MESHKILN_SPRITE_COLOR_TEXELS + MESHKILN_SPRITE_SIZE_TEXELS;
    int2 at = int2(list.x, meshkiln_list(now.y, run.x).x) + run.y * texels;
    return meshkiln_particle_size(at.xx, 0.0).z < 0.5 ? int2(-1, -1) : at;
}

void meshkiln_move_particle(int slot, float3 cursor, inout float3 p)
{
    float3 now = meshkiln_snap(cursor);
    int2 at = meshkiln_particle_records(slot, now);
    if (at.x < 0) {
        p = float3(0.0, 0.0, 0.0);
    } else {
        p = meshkiln_particle_size(at, now.z).x * p +
            meshkiln_blended_field(at, now.z, MESHKILN_SPRITE_POSITION_TEXELS, MESHKILN_SPRITE_POSITION_SCALE,
                                   MESHKILN_SPRITE_POSITION_BIAS);
    }
}

void meshkiln_shade_particle(int slot, float3 cursor, inout float4 color)
{
    float3 now = meshkiln_snap(cursor);
    int2 at = meshkiln_particle_records(slot, now);
    if (at.x >= 0) {
        float3 rgb = meshkiln_blended_field(at + MESHKILN_SPRITE_POSITION_TEXELS, now.z,
                                          MESHKILN_SPRITE_COLOR_TEXELS, MESHKILN_SPRITE_COLOR_SCALE,
                                          MESHKILN_SPRITE_COLOR_BIAS);
        color *= float4(rgb, meshkiln_particle_size(at, now.z).y);
    }
}

// Of an ordinary slot with that colour number, which is not 0.
float4 meshkiln_slot_color(int number, float3 cursor)
{
    int list = MESHKILN_REMESH_RUNS + MESHKILN_SPRITE_RUNS;
    int2 at = int2(meshkiln_list(cursor.x, list).x, meshkiln_list(cursor.y, list).x) +
               (number - 1) * (MESHKILN_COLOR_COLOR_TEXELS + MESHKILN_COLOR_ALPHA_TEXELS);
    float3 rgb = meshkiln_blended_field(at, cursor.z, MESHKILN_COLOR_COLOR_TEXELS, MESHKILN_COLOR_COLOR_SCALE,
                                      MESHKILN_COLOR_COLOR_BIAS);
    float3 alpha = meshkiln_blended_field(at + MESHKILN_COLOR_COLOR_TEXELS, cursor.z, MESHKILN_COLOR_ALPHA_TEXELS,
                                        MESHKILN_COLOR_ALPHA_SCALE, MESHKILN_COLOR_ALPHA_BIAS);
    return float4(rgb, alpha.x);
}

// Of an ordinary slot.
bool meshkiln_slot_shows(int slot, float3 cursor)
{
    if (!MESHKILN_SLOT_VISIBILITY) {
        return true;
    }
    int runs = MESHKILN_REMESH_RUNS + MESHKILN_SPRITE_RUNS;
    int colors = MESHKILN_SLOT_COLORS ? 1 : 0;
    int number = meshkiln_effects_word(runs + colors * MESHKILN_SLOTS + slot);
    if (number == 0) {
        return true;
    }
    float3 bytes = meshkiln_effects_bytes(meshkiln_list(cursor.x, runs + colors).x + number - 1);
    if (cursor.z >= (256.0 * bytes.y + bytes.z) / 65535.0) {
        bytes = meshkiln_effects_bytes(meshkiln_list(cursor.y, runs + colors).x + number - 1);
    }
    return bytes.x > 0.0;
}

// Turns the mesh's own vertex of a card to face the viewer, and leaves any other alone. `right` and `up` are the
// screen's, in the mesh's space; they need not be of unit length.
void meshkiln_turn_card(int slot, float3 right, float3 up, inout float3 p, inout float3 n, inout float3 t)
{
    if (MESHKILN_CARDS && meshkiln_is_particle(slot)) {
        float3 x = meshkiln_unit(right, MESHKILN_CARD_RIGHT);
        float3 y = meshkiln_unit(up, MESHKILN_CARD_UP);
        p = dot(p, MESHKILN_CARD_RIGHT) * x + dot(p, MESHKILN_CARD_UP) * y;
        n = meshkiln_unit(dot(n, cross(MESHKILN_CARD_RIGHT, MESHKILN_CARD_UP)) * cross(x, y), n);
        t = x;
    }
}

// Takes the mesh's own colour and first UV to those at the cursor, with a share `fade` (0 to 1) of a second one.
void meshkiln_shade(int slot, float3 cursor, float3 other, float fade, inout float4 color, inout float2 uv)
{
    float3 stronger = fade < 0.5 ? cursor : other;
    if (meshkiln_is_corner(slot)) {
        meshkiln_shade_corner(slot, stronger, color, uv);
    } else if (meshkiln_is_particle(slot)) {
        meshkiln_shade_particle(slot, stronger, color);
    } else if (MESHKILN_SLOT_COLORS) {
        int number = meshkiln_effects_word(MESHKILN_REMESH_RUNS + MESHKILN_SPRITE_RUNS + slot);
        if (number > 0) {
            color = meshkiln_slot_color(number, cursor);
        }
        if (number > 0 && fade > 0.0) {
            color = lerp(color, meshkiln_slot_color(number, other), fade);
        }
    }
}
