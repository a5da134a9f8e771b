"""Writes Alembic's container, Ogawa. Blender's own exporter is absent from some builds, and knows no colours
of materials. Samples go to the file as they come, each distinct one once; the outline follows at the end."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

# A reference is a place in the file. This bit tells data from a group of references.
EMPTY = DATA = 1 << 63
KEY_BYTES = 16  # a sample starts with a hash of itself
TYPE_CODES = {"i1": 2, "u1": 1, "u4": 5, "i4": 6, "u8": 7, "f4": 10, "f8": 11}
WIDE_NUMBERS, OWN_SAMPLING, CHANGED_RANGE, INLINE_METADATA = 2 << 2, 1 << 8, 1 << 9, 255 << 20


@dataclass
class Series:
    """A property: the reference of a sample for each frame, or of one for all."""

    samples: Sequence[int]
    kind: str
    extent: int = 1
    is_array: bool = True
    metadata: str = ""


@dataclass
class Compound:
    children: dict[str, Series | Compound]
    metadata: str = ""


def counted(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<I", len(encoded)) + encoded


@dataclass
class Object:
    name: str
    schema: str
    properties: dict[str, Series | Compound]
    children: list[Object] = field(default_factory=list)


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.stored: dict[bytes, int] = {}
        self.size = file.write(b"Ogawa\0\0\1" + bytes(8))

    def block(self, count: int, content: bytes) -> int:
        place = self.size
        self.size += self.file.write(struct.pack("<Q", count)) + self.file.write(content)
        return place

    def data(self, content: bytes) -> int:
        return DATA | self.block(len(content), content)

    def group(self, references: Sequence[int]) -> int:
        return self.block(len(references), struct.pack(f"<{len(references)}Q", *references))

    def store(self, values: Any, kind: str) -> int:
        """Equal samples get equal references."""
        content = np.asarray(values, "<" + kind).tobytes()
        key = hashlib.sha1(content).digest()[:KEY_BYTES]
        if key not in self.stored:
            self.stored[key] = self.data(key + content) if content else EMPTY
        return self.stored[key]

    def load(self, reference: int, kind: str) -> Any:
        if reference == EMPTY:
            return np.empty(0, kind)
        self.file.seek(reference & ~DATA)
        (size,) = struct.unpack("<Q", self.file.read(8))
        content = self.file.read(size)
        self.file.seek(self.size)
        return np.frombuffer(content, "<" + kind, offset=KEY_BYTES)

    def series(self, given: Series) -> tuple[int, int, bytes]:
        """Its group, and its header's bits and numbers. Samples repeated at either end are left out."""
        samples = given.samples
        changes = [i for i in range(1, len(samples)) if samples[i] != samples[i - 1]]
        first, last = (changes[0], changes[-1]) if changes else (0, 0)
        kept = [samples[0], *(samples[first : last + 1] if changes else [])]
        references = [each for sample in kept for each in (sample, EMPTY)] if given.is_array else kept
        bits = (2 if given.is_array else 1) | TYPE_CODES[given.kind] << 4 | given.extent << 12
        numbers = struct.pack("<4I", len(samples), first, last, 1)
        return self.group(references), bits | OWN_SAMPLING | CHANGED_RANGE, numbers

    def compound(self, properties: dict[str, Series | Compound]) -> int:
        groups, headers = [], []
        for name, child in properties.items():
            group, bits, numbers = (
                self.series(child) if isinstance(child, Series) else (self.compound(child.children), 0, b"")
            )
            groups.append(group)
            headers += [struct.pack("<I", bits | WIDE_NUMBERS | INLINE_METADATA), numbers]
            headers += [counted(name), counted(child.metadata)]
        return self.group([*groups, self.data(b"".join(headers))]) if groups else 0

    def object(self, given: Object) -> int:
        groups = [self.compound(given.properties), *map(self.object, given.children)]
        headers = [
            counted(child.name) + b"\xff" + counted(f"schema={child.schema}") for child in given.children
        ]
        return self.group([*groups, self.data(b"".join(headers) + bytes(32))])

    def finish(self, root: Object, frames: int, rate: float) -> None:
        top = self.object(Object("", "", {}, [root]))
        samplings = struct.pack("<IdIdIdId", 1, 1, 1, 0, frames, 1 / rate, 1, 0)
        versions = [self.data(struct.pack("<i", version)) for version in (0, 10800)]
        outline = self.group([*versions, top, EMPTY, self.data(samplings), EMPTY])
        self.file.seek(5)
        self.file.write(b"\xff\0\1" + struct.pack("<Q", outline))
