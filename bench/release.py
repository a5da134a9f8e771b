"""An earlier release's program, built from the git history, to measure against in the same run."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

from measure import Failed

FIRST_RELEASE = "fc034fd"
ROOT = Path(__file__).resolve().parent.parent


def build_release(commit: str, build: Path) -> Path | None:
    """None if there is no such commit, as in a shallow clone. The program stays for the next run."""
    folder = build / f"release-{commit}"
    program = folder / "build/meshkiln"
    if program.exists():
        return program
    try:
        archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    jobs = str(os.cpu_count() or 1)
    for words in (["-B", "build"], ["--build", "build", "--target", "meshkiln", "--parallel", jobs]):
        done = subprocess.run(["cmake", *words], cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Failed(f"building {commit}\n{done.stderr[-2000:]}")
    return program
