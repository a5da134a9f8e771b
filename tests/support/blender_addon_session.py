"""Runs inside Blender: installs the add-on, uses it as an artist would, and records what Blender shows."""

import json
import sys
import tempfile
import warnings
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
import blender_truth  # noqa: E402
from blender_scenes import SCENES, Nodes  # noqa: E402

package, folder = sys.argv[sys.argv.index("--") + 1 :]
folder = Path(folder)
if bpy.app.version >= (4, 2):
    bpy.ops.extensions.package_install_files(filepath=package, repo="user_default", enable_on_install=False)
    module = "bl_ext.user_default.meshkiln_bake"
else:
    bpy.ops.preferences.addon_install(filepath=package)
    module = "meshkiln_bake"
warnings.simplefilter("always")
bpy.ops.preferences.addon_enable(module=module)
addon = sys.modules[module]
preferences = bpy.context.preferences.addons[module].preferences
tempfile.tempdir = str(folder / "temp")
Path(tempfile.tempdir).mkdir()
scene = bpy.context.scene
settings = scene.meshkiln
found = {}


def make_cloth():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=6, y_subdivisions=6, location=(1, 2, 3))
    cloth = bpy.context.object
    cloth.name = 'Flag "1"'
    cloth.vertex_groups.new(name="pin").add([0, 6], 1, "REPLACE")
    cloth.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "pin"
    image = bpy.data.images.new("paint", 2, 2)
    image.pixels[0] = 1
    image.pack()
    nodes = Nodes(cloth, "Silk #1")
    nodes.feed(nodes.inputs["Base Color"], "TexImage", image=image)
    return cloth


def make_mirrored_cube():
    bpy.ops.mesh.primitive_cube_add(location=(-5, 0, 0))
    cube = bpy.context.object
    cube.scale.x = -1
    cube.data.vertices.add(1)  # on no face
    cube.keyframe_insert("location", frame=1)
    cube.location.z = 2
    cube.keyframe_insert("location", frame=20)
    return cube


def select(*things):
    for thing in bpy.context.scene.objects:
        thing.select_set(thing in things)
    bpy.context.view_layer.objects.active = things[0]


def state():
    counts = [
        len(items) for items in (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images)
    ]
    rigs = [thing for thing in bpy.data.objects if thing.pose]
    playing = [(rig.animation_data.action.name, rig.animation_data.use_nla) for rig in rigs]
    poses = [[list(row) for row in bone.matrix_basis] for rig in rigs for bone in rig.pose.bones]
    selection = [thing.name for thing in bpy.context.selected_objects]
    return [bpy.context.scene.frame_current, counts, selection, playing, poses]


def bake(name):
    bpy.context.scene.meshkiln.folder = str(folder / name)
    try:
        return bpy.ops.meshkiln.bake().pop()
    except RuntimeError as error:
        return str(error)


def press_bake(name):
    """Headless Blender has no event loop, so this returns a function that sends the operator one event."""
    bpy.context.scene.meshkiln.folder = str(folder / name)
    reports = found.setdefault("reports", {}).setdefault(name, [])
    operator = SimpleNamespace(report=lambda _, text: reports.append(text))
    for method in ("start", "step", "invoke", "modal", "cancel"):
        setattr(operator, method, getattr(addon.Bake, method).__get__(operator))
    context = mock.MagicMock(preferences=bpy.context.preferences)
    operator.invoke(context, None)
    return lambda: operator.modal(context, SimpleNamespace(type="TIMER")).pop()


def cancel_after(events, name):
    tick = press_bake(name)
    for _ in range(events):
        tick()
    status = addon.Bake.status
    bpy.ops.meshkiln.cancel()
    return [status, tick(), addon.Bake.status]


def corners(thing):
    evaluated = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [
        list(evaluated.matrix_world @ evaluated.data.vertices[loop.vertex_index].co)
        for loop in evaluated.data.loops
    ]


def new_scene():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 12
    return bpy.context.scene.meshkiln


def bake_scene(name):
    settings = new_scene()
    settings.folder = str(folder / name)
    things = SCENES[name](settings)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    select(*things)
    before, tick = state(), press_bake(name)
    with mock.patch("webbrowser.open") as browser:
        while tick() == "RUNNING_MODAL":
            pass
    result = {"unchanged": state() == before, "opened": [call.args[0] for call in browser.call_args_list]}
    if settings.source == "ACTIONS":
        result["cancelled"] = [cancel_after(3, "cancelled")[0], state() == before]
        settings.actions = "Walk*"
        return {**result, "unmatched": bake("unmatched"), "clips": blender_truth.play_actions(things[0])}
    frames = range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)
    things = list(settings.collection.objects) if settings.collection else things
    return {**result, "clips": {"Animation": blender_truth.play(things, frames)}}


def budget_after_saving(by_this_release, **chosen):
    """The first release stored only what was chosen, and had no handlers."""
    settings = new_scene() if chosen else bpy.ops.wm.read_homefile(use_empty=True)
    for name, value in chosen.items():
        setattr(settings, name, value)
    handlers = list(bpy.app.handlers.save_pre)
    if not by_this_release:
        bpy.app.handlers.save_pre.clear()
        if chosen:
            settings.property_unset("chosen_budget")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.app.handlers.save_pre[:] = handlers
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
    return bpy.context.scene.meshkiln.budget


def controls():
    layout = mock.MagicMock()
    addon.Panel.draw(SimpleNamespace(layout=layout), bpy.context)
    calls = [call for call in layout.mock_calls if call[0].endswith(("prop", "operator", "label"))]
    return [call.kwargs.get("text") or call.args[-1] for call in calls]


cloth, cube = make_cloth(), make_mirrored_cube()
select(cloth, cube)
scene.unit_settings.scale_length = 0.5
scene.frame_set(3)
settings.scene_range, settings.start, settings.end, settings.skip, settings.uv_set = False, 8, 16, 1, 2
found["before"] = state()
found["cloth"] = bake("cloth")
found["cancelled"] = cancel_after(10, "cancelled")
found["after"] = state()

found["frames"] = {}
for frame in range(1, 17):
    scene.frame_set(frame)
    found["frames"][frame] = corners(cloth) + corners(cube)

settings.error_budget, settings.target = 5, "godot"
found["budget"] = bake("budget")

settings.error_budget, settings.target = 0, "cocos"
found["refused"] = bake("refused")

preferences.program = str(folder / "absent")
found["no_program"] = bake("no_program")
preferences.program = "meshkiln"
found["controls"] = controls()

found["scenes"] = {name: bake_scene(name) for name in SCENES}
found["new_controls"] = controls()

found["budgets"] = {
    "new": budget_after_saving(True, target="godot"),
    "unseen": budget_after_saving(False),
    "old": budget_after_saving(False, target="godot"),
    "old with a length": budget_after_saving(False, error_budget=2),
    "script's zero": budget_after_saving(True, error_budget=0),
}
bpy.ops.mesh.primitive_cube_add()
bpy.context.scene.frame_end, bpy.context.scene.meshkiln.folder = 3, "//beside"
found["beside"] = bpy.ops.meshkiln.bake().pop()

bpy.ops.preferences.addon_disable(module=module)
found["removed"] = not hasattr(bpy.context.scene, "meshkiln")
(folder / "found.json").write_text(json.dumps(found))
