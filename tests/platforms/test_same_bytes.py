"""Another platform's program, which MESHKILN_PROGRAM starts, writes the native one's bytes."""

import json
import shutil
import subprocess
from collections import defaultdict
from itertools import zip_longest

import effect_files
import pytest

# Inputs are named from the corpus, or from the folder of the bundled character.
DEMO = [
    "bake character.glb --wear outfit.glb --tangents",
    "bake character.glb --mode bone --target unity",
    "bake character.glb --mode bone --bones 8 --frames 12 --target godot",
    "bake character.glb --max-error 5mm --target cocos",
    "bake character.glb --precision 8bit --lods 2 --target unreal",
    *(f"convert character.glb -o {{}}/character.{kind}" for kind in ("fbx", "x", "gltf", "obj")),
]
CORPUS = [
    "bake gltf/khronos/Fox.glb --mode bone --bones 8",
    "bake cache/flag.obj --cache cache/flag.pc2 --max-error 10mm",
    "bake cache/flag_z_up.obj --cache cache/flag_z_up.mdd --up z",
    "bake gltf/khronos/CesiumMan.glb --clips-from bvh/cmu_walk.bvh --lock-feet",
    "convert gltf/khronos/Fox.glb -o {}/fox.fbx",
    "convert fbx/characters/quaternius_alien.fbx -o {}/alien.glb",
]
MODELS = {
    "gltf": ("gltf", "glb"),
    "fbx": ("fbx",),
    "x": ("x",),
    "obj": ("obj",),
    "abc": ("abc",),
    "usd": ("usdz",),
}


def outcome(program, words, folder, out):
    """Its exit status, and every file that it wrote."""
    shutil.rmtree(out, ignore_errors=True)
    command = [program, *(word.replace("{}", str(out)) for word in words)]
    status = subprocess.run(command, cwd=folder, capture_output=True, timeout=900).returncode
    return status, {
        str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()
    }


@pytest.fixture
def compare(meshkiln, build, tmp_path):
    assert meshkiln.path != build / "meshkiln", "set MESHKILN_PROGRAM"

    def run(words, folder):
        words = words if "-o" in words else [*words, "-o", "{}"]
        status, wanted = outcome(build / "meshkiln", words, folder, tmp_path / "native")
        other_status, got = outcome(meshkiln.path, words, folder, tmp_path / "other")
        assert other_status == status and (status == 0 or "--each" in words)
        assert [name for name in sorted({*wanted, *got}) if got.get(name) != wanted.get(name)] == []
        return len(wanted)

    return run


@pytest.mark.parametrize("command", DEMO)
def test_the_bundled_character(compare, demo, command):
    assert compare(command.split(), demo) > 0


@pytest.mark.parametrize("flags", ["", "--mode bone --target godot"])
def test_an_alembic_effect(compare, tmp_path, flags):
    effect_files.save(tmp_path / "effect.abc", *(make() for make in effect_files.PARTS.values()))
    assert compare(["bake", "effect.abc", *flags.split()], tmp_path) > 0


def test_a_project_and_its_record_of_what_is_up_to_date(compare, meshkiln, demo, tmp_path):
    shutil.copytree(demo, tmp_path / "art")
    bakes = [
        {"model": "art/character.glb", "wear": "art\\outfit.glb", "frames": 5},
        {"model": "art/character.glb", "name": "Small", "target": "three", "frames": 2},
    ]
    (tmp_path / "meshkiln.json").write_text(json.dumps({"bakes": bakes}))
    assert compare(["build"], tmp_path) > 0
    assert [bake["outcome"] for bake in meshkiln.json("build", "-o", "native")["bakes"]] == ["up to date"] * 2


def test_every_instruction_set(meshkiln, demo, tmp_path):
    if meshkiln.platform not in ("linux", "windows"):
        pytest.skip("these are the sets of an x64 processor")
    flags = subprocess.check_output(["grep", "-m1", "^flags", "/proc/cpuinfo"], text=True).split()
    sets = [
        "scalar",
        "sse2",
        *(name for name, flag in (("avx2", "avx2"), ("avx512", "avx512bw")) if flag in flags),
    ]
    bake = ["bake", "character.glb", "--tangents", "--threads", "3", "-o", "{}", "--instructions"]
    first, *rest = (outcome(meshkiln.path, [*bake, name], demo, tmp_path / name) for name in sets)
    assert first[0] == 0 and all(other == first for other in rest)


@pytest.fixture
def real_files(corpus):
    if not corpus.is_dir():
        pytest.skip("there is no corpus")
    return corpus


@pytest.mark.parametrize("command", CORPUS)
def test_real_files(compare, real_files, command):
    assert compare(command.split(), real_files) > 0


@pytest.mark.parametrize("kind", MODELS)
def test_every_model_of_the_corpus(compare, real_files, kind):
    """One run bakes many, as Wine and Node are slow to start; but no two of one name."""
    namesakes = defaultdict(list)
    for path in sorted((real_files / kind).rglob("*")):
        if path.suffix[1:].lower() in MODELS[kind]:
            namesakes[path.stem.lower()].append(str(path.relative_to(real_files)))
    runs = [list(filter(None, names)) for names in zip_longest(*namesakes.values())]
    written = [
        compare(["bake", "--each", *names, "--frames", "6", "--no-preview"], real_files) for names in runs
    ]
    assert sum(written) > sum(map(len, runs))
