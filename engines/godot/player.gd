@tool
extends Node3D
## What the crowd and the single character have in common.

## A member's clip that plays once has reached its end.
signal finished(member: Member)
## The members stand as this frame will draw them.
signal posed

const Member := preload("__ID___member.gd")
const Stage := preload("__ID___stage.gd")

@export var manifest: JSON
## Holds the shader and the bake's textures. Each surface gets a copy.
@export var material: ShaderMaterial:
	set(value):
		material = value
		_restyle()
## Of the characters that the node sets out. If it is empty, they take the clips in turn.
@export var start_clip := "":
	set(value):
		start_clip = value
		_restart()
## Their outfit, likewise.
@export var start_variant := "":
	set(value):
		start_variant = value
		_restart()
@export var apply_root_motion := true

@export_group("Drawing")
## Materials of your own, by the names of the model's. Their shaders include __ID__.gdshaderinc.
@export var materials: Dictionary[String, Material] = {}:
	set(value):
		materials = value
		_restyle()
## One for every surface.
@export var material_override: Material:
	set(value):
		material_override = value
		_restyle()
@export var cast_shadow := GeometryInstance3D.SHADOW_CASTING_SETTING_ON:
	set(value):
		cast_shadow = value
		_restyle()
@export_flags_3d_render var layers := 1:
	set(value):
		layers = value
		_restyle()
## A character nearer to the camera than this is hidden.
@export_range(0.0, 4096.0, 0.01, "or_greater", "suffix:m") var visibility_range_begin := 0.0:
	set(value):
		visibility_range_begin = value
		_restyle()
## So is one further than this, unless it is 0.
@export_range(0.0, 4096.0, 0.01, "or_greater", "suffix:m") var visibility_range_end := 0.0:
	set(value):
		visibility_range_end = value
		_restyle()
## A coarser mesh is drawn once its error is below this share of its distance.
@export_range(0.0, 0.1, 0.0001, "or_greater") var lod_tolerance := 0.002:
	set(value):
		lod_tolerance = value
		_restyle()
## For compositor effects. TAA and temporal upscalers get motion vectors anyway.
@export var force_motion_vectors := false

## Erase a member to remove it.
var members: Array[Member] = []

var _stage: Stage


func _process(delta: float) -> void:
	_open_stage().tick(delta)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _stage:
		_stage.close()
	elif what == NOTIFICATION_ENTER_TREE:
		_restyle()


func _validate_property(property: Dictionary) -> void:
	if manifest and property.name in ["start_clip", "start_variant"]:
		var entries: Array = manifest.data.get("clips" if property.name == "start_clip" else "variants", [])
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(entries.map(func(entry: Dictionary) -> String: return _label(entry.name)))


## A clip's number, or -1.
func find_clip(clip_name: String) -> int:
	return _find_entry(manifest.data.clips, clip_name)


## An outfit's number, or -1.
func find_variant(variant_name: String) -> int:
	return _find_entry(_open_stage().bake.variants, variant_name)


## In the inspector's lists, commas and colons are syntax.
func _label(entry_name: String) -> String:
	return entry_name.replace(",", " ").replace(":", " ")


func _find_entry(entries: Array, entry_name: String) -> int:
	var names := entries.map(func(entry: Dictionary) -> String: return entry.name)
	return names.find(entry_name) if entry_name in names else names.map(_label).find(entry_name)


func _open_stage() -> Stage:
	if _stage == null:
		_stage = Stage.new(self)
	return _stage


func _add_member(at: Transform3D) -> Member:
	var member := Member.new(manifest.data)
	member.transform = at
	members.append(member)
	_open_stage().add(member)
	return member


## Gives each its start_clip and start_variant.
func _start(starting: Array[Member], first_number := 0) -> void:
	var clip := find_clip(start_clip) if start_clip else -1
	var variant := find_variant(start_variant) if start_variant else -1
	if start_clip and clip < 0:
		push_warning("The bake has no clip called " + start_clip)
	if start_variant and variant < 0:
		push_warning("The bake has no outfit called " + start_variant)
	var number := first_number
	for member in starting:
		member.variant = variant if variant >= 0 else number % _stage.bake.variants.size()
		member.play_index(clip if clip >= 0 else number % manifest.data.clips.size())
		member.current.time = randf() * member.current.clip.duration if number > 0 else member.current.time
		number += 1


func _restart() -> void:
	pass


func _restyle() -> void:
	if _stage:
		_stage.restyle()
