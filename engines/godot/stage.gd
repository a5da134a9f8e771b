@tool
extends RefCounted
## Keeps the GPU up to date with one node's members. The shader keeps time, so a frame visits only the members that
## a script has changed, that root motion moves, or whose clip ends.
##
## A frame has two halves. tick() moves the clock before other scripts run, and flush() sends the changes after them.

const Member := preload("__ID___member.gd")
const Bake := preload("__ID___bake.gd")
const Grid := preload("__ID___grid.gd")
## Members wait for their clip's end in groups of this many seconds.
const ALARM_SECONDS := 1.0 / 32.0

var bake: Bake
var interpolates := false

var _player: Node3D
var _clock := Member.Playhead.Clock.new()
var _clock_number: int
var _step := 0.0
var _step_frame := -1
var _grid: Grid
var _is_queued := false
var _is_styled := false
var _sends_cursors := false
var _roll_call := 0
## The node's `members` and `materials` as they were last seen. Scripts change both in place.
var _members: Array[Member] = []
var _materials := {}
var _changed: Array[Member] = []
var _walkers := {}
## Sets of members, by the group in which they finish.
var _alarms := {}
var _first_alarm := 0


func _init(player: Node3D) -> void:
	_player = player
	bake = Bake.of(player.manifest)
	_clock_number = bake.table.clocks.take()
	_grid = Grid.new(player, bake, _clock_number)


## The members and the stage hold each other until then.
func close() -> void:
	for member in _members:
		_dismiss(member)
	bake.table.clocks.give_back(_clock_number)
	_player = null


## For a member that has just been appended to the node's.
func add(member: Member) -> void:
	_members.append(member)
	_admit(member)


func note(member: Member) -> void:
	_changed.append(member)
	if not _is_queued:
		queue_flush()


func restyle() -> void:
	_is_styled = false
	queue_flush()


func tick(seconds: float) -> void:
	interpolates = _player.is_physics_interpolated_and_enabled()
	_call_roll()
	_write_records()
	if _player.apply_root_motion and not Engine.is_editor_hint():
		for member: Member in _walkers.keys():
			member._walk(seconds)
			if not _walks(member):
				_walkers.erase(member)
	_clock.now += seconds
	_step = seconds
	_step_frame = Engine.get_process_frames()
	queue_flush()
	_ring_alarms()


func queue_flush() -> void:
	if not _is_queued:
		_is_queued = true
		flush.call_deferred()


func flush() -> void:
	_is_queued = false
	if _player == null or not _player.is_inside_tree():
		return
	if Engine.is_in_physics_frame() and _player.is_processing() and _player.can_process():
		return  # this frame's tick is still to come
	_call_roll()
	if not _is_styled or _materials != _player.materials:
		_is_styled = true
		_materials = _player.materials.duplicate()
		_sends_cursors = bake.reads_cursors(_player.material)
		_grid.restyle()
	_write_records()
	if _sends_cursors:
		bake.table.write_cursors(_members)
	_place_members()
	var viewport := _player.get_viewport()
	_grid.commit(null if Engine.is_editor_hint() else viewport.get_camera_3d())
	_write_clock(viewport)
	# What a handler changes waits for the next frame, or this one would never end.
	_is_queued = true
	_player.posed.emit()
	_is_queued = false


## Finds who was erased from the node's members, or put there by hand. The comparison is the engine's own code.
func _call_roll() -> void:
	var members: Array[Member] = _player.members
	if members == _members:
		return
	_roll_call += 1
	for member in members:
		if member._stage != self:
			_admit(member)
		member._roll_call = _roll_call
	for member in _members:
		if member._roll_call != _roll_call:
			_dismiss(member)
	_members = members.duplicate()


func _admit(member: Member) -> void:
	if member._stage:
		member._stage._dismiss(member)
	member._record = bake.table.records.take()
	member._roll_call = _roll_call
	member._join(self, _clock)


func _dismiss(member: Member) -> void:
	if member._stage == self:
		_grid.remove(member)
		_walkers.erase(member)
		_set_alarm(member, INF)
		bake.table.records.give_back(member._record)
		member._join(null, Member.Playhead.Clock.new())


func _write_records() -> void:
	for member in _changed:
		if member._changes & Member.RECORD and member._stage == self:
			bake.table.write_record(member, _clock.now)
			if _walks(member):
				_walkers[member] = true
			member._has_announced = member._has_announced and member.is_finished()
			_set_alarm(member, INF if member._has_announced else member.current._seconds_left())
			member._changes = member._changes & Member.PLACE | Member.LISTED


func _place_members() -> void:
	var sliding: Array[Member] = []
	for member in _changed:
		if member._stage != self:
			continue
		if member._changes & Member.PLACE:
			_grid.place(member, member._interpolated() if member._slides else member.transform)
		member._changes = 0
		if member._slides and member._is_sliding():
			member._changes = Member.PLACE
			sliding.append(member)
	_changed = sliding


func _write_clock(viewport: Viewport) -> void:
	var temporal := [Viewport.SCALING_3D_MODE_FSR2, Viewport.SCALING_3D_MODE_METALFX_TEMPORAL]
	var wanted: bool = viewport.use_taa or viewport.scaling_3d_mode in temporal or _player.force_motion_vectors
	if wanted and _step_frame == Engine.get_process_frames():
		bake.frame_stamp.draw_before(viewport)
	else:
		_step = 0.0
	var visibility := Vector2(_player.visibility_range_begin, _player.visibility_range_end)
	bake.table.write_clock(_clock_number, _clock.now, _step, visibility)
	# One more flush ends the motion, should the node be paused by then.
	if _step != 0.0 and not _player.get_tree().process_frame.is_connected(queue_flush):
		_player.get_tree().process_frame.connect(queue_flush, CONNECT_ONE_SHOT)


func _walks(member: Member) -> bool:
	return _travels(member.current) or member.fade > 0.0 and _travels(member.fading)


func _travels(playhead: Member.Playhead) -> bool:
	return bake.travels(playhead.clip) and playhead.speed != 0.0 and not playhead.is_finished()


func _set_alarm(member: Member, seconds: float) -> void:
	if _alarms.has(member._alarm):
		_alarms[member._alarm].erase(member)
		if _alarms[member._alarm].is_empty():
			_alarms.erase(member._alarm)
	member._alarm = -1
	if seconds < 1e12:
		member._alarm = floori((_clock.now + seconds) / ALARM_SECONDS)
		_alarms.get_or_add(member._alarm, {})[member] = true


func _ring_alarms() -> void:
	var last := floori(_clock.now / ALARM_SECONDS)
	var due: Array[Member] = []
	for alarm: int in range(_first_alarm, last + 1) if last - _first_alarm < _alarms.size() else _alarms.keys():
		if alarm <= last and _alarms.has(alarm):
			due.append_array(_alarms[alarm].keys())
	_first_alarm = last
	# A handler may do anything to any member, or free the node.
	for member in due:
		if member._stage != self:
			continue
		member._has_announced = member.is_finished()
		_set_alarm(member, INF if member._has_announced else member.current._seconds_left())
		if member._has_announced:
			member.finished.emit()
			if _player:
				_player.finished.emit(member)
