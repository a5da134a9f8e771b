"""Checks that includes run one way, and that system calls and inexact maths stay in their own files.

Usage: check_includes.py FILE..., from the repository's root.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "platform",
    "base",
    "math",
    "kernel",
    "scene",
    "eval",
    "ops",
    "dress",
    "image",
    "format",
    "options",
    "bake",
    "kits",
    "playback",
    "load",
    "pipeline",
    "project",
]
PUBLIC_ONLY = ("cli", "examples", "demo", "include")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

# The build hides what POSIX and GNU add to C11's headers, so it is enough to check which are included.
PLATFORM_FILES = ("src/platform/", "cli/platform")
PORTABLE_HEADER = re.compile(
    r"(assert|ctype|float|inttypes|limits|math|setjmp|std(align|arg|atomic|bool|def|int|io|lib)|string)\.h"
    r"|(arm_neon|[ei]mmintrin|wasm_simd128)\.h"
    r"|(jansson|libdeflate|lz4|meshoptimizer|openexr|png|utf8proc|zlib)\.h|(draco|meshkiln|stb)/.*"
    r"|\w+"  # C++'s own
)
ANGLED_INCLUDE = re.compile(r"^\s*#\s*include\s*<([^>]+)>", re.MULTILINE)
# What reaches the system all the same: through C11, the compiler, or the header that platform.h includes.
SYSTEM_CALL = re.compile(
    r"\b(?:(?:fopen|freopen|tmpfile|remove|rename|getenv|system)(?=\()|pthread_\w+|sched_\w+"
    r"|__builtin_cpu_\w+|_(?:GNU|DEFAULT|XOPEN|POSIX_C)_SOURCE)"
)
# Each C library rounds these in its own way.
INEXACT_MATHS = re.compile(
    r"\b(?:a?(?:sin|cos|tan)h?|atan2|exp(?:2|m1)?|log(?:2|10|1p)?|pow|cbrt|hypot|erfc?)[fl]?(?=\()"
)
COMMENT_OR_STRING = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')


def fault(source: tuple[str, ...], header: tuple[str, ...]) -> str | None:
    if ".." in header:
        return "names a header through a parent folder"
    if len(header) < 2 or header[0] not in LAYERS:
        return None
    if source[0] in PUBLIC_ONLY and not (header[0] == "platform" and source[1].startswith("platform_")):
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


def system_uses(text: str) -> list[str]:
    headers = [name for name in ANGLED_INCLUDE.findall(text) if not PORTABLE_HEADER.fullmatch(name)]
    return headers + SYSTEM_CALL.findall(text)


def faults(path: Path) -> Iterator[str]:
    text = path.read_text(encoding="utf-8")
    if path.parts[0] in ("src", "cli", "include") and not path.as_posix().startswith(PLATFORM_FILES):
        for name in system_uses(text):
            yield f"{path}: uses {name}: only src/platform and cli/platform* may call the system"
    if path.parts[0] == "src":
        for name in INEXACT_MATHS.findall(COMMENT_OR_STRING.sub("", text)):
            yield f"{path}: uses {name}, which differs between platforms: see src/math/elementary.h"
    for name in INCLUDE.findall(text):
        if reason := fault(path.parts, Path(name).parts):
            yield f"{path}: includes {name}: {reason}"
    if path.suffix == ".h" and in_a_circle(path):
        yield f"{path}: includes itself in a circle"


if __name__ == "__main__":
    found = [line for name in sys.argv[1:] for line in faults(Path(name))]
    sys.exit("\n".join(found) or 0)
