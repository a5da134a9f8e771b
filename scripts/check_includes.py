"""Checks that includes run one way: check_includes.py FILE..., from the repository's root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "platform", "base", "math", "kernel", "scene", "eval", "ops", "dress", "format", "image",
    "options", "bake", "kits", "playback", "load", "pipeline",
]
PUBLIC_ONLY = ("cli", "examples", "demo", "include")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def fault(source: tuple[str, ...], header: tuple[str, ...]) -> str | None:
    if ".." in header:
        return "names a header through a parent folder"
    if len(header) < 2 or header[0] not in LAYERS:
        return None
    if source[0] in PUBLIC_ONLY:
        return "may use public headers only"
    if source[0] != "src":
        return None
    if LAYERS.index(header[0]) > LAYERS.index(source[1]):
        return f"{source[1]} lies below {header[0]}"
    if source[1] == "format" and header[0] == "ops":
        return "a format may not use ops"
    if source[1] == header[0] == "format" and len(header) > 2 and header[1] != source[2]:
        return "a format may not use another"
    return None


def in_a_circle(start: Path) -> bool:
    seen: set[Path] = set()
    waiting = [start]
    while waiting:
        for name in INCLUDE.findall(waiting.pop().read_text(encoding="utf-8")):
            header = Path("src", name)
            if header == start:
                return True
            if header not in seen and header.is_file():
                seen.add(header)
                waiting.append(header)
    return False


def faults(path: Path) -> Iterator[str]:
    for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
        if reason := fault(path.parts, Path(name).parts):
            yield f"{path}: includes {name}: {reason}"
    if path.suffix == ".h" and in_a_circle(path):
        yield f"{path}: includes itself in a circle"


if __name__ == "__main__":
    found = [line for name in sys.argv[1:] for line in faults(Path(name))]
    sys.exit("\n".join(found) or 0)
