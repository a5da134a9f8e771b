extends "studio.gd"
## The pictures that test_godot_drawing.py judges.

const DAY := 86400.0


func run() -> void:
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(40.0, 40.0)
	ground.mesh.material = StandardMaterial3D.new()
	ground.mesh.material.albedo_color = Color(0.3, 0.4, 0.3)
	root.add_child(ground)
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 12.0

	await _against_godot("character", "glb", Vector3(0.0, 0.5, 0.0), 2.2, [["Walk", 0.21], ["Wave", 0.77]])
	await _against_godot("swatches", "gltf", Vector3(0.0, 1.0, 0.0), 5.0, [["Turn", 0.37]])
	var forward := RenderingServer.get_current_rendering_method() == "forward_plus"
	if ResourceLoader.exists("res://sources/materials.glb") and not forward:
		await _against_godot("materials", "glb", Vector3(0.0, 1.5, 0.0), 7.5, [["Spin", 0.3]])

	camera.look_at_from_position(Vector3(0.0, 2.0, 5.0), Vector3(0.0, 0.7, 0.0))
	await shoot("empty")
	for step in [_time, _looks, _own_materials, _properties, _culling, _levels, _many, _outfits, _lamp]:
		await _with_walker(step)
	ground.hide()
	if forward:
		await _with_walker(_motion_vectors)
	ground.show()
	await _with_walker(_interpolation)


func _with_walker(step: Callable) -> void:
	var crowd := add_crowd("walker")
	hold(crowd.members[0], 0.1)
	await step.call(crowd, crowd.members[0])
	crowd.free()


func _source(model: String, extension: String) -> Node3D:
	return add("res://sources/%s.%s" % [model, extension])


func _against_godot(model: String, extension: String, target: Vector3, distance: float, moments: Array) -> void:
	camera.look_at_from_position(target + Vector3(0.0, 0.3, 1.0) * distance, target)
	await shoot(model + "_empty")
	var crowd := add_crowd(model)
	var source := _source(model, extension)
	source.transform = Transform3D(Basis(Vector3.UP, 0.4), Vector3(0.05, 0.0, 0.0))
	crowd.members[0].transform = source.transform
	for mesh: MeshInstance3D in source.find_children("*", "MeshInstance3D"):
		mesh.lod_bias = 1000.0
	var player: AnimationPlayer = source.get_node("AnimationPlayer")
	for moment in moments:
		crowd.members[0].play(moment[0])
		hold(crowd.members[0], moment[1])
		player.play(moment[0], 0.0, 0.0)
		player.seek(moment[1], true)
		for by_kit in [true, false]:
			crowd.visible = by_kit
			source.visible = not by_kit
			await shoot(moment[0] + ("" if by_kit else "_godot"))
	crowd.free()
	source.free()


## The shader's idea of the time after so long untouched, then the script's: a change sends that afresh.
func _after(crowd: Node3D, seconds: float, picture: String) -> void:
	crowd._process(seconds)
	await shoot(picture)
	notes[picture] = crowd.members[0].current.time
	crowd.members[0].tint = Color.WHITE
	await shoot(picture + "_sent")


func _time(crowd: Node3D, member: RefCounted) -> void:
	crowd.set_process(false)
	await shoot("still")
	member.current.speed = 1.3
	await _after(crowd, 0.2, "soon")
	await _after(crowd, 100.0 * DAY + 0.123, "days")
	member.current.speed = -0.7
	await _after(crowd, 3.0 * DAY + 0.4, "backwards")
	member.current.speed = 1.0
	member.play("Reach", 1.0)
	await _after(crowd, 0.4, "fading")
	await _after(crowd, 9.0 * DAY, "ended")
	for seconds in [0.515, 0.525]:
		member.play_index(2)
		await _after(crowd, seconds, "jump_%.3f" % seconds)
	for seconds in [0.1, 0.9]:
		hold(member, seconds)
		await shoot("jump_%.1f" % seconds)


func _looks(crowd: Node3D, member: RefCounted) -> void:
	notes.body = pixel_of(Vector3(0.0, 0.5, 0.0))
	notes.hand = pixel_of(member.socket("Hand").origin)
	member.tint = Color(1.0, 0.5, 0.0)
	await shoot("tinted")
	member.tint = Color.WHITE
	var team: ShaderMaterial = crowd.get_child(0).multimesh.mesh.surface_get_material(1)
	team.set_shader_parameter("albedo_color", Color(1.0, 0.5, 0.0))
	await shoot("painted")
	team.set_shader_parameter("albedo_color", Color.WHITE)
	for opacity in [0.5, 0.0]:
		member.opacity = opacity
		await shoot("opacity_%.1f" % opacity)


func _own_materials(crowd: Node3D, member: RefCounted) -> void:
	var own := ShaderMaterial.new()
	own.shader = load("res://own.gdshader")
	member.custom = Vector4(1.0, 0.0, 0.0, 1.0)
	crowd.materials["Team"] = own
	await shoot("own")
	own.set_shader_parameter("green", 1.0)
	member.custom = Vector4.ZERO
	crowd.material_override = own
	await shoot("override")
	crowd.material_override = null
	crowd.materials.clear()
	crowd.material = crowd.material.duplicate()
	crowd.material.shader = load("res://released.gdshader")
	await shoot("released_shader")


func _properties(crowd: Node3D, _member: RefCounted) -> void:
	var changes := {"cast_shadow": 0, "layers": 0, "visibility_range_begin": 6.0, "visibility_range_end": 5.0}
	for property in changes:
		var before = crowd.get(property)
		crowd.set(property, changes[property])
		await shoot(property)
		crowd.set(property, before)
	crowd.visibility_range_begin = 5.0
	crowd.visibility_range_end = 6.0
	await shoot("in_range")


func _triangles() -> int:
	return root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)


func _culling(crowd: Node3D, member: RefCounted) -> void:
	crowd.lod_tolerance = 0.0
	await shoot("one")
	notes.triangles_of_one = _triangles()
	for i in 200:
		hold(crowd.spawn(Transform3D(Basis.IDENTITY, Vector3(i - 100.0, 0.0, 40.0))), 0.0)
	await shoot("one_of_many")
	notes.triangles_with_many_behind = _triangles()
	crowd.members.resize(1)
	member.transform.origin = sun.basis.z * 10.0
	await shoot("shadow_from_outside")
	notes.triangles_from_outside = _triangles()


func _levels(crowd: Node3D, member: RefCounted) -> void:
	notes.levels = []
	crowd.lod_tolerance = crowd.manifest.data.lods[0].error / 30.0
	for distance in [20.0, 40.0]:
		member.transform.origin.z = -distance
		await shoot("far")
		notes.levels.append(_triangles())
	camera.position.z -= 20.0
	await shoot("far")
	notes.levels.append(_triangles())
	camera.position.z += 20.0


## Past the table's first page and first row of clocks, and after removals that move it within its batch.
func _many(crowd: Node3D, _member: RefCounted) -> void:
	crowd.members.clear()
	var others := range(40).map(func(_i: int) -> Node3D: return add_crowd("walker", {"count": 0}))
	var last: Node3D = others[-1]
	for i in 2100:
		last.spawn(Transform3D(Basis.IDENTITY, Vector3(i * 0.001, 0.0, 0.0 if i < 10 else 90.0)))
	hold(last.spawn(), 0.1)
	await frames(2)
	last.members = last.members.slice(2100)
	await shoot("last_of_many")
	for other: Node3D in others:
		other.free()


func _outfits(walker: Node3D, _member: RefCounted) -> void:
	walker.hide()
	var crowd := add_crowd("outfits", {"count": 2, "position": Vector3(-0.6, 0.6, 0.0)})
	await shoot("outfits")
	notes.outfits = crowd.members.map(func(each): return pixel_of(crowd.to_global(each.transform.origin)))
	crowd.free()


## Godot keeps a lamp's shadow map until it thinks that something has moved.
func _lamp(_crowd: Node3D, member: RefCounted) -> void:
	var lamp := SpotLight3D.new()
	lamp.shadow_enabled = true
	lamp.spot_range = 20.0
	lamp.light_energy = 4.0
	root.add_child(lamp)
	lamp.look_at_from_position(Vector3(0.5, 4.0, 2.0), Vector3.ZERO)
	member.play("Reach")
	member.current.speed = 20.0
	await shoot("lamp_before")
	await frames(4)
	await shoot("lamp")
	lamp.spot_range += 0.001
	await shoot("lamp_afresh")
	lamp.free()


## A member and its crowd move in physics ticks beside Godot's own node, just as another member is removed. This
## leaves the frames' lengths uneven for a while.
func _interpolation(crowd: Node3D, member: RefCounted) -> void:
	physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	var source := _source("walker", "gltf")
	var player: AnimationPlayer = source.get_node("AnimationPlayer")
	player.play("Wave", 0.0, 0.0)
	player.seek(0.1, true)
	var mover: RefCounted = crowd.spawn()
	hold(mover, 0.1)
	member.transform.origin.x = -2.0
	for by_kit in [true, false]:
		crowd.visible = by_kit
		source.visible = not by_kit
		for x in [0.0, 0.0, -1.0]:
			await physics_frame
			mover.transform.origin.x = x
			crowd.position.y = -x
			source.position = Vector3(x, -x, 0.0)
		await frames(2)
		crowd.members.erase(member)
		await shoot("sliding" if by_kit else "sliding_godot")
	source.free()
	physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func _motion_vectors(crowd: Node3D, member: RefCounted) -> void:
	var source := _source("walker", "gltf")
	var player: AnimationPlayer = source.get_node("AnimationPlayer")
	var reader := preload("velocity_reader.gd").new()
	camera.compositor = Compositor.new()
	camera.compositor.compositor_effects = [reader]
	for by in ["kit", "taa", "godot", "paused"]:
		root.use_taa = by == "taa"
		crowd.force_motion_vectors = by != "taa"
		crowd.visible = by != "godot"
		source.visible = by == "godot"
		await process_frame
		member.current.speed = 1.0
		member.play("Reach")
		player.stop()
		player.play("Reach")
		await frames(3)
		crowd.set_process(by != "paused")
		await RenderingServer.frame_post_draw
		notes["motion_" + by] = reader.velocity_at(pixel_of(member.socket("Hand").origin))
	camera.compositor = null
	source.free()
