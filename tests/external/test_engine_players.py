"""The players of the web, Unity and Cocos kits, the last two over the stand-ins in tests/support.

Each is held to the playback cases. A scenario then checks the component around it: it walks for 0.25 s, on
for 2 s, back for 1.25 s, and fades into a jump over 1 s. Then it is seen from afar in its second outfit.
Another walks on the spot, untouched for three days, is then tinted, and has its clips' ends listened for.
"""

import json
import subprocess
from pathlib import Path

import pytest
from bakes import sliding_triangle
from playback_cases import DRIVERS, TABLE, check_player

STAND_INS = Path(__file__).parent.parent / "support" / "stand_ins"
LODS = [{"error": 0.01}]
MANIFEST = {
    **TABLE["manifest"],
    "variants": [{"name": "plain", "lods": LODS}, {"name": "armoured", "lods": LODS}],
}

EXPECTED = {
    "start.cursor": [0, 1, 0.5, 0],
    "start.position": [0, 0, 0.5],
    "start.socket": [2, 1, 0],
    "laps.cursor": [0, 1, 0.5, 0],
    "laps.position": [2, 0, 1.5],
    "laps.finished": [0],
    "back.cursor": [0, 1, 0, 0],
    "back.position": [0, 0, 2],
    "fading.cursor": [9, 10, 0, 0.5],
    "fading.socket": [2, 2.5, 0],
    "jumped.cursor": [9, 10, 1, 0.25],
    "over.cursor": [11, 12, 1, 0],
    "over.socket": [0, 7, 0],
    "over.finished": [1],
    "far.model": [3],
    "far.min": [-2, 0, -3],
    "far.max": [1, 5, 1],
    "asleep.uploads": [0],
    "touched.cursor": [1, 2, 0.75, 0],
    "touched.tint": [1, 0, 0, 0.5],
    "touched.custom": [0, 0, 0, 7],
    "own.materials": [0, 1],
    "ends.frames": [2, 13, -42],  # two laps, then the end of a jump
    "disabled.cursor": [0, 1, 0.75, 0],
}


def time_by_the_clock(seen, name):
    """What the shader makes of a character that sleeps in the walk."""
    (time, speed, since, jumps), (clock, period) = seen[f"{name}.other"], seen[f"{name}.clock"]
    assert (seen[f"{name}.cursor"], jumps) == ([0, 3, 1, -1], -1)
    assert max(clock, since) < period <= 512
    return (time + (clock - since) % period * speed) % 1


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def play(*command):
    lines = [line.split() for line in run(*command, input=json.dumps(MANIFEST)).splitlines()]
    seen = {name: [float(word) for word in words] for name, *words in lines}
    for name, values in EXPECTED.items():
        assert seen[name] == pytest.approx(values, abs=1e-5), name
    assert time_by_the_clock(seen, "asleep") == pytest.approx(0.625, abs=1e-4)
    assert time_by_the_clock(seen, "days") == pytest.approx(0.8125, abs=1e-4)
    assert seen["jumped.other"][:3] == pytest.approx([1, 2, 0.5])
    return seen


@pytest.fixture
def kit(meshkiln, tmp_path):
    def bake(target):
        meshkiln(
            "bake", sliding_triangle(tmp_path / "Kit.gltf"), "-o", "kit", "--target", target, "--no-preview"
        )
        return tmp_path / "kit"

    return bake


def build_unity(folder, main):
    sources = [*folder.glob("*.cs"), STAND_INS / "unity/UnityEngine.cs", main]
    run(
        "mcs",
        "-warnaserror",
        "-warn:4",
        "-define:UNITY_EDITOR",
        "-r:System.Numerics",
        f"-out:{folder}/play.exe",
        *sources,
    )
    return "mono", folder / "play.exe"


def build_cocos(root, folder, main):
    aliases = {"cc": STAND_INS / "cocos/cc.mjs"}
    aliases |= {"player": folder / "KitPlayer.ts", "playback": folder / "KitPlayback.ts"}
    flags = [f"--alias:{name}={file}" for name, file in aliases.items()]
    flags += ["--bundle", "--platform=node", f"--outfile={folder}/play.cjs"]
    run(root / "node_modules/.bin/esbuild", main, *flags)
    return "node", folder / "play.cjs"


def test_playback_cases_on_the_web(tmp_path):
    check_player(tmp_path, "node", DRIVERS / "web.mjs")


def test_playback_cases_in_unity(kit, tmp_path):
    check_player(tmp_path, *build_unity(kit("unity"), DRIVERS / "Unity.cs"))


def test_playback_cases_in_cocos(kit, root, tmp_path):
    check_player(tmp_path, *build_cocos(root, kit("cocos"), DRIVERS / "cocos.mjs"))


def test_unity(kit):
    command = build_unity(kit("unity"), STAND_INS / "unity/Scenario.cs")
    seen = play(*command)
    assert (seen["asleep.enabled"], play(*command, "disable")["asleep.enabled"]) == ([1], [0])
    assert (seen["napping.lod"], seen["napping.copy"], seen["napping.destroyed"]) == ([0, 1], [1], [0])
    assert seen["jumped.previous"] == seen["fading.cursor"]
    assert seen["touched.previous"] == [1, 2, 0.625, 0]

    assert (seen["crowd.draws"], seen["crowd.uploads"]) == ([1023, 1023, 54], [0])
    assert time_by_the_clock(seen, "crowd") == pytest.approx(0.5, abs=1e-4)
    # One batch's six arrays are set again. The changed member has the row of the one that left.
    assert (seen["changed.draws"], seen["changed.uploads"]) == ([1023, 1023, 53], [6])
    assert seen["changed.position"] == pytest.approx([20.99, 1, 0])
    assert (seen["changed.cursor"], seen["changed.tint"]) == ([1, 2, 0.5, 0], [0, 1, 0, 1])
    assert seen["finished.members"] == [2099, 2098]
    assert seen["replaced.members"] == [2098, 1]
    assert (seen["cells.models"], seen["cells.own"], seen["cells.probes"]) == ([0, 1], [1], [0, 500])

    assert (seen["editor.cursor"], seen["editor.crowd.cursor"]) == ([0, 1, 0.75, 0], [1, 2, 0.5, 0])
    assert (seen["editor.position"], seen["editor.frames"]) == ([0, 0, 0], [1])


def test_cocos(kit, root):
    folder = kit("cocos")
    options = {"experimentalDecorators": True, "isolatedModules": True, "useDefineForClassFields": False}
    options |= {"strict": True, "noEmit": True, "skipLibCheck": True, "target": "es2015", "types": []}
    files = [str(root / "node_modules/@cocos/creator-types/engine/cc.d.ts"), "KitPlayer.ts"]
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "files": files}))
    run(root / "node_modules/.bin/tsc", "-p", folder)

    seen = play(*build_cocos(root, folder, STAND_INS / "cocos/scenario.mjs"))
    assert seen["plain.hooks"] == [0]
    assert seen["replaced.playhead"] == seen["replaced.playback"] == [0, 1, 0.75, 0]
    assert seen["kept.prop"] == pytest.approx([3, 1, 0])
    assert (seen["subclass.slow"], seen["subclass.pooled"]) == ([0, 1, 0.75, 0], [1, 2, 0.5, 0])
    # The first material is unlit and textured, and the only one that the bake names.
    assert [seen[f"defines.{name}"] for name in ("USE_TINT", "IS_UNLIT", "USE_ALBEDO_MAP")] == [[1, 0]] * 3
