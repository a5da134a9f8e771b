"""What has been published may only grow: the C API, the flags, warnings' codes and the keys of JSON.

tests/fixtures/published lists it. After adding something, extend the lists (no line is ever dropped) with
    MESHKILN_EXTEND=1 python3 -m pytest tests/external/test_compatibility.py
At a release, also set MESHKILN_RELEASE=1, which fixes where each struct then ends.
"""

import json
import os
import re
import subprocess

import pytest
from bakes import Model
from warning_codes import codes_in_source

COMMANDS = ["bake", "pose", "convert", "dress", "merge", "info", "check", "verify", "view", "build"]
# The library makes these, so they may gain fields although they have no `size`.
LIBRARY_MADE = [
    "mk_bake_report",
    "mk_baked_clip",
    "mk_baked_file",
    "mk_baked_lod",
    "mk_built",
    "mk_build_report",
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


def without_comments(header):
    return " ".join(re.sub(r"//.*|^#.*", "", header, flags=re.MULTILINE).split())


def structs(header):
    for body, name in re.findall(r"typedef struct \w+ {(.*?)} (\w+);", without_comments(header)):
        yield name, [field.strip() for field in body.split(";")[:-1]]


def declarations(header):
    """A field's type and its place among the fields fix a struct's layout on every platform."""
    text = without_comments(header)
    for prototype in re.findall(r"(?:MK_API|typedef) ([^;{]*\));", text):
        name = re.search(r"(\w+)\(", prototype)[1]
        yield f"function {name}: {without_parameter_names(prototype).replace(name, '', 1)}"
    for body, name in re.findall(r"typedef enum \w+ {(.*?)} (\w+);", text):
        for value, constant in enumerate(re.findall(r"\w[^,]*", body)):
            yield f"enum {name} {value:02}: {constant.strip()}"
    for name, declared in structs(header):
        fields = [without_parameter_names(field) for field in declared]
        yield from (f"struct {name} {place:02}: {field}" for place, field in enumerate(fields))
        if fields[0] != "size_t size" and name not in LIBRARY_MADE:
            yield f"struct {name} ends after {len(fields)}"


def test_the_c_api(root):
    """test_install.py checks that the declared functions are the exported symbols."""
    headers = (root / "include" / "meshkiln").iterdir()
    check(root, "api", [line for path in headers for line in declarations(path.read_text())])


def fields_in_old_padding(headers, ends):
    """An old caller's `size` covers its struct's tail padding, which holds whatever was on its stack.

    `ends` has a struct's name and its count of fields, for each release. The compiler does the layout.
    """
    fields = dict(struct for path in headers for struct in structs(path.read_text()))
    source = [f'#include "{path}"' for path in headers]
    for name, count in ends:
        for added in fields[name][count : count + 1]:
            member = re.search(r"\w+(?=\)\(|[,[]|$)", added)[0]
            source += [
                f"struct {name}_{count} {{ {'; '.join(fields[name][:count])}; }};",
                f"_Static_assert(offsetof({name}, {member}) >= sizeof(struct {name}_{count}),",
                f'               "in padding: {name}.{member}");',
            ]
    command = ["cc", "-fsyntax-only", "-include", "stddef.h", "-xc", "-"]
    done = subprocess.run(command, input="\n".join(source), capture_output=True, text=True)
    found = sorted(set(re.findall(r"in padding: ([\w.]+)", done.stderr)))
    assert found or done.returncode == 0, done.stderr
    return found


def test_no_new_field_lies_in_a_released_structs_padding(root):
    headers = sorted((root / "include" / "meshkiln").iterdir())
    path = root / "tests" / "fixtures" / "published" / "struct_ends.txt"
    ends = {(name, int(count)) for name, count in map(str.split, path.read_text().splitlines())}
    assert not fields_in_old_padding(headers, ends), "start the new fields with a pointer or a double"
    if os.environ.get("MESHKILN_RELEASE"):
        now = [struct for header in headers for struct in structs(header.read_text())]
        ends |= {(name, len(fields)) for name, fields in now if fields[0] == "size_t size"}
        path.write_text("".join(f"{name} {count}\n" for name, count in sorted(ends)))


@pytest.mark.parametrize(
    ("added", "found"),
    [
        ("int fast;", ["options.fast"]),
        ("char a[2], b;", ["options.a"]),
        ("double rate; int fast;", []),
        ("void (*on_done)(void *user, int status);", []),
    ],
)
def test_the_padding_check_can_fail(tmp_path, added, found):
    header = tmp_path / "options.h"
    header.write_text(f"typedef struct options {{ size_t size; int count; {added} }} options;")
    assert fields_in_old_padding([header], [("options", 2)]) == found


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
    jump = (model.mesh([(0, 0, 0), (180, 0, 0), (0, 1, 0), (5, 5, 5)], [0, 1, 2]), "translation", [0, 0.5, 1])
    model.clip("Jump", (*jump, [(0, 0, 0), (1, 0, 0), (1, 0, 0)], "STEP"))
    model.save(tmp_path / "faulty.gltf")
    for name in "character.glb", "outfit.glb":
        (tmp_path / name).write_bytes((demo / name).read_bytes())
    bakes = [{"model": "faulty.gltf", "max-error": "1cm"}, {"model": "absent.glb"}]
    (tmp_path / "army.json").write_text(json.dumps({"max-bytes": "1M", "bakes": bakes}))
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
        (0, "bake faulty.gltf --write-project meshkiln.json"),
        (1, "build army.json -o army"),
    ]:
        found += key_paths(meshkiln.json(*line.split(), status=status), line.split()[0])
    for path in (tmp_path / "out").glob("*.bake.json"):
        found += key_paths(json.loads(path.read_text()), "manifest")
    check(root, "json", found)
