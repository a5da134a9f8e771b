"""The small failing inputs beside the corpus, each with a script that checks its result."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor


def test_every_fault_is_mended(corpus, build):
    def run(script):
        return subprocess.run(["sh", script, build / "meshkiln"], capture_output=True, text=True, timeout=600)

    scripts = sorted((corpus.parent / "faults").glob("*/check.sh"))
    assert scripts
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(scripts, pool.map(run, scripts), strict=True))
    failures = [
        f"{s.parent.name}: {done.stdout}{done.stderr}" for s, done in results.items() if done.returncode
    ]
    assert not failures, "\n".join(failures)
