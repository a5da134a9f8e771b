"""Bakes of changing topology, particles, colour and visibility."""

import json
import subprocess

import abc_files as abc
import numpy as np
import OpenImageIO
import pytest
from bakes import Model, sliding_triangle
from effect_bakes import EffectsTable
from effect_files import PARTS, RATE, save, spark_at, sparks_alive
from glb import Glb
from numpy.testing import assert_allclose


@pytest.fixture
def bake(meshkiln, tmp_path):
    """Bakes parts of the test effect, or other objects, and returns the manifest's path or the refusal."""

    def run(parts, *flags, status=0):
        objects = [PARTS[name]() for name in parts.split()] if isinstance(parts, str) else parts
        save(tmp_path / "e.abc", *objects)
        done = meshkiln("bake", "e.abc", "-o", "out", "--no-preview", *flags, status=status)
        if status:
            return done.stderr
        meshkiln("verify", "out/e.bake.json")
        return tmp_path / "out" / "e.bake.json"

    return run


@pytest.fixture
def pose(meshkiln, tmp_path):
    """A row of position and colour for each corner and particle that shows, in a fixed order."""

    def run(model, time):
        meshkiln("pose", model, "--clip", "#0", "--time", time, "-o", "pose.glb")
        glb, rows = Glb(tmp_path / "pose.glb"), [np.zeros((0, 7))]
        for primitive in glb.primitives:
            attributes = {name: glb.accessor(index) for name, index in primitive["attributes"].items()}
            points = attributes["POSITION"]
            both = np.c_[points, attributes.get("COLOR_0", np.ones((len(points), 4)))]
            rows.append(both[glb.accessor(primitive["indices"])[:, 0]] if "indices" in primitive else both)
        rows = np.concatenate(rows)
        return rows[np.argsort(rows[:, :3] @ (1, 7.77, 31.3), kind="stable")]

    return run


def read(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize(
    ("parts", "mode", "words"),
    [
        ("splash", "remesh", ["remesh"]),
        ("sparks", "sprite", ["sprite"]),
        ("flag", "vertex", ["color"]),
        ("lamp", "vertex", ["visibility"]),
        ("splash sparks flag lamp", "remesh", ["remesh", "sprite", "color", "visibility"]),
    ],
)
def test_each_effect_finds_its_layout(bake, parts, mode, words):
    manifest = read(bake(parts))
    assert (manifest["mode"], manifest["requires"]) == (mode, words)
    assert not manifest["clips"][0]["loop"]


def test_a_plain_effect_gets_no_warning(meshkiln, tmp_path):
    save(tmp_path / "e.abc", *(part() for part in PARTS.values()))
    assert "warning" not in meshkiln("bake", "e.abc", "-o", "out").stderr


def test_an_obj_sequence_that_changes_and_empties(meshkiln, pose, tmp_path):
    points = "v 0 0 {0}\nv 1 0 {0}\nv 1 1 {0}\nv 0 1 {0}\n"
    for number, faces in enumerate(["", "f 1 2 3", "f 1 2 3 4", "", "f 2 3 4"]):
        (tmp_path / f"drop_{number}.obj").write_text(points.format(number) * bool(faces) + faces + "\n")
    meshkiln("bake", "drop_#.obj", "-o", "out")
    meshkiln("verify", "out/drop.bake.json")
    for frame, corners in enumerate([0, 3, 6, 0, 3]):
        heights = pose("out/drop.bake.json", frame / 30)[:, 2]
        assert_allclose(heights, [frame] * corners, atol=1e-4)


def test_an_error_budget_has_a_frame_for_each_sample_of_a_shutter(meshkiln, tmp_path):
    dust = abc.particles("Dust", [[(0, sample % 2, 0)] for sample in range(5)], [[1]])
    abc.save(tmp_path / "e.abc", dust, samplings=[(1, [0, 0.25])])
    assert meshkiln.json("bake", "e.abc", "-o", "out", "--max-error", "1mm")["clips"][0]["frame_count"] == 9


@pytest.mark.parametrize("mode", ["vertex", "bone", "remesh"])
def test_a_mixed_bake_poses_as_its_source(bake, pose, mode):
    manifest = bake("splash sparks flag lamp", "--mode", mode, "--precision", "float", "--max-size", 16)
    assert len(read(manifest)["textures"]["effects"]["pages"]) > 1
    assert ("bones" in read(manifest)["requires"]) == (mode == "bone")
    for frame in range(9):
        assert_allclose(pose(manifest, frame / RATE), pose("e.abc", frame / RATE), atol=1e-4)


def test_the_format_is_enough_to_decode_corners(bake, pose, meshkiln, tmp_path):
    table = EffectsTable(bake("splash", "--max-size", 16))
    assert table.runs == 2 and table.corners(0) == []
    for frame in range(1, 9):
        corners = table.corners(frame)
        rows = np.array([[*c["position"], *c["color"], c["uv"][2]] for c in corners])
        assert_allclose(
            rows[np.argsort(rows[:, :3] @ (1, 7.77, 31.3))], pose("e.abc", frame / RATE), atol=2e-3
        )
        for corner in corners:
            x, y, _ = corner["position"]
            assert_allclose(corner["uv"][:2], (x / 2 + 1, 1 - y / 2), atol=1e-4)
            assert_allclose(corner["motion"], (0, (frame < 8) / RATE, 0), atol=1e-6)
            assert corner["normal"][2] > 0.5


def test_velocities_move_a_surface_between_frames(bake, pose):
    manifest = bake("splash")
    moved = pose("e.abc", 2 / RATE) + (0, 0.25 / RATE, 0, 0, 0, 0, 0)
    assert_allclose(pose(manifest, 2.25 / RATE), moved, atol=2e-3)


def test_a_surface_follows_its_node_between_frames(bake, pose):
    slide = {"operations": [abc.TRANSLATE], "values": [(0, 0, frame) for frame in range(9)]}
    manifest = bake([abc.xform("Cart", PARTS["splash"](), **slide)])
    assert pose(manifest, 2.5 / RATE)[:, 2].max() == pytest.approx(
        pose("e.abc", 2.5 / RATE)[:, 2].max(), abs=3e-3
    )


def test_a_mirrored_surface_still_faces_its_normals(bake):
    mirror = {"operations": [abc.SCALE], "values": [(-1, 1, 1)]}
    corners = EffectsTable(bake([abc.xform("Mirror", PARTS["splash"](), **mirror)])).corners(4)
    a, b, c = (corner["position"] for corner in corners[:3])
    assert np.cross(b - a, c - a) @ corners[0]["normal"] > 0


def test_particles_keep_their_slots_and_slots_are_reused(bake):
    table = EffectsTable(bake("sparks"))
    assert table.effects["sprite"]["slots"] == 4  # three alive and one that has just died, of eight
    slots = {}
    for frame in range(9):
        alive = {slot: p for slot, p in enumerate(table.particles(frame)) if p["size"][2] > 0.5}
        assert len(alive) == len(sparks_alive(frame))
        for slot, particle in alive.items():
            number = round(particle["position"][2] / 0.1)
            position, width, color = spark_at(number, frame / RATE)
            assert slots.setdefault(number, slot) == slot
            assert_allclose([*particle["position"], particle["size"][0]], [*position, width], atol=1e-4)
            assert_allclose([*particle["color"], particle["size"][1]], color, atol=2e-3)


def test_no_particle_streaks_towards_another(bake, pose):
    manifest = bake("sparks")
    for frame in range(1, 8):
        # The oldest is about to die, and has no velocity to go on with.
        times = {n: (frame + 0.5 * (n in sparks_alive(frame + 1))) / RATE for n in sparks_alive(frame)}
        wanted = sorted(spark_at(number, time)[0][::-1] for number, time in times.items())
        shown = sorted(map(tuple, pose(manifest, (frame + 0.5) / RATE)[:, 2::-1]))
        assert_allclose(shown, wanted, atol=1e-4)


def test_particles_can_be_copies_of_a_mesh(bake, tmp_path):
    model = Model()
    model.mesh([(0, 0, 0), (4, 0, 0), (0, 2, 0)], material=model.add("materials", {"name": "Shard"}))
    model.save(tmp_path / "shard.gltf")
    manifest = read(bake("sparks", "--sprite-mesh", "shard.gltf", "--sprite-width", "5cm"))
    assert not manifest["effects"]["sprite"]["cards"]
    assert manifest["effects"]["sprite"]["size"]["bias"][0] == pytest.approx(0.05)
    assert "../shard.gltf" in [file["path"] for file in manifest["source"]["files"]]
    mesh = Glb(tmp_path / "out" / "e.glb")
    assert [material["name"] for material in mesh.json["materials"]] == ["Shard"]
    assert_allclose(mesh.attribute("POSITION"), [(0, 0, 0), (1, 0, 0), (0, 0.5, 0)] * 4)
    assert mesh.attribute("TEXCOORD_1")[:, 0].tolist() == [slot for slot in range(4) for _ in range(3)]


def test_particles_with_no_width_get_one_and_a_warning(meshkiln, tmp_path):
    save(tmp_path / "e.abc", abc.particles("Dust", [[(0, 0, 0)], [(0, 2, 0)]], [[1]]))
    assert "[width-guessed]" in meshkiln("bake", "e.abc", "-o", "out").stderr
    assert EffectsTable(tmp_path / "out" / "e.bake.json").particles(1)[0]["size"][0] == pytest.approx(0.02)
    meshkiln("verify", "out/e.bake.json")


@pytest.mark.parametrize("mode", ["vertex", "bone"])
def test_colour_and_visibility_of_ordinary_slots(bake, tmp_path, mode):
    table = EffectsTable(bake("flag lamp", "--mode", mode))
    flag, lamp = (part["slots"][0][0] for part in table.manifest["parts"])
    assert table.number("color", lamp) == table.number("visibility", flag) == 0
    for frame in range(9):
        assert_allclose(table.color(frame, flag), (1 - frame / 8, frame / 8, 0, 1 - frame / 16), atol=2e-3)
        assert table.shows(frame, lamp) == (not 3 <= frame <= 5)
    assert [m["alphaMode"] for m in Glb(tmp_path / "out" / "e.glb").json["materials"]] == ["BLEND"]


def test_a_mesh_hides_at_its_own_time_between_frames(bake, pose):
    manifest = bake("lamp", "--frames", 3)
    assert [len(pose(manifest, time)) for time in (0.37, 0.375, 0.745, 0.75)] == [6, 0, 0, 6]


def test_a_blink_between_frames_is_reported(bake, meshkiln):
    bake("lamp")
    assert "more than once between two frames" in meshkiln("bake", "e.abc", "-o", "out", "--frames", 2).stderr


def test_clips_with_a_gap_between_their_pages(bake, pose, meshkiln):
    manifest = bake("splash sparks flag lamp", "--range", "A=0:4", "--range", "B=3:8", "--max-size", 8)
    assert read(manifest)["clips"][1]["first_frame"] == 8
    table = EffectsTable(manifest)
    assert len(table.corners(8 + 2)) == 3 * 7 and table.corners(6) == []


def test_the_error_includes_samples_that_frames_skip(bake):
    heights = [0, 1, 0]
    dust = abc.particles("Dust", [[(0, height, 0)] for height in heights], [[1]])
    faces = [[(0, 1, 2)], [(0, 1, 2, 3)], [(0, 1, 2)]]
    sheet = abc.mesh("Sheet", [abc.SQUARE + (0, 0, height) for height in heights], faces)
    for thing in dust, sheet:
        assert read(bake([thing]))["clips"][0]["max_error"] < 1e-4
        assert read(bake([thing], "--frames", 2))["clips"][0]["max_error"] == pytest.approx(1, abs=1e-3)
        assert "give an --fps" in bake([thing], "--frames", 2, "--max-error", "1cm", status=1)


def test_an_error_budget_picks_the_fewest_texels(bake):
    for budget, texels in ("1cm", 1), ("0.1mm", 2), ("0.005mm", 3):
        manifest = read(bake("sparks", "--max-error", budget))
        assert manifest["effects"]["sprite"]["position"]["texels"] == texels
        assert manifest["clips"][0]["max_error"] <= manifest["error_budget"]


@pytest.mark.parametrize("parts", ["flag", "lamp", "sparks lamp"])
def test_an_error_budget_keeps_the_frames_that_effects_need(bake, parts):
    assert read(bake(parts, "--max-error", "1cm"))["clips"][0]["frame_count"] == 9


@pytest.mark.parametrize("parts", ["splash", "splash sparks flag lamp", "flag"])
def test_a_budget_of_bytes_counts_the_table(bake, parts):
    coarse = read(bake(parts, "--precision", "8bit"))
    manifest = read(bake(parts, "--max-bytes", 2 * coarse["texture_bytes"]))
    assert manifest["texture_bytes"] <= 2 * coarse["texture_bytes"]
    assert manifest["clips"][0]["max_error"] < coarse["clips"][0]["max_error"]
    assert "--max-bytes" in bake(parts, "--max-bytes", 100, status=1)


@pytest.mark.parametrize("others", [[], ["splash", "flag", "lamp"]])
def test_a_budget_of_bytes_drops_frames_last(bake, meshkiln, others):
    dust = abc.particles(
        "Dust", [[(i, frame**2, i * frame) for i in range(99)] for frame in range(9)], [range(99)]
    )
    objects = [dust, *(PARTS[name]() for name in others)]
    whole = read(bake(objects, "--precision", "8bit"))["texture_bytes"]
    manifest = read(bake(objects, "--max-bytes", int(0.7 * whole)))
    assert manifest["texture_bytes"] <= 0.7 * whole
    assert (manifest["clips"][0]["frame_count"], manifest["clips"][0]["duration"]) == (5, 1)
    assert manifest["clips"][0]["max_error"] >= 1
    assert "one frame in 2" in meshkiln("bake", "e.abc", "-o", "out", "--max-bytes", int(0.7 * whole)).stderr
    assert (
        "--max-bytes"
        in meshkiln(
            "bake", "e.abc", "-o", "out", "--max-bytes", int(0.7 * whole), "--fps", 8, status=1
        ).stderr
    )


def test_remesh_is_no_larger_than_vat_3(bake):
    """The worst case: every frame is about as busy as the busiest, and has every attribute."""
    side, frames = 24, 6
    grid = np.array([(x, y, 0) for y in range(side) for x in range(side)]) / side
    quads = [(i, i + side, i + side + 1, i + 1) for i in range(side * (side - 1)) if (i + 1) % side]
    points = [grid + np.outer(np.sin(5 * grid[:, 0] + frame), (0, 0, 0.1)) for frame in range(frames)]
    more = {".velocities": abc.Property(points, extent=3), "uv": abc.attribute([grid[:, :2]], 2, "vtx")}
    colors = {"Cd": abc.attribute([grid], 3, "vtx", "rgb")}
    sheet = abc.mesh("Sheet", points, [quads[frame:] for frame in range(frames)], colors, **more)
    # An 8-bit lookup texel a corner, and half-float texels of position, rotation and colour a point.
    vat_3 = frames * (6 * len(quads) * 4 + len(grid) * 3 * 8)
    manifest = read(bake([sheet]))
    assert all(field["texels"] for field in manifest["effects"]["remesh"].values() if isinstance(field, dict))
    assert manifest["texture_bytes"] <= vat_3


def test_the_bytes_do_not_depend_on_the_threads(bake):
    tables = [EffectsTable(bake("splash sparks flag lamp", "--threads", count)).texels for count in (1, 2, 5)]
    assert all(np.array_equal(tables[0], other) for other in tables)


@pytest.mark.parametrize(
    ("parts", "flags", "message"),
    [
        ("splash", ["--layout", "epic"], "--layout cannot hold changing topology ('Splash')"),
        ("sparks lamp", ["--layout", "openvat"], "--layout cannot hold particles ('Sparks')"),
        ("sparks lamp", ["--root-motion"], "--root-motion cannot hold particles"),
        ("flag", ["--mode", "sprite"], "no particles for --mode sprite"),
        ("flag", ["--sprite-width", "1cm"], "no particles for --sprite-width"),
        ("splash", ["--max-size", 1], "use --max-size"),
    ],
)
def test_refusals(bake, tmp_path, parts, flags, message):
    assert message in bake(parts, *flags, status=1)
    assert not (tmp_path / "out").exists()


def test_other_layouts_say_that_they_drop_colour_and_visibility(bake, meshkiln):
    assert read(bake("flag lamp", "--layout", "epic"))["requires"] == ["layout-epic"]
    said = meshkiln("bake", "e.abc", "-o", "out", "--layout", "epic").stderr
    assert "no animated colour" in said and "no visibility" in said


def test_a_bake_with_no_effects_has_no_table(meshkiln, tmp_path):
    meshkiln("bake", sliding_triangle(tmp_path / "m.gltf"), "-o", "out")
    assert "effects" not in (tmp_path / "out" / "m.bake.json").read_text().replace(str(tmp_path), "")


def test_the_demo_s_effect_loops(build, pose, tmp_path):
    subprocess.run([build / "demo" / "make_effect", tmp_path], check=True)
    manifest = tmp_path / "geyser.bake.json"
    assert read(manifest)["requires"] == ["remesh", "sprite", "color"]
    assert read(manifest)["clips"][0]["max_error"] < 1e-3
    first, middle, last = (pose(manifest, time) for time in (0, 1, 2.5))
    assert_allclose(last, first, atol=1e-5)
    assert len(middle) != len(first)


def overwrite(table, texel, rgb):
    table.texels[texel] = rgb
    pixels = table.texels.astype("u1").reshape(-1, table.effects["width"], 3)
    assert OpenImageIO.ImageBuf(pixels).write(str(table.pages[0]))


@pytest.mark.parametrize(
    ("index", "offset", "message"),
    [(0, 0, "a triangle"), (2, 0, "mm off"), (2, 2, "a colour"), (3, 0, "a colour"), (4, 0, "visibility")],
)
def test_verify_finds_a_wrong_texel(bake, meshkiln, index, offset, message):
    table = EffectsTable(bake("splash sparks flag lamp"))
    overwrite(table, table.list(2, index)[0] + offset, (0, 0, 1))
    done = meshkiln("verify", "out/e.bake.json", status=1)
    assert message in done.stdout + done.stderr


def test_verify_finds_a_wrong_low_byte_of_a_uv(bake, meshkiln):
    table = EffectsTable(bake("splash"))
    last = table.list(3, 0)[0] - 1  # of frame 2
    overwrite(table, last, table.texels[last] ^ (16, 0, 0))
    assert "UV" in meshkiln("verify", "out/e.bake.json", status=1).stderr


@pytest.mark.parametrize("texel", [0, 3, 3 + 8 + 4, 3 + 16 + 15, 3 + 16 + 17])
def test_a_damaged_table_is_refused(bake, meshkiln, texel):
    """A run's length, a colour number, a switch number, and a list's start and count."""
    overwrite(EffectsTable(bake("splash sparks flag lamp")), texel, (200, 0, 0))
    assert "bake it again" in meshkiln("info", "out/e.bake.json", status=1).stderr
