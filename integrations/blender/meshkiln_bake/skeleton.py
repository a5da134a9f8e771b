"""Hands over a rig's own bones and weights, which bake far smaller than its vertices.

Nothing is assumed of the modifiers. The first frame is taken back through its weights to the rest pose, and
the result is used only if skinning it gives every frame that Blender evaluated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix

from .geometry import read_array
from .ogawa import Archive
from .parts import Part, load_matrix

# Of the largest coordinate: what rounding to floats may leave.
TOLERANCE = 2e-5


@dataclass
class Joint:
    name: str
    parent: int | None
    inverse_bind: Any
    world: Any  # a matrix for each frame
    keys: Any = None  # translation, rotation (x, y, z, w) and scale, for each frame


@dataclass
class Skin:
    part: Part
    joints: Any  # for each point, a row of indices
    weights: Any
    positions: Any
    normal_matrices: Any  # take each point's normals from the part's first frame to the rest pose
    is_mirrored: bool


def split(matrices: Any) -> tuple[Any, Any]:
    """Keys, and the matrices that they make, which have lost any shear."""
    parts = [Matrix(matrix.tolist()).decompose() for matrix in matrices]
    keys = np.array([(*place, turn.x, turn.y, turn.z, turn.w, *scale) for place, turn, scale in parts])
    return keys, np.array([Matrix.LocRotScale(*each) for each in parts])


def is_near(ours: Any, theirs: Any) -> bool:
    return bool(np.abs(ours - theirs).max() <= TOLERANCE * np.abs(theirs).max())


def apply(matrices: Any, points: Any) -> Any:
    return np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3]


class Skeleton:
    """Call add_mesh for each new part, add_frame at each frame, and then bind."""

    def __init__(self, rig: Any) -> None:
        self.rig = rig
        self.bones = [pose.bone for pose in rig.pose.bones]
        self.numbers = {bone.name: number for number, bone in enumerate(self.bones)}
        self.poses: list[Any] = []
        self.influences: dict[Part, list[list[tuple[int, float]]]] = {}
        self.holders: dict[Part, int | None] = {}
        self.joints: list[Joint] = []

    def add_frame(self, graph: Any) -> None:
        rig = self.rig.evaluated_get(graph)
        matrices = read_array(rig.pose.bones, "matrix", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
        self.poses.append(np.array(rig.matrix_world) @ matrices)

    def add_mesh(self, part: Part, thing: Any) -> None:
        source = thing.original
        groups = source.vertex_groups if source.find_armature() == self.rig else []
        bones = {group.index: self.numbers[group.name] for group in groups if group.name in self.numbers}
        bones = {group: bone for group, bone in bones.items() if self.bones[bone].use_deform}
        self.influences[part] = [
            [
                (bones[each.group], each.weight)
                for each in vertex.groups
                if each.weight and each.group in bones
            ]
            for vertex in thing.data.vertices
        ]
        is_held = source.parent == self.rig and source.parent_type == "BONE"
        self.holders[part] = self.numbers.get(source.parent_bone) if is_held else None

    def add_joint(self, name: str, parent: int | None, inverse_bind: Any, world: Any) -> int:
        """A key cannot hold shear, so a joint that has some within its parent becomes a root."""
        above = self.joints[parent].world if parent is not None else np.identity(4)
        keys, local = split(np.linalg.pinv(above) @ world)
        if parent is not None and not is_near(above @ local, world):
            return self.add_joint(name, None, inverse_bind, world)
        self.joints.append(Joint(name, parent, inverse_bind, above @ local, keys))
        return len(self.joints) - 1

    def bind_part(self, archive: Archive, part: Part, space: Any) -> Skin | None:
        moments = list(part.moments.values())
        world = np.array([space @ load_matrix(archive, moment.matrix) for moment in moments])
        is_mirrored = np.linalg.det(world[0]) < 0
        # Points with no weights follow their object.
        upright = world @ np.diag([-1 if is_mirrored else 1, 1, 1, 1])
        own = self.add_joint(f"{part.name}_origin", self.holders[part], np.identity(4), upright)
        influences = [each or [(own, 1.0)] for each in self.influences[part]]
        width = -(-max(map(len, influences)) // 4) * 4
        table = np.array([each + [(0, 0)] * (width - len(each)) for each in influences])
        joints, weights = table[..., 0].astype(int), table[..., 1] / table[..., 1].sum(axis=1, keepdims=True)

        used, places = np.unique(joints, return_inverse=True)
        palettes = np.stack(
            [self.joints[each].world @ self.joints[each].inverse_bind for each in used], axis=1
        )

        def blended(frame: int) -> Any:
            return np.einsum("vw,vwij->vij", weights, palettes[frame][places.reshape(joints.shape)])

        def evaluated(frame: int) -> Any:
            return apply(world[frame], archive.load(moments[frame].sample.arrays["P"], "f4").reshape(-1, 3))

        first = blended(0)
        if np.linalg.det(first).min() <= 0:
            return None
        positions = apply(np.linalg.inv(first), evaluated(0))
        if not all(
            is_near(apply(blended(frame), positions), evaluated(frame)) for frame in range(len(world))
        ):
            return None
        normal_matrices = (np.linalg.pinv(world[0, :3, :3]) @ first[:, :3, :3]).transpose(0, 2, 1)
        return Skin(part, joints, weights, positions, normal_matrices, is_mirrored)

    def bind(self, archive: Archive, parts: list[Part], space: Any) -> list[Skin] | Part:
        """The skins, or else a part that the bones do not explain."""
        for part in parts:
            if not part.only_bends(len(self.poses)):
                return part
        poses = space @ np.array(self.poses)
        for number, bone in enumerate(self.bones):  # parents come first
            parent = self.numbers[bone.parent.name] if bone.parent else None
            self.add_joint(bone.name, parent, np.linalg.inv(bone.matrix_local), poses[:, number])
        skins = []
        for part in parts:
            if not (skin := self.bind_part(archive, part, space)):
                return part
            skins.append(skin)
        return skins
