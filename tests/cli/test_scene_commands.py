"""info, check, merge, and the loading flags that correct a model."""

import numpy as np
import pytest
from bakes import TRIANGLE, Model, sliding_triangle, strip

SQUARE = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]


def read_obj(path):
    """The position and the normal at each corner of each face."""
    rows = [line.split() for line in path.read_text().splitlines() if line]
    points, normals = (np.array([row[1:4] for row in rows if row[0] == tag], float) for tag in ("v", "vn"))
    faces = [[word.split("/") for word in row[1:]] for row in rows if row[0] == "f"]
    corners = points[[[int(corner[0]) - 1 for corner in face] for face in faces]]
    return corners, normals[[[int(c[2]) - 1 for c in face] for face in faces]] if len(normals) else None


def skinned(path, weights, joints=((0, 1, 0, 0),) * 3, bones=2):
    model = Model()
    node = model.mesh(JOINTS_0=joints, WEIGHTS_0=weights)
    nodes = [model.add("nodes", {"name": f"Bone{i}", "translation": [0, 0, i]}) for i in range(bones)]
    model.json["nodes"][node]["skin"] = model.add("skins", {"joints": nodes})
    return model.save(path)


@pytest.fixture
def family(tmp_path):
    model = Model()
    parent, child, _ = model.mesh(), model.mesh(morphs=[TRIANGLE]), model.mesh()
    model.json["nodes"][parent] |= {"children": [child], "translation": [1, 0, 0], "scale": [2, 2, 2]}
    model.json["nodes"][child] |= {"translation": [0, 3, 0]}
    return model.slide(child).save(tmp_path / "family.gltf")


def test_info_draws_the_tree(meshkiln, family):
    lines = meshkiln("info", family, "--transforms").stdout.splitlines()
    assert [line for line in lines if "Part" in line] == ["├─ Part0", "│  └─ Part1", "└─ Part2"]
    assert any("3 vertices, 1 triangle" in line for line in lines)
    assert any("Slide: 1 s" in line for line in lines)
    assert sum("world [" in line for line in lines) == 3


def test_info_as_json(meshkiln, family):
    info = meshkiln.json("info", family, "--transforms")
    assert [(node["name"], node["parent"]) for node in info["nodes"]] == [
        ("Part0", None),
        ("Part1", 0),
        ("Part2", None),
    ]
    assert info["nodes"][1]["local"][12:15] == [0, 3, 0]
    assert info["nodes"][1]["world"][12:15] == [1, 6, 0]
    assert info["bounds"] == {"min": [0, 0, 0], "max": [3, 8, 0]}
    assert info["clips"] == [{"name": "Slide", "duration": 1, "fps": 30}]
    assert (info["triangles"], len(info["meshes"][1]["morphs"])) == (3, 1)


def test_info_draws_a_very_deep_chain(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    for _ in range(300):
        node = model.add("nodes", {"name": "Link", "children": [node]})
    assert meshkiln("info", model.save(tmp_path / "chain.gltf")).stdout.count("└─ Link") == 300


def test_select_and_exclude(meshkiln, family):
    assert meshkiln.json("info", family, "--select", "Part[12]", "--exclude", "*2")["bounds"]["min"] == [
        1,
        6,
        0,
    ]
    assert "did you mean 'Part0'" in meshkiln("info", family, "--select", "part0", status=1).stderr
    assert "leaves no mesh" in meshkiln("info", family, "--exclude", "*", status=1).stderr
    assert "matches no mesh" in meshkiln("info", family, "--exclude", "Hat").stderr


@pytest.mark.parametrize(
    ("flags", "low", "high"),
    [
        ("--scale 2", [2, 4, 6], [4, 6, 6]),
        ("--rotate 0,90,0", [3, 2, -2], [3, 3, -1]),
        ("--origin centre", [0.5, 1.5, 3], [1.5, 2.5, 3]),
        ("--scale 2 --origin base", [1, 4, 6], [3, 6, 6]),
        ("--origin 1,2,3", [0, 0, 0], [1, 1, 0]),
    ],
)
def test_corrections_move_the_animation_too(meshkiln, tmp_path, flags, low, high):
    model = sliding_triangle(tmp_path / "a.gltf")
    meshkiln("pose", model, *flags.split(), "--clip", "Slide", "--time", 9, "-o", "a.obj")
    corners = read_obj(tmp_path / "a.obj")[0][0]
    assert np.allclose([corners.min(0), corners.max(0)], [low, high], atol=1e-5)


def test_influences_keep_the_largest_weights(meshkiln, tmp_path):
    model = skinned(tmp_path / "a.gltf", [(0.25, 0.75, 0, 0)] * 3)
    assert meshkiln.json("info", model)["bounds"]["min"][2] == 0.75
    assert meshkiln.json("info", model, "--influences", 1)["bounds"]["min"][2] == 1


def test_surprising_loads_warn(meshkiln, tmp_path):
    model = skinned(tmp_path / "a.gltf", [(1, 0, 0, 0)] * 3)
    assert "--wear" in meshkiln("info", model, model).stderr
    assert "--unit and --up are ignored" in meshkiln("info", model, "--up", "z").stderr
    assert "dropped" in meshkiln("convert", model, "-o", "a.obj").stderr
    assert "no effect without --clip" in meshkiln("pose", model, "--time", 1, "-o", "a.obj").stderr


def test_check_passes_a_clean_model(meshkiln, family):
    assert meshkiln("check", family, "--strict").stdout == "0 faults, 0 notes\n"


def spoiled(path, kind):
    model = Model()
    if kind == "nan":
        model.mesh()
        model.binary = np.float32("nan").tobytes() + model.binary[4:]
    elif kind == "isolated-vertices":
        model.mesh(SQUARE, [0, 1, 2])
    elif kind == "degenerate-faces":
        model.mesh([[0, 0, 0], [1, 0, 0], [2, 0, 0]])
    elif kind == "inconsistent-winding":
        model.mesh(SQUARE, [0, 1, 2, 1, 2, 3])
    elif kind == "suspicious-size":
        model.mesh(np.array(TRIANGLE) * 180)
    elif kind == "absent-texture":
        texture = model.add("textures", {"source": model.add("images", {"uri": "gone.png"})})
        material = model.add("materials", {"emissiveTexture": {"index": texture}})
        model.mesh(material=material, TEXCOORD_0=[(0, 0)] * 3)
    else:
        last = {"unweighted-vertices": 0, "unnormalised-weights": 0.3, "unused-bones": 0.5}[kind]
        weights = [(0.5, 0.5, 0, 0)] * 2 + [(last, last, 0, 0)]
        return skinned(path, weights, bones=3 if kind == "unused-bones" else 2)
    return model.save(path)


FAULTS = ["nan", "isolated-vertices", "degenerate-faces", "inconsistent-winding", "absent-texture"]
FAULTS += ["unweighted-vertices", "unnormalised-weights"]


@pytest.mark.parametrize("kind", [*FAULTS, "unused-bones", "suspicious-size"])
def test_check_finds_each_fault_alone(meshkiln, tmp_path, kind):
    model = spoiled(tmp_path / "a.gltf", kind)
    (finding,) = meshkiln.json("check", model, status=int(kind in FAULTS))["findings"]
    assert (finding["kind"], finding["mesh"], finding["count"]) == (kind, "Part0", 1)
    text = meshkiln("check", model, "--strict", status=1).stdout
    assert f"mesh 'Part0': {finding['problem']}\n    remedy: {finding['remedy']}" in text


def test_bake_warns_of_the_cheap_findings_and_refuses_nan(meshkiln, tmp_path):
    assert (
        "unweighted"
        in meshkiln("bake", spoiled(tmp_path / "a.gltf", "unweighted-vertices"), "-o", "out").stderr
    )
    assert "NaN" in meshkiln("bake", spoiled(tmp_path / "b.gltf", "nan"), "-o", "out", status=1).stderr


def painted(path, *parts):
    model = Model()
    for colour, placement in parts:
        material = model.add("materials", {"pbrMetallicRoughness": {"baseColorFactor": [colour, 0, 0, 1]}})
        node = model.mesh(material=material)
        model.json["nodes"][node] |= placement
    return model.save(path)


def test_merge_welds_files_into_one_draw_for_each_material(meshkiln, tmp_path):
    first = painted(tmp_path / "a.gltf", (1, {}), (0.5, {"translation": [0, 0, 4]}))
    second = painted(tmp_path / "b.gltf", (1, {"scale": [-1, 1, 1]}))
    summary = meshkiln.json("merge", first, second, "-o", "all.glb")
    assert [summary[key] for key in ("meshes", "draws", "vertices", "triangles")] == [1, 2, 7, 3]
    assert meshkiln.json("info", "all.glb")["meshes"][0]["bounds"] == {"min": [-1, 0, 0], "max": [1, 1, 4]}

    meshkiln("merge", first, second, "-o", "all.obj")
    corners, normals = read_obj(tmp_path / "all.obj")
    assert np.allclose(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), [0, 0, 1])
    assert np.allclose(normals, [0, 0, 1])


def test_merge_splits_without_losing_a_triangle(meshkiln, tmp_path):
    model = Model()
    model.mesh(*strip(100))
    meshkiln("merge", model.save(tmp_path / "a.gltf"), "--max-vertices", 32, "-o", "a.glb")
    meshes = meshkiln.json("info", "a.glb")["meshes"]
    assert [mesh["vertices"] for mesh in meshes] == [32, 32, 32, 10]
    assert sum(mesh["triangles"] for mesh in meshes) == 98
    assert "from 3 up" in meshkiln("merge", "a.gltf", "--max-vertices", 2, "-o", "a.glb", status=2).stderr


def test_merge_positions_only_welds_across_hard_edges(meshkiln, tmp_path):
    model = painted(
        tmp_path / "a.gltf", (1, {}), (0.5, {"matrix": [0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1]})
    )
    summary = meshkiln.json("merge", model, "--positions-only", "-o", "a.obj")
    assert (summary["vertices"], summary["draws"]) == (4, 1)
    assert read_obj(tmp_path / "a.obj")[1] is None


def test_clips_of_one_name_get_a_warning(meshkiln, tmp_path):
    cart, horse = (sliding_triangle(tmp_path / name) for name in ("cart.gltf", "horse.gltf"))
    other = sliding_triangle(tmp_path / "other.gltf", name="Trot")
    assert "clips #0 and #2 are both called 'Slide'" in meshkiln("info", cart, other, horse).stderr
    assert meshkiln("info", cart, other).stderr == ""


@pytest.mark.parametrize("flag", ["--ticks-per-second=24", "--cache-space=world", "--unit=cm"])
def test_a_flag_that_changes_nothing_gets_a_warning(meshkiln, family, flag):
    (warning,) = meshkiln.json("info", family, flag)["warnings"]
    assert flag.split("=")[0] in warning["message"]


def test_a_second_cache_is_refused(meshkiln, family):
    assert "only one" in meshkiln("info", family, "--cache", "a.pc2", "--cache", "b.pc2", status=2).stderr


@pytest.mark.parametrize("ending", ["fbx", "x", "obj", "glb"])
def test_losing_back_faces_gets_a_warning(meshkiln, tmp_path, ending):
    model = Model()
    model.mesh(material=model.add("materials", {"name": "Leaf", "doubleSided": True}))
    said = meshkiln("convert", model.save(tmp_path / "leaf.gltf"), "-o", f"out.{ending}").stderr
    assert ("'Leaf', is double-sided" in said) == (ending != "glb")


def test_bare_positions_say_nothing_of_tangents(meshkiln, tmp_path):
    model = Model()
    model.mesh()
    model.mesh(NORMAL=[(0, 0, 1)] * 3, TANGENT=[(1, 0, 0, 1)] * 3)
    merged = meshkiln.json("merge", model.save(tmp_path / "two.gltf"), "--positions-only", "-o", "out.obj")
    assert (merged["vertices"], merged["triangles"], merged["warnings"]) == (3, 2, [])
