"""Variants that are whole characters, and props that only some variants carry."""

import json

import numpy as np
import pytest
from rigs import STRIDE, Mesh, gap, humanoid, loose, posed_points, tube

MANIFEST = "out/rig.bake.json"
MID_STRIDE = "--clip", "go", "--time", "1"
QUICK = "--frames", 2, "--precision", "float", "--no-preview", "-o", "out"
SIZES = {"rig": 0.02, "orc": 0.03, "elf": 0.04}


@pytest.fixture(autouse=True)
def cast(tmp_path):
    for name, size in SIZES.items():
        model = humanoid().marked(name, size)
        (model.animated("go", {}, STRIDE) if name == "rig" else model).save(tmp_path / f"{name}.glb")
    humanoid().marked("hat", 0.1, ["head"]).save(tmp_path / "hat.glb")
    for name, length in ("axe", 0.3), ("bow", 0.5):
        loose(Mesh(name, length * np.eye(3), np.array([[0, 1, 2]]))).save(tmp_path / f"{name}.glb")


def shown(meshkiln):
    manifest = json.loads((meshkiln.folder / MANIFEST).read_text())
    names = [part["name"] for part in manifest["parts"]]
    return {v["name"]: sorted(names[i] for i in v["parts"]) for v in manifest["variants"]}, sorted(names)


def test_a_character_replaces_the_body_and_plays_its_clips(meshkiln):
    meshkiln("bake", "rig.glb", "--character", "orc=orc.glb,hat.glb", "--character", "elf=elf.glb", *QUICK)
    assert shown(meshkiln) == ({"orc": ["hat", "orc"], "elf": ["elf"]}, ["elf", "hat", "orc"])
    elf = posed_points(meshkiln, MANIFEST, "--outfit", "elf", *MID_STRIDE)
    assert gap(elf, humanoid().marked(size=SIZES["elf"]).points(STRIDE)) < 1e-4
    assert meshkiln.json("verify", MANIFEST)["meshes"] == 2


def test_the_model_is_stored_once_as_a_character_and_under_outfits(meshkiln):
    variants = "--character", "own=./rig.glb", "--variant", "hatted=hat.glb", "--character", "orc=orc.glb"
    meshkiln("bake", "rig.glb", *variants, "--lods", 1, *QUICK)
    assert shown(meshkiln) == (
        {"own": ["rig"], "hatted": ["hat", "rig"], "orc": ["orc"]},
        ["hat", "orc", "rig"],
    )
    meshkiln("verify", MANIFEST)


ARMED = (
    *("--wear", "hat.glb", "--character", "orc1=orc.glb", "--character", "orc2=orc.glb", "--variant", "man="),
    *("--attach", "axe.glb", "--bone", "hand_r", "--carried-by", "orc*"),
    *("--attach", "bow.glb", "--bone", "hand_l", "--carried-by", "orc2", "--carried-by", "man"),
)
CARRIED = {"orc1": ["axe", "hat", "orc"], "orc2": ["axe", "bow", "hat", "orc"], "man": ["bow", "hat", "rig"]}


def test_each_variant_carries_its_own_props(meshkiln):
    meshkiln("bake", "rig.glb", *ARMED, *QUICK)
    assert shown(meshkiln)[0] == CARRIED
    bowman = "rig.glb", "--wear", "hat.glb", "--attach", "bow.glb", "--bone", "hand_l"
    baked = posed_points(meshkiln, MANIFEST, "--outfit", "man", *MID_STRIDE)
    assert gap(baked, posed_points(meshkiln, *bowman, *MID_STRIDE)) < 1e-4
    meshkiln("verify", MANIFEST)


def test_characters_and_their_props_go_through_a_project_file(meshkiln, tmp_path):
    (tmp_path / "game").mkdir()
    meshkiln("bake", "rig.glb", *ARMED, *QUICK, "--write-project", "game/meshkiln.json")
    meshkiln("build", "game/meshkiln.json", "-o", "built")
    built, baked = (
        json.loads((tmp_path / path).read_text()) for path in ("built/rig/rig.bake.json", MANIFEST)
    )
    assert (built["variants"], built["parts"]) == (baked["variants"], baked["parts"])


def test_common_garments_hide_what_they_cover_of_each_character(meshkiln, tmp_path):
    for name, radius in ("rig", 0.1), ("orc", 0.15):
        model = humanoid()
        model.meshes.append(tube(name, radius, 0.6, 1.7, rings=23, roles=["hips"] * 23 * 16))
        model.save(tmp_path / f"{name}.glb")
    loose(tube("vest", 0.16, 0.93, 1.37)).save(tmp_path / "vest.glb")
    dressed = "--wear", "vest.glb", "--hide-covered"
    meshkiln("bake", "rig.glb", *dressed, "--character", "orc=orc.glb", *QUICK)
    wanted = posed_points(meshkiln, "orc.glb", *dressed)
    assert len(wanted) < len(posed_points(meshkiln, "orc.glb", "--wear", "vest.glb"))
    assert gap(posed_points(meshkiln, MANIFEST), wanted) < 1e-4


AXE = "--attach", "axe.glb", "--bone", "hand_r"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--character", "orc=,"), "expected NAME=FILE"),
        (("--character", "orc=orc.glb", *AXE, "--carried-by", "ork"), "'ork' matches no variant"),
        (("--character", "orc=orc.glb", "--combine"), "--combine leaves one mesh"),
        (("--character", "a=orc.glb", "--variant", "a=hat.glb"), "two variants are called 'a'"),
        (("--character", "orc=orc.glb", "--carried-by", "orc"), "expected --attach FILE before it"),
    ],
)
def test_slips_are_refused(meshkiln, words, message):
    assert message in meshkiln("bake", "rig.glb", *words, *QUICK, status=2).stderr


def test_carried_by_without_variants_gets_a_warning(meshkiln):
    warnings = meshkiln("bake", "rig.glb", *AXE, "--carried-by", "orc", *QUICK).stderr
    assert "--carried-by has no effect" in warnings
