"""Real captures with locked feet, and one prop in real hands."""

import numpy as np
import pytest
from rigs import loose, tube
from strides import joint_paths, speeds

PACK = "outfit/1_quaternius_universal"
SUPERHERO = f"{PACK}/gltf/Superhero_Male_FullBody.gltf"
CMU_UNIT = 0.05644


def test_a_planted_toe_of_a_capture_slides_under_2_cm_a_second(meshkiln, corpus, tmp_path):
    capture, times = corpus / "bvh/cmu_walk.bvh", np.arange(4, 359) / 120  # past its T pose

    def paths(*words):
        meshkiln("convert", *words, "-o", "out.glb")
        return joint_paths(tmp_path / "out.glb", times)

    source = paths(capture)
    free = paths(corpus / SUPERHERO, "--clips-from", capture)
    locked = paths(corpus / SUPERHERO, "--clips-from", capture, "--lock-feet")
    for theirs, ours in (("LeftToeBase", "ball_l"), ("RightToeBase", "ball_r")):
        toe = source[theirs] * CMU_UNIT
        planted = (speeds(toe, times) < 0.15) & (toe[:-1, 1] < toe[:, 1].min() + 0.04)
        before, after = (speeds(result[ours], times)[planted].mean() for result in (free, locked))
        print(f"{ours}: {planted.sum()} frames, {100 * before:.1f} cm/s, locked {100 * after:.2f}")
        assert planted.sum() > 100
        assert after < 0.02 < before
        assert np.linalg.norm(locked[ours] - free[ours], axis=1).max() < 0.05


@pytest.mark.parametrize("side", ["Left", "Right"])
@pytest.mark.parametrize(
    ("model", "facing"),
    [
        (SUPERHERO, 1),  # Unreal
        (f"{PACK}/fbx/Superhero_Female_FullBody.fbx", -1),
        (f"{PACK}/anim/AnimationLibrary_Godot_Standard.gltf", 1),  # Rigify
        ("clips/rocketbox/Female_Adult_01.fbx", 1),  # Biped
        ("clips/ozz/arnaud.fbx", 1),
        ("clips/vrm/cool_loops.vrm", -1),  # Mixamo
        ("clips/vrm/Godette_vrm_v4.vrm", -1),
        ("clips/vrm/debug_robot.vrm", 1),
        ("clips/kenney/characterMedium.fbx", 1),
        ("outfit/2_kaykit/Knight.glb", 1),
    ],
)
def test_a_sword_points_forward_with_its_edge_outward(meshkiln, corpus, tmp_path, model, facing, side):
    loose(tube("blade", 0.01, 0, 1)).save(tmp_path / "sword.glb")
    attach = ["--attach", "sword.glb", "--bone", f"{side}Hand", "--grip", "hand"]
    nodes = meshkiln.json("info", corpus / model, *attach, "--transforms")["nodes"]
    _, blade, edge, _ = np.reshape(nodes[-1]["world"], (4, 4))[:, :3]
    assert blade[2] * facing > 0.85
    assert edge[0] * facing * (1 if side == "Left" else -1) > 0.5
