import os
import re
import subprocess

from conftest import BINARY, ROOT


def test_the_demo_answers_its_four_queries():
    output = subprocess.run(
        [ROOT / "scripts" / "demo"],
        env=os.environ | {"LODESEEK_BINARY": str(BINARY)},
        stdout=subprocess.PIPE,
        text=True,
        timeout=200,
        check=True,
    ).stdout
    subjects = re.findall(r"resource/(\w+)", (ROOT / "scripts/sample/labels.nt").read_text())
    answers = output.split("$ lodeseek search")[1:]
    assert [[name for name in subjects if name in answer] for answer in answers] == [
        ["Madonna_"],
        ["Justin_Bieber"],
        ["Justin_Bieber", "Miley_Cyrus"],
        ["Burj_Khalifa"],
    ]
