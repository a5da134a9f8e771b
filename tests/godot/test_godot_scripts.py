"""The kit's scripts, in Godot with no renderer, at 60 frames a second."""

import json

import pytest
from godot_project import run
from playback_cases import DRIVERS, check_player
from pytest import approx

WAVE, REACH, JUMP, WALK = "Wave", "Reach", "Jump, cut: 1", "Walk"
RELEASED = {
    "last_place": [5, 0, 5],
    "variants": [0, -1],
    "walked": [5, 0, 1.5, 0.5],
    "fading": [0.5, 0.375, 0.875, 33, 34, 0.25],
    "hand": [6.625, 0.6875, 1.775],
    "finished": True,
    "swapped": [0, 0.1, 0],
    "advanced": [0.2, 0.3],
    "paused": 0.3,
    "army": [4, 0.3],
}


@pytest.fixture(scope="module")
def notes(project):
    return project.play("nodes.gd").notes


def test_playback_cases(project, tmp_path):
    check_player(tmp_path, *project.headless, "--script", DRIVERS / "godot.gd", "--")


def test_a_script_for_the_first_release_does_as_it_did(project):
    """RELEASED are the notes that it leaves with that release's kit."""
    did = project.play("released_game.gd").notes
    assert did.pop("clips") == [WAVE, REACH, JUMP, WALK]
    assert did == {key: approx(value, abs=1e-4) for key, value in RELEASED.items()}


def test_count_and_names_work_before_and_after_ready(notes):
    assert (notes["variant_before_ready"], notes["start_variant"]) == (1, 1)
    assert notes["more"] == [WAVE, WALK, REACH, JUMP]
    assert notes["fewer"] == [JUMP, WALK, JUMP]


def test_each_end_is_heard_once_in_its_frame(notes):
    """A second at speed 1.9 is 31.6 frames, of which the first is number 0."""
    expected = [["again", 31], ["again", 63], ["backwards", 31], ["plain", 31], ["slowed", 50]]
    assert sorted(notes["ends"]) == [[name, approx(frame, abs=name == "slowed")] for name, frame in expected]
    assert notes["freed_at_its_end"]


def test_root_motion_moves_a_characters_node(notes):
    assert notes["character"] == approx([1.5, 0, 0, 0, 1], abs=1e-4)


def test_a_character_can_be_copied_and_taken_out_of_the_tree(notes):
    assert notes["twin"] == approx([1, 0, 0.2], abs=1e-4)


def test_sockets_do_not_trail_the_hand(notes):
    assert notes["hands"] == [approx([0, 1, 0], abs=1e-4)] * 2
    assert notes["other_hand"] == approx(7)


def test_only_a_change_writes_a_record(notes):
    assert notes["records_stay"] and notes["records_follow"]


def test_cells_suit_a_sparse_crowd_and_a_dense_one(notes):
    (sparse, dense, heap), drawn = zip(*notes["cells"], strict=True)
    assert 6 < sparse < 55 and 6 < dense < 55 and heap == 1
    assert drawn == (900, 900, 900)


def test_nodes_share_their_mesh(notes):
    assert len(set(notes["meshes"])) == 1


def test_it_plays_in_the_editor_and_saves_nothing_of_its_own(project):
    printed = run(*project.headless, "--editor", "res://editor.tscn", "--", "--report").stdout
    notes = json.loads(printed.partition("notes ")[2].splitlines()[0])
    assert notes["plays"] and notes["drawn"] == 5 and notes["position"] == 0 and notes["socket"] > 1
    assert notes["Crowd.start_variant"] == "red,green"
    assert notes["Character.start_clip"] == "Wave,Reach,Jump  cut  1,Walk"
    assert notes["Socket.socket"] == "Hand"
    saved = (project.out / "saved.tscn").read_text()
    assert "count = 5" in saved and len(saved) < 2000 and "transform" not in saved
