"""What survives a trip through the FBX writer. tests/external has other programs read its files."""

import json

import numpy as np
import pytest
from bakes import TRIANGLE, Model
from fbx_files import File, assert_near, integers, key, pose, reals
from fbx_samples import arm, gap, prop, quaternions


def assert_poses_survive(meshkiln, source, times, tolerance=3e-4):
    warnings = meshkiln("convert", source, "-o", "written.fbx").stderr
    for time in times:
        wanted, got = (pose(meshkiln, path, time).positions for path in (source, "written.fbx"))
        assert len(got) == len(wanted) and gap(got, wanted) < tolerance
    return warnings


def test_a_character_at_any_time(meshkiln, tmp_path):
    assert_poses_survive(meshkiln, arm(tmp_path / "arm.gltf"), [None, 0.13, 0.49, 0.5, 0.5995, 0.6, 0.83, 1])


def test_the_same_scene_gives_the_same_bytes(meshkiln, tmp_path):
    for name in ("first.fbx", "second.FBX"):
        meshkiln("convert", prop(tmp_path / "prop.gltf"), "-o", name)
    data = (tmp_path / "first.fbx").read_bytes()
    assert data == (tmp_path / "second.FBX").read_bytes()
    assert data.startswith(b"Kaydara FBX Binary  \0\x1a\0" + (7400).to_bytes(4, "little"))


def test_a_skinned_mesh_ignores_its_moving_node_but_not_for_unweighted_vertices(meshkiln, tmp_path):
    file = File(creator="Blender")
    model, geometry = file.mesh(Lcl_Rotation=(10, 20, 30), GeometricScaling=(1, 2, 3))
    file.skin(geometry, (file.node("Bone", Lcl_Translation=(0, 1, 0)), {0: 1, 1: 1}, (2, 0, 0)))
    file.animate(file.take(stop=1)[1], model, "Lcl Translation", Z=[key(0, 0), key(1, 5)])
    (tmp_path / "source.fbx").write_bytes(file.binary())
    assert_poses_survive(meshkiln, "source.fbx", [None, 0.7])


def test_features_that_only_fbx_holds(meshkiln, tmp_path):
    file = File()
    model, geometry = file.mesh(GeometricRotation=(0, 30, 0), Lcl_Translation=(1, 0, 0))
    bones = file.node("Still"), file.node("Turning", RotationPivot=(0, 1, 0), RotationOrder=4)
    blend = {"SkinningType": "Blend", "Indexes": integers([1, 2]), "BlendWeights": reals([0.25, 1])}
    file.skin(geometry, *((bone, {1: 0.5, 2: 0.5}, (0, 0, 0)) for bone in bones), **blend)
    channel = file.morph(geometry, [40, 100], {1: (0, 0, 3)}, {1: (1, 0, 0)}, percent=70)
    layer = file.take(stop=1)[1]
    file.animate(layer, bones[1], "Lcl Rotation", X=[key(0, 0), key(1, 100)], Z=[key(0, 0), key(1, 70)])
    file.animate(layer, channel, "DeformPercent", DeformPercent=[key(0, 0), key(1, 100)])
    file.animate(layer, model, "Lcl Translation", Y=[key(0, 0), key(1, 1)])
    (tmp_path / "source.fbx").write_bytes(file.binary())
    assert "warning" not in assert_poses_survive(meshkiln, "source.fbx", [None, 0.3, 0.85], 1e-3)


def test_meshes_on_bones_and_shared_meshes(meshkiln, tmp_path):
    model = Model()
    bone = model.mesh()
    skinned = model.mesh(JOINTS_0=[(0, 0, 0, 0)] * 3, WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    model.json["nodes"][skinned]["skin"] = model.add("skins", {"joints": [bone]})
    model.add("nodes", {"mesh": 0, "scale": [-1, 2, 1], "rotation": quaternions((0, 90, 30))[0]})
    assert_poses_survive(meshkiln, model.slide(bone).save(tmp_path / "source.gltf"), [0.5])
    assert (tmp_path / "written.fbx").read_bytes().count(b"PolygonVertexIndex") == 2


def test_materials_and_textures(meshkiln, tmp_path):
    (tmp_path / "paint.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    model = Model()
    placement = {"offset": [0.25, 0.5], "rotation": 0.5, "scale": [2, 3]}
    index = model.add("textures", {"source": model.add("images", {"uri": "paint.png"})})
    texture = {"index": index, "texCoord": 1, "extensions": {"KHR_texture_transform": placement}}
    numbers = {"baseColorFactor": [0.5, 0.25, 1, 0.75], "metallicFactor": 0.25, "roughnessFactor": 0.5}
    surface = {"pbrMetallicRoughness": {**numbers, "baseColorTexture": texture}, "alphaMode": "BLEND"}
    material = model.add("materials", {"name": "Paint", "occlusionTexture": {"index": index}, **surface})
    uvs = np.array(TRIANGLE)[:, :2]
    model.mesh(material=material, TEXCOORD_0=uvs, TEXCOORD_1=uvs / 2)
    model.mesh(mode=0)

    warnings = meshkiln("convert", model.save(tmp_path / "source.gltf"), "-o", "out/written.fbx").stderr
    assert "occlusion textures of 'Paint'" in warnings and "lines and points" in warnings
    meshkiln("convert", "out/written.fbx", "-o", "out/back.gltf")
    back = json.loads((tmp_path / "out" / "back.gltf").read_text())
    (read,) = back["materials"]
    assert (read["name"], read["alphaMode"], back["images"][0]["uri"]) == ("Paint", "BLEND", "paint.png")
    for name, value in numbers.items():
        assert read["pbrMetallicRoughness"][name] == pytest.approx(value)
    texture = read["pbrMetallicRoughness"]["baseColorTexture"]
    assert texture["texCoord"] == 1
    for name, value in placement.items():
        assert_near(texture["extensions"]["KHR_texture_transform"][name], value)


def test_tangents_keep_their_side(meshkiln, tmp_path):
    model = Model()
    tangents = [(0, 1, 0, -1), (1, 0, 0, 1), (1, 0, 0, -1)]
    model.mesh(NORMAL=[(0, 0, 1)] * 3, TANGENT=tangents, TEXCOORD_0=np.array(TRIANGLE)[:, :2])
    meshkiln("convert", model.save(tmp_path / "source.gltf"), "-o", "written.fbx")
    meshkiln("convert", "written.fbx", "-o", "back.gltf")
    back = json.loads((tmp_path / "back.gltf").read_text())
    accessor = back["accessors"][back["meshes"][0]["primitives"][0]["attributes"]["TANGENT"]]
    start = back["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
    data = (tmp_path / back["buffers"][0]["uri"]).read_bytes()
    assert_near(np.frombuffer(data, "<f4", 12, start), np.ravel(tangents))


def test_a_bone_is_listed_once_and_then_only_where_it_has_weights(meshkiln, tmp_path):
    model, count = Model(), 20
    bones = [model.add("nodes", {"name": f"Bone{i}", "translation": [i, 0, 0]}) for i in range(count)]
    skin = model.add("skins", {"joints": bones})
    for bone in bones:
        node = model.mesh(JOINTS_0=[(bone, 0, 0, 0)] * 3, WEIGHTS_0=[(1, 0, 0, 0)] * 3)
        model.json["nodes"][node]["skin"] = skin
    assert_poses_survive(meshkiln, model.slide(bones[7]).save(tmp_path / "many.gltf"), [None, 0.5])
    assert (tmp_path / "written.fbx").read_bytes().count(b"TransformLink") == 2 * count - 1
