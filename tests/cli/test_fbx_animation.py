"""Reading FBX: takes, keys, layers and deformers. Expected values are worked out from each rule."""

import struct

import numpy as np
import pytest
from fbx_files import (
    AUTO,
    CLAMP,
    CONSTANT,
    CUBIC,
    NEXT,
    PROGRESSIVE,
    SECOND,
    TCB,
    TIME_INDEPENDENT,
    TRIANGLE,
    USER,
    File,
    Letter,
    assert_near,
    element,
    integers,
    key,
    pose,
    reals,
)

MOVE = "Lcl Translation"


def sliding(keys, version=7400):
    """A file whose triangle moves along X, and its curve."""
    file = File(version)
    return file, file.animate(file.take()[1], file.mesh()[0], MOVE, X=keys)


def x_at(meshkiln, file, time, **how):
    return pose(meshkiln, file, time, **how).positions[0, 0]


def halfway(start, end, out_slope, in_slope, span):
    return (start + end) / 2 + span * (out_slope - in_slope) / 8


@pytest.mark.parametrize(
    ("version", "form"), [(7100, "ascii"), (7400, "ascii"), (7400, "little"), (7500, "big")]
)
def test_kinds_of_segment(meshkiln, version, form):
    keys = [key(0, 0), key(1, 2, CONSTANT), key(2, 4, CONSTANT | NEXT), key(3, 6, CUBIC | USER, (8, -4, 0))]
    keys += [key(4, 8, CUBIC | USER, (2, 1, 0), weights=(0.8, 0.1)), key(5, 9)]
    # The weighted segment's Bezier is at its middle parameter then.
    weighted = 4 + (3 * 0.8 + 3 * 0.9 + 1) / 8, (8 + 3 * 9.6 + 3 * 8.9 + 9) / 8
    for time, x in [(0.5, 1), (1.9, 2), (2, 4), (2.1, 6), (3.5, halfway(6, 8, 8, -4, 1)), weighted, (7, 9)]:
        assert_near(x_at(meshkiln, sliding(keys, version)[0], time, form=form), x)


# The keys are (0, 0), (1, 4) and (4, 7): one-sided slopes of 4 and 1, and 1.75 between the neighbours.
@pytest.mark.parametrize(
    ("flags", "data", "slope"),
    [
        (AUTO | TIME_INDEPENDENT, (0, 0, 0), 1.75),
        (AUTO, (0, 0, 0), (1.75 + 0.75 * 4 + 0.25 * 1) / 2),
        (AUTO, (50, 0, 0), (2.5 + 1) / 2),
        (AUTO, (-100, 0, 0), 4),
        (AUTO | PROGRESSIVE, (-100, 0, 0), 3),
        (TCB, (0, 0, 0), 2.5),
        (TCB, (0.5, 0.5, -0.5), 0.25 * (0.5 * 1.5 * 4 + 1.5 * 0.5 * 1)),
    ],
)
def test_computed_tangents(meshkiln, flags, data, slope):
    file, _ = sliding([key(0, 0), key(1, 4, CUBIC | flags, data), key(4, 7, CUBIC | USER)])
    assert_near(x_at(meshkiln, file, 2.5), halfway(4, 7, slope, 0, 3))


@pytest.mark.parametrize(("flags", "slopes"), [(0, (2, 1)), (CLAMP, (2, 0)), (PROGRESSIVE, (0, 0))])
def test_clamped_and_end_tangents(meshkiln, flags, slopes):
    file, _ = sliding([key(time, value, CUBIC | AUTO | flags) for time, value in enumerate([0, 2, 2])])
    assert_near(x_at(meshkiln, file, 0.5), halfway(0, 2, *slopes, 1))


@pytest.mark.parametrize(
    ("letter", "count", "before", "after"),
    [
        ("C", -1, 1, 3),
        ("K", -1, -1.5, 7.5),
        ("R", -1, 2.5, 1.5),
        ("M", -1, 2.5, 2.5),
        ("A", -1, -1.5, 7.5),
        ("A", 1, -1, 5),
        ("R", 0, 1, 3),
    ],
)
def test_extrapolation(meshkiln, letter, count, before, after):
    file, curve = sliding([key(2, 1), key(3, 3)])
    for side in ("Pre", "Post"):
        curve.add(f"{side}-Extrapolation").fill(Type=Letter(letter), Repetition=count)
    assert_near([x_at(meshkiln, file, 0.75), x_at(meshkiln, file, 5.25, form="ascii")], [before, after])


@pytest.mark.parametrize("form", ["ascii", "little", "big"])
def test_version_6100_takes(meshkiln, form):
    listed = "0 0 L  1 2 C s  2 4 C n  3 6 U s 8 -4 n  4 8 U s 2 1 a .8 .1  5 9 U a n  6 13 C  7 0 L"
    values = []
    for time, *words in map(str.split, listed.split("  ")):
        values += [
            (int(time) + 1) * SECOND,
            *(Letter(word) if word.isalpha() else float(word) for word in words),
        ]
    file = File(6100)
    model, _ = file.mesh(Smile=0.0)
    model.add("Shape", "Smile").fill(Indexes=integers([0]), Vertices=reals([0, 0, 2]))
    take = file.takes.add("Take", "Walk")
    take.add("LocalTime", SECOND, 9 * SECOND)
    animated = take.add("Model", model.values[0])
    moves = animated.add("Channel", "Transform").add("Channel", "T")
    moves.add("Channel", "X").add("Key", *values)
    moves.add("Channel", "Y").fill(Default=5.0)
    animated.add("Channel", "Smile").add("Key", SECOND, 0.0, Letter("L"), 2 * SECOND, 100.0, Letter("L"))

    assert_near(pose(meshkiln, file, 0.5, form=form, clip="Walk").positions[0], (1, 5, 1))
    for time, x in [(1.9, 2), (2.1, 6), (3.5, 8.5), (4.7625, (17 + 3 * 9.6 + 3 * 8.75) / 8), (6.5, 13)]:
        assert_near(x_at(meshkiln, file, time, form=form), x)


def test_takes_start_at_their_own_time_and_use_curve_node_defaults(meshkiln):
    file = File(TimeMode=11)
    model, _ = file.mesh(Lcl_Translation=(7, 7, 7))
    file.take("Empty")
    file.animate(file.take("Early", -2, 1)[1], model, MOVE, X=[key(-2, 0), key(2, 8)], Y=3)
    assert_near(pose(meshkiln, file, 0.5, clip="Early").positions[0], (1, 3, 7))
    assert_near(x_at(meshkiln, file, 9, clip="Early"), 6)
    assert_near(x_at(meshkiln, file, 1, clip="Empty"), 7)
    clip = meshkiln.json("bake", "model.fbx", "--clip", "Early", "--no-preview", "-o", "bake")["clips"][0]
    assert clip["frame_count"] == 3 * 24 + 1


def test_the_newer_length_of_a_tick(meshkiln):
    file = File(7700)
    file.header.fill(FBXHeaderVersion=1004).add("OtherFlags").fill(TCDefinition=0)
    layer = file.take(stop=0)[1]
    file.animate(layer, file.mesh()[0], MOVE, second=141120000, X=[key(0, 0), key(2, 8)])
    assert_near(x_at(meshkiln, file, 0.5), 2)


def test_an_animated_pivot(meshkiln):
    file = File()
    model, _ = file.mesh(Lcl_Rotation=(0, 0, 180))
    file.animate(file.take()[1], model, "RotationPivot", X=[key(0, 0), key(1, 2)])
    assert_near(x_at(meshkiln, file, 0.5), 2)


@pytest.mark.parametrize(
    ("settings", "x", "scale"),
    [
        ({"BlendMode": 0}, 2 + 3, 2 * 3),
        ({"BlendMode": 0, "ScaleAccumulationMode": 1}, 2 + 3, 2 + 4.5),
        ({"BlendMode": 1}, 6, 9),
        ({"BlendMode": 2}, 4, 18**0.5),
        ({"Mute": 1}, 2, 2),
    ],
)
def test_layers_at_an_animated_weight(meshkiln, settings, x, scale):
    file = File()
    model, _ = file.mesh(Lcl_Scaling=(2, 1, 1))
    stack, base = file.take()
    layer = file.add("AnimationLayer", to=stack, Weight=0.0, **settings)
    file.animate(base, model, MOVE, X=2)
    file.animate(layer, model, MOVE, X=6)
    file.animate(layer, model, "Lcl Scaling", X=[key(0, 9)])
    file.animate(base, layer, "Weight", Weight=[key(0, 0), key(2, 100)])
    assert_near(pose(meshkiln, file, 1).positions[:2, 0], [x, x + scale])


@pytest.mark.parametrize(("mode", "wanted"), [(0, (0, 0, 1)), (1, (0, 1, 0))])
def test_layers_compose_rotations_or_add_angles(meshkiln, mode, wanted):
    file = File()
    model, _ = file.mesh(Lcl_Rotation=(90, 0, 0))
    layer = file.add("AnimationLayer", to=file.take()[0], RotationAccumulationMode=mode)
    file.animate(layer, model, "Lcl Rotation", Z=90)
    assert_near(pose(meshkiln, file, 0).positions[1], wanted)


def test_a_file_of_clips_alone_lends_them(meshkiln):
    clips, body = File(), File()
    clips.animate(clips.take()[1], clips.node("Hips", subtype="LimbNode"), MOVE, X=[key(0, 0), key(1, 2)])
    (meshkiln.folder / "clips.fbx").write_bytes(clips.binary())
    body.skin(body.mesh()[1], (body.node("Hips", subtype="LimbNode"), {0: 1, 1: 1, 2: 1}, (0, 0, 0)))
    posed = pose(meshkiln, body, 0.5, "--clips-from", "clips.fbx", "--retarget", "none")
    assert_near(posed.positions[0], (1, 0, 0))


@pytest.mark.parametrize("version", [6100, 7400])
def test_skin_weights_are_normalised_and_the_unweighted_follow_the_node(meshkiln, version):
    file = File(version)
    _, geometry = file.mesh(GeometricTranslation=(0, 0, 1))
    still = file.node("Still")
    moved = file.node("Moved", Lcl_Translation=(5, 4, 0))
    file.skin(geometry, (still, {0: 3}, (0, 0, 0)), (moved, {0: 1, 1: 0.5, 9: 1}, (5, 0, 0)))
    posed = pose(meshkiln, file)
    assert_near(posed.positions, [(0, 1, 1), (1, 4, 1), (0, 1, 1)])
    assert "name no vertex" in posed.warnings


@pytest.mark.parametrize(
    ("records", "reach"),
    [
        ({}, 0.5),
        ({"SkinningType": "DualQuaternion"}, 0.5**0.5),
        (
            {"SkinningType": "Blend", "Indexes": integers([1]), "BlendWeights": reals([0.25])},
            0.375 + 0.5**0.5 / 4,
        ),
    ],
)
def test_skinning_types(meshkiln, records, reach):
    file = File()
    bones = file.node("Still"), file.node("Turned", Lcl_Rotation=(0, 0, 90))
    file.skin(file.mesh()[1], *((bone, {1: 0.5}, (0, 0, 0)) for bone in bones), **records)
    assert_near(pose(meshkiln, file).positions[1], (reach, reach, 0))


@pytest.mark.parametrize("creator", ["FBX SDK", "Blender", "meshkiln"])
def test_a_skin_does_not_move_twice_with_a_parent_of_its_node(meshkiln, creator):
    file = File(creator=creator, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    carrier = file.node("Carrier")
    file.skin(file.mesh(parent=carrier)[1], (file.node("Bone", carrier), {0: 1, 1: 1, 2: 1}, (0, 0, 0)))
    file.animate(file.take()[1], carrier, MOVE, X=[key(0, 0), key(1, 2)])
    assert_near(pose(meshkiln, file, 1).positions, [(2, 0, 0), (3, 0, 0), (2, 0, -1)])


def test_bones_alone_place_a_skin_whose_node_has_left_its_binding(meshkiln):
    file = File(creator="FBX SDK")
    turned = file.node("Turned", Lcl_Rotation=(90, 0, 0), Lcl_Translation=(0, 0, 7))
    file.skin(file.mesh(parent=turned)[1], (file.node("Bone"), {0: 1, 1: 1, 2: 1}, (0, 0, 0)))
    assert_near(pose(meshkiln, file).positions, [(0, 0, 0), (1, 0, 0), (0, 1, 0)])


@pytest.mark.parametrize(("percent", "z"), [(25, 2), (75, 2.5), (150, -2), (-25, -3), (-100, -12)])
def test_in_between_shapes(meshkiln, percent, z):
    file = File()
    shapes = ({0: (0, 0, offset)} for offset in (1, -6, 4))
    channel = file.morph(file.mesh()[1], [100, -50, 50], *shapes, percent=percent)
    assert_near(pose(meshkiln, file).positions[0, 2], z)
    file.animate(file.take()[1], channel, "DeformPercent", DeformPercent=[key(0, 0), key(1, 2 * percent)])
    assert_near(pose(meshkiln, file, 0.5).positions[0, 2], z)


def test_blenders_weights_for_each_offset(meshkiln):
    file = File(creator="Blender")
    _, geometry = file.mesh()
    file.morph(geometry, [50, 25], {0: (0, 0, 4), 1: (0, 0, 4)}, percent=100)
    file.morph(geometry, [50], {2: (0, 0, 8)}, percent=100)
    assert_near(pose(meshkiln, file).positions[:, 2], [2, 1, 4])


def test_a_shape_with_no_normals_turns_those_around_it(meshkiln):
    file = File()
    _, geometry = file.mesh()
    element(geometry, "Normal", "AllSame", Normals=reals([0, 0, 1]))
    file.morph(geometry, [100], {2: (0, 0, 1)}, percent=100)
    assert_near(pose(meshkiln, file).normals, (0, -(0.5**0.5), 0.5**0.5))


def cached(folder, points=TRIANGLE):
    """In centimetres at 10 frames a second, from frame 10: it rises by 100 a frame."""
    frames = np.array([np.array(points) + (0, 100 * frame, 0) for frame in range(5)], "<f4")
    (folder / "caches").mkdir()
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, len(points), 10, 1, len(frames))
    (folder / "caches" / "cloth.pc2").write_bytes(header + frames.tobytes())
    file = File(UnitScaleFactor=1.0, TimeMode=14, CustomFrameRate=10.0)
    _, geometry = file.mesh(GeometricTranslation=(300, 0, 0))
    deformer = file.add("Deformer", "", "VertexCacheDeformer", to=geometry)
    file.add("Cache", to=deformer, CacheFileName="caches\\cloth.pc2")
    return file, geometry


def test_a_cache_is_sampled_at_absolute_time_and_replaces_other_deformers(meshkiln):
    file, geometry = cached(meshkiln.folder)
    assert_near(pose(meshkiln, file, 0.15).positions[0], (3, 1.5, 0))
    file.take(start=1.1)
    assert_near(pose(meshkiln, file, 0.15).positions[0], (3, 2.5, 0))
    file.morph(geometry, [100], {0: (0, 0, 100)}, percent=100)
    assert_near(pose(meshkiln, file, 0.15).positions[0], (3, 2.5, 0))


def test_a_cache_that_does_not_fit_or_is_absent(meshkiln):
    file, _ = cached(meshkiln.folder, TRIANGLE * 2)
    (meshkiln.folder / "model.fbx").write_bytes(file.binary())
    message = meshkiln("pose", "model.fbx", "-o", "pose.obj", status=1).stderr
    assert "6 vertices in frame 0" in message and "has 3" in message
    (meshkiln.folder / "caches" / "cloth.pc2").unlink()
    assert "cloth.pc2' was not found" in pose(meshkiln, file).warnings
