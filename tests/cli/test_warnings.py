"""Each warning has a documented code, is said once, and names the file that it is about."""

import re

import pytest
from bakes import TRIANGLE, Model
from warning_codes import codes_in_source

UVS = [(0, 0), (1, 0), (0, 1)]


def textured(path, *images):
    """A skinned triangle for each image."""
    model = Model()
    bone = model.add("nodes", {"name": "Hips"})
    skin = model.add("skins", {"joints": [bone]})
    weights = {"JOINTS_0": [(0, 0, 0, 0)] * 3, "WEIGHTS_0": [(1, 0, 0, 0)] * 3}
    for image in images:
        texture = model.add("textures", {"source": model.add("images", {"uri": image})})
        material = model.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}})
        node = model.mesh(material=material, TEXCOORD_0=UVS, **weights)
        model.json["nodes"][node]["skin"] = skin
    path.parent.mkdir(exist_ok=True)
    model.save(path)


def with_code(report, code):
    return [warning for warning in report["warnings"] if warning["code"] == code]


def about_textures(report):
    named = [(w, re.search(r"'(\w+\.(png|tga))'", w["message"])) for w in report["warnings"]]
    return [(w["code"], w["file"], name[1], w["count"]) for w, name in named if name]


def test_the_manual_lists_each_code_once(root):
    page = (root / "docs" / "warnings.md").read_text().partition("## Repeats")[2]
    listed = re.findall(r"^\| `([a-z-]+)` \| [^|]+ \| [^|]+ \|$", page, re.MULTILINE)
    assert sorted(listed) == sorted(codes_in_source(root))


@pytest.mark.parametrize(
    "command",
    [
        "bake body.gltf --variant a=coat.gltf,hat.gltf --variant b=hat.gltf,far/boots.gltf --lods 1 -o out",
        "dress body.gltf --wear coat.gltf --wear hat.gltf --wear far/boots.gltf -o out.glb",
        "view body.gltf coat.gltf hat.gltf far/boots.gltf -o out.html",
    ],
)
def test_an_absent_texture_is_one_warning_in_the_first_file_that_names_it(meshkiln, tmp_path, command):
    textured(tmp_path / "body.gltf", "skin.png")
    textured(tmp_path / "coat.gltf", "wool.png", "skin.png")
    textured(tmp_path / "hat.gltf", "./wool.png", "felt.png")
    textured(tmp_path / "far" / "boots.gltf", "wool.png")
    found = about_textures(meshkiln.json(*command.split()))
    assert found[0][:3] == ("texture-absent", "body.gltf", "skin.png")
    assert found[1:] == [
        ("texture-absent", "coat.gltf", "wool.png", 2),
        ("texture-absent", "hat.gltf", "felt.png", 1),
        ("texture-absent", "far/boots.gltf", "wool.png", 1),
    ]
    assert meshkiln(*command.split()).stderr.count(".png'") == len(found)


@pytest.mark.parametrize("contents", [b"\0\0\2" + bytes(32), b""])
def test_a_texture_that_cannot_be_written_names_its_own_model(meshkiln, tmp_path, contents):
    textured(tmp_path / "body.gltf", "skin.png")
    textured(tmp_path / "coat.gltf", "wool.tga")
    (tmp_path / "wool.tga").write_bytes(contents)
    report = meshkiln.json("bake", "body.gltf", "--wear", "coat.gltf", "--lods", 1, "-o", "out")
    (_, dropped) = about_textures(report)
    assert dropped[:3] == ("texture-dropped", "coat.gltf", "wool.tga")
    assert dropped[3] > 1


def test_a_warning_about_a_mesh_names_its_own_model(meshkiln, tmp_path):
    textured(tmp_path / "body.gltf", "skin.png")
    model = Model()
    model.mesh([[180 * x for x in corner] for corner in TRIANGLE])
    model.mesh(TRIANGLE[:2], mode=1)
    model.save(tmp_path / "prop.gltf")
    report = meshkiln.json("bake", "body.gltf", "prop.gltf", "--tangents", "-o", "out")
    for code in "mesh-faulty", "lines-dropped", "uvs-absent":
        assert {warning["file"] for warning in with_code(report, code)} == {"prop.gltf"}, code


def test_a_flood_of_one_kind_is_cut_short_and_hides_no_other(meshkiln, tmp_path):
    textured(tmp_path / "m.gltf", *(f"{i}.png" for i in range(1000)))
    command = ["pose", "m.gltf", "--time", 1, "-o", "out.glb", "--quiet"]
    lines = meshkiln(*command).stderr.splitlines()
    assert [line.rpartition(" ")[2] for line in lines] == ["[texture-absent]"] * 21 + ["[option-ignored]"]
    assert "--json lists them all" in lines[20]
    assert len(with_code(meshkiln.json(*command), "texture-absent")) == 1000


def test_each_model_of_a_library_has_its_own_warnings_and_counts(meshkiln, tmp_path):
    textured(tmp_path / "a.gltf", "skin.png", "skin.png", "skin.png")
    textured(tmp_path / "b.gltf", "skin.png")
    report = meshkiln.json("bake", "--each", "a.gltf", "b.gltf", "a.gltf", "-o", "out")
    assert sorted(about_textures(report)) == [
        ("texture-absent", "a.gltf", "skin.png", 6),
        ("texture-absent", "b.gltf", "skin.png", 1),
    ]


def test_a_failure_keeps_the_warnings_before_it(meshkiln, tmp_path):
    textured(tmp_path / "m.gltf", "skin.png", "skin.png")
    report = meshkiln.json("info", "m.gltf", "absent.glb", status=1)
    assert about_textures(report) == [("texture-absent", "m.gltf", "skin.png", 2)]


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--frames 2", "error-large"),
        ("--from 9", "range-outside-clip"),
        ("--layout openvat", "clip-jumps"),
        ("", "keys-outside-clip"),
    ],
)
@pytest.mark.parametrize("lent", [True, False])
def test_a_warning_about_a_clip_names_the_clips_file(meshkiln, tmp_path, flags, code, lent):
    for name in ("body", "hop"):
        model = Model()
        node = model.mesh()
        model.json["nodes"][node]["name"] = "Hips"
        if name == "hop":
            places = [(0, 5, 0), (0, 0, 0), (0, 1, 0), (0, 3, 0), (0, 0, 0)]
            model.clip("Hop", (node, "translation", (-1, 0, 0.51, 0.51, 1), places))
        model.save(tmp_path / f"{name}.gltf")
    models = ["body.gltf", *["--retarget", "none", "--clips-from"] * lent, "hop.gltf"]
    (warning,) = with_code(meshkiln.json("bake", *models, *flags.split(), "-o", "out"), code)
    assert warning["file"] == "hop.gltf"
