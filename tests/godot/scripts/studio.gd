extends SceneTree
## A camera and a sun. A script overrides run(), and leaves pictures and notes for pytest to judge.

var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
var notes := {}

var _out: String = OS.get_cmdline_user_args()[0]


func _initialize() -> void:
	await process_frame
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.1, 0.1, 0.2)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)
	camera.fov = 40.0
	sun.rotation_degrees = Vector3(-45.0, -30.0, 0.0)
	sun.light_energy = 0.5
	root.add_child(camera)
	root.add_child(sun)
	await run()
	FileAccess.open(_out.path_join("notes.json"), FileAccess.WRITE).store_string(JSON.stringify(notes, " ", true, true))
	quit()


func run() -> void:
	pass


func add(path: String, properties := {}) -> Node3D:
	var node: Node3D = load(path).instantiate()
	for property in properties:
		node.set(property, properties[property])
	root.add_child(node)
	return node


func add_crowd(bake: String, properties := {}) -> Node3D:
	return add("res://%s/%s.tscn" % [bake, bake], properties)


func hold(member: RefCounted, time: float) -> void:
	member.current.speed = 0.0
	member.current.time = time


func frames(count: int) -> void:
	for _i in count:
		await process_frame


func shoot(picture: String) -> void:
	await process_frame
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(_out.path_join(picture + ".png"))


func pixel_of(point: Vector3) -> Array:
	var pixel := camera.unproject_position(point)
	return [int(pixel.x), int(pixel.y)]


func numbers(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]
