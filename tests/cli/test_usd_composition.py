"""Composing USD layers. Each opinion lifts a triangle to a height of its own, which tells whose it was."""

import json

import pytest
from usd_files import TRIANGLE, Prim, crate, mesh, package, text
from usd_poses import assert_points, pose, refusal, warnings

FACES = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"


@pytest.fixture
def write(tmp_path):
    def layer(name, *prims, **settings):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text(*prims, **settings))

    return layer


def lifted(height):
    return TRIANGLE + (0, 0, height)


def points(height):
    return f"point3f[] points = [(0, 0, {height}), (1, 0, {height}), (0, 1, {height})]\n"


def rising(name="M", times=(0, 10)):
    return mesh(name, {time: lifted(time) for time in times})


def variants(name, **bodies):
    return f'variantSet "{name}" = {{\n' + "".join(f'"{k}" {{\n{v}}}\n' for k, v in bodies.items()) + "}\n"


@pytest.mark.parametrize("strongest", range(7))
def test_the_order_of_strength(meshkiln, write, strongest):
    local, sublayer, inherited, varied, referred, loaded, specialized = (
        points(i) if i >= strongest else "" for i in range(7)
    )
    arcs = """specializes = </Base>\npayload = @p.usda@\nreferences = @r.usda@</R>\ninherits = </Class>
              variantSets = "v"\nvariants = {string v = "a"}\n"""
    write(
        "m.usda",
        f'def Mesh "M" ({arcs}) {{\n{FACES}{local}{variants("v", a=varied)}}}',
        f'class "Class" {{\n{inherited}}}',
        f'class "Base" {{\n{specialized}}}',
        subLayers="[@s.usda@]",
    )
    write("s.usda", f'over "M" {{\n{sublayer}}}')
    write("r.usda", f'def "R" {{\n{referred}}}')
    write("p.usda", f'def "P" {{\n{loaded}}}', defaultPrim='"P"')
    assert_points(pose(meshkiln), lifted(strongest))


def test_what_a_specialized_prim_inherits_stays_weak(meshkiln, write):
    write(
        "r.usda",
        f'def Mesh "R" (specializes = </Base>) {{\n{FACES}{points(1)}}}',
        'class "Base" (inherits = </Class>) {}',
    )
    write("m.usda", 'def "M" (references = @r.usda@</R>) {}', f'class "Class" {{\n{points(2)}}}')
    assert_points(pose(meshkiln), lifted(1))


def test_a_class_of_a_referenced_file_can_be_overridden(meshkiln, write):
    write("r.usda", f'def Mesh "R" (inherits = </Class>) {{\n{FACES}{points(1)}}}')
    write("m.usda", 'def "M" (references = @r.usda@</R>) {}', f'class "Class" {{\n{points(2)}}}')
    assert_points(pose(meshkiln), lifted(2))


@pytest.mark.parametrize(("edit", "height"), [("prepend", 2), ("append", 1), ("", 2), ("delete", 1)])
def test_lists_are_edited_across_layers(meshkiln, write, edit, height):
    write(
        "s.usda",
        'def "M" (references = [</A>, </B>]) {}',
        f'class Mesh "A" {{\n{FACES}{points(1)}}}',
        f'class Mesh "B" {{\n{FACES}{points(2)}}}',
    )
    write("m.usda", f'over "M" ({edit} references = </B>) {{}}', subLayers="[@s.usda@]")
    assert_points(pose(meshkiln), lifted(height))


def test_offsets_and_rates_add_up(meshkiln, write, tmp_path):
    (tmp_path / "r.usdc").write_bytes(crate(rising()))
    write("parts/s.usda", Prim("", "M", reference=("../r.usdc", "/M", 4, 0.5)), timeCodesPerSecond=4)
    write("m.usda", subLayers="[@parts/s.usda@ (offset = 1; scale = 2)]")
    assert_points(pose(meshkiln, 8), lifted(5))


def test_an_instance_shares_its_mesh_and_takes_no_opinions_within(meshkiln, write):
    write("r.usda", Prim("Xform", "R", {}, [mesh()]))
    over = f'{{over "M" {{\n{points(5)}}}\n}}'
    write(
        "m.usda", *(f'def "{name}" (instanceable = true\nreferences = @r.usda@</R>) {over}' for name in "AB")
    )
    assert_points(pose(meshkiln), TRIANGLE)
    report = meshkiln.json("info", "m.usda")
    assert (len(report["meshes"]), len(report["instances"])) == (1, 2)
    write(
        "m.usda",
        f'class "A" (instanceable = true\nreferences = @r.usda@</R>) {over}',
        'def "B" (references = </A/M>) {}',
    )
    assert_points(pose(meshkiln), TRIANGLE)


@pytest.fixture
def sizes(write):
    head = 'variantSets = "size"\nvariants = {string size = "low"}'
    bodies = variants("size", low=points(1), mid=points(2), high=points(3))
    write("r.usda", f'def Mesh "R" ({head}) {{\n{FACES}{bodies}}}')
    write(
        "m.usda",
        'def "A" (references = @r.usda@</R>) {}',
        'def "B" (references = @r.usda@</R>\nvariants = {string size = "mid"}) {}',
    )


@pytest.mark.parametrize(
    ("choices", "heights"),
    [([], [1, 2]), (["size=high"], [3]), (["/A:size=high"], [3, 2]), (["size=high", "/B:size=low"], [3, 1])],
)
def test_choosing_variants(meshkiln, sizes, choices, heights):
    assert_points(
        pose(meshkiln, None, *(f"--usd-variant={c}" for c in choices)), [lifted(h) for h in heights]
    )


def test_a_variant_of_a_later_set_may_choose_for_an_earlier_one(meshkiln, write):
    later = 'variantSet "b" = {"x" (variants = {string a = "y"}) {\n' + points(2) + "}}"
    head = 'variantSets = ["a", "b"]\nvariants = {string b = "x"}'
    write("m.usda", f'def Mesh "M" ({head}) {{\n{FACES}{variants("a", y=points(1))}{later}}}')
    assert_points(pose(meshkiln), lifted(1))


def test_a_choice_that_cannot_be_met(meshkiln, sizes):
    assert "did you mean 'high'" in meshkiln("info", "m.usda", "--usd-variant", "size=hihg", status=2).stderr
    assert "SET=VARIANT" in meshkiln("info", "m.usda", "--usd-variant", "high", status=2).stderr
    assert "no variant set 'shape'" in warnings(meshkiln, "--usd-variant", "shape=round")["option-ignored"]


def test_a_choice_for_another_format(meshkiln, tmp_path):
    (tmp_path / "m.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert "no model is USD" in warnings(meshkiln, "--usd-variant", "size=high")["option-ignored"]


def clips(body):
    return f'def Mesh "M" (clips = {{dictionary a = {{string primPath = "/C"\n{body}\n}}}}) {{{FACES}}}'


@pytest.mark.parametrize(("time", "height"), [(1, 2), (3, 6), (3.9, 7.8), (4, 0), (5, 10), (7, 27)])
def test_value_clips_are_retimed_and_may_jump(meshkiln, write, time, height):
    write("a.usda", rising("C"))
    write("b.usda", rising("C", (20, 30)))
    write(
        "m.usda",
        clips("""asset[] assetPaths = [@a.usda@, @b.usda@]\ndouble2[] active = [(0, 0), (6, 1)]
                             double2[] times = [(0, 0), (4, 8), (4, 0), (5, 10), (6, 24), (8, 30)]"""),
    )
    assert_points(pose(meshkiln, time), lifted(height), 1e-4)


def test_a_clip_with_no_times_keeps_the_stages_time(meshkiln, write):
    write("a.usda", rising("C"))
    write("r.usda", clips("asset[] assetPaths = [@a.usda@]\ndouble2[] active = [(0, 0)]"))
    write("m.usda", Prim("", "M", reference=("r.usda", "/M", 2, 3)))
    assert_points(pose(meshkiln, 4), lifted(4))


def test_a_file_a_frame_is_listed_in_the_depfile(meshkiln, write, tmp_path):
    for frame in (0, 1, 3):
        write(f"frames/f.{frame:03}.usda", rising("C", [frame]))
    write(
        "m.usda",
        clips("""string templateAssetPath = "frames/f.###.usda"
                             double templateStartTime = 0\ndouble templateEndTime = 3
                             double templateStride = 1"""),
    )
    assert_points(pose(meshkiln, 2), lifted(2))
    assert "3 of the 4" in warnings(meshkiln)["frames-absent"]
    meshkiln("bake", "m.usda", "--depfile", "d.d", "-o", "out")
    assert all(f"frames/f.{frame:03}.usda" in (tmp_path / "d.d").read_text() for frame in (0, 1, 3))


def test_a_bake_records_its_variants(meshkiln, write, tmp_path):
    slide = (
        "point3f[] points.timeSamples = {0: [(0,0,0), (1,0,0), (0,1,0)], 1: [(0,0,1), (1,0,1), (0,1,1)]}\n"
    )
    write(
        "m.usda",
        f'def Mesh "M" (variantSets = "v") {{\n{FACES}{variants("v", moving=slide)}}}',
        mesh("Still"),
    )
    assert "--usd-variant" in warnings(meshkiln)["choice-guessed"]
    meshkiln("bake", "m.usda", "--usd-variant", "v=moving", "-o", "out")
    assert "v=moving" in json.dumps(json.loads((tmp_path / "out/m.bake.json").read_text()))
    meshkiln("verify", "out/m.bake.json")


def test_layers_in_a_package_find_each_other(meshkiln, tmp_path):
    files = {
        "m.usda": text(subLayers="[@a/s.usda@]"),
        "a/s.usda": text(Prim("", "M", reference=("./r.usdc", "/M", 0, 1))),
        "a/r.usdc": crate(rising()),
    }
    package(tmp_path / "m.usdz", files)
    assert_points(pose(meshkiln, 4), lifted(4))


def test_a_layer_outside_the_models_folder_needs_an_asset_root(meshkiln, write):
    write("library/r.usda", subLayers="[@./geometry.usda@]")
    write("library/geometry.usda", mesh())
    write("shot/s.usda", mesh("Own"), Prim("", "M", reference=("../library/r.usda", "/M", 0, 1)))
    report = meshkiln.json("info", "shot/s.usda")
    assert len(report["instances"]) == 1 and report["warnings"][0]["code"] == "layer-absent"
    assert len(meshkiln.json("info", "shot/s.usda", "--asset-root", "library")["instances"]) == 2


@pytest.mark.parametrize(
    ("prims", "settings", "words"),
    [
        ([], {"subLayers": "[@m.usda@]"}, "its own sublayers"),
        (['def "A" (references = </B>) {}', 'def "B" (payload = @m.usda@</A>) {}'], {}, "leads back"),
        (['def "A" {def "B" (inherits = </A>) {}\n}'], {}, "leads back"),
        (
            [
                Prim(
                    "PointInstancer",
                    "I",
                    {
                        "rel prototypes": ["/I"],
                        "int[] protoIndices": [0],
                        "point3f[] positions": TRIANGLE[:1],
                    },
                )
            ],
            {},
            "that it contains",
        ),
    ],
)
def test_circles_are_refused(meshkiln, write, prims, settings, words):
    write("m.usda", *prims, **settings)
    assert words in refusal(meshkiln)


def test_references_that_multiply_are_refused_before_they_are_followed(meshkiln, write):
    """Following them would pass the limit on memory first."""
    levels = [
        Prim(
            "",
            f"L{n}",
            {},
            [Prim("", f"C{i}", reference=("", f"/L{n + 1}", i * 10**n, 1)) for i in range(10)],
        )
        for n in range(12)
    ]
    write("m.usda", *levels, mesh("L12"))
    assert "--limit-instances" in refusal(meshkiln, "--limit-inflated-bytes", "8M")


def test_arcs_and_sublayers_that_multiply_are_refused(meshkiln, write):
    write(
        "m.usda",
        *(f'def "L{n}" (references = [</L{n + 1}>, </L{n + 1}> (offset = 1)]) {{}}' for n in range(40)),
        mesh("L40"),
    )
    assert "composed of over 4096" in refusal(meshkiln)
    for n in range(20):
        write(f"s{n}.usda" if n else "m.usda", subLayers=f"[@s{n + 1}.usda@, @./s{n + 1}.usda@]")
    assert "over 4096 sublayers" in refusal(meshkiln)
