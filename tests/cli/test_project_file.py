"""The project file: its forms, its errors, its schema, and writing one from a command line."""

import json
import shlex

import jsonschema
import pytest
from bakes import sliding_triangle
from rigs import STRIDE, humanoid, loose, tube

FULL = {
    "$schema": "meshkiln.schema.json",
    "max-bytes": "8M",
    "defaults": {"target": "godot", "clips-from": ["moves/"], "height": "1.8m", "fps": 24, "tangents": True},
    "bakes": [
        {"model": "knight.glb", "name": "Knight", "lods": 2, "rotate": [0, 90.5, 0], "tangents": False},
        {
            "model": ["orc.fbx", "base.obj"],
            "attach": [{"file": "axe.glb", "bone": "RightHand", "grip-offset": [0, 1, 0]}, "shield.glb"],
            "bone": "LeftHand",
            "clips-from": {"file": "run.fbx", "bone-map": "own.json"},
            "bone-map": "all.json",
            "frames": 9,
            "scale": 2,
            "target": None,
        },
    ],
}


def commands(meshkiln, *words):
    return [" ".join(bake["arguments"]) for bake in meshkiln.json("build", "--dry-run", *words)["bakes"]]


@pytest.fixture
def schema(meshkiln):
    document = json.loads(meshkiln("help", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(document)
    return jsonschema.Draft7Validator(document)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_form_of_key_becomes_its_flags(meshkiln, tmp_path, schema, saved):
    (tmp_path / "meshkiln.json").write_bytes(saved(json.dumps(FULL, indent=2)).encode())
    assert commands(meshkiln) == [
        "knight.glb --target godot --height 1.8m --fps 24 --name Knight --lods 2 --rotate 0,90.5,0 "
        "--clips-from moves/",
        "orc.fbx base.obj --tangents --bone-map all.json --frames 9 --scale 2 "
        "--attach axe.glb --bone RightHand --grip-offset 0,1,0 --attach shield.glb --bone LeftHand "
        "--clips-from run.fbx --bone-map own.json",
    ]
    schema.validate(FULL)


def test_the_schema_has_every_flag_of_bake(meshkiln, schema):
    lines = meshkiln("bake", "--help").stdout.splitlines()
    flags = {line.split()[0][2:] for line in lines if line.startswith("  --")}
    keys = set(schema.schema["definitions"]["bake"]["properties"])
    assert keys - flags == {"model"}
    assert flags - keys == {"each", "depfile", "write-project", "json", "quiet"}


def test_the_schema_tells_a_form_which_keys_load_a_model_and_what_to_type(meshkiln, schema):
    keys = schema.schema["definitions"]["bake"]["properties"]
    flags = {
        line.split()[0][2:]
        for line in meshkiln("info", "--help").stdout.splitlines()
        if line.startswith("  --")
    }
    assert {key for key in keys if keys[key].get("x-group") == "bake"}.isdisjoint(flags - {"clip"})
    assert {key for key in keys if keys[key].get("x-group") == "load"} <= flags
    assert [keys[key]["x-group"] for key in ("lods", "bone", "threads", "limit-depth")] == [
        "bake",
        "load",
        "general",
        "limits",
    ]
    assert keys["height"]["x-value"] == "LENGTH" and "x-value" not in keys["tangents"]


# The line that is wrong, what it says, and whether a schema can tell.
FAULTS = [
    ('"max_error": "1mm"', "no key 'max_error' here; did you mean 'max-error'", True),
    ('"lods": 99', "'lods' is '99': expected a whole number from 0 to 8", True),
    ('"target": "unty"', "expected generic|three", True),
    ('"tangents": "yes"', "expected true|false", True),
    ('"name": true', "'name' takes one string or number", True),
    ('"fps": [1, 2]', "'fps' takes one string or number", True),
    ('"attach": [{"file": "a.glb", "bnoe": "Hand"}]', "no key 'bnoe' here; did you mean 'bone'", True),
    ('"attach": [{"bone": "Hand"}]', "each 'attach' needs a 'file'", True),
    ('"wear": [{"file": "a.glb", "bone": "Hand"}]', "no key 'bone' here", True),
    ('"bone": "Hand"', "'bone' is for 'attach', and this bake has none", False),
    ('"max-error": 1', "expected a length with its unit", False),
    ('"clip": ["a\\u0000b"]', "'clip' takes a string", False),
]


@pytest.mark.parametrize(("line", "cause", "against_schema"), FAULTS)
def test_a_wrong_key_or_value_is_refused_with_its_line(
    meshkiln, tmp_path, schema, line, cause, against_schema
):
    sliding_triangle(tmp_path / "a.gltf")
    tricky = '{"model": "a.gltf", "clip": [], "loop": ["[{,\\"\\\\"], "name": "first"},'
    text = '{"defaults": {},\n"bakes": [\n' + tricky + '\n{"model":\n"a.gltf",\n\n' + line + "}\n]}"
    (tmp_path / "p.json").write_text(text)
    error = meshkiln.json("build", "p.json", "-o", "out", status=1)["error"]
    assert (error["file"], error["place"]) == ("p.json", "line 7")
    assert cause in error["cause"]
    assert not (tmp_path / "out").exists()
    assert schema.is_valid(json.loads(text)) != against_schema


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[]", 1, "needs a list of bakes"),
        ('{\n"bake": []}', 2, "did you mean 'bakes'"),
        ('{"bakes": [],\n"target": "unity"}', 2, "'target' belongs in 'defaults'"),
        ('{"bakes": [],\n"max-bytes": "lots"}', 2, "such as 500000"),
        ('{"bakes": [], "defaults": {\n"lod-count": 1}}', 2, "no key 'lod-count'"),
        ('{"bakes": [\n"a.glb"]}', 2, "a bake is an object"),
        ('{"bakes": [\n{"lods": 1}]}', 2, "needs a 'model'"),
        (
            '{"bakes": [\n{"model": "a/Orc.glb"},\n{"model": "b/orc.fbx"}]}',
            3,
            "on line 2 is called 'orc' too",
        ),
        ('{"bakes": [{"model": "a.glb",\n"lods": 1, "lods": 2}]}', 2, "duplicate"),
        ('{"bakes": [\n{"model": "a.glb"},\n]}', 3, "not valid JSON"),
        ('{"bakes": [\n{"model": "art\\orc.glb"}]}', 2, "write each backslash twice"),
    ],
)
def test_a_wrong_shape_is_refused_with_its_line(meshkiln, tmp_path, text, line, cause):
    (tmp_path / "meshkiln.json").write_text(text)
    error = meshkiln.json("build", "-o", "out", status=1)["error"]
    assert error["place"].split(",")[0] == f"line {line}"
    assert cause in error["cause"]


@pytest.mark.parametrize("codec", ["utf-16", "cp1252"])
def test_a_file_in_another_encoding_is_refused_with_the_remedy(meshkiln, tmp_path, codec):
    (tmp_path / "meshkiln.json").write_text('{"bakes": [{"model": "é.glb"}]}', encoding=codec)
    assert "save the file as UTF-8" in meshkiln("build", "-o", "out", status=1).stderr


@pytest.mark.parametrize("size", ["1.5M", "1572.864kB", "1.5 MiB", "1536k", "1572864 B"])
def test_a_size_may_name_its_unit(meshkiln, tmp_path, size):
    (tmp_path / "meshkiln.json").write_text(json.dumps({"max-bytes": size, "bakes": []}))
    assert meshkiln.json("build", "--dry-run")["max_bytes"] == 1572864


def test_a_name_cannot_leave_the_output_folder(meshkiln, tmp_path):
    sliding_triangle(tmp_path / "a.gltf")
    (tmp_path / "meshkiln.json").write_text('{"bakes": [{"model": "a.gltf", "name": "../../up"}]}')
    (bake,) = meshkiln.json("build", "-o", "deep/out")["bakes"]
    assert (tmp_path / bake["manifest"]).resolve().parent.parent == (tmp_path / "deep/out").resolve()


def test_a_written_project_bakes_what_the_command_did(meshkiln, tmp_path, schema):
    (tmp_path / "art").mkdir()
    humanoid().marked().animated("Bow", {}, STRIDE).save(tmp_path / "art/body.glb")
    humanoid().marked().save(tmp_path / "art/coat.glb")
    loose(tube("sword", 0.01, 0, 0.5)).save(tmp_path / "art/it's a sword.glb")
    flags = ["art/body.glb", "--attach", "art/it's a sword.glb", "--bone", "hand_r", "--grip-scale", ".5"]
    flags += [
        "--variant",
        "clad=art/coat.glb",
        "--target",
        "Three",
        "--fps",
        "12",
        "--tangents",
        "--threads",
        "1",
    ]
    meshkiln("bake", *flags, "--write-project", "game/army.json", "-o", "direct/body")
    written = json.loads((tmp_path / "game/army.json").read_text())
    assert written["bakes"] == [
        {
            "model": "../art/body.glb",
            "attach": [{"file": "../art/it's a sword.glb", "bone": "hand_r", "grip-scale": 0.5}],
            "variant": ["clad=../art/coat.glb"],
            "target": "three",
            "fps": 12,
            "tangents": True,
            "max-error": None,
        }
    ]
    schema.validate(written)

    meshkiln("build", "game/army.json", "-o", "built")
    line = meshkiln("build", "army.json", "--dry-run", "-o", "../typed", cwd=tmp_path / "game").stdout
    meshkiln(*shlex.split(line)[1:], cwd=tmp_path / "game")
    for path in (tmp_path / "direct/body").iterdir():
        for other in "built", "typed":
            assert path.read_bytes() == (tmp_path / other / "body" / path.name).read_bytes(), path.name


def test_writing_adds_to_a_project_and_loses_nothing(meshkiln, tmp_path):
    path = tmp_path / "meshkiln.json"
    path.write_text('{"defaults": {"lods": 1}, "bakes": [{"model": "a.glb", "fps": 5}]}')
    meshkiln("bake", "--each", "b.glb", "a.glb", "--max-error", "1mm", "--write-project", path.name)
    assert commands(meshkiln) == [f"{name}.glb --lods 1 --max-error 1mm" for name in "ab"]

    before = path.read_text()
    refusal = meshkiln("bake", "other/a.fbx", "--write-project", path.name, status=1).stderr
    assert "give this one a --name" in refusal and path.read_text() == before
    path.write_text('{"someone": "else"}')
    meshkiln("bake", "a.glb", "--write-project", path.name, status=1)
    assert path.read_text() == '{"someone": "else"}'
