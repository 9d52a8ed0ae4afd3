"""The check of who can command the robot, and whom the robot can hear."""

import os

from aps_nav.ros.doctor.findings import CautionError
from aps_nav.ros.doctor.settings import StackSettings
from aps_nav.stack.discovery import PEERS, SERVER, is_confined
from aps_nav.stack.finding import DOMAIN_VARIABLE, shell_domain

_GUIDE = "see docs/network.md"


def check_network(settings: StackSettings) -> str:
    """Warn if the nodes would be open to the network, or would not find the other computer of a split stack."""
    environment, domain = os.environ | settings.processes[0].environment, f"{DOMAIN_VARIABLE} {shell_domain()}"
    peers, server = environment.get(PEERS), environment.get(SERVER)
    if settings["computer"] != "all" and is_confined(environment) and not (peers or server):
        raise CautionError("the other computer will not be found; give peer:=ADDRESS, or discovery:=subnet")
    if environment.get("ROS_SECURITY_ENABLE") == "true" and environment.get("ROS_SECURITY_STRATEGY") == "Enforce":
        return f"{domain}; SROS 2 is set to enforce"
    if server:
        raise CautionError(f"any client of the Discovery Server {server} can command the robot; {_GUIDE}")
    if not is_confined(environment):
        raise CautionError(f"anyone on the network can command the robot on {domain}; {_GUIDE} to limit that")
    others = f" and {peers}" if peers else ""
    return f"{domain}; discovery keeps to this machine{others}, so sensors and emergency stops elsewhere are not heard"
