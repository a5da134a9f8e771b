"""Bakes that an earlier meshkiln wrote must always decode. Add fixtures; never remake them."""

import json
import shutil

import numpy as np
import pytest
from bone_bakes import furthest, posed


@pytest.mark.parametrize("name", ["vertex", "bone"])
def test_version_1(meshkiln, root, name):
    folder = root / "tests" / "fixtures" / "version1"
    # The poses are the source's own, not a decoder's.
    for pose in json.loads((folder / "poses.json").read_text()):
        positions, normals = posed(meshkiln, folder / f"{name}.bake.json", pose["time"])
        assert furthest(positions, np.array(pose["positions"])) < pose["tolerance"]
        assert furthest(normals, np.array(pose["normals"])) < 0.02


def test_a_bake_of_the_first_simplifier_still_verifies(meshkiln, root, tmp_path):
    folder = shutil.copytree(root / "tests" / "fixtures" / "version1", tmp_path / "old")
    path = folder / "simplified.bake.json"
    meshkiln("verify", path)
    manifest = json.loads(path.read_text())
    manifest["textures"]["position"]["bias"][0] += 0.01
    path.write_text(json.dumps(manifest))
    meshkiln("verify", path, status=1)
