"""A pytest plugin that keeps Node running, as starting it for each of thousands of commands takes too long.

Plain calls in tests/cli run in the package's one-thread module, on its disk. The real command still serves
those that ask for threads or set up a process of their own, and all of tests/platforms.
"""

import json
import select
import subprocess
from pathlib import Path

import pytest

TIMEOUT_SECONDS = 300


class Resident:
    process = None

    def run(self, words, folder):
        if not self.process or self.process.poll() is not None:
            script = Path(__file__).with_suffix(".mjs")
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(["node", script], encoding="utf-8", **pipes)
        print(json.dumps({"words": words, "folder": str(folder)}), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]:
            self.process.kill()
        line = self.process.stdout.readline()
        assert line, f"Node ended with status {self.process.wait()}"
        reply = json.loads(line)
        return subprocess.CompletedProcess(words, reply["status"], reply["stdout"], reply["stderr"])


RESIDENT = Resident()


@pytest.fixture(autouse=True)
def use_the_resident(request, monkeypatch):
    if request.path.parent.name != "cli" or "meshkiln" not in request.fixturenames:
        return
    program_class = type(request.getfixturevalue("meshkiln"))
    start_the_command = program_class.__call__

    def call(program, *words, status=0, **options):
        words = [str(word) for word in words]
        if "--threads" in words or set(options) - {"cwd"}:
            return start_the_command(program, *words, status=status, **options)
        done = RESIDENT.run(words, options.get("cwd", program.folder))
        assert done.returncode == status, done.stderr
        return done

    monkeypatch.setattr(program_class, "__call__", call)
