"""How far DDS looks for other nodes. Sourcing ROS chooses the whole subnet, so the stack makes its own choice."""

import os
import socket
from collections.abc import Mapping

from aps_nav.errors import ApsError

DISCOVERIES = LOCALHOST, SUBNET, INHERIT = "localhost", "subnet", "inherit"
DEFAULT_VARIABLE = "APS_NAV_DISCOVERY"

RANGE, PEERS, SERVER = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"
LOCALHOST_ONLY = "ROS_LOCALHOST_ONLY"  # Humble's only setting. On Jazzy it overrides the range and the peers.
MIDDLEWARE = "RMW_IMPLEMENTATION"

_CYCLONE_VARIABLE = "CYCLONEDDS_URI"
_MORE_PROCESSES = "<Discovery><MaxAutoParticipantIndex>99</MaxAutoParticipantIndex></Discovery>"


def is_humble() -> bool:
    """Whether the sourced ROS is Humble, which knows no discovery range and no static peers."""
    return os.environ.get("ROS_DISTRO") == "humble"


def default_discovery() -> str:
    """The choice where no argument makes one."""
    choice = os.environ.get(DEFAULT_VARIABLE, "").lower() or LOCALHOST
    if choice not in DISCOVERIES:
        raise ApsError(f"{DEFAULT_VARIABLE} must be one of {', '.join(DISCOVERIES)}, not {choice!r}")
    return choice


def discovering(discovery: str, peer: str = "") -> dict[str, str]:
    """The variables with which DDS looks so far, and for the peer too."""
    variables = {} if discovery == INHERIT else {RANGE: discovery.upper()}
    if is_humble() and discovery != INHERIT:
        variables[LOCALHOST_ONLY] = "1" if discovery == LOCALHOST else "0"
    elif LOCALHOST_ONLY in os.environ and (peer or discovery == SUBNET):
        variables[LOCALHOST_ONLY] = ""
    if peer:
        variables[PEERS] = ";".join(filter(None, [os.environ.get(PEERS), _address_of(peer)]))
    return variables


def is_confined(environment: Mapping[str, str]) -> bool:
    """Whether DDS looks only on this machine, apart from any static peers or Discovery Server."""
    has_range = not is_humble() and environment.get(RANGE) in ("LOCALHOST", "OFF")
    return has_range or environment.get(LOCALHOST_ONLY) == "1"


def configure_dds() -> None:
    """Prepare this process for DDS, before ROS starts in it."""
    # A Discovery Server tells a plain client only of topics that it uses. The nodes look at a topic before they use it.
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"
    if is_humble() and is_confined(os.environ):  # Cyclone DDS would then admit only ten processes on the machine
        os.environ[_CYCLONE_VARIABLE] = ",".join(filter(None, [_MORE_PROCESSES, os.environ.get(_CYCLONE_VARIABLE)]))


def unseen_advice() -> str:
    """What to add to the news that a part of the robot is missing, if this process's discovery may be the cause."""
    if not is_confined(os.environ):
        return ""
    here = f"; if it is on this one, start it with {LOCALHOST_ONLY}=1" if is_humble() else ""
    return f"; discovery keeps to this machine, so if it is on another, give discovery:={SUBNET}{here}"


def _address_of(peer: str) -> str:
    if is_humble():
        raise ApsError(f"peer needs ROS 2 Jazzy; on Humble, leave it out and give discovery:={SUBNET} on both sides")
    try:
        return socket.gethostbyname(peer)
    except (OSError, UnicodeError) as error:
        raise ApsError(f"the peer {peer!r} is no known name or IPv4 address") from error
