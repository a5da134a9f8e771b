@tool
extends RefCounted
## One character: where it is, how it looks, its clip, and the clip that it is fading from. Names that start with
## an underscore are shared with the kit's other scripts, and are not for games.

## A clip that plays once has reached its end.
signal finished

const Playhead := preload("__ID___playhead.gd")
const Placement := Playhead.Placement
## What the stage has yet to send to the GPU. With any of them, the member is on its list.
enum { PLACE = 1, RECORD = 2, LISTED = 4 }

## In the crowd's own space.
var transform := Transform3D.IDENTITY:
	set(value):
		if _stage and _stage.interpolates:
			_start_sliding()
		transform = value
		_touch(PLACE)
## An outfit, by its place in the manifest.
var variant := 0:
	set(value):
		variant = value
		_touch(PLACE)
## Multiplies the colour of the materials that the bake tints. Its own alpha is not used.
var tint := Color.WHITE:
	set(value):
		tint = value
		_touch()
## Fades the whole character. Opaque materials are dithered.
var opacity := 1.0:
	set(value):
		opacity = value
		_touch()
## For a shader of your own.
var custom := Vector4.ZERO:
	set(value):
		custom = value
		_touch()
## Set its time, speed and loop at will.
var current: Playhead:
	set(value):
		current = value
		current._follow(_clock, _touch)
		_touch()
var fading: Playhead:
	set(value):
		fading = value
		fading._follow(_clock, _touch)
		_touch()
## The share of the clip that is fading out.
var fade: float:
	get:
		return _fade_after(0.0)
	set(value):
		_fade = value
		_fade_since = _clock.now
		_touch()

var _manifest: Dictionary
var _clock := Playhead.Clock.new()
var _fade := 0.0
var _fade_since := 0.0
var _fade_per_second := 0.0

var _stage: RefCounted
var _changes := 0
var _roll_call := 0
var _record := 0
var _batch: RefCounted
var _instance := 0
var _drawn := Transform3D.IDENTITY
var _alarm := -1
var _has_announced := false

# With physics interpolation: the last tick that moved it, and from where.
var _tick := -1
var _slides := false
var _slides_from := Transform3D.IDENTITY


func _init(manifest: Dictionary) -> void:
	_manifest = manifest
	current = _playhead(0, 1.0)
	fading = current


## Starts a clip. It loops if the bake says so; set current.loop afterwards to differ.
func play(clip_name: String, fade_seconds := 0.0) -> void:
	for index in _manifest.clips.size():
		if _manifest.clips[index].name == clip_name:
			play_index(index, fade_seconds)
			return
	push_error("The bake has no clip called " + clip_name)


func play_index(index: int, fade_seconds := 0.0) -> void:
	# The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
	if fade <= 0.5:
		fading = current
	fade = 1.0 if fade_seconds > 0.0 else 0.0
	_fade_per_second = 1.0 / maxf(fade_seconds, 1e-6)
	current = _playhead(index, current.speed)
	_has_announced = false


func is_finished() -> bool:
	return current.is_finished()


## Where a socket is drawn, in the crowd's own space.
func socket(socket_name: String) -> Transform3D:
	var index: int = _manifest.get("sockets", []).find(socket_name)
	if index < 0:
		push_error("The bake has no socket called " + socket_name)
		return transform
	var at := current.placement(current.clip.sockets[index], current.time)
	if fade > 0.0:
		at.mix(fading.placement(fading.clip.sockets[index], fading.time), fade)
	return _interpolated() * at.to_transform()


## Skips ahead of the crowd's clock. Returns the root motion, in the character's own space.
func advance(seconds: float) -> Transform3D:
	var travel := current.advance(seconds)
	if fade > 0.0:
		fade = _fade_after(seconds)
		travel = _mixed(travel, fading.advance(seconds), fade)
	return travel


## Call it after a teleport, as for a node.
func reset_physics_interpolation() -> void:
	_tick = Engine.get_physics_frames()
	_slides = false


func _playhead(index: int, speed: float) -> Playhead:
	var playhead := Playhead.new()
	playhead.clip = _manifest.clips[index]
	playhead.loop = playhead.clip.loop
	playhead.speed = speed
	playhead.time = playhead.clip.duration if speed < 0.0 else 0.0
	return playhead


func _touch(change: int = RECORD) -> void:
	if _changes == 0 and _stage:
		_stage.note(self)
	_changes |= change


func _join(stage: RefCounted, clock: Playhead.Clock) -> void:
	_fade = fade
	_stage = stage
	_clock = clock
	_fade_since = clock.now
	current._follow(clock, _touch)
	fading._follow(clock, _touch)
	reset_physics_interpolation()
	_changes = 0
	_touch(PLACE | RECORD)


func _fade_after(seconds: float) -> float:
	return clampf(_fade - (_clock.now - _fade_since + seconds) * _fade_per_second, 0.0, 1.0)


func _mixed(travel: Transform3D, other: Transform3D, share: float) -> Transform3D:
	return Placement.of_rigid(travel).mix(Placement.of_rigid(other), share).to_transform()


## Applies the root motion of the seconds that the clock is about to pass.
func _walk(seconds: float) -> void:
	var travel := current._travel(seconds)
	if fade > 0.0:
		travel = _mixed(travel, fading._travel(seconds), _fade_after(seconds))
	var slides := _slides
	transform *= travel
	_slides_from *= travel
	_slides = slides


func _start_sliding() -> void:
	if not Engine.is_in_physics_frame():
		_slides = false
	elif _tick != Engine.get_physics_frames():
		_tick = Engine.get_physics_frames()
		# A basis with no volume cannot be taken apart.
		_slides = transform.basis.determinant() != 0.0
		_slides_from = transform


func _is_sliding() -> bool:
	return _slides and _tick == Engine.get_physics_frames() and transform.basis.determinant() != 0.0


func _interpolated() -> Transform3D:
	if _is_sliding() and not Engine.is_in_physics_frame():
		return _slides_from.interpolate_with(transform, Engine.get_physics_interpolation_fraction())
	return transform
