"""`meshkiln build`: what is baked, what is left alone, and the shared budget."""

import json
import os

import abc_files as abc
import effect_files
import numpy as np
import pytest
from bakes import Model, sliding_triangle, strip
from PIL import Image
from rigs import humanoid, matrix
from scipy.spatial.transform import Rotation


def swinging(path, vertices=40, degrees=90, scale=1):
    """A ribbon on an arc, so that each halving of its error costs frames."""
    positions, triangles = strip(vertices)
    model = Model()
    node = model.mesh(np.array(positions) * scale, triangles)
    turns = Rotation.from_euler("z", [0, degrees / 2, degrees], degrees=True).as_quat()
    model.clip("Swing", (node, "rotation", [0, 0.5, 1], turns))
    return model.save(path)


def project(folder, *bakes, **top):
    folder.mkdir(exist_ok=True)
    (folder / "meshkiln.json").write_text(json.dumps({**top, "bakes": list(bakes)}, indent=1))


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*")}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


def outcomes(meshkiln, *words, **options):
    report = meshkiln.json("build", "-o", "out", *words, **options)
    return {bake["name"]: bake["outcome"] for bake in report["bakes"]}


def manifest(tmp_path, name):
    return json.loads((tmp_path / "out" / name / f"{name}.bake.json").read_text())


def test_a_bake_is_what_the_command_line_gives_with_a_budget(meshkiln, tmp_path):
    project(tmp_path / "my, game", {"model": "art\\ribbon.gltf", "lods": 1}, defaults={"target": "godot"})
    (tmp_path / "my, game/art").mkdir()
    model = swinging(tmp_path / "my, game/art/ribbon.gltf")
    table = meshkiln("build", "my, game/meshkiln.json", "-o", "out").stderr
    built = contents(tmp_path / "out/ribbon")
    (tmp_path / "out").rename(tmp_path / "built")
    flags = ["--target", "godot", "--lods", 1, "--max-error", "0.1%", "-o", "out/ribbon"]
    report = meshkiln.json("bake", model, *flags)
    assert built == contents(tmp_path / "out/ribbon")
    (row,) = (line.split() for line in table.splitlines() if line.startswith("ribbon"))
    assert row[:4] == ["ribbon", "baked", report["mode"], str(report["frames"])]
    assert row[-1] == f"{100 * report['max_error'] / report['model_size']:.3f}%"


@pytest.mark.parametrize("own", [{"mode": "vertex"}, {"frames": 3}, {"max-error": None}, {"layout": "epic"}])
def test_a_bake_that_says_how_exact_it_is_gets_no_budget(meshkiln, tmp_path, own):
    swinging(tmp_path / "a.gltf")
    project(tmp_path, {"model": "a.gltf", **own})
    (bake,) = meshkiln.json("build", "-o", "out")["bakes"]
    assert (bake["mode"], bake["frames"]) == ("vertex", own.get("frames", 31))
    assert outcomes(meshkiln) == {"a": "up to date"}


def test_only_what_has_changed_is_baked_again(meshkiln, tmp_path):
    for name in "abc":
        swinging(tmp_path / f"{name}.gltf")
    bakes = [{"model": f"{name}.gltf"} for name in "abc"]
    project(tmp_path, *bakes)
    assert set(outcomes(meshkiln).values()) == {"baked"}
    before = snapshot(tmp_path / "out")
    os.utime(tmp_path / "a.gltf", (1, 1))
    project(tmp_path, *reversed(bakes))
    assert set(outcomes(meshkiln).values()) == {"up to date"}
    assert snapshot(tmp_path / "out") == before

    swinging(tmp_path / "a.gltf", degrees=91)
    project(tmp_path, bakes[0], {**bakes[1], "no-normals": True}, bakes[2])
    assert outcomes(meshkiln) == {"a": "baked", "b": "baked", "c": "up to date"}
    assert set(outcomes(meshkiln, "--force").values()) == {"baked"}


@pytest.mark.parametrize("harm", ["page removed", "baked by hand", "record damaged"])
def test_a_folder_that_no_longer_holds_the_bake_is_baked_again(meshkiln, tmp_path, harm):
    swinging(tmp_path / "a.gltf")
    project(tmp_path, {"model": "a.gltf"})
    outcomes(meshkiln)
    wanted = contents(tmp_path / "out/a")
    if harm == "page removed":
        (tmp_path / "out/a/a.html").unlink()
    elif harm == "baked by hand":
        meshkiln("bake", "a.gltf", "--frames", 2, "-o", "out/a")
    else:
        (tmp_path / "out/a/.meshkiln-build.json").write_text("{")
    assert outcomes(meshkiln) == {"a": "baked"}
    assert contents(tmp_path / "out/a") == wanted


def test_every_kind_of_input_is_watched(meshkiln, tmp_path):
    (tmp_path / "moves").mkdir()
    body = humanoid().marked()
    body.save(tmp_path / "body.glb")
    body.save(tmp_path / "coat.glb")

    def add_clip(name):
        humanoid().animated(name, {}, {"chest": matrix(degrees=(10, 0, 0))}).save(
            tmp_path / f"moves/{name}.glb"
        )

    add_clip("Bow")
    project(tmp_path, {"model": "body.glb", "clips-from": "moves", "variant": "clad=coat.glb", "frames": 2})
    for change in [
        lambda: None,
        lambda: add_clip("Nod"),
        lambda: (tmp_path / "moves/Bow.glb").unlink(),
        lambda: humanoid().marked(size=0.03).save(tmp_path / "coat.glb"),
    ]:
        change()
        assert outcomes(meshkiln) == {"body": "baked"}
        assert outcomes(meshkiln) == {"body": "up to date"}
    assert [clip["name"] for clip in manifest(tmp_path, "body")["clips"]] == ["Nod"]


def test_a_bake_that_fails_stops_no_other(meshkiln, tmp_path):
    sliding_triangle(tmp_path / "a.gltf")
    clash = {"model": "a.gltf", "name": "clash", "fps": 10, "frames": 2}
    project(tmp_path, {"model": "gone.glb"}, clash, {"model": "a.gltf"})
    gone, clash, fine = meshkiln.json("build", "-o", "out", status=1)["bakes"]
    assert (gone["outcome"], gone["error"]["file"]) == ("failed", "gone.glb")
    assert (clash["error"]["file"], clash["error"]["place"]) == ("meshkiln.json", "line 6")
    assert fine["outcome"] == "baked"
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a"]


@pytest.fixture
def army(tmp_path):
    """Sizes that differ a hundredfold, and turns that need different numbers of frames."""
    swinging(tmp_path / "giant.gltf", 40, degrees=60, scale=20)
    swinging(tmp_path / "gnome.gltf", 40, degrees=340, scale=0.2)
    swinging(tmp_path / "flag.gltf", 100)
    defaults = {"no-preview": True}

    def write(budget, *more):
        bakes = [{"model": "giant.gltf"}, {"model": "gnome.gltf"}, *more]
        project(tmp_path, *bakes, **{"max-bytes": budget, "defaults": defaults})

    return write


def worst_share(bakes):
    return max(bake["max_error"] / bake["model_size"] for bake in bakes)


def test_one_budget_is_split_so_that_the_worst_error_is_least(meshkiln, tmp_path, army):
    army(2400)
    report = meshkiln.json("build", "-o", "out")
    used = sum(manifest(tmp_path, name)["texture_bytes"] for name in ("giant", "gnome"))
    assert 0.6 * 2400 <= used == report["texture_bytes"] <= report["max_bytes"] == 2400
    for bake in report["bakes"]:
        meshkiln("verify", bake["manifest"])

    # At a fifth less error, which is two steps, they do not fit.
    flags = ["--max-error", f"{79 * worst_share(report['bakes'])}%", "-o", "finer"]
    finer = [meshkiln.json("bake", f"{name}.gltf", *flags) for name in ("giant", "gnome")]
    assert sum(bake["texture_bytes"] for bake in finer) > 2400

    before = snapshot(tmp_path / "out")
    assert set(outcomes(meshkiln).values()) == {"up to date"}
    assert snapshot(tmp_path / "out") == before


def test_shares_follow_the_budget_and_not_the_history(meshkiln, tmp_path, army):
    army(2400)
    alone = meshkiln.json("build", "-o", "out")
    army(2400 + 4800, {"model": "flag.gltf", "frames": 4, "max-error": None})
    assert outcomes(meshkiln) == {"giant": "up to date", "gnome": "up to date", "flag": "baked"}
    assert manifest(tmp_path, "flag")["texture_bytes"] == 4800

    army(4200, {"model": "flag.gltf", "frames": 2})
    squeezed = meshkiln.json("build", "-o", "out")
    assert squeezed["texture_bytes"] <= 4200
    assert worst_share(squeezed["bakes"][:2]) > worst_share(alone["bakes"])
    meshkiln("build", "-o", "new", "--threads", 1)
    for name in "giant", "gnome", "flag":
        assert contents(tmp_path / "out" / name) == contents(tmp_path / "new" / name)


def test_a_budget_that_cannot_be_met_is_refused_with_the_least_that_would_do(meshkiln, tmp_path, army):
    army(100)
    error = meshkiln.json("build", "-o", "out", status=1)["error"]
    assert (error["file"], error["place"]) == ("meshkiln.json", "max-bytes")
    assert not (tmp_path / "out").exists()
    army(int(error["cause"].split("at least ")[1].split()[0]))
    assert set(outcomes(meshkiln).values()) == {"baked"}


def test_no_share_is_baked_while_another_size_is_unknown(meshkiln, tmp_path, army):
    army(2400, {"model": "gone.glb"})
    bakes = meshkiln.json("build", "-o", "out", status=1)["bakes"]
    assert "until 'gone' bakes" in bakes[0]["error"]["cause"]
    assert bakes[2]["error"]["file"] == "gone.glb"
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("user", [{"variant": "clad=part.obj"}, {"sprite-mesh": "part.obj"}], ids=str)
def test_a_texture_that_turns_up_is_a_change(meshkiln, tmp_path, user):
    (tmp_path / "art").mkdir()
    (tmp_path / "part.obj").write_text("mtllib part.mtl\nusemtl M\nv 0 1 0\nv 1 1 0\nv 0 2 0\nf 1 2 3\n")
    (tmp_path / "part.mtl").write_text("newmtl M\nmap_Kd paint.png\n")
    humanoid().marked().save(tmp_path / "m.glb")
    effect_files.save(tmp_path / "m.abc", effect_files.sparks())
    project(tmp_path, {"model": "m.glb" if "variant" in user else "m.abc", "asset-root": "art", **user})
    assert [outcomes(meshkiln)["m"] for _ in range(2)] == ["baked", "up to date"]
    Image.new("RGB", (2, 2)).save(tmp_path / "art/paint.png")
    assert [outcomes(meshkiln)["m"] for _ in range(2)] == ["baked", "up to date"]
    meshkiln("verify", "out/m/m.bake.json")


def test_an_effect_gives_up_frames_to_a_shared_budget(meshkiln, tmp_path):
    places = [[(i, frame**2 / 9, i * frame / 9) for i in range(99)] for frame in range(9)]
    effect_files.save(tmp_path / "dust.abc", abc.particles("Dust", places, [range(99)]))
    whole = meshkiln.json("bake", "dust.abc", "--precision", "8bit", "-o", "whole")["texture_bytes"]
    project(tmp_path, {"model": "dust.abc"}, **{"max-bytes": int(0.7 * whole)})
    report = meshkiln.json("build", "-o", "out")
    assert report["texture_bytes"] <= 0.7 * whole
    assert (report["bakes"][0]["mode"], report["bakes"][0]["frames"]) == ("sprite", 5)
    assert {"animation-dropped", "width-guessed"} <= {warning["code"] for warning in report["warnings"]}
    meshkiln("verify", "out/dust/dust.bake.json")
    assert outcomes(meshkiln) == {"dust": "up to date"}
    project(tmp_path, {"model": "dust.abc"}, **{"max-bytes": 10 * whole})
    assert meshkiln.json("build", "-o", "out")["bakes"][0]["frames"] == 9
