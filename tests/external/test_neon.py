"""The NEON kernels, cross-compiled and run under qemu-user, give this machine's scalar bits."""

import platform
import subprocess

import pytest


def digests(*command):
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {name: words for name, *words in map(str.split, lines)}


@pytest.mark.skipif(platform.machine() == "aarch64", reason="the unit tests run NEON natively here")
def test_neon_gives_the_scalar_bits(root, build, tmp_path):
    sources = [
        *sorted((root / "src/kernel").glob("*.c")),
        root / "tests/support/kernel_trial.c",
        root / "tests/tools/kernel_digests.c",
    ]
    flags = [
        "-std=c11",
        "-O2",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-static",
    ]
    includes = [f"-I{root / folder}" for folder in ("include", "src", "tests")]
    program = tmp_path / "kernel_digests"
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *includes, *sources, "-lm", "-o", program], check=True)

    wanted = digests(build / "tests" / "kernel_digests")["scalar"]
    assert digests("qemu-aarch64", program) == {"scalar": wanted, "neon": wanted}
