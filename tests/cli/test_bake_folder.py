"""A bake replaces the earlier one whole, and touches nothing else."""

import fcntl
import json
import os
import resource
import signal
import subprocess

import pytest
from bakes import Bake, Model, contents, sliding_triangle
from numpy.testing import assert_allclose

FILE_CHANGES = "rename,renameat,renameat2,link,linkat,unlink,unlinkat,rmdir"


@pytest.fixture
def model(tmp_path):
    return sliding_triangle(tmp_path / "m.gltf")


def test_stale_pages_go_and_unlisted_files_stay(meshkiln, model, tmp_path):
    out = tmp_path / "out"
    meshkiln("bake", model, "-o", out, "--max-size", 8)
    assert (out / "m.position.3.exr").exists()
    unlisted = {"notes.txt": b"mine", "m.position.9.exr": b"mine too"}
    for name, data in unlisted.items():
        (out / name).write_bytes(data)
    meshkiln("bake", model, "-o", out, "--no-preview")
    meshkiln("bake", model, "-o", "fresh", "--no-preview")
    assert contents(out) == contents(tmp_path / "fresh") | unlisted


@pytest.mark.parametrize("target", ["generic", "unity", "unreal", "godot", "cocos"])
def test_baking_again_gives_the_same_folder(meshkiln, tmp_path, target):
    model = Model()
    material = model.add(
        "materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": model.texture()}}}
    )
    model.slide(model.mesh(material=material, TEXCOORD_0=[(0, 0)] * 3)).save(tmp_path / "m.gltf")
    meshkiln("bake", "m.gltf", "-o", "out", "--target", target)
    first = contents(tmp_path / "out")
    meshkiln("bake", "m.gltf", "-o", "out", "--target", target)
    assert contents(tmp_path / "out") == first


@pytest.mark.parametrize("name", ["m.html", "m.bake.json"])
def test_an_unlisted_file_in_the_way_is_an_error(meshkiln, model, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    assert name in meshkiln("bake", model, "-o", "out", status=1).stderr
    assert [(path.name, path.read_text()) for path in (tmp_path / "out").iterdir()] == [(name, "mine")]


def test_baking_beside_the_model_spares_it(meshkiln, model, tmp_path):
    meshkiln("convert", model, "-o", "m.glb")
    before = (tmp_path / "m.glb").read_bytes()
    for _ in range(2):
        meshkiln("bake", "m.glb", "-o", ".", "--no-preview")
    assert (tmp_path / "m.glb").read_bytes() == before
    assert Bake(tmp_path / "m.bake.json").manifest["mesh"] == "m.baked.glb"


def test_a_name_stays_inside_the_folder(meshkiln, model, tmp_path):
    meshkiln("bake", model, "-o", "out", "--name", "../a\n'b")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.gltf", "out"]
    (manifest,) = (tmp_path / "out").glob("*.bake.json")
    assert Bake(manifest).positions(0).shape == (3, 3)


def test_a_full_disk_leaves_the_earlier_bake(meshkiln, model, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    meshkiln("bake", model, "-o", "out")
    before = contents(tmp_path / "out")
    failed = meshkiln("bake", model, "-o", "out", "--frames", 4000, status=1, preexec_fn=fill_the_disk)
    assert "m.position.exr" in failed.stderr
    assert contents(tmp_path / "out") == before
    assert len(list((tmp_path / "out").iterdir())) == len(before)


def bake_with_signal(meshkiln, words, calls, name, count):
    """strace sends the signal as the process makes its `count`th system call of one of those kinds."""
    tracer = ["strace", "-f", "-o", "/dev/null", "-e", f"trace={calls}"]
    command = [*tracer, "-e", f"inject={calls}:signal={name}:when={count}", meshkiln.path, *map(str, words)]
    # LeakSanitizer cannot run under a tracer.
    quiet = {"ASAN_OPTIONS": "detect_leaks=0", "PATH": "/usr/bin:/bin"}
    return subprocess.run(
        command, cwd=meshkiln.folder, env=quiet, capture_output=True, check=False
    ).returncode


def test_ctrl_c_leaves_the_earlier_bake(meshkiln, model, tmp_path):
    meshkiln("bake", model, "-o", "out")
    before = contents(tmp_path / "out")
    words = ["bake", model, "-o", "out", "--frames", 4000, "--threads", 1]
    assert bake_with_signal(meshkiln, words, "pwrite64", "INT", 20) == 130
    assert contents(tmp_path / "out") == before
    assert len(list((tmp_path / "out").iterdir())) == len(before)


@pytest.mark.parametrize("stopped", [True, False])
@pytest.mark.not_on("windows", "npm", reason="its lock is not flock: see tests/platforms")
def test_a_wait_for_the_folders_lock_is_announced_and_can_be_stopped(meshkiln, model, tmp_path, stopped):
    (tmp_path / "out").mkdir()
    lock = os.open(tmp_path / "out", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    command = ["timeout", "--foreground", "-s", "KILL", "60", meshkiln.path, "bake", model, "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as bake:
        assert any("out: waiting for another program" in line for line in bake.stderr)
        assert not list((tmp_path / "out").iterdir())
        if stopped:
            bake.terminate()
            assert bake.wait() == 130
        os.close(lock)
        bake.communicate()
    assert (tmp_path / "out/m.bake.json").exists() != stopped


@pytest.mark.parametrize("call", FILE_CHANGES.split(","))
@pytest.mark.not_on("windows", reason="Wine's server makes the changes, out of strace's sight")
def test_a_kill_at_any_change_to_the_folder_leaves_one_bake_whole(meshkiln, tmp_path, call):
    old = ["bake", sliding_triangle(tmp_path / "old.gltf", by=(1, 0, 0)), "--frames", 3]
    new = ["bake", sliding_triangle(tmp_path / "new.gltf", by=(2, 0, 0)), "--frames", 4, "--no-normals"]
    common = ["-o", "out", "--name", "m", "--no-preview"]
    meshkiln(*old, *common)
    earlier = contents(tmp_path / "out")
    for count in range(1, 100):
        status = bake_with_signal(meshkiln, new + common, "?" + call, "KILL", count)
        baked = Bake(tmp_path / "out/m.bake.json")
        frames = baked.clips[0]["frame_count"]
        assert baked.page("position", 0).shape[0] == frames
        assert_allclose(baked.positions(frames - 1)[0], (frames - 2, 0, 0))
        if status == 0:
            assert json.loads((tmp_path / "out/m.bake.json").read_text())["mesh"] == "m.glb"
            return
        assert status == -signal.SIGKILL
        meshkiln(*old, *common)
        assert contents(tmp_path / "out") == earlier
        assert len(list((tmp_path / "out").iterdir())) == len(earlier)
    pytest.fail("the bake never finished")
