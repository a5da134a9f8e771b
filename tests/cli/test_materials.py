"""Other kinds of material become the nearest of ours."""

import abc_files as abc
import numpy as np
import pytest
from bakes import Model
from fbx_files import File, element, reals
from glb import Glb
from pictures import Look, encode, fbx_wearing, noise, obj_wearing

COLOR, GREY = noise(channels=3), noise(channels=1, seed=2)[..., 0]
NORMALS = np.full((2, 2, 3), (128, 128, 255))


@pytest.fixture
def folder(tmp_path):
    pictures = {"color": COLOR, "grey": GREY, "normals": NORMALS, "half": [[128]], "cut": noise(seed=3)}
    for name, texels in pictures.items():
        (tmp_path / f"{name}.png").write_bytes(encode(texels))
    return tmp_path


def gltf_wearing(folder, material, *pictures):
    model = Model()
    for name in pictures:
        model.add("textures", {"source": model.add("images", {"uri": name})})
    model.mesh(material=model.add("materials", material), TEXCOORD_0=[(0, 0)] * 3)
    return model.save(folder / "m.gltf")


def test_a_lost_glow_map_takes_its_glow_with_it(meshkiln, folder):
    for model in fbx_wearing(folder, {"EmissiveColor": "gone.png"}), obj_wearing(folder, "map_Ke gone.png"):
        assert "emissiveFactor" not in Look(meshkiln, model).material
    assert Look(meshkiln, obj_wearing(folder, "map_Ke grey.png")).material["emissiveFactor"] == [1, 1, 1]
    meshkiln("bake", obj_wearing(folder, "map_Ke gone.png"), "--target", "unity", "--no-preview", "-o", "out")
    (material,) = folder.glob("out/**/*.mat")
    (line,) = [line for line in material.read_text().splitlines() if "Emissi" in line and "{r:" in line]
    assert "{r: 0.00000, g: 0.00000, b: 0.00000," in line


@pytest.mark.parametrize("slot", ["map_d", "TransparentColor", "3dsMax|Parameters|cutout_map"])
@pytest.mark.parametrize(("name", "alpha"), [("grey", GREY), ("half", 128), ("cut", noise(seed=3)[..., 3])])
def test_an_opacity_map_becomes_the_alpha(meshkiln, folder, slot, name, alpha):
    if slot == "map_d":
        model = obj_wearing(folder, f"map_Kd color.png\nmap_d {name}.png")
    else:
        model = fbx_wearing(folder, {"DiffuseColor": "color.png", slot: f"{name}.png"}, Opacity=0.0)
    look = Look(meshkiln, model)
    assert np.array_equal(look.texels()[..., :3], COLOR) and (look.texels()[..., 3] == alpha).all()
    assert (look.material["alphaMode"], look.material["baseColorFactor"][3]) == ("BLEND", 1)
    assert not look.warnings


def test_an_opacity_map_with_no_colour_texture(meshkiln, folder):
    model = obj_wearing(folder, "Kd 1 0 0\nmap_d grey.png")
    look = Look(meshkiln, model)
    assert np.array_equal(look.texels(), np.dstack([np.full_like(COLOR, 255), GREY]))
    assert look.material["baseColorFactor"] == [1, 0, 0, 1]
    meshkiln("convert", model, "-o", "out/m.obj")
    assert [path.name for path in folder.glob("out/*.png")] == ["grey_alpha.png"]


def test_an_opacity_map_that_lies_elsewhere_is_dropped(meshkiln, folder):
    look = Look(meshkiln, obj_wearing(folder, "map_Kd color.png\nmap_d -s 2 2 grey.png"))
    assert "opacity map 'grey.png'" in look.warnings and (look.texels()[..., 3] == 255).all()


@pytest.mark.parametrize("slot", ["bump", "Bump", "3dsMax|Parameters|bump_map", "Maya|normalCamera"])
def test_a_bump_slot_gives_normals_but_not_heights(meshkiln, folder, slot):
    def look(name):
        model = obj_wearing(folder, f"bump {name}") if slot == "bump" else fbx_wearing(folder, {slot: name})
        return Look(meshkiln, model)

    assert np.array_equal(look("normals.png").texels("normalTexture")[..., :3], NORMALS)
    heights = look("grey.png")
    assert "normalTexture" not in heights.material and "holds heights" in heights.warnings


def test_a_picture_inside_a_normal_bump_node(meshkiln, folder):
    file = File()
    node = file.add("Texture", to=file.add("Material", to=file.mesh()[0]), driving="Bump")
    file.add("Texture", to=node, driving="3dsMax|normal_map").fill(RelativeFilename="normals.png")
    (folder / "m.fbx").write_bytes(file.binary())
    assert np.array_equal(Look(meshkiln, "m.fbx").texels("normalTexture")[..., :3], NORMALS)


@pytest.mark.parametrize(
    ("creator", "metallic"),
    [
        ("Blender version 2.63 (sub 0)", 0),
        ("Blender (stable FBX IO) - 2.79 (sub 0) - 3.7.13", 0),
        ("Blender (stable FBX IO) - 2.80 (sub 75) - 4.14.14", 1),
        ("Blender (stable FBX IO) - 4.2.1 LTS - 5.12.4", 1),
    ],
)
def test_only_newer_blenders_mean_metal_by_reflection(meshkiln, folder, creator, metallic):
    model = fbx_wearing(folder, {}, creator, ReflectionFactor=1.0)
    assert Look(meshkiln, model).material["metallicFactor"] == metallic


@pytest.mark.parametrize(
    ("properties", "alpha"),
    [
        ({"TransparencyFactor": 0.6}, 0.4),
        ({"TransparencyFactor": 1.0}, 1),
        ({"TransparencyFactor": 0.6, "TransparentColor": (0, 0, 0)}, 1),
        ({"Maya|transmission": 1.0, "Opacity": 0.0}, 0.25),
    ],
)
def test_fbx_transparency(meshkiln, folder, properties, alpha):
    look = Look(meshkiln, fbx_wearing(folder, {}, **properties))
    assert look.material["baseColorFactor"][3] == pytest.approx(alpha)


def test_transmission_blends(meshkiln, folder):
    def glass(**how):
        extensions = {"KHR_materials_transmission": {"transmissionFactor": 1, **how}}
        material = {"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions}
        return Look(meshkiln, gltf_wearing(folder, material, "grey.png", "gone.png"))

    plain = glass().material
    assert (plain["alphaMode"], plain["baseColorFactor"][3]) == ("BLEND", 0.25)
    assert np.abs(glass(transmissionTexture={"index": 0}).texels()[..., 3] - (255 - 0.75 * GREY)).max() < 1
    assert "alphaMode" not in glass(transmissionTexture={"index": 1}).material


def glossy(meshkiln, folder, *pictures, **values):
    extensions = {"KHR_materials_pbrSpecularGlossiness": values}
    material = {"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions}
    return Look(meshkiln, gltf_wearing(folder, material, *pictures))


@pytest.mark.parametrize(
    ("diffuse", "specular", "base", "metallic"),
    [((0, 0, 0), (1, 0.8, 0.3), (1, 0.8, 0.3), 1), ((0.5, 0.1, 0), (0.04,) * 3, (0.5, 0.1, 0), 0)],
)
def test_specular_factors(meshkiln, folder, diffuse, specular, base, metallic):
    got = glossy(
        meshkiln, folder, diffuseFactor=[*diffuse, 1], specularFactor=specular, glossinessFactor=0.75
    )
    numbers = [
        *got.material["baseColorFactor"],
        got.material["metallicFactor"],
        got.material["roughnessFactor"],
    ]
    assert numbers == pytest.approx([*base, 1, metallic, 0.25], abs=1e-3)


def test_specular_maps(meshkiln, folder):
    """Gold, then red paint."""
    (folder / "d.png").write_bytes(encode([[(0, 0, 0), (200, 30, 30)]]))
    (folder / "s.png").write_bytes(encode([[(255, 220, 150, 200), (56, 56, 56, 55)]]))
    maps = {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}
    look = glossy(meshkiln, folder, "d.png", "s.png", **maps)
    assert np.abs(look.texels()[0, :, :3] - [(255, 220, 150), (200, 30, 30)]).max() <= 1
    assert look.texels("metallicRoughnessTexture")[0, :, 1:3].tolist() == [[55, 255], [200, 0]]
    plain = glossy(meshkiln, folder, "color.png", diffuseTexture={"index": 0})
    assert np.array_equal(plain.texels()[..., :3], COLOR) and plain.material["metallicFactor"] == 0


@pytest.mark.parametrize("red", [0, 0.1])
def test_vertex_colours_that_are_all_black_get_a_warning(meshkiln, folder, red):
    file = File()
    element(file.mesh()[1], "Color", "AllSame", Colors=reals([red, 0, 0, 1]))
    (folder / "m.fbx").write_bytes(file.binary())
    assert ("all black" in meshkiln("info", "m.fbx").stderr) == (red == 0)


def test_materials_come_from_another_file_by_name(meshkiln, folder):
    faces = [[(0, 1, 2), (0, 2, 3)]]
    abc.save(folder / "m.abc", abc.mesh(faces=faces, sets={"Foam": [0], "Water": [1]}))
    model = Model()
    for name in "grey.png", "color.png":
        model.add("textures", {"source": model.add("images", {"uri": name})})
    for name, index in ("Spare", 0), ("Foam", 1), ("Foam", 0):
        model.add("materials", {"name": name, "doubleSided": True, "emissiveTexture": {"index": index}})
    model.mesh()
    model.save(folder / "looks.gltf")

    done = meshkiln("bake", "m.abc", "--materials-from", "looks.gltf", "-o", "out")
    assert "looks.gltf: it lacks 1 of the model's materials, such as 'Water'" in done.stderr
    glb = Glb(folder / "out" / "m.glb")
    looks = {
        each["name"]: ("emissiveTexture" in each, "doubleSided" in each) for each in glb.json["materials"]
    }
    assert looks == {"Foam": (True, True), "Water": (False, False)}
    assert len(glb.json["images"]) == 1 and encode(COLOR) in glb.binary
    meshkiln("verify", "out/m.bake.json")
    assert "gone.glb" in meshkiln("info", "m.abc", "--materials-from", "gone.glb", status=1).stderr
