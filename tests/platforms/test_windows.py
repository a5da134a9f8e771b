"""What is particular to Windows, under the Wine that scripts/test-package starts. Z: is the host's root."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from bakes import contents, sliding_triangle

PACKAGE = Path(os.environ.get("MESHKILN_PACKAGE", ""))
WINE = os.environ.get("MESHKILN_WINE", "")
DEVICES = Path(os.environ.get("WINEPREFIX", ""), "dosdevices")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def compile_for_windows(program, *words):
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", "-o", program, *words], check=True)
    return program


def model_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return sliding_triangle(path)


def source_of(manifest):
    return json.loads(manifest.read_text())["source"]["files"][0]["path"]


@pytest.fixture(scope="module")
def held(tmp_path_factory, root):
    program = compile_for_windows(
        tmp_path_factory.mktemp("hold") / "hold.exe", root / "tests/platforms/windows/hold.c"
    )

    @contextmanager
    def hold(path):
        with subprocess.Popen([WINE, program, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            assert holder.stdout.readline().strip() == b"held"
            yield

    return hold


@pytest.mark.parametrize("name", ["meshkiln.exe", "lib/meshkiln.dll"])
def test_only_windows_own_libraries_are_needed(name):
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", PACKAGE / name], text=True)
    assert set(re.findall(r"DLL Name: (\S+)", headers)) == {"KERNEL32.dll", "msvcrt.dll"}


def test_a_program_built_from_the_zip_uses_the_dll(tmp_path):
    example = [PACKAGE / "examples/ripple.c", "-I", PACKAGE / "include", PACKAGE / "lib/meshkiln.lib"]
    shutil.copy(PACKAGE / "lib/meshkiln.dll", tmp_path)
    subprocess.run(
        [WINE, compile_for_windows(tmp_path / "ripple.exe", *example), tmp_path / "out"], check=True
    )
    assert list((tmp_path / "out").glob("*.bake.json"))


def test_the_dll_exports_what_the_native_library_does(root):
    headers = subprocess.check_output(
        ["x86_64-w64-mingw32-objdump", "-p", PACKAGE / "lib/meshkiln.dll"], text=True
    )
    public = "".join(path.read_text() for path in (root / "include/meshkiln").glob("*.h"))
    assert set(re.findall(r"\] (mk_\w+)", headers)) == set(re.findall(r"MK_API [^(#]*?\b(mk_\w+)\(", public))


@pytest.mark.parametrize("folder", ["art", "모델 Ünï/キャラ🦊", "/".join(["long" * 15] * 6)])
@pytest.mark.parametrize("start", ["", "Z:{}\\", "\\\\?\\Z:{}\\"])
def test_paths_as_windows_spells_them(meshkiln, tmp_path, folder, start):
    model_at(tmp_path / folder / "герой.gltf")
    spelled = (start.format(tmp_path) + folder).replace("/", "\\")
    for _ in range(2):
        meshkiln("bake", spelled + "\\герой.gltf", "-o", spelled + "\\x\\y\\", "--depfile", spelled + "\\é.d")
    assert source_of(tmp_path / folder / "x/y/герой.bake.json") == "../../герой.gltf"
    assert "?" not in (tmp_path / folder / "é.d").read_text().replace("//?/", "")
    meshkiln("verify", spelled + "\\x\\y\\герой.bake.json")


def test_a_model_on_another_drive_is_recorded_by_its_full_path(meshkiln, tmp_path):
    model_at(DEVICES / "c:/art/m.gltf")
    meshkiln("bake", "c:\\art\\m.gltf", "-o", "out")
    assert source_of(tmp_path / "out/m.bake.json") == "C:/art/m.gltf"
    meshkiln("verify", "out\\m.bake.json")


def test_a_share(meshkiln):
    """Wine finds shares in a local folder."""
    share = model_at(DEVICES / "unc/studio/art/m.gltf").parent
    meshkiln("bake", "\\\\studio\\art\\m.gltf", "-o", "\\\\studio\\art\\out\\new")
    assert source_of(share / "out/new/m.bake.json") == "../../m.gltf"
    meshkiln("verify", "\\\\studio\\art\\out\\new\\m.bake.json")


def test_wildcards_are_expanded_in_operands_alone(meshkiln, tmp_path):
    for name in ("b/two.gltf", "a/один.gltf", "a/.hidden.gltf"):
        model_at(tmp_path / name)
    (tmp_path / "empty").mkdir()
    meshkiln("bake", "--each", "*\\*.GLTF", "--clip", "*", "-o", "out")
    assert {path.name for path in (tmp_path / "out").rglob("*.bake.json")} == {
        "two.bake.json",
        "один.bake.json",
    }
    assert "*.fbx" in meshkiln("info", "*.fbx", status=1).stderr


def test_an_input_is_known_by_any_spelling(meshkiln, tmp_path):
    (tmp_path / "m.obj").write_text(TRIANGLE)
    assert "one of the inputs" in meshkiln("convert", "m.obj", "-o", ".\\M.OBJ", status=1).stderr


@pytest.mark.parametrize("name", ["m.bake.json", "m.position.exr", "m.html"])
def test_a_file_held_open_leaves_the_earlier_bake(meshkiln, held, tmp_path, name):
    bake = ["bake", model_at(tmp_path / "m.gltf"), "-o", "out"]
    meshkiln(*bake)
    before = contents(tmp_path / "out")
    with held(tmp_path / "out" / name):
        said = meshkiln(*bake, "--frames", 7, "--no-preview", status=1).stderr
    assert name in said and "another program has it open" in said
    assert contents(tmp_path / "out") == before and len(os.listdir(tmp_path / "out")) == len(before)


def test_an_unchanged_file_may_stay_open(meshkiln, held, tmp_path):
    bake = ["bake", model_at(tmp_path / "m.gltf"), "-o", "out"]
    meshkiln(*bake)
    with held(tmp_path / "out/m.glb"):
        meshkiln(*bake, "--frames", 7)
    meshkiln("verify", "out/m.bake.json")


def test_a_file_held_for_a_moment_is_waited_for(meshkiln, held, tmp_path):
    bake = ["bake", model_at(tmp_path / "m.gltf"), "-o", "out"]
    meshkiln(*bake)
    with held(tmp_path / "out/m.position.exr"):
        process = subprocess.Popen([meshkiln.path, *bake, "--frames", "7"], cwd=tmp_path)
        while process.poll() is None and not list(tmp_path.glob("out/.meshkiln-*/m.bake.json")):
            time.sleep(0.01)
        time.sleep(0.2)
        assert process.poll() is None
    assert process.wait() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_bake_leaves_the_earlier_one(meshkiln, demo, tmp_path, number):
    """Wine delivers SIGINT as Ctrl-C."""
    bake = ["bake", demo / "character.glb", "-o", "out"]
    meshkiln(*bake, "--frames", 3)
    before = contents(tmp_path / "out")
    with subprocess.Popen([meshkiln.path, *bake, "--frames", "9000"], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("out/.meshkiln-*/*")):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert contents(tmp_path / "out") == before
    if number == signal.SIGKILL:
        meshkiln(*bake, "--frames", 3)
    assert len(os.listdir(tmp_path / "out")) == len(before)


def test_a_console_gets_a_progress_bar_and_takes_ctrl_c(meshkiln, demo, tmp_path):
    ours, theirs = pty.openpty()
    bake = [meshkiln.path, "bake", demo / "character.glb", "--frames", "30000", "-o", tmp_path / "out"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "--ctty", "--wait", *bake], **streams) as process:
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, b"\x03")
        while b"cancelled" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 130 and not (tmp_path / "out").exists()


def test_a_read_only_file_is_left_alone(meshkiln, tmp_path):
    bake = ["bake", model_at(tmp_path / "m.gltf"), "-o", "out"]
    meshkiln(*bake)
    before = contents(tmp_path / "out")
    (tmp_path / "out/m.position.exr").chmod(0o444)
    assert "read-only" in meshkiln(*bake, "--frames", 7, status=1).stderr
    assert contents(tmp_path / "out") == before


def test_a_share_that_only_the_model_names_is_not_visited(meshkiln, tmp_path):
    """Wine looks for the share in a local folder, which strace sees."""
    (DEVICES / "unc/stranger/art").mkdir(parents=True)
    (tmp_path / "m.obj").write_text("mtllib //stranger/art/m.mtl\nusemtl a\n" + TRIANGLE)

    def visits(*flags):
        tracer = ["strace", "-f", "-o", "calls", "-e", "trace=%file"]
        subprocess.run([*tracer, meshkiln.path, "info", "m.obj", *flags], cwd=tmp_path, check=True)
        return "unc/stranger/art/m.mtl" in (tmp_path / "calls").read_text()

    assert not visits()
    assert visits("--asset-root", "\\\\stranger\\art\\")


def test_bakes_into_one_folder_take_turns(meshkiln, tmp_path):
    bake = [meshkiln.path, "bake", model_at(tmp_path / "m.gltf"), "-o", "out", "--frames"]
    meshkiln(*bake[1:], 3)
    runs = [subprocess.Popen([*bake, str(2000 + i)], cwd=tmp_path) for i in range(6)]
    assert [run.wait() for run in runs] == [0] * 6
    meshkiln("verify", "out/m.bake.json")
    assert not list(tmp_path.glob("out/.*"))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("CP932", "左ひじ①"),
        ("GBK", "左臂"),
        ("EUC-KR", "왼팔"),
        ("windows-1251", "Рука"),
        ("ISO-8859-2", "Ręka"),
        ("UTF-16BE", "🦊"),
        ("UTF-32", "🦊"),
    ],
)
def test_encodings(meshkiln, tmp_path, encoding, name):
    (tmp_path / "m.obj").write_text(f"o {name}\n{TRIANGLE}", encoding=encoding)
    assert meshkiln.json("info", "m.obj", "--text-encoding", encoding)["meshes"][0]["name"] == name


def test_lines_end_as_they_do_everywhere(meshkiln):
    assert b"\r" not in subprocess.check_output([meshkiln.path, "--help"])
