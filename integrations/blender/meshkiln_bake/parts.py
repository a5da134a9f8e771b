"""One object, instance or particle system through all the frames, and the Alembic objects that it becomes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .geometry import Sample, Triangles
from .ogawa import EMPTY, Archive, Compound, Object, Series

# The type and width of each property of a shape.
FORMS = {
    "P": ("f4", 3),
    "N": ("f4", 3),
    "uv": ("f4", 2),
    "Cd": ("f4", 4),
    ".faceCounts": ("i4", 1),
    ".faceIndices": ("i4", 1),
    ".pointIds": ("u8", 1),
    ".velocities": ("f4", 3),
    ".widths": ("f4", 1),
}
MATRIX_OPERATION = 3 << 4
HIDDEN, AS_PARENT = 0, -1


def transform(archive: Archive, name: str, matrices: list[int], children: list[Object]) -> Object:
    """Each of `matrices` is from store_matrix."""
    stack: dict[str, Series | Compound] = {
        ".ops": Series([archive.store([MATRIX_OPERATION], "u1")], "u1", is_array=False),
        ".vals": Series(matrices, "f8", 16, is_array=False),
    }
    return Object(name, "AbcGeom_Xform_v3", {".xform": Compound(stack)}, children)


def store_matrix(archive: Archive, matrix: Any) -> int:
    return archive.store(np.transpose(matrix), "f8")


def load_matrix(archive: Archive, reference: int) -> Any:
    return archive.load(reference, "f8").reshape(4, 4).T


def transformed(archive: Archive, sample: Sample, matrix: Any, change: Any) -> Sample:
    """`change` is what the matrix gains in a second, which adds to the velocities."""
    vectors = {
        name: archive.load(sample.arrays[name], "f4").reshape(-1, 3)
        for name in ("P", "N", ".velocities")
        if name in sample.arrays
    }
    points, turn = vectors["P"], matrix[:3, :3]
    own_speeds = vectors.get(".velocities", np.zeros_like(points))
    arrays = {
        "P": points @ turn.T + matrix[:3, 3],
        ".velocities": own_speeds @ turn.T + points @ change[:3, :3].T + change[:3, 3],
    }
    if "N" in vectors:
        normals = vectors["N"] @ np.linalg.pinv(turn)
        arrays["N"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    if ".widths" in sample.arrays:
        arrays[".widths"] = archive.load(sample.arrays[".widths"], "f4") * np.cbrt(abs(np.linalg.det(turn)))
    stored = {name: archive.store(values, "f4") for name, values in arrays.items()}
    return replace(sample, arrays={**sample.arrays, **stored})


@dataclass
class Moment:
    sample: Sample
    matrix: int
    renders: bool


@dataclass(eq=False)
class Part:
    name: str
    moments: dict[int, Moment] = field(default_factory=dict)  # by frame, of those on which it exists
    triangles: Triangles | None = None  # None for particles

    def is_remade(self) -> bool:
        return not self.triangles or len({m.sample.arrays[".faceIndices"] for m in self.moments.values()}) > 1

    def only_bends(self, frames: int) -> bool:
        """Whether it is a mesh that always shows, with the same faces, materials, UVs and colours."""
        samples = [moment.sample for moment in self.moments.values()]
        fixed = {(*map(s.arrays.get, ("uv", "Cd")), *s.face_sets.items()) for s in samples}
        return len(fixed) == 1 and not self.is_remade() and all(self.shows(frames))

    def move_points_instead(self, archive: Archive, rate: float) -> None:
        """Particles and changing faces go straight between frames, so a node's curve would be error."""
        matrices = {frame: load_matrix(archive, moment.matrix) for frame, moment in self.moments.items()}
        # A mirror stays on the node, where it turns the faces over.
        is_mirrored = np.linalg.det(list(matrices.values())).sum() < 0
        mirror = np.diag([-1 if is_mirrored else 1, 1, 1, 1])
        for frame, moment in self.moments.items():
            change = (matrices.get(frame + 1, matrices[frame]) - matrices[frame]) * rate
            moment.sample = transformed(archive, moment.sample, mirror @ matrices[frame], mirror @ change)
            moment.matrix = store_matrix(archive, mirror)

    def held(self, frames: int) -> list[Moment]:
        """While it does not exist, it stays as it last was, or as it first will be."""
        moment = next(iter(self.moments.values()))
        return [moment := self.moments.get(frame, moment) for frame in range(frames)]

    def shows(self, frames: int) -> list[bool]:
        """What is never rendered was still chosen for the bake, so only a change of that hides it."""
        renders = {frame for frame, moment in self.moments.items() if moment.renders} or self.moments
        return [frame in renders for frame in range(frames)]

    def shape(self, samples: list[Sample]) -> Object:
        def series(name: str, kind: str, extent: int, metadata: str = "") -> Series:
            return Series([s.arrays.get(name, EMPTY) for s in samples], kind, extent, metadata=metadata)

        names = {name for sample in samples for name in sample.arrays}
        geometry: dict[str, Series | Compound] = {}
        for name in filter(names.__contains__, FORMS):
            meaning = "interpretation=rgba;" if name == "Cd" else ""
            if f"{name}.indices" in names:
                values, indices = series(name, *FORMS[name]), series(f"{name}.indices", "u4", 1)
                geometry[name] = Compound({".vals": values, ".indices": indices}, meaning + "geoScope=fvr")
            else:
                geometry[name] = series(name, *FORMS[name], meaning + "geoScope=vtx")
        if "Cd" in geometry:
            geometry[".arbGeomParams"] = Compound({"Cd": geometry.pop("Cd")})

        face_sets = []
        for name in dict.fromkeys(name for sample in samples for name in sample.face_sets):
            faces = Series([sample.face_sets.get(name, EMPTY) for sample in samples], "i4")
            face_sets.append(Object(name, "AbcGeom_FaceSet_v1", {".faceset": Compound({".faces": faces})}))
        schema = "AbcGeom_PolyMesh_v1" if self.triangles else "AbcGeom_Points_v1"
        return Object(self.name, schema, {".geom": Compound(geometry)}, face_sets)

    def object(self, archive: Archive, frames: int, rate: float) -> Object:
        if self.is_remade() and len({moment.matrix for moment in self.moments.values()}) > 1:
            self.move_points_instead(archive, rate)
        moments = self.held(frames)
        shape = self.shape([moment.sample for moment in moments])
        node = transform(archive, self.name, [moment.matrix for moment in moments], [shape])
        flags = {True: archive.store([AS_PARENT], "i1"), False: archive.store([HIDDEN], "i1")}
        node.properties["visible"] = Series(
            [flags[shows] for shows in self.shows(frames)], "i1", is_array=False
        )
        return node
