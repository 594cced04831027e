"""The page's own unit tests, which run under Node."""

import subprocess
from pathlib import Path

from harness.needs import missing, program

WEB = Path(__file__).parents[1] / "web"


def test_the_client_and_the_scene_pass_their_unit_tests():
    npm = program("npm")
    if not (WEB / "node_modules").is_dir():
        missing(f"the page's packages: run npm ci in {WEB}")
    result = subprocess.run([npm, "--silent", "test"], cwd=WEB, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
