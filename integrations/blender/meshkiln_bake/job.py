"""One bake, in steps short enough to leave Blender responsive."""

from __future__ import annotations

import contextlib
import math
import tempfile
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from . import actions
from .capture import BakeError, Capture
from .program import find_program, run_program

# How much is done, from 0 to 1, and what is happening.
Progress = tuple[float, str]

CAPTURE_SHARE = 0.9
TIMELINE_CLIP = "Animation"


@dataclass
class Clip:
    name: str | None  # None for the timeline
    start: int
    end: int
    prepare: Callable[[], None] = lambda: None


@dataclass
class Outcome:
    size: str
    error: str
    preview: Path | None


def outcome_of(report: dict[str, Any]) -> Outcome:
    size = report["texture_bytes"]
    return Outcome(
        f"{size / 1e6:.2f} MB of textures" if size >= 1e6 else f"{size / 1e3:.1f} kB of textures",
        f"error {report['max_error'] * 1000:.3f} mm",
        Path(report["preview"]).resolve() if report.get("preview") else None,
    )


def frame_range(scene: Any) -> tuple[int, int]:
    settings = scene.meshkiln
    return (scene.frame_start, scene.frame_end) if settings.scene_range else (settings.start, settings.end)


def run_up_frame(scene: Any, start: int) -> int:
    """A simulation is only right if it has been stepped through every frame from its own first."""
    owners = [scene.rigidbody_world]
    for thing in scene.objects:
        owners += [*thing.modifiers, *thing.particle_systems]
    firsts = [owner.point_cache.frame_start for owner in owners if hasattr(owner, "point_cache")]
    firsts += [o.domain_settings.cache_frame_start for o in owners if getattr(o, "domain_settings", None)]
    if any(getattr(owner, "type", None) == "NODES" for owner in owners):
        firsts.append(scene.frame_start)
    return int(min([start, *firsts]))


@contextlib.contextmanager
def keeping_place(context: Any) -> Iterator[None]:
    """Puts back the frame, and the selection, which an object leaves when a key hides it."""
    scene, layer, selected = context.scene, context.view_layer, list(context.selected_objects)
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        for thing in layer.objects:
            if thing in selected:
                thing.select_set(True, view_layer=layer)


class Job:
    """Closing `steps` cancels it. However it ends, the scene is as it was."""

    def __init__(self, context: Any, program: str) -> None:
        self.context = context
        self.scene = context.scene
        self.settings = context.scene.meshkiln
        self.program = program
        collection = self.settings.collection
        self.objects = list(collection.all_objects if collection else context.selected_objects)
        self.name = (collection or context.active_object or context.scene).name
        self.folder = Path(bpy.path.abspath(self.settings.folder))
        self.warnings: list[str] = []
        self.steps = self.run()

    def run(self) -> Generator[Progress, None, Outcome]:
        program = find_program(self.program)
        if not self.settings.folder or (self.settings.folder.startswith("//") and not bpy.data.filepath):
            raise BakeError("Choose a folder, or save the .blend file so that the folder can lie beside it")
        with tempfile.TemporaryDirectory(prefix="meshkiln-") as scratch:
            model = Path(scratch) / f"{TIMELINE_CLIP}.abc"
            with keeping_place(self.context), self.clips() as clips, model.open("w+b") as file:
                capture = Capture(self.context, self.objects, self.useful_rig(), file)
                recorded = yield from self.play(clips, capture)
                files = capture.finish(recorded, Path(scratch))
            command = [program, "bake", *files, *self.flags(), "--quiet", "--json"]
            report = yield from run_program(command, Path(scratch), (CAPTURE_SHARE, "Baking"))
        self.warnings = sorted(capture.warnings) + [warning["message"] for warning in report["warnings"]]
        return outcome_of(report)

    @contextlib.contextmanager
    def clips(self) -> Iterator[list[Clip]]:
        settings, scene = self.settings, self.scene
        if settings.source == "TIMELINE":
            start, end = frame_range(scene)
            if end < start:
                raise BakeError("The end frame comes before the start")
            yield [Clip(None, start, end)]
            return
        rig = actions.find_rig(self.objects)
        self.objects = actions.with_meshes(self.objects, rig, scene)
        takes = actions.find_takes(rig, settings.actions)
        with actions.playing(rig) as play:
            spans = [take.action.frame_range for take in takes]
            yield [
                Clip(take.action.name, math.floor(start), math.ceil(end), partial(play, take))
                for take, (start, end) in zip(takes, spans, strict=True)
            ]

    def useful_rig(self) -> Any:
        """The one armature that moves the objects, if the bake might store bones."""
        rigs = {thing.find_armature() for thing in self.objects} - {None}
        mode = self.settings.mode
        wants_bones = mode == "bone" or (mode == "default" and self.budget())
        return rigs.pop() if wants_bones and len(rigs) == 1 else None

    def play(self, clips: list[Clip], capture: Capture) -> Generator[Progress, None, dict[str, range]]:
        """Records the clips end to end, and returns where each lies."""
        recorded = {}
        spans = [range(run_up_frame(self.scene, clip.start), clip.end + 1) for clip in clips]
        done, total = 0, sum(map(len, spans))
        for clip, span in zip(clips, spans, strict=True):
            first = capture.frames
            clip.prepare()
            for number in span:
                self.scene.frame_set(number)
                if number >= clip.start:
                    capture.add_frame()
                done += 1
                yield CAPTURE_SHARE * done / total, f"{clip.name or 'Frame'} {number}"
            recorded[clip.name or TIMELINE_CLIP] = range(first, capture.frames)
        return recorded

    def budget(self) -> str | None:
        settings = self.settings
        if settings.budget == "PERCENT":
            return f"{settings.error_percent:g}%"
        if settings.budget == "LENGTH" and settings.error_budget > 0:
            return f"{settings.error_budget:g}mm"
        return None

    def flags(self) -> list[str]:
        """Every frame is handed over, so that the reported error counts those that are skipped."""
        settings = self.settings
        flags = ["-o", self.folder, "--name", self.name, "--uv", settings.uv_set, "--target", settings.target]
        if self.budget():
            flags += ["--max-error", self.budget()]
        elif settings.skip > 0:
            flags += ["--skip", settings.skip]
        if settings.mode != "default":
            flags += ["--mode", settings.mode]
        if settings.pieces:
            flags.append("--pieces")
        return list(map(str, flags))
