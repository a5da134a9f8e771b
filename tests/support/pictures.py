"""Picture files, and models that wear them."""

import io
import struct

import numpy as np
from fbx_files import File, element, reals
from glb import Glb
from PIL import Image


def noise(height=6, width=10, channels=4, seed=1):
    return np.random.default_rng(seed).integers(1, 256, (height, width, channels), "u1")


def encode(texels, kind="PNG", **how):
    out = io.BytesIO()
    Image.fromarray(np.array(texels, "u1")).save(out, kind, **how)
    return out.getvalue()


def decode(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGBA")).astype(int)


def psd(texels, packed=False):
    """With no layers."""
    height, width, channels = texels.shape
    header = b"8BPS" + struct.pack(">H6xHIIHH12xH", 1, channels, height, width, 8, 3, packed)
    rows = [
        bytes([width - 1] * packed) + row.tobytes() for plane in np.moveaxis(texels, 2, 0) for row in plane
    ]
    return header + struct.pack(">H", width + 1) * (len(rows) * packed) + b"".join(rows)


def dds(code, data, height=6, width=10, dxgi=None):
    header = struct.pack("<4s7I44x2I4s40x", b"DDS ", 124, 0x1007, height, width, 0, 0, 1, 32, 4, code)
    return header + (struct.pack("<5I", dxgi, 3, 0, 1, 0) if dxgi else b"") + data


def fbx_wearing(folder, maps, creator="test", **properties):
    """`maps` gives a file's name for each property."""
    file = File(creator=creator)
    model, geometry = file.mesh()
    element(geometry, "UV", "ByVertice", UV=reals([0, 0, 1, 0, 0, 1]))
    material = file.add("Material", "M", to=model, **properties)
    for driving, name in maps.items():
        file.add("Texture", to=material, driving=driving).fill(RelativeFilename=name)
    (folder / "m.fbx").write_bytes(file.binary())
    return folder / "m.fbx"


def obj_wearing(folder, statements):
    (folder / "m.mtl").write_text(f"newmtl M\n{statements}\n")
    (folder / "m.obj").write_text(
        "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl M\nf 1/1 2/1 3/1\n"
    )
    return folder / "m.obj"


class Look(Glb):
    """A model's first material, once it is converted to GLB."""

    def __init__(self, meshkiln, model, *flags):
        self.warnings = meshkiln("convert", model, *flags, "--quiet", "-o", "look.glb").stderr
        super().__init__(meshkiln.folder / "look.glb")
        first = self.json["materials"][0]
        self.material = {**first, **first["pbrMetallicRoughness"]}

    def texels(self, slot="baseColorTexture"):
        image = self.json["images"][self.json["textures"][self.material[slot]["index"]]["source"]]
        view = self.json["bufferViews"][image["bufferView"]]
        data = self.binary[view.get("byteOffset", 0) :][: view["byteLength"]]
        assert data.startswith(b"\x89PNG")
        return decode(data)
