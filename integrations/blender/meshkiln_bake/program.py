"""Finds and runs meshkiln."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Generator
from pathlib import Path
from typing import Any, TypeVar

import bpy

from .capture import BakeError

T = TypeVar("T")

NAME = "meshkiln"
BUNDLED = Path(__file__).parent / "bin" / (NAME + ".exe" if os.name == "nt" else NAME)


def find_program(preference: str) -> str:
    """The one in the preferences, else the add-on's own, else the one on the PATH."""
    if preference in ("", NAME) and BUNDLED.is_file():
        if not os.access(BUNDLED, os.X_OK):  # Blender unpacks a zip without its permissions
            BUNDLED.chmod(0o755)
        return str(BUNDLED)
    program = shutil.which(bpy.path.abspath(preference or NAME))
    if not program:
        raise BakeError("meshkiln was not found; give its path in the add-on's preferences")
    return str(program)


def run_program(command: list[str], scratch: Path, status: T) -> Generator[T, None, dict[str, Any]]:
    """Yields `status` until it ends, and returns its JSON. Closing the generator stops it."""
    report, log = scratch / "report.json", scratch / "messages.txt"
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with (
        report.open("wb") as output,
        log.open("wb") as messages,
        subprocess.Popen(command, stdout=output, stderr=messages, creationflags=no_console) as process,
    ):
        try:
            while process.poll() is None:
                yield status
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
        finally:
            process.terminate()
    if process.returncode != 0:
        # The cause comes last. The name of a temporary file would mean nothing to the artist.
        text = log.read_text(encoding="utf-8", errors="replace").rpartition("meshkiln: error: ")[2].strip()
        text = re.sub(re.escape(str(scratch)) + r".[\w.]+: ", "", text)
        raise BakeError(text or f"meshkiln stopped with status {process.returncode}")
    return dict(json.loads(report.read_bytes()))
