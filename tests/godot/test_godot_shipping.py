"""Baking again into a project, and exporting it."""

import json
import re

import godot_models
import pytest
from godot_project import Results, on_screen, run


def uids(folder):
    found = {path.name: re.findall(r"uid://\w+", path.read_text()) for path in folder.glob("*.import")}
    return found | {path.name: path.read_text() for path in folder.glob("*.uid")}


@pytest.fixture(scope="module")
def packs(project):
    """The outfits are baked again first, from a folder with a telling name, and the export imports them."""
    before = uids(project.folder / "outfits")
    private = project.out / "a private folder"
    private.mkdir()
    project.bake("outfits", *godot_models.outfits(private), "--fps", 10)
    for preset in ("Scenes", "All"):
        run(*project.headless, "--export-pack", preset, project.out / f"{preset}.pck")
    return before


def test_baking_again_keeps_every_uid(project, packs):
    assert len([found for found in packs.values() if found]) > 15
    assert uids(project.folder / "outfits") == packs
    assert (
        json.loads((project.folder / "outfits/outfits.godot.json").read_text())["clips"][0]["frame_count"]
        == 11
    )


@pytest.mark.parametrize("preset", ["Scenes", "All"])
def test_no_path_of_this_machine_is_shipped(project, packs, preset):
    assert b"a private folder" in (project.folder / "outfits/outfits.bake.json").read_bytes()
    pack = (project.out / f"{preset}.pck").read_bytes()
    assert b"outfits.godot.json" in pack and b"a private folder" not in pack


def test_a_game_of_selected_scenes_looks_as_it_did_in_the_project(project, packs):
    out = project.out / "game"
    out.mkdir()
    exported = on_screen(
        project.godot.with_name("play"), project.out / "Scenes.pck", renderer="gl_compatibility"
    )
    run(*exported, "--", out / "exported.png")
    run(
        *on_screen(project.godot, renderer="gl_compatibility"),
        "--path",
        project.folder,
        "--",
        out / "project.png",
    )
    pictures = Results(out)
    assert pictures.differing("exported", "project", by=0) == 0
    red, green, blue = pictures.picture("exported").transpose(2, 0, 1)
    assert min((red > green + 100).sum(), (green > red + 100).sum(), (blue > 150).sum()) > 500
