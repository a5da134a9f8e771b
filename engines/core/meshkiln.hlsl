// meshkiln: decodes a bake of any mode in a vertex shader. Shader model 4 and later. It is meshkiln.glsl
// function for function, and holds nothing but functions, so it can also be the body of a struct.
//
//     int slot = meshkiln_slot(lookup_uv);
//     float3 cursor = meshkiln_cursor(range, meshkiln_clip_time(seconds, range.z, true));
//     meshkiln_decode(slot, cursor, position, normal, tangent);
//
// The MESHKILN_ constants and the meshkiln_*_texel(int3 at) functions come first; meshkiln.glsl lists them.

int meshkiln_slot(float2 lookup)
{
    float high = MESHKILN_FLIP_V ? 1.0 - lookup.y : lookup.y;
    return int(floor(lookup.x + 0.5)) + 1024 * int(floor(high + 0.5));
}

// The duration itself is the last frame, even in a loop. Not fmod, which would not wrap a negative time.
float meshkiln_clip_time(float seconds, float duration, bool wraps)
{
    if (wraps && duration > 0.0 && seconds != duration) {
        return seconds - duration * floor(seconds / duration);
    }
    return clamp(seconds, 0.0, duration);
}

// A cursor is (frame a, frame b, blend). A range is a clip's (first_frame, frame_count, duration).
float3 meshkiln_cursor(float3 range, float clip_time)
{
    float last = range.y - 1.0;
    float x = range.z > 0.0 ? saturate(clip_time / range.z) * last : 0.0;
    float k = min(floor(x), max(last - 1.0, 0.0));
    return float3(range.x + k, range.x + min(k + 1.0, last), x - k);
}

// Makes a cursor obey one of its clip's steps. The step's frame is counted over all clips here.
float3 meshkiln_step(float3 cursor, float clip_time, float step_frame, float step_time)
{
    return cursor.x == step_frame ? float3(cursor.xy, clip_time < step_time ? 0.0 : 1.0) : cursor;
}

// Code that a bake never runs is compiled all the same, so a width of zero must not divide.
int3 meshkiln_address(int entry, float frame, int width, int rows_per_frame)
{
    int page = int(uint(frame) / uint(MESHKILN_FRAMES_PER_PAGE));
    int row = int(uint(entry) / uint(max(width, 1)));
    int first_row = (int(frame) - page * MESHKILN_FRAMES_PER_PAGE) * rows_per_frame;
    return int3(entry - row * width, first_row + row, page);
}

// The whole of vertex mode, and the residue of bone mode. Directions are left as they blend.
void meshkiln_apply_slot_textures(int slot, float3 cursor, inout float3 p, inout float3 n, inout float3 t)
{
    int3 a = meshkiln_address(slot, cursor.x, MESHKILN_WIDTH, MESHKILN_ROWS_PER_FRAME);
    int3 b = meshkiln_address(slot, cursor.y, MESHKILN_WIDTH, MESHKILN_ROWS_PER_FRAME);
    p += lerp(meshkiln_position_texel(a), meshkiln_position_texel(b), cursor.z);
    if (MESHKILN_NORMALS) {
        n = lerp(meshkiln_normal_texel(a), meshkiln_normal_texel(b), cursor.z);
    }
    if (MESHKILN_TANGENTS) {
        t = lerp(meshkiln_tangent_texel(a), meshkiln_tangent_texel(b), cursor.z);
    }
}

float3 meshkiln_skin_bytes(int index)
{
    int row = int(uint(index) / uint(max(MESHKILN_SKIN_WIDTH, 1)));
    return floor(meshkiln_skin_texel(int3(index - row * MESHKILN_SKIN_WIDTH, row, 0)) * 255.0 + 0.5);
}

int meshkiln_skin_word(int index)
{
    int3 bytes = int3(meshkiln_skin_bytes(index));
    return 65536 * bytes.x + 256 * bytes.y + bytes.z;
}

float3 meshkiln_skin_direction(int index)
{
    return meshkiln_skin_bytes(index) * (2.0 / 255.0) - 1.0;
}

float3 meshkiln_skin_point(int index)
{
    float3 fraction = meshkiln_skin_bytes(index) / 256.0 + meshkiln_skin_bytes(index + 1) / 65536.0;
    if (MESHKILN_POINT_TEXELS > 2) {
        fraction += meshkiln_skin_bytes(index + 2) / 16777216.0;
    }
    return fraction * MESHKILN_POINT_SCALE + MESHKILN_POINT_BIAS;
}

float3 meshkiln_bone_entry(int entry, float frame)
{
    return meshkiln_bone_texel(meshkiln_address(entry, frame, MESHKILN_BONE_WIDTH, MESHKILN_BONE_ROWS_PER_FRAME));
}

float3 meshkiln_blended_bone_entry(int entry, float3 cursor)
{
    return lerp(meshkiln_bone_entry(entry, cursor.x), meshkiln_bone_entry(entry, cursor.y), cursor.z);
}

float4 meshkiln_quaternion(float3 stored)
{
    float squared = dot(stored, stored);
    return float4(2.0 * stored, 1.0 - squared) / (1.0 + squared);
}

// Each row of a matrix here is a column of the GLSL one, so vectors go on the left.
// Blending quaternions, not matrices, is what keeps a fast limb from shrinking between frames.
float3x3 meshkiln_bone_rotation(int entry, float3 cursor)
{
    float4 a = meshkiln_quaternion(meshkiln_bone_entry(entry, cursor.x));
    float4 b = meshkiln_quaternion(meshkiln_bone_entry(entry, cursor.y));
    float4 q = normalize(lerp(a, dot(a, b) < 0.0 ? -b : b, cursor.z));
    float3 d = 2.0 * q.xyz;
    return float3x3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w,
                    d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w,
                    d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y);
}

float3x3 meshkiln_bone_basis(int entry, float3 cursor)
{
    float3x3 basis = meshkiln_bone_rotation(entry, cursor);
    if (MESHKILN_BONE_TEXELS > 2) {
        float3 along = 1.0 + meshkiln_blended_bone_entry(entry + 2, cursor) * MESHKILN_STRETCH_SCALE;
        float3 across = float3(0.0, 0.0, 0.0);
        if (MESHKILN_BONE_TEXELS > 3) {
            across = meshkiln_blended_bone_entry(entry + 3, cursor) * MESHKILN_STRETCH_SCALE;
        }
        basis = mul(float3x3(along.x, across.x, across.y, across.x, along.y, across.z, across.y, across.z, along.z),
                    basis);
    }
    return basis;
}

// Moves p by the influences that start at texel `index`, and returns their blended basis.
float3x3 meshkiln_apply_influences(int index, float3 cursor, inout float3 p)
{
    int whole = (1 << (24 - MESHKILN_INDEX_BITS)) - 1;
    int left = whole;
    int next = index;
    float3 moved = float3(0.0, 0.0, 0.0);
    float3x3 blended = float3x3(moved, moved, moved);
    for (int i = 0; i < max(MESHKILN_INFLUENCES, 1) && left > 0; i++) {
        if (i == MESHKILN_INLINE_INFLUENCES) {
            next = meshkiln_skin_word(next);
        }
        int word = meshkiln_skin_word(next);
        int share = word >> MESHKILN_INDEX_BITS;
        int bone = word - (share << MESHKILN_INDEX_BITS);
        float weight = float(share) / float(whole);

        int entry = bone * MESHKILN_BONE_TEXELS;
        float3x3 basis = meshkiln_bone_basis(entry, cursor);
        float3 pivot = meshkiln_skin_point(bone * MESHKILN_POINT_TEXELS);
        float3 place = meshkiln_blended_bone_entry(entry + 1, cursor) * MESHKILN_TRANSLATION_SCALE;
        moved += weight * (mul(p - pivot, basis) + place + MESHKILN_TRANSLATION_BIAS);
        blended += basis * weight;

        next++;
        left -= share;
    }
    p = moved;
    return blended;
}

void meshkiln_apply_bones(int slot, float3 cursor, inout float3 p, inout float3 n, inout float3 t)
{
    int directions = (MESHKILN_NORMALS ? 1 : 0) + (MESHKILN_TANGENTS ? 1 : 0);
    int words = MESHKILN_INLINE_INFLUENCES + (MESHKILN_INFLUENCES > MESHKILN_INLINE_INFLUENCES ? 1 : 0);
    int record = MESHKILN_BONE_COUNT * MESHKILN_POINT_TEXELS + slot * (MESHKILN_POINT_TEXELS + directions + words);
    int first_word = record + MESHKILN_POINT_TEXELS + directions;

    p = meshkiln_skin_point(record);
    if (MESHKILN_NORMALS) {
        n = meshkiln_skin_direction(record + MESHKILN_POINT_TEXELS);
    }
    if (MESHKILN_TANGENTS) {
        t = meshkiln_skin_direction(first_word - 1);
    }
    if (slot < MESHKILN_RESIDUE_SLOTS) {
        meshkiln_apply_slot_textures(slot, cursor, p, n, t);
    }

    float3x3 m = meshkiln_apply_influences(first_word, cursor, p);
    float3x3 cofactors = float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    n = mul(dot(m[0], cofactors[0]) < 0.0 ? -n : n, cofactors);
    t = mul(t, m);
}

void meshkiln_move_slot(int slot, float3 cursor, inout float3 p, inout float3 n, inout float3 t)
{
    float3 baked_n = float3(0.0, 0.0, 0.0);
    float3 baked_t = float3(0.0, 0.0, 0.0);
    if (MESHKILN_BONE_MODE) {
        meshkiln_apply_bones(slot, cursor, p, baked_n, baked_t);
    } else {
        meshkiln_apply_slot_textures(slot, cursor, p, baked_n, baked_t);
    }
    n = meshkiln_unit(baked_n, n);
    t = meshkiln_unit(baked_t, t);
}

void meshkiln_fade_slots(int slot, float3 cursor, float3 other, float fade, inout float3 p, inout float3 n,
                         inout float3 t)
{
    float3 sum_p = float3(0.0, 0.0, 0.0);
    float3 sum_n = sum_p;
    float3 sum_t = sum_p;
    // A loop, so that compilers inline the decoder once.
    int poses = fade > 0.0 ? 2 : 1;
    [loop] for (int i = 0; i < poses; i++) {
        float3 pose_p = p;
        float3 pose_n = n;
        float3 pose_t = t;
        meshkiln_move_slot(slot, i == 0 ? cursor : other, pose_p, pose_n, pose_t);
        float share = i == 0 ? 1.0 - fade : fade;
        sum_p += share * pose_p;
        sum_n += share * pose_n;
        sum_t += share * pose_t;
    }
    p = sum_p;
    n = meshkiln_unit(sum_n, n);
    t = meshkiln_unit(sum_t, t);
}

// Takes the mesh's own position, normal and tangent to those at the cursor, with a share `fade` (0 to 1) of the pose
// at a second cursor.
void meshkiln_cross_fade(int slot, float3 cursor, float3 other, float fade, inout float3 p, inout float3 n,
                         inout float3 t)
{
    float3 stronger = fade < 0.5 ? cursor : other;
    if (meshkiln_is_corner(slot)) {
        meshkiln_move_corner(slot, stronger, p, n, t);
    } else if (meshkiln_is_particle(slot)) {
        meshkiln_move_particle(slot, stronger, p);
    } else if (meshkiln_slot_shows(slot, stronger)) {
        meshkiln_fade_slots(slot, cursor, other, fade, p, n, t);
    } else {
        p = float3(0.0, 0.0, 0.0);
    }
}

void meshkiln_decode(int slot, float3 cursor, inout float3 p, inout float3 n, inout float3 t)
{
    meshkiln_cross_fade(slot, cursor, cursor, 0.0, p, n, t);
}
