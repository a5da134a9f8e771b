@tool
extends "__ID___player.gd"
## Many characters, which are members of this node and not nodes themselves.

## How many characters to set out in a square. Those from spawn() are not counted, and stay where they are.
@export_range(0, 10000, 1, "or_greater") var count := 1:
	set(value):
		count = value
		if is_node_ready():
			_set_out()
## Between them, in widths of the character.
@export var spacing := 1.2:
	set(value):
		spacing = value
		if is_node_ready():
			_set_out()

var _square: Array[Member] = []


func _ready() -> void:
	_set_out()
	_stage.flush()


func spawn(at := Transform3D.IDENTITY) -> Member:
	return _add_member(at)


func _set_out() -> void:
	var size: Vector3 = _open_stage().bake.bounds.size
	var present := {}
	for member in members:
		present[member] = true
	_square = _square.filter(func(member: Member) -> bool: return present.has(member))
	while _square.size() > maxi(count, 0):
		present.erase(_square.pop_back())
	members.assign(present.keys())

	var kept := _square.size()
	var side := ceili(sqrt(maxi(count, 0)))
	for i in count:
		var place := Vector3(i % side, 0.0, floorf(float(i) / side)) * spacing * maxf(size.x, size.z)
		if i < kept:
			_square[i].transform.origin = place
			_square[i].reset_physics_interpolation()
		else:
			_square.append(spawn(Transform3D(Basis.IDENTITY, place)))
	_start(_square.slice(kept), kept)


func _restart() -> void:
	if not _square.is_empty():
		_start(_square)
