extends "studio.gd"
## Draws each shot of out/RENDERER.json by the kit, and from the CPU decoder's corners with Godot's own materials.


func run() -> void:
	await shoot("empty")
	var plans := "res://out/%s.json" % RenderingServer.get_current_rendering_method()
	for bake in JSON.parse_string(FileAccess.get_file_as_string(plans)):
		camera.look_at_from_position(_vector(bake.eye), _vector(bake.target))
		var crowd := add_crowd(bake.name)
		var model := add("res://%s/%s.glb" % [bake.name, bake.name])
		var still: MeshInstance3D = model.find_children("*", "MeshInstance3D")[0]
		var imported := still.mesh
		crowd.members[0].transform = Transform3D(Basis(Vector3.UP, bake.turn))
		model.rotation.y = bake.turn
		for shot in bake.shots:
			hold(crowd.members[0], shot.time)
			still.mesh = _decoded(imported, FileAccess.get_file_as_bytes(shot.corners).to_float32_array())
			for by_kit in [true, false]:
				crowd.visible = by_kit
				model.visible = not by_kit
				await shoot(shot.name + ("" if by_kit else "_decoded"))
		crowd.free()
		model.free()


func _decoded(imported: Mesh, corners: PackedFloat32Array) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	var first := 0
	var in_srgb := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	for surface in imported.get_surface_count():
		var tool := SurfaceTool.new()
		tool.begin(Mesh.PRIMITIVE_TRIANGLES)
		var count: int = imported.surface_get_array_index_len(surface)
		for i in count:
			var at: int = 12 * (first + i + [0, 1, -1][i % 3])  # Godot winds clockwise
			var values := Array(corners.slice(at, at + 12))
			tool.set_normal(_vector(values.slice(3)))
			var color := Color(values[6], values[7], values[8], values[9])
			tool.set_color(color.linear_to_srgb() if in_srgb else color)
			tool.set_uv(Vector2(values[10], values[11]))
			tool.add_vertex(_vector(values))
		first += count
		tool.set_material(imported.surface_get_material(surface))
		tool.commit(mesh)
	return mesh


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
