"""Real bodies, garments and clip libraries."""

import csv
import json
import random

import numpy as np
import pytest
from rigs import gap, posed_points, read_document, targets

LIBRARY = "anim/AnimationLibrary_Godot_Standard.gltf"
MALE = "gltf/Superhero_Male_FullBody.gltf"
PEASANT = [f"Male_Peasant_{part}" for part in ("Arms", "Body", "Feet", "Legs")]


@pytest.fixture(scope="module")
def pack(corpus):
    return corpus / "outfit" / "1_quaternius_universal"


@pytest.fixture(scope="module")
def kaykit(corpus):
    return corpus / "outfit" / "2_kaykit"


@pytest.fixture(scope="module")
def true_pairs(corpus):
    with (corpus / "outfit" / "def_to_body.tsv").open() as table:
        return {row["source"]: row["target"] for row in csv.DictReader(table, delimiter="\t")}


def scramble(meshkiln, model, name, seed):
    """Saves the model with random names and with siblings shuffled; gives each new name's old one."""
    meshkiln("convert", model, "-o", name)
    path, dice, old_names = meshkiln.folder / name, random.Random(seed), {}
    document = json.loads(path.read_text())
    for node in document["nodes"]:
        fresh = "".join(dice.choices("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", k=8))
        old_names[fresh], node["name"] = node.get("name"), fresh
        dice.shuffle(node.get("children", []))
    document["animations"] = document.get("animations", [])[:2]
    path.write_text(json.dumps({key: value for key, value in document.items() if value != []}))
    return old_names


def pairs_of(meshkiln, body, lender):
    return targets(meshkiln.json("dress", body, "--clips-from", lender, "-o", "out.glb"))


def test_the_library_pairs_with_the_body(meshkiln, pack, true_pairs):
    meshkiln(
        "dress", pack / MALE, "--clips-from", pack / LIBRARY, "--write-bone-map", "map.json", "-o", "out.glb"
    )
    assert json.loads((meshkiln.folder / "map.json").read_text()) == true_pairs


def test_two_exports_of_one_idle_agree(meshkiln, pack):
    for time in (0, 0.8, 1.7, 2.5):
        a, b = (
            posed_points(
                meshkiln, pack / MALE, "--clips-from", pack / file, "--clip", "Idle_Loop", "--time", time
            )
            for file in (LIBRARY, "anim/Idle_Loop.glb")
        )
        assert np.linalg.norm(a - b, axis=1).max() < 0.05


@pytest.mark.parametrize("seed", [1, 2])
def test_structure_alone_pairs_the_library(meshkiln, pack, true_pairs, seed):
    sources, bodies = (
        scramble(meshkiln, pack / LIBRARY, "a.gltf", seed),
        scramble(meshkiln, pack / MALE, "b.gltf", -9 * seed),
    )
    assert {
        sources[a]: bodies.get(b) for a, b in pairs_of(meshkiln, "b.gltf", "a.gltf").items()
    } == true_pairs


def test_structure_alone_pairs_other_proportions(meshkiln, pack, kaykit):
    sources = scramble(meshkiln, kaykit / "Knight.glb", "a.gltf", 3)
    bodies = scramble(meshkiln, pack / MALE, "b.gltf", 4)
    found = {sources[a]: bodies.get(b) for a, b in pairs_of(meshkiln, "b.gltf", "a.gltf").items()}
    wanted = {"hips": "pelvis", "spine": "spine_01", "chest": "spine_03", "head": "Head"}
    limbs = {
        "upperarm": "upperarm",
        "lowerarm": "lowerarm",
        "wrist": "hand",
        "upperleg": "thigh",
        "lowerleg": "calf",
    }
    wanted |= {f"{a}.{side}": f"{b}_{side}" for a, b in (limbs | {"foot": "foot"}).items() for side in "lr"}
    assert {name: found[name] for name in wanted} == wanted


def test_the_knight_walks_upright(meshkiln, kaykit):
    words = [kaykit / "Knight.glb", "--clips-from", kaykit / "anim" / "Med_MovementBasic.glb"]
    borrowed = posed_points(meshkiln, *words, "--clip", "Rig_Medium|Walking_A", "--time", 0.3)
    own = posed_points(meshkiln, kaykit / "Knight.glb", "--clip", "Walking_A", "--time", 0.3)
    assert abs(borrowed[:, 1].min()) < 0.05
    assert abs(borrowed[:, 1].max() - own[:, 1].max()) < 0.05
    assert np.median(np.linalg.norm(borrowed - own, axis=1)) < 0.05


@pytest.mark.parametrize("fit", ["snap", "keep"])
def test_a_body_that_faces_backwards_is_dressed_and_walks_its_own_way(meshkiln, pack, fit):
    wear = [word for name in PEASANT for word in ("--wear", pack / "gltf" / f"{name}.gltf")]
    words = [
        *wear,
        "--select",
        "Male_*",
        "--fit",
        fit,
        "--clips-from",
        pack / LIBRARY,
        "--clip",
        "Walk_Loop",
        "--time",
        0.4,
    ]
    backwards = posed_points(meshkiln, pack / "fbx" / "Superhero_Male_FullBody.fbx", *words)
    assert gap(backwards * (-1, 1, -1), posed_points(meshkiln, pack / MALE, *words)) < 1e-4


def test_unrigged_hair_follows_the_head_as_rigged_hair_does(meshkiln, pack):
    words = [pack / "gltf" / "Superhero_Female_FullBody.gltf", "--select", "Hair_Long", "--fit", "keep"]
    words += ["--clips-from", pack / "anim" / "Idle_Loop.glb", "--clip", "Idle_Loop", "--time", 1]
    a, b = (
        posed_points(meshkiln, *words, "--wear", pack / kind / "Hair_Long.gltf")
        for kind in ("gltf", "gltf_unrigged")
    )
    assert gap(a, b) < 0.05


def test_hiding_and_combining_an_outfit(meshkiln, pack):
    words = [pack / MALE, *(word for name in PEASANT for word in ("--wear", pack / "gltf" / f"{name}.gltf"))]
    words += ["--hide-covered", "--clips-from", pack / "anim" / "Idle_Loop.glb"]
    skin = posed_points(meshkiln, *words, "--select", "SuperHero_Male", "--select", "Male_*")
    clothes = posed_points(meshkiln, *words, "--select", "Male_*")
    left = skin[: len(skin) - len(clothes)]
    assert (left[:, 1] > 1.55).sum() > 1000
    assert (left[:, 1] < 1.35).sum() < 20

    meshkiln("dress", *words, "--combine", "-o", "one.glb")
    document = read_document(meshkiln.folder / "one.glb")
    assert len(document["meshes"]) == 1
    assert len(document["meshes"][0]["primitives"]) == len(document["materials"])
    when = ["--clip", "Idle_Loop", "--time", 1]
    assert gap(posed_points(meshkiln, "one.glb", *when), posed_points(meshkiln, *words, *when)) < 1e-4
