"""A large waving sheet and its point cache, for the search to fit bones to."""

import struct
from array import array
from math import sin
from pathlib import Path

SIDE, FRAMES, METRES = 140, 120, 2


def waved(x: float, y: float, frame: int) -> tuple[float, float, float]:
    ripple = 0.1 * sin(4 * x + y - frame / 4) + 0.03 * sin(7 * y - 5 * x + frame / 3)
    return x, y + 0.03 * x * sin(3 * x - frame / 7), x * ripple


def write_cloth(folder: Path) -> Path:
    """Returns the OBJ, which has a PC2 beside it."""
    steps = [METRES * i / (SIDE - 1) for i in range(SIDE)]
    points = [(x, y) for y in steps for x in steps]
    faces = [f"f {i} {i + 1} {i + SIDE + 1} {i + SIDE}" for i in range(1, SIDE * (SIDE - 1)) if i % SIDE]
    path = folder / "cloth.obj"
    path.write_text("\n".join([*(f"v {x} {y} 0" for x, y in points), "s 1", *faces, ""]))
    numbers = array("f", (n for frame in range(FRAMES) for x, y in points for n in waved(x, y, frame)))
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, len(points), 0, 1, FRAMES)
    path.with_suffix(".pc2").write_bytes(header + numbers.tobytes())
    return path
