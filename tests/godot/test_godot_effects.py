"""Effects, drawn in Godot by the kit and from the CPU decoder's corners."""

import functools
import json
import subprocess

import effect_files
import numpy as np
import pytest
from bakes import sliding_triangle
from godot_project import RENDERERS, Project

TURN = 0.4  # of the character, about Y
TIMES = [0.2, 0.45, 0.75, 0.9]
MADE = {
    "mixed": (effect_files.PARTS, []),
    "bones": (effect_files.PARTS, ["--mode", "bone"]),
    "copies": (["sparks", "lamp"], ["--sprite-mesh", "shard.gltf"]),
}
# With shares of the clip.
REAL = {"fluid_splash": [0.31, 0.7], "sparks": [0.31, 0.7], "wall_flattened": [0.31, 0.7]}
# Each bake has shaders of its own, which are slow to compile for Forward+.
ONLY_IN_COMPATIBILITY = ["bones", "copies"]


def is_drawn(name, renderer):
    return renderer == "gl_compatibility" or name not in ONLY_IN_COMPATIBILITY


def face_the_camera(corners, back):
    """The decoder's cards face +Z."""
    right = np.cross([0, 1, 0], back)
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(back, right), back])
    cards = corners.reshape(-1, 6, 12)
    middles = (cards[..., :3].min(1, keepdims=True) + cards[..., :3].max(1, keepdims=True)) / 2
    cards[..., :3] = middles + (cards[..., :3] - middles) @ axes
    cards[..., 3:6] = cards[..., 3:6] @ axes


def plan_shots(project, build, name, path, shares):
    manifest = json.loads(path.read_text())
    clip, sprite = manifest["clips"][0], manifest.get("effects", {}).get("sprite", {})
    low, high = (np.array(clip["bounds"][end]) for end in ("min", "max"))
    back = np.array([0.3, 0.4, 1]) / np.linalg.norm([0.3, 0.4, 1])
    turn = np.array([[np.cos(TURN), 0, np.sin(TURN)], [0, 1, 0], [-np.sin(TURN), 0, np.cos(TURN)]])
    target = turn @ (low + high) / 2
    shots = []
    for number, share in enumerate(shares):
        time, file = share * clip["duration"], project.out / f"{name}{number}.corners"
        printed = subprocess.check_output([build / "tests/decode_corners", path, str(time)])
        corners = np.array(printed.split(), "f4").reshape(-1, 12)
        if sprite.get("cards"):
            face_the_camera(corners[-6 * sprite["slots"] :], back @ turn)
        corners.tofile(file)
        shots.append({"name": f"{name}{number}", "time": time, "corners": str(file)})
    eye = target + 1.1 * np.linalg.norm(high - low) * back
    return {"name": name, "turn": TURN, "eye": eye.tolist(), "target": target.tolist(), "shots": shots}


@pytest.fixture(scope="module")
def project(tmp_path_factory, build, corpus):
    project, plans = Project(tmp_path_factory.mktemp("effects"), build, ["studio.gd", "effects.gd"]), []
    shard = sliding_triangle(project.out / "shard.gltf")
    for name, (parts, flags) in MADE.items():
        model = effect_files.save(
            project.out / f"{name}.abc", *(effect_files.PARTS[part]() for part in parts)
        )
        manifest = project.bake(name, model, *(shard if flag == shard.name else flag for flag in flags))
        plans.append(plan_shots(project, build, name, manifest, TIMES))
    for name, shares in REAL.items() if corpus.exists() else []:
        manifest = project.bake(name, corpus / f"abc/made/{name}.abc")
        plans.append(plan_shots(project, build, name, manifest, shares))
    for renderer in RENDERERS:
        chosen = [plan for plan in plans if is_drawn(plan["name"], renderer)]
        (project.out / f"{renderer}.json").write_text(json.dumps(chosen))
    project.import_files()
    return project


@pytest.fixture(scope="module")
def draw(project):
    return functools.cache(lambda renderer: project.play("effects.gd", renderer))


CASES = [(renderer, name) for renderer in RENDERERS for name in [*MADE, *REAL] if is_drawn(name, renderer)]


@pytest.mark.parametrize(("renderer", "name"), CASES)
def test_an_effect_looks_as_the_decoder_has_it(draw, corpus, renderer, name):
    if name in REAL and not corpus.exists():
        pytest.skip("there is no corpus")
    drawn = draw(renderer)
    for number in range(len(REAL.get(name, TIMES))):
        drawn.assert_alike(f"{name}{number}", f"{name}{number}_decoded")
    assert drawn.differing(f"{name}0", f"{name}1") > 100
