"""Checks that ROS and the stack's messages load. They import when they run, since that is what may fail."""

import os

from aps_nav.errors import ApsError


def check_ros() -> str:
    """Raise unless rclpy loads, which it does only in the Python that it was built for."""
    from rclpy.utilities import get_rmw_implementation_identifier

    return f"ROS 2 {os.environ.get('ROS_DISTRO', '')}".rstrip() + f" with {get_rmw_implementation_identifier()}"


def check_messages() -> str:
    """Raise unless aps_msgs is built, and has what the commands import."""
    from rclpy.type_support import check_for_type_support

    import aps_msgs.msg
    import aps_nav.ros.commands  # noqa: F401

    try:
        check_for_type_support(aps_msgs.msg.State)
    except Exception as error:  # rosidl's error has no base of its own
        raise ApsError(f"aps_msgs does not load ({error}); build it again, as with `make setup`") from error
    return f"built, in {aps_msgs.__path__[0]}"
