"""The rest pose of borrowed clips, whose files hold any frame as their default pose, and their height."""

import numpy as np
import pytest
from rigs import A_POSE, STRIDE, gap, humanoid, matrix, posed_points
from scipy.spatial.transform import Rotation
from test_lock_feet import TIMES, walk
from test_vrm import save_with

FRAMES = 5
NEXT = {"clavicle": "upper", "upper": "fore", "fore": "hand", "hand": "index"}
NEXT |= {"thigh": "shin", "shin": "foot", "foot": "toe"}


def along_bones(model):
    """Turns each limb bone's Y to the next joint, as most programs do."""
    for side in "LR":
        for role, child in NEXT.items():
            y = model.place(child + side) - model.place(role + side)
            y /= np.linalg.norm(y)
            z = np.cross((1, 0, 0) if role in ("thigh", "shin", "foot") else (0, 1, 0), y)
            z /= np.linalg.norm(z)
            model.bones[role + side].bind[:3, :3] = np.stack([np.cross(y, z), y, z], 1)
    return model


def stretched(model, legs=0.8):
    """Shorter legs under a wider trunk."""
    for bone in model.bones.values():
        x, y, z = bone.bind[:3, 3]
        bone.bind[:3, 3] = 1.15 * x, y - (1 - legs) * (min(max(y, 0.09), 0.93) - 0.09), z
    return model


def random_frames(seed):
    """Lopsided poses with knees and elbows that bend as hinges. One lies on its back."""
    dice = np.random.default_rng(seed)

    def turn(*limits):
        return matrix(degrees=[dice.uniform(*limit) for limit in limits])

    some, none = (-25, 25), (0, 0)
    frames = []
    for _ in range(FRAMES):
        frame = {role: turn(some, some, some) for role in ("chest", "head", "handL", "handR")}
        frame["hips"] = matrix((dice.uniform(-1, 1), -0.04, dice.uniform(-1, 1))) @ turn(some, some, none)
        for side, sign in (("L", -1), ("R", 1)):
            frame["upper" + side] = turn(some, some, (20 * sign, 70 * sign)[::sign])
            frame["fore" + side] = turn(none, (20 * sign, 80 * sign)[::sign], none)
            frame["thigh" + side] = turn((-35, 0), none, (-8, 8))
            frame["shin" + side] = turn((15, 50), none, none)
        frames.append(frame)
    frames[dice.integers(FRAMES)]["hips"] = matrix((0, -0.75, 0), (-85, 0, 0))
    return frames


def saved_carelessly(model, frames, dice):
    """Posed in any frame, in an armature of other axes and units, among cameras and far markers."""
    model = model.copy().animated("go", *frames)
    model.rest = frames[dice.integers(FRAMES)]
    top = next(iter(model.bones))
    model.insert("armature", None, [top], (0, 0, 0))
    axes = Rotation.create_group("O")[int(dice.integers(24))].as_euler("zyx", degrees=True)
    scale = dice.choice([0.01, 0.0254, 1, 100])
    for bone in model.bones.values():
        bone.bind[:3, :3] *= scale
    model.bones["armature"].bind = matrix(degrees=np.round(axes), scale=scale)
    for index in range(dice.integers(1, 6)):
        model.add(f"Camera{index}", dice.choice([None, "armature"]), dice.normal(size=3) * 150)
    return model


@pytest.fixture
def borrow(meshkiln, tmp_path):
    """The report of `dress`, and the points at each frame."""

    def run(body, lender, *flags, frames=FRAMES):
        body.save(tmp_path / "body.glb")
        lender.save(tmp_path / "lender.glb")
        report = meshkiln.json("dress", "body.glb", "--clips-from", "lender.glb", *flags, "-o", "out.glb")
        poses = [posed_points(meshkiln, "out.glb", "--clip", "go", "--time", t) for t in range(frames)]
        return report, np.array(poses)

    return run


def rest_of(report):
    (pairing,) = report["pairings"]
    warned = "rest-guessed" in [warning["code"] for warning in report["warnings"]]
    assert warned == pairing["rest_is_guess"]
    return pairing["rest"] + ("?" if warned else "")


def furthest(a, b):
    return np.linalg.norm(np.subtract(a, b), axis=-1).max()


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rest", ["shared", "model", "limbs?"])
def test_how_a_clip_is_saved_does_not_change_its_motion(borrow, seed, rest):
    dice, frames, source = np.random.default_rng(seed), random_frames(seed), along_bones(humanoid())
    body = {
        "shared": source.copy(),
        "model": stretched(source.copy()),
        "limbs?": stretched(humanoid("mixamo")).with_other_axes(seed),
    }[rest].marked()
    results = [borrow(body, saved_carelessly(source, frames, dice)) for _ in range(2)]
    assert [rest_of(report) for report, _ in results] == [rest, rest]
    assert furthest(results[0][1], results[1][1]) < 1e-3

    # Other legs put the hips elsewhere, and a rest that is built may be some degrees out.
    got, wanted = results[0][1], np.array([body.points(frame) for frame in frames])
    if rest != "shared":
        got, wanted = got - got[:, :1], wanted - wanted[:, :1]
    assert furthest(got, wanted) < {"shared": 1e-3, "model": 1e-3, "limbs?": 0.09}[rest]


@pytest.mark.parametrize("degrees", [(-90, 0, 0), (90, 0, 0), (0, 180, 0), (-90, 90, 0)])
def test_a_still_root_shows_the_axes_of_a_clip_that_never_stands(borrow, degrees):
    body = along_bones(humanoid()).insert("root", None, ["hips"], (0, 0, 0)).marked()
    swim = STRIDE | {"hips": matrix((0, -0.9, 0), (80, 10, 0))}
    lender = body.copy()
    lender.meshes, lender.rest = [], swim | {"root": matrix(degrees=degrees, scale=100)}
    _, got = borrow(body, lender.animated("go", lender.rest, lender.rest), frames=1)
    assert furthest(got, body.points(swim)) < 1e-3


def test_a_clip_that_stands_along_z_is_stood_up(borrow):
    body, space = along_bones(humanoid()).marked(), matrix(degrees=(90, 0, 0))
    frames = [STRIDE, STRIDE | A_POSE]
    lender = along_bones(humanoid()).transformed(space)
    turned = [{role: space @ move @ space.T for role, move in frame.items()} for frame in frames]
    lender.rest = turned[0]
    _, got = borrow(body, lender.animated("go", *turned), frames=2)
    assert furthest(got, [body.points(frame) for frame in frames]) < 1e-3


def test_a_clip_may_face_backwards(borrow):
    body, lender = along_bones(humanoid()).marked(), along_bones(humanoid())
    lender.rest = STRIDE | {"hips": matrix(degrees=(0, 175, 0))}
    _, got = borrow(body, lender.animated("go", lender.rest, lender.rest), frames=1)
    assert furthest(got, body.points(lender.rest)) < 1e-4


def test_a_clip_that_grows_keeps_its_sizes(meshkiln, tmp_path):
    body, lender = along_bones(humanoid()).marked(), along_bones(humanoid())
    frames = [STRIDE | {"hips": matrix(scale=size)} for size in (0.3, 0.5, 0.6, 1)]
    lender.rest = frames[0]
    lender.animated("go", *frames, scales=True).save(tmp_path / "grow.glb")
    words = [body.save(tmp_path / "body.glb"), "--clips-from", "grow.glb", "--clip", "go", "--time"]
    for time, frame in enumerate(frames):
        assert furthest(posed_points(meshkiln, *words, time), body.points(frame)) < 1e-4


def posed_lender(skinned=False):
    lender = humanoid("mixamo").with_other_axes(3)
    lender.rest = STRIDE
    return (lender.marked() if skinned else lender).animated("go", STRIDE, STRIDE | A_POSE)


def test_a_skin_gives_the_rest_of_a_posed_file(borrow):
    body = humanoid().marked()
    report, got = borrow(body, posed_lender(skinned=True), frames=1)
    assert rest_of(report) == "bind pose"
    assert furthest(got, body.points(STRIDE)) < 1e-4


def test_a_first_frame_may_be_the_t_pose(borrow):
    body, lender = humanoid().marked(), posed_lender()
    lender.clips = []
    report, got = borrow(body, lender.animated("go", {}, STRIDE), frames=2)
    assert rest_of(report) == "t pose"
    assert furthest(got[1], body.points(STRIDE)) < 1e-4


@pytest.mark.parametrize("names", ["mixamo", "meaningless"])
def test_a_named_file_gives_the_rest(borrow, tmp_path, names):
    body, lender = humanoid().marked(), posed_lender()
    for index, bone in enumerate(lender.bones.values()):
        bone.name = bone.name if names == "mixamo" else f"b{index}"
    at_rest = lender.copy()
    at_rest.rest, at_rest.clips = {}, []
    at_rest.save(tmp_path / "rest.glb")
    report, got = borrow(body, lender, "--rest-from", "rest.glb", frames=1)
    assert rest_of(report) == "file"
    assert furthest(got, body.points(STRIDE)) < 1e-4


def test_a_rest_file_is_for_the_clips_before_it_or_for_all(meshkiln, tmp_path):
    humanoid().marked().save(tmp_path / "body.glb")
    humanoid("mixamo").with_other_axes(3).marked().save(tmp_path / "rest.glb")
    posed_lender().save(tmp_path / "a.glb")
    clips, rest = ["--clips-from", "a.glb"], ["--rest-from", "rest.glb"]

    def rests(*words):
        report = meshkiln.json("dress", "body.glb", *words, "-o", "out.glb")
        return [pairing["rest"] for pairing in report["pairings"]]

    assert rests(*clips, *rest, *clips) == ["file", "limbs"]
    assert rests(*rest, *clips, *clips) == ["file", "file"]
    assert rests(*clips, "--retarget", "none") == [None]
    assert "--rest-from" in meshkiln("dress", "body.glb", *clips, "-o", "out.glb").stderr

    meshkiln("bake", "body.glb", *clips, *rest, "--depfile", "deps", "--no-preview", "-o", "bake")
    assert "rest.glb" in (tmp_path / "deps").read_text()
    meshkiln("verify", "bake/body.bake.json")

    refusal = meshkiln("dress", "body.glb", *clips, "--rest-from", "body.glb", "-o", "o.glb", status=1).stderr
    assert "a.glb: the rest pose in body.glb is of another skeleton" in refusal


def test_a_perfect_match_is_one_line(meshkiln, tmp_path):
    humanoid().marked().save(tmp_path / "body.glb")
    humanoid().animated("go", {}, STRIDE).save(tmp_path / "go.glb")
    done = meshkiln("dress", "body.glb", "--clips-from", "go.glb", "-o", "out.glb")
    assert (done.stdout + done.stderr).splitlines() == [
        "go.glb: 24 of 24 bones paired by name; one skeleton, so the tracks apply",
        "Wrote out.glb",
    ]


def test_an_animal_with_no_rest_is_a_guess(borrow):
    def tail(seed):
        return humanoid().keep(lambda role: role[-1] not in "LR").with_other_axes(seed)

    lender = tail(1).animated("go", {}, STRIDE)
    lender.rest = {"chest": STRIDE["chest"]}
    assert rest_of(borrow(tail(9).marked(), lender, frames=0)[0]) == "default pose?"


VRM = {
    "hips": "hips",
    "spine0": "spine",
    "spine1": "chest",
    "chest": "upperChest",
    "neck": "neck",
    "head": "head",
}
for role, name in {"upper": "UpperArm", "fore": "LowerArm", "hand": "Hand"}.items():
    VRM |= {role + "L": "left" + name, role + "R": "right" + name}
for role, name in {"thigh": "UpperLeg", "shin": "LowerLeg", "foot": "Foot"}.items():
    VRM |= {role + "L": "left" + name, role + "R": "right" + name}


@pytest.mark.parametrize("is_vrm", [False, True])
def test_a_humanoid_map_outranks_names(meshkiln, tmp_path, is_vrm):
    def save(model, name, extension):
        bones = {name: {"node": list(model.bones).index(role)} for role, name in VRM.items()}
        save_with(model, tmp_path / name, extension, bones)

    body, lender = humanoid().with_other_axes(1).marked(), humanoid().with_other_axes(2)
    names = [bone.name for bone in lender.bones.values()]
    for bone, name in zip(lender.bones.values(), reversed(names), strict=True):
        bone.name = name
    save(lender.animated("go", {}, STRIDE), "go.vrma", "VRMC_vrm_animation")
    save(body, "body.glb", "VRMC_vrm" if is_vrm else "EXT_other")
    report = meshkiln.json("dress", "body.glb", "--clips-from", "go.vrma", "-o", "out.glb")
    assert rest_of(report) == "stated"
    assert gap(posed_points(meshkiln, "out.glb", "--clip", "go", "--time", 1), body.points(STRIDE)) < 1e-4


def shod(model, length=0.2):
    """Its only mesh is two soles on the ground."""
    model.marked(roles=["footL", "footR"])
    model.meshes[0].points = np.array(
        [(x + dx, 0, z) for x in (0.1, -0.1) for dx, z in ((-0.04, -0.1), (0.04, -0.1), (0, length))]
    )
    return model


def crouched():
    bend = {
        part + side: matrix(degrees=(x, 0, 0))
        for part, x in (("thigh", -40), ("shin", 80), ("foot", -40))
        for side in "LR"
    }
    model = shod(humanoid()).bound_in(bend)
    return model.transformed(matrix((0, -model.meshes[0].points[:, 1].min(), 0)))


@pytest.mark.parametrize("root", ["0 0.98 0", "0 0 0", "3 5 -2"])
@pytest.mark.parametrize(
    "body",
    [shod(humanoid()), shod(stretched(humanoid(), 0.4), 0.5), crouched()],
    ids=["plain", "short legs, long feet", "crouched"],
)
def test_a_capture_walks_on_the_ground(meshkiln, tmp_path, body, root):
    capture = tmp_path / "walk.bvh"
    walk(capture)
    capture.write_text(capture.read_text().replace("OFFSET 0 0.98 0", f"OFFSET {root}"))
    meshkiln("dress", body.save(tmp_path / "body.glb"), "--clips-from", capture, "-o", "out.glb")
    for time in TIMES[:60:13]:
        assert abs(posed_points(meshkiln, "out.glb", "--clip", "walk", "--time", time)[:, 1].min()) < 0.002


def test_a_clip_with_its_hips_at_the_origin_stands_on_the_ground(borrow):
    lender = humanoid("mixamo").marked()
    lender.rest = {"hips": matrix((0, -0.95, 0)), "chest": STRIDE["chest"]}
    _, got = borrow(shod(stretched(humanoid())), lender.animated("go", lender.rest, lender.rest), frames=1)
    assert abs(got[0, :, 1].min()) < 0.002


def test_a_jump_leaves_the_ground(borrow):
    lender = humanoid("mixamo").animated("go", {}, {"hips": matrix((0, 0.6, 0))})
    _, got = borrow(shod(stretched(humanoid(), 0.5)), lender, frames=2)
    np.testing.assert_allclose(got[:, :, 1].min(axis=1), [0, 0.3], atol=0.005)


@pytest.mark.parametrize(
    "names", [("FootIK.@", "PoleTarget.@"), ("Bone.1@", "Bone.2@"), ("Shoe_@", "Foot.@")]
)
@pytest.mark.parametrize("hanging_in", ["body", "lender"])
def test_feet_that_hang_from_the_root_are_found_whatever_they_are_called(borrow, names, hanging_in):
    whole = humanoid().keep(lambda role: not role.startswith("toe")).marked()
    loose = whole.copy().insert("root", None, ["hips", "footL", "footR"], (0, 0, 0))
    for side, x in (("L", 0.1), ("R", -0.1)):
        loose.bones["foot" + side].name = names[0].replace("@", side)
        loose.add("pole" + side, "root", (x, 0.5, 0.6), names[1].replace("@", side))
    loose.with_other_axes(4)
    if hanging_in == "body":
        _, got = borrow(loose, humanoid("mixamo").animated("go", {}, STRIDE), frames=2)
    else:
        worlds = whole.worlds(STRIDE)
        feet = {role: worlds[role] @ matrix(-whole.place(role)) for role in ("footL", "footR")}
        feet = {
            role: matrix(-whole.place(role)) @ move @ matrix(whole.place(role)) for role, move in feet.items()
        }
        _, got = borrow(whole, loose.animated("go", {}, STRIDE | feet), frames=2)
    assert furthest(got[1], whole.points(STRIDE)) < 1e-3
