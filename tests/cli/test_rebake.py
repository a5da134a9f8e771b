"""Baking again loses nothing that a user or an engine did, and touches nothing that is unchanged."""

import json
import os

import pytest
from bakes import Model, contents


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def bake(meshkiln, tmp_path):
    """Returns the codes of the warnings about files."""

    def run(target, *flags, by=1, color=1.0):
        model = Model()
        factors = {"baseColorFactor": [color, 1, 1, 1]}
        material = model.add("materials", {"name": "Skin", "pbrMetallicRoughness": factors})
        model.slide(model.mesh(material=material), by=(by, 0, 0)).save(tmp_path / "m.gltf")
        os.utime(tmp_path / "m.gltf", (1, 1))
        report = meshkiln.json("bake", "m.gltf", "-o", "out", "--target", target, "--no-preview", *flags)
        return [w["code"] for w in report["warnings"] if w["file"].startswith("out")]

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path.read_bytes()


def backups(out):
    return {path.name: path.read_bytes() for path in out.glob("*~")}


def stamps(out):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.iterdir()}


@pytest.mark.parametrize("target", ["generic", "unity", "godot", "cocos"])
def test_unchanged_files_are_not_touched(bake, out, target):
    bake(target)
    before = stamps(out)
    assert bake(target) == []
    assert stamps(out) == before
    assert bake(target, "--frames", 31, by=2) == []
    changed = {name for name, stamp in stamps(out).items() if stamp != before[name]}
    assert "m.bake.json" in changed
    assert not [name for name in changed if name.endswith((".meta", ".import", ".normal.png", ".prefab"))]


def test_the_manifest_is_renewed_for_a_newer_source(meshkiln, bake, out, tmp_path):
    bake("generic")
    os.utime(out / "m.bake.json", (0, 0))
    bake("generic")
    assert (out / "m.bake.json").stat().st_mtime > (tmp_path / "m.gltf").stat().st_mtime


def test_a_material_keeps_its_edits_and_takes_the_bakes_changes(bake, out):
    bake("unity")
    material = out / "m.Skin.mat"
    edit(material, "- _Roughness: 1\n", "- _Roughness: 0.25\n    - _Mine: 3\n")
    assert "_m_normal" in material.read_text()
    assert bake("unity", "--no-normals", color=0) == []
    text = material.read_text()
    assert "- _Roughness: 0.25\n    - _Mine: 3\n" in text and "_BaseColor: {r: 0.00000" in text
    assert "_m_normal" not in text
    assert bake("unity", color=0) == []
    merged = material.read_text()
    material.unlink()
    bake("unity", color=0)
    assert merged == edit(material, "- _Roughness: 1\n", "- _Roughness: 0.25\n    - _Mine: 3\n").decode()


def test_a_setting_that_both_changed_is_backed_up(bake, out):
    bake("unity")
    mine = edit(out / "m.Skin.mat", "_BaseColor: {r: 1.00000", "_BaseColor: {r: 0.5")
    assert bake("unity", color=0) == ["file-backed-up"]
    assert backups(out) == {"m.Skin.mat.~1~": mine}
    assert "_BaseColor: {r: 0.00000" in (out / "m.Skin.mat").read_text()


def test_an_edit_in_a_copy_of_an_object_is_not_lost(bake, out):
    bake("unity")
    material = out / "m.Skin.mat"
    text = material.read_text()
    copy = text[text.index("--- ") :].replace("_BaseColor: {r: 1.00000", "_BaseColor: {r: 0.5")
    material.write_text(text + copy)
    assert bake("unity", color=0) == ["file-backed-up"]
    assert backups(out) == {"m.Skin.mat.~1~": (text + copy).encode()}


def test_a_scene_keeps_its_nodes_and_follows_the_textures(bake, out):
    bake("godot", "--no-normals")
    scene, light = out / "m.tscn", '\n[node name="Sun" type="DirectionalLight3D" parent="."]\n'
    edit(scene, "[gd_scene format=3]", '[gd_scene load_steps=6 format=3 uid="uid://abc"]')
    scene.write_text(scene.read_text() + light)
    assert bake("godot") == []
    text = scene.read_text()
    assert "uid://abc" in text and text.endswith(light)
    assert text.index("m.normal.png") < text.index("[sub_resource") < text.index("meshkiln_normal =")
    assert bake("godot", "--no-normals") == []
    assert "normal" not in scene.read_text() and light in scene.read_text()


def test_a_cocos_prefab_keeps_its_edits(bake, out):
    bake("cocos")
    edit(out / "m.prefab", '"_layer": 1073741824', '"_layer": 2')
    assert bake("cocos", "--no-normals") == []
    _, node, player, *_ = json.loads((out / "m.prefab").read_text())
    assert node["_layer"] == 2
    assert len(player["textures"]) == len(list(out.glob("*.png")))


def test_an_edited_shader_stays_until_the_bake_needs_another(bake, out):
    bake("godot")
    mine = edit(out / "m.gdshaderinc", "// Plays", "// mine\n// Plays")
    assert bake("godot") == []
    assert (out / "m.gdshaderinc").read_bytes() == mine
    assert bake("godot", "--no-normals") == ["file-backed-up"]
    assert backups(out) == {"m.gdshaderinc.~1~": mine}
    assert "// mine" not in (out / "m.gdshaderinc").read_text()


def test_other_line_ends_are_no_edit(bake, out):
    bake("godot")
    for name in ("m.gdshaderinc", "m.bake.json"):
        (out / name).write_bytes((out / name).read_bytes().replace(b"\n", b"\r\n"))
    assert bake("godot", "--no-normals") == []


def test_a_model_under_a_listed_name_is_never_lost(bake, out):
    bake("generic")
    baked = contents(out)
    for number in (1, 2):
        (out / "m.glb").write_text(f"mine {number}")
        assert bake("generic") == ["file-backed-up"]
    assert contents(out) == baked | {"m.glb.~1~": b"mine 1", "m.glb.~2~": b"mine 2"}
    (out / "m.glb").write_text("mine 3")
    assert bake("unity") == ["file-kept"]
    assert (out / "m.glb").read_text() == "mine 3"


def test_an_edited_manifest_is_backed_up(bake, out):
    bake("generic")
    mine = edit(out / "m.bake.json", '"loop": false', '"loop": true')
    assert bake("generic") == ["file-backed-up"]
    assert backups(out) == {"m.bake.json.~1~": mine}


def test_an_engines_import_settings_are_not_in_the_way(bake, out):
    out.mkdir()
    settings = out / "m.normal.png.import"
    settings.write_text(
        '[remap]\n\nimporter="texture"\nuid="uid://abc"\n\n[params]\n\ncompress/mode=2\nmine=1\n'
    )
    assert bake("godot") == ["file-backed-up"]
    assert {'uid="uid://abc"', "compress/mode=0", "mine=1", "roughness/mode=1"} < {
        *settings.read_text().split()
    }
    mine = edit(settings, "compress/mode=0", "compress/mode=1")
    assert bake("godot", by=2) == ["engine-setting"]
    assert settings.read_bytes() == mine


@pytest.mark.parametrize(
    ("target", "meta", "user"),
    [("unity", "fileFormatVersion: 2\nguid: {}\n", "m.asset"), ("cocos", '{{"uuid": "{}"}}', "m.prefab")],
)
def test_an_id_that_an_editor_gave_is_kept_and_used(bake, out, target, meta, user):
    given = "12345678-9abc-4def-8123-456789abcdef".replace("-", "" if target == "unity" else "-")
    out.mkdir()
    (out / "m.bake.json.meta").write_text(meta.format(given))
    assert bake(target) == []
    assert given in (out / "m.bake.json.meta").read_text()
    assert given in (out / user).read_text()


def test_a_bake_with_no_record_is_backed_up_where_it_differs(bake, out):
    bake("godot")
    manifest = json.loads((out / "m.bake.json").read_text())
    del manifest["written"], manifest["checksum"]
    (out / "m.bake.json").write_text(json.dumps(manifest))
    (out / "m.glb").write_text("mine")
    shader = (out / "m.gdshaderinc").read_bytes()
    settings = edit(out / "m.glb.import", "[params]", 'uid="uid://abc"\n[params]')
    bake("godot", "--no-normals", by=2)
    assert {"m.glb.~1~": b"mine", "m.gdshaderinc.~1~": shader}.items() <= backups(out).items()
    assert not [name for name in backups(out) if ".exr" in name or ".png" in name]
    assert (out / "m.glb.import").read_bytes() == settings


def test_saving_an_obj_spares_a_strangers_library_and_replaces_its_own(meshkiln, bake, tmp_path):
    for color in (0.25, 0.5):
        bake("generic", color=color)
        meshkiln("convert", "m.gltf", "-o", "man.obj")
    assert [path.name for path in tmp_path.glob("*.mtl")] == ["man.mtl"]
    mine = edit(tmp_path / "man.mtl", "newmtl", "# mine\nnewmtl")
    meshkiln("convert", "m.gltf", "-o", "man.obj")
    assert (tmp_path / "man.mtl").read_bytes() == mine
    assert "mtllib man_2.mtl" in (tmp_path / "man.obj").read_text()
    assert "newmtl Skin" in (tmp_path / "man_2.mtl").read_text()
    bake("generic", color=0.75)
    meshkiln("convert", "m.gltf", "-o", "man.obj")
    assert {path.name for path in tmp_path.glob("*.mtl")} == {"man.mtl", "man_2.mtl"}
    assert "Kd 0.75 " in (tmp_path / "man_2.mtl").read_text()


@pytest.mark.parametrize("extension", ["mtl", "bin"])
def test_saving_spares_a_side_file_that_was_there_first(meshkiln, bake, tmp_path, extension):
    bake("generic")
    (tmp_path / f"man.{extension}").write_text("mine")
    saved = "man.obj" if extension == "mtl" else "man.gltf"
    meshkiln("convert", "m.gltf", "-o", saved)
    assert (tmp_path / f"man.{extension}").read_text() == "mine"
    assert meshkiln.json("info", saved)["warnings"] == []
