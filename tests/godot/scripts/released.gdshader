// Finds its frames as a copy of the first release's shader does.
shader_type spatial;
render_mode diffuse_burley;

#include "walker/walker.gdshaderinc"

uniform highp sampler2D meshkiln_cursors : filter_nearest, repeat_disable;

void vertex()
{
    ivec2 member = ivec2(INSTANCE_CUSTOM.xy + 0.5);
    vec4 cursor = texelFetch(meshkiln_cursors, ivec2(2 * member.x, member.y), 0);
    vec4 other = texelFetch(meshkiln_cursors, ivec2(2 * member.x + 1, member.y), 0);
    meshkiln_cross_fade(meshkiln_slot(UV2), cursor.xyz, other.xyz, cursor.w, VERTEX, NORMAL, TANGENT);
}
