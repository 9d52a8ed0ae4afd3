"""The nodes as a launch description. Only the launch files import this."""

import difflib
import sys
from collections.abc import Mapping

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node

from aps_nav.stack.arguments import ARGUMENTS
from aps_nav.stack.nodes import REPLAY_DEFAULTS, RESPAWN_DELAY, argument_names, plan_stack
from aps_nav.stack.safety import safety_advice
from launch import LaunchContext, LaunchDescription

_PACKAGE = "aps_nav"
_NEAR_MISS = 0.87


def describe_launch(benchmark: str = "") -> LaunchDescription:
    """The description of explore.launch.py, or of replay.launch.py."""
    names = argument_names(benchmark)
    defaults: Mapping[str, str] = REPLAY_DEFAULTS if benchmark else {}

    def is_meant(name: str) -> bool:
        return bool(difflib.get_close_matches(name, names, cutoff=_NEAR_MISS))

    def start_nodes(context: LaunchContext) -> list[Node]:
        # Other names may belong to a launch file that includes this one. A near miss is kept, to be refused, and so is
        # all that was typed after `ros2 launch aps_nav`.
        typed = [word.partition(":=")[0] for word in context.argv] if _PACKAGE in sys.argv else []
        given = {name: text for name, text in context.launch_configurations.items() if is_meant(name) or name in typed}
        warn = get_logger(_PACKAGE).warning
        for name in sorted(context.launch_configurations.keys() - given.keys()):
            if advice := safety_advice(name):
                warn(f"this stack has no argument {name!r}; {advice}")
        return [
            Node(
                package=_PACKAGE,
                executable=process.node,
                ros_arguments=process.ros_arguments,
                additional_env=process.environment,
                output="screen",
                respawn=process.respawn,
                respawn_delay=RESPAWN_DELAY,
                on_exit=None if process.respawn else Shutdown(reason=f"{process.node} ended"),
            )
            for process in plan_stack({**defaults, **given}, benchmark, warn)
        ]

    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=defaults.get(name, str(ARGUMENTS[name].default)),
            description=ARGUMENTS[name].help,
        )
        for name in names
    ]
    # The nodes come first, so that they see only what the user gave, and no default hides the parameter file.
    return LaunchDescription([OpaqueFunction(function=start_nodes), *declarations])
