"""Reading what one USD layer holds, in each of its forms."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from usd_files import (
    MATERIAL,
    TRIANGLE,
    Prim,
    arm,
    crate,
    everything,
    mesh,
    package,
    png,
    prim_text,
    save,
    shifted,
    text,
)
from usd_poses import assert_points, pose, refusal, warnings


@pytest.fixture(params=["usda", "usdc"])
def write(tmp_path, request):
    return lambda *prims: save(tmp_path / f"m.{request.param}", *prims)


@pytest.fixture
def write_text(tmp_path):
    return lambda *prims, **settings: (tmp_path / "m.usda").write_text(text(*prims, **settings))


def turned(points, order, degrees):
    return Rotation.from_euler(order, degrees, degrees=True).apply(points)


def moved(operations, order=None):
    names = order or [declaration.split()[1] for declaration in operations]
    return mesh(more={**operations, "token[] xformOpOrder": names})


def test_every_form_gives_the_same_bytes(meshkiln, tmp_path):
    clean = text(*everything())
    forms = {
        "m.usda": clean.encode(),
        "m.USD": b"\xef\xbb\xbf"
        + clean.replace("{\n", "{ # a\n/* } */ // b\n").replace("\n", "\r\n").encode(),
        "m.usd": crate(*everything()),
        "m.usdc": crate(*everything(), version=6),
        "m.usdz": save(tmp_path / "p.usdz", *everything()).read_bytes(),
    }
    poses = set()
    for name, data in forms.items():
        (tmp_path / name).write_bytes(data)
        meshkiln("pose", name, "--clip", "m", "--time", 2, "-o", "pose.glb")
        poses.add((tmp_path / "pose.glb").read_bytes())
    assert len(poses) == 1


def test_it_bakes_and_verifies(meshkiln, write):
    meshkiln("bake", write(*everything()).name, "--fps", 4, "-o", "out")
    meshkiln("verify", "out/m.bake.json")


@pytest.mark.parametrize("widths", [np.arange(1, 21) ** 4, np.arange(20) % 3 + 0.25])
def test_particles_in_packed_arrays(meshkiln, write, widths):
    points = np.outer(np.arange(20), (1, 0, 0))
    write(
        Prim(
            "Points",
            "P",
            {"point3f[] points": points, "int64[] ids": 7 ** np.arange(20), "float[] widths": widths},
        )
    )
    posed = pose(meshkiln)
    assert np.array_equal(posed.attribute("POSITION"), points)
    assert np.allclose(posed.attribute("_WIDTH").ravel(), widths)


def test_units_axes_and_time_codes(meshkiln, write_text):
    slide = mesh(points={10: TRIANGLE, 58: TRIANGLE + (0, 0, 200)})
    write_text(
        slide, metersPerUnit=None, upAxis='"Z"', timeCodesPerSecond=None, startTimeCode=10, endTimeCode=82
    )
    assert_points(pose(meshkiln, 1), [(0, 1, 0), (0.01, 1, 0), (0, 1, -0.01)])
    clip = meshkiln.json("info", "m.usda")["clips"][0]
    assert (clip["duration"], clip["fps"]) == (3, 24)


@pytest.mark.parametrize(("orientation", "facing"), [("rightHanded", 1), ("leftHanded", -1)])
def test_winding_holes_and_indexed_uvs(meshkiln, write, orientation, facing):
    more = {
        "int[] faceVertexCounts": [3, 3],
        "int[] faceVertexIndices": [1, 3, 2, 0, 1, 2],
        "int[] holeIndices": [0],
        "token orientation": orientation,
        "texCoord2f[] primvars:st": TRIANGLE[::-1, :2],
        "int[] primvars:st:indices": [0, 0, 0, 2, 1, 0],
    }
    write(mesh(points=[*TRIANGLE, (1, 1, 0)], more=more))
    posed = pose(meshkiln)
    assert_points(posed, TRIANGLE)
    assert np.allclose(posed.attribute("NORMAL"), (0, 0, facing))
    assert np.allclose(posed.attribute("TEXCOORD_0"), posed.attribute("POSITION")[:, :2] * (1, -1) + (0, 1))


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_euler_angles_are_blended_one_by_one(meshkiln, write, order):
    angles = np.array([720, 100, -250])
    write(
        moved(
            {
                "double3 xformOp:translate": (1, 2, 3),
                f"float3 xformOp:rotate{order}": {0: (0, 0, 0), 1: angles},
            }
        )
    )
    by_turn = [0.3 * angles["XYZ".index(axis)] for axis in order]
    assert_points(pose(meshkiln, 0.3), turned(TRIANGLE, order.lower(), by_turn) + (1, 2, 3))


def test_two_samples_turn_a_wheel_about_its_pivot(meshkiln, write):
    operations = {"float3 xformOp:translate:pivot": (1, 0, 0), "float xformOp:rotateZ": {0: 0, 1: 720}}
    write(
        moved(operations, ["xformOp:translate:pivot", "xformOp:rotateZ", "!invert!xformOp:translate:pivot"])
    )
    assert_points(pose(meshkiln, 0.1), turned(TRIANGLE - (1, 0, 0), "z", 72) + (1, 0, 0), 4e-4)


def test_a_reset_drops_the_parents(meshkiln, write):
    operations = {"matrix4d xformOp:transform": np.diag([2, 3, 1, 1]), "quatf xformOp:orient": (0, 0, 0, 1)}
    child = moved(operations, ["!resetXformStack!", "xformOp:transform", "xformOp:orient"])
    write(
        Prim(
            "Xform",
            "P",
            {"matrix4d xformOp:transform": shifted(9), "token[] xformOpOrder": ["xformOp:transform"]},
            [child],
        )
    )
    assert_points(pose(meshkiln), TRIANGLE * (-2, -3, 1))


def test_visibility_and_purpose_are_inherited(meshkiln, write):
    blinking = Prim(
        "Xform", "B", {"token visibility": {0: "inherited", 1: "invisible", 2: "inherited"}}, [mesh()]
    )
    write(
        blinking,
        Prim("Scope", "P", {"token purpose": "proxy"}, [mesh(points=TRIANGLE + 9)]),
        mesh(points=TRIANGLE + 1),
    )
    assert_points(pose(meshkiln, 0.9), [TRIANGLE, TRIANGLE + 1])
    assert_points(pose(meshkiln, 1), TRIANGLE + 1)
    assert "'/P/M'" in warnings(meshkiln)["hidden-dropped"]


def test_faces_that_are_sampled_but_equal_still_blend(meshkiln, write):
    write(
        mesh(
            points={0: TRIANGLE, 2: TRIANGLE + 2},
            more={"int[] faceVertexIndices": {0: [0, 1, 2], 2: [0, 1, 2]}},
        )
    )
    assert_points(pose(meshkiln, 1), TRIANGLE + 1)


def test_faces_that_change_hold(meshkiln, write):
    write(
        mesh(
            points={0: TRIANGLE, 2: TRIANGLE + 2},
            more={"int[] faceVertexIndices": {0: [0, 1, 2], 2: [1, 2, 0]}},
        )
    )
    assert_points(pose(meshkiln, 1), TRIANGLE)
    assert_points(pose(meshkiln, 2), TRIANGLE + 2)


def test_an_instancers_copies_are_followed_by_id(meshkiln, write):
    points = {
        "rel prototypes": ["/I/Small", "/I/Large"],
        "int64[] ids": {0: [5, 6], 2: [7, 6, 8]},
        "int[] protoIndices": {0: [0, 1], 2: [0, 1, 0]},
        "point3f[] positions": {0: [(0, 0, 0), (10, 0, 0)], 2: [(0, 0, 5), (20, 0, 0), (9, 9, 9)]},
        "quath[] orientations": {0: [(0, 0, 0, 1), (1, 0, 0, 0)], 2: [(1, 0, 0, 0)] * 3},
        "int64[] invisibleIds": [8],
    }
    path = write(Prim("PointInstancer", "I", points, [mesh("Small"), mesh("Large", 3 * TRIANGLE)]))
    assert_points(pose(meshkiln, 1), [-TRIANGLE, 3 * TRIANGLE + (15, 0, 0)])
    assert_points(pose(meshkiln, 2), [TRIANGLE + (0, 0, 5), 3 * TRIANGLE + (20, 0, 0)])
    assert len(meshkiln.json("info", path.name)["meshes"]) == 2


def test_a_skin_has_its_own_order_of_joints_and_its_bind_matrix(meshkiln, write):
    write(arm({"matrix4d primvars:skel:geomBindTransform": shifted(2)}))
    assert_points(pose(meshkiln, 1), [(2, 0, 0), (3, 0, 0), (1, 2**0.5, 0)])


@pytest.mark.parametrize(("time", "depth"), [(0.5, 2), (1, 4), (1.5, 2.5)])
def test_a_blend_shape_passes_through_its_in_betweens(meshkiln, write_text, time, depth):
    shape = {
        "int[] pointIndices": [1],
        "float3[] offsets": [(0, 0, 1)],
        "float3[] inbetweens:half": [(0, 0, 4)],
    }
    rig = arm(
        {"token[] skel:blendShapes": ["Bulge"], "rel skel:blendShapeTargets": ["S"]},
        [Prim("BlendShape", "S", shape)],
    )
    write_text(prim_text(rig).replace("[(0, 0, 4)]", "[(0, 0, 4)] (weight = 0.5)"))
    assert_points(
        pose(meshkiln, time), [(0, 0, 0), (1, 0, depth), turned((-1, 1, 0), "z", 45 * time) + (1, 0, 0)]
    )


def test_it_serves_as_a_garment_and_as_a_source_of_clips(meshkiln, write, tmp_path):
    body = write(arm()).name
    save(tmp_path / "sleeve.usdz", arm({"point3f[] points": TRIANGLE + (0, 0, 0.1)}))
    bent = np.array([(0, 0, 0), (1, 0, 0), (0, -1, 0)])
    assert_points(pose(meshkiln, 2, "--wear", "sleeve.usdz"), [bent, bent + (0, 0, 0.1)])
    turn = {
        "token[] joints": ["Hip", "Hip/Knee"],
        "float3[] translations": [(0, 0, 0), (1, 0, 0)],
        "quatf[] rotations": {0: [(1, 0, 0, 0)] * 2, 1: [(1, 0, 0, 0), (0, 0, 0, 1)]},
    }
    save(tmp_path / "kick.usda", Prim("SkelAnimation", "A", turn))
    meshkiln("pose", body, "--clips-from", "kick.usda", "--clip", "kick", "--time", 1, "-o", "pose.obj")
    points = [
        line.split()[1:4] for line in (tmp_path / "pose.obj").read_text().splitlines() if line[:2] == "v "
    ]
    assert np.allclose(sorted(np.array(points, float).round(4).tolist()), [(0, 0, 0), (1, 0, 0), (2, -1, 0)])


@pytest.mark.parametrize("name", ["m.usda", "m.usdz"])
def test_a_preview_surface_on_a_subset(meshkiln, tmp_path, name):
    more = {
        "int[] faceVertexCounts": [3, 3],
        "int[] faceVertexIndices": [0, 1, 2, 2, 1, 0],
        "bool doubleSided": 1,
        "texCoord2f[] primvars:st": TRIANGLE[:, :2],
        "texCoord2f[] primvars:second": TRIANGLE[:, 1:],
    }
    subset = Prim("GeomSubset", "Back", {"int[] indices": [1], "rel material:binding": ["/Wood"]})
    files = {
        "m.usda": text(mesh(more=more, children=[subset]), MATERIAL).encode(),
        "maps/color.png": png("red"),
        "maps/rough.png": png((70, 0, 0)),
    }
    if name == "m.usdz":
        package(tmp_path / name, files)
    else:
        (tmp_path / "maps").mkdir()
        for path, data in files.items():
            (tmp_path / path).write_bytes(data)
    assert meshkiln("convert", name, "-o", "out/o.gltf").stderr.count("warning") == 0
    gltf = json.loads((tmp_path / "out/o.gltf").read_text())
    wood = gltf["materials"][gltf["meshes"][0]["primitives"][1]["material"]]
    assert (wood["name"], wood["alphaMode"], wood["doubleSided"]) == ("Wood", "BLEND", True)
    surface = wood["pbrMetallicRoughness"]
    assert (surface["baseColorFactor"], surface["metallicFactor"]) == ([1, 1, 1, 0.5], 0.25)
    place = surface["baseColorTexture"]["extensions"]["KHR_texture_transform"]
    assert np.allclose(
        [*place["offset"], place["rotation"], *place["scale"]], [-3, 1, np.pi / 2, 2, 3], atol=1e-6
    )

    def texel(role):
        image = gltf["images"][gltf["textures"][surface[role]["index"]]["source"]]
        return Image.open(tmp_path / "out" / image["uri"]).convert("RGB").getpixel((0, 0)), surface[role].get(
            "texCoord", 0
        )

    assert texel("baseColorTexture") == ((255, 0, 0), 0)
    assert texel("metallicRoughnessTexture") == ((255, 70, 255), 1)


def test_one_display_colour_is_a_material_and_more_are_vertex_colours(meshkiln, write):
    write(Prim("Xform", "P", {"color3f[] primvars:displayColor": [(1, 0.5, 0)]}, [mesh()]))
    assert pose(meshkiln).json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 1]
    write(mesh(more={"color3f[] primvars:displayColor": {0: TRIANGLE, 2: 0 * TRIANGLE}}))
    posed = pose(meshkiln, 1)
    assert np.allclose(posed.attribute("COLOR_0")[:, :3], posed.attribute("POSITION") / 2)


@pytest.mark.parametrize(
    ("prim", "code", "words"),
    [
        ('def BasisCurves "Hair" {}', "lines-dropped", "/Hair"),
        ('def Volume "Smoke" {}', "surface-dropped", "/Smoke"),
        ('def Sphere "Ball" {}', "surface-dropped", "as a Mesh"),
        ('def Teapot "T" {}', "content-unknown", "Teapot"),
        ('def "X" (references = @look.mtlx@) {}', "content-unknown", "usdcat --flatten"),
        ('def Material "L" {token outputs:mtlx:surface.connect = </L.a>}', "material-changed", "MaterialX"),
        (
            'def Xform "X" {float xformOp:rotateX.spline = {1: 5; post curve (1, 0),}\n'
            'token[] xformOpOrder = ["xformOp:rotateX"]}',
            "animation-dropped",
            "spline",
        ),
    ],
)
def test_what_is_not_read_is_named(meshkiln, write_text, prim, code, words):
    write_text(mesh(more={"rel material:binding": ["/L"]}), prim)
    assert words in warnings(meshkiln)[code]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"#usda 1.0\n\ndef Mesh Cube {}", "line 3: text in quotes is expected"),
        (b'#usda 1.0\ndef "A" {\nint[] a = [1, 2', "line 3: a number is expected, but the file ends"),
        (text(mesh(points=[(0, 0, "1x")] * 3)).encode(), "a number is expected"),
        (
            text(mesh(more={"int[] faceVertexIndices": [0, 1, 3]})).encode(),
            "'M' at 0 s: face 0 names point 3",
        ),
        (b"#usda 1.0\n" + b'def "A" {' * 600, "--limit-depth"),
        (crate(mesh(), version=3), "convert it to .usda"),
        (crate(mesh())[:-9], "cut short"),
        (b"Ogawa", "not a USD layer"),
    ],
    ids=range(8),
)
def test_faults_are_placed(meshkiln, tmp_path, data, words):
    (tmp_path / "m.usd").write_bytes(data)
    assert words in refusal(meshkiln)


def test_a_compressed_package_is_refused(meshkiln, tmp_path):
    package(tmp_path / "m.usdz", {"m.usda": text(mesh())}, zipfile.ZIP_DEFLATED)
    assert "unzip the package" in refusal(meshkiln)


@pytest.mark.parametrize(("form", "stem"), [("usda", "m"), ("usdc", "m"), ("usdc", "referenced")])
def test_samples_stay_in_the_file(meshkiln, tmp_path, form, stem):
    """The file is too large to be kept, and all its samples together are past the limit."""
    cloud = np.arange(36000).reshape(-1, 3)
    path = tmp_path / f"{stem}.{form}"
    if stem != "m":
        save(tmp_path / "m.usda", Prim("", "P", reference=(path.name, "/P", 0, 1)))
    if form == "usdc":
        save(path, Prim("Points", "P", {"point3f[] points": {t: cloud + t for t in range(32)}}))
    else:
        samples = "".join(f"{t}: {list(map(tuple, (cloud + t).tolist()))},\n" for t in range(32))
        path.write_text(text(f'def Points "P" {{point3f[] points.timeSamples = {{{samples}}}}}'))
    assert path.stat().st_size > 4 << 20
    assert np.array_equal(
        pose(meshkiln, 30.5, "--limit-inflated-bytes", "2M").attribute("POSITION"), cloud + 30.5
    )
    assert "--limit-inflated-bytes" in refusal(meshkiln, "--limit-inflated-bytes", "100K")
