@tool
extends RefCounted
## Sorts a node's members into cells, with a MultiMesh for each cell and outfit. Godot then culls the cells, for
## cameras and lights apart, and a level of detail is chosen for each. Cells double or halve in size to keep the
## number of batches within a budget.

const Member := preload("__ID___member.gd")
const Bake := preload("__ID___bake.gd")
## In sizes of the character.
const SMALLEST_CELL := 4.0
const MEMBERS_PER_BATCH := 64.0
const SPARE_BATCHES := 32
const MARK := &"_meshkiln_batch"


class Batch:
	## The cell, and the outfit.
	var key: Vector4i
	var members: Array[Member] = []
	## Holds the members' origins.
	var box: AABB
	var largest_scale := 0.0
	var level := 0
	var multimesh := MultiMesh.new()
	var node: MultiMeshInstance3D
	## How many members the MultiMesh has room for; 0 until all are written again.
	var room := 0


var _player: Node3D
var _bake: Bake
var _clock: int
var _last_variant: int
var _smallest_cell: float
var _cell: float
var _count := 0
var _batches := {}
var _changed := {}
var _meshes: Array
## What the levels of detail were last chosen for.
var _view := []


func _init(player: Node3D, bake: Bake, clock: int) -> void:
	_player = player
	_bake = bake
	_clock = clock
	_last_variant = bake.variants.size() - 1
	_smallest_cell = SMALLEST_CELL * maxf(bake.bounds.get_longest_axis_size(), 1e-3)
	_cell = _smallest_cell
	# Node.duplicate() copies batches too.
	for child in player.get_children():
		if child.has_meta(MARK):
			child.queue_free()


## A script that moves every member spends most of its time here.
func place(member: Member, at: Transform3D) -> void:
	var cell := Vector3i((at.origin / _cell).round())
	var key := Vector4i(cell.x, cell.y, cell.z, clampi(member.variant, 0, _last_variant))
	var batch: Batch = member._batch
	member._drawn = at
	if batch == null or batch.key != key:
		remove(member)
		batch = _add(member, key)
	elif batch.room > 0:
		batch.multimesh.set_instance_transform(member._instance, at)
	var size := at.basis.y.length()
	if size > batch.largest_scale or not batch.box.has_point(at.origin):
		batch.box = batch.box.expand(at.origin) if batch.members.size() > 1 else AABB(at.origin, Vector3.ZERO)
		batch.largest_scale = maxf(batch.largest_scale, size)
		_changed[batch] = true


func remove(member: Member) -> void:
	var batch: Batch = member._batch
	if batch == null:
		return
	var last: Member = batch.members.pop_back()
	if last != member:
		last._instance = member._instance
		batch.members[last._instance] = last
		_write(batch, last)
	if batch.members.is_empty():
		_batches.erase(batch.key)
	member._batch = null
	_count -= 1
	_changed[batch] = true


## Brings the nodes up to date with what was placed and removed, and with the camera.
func commit(camera: Camera3D) -> void:
	if not _changed.is_empty():
		_keep_to_budget()
		_view = []
	if _meshes[0].size() > 1:
		_choose_levels(camera)
	for batch: Batch in _changed:
		_commit_batch(batch)
	_changed.clear()


## After a change to how the node is drawn.
func restyle() -> void:
	_meshes = _bake.meshes(_player.material, _player.materials, _player.material_override)
	for batch: Batch in _batches.values():
		_changed[batch] = true
		if batch.node:
			_style(batch)


func _add(member: Member, key: Vector4i) -> Batch:
	if not _batches.has(key):
		_batches[key] = Batch.new()
		_batches[key].key = key
		_batches[key].box.position = member._drawn.origin
	var batch: Batch = _batches[key]
	member._batch = batch
	member._instance = batch.members.size()
	batch.members.append(member)
	_count += 1
	_changed[batch] = true
	if batch.members.size() > batch.room:
		batch.room = 0
	_write(batch, member)
	return batch


func _write(batch: Batch, member: Member) -> void:
	if batch.room > 0:
		batch.multimesh.set_instance_transform(member._instance, member._drawn)
		batch.multimesh.set_instance_custom_data(member._instance, _bake.table.instance_data(member._record, _clock))
		batch.multimesh.set_instance_color(member._instance, Color.WHITE)


## Halving a cell makes at most eight of it, so the two loops never undo each other.
func _keep_to_budget() -> void:
	var budget := SPARE_BATCHES + 8 * _bake.variants.size() + _count / MEMBERS_PER_BATCH
	while _batches.size() > budget:
		_resize_cells(2.0 * _cell)
	while 8 * _batches.size() < budget and _cell > _smallest_cell:
		_resize_cells(0.5 * _cell)


func _resize_cells(size: float) -> void:
	var members: Array[Member] = []
	for batch: Batch in _batches.values():
		members.append_array(batch.members)
		batch.members.clear()
		_changed[batch] = true
	_batches.clear()
	_count = 0
	_cell = size
	for member in members:
		member._batch = null
		place(member, member._drawn)


## By a batch's nearest corner, so that no member is coarser than it should be.
func _choose_levels(camera: Camera3D) -> void:
	var to_world := _player.global_transform
	var view := [camera.global_position, camera.projection, camera.size, to_world] if camera else [null]
	if view == _view:
		return
	_view = view
	var eye := _player.to_local(camera.global_position) if camera else Vector3.ZERO
	for batch: Batch in _batches.values():
		var reach := 0.0
		if camera and camera.projection == Camera3D.PROJECTION_ORTHOGONAL:
			reach = camera.size
		elif camera:
			reach = camera.global_position.distance_to(to_world * eye.clamp(batch.box.position, batch.box.end))
		var level := 0
		for lod in _bake.variants[batch.key.w].lods:
			if lod.error * batch.largest_scale * to_world.basis.y.length() >= _player.lod_tolerance * reach:
				break
			level += 1
		if level != batch.level:
			batch.level = level
			if batch.node:
				_style(batch)


func _commit_batch(batch: Batch) -> void:
	if batch.members.is_empty():
		if batch.node:
			batch.node.free()
		return
	if batch.node == null:
		_add_node(batch)
	if batch.room == 0:
		batch.room = nearest_po2(batch.members.size())
		batch.multimesh.visible_instance_count = 0
		batch.multimesh.instance_count = batch.room
		for member in batch.members:
			_write(batch, member)
	batch.multimesh.visible_instance_count = batch.members.size()
	# The shader hides each member at its own distance. This only spares it the batches that are wholly too far.
	var end: float = _player.visibility_range_end
	if end > 0.0:
		var size := batch.box.size + batch.largest_scale * (_bake.bounds.position.abs() + _bake.bounds.size)
		end += size.length() * _player.global_basis.y.length()
	batch.node.visibility_range_end = end


func _add_node(batch: Batch) -> void:
	batch.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	batch.multimesh.use_colors = true
	batch.multimesh.use_custom_data = true
	batch.node = MultiMeshInstance3D.new()
	# Godot would interpolate by instance, and members change instances. They interpolate themselves.
	batch.node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	batch.node.multimesh = batch.multimesh
	batch.node.set_meta(MARK, true)
	_style(batch)
	_player.add_child(batch.node)


func _style(batch: Batch) -> void:
	batch.multimesh.mesh = _meshes[batch.key.w][batch.level]
	batch.node.cast_shadow = _player.cast_shadow
	batch.node.layers = _player.layers
