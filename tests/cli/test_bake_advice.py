"""What a newcomer's bake says, and the short ways to choose clips."""

import json

import numpy as np
import pytest
from bakes import TRIANGLE, Model, strip
from scipy.spatial.transform import Rotation


def turning(path, degrees_of):
    """A triangle with a clip for each name, which turns it by that much in one frame at 30 a second."""
    model = Model()
    node = model.mesh()
    for name, degrees in degrees_of.items():
        turns = Rotation.from_euler("z", [0, degrees], degrees=True).as_quat()
        model.clip(name, (node, "rotation", [0, 1 / 30], turns))
    return model.save(path)


def messages(report, code):
    return [warning["message"] for warning in report["warnings"] if warning["code"] == code]


def test_a_visible_error_is_warned_of_with_a_flag_that_cures_it(meshkiln, tmp_path):
    model = turning(tmp_path / "m.gltf", {"Slow": 1, "Fast": 60})
    report = meshkiln.json("bake", model, "-o", "out")
    assert report["model_size"] == pytest.approx(2**0.5)
    share = (1 - np.cos(np.radians(30))) / 2**0.5
    (message,) = messages(report, "error-large")
    assert "'Fast'" in message and f"{100 * share:.1f}%" in message and "--max-error 0.1%" in message

    cured = meshkiln.json("bake", model, "--max-error", "0.1%", "-o", "out")
    assert cured["warnings"] == [] and cured["max_error"] <= 0.001 * 2**0.5


@pytest.mark.parametrize(("degrees", "warned"), [(13, False), (14.5, True)])
def test_the_warning_starts_at_half_a_percent(meshkiln, tmp_path, degrees, warned):
    report = meshkiln.json("bake", turning(tmp_path / "m.gltf", {"Turn": degrees}), "-o", "out")
    assert (report["max_error"] > 0.005 * report["model_size"]) == warned
    assert bool(messages(report, "error-large")) == warned


def test_an_error_that_was_asked_for_is_not_warned_of(meshkiln, tmp_path):
    model = turning(tmp_path / "m.gltf", {"Turn": 30})
    report = meshkiln.json("bake", model, "--max-error", "5%", "--mode", "vertex", "-o", "out")
    assert report["max_error"] > 0.005 * report["model_size"]
    assert not messages(report, "error-large")


def test_the_worst_clip_is_listed_however_late_it_comes(meshkiln, tmp_path):
    clips = {f"Clip{i}": 40 if i == 27 else 1 for i in range(30)}
    lines = meshkiln("bake", turning(tmp_path / "m.gltf", clips), "-o", "out").stderr.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("<- worst")] == ["Clip27"]
    assert "  and 9 more clips" in lines


def test_each_lod_is_listed_as_the_manifest_has_it(meshkiln, tmp_path):
    model = Model()
    model.slide(model.mesh(*strip(400))).save(tmp_path / "m.gltf")
    text = meshkiln("bake", "m.gltf", "--lods", 2, "-o", "out").stderr
    report = meshkiln.json("bake", "m.gltf", "--lods", 2, "-o", "out")
    written = json.loads((tmp_path / "out/m.bake.json").read_text())["lods"]
    assert len(written) == 2
    for level, (ours, theirs) in enumerate(zip(report["lods"], written, strict=True), 1):
        assert (ours["level"], ours["mesh"], ours["triangles"]) == (
            level,
            theirs["mesh"],
            theirs["triangles"],
        )
        assert ours["error"] == pytest.approx(theirs["error"], abs=1e-6)
        assert f"LOD {level}: {theirs['triangles']} triangles, error" in text


def test_what_a_bake_mends_is_not_warned_of(meshkiln, tmp_path):
    model = Model()
    points = [*TRIANGLE, (2, 0, 0), (9, 9, 9)]
    joints, weights = [(0, 0, 0, 0)] * 5, [(0.5, 0, 0, 0)] * 5
    node = model.mesh(points, [0, 1, 2, 0, 1, 3], JOINTS_0=joints, WEIGHTS_0=weights)
    bone = model.add("nodes", {"name": "Bone"})
    model.json["nodes"][node]["skin"] = model.add("skins", {"joints": [bone]})
    model.slide(bone).save(tmp_path / "m.gltf")
    found = {finding["kind"] for finding in meshkiln.json("check", "m.gltf", status=1)["findings"]}
    assert found == {"isolated-vertices", "degenerate-faces", "unnormalised-weights"}
    assert meshkiln.json("bake", "m.gltf", "-o", "out")["warnings"] == []


NAMES = ["Armature|Walk", "Armature|Walk_Back", "Armature|Run", "Other|Run", "Idle", "Armature|Idle", "A[1]"]


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        (["Walk"], ["Armature|Walk"]),
        (["Walk*"], ["Armature|Walk", "Armature|Walk_Back"]),
        (["*|Run", "Other*", "#0"], ["Armature|Run", "Other|Run", "Armature|Walk"]),
        (["Idle"], ["Idle"]),
        (["A[1]"], ["A[1]"]),
    ],
)
def test_clips_are_chosen_by_glob_or_short_name(meshkiln, tmp_path, wanted, chosen):
    model = turning(tmp_path / "m.gltf", dict.fromkeys(NAMES, 1))
    report = meshkiln.json("bake", model, *(f"--clip={name}" for name in wanted), "-o", "out")
    assert [clip["name"] for clip in report["clips"]] == chosen


def test_a_short_name_works_wherever_a_clip_is_named_unless_it_is_ambiguous(meshkiln, tmp_path):
    model = turning(tmp_path / "m.gltf", dict.fromkeys(NAMES, 5))
    assert meshkiln.json("pose", model, "--clip", "Walk", "-o", "p.glb")["clip"] == "Armature|Walk"
    report = meshkiln.json("bake", model, "--clip", "Walk*", "--loop", "Walk", "-o", "out")
    assert [clip["loop"] for clip in report["clips"]] == [True, False]
    refusal = meshkiln("bake", model, "--clip", "Run", "-o", "out", status=1).stderr
    assert "'Armature|Run' or 'Other|Run'" in refusal
    assert "no clip 'Swim*'" in meshkiln("bake", model, "--clip", "Swim*", "-o", "out", status=1).stderr


@pytest.mark.parametrize(
    ("degrees", "warns"), [([0, 60, 61, 62, 63, 64], True), ([0, 20, 40, 60, 80, 100], False)]
)
def test_a_t_pose_before_a_capture_is_warned_of_with_the_flag_that_drops_it(
    meshkiln, tmp_path, degrees, warns
):
    model = Model()
    turns = Rotation.from_euler("z", degrees, degrees=True).as_quat()
    model.clip("Take", *((model.mesh(), "rotation", np.arange(6) / 120, turns) for _ in range(4)))
    words = "bake", model.save(tmp_path / "m.gltf"), "--no-preview", "-o", "out"
    said = messages(meshkiln.json(*words), "first-frame-apart")
    assert len(said) == warns
    if warns:
        assert "--start 1 " in said[0]
        assert not meshkiln.json(*words, "--start", 1)["warnings"]
