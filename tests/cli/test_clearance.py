"""Borrowed clips on other proportions: what is not a foot stays out of the ground too."""

import numpy as np
import pytest
from rigs import Mesh, Model, humanoid, matrix, posed_points
from test_rest_poses import shod, stretched

ARMS_DOWN = {"upperL": matrix(degrees=(0, 0, -85)), "upperR": matrix(degrees=(0, 0, 85))}
LYING = {"hips": matrix((0, -0.85, 0), (-90, 0, 0))}


def with_part(model, name, role, offsets):
    points = model.place(role) + np.array(offsets, float)
    model.meshes.append(Mesh(name, points, np.array([[0, 1, 2]]), [role] * 3))
    return model


def short_legged():
    return shod(stretched(humanoid(), 0.5))


@pytest.fixture
def lowest(meshkiln, tmp_path):
    """The height of each mesh, by name, at the end of the clip."""

    def run(body, pose, lender=None):
        body.save(tmp_path / "body.glb")
        (lender or humanoid("mixamo")).marked().animated("go", {}, pose).save(tmp_path / "lender.glb")
        meshkiln("dress", "body.glb", "--clips-from", "lender.glb", "-o", "out.glb")
        words = ["out.glb", "--clip", "go", "--time", 1, "--select"]
        return {mesh.name: posed_points(meshkiln, *words, mesh.name)[:, 1].min() for mesh in body.meshes}

    return run


@pytest.mark.parametrize(
    "tip", [(0.5, 0, 0), (0.5, -0.7, 0.9)], ids=["a long hand", "a sword across the body"]
)
def test_an_arm_swings_clear_and_the_feet_stay_down(lowest, tip):
    body = with_part(short_legged(), "held", "handL", [(0, 0, 0), (0, 0, 0.02), tip])
    heights = lowest(body, ARMS_DOWN)
    assert heights == pytest.approx({"markers": 0, "held": 0}, abs=0.003)


@pytest.mark.parametrize("depth", [0.02, 0.3], ids=["thin", "stout"])
def test_a_body_lies_on_the_ground(lowest, depth):
    body = with_part(
        stretched(humanoid(), 0.5).marked(roles=["footL"]), "back", "hips", np.eye(3) * (0.1, 0.1, -depth)
    )
    standing = body.points({})[:, 1].min()
    assert min(lowest(body, LYING).values()) == pytest.approx(standing, abs=0.003)


def test_a_big_head_is_raised_and_the_back_stays_down(lowest):
    body = with_part(short_legged(), "back", "hips", np.eye(3) * (0.1, 0.1, -0.15))
    heights = lowest(with_part(body, "skull", "head", [(0, 0, 0), (0, 0.4, 0), (0, 0.3, -0.3)]), LYING)
    assert (heights["back"], heights["skull"]) == pytest.approx((0, 0), abs=0.003)


def test_a_swimmer_stays_under(lowest):
    body = with_part(short_legged(), "back", "hips", np.eye(3) * 0.1)
    assert lowest(body, {"hips": matrix((0, -1.1, 0), (90, 0, 0))})["back"] < -0.1


def beast(leg, girth):
    model = Model().add("body", None, (0, leg, 0)).add("withers", "body", (0, leg, 1))
    model.add("brush", "body", (0, leg, -0.5))
    for index, (x, z) in enumerate([(0.1, 0), (-0.1, 0), (0.1, 1), (-0.1, 1)]):
        model.add(f"limb{index}", "withers" if z else "body", (x, leg, z))
        model.add(f"paw{index}", f"limb{index}", (x, 0, z))
    model.marked(roles=[f"paw{index}" for index in range(4)])
    return with_part(model, "flank", "body", [(girth, 0, 0), (-girth, 0, 0), (0, 0, 1)])


def test_an_animal_lies_on_its_side(lowest):
    heights = lowest(beast(0.4, 0.3), {"body": matrix((0, -0.68, 0), (0, 0, 90))}, beast(0.8, 0.12))
    assert heights["flank"] == pytest.approx(0, abs=0.003)


def test_an_animals_paws_stay_on_the_ground_and_its_tail_does_not_lift_it(lowest):
    body = with_part(beast(0.4, 0.1), "tail", "brush", [(0, 0, 0), (0.1, 0, 0), (0, 0, -2)])
    bow = {"body": matrix((0, 0.8 * np.cos(0.2) + np.sin(0.2) - 0.8, 0), (np.degrees(0.2), 0, 0))}
    heights = lowest(body, bow | {"brush": matrix(degrees=(-60, 0, 0))}, beast(0.8, 0.1))
    assert heights["markers"] == pytest.approx(0, abs=0.015)
    assert heights["tail"] < -0.5
