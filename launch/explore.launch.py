"""Explore a building, adapt to it, and then follow instructions. `--show-args` lists the arguments."""

from aps_nav.stack.launching import describe_launch
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """The stack's nodes."""
    return describe_launch()
