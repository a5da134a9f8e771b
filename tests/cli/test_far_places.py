"""Survey coordinates keep their precision on the way to the origin."""

import numpy as np
import pytest
from bakes import Model
from fbx_files import File, assert_near, pose

FAR = np.array([500000.1, 5400000.1, 30.3])
SHAPE = np.array([[0, 0, 0], [0.3, 0, 0], [0, 1.3, 0.2]])
STEP = np.array([1.27, 0.33, 0])
BOTH = np.concatenate([SHAPE, SHAPE + STEP])
AT_FAR = ["--origin", ",".join(map(str, FAR))]


def obj(path, points):
    faces = [f"f {i + 1} {i + 2} {i + 3}" for i in range(0, len(points), 3)]
    path.write_text("\n".join([*(f"v {x} {y} {z}" for x, y, z in points), *faces]))
    return path


def write(folder, kind, in_nodes):
    """Two triangles, placed by their nodes or by their vertices."""
    places = [FAR, FAR + STEP]
    parts = [(SHAPE, place) if in_nodes else (SHAPE + place, np.zeros(3)) for place in places]
    path = folder / f"m.{kind}"
    if kind == "obj":
        return obj(path, BOTH + FAR)
    if kind == "gltf":
        model = Model()
        for points, place in parts:
            node = model.mesh(points)
            model.json["nodes"][node]["translation"] = place.tolist()
        return model.save(path)
    if kind == "fbx":
        file = File()
        for number, (points, place) in enumerate(parts):
            file.mesh(points, name=f"Part{number}", **{"Lcl Translation": tuple(place.tolist())})
        path.write_bytes(file.binary())
        return path
    text = "xof 0303txt 0032\n"
    for points, (x, y, z) in parts:
        vertices = ",".join(f"{a};{b};{-c};" for a, b, c in points)
        text += f"Frame {{ FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, {x},{y},{-z},1;; }}\n"
        text += f"Mesh {{ 3; {vertices}; 1; 3;0,2,1;; }} }}\n"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("kind", "in_nodes"),
    [("obj", False), ("fbx", False), ("x", False), ("fbx", True), ("x", True), ("gltf", True)],
)
def test_the_origin_applies_before_rounding(meshkiln, tmp_path, kind, in_nodes):
    path = write(tmp_path, kind, in_nodes)
    assert "precision-lost" in pose(meshkiln, path).warnings
    centred = pose(meshkiln, path, None, "--origin", "centre")
    assert "precision-lost" not in centred.warnings
    assert_near(centred.positions, BOTH - (BOTH.min(0) + BOTH.max(0)) / 2)
    assert_near(pose(meshkiln, path, None, *AT_FAR).positions, BOTH)


def test_tiles_with_other_units_and_axes_stay_together(meshkiln, tmp_path):
    def as_filed(points):
        return (points + FAR)[:, [0, 2, 1]] * (100, -100, 100)

    first, second = obj(tmp_path / "a.obj", as_filed(SHAPE)), obj(tmp_path / "b.obj", as_filed(SHAPE + STEP))
    assert_near(pose(meshkiln, first, None, second, "--unit", "cm", "--up", "z", *AT_FAR).positions, BOTH)


def test_motion_under_a_far_node_is_baked_and_verified(meshkiln, tmp_path):
    model = Model()
    node = model.mesh(SHAPE)
    model.add("nodes", {"translation": FAR.tolist(), "children": [node]})
    path = model.slide(node, by=(0.1, 0, 0)).save(tmp_path / "m.gltf")
    meshkiln("bake", path, *AT_FAR, "--precision", "float", "-o", "out")
    meshkiln("verify", "out/m.bake.json")
    assert_near(pose(meshkiln, "out/m.bake.json", 0.5).positions, SHAPE + np.array([0.05, 0, 0]))


def test_far_keys_and_float_vertices_follow(meshkiln, tmp_path):
    model, far = Model(), np.array([500000, 5400000, 0])
    model.clip("Go", (model.mesh(SHAPE), "translation", (0, 1), [far, far + np.array([1, 1, 0])]))
    model.json["nodes"][0]["translation"] = far.tolist()
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0]])
    model.mesh(corners + far)
    posed = pose(meshkiln, model.save(tmp_path / "m.gltf"), 0.3, "--origin", "500000,5400000,0")
    assert_near(posed.positions, np.concatenate([SHAPE + np.array([0.3, 0.3, 0]), corners]))


def test_a_far_model_holds_a_prop(meshkiln, tmp_path):
    prop = SHAPE + np.array([0, 0, 0.07])
    flags = ["--attach", obj(tmp_path / "prop.obj", prop), "--bone", "Part1", *AT_FAR]
    posed = pose(meshkiln, write(tmp_path, "fbx", in_nodes=True), None, *flags)
    assert "precision-lost" not in posed.warnings
    assert_near(posed.positions, np.concatenate([BOTH, prop + STEP]))
