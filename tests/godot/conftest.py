import shutil

import godot_models
import pytest
from godot_project import Project

# By default Godot drops keys that it thinks do not show.
EXACT_KEYS = """[remap]
importer="scene"
importer_version=1
[params]
_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""


@pytest.fixture(scope="session")
def project(tmp_path_factory, build, demo, corpus):
    """Imported, with each source model in res://sources for Godot to play by itself."""
    project = Project(tmp_path_factory.mktemp("project"), build)
    sources = project.folder / "sources"
    sources.mkdir()
    walker = godot_models.walker(sources / "walker.gltf")
    flags = ["--socket", "Hand", "--root-motion", "--tint", "Team", "--lods", 1, "--precision", "float"]
    project.bake("walker", walker, *flags)
    project.bake("swatches", godot_models.swatches(sources / "swatches.gltf"), "--tangents", "--uv", 3)
    character = shutil.copy(demo / "character.glb", sources)
    (sources / "character.glb.import").write_text(EXACT_KEYS)
    project.bake("character", character, "--mode", "bone", "--precision", "split16")
    if corpus.exists():
        project.bake("materials", shutil.copy(corpus / "bench/materials.glb", sources), "--tangents")
    project.bake("outfits", *godot_models.outfits(project.out))
    project.import_files()
    return project
