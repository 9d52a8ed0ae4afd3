"""Ending a node that has not finished starting."""

import os
import signal
import subprocess
import sys

import pytest

from aps_nav.stack.signals import hold_signals

ENDLESS_IMPORT = "import time\nprint('importing', flush=True)\nwhile True: time.sleep(1)"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("is_importing", [False, True])
def test_a_signal_does_not_wait_for_a_nodes_imports(tmp_path, ending, is_importing):
    (tmp_path / "rclpy.py").write_text(ENDLESS_IMPORT)
    command = [sys.executable, "-m", "aps_nav.ros.main", "navigator"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, preexec_fn=hold_signals) as node:
        try:
            if is_importing:
                assert node.stdout.readline() == b"importing\n"
            node.send_signal(ending)
            assert node.wait(60) == 0
        finally:
            node.kill()
