"""`verify` catches a spoilt bake, and a bad manifest is refused with its place."""

import json
import os
import shutil

import pytest
from bone_bakes import cloth, tentacle

MANIFEST = "out/m.bake.json"


def bake(meshkiln, *flags, to="out"):
    meshkiln("bake", "m.gltf", *flags, "--no-preview", "-o", to)


@pytest.fixture(autouse=True)
def model(tmp_path):
    return tentacle(tmp_path / "m.gltf", travel=1)


def edit(folder, place, value):
    manifest = holder = json.loads((folder / MANIFEST).read_text())
    *path, last = (int(word) if word.isdigit() else word for word in place.split("."))
    for word in path:
        holder = holder[word]
    holder[last] = value
    if value is None:
        del holder[last]
    (folder / MANIFEST).write_text(json.dumps(manifest))


def test_it_measures_what_the_bake_stated_and_survives_a_move(meshkiln, tmp_path, model):
    bake(meshkiln)
    (tmp_path / "moved").mkdir()
    shutil.move(tmp_path / "out", tmp_path / "moved")
    shutil.move(model, tmp_path / "moved")
    (clip,) = meshkiln.json("verify", f"moved/{MANIFEST}")["clips"]
    assert clip["max_error"] == pytest.approx(clip["stated_error"], rel=1e-3)


@pytest.mark.parametrize(
    ("flags", "file", "fault"),
    [
        ((), "m.position.exr", "mm off"),
        (("--no-measure",), "m.position.exr", "mm off"),
        ((), "m.normal.png", "degrees off"),
        ((), "m.glb", "not on the source"),
        (("--mode", "bone"), "m.bone.exr", "mm off"),
        (("--mode", "bone"), "m.position.exr", "mm off"),
        (("--mode", "bone"), "m.normal.png", "degrees off"),
    ],
)
def test_another_bakes_file_fails(meshkiln, tmp_path, flags, file, fault):
    bake(meshkiln, *flags, "--frames", 33)
    bake(meshkiln, *flags, "--frames", 33, "--from", 0.2, "--rotate", "40,0,0", to="other")
    meshkiln("verify", MANIFEST)
    shutil.copy(tmp_path / "other" / file, tmp_path / "out")
    verdict = meshkiln.json("verify", MANIFEST, status=1)
    assert not verdict["passed"]
    assert fault in verdict["clips"][0]["fault"]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("clips.0.max_error", 1e-6, "promises"),
        ("clips.0.bounds.max.0", 0, "outside the bounds"),
        ("clips.0.root_motion.translation.11", 5, "mm off"),
        ("clips.0.sockets.0.translation.4", 5, "socket 'Bone2'"),
        ("lods.0.triangles", 3, "should have 3"),
        ("clips.0.source_clip", 7, "clip #7"),
        ("source.options", {}, "no source model"),
        ("version", 2, "format version 2"),
        ("requires", ["bones", "cloth"], "requires 'cloth'"),
        ("format", "other", "not a bake's manifest"),
        ("mode", "voxel", "mode"),
        ("slots", None, "slots: is missing"),
        ("slots", 2**31 - 1, "limit"),
        ("slots", 5, "parts[0].slots"),
        ("frames_per_page", 0, "frames_per_page"),
        ("frames_per_page", 2, "the clips need 13"),
        ("mesh", "../m.gltf", "inside the bake's folder"),
        ("mesh", "m.bake.json", "not a model file"),
        ("lookup_uv", 2, "lookup"),
        ("space.from_gltf.0.1", 1, "space.from_gltf"),
        ("clips", [], "at least one clip"),
        ("clips.0.frame_count", 1.5, "clips[0].frame_count"),
        ("clips.0.first_frame", 3, "was it resized"),
        ("clips.0.steps", [{"frame": 24, "time": 1}], "clips[0].steps[0]"),
        ("bones.count", 2, "bones.influences"),
        ("bones.index_bits", 4, "m.skin.png"),
        ("bones.skin_width", 7, "does not suit"),
        ("textures.bone.precision", "float", "precision"),
        ("textures.bone.pages.0.0", "/m.bone.exr", "textures.bone.pages[0][0]"),
        ("textures.bone.pages.0.0", "absent.exr", "absent.exr"),
    ],
)
def test_an_edited_manifest_fails_by_name(meshkiln, tmp_path, place, value, message):
    bake(meshkiln, "--mode", "bone", "--root-motion", "--socket", "Bone2", "--lods", 1)
    edit(tmp_path, place, value)
    assert message in meshkiln("verify", MANIFEST, status=1).stderr


def test_an_unmeasured_fit_is_held_to_its_misfit(meshkiln, tmp_path):
    meshkiln("bake", *cloth(tmp_path, frames=8), "--bones", 2, "--no-measure", "--name", "m", "-o", "out")
    misfit = json.loads((tmp_path / MANIFEST).read_text())["bones"]["misfit"]
    assert meshkiln.json("verify", MANIFEST)["max_error"] == pytest.approx(misfit, rel=0.1)
    edit(tmp_path, "bones.misfit", misfit / 2)
    assert "mm off on a frame" in meshkiln("verify", MANIFEST, status=1).stderr


def test_unknown_keys_and_targets_are_ignored(meshkiln, tmp_path):
    bake(meshkiln)
    for place in ("extra", "clips.0.extra", "textures.extra", "target"):
        edit(tmp_path, place, "later")
    meshkiln("verify", MANIFEST)


def test_a_changed_source_is_named(meshkiln, model):
    bake(meshkiln)
    tentacle(model, travel=2)
    assert "m.gltf: this source has changed" in meshkiln("verify", MANIFEST, status=1).stderr


@pytest.mark.parametrize("flags", [(), ("--mode", "bone"), ("--target", "unreal")])
def test_normals_in_place_of_tangents_fail(meshkiln, tmp_path, flags):
    bake(meshkiln, "--tangents", *flags)
    meshkiln("verify", MANIFEST)
    shutil.copy(tmp_path / "out/m.normal.png", tmp_path / "out/m.tangent.png")
    assert "a tangent is" in meshkiln("verify", MANIFEST, status=1).stderr


def test_a_bake_need_not_fit_in_memory(meshkiln, tmp_path):
    bake(meshkiln, "--frames", 1000, "--max-size", 64)
    limit = "--limit-inflated-bytes", "20K"
    assert "--limit-inflated-bytes" in meshkiln("info", MANIFEST, *limit, status=1).stderr
    assert meshkiln.json("verify", MANIFEST, *limit) == meshkiln.json("verify", MANIFEST)
    pages = json.loads((tmp_path / MANIFEST).read_text())["textures"]["position"]["pages"]
    shutil.copy(tmp_path / "out" / pages[3][0], tmp_path / "out" / pages[-2][0])
    assert "mm off" in meshkiln("verify", MANIFEST, *limit, status=1).stderr


def test_one_page_may_be_as_large_as_bake_may_write(meshkiln):
    bake(meshkiln, "--frames", 1000, "--compress", "none")
    limits = "--limit-inflated-bytes", "20K", "--limit-file-bytes", "50K"
    meshkiln("verify", MANIFEST, *limits)
    assert "--limit-" in meshkiln("verify", MANIFEST, *limits, "--limit-output-bytes", "50K", status=1).stderr


@pytest.mark.parametrize("name", [b"caf\xe9", "caf\ufffdE9".encode()])
@pytest.mark.not_on("windows", "npm", reason="names there are Unicode, and not any bytes")
def test_a_source_may_have_any_bytes_in_its_name(meshkiln, tmp_path, name):
    name = os.fsdecode(name)
    (tmp_path / name).mkdir()
    tentacle(tmp_path / name / f"{name}.gltf")
    meshkiln("bake", "m.gltf", "--wear", f"{name}/{name}.gltf", "--no-preview", "-o", "out")
    assert len(json.loads((tmp_path / MANIFEST).read_text())["source"]["files"]) == 2
    meshkiln("verify", MANIFEST)


def test_one_spoilt_variant_among_many_is_named(meshkiln, tmp_path):
    tentacle(tmp_path / "coat.gltf", vertices=8)
    variants = [word for name in "abcd" for word in ("--variant", f"{name}=coat.gltf")]
    bake(meshkiln, *variants)
    bake(meshkiln, *variants, "--from", 0.2, to="other")
    assert meshkiln.json("verify", MANIFEST)["meshes"] == 4
    shutil.copy(tmp_path / "other/m.c.glb", tmp_path / "out")
    assert "of m.c.glb are not on the source" in meshkiln("verify", MANIFEST, status=1).stderr
