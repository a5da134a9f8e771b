"""Reading FBX: the container, transforms, meshes and materials."""

import json
import struct

import numpy as np
import pytest
from fbx_files import TRIANGLE, File, Name, assert_near, element, integers, pose, reals
from scipy.spatial.transform import Rotation

# Two squares that meet at a right angle, along the edge from point 1 to point 2.
FOLD = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (1, 0, -1), (1, 1, -1)], [(0, 1, 2, 3), (1, 4, 5, 2)]
FOLD_CORNERS = np.ravel(FOLD[1])


def turn(degrees, order="xyz"):
    return Rotation.from_euler(order, [degrees["xyz".index(axis)] for axis in order], degrees=True)


def refusal(meshkiln, data):
    (meshkiln.folder / "bad.fbx").write_bytes(data)
    message = meshkiln("pose", "bad.fbx", "-o", "pose.obj", status=1).stderr
    assert "bad.fbx" in message
    return message


def as_gltf(meshkiln, file, form="little", *flags):
    (meshkiln.folder / "model.fbx").write_bytes(file.encode(form))
    meshkiln("convert", "model.fbx", *flags, "-o", "out/model.gltf")
    return json.loads((meshkiln.folder / "out" / "model.gltf").read_text())


@pytest.mark.parametrize("form", ["ascii", "little", "big"])
@pytest.mark.parametrize("version", [6100, 7100, 7400, 7500, 7700])
def test_every_form_gives_the_same_model(meshkiln, version, form):
    file = File(version, UnitScaleFactor=2.54)
    file.mesh(parent=file.node(Lcl_Translation=(1, 2, 3)))
    assert_near(pose(meshkiln, file, form=form).positions, (np.array(TRIANGLE) + [1, 2, 3]) * 0.0254)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(",", ", ; why not }\n,").encode(),
    ],
)
def test_ascii_as_people_save_it(meshkiln, resave):
    file = File()
    file.mesh()
    assert_near(pose(meshkiln, resave(file.ascii())).positions, TRIANGLE)


@pytest.mark.parametrize("form", ["ascii", "little"])
def test_names_keep_quotes_colons_and_scripts(meshkiln, form):
    file = File()
    file.mesh(name='rig::腕 "left"')
    assert as_gltf(meshkiln, file, form)["nodes"][0]["name"] == 'rig::腕 "left"'


def test_names_in_a_stated_encoding(meshkiln):
    file = File()
    file.mesh(name="表".encode("shift_jis").decode(errors="surrogateescape"))
    assert as_gltf(meshkiln, file, "little", "--text-encoding", "SHIFT_JIS")["nodes"][0]["name"] == "表"


def test_z_up_axes(meshkiln):
    file = File(UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    file.mesh(Lcl_Translation=(0, 0, 5))
    assert_near(pose(meshkiln, file).positions, [(0, 5, 0), (1, 5, 0), (0, 5, -1)])


def test_mirrored_axes_keep_faces_outward_and_pass_no_scale_down(meshkiln):
    file = File(CoordAxisSign=-1)
    file.mesh(Lcl_Rotation=(0, 0, 90), InheritType=0)
    posed = pose(meshkiln, file)
    assert_near(sorted(posed.positions.round(4).tolist()), [(0, 0, 0), (0, 1, 0), (1, 0, 0)])
    a, b, c = posed.positions
    assert_near([np.cross(b - a, c - a), *posed.normals], (0, 0, 1))


@pytest.mark.parametrize("active", [0, 1])
@pytest.mark.parametrize("order", range(6))
def test_pivots_orders_and_the_geometric_transform(meshkiln, order, active):
    names = "Lcl_Translation Lcl_Rotation Lcl_Scaling PreRotation PostRotation RotationOffset RotationPivot"
    names += " ScalingOffset ScalingPivot GeometricTranslation GeometricRotation GeometricScaling"
    random = np.random.default_rng(order)
    v = {name: random.uniform(0.5, 2, 3) * (40 if name.endswith("Rotation") else 1) for name in names.split()}
    file = File()
    file.mesh(RotationOrder=order, RotationActive=active, **{name: tuple(x) for name, x in v.items()})

    rotation = turn(v["Lcl_Rotation"], ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"][order * active])
    if active:
        rotation = turn(v["PreRotation"]) * rotation * turn(v["PostRotation"]).inv()
    p = turn(v["GeometricRotation"]).apply(TRIANGLE * v["GeometricScaling"]) + v["GeometricTranslation"]
    p = (p - v["ScalingPivot"]) * v["Lcl_Scaling"] + v["ScalingPivot"] + v["ScalingOffset"]
    p = rotation.apply(p - v["RotationPivot"]) + v["RotationPivot"] + v["RotationOffset"]
    assert_near(pose(meshkiln, file).positions, p + v["Lcl_Translation"])


@pytest.mark.parametrize(
    ("inherit", "wanted"),
    [
        (0, [(2, 0, 0), (2, 2, 0), (-1, 0, 0)]),
        (1, [(2, 0, 0), (2, 3, 0), (0, 0, 0)]),
        (2, [(2, 0, 0), (2, 1, 0), (1, 0, 0)]),
    ],
)
def test_inherit_types_from_the_template(meshkiln, inherit, wanted):
    file = File()
    file.template("Model", InheritType=inherit)
    parent = file.node(Lcl_Scaling=(2, 3, 1), GeometricTranslation=(9, 9, 9))
    file.mesh(parent=parent, Lcl_Translation=(1, 0, 0), Lcl_Rotation=(0, 0, 90))
    assert_near(pose(meshkiln, file).positions, wanted)


def test_instances_share_a_mesh_but_not_its_placement_or_materials(meshkiln):
    file = File()
    first, geometry = file.mesh()
    second = file.node("Mesh", subtype="Mesh", GeometricTranslation=(0, 0, 2))
    file.connect(geometry, second)
    file.add("Material", "Red", to=first)
    file.add("Material", "Blue", to=second)
    posed = pose(meshkiln, file)
    assert_near(posed.positions[:, 2], [0, 0, 0, 2, 2, 2])
    assert posed.materials == ["Red", "Blue"]


def test_a_concave_face_keeps_its_area(meshkiln):
    file = File()
    file.mesh([(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)], [range(6)])
    a, b, c = pose(meshkiln, file).positions.reshape(-1, 3, 3).swapaxes(0, 1)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() >= 0 and areas.sum() == pytest.approx(3)


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("mapping", ["AllSame", "ByPolygon", "ByVertice", "ByPolygonVertex"])
def test_mapping_modes(meshkiln, mapping, indexed):
    taken = {"AllSame": [0] * 8, "ByPolygon": [0] * 4 + [1] * 4, "ByVertice": FOLD_CORNERS}.get(
        mapping, range(8)
    )
    indices = np.arange(max(taken) + 1)[:: -1 if indexed else 1]
    values = np.random.default_rng(1).uniform(0.1, 1, (len(indices), 4))
    file = File()
    _, geometry = file.mesh(*FOLD)
    for kind, array, index, width in [
        ("Normal", "Normals", "NormalsIndex", 3),
        ("UV", "UV", "UVIndex", 2),
        ("Color", "Colors", "ColorIndex", 4),
    ]:
        extra = {index: integers(indices)} if indexed else {}
        element(geometry, kind, mapping, **{array: reals(values[:, :width])}, **extra)

    posed = pose(meshkiln, file)
    points = [FOLD[0].index(tuple(position)) for position in posed.positions]
    corners = [4 * (i // 6) + FOLD[1][i // 6].index(point) for i, point in enumerate(points)]
    wanted = values[indices[np.array(taken)[corners]]]
    assert_near(posed.uvs, wanted[:, :2])
    assert_near(posed.normals, wanted[:, :3] / np.linalg.norm(wanted[:, :3], axis=1, keepdims=True))
    assert_near(posed.colors, wanted[:, :3])


@pytest.mark.parametrize(
    ("mapping", "values", "smooth"),
    [
        ("ByPolygon", [3, -2], True),
        ("ByPolygon", [1, 2], False),
        ("ByEdge", [0, 1, 0, 0, 0, 0, 0], True),
        ("ByEdge", [1, 0, 1, 1, 1, 1, 1], False),
    ],
)
def test_smoothing_gives_the_missing_normals(meshkiln, mapping, values, smooth):
    file = File()
    _, geometry = file.mesh(*FOLD)
    element(geometry.fill(Edges=integers(range(7))), "Smoothing", mapping, Smoothing=integers(values))
    posed = pose(meshkiln, file)
    on_fold = (posed.positions[:6, 0] == 1).nonzero()
    assert_near(posed.normals[on_fold], (0.5**0.5, 0, 0.5**0.5) if smooth else (0, 0, 1))


def test_a_value_for_each_corner_outweighs_the_name_of_the_mapping(meshkiln):
    file = File()
    element(file.mesh()[1], "Normal", "ByPolygon", Normals=reals(np.eye(3)))
    assert_near(pose(meshkiln, file).normals, np.eye(3))


def test_broken_attributes_do_not_spoil_the_mesh(meshkiln):
    file = File()
    _, geometry = file.mesh()
    element(geometry, "Normal", "ByPolygonVertex", Normals=reals([0, 0, 0, 7, 0, 0, 0, 0, 1]))
    element(geometry, "UV", "ByPolygonVertex", UV=reals([0.5, 0.5]), UVIndex=integers([0, -1, 5]))
    posed = pose(meshkiln, file.ascii().replace("7.0", "-1.#IND").encode())
    assert_near(posed.normals, (0, 0, 1))
    assert "UV that it lacks" in posed.warnings


def test_materials_by_face(meshkiln):
    file = File()
    model, geometry = file.mesh(*FOLD)
    element(geometry, "Material", "ByPolygon", Materials=integers([2, 0]))
    for name in "ABC":
        file.add("Material", name, to=model)
    posed = pose(meshkiln, file)
    assert posed.materials == ["A", "A", "C", "C"]
    assert_near(posed.normals[0], (1, 0, 0))


@pytest.mark.parametrize("form", ["ascii", "little"])
def test_embedded_and_external_textures(meshkiln, form):
    embedded, external = b"\x89PNG\r\n\x1a\nembedded", b"\x89PNG\r\n\x1a\nexternal"
    (meshkiln.folder / "bumps.png").write_bytes(external)
    file = File()
    model, geometry = file.mesh()
    for name in ("first", "second"):
        element(geometry, "UV", "AllSame", name, UV=reals([0, 0]))
    material = file.add("Material", "Skin", to=model, DiffuseColor=(0.1, 0.2, 0.3), Opacity=0.5)
    color = file.add("Texture", to=material, driving="DiffuseColor", UVSet="second", Scaling=(2, 4, 1))
    file.add("Video", to=color).fill(RelativeFilename="art\\skin.png")
    file.add("Video").fill(RelativeFilename="art\\skin.png", Content=embedded)
    file.add("Texture", to=material, driving="NormalMap").fill(FileName="C:\\Users\\me\\bumps.png")

    gltf = as_gltf(meshkiln, file, form)
    (read,) = gltf["materials"]
    surface = read["pbrMetallicRoughness"]
    assert (surface["baseColorFactor"], read["alphaMode"]) == ([1, 1, 1, 0.5], "BLEND")
    assert surface["baseColorTexture"]["texCoord"] == 1
    placement = surface["baseColorTexture"]["extensions"]["KHR_texture_transform"]
    assert (placement["scale"], placement["offset"]) == ([2, 4], [0, -3])
    for texture, contents in ((surface["baseColorTexture"], embedded), (read["normalTexture"], external)):
        image = gltf["images"][gltf["textures"][texture["index"]]["source"]]
        assert (meshkiln.folder / "out" / image["uri"]).read_bytes() == contents


def test_version_6100_gives_textures_to_faces(meshkiln):
    (meshkiln.folder / "wood.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    file = File(6100)
    model, _ = file.mesh()
    element(model, "UV", "AllSame", UV=reals([0, 0]))
    element(model, "Texture", "AllSame", TextureId=integers([1]))
    for name in ("unused", "wood"):
        file.add("Texture", name, to=model).fill(RelativeFilename=f"{name}.png")
    assert [image["uri"] for image in as_gltf(meshkiln, file, "ascii")["images"]] == ["wood.png"]


def test_what_is_not_read_is_named(meshkiln):
    file = File()
    file.mesh(name="Ghost", Visibility=0.0)
    file.add("Geometry", "", "NurbsSurface", to=file.node("Hull"))
    file.add("Constraint", "Aim")
    warnings = pose(meshkiln, file).warnings
    assert all(word in warnings for word in ("NURBS", "'Hull'", "constraints", "--exclude"))


@pytest.mark.parametrize("form", ["ascii", "little"])
def test_old_versions_are_refused_by_number(meshkiln, form):
    assert "version 5800 is too old" in refusal(meshkiln, File(5800).encode(form))


def test_faults_are_named_with_their_place(meshkiln):
    assert "not an FBX file" in refusal(meshkiln, b"solid cube\n")
    file = File()
    file.mesh(faces=[(0, 1, 7)])
    line = file.ascii().split("PolygonVertexIndex")[0].count("\n") + 1
    assert f"line {line}: face 0 of 'Mesh' uses vertex 7, but there are 3" in refusal(
        meshkiln, file.encode("ascii")
    )
    assert "cut short" in refusal(meshkiln, file.binary()[:-40])
    assert "never closed" in refusal(meshkiln, file.encode("ascii")[:-3])

    file = File()
    parent = file.node("Egg")
    file.connect(parent, file.node("Hen", parent))
    assert "its own ancestor" in refusal(meshkiln, file.binary())


def test_small_files_cannot_ask_for_much(meshkiln):
    file = File()
    file.mesh()
    huge = file.binary().replace(b"d" + struct.pack("<II", 9, 1), b"d" + struct.pack("<II", 2**31, 1))
    assert "claims 2147483648 numbers" in refusal(meshkiln, huge)
    assert "--limit-depth" in refusal(meshkiln, b"A: {\n" * 100000)


def test_version_6100_instances_by_attribute_name(meshkiln):
    file = File(6100)
    file.mesh()[0].fill(NodeAttributeName=Name("Geometry", "Shared"))
    copy = file.node("Copy", subtype="Mesh", Lcl_Translation=(0, 0, 1))
    copy.fill(NodeAttributeName=Name("Geometry", "Shared"))
    assert_near(pose(meshkiln, file).positions[:, 2], [0, 0, 0, 1, 1, 1])


def test_a_lod_group_gives_its_first_level(meshkiln):
    file = File()
    group = file.node("Rock", subtype="LodGroup")
    for level in range(3):
        file.mesh(parent=file.node(f"LOD{level}", group), Lcl_Translation=(0, 0, level + 1))
    posed = pose(meshkiln, file)
    assert_near(posed.positions[:, 2], [1, 1, 1])
    assert "3 levels" in posed.warnings
