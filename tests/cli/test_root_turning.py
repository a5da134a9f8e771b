"""Root motion that takes turning out too."""

import json

import numpy as np
import pytest
from rigs import gap, humanoid, matrix, posed_points
from scipy.spatial.transform import Rotation

MANIFEST = "out/body.bake.json"
FPS = "--fps", 10


@pytest.fixture
def bake(meshkiln, tmp_path):
    def run(body, poses, *flags):
        body.marked().animated("Go", *poses).save(tmp_path / "body.glb")
        done = meshkiln("bake", "body.glb", "--root-turning", "--no-preview", *FPS, *flags, "-o", "out")
        meshkiln("verify", MANIFEST)
        manifest = json.loads((tmp_path / MANIFEST).read_text())
        (clip,) = manifest["clips"]
        for time in (0, 0.33, 1.75, 9):
            at = "--clip", "Go", "--time", time
            miss = gap(posed_points(meshkiln, MANIFEST, *at), posed_points(meshkiln, "body.glb", *at))
            assert miss <= clip["max_error"] + 1e-5
        return clip | {"said": done.stderr, "requires": manifest["requires"]}

    return run


def turns(clip):
    return Rotation.from_quat(np.reshape(clip["root_motion"]["rotation"], (-1, 4)))


def yaw(degrees):
    return Rotation.from_euler("y", degrees, degrees=True)


def bend(role):
    """Three quarters of a circle, which starts away from the origin."""
    places = [(5, 0, 0), (7, 0, 2), (9, 0, 0), (7, 0, -2)]
    return [{role: matrix(place, (0, 90 * k, 0))} for k, place in enumerate(places)]


@pytest.mark.parametrize("flags", [["--mode", "vertex"], ["--mode", "bone"], ["--max-error", "2mm"]], ids=str)
def test_a_walk_round_a_bend_loops_in_place(bake, flags):
    clip = bake(humanoid().with_other_axes(5), bend("hips"), *flags)
    assert "root-motion" in clip["requires"]
    assert clip["loop"]
    assert clip["max_error"] < 0.002
    assert np.abs([clip["bounds"]["min"][2], clip["bounds"]["max"][2]]).max() < 0.2
    wanted = yaw(np.linspace(0, 270, clip["frame_count"]))
    assert (turns(clip) * wanted.inv()).magnitude().max() < 1e-4
    assert clip["root_motion"]["translation"][-3:] == pytest.approx([7, 0, -2], abs=1e-5)


@pytest.mark.parametrize(("target", "axis"), [("unity", 1), ("unreal", 2)])
def test_it_turns_about_the_targets_vertical(bake, target, axis):
    angles = turns(bake(humanoid(), bend("hips"), "--target", target))[10].as_rotvec(degrees=True)
    assert angles == pytest.approx(-90 * np.eye(3)[axis], abs=0.01)  # both are left-handed


def test_a_root_bone_outranks_swaying_hips(bake):
    poses = [pose | {"hips": matrix(degrees=(0, 20 * (k % 2), 0))} for k, pose in enumerate(bend("root"))]
    clip = bake(humanoid().insert("root", None, ["hips"], (0, 0, 0)), poses)
    assert (turns(clip)[10] * yaw(90).inv()).magnitude() < 1e-4


def test_a_turn_on_the_spot(bake):
    clip = bake(humanoid(), [{}, {"hips": matrix(degrees=(0, -80, 0))}])
    assert clip["loop"]
    assert (turns(clip)[-1] * yaw(-80).inv()).magnitude() < 1e-4
    assert "root motion is zero" not in clip["said"]


def test_a_twisting_chest_is_no_turn(bake):
    clip = bake(humanoid(), [{}, {"spine0": matrix(degrees=(0, 60, 0))}])
    assert "rotation" not in clip["root_motion"]
    assert "root motion is zero" in clip["said"]


def test_a_somersault_does_not_spin_the_track(bake):
    poses = [{"hips": matrix((0, 0, k), (90 * k, 10 * k, 3 * (k % 4)))} for k in range(5)]
    track = turns(bake(humanoid(), poses))
    assert np.degrees((track[1:] * track[:-1].inv()).magnitude()).max() < 3
    assert (track[-1] * yaw(40).inv()).magnitude() < 1e-4
