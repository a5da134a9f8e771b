"""The add-on, installed from its zip, in one session of headless Blender, or of $MESHKILN_BLENDER."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from bakes import Bake
from glb import Glb
from scipy.spatial import KDTree

BLENDER = os.environ.get("MESHKILN_BLENDER", "blender")
MOVING = [
    "sparks",
    "debris",
    "wall",
    "shards",
    "metaballs",
    "liquid",
    "growing",
    "cloud",
    "blinking",
    "rig",
    "smoothed_rig",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("blender")


@pytest.fixture(scope="module")
def package(root, build, folder):
    unpacked = folder / "meshkiln-1.2.3-linux-x64"
    (unpacked / "licenses").mkdir(parents=True)
    shutil.copy(build / "meshkiln", unpacked)
    subprocess.run([root / "packaging" / "blender" / "pack", unpacked, folder], check=True)
    return folder / "meshkiln-blender-1.2.3-linux-x64.zip"


def blender(folder, *words):
    # Blender takes its Python from the first on PATH.
    home = {"HOME": folder, "XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder, "PATH": "/usr/bin:/bin"}
    done = subprocess.run([BLENDER, *words], capture_output=True, text=True, env={**os.environ, **home})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def found(root, package, folder):
    script = root / "tests" / "support" / "blender_addon_session.py"
    words = ["-b", "--factory-startup", "--python-exit-code", "1", "--python", script, "--", package, folder]
    log = blender(folder, *words)
    return {**json.loads((folder / "found.json").read_text()), "log": log}


@pytest.fixture
def manifest(found, folder):
    def path(name):
        assert found["reports"][name][-1].startswith("Baked"), found["reports"][name]
        return next((folder / name).glob("*.bake.json"))

    return path


@pytest.fixture
def pose(meshkiln, manifest):
    def decoded(name, frame, clip="Animation"):
        meshkiln("pose", manifest(name), "--clip", clip, "--time", frame / 24, "-o", "pose.glb")
        return Glb(meshkiln.folder / "pose.glb")

    return decoded


def columns(glb, mode, *names):
    """A row for each corner, or for each particle."""
    rows = []
    for primitive in (each for each in glb.primitives if each.get("mode", 4) == mode):
        values = np.hstack([glb.accessor(primitive["attributes"][name]) for name in names])
        rows += list(values[glb.accessor(primitive["indices"])[:, 0]] if "indices" in primitive else values)
    return np.array(rows)


def assert_same(ours, theirs, tolerance):
    """As sets of rows."""
    assert len(ours) == len(theirs)
    for one, other in [(ours, theirs), (theirs, ours)] if len(ours) else []:
        assert KDTree(np.divide(one, tolerance)).query(np.divide(other, tolerance), p=np.inf)[0].max() <= 1


def materials_of(path):
    return {material["name"]: material for material in Glb(next(path.parent.glob("*.glb"))).json["materials"]}


def test_blender_finds_the_extension_valid(package, folder):
    if BLENDER == "blender":
        pytest.skip("extensions need Blender 4.2")
    assert "Success" in blender(folder, "--command", "extension", "validate", package)


def test_blender_warns_of_nothing(found, folder):
    assert (found["beside"], len(list((folder / "beside").glob("*.bake.json")))) == ("FINISHED", 1)
    warned = [name for name, lines in found["reports"].items() if len(lines) > 1]
    assert warned == ["shards", "looks", "smoothed_rig"]
    assert not re.search(r"\wWarning:|Traceback", found["log"])


@pytest.mark.parametrize("name", MOVING)
def test_a_bake_shows_what_blender_does(found, manifest, pose, name):
    layout = json.loads(manifest(name).read_text())
    clips = found["scenes"][name]["clips"]
    assert {clip["name"] for clip in layout["clips"]} == set(clips)
    for clip in layout["clips"]:
        frames = clips[clip["name"]]
        assert clip["duration"] == pytest.approx((len(frames) - 1) / 24)
        assert clip["max_error"] <= layout["error_budget"] < 0.02
        assert frames[len(frames) // 2] != frames[0]
        slack = clip["max_error"] + 1e-4
        for number in [*range(0, len(frames) - 1, 3), len(frames) - 1]:
            glb, truth = pose(name, number, clip["name"]), frames[number]
            # Bones turn normals, where Blender works them out anew, so they agree only where they were taken.
            is_skinned = name == "rig" and (clip["name"], number) != ("Bend", 0)
            turn = np.radians(clip["normal_error"]) if name == "smoothed_rig" else 0
            slacks = [slack] * 3 + [1 if is_skinned else 0.05 + turn] * 3
            assert_same(columns(glb, 4, "POSITION", "NORMAL"), truth["corners"], slacks)
            assert_same(columns(glb, 0, "POSITION", "_WIDTH"), truth["particles"], 2 * slack)
    assert found["scenes"][name]["unchanged"]


@pytest.mark.parametrize(
    "name, word",
    [("sparks", "sprite"), ("cloud", "sprite"), ("metaballs", "remesh"), ("liquid", "remesh")]
    + [("debris", "visibility"), ("blinking", "visibility"), ("fading", "color")],
)
def test_each_effect_gets_its_own_storage(manifest, name, word):
    assert word in json.loads(manifest(name).read_text())["requires"]


def test_rigid_bodies_and_found_pieces_are_bones(found, manifest):
    assert [json.loads(manifest(name).read_text())["mode"] for name in ("wall", "shards")] == ["bone"] * 2
    assert any("2 rigid pieces" in line for line in found["reports"]["shards"])


def test_changing_faces_face_outwards_and_move_between_frames(pose):
    start, between = (columns(pose("growing", frame), 4, "POSITION", "NORMAL") for frame in (10, 10.5))
    triangles = start[:, :3].reshape(12, 3, 3)
    faces = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert (np.sum(faces * triangles.mean(1), axis=1) > 0).all()
    end = columns(pose("growing", 11), 4, "POSITION")
    assert np.abs(between[:, :3] - (start[:, :3] + end) / 2 - (0, 0.25, 0)).max() < 0.005


def test_particles_have_their_material_s_colour(pose):
    assert np.abs(columns(pose("sparks", 6), 0, "COLOR_0") - (1, 0.25, 0, 1)).max() < 0.01


def test_colour_alpha_and_glow_are_animated(manifest, pose):
    ends = {
        0: [(1, 0, 0, 1), (0, 0, 1, 1), (0, 0, 0, 1)],
        11: [(0, 1, 0, 0.25), (1, 1, 0, 1), (0.5, 0.5, 0.5, 1)],
    }
    for frame, colors in ends.items():
        rows = columns(pose("fading", frame), 4, "POSITION", "COLOR_0")
        assert np.abs(rows[:, 3:] - np.array(colors)[np.rint(rows[:, 0] / 3).astype(int)]).max() < 0.01
    materials = materials_of(manifest("fading"))
    assert materials["Keyed"]["alphaMode"] == "BLEND"
    assert materials["Keyed"]["pbrMetallicRoughness"].get("baseColorFactor", [1] * 4) == [1] * 4
    unlit = [name for name, each in materials.items() if "KHR_materials_unlit" in each.get("extensions", {})]
    assert [name.removesuffix("_fading") for name in unlit] == ["Glowing"]


def test_vertex_colours_are_kept_where_blender_shows_them(found, pose):
    glb = pose("looks", 0)
    glb.primitives = [each for each in glb.primitives if "COLOR_0" in each["attributes"]]
    rows = columns(glb, 4, "POSITION", "COLOR_0")
    painted, rest = rows[rows[:, 0] < 4.5], rows[rows[:, 0] > 4.5]
    across, along = (painted[:, 0] + 1) % 3 / 2, (1 - painted[:, 2]) / 2
    assert len(painted) == 12 and (rest[:, 3:] == 1).all()
    assert np.abs(painted[:, 3:] - np.c_[across, along, 0 * along, across]).max() < 0.01
    assert found["reports"]["looks"][:-1] == [
        "The node 'Noise Texture' of the material 'Noisy' is left out",
        "The vertex colours of 'Unused' are left out, as its materials do not show them",
    ]


def test_alpha_emission_and_sidedness_are_kept(manifest):
    materials = materials_of(manifest("looks"))
    modes = {
        name: each["alphaMode"]
        for name, each in materials.items()
        if each.get("alphaMode", "OPAQUE") != "OPAQUE"
    }
    assert modes == {"Painted": "BLEND", "Shown": "BLEND", "Glass": "BLEND", "Neon": "BLEND", "Leaf": "MASK"}
    assert [name for name, each in materials.items() if not each.get("doubleSided")] == ["Culled"]
    assert materials["Glass"]["pbrMetallicRoughness"]["baseColorFactor"] == [0, 0.5, 1, 0.25]
    strength = materials["Neon"]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"]
    assert np.multiply(materials["Neon"]["emissiveFactor"], strength) == pytest.approx([4, 2, 0])


def test_a_plain_rig_keeps_its_own_bones(found, manifest, pose):
    assert json.loads(manifest("rig").read_text())["source"]["files"][0]["path"].endswith("rig.gltf")
    assert found["reports"]["smoothed_rig"][0].startswith("More than bones changes 'Cylinder'")
    corners = columns(pose("rig", 0, "Bend"), 4, "POSITION", "NORMAL").reshape(-1, 3, 6)
    faces = np.cross(corners[:, 1, :3] - corners[:, 0, :3], corners[:, 2, :3] - corners[:, 0, :3])
    assert (np.sum(faces * corners[:, 0, 3:], axis=1) > 0).all()


def test_actions_loop_by_themselves_and_leave_the_rig_alone(found, manifest):
    clips = json.loads(manifest("rig").read_text())["clips"]
    assert {clip["name"]: clip["loop"] for clip in clips} == {"Bend": True, "Rise=1:2": False}
    assert found["scenes"]["rig"]["cancelled"] == ["15%  Bend 3", True]
    assert "No action that matches 'Walk*'" in found["scenes"]["rig"]["unmatched"]


def test_only_new_scenes_default_to_a_budget(found):
    assert found["budgets"] == {
        "new": "PERCENT",
        "unseen": "PERCENT",
        "old": "NONE",
        "old with a length": "LENGTH",
        "script's zero": "NONE",
    }


def test_size_and_error_are_reported_and_the_preview_opens(found, manifest):
    layout = json.loads(manifest("smoothed_rig").read_text())
    size = f"{layout['texture_bytes'] / 1000:.1f} kB of textures"
    error = f"error {1000 * max(clip['max_error'] for clip in layout['clips']):.3f} mm"
    assert found["reports"]["smoothed_rig"][-1].endswith(f"{size}, {error}")
    assert {size, error, "meshkiln.preview"} <= set(found["new_controls"])
    assert found["scenes"]["rig"]["opened"] == [next(manifest("rig").parent.glob("*.html")).as_uri()]


@pytest.fixture(scope="module")
def bake(found, folder):
    assert found["cloth"] == "FINISHED"
    return Bake(next((folder / "cloth").glob("*.bake.json")))


def test_the_bake_is_the_simulation_in_metres(found, bake):
    (clip,) = bake.clips
    assert (clip["frame_count"], bake.manifest["lookup_uv"]) == (5, 2)
    assert clip["duration"] == pytest.approx(8 / 24)
    truths = [
        np.array(found["frames"][str(frame)])[:, [0, 2, 1]] * [0.5, 0.5, -0.5] for frame in range(8, 17, 2)
    ]
    assert np.abs(truths[-1] - truths[0])[:-24].max() > 0.2

    distances = np.linalg.norm(bake.rest[:, None] - truths[0], axis=2)
    assert distances.min(0).max() < 1e-5
    for frame, truth in enumerate(truths):
        assert np.abs(bake.positions(frame) - truth[distances.argmin(1)]).max() < 1e-3


def test_a_mirrored_object_faces_outwards_and_stays_flat(bake):
    cube = bake.rest[:, 0] < -1.5
    triangles = bake.rest[cube].reshape(12, 3, 3)
    faces = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert (np.sum(faces * (triangles.mean(1) - triangles.mean((0, 1))), axis=1) > 0).all()
    assert np.abs(bake.values("normal", 3)[cube] - np.repeat(faces, 3, axis=0)).max() < 0.01


def test_materials_and_their_images_come_along(bake):
    materials = {material["name"]: material for material in bake.gltf["materials"]}
    assert "baseColorTexture" in materials["Silk__1"]["pbrMetallicRoughness"]


def test_the_scene_is_left_as_it_was(found, folder):
    assert found["after"] == found["before"]
    assert not list((folder / "temp").iterdir())
    assert found["removed"]


def test_progress_shows_and_cancelling_writes_nothing(found, folder):
    assert found["cancelled"] == ["56%  Frame 10", "CANCELLED", None]
    assert not (folder / "cancelled").exists()


def test_the_budget_and_target_reach_the_baker(found, folder):
    assert found["budget"] == "FINISHED"
    manifest = json.loads(next((folder / "budget").glob("*.bake.json")).read_text())
    assert (manifest["target"], manifest["error_budget"]) == ("godot", 0.005)


def test_failures_say_why(found):
    assert found["refused"].strip() == "Error: the Cocos Creator kit cannot read UV set 2; use --uv 1"
    assert "preferences" in found["no_program"]


def test_the_panel_has_every_control(found):
    wanted = {"start", "end", "skip", "uv_set", "target", "error_budget", "meshkiln.bake", "meshkiln.help"}
    assert wanted <= set(found["controls"])
    assert {"collection", "source", "actions", "budget", "error_percent", "mode"} <= set(
        found["new_controls"]
    )
