"""Plays each action of a rig by itself."""

from __future__ import annotations

import contextlib
import copy
import fnmatch
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from .capture import BakeError

BONE_PATH = re.compile(r'pose\.bones\["(?:[^"\\]|\\.)*"\]')
LAST_STEP = re.compile(r'(.*?)(?:\.?(\w+)|\[("(?:[^"\\]|\\.)*")\])')
REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


@dataclass
class Take:
    action: Any
    slot: Any  # None before Blender 4.4
    paths: set[str]  # what it keys, of the things that the rig has


def find_rig(objects: list[Any]) -> Any:
    rigs = {thing for thing in objects if thing.type == "ARMATURE"} or {
        t.find_armature() for t in objects
    } - {None}
    if len(rigs) != 1:
        raise BakeError("To bake actions, select one armature, or meshes that one armature moves")
    return rigs.pop()


def with_meshes(objects: list[Any], rig: Any, scene: Any) -> list[Any]:
    """An armature by itself stands for all the visible things that it moves."""
    if objects != [rig]:
        return objects
    moved = {*rig.children_recursive, *(thing for thing in scene.objects if thing.find_armature() == rig)}
    return [thing for thing in moved if thing.visible_get()]


def resolves(rig: Any, path: str) -> bool:
    try:
        rig.path_resolve(path)
    except ValueError:
        return False
    return True


def take_of(action: Any, rig: Any) -> Take:
    """With the slot that suits the rig best."""
    if hasattr(action, "slots"):
        strips = [strip for layer in action.layers for strip in layer.strips]
        choices = [(bag.slot, bag.fcurves) for strip in strips for bag in strip.channelbags]
    else:
        choices = [(None, action.fcurves)]
    takes = [
        Take(action, slot, {curve.data_path for curve in curves if resolves(rig, curve.data_path)})
        for slot, curves in choices
    ]

    def fit(take: Take) -> tuple[bool, bool, int]:
        return moves_bones(take), bool(take.slot and take.slot.name_display == rig.name), len(take.paths)

    return max(takes, key=fit, default=Take(action, None, set()))


def moves_bones(take: Take) -> bool:
    return any(map(BONE_PATH.match, take.paths))


def find_takes(rig: Any, pattern: str = "*") -> list[Take]:
    actions = [action for action in bpy.data.actions if fnmatch.fnmatchcase(action.name, pattern or "*")]
    takes = list(filter(moves_bones, (take_of(action, rig) for action in actions)))
    if not takes:
        raise BakeError(f"No action that matches '{pattern}' moves the bones of '{rig.name}'")
    return takes


def value_at(rig: Any, path: str) -> Any:
    value = rig.path_resolve(path)
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else copy.copy(value)


def assign(rig: Any, values: dict[str, Any]) -> None:
    for path, value in values.items():
        if (steps := LAST_STEP.fullmatch(path)) and value_at(rig, path) != value:
            owner = rig.path_resolve(steps[1]) if steps[1] else rig
            if steps[2]:
                setattr(owner, steps[2], value)
            else:
                owner[json.loads(steps[3])] = value


@contextlib.contextmanager
def playing(rig: Any) -> Iterator[Callable[[Take], None]]:
    """Gives a function that makes a take the rig's only animation. What other actions key is then at rest."""
    had_animation = rig.animation_data is not None
    animation = rig.animation_data or rig.animation_data_create()
    if animation.use_tweak_mode:
        raise BakeError(f"Leave the NLA's tweak mode on '{rig.name}' first")
    alone = {"use_nla": False, "action_influence": 1.0, "action_blend_type": "REPLACE"}
    state = {name: getattr(animation, name) for name in (*alone, "action")}
    if getattr(animation, "action_slot", None):
        state["action_slot"] = animation.action_slot
    pose = {path: value_at(rig, path) for take in find_takes(rig) for path in take.paths}
    rest = {
        p: REST.get(p[bone.end() + 1 :], pose[p]) if (bone := BONE_PATH.match(p)) else pose[p] for p in pose
    }

    def update(settings: dict[str, Any], values: dict[str, Any]) -> None:
        for name, value in settings.items():
            setattr(animation, name, value)
        assign(rig, values)

    def play(take: Take) -> None:
        update({**alone, "action": take.action, **({"action_slot": take.slot} if take.slot else {})}, rest)

    try:
        yield play
    finally:
        update(state, pose)
        if not had_animation:
            rig.animation_data_clear()
