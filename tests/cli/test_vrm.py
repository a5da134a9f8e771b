"""VRM animations, and folders of clips in several formats."""

import json
import struct

import numpy as np
from rigs import STRIDE, humanoid, matrix, read_document

NAMES = {"hips": "hips", "chest": "chest", "head": "head", "upperL": "leftUpperArm"}


def save_with(model, path, extension, human_bones):
    data, document = model.save(path).read_bytes(), read_document(path)
    document["extensionsUsed"] = [extension]
    document["extensions"] = {extension: {"humanoid": {"humanBones": human_bones}}}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    binary = data[20 + struct.unpack_from("<I", data, 12)[0] :]
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def by_name(model):
    return {name: {"node": list(model.bones).index(role)} for role, name in NAMES.items()}


def test_an_animation_turns_humanoid_bones_and_moves_only_the_hips(meshkiln, tmp_path):
    allowed = {role: STRIDE[role] for role in NAMES}
    keyed = STRIDE | {"head": matrix((0, 0.3, 0)) @ STRIDE["head"]}
    model = humanoid().animated("Go", {}, keyed)
    save_with(model, tmp_path / "go.vrma", "VRMC_vrm_animation", by_name(model))
    report = meshkiln.json("info", "go.vrma", "--transforms", "--clip", "Go", "--time", 1)
    worlds = {node["name"]: np.reshape(node["world"], (4, 4)).T for node in report["nodes"]}
    for role, world in model.worlds(allowed).items():
        np.testing.assert_allclose(worlds[model.bones[role].name], world, atol=1e-5)
    assert [warning["code"] for warning in report["warnings"]] == ["animation-dropped"]


def test_broken_entries_of_a_humanoid_map_cost_a_warning(meshkiln, tmp_path):
    entries = [("hips", 0), ("jaw", -1), ("spine", 0), ("neck", 999), ("tail", 2), ("lefthips", 3)]
    listed = [{"bone": bone, "node": node} for bone, node in entries]
    save_with(humanoid().marked(), tmp_path / "a.vrm", "VRM", listed)
    assert "4 entries of the VRM humanoid map" in meshkiln("info", "a.vrm").stderr


def test_a_folder_gives_each_clip_or_says_why_not(meshkiln, tmp_path):
    humanoid().marked().save(tmp_path / "body.glb")
    (tmp_path / "moves").mkdir()
    model = humanoid().animated("Go", {}, STRIDE)
    save_with(model, tmp_path / "moves/go.VRMA", "VRMC_vrm_animation", by_name(model))
    for name in ("run.dae", "jump.blend", "notes.txt", "._run.dae"):
        (tmp_path / "moves" / name).write_text("?")
    report = meshkiln.json("info", "body.glb", "--clips-from", "moves")
    assert [clip["name"] for clip in report["clips"]] == ["Go"]
    skipped = [warning["file"] for warning in report["warnings"] if "skipped" in warning["message"]]
    assert skipped == ["moves/jump.blend", "moves/run.dae"]
