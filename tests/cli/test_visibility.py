"""Keyed visibility in glTF and FBX."""

import abc_files as abc
import pytest
from bakes import Model
from fbx_files import CONSTANT, File, key
from glb import Glb


def showing(meshkiln, model, clip=None, time=0):
    when = ["--clip", clip, "--time", time] if clip else []
    said = meshkiln("pose", model, *when, "-o", "pose.glb").stderr
    assert "hidden-meshes" not in said
    return {node["name"] for node in Glb(meshkiln.folder / "pose.glb").json.get("nodes", [])}


def test_gltf_hides_a_node_with_its_children(meshkiln, tmp_path):
    model = Model()
    parent, child, other = model.mesh(), model.mesh(), model.mesh()
    model.json["nodes"][parent] |= {
        "children": [child],
        "extensions": {"KHR_node_visibility": {"visible": False}},
    }
    model.slide(other, "Blink", times=(0, 2)).slide(other)
    blink = model.json["animations"][0]
    keys = {"input": model.accessor([0, 0.1, 2]), "output": model.accessor([1, 0, 1], 5121)}
    blink["samplers"].append({**keys, "interpolation": "STEP"})
    pointer = {"KHR_animation_pointer": {"pointer": "/nodes/0/extensions/KHR_node_visibility/visible"}}
    blink["channels"].append({"sampler": 1, "target": {"path": "pointer", "extensions": pointer}})
    path = model.save(tmp_path / "m.gltf")
    assert (
        showing(meshkiln, path, "Blink", 0.09)
        == showing(meshkiln, path, "Blink", 2)
        == {"Part0", "Part1", "Part2"}
    )
    assert showing(meshkiln, path, "Blink", 0.1) == {"Part2"}
    assert showing(meshkiln, path) == showing(meshkiln, path, "Slide") == {"Part2"}


def test_fbx_steps_fades_and_inherits(meshkiln, tmp_path):
    file = File()
    parent, layer = file.node("Parent"), file.take()[1]
    file.mesh(name="Child", parent=parent)
    file.mesh(name="Apart", parent=parent, **{"Visibility Inheritance": 0})
    keys = [key(0, 1, CONSTANT), key(0.25, 0), key(0.5, 0), key(1, 1)]
    file.animate(layer, parent, "Visibility", Visibility=keys)
    (tmp_path / "m.fbx").write_bytes(file.binary())
    assert (
        showing(meshkiln, "m.fbx", "#0", 0.2) == showing(meshkiln, "m.fbx", "#0", 0.6) == {"Child", "Apart"}
    )
    assert showing(meshkiln, "m.fbx", "#0", 0.25) == showing(meshkiln, "m.fbx", "#0", 0.5) == {"Apart"}


@pytest.mark.parametrize("extension", ["glb", "fbx"])
def test_convert_keeps_it(meshkiln, tmp_path, extension):
    """Alembic lets a child show under a hidden parent, which neither format does."""
    rebel = abc.xform("Rebel", abc.mesh("A")).visible(1, 1, 1, 0)
    parent = abc.xform("Parent", abc.mesh("B"), rebel).visible(0, 1, 0, 1)
    abc.save(tmp_path / "m.abc", parent, abc.mesh("Still"))
    assert "animation-dropped" not in meshkiln("convert", "m.abc", "-o", f"m.{extension}").stderr
    assert showing(meshkiln, f"m.{extension}") == {"Rebel", "Still"}
    for time, shown in enumerate([{"Rebel"}, {"Parent", "Rebel"}, {"Rebel"}, {"Parent"}]):
        assert showing(meshkiln, f"m.{extension}", "m", time) == shown | {"Still"}
