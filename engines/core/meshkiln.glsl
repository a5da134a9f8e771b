// meshkiln: decodes a bake of any mode in a vertex shader. GLSL ES 3.00, GLSL 3.30 and later; it keeps to
// what Godot's and Cocos Creator's shading languages accept too.
//
//     int slot = meshkiln_slot(lookup_uv);
//     vec3 cursor = meshkiln_cursor(clip, meshkiln_clip_time(seconds, clip.z, true));
//     meshkiln_decode(slot, cursor, position, normal, tangent);
//
// effects.glsl comes before this, and has two more calls for cards, colours and UVs.
//
// Declare these first, as constants or as uniforms. They are the manifest's keys of the same names; a key that
// the bake lacks is zero.
//
//     bool  MESHKILN_BONE_MODE, MESHKILN_FLIP_V, MESHKILN_NORMALS, MESHKILN_TANGENTS
//     int   MESHKILN_WIDTH, MESHKILN_ROWS_PER_FRAME, MESHKILN_FRAMES_PER_PAGE
//     int   MESHKILN_BONE_COUNT, MESHKILN_BONE_TEXELS, MESHKILN_BONE_WIDTH, MESHKILN_BONE_ROWS_PER_FRAME
//     int   MESHKILN_SKIN_WIDTH, MESHKILN_POINT_TEXELS, MESHKILN_RESIDUE_SLOTS
//     int   MESHKILN_INFLUENCES, MESHKILN_INLINE_INFLUENCES, MESHKILN_INDEX_BITS
//     vec3  MESHKILN_TRANSLATION_SCALE, MESHKILN_TRANSLATION_BIAS, MESHKILN_POINT_SCALE, MESHKILN_POINT_BIAS
//     float MESHKILN_STRETCH_SCALE
//
// Also define one function a texture. It returns rgb * scale + bias of the texel at (column, row, page), row 0
// being the file's first scanline, or anything at all if the bake has no such texture. texel.glsl has the
// arithmetic.
//
//     vec3 meshkiln_position_texel(ivec3 at)    vec3 meshkiln_bone_texel(ivec3 at)
//     vec3 meshkiln_normal_texel(ivec3 at)      vec3 meshkiln_skin_texel(ivec3 at)
//     vec3 meshkiln_tangent_texel(ivec3 at)

int meshkiln_slot(vec2 lookup)
{
    float high = MESHKILN_FLIP_V ? 1.0 - lookup.y : lookup.y;
    return int(floor(lookup.x + 0.5)) + 1024 * int(floor(high + 0.5));
}

// The duration itself is the last frame, even in a loop.
float meshkiln_clip_time(float seconds, float duration, bool wraps)
{
    if (wraps && duration > 0.0 && seconds != duration) {
        return mod(seconds, duration);
    }
    return clamp(seconds, 0.0, duration);
}

// A cursor is (frame a, frame b, blend). A clip is (first_frame, frame_count, duration).
vec3 meshkiln_cursor(vec3 clip, float clip_time)
{
    float last = clip.y - 1.0;
    float x = clip.z > 0.0 ? clamp(clip_time / clip.z, 0.0, 1.0) * last : 0.0;
    float k = min(floor(x), max(last - 1.0, 0.0));
    return vec3(clip.x + k, clip.x + min(k + 1.0, last), x - k);
}

// Makes a cursor obey one of its clip's steps. The step's frame is counted over all clips here.
vec3 meshkiln_step(vec3 cursor, float clip_time, float step_frame, float step_time)
{
    return cursor.x == step_frame ? vec3(cursor.xy, clip_time < step_time ? 0.0 : 1.0) : cursor;
}

// Code that a bake never runs is compiled all the same, so a width of zero must not divide.
ivec3 meshkiln_address(int entry, float frame, int width, int rows_per_frame)
{
    int page = int(frame) / MESHKILN_FRAMES_PER_PAGE;
    int row = entry / max(width, 1);
    int first_row = (int(frame) - page * MESHKILN_FRAMES_PER_PAGE) * rows_per_frame;
    return ivec3(entry - row * width, first_row + row, page);
}

// The whole of vertex mode, and the residue of bone mode. Directions are left as they blend.
void meshkiln_apply_slot_textures(int slot, vec3 cursor, inout vec3 p, inout vec3 n, inout vec3 t)
{
    ivec3 a = meshkiln_address(slot, cursor.x, MESHKILN_WIDTH, MESHKILN_ROWS_PER_FRAME);
    ivec3 b = meshkiln_address(slot, cursor.y, MESHKILN_WIDTH, MESHKILN_ROWS_PER_FRAME);
    p += mix(meshkiln_position_texel(a), meshkiln_position_texel(b), cursor.z);
    if (MESHKILN_NORMALS) {
        n = mix(meshkiln_normal_texel(a), meshkiln_normal_texel(b), cursor.z);
    }
    if (MESHKILN_TANGENTS) {
        t = mix(meshkiln_tangent_texel(a), meshkiln_tangent_texel(b), cursor.z);
    }
}

vec3 meshkiln_skin_bytes(int index)
{
    int row = index / max(MESHKILN_SKIN_WIDTH, 1);
    return floor(meshkiln_skin_texel(ivec3(index - row * MESHKILN_SKIN_WIDTH, row, 0)) * 255.0 + 0.5);
}

int meshkiln_skin_word(int index)
{
    ivec3 bytes = ivec3(meshkiln_skin_bytes(index));
    return 65536 * bytes.x + 256 * bytes.y + bytes.z;
}

vec3 meshkiln_skin_direction(int index)
{
    return meshkiln_skin_bytes(index) * (2.0 / 255.0) - 1.0;
}

vec3 meshkiln_skin_point(int index)
{
    vec3 fraction = meshkiln_skin_bytes(index) / 256.0 + meshkiln_skin_bytes(index + 1) / 65536.0;
    if (MESHKILN_POINT_TEXELS > 2) {
        fraction += meshkiln_skin_bytes(index + 2) / 16777216.0;
    }
    return fraction * MESHKILN_POINT_SCALE + MESHKILN_POINT_BIAS;
}

vec3 meshkiln_bone_entry(int entry, float frame)
{
    return meshkiln_bone_texel(meshkiln_address(entry, frame, MESHKILN_BONE_WIDTH, MESHKILN_BONE_ROWS_PER_FRAME));
}

vec3 meshkiln_blended_bone_entry(int entry, vec3 cursor)
{
    return mix(meshkiln_bone_entry(entry, cursor.x), meshkiln_bone_entry(entry, cursor.y), cursor.z);
}

vec4 meshkiln_quaternion(vec3 stored)
{
    float squared = dot(stored, stored);
    return vec4(2.0 * stored, 1.0 - squared) / (1.0 + squared);
}

// Blending quaternions, not matrices, is what keeps a fast limb from shrinking between frames.
mat3 meshkiln_bone_rotation(int entry, vec3 cursor)
{
    vec4 a = meshkiln_quaternion(meshkiln_bone_entry(entry, cursor.x));
    vec4 b = meshkiln_quaternion(meshkiln_bone_entry(entry, cursor.y));
    vec4 q = normalize(mix(a, dot(a, b) < 0.0 ? -b : b, cursor.z));
    vec3 d = 2.0 * q.xyz;
    return mat3(vec3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w),
                vec3(d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w),
                vec3(d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y));
}

mat3 meshkiln_bone_basis(int entry, vec3 cursor)
{
    mat3 rotation = meshkiln_bone_rotation(entry, cursor);
    if (MESHKILN_BONE_TEXELS < 3) {
        return rotation;
    }
    vec3 along = 1.0 + meshkiln_blended_bone_entry(entry + 2, cursor) * MESHKILN_STRETCH_SCALE;
    vec3 across = vec3(0.0);
    if (MESHKILN_BONE_TEXELS > 3) {
        across = meshkiln_blended_bone_entry(entry + 3, cursor) * MESHKILN_STRETCH_SCALE;
    }
    return rotation * mat3(vec3(along.x, across.x, across.y), vec3(across.x, along.y, across.z),
                           vec3(across.y, across.z, along.z));
}

// Moves p by the influences that start at texel `index`, and returns their blended basis.
mat3 meshkiln_apply_influences(int index, vec3 cursor, inout vec3 p)
{
    int whole = (1 << (24 - MESHKILN_INDEX_BITS)) - 1;
    int left = whole;
    int next = index;
    vec3 moved = vec3(0.0);
    mat3 blended = mat3(vec3(0.0), vec3(0.0), vec3(0.0));
    for (int i = 0; i < max(MESHKILN_INFLUENCES, 1); i++) {
        if (i == MESHKILN_INLINE_INFLUENCES) {
            next = meshkiln_skin_word(next);
        }
        int word = meshkiln_skin_word(next);
        int share = word >> MESHKILN_INDEX_BITS;
        int bone = word - (share << MESHKILN_INDEX_BITS);
        float weight = float(share) / float(whole);

        int entry = bone * MESHKILN_BONE_TEXELS;
        mat3 basis = meshkiln_bone_basis(entry, cursor);
        vec3 pivot = meshkiln_skin_point(bone * MESHKILN_POINT_TEXELS);
        vec3 place = meshkiln_blended_bone_entry(entry + 1, cursor) * MESHKILN_TRANSLATION_SCALE;
        moved += weight * (basis * (p - pivot) + place + MESHKILN_TRANSLATION_BIAS);
        blended = blended + basis * weight;

        next++;
        left -= share;
        if (left <= 0) {
            break;
        }
    }
    p = moved;
    return blended;
}

void meshkiln_apply_bones(int slot, vec3 cursor, inout vec3 p, inout vec3 n, inout vec3 t)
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

    mat3 m = meshkiln_apply_influences(first_word, cursor, p);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    n = cofactors * (dot(m[0], cofactors[0]) < 0.0 ? -n : n);
    t = m * t;
}

void meshkiln_move_slot(int slot, vec3 cursor, inout vec3 p, inout vec3 n, inout vec3 t)
{
    vec3 baked_n = vec3(0.0);
    vec3 baked_t = vec3(0.0);
    if (MESHKILN_BONE_MODE) {
        meshkiln_apply_bones(slot, cursor, p, baked_n, baked_t);
    } else {
        meshkiln_apply_slot_textures(slot, cursor, p, baked_n, baked_t);
    }
    n = meshkiln_unit(baked_n, n);
    t = meshkiln_unit(baked_t, t);
}

void meshkiln_fade_slots(int slot, vec3 cursor, vec3 other, float fade, inout vec3 p, inout vec3 n, inout vec3 t)
{
    vec3 sum_p = vec3(0.0);
    vec3 sum_n = vec3(0.0);
    vec3 sum_t = vec3(0.0);
    // A loop, so that compilers inline the decoder once.
    int poses = fade > 0.0 ? 2 : 1;
    for (int i = 0; i < poses; i++) {
        vec3 pose_p = p;
        vec3 pose_n = n;
        vec3 pose_t = t;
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
void meshkiln_cross_fade(int slot, vec3 cursor, vec3 other, float fade, inout vec3 p, inout vec3 n,
                         inout vec3 t)
{
    vec3 stronger = fade < 0.5 ? cursor : other;
    if (meshkiln_is_corner(slot)) {
        meshkiln_move_corner(slot, stronger, p, n, t);
    } else if (meshkiln_is_particle(slot)) {
        meshkiln_move_particle(slot, stronger, p);
    } else if (meshkiln_slot_shows(slot, stronger)) {
        meshkiln_fade_slots(slot, cursor, other, fade, p, n, t);
    } else {
        p = vec3(0.0);
    }
}

void meshkiln_decode(int slot, vec3 cursor, inout vec3 p, inout vec3 n, inout vec3 t)
{
    meshkiln_cross_fade(slot, cursor, cursor, 0.0, p, n, t);
}
