"""Fixtures for every Python test. Modules in tests/support can be imported by name."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("MESHKILN_BUILD", ROOT / "build"))
sys.path.insert(0, str(ROOT / "tests" / "support"))


def pytest_configure(config):
    config.addinivalue_line("markers", "not_on(*platforms, reason): skips a test that a platform cannot pass")


def pytest_runtest_setup(item):
    if (
        Program.platform != "native"
        and item.path.parent.name == "cli"
        and "meshkiln" not in item.fixturenames
    ):
        pytest.skip("it runs only native programs")
    for mark in item.iter_markers("not_on"):
        if Program.platform in mark.args:
            pytest.skip(mark.kwargs["reason"])


class Program:
    """Runs meshkiln in a scratch folder, and checks its exit status.

    To test another platform's build, MESHKILN_PROGRAM names a program that starts it and
    MESHKILN_PLATFORM is its folder in packaging/.
    """

    platform = os.environ.get("MESHKILN_PLATFORM", "native")
    path = Path(os.environ.get("MESHKILN_PROGRAM", BUILD / "meshkiln"))

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, status=0, **options):
        command = [self.path, *map(str, words)]
        options = {"cwd": self.folder, "timeout": 300, **options}
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
        assert "Sanitizer" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)


@pytest.fixture
def meshkiln(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def corpus():
    return Path(os.environ.get("MESHKILN_SHARED", ROOT.parent / "shared")) / "corpus"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder with the bundled character.glb and outfit.glb."""
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([BUILD / "demo" / "make_character", folder], check=True)
    return folder
