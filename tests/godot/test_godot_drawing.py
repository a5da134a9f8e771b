"""The kit as Godot draws it. scripts/drawing.gd takes the pictures."""

import numpy as np
import pytest
from godot_project import RENDERERS

DAY = 86400


@pytest.fixture(scope="module", params=RENDERERS)
def renderer(request):
    return request.param


@pytest.fixture(scope="module")
def drawn(project, renderer):
    return project.play("drawing.gd", renderer)


def color_at(drawn, picture, pixel):
    return drawn.picture(picture)[pixel[1], pixel[0]].tolist()


@pytest.mark.parametrize(
    ("model", "clip"), [("character", "Walk"), ("character", "Wave"), ("swatches", "Turn")]
)
def test_it_looks_like_godots_own_playback(drawn, model, clip):
    drawn.assert_alike(clip, f"{clip}_godot", 0.01, f"{model}_empty")


def test_a_strangers_materials_look_like_godots_own(drawn, corpus, renderer):
    if not corpus.exists() or renderer == "forward_plus":
        pytest.skip("it needs the corpus, and its shaders are slow to compile for Forward+")
    drawn.assert_alike("Spin", "Spin_godot", 0.01, "materials_empty")


@pytest.mark.parametrize("moment", ["soon", "days", "backwards", "fading", "ended"])
def test_the_shader_keeps_the_scripts_time(drawn, moment):
    drawn.assert_alike(moment, f"{moment}_sent", 0.001)
    assert drawn.differing(moment, "still") > 100


def test_time_is_exact_after_days(drawn):
    duration = float(np.float32(0.7))
    assert drawn.notes["days"] == pytest.approx((0.1 + 1.3 * (100 * DAY + 0.323)) % duration, abs=1e-6)


def test_a_jump_falls_between_two_frames(drawn):
    drawn.assert_alike("jump_0.515", "jump_0.1", 0)
    drawn.assert_alike("jump_0.525", "jump_0.9", 0)
    assert drawn.differing("jump_0.1", "jump_0.9") > 100


def test_a_tint_colours_the_named_materials(drawn):
    drawn.assert_alike("tinted", "painted", 0)
    body, hand = drawn.notes["body"], drawn.notes["hand"]
    assert color_at(drawn, "tinted", body) == color_at(drawn, "still", body)
    assert color_at(drawn, "tinted", hand)[2] < color_at(drawn, "still", hand)[2] - 100


def test_opacity_thins_a_character_out(drawn):
    x, y = drawn.notes["body"]
    half, whole = (drawn.picture(name)[y - 12 : y + 12, x - 12 : x + 12] for name in ("opacity_0.5", "still"))
    assert (half == whole).all(axis=2).mean() == pytest.approx(0.5, abs=0.1)
    assert drawn.differing("opacity_0.0", "empty") == 0


def test_a_material_of_ones_own_plays_with_custom_data(drawn):
    body, hand = drawn.notes["body"], drawn.notes["hand"]
    assert color_at(drawn, "own", hand) == pytest.approx([255, 0, 255], abs=1)
    assert color_at(drawn, "own", body) == color_at(drawn, "still", body)
    assert color_at(drawn, "override", body) == color_at(drawn, "override", hand)
    assert color_at(drawn, "override", body) == pytest.approx([0, 255, 0], abs=1)


def test_a_copy_of_the_released_shader_still_plays(drawn):
    drawn.assert_alike("released_shader", "still", 0.01)


def test_shadows_layers_and_ranges(drawn):
    assert 100 < drawn.differing("cast_shadow", "empty") < drawn.differing("still", "empty") - 100
    for hidden in ("layers", "visibility_range_begin", "visibility_range_end"):
        assert drawn.differing(hidden, "empty") == 0, hidden
    drawn.assert_alike("in_range", "still", 0)


def test_characters_out_of_view_are_not_drawn_but_their_shadows_are(drawn):
    notes = drawn.notes
    assert notes["triangles_with_many_behind"] == notes["triangles_of_one"] > notes["triangles_from_outside"]
    assert drawn.differing("shadow_from_outside", "empty") > 100


def test_levels_of_detail_follow_the_member_and_the_camera(drawn):
    near, far, approached = drawn.notes["levels"]
    assert near == approached > 1.5 * far > 100


def test_the_last_of_many_members_and_nodes_plays(drawn):
    drawn.assert_alike("last_of_many", "still", 0)


def test_outfits_keep_their_own_textures(drawn):
    red, green = (color_at(drawn, "outfits", pixel) for pixel in drawn.notes["outfits"])
    assert red[0] > red[1] + 100 and green[1] > green[0] + 100


def test_a_lamps_shadow_moves(drawn):
    drawn.assert_alike("lamp", "lamp_afresh", 0.001)
    assert drawn.differing("lamp", "lamp_before") > 500


def test_physics_interpolation_is_a_nodes(drawn):
    drawn.assert_alike("sliding", "sliding_godot", 0.01)
    assert drawn.differing("sliding", "still") > 500


def test_motion_vectors_are_godots_own(drawn, renderer):
    if renderer != "forward_plus":
        pytest.skip("only Forward+ has them")
    assert np.linalg.norm(drawn.notes["motion_godot"]) > 1
    for asked_by in ("motion_kit", "motion_taa"):
        assert drawn.notes[asked_by] == pytest.approx(drawn.notes["motion_godot"], abs=0.05)
    assert drawn.notes["motion_paused"] == pytest.approx([0, 0], abs=0.01)
