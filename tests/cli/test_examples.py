import subprocess

import numpy as np
from bakes import Bake, Model
from glb import Glb


def test_ripple_bakes_its_computed_frames(build, tmp_path):
    subprocess.run([build / "examples" / "ripple", tmp_path], check=True)
    bake = Bake(tmp_path / "pond.bake.json")
    assert (bake.clips[0]["frame_count"], bake.clips[0]["loop"]) == (31, True)
    x, y, z = bake.positions(6).T
    assert np.allclose(y, 0.05 * np.sin(2 * np.pi * (2 * np.hypot(x, z) - 0.2)), atol=1e-4)


def test_fountain_has_its_living_sparks_and_a_cooling_plate(build, tmp_path):
    subprocess.run([build / "examples" / "fountain", tmp_path / "pose.glb"], check=True)
    posed = Glb(tmp_path / "pose.glb")
    sparks, plate = (primitive["attributes"] for primitive in posed.primitives)
    assert len(posed.accessor(sparks["_WIDTH"])) == 8 * 24
    assert np.allclose(posed.accessor(plate["COLOR_0"]), (0.5, 0.2, 0.1, 1))


def test_play_fades_between_clips(build, tmp_path):
    model = Model()
    node = model.mesh()
    model.slide(node, "Across", (4, 0, 0), (0, 4)).slide(node, "Up", (0, 4, 0), (0, 4))
    command = [build / "examples" / "play", model.save(tmp_path / "a.gltf"), "Across", "Up", "Part0"]
    path = np.loadtxt(subprocess.run(command, capture_output=True, check=True).stdout.splitlines())
    assert np.allclose(path[[9, 11, 19]], [[1, 0, 0], [1.2 * 0.6, 0.2 * 0.4, 0], [0, 1, 0]])
