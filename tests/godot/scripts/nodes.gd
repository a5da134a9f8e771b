extends "studio.gd"
## The notes that test_godot_scripts.py judges.


## Runs before the crowd in the tree's order, as the README's script does.
class Knight:
	extends Node3D
	var hand: Vector3

	func _process(_delta: float) -> void:
		hand = get_child(0).members[0].socket("Hand").origin


func run() -> void:
	for step in [_count, _events, _character, _sockets, _idleness, _cells, _sharing]:
		await step.call()
		for child in root.get_children().slice(2):
			child.free()


func _clips(crowd: Node3D) -> Array:
	return crowd.members.map(func(member: RefCounted) -> String: return member.current.clip.name)


func _count() -> void:
	var crowd: Node3D = load("res://outfits/outfits.tscn").instantiate()
	notes.variant_before_ready = crowd.find_variant("green")
	crowd.start_variant = "green"
	root.add_child(crowd)
	notes.start_variant = crowd.members[0].variant
	crowd = add_crowd("walker")
	crowd.spawn().play("Walk")
	crowd.count = 3
	notes.more = _clips(crowd)
	crowd.count = 2
	crowd.start_clip = "Jump  cut  1"
	notes.fewer = _clips(crowd)


func _events() -> void:
	var crowd := add_crowd("walker", {"count": 0})
	var started := Engine.get_process_frames()
	var names := {}
	notes.ends = []
	crowd.finished.connect(func(member): notes.ends.append([names[member], Engine.get_process_frames() - started]))
	for label in ["plain", "slowed", "backwards", "erased", "looping", "again"]:
		var member: RefCounted = crowd.spawn()
		names[member] = label
		member.current.speed = -1.9 if label == "backwards" else 1.9
		member.play("Reach")
		member.current.loop = label == "looping"
	var all: Array = crowd.members.duplicate()
	all[5].finished.connect(all[5].play.bind("Reach"), CONNECT_ONE_SHOT)
	await frames(10)
	all[1].current.speed = 1.0
	crowd.members.erase(all[3])
	await frames(40)
	all[0].tint = Color.RED
	await frames(60)

	var effect := add("res://walker/walker_character.tscn", {"start_clip": "Reach", "speed": 10.0})
	effect.finished.connect(effect.queue_free.unbind(1))
	await frames(10)
	notes.freed_at_its_end = not is_instance_valid(effect)


func _character() -> void:
	var character := add("res://walker/walker_character.tscn", {"start_clip": "Walk", "speed": 2.0, "tint": Color.RED})
	character.rotation.y = PI / 2.0
	await frames(45)
	notes.character = numbers(character.position) + [character.member.tint.g, character.members.size()]
	character.play("Wave")
	var twin := character.duplicate()
	root.add_child(twin)
	root.remove_child(character)
	await frames(6)
	root.add_child(character)
	await frames(6)
	notes.twin = [twin.get_child_count(), twin.tint.g, character.member.current.time]


func _sockets() -> void:
	var knight := Knight.new()
	var crowd: Node3D = load("res://walker/walker.tscn").instantiate()
	var socket: Node3D = load("res://walker/walker_socket.gd").new()
	socket.socket = "Hand"
	crowd.start_clip = "Reach"
	crowd.add_child(socket)
	knight.add_child(crowd)
	root.add_child(knight)
	await frames(30)
	notes.hands = [numbers(knight.hand), numbers(socket.position)]
	socket.member = crowd.spawn(Transform3D(Basis.IDENTITY, Vector3(0.0, 0.0, 7.0)))
	crowd.posed.connect(func() -> void: socket.member.opacity = 0.5)  # must not loop
	await frames(1)
	notes.other_hand = socket.position.z


func _idleness() -> void:
	var crowd := add_crowd("walker", {"count": 100, "start_clip": "Wave"})
	await frames(2)
	var table: RefCounted = crowd._stage.bake.table
	var before: PackedByteArray = table._pages[0].get_data()
	await frames(10)
	notes.records_stay = table._pages[0].get_data() == before
	crowd.members[7].opacity = 0.5
	await frames(1)
	notes.records_follow = table._pages[0].get_data() != before


func _cells() -> void:
	var crowd := add_crowd("walker", {"count": 900, "spacing": 50.0, "start_clip": "Wave"})
	notes.cells = []
	for spacing in [50.0, 1.0, 0.0]:
		crowd.spacing = spacing
		await frames(1)
		var counts := crowd.get_children().map(func(batch): return batch.multimesh.visible_instance_count)
		notes.cells.append([counts.size(), counts.reduce(func(a, b): return a + b)])


func _sharing() -> void:
	var nodes := [add_crowd("walker"), add_crowd("walker"), add("res://walker/walker_character.tscn")]
	notes.meshes = nodes.map(func(node: Node3D) -> String: return str(node.get_child(0).multimesh.mesh))
