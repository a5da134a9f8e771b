// The preview's own shaders. The decoding in front of them is the core that every engine gets.

const PRELUDE = `#version 300 es
precision highp float;
precision highp int;
`;

/** The attributes of a mesh, by location. The instance's matrix takes four more. */
export const VERTEX_INPUTS = ["position", "normal", "tangent", "lookup", "colour", "uv_a", "uv_b", "heat"];
export const MATERIAL_MAPS = ["base", "metal_rough", "bump", "occlusion", "emissive"];
export const SHADINGS = ["shaded", "normals", "error"];

/** @param {string} decoder */
export function modelVertexShader(decoder) {
    return `${PRELUDE}${decoder}
${VERTEX_INPUTS.map((name, i) => `layout(location = ${i}) in vec4 ${name};`).join("\n")}
layout(location = 8) in mat4 placement;
layout(location = 12) in vec4 playing; // a cursor, and the share of the next one
layout(location = 13) in vec4 fading;
uniform mat4 view_projection;
uniform mat4 viewer; // the camera's, even while shadows are drawn. Its first rows are the screen's right and up
uniform mat3 to_bake, from_bake;
uniform float heat_scale;
out vec3 v_position, v_normal;
out vec4 v_tangent, v_colour, v_uv;
out float v_heat;

void main()
{
    vec3 p = to_bake * position.xyz, n = to_bake * normal.xyz, t = to_bake * tangent.xyz;
    int slot = meshkiln_slot(lookup.xy);
    mat3 to_world = mat3(placement) * from_bake, screen = transpose(mat3(viewer) * to_world);
    vec2 uv = uv_a.xy;
    v_colour = colour;
    meshkiln_turn_card(slot, screen[0], screen[1], p, n, t);
    meshkiln_cross_fade(slot, playing.xyz, fading.xyz, playing.w, p, n, t);
    meshkiln_shade(slot, playing.xyz, fading.xyz, playing.w, v_colour, uv);
    v_position = to_world * p + placement[3].xyz;
    v_normal = meshkiln_unit(to_world * n, vec3(0.0));
    v_tangent = vec4(meshkiln_unit(to_world * t, vec3(0.0)), tangent.w);
    v_uv = vec4(uv, uv_b.xy);
    v_heat = slot < MESHKILN_SLOTS ? heat_scale * heat.x : -1.0;
    gl_Position = view_projection * vec4(v_position, 1.0);
}`;
}

const SUNLIGHT = `
uniform highp sampler2DShadow shadow_map;
uniform mat4 shadow_matrix;
uniform float shadow_texel; // its size in the world; 0 when there are no shadows

float sunlight(vec3 position, vec3 normal)
{
    vec3 at = 0.5 + 0.5 * (shadow_matrix * vec4(position + 3.0 * shadow_texel * normal, 1.0)).xyz;
    vec3 from_middle = abs(at - 0.5);
    if (shadow_texel == 0.0 || max(from_middle.x, from_middle.y) > 0.49) return 1.0;
    float lit = 0.0, pitch = 1.2 / float(textureSize(shadow_map, 0).x);
    for (int i = 0; i < 9; i++) {
        lit += textureLod(shadow_map, at + vec3(i % 3 - 1, i / 3 - 1, -0.5) * pitch, 0.0);
    }
    return lit / 9.0;
}`;

const SURFACE = `
in vec3 v_position, v_normal;
in vec4 v_tangent, v_colour, v_uv;
in float v_heat;
uniform vec4 base_factor;
uniform float alpha_cutoff;
${MATERIAL_MAPS.map(
    (map) => `
uniform sampler2D ${map}_map;
uniform vec4 ${map}_uv[3]; // the shares of v_uv in u and in v; then an offset, and whether there is a map
vec2 ${map}_at() { return vec2(dot(${map}_uv[0], v_uv), dot(${map}_uv[1], v_uv)) + ${map}_uv[2].xy; }
vec4 ${map}_texel() { return ${map}_uv[2].z > 0.0 ? texture(${map}_map, ${map}_at()) : vec4(1.0); }`,
).join("")}
`;

export const SHADOW_FRAGMENT_SHADER = `${PRELUDE}${SURFACE}
void main()
{
    if (alpha_cutoff > 0.0 && base_factor.a * v_colour.a * base_texel().a < alpha_cutoff) discard;
}`;

export const MODEL_FRAGMENT_SHADER = `${PRELUDE}${SURFACE}${SUNLIGHT}
uniform int shading;
uniform vec3 eye, sun, emissive_factor;
uniform float metallic_factor, roughness_factor, bump_scale, occlusion_strength;
uniform bool unlit, blended;
out vec4 pixel;

vec3 surface_normal()
{
    vec3 across = dFdx(v_position), up = dFdy(v_position);
    vec2 uv_across = dFdx(bump_at()), uv_up = dFdy(bump_at());
    vec3 bump = (2.0 * bump_texel().xyz - 1.0) * vec3(bump_scale, bump_scale, 1.0);
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 facet = side * cross(normalize(across), normalize(up));
    vec3 n = normalize(dot(v_normal, v_normal) > 1e-8 ? v_normal : facet);
    if (bump_uv[2].z == 0.0 || shading != 0) return side * n;

    vec3 t = v_tangent.xyz, b = cross(n, t) * v_tangent.w;
    if (dot(t, t) < 1e-8) {
        vec3 along_across = side * cross(up, n), along_up = side * cross(n, across);
        t = along_across * uv_across.x + along_up * uv_up.x;
        b = -(along_across * uv_across.y + along_up * uv_up.y);
    }
    vec2 along = bump.xy * inversesqrt(max(vec2(dot(t, t), dot(b, b)), 1e-36));
    return side * normalize(t * along.x + b * along.y + n * bump.z);
}

// GGX, times the cosine.
vec3 reflected(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 specular, float roughness)
{
    vec3 h = normalize(l + v);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0.0);
    float a = roughness * roughness, spread = nh * nh * (a * a - 1.0) + 1.0;
    float lobe = a * a / (spread * spread) * 0.5 / mix(2.0 * nl * nv, nl + nv, a);
    return nl * (diffuse + lobe * mix(specular, vec3(1.0), pow(1.0 - max(dot(v, h), 0.0), 5.0)));
}

vec3 sky(vec3 direction)
{
    return mix(vec3(0.22, 0.21, 0.2), vec3(0.46, 0.5, 0.58), 0.5 + 0.5 * direction.y);
}

vec3 lit(vec3 albedo, vec3 n, vec3 v)
{
    vec3 factors = metal_rough_texel().rgb;
    float metallic = metallic_factor * factors.b, roughness = max(roughness_factor * factors.g, 0.08);
    vec3 diffuse = albedo * (1.0 - metallic), specular = mix(vec3(0.04), albedo, metallic);
    vec3 rim = normalize(vec3(-v.x - 0.6 * v.z, 0.5, 0.6 * v.x - v.z));
    vec3 ambient = diffuse * sky(n) + 1.6 * specular * sky(mix(reflect(-v, n), n, roughness));
    return ambient * mix(1.0, occlusion_texel().r, occlusion_strength)
        + vec3(0.82, 0.76, 0.66) * sunlight(v_position, n) * reflected(n, v, sun, diffuse, specular, roughness)
        + vec3(0.22, 0.26, 0.34) * reflected(n, v, rim, diffuse, specular, roughness)
        + emissive_factor * emissive_texel().rgb;
}

// The stops of the legend in style.css. Corners and particles have no error of their own, and are grey.
vec3 heat_colour(float heat)
{
    if (heat < -0.5) return vec3(0.5);
    vec3 colour = mix(vec3(0.17, 0.23, 0.56), vec3(0.12, 0.66, 0.72), clamp(3.0 * heat, 0.0, 1.0));
    colour = mix(colour, vec3(0.96, 0.88, 0.27), clamp(3.0 * heat - 1.0, 0.0, 1.0));
    return mix(colour, vec3(0.91, 0.2, 0.12), clamp(3.0 * heat - 2.0, 0.0, 1.0));
}

void main()
{
    vec4 base = base_factor * v_colour * base_texel();
    vec3 n = surface_normal(), v = normalize(eye - v_position);
    if (shading == 1) {
        pixel = vec4(0.5 + 0.5 * n, 1.0);
    } else if (shading == 2) {
        pixel = vec4(heat_colour(v_heat) * (0.7 + 0.3 * abs(dot(n, v))), 1.0);
    } else {
        vec3 light = unlit ? base.rgb : lit(base.rgb, n, v);
        pixel = vec4(pow(clamp(light, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0) * (blended ? base.a : 1.0);
        if (!blended && base.a < alpha_cutoff) discard;
    }
}`;

export const GROUND_VERTEX_SHADER = `${PRELUDE}
uniform mat4 view_projection;
uniform vec4 disc; // centre and radius
out vec3 v_position;

void main()
{
    v_position = disc.xyz + disc.w * vec3((gl_VertexID & 2) - 1, 0, 2 * (gl_VertexID & 1) - 1);
    gl_Position = view_projection * vec4(v_position, 1.0);
}`;

export const GROUND_FRAGMENT_SHADER = `${PRELUDE}${SUNLIGHT}
uniform vec4 disc;
uniform float cell;
in vec3 v_position;
out vec4 pixel;

float grid(float size)
{
    vec2 at = v_position.xz / size, width = fwidth(at);
    vec2 distance = abs(fract(at + 0.5) - 0.5) / width;
    return max(1.0 - min(distance.x, distance.y), 0.0) * (1.0 - smoothstep(0.05, 0.3, max(width.x, width.y)));
}

void main()
{
    float glow = 0.07 + 0.07 * grid(cell) + 0.1 * grid(10.0 * cell);
    float shade = 0.45 * (1.0 - sunlight(v_position, vec3(0.0)));
    float fade = 1.0 - smoothstep(0.25, 1.0, length(v_position - disc.xyz) / disc.w);
    pixel = fade * vec4(vec3(0.8, 0.86, 1.0) * glow * (1.0 - shade), glow + shade * (1.0 - glow));
}`;

export const LINE_VERTEX_SHADER = `${PRELUDE}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 colour;
uniform mat4 view_projection;
out vec3 v_colour;

void main()
{
    v_colour = colour;
    gl_Position = view_projection * vec4(position, 1.0);
}`;

export const LINE_FRAGMENT_SHADER = `${PRELUDE}
in vec3 v_colour;
out vec4 pixel;

void main()
{
    pixel = vec4(v_colour, 1.0);
}`;
