"""A small effect with every layout, as Alembic. As a script, it writes it to the path that it is given."""

import sys

import abc_files as abc
import numpy as np

RATE = 8


def save(path, *objects):
    return abc.save(path, *objects, samplings=[(1 / RATE, [0])])


def colors(samples):
    return abc.attribute(samples, 4, "vtx", "rgba")


def splash(frames=9):
    """A fan that rises at 1 m/s and gains triangles, after an empty frame. Its first triangle is foam."""
    points, faces = [np.zeros((0, 3))], [[]]
    for frame in range(1, frames):
        count = 2 + frame % 7
        angles = np.linspace(0, 2.5, count + 1)
        rim = np.c_[np.cos(angles), np.sin(angles), 0.2 * np.sin(3 * angles)]
        points.append(0.5 * np.r_[[(0, 0, 0)], rim] + (-1.5, frame / RATE, 0))
        faces.append([(0, i + 2, i + 1) for i in range(count)])
    more = {
        ".velocities": abc.Property([np.tile((0, 1, 0), (len(p), 1)) for p in points], extent=3),
        "uv": abc.attribute([p[:, :2] / 2 + (1, 0) for p in points], 2, "vtx"),
    }
    tints = colors([[(0.1, i / len(p), 1, 1) for i in range(len(p))] for p in points])
    return abc.mesh("Splash", points, faces, {"Cd": tints}, sets={"Foam": [0]}, **more)


def spark_at(number, time):
    """Position, width and colour."""
    age = time - (number + 1) / RATE
    return (0.3 * (number % 3) + 0.2 * age, 2 * age, 0.1 * number), 0.2 - 0.2 * age, (1, 1 - 2 * age, 0, 1)


def sparks_alive(frame):
    """One is born on each frame but the first, and is on three. The newest comes first."""
    return [number for number in range(frame - 1, frame - 4, -1) if number >= 0]


def sparks(frames=9):
    ids = [sparks_alive(frame) for frame in range(frames)]
    states = [[spark_at(number, frame / RATE) for number in alive] for frame, alive in enumerate(ids)]
    points, widths, tints = ([[state[i] for state in frame] for frame in states] for i in range(3))
    return abc.particles(
        "Sparks", points, ids, {"Cd": colors(tints)}, **{".widths": abc.attribute(widths, 1, "vtx")}
    )


def flag(frames=9):
    """It waves, turns from red to green, and fades to a half."""
    shares = np.linspace(0, 1, frames)
    points = [abc.SQUARE + (1.5, 0, 0) + np.outer(abc.SQUARE[:, 0], (0, 0, 0.3 * share)) for share in shares]
    return abc.mesh("Flag", points, extras={"Cd": colors([[(1 - s, s, 0, 1 - s / 2)] * 4 for s in shares])})


def lamp(frames=9):
    """It slides, and is hidden on frames 3, 4 and 5."""
    moves = {
        "operations": [abc.TRANSLATE],
        "values": [(frame / RATE - 1, -1.5, 0) for frame in range(frames)],
    }
    return abc.xform("Lamp", abc.mesh("Shade"), **moves).visible(
        *(int(not 3 <= f <= 5) for f in range(frames))
    )


PARTS = {"splash": splash, "sparks": sparks, "flag": flag, "lamp": lamp}

if __name__ == "__main__":
    save(sys.argv[1], *(PARTS[name]() for name in sys.argv[2:] or PARTS))
