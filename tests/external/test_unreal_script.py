"""Unreal's import script, over the stand-in in tests/support."""

import csv
import importlib.util
import io
import re
import runpy
import sys
from enum import Enum

import effect_files
import pytest
from bakes import Model, read_rgb, strip

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture
def unreal(root, tmp_path, monkeypatch):
    folder = root / "tests/support/stand_ins/unreal"
    monkeypatch.syspath_prepend(folder)
    spec = importlib.util.spec_from_file_location("unreal", folder / "unreal.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.seen.folder = tmp_path
    monkeypatch.setitem(sys.modules, "unreal", module)
    return module


@pytest.fixture
def run(meshkiln, tmp_path, unreal):
    """Bakes, runs the script, and returns the project's assets by name."""
    model = Model()
    model.add("images", {"uri": f"data:image/png;base64,{PIXEL}"})
    painted = {"baseColorTexture": {"index": model.add("textures", {"source": 0})}}
    coat = model.add("materials", {"name": "Coat", "pbrMetallicRoughness": painted, "alphaMode": "BLEND"})
    positions, triangles = strip(40)
    model.slide(model.mesh(positions, triangles), by=(1, 2, 3))
    model.mesh(positions, triangles, material=coat, TEXCOORD_0=[position[:2] for position in positions])
    model.save(tmp_path / "Kit.gltf")

    def bake_and_import(*flags, source="Kit.gltf"):
        meshkiln("bake", source, "--name", "Kit", "-o", "kit", "--target", "unreal", "--no-preview", *flags)
        runpy.run_path(str(tmp_path / "kit/import_Kit.py"), run_name="__main__")
        return {path.rsplit("/")[-1]: asset for path, asset in unreal.seen.assets.items()}

    return bake_and_import


def slots(mesh):
    pairs = (slot.properties for slot in mesh.properties["static_materials"])
    return {slot["material_slot_name"]: slot["material_interface"] for slot in pairs}


def rows(text):
    return {name: [*map(float, values)] for name, *values in csv.reader(io.StringIO(text))}


def into(node):
    """The node and the output that its first input is wired to."""
    return node.wires[node.inputs()[0]]


def test_it_imports_with_the_settings_that_keep_a_bake_whole(run, unreal, tmp_path):
    assets = run("--lods", 1, "--socket", "Part0")
    position, mesh = assets["T_Kit_position"].properties, assets["SM_Kit"]
    assert (position["srgb"], position["compression_settings"]) == (
        False,
        unreal.TextureCompressionSettings.TC_HDR,
    )
    assert slots(mesh) == {name: assets[f"MI_Kit_{name}"] for name in ("Default", "Coat")}
    assert mesh.lods == {1: "Kit.lod1.fbx"}
    assert [settings["use_full_precision_u_vs"] for settings in mesh.build_settings.values()] == [True, True]
    above, below = (
        mesh.properties[f"{side}_bounds_extension"].to_tuple() for side in ("positive", "negative")
    )
    assert (*above, *below) == pytest.approx((147.5, 300, 0, 10, 0, 0), abs=0.2)
    assert {"Name", "Socket0_X", "Socket0_Z"} <= set(rows(assets["CT_Kit_Clip0"].file.decode()))
    assert rows(assets["CT_Kit_Clips"].file.decode()) == {"Name": [0], "Duration": [1], "Loop": [0]}
    assert read_rgb(tmp_path / "normal_blank.tga", "float")[0, 0] * 255 == pytest.approx([128, 128, 255])


def test_each_material_is_an_instance_of_the_master(run, unreal):
    assets = run("--tint", "Coat")
    plain, coat = (assets[f"MI_Kit_{name}"] for name in ("Default", "Coat"))
    assert plain.properties["parent"] is coat.properties["parent"] is assets["M_Kit"]
    assert [each.wires["Tinted"] for each in (plain, coat)] == [0, 1]
    assert [each.wires["BaseColorMap"] for each in (plain, coat)] == [
        assets["T_Kit_color_blank"],
        assets["T_Kit_color0"],
    ]
    modes = [each.properties["base_property_overrides"].properties["blend_mode"] for each in (plain, coat)]
    assert modes == [unreal.BlendMode.BLEND_MASKED, unreal.BlendMode.BLEND_TRANSLUCENT]


def test_the_function_turns_the_offset_and_the_normal_with_the_instance(run):
    call, output = run()["M_Kit"].wires["MP_WORLD_POSITION_OFFSET"]
    (offset, _), (interpolator, _) = into(output), into(call.outputs()["WorldNormal"])
    normal, _ = into(interpolator)
    assert (offset.kind, interpolator.kind, normal.kind) == ("Transform", "VertexInterpolator", "Transform")
    custom, _ = into(offset)
    assert into(normal) == (custom, "OutNormal")

    body = re.sub(r"//.*", "", custom.properties["code"].split("\n};")[1])
    used = set(re.findall(r"(?<![\w.])([A-Z]\w+|\w+_map)\b", body)) - {"MeshkilnBake"}
    assert used == {*custom.wires, *custom.outputs()} - {""}


def test_the_readme_has_the_custom_data_in_order(run, unreal, tmp_path):
    nodes = unreal.nodes_of(run()["MF_Kit"], "PerInstanceCustomData")
    listed = {}
    for first, names in re.findall(
        r"^\| (\d+)[-\d]* \| (.*?) \|", (tmp_path / "kit/Kit.README.md").read_text(), re.M
    ):
        listed.update(enumerate(re.findall(r"`(\w+)`", names), int(first)))
    assert {
        node.properties["data_index"]: into(node)[0].properties["parameter_name"] for node in nodes
    } == listed


def test_a_wire_connected_by_hand_and_a_users_material_survive_a_new_bake(run, unreal):
    hidden = "MP_WORLD_POSITION_OFFSET"  # up to 5.4
    unreal.MaterialProperty = Enum(
        "MaterialProperty", [each.name for each in unreal.MaterialProperty if each.name != hidden]
    )
    assets = run()
    master, function = assets["M_Kit"], assets["MF_Kit"]
    (call,) = unreal.nodes_of(master, "MaterialFunctionCall")
    wired = call.outputs()["WorldPositionOffset"]
    master.wires[hidden] = call, wired
    own = unreal.new_asset("/Game/Mine", unreal.Material)
    assets["SM_Kit"].set_material(list(slots(assets["SM_Kit"])).index("Coat"), own)
    counts = len(unreal.nodes_of(master)), len(unreal.nodes_of(function))

    run("--precision", "split16")
    assert len(unreal.seen.warnings) == 1
    assert (master.wires[hidden], call.outputs()["WorldPositionOffset"]) == ((call, wired), wired)
    assert "position_low_map" in into(into(wired)[0])[0].wires
    assert (len(unreal.nodes_of(master)), len(unreal.nodes_of(function))) == (counts[0], counts[1] + 1)
    assert slots(assets["SM_Kit"]) == {"Default": assets["MI_Kit_Default"], "Coat": own}


def test_cards_are_unlit_and_face_the_view(run, unreal, tmp_path):
    assets = run(source=effect_files.save(tmp_path / "sparks.abc", effect_files.sparks()))
    (custom,) = unreal.nodes_of(assets["MF_Kit"], "Custom")
    right, _ = custom.wires["ScreenRight"]
    assert [value.name for value in right.properties.values()] == [
        "TRANSFORMSOURCE_VIEW",
        "TRANSFORM_INSTANCE",
    ]
    assert assets["T_Kit_effects"].properties["compression_settings"].name == "TC_VECTOR_DISPLACEMENTMAP"
    assert assets["MI_Kit_Sprite"].wires["Unlit"] == 1


def test_curves_keep_jumps_and_turn_the_short_way(run, tmp_path):
    run()
    track = {"translation": [0, 0, 0, 5, 0, 0], "rotation": [0, 0, 0, 1, 0, 0, 0.6, -0.8]}
    clip = {"duration": 1, "frame_count": 2, "steps": [{"frame": 0, "time": 0.5}], "root_motion": track}
    table = rows(runpy.run_path(str(tmp_path / "kit/import_Kit.py"))["track_table"](clip))
    assert table["Name"] == [0, 0.499, 0.5, 1]
    assert table["Root_X"] == [0, 0, 5, 5]
    assert table["Root_QW"] == [1, 1, 0.8, 0.8]
