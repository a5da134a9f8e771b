"""Writes joints, their keys and the meshes on them as glTF. Its materials are only names."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from .ogawa import Archive
from .skeleton import Joint, Skin

COMPONENTS = {"u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CHANNELS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


class SkinFile:
    def __init__(self, joints: list[Joint]) -> None:
        self.joints = joints
        self.tables: dict[str, list[Any]] = {"materials": []}
        self.binary = bytearray()
        for number, joint in enumerate(joints):
            self.add(
                "nodes", {"name": joint.name, **{n: joint.keys[0, at].tolist() for n, at in CHANNELS.items()}}
            )
            if joint.parent is not None:
                self.tables["nodes"][joint.parent].setdefault("children", []).append(number)
        self.roots = [number for number, joint in enumerate(joints) if joint.parent is None]
        binds = self.accessor([joint.inverse_bind.T.ravel() for joint in joints])
        self.add("skins", {"joints": list(range(len(joints))), "inverseBindMatrices": binds})

    def add(self, table: str, entry: Any) -> int:
        self.tables.setdefault(table, []).append(entry)
        return len(self.tables[table]) - 1

    def accessor(self, values: Any, kind: str = "f4") -> int:
        rows = np.asarray(values, "<" + kind).reshape(len(values), -1)
        view = self.add(
            "bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": rows.nbytes}
        )
        self.binary += rows.tobytes()
        form = {"componentType": COMPONENTS[kind], "type": SHAPES[rows.shape[1]], "count": len(rows)}
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": view, **form, **limits})

    def material(self, name: str) -> int:
        entry, known = {"name": name}, self.tables["materials"]
        return known.index(entry) if entry in known else self.add("materials", entry)

    def add_mesh(self, archive: Archive, skin: Skin) -> None:
        sample = skin.part.moments[0].sample
        points = archive.load(sample.arrays[".faceIndices"], "i4")
        corners = {
            name: archive.load(sample.arrays[name], "f4").reshape(-1, width)[archive.load(indices, "u4")]
            for name, width in (("N", 3), ("uv", 2), ("Cd", 4))
            if (indices := sample.arrays.get(f"{name}.indices"))
        }
        rows = np.column_stack([points, *corners.values()])
        _, firsts, vertices = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        points, values = points[firsts], {name: each[firsts] for name, each in corners.items()}

        normals = np.einsum("vij,vj->vi", skin.normal_matrices[points], values["N"])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        attributes = {"POSITION": self.accessor(skin.positions[points]), "NORMAL": self.accessor(normals)}
        if "uv" in values:
            attributes["TEXCOORD_0"] = self.accessor(values["uv"] * (1, -1) + (0, 1))
        if "Cd" in values:
            attributes["COLOR_0"] = self.accessor(values["Cd"])
        for at in range(0, skin.joints.shape[1], 4):
            attributes[f"JOINTS_{at // 4}"] = self.accessor(skin.joints[points, at : at + 4], "u2")
            attributes[f"WEIGHTS_{at // 4}"] = self.accessor(skin.weights[points, at : at + 4])

        triangles = vertices.reshape(-1, 3)[:, :: 1 if skin.is_mirrored else -1]
        primitives = [
            {
                "attributes": attributes,
                "indices": self.accessor(triangles[archive.load(faces, "i4")].ravel(), "u4"),
                "material": self.material(name),
            }
            for name, faces in sample.face_sets.items()
        ]
        mesh = self.add("meshes", {"name": skin.part.name, "primitives": primitives})
        self.roots.append(self.add("nodes", {"name": skin.part.name, "mesh": mesh, "skin": 0}))

    def add_clip(self, name: str, frames: range, rate: float) -> None:
        times = self.accessor(np.arange(len(frames)) / rate)
        samplers: list[dict[str, int]] = []
        channels = []
        for number, joint in enumerate(self.joints):
            for channel, at in CHANNELS.items():
                channels.append({"sampler": len(samplers), "target": {"node": number, "path": channel}})
                samplers.append({"input": times, "output": self.accessor(joint.keys[frames, at])})
        self.add("animations", {"name": name, "channels": channels, "samplers": samplers})

    def write(self, path: Path) -> None:
        path.with_suffix(".bin").write_bytes(self.binary)
        self.add("buffers", {"uri": path.with_suffix(".bin").name, "byteLength": len(self.binary)})
        self.add("scenes", {"nodes": self.roots})
        path.write_text(
            json.dumps({"asset": {"version": "2.0"}, "scene": 0, **self.tables}), encoding="utf-8"
        )
