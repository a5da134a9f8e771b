@tool
extends Node3D
## Follows a socket, and so carries its children. Make it a child of the character or of the crowd.

const Player := preload("__ID___player.gd")

@export var socket := ""
## In a crowd: whom to follow, by place in `members`.
@export var member_index := 0

## Stands in for member_index once it is set.
var member: Player.Member


func _notification(what: int) -> void:
	var player := get_parent() as Player
	if what == NOTIFICATION_ENTER_TREE and player:
		physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		player.posed.connect(_follow)
	elif what == NOTIFICATION_EXIT_TREE and player:
		player.posed.disconnect(_follow)


func _validate_property(property: Dictionary) -> void:
	var player := get_parent() as Player
	if property.name == "socket" and player:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(_names().map(player._label))
	elif property.name == "transform":
		property.usage &= ~PROPERTY_USAGE_STORAGE


func _get_configuration_warnings() -> PackedStringArray:
	if not get_parent() is Player:
		return ["Make this a child of this bake's character or crowd."]
	return ["The bake has no sockets: bake it with --socket BONE."] if _names().is_empty() else []


func _names() -> Array:
	return get_parent().manifest.data.get("sockets", [])


func _follow() -> void:
	var player: Player = get_parent()
	var names := _names()
	var index := names.find(socket) if socket in names else names.map(player._label).find(socket)
	if index < 0:
		return
	if member:
		transform = member.socket(names[index])
	elif member_index < player.members.size():
		transform = player.members[member_index].socket(names[index])
