"""--lock-feet, with a made capture whose legs are not the model's and whose feet creep."""

import numpy as np
import pytest
from rigs import humanoid, matrix, targets
from strides import joint_paths, joint_worlds, speeds

THIGH, SHIN, PACE, RATE, STANCE = 0.34, 0.56, 0.8, 60, 0.6
TIMES = np.arange(2 * RATE + 1) / RATE
TOES = {"ball_l": 0, "ball_r": 0.5}  # and when in the second each one lands


def leg_angles(time, creep):
    """Of thigh, shin and a level foot. The ankle is planted for STANCE of each second."""
    phase, stride = time % 1, (PACE - creep) * STANCE
    swing = max(phase - STANCE, 0) / (1 - STANCE)
    ahead = stride / 2 - (PACE - creep) * (phase - swing**2 * (3 - 2 * swing))
    down = 0.83 - 0.12 * np.sin(np.pi * swing) ** 2
    reach = np.hypot(ahead, down)
    thigh = -np.arctan2(ahead, down) - np.arccos((THIGH**2 + reach**2 - SHIN**2) / (2 * THIGH * reach))
    shin = np.pi - np.arccos((THIGH**2 + SHIN**2 - reach**2) / (2 * THIGH * SHIN))
    return np.degrees([thigh, shin, -thigh - shin])


def chain(*joints, channels="0"):
    (name, offset), *rest = joints
    inner = chain(*rest, channels=channels) if rest else ""
    kind = f"JOINT {name}" if rest else "End Site"
    return f"{kind} {{ OFFSET {' '.join(map(str, offset))} CHANNELS {channels if rest else 0}\n{inner}}}\n"


def walk(path, in_place=False, creep=0.05):
    legs = arms = ""
    for side, x in (("Left", 1), ("Right", -1)):
        leg = [("UpLeg", (0.1 * x, 0, 0)), ("Leg", (0, -THIGH, 0)), ("Foot", (0, -SHIN, 0))]
        leg += [("ToeBase", (0, -0.07, 0.14)), ("", (0, 0, 0.05))]
        legs += chain(*((side + name, offset) for name, offset in leg), channels="1 Xrotation")
        arm = [("Arm", (0.2 * x, 0.4, 0)), *((name, (0.25 * x, 0, 0)) for name in ("ForeArm", "Hand", ""))]
        arms += chain(*((side + name, offset) for name, offset in arm))
    head = chain(("Neck", (0, 0.45, 0)), ("Head", (0, 0.1, 0)), ("", (0, 0.2, 0)))
    rows = [
        [0.91, 0 if in_place else PACE * t, *leg_angles(t, creep), 0, *leg_angles(t + 0.5, creep), 0]
        for t in TIMES
    ]
    path.write_text(
        f"HIERARCHY ROOT Hips {{ OFFSET 0 0.98 0 CHANNELS 2 Yposition Zposition\n{legs}"
        f"JOINT Spine {{ OFFSET 0 0.1 0\n{head}{arms}}} }}\n"
        f"MOTION Frames: {len(rows)} Frame Time: {1 / RATE}\n"
        + "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in rows)
    )


def planted(landing):
    phase = (TIMES[:-1] - landing + 1e-9) % 1
    return phase < STANCE - 1.5 / RATE


@pytest.fixture
def dress(meshkiln, tmp_path):
    def run(body, *flags):
        body.copy().marked().save(tmp_path / "body.glb")
        meshkiln("dress", "body.glb", "--clips-from", "walk.bvh", *flags, "-o", "out.glb")
        return tmp_path / "out.glb"

    return run


def loose_feet():
    body = humanoid().insert("root", None, ["hips"], (0, 0, 0))
    for side in "LR":
        body.bones["foot" + side].parent = "root"
    return body


BODIES = {
    "plain": humanoid,
    "other axes": lambda: humanoid().with_other_axes(3),
    "facing back": lambda: humanoid().transformed(matrix(degrees=(0, 180, 0))),
    "feet on the root": loose_feet,
}


@pytest.mark.parametrize("body", BODIES)
def test_a_planted_toe_stays_put(dress, tmp_path, body):
    walk(tmp_path / "walk.bvh")
    before = joint_paths(dress(BODIES[body]()), TIMES)
    after = joint_paths(dress(BODIES[body](), "--lock-feet"), TIMES)
    for toe, landing in TOES.items():
        assert speeds(before[toe], TIMES)[planted(landing)].mean() > 0.04
        assert speeds(after[toe], TIMES)[planted(landing)].max() < 0.002
        change = after[toe] - before[toe]
        assert np.abs(change).max() < 0.06
        assert np.abs(np.diff(change, axis=0)).max() < 0.01  # it is blended in and out
    for upper, lower in (("thigh_l", "calf_l"), ("calf_l", "foot_l")):
        lengths = [np.linalg.norm(paths[upper] - paths[lower], axis=1) for paths in (before, after)]
        np.testing.assert_allclose(*lengths, atol=1e-4)
    np.testing.assert_allclose(after["head"][:, ::2], before["head"][:, ::2], atol=1e-5)


def test_the_foot_stays_turned_as_it_was_and_the_knee_bends_forward(dress, tmp_path):
    walk(tmp_path / "walk.bvh")
    before = joint_worlds(dress(humanoid()), TIMES)
    after = joint_worlds(dress(humanoid(), "--lock-feet"), TIMES)
    np.testing.assert_allclose(after["foot_l"][:, :3, :3], before["foot_l"][:, :3, :3], atol=1e-4)
    hip, knee, ankle = (after[name][:, :3, 3] for name in ("thigh_l", "calf_l", "foot_l"))
    assert np.cross(knee - hip, ankle - knee)[:, 0].min() > 0


def test_in_place_a_planted_toe_keeps_the_grounds_pace_and_the_loop_still_meets(dress, tmp_path):
    walk(tmp_path / "walk.bvh", in_place=True, creep=0)
    before = joint_paths(dress(humanoid()), TIMES)
    after = joint_paths(dress(humanoid(), "--lock-feet"), TIMES)
    for toe, landing in TOES.items():
        assert np.ptp(speeds(before[toe], TIMES)[planted(landing)]) > 0.05
        paces = speeds(after[toe], TIMES)[planted(landing)]
        assert np.ptp(paces) < 0.002
        assert paces[0] == pytest.approx(PACE * 0.84 / (THIGH + SHIN), rel=0.03)
    for path in after.values():
        np.testing.assert_allclose(path[0], path[-1], atol=1e-4)


@pytest.mark.parametrize("creep", [0.3, -0.3])
def test_a_foot_that_skates_under_a_travelling_body_is_held_still(dress, tmp_path, creep):
    walk(tmp_path / "walk.bvh", creep=creep)
    after = joint_paths(dress(humanoid(), "--lock-feet"), TIMES)
    for toe, landing in TOES.items():
        assert np.quantile(speeds(after[toe], TIMES)[planted(landing)], 0.9) < 0.002


def test_connectors_are_not_limbs(meshkiln, tmp_path):
    """MakeHuman's captures are named so."""
    walk(tmp_path / "walk.bvh")
    text = (tmp_path / "walk.bvh").read_text().replace("LeftLeg", "LoLeg_L").replace("RightLeg", "LoLeg_R")
    text = text.replace("JOINT LeftUpLeg", "JOINT __LeftUpLeg { OFFSET 0 0 0 JOINT LeftUpLeg")
    (tmp_path / "walk.bvh").write_text(text.replace("JOINT RightUpLeg", "} JOINT RightUpLeg"))
    humanoid().marked().save(tmp_path / "body.glb")
    pairs = targets(meshkiln.json("dress", "body.glb", "--clips-from", "walk.bvh", "-o", "out.glb"))
    assert (pairs["LeftUpLeg"], pairs["LoLeg_L"], pairs["LoLeg_R"]) == ("thigh_l", "calf_l", "calf_r")


def test_a_bake_with_locked_feet_verifies(meshkiln, tmp_path):
    walk(tmp_path / "walk.bvh")
    humanoid().marked().save(tmp_path / "body.glb")
    meshkiln("bake", "body.glb", "--clips-from", "walk.bvh", "--lock-feet", "--no-preview", "-o", "out")
    meshkiln("verify", "out/body.bake.json")


def test_it_says_when_it_can_do_nothing(meshkiln, tmp_path):
    walk(tmp_path / "walk.bvh")
    humanoid().marked().save(tmp_path / "body.glb")
    legless = humanoid().keep(lambda role: role[:-1] not in ("thigh", "shin", "foot", "toe"))
    legless.marked().save(tmp_path / "bust.glb")
    borrow = ["--clips-from", "walk.bvh"]
    for words in (["body.glb"], ["body.glb", *borrow, "--retarget", "none"], ["bust.glb", *borrow]):
        assert "--lock-feet has no effect" in meshkiln("info", *words, "--lock-feet").stderr


def test_a_knee_that_is_locked_backwards_does_not_flip(meshkiln, tmp_path):
    """The feet sink and creep with the hips, so locking them has to bend the knees."""
    body = humanoid()
    for side in "LR":
        body.bones["shin" + side].bind[2, 3] = -0.035
    poses = [{"hips": matrix((0, -0.04 * k, 0.03 * k), (0, 8 * k, 0))} for k in range(2)]
    body.marked().save(tmp_path / "body.glb")
    body.animated("Sink", *poses).save(tmp_path / "sink.glb")
    meshkiln("dress", "body.glb", "--clips-from", "sink.glb", "--lock-feet", "-o", "out.glb")
    paths = joint_paths(tmp_path / "out.glb", TIMES[:61])
    assert np.abs(np.diff(paths["calf_l"][:, 2])).max() < 0.02
    assert paths["calf_l"][-1, 2] > 0.05
    assert np.ptp(paths["ball_l"], axis=0).max() < 0.005


def test_the_hips_of_a_body_that_lies_down_do_not_sink(meshkiln, tmp_path):
    body = humanoid()
    poses = [{"hips": matrix((0, -0.8, 0.02 * k), (-86, 3 * k, 0))} for k in range(2)]
    body.marked().save(tmp_path / "body.glb")
    body.animated("Lie", *poses).save(tmp_path / "lie.glb")
    meshkiln("dress", "body.glb", "--clips-from", "lie.glb", "--lock-feet", "-o", "out.glb")
    np.testing.assert_allclose(joint_paths(tmp_path / "out.glb", TIMES[:61])["pelvis"][:, 1], 0.15, atol=1e-4)
