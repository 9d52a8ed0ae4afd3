"""How a command finds a running stack, from a shell whose ROS settings may differ from the stack's."""

import os
import re
import sys

from aps_nav.errors import ApsError
from aps_nav.stack import discovery
from aps_nav.stack.sockets import DISCOVERY, ask, local_nodes

DOMAIN_VARIABLE = "ROS_DOMAIN_ID"
SEARCH_TIME = 10.0  # seconds for DDS to find a stack

_SHARED = (discovery.RANGE, discovery.LOCALHOST_ONLY, discovery.PEERS, discovery.SERVER, discovery.MIDDLEWARE)
_SETTING = re.compile(r"^(\w+)=([\w.:;\[\] -]+)$", re.MULTILINE)  # never a path, since any user can run a node
_PATIENCE = 2.0  # seconds


def shell_domain() -> int:
    """The ROS domain that this process would join."""
    text = os.environ.get(DOMAIN_VARIABLE, "").strip() or "0"
    if not text.isdecimal():
        raise ApsError(f"{DOMAIN_VARIABLE} must be a whole number, not {text!r}")
    return int(text)


def own_discovery() -> str:
    """A node's answer to the question of how its discovery is set."""
    return "\n".join(f"{name}={os.environ.get(name, '')}" for name in _SHARED)


def join_local_stack(namespace: str) -> bool:
    """Set this process's discovery as that of a stack on this machine is. Returns whether there is such a stack.

    For another middleware, the program runs again from the top.
    """
    nodes = [node for node in local_nodes(namespace) if node.domain == shell_domain()]
    for _, answer in ask(nodes, DISCOVERY, _PATIENCE):
        theirs, middleware = dict(_SETTING.findall(answer)), os.environ.get(discovery.MIDDLEWARE) or None
        for name in _SHARED:
            os.environ.pop(name, None)
        os.environ.update({name: theirs[name] for name in _SHARED if name in theirs})
        if "rclpy" in sys.modules and middleware != theirs.get(discovery.MIDDLEWARE):  # it may have loaded ours
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        return True
    return False


def not_found(name: str) -> ApsError:
    """The error for a service or action that DDS did not find. It names the stacks that do run here."""
    stacks = sorted({(node.domain, node.namespace) for node in local_nodes()})
    places = " and ".join(f"{DOMAIN_VARIABLE}={domain} --namespace {namespace}" for domain, namespace in stacks)
    far = f"for one on another computer, export {discovery.DEFAULT_VARIABLE}={discovery.SUBNET}"
    return ApsError(
        f"no stack offers {name}; is it running, with the same namespace and {DOMAIN_VARIABLE}? "
        + (f"This machine has nodes with {places}" if places else f"This machine runs none; {far}")
    )
