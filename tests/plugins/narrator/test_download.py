import os
import subprocess
import sys

from storyforge_narrator.download import is_voice_intact

from tests.models.fake_hub import CONTENT, FakeHub, serve_in_background

# A new process, because the hub client reads its environment variables when it is imported.
DOWNLOAD_SCRIPT = """
import pathlib, sys
from storyforge_narrator.download import ensure_voice
ensure_voice(pathlib.Path(sys.argv[1]), print)
"""


def test_ensure_voice_downloads_with_huge_timeouts_and_refuses_wrong_checksum(tmp_path):
    with serve_in_background(FakeHub()) as hub:
        variables = {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "no_proxy": "127.0.0.1",
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
            "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
        }
        command = [sys.executable, "-c", DOWNLOAD_SCRIPT, tmp_path / "voice"]
        result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    assert "ValueError: SHA-256 mismatch" in result.stderr
    assert str(len(CONTENT)) in result.stdout.split()
    assert not is_voice_intact(tmp_path / "voice")
