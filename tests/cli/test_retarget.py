"""Clips from other files."""

import numpy as np
import pytest
from fbx_files import File
from rigs import A_POSE, STRIDE, gap, humanoid, matrix, posed_points, read_document


@pytest.fixture
def played(meshkiln, tmp_path):
    def run(body, lender, *flags, time=1):
        words = [
            body.save(tmp_path / "body.glb"),
            "--clips-from",
            lender.save(tmp_path / "lender.glb"),
            *flags,
        ]
        return posed_points(meshkiln, *words, "--clip", "go", "--time", time)

    return run


def striding(model, carrier=None):
    """The clip is the same stride as the model sees it, however `carrier` has placed the model."""
    carrier = np.eye(4) if carrier is None else carrier
    turn = carrier.copy()
    turn[:3, 3] = 0
    stride = {role: turn @ move @ np.linalg.inv(turn) for role, move in STRIDE.items()}
    return model.transformed(carrier).animated("go", {}, stride)


def test_an_identical_rig_changes_nothing(played, meshkiln):
    body = humanoid().with_other_axes(1).marked()
    got = played(body, striding(body.copy()), time=0.37)
    assert np.array_equal(got, posed_points(meshkiln, "lender.glb", "--clip", "go", "--time", "0.37"))


@pytest.mark.parametrize(
    "carrier",
    [
        matrix(),
        matrix(degrees=(0, 180, 0)),
        matrix(degrees=(-90, 0, 0), scale=100),
        matrix((3, 0, 1), (0, 37, 0), 0.7),
    ],
    ids=["same", "backwards", "z-up centimetres", "anywhere"],
)
def test_other_axes_units_and_facing(played, carrier):
    body = humanoid().with_other_axes(2).marked()
    lender = striding(humanoid("mixamo").with_other_axes(3), carrier)
    assert gap(played(body, lender), body.points(STRIDE)) < 1e-4


def test_root_motion_under_a_turned_and_scaled_armature(played):
    body, lender = humanoid().marked(), humanoid().insert("armature", None, ["hips"], (0, 0, 0))
    lender.bones["armature"].is_joint = False
    for bone in lender.bones.values():
        bone.bind = bone.bind @ matrix(degrees=(90, 0, 0), scale=0.01)
    assert gap(played(body, striding(lender.marked())), body.points(STRIDE)) < 1e-4
    assert gap(played(body, lender, "--retarget", "none"), body.points(STRIDE)) > 1


def test_motion_of_a_root_that_the_body_lacks_goes_to_the_hips(played):
    body = humanoid().marked()
    lender = body.copy().insert("root", None, ["hips"], (0, 0, 0))
    pose = STRIDE | {"root": matrix((1, 0, 2), (0, 70, 0))}
    assert gap(played(body, lender.animated("go", {}, pose)), lender.points(pose)) < 1e-4


@pytest.mark.parametrize("skinned", [False, True])
def test_a_second_export_with_another_rest_pose(played, skinned):
    body = humanoid().with_other_axes(4).marked()
    lender = striding(body.copy() if skinned else humanoid().with_other_axes(4))
    lender.rest = A_POSE | {"chest": matrix(degrees=(25, 10, 0)), "hips": matrix((0, -0.1, 0), (0, 10, 0))}
    assert gap(played(body, lender), body.points(STRIDE)) < 1e-4


@pytest.mark.parametrize("in_a", ["body", "lender"])
def test_a_and_t_poses_with_other_proportions(played, in_a):
    tall = humanoid()
    for role, bone in tall.bones.items():
        bone.bind[:3, 3] *= 1.25
        bone.bind[0, 3] += {"foreL": 0.02, "handL": 0.04, "indexL": 0.04}.get(role, 0)
    wanted = tall.marked().points(STRIDE | {"hips": matrix(STRIDE["hips"][:3, 3] * 0.25) @ STRIDE["hips"]})
    lender = striding(humanoid())
    if in_a == "body":
        tall.bound_in(A_POSE)
    else:
        lender.rest = A_POSE
    assert gap(played(tall.with_other_axes(5), lender), wanted) < 3e-3


def test_a_longer_spine_keeps_the_chest_and_limbs_right(played):
    body, lender = humanoid("cats").marked(), humanoid("daz")
    bend = {"spine1": matrix(degrees=(10, 0, 0)), "spine2": matrix(degrees=(15, 0, 0))}
    got = played(body, lender.animated("go", {}, bend))
    assert gap(got, body.points({"chest": matrix(degrees=(25, 0, 0))})) < 1e-4


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP"])
def test_retargeting_keeps_the_timing(played, meshkiln, tmp_path, interpolation):
    body = humanoid().marked()
    body.copy().animated("go", {}, STRIDE, A_POSE, interpolation=interpolation).save(tmp_path / "own.glb")
    lender = humanoid().with_other_axes(6).animated("go", {}, STRIDE, A_POSE, interpolation=interpolation)
    for time in (0, 0.5, 1, 1.5, 2):
        wanted = posed_points(meshkiln, "own.glb", "--clip", "go", "--time", time)
        assert gap(played(body, lender, time=time), wanted) < 1e-4


def test_borrowed_clips_move_morphs_and_a_garments_own_bones(played, tmp_path):
    body, cape = humanoid().marked("skin"), humanoid().add("cape", "chest", (0, 1.4, -0.2)).marked(size=0.03)
    lender = cape.copy().with_other_axes(7)
    for model in (body, cape, lender):
        model.meshes[0].morphs = {"puff": (0, 0, 0.2)}
    pose = {"cape": matrix(degrees=(50, 0, 0))}
    got = played(
        body, lender.animated("go", {}, pose, weights=[0, 1]), "--wear", cape.save(tmp_path / "cape.glb")
    )
    for model in (body, cape):
        model.meshes[0].points += (0, 0, 0.2)
    assert gap(got, [*body.points(pose), *cape.points(pose)]) < 1e-4


def test_clips_are_named_after_their_files_when_they_must_be(meshkiln, tmp_path):
    folder = tmp_path / "moves"
    folder.mkdir()
    files = {
        "a.glb": ["mixamo.com"],
        "b.GLB": ["Take 001"],
        "c.glb": ["Walk"],
        "d.glb": ["Walk", "Run"],
        "e.glb": [],
    }
    for file, names in files.items():
        model = humanoid().marked()
        for name in names:
            model.animated(name, {}, STRIDE)
        model.save(folder / file)
    (folder / "notes.txt").write_text("not a model")
    (folder / "._a.glb").write_text("not a model")
    humanoid().marked().animated("Walk", {}, A_POSE).save(tmp_path / "body.glb")
    meshkiln("dress", "body.glb", "--clips-from", "moves", "-o", "out.glb")
    names = [clip["name"] for clip in read_document(tmp_path / "out.glb")["animations"]]
    assert names == ["Walk", "a", "b", "c", "d_Walk", "Run"]
    assert (
        "no clip"
        in meshkiln("dress", "body.glb", "--clips-from", "moves/e.glb", "-o", "o.glb", status=1).stderr
    )


def test_clips_for_another_skeleton_are_refused(meshkiln, tmp_path):
    humanoid().marked().save(tmp_path / "body.glb")
    striding(humanoid("mmd")).save(tmp_path / "lender.glb")
    done = meshkiln(
        "dress", "body.glb", "--clips-from", "lender.glb", "--match", "name", "-o", "o.glb", status=1
    )
    assert "that the model does not have" in done.stderr


def test_a_bake_records_the_files_that_it_borrowed(meshkiln, tmp_path):
    humanoid().marked().save(tmp_path / "body.glb")
    striding(humanoid("mixamo")).save(tmp_path / "lender.glb")
    (tmp_path / "map.json").write_text("{}")
    words = ["--clips-from", "lender.glb", "--bone-map", "map.json", "--depfile", "deps", "--no-preview"]
    meshkiln("bake", "body.glb", *words, "-o", "bake")
    assert all(name in (tmp_path / "deps").read_text() for name in ("lender.glb", "map.json"))
    meshkiln("verify", "bake/body.bake.json")


def test_a_root_on_the_floor_and_one_in_the_hips(played):
    body = humanoid().marked().insert("root", None, ["hips"], (0, 0, 0))
    lender = humanoid("biped").insert("root", None, ["hips"], (0, 0.95, 0))
    pose = {"root": matrix((0, -0.7, 0.3), (80, 0, 0))}
    assert gap(played(body, lender.animated("go", {}, pose)), body.points({"hips": pose["root"]})) < 1e-4


def test_feet_that_hang_from_the_root_stay_on_their_legs(played):
    whole = humanoid()
    for side in "LR":
        whole.bones["shin" + side].bind[1, 3] -= 0.1
    body = whole.marked().copy().insert("root", None, ["hips", "footL", "footR"], (0, 0, 0))
    got, wanted = played(body, striding(humanoid("mixamo"))), whole.points(STRIDE)
    assert gap(got, played(whole, striding(humanoid("mixamo")))) < 1e-4
    # The stride as it is takes a foot through the floor, so the body is raised until that stands on it.
    wanted[:, 1] += whole.points({})[:, 1].min() - wanted[:, 1].min()
    assert gap(got, wanted) < 0.02


def test_a_rig_whose_left_bones_are_on_its_right(played):
    body, lender = humanoid().marked(), humanoid("biped")
    for bone in lender.bones.values():
        bone.name = bone.name.replace(" L ", " ? ").replace(" R ", " L ").replace(" ? ", " R ")
    assert gap(played(body, striding(lender)), body.points(STRIDE)) < 1e-4


def chain_file(inherit, bend=45):
    file = File()
    file.template("Model", InheritType=inherit)
    bones = [file.node("Base", subtype="LimbNode")]
    for name in ("Middle", "Tip"):
        bones.append(
            file.node(name, bones[-1], "LimbNode", Lcl_Translation=(1, 0, 0), Lcl_Rotation=(0, 0, bend))
        )
    return file, bones


@pytest.mark.parametrize("inherit", [0, 2], ids=["along its own axes", "no scale"])
def test_bones_that_take_their_parents_scale_in_another_way(meshkiln, tmp_path, inherit):
    file, bones = chain_file(inherit)
    for bone in bones[1:]:
        file.mesh(parent=bone, name="Flag")
    file.animate(file.take(stop=1)[1], bones[0], "Lcl Scaling", X=3, Y=1.5, Z=1)
    (tmp_path / "chain.fbx").write_bytes(file.binary())
    meshkiln("convert", "chain.fbx", "-o", "plain.glb")
    own = posed_points(meshkiln, "chain.fbx", "--clip", "#0", "--time", 1)
    assert gap(own, posed_points(meshkiln, "chain.fbx")) > 0.01
    lent = posed_points(meshkiln, "chain.fbx", "--clips-from", "plain.glb", "--clip", "#1", "--time", 1)
    assert gap(own, lent) < 1e-4 * np.ptp(own)


def test_a_file_of_one_pose_is_a_clip(meshkiln, tmp_path):
    model, bones = chain_file(1)
    model.mesh(parent=bones[2])
    (tmp_path / "chain.fbx").write_bytes(model.binary())
    pose, _ = chain_file(1, -45)
    pose.take("mixamo.com")
    (tmp_path / "salute.fbx").write_bytes(pose.binary())
    nodes = meshkiln.json(
        "info", "chain.fbx", "--clips-from", "salute.fbx", "--transforms", "--clip", "salute"
    )
    (tip,) = (node["world"][12:15] for node in nodes["nodes"] if node["name"] == "Tip")
    assert tip[1] / tip[0] == pytest.approx(-np.tan(np.pi / 8), abs=1e-4)
