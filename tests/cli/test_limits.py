"""Each limit refuses and can be raised, and a small file cannot spend much memory, time or disk."""

import json
import os
import resource
import struct
import subprocess

import pytest
from bakes import Model, contents, sliding_triangle, strip
from fbx_files import File, key
from xfiles import encode

DAY = 86400
MESH = "Mesh{3;0;0;0;,1;0;0;,0;1;0;;1;3;0,1,2;;}"
OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SAMPLING = ["bake -o out", "bake -o out --mode bone", "bake -o out --max-error 1mm", "view -o out.html"]
WRITING = [f"convert -o out.{extension}" for extension in ("glb", "fbx", "x", "obj")]
OTHERS = ["info", "check", "pose -o out.obj", "merge -o out.glb"]


def crowd(path):
    model = Model()
    model.slide(model.mesh(*strip(100)))
    model.json["nodes"] *= 20
    return model.save(path)


def refuses_until_raised(meshkiln, words, flag, low, high):
    error = meshkiln.json(*words, flag, low, status=1)["error"]
    assert error["kind"] == "limit" and flag in error["cause"]
    assert not list(meshkiln.folder.glob("out*"))
    meshkiln(*words, flag, high)


@pytest.mark.parametrize("extension", ["glb", "fbx", "x", "obj"])
@pytest.mark.parametrize(
    ("flag", "low", "high"),
    [("--limit-file-bytes", "1K", "1M"), ("--limit-vertices", 1999, "8K"), ("--limit-instances", 19, 50)],
)
def test_limits_on_a_model(meshkiln, tmp_path, extension, flag, low, high):
    meshkiln("convert", crowd(tmp_path / "m.gltf"), "-o", f"m.{extension}")
    refuses_until_raised(meshkiln, ["info", f"m.{extension}"], flag, low, high)


@pytest.mark.parametrize("extension", ["glb", "fbx", "x"])
def test_inflated_bytes(meshkiln, tmp_path, extension):
    meshkiln("convert", crowd(tmp_path / "m.gltf"), "-o", f"m.{extension}")
    refuses_until_raised(meshkiln, ["info", f"m.{extension}"], "--limit-inflated-bytes", 100, "10M")


def test_the_default_depth_can_be_raised(meshkiln, tmp_path):
    (tmp_path / "m.x").write_bytes(encode("Frame{" * 600 + MESH + "}" * 600))
    file = File()
    file.mesh()
    (tmp_path / "m.fbx").write_text(file.ascii() + "A: {\n" * 600 + "}\n" * 600)
    for name in "m.x", "m.fbx":
        assert "--limit-depth" in meshkiln("check", name, status=1).stderr
        refuses_until_raised(meshkiln, ["info", name], "--limit-depth", 599, "1K")


@pytest.mark.parametrize("command", SAMPLING)
def test_frames(meshkiln, tmp_path, command):
    words = [*command.split(), sliding_triangle(tmp_path / "m.gltf"), "--frames", 50]
    refuses_until_raised(meshkiln, words, "--limit-frames", 49, "1K")


@pytest.mark.parametrize("command", [*SAMPLING, *WRITING, *OTHERS[2:]])
def test_output_bytes(meshkiln, tmp_path, command):
    words = [*command.split(), crowd(tmp_path / "m.gltf")]
    refuses_until_raised(meshkiln, words, "--limit-output-bytes", "1K", "100M")


def edited_gltf(edit):
    def write(path):
        document = json.loads(sliding_triangle(path).read_text())
        edit(document)
        return json.dumps(document).encode()

    return write


def zeros(count, instances):
    """An accessor with no buffer view is all zeros, however long."""

    def edit(document):
        del document["accessors"][0]["bufferView"]
        document["accessors"][0]["count"] = count
        document["nodes"] *= instances
        document["scenes"][0]["nodes"] = list(range(instances))

    return edited_gltf(edit)


def long_fbx_array(_):
    file = File()
    file.mesh()
    data = file.binary()
    at = data.index(b"Verticesd") + 9
    return data[:at] + struct.pack("<I", 2**31 - 2) + data[at + 4 :]


HUGE = {
    "zeros.gltf": zeros(2_000_000_001, 1),
    "instanced.gltf": zeros(300_000, 1000),
    "count.gltf": edited_gltf(lambda document: document["accessors"][0].update(count=30_000_000)),
    "nested.gltf": lambda _: b"[" * 20000,
    "array.fbx": long_fbx_array,
    "count.x": lambda _: encode("Mesh{2000000000;0;0;0;;}"),
    "keys.x": lambda _: encode(
        f"Frame A{{{MESH}}}AnimationSet{{Animation{{{{A}}AnimationKey{{2;2000000000;}}}}}}"
    ),
    "packed.x": lambda _: b"xof 0303tzip0032" + struct.pack("<IHH", 2**32 - 1, 32768, 4) + b"CK\3\0",
    "index.obj": lambda _: (OBJ + "f 1 2 2000000000\n").encode(),
    "frames.pc2": lambda _: b"POINTCACHE2\0" + struct.pack("<iiffi", 1, 3, 0, 1, 2**31 - 1) + bytes(36),
    "points.mdd": lambda _: struct.pack(">iif", 1, 2**31 - 1, 0) + bytes(36),
}


def run_on_a_budget(meshkiln, words):
    """The exit status. Past the budget a signal ends the program; the peak of its memory is checked after."""

    def budget():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = ["time", "-q", "-f", "%M", meshkiln.path, *words]
    done = subprocess.run(command, cwd=meshkiln.folder, capture_output=True, text=True, preexec_fn=budget)
    *said, kilobytes = done.stderr.splitlines()
    assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr, (words, said)
    assert int(kilobytes) < 200_000, words
    written = list(meshkiln.folder.glob("out*"))
    assert done.returncode == 0 or not written
    for path in written:
        assert path.stat().st_size < 100_000, words
        path.unlink()
    return done.returncode, "".join(said)


@pytest.mark.parametrize("name", HUGE)
def test_every_command_refuses_huge_claims(meshkiln, tmp_path, name):
    (tmp_path / name).write_bytes(HUGE[name](tmp_path / name))
    (tmp_path / "m.obj").write_text(OBJ)
    model = ["m.obj", "--cache", name] if name.endswith(("pc2", "mdd")) else [name]
    for command in SAMPLING[0], SAMPLING[-1], WRITING[0], *OTHERS:
        status, said = run_on_a_budget(meshkiln, [*command.split(), *model])
        assert status == 1 and name in said, (command, said)


def day_long(folder, extension):
    path = folder / f"m.{extension}"
    if extension == "gltf":
        model = Model()
        spin = [(0, 0, 0, 0), (0, 0, 0, 1), (0, 0, 0, 0), (0, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0)]
        model.clip("Day", (model.mesh(), "rotation", [0, DAY], spin, "CUBICSPLINE"))
        model.save(path)
    elif extension == "fbx":
        file = File()
        file.animate(file.take(stop=DAY)[1], file.mesh()[0], "Lcl Rotation", X=[key(0, 0), key(DAY, 90)])
        path.write_bytes(file.binary())
    else:
        keys = f"AnimationKey{{2;2;0;3;0,0,0;;,{DAY * 4800};3;1,0,0;;;}}"
        path.write_bytes(encode(f"Frame A{{{MESH}}}AnimationSet{{Animation{{{{A}}{keys}}}}}"))
    return path.name


@pytest.mark.parametrize("extension", ["gltf", "fbx", "x"])
def test_a_day_long_clip_is_never_sampled(meshkiln, tmp_path, extension):
    model = day_long(tmp_path, extension)
    for command in SAMPLING:
        status, said = run_on_a_budget(meshkiln, [*command.split(), model])
        assert status == 1 and "--limit-frames" in said, (command, said)
    # These cost nothing where they can keep the two keys as they are.
    for command in *WRITING, *OTHERS:
        status, said = run_on_a_budget(meshkiln, [*command.split(), model])
        assert status == 0 or "--limit-frames" in said or command == "check", (command, said)
    meshkiln("bake", model, "-o", "out", "--to", 1, "--no-preview")


@pytest.mark.parametrize(
    "command", ["bake -o {}", "view -o {}/m.html", "convert -o {}/m.obj", "bake -o {}/new"]
)
@pytest.mark.not_on("windows", reason="Wine's server makes the files, with its own rights")
def test_a_read_only_folder_is_left_as_it_was(meshkiln, tmp_path, command):
    model = sliding_triangle(tmp_path / "m.gltf")
    meshkiln("bake", model, "-o", "locked", "--frames", 3)
    before = contents(tmp_path / "locked")
    (tmp_path / "locked").chmod(0o555)
    # Root writes anywhere until it gives up that right.
    humble = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    words = [*humble, meshkiln.path, *command.format("locked").split(), model]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    (tmp_path / "locked").chmod(0o755)
    assert done.returncode == 1 and "locked" in done.stderr and "Permission denied" in done.stderr
    assert contents(tmp_path / "locked") == before and len(os.listdir(tmp_path / "locked")) == len(before)
