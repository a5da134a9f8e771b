"""Draco data from Google's own encoder."""

import base64
import json
import re
import subprocess

import numpy as np
import pytest
from glb import Glb

# Each vertex's UV and normal follow from its position, whatever order the encoder leaves them in.
PYRAMID = [(1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 0, 1), (0, 1, 0)]


def encode(folder, *flags):
    lines = [f"v {x} {y} {z}\nvn {x} {y} {z}\nvt {(x + 1) / 2} {(z + 1) / 2}" for x, y, z in PYRAMID]
    lines += ["f " + " ".join(f"{v}/{v}/{v}" for v in (i + 1, (i + 1) % 4 + 1, 5)) for i in range(4)]
    (folder / "in.obj").write_text("\n".join(lines) + "\n")
    subprocess.run(
        ["draco_encoder", "-i", "in.obj", "-o", "in.drc", "-qn", "12", *flags], cwd=folder, check=True
    )
    return (folder / "in.drc").read_bytes()


def wrap(folder, data):
    ids = {"POSITION": 0, "TEXCOORD_0": 1, "NORMAL": 2}
    extensions = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": ids}}
    document = {
        "asset": {"version": "2.0"},
        "extensionsRequired": list(extensions),
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": ids, "extensions": extensions}]}],
        "accessors": [{"componentType": 5126, "count": 5, "type": kind} for kind in ("VEC3", "VEC2", "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    (folder / "in.gltf").write_text(json.dumps(document))
    return "in.gltf"


@pytest.mark.parametrize("flags", [["-cl", "0"], ["-cl", "10"], ["--metadata"]])
def test_attributes_and_winding_survive(meshkiln, tmp_path, flags):
    meshkiln("convert", wrap(tmp_path, encode(tmp_path, *flags)), "-o", "out.glb")
    out = Glb(tmp_path / "out.glb")
    positions = out.attribute("POSITION")
    assert np.allclose(out.attribute("NORMAL"), positions, atol=0.01)
    assert np.allclose(out.attribute("TEXCOORD_0"), (positions[:, ::2] + 1) / 2, atol=0.01)
    assert np.allclose(np.linalg.det(positions.reshape(-1, 3, 3)), [1] * 4, atol=0.01)


def test_damage_is_an_error(meshkiln, tmp_path):
    data = encode(tmp_path, "-cl", "0")
    assert "damaged" in meshkiln("info", wrap(tmp_path, data[:-20]), status=1).stderr
    boastful = data[:11] + b"\xff\xff\xff\xff\x07" + data[12:]
    assert "limit" in meshkiln("info", wrap(tmp_path, boastful), status=1).stderr


def test_a_false_count_of_orientations_is_refused(meshkiln, tmp_path):
    """Draco itself would decode them all, and then give the mesh."""
    data = encode(tmp_path, "-cl", "7")
    # The count, the bits that it counts, and then the range of the UVs.
    (found,) = re.finditer(rb"[\x01-\x0c]\0\0\0.{3,6}\0\0\0\0\xff\x03\0\0", data, re.DOTALL)
    boastful = data[: found.start()] + b"\0\0\x10\0" + data[found.start() + 4 :]
    assert "damaged" in meshkiln("info", wrap(tmp_path, boastful), status=1).stderr
