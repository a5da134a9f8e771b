extends CompositorEffect
## Reads the motion vectors of the last frame. Godot lets only a shader read them.

const COPY := """#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform sampler2D velocities;
layout(set = 0, binding = 1) buffer Request { vec2 pixel; } request;
void main() { request.pixel = texelFetch(velocities, ivec2(request.pixel), 0).xy * textureSize(velocities, 0); }
"""

var _texture: RID


func _init() -> void:
	needs_motion_vectors = true


func _render_callback(_stage: int, data: RenderData) -> void:
	_texture = data.get_render_scene_buffers().get_velocity_texture()


## In pixels.
func velocity_at(pixel: Array) -> Array:
	var device := RenderingServer.get_rendering_device()
	var source := RDShaderSource.new()
	source.source_compute = COPY
	var shader := device.shader_create_from_spirv(device.shader_compile_spirv_from_source(source))
	var sampler := device.sampler_create(RDSamplerState.new())
	var buffer := device.storage_buffer_create(8, PackedFloat32Array(pixel).to_byte_array())
	var uniforms: Array[RDUniform] = [RDUniform.new(), RDUniform.new()]
	uniforms[0].uniform_type = RenderingDevice.UNIFORM_TYPE_SAMPLER_WITH_TEXTURE
	uniforms[0].add_id(sampler)
	uniforms[0].add_id(_texture)
	uniforms[1].uniform_type = RenderingDevice.UNIFORM_TYPE_STORAGE_BUFFER
	uniforms[1].binding = 1
	uniforms[1].add_id(buffer)
	var list := device.compute_list_begin()
	device.compute_list_bind_compute_pipeline(list, device.compute_pipeline_create(shader))
	device.compute_list_bind_uniform_set(list, device.uniform_set_create(uniforms, shader, 0), 0)
	device.compute_list_dispatch(list, 1, 1, 1)
	device.compute_list_end()
	var velocity := device.buffer_get_data(buffer).to_float32_array()
	for rid in [shader, sampler, buffer]:
		device.free_rid(rid)
	return Array(velocity)
