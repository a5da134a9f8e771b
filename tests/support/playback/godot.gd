extends SceneTree
## Drives the Godot kit's member, as playback_cases.py describes.

const Member := preload("res://walker/walker_member.gd")


func _initialize() -> void:
	var files := OS.get_cmdline_user_args()
	var manifest: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(files[0]))
	var member: Member
	var place: Transform3D
	for line in FileAccess.get_file_as_string(files[1]).split("\n"):
		var values := line.split_floats(" ").slice(1)
		match line.get_slice(" ", 0):
			"new":
				member = Member.new(manifest)
				place = Transform3D.IDENTITY
			"speed":
				member.current.speed = values[0]
			"play":
				member.play_index(int(values[0]), values[1])
			"loop":
				member.current.loop = values[0] > 0.0
			"time":
				member.current.time = values[0]
			"advance":
				place *= member.advance(values[0])
				_print_state(member, place)
	quit()


func _print_state(member: Member, place: Transform3D) -> void:
	var cursor := member.current.cursor()
	var other := member.fading.cursor() if member.fade > 0.0 else cursor
	var socket := member.socket("Hand")
	var words := ["state", member.current.time, _text(cursor), _text(other), member.fade, int(member.is_finished())]
	words += [place.origin, place.basis.z, socket.origin, socket.basis.z].map(_text)
	print(" ".join(words))


func _text(vector: Vector3) -> String:
	return "%.7f %.7f %.7f" % [vector.x, vector.y, vector.z]
