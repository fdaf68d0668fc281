"""Installs the programs that lodeseek is compared with."""

import shutil
import subprocess
from pathlib import Path

from harness.measure import BenchmarkError, output_of
from harness.report import note
from harness.workspace import CACHE, ROOT


def conda_forge(name: str, *packages: str) -> Path:
    """The prefix of a cached environment, with its programs in bin/."""
    prefix = CACHE / "peers" / name
    ready = prefix / ".ready"
    if not ready.exists():
        if not shutil.which("micromamba"):
            raise BenchmarkError(f"{name} comes from conda-forge, which needs micromamba on PATH")
        note(f"installing {' '.join(packages)} in {prefix}")
        output_of(["micromamba", "create", "--yes", "-p", prefix, "-c", "conda-forge", *packages])
        ready.touch()
    return prefix


def debian(*packages: str) -> None:
    if subprocess.run([ROOT / "scripts" / "install-packages", "--named", *packages]).returncode:
        raise BenchmarkError(f"cannot install {' '.join(packages)}")
