"""The npm package, as scripts/test-package installs it."""

import fcntl
import json
import os
import subprocess
from pathlib import Path

import pytest

PACKAGE = Path(os.environ.get("MESHKILN_PACKAGE", ""))
HERE = Path(__file__).parent


@pytest.mark.parametrize("script", sorted(path.name for path in HERE.glob("npm/*.test.mjs")))
def test_from_javascript(script, demo):
    environment = {**os.environ, "MESHKILN_DEMO": str(demo)}
    done = subprocess.run(
        ["node", HERE / "npm" / script], env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_npx_finds_the_command():
    words = ["npx", "--offline", "--no", "--", "meshkiln", "--version"]
    version = json.loads((PACKAGE / "package.json").read_text())["version"]
    assert subprocess.check_output(words, cwd=PACKAGE.parent.parent, text=True) == f"meshkiln {version}\n"


def test_simd_and_threads_change_no_byte(meshkiln, demo, tmp_path):
    def baked(name, threads):
        meshkiln(
            "bake",
            demo / "character.glb",
            "--tangents",
            "--instructions",
            name,
            "--threads",
            threads,
            "-o",
            name,
        )
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert baked("scalar", 1) == baked("simd128", 5)


def test_running_out_of_memory_is_an_error(meshkiln, tmp_path):
    with open(tmp_path / "huge.glb", "wb") as sparse:
        sparse.truncate(4090 << 20)
    error = meshkiln.json("bake", "huge.glb", "--limit-file-bytes", "8G", "-o", "out", status=1)["error"]
    assert error["kind"] == "memory" and "out of memory" in error["cause"]
    assert not (tmp_path / "out").exists()


def test_a_bake_waits_for_the_folders_lock(meshkiln, tmp_path):
    (tmp_path / "m.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (tmp_path / "out").mkdir()
    locks = Path(os.environ["MESHKILN_PACKAGE"], "locks.js").as_uri()
    script = f"import('{locks}').then((locks) => console.log(locks.tryLock('out'))); process.stdin.resume()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["node", "-e", script], cwd=tmp_path, **pipes) as holder:
        assert holder.stdout.readline() == b"1\n"
        with subprocess.Popen([meshkiln.path, "bake", "m.obj", "-o", "out"], cwd=tmp_path, **pipes) as bake:
            assert any(b"out: waiting for another program" in line for line in bake.stderr)
            assert not list((tmp_path / "out").iterdir())
            holder.communicate()
            bake.communicate(timeout=120)
    assert bake.returncode == 0 and (tmp_path / "out/m.bake.json").exists()


def test_a_full_pipe_loses_nothing(meshkiln):
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    os.set_blocking(writing, False)
    with (
        subprocess.Popen([meshkiln.path, "help", "--schema"], stdout=writing) as process,
        open(reading) as pipe,
    ):
        os.close(writing)
        assert pipe.read() == meshkiln("help", "--schema").stdout
    assert process.returncode == 0


@pytest.mark.parametrize(("encoding", "name"), [("CP932", "左ひじ"), ("CP1251", "Рука"), ("UTF-16", "🦊")])
def test_encodings(meshkiln, tmp_path, encoding, name):
    (tmp_path / f"{name}.obj").write_text(
        f"o {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", encoding=encoding
    )
    assert meshkiln.json("info", f"{name}.obj", "--text-encoding", encoding)["meshes"][0]["name"] == name
