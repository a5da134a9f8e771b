"""Tumbling cubes as one mesh and its point cache, for --pieces to find."""

import random
import struct
from array import array
from itertools import product
from math import cos, sin
from pathlib import Path

FRAMES, HALF_SIDE = 30, 0.1
CORNERS = list(product((-HALF_SIDE, HALF_SIDE), repeat=3))
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def tumbled(cube: list[float], frame: int) -> list[float]:
    """`cube` is six numbers from -1 to 1: where it starts, and how it spins and flies."""
    time = frame / 30
    a, b = 6 * cube[3] * time, 6 * cube[4] * time
    centre = 4 * cube[0] + cube[3] * time, 4 * cube[1] + cube[5] * time - time * time, 4 * cube[2]
    numbers: list[float] = []
    for x, y, z in CORNERS:
        along, up = x * cos(a) - y * sin(a), x * sin(a) + y * cos(a)
        numbers += (
            centre[0] + along,
            centre[1] + up * cos(b) - z * sin(b),
            centre[2] + up * sin(b) + z * cos(b),
        )
    return numbers


def write_rubble(folder: Path, count: int) -> Path:
    """Returns the OBJ, which has a PC2 beside it."""
    chance = random.Random(1)
    cubes = [[chance.uniform(-1, 1) for _ in range(6)] for _ in range(count)]
    numbers = array("f", (n for frame in range(FRAMES) for cube in cubes for n in tumbled(cube, frame)))
    points = ["v {} {} {}".format(*numbers[i : i + 3]) for i in range(0, 24 * count, 3)]
    faces = ["f " + " ".join(str(8 * cube + i + 1) for i in face) for cube in range(count) for face in FACES]
    path = folder / f"rubble_{count}.obj"
    path.write_text("\n".join([*points, "s off", *faces, ""]))
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, 8 * count, 0, 1, FRAMES)
    path.with_suffix(".pc2").write_bytes(header + numbers.tobytes())
    return path
