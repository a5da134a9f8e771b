"""Real captures on real bodies: the lowest vertex is on the ground."""

import numpy as np
import pytest
from rigs import posed_points

WALKS = {"cmu_walk": 2.9, "pymo_walk": 2.9, "toolbox_walk": 2.5}  # and seconds to look at
PACK = "outfit/1_quaternius_universal"
BODIES = {
    f"{PACK}/gltf/Superhero_Male_FullBody.gltf": [],
    f"{PACK}/fbx/Superhero_Female_FullBody.fbx": [],
    "outfit/2_kaykit/Knight.glb": [],
    "outfit/2_kaykit/Mage.glb": [],
    "outfit/2_kaykit/mannequin/manny_med_mod.gltf": [],
    "clips/kenney/characterMedium.fbx": [],
    "clips/ozz/arnaud.fbx": [],
    "clips/rocketbox/Female_Adult_01.fbx": [],
    "clips/made/mannequin.fbx": [],
    "clips/vrm/cool_loops.vrm": [],
    "clips/vrm/Godette_vrm_v4.vrm": [],
    "clips/vrm/debug_robot.vrm": [],
    "fbx/characters/quaternius_female_casual.fbx": [],
    "fbx/characters/quaternius_knightcharacter.fbx": [],
    "fbx/characters/quaternius_alien.fbx": [],
    "fbx/characters/quaternius_robot.fbx": [],
    # It stands in a landscape.
    "fbx/characters/blender_293_barbarian_7400_binary.fbx": ["--select", "body", "--select", "hair"],
    "fbx/models/maya_kenney_character_7700_binary.fbx": [],
    "gltf/characters/RobotExpressive.glb": [],
    "gltf/khronos/CesiumMan.glb": [],
    "x/dxsdk/tiny.x": [],
    "x/assimp/BCN_Epileptic.X": [],
    "bench/hero.glb": [],
}


@pytest.mark.parametrize("body", BODIES)
def test_a_walk_is_within_a_hundredth_of_the_height_of_the_ground(meshkiln, corpus, body):
    standing = posed_points(meshkiln, corpus / body, *BODIES[body])[:, 1]
    walks = [word for walk in WALKS for word in ("--clips-from", corpus / "bvh" / f"{walk}.bvh")]
    meshkiln("dress", corpus / body, *walks, *BODIES[body], "-o", "out.glb")
    lowest = [
        posed_points(meshkiln, "out.glb", "--clip", walk, "--time", time)[:, 1].min()
        for walk, seconds in WALKS.items()
        for time in np.linspace(0.1, seconds, 4)
    ]
    worst = np.abs(lowest - standing.min()).max() / np.ptp(standing)
    print(f"{100 * worst:.2f}% of its height")
    assert worst < 0.01
