@tool
extends "__ID___player.gd"
## One character, as a node. Root motion moves the node.

@export var speed := 1.0:
	get:
		return members[0].current.speed if members else speed
	set(value):
		speed = value
		if members:
			member.current.speed = value
@export_color_no_alpha var tint := Color.WHITE:
	get:
		return members[0].tint if members else tint
	set(value):
		tint = value
		if members:
			member.tint = value
@export_range(0.0, 1.0) var opacity := 1.0:
	get:
		return members[0].opacity if members else opacity
	set(value):
		opacity = value
		if members:
			member.opacity = value
@export var custom := Vector4.ZERO:
	get:
		return members[0].custom if members else custom
	set(value):
		custom = value
		if members:
			member.custom = value

## For the rest: its time, looping, outfit and sockets.
var member: Member:
	get:
		if members.is_empty():
			_make_member()
		return members[0]


func _ready() -> void:
	if members.is_empty():
		_make_member()
	_stage.flush()


func _process(delta: float) -> void:
	super(delta)
	if member.transform != Transform3D.IDENTITY:
		transform *= member.transform
		member.transform = Transform3D.IDENTITY
		reset_physics_interpolation()  # root motion is already that of this very frame


func play(clip_name: String, fade_seconds := 0.0) -> void:
	member.play(clip_name, fade_seconds)


func _make_member() -> void:
	var wanted := {"speed": speed, "tint": tint, "opacity": opacity, "custom": custom}
	_add_member(Transform3D.IDENTITY)
	for property in wanted:
		set(property, wanted[property])
	_restart()


func _restart() -> void:
	if members:
		_start(members)
