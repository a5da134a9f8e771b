"""The error bound holds however fast a clip turns between two keys, and `verify` sees when it does not."""

import json

import numpy as np
import pytest
from bone_bakes import furthest, posed
from fbx_files import CUBIC, USER, File, Letter, key

TURN = "Lcl Rotation"
LENGTH = 0.2
MANIFEST = "out/it.bake.json"
QUICK = "--name", "it", "--no-preview", "-o", "out"


def ramp(to):
    return [key(0, 0), key(LENGTH, to)]


def euler_keys(file, layer, degrees):
    file.animate(layer, file.mesh()[0], TURN, Z=ramp(degrees))


def extrapolation(file, layer, degrees):
    curve = file.animate(layer, file.mesh()[0], TURN, Z=[key(-2, -degrees / LENGTH), key(-1, 0)])
    curve.add("Post-Extrapolation").fill(Type=Letter("K"), Repetition=-1)


def layer_weight(file, layer, degrees):
    (stack,) = [each for each in file.objects.children if each.name == "AnimationStack"]
    above = file.add("AnimationLayer", to=stack, Weight=0.0, BlendMode=0, RotationAccumulationMode=1)
    file.animate(above, file.mesh()[0], TURN, Z=degrees)
    file.animate(layer, above, "Weight", Weight=ramp(100))


def ancestors(file, layer, degrees):
    """No one of them turns far in a frame."""
    node = None
    for i in range(20):
        node = file.node(f"Link{i}", node)
        file.animate(layer, node, TURN, Z=ramp(degrees / 20))
    file.mesh(parent=node)


def spinning(folder, move, rate, rpm):
    file = File(TimeMode=14, CustomFrameRate=float(rate))
    move(file, file.take(stop=LENGTH)[1], 6 * rpm * LENGTH)
    (folder / "m.fbx").write_bytes(file.binary())
    return "m.fbx"


def assert_bound_holds(meshkiln, model, times, *flags):
    (clip,) = meshkiln.json("bake", model, *flags, *QUICK)["clips"]
    for time in times:
        decoded, truth = (posed(meshkiln, file, time)[0] for file in (MANIFEST, model))
        assert furthest(decoded, truth) <= clip["max_error"]
    meshkiln("verify", MANIFEST)
    return clip


@pytest.mark.parametrize(
    ("move", "rate", "rpm"),
    [(euler_keys, 24, 5760)]
    + [(move, 25, 6000) for move in (euler_keys, extrapolation, layer_weight, ancestors)],
)
def test_a_whole_turn_between_samples_is_seen(meshkiln, tmp_path, move, rate, rpm):
    model = spinning(tmp_path, move, rate, rpm)
    times = 0.0133, 0.0871, 0.1649
    assert furthest(posed(meshkiln, model, 0)[0], posed(meshkiln, model, times[0])[0]) > 1
    assert assert_bound_holds(meshkiln, model, times, "--max-error", "1mm")["max_error"] <= 0.001
    assert assert_bound_holds(meshkiln, model, times, "--mode", "bone")["max_error"] > 1


def test_a_cubic_that_overshoots_by_whole_turns_is_seen(meshkiln, tmp_path):
    # A parabola from 0 to 0, at three turns after a quarter of its time and four after half.
    file, slope = File(), 4 * 1440 / 0.04
    keys = [key(0, 0, CUBIC | USER, (slope, -slope, 0)), key(0.04, 0)]
    file.animate(file.take(stop=0.04)[1], file.mesh()[0], TURN, Z=keys)
    (tmp_path / "m.fbx").write_bytes(file.binary())
    assert_bound_holds(meshkiln, "m.fbx", [0.0013, 0.013], "--mode", "bone", "--frames", 2)


def test_a_bump_under_a_short_handle_is_seen(meshkiln, tmp_path):
    file = File()
    keys = [key(0, 0, CUBIC | USER, (25000, 0, 0), weights=(0.001, 0.99)), key(0.04, 0)]
    file.animate(file.take(stop=0.04)[1], file.mesh()[0], "Lcl Translation", X=keys)
    (tmp_path / "m.fbx").write_bytes(file.binary())
    assert_bound_holds(meshkiln, "m.fbx", np.linspace(0.001, 0.002, 3), "--mode", "bone", "--frames", 2)


@pytest.mark.parametrize("rpm", [4500, 6000, 18000])
def test_verify_does_not_sample_in_step_with_the_frames(meshkiln, tmp_path, rpm):
    meshkiln("bake", spinning(tmp_path, euler_keys, 25, rpm), "--mode", "bone", *QUICK)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    manifest["clips"][0]["max_error"] = 0.001
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert meshkiln.json("verify", MANIFEST, status=1)["max_error"] > 1


def test_endless_turns_are_refused_by_the_limit_on_frames(meshkiln, tmp_path):
    model = spinning(tmp_path, euler_keys, 25, 1e6)
    words = "bake", model, "--mode", "bone", "--limit-frames", 1000, *QUICK
    assert "--limit-frames" in meshkiln(*words, status=1).stderr
