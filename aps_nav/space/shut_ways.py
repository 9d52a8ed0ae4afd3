"""Ways that were open until something came to stand in them, such as a door or a person.

What stands on floor that was free may go again while the robot is elsewhere. So it is forgotten after a while, or
sooner if the robot has no other way. The laser puts it back if it is still there.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from aps_nav.geometry import Point
from aps_nav.mapping.site import Site
from aps_nav.space.floor import LEAST_SLACK, Floor

SHUT_WAYS = "shut_ways"  # a key of `site.notes`
MEMORY = 3000  # scans, or about 5 minutes

Line = tuple[Point, Point]


class ShutWays:
    """Those of a saved site count from when it is opened."""

    def __init__(self, notes: Mapping[str, Any]) -> None:
        self._scans = 0
        self._since: dict[Line, int] = {((a[0], a[1]), (b[0], b[1])): 0 for a, b in notes.get(SHUT_WAYS, ())}

    @property
    def lines(self) -> list[Line]:
        """The edges that they were."""
        return list(self._since)

    def note(self, before: Mapping[tuple[str, str], Line], site: Site, floor: Floor) -> None:
        """Take in which of the edges that a site had `before` are now blocked."""
        for (first, second), line in before.items():
            if not site.graph.has_edge(first, second) and floor.slack_along(*np.array(line)) < LEAST_SLACK:
                self._since[line] = self._scans

    def tick(self) -> list[Line]:
        """Count a scan. Returns the ways that are now forgotten."""
        self._scans += 1
        return self.forget(MEMORY)

    def forget(self, age: int = 0) -> list[Line]:
        """Drop and return those that were shut at least so many scans ago."""
        old = [line for line, since in self._since.items() if self._scans - since >= age]
        self._since = {line: since for line, since in self._since.items() if line not in old}
        return old
