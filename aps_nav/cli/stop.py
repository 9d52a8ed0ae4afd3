"""The work of `aps-nav stop`. A robot may be driving while this loads, so it imports as little as it can."""

import os
from contextlib import suppress

from aps_nav.errors import ApsError
from aps_nav.stack import discovery
from aps_nav.stack.finding import DOMAIN_VARIABLE, SEARCH_TIME, join_local_stack, shell_domain
from aps_nav.stack.namespaces import absolute_namespace
from aps_nav.stack.sockets import STOP, ask, local_nodes

_PATIENCE = 3.0  # seconds


def halt(namespace: str) -> None:
    """Halt the robot through its node's socket, or through DDS if no node on this machine confirms it.

    A shell that names no domain halts this machine's robots in every domain, and then also any other in domain 0.
    """
    namespace, domain = absolute_namespace(namespace), shell_domain()
    is_named = bool(os.environ.get(DOMAIN_VARIABLE))
    nodes = [node for node in local_nodes(namespace) if node.hears_stop and (node.domain == domain or not is_named)]
    answers = list(ask(nodes, STOP, _PATIENCE))
    for node, answer in answers:
        print(answer if node.domain == domain else f"with {DOMAIN_VARIABLE}={node.domain}: {answer}", flush=True)
    if not answers:
        print(_through_dds(namespace, SEARCH_TIME))
    elif len(answers) < len(nodes):
        raise ApsError(f"{len(nodes)} robots on this machine have that namespace, and not all confirmed the stop")
    elif all(node.domain != domain for node in nodes) and _has_rclpy():
        with suppress(ApsError):
            print(_through_dds(namespace, _PATIENCE))


def _has_rclpy() -> bool:
    from importlib.util import find_spec

    return bool(find_spec("rclpy"))


def _through_dds(namespace: str, search_time: float) -> str:
    """With no node here to copy, it looks as far as the shell does: a stop must not fall short."""
    if not join_local_stack(namespace):
        choice = discovery.default_discovery()
        if choice != discovery.LOCALHOST or not {discovery.RANGE, discovery.LOCALHOST_ONLY} & set(os.environ):
            os.environ.update(discovery.discovering(choice))
    if not _has_rclpy():
        from aps_nav.stack.workspace import enter_workspace

        enter_workspace()
    from aps_nav.ros.stop import call_stop

    return call_stop(namespace, search_time)
