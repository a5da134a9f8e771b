"""What the artist chooses: once for the add-on, and for each scene."""
# Blender declares properties by annotations that are calls, on base classes that have no types.
# mypy: disable-error-code="valid-type, misc"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

TARGETS = {
    "generic": "Generic (GLSL)",
    "three": "three.js",
    "babylon": "Babylon.js",
    "unity": "Unity",
    "unreal": "Unreal",
    "godot": "Godot",
    "cocos": "Cocos Creator",
}

SOURCES = [
    ("TIMELINE", "Timeline", "One clip of all that the scene plays"),
    ("ACTIONS", "Rig's Actions", "A clip for each action that moves the armature"),
]
MODES = [
    ("default", "Automatic", "The smallest under a budget; without one, vertices"),
    ("vertex", "Vertices", "Store every vertex"),
    ("bone", "Bones", "Store a transform for each rigid piece, and fit bones to the rest"),
]
BUDGETS = [
    ("PERCENT", "Share of Size", "The smallest bake whose error is within a share of the model's size"),
    ("LENGTH", "Millimetres", "The smallest bake whose error is within a length"),
    ("NONE", "None", "Bake the frames as they are"),
]
PERCENT, LENGTH, NONE, UNCHOSEN = 0, 1, 2, -1

# From Blender 4.5, a path must say that it may start with "//".
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Program",
        subtype="FILE_PATH",
        default="meshkiln",
        options=RELATIVE,
        description="A meshkiln to use in place of the add-on's own, or of the one on the PATH",
    )

    def draw(self, _context: Any) -> None:
        self.layout.prop(self, "program")


def get_budget(settings: Any) -> int:
    """Saving records the choice, so a saved scene without one is from before there was a default budget."""
    if settings.chosen_budget != UNCHOSEN:
        return int(settings.chosen_budget)
    if settings.error_budget > 0:
        return LENGTH
    return NONE if bpy.data.filepath or settings.skip > 0 else PERCENT


def set_budget(settings: Any, budget: int) -> None:
    settings.chosen_budget = budget


def follow_length(settings: Any, _context: Any) -> None:
    """A script that sets a length, or a skip below, means it to count."""
    settings.chosen_budget = LENGTH if settings.error_budget > 0 else NONE


def follow_skip(settings: Any, _context: Any) -> None:
    if settings.skip > 0 and settings.chosen_budget == PERCENT:
        settings.chosen_budget = NONE


def own_scenes() -> list[Any]:
    return [scene for scene in bpy.data.scenes if not scene.library]


@bpy.app.handlers.persistent
def record_budgets(*_arguments: Any) -> None:
    for scene in own_scenes():
        scene.meshkiln.chosen_budget = get_budget(scene.meshkiln)


@bpy.app.handlers.persistent
def budget_new_scenes(*_arguments: Any) -> None:
    """A loaded scene that the add-on has never seen is new to it."""
    for scene in own_scenes():
        if not scene.is_property_set("meshkiln", ghost=False) and bpy.data.filepath:
            scene.meshkiln.chosen_budget = PERCENT


class Settings(bpy.types.PropertyGroup):
    collection: PointerProperty(
        name="Collection",
        type=bpy.types.Collection,
        description="Bake this in place of the selection, with any objects that are hidden just now",
    )
    source: EnumProperty(name="Clips", items=SOURCES)
    actions: StringProperty(
        name="Actions", default="*", description="A pattern for their names, such as Walk*"
    )
    scene_range: BoolProperty(name="Scene's Frames", default=True)
    start: IntProperty(name="Start", default=1)
    end: IntProperty(name="End", default=250)
    skip: IntProperty(
        name="Skip", min=0, update=follow_skip, description="Frames left out between two that are baked"
    )
    uv_set: IntProperty(name="UV Set", min=1, max=7, default=1, description="For the lookup, counted from 0")
    target: EnumProperty(name="Target", items=[(key, label, "") for key, label in TARGETS.items()])
    mode: EnumProperty(name="Store", items=MODES)
    pieces: BoolProperty(
        name="Find Rigid Pieces", description="Look for them inside meshes; objects need no search"
    )
    budget: EnumProperty(name="Budget", items=BUDGETS, get=get_budget, set=set_budget)
    chosen_budget: IntProperty(default=UNCHOSEN, options={"HIDDEN"})
    error_percent: FloatProperty(
        name="Error", subtype="PERCENTAGE", min=0.001, max=10, default=0.1, precision=3
    )
    error_budget: FloatProperty(
        name="Error (mm)", min=0, update=follow_length, description="0 bakes every vertex at every frame"
    )
    folder: StringProperty(name="Folder", subtype="DIR_PATH", default="//bake", options=RELATIVE)
    open_preview: BoolProperty(
        name="Open the Preview", default=True, description="In a browser, after each bake"
    )
