"""What the preview page holds, read back without a browser."""

import base64
import json
import re

import numpy as np
import pytest
from bakes import Bake, Model, contents, sliding_triangle, strip


class Page:
    def __init__(self, path):
        found = re.findall(r'^<script type="text/base64">([^<]*)</script>$', path.read_text(), re.MULTILINE)
        self.blocks = [base64.b64decode(block, validate=True) for block in found]
        self.contents = json.loads(self.blocks[-1])
        self.manifest = json.loads(self.blocks[self.contents["manifest"]])
        self.files = {name: self.blocks[index] for name, index in self.contents["files"].items()}


def long_ribbon(path, seconds):
    model = Model()
    node = model.mesh(*strip(4000))
    turn = (node, "rotation", (0, seconds), [(0, 0, 0, 1), (0, 0.8, 0, 0.6)])
    model.clip("Turn", turn)
    return model.slide(node).save(path)


def test_the_page_holds_the_written_files_and_no_source_path(meshkiln, tmp_path):
    meshkiln("bake", sliding_triangle(tmp_path / "secret.glb"), "-o", "out", "--name", "a")
    page, written = Page(tmp_path / "out/a.html"), contents(tmp_path / "out")
    assert page.files == {name: written[name] for name in ("a.glb", "a.position.exr", "a.normal.png")}
    assert page.manifest["clips"] == json.loads(written["a.bake.json"])["clips"]
    assert not any(b"secret" in block for block in page.blocks)


@pytest.mark.parametrize("precision", ["half", "split16"])
def test_a_large_bake_is_thinned_to_written_frames(meshkiln, tmp_path, precision):
    flags = ["--frames", 450, "--max-size", 512, "--precision", precision, "--no-measure"]
    meshkiln("bake", long_ribbon(tmp_path / "a.glb", 1), "-o", "out", *flags)
    page, whole = Page(tmp_path / "out/a.html"), Bake(tmp_path / "out/a.bake.json")
    for name, data in page.files.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "thin.json").write_bytes(page.blocks[page.contents["thinned_manifest"]])
    thin = Bake(tmp_path / "thin.json")

    assert page.contents["stride"] == 2
    assert len(thin.manifest["textures"]["position"]["pages"]) > 1
    for clip in (0, 1):
        assert thin.clips[clip]["frame_count"] == 226
        for kept, frame in ((0, 0), (1, 2), (77, 154), (224, 448), (225, 449)):
            for texture in ("position", "normal"):
                assert np.array_equal(thin.values(texture, kept, clip), whole.values(texture, frame, clip))


def test_view_writes_only_the_page(meshkiln, tmp_path):
    model = sliding_triangle(tmp_path / "a.glb")
    assert meshkiln.json("view", model, "-o", "new/A.HTML")["output"] == "new/A.HTML"
    assert list(contents(tmp_path / "new")) == ["A.HTML"]
    assert Page(tmp_path / "new/A.HTML").manifest["mode"] == "vertex"


def test_view_bakes_bones_rather_than_thin(meshkiln, tmp_path):
    meshkiln("view", long_ribbon(tmp_path / "a.glb", 40), "-o", "a.html", "--no-measure")
    page = Page(tmp_path / "a.html")
    assert (page.manifest["mode"], page.contents["stride"]) == ("bone", 1)


@pytest.mark.parametrize(
    "words, reason",
    [
        (["-o", "a.glb"], "must end in .html"),
        (["-o", "a.html", "--no-preview"], "view has no flag '--no-preview'"),
        (["-o", "a.html", "--layout", "epic"], "view has no flag '--layout'"),
        (["-o", "a.html", "--each"], "view has no flag '--each'"),
    ],
)
def test_view_refuses_what_makes_no_page(meshkiln, tmp_path, words, reason):
    model = sliding_triangle(tmp_path / "a.glb")
    before = contents(tmp_path)
    assert reason in meshkiln("view", model, *words, status=2).stderr
    assert contents(tmp_path) == before


def test_the_help_of_view_lists_the_flags_of_bake_that_it_takes(meshkiln):
    bake, view = (
        set(re.findall(r"^  (--[\w-]+)", meshkiln(name, "--help").stdout, re.M)) for name in ("bake", "view")
    )
    assert bake ^ view == {"--layout", "--no-preview", "--each", "--depfile", "--write-project"}
