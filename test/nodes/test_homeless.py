import os
import time

from cogbot.bench.live.processes import Command


def test_a_node_starts_for_a_user_with_no_home_folder(monkeypatch):
    for name in ("ROS_LOG_DIR", "ROS_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", f"{os.devnull}/nobody")

    with Command("node", "deadman") as node:
        while not (node.ended or "\n" in node.stderr) and time.monotonic() < node.began + 120:
            time.sleep(0.05)

        assert "[deadman]: the base stays still" in node.stderr
