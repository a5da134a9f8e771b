@tool
extends Node3D
## The root of a scene that is opened in the editor. It prints what it finds, saves the scene and quits.


func _ready() -> void:
	if not "--report" in OS.get_cmdline_user_args():
		return
	var notes := {}
	var before: float = $Character.member.current.time
	await get_tree().create_timer(0.3).timeout
	$Crowd.count = 5
	await get_tree().process_frame
	await get_tree().process_frame
	notes.plays = $Character.member.current.time != before
	notes.position = $Character.position.length()
	notes.socket = $Character/Socket.position.length()
	notes.drawn = $Crowd.get_children().reduce(func(sum, batch): return sum + batch.multimesh.visible_instance_count, 0)
	for node in [$Crowd, $Character, $Character/Socket]:
		for property in node.get_property_list():
			if property.name in ["start_clip", "start_variant", "socket"]:
				notes["%s.%s" % [node.name, property.name]] = property.hint_string
	var scene := PackedScene.new()
	scene.pack(self)
	ResourceSaver.save(scene, "res://out/saved.tscn")
	print("notes ", JSON.stringify(notes))
	get_tree().quit()
