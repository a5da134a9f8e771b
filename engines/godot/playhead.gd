@tool
extends RefCounted
## A place in one clip, which is an entry of the manifest's "clips". It keeps the time at its last change, and works
## out the present from a clock, so that nothing has to step it.


## A crowd's own time, which stops when the crowd does.
class Clock:
	var now := 0.0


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


var clip: Dictionary:
	set(value):
		_change()
		clip = value
## Seconds. A value outside the clip is wrapped or clamped by the next frame.
var time: float:
	get:
		return _time if _since == _clock.now else _wrapped(_wrapped(_time) + (_clock.now - _since) * speed)
	set(value):
		_change()
		_time = value
var speed := 1.0:
	set(value):
		_change()
		speed = value
var loop := false:
	set(value):
		_change()
		loop = value

var _time := 0.0
var _since := 0.0
var _clock := Clock.new()
var _on_change: Callable


## Frame a, frame b and the share of b.
func cursor() -> Vector3:
	return _frames_at(time) + Vector3(clip.first_frame, clip.first_frame, 0.0)


func is_finished() -> bool:
	if loop:
		return false
	return time <= 0.0 if speed < 0.0 else time >= clip.duration


func sample(track: Dictionary, seconds: float) -> Transform3D:
	return placement(track, seconds).to_transform()


func placement(track: Dictionary, seconds: float) -> Placement:
	var at := _frames_at(seconds)
	return Placement.at(track, int(at.x)).mix(Placement.at(track, int(at.y)), at.z)


## Skips ahead of the clock. Returns the root motion on the way, in the space where it began.
func advance(seconds: float) -> Transform3D:
	var travel := _travel(seconds)
	time = _wrapped(_wrapped(time) + seconds * speed)
	return travel


func _follow(clock: Clock, on_change: Callable) -> void:
	_time = time
	_clock = clock
	_since = clock.now
	_on_change = on_change


func _change() -> void:
	_time = time
	_since = _clock.now
	if _on_change.is_valid():
		_on_change.call()


## By the clock; INF if it will not finish.
func _seconds_left() -> float:
	if loop or speed == 0.0:
		return 0.0 if is_finished() else INF
	return ((0.0 if speed < 0.0 else clip.duration) - _wrapped(time)) / speed


## The root motion of the coming seconds.
func _travel(seconds: float) -> Transform3D:
	if not clip.has("root_motion"):
		return Transform3D.IDENTITY
	var root: Dictionary = clip.root_motion
	var from := _wrapped(time)
	var to := from + seconds * speed
	var laps := _laps(to)
	var travel := sample(root, from).inverse()
	if laps != 0:
		var last := Placement.at(root, int(clip.frame_count) - 1).to_transform()
		var lap := last * Placement.at(root, 0).to_transform().inverse()
		for _i in absi(laps):
			travel *= lap if laps > 0 else lap.inverse()
	return travel * sample(root, _wrapped(to))


## The duration itself is the last frame, even in a loop.
func _laps(seconds: float) -> int:
	var duration: float = clip.duration
	return floori(seconds / duration) if loop and duration > 0.0 and seconds != duration else 0


func _wrapped(seconds: float) -> float:
	var duration: float = clip.duration
	return clampf(seconds - _laps(seconds) * duration, 0.0, duration)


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
