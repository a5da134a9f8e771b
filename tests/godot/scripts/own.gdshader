shader_type spatial;
render_mode unshaded;

#include "walker/walker.gdshaderinc"

uniform float green = 0.0;

void vertex() { MESHKILN_ANIMATE; }

void fragment()
{
    MESHKILN_DITHER;
    ALBEDO = vec3(meshkiln_custom.x, green, meshkiln_custom.w);
}
