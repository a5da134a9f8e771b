"""--pieces, on two tetrahedra that tumble and a sheet that bends."""

import struct

import abc_files as abc
import numpy as np
import pytest
from bakes import Model, contents
from surfaces import Document, assert_close, assert_same_triangles, pose

SOLID = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.3
FACES = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])
BOTH = np.concatenate([FACES, FACES + 4])
FRAMES = 6


def turned(points, angle):
    return points @ np.array(
        [(np.cos(angle), np.sin(angle), 0), (-np.sin(angle), np.cos(angle), 0), (0, 0, 1)]
    )


def solids(frame):
    return np.concatenate([turned(SOLID, frame) + (frame, 0, 0), turned(SOLID, -2 * frame) + (0, 2, frame)])


def sheet(frame):
    return abc.SQUARE + [(0, 0, 0), (0, 0, 0), (0, 0, 0.2 * frame), (0, 0, 0)] + (-3, 0, 0)


def obj(points, faces=BOTH):
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points]
    return "\n".join([*lines, *("f " + " ".join(str(i + 1) for i in face) for face in faces), ""])


def write_pc2(path, frames):
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, len(frames[0]), 0, 1, len(frames))
    path.write_bytes(header + np.array(frames, "<f4").tobytes())


def write_source(folder, kind, soup=False):
    """Returns the words that load it, at a frame a second."""
    frames = [solids(frame)[BOTH.ravel()] if soup else solids(frame) for frame in range(FRAMES)]
    faces = np.arange(24).reshape(-1, 3) if soup else BOTH
    if kind == "abc":
        return [abc.save(folder / "a.abc", abc.mesh("Rock", frames, [faces[:, ::-1].tolist()]))]
    for number, points in enumerate(frames):
        (folder / f"a_{number}.obj").write_text(obj(points, faces))
    write_pc2(folder / "a.pc2", frames)
    return [*(["a_0.obj", "--cache", "a.pc2"] if kind == "pc2" else ["a_#.obj"]), "--ticks-per-second", 1]


@pytest.mark.parametrize("soup", [False, True])
@pytest.mark.parametrize("kind", ["abc", "pc2", "sequence"])
def test_pieces_turn_between_samples(meshkiln, tmp_path, kind, soup):
    words = write_source(tmp_path, kind, soup)
    between = pose(meshkiln, *words, "--pieces", time=2.5)
    assert "2 rigid pieces are now nodes, within 0.00" in between.warnings
    assert_same_triangles(between.corners, solids(2.5)[BOTH], 2e-5)
    assert_close(
        pose(meshkiln, *words, "--pieces", time=2).normals, pose(meshkiln, *words, time=2).normals, 1e-4
    )
    assert pose(meshkiln, *words, time=2.5).volume < 0.6 * between.volume
    assert_same_triangles(pose(meshkiln, *words, "--pieces").corners, solids(0)[BOTH], 2e-5)


def test_a_world_cache_of_a_mirrored_mesh_with_corrections(meshkiln, tmp_path):
    shape = abc.mesh("Rock", [solids(0) * (-1, 1, 1)], [BOTH.tolist()])
    abc.save(tmp_path / "a.abc", abc.xform("Mirror", shape, operations=[abc.SCALE], values=[(-1, 1, 1)]))
    write_pc2(tmp_path / "a.pc2", [solids(frame) for frame in range(FRAMES)])
    words = ["a.abc", "--cache", "a.pc2", "--cache-space", "world", "--scale", 2, "--rotate", "0,90,0"]
    for time in None, 0.1:
        plain, pieces = (pose(meshkiln, *words, *more, time=time) for more in ([], ["--pieces"]))
        assert "2 rigid pieces" in pieces.warnings
        assert_same_triangles(pieces.corners, plain.corners, 2e-5)
        assert_same_triangles(pieces.normals, plain.normals, 1e-4)
        assert pieces.volume > 0


def test_a_mesh_of_another_shape_gets_a_warning(meshkiln, tmp_path):
    words = write_source(tmp_path, "pc2")
    (tmp_path / "a_0.obj").write_text(obj(solids(0) * (1, 1, 1.2)))
    default = pose(meshkiln, *words, "--pieces")
    assert "default pose has them as the cache starts" in default.warnings
    assert_same_triangles(default.corners, solids(0)[BOTH], 2e-5)


def write_mixed(path):
    points = [np.concatenate([solids(frame), sheet(frame)]) for frame in range(FRAMES)]
    colors = [[(frame / 8, point / 16, 0) for point in range(12)] for frame in range(FRAMES)]
    shape = abc.mesh(
        "Rock",
        points,
        [[*BOTH[:, ::-1].tolist(), (8, 9, 10, 11)]],
        extras={"Cd": abc.attribute(colors, 3, "vtx", "rgb")},
        sets={"Inside": [1, 5], "Cloth": [8]},
        uv=abc.attribute([[(point / 16, 0.5) for point in range(12)]], 2, "vtx"),
    )
    return abc.save(path, shape.visible(1, 1, 1, 1, 0, 1))


def described(surface):
    corners = np.concatenate([surface.corners, surface.uvs, surface.colors, surface.normals], 2)
    order = np.lexsort(surface.uvs[..., 0].T)
    return corners[order], [surface.materials[i] for i in order]


def test_soft_parts_and_attributes_survive(meshkiln, tmp_path):
    model = write_mixed(tmp_path / "a.abc")
    plain, pieces = (pose(meshkiln, model, *more, time=3) for more in ([], ["--pieces"]))
    assert "2 rigid pieces" in pieces.warnings and "soft vertices stay a cache" in pieces.warnings
    assert not np.isnan(described(plain)[0]).any()
    assert_close(described(pieces)[0], described(plain)[0], 1e-4)
    assert described(pieces)[1] == described(plain)[1]
    assert len(pose(meshkiln, model, "--pieces", time=4).corners) == 0


@pytest.mark.parametrize("flags", [[], ["--mode", "bone"], ["--max-error", "5mm"]])
def test_bakes_verify_and_do_not_depend_on_threads(meshkiln, tmp_path, flags):
    model = write_mixed(tmp_path / "a.abc")
    for threads in 1, 3:
        meshkiln("bake", model, "--pieces", *flags, "--threads", threads, "-o", f"out{threads}")
    assert contents(tmp_path / "out1") == contents(tmp_path / "out3")
    assert "2 rigid pieces" in meshkiln("verify", "out1/a.bake.json").stderr


def test_normals_that_do_not_turn_with_a_piece_keep_it_a_cache(meshkiln, tmp_path):
    for spin, outcome in (1, "1 rigid piece is"), (-1, "no rigid piece"):
        normals = abc.attribute([turned(SOLID, spin * frame) for frame in range(FRAMES)], 3, "vtx")
        points = [turned(SOLID, frame) for frame in range(FRAMES)]
        model = abc.save(tmp_path / "a.abc", abc.mesh("Rock", points, [FACES[:, ::-1].tolist()], N=normals))
        surface = pose(meshkiln, model, "--pieces", time=2)
        assert outcome in surface.warnings
        assert_close(
            surface.at(points[2][0], surface.normals), turned(SOLID[0], 2 * spin) / 0.3 / 3**0.5, 1e-4
        )


def test_converted_pieces_are_keyed_nodes(meshkiln, tmp_path):
    words = write_source(tmp_path, "abc")
    document = Document(meshkiln, *words, "--pieces")
    assert document.parents() == {"Rock": None, "Rock_piece0": "Rock", "Rock_piece1": "Rock"}
    channels = document.json["animations"][0]["channels"]
    assert sorted(channel["target"]["path"] for channel in channels) == ["rotation"] * 2 + ["translation"] * 2
    for name in "a.glb", "a.fbx", "a.x":
        meshkiln("convert", *words, "--pieces", "-o", name)
        assert_same_triangles(pose(meshkiln, name, time=2).corners, solids(2)[BOTH], 1e-3)


def test_a_cache_on_a_mesh_with_morphs(meshkiln, tmp_path):
    """It replaces them, unless another clip needs them."""
    write_pc2(tmp_path / "a.pc2", [solids(frame) for frame in range(FRAMES)])
    for clips, outcome in (0, "2 rigid pieces"), (1, "a clip also moves it by its skin or morphs"):
        model = Model()
        node = model.mesh(solids(0), BOTH.ravel(), morphs=[solids(1)])
        if clips:
            model.slide(node)
        words = [model.save(tmp_path / "a.gltf"), "--cache", "a.pc2", "--pieces"]
        surface = pose(meshkiln, *words, clip="a", time=0.1)
        assert outcome in surface.warnings
        assert_same_triangles(surface.corners, solids(3)[BOTH], 2e-5)


def test_keys_count_towards_the_limit(meshkiln, tmp_path):
    words = [*write_source(tmp_path, "pc2"), "--limit-inflated-bytes", 3000]
    write_pc2(tmp_path / "a.pc2", [solids(frame) for frame in range(100)])
    meshkiln("info", *words)
    assert "--limit-inflated-bytes" in meshkiln("info", *words, "--pieces", status=1).stderr


def test_a_model_with_no_cache_gets_a_warning(meshkiln, tmp_path):
    (tmp_path / "a.obj").write_text(obj(solids(0)))
    assert "--pieces has no effect" in pose(meshkiln, "a.obj", "--pieces").warnings


@pytest.mark.parametrize("stretch", [0, 0.01])
def test_a_large_plain_bake_hints_only_if_the_cache_is_rigid(meshkiln, tmp_path, stretch):
    (tmp_path / "a.obj").write_text(obj(solids(0)))
    write_pc2(tmp_path / "a.pc2", [solids(frame) * (1, 1, 1 + stretch * frame) for frame in range(FRAMES)])
    words = ["bake", "a.obj", "--cache", "a.pc2", "--frames", 4000, "--no-preview", "-o", "out"]
    assert ("--pieces" in (meshkiln.json(*words).get("hint") or "")) == (stretch == 0)
    assert "--pieces" not in (meshkiln.json(*words, "--pieces").get("hint") or "")
