"""What has been published may only grow: the C API, the flags, warnings' codes and the keys of JSON.

tests/fixtures/published lists it. After adding something, extend the lists (no line is ever dropped) with
    MESHKILN_EXTEND=1 python3 -m pytest tests/external/test_compatibility.py
"""

import json
import os
import re

from bakes import Model
from warning_codes import codes_in_source

COMMANDS = ["bake", "pose", "convert", "dress", "merge", "info", "check", "verify", "view"]
# The library makes these, so they may gain fields although they have no `size`.
LIBRARY_MADE = [
    "mk_bake_report",
    "mk_baked_clip",
    "mk_baked_file",
    "mk_bake_candidate",
    "mk_verdict",
    "mk_clip_verdict",
    "mk_finding",
    "mk_pairing",
    "mk_option",
    "mk_file_format",
]


def check(root, name, found):
    path = root / "tests" / "fixtures" / "published" / f"{name}.txt"
    listed, found = set(path.read_text().splitlines()), set(found)
    assert not listed - found, "published, and now changed or gone:\n" + "\n".join(sorted(listed - found))
    if os.environ.get("MESHKILN_EXTEND"):
        path.write_text("".join(f"{line}\n" for line in sorted(found)))
    else:
        assert not found - listed, f"{sorted(found - listed)} are new.\n{__doc__}"


def without_parameter_names(declaration):
    return re.sub(
        r"\((?!\*)(.*)\)$", lambda match: re.sub(r" ?(?<=[ *])\w+(?=[,)])", "", match[0]), declaration
    )


def declarations(header):
    """A field's type and its place among the fields fix a struct's layout on every platform."""
    text = " ".join(re.sub(r"//.*|^#.*", "", header, flags=re.MULTILINE).split())
    for prototype in re.findall(r"(?:MK_API|typedef) ([^;{]*\));", text):
        name = re.search(r"(\w+)\(", prototype)[1]
        yield f"function {name}: {without_parameter_names(prototype).replace(name, '', 1)}"
    for body, name in re.findall(r"typedef enum \w+ {(.*?)} (\w+);", text):
        for value, constant in enumerate(re.findall(r"\w[^,]*", body)):
            yield f"enum {name} {value:02}: {constant.strip()}"
    for body, name in re.findall(r"typedef struct \w+ {(.*?)} (\w+);", text):
        fields = [without_parameter_names(field.strip()) for field in body.split(";")[:-1]]
        yield from (f"struct {name} {place:02}: {field}" for place, field in enumerate(fields))
        if fields[0] != "size_t size" and name not in LIBRARY_MADE:
            yield f"struct {name} ends after {len(fields)}"


def test_the_c_api(root):
    """test_install.py checks that the declared functions are the exported symbols."""
    headers = (root / "include" / "meshkiln").iterdir()
    check(root, "api", [line for path in headers for line in declarations(path.read_text())])


def test_flags_and_their_choices(root, meshkiln):
    found = []
    for command in COMMANDS:
        groups = re.findall(r"^(\w.*):\n((?:  .*\n)+)", meshkiln(command, "--help").stdout, re.MULTILINE)
        for title, lines in groups:
            # Groups that several commands share are listed once.
            owner = title if title in ("Loading", "General", "Limits") else command
            found.append(f"{command} takes {title}" if owner == title else command)
            for flag, value in re.findall(r"^  (-\S+) (\S*)", lines, re.MULTILINE):
                choices = value.split("|") if "|" in value else ["VALUE" if value else ""]
                found += [f"{owner} {flag} {choice}".strip() for choice in choices]
    check(root, "flags", found)


def test_warning_codes(root):
    check(root, "warnings", codes_in_source(root))


def key_paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from key_paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for item in value:
            if isinstance(item, dict):
                yield from key_paths(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: { {str: 'string', bool: 'boolean'}.get(type(value), 'number') }"


def test_json_keys(root, meshkiln, demo, tmp_path):
    model = Model()
    jump = (model.mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (5, 5, 5)], [0, 1, 2]), "translation", [0, 0.5, 1])
    model.clip("Jump", (*jump, [(0, 0, 0), (1, 0, 0), (1, 0, 0)], "STEP"))
    model.save(tmp_path / "faulty.gltf")
    for name in "character.glb", "outfit.glb":
        (tmp_path / name).write_bytes((demo / name).read_bytes())
    bake = "bake character.glb -o out --clip Walk --frames 3"
    found = []
    for status, line in [
        (1, "info absent.glb"),
        (0, "info character.glb"),
        (1, "check faulty.gltf"),
        (0, "pose faulty.gltf --clip Jump -o out.obj"),
        (0, "convert faulty.gltf -o out.glb"),
        (0, "merge faulty.gltf -o out.glb"),
        (0, "view faulty.gltf -o out.html"),
        (0, "dress character.glb --wear outfit.glb -o out.glb"),
        (0, "bake faulty.gltf -o out --max-error 1mm"),
        (1, "bake --each faulty.gltf absent.glb -o each"),
        (0, f"{bake} --tangents --name vertex"),
        (0, f"{bake} --root-motion --socket Head --lods 1 --variant clad=outfit.glb --no-preview"),
        (0, "verify out/character.bake.json"),
    ]:
        found += key_paths(meshkiln.json(*line.split(), status=status), line.split()[0])
    for path in (tmp_path / "out").glob("*.bake.json"):
        found += key_paths(json.loads(path.read_text()), "manifest")
    check(root, "json", found)
