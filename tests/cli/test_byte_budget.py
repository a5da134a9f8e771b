import json
import re

import pytest
from bakes import Model
from bone_bakes import cloth, tentacle

QUICK = "--name", "it", "--no-preview", "-o", "out"


def bake(meshkiln, *words):
    """Its bytes and its error."""
    meshkiln("bake", *words, *QUICK)
    manifest = json.loads((meshkiln.folder / "out/it.bake.json").read_text())
    return manifest["texture_bytes"], max(clip["max_error"] for clip in manifest["clips"])


@pytest.mark.parametrize("flags", [(), ("--mode", "vertex"), ("--target", "unity"), ("--fps", 120)])
def test_it_is_as_exact_as_an_error_budget_of_that_size(meshkiln, tmp_path, flags):
    model = tentacle(tmp_path / "m.gltf", vertices=100)
    for budget in "8mm", "3mm":
        size, error = bake(meshkiln, model, "--max-error", budget, *flags)
        fitted_size, fitted_error = bake(meshkiln, model, "--max-bytes", size, *flags)
        assert fitted_size <= size
        assert fitted_error <= 1.2 * error
        meshkiln("verify", "out/it.bake.json")


def test_more_bytes_buy_less_error(meshkiln, tmp_path):
    model = cloth(tmp_path, side=10, frames=30)
    small, large = (bake(meshkiln, *model, "--max-bytes", size) for size in ("12K", "36K"))
    assert 0.8 * 12288 <= small[0] <= 12288 < large[0] <= 3 * 12288
    assert large[1] < small[1] / 2


def test_bytes_that_buy_nothing_are_not_spent(meshkiln, tmp_path):
    model = Model()
    model.slide(model.mesh(), "Glide")
    size, error = bake(meshkiln, model.save(tmp_path / "m.gltf"), "--max-bytes", "1G")
    assert size < 1000
    assert error < 1e-5


def test_too_few_bytes_are_refused_with_the_fewest_that_do(meshkiln, tmp_path):
    model = tentacle(tmp_path / "m.gltf")
    refusal = meshkiln("bake", model, "--max-bytes", 10, *QUICK, status=1).stderr
    assert not (tmp_path / "out").exists()
    fewest = int(re.search(r"the smallest takes (\d+)", refusal)[1])
    assert "raise --max-bytes" in meshkiln("bake", model, "--max-bytes", fewest, *QUICK).stderr
    meshkiln("bake", model, "--max-bytes", fewest - 1, *QUICK, status=1)


def test_both_budgets_hold_or_the_bake_is_refused(meshkiln, tmp_path):
    words = tentacle(tmp_path / "m.gltf"), "--max-error", "2mm"
    size, error = bake(meshkiln, *words)
    assert bake(meshkiln, *words, "--max-bytes", "1M") == (size, error)
    assert f"takes {size} bytes" in meshkiln("bake", *words, "--max-bytes", size - 1, *QUICK, status=1).stderr
