"""A Godot project in a scratch folder. Godot starts slowly, so a test module starts it only a few times."""

import json
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
RENDERERS = ["gl_compatibility", "forward_plus"]
SETTINGS = """config_version=5
[application]
config/name="meshkiln"
[display]
window/size/viewport_width=256
window/size/viewport_height=256
[rendering]
lights_and_shadows/directional_shadow/size=1024
lights_and_shadows/positional_shadow/atlas_size=512
"""


def run(*command):
    """Godot reports a fault in a script or a shader, but exits with 0."""
    done = subprocess.run(["timeout", "600", *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout[-1000:] + done.stderr[:6000]
    return done


class Project:
    def __init__(self, folder, build, scripts=None):
        """`scripts` are the files to take from tests/godot/scripts, by default all."""
        self.folder, self.meshkiln = folder, build / "meshkiln"
        self.godot = Path(subprocess.check_output(ROOT / "scripts/unpack-godot", text=True).strip())
        self.headless = [self.godot, "--headless", "--path", folder]
        self.out = folder / "out"
        self.out.mkdir()
        (self.out / ".gdignore").touch()
        main = '[application]\nrun/main_scene="res://game.tscn"\n' if scripts is None else ""
        (folder / "project.godot").write_text(SETTINGS + main)
        for path in (ROOT / "tests/godot/scripts").iterdir():
            if scripts is None or path.name in scripts:
                shutil.copy(path, folder)

    def bake(self, name, model, *flags):
        """Into res://NAME/. Returns the manifest's path."""
        words = ["-o", self.folder / name, "--name", name, "--target", "godot", "--no-preview"]
        run(self.meshkiln, "bake", model, *words, *flags)
        return self.folder / name / f"{name}.bake.json"

    def import_files(self):
        run(*self.headless, "--import")

    def play(self, script, renderer=None):
        """Runs a script that extends studio.gd; with no renderer, headless."""
        out = self.out / (renderer or "headless")
        out.mkdir(exist_ok=True)
        start = (
            [*on_screen(self.godot, renderer=renderer), "--path", self.folder] if renderer else self.headless
        )
        run(*start, "--fixed-fps", "60", "--script", script, "--", out)
        return Results(out)


def on_screen(*program, renderer):
    return ["xvfb-run", "-a", *program, "--audio-driver", "Dummy", "--rendering-method", renderer]


class Results:
    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def notes(self):
        return json.loads((self.folder / "notes.json").read_text())

    def picture(self, name):
        return np.array(Image.open(self.folder / f"{name}.png").convert("RGB")).astype(int)

    def differing(self, name, other, by=12):
        """How many pixels."""
        return int((abs(self.picture(name) - self.picture(other)).max(axis=2) > by).sum())

    def assert_alike(self, name, other, share=0.02, empty="empty"):
        """Within a share of the pixels that `other` covers, which must be some."""
        covered, wrong = self.differing(other, empty), self.differing(name, other)
        assert covered > 100, f"{other} shows next to nothing"
        assert wrong <= share * covered, f"{wrong} of {covered} pixels differ in {self.folder / name}.png"
