"""Entering the checkout's colcon workspace, or else the cached build of aps_msgs, so that nothing need be sourced."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from aps_nav.errors import ApsError

SETUP_SCRIPT = Path(__file__).resolve().parents[2] / "ros2_ws" / "install" / "setup.bash"

_ENTERED = "APS_NAV_ENTERED_WORKSPACE"


def is_sourced() -> bool:
    """Whether the built messages can be imported. Their source folder imports too, but has no origin."""
    messages = find_spec("aps_msgs")
    return bool(messages and messages.origin and find_spec("rclpy"))


def has_ros() -> bool:
    """Whether there is a ROS 2 for `enter_workspace` to use."""
    return SETUP_SCRIPT.is_file() or bool(find_spec("rclpy"))


def enter_workspace() -> None:
    """Unless a workspace is sourced, enter one, built if need be, and run this program again from the top."""
    if is_sourced():
        return
    command = [sys.executable, *sys.orig_argv[1:]]
    if SETUP_SCRIPT.is_file():
        whole = "IFS=$'\\n'; " if " " in sys.executable else ""  # colcon's script does not quote its Python
        command = ["bash", "-c", f'{whole}source "$0" >&2; exec "$@"', str(SETUP_SCRIPT), *command]
        paths, mend = {}, "run `make setup`"
    else:
        from aps_nav.stack.interfaces import built_interfaces, search_paths

        install = built_interfaces()
        paths, mend = search_paths(install), f"delete {install}, and it is built again"
    if os.environ.get(_ENTERED) == str(os.getpid()):
        raise ApsError(f"the workspace does not provide ROS 2 and the aps_msgs package: {mend}")
    os.execvpe(command[0], command, os.environ | paths | {_ENTERED: str(os.getpid())})
