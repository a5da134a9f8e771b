@tool
extends RefCounted
## What all the nodes of this bake share: its meshes, materials and shaders, and the table that they read.

const Table := preload("__ID___table.gd")
const FrameStamp := preload("__ID___frame_stamp.gd")
const HAS_TANGENTS := __HAS_TANGENTS__
const TEXTURES: Array[String] = [
__TEXTURES__
]
## The shader's uniforms that are named as BaseMaterial3D's properties.
const COPIED: Array[String] = [
	"albedo_color",
	"albedo_texture",
	"metallic",
	"roughness",
	"roughness_texture",
	"normal_texture",
	"normal_scale",
	"ao_texture",
	"emission",
	"emission_texture",
	"emission_energy_multiplier",
	"alpha_scissor_threshold",
	"uv1_scale",
	"uv1_offset",
]
## In the order of BaseMaterial3D.TextureFilter.
const FILTERS: Array[String] = [
	"filter_nearest",
	"filter_linear",
	"filter_nearest_mipmap",
	"filter_linear_mipmap",
	"filter_nearest_mipmap_anisotropic",
	"filter_linear_mipmap_anisotropic",
]
const STEPS_PER_ROW := 1024

var manifest: Dictionary
## As the manifest's, but there is always one.
var variants: Array
## Of every clip.
var bounds: AABB
var table := Table.new()
var frame_stamp := FrameStamp.new()

var _folder: String = get_script().resource_path.get_base_dir()
var _steps: ImageTexture
var _travelling_clips := {}
var _shaders := {}
var _meshes := {}
## Those of the scene's own material, kept for the next node: an effect may have none between two explosions.
var _lasting_meshes: Array[ArrayMesh] = []


func _init(data: Dictionary) -> void:
	manifest = data
	variants = data.get("variants", [])
	if variants.is_empty():
		variants = [{"name": "", "mesh": data.mesh, "lods": data.get("lods", [])}]
	bounds = AABB(_vector(data.clips[0].bounds["min"]), Vector3.ZERO)
	for clip in data.clips:
		bounds = bounds.expand(_vector(clip.bounds["min"])).expand(_vector(clip.bounds["max"]))
		if _changes(clip.get("root_motion", {}), clip.frame_count):
			_travelling_clips[clip.first_frame] = true
	_steps = _step_texture()


## It lives as long as the manifest, and so as long as any scene of the bake is loaded.
static func of(json: JSON) -> RefCounted:
	if not json.has_meta(&"_bake") or not is_same(json.get_meta(&"_bake").manifest, json.data):
		json.set_meta(&"_bake", new(json.data))
	return json.get_meta(&"_bake")


func travels(clip: Dictionary) -> bool:
	return _travelling_clips.has(clip.first_frame)


## A shader that was copied from the first release's kit keeps no time, and must be given the frames to show.
func reads_cursors(base: ShaderMaterial) -> bool:
	return "meshkiln_cursors" in base.shader.code


## For each outfit, its levels of detail from the finest. Each surface gets the first there is of `override`, its
## entry in `own`, and a copy of `base`.
func meshes(base: ShaderMaterial, own: Dictionary, override: Material) -> Array:
	var unused := own.duplicate()
	var result := []
	for variant in variants:
		result.append([])
		for level in [variant] + variant.get("lods", []):
			var mesh := _shared([level.mesh, base.get_instance_id()], _load_mesh.bind(level.mesh, base))
			var materials: Array[Material] = []
			for surface in mesh.get_surface_count():
				var material_name := mesh.surface_get_material(surface).resource_name
				materials.append(override if override else own.get(material_name))
				unused.erase(material_name)
			if materials.count(null) < materials.size():
				var key := [level.mesh, base.get_instance_id(), materials.map(_id)]
				mesh = _shared(key, _restyled.bind(mesh, materials, base))
			result[-1].append(mesh)
	for material_name in unused:
		push_warning("The bake has no material called " + material_name)
	return result


func _id(material: Material) -> int:
	return material.get_instance_id() if material else 0


## A mesh is made once, and lasts while some node uses it.
func _shared(key: Array, make: Callable) -> ArrayMesh:
	var mesh: ArrayMesh = _meshes[key].get_ref() if _meshes.has(key) else null
	if mesh == null:
		for other in _meshes.keys():
			if _meshes[other].get_ref() == null:
				_meshes.erase(other)
		mesh = make.call()
		_meshes[key] = weakref(mesh)
	return mesh


func _restyled(mesh: ArrayMesh, materials: Array[Material], base: ShaderMaterial) -> ArrayMesh:
	var result: ArrayMesh = mesh.duplicate()
	for surface in materials.size():
		if materials[surface]:
			_bind(materials[surface], base)
			result.surface_set_material(surface, materials[surface])
	return result


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func _changes(track: Dictionary, frame_count: int) -> bool:
	for values: Array in track.values():
		var size := roundi(float(values.size()) / frame_count)
		if values.slice(size) != values.slice(0, -size):
			return true
	return false


## For each frame, the clip time at which it jumps to the next, or -1.
func _step_texture() -> ImageTexture:
	var frames := 0
	for clip in manifest.clips:
		frames = maxi(frames, clip.first_frame + clip.frame_count)
	var image := Image.create_empty(STEPS_PER_ROW, ceili(float(frames) / STEPS_PER_ROW), false, Image.FORMAT_RF)
	image.fill(Color(-1.0, 0.0, 0.0))
	for clip in manifest.clips:
		for step in clip.steps:
			var frame := int(clip.first_frame + step.frame)
			@warning_ignore("integer_division")
			image.set_pixel(frame % STEPS_PER_ROW, frame / STEPS_PER_ROW, Color(step.time, 0.0, 0.0))
	return ImageTexture.create_from_image(image)


func _load_mesh(file: String, base: ShaderMaterial) -> ArrayMesh:
	var model: Node = load(_folder.path_join(file)).instantiate()
	var found: Array = [model] if model is MeshInstance3D else model.find_children("*", "MeshInstance3D")
	var result: ArrayMesh = found[0].mesh.duplicate()
	model.free()
	result.custom_aabb = bounds
	for surface in result.get_surface_count():
		var source := result.surface_get_material(surface) as BaseMaterial3D
		result.surface_set_material(surface, _convert(source if source else StandardMaterial3D.new(), base))
	if base.resource_path:
		_lasting_meshes.append(result)
	return result


func _convert(source: BaseMaterial3D, base: ShaderMaterial) -> ShaderMaterial:
	var result := base.duplicate() as ShaderMaterial
	result.resource_name = source.resource_name
	result.shader = _shader_for(source, base.shader)
	for property in COPIED:
		result.set_shader_parameter(property, source.get(property))
	# The glTF importer may leave the colour black and add the texture to it.
	if source.emission_texture and source.emission_operator == BaseMaterial3D.EMISSION_OP_ADD:
		result.set_shader_parameter("emission", Color.WHITE)
	result.set_shader_parameter("tinted", _is_tinted(source.resource_name))
	if reads_cursors(base):
		result.set_shader_parameter("meshkiln_cursors", table.cursor_texture)
	_bind(result, base)
	return result


## The importer numbers the materials that have no name.
func _is_tinted(material: String) -> bool:
	if not manifest.has("tinted") or material in manifest.tinted:
		return true
	return "" in manifest.tinted and material.trim_prefix("material_").is_valid_int()


func _shader_for(source: BaseMaterial3D, base: Shader) -> Shader:
	var features := {
		"DOUBLE_SIDED": source.cull_mode == BaseMaterial3D.CULL_DISABLED,
		"UNLIT": source.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED,
		"NORMAL_MAP": HAS_TANGENTS and source.normal_enabled,
		"ALPHA": source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"CUT_OUT": source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
	}
	var repeat := "repeat_enable" if source.texture_repeat else "repeat_disable"
	var defines := "#define MESHKILN_SAMPLING %s, %s\n" % [FILTERS[source.texture_filter], repeat]
	for feature in features:
		if features[feature]:
			defines += "#define MESHKILN_%s\n" % feature
	if not _shaders.has(defines + base.code):
		# The copy has no path of its own for an include to start from.
		var folder := base.resource_path.get_base_dir() if base.resource_path else _folder
		var relative := RegEx.create_from_string('(#include\\s+")(?!\\w+://)')
		var shader := Shader.new()
		shader.code = defines + relative.sub(base.code, "${1}" + folder.path_join("").replace("$", "$$"), true)
		_shaders[defines + base.code] = shader
	return _shaders[defines + base.code]


## Through the server, so that the editor does not save these in a material of the user's.
func _bind(material: Material, base: ShaderMaterial) -> void:
	var textures := {
		"meshkiln_records": table.record_texture.get_rid(),
		"meshkiln_clocks": table.clock_texture.get_rid(),
		"meshkiln_steps": _steps.get_rid(),
		"meshkiln_frame_stamp": frame_stamp.texture,
	}
	for uniform in TEXTURES:
		if base.get_shader_parameter(uniform):
			textures[uniform] = base.get_shader_parameter(uniform).get_rid()
	while material:
		for uniform in textures:
			RenderingServer.material_set_param(material.get_rid(), uniform, textures[uniform])
		material = material.next_pass
