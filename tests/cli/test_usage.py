"""The command line itself: help, mistakes, exit statuses and streams."""

import os
import pty
import re
import subprocess

import pytest
from bakes import Model, sliding_triangle, strip

COMMANDS = ["bake", "pose", "convert", "dress", "merge", "info", "check", "verify", "view"]


@pytest.fixture
def model(tmp_path):
    return sliding_triangle(tmp_path / "model.gltf")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(meshkiln, command):
    assert f"meshkiln {command}" in meshkiln("--help").stdout
    text = meshkiln(command, "--help").stdout
    assert f"Examples:\n  meshkiln {command} " in text
    assert text == meshkiln("help", command).stdout


def test_version(meshkiln):
    assert meshkiln("--version").stdout.startswith("meshkiln 1.")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Usage:"),
        ("bkae", "did you mean 'bake'?"),
        ("help psoe", "did you mean 'pose'?"),
        ("pose -o a.obj", "needs a MODEL"),
        ("pose model.gltf", "needs -o FILE"),
        ("info model.gltf -o a.txt", "takes no -o"),
        ("verify a.json b.json", "one too many"),
        ("pose model.gltf --clpi Slide", "did you mean '--clip'"),
        ("pose model.gltf --time", "needs a value"),
        ("pose model.gltf --time 0,5", "decimal point"),
        ("pose model.gltf --time nan", "expected a number"),
        ("info model.gltf --json=yes", "takes no value"),
        ("info model.gltf --up x", "expected y|z"),
        ("info model.gltf --unit cubit", "expected mm, cm"),
        ("info model.gltf --threads 1.5", "whole number"),
        ("info model.gltf --rotate 1,2", "X,Y,Z"),
        ("info model.gltf --scale 0", "other than 0"),
        ("info model.gltf --bone Hand", "--attach FILE before it"),
        ("info model.gltf --attach model.gltf", "needs --bone"),
        ("bake model.gltf --lods 9", "whole number from 0 to 8"),
        ("bake model.gltf --fps 0", "a positive number"),
        ("info model.gltf --limit-frames many", "such as 500000"),
    ],
)
def test_wrong_usage_exits_2_and_says_why(meshkiln, model, words, message):
    done = meshkiln(*words.split(), status=2)
    assert message in done.stderr
    assert not done.stdout


def test_a_mistyped_clip_lists_near_matches(meshkiln, model):
    assert "did you mean 'Slide'?" in meshkiln("pose", model, "--clip=slid", "-o", "a.obj", status=1).stderr
    assert "#0 to #0" in meshkiln("pose", model, "--clip", "#1", "-o", "a.obj", status=1).stderr
    assert not (model.parent / "a.obj").exists()


def test_errors_are_one_json_document(meshkiln, tmp_path):
    (tmp_path / "bad.gltf").write_text('{\n"asset": ]')
    error = meshkiln.json("info", "bad.gltf", status=1)["error"]
    assert (error["kind"], error["file"]) == ("input", "bad.gltf")
    assert error["place"].startswith("line 2")
    assert meshkiln.json("info", "--bogus", status=2)["error"]["kind"] == "argument"
    assert meshkiln.json("info", "absent.glb", status=1)["error"]["kind"] == "io"


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("a.ABC", "not an Alembic"),
        ("a.usdz", "USD"),
        ("a.pc2", "--cache"),
        ("a.blend", "export"),
        ("a.stl", ".glb"),
    ],
)
def test_other_formats_are_refused_by_name(meshkiln, tmp_path, name, remedy):
    (tmp_path / name).write_bytes(b"data")
    assert remedy in meshkiln("info", name, status=1).stderr


def test_help_and_errors_list_the_same_formats(meshkiln, model):
    reads, writes = re.search(r"Reads (.*)\n  Writes (.*)", meshkiln("--help").stdout).groups()
    assert {".glb", ".vrm", ".bake.json"} < set(reads.split())
    for listed, words in (reads, ["info", "a.stl"]), (writes, ["convert", model, "-o", "a.vrm"]):
        error = meshkiln.json(*words, status=1)["error"]
        assert re.findall(r"\.[\w.]+", error["cause"]) == listed.split()
    for extension in writes.split():
        meshkiln("convert", model, "-o", f"out{extension}")


def test_an_input_is_never_overwritten(meshkiln, model):
    before = model.read_bytes()
    assert "one of the inputs" in meshkiln("convert", model, "-o", "./model.gltf", status=1).stderr
    assert model.read_bytes() == before
    assert os.listdir(model.parent) == ["model.gltf"]


def test_names_cannot_drive_the_terminal(meshkiln, tmp_path):
    model = Model()
    node = model.mesh()
    model.json["nodes"][node]["name"] = "a\x1b[2J\nb"
    assert "a\\x1b[2J\\x0ab" in meshkiln("info", model.save(tmp_path / "a.gltf")).stdout


def test_quiet_prints_nothing_and_a_dash_may_start_a_file_name(meshkiln, model):
    model.rename(model.with_name("-a.GLTF"))
    assert meshkiln("convert", "--quiet", "--output", "new/b.glb", "--", "-a.GLTF").stderr == ""
    assert (model.parent / "new" / "b.glb").exists()


@pytest.mark.not_on("windows", reason="it needs a whole console: see test_windows.py")
def test_a_terminal_gets_a_progress_bar(meshkiln, tmp_path):
    model = Model()
    path = model.slide(model.mesh(*strip(4000))).save(tmp_path / "long.gltf")
    ours, theirs = pty.openpty()
    command = [
        meshkiln.path,
        "bake",
        path,
        "--frames",
        "100000",
        "--compress",
        "small",
        "-o",
        tmp_path / "out",
    ]
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"% " not in shown:
            shown += os.read(ours, 4096)
        process.terminate()
        while b"cancelled" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert b"\r[" in shown
    assert process.returncode == 130
