"""Real OpenSearch nodes on loopback, for benchmarks and for the tests of the cluster."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness.searching import opensearch_prefix

NOBODY = 65534


def start_node(home: Path, heap: str, settings: dict[str, object]) -> "subprocess.Popen[Any]":
    """OpenSearch refuses to run as root, so it runs from a copy that an ordinary user can read. A
    home that was used before keeps its data."""
    is_root = os.geteuid() == 0
    if not (home / "bin").exists():
        prefix = opensearch_prefix()
        shutil.copytree(prefix / "libexec" / "opensearch", home, dirs_exist_ok=True)
        shutil.copytree(prefix / "lib" / "jvm", home / "jdk", ignore_dangling_symlinks=True)
        (home / "plugins").mkdir(exist_ok=True)
        if is_root:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], check=True)
    user: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if is_root else {}
    settings = settings | {
        "network.host": "127.0.0.1",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    return subprocess.Popen(
        [home / "bin" / "opensearch", *(f"-E{key}={value}" for key, value in settings.items())],
        env={"PATH": os.defpath, "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}"},
        cwd=home,
        stdout=subprocess.DEVNULL,
        **user,
    )
