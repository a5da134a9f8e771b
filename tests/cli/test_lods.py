"""Levels of detail: their errors, their borders, their images, and the order of a baked mesh's triangles."""

import base64
import io
import json
import re
from collections import Counter, deque

import numpy as np
import pytest
from bakes import Bake, Model
from bone_bakes import posed
from PIL import Image
from scipy.spatial import KDTree

MANIFEST = "out/it.bake.json"


def bake(meshkiln, *words):
    meshkiln("bake", *words, "--frames", 2, "--name", "it", "--no-preview", "-o", "out")
    return json.loads((meshkiln.folder / MANIFEST).read_text())


def grid(columns, rows):
    cells = [r * (columns + 1) + c for r in range(rows) for c in range(columns)]
    return [t for i in cells for t in ((i, i + 1, i + columns + 2), (i, i + columns + 2, i + columns + 1))]


def ring(first, last, rows=24, around=32):
    """Part of a lumpy doughnut, between two of its 48 sections. All of it is closed."""
    u, v = np.meshgrid(np.arange(around + 1) % around / around, np.linspace(first, last, rows + 1) % 48 / 48)
    u, v = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    radius = 0.3 + 0.02 * np.sin(5 * u + 7 * v)
    reach = 1 + radius * np.cos(u)
    return np.c_[reach * np.cos(v), radius * np.sin(u), reach * np.sin(v)], grid(around, rows)


def blade():
    corners = [(x, y, z) for x in (0, 0.004) for y in (2, 3) for z in (0, 0.05)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return corners, [t for a, b, c, d in faces for t in ((a, b, c), (a, c, d))]


def scene(path, *meshes):
    model = Model()
    nodes = [model.mesh(*mesh) for mesh in meshes]
    return model.slide(model.add("nodes", {"children": nodes})).save(path)


def open_edges(corners):
    places = [min(near) for near in KDTree(corners).query_ball_point(corners, 1e-4)]
    edges = Counter((places[i], places[i - i % 3 + (i + 1) % 3]) for i in range(len(places)))
    return sum(count != edges[b, a] for (a, b), count in list(edges.items()))


def test_a_small_prop_keeps_its_shape_and_leaves_the_errors_alone(meshkiln, tmp_path):
    alone = bake(meshkiln, scene(tmp_path / "body.gltf", ring(0, 48, 48)), "--lods", 3)["lods"]
    armed = bake(meshkiln, scene(tmp_path / "armed.gltf", ring(0, 48, 48), blade()), "--lods", 3)["lods"]
    for level, (before, after) in enumerate(zip(alone, armed, strict=True), 1):
        assert after["error"] < 1.5 * before["error"]
        assert after["triangles"] == pytest.approx(3084 / 2**level, abs=3)
        corners = posed(meshkiln, MANIFEST, 0, "--lod", level)[0]
        assert np.ptp(corners[corners[:, 1] > 1.5], axis=0)[1:] == pytest.approx([1, 0.05], abs=1e-4)


@pytest.mark.parametrize("flags", [("--lods", 3), ("--simplify", 400)])
def test_meshes_that_touch_do_not_crack_apart(meshkiln, tmp_path, flags):
    """The halves are on nodes of their own, so their borders agree only to rounding."""
    model = Model()
    points, triangles = ring(24, 48)
    nodes = [model.mesh(*ring(0, 24)), model.mesh(points / 3 - (5, 0, 0), triangles)]
    model.json["nodes"][nodes[1]] |= {"translation": [15, 0, 0], "scale": [3, 3, 3]}
    model.slide(model.add("nodes", {"children": nodes})).save(tmp_path / "m.gltf")
    levels = len(bake(meshkiln, "m.gltf", *flags, "--precision", "float").get("lods", []))
    for level in range(levels + 1):
        corners = posed(meshkiln, MANIFEST, 0, "--lod", level)[0]
        assert open_edges(corners) == 0
    assert len(corners) // 3 == pytest.approx(400 if levels == 0 else 384, abs=3)
    meshkiln("verify", MANIFEST)


def test_meshes_that_only_overlap_are_simplified_all_the_same(meshkiln, tmp_path):
    twins = scene(tmp_path / "m.gltf", ring(0, 48, 48), ring(0, 48, 48))
    assert bake(meshkiln, twins, "--lods", 2)["lods"][1]["triangles"] == pytest.approx(1536, abs=3)


def test_pieces_that_cannot_be_simplified_do_not_ruin_the_rest(meshkiln, tmp_path):
    chips = [[(i, 5, 0), (i + 0.5, 5, 0), (i, 5.5, 0)] for i in np.arange(3000) / 1000]
    alone = bake(meshkiln, scene(tmp_path / "body.gltf", ring(0, 48, 48)), "--lods", 3)["lods"]
    littered = scene(tmp_path / "m.gltf", ring(0, 48, 48), (np.reshape(chips, (-1, 3)) + (0, 0, 1e-3), None))
    lods = bake(meshkiln, littered, "--lods", 2)["lods"]
    assert 3000 < lods[1]["triangles"] < 3000 + 3072 / 4
    assert lods[1]["error"] < 1.5 * alone[2]["error"]


def shaded_per_triangle(slots):
    cache, misses = deque(maxlen=16), 0
    for slot in slots:
        if slot not in cache:
            cache.append(slot)
            misses += 1
    return 3 * misses / len(slots)


@pytest.mark.parametrize("alpha", ["OPAQUE", "BLEND"])
def test_triangles_are_ordered_for_the_vertex_cache_unless_they_blend(meshkiln, tmp_path, alpha):
    points, triangles = ring(0, 48, 48)
    triangles = np.random.default_rng(1).permutation(triangles)
    model = Model()
    material = model.add("materials", {"alphaMode": alpha})
    model.slide(model.mesh(points, triangles, material=material, NORMAL=[(0, 1, 0)] * len(points)))
    bake(meshkiln, model.save(tmp_path / "m.gltf"))
    baked = Bake(tmp_path / MANIFEST)
    ours, theirs = baked.rest.reshape(-1, 9).tolist(), points.astype("f4")[triangles].reshape(-1, 9).tolist()
    if alpha == "BLEND":
        assert ours == theirs
    else:
        assert sorted(ours) == sorted(theirs)
        assert shaded_per_triangle(baked.slots) < 0.8 < 2.5 < shaded_per_triangle(triangles.ravel())


def textured(path, picture, name=None):
    model = Model()
    image = {"uri": "data:image/png;base64," + base64.b64encode(picture).decode()}
    texture = model.add("textures", {"source": model.add("images", image | ({"name": name} if name else {}))})
    material = model.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})
    points, triangles = ring(0, 48)
    model.slide(model.mesh(points, triangles, material=material, TEXCOORD_0=points[:, ::2]))
    return model.save(path)


def noise(seed):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 64, 3), "u1")).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("flags", [(), ("--target", "godot"), ("--target", "unity")])
def test_each_image_is_stored_once(meshkiln, tmp_path, flags):
    pictures = [noise(0), noise(1)]
    models = [
        textured(tmp_path / f"{i}.gltf", pictures[i % 2], "my skin" if i < 2 else None) for i in range(3)
    ]
    for _ in range(2):
        meshkiln("bake", *models, "--lods", 2, *flags, "--frames", 2, "--name", "it", "-o", "out")
    files = [path.read_bytes() for path in (tmp_path / "out").iterdir() if path.is_file()]
    page = (tmp_path / "out/it.html").read_text()
    held = [base64.b64decode(block) for block in re.findall(r'"text/base64">([^<]*)<', page)]
    for picture in pictures:
        assert sum(file.count(picture) for file in files) == 1
        assert sum(block.count(picture) for block in held) == 1
    assert "texture-absent" not in meshkiln("verify", MANIFEST, "--json").stdout


def test_a_level_finds_its_image_and_a_lone_mesh_holds_it(meshkiln, tmp_path):
    picture = noise(0)
    textured(tmp_path / "m.gltf", picture, "my skin")
    bake(meshkiln, "m.gltf", "--lods", 1)
    meshkiln("convert", "out/it.lod1.glb", "-o", "whole.glb")
    assert picture in (tmp_path / "whole.glb").read_bytes()
    assert (tmp_path / "out/it.my skin.png").read_bytes() == picture
    bake(meshkiln, "m.gltf")
    assert picture in (tmp_path / "out/it.glb").read_bytes()
    assert not (tmp_path / "out/it.my skin.png").exists()
