"""seeds.py FOLDER makes FOLDER/TARGET/seeds and FOLDER/TARGET/dictionary for each fuzz target.

The seeds are the small files that the command tests give to the program or get from it, so a feature that
gains a test gains a seed. A dictionary is the short strings of its parser's source.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
# isort: off
from conftest import BUILD, ROOT  # which puts tests/support on the path
from bakes import Model
from rigs import STRIDE, humanoid

MOST_BYTES = 24000
TESTS = ["gltf", "fbx_animation", "fbx_models", "x_read", "x_write", "obj", "bvh", "lock_feet", "caches"]
TESTS += ["textures", "materials", "tolerance", "alembic", "visibility", "effects", "usd", "usd_composition"]
PARSERS = {
    "gltf": "format/gltf/*",
    "fbx": "format/fbx/*",
    "xfile": "format/xfile/*",
    "obj": "format/obj/*",
    "abc": "format/abc/*",
    "usda": "format/usd/*",
    "usdc": "format/usd/*",
    "bvh": "format/bvh/*",
    "cache": "format/cache/*",
    "manifest": "bake/manifest* bake/effects/layout.c",
    "bone_map": "dress/vocabulary.c",
}
ENDINGS = {
    ".gltf": "gltf",
    ".glb": "gltf",
    ".fbx": "fbx",
    ".x": "xfile",
    ".obj": "obj",
    ".abc": "abc",
    ".usda": "usda",
    ".usdc": "usdc",
    ".usdz": "usdc",
    ".bvh": "bvh",
    ".bake.json": "manifest",
}
CACHES = {".pc2", ".mdd", ".xml", ".mc", ".mcx"}
BONE_MAPS = [
    '{"pelvis": "Hips", "arm_l": "RightArm", "#2": "#3", "spine_01": null}',
    '["Hips", null, "LeftArm", "#1"]',
    "{}",
]


class Seeds:
    def __init__(self, folder):
        self.folder = folder

    def add(self, target, main, sides=()):
        """In the form that harness.h describes."""
        data = main + b"".join(b"\n@@%s\n%s" % (bytes(Path(side.name)), side.read_bytes()) for side in sides)
        if len(data) <= MOST_BYTES:
            (self.folder / target / "seeds" / hashlib.sha1(data).hexdigest()).write_bytes(data)

    def gather(self, folder):
        files = [
            path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size < MOST_BYTES
        ]
        for path in files:
            for ending, target in ENDINGS.items():
                if path.name.lower().endswith(ending) and not path.name.startswith("pose"):
                    self.add(target, path.read_bytes(), side_files(path, files))
            if path.suffix in CACHES and (folder / "sheet.obj").exists():
                rest = [other for other in files if other != path and other.suffix in {".xml", ".mc", ".mcx"}]
                self.add("cache", (folder / "sheet.obj").read_bytes(), [path, *rest])


def side_files(main, files):
    """Those that it names, and those that they name. Shaders are never read."""
    found = [main]
    for path in found:
        data = path.read_bytes()
        found += [f for f in files if f not in found and f.suffix != ".glsl" and bytes(Path(f.name)) in data]
    return found[1:]


def gather_from_tests(seeds, scratch):
    def before_each_command(event, details):
        if event == "subprocess.Popen" and details[2]:
            seeds.gather(Path(details[2]))

    sys.addaudithook(before_each_command)
    files = [str(ROOT / f"tests/cli/test_{name}.py") for name in TESTS]
    if pytest.main(
        ["-q", "-p", "no:cacheprovider", "-k", "not tank", f"--basetemp={scratch / 'tests'}", *files]
    ):
        sys.exit("the tests that make the seeds failed")


def run(program, *words):
    subprocess.run([BUILD / program, *map(str, words)], check=True, capture_output=True)


def write_extended_gltf(path):
    """A sparse accessor, instancing, a pointer and a meshopt stream."""
    model = Model()
    node = model.mesh(indices=[0, 1, 2], NORMAL=[(0, 0, 1)] * 3, TEXCOORD_0=[(0, 0)] * 3)
    model.slide(node)
    accessors, views = model.json["accessors"], model.json["bufferViews"]
    accessors[0]["sparse"] = {
        "count": 2,
        "indices": {
            "bufferView": accessors[model.accessor([1, 2], 5123)]["bufferView"],
            "componentType": 5123,
        },
        "values": {"bufferView": 0},
    }
    packed = views[model.accessor([0xA0] + [0] * 32 + [1] * 12, 5121)]
    stream = {**packed, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 3, "byteStride": 12}
    views[1]["extensions"] = {"EXT_meshopt_compression": stream}
    model.json["nodes"][node]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    pointer = {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}
    model.json["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    model.save(path)


def gather_rich_models(seeds, folder):
    folder.mkdir()
    write_extended_gltf(folder / "extended.gltf")
    for bit in range(8):
        for ending in ("gltf", "glb", "fbx", "x", "obj"):
            run("tests/write_awkward", folder / f"awkward{bit}.{ending}", bit, 1 << bit)
    bakes = [
        ["--precision", "8bit", "--max-size", 4, "--tangents"],
        ["--precision", "float", "--lods", 1, "--root-motion"],
        ["--mode", "bone", "--precision", "split16"],
        ["--mode", "bone", "--bones", 2],
    ]
    for number, flags in enumerate(bakes):
        where = ["-o", folder, "--name", f"bake{number}"]
        run("meshkiln", "bake", folder / "extended.gltf", *where, "--frames", 3, "--no-preview", *flags)
    seeds.gather(folder)
    seeds.gather(ROOT / "tests/fixtures/version1")


def gather_bone_maps(seeds, folder):
    folder.mkdir()
    for name, scheme in (("body", "unreal"), ("coat", "mixamo")):
        model = humanoid(scheme).marked(roles=["hips", "handL", "footR"]).animated("Stride", STRIDE)
        run("meshkiln", "convert", model.save(folder / f"{name}.glb"), "-o", folder / f"{name}.x", "--binary")
    for text in BONE_MAPS:
        seeds.add("bone_map", text.encode())
    seeds.add("bone_map", b'{"#0": "#0"}', [folder / "body.x", folder / "coat.x"])


def dictionary(patterns):
    paths = [path for pattern in patterns.split() for path in (ROOT / "src").glob(pattern)]
    source = "".join(path.read_text() for path in paths)
    return "".join(
        f"{word}\n" for word in sorted(set(re.findall(r'"[\w|:.<-]+(?: \w+)?"', source, re.ASCII)))
    )


def main(folder):
    for target, patterns in PARSERS.items():
        (folder / target / "seeds").mkdir(parents=True, exist_ok=True)
        (folder / target / "dictionary").write_text(dictionary(patterns))
    seeds = Seeds(folder)
    with tempfile.TemporaryDirectory() as scratch:
        gather_rich_models(seeds, Path(scratch) / "rich")
        gather_bone_maps(seeds, Path(scratch) / "rigs")
        gather_from_tests(seeds, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
