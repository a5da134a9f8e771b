"""Reading Alembic. Unless a test says otherwise, its file has a sample each second."""

import struct

import numpy as np
import pytest
from abc_files import (
    AXIS_AND_ANGLE,
    IRREGULAR,
    MATRIX,
    ROTATE_Z,
    SCALE,
    SQUARE,
    TRANSLATE,
    Archive,
    Object,
    Property,
    attribute,
    effect,
    instance,
    mesh,
    particles,
    save,
    xform,
)
from glb import Glb

HINGE = np.array([*SQUARE, (2, 1, 0), (2, 0, 0)])
LEAVES = [(0, 1, 2, 3), (3, 2, 4, 5)]


@pytest.fixture
def write(tmp_path):
    return lambda *objects, **how: save(tmp_path / "m.abc", *objects, **how)


def pose(meshkiln, time=None, *flags):
    when = [] if time is None else ["--clip", "m", "--time", time]
    meshkiln("pose", "m.abc", *when, *flags, "-o", "pose.glb")
    return Glb(meshkiln.folder / "pose.glb")


def assert_points(posed, wanted):
    distances = np.linalg.norm(posed.attribute("POSITION")[:, None] - np.array(wanted), axis=2)
    assert max(distances.min(0).max(), distances.min(1).max()) < 1e-5


def showing(meshkiln, time):
    return {node["name"] for node in pose(meshkiln, time).json.get("nodes", [])}


def test_faces_and_their_corners_are_turned_round(meshkiln, write):
    write(mesh(uv=attribute([SQUARE[::-1, :2]], 2, "fvr", indices=[[3, 2, 1, 0]])))
    posed = pose(meshkiln)
    a, b, c = posed.attribute("POSITION")[:3]
    assert np.cross(b - a, c - a)[2] > 0 and np.allclose(posed.attribute("NORMAL"), (0, 0, 1))
    assert np.allclose(posed.attribute("TEXCOORD_0"), posed.attribute("POSITION")[:, :2] * (1, -1) + (0, 1))
    assert meshkiln.json("info", "m.abc")["clips"] == []


@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
@pytest.mark.parametrize(("scope", "count"), [("uni", 2), ("fvr", 8), ("", 2), ("vtx", 8)])
def test_a_scope_is_checked_against_the_count(meshkiln, write, scope, count, kind):
    colors = attribute([np.repeat([(1, 0, 0), (0, 0.25, 0)], count // 2, 0)], 3, scope, "rgb", kind=kind)
    write(
        mesh(points=[HINGE], faces=[LEAVES], extras={"paint": colors, "Alpha": attribute([[0.5]], 1, "con")})
    )
    assert np.allclose(pose(meshkiln).attribute("COLOR_0"), [(1, 0, 0, 0.5)] * 6 + [(0, 0.25, 0, 0.5)] * 6)


@pytest.mark.parametrize(
    ("sampling", "time", "duration", "fps"),
    [
        ((1 / 25, [40.04]), 1.5 / 25, 3 / 25, 25),
        ((0.1, [-0.01, 0.01]), 0.06, 0.12, 10),
        ((IRREGULAR, [-1, 0, 3, 3.5]), 2.5, 4.5, 30),
    ],
)
def test_time_starts_at_the_first_sample(meshkiln, write, sampling, time, duration, fps):
    write(mesh(points=[SQUARE + i for i in range(4)]), samplings=[sampling])
    assert_points(pose(meshkiln, time), SQUARE + 1.5)
    assert meshkiln.json("info", "m.abc")["clips"] == [
        {"name": "m", "duration": pytest.approx(duration), "fps": fps}
    ]


def test_each_property_has_its_own_samples(meshkiln, write):
    shape = mesh(points=[SQUARE + z for z in (0, 0, 0, 1, 1)], sampling=2)
    write(
        xform("A", shape, operations=[SCALE], values=[(1, 1, 1), (2, 2, 2)]), samplings=[(1, [0]), (0.5, [2])]
    )
    for time, wanted in ((0.5, SQUARE * 1.5), (3.25, SQUARE * 2 + 1), (4, SQUARE * 2 + 2)):
        assert_points(pose(meshkiln, time), wanted)


def test_the_last_operation_acts_first(meshkiln, write):
    shear = (1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1)
    values = (1, 0, 0, 0, 0, 2, 90, *shear, -2, 1, 1)
    write(xform("A", mesh(), operations=[TRANSLATE, AXIS_AND_ANGLE, MATRIX, SCALE], values=[values]))
    assert_points(pose(meshkiln), [(1 - y, y - 2 * x, 5) for x, y, _ in SQUARE])


def test_a_piece_turns_between_samples_and_vanishes_without_spinning(meshkiln, write):
    values = [(0, 1, 1, 1), (90, 1, 1, 1), (90, 0, 0, 0)]
    write(xform("A", mesh(), operations=[ROTATE_Z, SCALE], values=values))
    assert_points(pose(meshkiln, 0.5), [(x - y, x + y, 0) for x, y, _ in SQUARE * 0.5**0.5])
    assert_points(pose(meshkiln, 1.5), [(-y, x, 0) for x, y, _ in SQUARE / 2])


@pytest.mark.parametrize(("inherits", "lifts"), [([False], (0, 0, 0)), ([True, False, True], (1.5, 0, 3))])
def test_a_child_need_not_inherit(meshkiln, write, inherits, lifts):
    rising = {"operations": [TRANSLATE], "values": [(0, y, 0) for y in (1, 2, 3)]}
    write(xform("A", xform("B", mesh(), inherits=inherits), **rising))
    for time, lift in zip((0.5, 1.5, 2), lifts, strict=True):
        assert_points(pose(meshkiln, time), SQUARE + np.array((0, lift, 0)))


def test_instances_share_a_mesh_and_its_motion(meshkiln, write):
    moved = xform("B", instance("Copy", "/A"), operations=[TRANSLATE], values=[(5, 5, 5)])
    write(moved, xform("A", mesh(points=[SQUARE, SQUARE + 1])), instance("Lost", "/A/None"))
    assert_points(pose(meshkiln, 1), [*SQUARE + 1, *SQUARE + 6])
    assert_points(pose(meshkiln, 1, "--select", "Copy", "--unit", "cm"), (SQUARE + 6) / 100)
    info = meshkiln.json("info", "m.abc")
    assert len(info["meshes"]) == 1 and info["warnings"][0]["code"] == "reference-broken"


def test_face_sets_become_materials(meshkiln, write):
    write(mesh(points=[HINGE], faces=[LEAVES], sets={"Inner": [1, 99]}))
    posed = pose(meshkiln)
    (inner,) = [p for p in posed.primitives if "material" in p]
    assert posed.json["materials"][inner["material"]]["name"] == "Inner"
    assert posed.accessor(inner["attributes"]["POSITION"])[posed.accessor(inner["indices"]), 0].min() == 1


def test_the_nearest_visibility_decides(meshkiln, write):
    shapes = (
        mesh("Follows"),
        mesh("Always").visible(1),
        mesh("Late").visible(0, 0, -1),
        mesh("Never").visible(0),
    )
    write(xform("A", *shapes).visible(1, 0, 0, 1))
    assert showing(meshkiln, None) == showing(meshkiln, 0.99) == {"Follows", "Always"}
    assert showing(meshkiln, 0.999995) == showing(meshkiln, 2) == {"Always"}
    assert showing(meshkiln, 3) == {"Follows", "Always", "Late"}
    assert "'Never' is never visible" in meshkiln("info", "m.abc").stderr


def test_corners_that_agree_at_first_may_part_later(meshkiln, write):
    normals = attribute([[(0, 0, 1)] * 8, [(0, 0, 1)] * 4 + [(1, 0, 0)] * 4], 3, "fvr")
    colors = attribute([[(1, 1, 1)] * 2, [(1, 1, 1)] * 2, [(3, 1, 1), (1, 0, 1)]], 3, "uni", "rgb")
    write(mesh(points=[HINGE], faces=[LEAVES], N=normals, extras={"Cd": colors}))
    posed = pose(meshkiln, 1.5)
    assert np.allclose(posed.attribute("NORMAL"), [(0, 0, 1)] * 6 + [(1, 0, 0)] * 6)
    assert np.allclose(posed.attribute("COLOR_0"), [(2, 1, 1, 1)] * 6 + [(1, 0.5, 1, 1)] * 6)


def test_changing_topology_holds_each_sample(meshkiln, write):
    write(mesh(points=[[], SQUARE, SQUARE + 1], faces=[[], [(0, 1, 2)], [(0, 2, 3), (0, 1)]]))
    assert not pose(meshkiln, 0.9).primitives
    assert_points(pose(meshkiln, 1.9), SQUARE[:3])
    assert_points(pose(meshkiln, 2), SQUARE[[0, 2, 3]] + 1)


def test_particles_are_points_with_world_widths(meshkiln, write):
    radii = {"pscale": attribute([[1], [1, 2]], 1, "var")}
    write(particles("P", [SQUARE[:1], SQUARE[2:]], [[4], [4, 5]], radii))
    posed = pose(meshkiln, 1, "--scale", 3)
    assert_points(posed, SQUARE[2:] * 3)
    assert posed.primitives[0]["mode"] == 0 and np.allclose(posed.attribute("_WIDTH").T, (6, 12))


@pytest.mark.parametrize(("ids", "share"), [([[4], [4]], 0.5), ([[4], [5]], 0)])
def test_only_particles_that_keep_their_ids_are_blended(meshkiln, write, ids, share):
    write(particles("P", [[(0, 0, 0)], [(1, 1, 1)]], ids))
    assert_points(pose(meshkiln, 0.5), [(share,) * 3])


def test_info_says_what_changes(meshkiln, write):
    write(*effect())
    changes = [each["changes"] for each in meshkiln.json("info", "m.abc")["instances"]]
    assert changes == [
        ["positions", "colors", "visibility"],
        ["topology", "visibility"],
        ["positions", "colors"],
        ["particles"],
    ]
    assert "changing topology" in meshkiln("info", "m.abc").stdout


@pytest.mark.parametrize("extension", ["glb", "fbx", "x"])
def test_convert_says_what_it_drops(meshkiln, write, extension):
    write(*effect())
    said = meshkiln("convert", "m.abc", "-o", f"m.{extension}").stderr
    assert "changing topology" in said and "animated colours" in said
    assert ("keyed visibility" in said) == (extension == "x")
    assert meshkiln.json("info", f"m.{extension}")["triangles"] == 5


def test_merge_takes_what_shows_at_first(meshkiln, write):
    write(mesh("A").visible(1, 0), mesh("B", [SQUARE + 1]).visible(0, 1))
    meshkiln("merge", "m.abc", "-o", "batch.glb")
    assert_points(Glb(meshkiln.folder / "batch.glb"), SQUARE)


def test_what_is_left_out_is_named(meshkiln, write):
    scrolling = attribute([SQUARE[:, :2], SQUARE[:, :2] + 1], 2, "vtx")
    short = {"Cd": attribute([[(1, 0, 0)] * 2], 3, "vtx")}
    others = Object("Hair", "schema=AbcGeom_Curve_v2"), Object("Hull", "schema=AbcGeom_NuPatch_v2")
    write(mesh(uv=scrolling, extras=short), mesh("Void", [[]]), *others)
    said = meshkiln("info", "m.abc").stderr
    assert all(
        word in said for word in ("curves", "NURBS", "'uv' of 'Shape'", "'Cd' of 'Shape'", "'Void' has no")
    )


def test_a_file_may_pass_4_gigabytes(meshkiln, write):
    write(mesh(points=[SQUARE, SQUARE + 1]), gap=1 << 32)
    assert_points(pose(meshkiln, 0.5), SQUARE + 0.5)
    assert "--limit-file-bytes" in meshkiln("info", "m.abc", "--limit-file-bytes", "1G", status=1).stderr


@pytest.mark.parametrize(
    ("message", "shape"),
    [
        ("a position is not a number", mesh(points=[SQUARE, SQUARE + 1, SQUARE * np.nan])),
        ("face 0 names point 9", mesh(faces=[[(0, 1, 2)], [(0, 1, 3)], [(0, 1, 9)]])),
    ],
)
def test_a_damaged_sample_fails_when_it_is_read(meshkiln, write, message, shape):
    write(shape)
    assert pose(meshkiln, 1).primitives
    for command in (["check"], ["pose", "--clip", "m", "--time", 2, "-o", "out.glb"], ["bake", "-o", "out"]):
        said = meshkiln(*command, "m.abc", status=1).stderr
        assert "m.abc" in said and f"'Shape' at 2 s: {message}" in said
    assert not list(meshkiln.folder.glob("out*"))


@pytest.mark.parametrize(
    ("start", "message"),
    [(b"\x89HDF\r\n", "abcconvert"), (b"Ogawa\0\0\1", "never finished"), (b"version https://git-lfs", "LFS")],
)
def test_other_files_are_named(meshkiln, start, message):
    (meshkiln.folder / "m.abc").write_bytes(start + bytes(64))
    assert message in meshkiln("info", "m.abc", status=1).stderr


def test_groups_that_multiply_or_circle_are_refused(meshkiln):
    archive = Archive()
    group = 0
    for _ in range(60):
        group = archive.parent({}, [("a", "", group), ("b", "", group)])
    path = archive.save(meshkiln.folder / "m.abc", group)
    assert "many times over" in meshkiln("info", path, status=1).stderr
    data = bytearray(path.read_bytes())
    struct.pack_into("<2Q", data, group + 16, group, 0)
    path.write_bytes(data)
    assert "in a circle" in meshkiln("info", path, status=1).stderr


def test_instances_that_multiply_or_circle_are_refused(meshkiln, write):
    write(xform("A", instance("B", "/A")))
    assert "'B' is an instance of 'A', which contains it" in meshkiln("info", "m.abc", status=1).stderr
    write(mesh("0"), *(xform(str(i + 1), instance("a", f"/{i}"), instance("b", f"/{i}")) for i in range(60)))
    assert "--limit-instances" in meshkiln("info", "m.abc", status=1).stderr


@pytest.mark.parametrize(
    ("limit", "value"), [("frames", 2), ("vertices", 3), ("depth", 2), ("inflated-bytes", 999)]
)
def test_limits(meshkiln, write, limit, value):
    write(*effect(), Object("Long", properties={"keys": Property([[0], [1], [1]])}))
    assert f"--limit-{limit}" in meshkiln("info", "m.abc", f"--limit-{limit}", value, status=1).stderr
