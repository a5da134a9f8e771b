extends "studio.gd"
## Uses all that the first release's kit offered, and nothing else: it runs on that kit too.


class Army:
	extends "res://walker/walker_crowd.gd"
	var seconds := 0.0

	func _ready() -> void:
		count = 3
		super()

	func _process(delta: float) -> void:
		super(delta)
		seconds += delta


func run() -> void:
	var crowd := add_crowd("walker", {"count": 4, "spacing": 2.0, "lod_tolerance": 0.01})
	notes.clips = crowd.members.map(func(each: RefCounted) -> String: return each.current.clip.name)
	notes.last_place = numbers(crowd.members[3].transform.origin)
	notes.variants = [crowd.find_variant(""), crowd.find_variant("ranger")]
	crowd.members.clear()

	var member = crowd.spawn(Transform3D(Basis.IDENTITY, Vector3(5.0, 0.0, 0.0)))
	member.play("Walk")
	member.current.speed = 1.5
	member.variant = 0
	await frames(60)
	notes.walked = numbers(member.transform.origin) + [member.current.time]
	member.transform.origin.x += 1.0
	member.play("Reach", 0.5)
	member.current.loop = false
	await frames(15)
	notes.fading = [member.fade, member.current.time, member.fading.time] + numbers(member.current.cursor())
	notes.hand = numbers((crowd.global_transform * member.socket("Hand")).origin)
	await frames(30)
	notes.finished = member.is_finished()

	var own = crowd.Member.new(crowd.manifest.data)
	own.play_index(3)
	crowd.members.append(own)
	crowd.members.erase(member)
	member.play("Wave")
	crowd.apply_root_motion = false
	await frames(6)
	notes.swapped = [member.current.time, own.current.time, own.transform.origin.z]
	notes.advanced = [own.advance(0.2).origin.z, own.current.time]

	paused = true
	await frames(6)
	paused = false
	crowd.set_process(false)
	await frames(6)
	notes.paused = own.current.time

	var army := Army.new()
	army.manifest = crowd.manifest
	army.material = crowd.material
	root.add_child(army)
	army.members.append(crowd.members.pop_back())
	Engine.time_scale = 0.5
	await frames(12)
	notes.army = [army.members.size(), own.current.time - army.seconds]
