"""Writes small USD files. One tree of prims can be saved as text, as a crate or in a package."""

import io
import struct
import zipfile
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], float)
# A crate's number for each type, and how its numbers are stored.
TYPES = {
    "bool": (1, "u1"),
    "int": (3, "<i4"),
    "int64": (5, "<i8"),
    "float": (8, "<f4"),
    "double": (9, "<f8"),
    "matrix4d": (15, "<f8"),
    "quatf": (17, "<f4"),
    "quath": (18, "<f2"),
    "texCoord2f": (20, "<f4"),
    "double3": (23, "<f8"),
    "float3": (24, "<f4"),
    "point3f": (24, "<f4"),
    "color3f": (24, "<f4"),
    "half3": (25, "<f2"),
}
ARRAY, INLINE, PACKED = 1 << 63, 1 << 62, 1 << 61


@dataclass
class Prim:
    """`properties` maps "TYPE NAME" to a value or to a dict of samples. Quaternions are w, x, y, z."""

    kind: str
    name: str
    properties: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    reference: tuple | None = None  # file, prim, offset, scale


def mesh(name="M", points=TRIANGLE, more=None, children=()):
    faces = {"int[] faceVertexCounts": [3], "int[] faceVertexIndices": [0, 1, 2]}
    return Prim("Mesh", name, {**faces, "point3f[] points": points, **(more or {})}, list(children))


def value_text(kind, value):
    if kind.endswith("[]") or kind == "rel":
        return "[" + ", ".join(value_text(kind[:-2] if kind != "rel" else "path", v) for v in value) + "]"
    if kind in ("token", "asset", "path"):
        return {"token": '"%s"', "asset": "@%s@", "path": "<%s>"}[kind] % value
    if np.ndim(value):
        return "(" + ", ".join(value_text(kind, part) for part in value) + ")"
    return str(value)


def prim_text(prim):
    lines = [f'def {prim.kind} "{prim.name}"']
    if prim.reference:
        lines.append("(prepend references = @{}@<{}> (offset = {}; scale = {}))".format(*prim.reference))
        lines[-1] = lines[-1].replace("@@", "")
    lines.append("{")
    for declaration, value in prim.properties.items():
        kind = declaration.split()[0]
        if isinstance(value, dict):
            samples = "".join(f"{time}: {value_text(kind, v)},\n" for time, v in value.items())
            lines.append(f"{declaration}.timeSamples = {{\n{samples}}}")
        else:
            lines.append(f"{declaration} = {value_text(kind, value)}")
    return "\n".join([*lines, *map(prim_text, prim.children), "}\n"])


def text(*prims, **settings):
    """A prim may be its own text. By default a unit is a metre, and a time code a second."""
    settings = {"metersPerUnit": 1, "timeCodesPerSecond": 1, **settings}
    head = "".join(f"{key} = {value}\n" for key, value in settings.items() if value is not None)
    return f"#usda 1.0\n(\n{head})\n" + "\n".join(p if isinstance(p, str) else prim_text(p) for p in prims)


def lz4(data):
    """One block of literals, after its size."""
    more = len(data) - 15
    head = bytes([len(data) << 4]) if more < 0 else b"\xf0" + b"\xff" * (more // 255) + bytes([more % 255])
    return struct.pack("<QB", 1 + len(head) + len(data), 0) + head + data


def packed_integers(numbers, size=4):
    steps = np.diff([0, *map(int, numbers)]).tolist()
    common = max(sorted(set(steps)), key=steps.count, default=0)
    codes, rest = bytearray((len(steps) + 3) // 4), b""
    for i, step in enumerate(steps):
        if step != common:
            code = next(c for c in (1, 2, 3) if abs(step) < 1 << 8 * (size >> 3 - c) - 1)
            codes[i // 4] |= code << i % 4 * 2
            rest += step.to_bytes(size >> 3 - code, "little", signed=True)
    return lz4(common.to_bytes(size, "little", signed=True) + codes + rest)


def place_in(table, key):
    return table.setdefault(key, len(table))


class Crate:
    def __init__(self, prims, version):
        self.version = version
        self.data = bytearray(struct.pack("<8s3B77x", b"PXR-USDC", 0, version, 0))
        self.tokens, self.strings, self.paths, self.fields = {";-)": 0}, {}, {"": 0}, {}
        self.sets, self.specs, self.tree = [], [], []
        units = {"metersPerUnit": self.value("double", 1), "timeCodesPerSecond": self.value("double", 1)}
        self.add_spec("", 7, "", units, {}, prims, False)

    def store(self, kind, data, flags=0):
        self.data += data
        return flags | kind << 48 | len(self.data) - len(data)

    def token(self, name):
        return place_in(self.tokens, name)

    def count(self, count):
        return struct.pack("<Q" if self.version >= 7 else "<I", count)

    def names(self, names):
        return struct.pack(f"<{len(names)}I", *map(self.token, names))

    def array(self, number, values):
        head = self.count(len(values))
        if values.ndim > 1 or len(values) < 16:
            return self.store(number, head + values.tobytes(), ARRAY)
        if values.dtype.kind == "i":
            body = packed_integers(values, values.itemsize)
        elif np.all(values == values.round()):
            body = b"i" + packed_integers(values)
        else:
            table, picks = np.unique(values, return_inverse=True)
            body = b"t" + struct.pack("<I", len(table)) + table.tobytes() + packed_integers(picks)
        return self.store(number, head + body, ARRAY | PACKED)

    def value(self, kind, value):
        if kind in ("token", "asset"):
            return INLINE | (11 if kind == "token" else 12) << 48 | self.token(value)
        if kind == "token[]":
            return self.store(11, self.count(len(value)) + self.names(value), ARRAY)
        number, stored = TYPES[kind.removesuffix("[]")]
        values = np.array(value, stored)
        values = np.roll(values, -1, -1) if kind.startswith("quat") else values
        if kind.endswith("[]"):
            return self.array(number, values) if len(values) else ARRAY | number << 48
        small = (
            np.diag(values) if values.ndim == 2 and not np.any(values - np.diag(np.diag(values))) else values
        )
        if kind in ("float", "double") and np.float32(value) == values:
            small = values.astype("<f4")
        elif small.ndim == 1 and not kind.startswith("quat") and np.all(small == small.astype("i1")):
            small = small.astype("i1")
        if small.nbytes <= 4:
            return INLINE | number << 48 | int.from_bytes(small.tobytes(), "little")
        return self.store(number, values.tobytes())

    def samples(self, kind, samples):
        times = self.store(48, struct.pack(f"<Q{len(samples)}d", len(samples), *samples))
        words = [self.value(kind, value) for value in samples.values()]
        return self.store(46, struct.pack(f"<{4 + len(words)}Q", 8, times, 8, len(words), *words))

    def property_fields(self, kind, value):
        if kind == "rel":
            targets = [place_in(self.paths, path) for path in value]
            return {"targetPaths": self.store(34, struct.pack(f"<BQ{len(value)}I", 3, len(value), *targets))}
        given = (
            {"timeSamples": self.samples(kind, value)}
            if isinstance(value, dict)
            else {"default": self.value(kind, value)}
        )
        return {"typeName": self.value("token", kind), **given}

    def prim_fields(self, prim):
        fields = {"specifier": INLINE | 42 << 48, "typeName": self.value("token", prim.kind)}
        if prim.reference:
            file, path, *retiming = prim.reference
            link = place_in(self.strings, self.token(file)), place_in(self.paths, path), *retiming
            fields["references"] = self.store(35, struct.pack("<BQIIddQ", 32, 1, *link, 0))
        return fields

    def add_spec(self, path, kind, name, fields, properties, children, has_sibling):
        declared = [(*declaration.split(), value) for declaration, value in properties.items()]
        for key, names in (
            ("primChildren", [c.name for c in children]),
            ("properties", [d[1] for d in declared]),
        ):
            if names:
                fields[key] = self.store(41, struct.pack("<Q", len(names)) + self.names(names))
        self.specs.append((place_in(self.paths, path), len(self.sets), kind))
        self.sets += [*(place_in(self.fields, (self.token(key), word)) for key, word in fields.items()), -1]
        first, entry = len(self.tree), [self.paths[path], self.token(name) * (1 if kind in (6, 7) else -1), 0]
        self.tree.append(entry)
        for i, (of, own, value) in enumerate(declared):
            more = bool(children) or i + 1 < len(declared)
            self.add_spec(
                f"{path}.{own}", 8 if of == "rel" else 1, own, self.property_fields(of, value), {}, [], more
            )
        for child in children:
            parts = self.prim_fields(child), child.properties, child.children
            self.add_spec(f"{path}/{child.name}", 6, child.name, *parts, child is not children[-1])
        size = len(self.tree) - first
        entry[2] = (size if size > 1 else 0) if has_sibling else (-1 if size > 1 else -2)

    def encode(self):
        def columns(rows):
            return struct.pack("<Q", len(rows)) + b"".join(map(packed_integers, zip(*rows, strict=True)))

        words = b"".join(name.encode() + b"\0" for name in self.tokens)
        sections = {
            "TOKENS": struct.pack("<QQ", len(self.tokens), len(words)) + lz4(words),
            "STRINGS": struct.pack(f"<Q{len(self.strings)}I", len(self.strings), *self.strings),
            "FIELDS": columns([key[:1] for key in self.fields])
            + lz4(b"".join(struct.pack("<Q", key[1]) for key in self.fields)),
            "FIELDSETS": columns([(number,) for number in self.sets]),
            "PATHS": struct.pack("<Q", len(self.paths)) + columns(self.tree),
            "SPECS": columns(self.specs),
        }
        data, table = bytearray(self.data), struct.pack("<Q", len(sections))
        for name, section in sections.items():
            table += struct.pack("<16sQQ", name.encode(), len(data), len(section))
            data += section
        struct.pack_into("<Q", data, 16, len(data))
        return bytes(data + table)


def crate(*prims, version=8):
    """References and relationships may name only paths that the crate has."""
    return Crate(list(prims), version).encode()


def package(path, files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return path


def save(path, *prims):
    """In the form of its extension."""
    if path.suffix == ".usdz":
        return package(path, {"m.usdc": crate(*prims)})
    path.write_bytes(crate(*prims) if path.suffix == ".usdc" else text(*prims).encode())
    return path


def shifted(x=0, y=0, z=0):
    return [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (x, y, z, 1)]


def arm(more=None, children=()):
    """A triangle with its last corner on a joint at (1, 0, 0), which turns 90 degrees about Z in 2 s."""
    motion = {
        "token[] joints": ["Hip/Knee"],
        "float3[] translations": [(1, 0, 0)],
        "quatf[] rotations": {0: [(1, 0, 0, 0)], 2: [(0.5**0.5, 0, 0, 0.5**0.5)]},
        "half3[] scales": [(1, 1, 1)],
        "token[] blendShapes": ["Other", "Bulge"],
        "float[] blendShapeWeights": {0: [1, 0], 2: [1, 1]},
    }
    bones = {
        "token[] joints": ["Hip", "Hip/Knee"],
        "matrix4d[] bindTransforms": [shifted(), shifted(1)],
        "matrix4d[] restTransforms": [shifted(), shifted(1)],
        "rel skel:animationSource": ["/Arm/Motion"],
    }
    weights = {
        "token[] skel:joints": ["Hip/Knee", "Hip"],
        "int[] primvars:skel:jointIndices": [1, 1, 0],
        "float[] primvars:skel:jointWeights": [1, 1, 1],
        "rel skel:skeleton": ["/Arm/Bones"],
    }
    skin = mesh("Skin", more={**weights, **(more or {})}, children=children)
    return Prim(
        "SkelRoot",
        "Arm",
        {},
        [skin, Prim("Skeleton", "Bones", bones), Prim("SkelAnimation", "Motion", motion)],
    )


def everything():
    """A skin, a reference, changing faces, particles and a point instancer."""
    faces = {
        "int[] faceVertexCounts": {0: [3], 2: [3] * 16},
        "int[] faceVertexIndices": {0: [0, 1, 2], 2: [2, 0, 1] * 16},
    }
    sparks = {"point3f[] points": {0: TRIANGLE, 2: TRIANGLE[:2]}, "int64[] ids": {0: [4, 5, 6], 2: [6, 7]}}
    copies = {
        "int[] protoIndices": {0: [0], 2: [0, 0]},
        "point3f[] positions": {0: TRIANGLE[:1], 2: TRIANGLE[1:]},
        "rel prototypes": ["/Rocks/M"],
    }
    return [
        arm(),
        mesh("Fluid", more=faces),
        Prim("Mesh", "Late", reference=("", "/Fluid", 1, 0.5)),
        Prim("Points", "Sparks", sparks),
        Prim("PointInstancer", "Rocks", copies, [mesh()]),
    ]


def png(color):
    data = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(data, "png")
    return data.getvalue()


def shader(name, kind, *lines):
    return "\n".join([f'def Shader "{name}" {{', f'uniform token info:id = "{kind}"', *lines, "}"])


MATERIAL = "\n".join(
    [
        'def Material "Wood" {',
        "token outputs:surface.connect = <Surface.outputs:surface>",
        'string inputs:set = "second"',
        shader(
            "Surface",
            "UsdPreviewSurface",
            "color3f inputs:diffuseColor.connect = </Wood/Color.outputs:rgb>",
            "float inputs:roughness.connect = <../Rough.outputs:r>",
            "float inputs:metallic = 0.25",
            "float inputs:opacity = 0.5",
        ),
        shader(
            "Color",
            "UsdUVTexture",
            "asset inputs:file = @./maps/color.png@",
            'token inputs:wrapS = "mirror"',
            "float2 inputs:st.connect = </Wood/Place.outputs:result>",
        ),
        shader("Rough", "UsdUVTexture", "asset inputs:file = @maps/rough.png@"),
        shader(
            "Place",
            "UsdTransform2d",
            "float inputs:rotation = 90",
            "float2 inputs:scale = (2, 3)",
            "float2 inputs:in.connect = </Wood/Reader.outputs:result>",
        ),
        shader("Reader", "UsdPrimvarReader_float2", "string inputs:varname.connect = </Wood.inputs:set>"),
        "}",
    ]
)


def composed():
    """The files of a package with every arc, value clips, a blend shape and a textured material."""
    shape = Prim("BlendShape", "S", {"float3[] offsets": TRIANGLE})
    bound = {
        "token[] skel:blendShapes": ["Bulge"],
        "rel skel:blendShapeTargets": ["S"],
        "rel material:binding": ["/Wood"],
    }
    wheel = {
        "float3 xformOp:rotateXYZ": {0: (0, 0, 0), 2: (0, 90, 0)},
        "token[] xformOpOrder": ["xformOp:rotateXYZ"],
    }
    arcs = """def "A" (inherits = </Class>; specializes = </Base>; payload = @clip.usdc@</M>
                       variantSets = "v"; variants = {string v = "a"}
                       clips = {dictionary a = {asset[] assetPaths = [@clip.usdc@]; string primPath = "/M"
                                double2[] active = [(0, 0)]; double2[] times = [(0, 0), (2, 1)]}})
              {variantSet "v" = {"a" {color3f[] primvars:displayColor = [(1, 0, 0)]}}}"""
    return {
        "m.usda": text(arcs, 'class "Class" {}', subLayers="[@parts.usda@]"),
        "parts.usda": text(arm(bound, [shape]), MATERIAL, Prim("Xform", "Base", wheel)),
        "clip.usdc": crate(mesh(points={0: TRIANGLE, 1: 2 * TRIANGLE})),
        "maps/color.png": png("red"),
        "maps/rough.png": png("grey"),
    }
