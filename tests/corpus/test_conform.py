"""Poses that other programs computed, through the conformance tool beside the corpus."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

CHECKS = [
    ("pose", "gltf", ""),
    ("bake", "gltf", ""),
    ("via:glb", "gltf", ""),
    ("via:fbx", "gltf", "skin,"),
    ("mode:bone", "gltf", "skin,"),
    ("pose", "fbx", ""),
    ("bake", "fbx", ""),
    ("via:glb", "fbx", "character"),
    ("mode:bone", "fbx", "character"),
    ("pose", "cache", ""),
    ("bake", "cache", ""),
    ("pose", "x", ""),
    ("bake", "x", ""),
    ("via:x", "x", ""),
    ("pose", "obj", ""),
    ("via:obj", "obj", ""),
    ("pose", "abc", ""),
    ("extra", "abc", ""),
    ("mode:auto", "abc", ""),
    ("extra:auto", "abc", ""),
    ("pose", "usd", ""),
    ("extra", "usd", ""),
    ("mode:auto", "usd", ""),
    ("joints", "bvh", ""),
    ("pose", "outfit", ""),
    ("bake", "outfit", ""),
    ("via:glb", "outfit", ""),
    ("mode:bone", "outfit", ""),
    ("pose", "clips", ""),
]


@pytest.fixture(scope="module")
def runs(build, corpus):
    """The tool uses one core, so all the checks start together."""

    def conform(check, folder, only):
        tool = corpus.parent / "tools" / "conform"
        command = [tool, build / "meshkiln", check, corpus / folder, "--only", only]
        return subprocess.run(command, capture_output=True, text=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield {case: pool.submit(conform, *case) for case in CHECKS}


@pytest.mark.parametrize("case", CHECKS, ids=" ".join)
def test_conforms(runs, case):
    done = runs[case].result()
    print(*case, done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
