"""Bakes that an earlier meshkiln wrote must always decode. Add fixtures; never remake them."""

import json
import shutil

import numpy as np
import pytest
from bone_bakes import furthest, posed
from rigs import humanoid, matrix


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


@pytest.fixture
def retargeted_otherwise(meshkiln, tmp_path):
    """Makes a bake whose borrowed clip is not what its sources now give, and returns a way to edit it."""
    body = humanoid().marked().animated("Own", {}, {"chest": matrix(degrees=(10, 0, 0))})
    body.save(tmp_path / "body.glb")
    humanoid("mixamo").animated("Bow", {}, {"chest": matrix(degrees=(40, 0, 0))}).save(tmp_path / "bow.glb")
    path = tmp_path / "out/body.bake.json"

    def bake(*flags, change=lambda manifest: None):
        meshkiln("bake", "body.glb", "--clips-from", "bow.glb", "--frames", 3, *flags, "-o", "out")
        manifest = json.loads(path.read_text())
        manifest["clips"][-1]["start"] += 0.3
        change(manifest)
        path.write_text(json.dumps(manifest))
        return path

    return bake


def as_first_release(manifest):
    del manifest["source"]["options"]["retargeter"]


@pytest.mark.parametrize("flags", [[], ["--mode", "bone", "--lods", 1, "--socket", "head", "--root-motion"]])
def test_clips_of_the_first_retargeter_pass_with_a_warning(meshkiln, retargeted_otherwise, flags):
    assert not meshkiln.json("verify", retargeted_otherwise(*flags), status=1)["poses_unchecked"]
    path = retargeted_otherwise(*flags, change=as_first_release)
    verdict = meshkiln.json("verify", path)
    assert verdict["poses_unchecked"]
    assert "poses-unchecked" in {warning["code"] for warning in verdict["warnings"]}
    assert "matches" not in meshkiln("verify", path).stderr


def test_all_else_of_such_a_bake_is_still_checked(meshkiln, tmp_path, retargeted_otherwise):
    meshkiln("verify", retargeted_otherwise("--clip", "Own", change=as_first_release), status=1)

    def displace(manifest):
        as_first_release(manifest)
        manifest["textures"]["position"]["bias"][0] += 1

    assert "outside the bounds" in meshkiln("verify", retargeted_otherwise(change=displace), status=1).stderr
    path = retargeted_otherwise(change=as_first_release)
    (tmp_path / "out/body.normal.png").write_bytes(b"")
    assert "body.normal.png" in meshkiln("verify", path, status=1).stderr
