"""The forms of file that only other programs write, cut at each length and with each allocation failing."""

import subprocess

import pytest
from abc_files import SQUARE, attribute, effect, mesh, save
from bakes import sliding_triangle
from effect_files import PARTS
from effect_files import save as save_effect
from fbx_files import File, element, key, reals
from usd_files import composed, everything, package
from usd_files import save as save_usd
from xfiles import encode

X_MODEL = """Frame Bone { Mesh { 3; 0.0;0.0;0.0;, 1.0;0.0;0.0;, 0.0;1.0;0.0;; 1; 3;0,1,2;; } }
AnimationSet Slide { Animation { {Bone} AnimationKey { 2; 2; 0;3;0.0,0.0,0.0;;, 9;3;1.0,0.0,0.0;;; } } }"""


@pytest.fixture
def sweep(build, tmp_path):
    def run(name, data, *flags):
        (tmp_path / name).write_bytes(data)
        done = subprocess.run(
            [build / "tests" / "sweep_file", tmp_path / name, *flags], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        # A cut between two whole parts may leave a smaller model.
        assert int(done.stdout) > 0.9 * len(data)

    return run


@pytest.mark.parametrize("form", ["ascii", "little", "big"])
@pytest.mark.parametrize("version", [6100, 7400, 7500])
def test_fbx(sweep, version, form):
    file = File(version)
    model, geometry = file.mesh()
    element(geometry, "UV", "AllSame", UV=reals([0, 0]))
    file.skin(geometry, (file.node("Bone"), {0: 1.0}, (0, 1, 0)))
    if not file.old:
        file.animate(file.take()[1], model, "Lcl Translation", X=[key(0, 0), key(1, 2)])
    sweep("m.fbx", file.encode(form))


@pytest.mark.parametrize("form", ["txt ", "bin ", "tzip", "bzip"])
@pytest.mark.parametrize("bits", [32, 64])
def test_x(sweep, form, bits):
    sweep("m.x", encode(X_MODEL, form, bits))


def test_gltf_with_its_data_inside(sweep, tmp_path):
    sweep("m.gltf", sliding_triangle(tmp_path / "m.gltf").read_bytes())


def test_alembic(sweep, tmp_path):
    sweep("m.abc", save(tmp_path / "m.abc", *effect()).read_bytes())


def test_alembic_in_pieces(sweep, tmp_path):
    points = [[*(SQUARE + frame), *(SQUARE * (1, 1 + frame, 1) - 3)] for frame in range(2)]
    colors = attribute([[(frame, 0, 0)] * 8 for frame in range(2)], 3, "vtx", "rgb")
    shape = mesh("Both", points, [[(0, 1, 2, 3), (4, 5, 6, 7)]], extras={"Cd": colors}).visible(1, 0)
    sweep("m.abc", save(tmp_path / "m.abc", shape).read_bytes(), "--pieces")


@pytest.mark.parametrize("name", ["m.usda", "m.usdc", "m.usdz"])
def test_usd(sweep, tmp_path, name):
    sweep(name, save_usd(tmp_path / name, *everything()).read_bytes())


def test_usd_of_several_layers(sweep, tmp_path):
    sweep("m.usdz", package(tmp_path / "m.usdz", composed()).read_bytes())


def test_bvh(sweep):
    joint = "OFFSET 0 1 0\nCHANNELS 3 Xposition Yrotation Zscale\n"
    tree = f"HIERARCHY\nROOT a\n{{\n{joint}JOINT b\n{{\n{joint}End Site\n{{\nOFFSET 1 0 0\n}}\n}}\n}}\n"
    sweep("m.bvh", f"{tree}MOTION\nFrames: 2\nFrame Time: 0.5\n0 0 1 0 0 1\n1 9 1 0 9 2\n".encode())


def test_the_bake_of_an_effect(build, tmp_path):
    save_effect(tmp_path / "e.abc", *(part() for part in PARTS.values()))
    done = subprocess.run(
        [build / "tests" / "sweep_bake", "e.abc"], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout) > 1000
