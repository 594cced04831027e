import os
import re
import sys
from pathlib import Path

import psutil
import pytest

from harness.processes import wait_for
from mocap_core.shared_memory import remove_abandoned_segments

pytest.importorskip("rclpy", reason="needs ROS")

NODE = """
import rclpy, time
rclpy.init()
node = rclpy.create_node("owner")
print("ready", flush=True)
time.sleep(100)
"""


def test_a_segment_is_removed_only_once_its_owner_is_dead(processes, tmp_path):
    owner = processes.start(sys.executable, "-c", NODE)
    owner.wait_for_output("ready", 60)
    held = (file.path for file in psutil.Process(owner.pid).open_files())
    lock = Path(next(path for path in held if re.search("_[0-9a-f]{16}_el$", path)))
    # Other nodes sweep the real folder. The copy is a link, so it shares Fast DDS's own lock.
    folder = tmp_path / "shm"
    folder.mkdir()
    kept = lock.with_name(f"mocap-test-{lock.name}")
    os.link(lock, kept)
    try:
        segment = folder / lock.name.removesuffix("_el")
        segment.touch()
        (folder / lock.name).symlink_to(kept)
        os.utime(kept, (0, 0))
        remove_abandoned_segments(folder)
        assert segment.exists()

        owner.kill()
        owner.wait()
        wait_for(lambda: remove_abandoned_segments(folder) or not any(folder.iterdir()))
    finally:
        kept.unlink()
