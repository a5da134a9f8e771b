"""What --target writes: the engine's space, import settings, references between files, and refusals."""

import base64
import hashlib
import json
import re
import uuid

import pytest
import yaml
from bakes import Bake, Model, contents, read_rgb, sliding_triangle, strip

ENGINES = ["unity", "unreal", "godot", "cocos"]
HOSTILE = "x\"'`\\ */ </script> }% {{a}} __ID__ \n#INJECTED: [狐\u2028"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def bake(meshkiln, model, target, *flags, **options):
    return meshkiln("bake", model, "-o", "out", "--target", target, "--no-preview", *flags, **options)


def dressed(path, name="Cloth"):
    """Two ribbons whose materials share a name and an image, and a triangle with no material."""
    model = Model()
    model.add("images", {"name": name, "uri": f"data:image/png;base64,{PIXEL}"})
    texture = {"index": model.add("textures", {"source": 0})}
    painted = {"pbrMetallicRoughness": {"baseColorTexture": texture, "baseColorFactor": [0.5, 0, 1, 1]}}
    positions, triangles = strip(40)
    uvs = [position[:2] for position in positions]
    for material in (painted, {"normalTexture": texture, "alphaMode": "MASK", "doubleSided": True}):
        index = model.add("materials", {"name": name, **material})
        model.mesh(positions, triangles, material=index, TEXCOORD_0=uvs)
    return model.slide(model.mesh(), name=name).save(path)


def unity_yaml(path):
    return list(yaml.safe_load_all(re.sub(r"^%.*\n|(?<=^---) .*", "", path.read_text(), flags=re.M)))


@pytest.mark.parametrize(
    ("target", "stored"),
    [("unity", [-1, 2, 3]), ("unreal", [100, 300, 200]), ("godot", [1, 2, 3]), ("cocos", [1, 2, 3])],
)
def test_motion_is_stored_in_the_engines_axes_and_units(meshkiln, tmp_path, target, stored):
    bake(meshkiln, sliding_triangle(tmp_path / "A.gltf", by=(1, 2, 3)), target)
    texture = json.loads((tmp_path / "out/A.bake.json").read_text())["textures"]["position"]
    images = [read_rgb(tmp_path / "out" / file, "float")[-1, 0] for file in texture["pages"][0]]
    rgb = (256 * images[0] + images[1]) / 257 if len(images) == 2 else images[0]
    assert rgb * texture["scale"] + texture["bias"] == pytest.approx(stored, rel=1e-4)
    meshkiln("verify", "out/A.bake.json")


def test_a_wide_bake_survives_half_precision_uvs(meshkiln, tmp_path):
    positions, triangles = strip(3000)
    model = Model()
    node = model.mesh(positions, triangles, morphs=[[(0, 0, x) for x, _, _ in positions]])
    model.clip("Lift", (node, "weights", [0, 1], [0, 1]))
    bake(
        meshkiln,
        model.save(tmp_path / "A.gltf"),
        "godot",
        "--frames",
        2,
        "--precision",
        "float",
        "--no-normals",
    )
    result = Bake(tmp_path / "out/A.bake.json")
    assert result.manifest["width"] == 3000
    assert result.positions(1)[:, 2] == pytest.approx(result.rest[:, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("target", "globs", "tinted"),
    [
        ("three", [], None),
        ("three", ["Team *"], ["Team coat", "Team coat"]),
        ("unity", ["Team coat", "Team*"], ["Team_coat", "Team_coat_1"]),
        ("three", ["Team coa"], []),
    ],
)
def test_tinted_materials_are_listed_by_their_names_in_the_mesh(meshkiln, tmp_path, target, globs, tinted):
    flags = [word for glob in globs for word in ("--tint", glob)]
    said = bake(meshkiln, dressed(tmp_path / "A.gltf", "Team coat"), target, *flags).stderr
    assert json.loads((tmp_path / "out/A.bake.json").read_text()).get("tinted") == tinted
    assert ("matches no material; did you mean 'Team coat'" in said) == (tinted == [])
    meshkiln("verify", "out/A.bake.json")


def test_unity_finds_every_file_by_its_guid(meshkiln, tmp_path):
    bake(meshkiln, dressed(tmp_path / "A.gltf"), "unity", "--lods", 1, "--tangents")
    out = tmp_path / "out"
    metas = {path.stem: unity_yaml(path)[0] for path in out.glob("*.meta")}
    assert set(metas) == {name for name in contents(out) if not name.endswith((".meta", ".md"))}
    files = {str(meta["guid"]): name for name, meta in metas.items()}
    assert len(files) == len(metas)
    # Projects refer to this number, so it must never change.
    assert metas["A.prefab"]["guid"] == "aff71a9c0dfb44cf82ab669725339e91"

    asset = unity_yaml(out / "A.asset")[0]["MonoBehaviour"]
    assert [files[asset[key]["guid"]] for key in ("m_Script", "manifestFile")] == ["ABake.cs", "A.bake.json"]
    assert [files[model["guid"]] for model in asset["models"]] == ["A.fbx", "A.lod1.fbx"]
    for prefab, script in (("A.prefab", "APlayer.cs"), ("ACrowd.prefab", "ACrowd.cs")):
        behaviour = unity_yaml(out / prefab)[-1]["MonoBehaviour"]
        assert [files[behaviour[key]["guid"]] for key in ("m_Script", "bake")] == [script, "A.asset"]

    for texture in asset["textures"]:
        importer = metas[files[texture["guid"]]]["TextureImporter"]
        assert importer["mipmaps"] == {"enableMipMap": 0, "sRGBTexture": 0}
        assert (importer["nPOTScale"], importer["textureSettings"]["filterMode"]) == (0, 0)
        assert {"textureCompression": 0, "maxTextureSize": 16384}.items() <= importer["platformSettings"][
            0
        ].items()
    srgb = [
        metas[name]["TextureImporter"]["mipmaps"]["sRGBTexture"] for name in ("A.color0.png", "A.normal0.png")
    ]
    assert srgb == [1, 0]

    remaps = {
        entry["first"]["name"]: files[entry["second"]["guid"]]
        for entry in metas["A.fbx"]["ModelImporter"]["externalObjects"]
    }
    assert remaps == {name: f"A.{name}.mat" for name in ("Cloth", "Cloth_1", "Default")}
    assert all(f"{name}\0\1Material".encode() in (out / "A.fbx").read_bytes() for name in remaps)


def identities(folder):
    """The GUIDs of a kit's files, and the names of its scripts."""
    texts = [path.read_text() for path in folder.glob("*.meta")]
    guids = {re.search(r'(?:guid:|"uuid":) "?([-\w]+)', text)[1] for text in texts}
    return guids | {path.name for path in folder.iterdir() if path.suffix in (".cs", ".ts", ".py")}


@pytest.mark.parametrize("target", ["unity", "unreal", "cocos"])
def test_each_kit_of_a_library_has_its_own_names_and_guids(meshkiln, tmp_path, target):
    models = ["a/hero.gltf", "b/hero.gltf", "big orc.gltf", "big-orc.gltf", "bigorc.gltf"]
    for model in models:
        (tmp_path / model).parent.mkdir(exist_ok=True)
        sliding_triangle(tmp_path / model)
    bake(meshkiln, "--each", target, *models)
    kits = {path.name: identities(path) for path in (tmp_path / "out").iterdir()}
    assert len(set().union(*kits.values())) == sum(map(len, kits.values()))
    assert [name for name in sorted(kits) if any("_No2" in each for each in kits[name])] == [
        "big-orc",
        "hero-2",
    ]
    assert (tmp_path / "out/hero-2/hero.bake.json").exists()

    # The first of a name is as it would be alone, and a kit that is already there keeps what it has.
    meshkiln("bake", models[1], "--target", target, "-o", "old/hero-2")
    assert identities(tmp_path / "old/hero-2") == kits["hero"]
    said = meshkiln("bake", "--each", *models[:2], "--target", target, "-o", "old").stderr
    assert identities(tmp_path / "old/hero-2") == kits["hero"]
    assert said.count("keeps the names and GUIDs") == 1


@pytest.mark.parametrize("target", ["unity", "unreal", "cocos"])
def test_each_kit_of_a_project_has_its_own_names_and_guids(meshkiln, tmp_path, target):
    sliding_triangle(tmp_path / "orc.gltf")
    bakes = [{"name": name} for name in ("big orc", "big-orc", "big_orc", "big+orc", "Big.orc")]
    bakes[1]["kit-number"] = 2
    bakes[3]["kit-number"] = 3
    project = {"defaults": {"target": target}, "bakes": [{"model": "orc.gltf", **each} for each in bakes]}
    (tmp_path / "meshkiln.json").write_text(json.dumps(project))
    meshkiln("build", "meshkiln.json", "-o", "out")
    kits = [identities(tmp_path / "out" / each["name"]) for each in bakes]
    assert len(set().union(*kits)) == sum(map(len, kits))
    numbers = ["".join(set(re.findall(r"_No(\d)", " ".join(kit)))) for kit in kits]
    assert numbers == ["", "2", "3", "4", "5" if target == "unreal" else ""]


def test_a_unity_users_materials_survive_baking_again(meshkiln, tmp_path):
    model, own = dressed(tmp_path / "A.gltf"), {"fileID": 2100000, "guid": "c" * 32, "type": 2}
    bake(meshkiln, model, "unity")
    prefabs = [tmp_path / "out/A.prefab", tmp_path / "out/ACrowd.prefab"]
    for prefab in prefabs:
        prefab.write_text(
            prefab.read_text() + f"  materials:\n  - {{fileID: 2100000, guid: {own['guid']}, type: 2}}\n"
        )
    bake(meshkiln, model, "unity", "--mode", "bone", "--lods", 1)
    assert [unity_yaml(prefab)[-1]["MonoBehaviour"]["materials"] for prefab in prefabs] == [[own]] * 2


def test_unity_materials_set_only_what_the_shader_has(meshkiln, tmp_path):
    bake(meshkiln, dressed(tmp_path / "A.gltf"), "unity", "--uv", 2, "--tint", "Cloth")
    out = tmp_path / "out"
    saved = {}
    for name in ("Cloth", "Cloth_1", "Default"):
        lists = unity_yaml(out / f"A.{name}.mat")[0]["Material"]["m_SavedProperties"]
        saved[name] = {
            k: v
            for key in ("m_TexEnvs", "m_Floats", "m_Colors")
            for item in lists[key]
            for k, v in item.items()
        }
    assert set(saved["Cloth"]) <= set(re.findall(r'(\w+) \("', (out / "A.shader").read_text()))
    assert saved["Cloth"]["_BaseColor"] == pytest.approx({"r": 0.73536, "g": 0, "b": 1, "a": 1})
    assert (saved["Cloth_1"]["_AlphaClip"], saved["Cloth_1"]["_Cull"]) == (1, 0)
    assert [material["_Tinted"] for material in saved.values()] == [1, 1, 0]
    assert "lookup : TEXCOORD2;" in (out / "ASurface.hlsl").read_text()


# The lengths lie on either side of where MD5 needs a second block.
@pytest.mark.parametrize("name", ["A", "B" * 48, "C" * 49, "狐"])
def test_cocos_finds_every_file_by_its_uuid(meshkiln, tmp_path, name):
    bake(meshkiln, dressed(tmp_path / "A.gltf"), "cocos", "--name", name)
    out = tmp_path / "out"
    metas = {path.stem: json.loads(path.read_text()) for path in out.glob("*.meta")}
    files = {meta["uuid"]: file for file, meta in metas.items()}
    player = json.loads(next(out.glob("*.prefab")).read_text())[2]
    script = player["__type__"][:5] + base64.b64decode(player["__type__"][5:] + "AA").hex()[:27]
    assert files[str(uuid.UUID(script))].endswith("Player.ts")
    assert files[player["effect"]["__uuid__"]].endswith(".effect")
    assert files[player["manifest"]["__uuid__"]] == f"{name}.bake.json"

    model, part = player["models"][0]["__uuid__"].split("@")
    digest = hashlib.md5(f"{name}.prefab".encode()).hexdigest()
    assert (files[model], part) == (f"{name}.glb", "".join(digest[i] for i in (0, 6, 16, 25, 31)))
    for texture in player["textures"]:
        image, part = texture["__uuid__"].split("@")
        meta = metas[files[image]]
        assert meta["subMetas"][part]["userData"]["minfilter"] == "nearest"
        assert meta["userData"]["fixAlphaTransparencyArtifacts"] is False

    effect = next(out.glob("*.effect")).read_text()
    techniques = yaml.safe_load(re.search(r"CCEffect %{(.*?)}%", effect, re.S)[1])["techniques"]
    for shader_pass in (each for technique in techniques for each in technique["passes"]):
        assert all(f"CCProgram {shader_pass[stage]} " in effect for stage in ("vert", "frag"))
    phases = [[each.get("phase") for each in technique["passes"][1:]] for technique in techniques]
    assert {"reflect-map", "gbuffer"} <= set(phases[0])
    assert "deferred-forward" in phases[1]
    assert all(f"{chunk}.chunk" in metas for chunk in re.findall(r"<\./(.*)>", effect))


def test_godot_has_settings_for_every_file(meshkiln, tmp_path):
    bake(meshkiln, dressed(tmp_path / "A.gltf"), "godot", "--lods", 1, "--mode", "bone")
    files = contents(tmp_path / "out")
    for name in files:
        if name == "A.Cloth.png":
            assert b"mipmaps/generate=true" in files[f"{name}.import"]
        elif name.endswith((".exr", ".png")):
            assert {b"compress/mode=0", b"detect_3d/compress_to=0"} <= set(files[f"{name}.import"].split())
        if name.endswith(".glb"):
            assert b"meshes/force_disable_compression=true" in files[f"{name}.import"]
    listed = set(re.findall(r'path="(.*?)"', files["A.tscn"].decode()))
    needed = (".gd", ".gdshader", ".gdshaderinc", ".glb", ".exr", ".skin.png", ".godot.json")
    assert {name for name in files if name.endswith(needed)} <= listed <= set(files)
    copied = re.findall(
        r'"(\w+)"', re.search(r"const COPIED.*?= \[(.*?)]", files["A_bake.gd"].decode(), re.S)[1]
    )
    assert set(copied) <= set(re.findall(r"uniform \w+ (\w+)", files["A.gdshader"].decode()))


@pytest.mark.parametrize("target", ["generic", "three", "babylon", *ENGINES])
def test_hostile_names_stay_text(meshkiln, tmp_path, target):
    bake(meshkiln, dressed(tmp_path / "A.gltf", HOSTILE), target, "--name", HOSTILE)
    for path in (tmp_path / "out").iterdir():
        if path.suffix in (".png", ".exr", ".fbx", ".glb"):
            continue
        text = path.read_text()
        if path.suffix == ".json" or (target == "cocos" and path.suffix in (".meta", ".prefab")):
            json.loads(text)
            continue
        if target == "unity" and path.suffix in (".meta", ".mat", ".asset", ".prefab"):
            unity_yaml(path)
        code = re.sub(r'"(?:[^"\\\n]|\\.)*"', "", text)
        assert not re.search(r"#INJECTED|狐|\u2028|</script|{{a|__(?!VERSION)[A-Z_]+__", code), path.name


@pytest.mark.parametrize("target", ENGINES)
def test_two_bakes_share_a_folder_and_baking_again_changes_nothing(meshkiln, tmp_path, target):
    model = dressed(tmp_path / "A.gltf")
    bake(meshkiln, model, target)
    first = contents(tmp_path / "out")
    bake(meshkiln, model, target, "--name", "B")
    bake(meshkiln, model, target, "--threads", 1)
    assert first.items() < contents(tmp_path / "out").items()


@pytest.mark.parametrize("target", ENGINES)
def test_a_normal_map_needs_tangents(meshkiln, tmp_path, target):
    model = dressed(tmp_path / "A.gltf")
    assert "add --tangents" in bake(meshkiln, model, target).stderr
    assert "add --tangents" not in bake(meshkiln, model, target, "--tangents").stderr


@pytest.mark.parametrize(
    ("target", "flags", "remedy"),
    [
        ("cocos", ["--precision", "half"], "use --precision split16"),
        ("cocos", ["--uv", 2], "use --uv 1"),
        ("unity", ["--uv", 4], "use --uv 3 or lower"),
        ("unreal", ["--max-size", 16384], "use --max-size 8192"),
        ("cocos", ["--frames", 9000], "plays one; use --mode bone"),
    ],
)
def test_what_a_kit_cannot_play_is_refused_with_the_remedy(meshkiln, tmp_path, target, flags, remedy):
    assert remedy in bake(meshkiln, sliding_triangle(tmp_path / "A.gltf"), target, *flags, status=1).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("target", ENGINES)
def test_the_size_offered_for_too_many_pages_works(meshkiln, tmp_path, target):
    model = dressed(tmp_path / "A.gltf")
    (size,) = re.findall(
        r"plays one; use --max-size (\d+)", bake(meshkiln, model, target, "--max-size", 16, status=1).stderr
    )
    bake(meshkiln, model, target, "--max-size", size)
