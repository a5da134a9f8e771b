"""The Godot kit in Godot itself, with no renderer. `make test-godot` runs this."""

import subprocess

import pytest
from bakes import sliding_triangle
from playback_cases import DRIVERS, check_player


@pytest.fixture
def godot(root, tmp_path):
    """The command that starts Godot on an empty project in the scratch folder."""
    program = subprocess.check_output(root / "scripts/unpack-godot", text=True).strip()
    (tmp_path / "project.godot").write_text("config_version=5\n")
    return [program, "--headless", "--path", tmp_path]


@pytest.fixture
def bake(meshkiln, tmp_path_factory):
    model = sliding_triangle(tmp_path_factory.mktemp("model") / "Kit.gltf")
    return lambda *flags: meshkiln("bake", model, "-o", "kit", "--target", "godot", "--no-preview", *flags)


def test_playback_cases(godot, bake, tmp_path):
    bake()
    check_player(tmp_path, *godot, "--script", DRIVERS / "godot.gd", "--")


@pytest.mark.parametrize("flags", [[], ["--mode", "bone", "--precision", "split16"]], ids=["vertex", "bone"])
def test_the_scene_imports_and_runs_without_errors(godot, bake, flags):
    """Godot parses a shader even with no renderer. It reports a fault, but exits with 0."""
    bake(*flags)
    for words in (["--import"], ["--quit-after", "3", "res://kit/Kit.tscn"]):
        done = subprocess.run([*godot, *words], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout + done.stderr
