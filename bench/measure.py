"""Timing whole processes, and the table that the results go in."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

Command = Sequence[str | Path]


class Failed(Exception):
    pass


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    written_bytes: int
    output: str
    cpu_seconds: float

    def __str__(self) -> str:
        wrote = f", wrote {megabytes(self.written_bytes)}" if self.written_bytes else ""
        return duration(self.seconds) + wrote


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.{1 if count >= 1e7 else 2}f} MB"


def run_once(command: Command, out: Path) -> Run:
    """`out` is the file or folder that the command makes. Removing it is not timed."""
    # numpy's BLAS would spin threads for a 3x3 product, and slow Blender down.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    # Where a proxy has this set, Node parses every certificate in the file as it starts.
    environment.pop("NODE_EXTRA_CA_CERTS", None)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=messages, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            raise Failed(f"{' '.join(map(str, command))}\n{messages.read()[-2000:]}")
        written = sum(path.stat().st_size for path in [out, *out.rglob("*")] if path.is_file())
        if out.is_dir():
            shutil.rmtree(out)
        out.unlink(missing_ok=True)
        return Run(seconds, usage.ru_maxrss * 1024, written, output.read(), usage.ru_utime + usage.ru_stime)


def best_of_each(commands: Sequence[Command], out: Path, rounds: int) -> list[Run]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    runs = [run_once(command, out) for _ in range(rounds) for command in commands]
    return [min(runs[i :: len(commands)], key=attrgetter("seconds")) for i in range(len(commands))]


class Table:
    """Prints Markdown, a row at a time."""

    def __init__(self) -> None:
        self.missed = 0
        print("| measure | meshkiln | compared with | result | goal | met |")
        print("| --- | --- | --- | ---: | ---: | --- |", flush=True)

    def row(self, cells: Sequence[object], met: bool) -> None:
        self.missed += not met
        print("|", " | ".join(map(str, cells)), "| yes |" if met else "| **no** |", flush=True)

    def at_least(self, name: str, ours: object, theirs: object, ratio: float, goal: float) -> None:
        self.row([name, ours, theirs, f"{ratio:.2f}x", f"≥ {goal:g}x"], ratio >= goal)

    def at_most(self, name: str, ours: object, theirs: object, ratio: float, goal: float) -> None:
        self.row([name, ours, theirs, f"{ratio:.2f}x", f"≤ {goal:g}x"], ratio <= goal)

    def faster(self, name: str, ours: Run, rival: str, theirs: Run, goal: float) -> None:
        self.at_least(name, ours, f"{rival}: {theirs}", theirs.seconds / ours.seconds, goal)

    def skip(self, name: str, reason: str) -> None:
        print(f"not measured: {name}: {reason}", file=sys.stderr)
