"""Posing the USD file m.* in a test's folder."""

import numpy as np
from glb import Glb


def model(meshkiln):
    return next(meshkiln.folder.glob("m.*")).name


def pose(meshkiln, time=None, *flags):
    when = [] if time is None else ["--clip", "m", "--time", time]
    meshkiln("pose", model(meshkiln), *when, *flags, "-o", "pose.glb")
    return Glb(meshkiln.folder / "pose.glb")


def assert_points(posed, wanted, tolerance=1e-5):
    distances = np.linalg.norm(posed.attribute("POSITION")[:, None] - np.reshape(wanted, (-1, 3)), axis=2)
    assert max(distances.min(0).max(), distances.min(1).max()) < tolerance


def warnings(meshkiln, *flags):
    """The messages, by their codes."""
    return {w["code"]: w["message"] for w in meshkiln.json("info", model(meshkiln), *flags)["warnings"]}


def refusal(meshkiln, *flags):
    return meshkiln("info", model(meshkiln), *flags, status=1).stderr
