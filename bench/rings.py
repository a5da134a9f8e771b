"""Spinning rings, each a rigid piece on a node of its own, for levels of detail to simplify."""

import base64
import json
from array import array
from math import cos, sin, tau
from pathlib import Path

AROUND, ALONG = 8, 7
FLOAT, UNSIGNED = 5126, 5125


def write_rings(folder: Path, count: int, smooth: bool) -> Path:
    """Flat shading gives each corner a vertex of its own, which is six times as many."""
    points, normals, indices = array("f"), array("f"), array("I")
    for row in range(ALONG):
        for column in range(AROUND):
            u, v = tau * column / AROUND, tau * row / ALONG
            reach = 0.3 + 0.1 * cos(u)
            points.extend((reach * cos(v), 0.1 * sin(u), reach * sin(v)))
            normals.extend((cos(u) * cos(v), sin(u), cos(u) * sin(v)))
            corners = ((0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0))
            indices.extend((row + r) % ALONG * AROUND + (column + c) % AROUND for r, c in corners)
    times, turns = array("f", (0, 1)), array("f", (0, 0, 0, 1, 0.6, 0, 0, 0.8))
    parts = [points.tobytes(), indices.tobytes(), times.tobytes(), turns.tobytes(), normals.tobytes()]
    kinds = [(FLOAT, "VEC3", ALONG * AROUND), (UNSIGNED, "SCALAR", len(indices))]
    kinds += [(FLOAT, "SCALAR", 2), (FLOAT, "VEC4", 2), (FLOAT, "VEC3", ALONG * AROUND)]
    attributes = {"POSITION": 0, "NORMAL": 4} if smooth else {"POSITION": 0}
    channels = [{"sampler": 0, "target": {"node": i, "path": "rotation"}} for i in range(count)]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(count))}],
        "nodes": [{"mesh": 0, "translation": [i % 70, 0, i // 70]} for i in range(count)],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 1}]}],
        "animations": [{"samplers": [{"input": 2, "output": 3}], "channels": channels}],
        "accessors": [
            {"bufferView": i, "componentType": component, "type": kind, "count": size}
            for i, (component, kind, size) in enumerate(kinds)
        ],
        "bufferViews": [{"buffer": i, "byteLength": len(part)} for i, part in enumerate(parts)],
        "buffers": [
            {"byteLength": len(part), "uri": "data:;base64," + base64.b64encode(part).decode()}
            for part in parts
        ],
    }
    path = folder / f"rings_{count}.gltf"
    path.write_text(json.dumps(document))
    return path
