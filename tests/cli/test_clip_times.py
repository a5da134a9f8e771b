"""Keys outside a clip's span, clips that play together, and keys half a turn apart."""

import numpy as np
import pytest
from bakes import Model, sliding_triangle
from fbx_files import File, assert_near, key, pose
from glb import Glb

MOVE = "Lcl Translation"


def codes(meshkiln, *words):
    return [warning["code"] for warning in meshkiln.json(*words)["warnings"]]


def durations(meshkiln, *words):
    return [clip["duration"] for clip in meshkiln.json("info", *words)["clips"]]


def test_keys_before_zero_are_reached_by_all_keys(meshkiln, tmp_path):
    model = sliding_triangle(tmp_path / "m.gltf", by=(2, 0, 0), times=(-1, 1))
    plain = pose(meshkiln, model, 0)
    assert "--all-keys" in plain.warnings
    assert_near(plain.positions[0], (1, 0, 0))
    wide = pose(meshkiln, model, 0.5, "--all-keys")
    assert "warning" not in wide.warnings
    assert_near(wide.positions[0], (0.5, 0, 0))
    assert meshkiln.json("bake", model, "--all-keys", "-o", "out")["clips"][0]["duration"] == 2
    meshkiln("verify", "out/m.bake.json")
    assert codes(meshkiln, "info", "out/m.bake.json") == []


@pytest.mark.parametrize(
    ("start", "stop", "duration", "delay"), [(0.1, 0.8, 3, 0), (3, 5, 4, 1), (5, 9, 5, 0)]
)
def test_keys_outside_a_take(meshkiln, start, stop, duration, delay):
    file = File()
    file.animate(file.take(start=start, stop=stop)[1], file.mesh()[0], MOVE, X=[key(4, 0), key(7, 3)])
    assert "keys-outside-clip" in pose(meshkiln, file, 0).warnings
    assert_near(pose(meshkiln, file, delay + 2, "--all-keys").positions[0], (2, 0, 0))
    assert durations(meshkiln, "model.fbx", "--all-keys") == pytest.approx([duration])


def test_keys_that_only_hold_outside_a_take_are_no_loss(meshkiln):
    file = File()
    keys = [key(-5, 0), key(0, 0), key(1, 3), key(9, 3)]
    file.animate(file.take(stop=1)[1], file.mesh()[0], MOVE, X=keys)
    assert "keys-outside-clip" not in pose(meshkiln, file, 0).warnings


def test_one_clip_for_each_object_is_joined(meshkiln, tmp_path):
    model = Model()
    model.slide(model.mesh(), "A", by=(0, 0, 2), times=(-1, 1))
    model.slide(model.mesh(), "B", by=(0, 0, 4), times=(0, 2))
    model.clip("C", (model.mesh(morphs=[[(0, 0, 3)] * 3]), "weights", (0, 1), (0, 1)))
    path = model.save(tmp_path / "m.gltf")
    assert "clips-disjoint" in codes(meshkiln, "bake", path, "-o", "apart", "--no-preview")
    flags = ["--join-clips", "Fall", "--all-keys"]
    assert codes(meshkiln, "bake", path, *flags, "-o", "out", "--precision", "float") == []
    meshkiln("verify", "out/m.bake.json")
    assert_near(pose(meshkiln, path, 1.5, *flags, clip="Fall").positions[::3, 2], (1.5, 1, 1.5))
    assert durations(meshkiln, "out/m.bake.json") == [3]


def test_joined_takes_keep_their_layers_and_motion_beats_stillness(meshkiln):
    file = File()
    first, second = file.mesh(name="A")[0], file.mesh(name="B")[0]
    layer = file.take("One", stop=1)[1]
    file.animate(layer, first, MOVE, Z=[key(0, 0), key(1, 2)])
    file.animate(layer, second, MOVE, Z=[key(0, 9), key(1, 9)])
    stack, layer = file.take("Two", stop=1)
    file.animate(layer, second, MOVE, Z=[key(0, 0), key(1, 4)])
    file.animate(file.add("AnimationLayer", "Add", to=stack), second, MOVE, Z=[key(0, 0), key(1, 2)])
    posed = pose(meshkiln, file, 0.5, "--join-clips", "All")
    assert "animation-dropped" not in posed.warnings
    assert_near(posed.positions[::3, 2], (1, 3))


def test_of_two_joined_clips_that_move_one_thing_the_first_wins(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    path = model.slide(node, "A", by=(1, 0, 0)).slide(node, "B", by=(5, 0, 0)).save(tmp_path / "m.gltf")
    assert codes(meshkiln, "bake", path, "-o", "out", "--no-preview") == []
    posed = pose(meshkiln, path, 1, "--join-clips", "All")
    assert "as 'A' does for 'B'" in posed.warnings
    assert_near(posed.positions[0], (1, 0, 0))


def test_a_huge_bake_is_announced_before_it_is_written(meshkiln, tmp_path):
    model = Model()
    points = np.random.default_rng(1).random((3000, 3))
    path = model.slide(model.mesh(points)).save(tmp_path / "m.gltf")
    (tmp_path / "file").touch()
    failed = meshkiln("bake", path, "--frames", 40000, "-o", "file/out", status=1)
    assert "will take 1.4 GB; --max-error" in failed.stderr


@pytest.mark.parametrize("source", ["euler", "quaternions"])
def test_no_converted_keys_are_half_a_turn_apart(meshkiln, tmp_path, source):
    if source == "euler":
        file, path, turn = File(), tmp_path / "m.fbx", 720
        file.animate(file.take(stop=2)[1], file.mesh()[0], "Lcl Rotation", Y=[key(0, 0), key(2, turn)])
        path.write_bytes(file.binary())
    else:
        model, turn = Model(), 180
        model.clip("Spin", (model.mesh(), "rotation", (0, 1), [(0, 0, 0, 1), (0, 1, 0, 0)]))
        path = model.save(tmp_path / "m.gltf")
    meshkiln("convert", path, "-o", "out.glb")
    glb = Glb(tmp_path / "out.glb")
    (sampler,) = glb.json["animations"][0]["samplers"]
    keys = glb.accessor(sampler["output"])
    assert (keys[1:] * keys[:-1]).sum(1).min() > 0.04
    assert np.degrees(2 * np.unwrap(np.arctan2(keys[:, 1], keys[:, 3])))[-1] == pytest.approx(turn, abs=0.01)
