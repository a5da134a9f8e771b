// Plays this bake on a MultiMesh. The script beside it sets the uniforms, and defines the macros for a
// material that needs them.
shader_type spatial;
render_mode diffuse_burley;

#ifdef MESHKILN_DOUBLE_SIDED
render_mode cull_disabled;
#endif
#if defined(MESHKILN_ALPHA) && !defined(MESHKILN_CUT_OUT)
render_mode depth_prepass_alpha;
#endif
#ifdef MESHKILN_UNLIT
render_mode unshaded;
#endif

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform float metallic = 0.0;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white;
uniform sampler2D normal_texture : hint_normal;
uniform float normal_scale = 1.0;
uniform sampler2D ao_texture : hint_default_white;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_white;
uniform float emission_energy_multiplier = 1.0;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

// Two texels a character: its cursor with the share of the other, then the other cursor. Custom data holds only
// where they are, because the Compatibility renderer rounds it to half precision.
uniform highp sampler2D meshkiln_cursors : filter_nearest, repeat_disable;
__SAMPLERS__

__DECODER__
void vertex()
{
    ivec2 member = ivec2(INSTANCE_CUSTOM.xy + 0.5);
    vec4 cursor = texelFetch(meshkiln_cursors, ivec2(2 * member.x, member.y), 0);
    vec4 other = texelFetch(meshkiln_cursors, ivec2(2 * member.x + 1, member.y), 0);
    vec3 p = VERTEX;
    vec3 n = NORMAL;
    vec3 t = TANGENT;
    float handedness = dot(cross(NORMAL, TANGENT), BINORMAL) < 0.0 ? -1.0 : 1.0;
    int slot = meshkiln_slot(__LOOKUP__);
    if (MESHKILN_CARDS) {
        mat3 from_view = inverse(mat3(MODELVIEW_MATRIX));
        meshkiln_turn_card(slot, from_view[0], from_view[1], p, n, t);
    }
    meshkiln_cross_fade(slot, cursor.xyz, other.xyz, cursor.w, p, n, t);
    vec4 color = COLOR;
    vec2 uv = UV;
    meshkiln_shade(slot, cursor.xyz, other.xyz, cursor.w, color, uv);
    COLOR = color;
    UV = uv;
    VERTEX = p;
    NORMAL = n;
    TANGENT = t;
    BINORMAL = cross(n, t) * handedness;
    UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment()
{
    vec4 color = albedo_color * texture(albedo_texture, UV) * COLOR;
    vec4 metallic_roughness = texture(roughness_texture, UV);
    ALBEDO = color.rgb;
    METALLIC = metallic * metallic_roughness.b;
    ROUGHNESS = roughness * metallic_roughness.g;
    AO = texture(ao_texture, UV).r;
    EMISSION = emission * texture(emission_texture, UV).rgb * emission_energy_multiplier;
#ifdef MESHKILN_NORMAL_MAP
    NORMAL_MAP = texture(normal_texture, UV).rgb;
    NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef MESHKILN_ALPHA
    ALPHA = color.a;
#endif
#ifdef MESHKILN_CUT_OUT
    ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
