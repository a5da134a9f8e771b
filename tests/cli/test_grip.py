"""--grip hand: one prop sits alike in every rig's hand."""

import numpy as np
import pytest
from rigs import A_POSE, SCHEMES, Mesh, gap, humanoid, loose, matrix, moved, posed_points

SWORD = np.array([(0, 0, 0), (0, 1, 0), (0, 0, 0.1)])  # the hilt, the tip and the edge
WRIST = np.array([0.71, 1.43, -0.02])


def with_fingers(model, metacarpals=False):
    """Knuckles 10 cm beyond the wrist, 3 cm either side of its line."""
    for side, tag, mirror in (("L", "l", 1), ("R", "r", -1)):
        del model.bones["index" + side]
        for finger, z in (("index", 0.03), ("pinky", -0.03)):
            parent = "hand" + side
            for link, x in enumerate([0.03, 0.1, 0.14][not metacarpals :]):
                place = np.multiply(np.add(WRIST, (x, 0, z * min(x * 10, 1))), (mirror, 1, 1))
                model.add(f"{finger}{link}{side}", parent, place, f"{finger}_0{link + 1}_{tag}")
                parent = f"{finger}{link}{side}"
    return model


def held(side):
    """In a T pose: under the palm, pointing forward, with its edge towards the fingertips."""
    points = np.add(WRIST, [(0.09, -0.03, 0), (0.09, -0.03, 1), (0.19, -0.03, 0)])
    return points * ({"Left": 1, "Right": -1}[side], 1, 1)


@pytest.fixture
def hold(meshkiln, tmp_path):
    loose(Mesh("sword", SWORD, np.array([[0, 1, 2]]))).save(tmp_path / "sword.glb")

    def run(model, side, *flags):
        model.save(tmp_path / "body.glb")
        attach = ["--attach", "sword.glb", "--bone", side + "Hand", "--grip", "hand", *flags]
        return posed_points(meshkiln, "body.glb", *attach, "--select", "sword")

    return run


@pytest.mark.parametrize("side", ["Left", "Right"])
@pytest.mark.parametrize("scheme", ["mixamo", "unreal", "vroid", "biped"])
def test_whatever_the_names_and_axes(hold, scheme, side):
    model = with_fingers(humanoid(scheme)).with_other_axes(list(SCHEMES).index(scheme) * 100)
    assert gap(hold(model.marked(), side), held(side)) < 1e-4


def test_bones_inside_the_palm_are_not_knuckles(hold):
    assert gap(hold(with_fingers(humanoid(), metacarpals=True).marked(), "Left"), held("Left")) < 1e-4


def test_a_hand_that_is_bound_turned(hold):
    pose = A_POSE | {"handR": matrix(degrees=(70, 10, 0))}
    model = with_fingers(humanoid()).marked()
    wanted = model.skin(Mesh("", held("Right"), None, parent="handR"), pose)
    assert gap(hold(model.bound_in(pose), "Right"), wanted) < 1e-4


def test_the_prop_keeps_its_size_on_a_scaled_skeleton(hold):
    model = with_fingers(humanoid()).marked()
    for bone in model.bones.values():
        bone.bind = bone.bind @ matrix(scale=0.01)
    assert gap(hold(model, "Right"), held("Right")) < 1e-4


def test_adjustments_are_in_the_grips_axes(hold):
    flags = ["--grip-offset", "0,0.2,0", "--grip-rotate", "90,0,0", "--grip-scale", 2]
    got = hold(with_fingers(humanoid()).with_other_axes(1).marked(), "Left", *flags)
    assert gap(got, moved(matrix(held("Left")[0]), [(0, 0, 0.2), (2, 0, 0.2), (0, 0, 0)])) < 1e-4


def test_a_hand_with_no_fingers_holds_it_in_its_middle(hold, meshkiln):
    model = humanoid().keep(lambda role: "index" not in role)
    mitten = np.add(WRIST, [(0, -0.05, -0.05), (0.2, 0.05, -0.05), (0.2, 0.05, 0.05)])
    model.meshes.append(Mesh("mitten", mitten, np.array([[0, 1, 2]]), ["handL"] * 3))
    sword = hold(model, "Left")
    assert gap(sword[:1], [np.add(WRIST, (0.1, 0, 0))]) < 1e-4
    assert gap(sword - sword[0], [(0, 0, 0), (0, 0, 1), (0.1, 0, 0)]) < 0.06  # the limbs are not quite square
    attach = ["info", "body.glb", "--attach", "sword.glb", "--grip", "hand", "--bone"]
    assert "too few fingers" in meshkiln(*attach, "hand_l").stderr
    assert "'head' is not one" in meshkiln(*attach, "head", status=1).stderr


def test_fingers_that_grow_from_the_forearm(hold):
    model = with_fingers(humanoid())
    for bone in model.bones.values():
        bone.parent = (bone.parent or "").replace("hand", "fore") or None
    model.keep(lambda role: not role.startswith("hand")).marked("Hand.L")
    assert gap(hold(model, "Left"), held("Left")) < 0.04
