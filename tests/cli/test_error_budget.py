import json
import re

import pytest
from bakes import Model
from bone_bakes import cloth, furthest, posed, tentacle

QUICK = "--name", "it", "--no-preview", "-o", "out"


def manifest(folder):
    return json.loads((folder / "out" / "it.bake.json").read_text())


@pytest.mark.parametrize("flags", [(), ("--mode", "vertex"), ("--target", "cocos")])
def test_the_smallest_candidate_is_written_and_keeps_the_budget(meshkiln, tmp_path, flags):
    model = tentacle(tmp_path / "m.gltf", vertices=200)
    report = meshkiln.json("bake", model, "--max-error", "2mm", *flags, *QUICK)
    (chosen,) = [each for each in report["candidates"] if each["chosen"]]
    assert chosen["texture_bytes"] == manifest(tmp_path)["texture_bytes"]
    assert chosen["texture_bytes"] <= 1.02 * min(
        each["texture_bytes"] for each in report["candidates"] if each["fits"]
    )
    assert report["mode"] == ("vertex" if "vertex" in flags else "bone")
    assert "cocos" not in flags or report["precision"] == "split16"
    assert manifest(tmp_path)["error_budget"] == 0.002
    assert 0 < report["clips"][0]["normal_error"] < 5
    for time in (0.07, 0.125, 0.51, 0.93):
        assert (
            furthest(posed(meshkiln, "out/it.bake.json", time)[0], posed(meshkiln, model, time)[0]) <= 0.002
        )


def test_each_clip_gets_the_frames_that_it_needs(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    model.slide(node, "Glide")
    model.clip(
        "Twitch", (node, "translation", [0, 0.4, 0.41, 0.42, 1], [(0, 0, y) for y in (0, 0, 0.05, 0, 0)])
    )
    path = model.save(tmp_path / "m.gltf")
    glide, twitch = meshkiln.json("bake", path, "--max-error", "5mm", *QUICK)["clips"]
    assert glide["frame_count"] == 2
    assert twitch["frame_count"] > 50
    assert posed(meshkiln, "out/it.bake.json", 0.41, clip="Twitch")[0][0, 2] == pytest.approx(0.05, abs=0.005)


def test_frames_that_fall_on_the_keys_are_found(meshkiln, tmp_path):
    model = Model()
    keys = range(31)
    zigzag = [(0, 0, 0.1 * (key // 3 % 2) + 0.1 * (key % 3) / 3 * (-1) ** (key // 3)) for key in keys]
    model.clip("Saw", (model.mesh(), "translation", [key / 30 for key in keys], zigzag))
    report = meshkiln.json("bake", model.save(tmp_path / "m.gltf"), "--max-error", "1mm", *QUICK)
    assert report["clips"][0]["frame_count"] == 11


@pytest.mark.parametrize("mode", ["vertex", "bone"])
def test_jumps_do_not_smear(meshkiln, tmp_path, mode):
    model = Model()
    places = [(0, 0, 0), (1, 0, 0), (3, 0, 0), (3, 0, 0)]
    model.clip("Hop", (model.mesh(), "translation", [0, 0.31, 0.33, 1], places, "STEP"))
    meshkiln("bake", model.save(tmp_path / "m.gltf"), "--max-error", "1mm", "--mode", mode, *QUICK)
    assert [step["time"] for step in manifest(tmp_path)["clips"][0]["steps"]] == pytest.approx([0.31, 0.33])
    for time, x in ((0.3089, 0), (0.3111, 1), (0.3289, 1), (0.3311, 3)):
        assert posed(meshkiln, "out/it.bake.json", time)[0][0, 0] == pytest.approx(x, abs=1e-3)


def test_a_cache_gets_fitted_bones(meshkiln, tmp_path):
    model = cloth(tmp_path)
    plain = meshkiln.json("bake", *model, *QUICK)
    small = meshkiln.json("bake", *model, "--max-error", "0.5%", *QUICK)
    assert small["bones"] > 1
    assert small["texture_bytes"] * 8 < plain["texture_bytes"]
    assert manifest(tmp_path)["error_budget"] == pytest.approx(0.005 * 2**0.5, rel=0.03)
    assert meshkiln.json("verify", "out/it.bake.json")["max_error"] <= manifest(tmp_path)["error_budget"]


@pytest.mark.parametrize("flags", [("--frames", 5), ("--precision", "8bit"), ()])
def test_an_impossible_budget_says_what_is_possible(meshkiln, tmp_path, flags):
    model = tentacle(tmp_path / "m.gltf")
    refusal = meshkiln("bake", model, "--max-error", "0.00001mm", *flags, *QUICK, status=1).stderr
    assert not (tmp_path / "out").exists()
    best = float(re.search(r"best possible is about (\S+) mm", refusal)[1])
    meshkiln("bake", model, "--max-error", f"{1.1 * best:f}mm", *flags, *QUICK)
    meshkiln("bake", model, "--max-error", f"{0.3 * best:f}mm", *flags, *QUICK, status=1)


def test_fitted_bones_that_turn_normals_get_a_warning_whose_remedy_works(meshkiln, tmp_path, demo):
    words = "bake", demo / "character.glb", "--clip", "Idle", *QUICK
    warnings = meshkiln(*words, "--max-error", "1mm").stderr
    degrees = manifest(tmp_path)["clips"][0]["normal_error"]
    assert f"{degrees:.0f} degrees from the source's, in clip 'Idle'" in warnings
    assert "use --mode bone without --max-error" in warnings
    assert "degrees from" not in meshkiln(*words, "--mode", "bone").stderr
    assert manifest(tmp_path)["clips"][0]["normal_error"] < degrees / 3


def test_a_refusal_gives_its_cause(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    model.slide(node, "Glide")
    places = [(0, 0, 0), (0, 0, 0), (1, 0, 0), (1, 0, 0)]
    model.clip("Snap", (node, "translation", [0, 0.3001, 0.3002, 1], places))
    words = "bake", model.save(tmp_path / "m.gltf"), *QUICK
    refusal = meshkiln(*words, "--max-error", "1mm", status=1).stderr
    assert re.search(r"at 0.300 s, clip 'Snap' moves too abruptly for \d{4} frames a second", refusal)
    words = "bake", tentacle(tmp_path / "t.gltf"), "--precision", "8bit", *QUICK
    assert "rounding leaves" in meshkiln(*words, "--max-error", "0.1mm", status=1).stderr


def test_a_search_that_the_limit_on_frames_stops_names_it(meshkiln, tmp_path):
    words = "bake", tentacle(tmp_path / "m.gltf", keys=8), "--max-error", "0.5mm", *QUICK
    frames = meshkiln.json(*words)["clips"][0]["frame_count"]
    assert frames > 40
    refusal = meshkiln(*words, "--limit-frames", 35, status=1).stderr
    assert "limit of 35 frames; --limit-frames raises it" in refusal


def test_a_search_is_the_same_on_any_threads_and_instruction_set(meshkiln, tmp_path):
    def files(model, *flags):
        meshkiln("bake", *model, "--max-error", "4mm", *flags, *QUICK)
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    for model in cloth(tmp_path, side=8, frames=40), [tentacle(tmp_path / "m.gltf", vertices=900)]:
        assert files(model, "--threads", 1, "--instructions", "scalar") == files(model, "--threads", 3)


def test_bones_fitted_to_a_morph_hold_between_frames(meshkiln, demo):
    """A bone that turns over from one frame to the next leaves its vertices a residue, of 1.4 MB here."""
    report = meshkiln.json("bake", demo / "character.glb", "--max-error", "0.1%", *QUICK)
    assert report["texture_bytes"] < 400_000
