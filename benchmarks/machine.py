"""What a timing depends on, to print beside it."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

# A child's peak memory starts at its parent's size, so a small process stands between the two.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def describe(*packages: str) -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16") if flag in text.split()]
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    return (
        f"{name[1] if name else platform.machine()} ({', '.join(features)}), {os.cpu_count()} "
        f"cores, Python {platform.python_version()}, {versions}"
    )


def run_command(arguments: Sequence[object]) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `otherwords` command."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "otherwords"]
    # pip compiles what it installs, so Python must be free to keep bytecode here too.
    caching = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command += map(str, arguments)
    ran = subprocess.run(command, capture_output=True, text=True, env=caching)
    if ran.returncode:
        sys.exit(ran.stderr)
    seconds, peak = map(float, ran.stdout.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
