"""Real characters of three packs, with shared clips and one byte budget."""

import json


def test_three_characters_share_a_megabyte(meshkiln, corpus, tmp_path):
    models = ["outfit/2_kaykit/Knight.glb", "clips/kenney/characterMedium.fbx"]
    models += ["fbx/characters/quaternius_female_casual.fbx"]
    moves = [str(corpus / "clips/kenney" / name) for name in ("run.fbx", "death.fbx", "crouchWalk.fbx")]
    defaults = {"clips-from": moves, "clip": "Root|*", "height": "1.8m", "target": "godot"}
    bakes = [{"model": str(corpus / model)} for model in models]
    (tmp_path / "meshkiln.json").write_text(
        json.dumps({"max-bytes": "1M", "defaults": defaults, "bakes": bakes})
    )

    report = meshkiln.json("build", "-o", "out")
    used = sum(
        json.loads((tmp_path / bake["manifest"]).read_text())["texture_bytes"] for bake in report["bakes"]
    )
    print(used, "bytes;", [f"{bake['max_error'] / bake['model_size']:.3%}" for bake in report["bakes"]])
    assert 0.6 * 2**20 <= used <= 2**20
    for bake in report["bakes"]:
        meshkiln("verify", bake["manifest"])

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}

    before = stamps()
    meshkiln("build", "-o", "out")
    assert stamps() == before
