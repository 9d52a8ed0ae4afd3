"""A node's side of its Unix socket, which `aps_nav.stack.sockets` describes."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rclpy.executors import await_or_execute
from rclpy.node import Node
from std_srvs.srv import Trigger

from aps_nav.ros import names
from aps_nav.stack.finding import own_discovery, shell_domain
from aps_nav.stack.sockets import DISCOVERY, LONGEST_MESSAGE, STOP, bound_socket


@contextmanager
def answering(node: Node) -> Iterator[None]:
    """Answer the commands of this machine. A stop runs the node's own `stop` service, if it has one."""
    executor = node.executor
    service = next((each for each in node.services if each.srv_name.rpartition("/")[2] == names.STOP), None)

    def answer(text: str, sender: bytes) -> None:
        with suppress(OSError, TypeError):  # the sender has ended, or has no name
            own.sendto(text.encode(), socket.MSG_DONTWAIT, sender)

    async def stop(sender: bytes) -> None:
        response = await await_or_execute(service.callback, Trigger.Request(), Trigger.Response())  # type: ignore[union-attr]
        if response.success:
            answer(response.message, sender)

    def listen() -> None:
        while not closed.is_set():
            request, sender = own.recvfrom(LONGEST_MESSAGE)
            if request == DISCOVERY:
                answer(own_discovery(), sender)
            elif request == STOP and service:
                executor.create_task(stop, sender)

    with bound_socket(shell_domain(), node.get_namespace(), service is not None) as own:
        closed, listener = threading.Event(), threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield
        finally:
            closed.set()
            own.shutdown(socket.SHUT_RD)  # which ends the listener's wait
            listener.join()
