"""Faults that users have reported of other bakers, each as its smallest input."""

import itertools

import numpy as np
import pytest
from bakes import TRIANGLE, Bake, Model, sliding_triangle, strip
from numpy.testing import assert_allclose
from surfaces import pose


@pytest.fixture
def bake(meshkiln, tmp_path):
    def run(model, *flags):
        meshkiln("bake", model.save(tmp_path / "m.gltf"), "-o", "out", "--no-preview", *flags)
        return Bake(tmp_path / "out/m.bake.json")

    return run


def flat_cube():
    positions, normals, indices = [], [], []
    for axis, side in itertools.product(range(3), (-1, 1)):
        first = len(positions)
        positions += [np.roll((side, u * side, v), axis) for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        normals += [np.roll((side, 0, 0), axis)] * 4
        indices += [first + corner for corner in (0, 1, 2, 0, 2, 3)]
    return np.array(positions), np.array(normals), indices


def test_a_flat_cube_keeps_its_24_normals(bake):
    positions, normals, indices = flat_cube()
    model = Model()
    quarter_turn_about_y = (0, 0.5**0.5, 0, 0.5**0.5)
    cube = model.mesh(positions, indices, NORMAL=normals)
    model.clip("Turn", (cube, "rotation", (0, 1), [(0, 0, 0, 1), quarter_turn_about_y]))
    baked = bake(model, "--frames", 2)
    assert baked.manifest["slots"] == 24
    assert_allclose(baked.values("normal", 0), normals[indices], atol=0.005)
    assert_allclose(baked.values("normal", 1), normals[indices][:, ::-1] * (1, 1, -1), atol=0.005)

    smooth = bake(model, "--smooth-normals")
    assert smooth.manifest["slots"] == 8
    assert_allclose(smooth.values("normal", 0), smooth.rest / 3**0.5, atol=0.01)
    bare = bake(model, "--no-normals")
    assert (bare.manifest["slots"], list(bare.manifest["textures"])) == (8, ["position"])
    assert_allclose(bare.attribute("NORMAL"), normals[indices], atol=1e-6)


def test_a_second_uv_set_moves_up_and_its_material_follows(bake):
    model = Model()
    model.texture()
    maps = {"occlusionTexture": {"index": 0, "texCoord": 1}, "emissiveTexture": {"index": 0}}
    hinge = [*TRIANGLE, (0, 0, 0), (0, 1, 0), (0, 0, 1)]
    first, second = np.random.default_rng(1).random((2, 6, 2))
    node = model.mesh(hinge, material=model.add("materials", maps), TEXCOORD_0=first, TEXCOORD_1=second)
    baked = bake(model.slide(node))
    assert_allclose(baked.values("normal", 9), [(0, 0, 1)] * 3 + [(1, 0, 0)] * 3, atol=0.005)
    assert_allclose(baked.attribute("TEXCOORD_0"), first, atol=1e-6)
    assert_allclose(baked.attribute("TEXCOORD_2"), second, atol=1e-6)
    (material,) = baked.gltf["materials"]
    assert [material[name].get("texCoord", 0) for name in maps] == [2, 0]


def test_shuffled_vertices_still_play(bake):
    positions, indices = strip(50)
    offsets = np.random.default_rng(2).random((50, 3))
    model = Model()
    model.clip("Morph", (model.mesh(positions, indices, morphs=[offsets]), "weights", (0, 1), (0, 1)))
    baked = bake(model, "--frames", 2, "--precision", "float")
    order = np.random.default_rng(3).permutation(len(baked.slots))
    baked.rest, baked.slots = baked.rest[order], baked.slots[order]
    assert_allclose(baked.positions(1), (positions + offsets)[np.ravel(indices)][order], atol=1e-6)


def test_separate_meshes_each_move_their_own_way(bake):
    model = Model()
    moves = [(1, 0, 0), (0, 0, 2)]
    model.clip("Part", *[(model.mesh(), "translation", (0, 1), [(0, 0, 0), move]) for move in moves])
    baked = bake(model, "--frames", 2)
    assert len(baked.gltf["meshes"]) == 1
    assert_allclose(baked.positions(1), np.concatenate([np.add(TRIANGLE, move) for move in moves]))


@pytest.mark.parametrize(("sets", "lookup"), [(0, 1), (1, 1), (2, 1), (0, 3), (2, 2), (2, 7)])
def test_the_lookup_is_in_the_set_that_was_asked_for(bake, sets, lookup):
    model = Model()
    node = model.mesh(**{f"TEXCOORD_{n}": [(n + 0.25, 0.5)] * 3 for n in range(sets)})
    baked = bake(model.slide(node), "--uv", lookup)
    assert baked.manifest["lookup_uv"] == lookup
    assert sorted(baked.slots) == [0, 1, 2]
    others = [n for n in range(max(sets, lookup) + 1) if n != lookup]
    wanted = [n + 0.25 if n < sets else 0 for n in range(len(others))]
    assert [baked.attribute(f"TEXCOORD_{n}")[0, 0] for n in others] == wanted


def test_the_mesh_is_the_first_baked_frame(bake):
    model = Model()
    baked = bake(model.slide(model.mesh(), by=(4, 0, 0)), "--from", 0.25)
    assert_allclose(baked.rest, np.add(TRIANGLE, (1, 0, 0)))
    assert not baked.values("position", 0).any()


@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("precision", ["half", "float", "split16", "8bit"])
def test_three_vertices_and_one_or_two_frames(bake, frames, precision):
    model = Model()
    baked = bake(model.slide(model.mesh()), "--frames", frames, "--precision", precision)
    assert baked.page("position", 0).shape == (frames, 3, 3)
    assert_allclose(baked.values("normal", 0), [(0, 0, 1)] * 3, atol=0.005)
    assert_allclose(baked.positions(0), TRIANGLE, atol=1e-6)
    assert_allclose(
        baked.positions(frames - 1), np.add(TRIANGLE, np.multiply((1, 2, 3), frames - 1)), atol=1e-5
    )


@pytest.mark.parametrize("count", [63, 64, 65, 1025])
def test_rows_wrap_around_the_width(bake, count):
    positions, indices = strip(count)
    offsets = np.random.default_rng(count).random((count, 3))
    model = Model()
    model.clip("Morph", (model.mesh(positions, indices, morphs=[offsets]), "weights", (0, 1), (0, 1)))
    baked = bake(model, "--frames", 5, "--max-size", 64, "--no-normals")
    assert (baked.manifest["slots"], baked.manifest["rows_per_frame"]) == (count, -(-count // 64))
    for frame in range(5):
        assert_allclose(
            baked.positions(frame), (positions + offsets * frame / 4)[np.ravel(indices)], atol=3e-4
        )


def test_a_clip_whose_first_key_is_late(meshkiln, tmp_path):
    model = sliding_triangle(tmp_path / "m.gltf", times=(4, 5))
    for flags, start, frames in (([], 0, 51), (["--trim"], 4, 11)):
        meshkiln("bake", model, "-o", "out", "--no-preview", "--fps", 10, *flags)
        baked = Bake(tmp_path / "out/m.bake.json")
        assert [baked.clips[0][key] for key in ("start", "duration", "frame_count")] == [
            start,
            5 - start,
            frames,
        ]
        assert_allclose(baked.positions(frames - 6), np.add(TRIANGLE, (0.5, 1, 1.5)), atol=1e-3)


@pytest.mark.parametrize("flags", [["--fps", 30], ["--start", 0]])
def test_float32_lengths_give_whole_frame_counts(bake, flags):
    model = Model()
    node = model.mesh()
    for k in range(1, 121):
        frames = np.arange(k + 1)
        model.clip(f"K{k}", (node, "translation", frames / 30, np.outer(frames, (1, 0, 0))))
    baked = bake(model, *flags)
    assert [clip["frame_count"] for clip in baked.clips] == list(range(2, 122))
    assert [baked.positions(k, clip=k - 1)[0, 0] for k in range(1, 121)] == list(range(1, 121))


def test_many_vertices_and_uneven_clips_share_one_capped_texture_set(bake):
    positions, indices = strip(5000)
    model = Model()
    node = model.mesh(positions, indices, NORMAL=[(0, 0, 1)] * 5000)
    lengths = (7, 20, 3)
    for number, seconds in enumerate(lengths):
        model.slide(node, f"Clip{number}", by=(0, 0, number + 1), times=(0, seconds))
    baked = bake(model, "--max-size", 2048, "--fps", 30, "--precision", "8bit", "--no-normals")
    assert [(clip["first_frame"], clip["frame_count"]) for clip in baked.clips] == [
        (0, 211),
        (682, 601),
        (1364, 91),
    ]
    assert [baked.page("position", page).shape[:2] for page in range(3)] == [
        (633, 1667),
        (1803, 1667),
        (273, 1667),
    ]
    assert baked.manifest["texture_bytes"] == 903 * 3 * 1667 * 4
    for number, seconds in enumerate(lengths):
        assert_allclose(baked.positions(15 * seconds, number)[:, 2], (number + 1) / 2, atol=0.007)


@pytest.mark.parametrize("flags", [(), ("--no-normals",), ("--mode", "bone")])
@pytest.mark.parametrize("nothing", [(0, 0, 0), (1, 0, 1)])
def test_a_mirrored_part_that_grows_from_nothing_faces_outwards(meshkiln, tmp_path, flags, nothing):
    model = Model()
    part = model.mesh(NORMAL=[(0, 0, 1)] * 3, TANGENT=[(1, 0, 0, 1)] * 3)
    model.add("nodes", {"scale": [-1, 1, 1], "children": [part]})
    model.clip("Grow", (part, "scale", (0, 0.5, 1), [nothing, nothing, (1, 1, 1)]))
    assert not meshkiln.json("bake", model.save(tmp_path / "m.gltf"), "-o", "out", *flags)["warnings"]
    grown = pose(meshkiln, "out/m.bake.json", "--clip", "Grow", "--time", 1)
    a, b, c = grown.corners[0]
    assert_allclose(np.cross(b - a, c - a), (0, 0, 1), atol=0.01)
    assert_allclose(grown.normals[0], [(0, 0, 1)] * 3, atol=0.01)
    assert_allclose(Bake(tmp_path / "out/m.bake.json").attribute("TANGENT"), [(-1, 0, 0, -1)] * 3)
    meshkiln("verify", "out/m.bake.json")


@pytest.mark.parametrize(
    ("first", "last", "turns"), [(1, -1, True), (-1, 1, True), (1, 0, False), (-1, 0, False), (-1, -2, False)]
)
def test_a_clip_that_turns_a_part_inside_out_gets_a_warning(meshkiln, tmp_path, first, last, turns):
    model = Model()
    model.clip("Flip", (model.mesh(), "scale", (0, 1), [(first, 1, 1), (last, 1, 1)]))
    said = meshkiln("bake", model.save(tmp_path / "m.gltf"), "-o", "out", "--no-preview").stderr
    assert ("clip 'Flip' mirrors mesh 'Part0'" in said) == turns


def test_two_ranges_of_one_name_are_refused(meshkiln, tmp_path):
    flags = ("--range", "A=0:5", "--range", "A=6:9", "-o", "out")
    assert "called 'A'" in meshkiln("bake", sliding_triangle(tmp_path / "m.gltf"), *flags, status=2).stderr


def test_a_sequences_bake_is_named_without_a_frame_number(meshkiln, tmp_path):
    for frame in (7, 8):
        (tmp_path / f"cloth_0{frame}.obj").write_text(f"v 0 0 {frame}\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert meshkiln.json("bake", "cloth_##.obj", "-o", "a")["manifest"] == "a/cloth.bake.json"
