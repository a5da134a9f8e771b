"""The static program, as scripts/test-package unpacks it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def alone(tmp_path):
    """Runs it in a root folder that holds nothing else."""
    shutil.copy(Path(os.environ["MESHKILN_PACKAGE"], "meshkiln"), tmp_path)
    as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
    return lambda *words: subprocess.check_output([*as_root, chroot, tmp_path, "/meshkiln", *words])


def test_it_bakes_in_an_empty_chroot(alone, demo, tmp_path):
    shutil.copy(demo / "character.glb", tmp_path)
    alone("bake", "character.glb", "-o", "out", "--threads", "2")
    alone("verify", "out/character.bake.json")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("CP932", "左ひじ"), ("CP936", "左臂"), ("CP949", "왼팔"), ("CP1251", "Рука"), ("UTF-16", "🦊")],
)
def test_it_needs_no_modules_for_encodings(alone, tmp_path, encoding, name):
    (tmp_path / "m.obj").write_text(f"o {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", encoding=encoding)
    info = json.loads(alone("info", "m.obj", "--text-encoding", encoding, "--json"))
    assert info["meshes"][0]["name"] == name
