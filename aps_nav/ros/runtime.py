"""Running one node in a process, from start to clean end."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from aps_nav.errors import ApsError
from aps_nav.ros.local_requests import answering
from aps_nav.ros.node import StackNode
from aps_nav.stack.discovery import configure_dds
from aps_nav.stack.signals import Interruption

_LONGEST_WAIT = 2.0  # seconds
_GRACE = 3.0  # for the worker to cancel its goals and end its job
_FLUSH = 0.05  # for the last results to be sent


def run_node(make: Callable[[], StackNode], interruption: Interruption, arguments: Sequence[str] = ()) -> Any:
    """Spin until a signal comes, and return None; or until the node's one job ends, and return its result."""
    configure_dds()
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise ApsError(f"ROS cannot start: {error}") from error
    executor = SingleThreadedExecutor()

    def rouse(*_: object) -> None:
        """End a wait. After a mere `wake`, the executor would go on with it."""
        executor.create_task(lambda: None)

    with ExitStack() as cleanup:
        cleanup.callback(rclpy.try_shutdown)
        cleanup.callback(executor.shutdown, timeout_sec=0)
        node = make()
        cleanup.callback(node.closing.set)  # after a crash too, or a waiting worker would keep the process alive
        executor.add_node(node)
        node.start()
        if node.job is None:
            node.greet()
            cleanup.enter_context(answering(node))
        else:
            node.job.add_done_callback(rouse)
        interruption.on_signal(rouse)
        while not interruption.signal and not (node.job and node.job.done()):
            executor.spin_once(_LONGEST_WAIT)
        is_idle = _wind_down(node, executor)
        destroy(node)
    if not is_idle:  # in a download or a long computation, which no flag can end
        sys.stdout.flush()
        os._exit(0 if node.job is None else interruption.exit_code)
    return node.job.result() if node.job and not interruption.signal else None


def destroy(node: Node) -> None:
    """End a node now. rclpy leaves its actions to the garbage collector, and they keep its DDS participant alive."""
    for action in [each for each in node.waitables if isinstance(each, ActionClient | ActionServer)]:
        action.destroy()
    node.destroy_node()


def _wind_down(node: StackNode, executor: SingleThreadedExecutor) -> bool:
    """Keep spinning while the workers end their jobs. Returns whether they did."""
    node.closing.set()
    naps = [worker.submit(time.sleep, _FLUSH) for worker in node.workers]
    deadline = time.monotonic() + _GRACE
    while not all(nap.done() for nap in naps) and time.monotonic() < deadline:
        executor.spin_once(_FLUSH)
    return all(nap.done() for nap in naps)
