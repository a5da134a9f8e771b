"""A reader of the effects table, written from docs/format.md with none of meshkiln's code."""

import json

import numpy as np
import OpenImageIO

FIELDS = {
    "remesh": ["position", "normal", "motion", "color", "uv"],
    "sprite": ["position", "color", "size"],
    "color": ["color", "alpha"],
}


class EffectsTable:
    def __init__(self, manifest_path):
        self.manifest = json.loads(manifest_path.read_text())
        self.effects = self.manifest["effects"]
        self.pages = [
            manifest_path.parent / name for (name,) in self.manifest["textures"]["effects"]["pages"]
        ]
        pictures = [OpenImageIO.ImageInput.open(str(page)).read_image("uint8") for page in self.pages]
        assert {p.shape for p in pictures} == {(self.effects["rows_per_page"], self.effects["width"], 3)}
        self.texels = np.concatenate(pictures).reshape(-1, 3).astype(int)
        self.parts = [
            part for part in ("remesh", "sprite") for _ in range(self.effects.get(part, {}).get("runs", 0))
        ]
        self.runs = len(self.parts)
        self.parts += [part for part in ("color", "visibility") if part in self.effects]

    def word(self, n):
        return int(self.texels[n] @ (65536, 256, 1))

    def triple(self, n, texels):
        return 256 ** np.arange(texels)[::-1] @ self.texels[n : n + texels]

    def number(self, part, slot):
        return self.word(self.runs + (self.parts.index(part) - self.runs) * self.manifest["slots"] + slot)

    def list(self, frame, index):
        directory = self.runs + (len(self.parts) - self.runs) * self.manifest["slots"]
        at = directory + 3 * (frame * len(self.parts) + index)
        return self.word(at) + 2**24 * self.word(at + 1), self.word(at + 2)

    def record(self, part, start, index):
        fields = {name: self.effects[part][name] for name in FIELDS[part]}
        at, record = start + index * sum(field["texels"] for field in fields.values()), {}
        for name, field in fields.items():
            share = self.triple(at, field["texels"]) / max(256 ** field["texels"] - 1, 1)
            record[name] = share * field["scale"] + field["bias"]
            at += field["texels"]
        return record

    def corners(self, frame):
        """The record of each corner that shows."""
        each, records = self.effects["remesh"]["index_texels"], []
        for run in range(self.effects["remesh"]["runs"]):
            start, count = self.list(frame, run)
            assert 3 * count <= self.word(run)
            indices = [index for face in range(count) for index in self.triple(start + face * each, each)]
            records += [self.record("remesh", start + count * each, index) for index in indices]
        return records

    def particles(self, frame):
        """The record of each slot of the first run, alive or not."""
        start, count = self.list(frame, self.parts.index("sprite"))
        return [self.record("sprite", start, index) for index in range(count)]

    def color(self, frame, slot):
        start, _ = self.list(frame, self.parts.index("color"))
        record = self.record("color", start, self.number("color", slot) - 1)
        return [*record["color"], record["alpha"][0]]

    def shows(self, frame, slot):
        number = self.number("visibility", slot)
        return number == 0 or self.texels[self.list(frame, len(self.parts) - 1)[0] + number - 1][0] > 0
