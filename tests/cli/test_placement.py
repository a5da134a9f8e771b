"""--height, --face-front and --name-clips."""

import numpy as np
import pytest
from bakes import Model, sliding_triangle
from rigs import gap, humanoid, matrix, posed_points


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


@pytest.mark.parametrize("height", ["1.8m", "180cm", "1.8"])
def test_height_is_that_of_the_default_pose_once_it_is_turned(meshkiln, tmp_path, height):
    model = Model()
    model.mesh([(0, 0, 2), (1, 0, 2), (0, 3, 11)])
    model.save(tmp_path / "m.gltf")
    flags = ["--rotate", "-90,0,0", "--height", height, "--origin", "base"]
    bounds = meshkiln.json("info", "m.gltf", *flags)["bounds"]
    assert bounds["min"] == pytest.approx([-0.1, 0, -0.3], abs=1e-5)
    assert bounds["max"] == pytest.approx([0.1, 1.8, 0.3], abs=1e-5)


def test_a_height_that_cannot_be_set_is_refused(meshkiln, tmp_path):
    model = sliding_triangle(tmp_path / "m.gltf")
    assert "no height" in meshkiln("info", model, "--rotate", "90,0,0", "--height", "2m", status=1).stderr
    assert "give one" in meshkiln("info", model, "--scale", 2, "--height", "2m", status=2).stderr
    assert "such as 1.8m" in meshkiln("info", model, "--height", "tall", status=2).stderr


@pytest.mark.parametrize(("degrees", "way"), [(90, "+X"), (180, "-Z"), (-90, "-X")])
def test_a_humanoid_that_faces_away_is_noted_and_can_be_turned(meshkiln, tmp_path, degrees, way):
    body = humanoid().marked().animated("Bow", {}, {"chest": matrix(degrees=(2, 0, 0))})
    body.copy().transformed(matrix(degrees=(0, degrees, 0))).save(tmp_path / "away.glb")
    (note,) = meshkiln.json("bake", "away.glb", "-o", "out")["warnings"]
    assert note["code"] == "facing-away" and f"faces {way}" in note["message"]

    assert gap(posed_points(meshkiln, "away.glb", "--face-front"), body.points({})) < 1e-5
    assert codes(meshkiln.json("bake", "away.glb", "--face-front", "--height", "1m", "-o", "out")) == []
    meshkiln("verify", "out/away.bake.json")


def test_facing_is_found_by_shape_too_and_left_alone_when_near_the_front(meshkiln, tmp_path):
    body = humanoid().marked()
    for i, bone in enumerate(body.bones.values()):
        bone.name = f"joint{i}"
    body.copy().transformed(matrix(degrees=(0, 200, 0))).save(tmp_path / "away.glb")
    near = body.transformed(matrix(degrees=(0, 20, 0)))
    near.save(tmp_path / "near.glb")
    for name in "away.glb", "near.glb":
        assert gap(posed_points(meshkiln, name, "--face-front"), near.points({})) < 1e-5


def test_a_chosen_facing_is_not_noted_and_a_model_with_none_is_not_turned(meshkiln, tmp_path):
    humanoid().marked().animated("Bow", {}, {"chest": matrix(degrees=(2, 0, 0))}).save(tmp_path / "body.glb")
    assert codes(meshkiln.json("bake", "body.glb", "--rotate", "0,180,0", "-o", "out")) == []
    report = meshkiln.json("info", sliding_triangle(tmp_path / "m.gltf"), "--face-front")
    assert codes(report) == ["option-ignored"]
    assert np.array_equal(report["bounds"]["max"], [1, 1, 0])


def test_an_exporters_clip_name_becomes_the_files_on_request(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    for name in "mixamo.com", "Wave", "Armature|mixamo.com|Layer0":
        model.slide(node, name)
    model.save(tmp_path / "Slow Run.gltf")

    def names(*flags):
        return [clip["name"] for clip in meshkiln.json("bake", "Slow Run.gltf", *flags, "-o", "out")["clips"]]

    assert names()[0] == "mixamo.com"
    assert names("--name-clips") == ["Slow Run", "Wave", "Slow Run_2"]
    meshkiln("verify", "out/Slow Run.bake.json")
