@tool
extends RefCounted
## The textures from which __ID__.gdshaderinc reads a record for each member and a clock for each node. Instance
## data only says where they are, because the Compatibility renderer rounds it to half precision.

const Member := preload("__ID___member.gd")
const PER_ROW := 32
## A change to a member uploads only its page.
const PER_PAGE := PER_ROW * PER_ROW
const RECORD_TEXELS := 7
const CLOCK_TEXELS := 2
## A float counts whole seconds up to here, which is 194 days.
const WRAP_SECONDS := 16777216.0


## Hands out whole numbers, and takes them back.
class Numbers:
	var count := 0
	var _free: Array[int] = []

	func take() -> int:
		if _free.is_empty():
			count += 1
			return count - 1
		return _free.pop_back()

	func give_back(number: int) -> void:
		_free.append(number)


var record_texture := Texture2DArray.new()
var clock_texture := ImageTexture.new()
var cursor_texture := ImageTexture.new()
var records := Numbers.new()
var clocks := Numbers.new()

var _pages: Array[Image] = []
var _changed_pages := {}
var _clock_image := Image.create_empty(PER_ROW * CLOCK_TEXELS, 1, false, Image.FORMAT_RGBAF)
var _cursor_image: Image
var _is_queued := false


func _init() -> void:
	_grow()
	_upload()


@warning_ignore_start("integer_division")
func instance_data(record: int, clock: int) -> Color:
	return Color(record % PER_PAGE, record / PER_PAGE, clock % PER_ROW, clock / PER_ROW)


func write_record(member: Member, now: float) -> void:
	var page := member._record / PER_PAGE
	while page >= _pages.size():
		_grow()
	var image := _pages[page]
	var x := member._record % PER_ROW * RECORD_TEXELS
	var y := member._record % PER_PAGE / PER_ROW
	var fade := member.fade
	var custom := member.custom
	image.set_pixel(x, y, _moment(now, fade, member._fade_per_second))
	image.set_pixel(x + 1, y, Color(member.tint, member.opacity))
	image.set_pixel(x + 2, y, Color(custom.x, custom.y, custom.z, custom.w))
	_write_playhead(image, x + 3, y, member.current)
	if fade > 0.0:
		_write_playhead(image, x + 5, y, member.fading)
	_changed_pages[page] = true


## `step` is how far back the pose for motion vectors lies. Records that were written go up with the clock.
func write_clock(clock: int, now: float, step: float, visibility_range: Vector2) -> void:
	var x := clock % PER_ROW * CLOCK_TEXELS
	var y := clock / PER_ROW
	if y >= _clock_image.get_height():
		_clock_image.crop(_clock_image.get_width(), 2 * y)
	_clock_image.set_pixel(x, y, _moment(now, step, 0.0))
	_clock_image.set_pixel(x + 1, y, Color(visibility_range.x, visibility_range.y, 0.0, 0.0))
	if not _is_queued:
		_is_queued = true
		_upload.call_deferred()


## For a shader that keeps no time: two texels a member, and a row a page.
func write_cursors(members: Array[Member]) -> void:
	if _cursor_image == null or _cursor_image.get_height() != _pages.size():
		_cursor_image = Image.create_empty(2 * PER_PAGE, _pages.size(), false, Image.FORMAT_RGBAF)
		cursor_texture.set_image(_cursor_image)
	for member in members:
		var at := Vector2i(member._record % PER_PAGE * 2, member._record / PER_PAGE)
		var cursor := member.current.cursor()
		var other := member.fading.cursor() if member.fade > 0.0 else cursor
		_cursor_image.set_pixelv(at, Color(cursor.x, cursor.y, cursor.z, member.fade))
		_cursor_image.set_pixelv(at + Vector2i.RIGHT, Color(other.x, other.y, other.z, 0.0))
	cursor_texture.update(_cursor_image)


func _moment(now: float, third: float, fourth: float) -> Color:
	return Color(fmod(floorf(now), WRAP_SECONDS), now - floorf(now), third, fourth)


## A loop also says what part of a lap 1, 256 and 65,536 seconds add, so that the shader needs no large product.
func _write_playhead(image: Image, x: int, y: int, playhead: Member.Playhead) -> void:
	var clip := playhead.clip
	var duration: float = clip.duration
	var laps := Color(-1.0, 0.0, 0.0, playhead.speed)
	if playhead.loop and duration > 0.0:
		for digit in 3:
			laps[digit] = fposmod(playhead.speed / duration * (1 << 8 * digit), 1.0)
	image.set_pixel(x, y, Color(clip.first_frame, clip.frame_count, duration, playhead._wrapped(playhead.time)))
	image.set_pixel(x + 1, y, laps)


func _grow() -> void:
	for _i in maxi(_pages.size(), 1):
		_pages.append(Image.create_empty(PER_ROW * RECORD_TEXELS, PER_ROW, false, Image.FORMAT_RGBAF))


func _upload() -> void:
	_is_queued = false
	if record_texture.get_layers() != _pages.size():
		record_texture.create_from_images(_pages)
	else:
		for page in _changed_pages:
			record_texture.update_layer(_pages[page], page)
	_changed_pages.clear()
	if clock_texture.get_height() != _clock_image.get_height():
		clock_texture.set_image(_clock_image)
	else:
		clock_texture.update(_clock_image)
