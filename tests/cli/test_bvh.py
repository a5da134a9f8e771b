"""BVH files, and `info --transforms` at a moment of a clip."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

POSITION = "Xposition Yposition Zposition"
ZXY = "Zrotation Xrotation Yrotation"


def arm(*frames, root=f"{POSITION} {ZXY}", elbow=ZXY, count=None, step="0.5"):
    """A root at 0,10,0, an elbow 2 along X, and an End Site 3 further."""
    return f"""HIERARCHY
ROOT Root
{{
\tOFFSET 0 10 0
\tCHANNELS {len(root.split())} {root}
\tJOINT Elbow
\t{{
\t\tOFFSET 2.0 0 0
\t\tCHANNELS {len(elbow.split())} {elbow}
\t\tEnd Site
\t\t{{
\t\t\tOFFSET 3 0 0
\t\t}}
\t}}
}}
MOTION
Frames: {len(frames) if count is None else count}
Frame Time: {step}
""" + "".join(f"{frame}\n" for frame in frames)


PLAIN = arm("1 2 3 0 0 0 0 0 0", "1.5 2 3 90 0 0 90 0 0")
PLAIN_END = [(1.5, 2, 3), (1.5, 4, 3), (-1.5, 4, 3)]


@pytest.fixture
def info(meshkiln, tmp_path):
    def run(text, *flags, time=0):
        (tmp_path / "Wave.bvh").write_bytes(text if isinstance(text, bytes) else text.encode())
        report = meshkiln.json("info", "Wave.bvh", "--transforms", "--clip", "Wave", "--time", time, *flags)
        report["places"] = np.array([node["world"][12:15] for node in report["nodes"]])
        report["said"] = " ".join(warning["message"] for warning in report["warnings"])
        return report

    return run


def assert_near(got, wanted):
    np.testing.assert_allclose(got, wanted, atol=1e-4)


def test_joints_keep_their_names_and_the_clip_takes_the_files(info):
    report = info(PLAIN, time=9)
    assert [node["name"] for node in report["nodes"]] == ["Root", "Elbow", "Elbow_end"]
    assert report["clips"] == [{"name": "Wave", "duration": 0.5, "fps": 2}]
    assert_near(report["places"], PLAIN_END)
    assert_near(report["nodes"][0]["local"][12:15], PLAIN_END[0])
    assert not report["said"]


def test_the_default_pose_is_the_zero_pose(meshkiln, tmp_path):
    (tmp_path / "a.BVH").write_text(PLAIN)
    report = meshkiln.json("info", "a.BVH", "--transforms", "--time", 1)
    assert [node["world"][12:15] for node in report["nodes"]] == [[0, 10, 0], [2, 10, 0], [5, 10, 0]]
    assert "--time has no effect" in report["warnings"][0]["message"]
    assert "--clip has no effect" in meshkiln("info", "a.BVH", "--clip", "a").stderr
    assert "'b'" in meshkiln("info", "a.BVH", "--transforms", "--clip", "b", status=1).stderr


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "ZXZ"])
def test_rotations_multiply_in_the_order_listed_inside_the_position(info, order):
    channels = " ".join(f"{axis}rotation" for axis in order)
    places = info(arm("20 50 -70 1 2 3", root=f"{channels} {POSITION}", elbow=""))["places"]
    turn = Rotation.from_euler(order, [20, 50, -70], degrees=True)
    assert_near(places, turn.apply([(0, 0, 0), (2, 0, 0), (5, 0, 0)]) + np.array([1, 2, 3]))


def test_positions_replace_the_offset_axis_by_axis(info):
    report = info(arm("7 2.5 0 0", root="Xposition", elbow=POSITION))
    assert_near(report["places"], [(7, 10, 0), (9.5, 10, 0), (12.5, 10, 0)])
    assert not report["said"]


def test_positions_that_would_collapse_the_bones_are_added(info):
    report = info(arm("1 0 0 0 0.1 0", root=POSITION, elbow=POSITION))
    assert_near(report["places"], [(1, 10, 0), (3, 10.1, 0), (6, 10.1, 0)])
    assert "added to each OFFSET" in report["said"]


def test_angles_wrap_the_short_way(info):
    places = info(arm("170", "-170", root="Zrotation", elbow=""), time=0.25)["places"]
    assert_near(places[1], (-2, 10, 0))


def test_scale_channels(info):
    assert_near(info(arm("2 1 1", root="Xscale Yscale Zscale", elbow=""))["places"][2], (10, 10, 0))


def test_unit_and_up_axis(info):
    assert_near(info(PLAIN, "--unit", "cm", "--up", "z")["places"][1], (0.01, 0.03, -0.02))


def test_several_roots_and_names_with_spaces(info):
    second = "ROOT rig:Left Hand #2 {\nOFFSET 1 1 1 End Site Tip { OFFSET 1 0 0 } }\nMOTION"
    nodes = info(PLAIN.replace("MOTION", second))["nodes"]
    assert [(node["name"], node["parent"]) for node in nodes[3:]] == [("rig:Left Hand #2", None), ("Tip", 3)]


SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "lower case": lambda text: text.lower(),
    "blank lines": lambda text: text.replace("\n", " \n\n"),
    "no last line break": str.rstrip,
    "hierarchy on one line": lambda text: text.replace("\n", " ", 16),
    "tight": lambda text: text.replace("\n{", "{").replace(": ", ":").replace("End Site", "EndSite"),
    "spaced colons": lambda text: text.replace(":", " :"),
    "exponents": lambda text: text.replace("1.5", "15e-001").replace("0.5", ".5").replace(" 0 ", " -0 "),
    "decimal commas": lambda text: text.replace(".", ","),
    "wrapped frames": lambda text: text.replace(" 2 3 ", " 2 3\n"),
    "end-of-file mark": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(info, spelling):
    report = info(SPELLINGS[spelling](PLAIN), time=0.5)
    assert_near(report["places"], PLAIN_END)
    assert not report["said"]


def test_names_in_another_encoding(info):
    text = PLAIN.replace("Elbow", "左ひじ").encode("shift_jis")
    assert "--text-encoding" in info(text)["said"]
    assert info(text, "--text-encoding", "SHIFT_JIS")["nodes"][1]["name"] == "左ひじ"


@pytest.mark.parametrize("count", [0, 2, 4000000000])
def test_the_lines_outrank_the_frame_count(info, count):
    report = info(arm("1", "2", "3", root="Xposition", elbow="", count=count), time=1)
    assert_near(report["places"][0], (3, 10, 0))
    assert "but has 3" in report["said"]


def test_no_frame_time(info):
    report = info(arm("1", "2", root="Xposition", elbow="", step="0"))
    assert report["clips"][0]["fps"] == 30
    assert "Frame Time is 0" in report["said"]


def test_a_lost_value_repeats_the_last(info):
    report = info(arm("4", "-1.#IND00", "nan", root="Xposition", elbow=""), time=1)
    assert_near(report["places"][0], (4, 10, 0))
    assert "2 of its numbers" in report["said"]


@pytest.mark.parametrize("text", [arm(), PLAIN[: PLAIN.index("MOTION")]])
def test_a_skeleton_alone(meshkiln, tmp_path, text):
    (tmp_path / "a.bvh").write_text(text)
    report = meshkiln.json("info", "a.bvh")
    assert (len(report["nodes"]), report["clips"]) == (3, [])
    assert "no frames" in report["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("solid cube", [], "not a BVH file"),
        (PLAIN[:60], [], "line 5: found 'Y' where a channel"),
        (PLAIN[: PLAIN.index("End")], [], "cut short"),
        (PLAIN[:-5], [], "line 20: frame 1 has 7 numbers, but the joints have 9 channels; the file was cut"),
        (PLAIN.replace("1 2 3 0", "1 2 3"), [], "line 19: frame 0 has 8 numbers"),
        (PLAIN.replace("1 2 3 0", "1 2 3 0 0"), [], "line 19: frame 0 has 10 numbers"),
        (PLAIN.replace("1.5", "x"), [], "line 20: found 'x' where a number"),
        (PLAIN.replace("2.0 0 0", "2.0 0"), [], "line 9: found 'CHANNELS' where one of an OFFSET's"),
        (PLAIN.replace("CHANNELS 3", "CHANNELS 1e9"), [], "line 9: a joint cannot have"),
        (PLAIN.replace("End Site", "CHANNELS 0 End Site"), [], "'Elbow' has a second list"),
        (arm("1", root="", elbow=""), [], "but the joints have 0 channels"),
        (PLAIN, ["--limit-depth", 2], "--limit-depth"),
        (PLAIN, ["--limit-instances", 2], "--limit-instances"),
        (PLAIN, ["--limit-frames", 1], "--limit-frames"),
        (PLAIN, ["--limit-inflated-bytes", 80], "--limit-inflated-bytes"),
        ("HIERARCHY " + "ROOT a { " * 100000, [], "--limit-depth"),
    ],
    ids=range(16),
)
def test_refusals(meshkiln, tmp_path, text, flags, message):
    (tmp_path / "a.bvh").write_text(text)
    error = meshkiln("info", "a.bvh", *flags, status=1).stderr
    assert "a.bvh" in error
    assert message in error


@pytest.mark.parametrize("kind", ["glb", "fbx", "x"])
def test_it_converts(info, meshkiln, kind):
    info(PLAIN)
    meshkiln("convert", "Wave.bvh", "-o", f"out.{kind}")
    nodes = meshkiln.json("info", f"out.{kind}", "--transforms", "--clip", "Wave", "--time", 0.5)["nodes"]
    assert_near([node["world"][12:15] for node in nodes[-3:]], PLAIN_END)
