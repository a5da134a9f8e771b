extends RefCounted
## One character of a crowd: where it is, its clip, and the clip that it is fading from.


## Scales, rotates, then translates. A Transform3D would not do for mixing: it turns by slerp, unlike the
## shader, and cannot be taken apart where a scale is zero.
class Placement:
	var position := Vector3.ZERO
	var rotation := Quaternion.IDENTITY
	var scale := Vector3.ONE

	static func at(track: Dictionary, frame: int) -> Placement:
		var key := Placement.new()
		key.position = _vector(track.translation, frame)
		if track.has("rotation"):
			var r: Array = track.rotation.slice(4 * frame, 4 * frame + 4)
			key.rotation = Quaternion(r[0], r[1], r[2], r[3]).normalized()
		if track.has("scale"):
			key.scale = _vector(track.scale, frame)
		return key

	static func of_rigid(rigid: Transform3D) -> Placement:
		var result := Placement.new()
		result.position = rigid.origin
		result.rotation = rigid.basis.get_rotation_quaternion()
		return result

	static func _vector(values: Array, index: int) -> Vector3:
		return Vector3(values[3 * index], values[3 * index + 1], values[3 * index + 2])

	func mix(other: Placement, share: float) -> Placement:
		var towards := -share if rotation.dot(other.rotation) < 0.0 else share
		position = position.lerp(other.position, share)
		rotation = (rotation * (1.0 - share) + other.rotation * towards).normalized()
		scale = scale.lerp(other.scale, share)
		return self

	func to_transform() -> Transform3D:
		return Transform3D(Basis(rotation) * Basis.from_scale(scale), position)


## A place in one clip, which is an entry of the manifest's "clips".
class Playhead:
	var clip: Dictionary
	var time := 0.0
	var speed := 1.0
	var loop := false

	## Frame a, frame b and the share of b, as the shader takes them.
	func cursor() -> Vector3:
		return _frames_at(time) + Vector3(clip.first_frame, clip.first_frame, 0.0)

	func sample(track: Dictionary, seconds: float) -> Transform3D:
		return placement(track, seconds).to_transform()

	func placement(track: Dictionary, seconds: float) -> Placement:
		var at := _frames_at(seconds)
		return Placement.at(track, int(at.x)).mix(Placement.at(track, int(at.y)), at.z)

	## Returns the root motion on the way, in the space where it began.
	func advance(seconds: float) -> Transform3D:
		if time < 0.0 or time > clip.duration:
			_seek(time)  # a script has set it outside the clip, which is no travel
		var before := time
		var laps := _seek(before + seconds * speed)
		if not clip.has("root_motion"):
			return Transform3D.IDENTITY

		var root: Dictionary = clip.root_motion
		var travel := sample(root, before).inverse()
		if laps != 0:
			var last := Placement.at(root, int(clip.frame_count) - 1).to_transform()
			var lap := last * Placement.at(root, 0).to_transform().inverse()
			for _i in absi(laps):
				travel *= lap if laps > 0 else lap.inverse()
		return travel * sample(root, time)

	## Returns how many times the time wrapped. The duration itself is the last frame, even in a loop.
	func _seek(seconds: float) -> int:
		var duration: float = clip.duration
		var laps := floori(seconds / duration) if loop and duration > 0.0 and seconds != duration else 0
		time = clampf(seconds - laps * duration, 0.0, duration)
		return laps

	func _frames_at(seconds: float) -> Vector3:
		var duration: float = clip.duration
		var last := int(clip.frame_count) - 1
		var x := clampf(seconds / duration, 0.0, 1.0) * last if duration > 0.0 else 0.0
		var frame := mini(int(x), maxi(last - 1, 0))
		var blend := x - frame
		for step in clip.steps:
			if int(step.frame) == frame:
				blend = 0.0 if seconds < step.time else 1.0
		return Vector3(frame, mini(frame + 1, last), blend)


## In the crowd's own space.
var transform := Transform3D.IDENTITY
## An outfit, by its place in the manifest.
var variant := 0
## Set its time, speed and loop at will.
var current := Playhead.new()
var fading: Playhead = current
## The share of the clip that is fading out.
var fade := 0.0

var _fade_seconds := 0.0
var _manifest: Dictionary


func _init(manifest: Dictionary) -> void:
	_manifest = manifest
	play_index(0)


## Starts a clip. It loops if the bake says so; set current.loop afterwards to differ.
func play(clip_name: String, fade_seconds := 0.0) -> void:
	for index in _manifest.clips.size():
		if _manifest.clips[index].name == clip_name:
			play_index(index, fade_seconds)
			return
	push_error("The bake has no clip called " + clip_name)


func play_index(index: int, fade_seconds := 0.0) -> void:
	var speed := current.speed
	# The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
	if fade <= 0.5:
		fading = current
	fade = 1.0 if fade_seconds > 0.0 else 0.0
	_fade_seconds = fade_seconds
	current = Playhead.new()
	current.clip = _manifest.clips[index]
	current.loop = current.clip.loop
	current.speed = speed
	current.time = current.clip.duration if current.speed < 0.0 else 0.0


func is_finished() -> bool:
	if current.loop:
		return false
	return current.time <= 0.0 if current.speed < 0.0 else current.time >= current.clip.duration


## Where a socket is, in the crowd's own space.
func socket(socket_name: String) -> Transform3D:
	var index: int = _manifest.get("sockets", []).find(socket_name)
	if index < 0:
		push_error("The bake has no socket called " + socket_name)
		return transform
	var at := current.placement(current.clip.sockets[index], current.time)
	if fade > 0.0:
		at.mix(fading.placement(fading.clip.sockets[index], fading.time), fade)
	return transform * at.to_transform()


## The crowd calls this once a frame. Returns the root motion, in the character's own space.
func advance(seconds: float) -> Transform3D:
	var travel := current.advance(seconds)
	if fade > 0.0:
		fade = clampf(fade - seconds / _fade_seconds, 0.0, 1.0)
		var other := Placement.of_rigid(fading.advance(seconds))
		travel = Placement.of_rigid(travel).mix(other, fade).to_transform()
	return travel
