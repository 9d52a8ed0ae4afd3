"""Results in the format of the R2R leaderboard."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec

from aps_nav.datasets.episodes import Episode
from aps_nav.errors import ApsError
from aps_nav.files import read_json
from aps_nav.geometry import Position, bearing, heading_of_yaw


class Result(msgspec.Struct):
    """One episode's trajectory: a viewpoint, a heading and an elevation for each pose."""

    instr_id: str
    trajectory: Annotated[list[tuple[str, Any, Any]], msgspec.Meta(min_length=1)]

    @classmethod
    def of_route(cls, episode: Episode, route: Sequence[str], positions: Mapping[str, Position]) -> "Result":
        """The result of driving `route`, facing along each edge in turn."""
        yaws = [episode.yaw, *(bearing(positions[first], positions[second]) for first, second in pairwise(route))]
        return cls(episode.name, [(name, heading_of_yaw(yaw), 0.0) for name, yaw in zip(route, yaws, strict=True)])


def read_results(path: Path) -> list[Result]:
    """Read a results file. An episode that is answered twice is ambiguous, and refused."""
    results = read_json(path, list[Result], "results file")
    seen = set()
    for result in results:
        if result.instr_id in seen:
            raise ApsError(f"{path} has two results for episode {result.instr_id}")
        seen.add(result.instr_id)
    return results
