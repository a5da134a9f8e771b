"""A flag that can have no effect gets a warning, and so does what a bake leaves out. Progress only grows."""

import os
import pty
import re
import subprocess

import pytest
from bakes import Bake, Model, sliding_triangle

IDLE = """--lod 2, --outfit coat, --hide-covered, --fit keep, --keep-bones, --retarget none, --match name,
    --bone-map map.json, --write-bone-map map.json, --influences 2, --all-keys, --join-clips All,
    --name-clips, --text-encoding latin1, --ticks-per-second 24, --mobile --mode vertex, --trim,
    --rest-from m.gltf, --fps 10, --frames 5, --skip 1, --from 1, --to 1, --start 1, --end 1"""


@pytest.mark.parametrize("flags", IDLE.split(","), ids=str.strip)
def test_an_idle_flag_is_named(meshkiln, tmp_path, flags):
    model = Model()
    model.mesh()
    warnings = meshkiln.json("bake", model.save(tmp_path / "m.gltf"), *flags.split(), "-o", "out")["warnings"]
    (message,) = [warning["message"] for warning in warnings if warning["code"] == "option-ignored"]
    assert message.startswith(flags.split()[0] + " has no effect")


@pytest.mark.parametrize("name", ["a_1.obj", "still.x", "walk.bvh", "a_#.obj"])
def test_ticks_are_idle_unless_they_time_a_clip(meshkiln, tmp_path, name):
    for frame in 1, 2:
        (tmp_path / f"a_{frame}.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 {frame} 0\nf 1 2 3\n")
    meshkiln("convert", "a_1.obj", "-o", "still.x")
    (tmp_path / "walk.bvh").write_text(
        "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n}\n"
        "MOTION\nFrames: 2\nFrame Time: 1\n0\n9\n"
    )
    said = meshkiln("info", name, "--ticks-per-second", 24).stderr
    assert ("--ticks-per-second has no effect" in said) == ("#" not in name)


def test_a_level_of_a_manifest_is_not_idle(meshkiln, demo):
    meshkiln("bake", demo / "character.glb", "--lods", 1, "--frames", 2, "--no-preview", "-o", "out")
    assert "option-ignored" not in meshkiln("info", "out/character.bake.json", "--lod", 1).stderr


def test_tangents_are_not_dropped_in_silence(meshkiln, tmp_path):
    model = Model()
    node = model.mesh(NORMAL=[(0, 0, 1)] * 3, TANGENT=[(1, 0, 0, 1)] * 3, TEXCOORD_0=[(0, 0)] * 3)
    path = model.slide(node).save(tmp_path / "m.gltf")
    assert meshkiln.json("bake", path, "-o", "out")["warnings"] == []
    assert Bake(tmp_path / "out/m.bake.json").attribute("TANGENT").tolist() == [[1, 0, 0, 1]] * 3
    model.mesh(TEXCOORD_0=[(0, 0)] * 3)
    model.save(path)
    assert "of mesh 'Part0' are left out, as 'Part1' has none" in meshkiln("bake", path, "-o", "out").stderr
    assert meshkiln.json("bake", path, "-o", "out", "--tangents")["warnings"] == []


@pytest.mark.not_on("windows", "npm", reason="other calls and threads do the reading and writing")
def test_the_bar_never_runs_backwards(meshkiln, tmp_path):
    # A pause at each read and write lets the bar be drawn in many stages.
    slowly = ["strace", "-o", "/dev/null", "-e", "inject=pread64,pwrite64:delay_enter=90000:when=1..30"]
    words = ["bake", sliding_triangle(tmp_path / "m.gltf"), "-o", tmp_path / "out", "--threads", "1"]
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "ASAN_OPTIONS": "detect_leaks=0"}
    subprocess.run([*slowly, meshkiln.path, *words], stderr=theirs, env=environment, check=True)
    drawn = re.findall(r"\] +(\d+)% ([a-z ]+)", os.read(ours, 1 << 16).decode())
    os.close(ours)
    os.close(theirs)
    assert len({stage for _, stage in drawn}) > 1
    percents = [int(percent) for percent, _ in drawn]
    assert percents == sorted(percents)
