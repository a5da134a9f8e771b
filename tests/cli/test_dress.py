"""Where garments and props end up, and what becomes of their skins, morphs and draws."""

import numpy as np
import pytest
from rigs import A_POSE, STRIDE, Mesh, gap, humanoid, loose, matrix, moved, posed_points, read_document, tube

MID_STRIDE = ["--clip", "go", "--time", "1"]
ONE_TRIANGLE = np.array([[0, 1, 2]])


@pytest.fixture
def worn(meshkiln, tmp_path):
    """The garments' points in mid-stride."""

    def run(body, *garments, flags=()):
        body.copy().animated("go", {}, STRIDE).save(tmp_path / "body.glb")
        wear = [
            word for i, g in enumerate(garments) for word in ("--wear", g.save(tmp_path / f"garment{i}.glb"))
        ]
        return posed_points(meshkiln, "body.glb", *wear, "--exclude", "skin", *flags, *MID_STRIDE)

    return run


def wide(model):
    for bone in model.bones.values():
        bone.bind[0, 3] *= 1.1
    return model


VARIANTS = {
    "plain": lambda model: model,
    "axes": lambda model: model.with_other_axes(1),
    "units": lambda model: model.transformed(matrix(scale=100)),
    "inches": lambda model: model.transformed(matrix(scale=1 / 0.0254)).with_other_axes(2),
    "facing": lambda model: model.transformed(matrix(degrees=(0, 180, 0))),
    "z-up": lambda model: model.transformed(matrix(degrees=(90, 0, 0), scale=0.01)).with_other_axes(3),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("fit", ["snap", "keep"])
def test_fit_whatever_the_axes_units_and_facing(worn, variant, fit):
    body, garment = humanoid().marked("skin"), wide(humanoid()).marked()
    wanted = humanoid().marked()
    if fit == "keep":
        wanted.meshes = garment.copy().meshes
    # Where axes differ, a bone's direction stands in for them, and a wider rig's are slightly different.
    tolerance = 3e-3 if fit == "snap" and variant in ("axes", "inches", "z-up") else 1e-4
    assert (
        gap(worn(body, VARIANTS[variant](garment), flags=["--fit", fit]), wanted.points(STRIDE)) < tolerance
    )


@pytest.mark.parametrize("posed", ["body", "garment"])
@pytest.mark.parametrize("fit", ["snap", "keep"])
def test_rest_pose_is_not_bind_pose(worn, posed, fit):
    models = {"body": humanoid().marked("skin"), "garment": humanoid().marked().with_other_axes(4)}
    models[posed].rest = A_POSE | {
        "hips": matrix((0, -0.2, 0.1), (10, 15, 0)),
        "shinL": matrix(degrees=(80, 0, 0)),
    }
    assert gap(worn(*models.values(), flags=["--fit", fit]), humanoid().marked().points(STRIDE)) < 1e-4


def test_a_garment_in_an_a_snaps_to_a_body_in_a_t(worn):
    garment = humanoid("mixamo").marked().bound_in(A_POSE).with_other_axes(5)
    assert gap(worn(humanoid().marked("skin"), garment), humanoid().marked().points(STRIDE)) < 3e-3


def test_a_map_moves_a_glove_to_the_other_hand(worn, tmp_path):
    rig = humanoid().with_other_axes(8)
    glove = rig.copy().marked(roles=["handL"])
    (tmp_path / "map.json").write_text('{"hand_l": "hand_r", "hand_r": "hand_l"}')
    carrier = rig.worlds(STRIDE)["handR"] @ np.linalg.inv(rig.bones["handL"].bind)
    got = worn(rig.marked("skin"), glove, flags=["--bone-map", "map.json"])
    assert gap(got, moved(carrier, glove.meshes[0].points)) < 1e-4


def test_joint_order_is_not_skeleton_order(worn):
    garment = humanoid().marked()
    garment.joint_order = sorted(garment.bones, reverse=True)
    assert gap(worn(humanoid().marked("skin"), garment), garment.points(STRIDE)) < 1e-4


@pytest.mark.parametrize("flags", [[], ["--combine"]])
def test_skins_with_equal_matrices_and_other_bones_stay_apart(worn, flags):
    rig = humanoid().add("a", "handL", (0, 1, 0)).add("b", "footR", (0, 1, 0))
    gloves = [rig.copy().keep(wanted.__eq__).marked() for wanted in "ab"]
    wanted = [rig.skin(glove.meshes[0], STRIDE) for glove in gloves]
    assert gap(worn(rig.marked("skin"), *gloves, flags=flags), np.concatenate(wanted)) < 1e-4


def test_own_bones_are_grafted_and_own_clips_dropped(worn, meshkiln):
    cape = humanoid().add("cape1", "chest", (0, 1.4, -0.15)).add("cape2", "cape1", (0, 0.9, -0.2)).marked()
    cape.meshes.append(Mesh("clasp", np.eye(3), ONE_TRIANGLE, parent="cape1"))
    other = humanoid().add("cape1", "head", (0, 1.7, -0.1)).marked()
    garments = cape.copy().with_other_axes(6).animated("flap", {}, A_POSE), cape, other
    assert (
        gap(worn(humanoid().marked("skin"), *garments), [*cape.points(STRIDE), *other.points(STRIDE)]) < 1e-4
    )

    meshkiln("dress", "body.glb", "--wear", "garment1.glb", "--wear", "garment1.glb", "-o", "twice.glb")
    names = [node["name"] for node in read_document(meshkiln.folder / "twice.glb")["nodes"]]
    assert [name for name in names if name.startswith("cape")] == ["cape1", "cape2"]
    done = meshkiln("dress", "body.glb", "--wear", "garment0.glb", "--wear", "garment2.glb", "-o", "out.glb")
    document = read_document(meshkiln.folder / "out.glb")
    assert "clips (1) are dropped" in done.stderr
    assert [clip["name"] for clip in document["animations"]] == ["go"]
    names = [node["name"] for node in document["nodes"]]
    assert [names.count(name) for name in ("pelvis", "cape1", "cape1.001")] == [1, 1, 1]


@pytest.mark.parametrize("named", [True, False])
def test_a_skin_that_lists_only_its_own_bones(worn, named):
    body = humanoid().marked("skin")
    for index, bone in enumerate([] if named else body.bones.values()):
        bone.name = f"part{index}"
    cape = body.copy().keep(lambda role: role in ("hips", "spine0", "spine1", "chest"))
    for bone in cape.bones.values():
        bone.is_joint = False
    cape.meshes = []
    cape.add("flap", "chest", (0, 1.4, -0.15)).marked()
    assert gap(worn(body, cape), cape.points(STRIDE)) < 1e-4


def test_rigid_armour_on_a_skeleton_with_no_skin(worn):
    armour = humanoid("mixamo").with_other_axes(7)
    armour.meshes = [
        Mesh(f"plate{i}", np.eye(3), ONE_TRIANGLE, parent=r) for i, r in enumerate(["foreL", "head"])
    ]
    assert gap(worn(humanoid().marked("skin"), armour), armour.points(STRIDE)) < 1e-4


@pytest.mark.parametrize("bone", ["hand_l", "rig:Hand.L", "LeftHand"])
def test_a_prop_is_gripped(meshkiln, tmp_path, bone):
    body = humanoid().marked("skin").animated("go", {}, STRIDE)
    for each in body.bones.values():
        each.bind[:3, :3] *= 100
    sword = Mesh("blade", np.array([[0, 0, 0], [0, 1, 0], [0.1, 0, 0.2]]), ONE_TRIANGLE)
    words = [
        body.save(tmp_path / "body.glb"),
        "--attach",
        loose(sword).save(tmp_path / "sword.glb"),
        "--bone",
        bone,
    ]
    grip = ["--grip-offset", "0.1,0,0.02", "--grip-rotate", "90,0,30", "--grip-scale", "0.5"]
    held = body.worlds(STRIDE)["handL"] @ matrix(scale=0.01) @ matrix((0.1, 0, 0.02), (90, 0, 30), 0.5)
    got = posed_points(meshkiln, *words, *grip, "--select", "blade", *MID_STRIDE)
    assert gap(got, moved(held, sword.points)) < 1e-4
    assert "'hand_l'" in meshkiln("dress", *words[:-1], "hnad_l", "-o", "out.glb", status=1).stderr


def torso():
    body = humanoid()
    skin = tube("skin", 0.15, 0.6, 1.7, rings=23)
    skin.roles = ["hips" if y < 1.22 else "chest" for y in skin.points[:, 1]]
    body.meshes = [skin]
    return body


def test_a_garment_with_no_skin_takes_the_nearest_weights(worn):
    belt = tube("belt", 0.17, 1.0, 1.4, rings=17)
    carriers = [
        humanoid().worlds(STRIDE)[role] @ matrix(-humanoid().place(role)) for role in ("hips", "chest")
    ]
    share = np.clip((belt.points[:, 1:2] - 1.2) / 0.05, 0, 1)
    wanted = (1 - share) * moved(carriers[0], belt.points) + share * moved(carriers[1], belt.points)
    assert gap(worn(torso(), loose(belt)), wanted) < 1e-4


@pytest.mark.parametrize("radius", [0.16, 0.14], ids=["loose", "tighter than the body"])
def test_covered_skin_is_removed(meshkiln, tmp_path, radius):
    vest = loose(tube("vest", radius, 0.93, 1.37)).save(tmp_path / "vest.glb")
    points = posed_points(meshkiln, torso().save(tmp_path / "body.glb"), "--wear", vest, "--hide-covered")
    skin = points[np.abs(np.hypot(points[:, 0], points[:, 2]) - 0.15) < 1e-3]
    heights = set(np.round(skin[:, 1], 2))
    assert heights >= {0.6, 0.9, 0.95, 1.35, 1.4, 1.7}
    assert not heights & {1.05, 1.1, 1.15, 1.2, 1.25}


def test_each_variant_hides_only_what_it_covers(meshkiln, tmp_path):
    body = torso()
    body.meshes.append(tube("heart", 0.05, 1.25, 1.3, roles=body.meshes[0].roles[:1] * 192))
    body.save(tmp_path / "body.glb")
    loose(tube("vest", 0.16, 0.93, 1.37)).save(tmp_path / "vest.glb")
    loose(tube("skirt", 0.16, 0.63, 0.97)).save(tmp_path / "skirt.glb")
    loose(tube("belt", 0.17, 1.1, 1.2)).save(tmp_path / "belt.glb")
    common = "body.glb", "--wear", "belt.glb", "--hide-covered"
    variants = "--variant", "vest=vest.glb", "--variant", "skirt=skirt.glb"
    meshkiln("bake", *common, *variants, "--lods", 1, "-o", "out")
    for name in ("vest", "skirt"):
        wanted = posed_points(meshkiln, *common, "--wear", f"{name}.glb")
        assert gap(posed_points(meshkiln, "out/body.bake.json", "--outfit", name), wanted) < 1e-4
    assert meshkiln.json("verify", "out/body.bake.json")["meshes"] == 4


def test_an_ear_that_comes_through_a_hat_keeps_its_foot(meshkiln, tmp_path):
    body = torso()
    ear = tube("ear", 1, 0, 1, rings=11)
    height = ear.points[:, 1:2]
    ear.points = np.hstack(
        [ear.points[:, :1] * 0.1 * (1 - height), 1.71 + 0.1 * height, ear.points[:, 2:] * 0.1 * (1 - height)]
    )
    body.meshes.append(ear)
    hat = Mesh("hat", np.array([[-1, 1.7, -1], [0, 1.7, 1], [1, 1.7, -1]]), ONE_TRIANGLE)
    words = [body.save(tmp_path / "body.glb"), "--wear", loose(hat).save(tmp_path / "hat.glb")]
    points = posed_points(meshkiln, *words, "--hide-covered")
    assert gap(points[points[:, 1] > 1.705], ear.points) < 1e-5


def test_glass_and_a_cape_hide_nothing(meshkiln, tmp_path):
    glass = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.3]}}
    cape = Mesh("cape", np.array([[0.4, 0.6, -0.3], [-0.4, 0.6, -0.3], [0, 1.7, -0.3]]), ONE_TRIANGLE)
    loose(tube("vest", 0.16, 0.9, 1.4, material=glass), cape).save(tmp_path / "v.glb")
    words = [torso().save(tmp_path / "body.glb"), "--wear", "v.glb"]
    assert gap(posed_points(meshkiln, *words, "--hide-covered"), posed_points(meshkiln, *words)) == 0


@pytest.mark.parametrize("flags", [[], ["--combine"]])
def test_morphs_of_one_name_move_together(meshkiln, tmp_path, flags):
    body, shirt = humanoid().marked("skin"), humanoid().marked(size=0.03)
    wanted = [*moved(matrix((0, 0, 0.05)), body.points({})), *moved(matrix((0, 0, 0.1)), shirt.points({}))]
    shirt.transformed(matrix(degrees=(0, 180, 0)))
    body.meshes[0].morphs = {"blink": (0, 0.3, 0), "belly": (0, 0, 0.1)}
    shirt.meshes[0].morphs = {"belly": (0, 0, -0.2), "torn": (1, 0, 0)}
    body.animated("go", {}, {}, weights=[0, 0, 0, 0.5]).save(tmp_path / "body.glb")
    meshkiln("dress", "body.glb", "--wear", shirt.save(tmp_path / "shirt.glb"), *flags, "-o", "out.glb")
    assert gap(posed_points(meshkiln, "out.glb", *MID_STRIDE), wanted) < 1e-4
    if flags:
        assert read_document(tmp_path / "out.glb")["meshes"][0]["extras"]["targetNames"] == [
            "blink",
            "belly",
            "torn",
        ]


def test_skins_are_trimmed_unless_asked_not_to(meshkiln, tmp_path):
    humanoid().marked("skin").save(tmp_path / "body.glb")
    humanoid().marked(roles=["head", "footR"]).save(tmp_path / "hat.glb")
    for flags, sizes in (([], [24, 2]), (["--keep-bones"], [24, 24])):
        meshkiln("dress", "body.glb", "--wear", "hat.glb", *flags, "-o", "out.glb")
        assert [len(skin["joints"]) for skin in read_document(tmp_path / "out.glb")["skins"]] == sizes


def test_combining_gives_one_mesh_with_a_draw_for_each_material(meshkiln, tmp_path):
    red, blue = (
        {"pbrMetallicRoughness": {"baseColorFactor": color}} for color in ([1, 0, 0, 1], [0, 0, 1, 1])
    )
    body, coat = humanoid().marked("skin"), wide(humanoid()).marked("coat", 0.03).marked("trim", 0.04)
    body.meshes[0].material, coat.meshes[0].material, coat.meshes[1].material = (
        red,
        blue,
        red | {"name": "too"},
    )
    body.animated("go", {}, STRIDE).save(tmp_path / "body.glb")
    loose(tube("staff", 0.02, 0, 1, material=blue)).save(tmp_path / "staff.glb")
    words = [
        "body.glb",
        "--wear",
        coat.save(tmp_path / "coat.glb"),
        "--attach",
        "staff.glb",
        "--bone",
        "hand_r",
    ]
    meshkiln("dress", *words, "--combine", "-o", "out.glb")
    document = read_document(tmp_path / "out.glb")
    assert [len(document[table]) for table in ("meshes", "skins", "materials")] == [1, 1, 2]
    assert len(document["meshes"][0]["primitives"]) == 2
    assert (
        gap(posed_points(meshkiln, "out.glb", *MID_STRIDE), posed_points(meshkiln, *words, *MID_STRIDE))
        < 1e-4
    )


def test_the_demo_outfit_pairs_by_name_and_hides_skin(meshkiln, demo):
    words = [demo / "character.glb", "--wear", demo / "outfit.glb"]
    bones = meshkiln.json("dress", *words, "-o", "out.glb")["pairings"][0]["bones"]
    assert all(bone["target"] or bone["follows"] for bone in bones)
    assert len(posed_points(meshkiln, *words, "--hide-covered")) < len(posed_points(meshkiln, *words))


def test_the_demo_bakes_without_a_warning(meshkiln, demo):
    words = demo / "character.glb", "--wear", demo / "outfit.glb", "--no-preview"
    assert "warning" not in meshkiln("bake", *words, "-o", "out").stderr
