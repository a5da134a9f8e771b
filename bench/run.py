"""The side-by-side benchmark: run.py BUILD_FOLDER [SECTION...]. docs/performance.md gives the method."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from cloth import write_cloth
from measure import Command, Failed, Run, Table, best_of_each, duration, megabytes, run_once
from release import FIRST_RELEASE, build_release
from rings import write_rings
from rubble import write_rubble

HERE = Path(__file__).resolve().parent
CORPUS = Path(os.environ.get("MESHKILN_SHARED", HERE.parent.parent / "shared")) / "corpus"
HERO_SIZE = (57150, 19, 1)  # vertices, bones, clips
FOX_SIZE = (1800, 24, 3)
RAW = ("--compress", "none", "--no-measure")


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch, self.out = build, scratch, scratch / "out"
        self.program = build / "meshkiln"
        self.hero = self.real_or_generated("bench/hero.glb", HERO_SIZE)
        self.table = Table()

    def generated(self, size: tuple[int, int, int], extension: str = ".glb") -> Path:
        path = self.scratch / ("generated_{}_{}_{}".format(*size) + extension)
        run_once([self.build / "bench/make_model", path, *map(str, size)], self.out)
        return path

    def real_or_generated(self, name: str, size: tuple[int, int, int]) -> Path:
        path = CORPUS / name
        return path if path.exists() else self.generated(size, path.suffix)

    def best(self, command: Command, rounds: int) -> Run:
        return best_of_each([command], self.out, rounds)[0]

    def bake(self, model: Path, *flags: str | Path) -> Command:
        return [self.program, "bake", model, *flags, "-o", self.out]

    def bake_frames(self, model: Path, frames: int, *flags: str) -> Command:
        return self.bake(model, "--frames", str(frames), "--no-preview", *flags)

    def against_blender(self, name: str, ours: Run, words: Command, rounds: int, goal: float) -> None:
        if not shutil.which("blender"):
            self.table.skip(name, "blender is not installed")
            return
        start = ["blender", "-b", "--factory-startup", "-noaudio", "--python-exit-code", "1"]
        theirs = self.best(
            [*start, "-P", HERE / "blender_bake.py", "--", words[0], self.out, *words[1:]], rounds
        )
        self.table.faster(name, ours, f"Blender, {words[1]}", theirs, goal)

    def uncompressed(self) -> None:
        command = self.bake_frames(self.hero, 600, *RAW)
        size = run_once(command, self.out).written_bytes
        write: Command = [self.build / "bench/plain_write", self.out, str(size)]
        ours, plain = best_of_each([command, write], self.out, 11)
        name = f"{self.hero.name}, 600 frames, `{' '.join(RAW)}`"
        self.table.at_most(f"{name}: time", ours, f"plain write: {plain}", ours.seconds / plain.seconds, 3)
        self.against_blender("the same: speed", ours, [self.hero, "none", "600"], 2, 40)

    def defaults(self) -> None:
        threads: list[list[str]] = [[], ["--threads", "1"], ["--threads", "2"]]
        commands = [self.bake_frames(self.hero, 600, *flags) for flags in threads]
        ours, one, two = best_of_each(commands, self.out, 11)
        name = f"{self.hero.name}, 600 frames, defaults: speed"
        self.against_blender(name, ours, [self.hero, "zip", "600"], 2, 10)
        self.table.faster("the same on two threads: speed", two, "one thread", one, 1.7)
        peak = two.peak_bytes
        self.table.row(
            ["the same: peak memory", megabytes(peak), "", megabytes(peak), "< 100 MB"], peak < 1e8
        )
        long = self.best(self.bake_frames(self.hero, 6000, "--threads", "2"), 2)
        # Resident memory differs by a few hundred kilobytes between runs of one command.
        ratio = long.peak_bytes / peak
        self.table.at_most("6,000 frames: peak memory", megabytes(long.peak_bytes), "600 frames", ratio, 1.02)
        self.table.at_most("10x the frames: time", long, two, long.seconds / two.seconds, 12)

    def scaling(self) -> None:
        names = ("vertices", "bones", "clips")
        vertices, bones, clips = HERO_SIZE
        sizes = [
            HERO_SIZE,
            (10 * vertices, bones, clips),
            (vertices, 10 * bones, clips),
            (vertices, bones, 10 * clips),
        ]
        base, *larger = best_of_each(
            [self.bake_frames(self.generated(size), 200) for size in sizes], self.out, 3
        )
        for name, run in zip(names, larger, strict=True):
            self.table.at_most(f"10x the {name} (generated): time", run, base, run.seconds / base.seconds, 12)

    def verifying(self) -> None:
        run_once([self.build / "demo/make_character", self.scratch], self.out)
        commands: list[Command] = []
        for count in (10, 40):
            outfits = [f"--variant=v{i}={self.scratch / 'outfit.glb'}" for i in range(count)]
            folder = self.scratch / f"variants{count}"
            bake = self.bake_frames(self.scratch / "character.glb", 30, *outfits)
            run_once([*bake[:-1], folder], self.out)
            commands.append([self.program, "verify", folder / "character.bake.json"])
        few, many = (run.cpu_seconds for run in best_of_each(commands, self.out, 3))
        self.table.at_most(
            "`verify`, 40 variants: CPU time",
            duration(many),
            f"10 variants: {duration(few)}",
            many / few,
            4.8,
        )

    def skinning(self) -> None:
        nanoseconds = json.loads(
            self.best([self.build / "bench/skinning", self.generated(HERO_SIZE)], 1).output
        )
        baseline = nanoseconds["baseline"]
        for key, goal in (("baker", 3), ("player", 1.5)):
            name = f"the {key}'s skinning, four influences, one thread: speed"
            ours = f"{nanoseconds[key]:.2f} ns a vertex ({nanoseconds['kernels']})"
            self.table.at_least(
                name, ours, f"128-bit kernel: {baseline:.2f} ns", baseline / nanoseconds[key], goal
            )

    def small(self) -> None:
        fox = self.real_or_generated("gltf/khronos/Fox.glb", FOX_SIZE)
        ours = self.best(self.bake(fox), 21)
        self.against_blender(f"{fox.name}, all clips, with the preview: speed", ours, [fox, "zip"], 3, 50)

    def fbx(self) -> None:
        model = self.real_or_generated("fbx/characters/quaternius_alien.fbx", (6000, 60, 14))
        name = f"loading {model.name}: speed"
        if not shutil.which("assimp"):
            self.table.skip(name, "assimp is not installed")
            return
        ours, theirs = best_of_each(
            [[self.program, "info", model], ["assimp", "info", model, "-r"]], self.out, 11
        )
        self.table.faster(name, ours, "assimp", theirs, 5)

    def usd(self) -> None:
        model = CORPUS / "usd/made/fluid_splash.usdc"
        python = Path(os.environ.get("MESHKILN_OPENUSD", self.build / "openusd")) / "bin/python"
        name = f"loading and posing {model.name}: speed"
        if not (model.exists() and python.exists()):
            self.table.skip(name, f"{model} or {python} is absent")
            return
        pose: Command = [
            self.program,
            "pose",
            model,
            "--clip",
            "#0",
            "--time",
            "0.5",
            "-o",
            self.out / "pose.glb",
        ]
        rival: Command = [python, HERE / "openusd_pose.py", model, "0.5", self.scratch / "pose.bin"]
        ours, theirs = best_of_each([pose, rival], self.out, 11)
        times = f"{duration(ours.cpu_seconds)} of CPU", f"OpenUSD: {duration(theirs.cpu_seconds)}"
        self.table.at_least(name, *times, theirs.cpu_seconds / ours.cpu_seconds, 2)

    def static(self) -> None:
        program = self.build / "linux/meshkiln"
        if not program.exists():
            self.table.skip("the static program", f"{program} is absent")
            return
        alien = self.real_or_generated("fbx/characters/quaternius_alien.fbx", (6000, 60, 14))
        for model, command in ((self.hero, self.bake_frames(self.hero, 600)), (alien, self.bake(alien))):
            static, usual = best_of_each([[program, *command[1:]], command], self.out, 11)
            name = f"the static Linux program, {model.name}: time"
            self.table.at_most(name, static, f"usual build: {usual}", static.seconds / usual.seconds, 1.1)

    def webassembly(self) -> None:
        program = self.build / "npm/package/command.js"
        if not program.exists():
            self.table.skip("WebAssembly", f"{program} is absent")
            return
        for title, command in (
            ("600 frames", self.bake_frames(self.hero, 600, "--threads", "1")),
            ("`--max-error 2mm`", self.bake(self.hero, "--max-error", "2mm", "--threads", "1")),
        ):
            wasm, native = best_of_each([[program, *command[1:]], command], self.out, 3)
            name = f"WebAssembly in Node, one thread, {self.hero.name}, {title}: time"
            self.table.at_most(name, wasm, f"native: {native}", wasm.seconds / native.seconds, 2.5)

    def three(self) -> None:
        name = "three.js, 100,000 untouched actors with `shaderTime`: speed of a frame's script"
        old = build_release(FIRST_RELEASE, self.build)
        if not old:
            self.table.skip(name, f"commit {FIRST_RELEASE} is not in this checkout's history")
            return
        model, kits = self.generated(FOX_SIZE), self.scratch / "three"
        for program, kit in ((self.program, "current"), (old, "released")):
            run_once([program, "bake", model, "--target", "three", "--name", kit, "-o", kits / kit], self.out)
        times = json.loads(self.best(["node", HERE / "three_crowd.mjs", model, kits], 1).output)
        awake, released = times["awake"], times["released"]
        for label, ours, rival, theirs in (
            (name, times["idle"], FIRST_RELEASE, released),
            ("the same, the camera turning", times["turning"], FIRST_RELEASE, released),
            ("the same, against three.js's own", times["idle"], "skinned meshes", times["skinned"]),
        ):
            self.table.at_least(label, f"{ours:.2f} ms", f"{rival}: {theirs:.1f} ms", theirs / ours, 10)
        cells = f"{awake:.1f} ms", f"{FIRST_RELEASE}: {released:.1f} ms"
        self.table.at_most("the same without `shaderTime`: time", *cells, awake / released, 1.2)

    def godot(self) -> None:
        name = "Godot, 10,000 untouched members: script time a frame"
        old = build_release(FIRST_RELEASE, self.build)
        if not old:
            self.table.skip(name, f"commit {FIRST_RELEASE} is not in this checkout's history")
            return
        project = self.scratch / "godot"
        project.mkdir()
        (project / "project.godot").write_text("config_version=5\n")
        model = shutil.copy(self.generated(FOX_SIZE), project / "model.glb")
        for program, kit in ((self.program, "current"), (old, "released")):
            flags: Command = ["--target", "godot", "--lods", "1", "--name", kit, "-o", project / kit]
            run_once([program, "bake", model, *flags], self.out)
        godot = run_once([HERE.parent / "scripts/unpack-godot"], self.out).output.strip()
        start: Command = [godot, "--headless", "--no-header", "--path", project]
        run_once([*start, "--import"], self.out)
        times = json.loads(self.best([*start, "--fixed-fps", "60", "-s", HERE / "godot_crowd.gd"], 1).output)
        for label, ours, rival, theirs, goal in (
            (name, times["current"], FIRST_RELEASE, times["released"], 20),
            (
                "the same, the camera moving",
                times["current_flying"],
                FIRST_RELEASE,
                times["released_flying"],
                20,
            ),
            ("the same, against Godot's own", times["current"], "skinned meshes", times["skinned"], 20),
            (
                "the same, a script moving all",
                times["current_moved"],
                FIRST_RELEASE,
                times["released_moved"],
                1,
            ),
        ):
            self.table.at_least(label, f"{ours:.2f} ms", f"{rival}: {theirs:.1f} ms", theirs / ours, goal)

    def within_budget(self, model: Path, flags: Command, budget: str, goal: float) -> None:
        plain = self.best(self.bake(model, *flags, "--no-preview", "--json"), 1)
        found = self.best(self.bake(model, *flags, "--no-preview", "--json", "--max-error", budget), 1)
        large, small = (json.loads(run.output)["texture_bytes"] for run in (plain, found))
        name = f"{model.name}, `--max-error {budget}`: smaller textures"
        self.table.at_least(name, megabytes(small), f"default bake: {megabytes(large)}", large / small, goal)
        took = duration(found.seconds)
        self.table.row(["the same: time to find it", took, "", took, "< 20 s"], found.seconds < 20)

    def budgets(self) -> None:
        self.within_budget(self.hero, [], "2mm", 20)
        flag = CORPUS / "cache/flag.obj"
        if flag.exists():
            self.within_budget(flag, ["--cache", flag.with_suffix(".pc2")], "10mm", 10)
        else:
            self.table.skip("a cloth cache under an error budget", f"{flag} is absent")

    def pieces(self) -> None:
        heaps = [write_rubble(self.scratch, count) for count in (500, 5000)]
        for flags in (["--mode", "bone"], ["--max-error", "5mm"]):
            commands = [
                self.bake(heap, "--cache", heap.with_suffix(".pc2"), "--pieces", *flags) for heap in heaps
            ]
            few, many = (run.cpu_seconds for run in best_of_each(commands, self.out, 3))
            name = f"5,000 pieces (generated), `--pieces {' '.join(flags)}`: CPU time"
            self.table.at_most(name, duration(many), f"500 pieces: {duration(few)}", many / few, 12)
        wall, bricks = CORPUS / "abc/made/wall_flattened.abc", CORPUS / "bench/bricks.glb"
        if not (wall.exists() and bricks.exists()):
            self.table.skip("real pieces", f"{wall} or {bricks} is absent")
            return
        commands = [
            self.bake(wall, "--no-preview", "--json", *more.split()) for more in ("", "--pieces --mode bone")
        ]
        plain, found = best_of_each(commands, self.out, 11)
        large, small = (json.loads(run.output)["texture_bytes"] for run in (plain, found))
        name = f"{wall.name}, `--pieces --mode bone`: smaller textures"
        self.table.at_least(name, megabytes(small), f"vertex bake: {megabytes(large)}", large / small, 10)
        times = duration(found.cpu_seconds), f"vertex bake: {duration(plain.cpu_seconds)}"
        self.table.at_most("the same: CPU time", *times, found.cpu_seconds / plain.cpu_seconds, 5)
        joined = self.best(self.bake(bricks, "--join-clips", "Fall", "--max-error", "5mm", "--json"), 1)
        size = json.loads(joined.output)["texture_bytes"]
        name = f"{bricks.name}, `--join-clips Fall --max-error 5mm`: textures"
        self.table.row([name, megabytes(size), "", megabytes(size), "< 3 MB"], size < 3e6)

    def levels(self) -> None:
        for shading in ("smooth", "flat"):
            models = [write_rings(self.scratch, count, shading == "smooth") for count in (1000, 5000)]
            flags = "--lods", "3", "--mode", "bone", "--no-preview"
            runs = best_of_each([self.bake(model, *flags) for model in models], self.out, 3)
            few, many = (run.cpu_seconds for run in runs)
            name = f"5,000 {shading}-shaded rigid pieces (generated), `--lods 3`: CPU time"
            self.table.at_most(name, duration(many), f"1,000 pieces: {duration(few)}", many / few, 6)

    def against_first_release(self, old: Path, model: Path, flags: Command, budget: str, rounds: int) -> None:
        command = self.bake(model, *flags, "--no-preview", "--json", "--max-error", budget)
        ours, theirs = best_of_each([command, [old, *command[1:]]], self.out, rounds)
        name = f"{model.name}, `--max-error {budget}`: speed of the search"
        times = f"{duration(ours.cpu_seconds)} of CPU", f"{FIRST_RELEASE}: {duration(theirs.cpu_seconds)}"
        self.table.at_least(name, *times, theirs.cpu_seconds / ours.cpu_seconds, 5)
        size, old_size = (json.loads(run.output)["texture_bytes"] for run in (ours, theirs))
        sizes = f"{size / 1e3:,.0f} kB", f"{FIRST_RELEASE}: {old_size / 1e3:,.0f} kB"
        self.table.at_most("the same: textures", *sizes, size / old_size, 1.05)

    def search(self) -> None:
        old = build_release(FIRST_RELEASE, self.build)
        if not old:
            self.table.skip("the search", f"commit {FIRST_RELEASE} is not in this checkout's history")
            return
        knight, flag = CORPUS / "outfit/2_kaykit/Knight.glb", CORPUS / "cache/flag.obj"
        cloth = write_cloth(self.scratch)
        for model, budget, rounds in ((knight, "0.1%", 2), (flag, "10mm", 3), (cloth, "10mm", 1)):
            flags: Command = [] if model == knight else ["--cache", model.with_suffix(".pc2")]
            if model.exists():
                self.against_first_release(old, model, flags, budget, rounds)
            else:
                self.table.skip(f"the search on {model.name}", f"{model} is absent")


SECTIONS: list[Callable[[Bench], None]] = [
    Bench.uncompressed,
    Bench.defaults,
    Bench.scaling,
    Bench.verifying,
    Bench.skinning,
    Bench.small,
    Bench.fbx,
    Bench.usd,
    Bench.static,
    Bench.webassembly,
    Bench.budgets,
    Bench.three,
    Bench.godot,
    Bench.pieces,
    Bench.levels,
    Bench.search,
]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "unnamed"
    )


def main(build: Path, chosen: list[str]) -> int:
    by_name = {section.__name__: section for section in SECTIONS}
    if not set(chosen) <= set(by_name):
        print("the sections are", *by_name, file=sys.stderr)
        return 2
    print(f"{processor()}, {len(os.sched_getaffinity(0))} cores\n")
    failures = 0
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        bench = Bench(build, Path(scratch))
        for name in chosen or by_name:
            try:
                by_name[name](bench)
            except Failed as failure:
                failures += 1
                print(f"{name} failed: {failure}", file=sys.stderr)
    if bench.table.missed:
        print(f"\nGoals missed: {bench.table.missed}. Ratios are only fair on an otherwise idle machine.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else "build").resolve(), sys.argv[2:]))
