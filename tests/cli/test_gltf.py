"""What poses do not show of the glTF reader and writer: attributes, winding, materials and errors."""

import base64
import json
import struct

import numpy as np
import pytest
from bakes import TRIANGLE, Model
from glb import Glb

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
UP = [(0, 0, 1)] * 3


@pytest.fixture
def through(meshkiln, tmp_path):
    """Runs a model through a command, and gives the GLB that results, with the warnings."""

    def run(model, command="convert", *flags):
        done = meshkiln(command, model.save(tmp_path / "in.gltf"), *flags, "-o", "out.glb")
        result = Glb(tmp_path / "out.glb")
        result.warnings = done.stderr
        return result

    return run


def triangle(**how):
    model = Model()
    model.mesh(**how)
    return model


def first_primitive(model):
    return model.json["meshes"][0]["primitives"][0]


def raw_accessor(model, data, stride=None, **spec):
    view = {"buffer": 0, "byteOffset": len(model.binary), "byteLength": len(data), "byteStride": stride}
    model.binary += data + bytes(-len(data) % 4)
    return model.add("accessors", {"bufferView": model.add("bufferViews", view), "count": 3, **spec})


def face_normals(glb):
    a, b, c = glb.attribute("POSITION").reshape(-1, 3, 3).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_keep_their_winding(through, mode, order):
    out = through(triangle(positions=[(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], indices=order, mode=mode))
    assert np.array_equal(face_normals(out), UP * 2)
    assert np.allclose(out.attribute("NORMAL"), UP * 2)


@pytest.mark.parametrize(
    ("mode", "written", "xs"), [(0, 0, [0, 1, 0]), (2, 1, [0, 1, 1, 0, 0, 0]), (3, 1, [0, 1, 1, 0])]
)
def test_points_and_lines(through, mode, written, xs):
    out = through(triangle(mode=mode))
    assert out.primitives[0]["mode"] == written
    assert out.attribute("POSITION")[:, 0].tolist() == xs


@pytest.mark.parametrize("skinned", [False, True])
def test_normals_tangents_and_winding_under_a_mirroring_uneven_scale(through, skinned):
    normal, tangent = np.ones(3) / 3**0.5, np.array([1, -1, 0]) / 2**0.5
    weights = {"JOINTS_0": [(0, 0, 0, 0)] * 3, "WEIGHTS_0": [(0.5, 0, 0, 0)] * 3} if skinned else {}
    model = triangle(positions=np.eye(3), NORMAL=[normal] * 3, TANGENT=[(*tangent, 1)] * 3, **weights)
    model.json["nodes"][0]["scale"] = [-1, 2, 5]
    if skinned:
        model.json["nodes"][0]["skin"] = model.add("skins", {"joints": [0]})
    out = through(model, "pose")
    assert np.allclose(out.attribute("NORMAL"), face_normals(out), atol=1e-6)
    assert (out.attribute("NORMAL")[:, 1] > 0).all()
    assert np.allclose(out.attribute("TANGENT"), [(-(0.2**0.5), -(0.8**0.5), 0, -1)] * 3, atol=1e-6)


def test_strided_normalised_and_sparse_accessors(through):
    model = triangle(NORMAL=UP)
    interleaved = struct.pack("<" + "2b2x2H" * 3, -128, 127, 0, 65535, -127, 0, 13107, 0, 0, 0, 0, 0)
    attributes = first_primitive(model)["attributes"]
    common = {"stride": 8, "type": "VEC2", "normalized": True}
    attributes["TEXCOORD_0"] = raw_accessor(model, interleaved, componentType=5120, **common)
    attributes["TEXCOORD_1"] = raw_accessor(model, interleaved, componentType=5123, byteOffset=4, **common)
    at, values = (
        model.json["accessors"][index] for index in (model.accessor([2], 5121), model.accessor([7.5]))
    )
    sparse = {"count": 1, "indices": at, "values": values}
    attributes["_HEAT"] = model.add(
        "accessors", {"count": 3.0, "type": "SCALAR", "componentType": 5126, "sparse": sparse}
    )
    out = through(model)
    assert np.allclose(out.attribute("TEXCOORD_0"), [(-1, 1), (-1, 0), (0, 0)])
    assert np.allclose(out.attribute("TEXCOORD_1"), [(0, 1), (0.2, 0), (0, 0)])
    assert out.attribute("_HEAT").ravel().tolist() == [0, 0, 7.5]


def test_primitives_with_different_attributes_share_a_mesh(through):
    tilted = [(0.6, 0, 0.8)] * 3
    model = triangle(NORMAL=tilted, COLOR_0=[(0.5, 0, 0)] * 3)
    model.mesh(NORMAL=tilted, TEXCOORD_0=[(0.25, 0.75)] * 3)
    model.mesh()
    model.json["meshes"] = [{"primitives": [mesh["primitives"][0] for mesh in model.json["meshes"]]}]
    del model.json["nodes"][1:]
    out = through(model)
    assert np.allclose(out.attribute("NORMAL"), tilted * 2 + UP)
    del out.primitives[2:]
    assert out.attribute("COLOR_0").tolist() == [[0.5, 0, 0, 1]] * 3 + [[1, 1, 1, 1]] * 3
    assert out.attribute("TEXCOORD_0").tolist() == [[0, 0]] * 3 + [[0.25, 0.75]] * 3


def textured(uri, **material):
    model = triangle(material=0, TEXCOORD_0=[(0, 0)] * 3)
    model.add("images", {"uri": uri})
    model.add(
        "textures",
        {"source": 0, "sampler": model.add("samplers", {"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})},
    )
    model.add("materials", material or {"emissiveTexture": {"index": 0}})
    return model


def test_a_material_survives(through, tmp_path):
    (tmp_path / "é 50%.png").write_bytes(PNG)
    moved = {"KHR_texture_transform": {"offset": [0.5, 0.25], "rotation": 1.5, "scale": [2, 3]}}
    pbr = {"baseColorFactor": [0.5, 0.25, 1, 0.75], "metallicFactor": 0.5, "roughnessFactor": 0.125}
    material = {
        "name": 'a "name"\n\\',
        "pbrMetallicRoughness": {**pbr, "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": moved}},
        "normalTexture": {"index": 0, "scale": 2},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "alphaMode": "MASK",
        "alphaCutoff": 0.25,
        "doubleSided": True,
    }
    out = through(textured("%C3%A9%2050%25.png", **material))
    assert out.json["materials"] == [material]
    assert out.json["samplers"] == [{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 33648}]
    assert PNG in out.binary
    assert not out.attribute("TEXCOORD_1").any()


def test_a_gltf_has_its_files_beside_it(meshkiln, tmp_path):
    model = textured("data:image/png;base64," + base64.b64encode(PNG).decode())
    meshkiln("convert", model.save(tmp_path / "in.gltf"), "-o", "out/a b#.gltf")
    assert json.loads((tmp_path / "out/a b#.gltf").read_text())["buffers"][0]["uri"] == "a%20b%23.bin"
    assert "warning" not in meshkiln("convert", "out/a b#.gltf", "-o", "back.glb").stderr
    assert PNG in Glb(tmp_path / "back.glb").binary


@pytest.mark.parametrize("name", ["absent.png", "text.png"])
def test_an_unusable_image_is_a_warning(through, tmp_path, name):
    (tmp_path / "text.png").write_text("no picture")
    out = through(textured(name))
    assert name in out.warnings
    assert "textures" not in out.json


def test_only_the_default_scene_is_read(meshkiln, tmp_path):
    model = triangle()
    model.mesh(positions=np.array(TRIANGLE) * 2)
    path = model.save(tmp_path / "in.gltf")
    path.write_text(
        json.dumps({**json.loads(path.read_text()), "scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}]})
    )
    assert "2 scenes" in meshkiln("convert", path, "-o", "out.glb").stderr
    assert Glb(tmp_path / "out.glb").attribute("POSITION").max(0).tolist() == [2, 2, 0]


def test_animation_pointers_drive_nodes_and_single_weights(through):
    model = triangle(morphs=[[(9, 9, 9)] * 3, [(0, 0, 1)] * 3])
    model.clip("A", (0, "", [0, 1], [(0, 0, 0), (4, 0, 0)]), (0, "", [0, 2], [0, 1]), (0, "", [0, 3], [0, 1]))
    pointers = ["/nodes/0/translation", "/nodes/0/weights/1", "/materials/0/alphaCutoff"]
    for channel, pointer in zip(model.json["animations"][0]["channels"], pointers, strict=True):
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    out = through(model, "pose", "--clip", "A", "--time", 0.5)
    assert out.attribute("POSITION")[0].tolist() == [2, 0, 0.25]
    assert "dropped 1" in out.warnings
    out = through(model)
    assert max(out.accessor(s["input"]).max() for s in out.json["animations"][0]["samplers"]) == 3


def test_flat_shading_follows_a_morph_in_the_written_file(through, meshkiln, tmp_path):
    model = triangle(morphs=[[(0, 0, 0), (0, 0, 0), (0, -1, 1)]])
    model.json["meshes"][0]["weights"] = [1]
    through(model)
    meshkiln("pose", "out.glb", "-o", "posed.glb")
    assert np.allclose(Glb(tmp_path / "posed.glb").attribute("NORMAL"), [(0, -1, 0)] * 3, atol=1e-6)


def test_a_vrm_with_its_exporters_habits(through, meshkiln, tmp_path):
    model = triangle(morphs=[[(0, 0, 1)] * 3])
    first_primitive(model).update(material=-1, indices=-1, extras={"targetNames": ["Joy"]})
    first_primitive(model)["targets"][0]["NORMAL"] = -1
    model.json["extensionsUsed"] = ["VRM"]
    out = through(model)
    assert out.json["meshes"][0]["extras"]["targetNames"] == ["Joy"]
    assert "not read: VRM (but for its humanoid bones)" in out.warnings
    meshkiln("info", (tmp_path / "out.glb").rename(tmp_path / "avatar.VRM"))


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (["extensionsRequired"], ["ACME_warp"], ["ACME_warp"]),
        (["asset", "version"], "1.0", ["glTF 1.0"]),
        (["nodes", 0, "mesh"], 4, ["node 0", "mesh 4"]),
        (["nodes", 0, "children"], [0], ["own ancestors"]),
        (["nodes", 0, "scale"], [1, "2", 3], ["node 0", "'scale'"]),
        (["accessors", 0, "count"], 4, ["accessor 0", "byte 48"]),
        (["accessors", 0, "type"], "VEC2", ["mesh 0", "POSITION"]),
        (["accessors", 0], {"count": 4e9, "type": "VEC3", "componentType": 5126}, ["accessor 0", "claims"]),
        (["accessors", 1, "componentType"], 5126, ["mesh 0", "integers"]),
        (["accessors", 0, "count"], 2, ["mesh 0", "2 vertices"]),
        (["accessors", 3, "count"], 1, ["animation 0", "1 output values for 2 keys"]),
        (["bufferViews", 0, "byteOffset"], 999, ["buffer view 0", "buffer 0"]),
        (["bufferViews", 0, "byteStride"], 4, ["accessor 0", "stride"]),
        (["buffers", 0, "uri"], "gone.bin", ["buffer 0", "gone.bin", "--asset-root"]),
        (["animations", 0, "channels", 0, "sampler"], 1, ["animation 0", "samplers"]),
    ],
)
def test_errors_name_the_place_and_the_cause(meshkiln, tmp_path, path, value, words):
    file = triangle(indices=[0, 1, 2]).slide(0).save(tmp_path / "bad.gltf")
    document = holder = json.loads(file.read_text())
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    file.write_text(json.dumps(document))
    message = meshkiln("convert", file, "-o", "out.glb", status=1).stderr
    assert all(word in message for word in ["bad.gltf", *words]), message


def test_a_cut_glb_says_so(through, meshkiln, tmp_path):
    through(triangle())
    (tmp_path / "cut.glb").write_bytes((tmp_path / "out.glb").read_bytes()[:-8])
    assert "cut short" in meshkiln("convert", "cut.glb", "-o", "never.glb", status=1).stderr
