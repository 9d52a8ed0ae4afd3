"""The entry point of every node: `python -m aps_nav.ros.main NODE --ros-args ...`."""

import pkgutil
import sys

from aps_nav.errors import ApsError, describe
from aps_nav.stack.nodes import BAD_INPUT, NODES
from aps_nav.stack.signals import Interruption


def main() -> None:
    """Run the node that the first argument names."""
    interruption, name = Interruption(), sys.argv[1]
    try:
        with interruption.abruptly():  # the imports take seconds
            from aps_nav.ros.runtime import run_node

            make = pkgutil.resolve_name(NODES[name])
        run_node(make, interruption, sys.argv[1:])
    except (ApsError, OSError) as error:
        print(f"{name}: {describe(error)}", file=sys.stderr)
        sys.exit(BAD_INPUT)


if __name__ == "__main__":
    main()
