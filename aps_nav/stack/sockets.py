"""The Unix socket on which each node hears the commands of its own machine, whatever DDS can see.

It takes two requests: a stop, and the question of how the node's discovery is set. Its name is abstract, so it ends
with its process, and reaches as far as the loopback interface does. This module needs no ROS, and loads quickly.
"""

import os
import re
import socket
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress

STOP, DISCOVERY = b"stop", b"discovery"
LONGEST_MESSAGE = 8192  # bytes

_NAME = re.compile(rb"@(aps_nav:(\d+):(stop|node):\w+:(/[\w/~]*))$", re.MULTILINE)
_LONGEST_NAMESPACE = 64  # a socket's name holds 107 bytes


class LocalNode:
    """A node that runs on this machine."""

    def __init__(self, name: bytes, domain: bytes, role: bytes, namespace: bytes) -> None:
        self.address, self.hears_stop = b"\0" + name, role == STOP
        self.domain, self.namespace = int(domain), namespace.decode()


def bound_socket(domain: int, namespace: str, hears_stop: bool) -> socket.socket:
    """A node's own socket."""
    own = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    own.bind(f"\0aps_nav:{domain}:{'stop' if hears_stop else 'node'}:{os.urandom(6).hex()}:{_shortened(namespace)}")
    return own


def local_nodes(namespace: str | None = None) -> list[LocalNode]:
    """The nodes of every domain that are in an absolute namespace, or else in any. A sandbox may hide them."""
    nodes = []
    with suppress(OSError), open("/proc/net/unix", "rb") as table:  # noqa: PTH123, since pathlib is slow to import
        nodes = [LocalNode(*parts) for parts in _NAME.findall(table.read())]
    return [node for node in nodes if namespace is None or node.namespace == _shortened(namespace)]


def ask(nodes: Sequence[LocalNode], request: bytes, timeout: float) -> Iterator[tuple[LocalNode, str]]:
    """Send a request to all the nodes at once, and yield the answers that come within so many seconds."""
    deadline, asked = time.monotonic() + timeout, {}
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as own:
        own.bind("")  # Linux gives it a name, to which the answers go
        for node in nodes:
            with suppress(OSError):  # it has just ended, or has long been frozen
                own.sendto(request, socket.MSG_DONTWAIT, node.address)
                asked[node.address] = node
        with suppress(TimeoutError):
            while asked and (left := deadline - time.monotonic()) > 0:
                own.settimeout(left)
                answer, sender = own.recvfrom(LONGEST_MESSAGE)
                if sender in asked:
                    yield asked.pop(sender), answer.decode(errors="replace")


def _shortened(namespace: str) -> str:
    if len(namespace) <= _LONGEST_NAMESPACE:
        return namespace
    return f"{namespace[: _LONGEST_NAMESPACE - 9]}~{zlib.crc32(namespace.encode()):08x}"
