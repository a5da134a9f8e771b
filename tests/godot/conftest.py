import subprocess

import pytest
from godot_project import Project


@pytest.fixture(scope="module")
def empty_project(tmp_path_factory, build):
    def meshkiln(*words):
        done = subprocess.run([build / "meshkiln", *map(str, words)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return Project(tmp_path_factory.mktemp("project"), meshkiln)
