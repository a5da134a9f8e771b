@tool
extends RefCounted
## For motion vectors, Godot runs vertex() a second time, with the last frame's TIME but the same uniforms. No script
## can read TIME, so this draws it into a texel first, and the shader compares.

const STAMP := """shader_type canvas_item;
render_mode blend_disabled, unshaded;
void fragment() {
	uint bits = floatBitsToUint(TIME);
	COLOR = vec4(vec3(uvec3(bits, bits >> 8u, bits >> 16u) & uvec3(255u)) / 255.0, 1.0);
}"""

var texture: RID

var _viewport := RenderingServer.viewport_create()
var _canvas := RenderingServer.canvas_create()
var _item := RenderingServer.canvas_item_create()
var _material: ShaderMaterial


func _init() -> void:
	RenderingServer.viewport_set_disable_3d(_viewport, true)
	RenderingServer.viewport_set_size(_viewport, 2, 2)
	RenderingServer.viewport_attach_canvas(_viewport, _canvas)
	RenderingServer.canvas_item_set_parent(_item, _canvas)
	RenderingServer.canvas_item_add_rect(_item, Rect2(0.0, 0.0, 2.0, 2.0), Color.WHITE)
	texture = RenderingServer.viewport_get_texture(_viewport)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for rid in [_viewport, _item, _canvas]:
			RenderingServer.free_rid(rid)


## In this frame.
func draw_before(viewport: Viewport) -> void:
	if _material == null:
		_material = ShaderMaterial.new()
		_material.shader = Shader.new()
		_material.shader.code = STAMP
		RenderingServer.canvas_item_set_material(_item, _material.get_rid())
		RenderingServer.viewport_set_active(_viewport, true)
	RenderingServer.viewport_set_parent_viewport(_viewport, viewport.get_viewport_rid())
	RenderingServer.viewport_set_update_mode(_viewport, RenderingServer.VIEWPORT_UPDATE_ONCE)
