"""Writes small Alembic files. Faces are given as the format has them, clockwise."""

import struct
import sys
from dataclasses import dataclass, field

import numpy as np

DATA = 1 << 63
TYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "text"]
IRREGULAR = sys.float_info.max / 32
SQUARE = np.array([(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)], float)  # facing +Z
SCALE, TRANSLATE, AXIS_AND_ANGLE, MATRIX, ROTATE_X, ROTATE_Y, ROTATE_Z = range(7)


@dataclass
class Property:
    """`sampling` is an index into the archive's; 1 is the first that it was given."""

    samples: list
    kind: str = "f4"
    extent: int = 1
    metadata: str = ""
    sampling: int = 1
    is_array: bool = True


class Compound(dict):
    metadata = ""


@dataclass
class Object:
    name: str
    metadata: str = ""
    properties: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def visible(self, *flags):
        self.properties["visible"] = Property(list(flags), "i1", is_array=False)
        return self


def attribute(samples, extent, scope, interpretation="", indices=None, **how):
    metadata = f"geoScope={scope};interpretation={interpretation}"
    values = Property(samples, extent=extent, metadata=metadata, **how)
    if indices is None:
        return values
    compound = Compound({".vals": values, ".indices": Property(indices, "u4")})
    compound.metadata = metadata
    return compound


def mesh(name="Shape", points=(SQUARE,), faces=([(0, 1, 2, 3)],), extras=None, sampling=1, sets=None, **more):
    geometry = {
        "P": Property(list(points), extent=3, sampling=sampling),
        ".faceCounts": Property([[len(face) for face in frame] for frame in faces], "i4"),
        ".faceIndices": Property([[i for face in frame for i in face] for frame in faces], "i4"),
        ".arbGeomParams": extras or {},
        **more,
    }
    children = [
        Object(set_name, "schema=AbcGeom_FaceSet_v1", {".faceset": {".faces": Property([members], "i4")}})
        for set_name, members in (sets or {}).items()
    ]
    return Object(name, "schema=AbcGeom_PolyMesh_v1", {".geom": geometry}, children)


def particles(name, points, ids, extras=None, **more):
    geometry = {"P": Property(points, extent=3), ".pointIds": Property(ids, "u8"), **more}
    return Object(name, "schema=AbcGeom_Points_v1", {".geom": {**geometry, ".arbGeomParams": extras or {}}})


def xform(name, *children, operations=(), values=(), inherits=(True,)):
    schema = {".inherits": Property(list(inherits), "?", is_array=False)}
    if operations:
        schema[".ops"] = Property([[op << 4 for op in operations]], "u1", len(operations), is_array=False)
        schema[".vals"] = Property(list(values), "f8", len(values[0]), is_array=False)
    return Object(name, "schema=AbcGeom_Xform_v3", {".xform": schema}, list(children))


def instance(name, path):
    return Object(name, "isInstance=1", {".instanceSource": Property([path], "text", is_array=False)})


def counted(text):
    return struct.pack("<I", len(text.encode())) + text.encode()


class Archive:
    """`gap` is how many bytes to leave empty after the header."""

    def __init__(self, gap=0):
        self.gap, self.body, self.stored = gap, bytearray(), {}

    def block(self, count, content):
        offset = 16 + self.gap + len(self.body)
        self.body += struct.pack("<Q", count) + content
        return offset

    def data(self, content):
        return DATA | self.block(len(content), content)

    def group(self, references):
        return self.block(len(references), struct.pack(f"<{len(references)}Q", *references))

    def sample(self, content):
        if content not in self.stored:
            self.stored[content] = self.data(bytes(16) + content)
        return self.stored[content]

    def series(self, given):
        """Its group, the bits of its header and the numbers that follow them."""
        blobs = [
            s.encode() + b"\0" if given.kind == "text" else np.array(s, given.kind).tobytes()
            for s in given.samples
        ]
        changed = [i for i in range(1, len(blobs)) if blobs[i] != blobs[i - 1]] or [0]
        kept = blobs[:1] + (blobs[changed[0] : changed[-1] + 1] if changed[0] else [])
        references = [r for blob in kept for r in [self.sample(blob), DATA][: 1 + given.is_array]]
        bits = 1 + given.is_array | TYPES.index(given.kind) << 4 | 3 << 8 | given.extent << 12
        return (
            self.group(references),
            bits,
            struct.pack("<4I", len(blobs), changed[0], changed[-1], given.sampling),
        )

    def compound(self, properties):
        groups, headers = [], b""
        for name, child in properties.items():
            group, bits, numbers = (
                (self.compound(child), 0, b"") if isinstance(child, dict) else self.series(child)
            )
            groups.append(group)
            headers += struct.pack("<I", bits | 2 << 2 | 255 << 20) + numbers
            headers += counted(name) + counted(getattr(child, "metadata", ""))
        return self.group([*groups, self.data(headers)]) if groups else 0

    def parent(self, properties, children):
        """Each child is its name, its metadata and its group."""
        headers = b"".join(counted(name) + b"\xff" + counted(metadata) for name, metadata, _ in children)
        groups = [group for *_, group in children]
        return self.group([self.compound(properties), *groups, self.data(headers + bytes(32))])

    def object(self, given):
        return self.parent(given.properties, [(c.name, c.metadata, self.object(c)) for c in given.children])

    def save(self, path, top, samplings=((1, [0]),)):
        """Each sampling is the length of its cycle, and the times within the first."""
        times = b"".join(
            struct.pack(f"<IdI{len(t)}d", 0, cycle, len(t), *t) for cycle, t in [(1, [0]), *samplings]
        )
        versions = [self.data(struct.pack("<i", version)) for version in (0, 10800)]
        root = self.group([*versions, top, DATA, self.data(times), DATA])
        with open(path, "wb") as file:
            file.write(b"Ogawa\xff\0\1" + struct.pack("<Q", root))
            file.seek(16 + self.gap)
            file.write(self.body)
        return path


def save(path, *objects, gap=0, **how):
    archive = Archive(gap)
    return archive.save(path, archive.object(Object("", children=list(objects))), **how)


def effect():
    """One of everything, over two seconds."""
    colors = attribute([[(1, 0, 0)], [(0, 1, 0)], [(0, 0, 1)]], 3, "con", "rgb")
    normals = attribute([[(0, 0, 1)], [(0, 1, 1)]], 3, "fvr", indices=[[0] * 4])
    uvs = attribute([SQUARE[:, :2]], 2, "vtx")
    flag = mesh("Flag", [SQUARE, SQUARE + 1], extras={"Cd": colors}, sets={"Cloth": [0]}, N=normals, uv=uvs)
    speeds = {".velocities": Property([[], SQUARE[:3], SQUARE], extent=3)}
    drop = mesh("Drop", [[], SQUARE[:3], SQUARE], [[], [(0, 1, 2)], [(0, 1, 2, 3)]], **speeds)
    widths = {".widths": attribute([[0.5]], 1, "con")}
    sparks = particles("Sparks", [SQUARE[:1], SQUARE[:2], SQUARE[2:3]], [[7], [7, 8], [8]], **widths)
    turning = {"operations": [TRANSLATE, ROTATE_Y], "values": [(0, 0, 0, 0), (1, 0, 0, 90)]}
    loose = xform("Loose", drop, inherits=(True, False))
    return [xform("Pole", flag, loose, **turning).visible(-1, -1, 0), instance("Copy", "/Pole/Flag"), sparks]
