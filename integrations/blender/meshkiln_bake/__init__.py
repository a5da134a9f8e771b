"""Bakes the selected objects with meshkiln, from a panel in the 3D view's sidebar."""
# Blender's base classes have no types.
# mypy: disable-error-code="misc"

import textwrap
import webbrowser
from typing import Any

import bpy

from .capture import BakeError
from .job import Job, Outcome
from .settings import Preferences, Settings, budget_new_scenes, record_budgets

# For Blender before 4.2; later ones read blender_manifest.toml.
bl_info = {
    "name": "meshkiln",
    "description": "Bake animation and simulations into textures for game engines",
    "version": (1, 0, 0),
    "blender": (3, 4, 0),
    "location": "3D View > Sidebar > meshkiln",
    "category": "Import-Export",
}

HELP = """Select the objects, choose a folder and an engine, and press Bake.
Modifiers, armatures, simulations, particles, and keyed colour and visibility are baked as the viewport \
shows them, in world space. Rig's Actions makes a clip of each action instead.
With a budget, meshkiln finds the smallest bake that stays within it, and chooses the frames itself.
The preview shows the result; the README in the folder says how to use it in the engine."""


class Bake(bpy.types.Operator):
    """Bake the selected objects"""

    bl_idname = "meshkiln.bake"
    bl_label = "Bake"

    # What the panel shows while a bake runs, and after it.
    status: str | None = None
    outcome: Outcome | None = None
    cancelling = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        has_objects = bool(context.scene.meshkiln.collection or context.selected_objects)
        return Bake.status is None and context.mode in ("OBJECT", "POSE") and has_objects

    def start(self, context: Any) -> None:
        self.job = Job(bpy.context, context.preferences.addons[__package__].preferences.program)

    def step(self) -> set[str]:
        try:
            done, stage = next(self.job.steps)
        except (BakeError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except StopIteration as end:
            outcome = Bake.outcome = end.value
            for warning in self.job.warnings:
                self.report({"WARNING"}, warning)
            self.report({"INFO"}, f"Baked into {self.job.folder}: {outcome.size}, {outcome.error}")
            return {"FINISHED"}
        self.progress = f"{done:.0%}  {stage}"
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        self.start(context)
        while (result := self.step()) == {"RUNNING_MODAL"}:
            pass
        return result

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.start(context)
        Bake.status, Bake.cancelling = "Starting", False
        self.timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type not in ("TIMER", "ESC"):
            return {"PASS_THROUGH"}
        result = {"CANCELLED"}
        try:
            if event.type == "TIMER" and not Bake.cancelling:
                result = self.step()
        finally:
            if result == {"RUNNING_MODAL"}:
                Bake.status = self.progress
            else:
                self.cancel(context)
        if result == {"FINISHED"} and self.job.settings.open_preview and Preview.poll(context):
            bpy.ops.meshkiln.preview()
        for area in context.screen.areas:
            area.tag_redraw()
        return result

    def cancel(self, context: Any) -> None:
        Bake.status = None
        context.window_manager.event_timer_remove(self.timer)
        self.job.steps.close()


class Cancel(bpy.types.Operator):
    """Stop the bake, leaving any earlier one as it was"""

    bl_idname = "meshkiln.cancel"
    bl_label = "Cancel"

    def execute(self, _context: Any) -> set[str]:
        Bake.cancelling = True
        return {"FINISHED"}


class Preview(bpy.types.Operator):
    """Play the last bake in a browser"""

    bl_idname = "meshkiln.preview"
    bl_label = "Preview"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return bool(Bake.outcome and Bake.outcome.preview)

    def execute(self, _context: Any) -> set[str]:
        page = Bake.outcome.preview if Bake.outcome else None
        if not (page and page.is_file() and webbrowser.open(page.as_uri())):
            self.report({"WARNING"}, f"Could not open {page}")
        return {"FINISHED"}


class Help(bpy.types.Operator):
    """How to bake"""

    bl_idname = "meshkiln.help"
    bl_label = "Help"

    def invoke(self, context: Any, _event: Any) -> Any:
        return context.window_manager.invoke_popup(self, width=440)

    def draw(self, _context: Any) -> None:
        for paragraph in HELP.splitlines():
            column = self.layout.column(align=True)
            for line in textwrap.wrap(paragraph, 72):
                column.label(text=line)

    def execute(self, _context: Any) -> set[str]:
        return {"FINISHED"}


class Panel(bpy.types.Panel):
    bl_idname = "MESHKILN_PT_bake"
    bl_label = bl_category = "meshkiln"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        settings = context.scene.meshkiln
        form = self.layout.column()
        form.enabled = Bake.status is None
        is_timeline = settings.source == "TIMELINE"
        frames = ["scene_range", "start", "end"] if is_timeline else ["actions"]
        error = "error_percent" if settings.budget == "PERCENT" else "error_budget"
        unused = {
            "start": settings.scene_range,
            "end": settings.scene_range,
            "skip": settings.budget == "PERCENT"
            or (settings.budget == "LENGTH" and settings.error_budget > 0),
            "error_budget": settings.budget == "NONE",
        }
        for names in (
            ["collection", "source", *frames],
            ["budget", error, "skip", "mode", "pieces"],
            ["target", "uv_set", "folder", "open_preview"],
        ):
            for name in names:
                row = form.row()
                row.enabled = not unused.get(name)
                row.prop(settings, name)
            form.separator()

        buttons = self.layout.row()
        if Bake.status is None:
            buttons.operator(Bake.bl_idname)
            buttons.operator(Help.bl_idname)
        else:
            buttons.label(text=Bake.status)
            buttons.operator(Cancel.bl_idname)

        if Bake.outcome and Bake.status is None:
            box = self.layout.box()
            box.label(text=Bake.outcome.size)
            box.label(text=Bake.outcome.error)
            box.operator(Preview.bl_idname)


CLASSES = (Preferences, Settings, Bake, Cancel, Preview, Help, Panel)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.meshkiln = bpy.props.PointerProperty(type=Settings)
    bpy.app.handlers.load_post.append(budget_new_scenes)
    bpy.app.handlers.save_pre.append(record_budgets)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(record_budgets)
    bpy.app.handlers.load_post.remove(budget_new_scenes)
    del bpy.types.Scene.meshkiln
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
