"""Files that break a rule, but that other programs open."""

import numpy as np
import pytest
from bakes import TRIANGLE, Model
from glb import Glb

UVS = [(0, 0), (1, 0), (0, 1)]


def convert(meshkiln, path, *flags):
    report = meshkiln.json("convert", path, *flags, "-o", "out.glb")
    return Glb(meshkiln.folder / "out.glb"), {warning["code"] for warning in report["warnings"]}


@pytest.mark.parametrize("name", ["NORMAL", "TEXCOORD_0", "COLOR_0", "morph", "keys"])
def test_an_empty_accessor_is_left_out(meshkiln, tmp_path, name):
    model = Model()
    model.slide(model.mesh())
    empty = model.add("accessors", {"componentType": 5126, "type": "VEC3", "count": 0})
    primitive = model.json["meshes"][0]["primitives"][0]
    if name == "morph":
        primitive["targets"] = [{"POSITION": empty}]
    elif name == "keys":
        model.json["animations"][0]["samplers"][0]["output"] = empty
    else:
        primitive["attributes"][name] = empty
    out, codes = convert(meshkiln, model.save(tmp_path / "m.gltf"))
    assert np.array_equal(out.attribute("POSITION"), TRIANGLE) and "data-malformed" in codes
    assert set(out.primitives[0]["attributes"]) == {"POSITION", "NORMAL"}


def test_a_third_texture_coordinate_is_ignored(meshkiln, tmp_path):
    model = Model()
    model.mesh(TEXCOORD_0=[(0, 0, 7), (9, 9, 7), (9, 9, 7)])
    accessors = model.json["accessors"]
    indices, values = model.accessor([1, 2], 5123), model.accessor([(1, 0, 7), (0, 1, 7)])
    accessors[1]["sparse"] = {
        "count": 2,
        "indices": {"bufferView": accessors[indices]["bufferView"], "componentType": 5123},
        "values": {"bufferView": accessors[values]["bufferView"]},
    }
    assert np.array_equal(convert(meshkiln, model.save(tmp_path / "m.gltf"))[0].attribute("TEXCOORD_0"), UVS)


def test_nan_that_moves_no_vertex_is_replaced(meshkiln, tmp_path):
    model = Model()
    colors = [(np.inf, 0, 0, 1)] * 3
    model.mesh(morphs=[TRIANGLE], NORMAL=[(0, 0, 1)] * 3, TEXCOORD_0=[(np.nan, 0), *UVS[1:]], COLOR_0=colors)
    model.json["meshes"][0]["primitives"][0]["targets"][0]["NORMAL"] = model.accessor([(np.nan, 0, 0)] * 3)
    for accessor in model.json["accessors"]:
        del accessor["min"], accessor["max"]
    out, codes = convert(meshkiln, model.save(tmp_path / "m.gltf"))
    assert np.array_equal(out.attribute("TEXCOORD_0"), UVS) and codes == {"value-changed"}
    assert out.attribute("COLOR_0")[:, 0].tolist() == [1, 1, 1]
    assert "NaN" in meshkiln("check", "m.gltf", status=1).stdout


def test_a_long_integer_and_a_stray_byte(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    model.json["nodes"][node].update(name="T?r", extras={"id": 2**64 - 1})
    path = model.save(tmp_path / "m.gltf")
    text = path.read_bytes()
    for stored, flags, name, warnings in [
        (b"T\xfcr", [], "T\ufffdr", {"text-encoding"}),
        (b"T\xfcr", ["--text-encoding", "latin1"], "Tür", set()),
        ("Tür".encode(), ["--text-encoding", "latin1"], "Tür", {"option-ignored"}),
    ]:
        path.write_bytes(text.replace(b"T?r", stored))
        out, codes = convert(meshkiln, path, *flags)
        assert (out.json["nodes"][0]["name"], codes) == (name, warnings)


@pytest.mark.parametrize("extension", ["glb", "gltf", "fbx", "obj", "x"])
def test_a_scene_with_no_geometry_opens_again(meshkiln, tmp_path, extension):
    (tmp_path / "none.gltf").write_text('{"asset": {"version": "2.0"}}')
    meshkiln("convert", "none.gltf", "-o", f"out.{extension}")
    assert meshkiln.json("info", f"out.{extension}")["triangles"] == 0
