"""The clients that scripts/install-clients brings, in an environment of their own."""

import json
import os
import shutil
import subprocess

import pytest

from conftest import BINARY, ROOT

SCRIPTS = ROOT / "tests" / "clients"


def installed():
    folder = BINARY.parent / "clients"
    if not shutil.which("micromamba") and not (folder / "installed").exists():
        pytest.skip("the outside clients are installed with micromamba, which is absent")
    subprocess.run([ROOT / "scripts" / "install-clients", folder], check=True)
    return folder


def run_client(program, *arguments):
    """Runs that environment's python or node, and gives the JSON that it prints."""
    folder = installed()
    environment = {**os.environ, "NODE_PATH": str(folder / "node_modules")}
    done = subprocess.run([folder / "bin" / program, *arguments], env=environment, text=True,
                          capture_output=True, timeout=500)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
