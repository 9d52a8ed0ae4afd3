"""Pre-explore a Matterport building, send its episodes on the topic, write the results, and end."""

from aps_nav.stack.launching import describe_launch
from aps_nav.stack.nodes import REPLAYER
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """The stack's nodes, and the replayer."""
    return describe_launch(REPLAYER)
