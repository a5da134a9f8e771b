extends SceneTree
## Prints the milliseconds of CPU that a whole frame takes with no renderer, for 10,000 characters.
## The project has the kits in res://current and res://released, and their model as res://model.glb.

const COUNT := 10000
const MILLISECONDS := 500.0

var _camera := Camera3D.new()


func _initialize() -> void:
	await process_frame
	root.add_child(_camera)
	var times := {}
	for kit in ["current", "released"]:
		var crowd: Node3D = load("res://%s/%s.tscn" % [kit, kit]).instantiate()
		crowd.count = COUNT
		root.add_child(crowd)
		times[kit] = await _frame_time(func() -> void: pass)
		times[kit + "_flying"] = await _frame_time(func() -> void: _camera.position.x += 0.1)
		times[kit + "_moved"] = await _frame_time(_move.bind(crowd))
		crowd.free()

	var model: PackedScene = load("res://model.glb")
	for _i in COUNT:
		var character := model.instantiate()
		root.add_child(character)
		var player: AnimationPlayer = character.get_node("AnimationPlayer")
		player.play(player.get_animation_list()[0])
	times.skinned = await _frame_time(func() -> void: pass)
	print(JSON.stringify(times))
	quit()


func _move(crowd: Node3D) -> void:
	for member in crowd.members:
		member.transform.origin.x += 0.01


func _frame_time(work: Callable) -> float:
	await process_frame
	var start := _cpu_time()
	var frames := 0
	while _cpu_time() < start + MILLISECONDS:
		work.call()
		await process_frame
		frames += 1
	return (_cpu_time() - start) / frames


## Of the main thread.
func _cpu_time() -> float:
	return FileAccess.open("/proc/self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0).to_float() / 1e6
