// The model's materials, animated. __ID___bake.gd sets the uniforms, and defines the macros for a material that
// needs them. For a shader of your own, copy this to another name.
shader_type spatial;
render_mode diffuse_burley, specular_schlick_ggx;

#include "__ID__.gdshaderinc"

#ifdef MESHKILN_DOUBLE_SIDED
render_mode cull_disabled;
#endif
#ifdef MESHKILN_UNLIT
render_mode unshaded;
#endif
#if defined(MESHKILN_ALPHA) && !defined(MESHKILN_CUT_OUT)
#define MESHKILN_BLEND
render_mode depth_prepass_alpha;
#endif
#ifndef MESHKILN_SAMPLING
#define MESHKILN_SAMPLING filter_linear_mipmap, repeat_enable
#endif

uniform bool tinted = true;
uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, MESHKILN_SAMPLING;
uniform float metallic = 0.0;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, MESHKILN_SAMPLING;
uniform sampler2D normal_texture : hint_normal, MESHKILN_SAMPLING;
uniform float normal_scale = 1.0;
uniform sampler2D ao_texture : hint_default_white, MESHKILN_SAMPLING;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_white, MESHKILN_SAMPLING;
uniform float emission_energy_multiplier = 1.0;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

void vertex()
{
    MESHKILN_ANIMATE;
    UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment()
{
    vec4 color = albedo_color * texture(albedo_texture, UV) * COLOR;
    vec4 metallic_roughness = texture(roughness_texture, UV);
    ALBEDO = tinted ? color.rgb * meshkiln_tint : color.rgb;
    METALLIC = metallic * metallic_roughness.b;
    ROUGHNESS = roughness * metallic_roughness.g;
    AO = texture(ao_texture, UV).r;
    EMISSION = emission * texture(emission_texture, UV).rgb * emission_energy_multiplier;
#ifdef MESHKILN_NORMAL_MAP
    NORMAL_MAP = texture(normal_texture, UV).rgb;
    NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef MESHKILN_BLEND
    ALPHA = color.a * meshkiln_opacity;
#else
    MESHKILN_DITHER;
#endif
#ifdef MESHKILN_CUT_OUT
    ALPHA = color.a;
    ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
