"""Holds a player to the cases of tests/fixtures/playback.json.

A moment says which clip time and cursor some seconds come to. A run starts a new character on clip 0, and
each of its steps sets what it names in the order of COMMANDS, advances, and expects some of STATE.

A player's driver, in tests/support/playback, takes two files: the manifest, and commands, one a line. "new"
starts a character, "play" also has the seconds of its fade, and "advance" prints "state" and the numbers of
STATE.
"""

import json
import subprocess
from pathlib import Path

import pytest

DRIVERS = Path(__file__).parent / "playback"
TABLE = json.loads((Path(__file__).parent.parent / "fixtures" / "playback.json").read_text())
COMMANDS = ["speed", "play", "loop", "time", "advance"]
# `other` is the cursor of the clip that is fading out. Root motion has led to `position`, with the
# character's Z axis along `facing`. The first socket's origin and Z axis are in the character's own space.
STATE = {"time": 1, "cursor": 3, "other": 3, "fade": 1, "finished": 1}
STATE |= {"position": 3, "facing": 3, "socket": 3, "socket_z": 3}


def run_of(moment):
    expect = {"time": moment["time"], "cursor": moment["cursor"], "position": [0, 0, 0]}
    step = {"play": moment["clip"], "loop": moment["loop"], "time": moment["seconds"], "advance": 0}
    return {"name": moment["name"], "steps": [{**step, "expect": expect}]}


RUNS = [*map(run_of, TABLE["moments"]), *TABLE["runs"]]


def commands():
    for run in RUNS:
        yield "new"
        for step in run["steps"]:
            for word in filter(step.__contains__, COMMANDS):
                yield f"{word} {step[word]:g}" + (f" {step.get('fade', 0)}" if word == "play" else "")


def read_state(line):
    numbers = map(float, line.split()[1:])
    return {key: [next(numbers) for _ in range(size)] for key, size in STATE.items()}


def check_player(folder, *driver):
    files = [folder / "manifest.json", folder / "commands.txt"]
    files[0].write_text(json.dumps(TABLE["manifest"]))
    files[1].write_text("\n".join(commands()))
    done = subprocess.run([*driver, *files], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr

    states = [read_state(line) for line in done.stdout.splitlines() if line.startswith("state ")]
    steps = [(run["name"], number, step) for run in RUNS for number, step in enumerate(run["steps"], 1)]
    wrong = []
    for (name, number, step), state in zip(steps, states, strict=True):
        for key, value in step["expect"].items():
            if state[key] != pytest.approx(value if STATE[key] > 1 else [float(value)], abs=1e-5):
                wrong.append(f"{name}, step {number}: {key} is {state[key]}, not {value}")
    assert not wrong, "\n".join(wrong)
