"""Point caches and OBJ sequences, on a sheet that folds along its middle."""

import json
import struct
import zlib

import numpy as np
import pytest
from bakes import Bake, Model
from glb import Glb
from surfaces import assert_close, assert_same_triangles, pose, refusal

FLAT = np.array([(x, y, 0) for x in (0, 1, 2) for y in (0, 1)], float)
QUADS = [(0, 2, 3, 1), (2, 4, 5, 3)]
TRIANGLES = np.array([(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)])


def folded(height):
    return FLAT + [(0, 0, height * (x == 1)) for x, _, _ in FLAT]


FRAMES = np.array([folded(0), folded(0.5), folded(1)])


def obj(points=FLAT, before=("s 1", ""), quads=QUADS):
    faces = [f"{before[n]}\nf {' '.join(str(i + 1) for i in quad)}\n" for n, quad in enumerate(quads)]
    return "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "".join(faces)


def pc2(frames=FRAMES, start=7, step=3):
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], start, step, len(frames))
    return header + frames.astype("<f4").tobytes()


def mdd(frames=FRAMES, times=(2, 2.1, 2.2)):
    return struct.pack(f">ii{len(times)}f", *frames.shape[:2], *times) + frames.astype(">f4").tobytes()


def maya_data(samples, wide=False, code=">f4"):
    """Each sample is (ticks or None, {channel: points})."""

    def chunk(tag, data, group=False):
        header = tag + (struct.pack(">4xQ", len(data)) if wide else struct.pack(">I", len(data)))
        return header + data + bytes(0 if group else -len(data) % (8 if wide else 4))

    form = b"FOR8" if wide else b"FOR4"
    out = chunk(form, b"CACH" + chunk(b"VRSN", b"0.1\0") + chunk(b"STIM", bytes(4)), True)
    for ticks, channels in samples:
        body = b"" if ticks is None else chunk(b"TIME", struct.pack(">i", ticks))
        for name, points in channels.items():
            body += chunk(b"CHNM", name.encode() + b"\0") + chunk(b"SIZE", struct.pack(">I", len(points)))
            body += chunk(b"DVCA" if code == ">f8" else b"FVCA", points.astype(code).tobytes())
        out += chunk(form, b"MYCH" + body, True)
    return out


def write_maya(folder, extension, per_frame, code=">f4", sampling="Regular"):
    """Samples a tenth of a second apart, which is no whole frame, after channels that are not the sheet."""
    samples = [{"sheet_normals": -points, "pole": points[:5], "sheet": points} for points in FRAMES]
    channels = "".join(
        f'<channel{i} ChannelName="{name}" ChannelType="FloatVectorArray" SamplingType="{sampling}"\n'
        f'  ChannelInterpretation="{"normals" if "normals" in name else "positions"}" SamplingRate="600"'
        ' StartTime="-600" EndTime="600"/>'
        for i, name in enumerate(samples[0])
    )
    (folder / "fold.xml").write_text(
        f"""<?xml version="1.0"?><Autodesk_Cache_File>
        <cacheType Type="OneFile{"PerFrame" * per_frame}" Format="{"mcx" if extension == "mcx" else "mcc"}"/>
        <!-- <extra/> <cacheType Type="OneFilePerFrame"/> -->
        <cacheTimePerFrame TimePerFrame="250"/><Channels>{channels}</Channels></Autodesk_Cache_File>"""
    )
    files = {"fold": list(zip((-600, 0, 600), samples, strict=True))}
    if per_frame:
        names = ("foldFrame-3Tick150", "foldFrame0", "foldFrame2Tick100")
        files = {name: [(None, sample)] for name, sample in zip(names, samples, strict=True)}
    for name, contents in files.items():
        (folder / f"{name}.{extension}").write_bytes(maya_data(contents, extension == "mcx", code))


@pytest.fixture(autouse=True)
def sheet(tmp_path):
    (tmp_path / "sheet.obj").write_text(obj())
    (tmp_path / "fold.pc2").write_bytes(pc2())


def check_folding(meshkiln, *words, clip="fold", place=lambda points: points):
    """Returns the warnings."""
    for time, height in (0, 0), (0.15, 0.75), (0.2, 1):
        surface = pose(meshkiln, *words, clip=clip, time=time)
        assert_same_triangles(surface.corners, place(folded(height))[TRIANGLES])
    return surface.warnings


def test_pc2_counts_in_frames_from_its_first_sample(meshkiln):
    assert not check_folding(meshkiln, "sheet.obj", "--cache", "fold.pc2")
    slow = pose(meshkiln, "sheet.obj", "--cache", "fold.pc2", "--ticks-per-second", 3, time=1)
    assert_same_triangles(slow.corners, folded(0.5)[TRIANGLES])


@pytest.mark.parametrize("name", ["long.pc2", "long.mdd"])
def test_a_cache_of_many_blocks_keeps_every_frame_and_its_checksum(meshkiln, tmp_path, name):
    frames = np.array([folded(i % 97 / 97) for i in range(4000)])
    data = pc2(frames, 0, 1) if name == "long.pc2" else mdd(frames, np.arange(4000) / 32)
    (tmp_path / name).write_bytes(data)
    meshkiln("bake", "sheet.obj", "--cache", name, "--no-preview", "-o", "out")
    manifest = tmp_path / "out" / "sheet.bake.json"
    bake = Bake(manifest)
    for frame in 0, 1820, 1821, 3641, 3642, 3999:
        assert_same_triangles(bake.positions(frame).reshape(-1, 3, 3), frames[frame][TRIANGLES], 1e-3)
    source = json.loads(manifest.read_text())["source"]["files"][1]
    assert (source["size"], source["crc32"]) == (len(data), f"{zlib.crc32(data):08x}")


def test_mdd_counts_in_seconds(meshkiln, tmp_path):
    words = ["sheet.obj", "--cache", "fold.MDD"]
    (tmp_path / "fold.MDD").write_bytes(mdd())
    assert not check_folding(meshkiln, *words)
    (tmp_path / "fold.MDD").write_bytes(mdd(times=(0, 0, 0)))
    assert "do not ascend" in check_folding(meshkiln, *words, "--ticks-per-second", 10)


@pytest.mark.parametrize(
    ("named", "how"),
    [
        ("fold.xml", ("mc", False)),
        ("fold.mcx", ("mcx", False, ">f8")),
        ("fold.xml", ("mcx", True)),
        ("foldFrame0.mc", ("mc", True, ">f8", "Irregular")),
    ],
)
def test_maya_caches(meshkiln, tmp_path, named, how):
    write_maya(tmp_path, *how)
    assert "taking 'sheet'" in check_folding(meshkiln, "sheet.obj", "--cache", named, clip="#0")


def test_maya_data_with_no_description(meshkiln, tmp_path):
    (tmp_path / "fold.mc").write_bytes(
        maya_data([(600 * i, {"a": points}) for i, points in enumerate(FRAMES)])
    )
    assert not check_folding(meshkiln, "sheet.obj", "--cache", "fold.mc")


def test_a_bake_takes_the_caches_own_frames(meshkiln, tmp_path):
    meshkiln("bake", "sheet.obj", "--cache", "fold.pc2", "--no-preview", "-o", "out")
    bake = Bake(tmp_path / "out" / "sheet.bake.json")
    assert bake.clips[0]["frame_count"] == 3
    assert_same_triangles(bake.positions(2).reshape(-1, 3, 3), folded(1)[TRIANGLES], 1e-3)


@pytest.mark.parametrize("statements", ["s 1|", "s 1|g other", "s 1|s 2", "|"])
def test_normals_follow_the_surface_and_hard_edges_stay_though_they_start_flat(
    meshkiln, tmp_path, statements
):
    (tmp_path / "sheet.obj").write_text(obj(before=statements.split("|")))
    surface = pose(meshkiln, "sheet.obj", "--cache", "fold.pc2", time=0.2)
    slope, smooth = 0.5**0.5, statements.count("s ") == 1
    assert_close(surface.at((0, 0, 0), surface.normals), (-slope, 0, slope))
    ridge = surface.at((1, 0, 1), surface.normals)
    assert_close(np.abs(ridge), (0, 0, 1) if smooth else (slope, 0, slope), 1e-4)


@pytest.mark.parametrize("space", ["object", "world"])
def test_a_cache_is_in_its_models_axes_and_units(meshkiln, space):
    flags = ["--cache", "fold.pc2", "--cache-space", space, "--up", "z", "--unit", "cm", "--scale", 200]
    assert not check_folding(meshkiln, "sheet.obj", *flags, place=lambda p: p[:, [0, 2, 1]] * (2, 2, -2))


@pytest.mark.parametrize("space", ["object", "world"])
@pytest.mark.parametrize(("extension", "scale"), [("x", (1, 1, -1)), ("fbx", (100, 100, 100))])
def test_other_formats_have_their_own_coordinates(meshkiln, tmp_path, extension, scale, space):
    meshkiln("convert", "sheet.obj", "-o", f"sheet.{extension}")
    (tmp_path / "fold.pc2").write_bytes(pc2(FRAMES * scale))
    assert not check_folding(meshkiln, f"sheet.{extension}", "--cache", "fold.pc2", "--cache-space", space)


def test_the_wrong_space_draws_a_warning_that_names_the_right_one(meshkiln, tmp_path):
    model = Model()
    model.mesh(FLAT, TRIANGLES, NORMAL=[(0, 0, 1)] * 6)
    model.json["nodes"][0]["translation"] = [10, 0, 0]
    model.save(tmp_path / "moved.gltf")
    (tmp_path / "world.pc2").write_bytes(pc2(FRAMES + (10, 0, 0)))
    for cache, right, wrong in ("fold.pc2", "object", "world"), ("world.pc2", "world", "object"):
        words = ["moved.gltf", "--cache", cache, "--cache-space"]
        assert not check_folding(meshkiln, *words, right, clip="#0", place=lambda p: p + (10, 0, 0))
        assert f"--cache-space {right}" in pose(meshkiln, *words, wrong).warnings


def test_a_gltf_with_no_normals_takes_a_cache_of_its_own_vertices(meshkiln, tmp_path):
    model = Model()
    model.mesh(FLAT, TRIANGLES)
    check_folding(meshkiln, model.save(tmp_path / "bare.gltf"), "--cache", "fold.pc2")


def test_one_object_of_several_is_selected_with_its_unused_points(meshkiln, tmp_path):
    spare = np.array([(5, 5, 5)])
    pole = "o Pole\nv 0 0 0\nv 0 9 0\nv 1 9 0\nf 1 2 3\no Sheet\n"
    (tmp_path / "both.obj").write_text(pole + obj(np.r_[spare, FLAT, spare], quads=np.add(QUADS, 4)))
    (tmp_path / "fold.pc2").write_bytes(pc2(np.array([np.r_[spare, points, spare] for points in FRAMES])))
    said = refusal(meshkiln, "both.obj", "--cache", "fold.pc2")
    assert all(part in said for part in ("frame 0 has 8 points", "has 11", "--select"))
    check_folding(meshkiln, "both.obj", "--cache", "fold.pc2", "--select", "Sheet")


BROKEN = {
    "frame 0 has 5 points, but mesh 'sheet' has 6": ("a.pc2", pc2(FRAMES[:, :5])),
    "claims 3 frames of 6 points, but holds 2": ("a.pc2", pc2()[:-1]),
    "claims 2147483647 frames": ("a.mdd", b"\x7f\xff\xff\xff" * 4),
    "no POINTCACHE2 header": ("a.pc2", mdd()),
    "frame 1: point 2 is not a finite number": ("a.mdd", mdd(np.where(FRAMES == 0.5, np.nan, FRAMES))),
    "frame 1 has 5 points, but frame 0 has 6": ("a.mc", maya_data([(0, {"a": FLAT}), (1, {"a": FLAT[:5]})])),
    "cut short": ("a.mcx", maya_data([(0, {"a": FLAT})], True)[:-8]),
    "not a Maya cache description": ("a.xml", b"<html/>"),
    "an Alembic file has its own faces": ("a.abc", b"Ogawa"),
    "a USD file has its own faces": ("a.usdc", b"PXR-USDC"),
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken_caches_are_refused_by_place_and_cause(meshkiln, tmp_path, message):
    name, contents = BROKEN[message]
    (tmp_path / name).write_bytes(contents)
    said = refusal(meshkiln, "sheet.obj", "--cache", name)
    assert name in said and message in said


def test_a_missing_frame_of_a_maya_cache_is_named(meshkiln, tmp_path):
    write_maya(tmp_path, "mc", True)
    (tmp_path / "foldFrame0.mc").unlink()
    assert "foldFrame0.mc" in refusal(meshkiln, "sheet.obj", "--cache", "fold.xml")


def write_sequence(folder, numbers, **how):
    for number, points in zip(numbers, FRAMES, strict=True):
        (folder / f"fold_{number}.obj").write_text(obj(points, **how))


@pytest.mark.parametrize(("pattern", "numbers"), [("####", ("0004", "0007", "0010")), ("#", (6, 9, 12))])
def test_a_sequence_is_timed_by_its_numbers(meshkiln, tmp_path, pattern, numbers):
    write_sequence(tmp_path, numbers)
    (tmp_path / "fold_final.obj").write_text("")
    assert not check_folding(meshkiln, f"fold_{pattern}.obj")


def test_a_sequence_can_be_parted_and_may_have_gaps(meshkiln, tmp_path):
    write_sequence(tmp_path, (1, 2, 4), before=("g left", "g right"))
    surface = pose(meshkiln, "fold_#.obj", "--select", "right", time=2 / 30)
    assert_same_triangles(surface.corners, folded(0.75)[TRIANGLES[2:]])
    assert "between 2 and 4" in surface.warnings


@pytest.mark.parametrize("quads", [QUADS[:1], [QUADS[0], (2, 4, 5, 1)]])
def test_a_sequence_may_change_its_topology(meshkiln, tmp_path, quads):
    write_sequence(tmp_path, (1, 2, 3))
    (tmp_path / "fold_3.obj").write_text(obj(quads=quads))
    surface = pose(meshkiln, "fold_#.obj", time=2 / 30)
    assert len(surface.corners) == 2 * len(quads)
    assert ("face 2 joins other vertices" in surface.warnings) == (len(quads) == 2)
    assert_same_triangles(pose(meshkiln, "fold_#.obj", time=1.9 / 30).corners, FRAMES[1][TRIANGLES])


def test_frames_of_a_changing_sequence_may_be_empty_or_bring_materials(meshkiln, tmp_path):
    (tmp_path / "foam.mtl").write_text("newmtl Foam\nKd 1 0 0\n")
    for number, text in enumerate(["", obj(), "mtllib foam.mtl\nusemtl Foam\nvt 0 0\n" + obj(), "# gone\n"]):
        (tmp_path / f"drop_{number}.obj").write_text(text)
    materials = []
    for frame in range(4):
        meshkiln("pose", "drop_#.obj", "--clip", "drop", "--time", frame / 30, "-o", "pose.glb")
        posed = Glb(tmp_path / "pose.glb")
        materials.append([p.get("material") for p in posed.primitives])
    assert materials == [[], [None], [0], []]
    assert meshkiln.json("info", "drop_#.obj")["materials"][0]["name"] == "Foam"


def test_a_pattern_that_matches_nothing(meshkiln):
    assert "no file matches" in refusal(meshkiln, "cloth_####.obj")


@pytest.mark.parametrize("source", ["cache", "morph"])
@pytest.mark.parametrize(
    "flags", [("--tangents",), ("--smooth-normals",), ("--smooth-normals", "--tangents")]
)
def test_a_seam_stays_smooth_when_normals_or_tangents_are_made(meshkiln, tmp_path, source, flags):
    corners = TRIANGLES.ravel()
    model = Model()
    sheet = {"positions": FLAT[corners], "TEXCOORD_0": [(i / 12, i % 2) for i in range(12)]}
    if source == "cache":
        model.mesh(**sheet, NORMAL=[(0, 0, 1)] * 12)
        (tmp_path / "fold.pc2").write_bytes(pc2(FRAMES[:, corners]))
        flags += ("--cache", "fold.pc2")
    else:
        node = model.mesh(**sheet, morphs=[(folded(1) - FLAT)[corners]])
        model.clip("Fold", (node, "weights", (0, 1), (0, 1)))
    meshkiln("bake", model.save(tmp_path / "m.gltf"), "--frames", 2, "--no-preview", "-o", "out", *flags)
    bake = Bake(tmp_path / "out/m.bake.json")
    ridge = bake.values("normal", 1)[bake.rest[:, 0] == 1]
    # glTF's missing normals are flat unless asked otherwise.
    flat = source == "morph" and "--smooth-normals" not in flags
    np.testing.assert_allclose(abs(ridge), [(0.707, 0, 0.707) if flat else (0, 0, 1)] * 6, atol=0.01)
