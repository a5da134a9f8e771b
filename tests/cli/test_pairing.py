"""How bones are paired: by map, index, name and structure."""

import json
import random

import pytest
from rigs import A_POSE, SCHEMES, STRIDE, Model, gap, humanoid, matrix, posed_points, targets


@pytest.fixture
def pair(meshkiln, tmp_path):
    """Wears `garment` on `body`, and gives the body's role for each of the garment's."""

    def run(garment, body, *flags):
        for model, name in ((body, "body.glb"), (garment, "garment.glb")):
            model.copy().marked().save(tmp_path / name)
        found = targets(meshkiln.json("dress", "body.glb", "--wear", "garment.glb", *flags, "-o", "out.glb"))
        roles = {bone.name: role for role, bone in body.bones.items()}
        return {role: roles.get(found[bone.name]) for role, bone in garment.bones.items()}

    return run


def renamed(model, rename):
    for bone in model.bones.values():
        bone.name = rename(bone.name)
    return model


def scrambled(model, seed):
    """Random names, and siblings in a random order."""
    dice, waiting, bones = random.Random(seed), dict(model.bones), {}
    while waiting:
        role = dice.choice([role for role, bone in waiting.items() if bone.parent not in waiting])
        bones[role] = waiting.pop(role)
    model.bones = bones
    return renamed(model, lambda _: "".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=10)))


def itself(model):
    return {role: role for role in model.bones}


def assert_same_roles(found):
    """Spines of different lengths pair in order, from the first bone to the chest."""
    spine = [target for role, target in found.items() if role.startswith("spine") and target]
    assert spine[0] == "spine0"
    assert spine == sorted(spine)
    others = {role: target for role, target in found.items() if not role.startswith("spine")}
    assert others == {role: role for role in others}


def stocky(model):
    """Other proportions and another pose, so that nothing can be paired by standing in one place."""
    for bone in model.bones.values():
        bone.bind[:3, 3] *= (1.15, 0.85, 1)
    return model.bound_in(A_POSE)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_scheme_pairs_with_each_other(meshkiln, tmp_path, scheme):
    body, garments = stocky(humanoid(scheme)).marked(), {name: humanoid(name).marked() for name in SCHEMES}
    body.save(tmp_path / "body.glb")
    flags = [
        word for name, model in garments.items() for word in ("--wear", model.save(tmp_path / f"{name}.glb"))
    ]
    report = meshkiln.json("dress", "body.glb", *flags, "-o", "out.glb")
    roles = {bone.name: role for role, bone in body.bones.items()}
    for garment, pairing in zip(garments.values(), report["pairings"], strict=True):
        found = targets({"pairings": [pairing]})
        assert_same_roles({role: roles.get(found[bone.name]) for role, bone in garment.bones.items()})


@pytest.mark.parametrize(
    "rename",
    [
        lambda name: "Outfit:Rig|" + name,
        lambda name: "Acme_" + name + "_v2",
        lambda name: "mixamorig1" + name,
        lambda name: "Armature_" + name.upper(),
        lambda name: "".join(chr(ord(c) + 0xFEE0) for c in name),
        lambda name: name.replace("_l", ".Left").replace("_r", ".Right"),
    ],
    ids=["namespace", "vendor", "glued", "case", "width", "sides"],
)
def test_names_are_compared_tolerantly(pair, rename):
    assert pair(renamed(humanoid(), rename), stocky(humanoid()), "--match", "name") == itself(humanoid())


def test_vendor_tag_before_the_side(pair):
    garment = renamed(humanoid("rigify"), lambda n: n[:-2] + "_K3" + n[-2:] if n[-1] in "LR" else n + "_K3")
    assert pair(garment, humanoid("rigify"), "--match", "name") == itself(garment)


def test_number_added_to_one_name(pair):
    garment = renamed(humanoid("cats"), lambda name: "Chest 1" if name == "Chest" else name)
    assert pair(garment, humanoid("cats"), "--match", "name") == itself(garment)


def test_names_that_an_importer_made_unique_and_bones_that_an_exporter_added(pair):
    body = renamed(humanoid("mixamo"), lambda name: name.replace("mixamorig:", "Avatar_"))
    garment = renamed(body.copy(), lambda name: name + "_2")
    garment.add("neutral", None, (0, 0, 0), "neutral_bone").add("prop", "handR", (-0.8, 1.3, 0.2), "Prop_01")
    assert pair(garment, body) == itself(body) | {"neutral": None, "prop": None}


@pytest.mark.parametrize("longer", ["body", "garment"])
def test_extra_chest_level_leaves_neck_and_head_paired(pair, longer):
    plain = humanoid("cats")
    extra = humanoid("cats").insert(
        "up", "chest", ["neck", "clavicleL", "clavicleR"], (0, 1.4, 0), "UpperChest"
    )
    if longer == "body":
        assert pair(plain, extra) == itself(plain)
    else:
        assert pair(extra, plain) == itself(plain) | {"up": None}


@pytest.mark.parametrize("where", ["body", "garment"])
def test_another_node_called_hips_is_passed_over(meshkiln, tmp_path, where):
    models = {"body": humanoid("cats").marked().animated("go", {}, STRIDE), "garment": humanoid("cats")}
    models["garment"].marked(size=0.03)
    models[where].insert("decoy", None, [], (0, 0.95, 0), "Hips").add("holder", "decoy", (0, 1, 0))
    models[where].bones["decoy"].is_joint = models[where].bones["holder"].is_joint = False
    body, garment = (model.save(tmp_path / f"{name}.glb") for name, model in models.items())
    got = posed_points(meshkiln, body, "--wear", garment, "--clip", "go", "--time", "1")
    assert gap(got, [*models["body"].points(STRIDE), *models["garment"].points(STRIDE)]) < 1e-4


@pytest.mark.parametrize("name", ["Bone", None])
def test_duplicate_or_missing_names_in_another_order(meshkiln, tmp_path, name):
    body = renamed(humanoid(), lambda _: name).marked().animated("go", {}, STRIDE)
    garment = renamed(scrambled(humanoid(), 3), lambda _: name).marked(size=0.03)
    words = [body.save(tmp_path / "body.glb"), "--wear", garment.save(tmp_path / "garment.glb")]
    wanted = [*body.points(STRIDE), *garment.points(STRIDE)]
    assert gap(posed_points(meshkiln, *words, "--clip", "go", "--time", "1"), wanted) < 1e-4
    meshkiln("dress", *words, "--write-bone-map", "map.json", "-o", "out.glb")
    again = ["--bone-map", "map.json", "--match", "name", "--clip", "go", "--time", "1"]
    assert gap(posed_points(meshkiln, *words, *again), wanted) < 1e-4


@pytest.mark.parametrize("scheme", ["mixamo", "rigify", "cats", "mpfb"])
@pytest.mark.parametrize("kept", ["hips thigh shin foot", "shin foot toe", "hips spine chest clavicle upper"])
def test_a_subset_of_another_scheme(pair, scheme, kept):
    garment = humanoid(scheme).keep(lambda role: role.rstrip("LR012") in kept.split())
    assert pair(garment, stocky(humanoid("vroid"))) == itself(garment)


def test_twist_bones_and_other_forks(pair):
    garment = humanoid("daz").insert("pelvis", "hips", ["thighL", "thighR"], (0, 0.96, 0))
    for side, mirror in (("l", 1), ("r", -1)):
        role = side.upper()
        garment.insert(
            "tw" + role, "upper" + role, ["fore" + role], (mirror * 0.32, 1.43, 0), side + "ShldrTwist"
        )
    body = humanoid("biped").insert("low", "hips", ["spine0", "thighL", "thighR"], (0, 1.0, 0), "Bip01 Spine")
    found = pair(garment, body)
    assert [found[role] for role in ("twL", "twR")] == [None, None]
    limbs = [role for role in body.bones if role[-1] in "LR" or role in ("hips", "chest", "neck", "head")]
    assert [found[role] for role in limbs] == limbs


def test_a_skirt_is_not_taken_for_legs(pair):
    garment = humanoid().keep(lambda role: role in ("hips", "spine0"))
    for side, x in (("L", 0.13), ("R", -0.13)):
        garment.add("a" + side, "hips", (x, 0.9, 0.02), f"flap_1_{side}")
        garment.add("b" + side, "a" + side, (x * 1.3, 0.55, 0.03), f"flap_2_{side}")
    assert set(pair(garment, humanoid()).values()) == {"hips", "spine0", None}


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 180, 0), (0, 90, 0), (90, 0, 0)])
@pytest.mark.parametrize("twin", [True, False])
def test_structure_alone(pair, turn, twin):
    garment = scrambled(humanoid("daz").transformed(matrix(degrees=turn, scale=100)).with_other_axes(5), 1)
    found = pair(garment, scrambled(humanoid("daz") if twin else stocky(humanoid("cats")), 2))
    assert_same_roles({role: found[role] for role in humanoid("daz").bones if twin or "index" not in role})


def spider(reach):
    model = Model().add("body", None, (0, 0.3, 0)).add("head", "body", (0, 0.33, 0.3))
    for leg in range(8):
        x, z, parent = (-1) ** leg, 0.2 - 0.15 * (leg // 2), "body"
        for joint, (out, y) in enumerate([(0.1, 0.3), (0.4 * reach, 0.5), (0.7 * reach, 0.02)]):
            model.add(f"leg{leg}{joint}", parent, (x * out, y, z * (1 + joint)))
            parent = f"leg{leg}{joint}"
    return model


def test_structure_of_a_creature_that_is_no_humanoid(pair):
    assert pair(scrambled(spider(1), 4), scrambled(spider(1.3), 5)) == itself(spider(1))


def test_structure_overrules_misleading_names(pair):
    swapped = {"_l": "_r", "_r": "_l"}
    garment = renamed(humanoid(), lambda name: name[:-2] + swapped.get(name[-2:], name[-2:]))
    assert pair(garment, humanoid(), "--match", "structure") == itself(garment)


def test_by_index(meshkiln, pair):
    assert pair(humanoid("mixamo"), humanoid(), "--match", "index") == itself(humanoid())
    humanoid("cats").marked().save(meshkiln.folder / "short.glb")
    done = meshkiln("dress", "body.glb", "--wear", "short.glb", "--match", "index", "-o", "no.glb", status=1)
    assert "23 joints and the model 24" in done.stderr


@pytest.mark.parametrize(
    ("garment", "flags", "bone"),
    [
        (scrambled(spider(1), 6), [], ""),
        (humanoid("mmd"), ["--match", "name"], "センター"),
        (humanoid().add("lost", None, (0, 1.5, 0)), [], "lost"),
        (renamed(humanoid(), lambda name: name.replace("lowerarm", "elbow")), ["--match", "name"], "elbow_l"),
    ],
)
def test_a_weighted_bone_that_cannot_be_placed_is_an_error(meshkiln, tmp_path, garment, flags, bone):
    humanoid().marked().save(tmp_path / "body.glb")
    garment.marked().save(tmp_path / "garment.glb")
    done = meshkiln("dress", "body.glb", "--wear", "garment.glb", *flags, "-o", "out.glb", status=1)
    assert f"garment.glb: cannot place the weighted bone '{bone}" in done.stderr
    assert "the nearest candidates are '" in done.stderr
    assert not (tmp_path / "out.glb").exists()


@pytest.mark.parametrize(
    "text",
    [
        '{"hand_l": "hand_r", "hand_r": "HAND.L", "head": null}',
        '\ufeff{\r\n"#9": "hand_r",\r\n"rig:Hand_R": "#9", "#5": null\r\n}\r\n',
    ],
)
def test_a_map_wins(pair, tmp_path, text):
    (tmp_path / "map.json").write_bytes(text.encode())
    found = pair(humanoid(), humanoid(), "--bone-map", "map.json")
    assert found == itself(humanoid()) | {"handL": "handR", "handR": "handL", "head": None}


def test_a_map_as_a_list_in_joint_order(pair, tmp_path):
    garment, body = scrambled(humanoid(), 7), humanoid()
    garment.joint_order = sorted(garment.bones)
    (tmp_path / "map.json").write_text(json.dumps([body.bones[role].name for role in garment.joint_order]))
    assert pair(garment, body, "--bone-map", "map.json", "--match", "name") == itself(body)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ('{"head": "haed"}', 1, "did you mean 'head'"),
        ('{"head": 3}', 1, "must be a bone's name or null"),
        ('"head"', 1, "map.json"),
        ('{"head": ', 1, "map.json"),
        (json.dumps(["head"] * 25), 1, "lists 25 bones"),
        ('{"haed": "head"}', 0, "'haed' is not a bone"),
    ],
)
def test_faulty_maps(meshkiln, tmp_path, text, status, message):
    humanoid().marked().save(tmp_path / "body.glb")
    (tmp_path / "map.json").write_text(text)
    done = meshkiln(
        "dress", "body.glb", "--wear", "body.glb", "--bone-map", "map.json", "-o", "o.glb", status=status
    )
    assert message in done.stderr


def test_the_report_and_the_written_map(meshkiln, tmp_path):
    body, garment = humanoid().marked(), humanoid("mixamo").add("cape", "chest", (0, 1.3, -0.2)).marked()
    words = ["dress", body.save(tmp_path / "body.glb"), "--wear", garment.save(tmp_path / "g.glb")]
    said = meshkiln(*words, "--write-bone-map", "map.json", "-o", "out.glb").stderr
    for line in (
        "24 of 25 bones paired",
        "by role: mixamorig:LeftLeg -> calf_l",
        "its own: cape, under spine_03",
    ):
        assert line in said
    wanted = {garment.bones[role].name: bone.name for role, bone in body.bones.items()}
    assert json.loads((tmp_path / "map.json").read_text()) == wanted
    meshkiln(*words, "--write-bone-map", "body.glb", "-o", "out.glb", status=1)
    assert (tmp_path / "body.glb").read_bytes()[:4] == b"glTF"


@pytest.mark.parametrize("worn", [[], ["--wear", "mixamo.glb"]])
def test_the_written_map_has_the_pairs_of_variants(meshkiln, tmp_path, worn):
    body = humanoid().marked()
    body.save(tmp_path / "body.glb")
    wanted = {}
    for scheme in ["mixamo"] * bool(worn) + ["vroid", "rigify"]:
        garment = humanoid(scheme).marked()
        garment.save(tmp_path / f"{scheme}.glb")
        wanted |= {garment.bones[role].name: bone.name for role, bone in body.bones.items()}
    variants = "--variant", "a=vroid.glb", "--variant", "b=rigify.glb"
    meshkiln("bake", "body.glb", *worn, *variants, "--write-bone-map", "map.json", "-o", "out")
    assert json.loads((tmp_path / "map.json").read_text()) == wanted
    (tmp_path / "map.json").unlink()
    meshkiln("verify", "out/body.bake.json")
    assert not (tmp_path / "map.json").exists()


def test_shape_finds_the_limbs_that_names_do_not(pair):
    french = {"upperarm": "bras", "lowerarm": "avant_bras", "hand": "main", "calf": "mollet"}
    garment = renamed(humanoid(), lambda name: french.get(name[:-2], name[:-2]) + name[-2:])
    assert pair(garment, stocky(humanoid("mixamo"))) == itself(garment)


def test_the_tip_of_a_held_weapon_is_no_wrist(meshkiln, tmp_path):
    body = humanoid().keep(lambda role: not role.startswith(("clavicle", "upper", "fore", "hand", "index")))
    for side, x in ("L", 1), ("R", -1):
        body.add(f"bras{side}", "chest", (0.15 * x, 1.44, 0)).add(
            f"main{side}", f"bras{side}", (0.3 * x, 1.36, 0)
        )
        body.add(f"arme{side}", f"main{side}", (0.62 * x, 1.15, 0))
    body.marked()
    for side, x in ("L", 1), ("R", -1):
        body.add(f"tip{side}", f"arme{side}", (0.55 * x, 1.15, 0.45))
    body.save(tmp_path / "body.glb")
    humanoid().animated("Bow", {}, STRIDE).save(tmp_path / "clip.glb")
    found = targets(meshkiln.json("dress", "body.glb", "--clips-from", "clip.glb", "-o", "out.glb"))
    assert [found[f"{bone}_l"] for bone in ("upperarm", "lowerarm", "hand")] == ["brasL", "mainL", "armeL"]


def test_a_few_unknown_bones_are_not_stretched_over_the_body(meshkiln, tmp_path):
    Model().add("a", None, (0, 0, 0)).add("b", "a", (0, 0.3, 0)).marked().save(tmp_path / "garment.glb")
    humanoid().marked().save(tmp_path / "body.glb")
    assert (
        "cannot place"
        in meshkiln("dress", "body.glb", "--wear", "garment.glb", "-o", "o.glb", status=1).stderr
    )


@pytest.mark.parametrize("scheme", ["rigify", "mixamo"])
@pytest.mark.parametrize("misnamed", ["garment", "body"])
def test_a_finger_is_on_the_side_of_its_arm_whatever_its_name_says(pair, scheme, misnamed):
    swapped, other = humanoid("rigify"), humanoid(scheme)
    left, right = (bone for bone in swapped.bones.values() if "index" in bone.name)
    left.name, right.name = right.name, left.name
    found = pair(swapped, other) if misnamed == "garment" else pair(other, swapped)
    limbs = {role: target for role, target in found.items() if role[-1] in "LR"}
    assert limbs == {role: role for role in limbs}
