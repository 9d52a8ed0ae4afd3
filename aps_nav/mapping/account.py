"""The robot's account of its exploring: what it saw, what it did not see, and why."""

from dataclasses import dataclass

import networkx as nx

from aps_nav.errors import RobotError
from aps_nav.mapping.exploration import Budget
from aps_nav.mapping.site import Site

# The ways in which exploring ends. A site stores the name, so none may change.
SECONDS, METRES, FINISH, GAVE_UP, NO_WAY = "seconds", "metres", "finish", "gave_up", "no_way"
_REASONS = {
    SECONDS: "explore_seconds ran out",
    METRES: "explore_metres ran out",
    FINISH: "exploring was ended with `aps-nav finish`",
    GAVE_UP: "the robot tried to get there and gave up",
    NO_WAY: "the way there was blocked or too narrow",
}
_UNRECORDED = "exploring ended before the robot got there"


@dataclass(frozen=True)
class Coverage:
    """What a site's grid says of the floor."""

    area: float  # square metres that the robot can get to
    gaps: tuple[str, ...]  # in words, the floor that it cannot get to, and where the map ends
    is_one_room: bool  # the floor is walled all round, and has no doorway
    is_stuck: bool  # something other than a wall or the owner's zones ends the floor


def find_ending(site: Site, viewpoint: str, left: Budget) -> str:
    """Why a robot that was not told to finish explores no further from a viewpoint, with so much budget left."""
    route = site.route(viewpoint, site.frontier)
    if not route:
        return NO_WAY
    if not left.seconds:
        return SECONDS
    return METRES if nx.path_weight(site.graph, route, "weight") > left.metres else GAVE_UP


def check_explored(site: Site, ending: str, coverage: Coverage | None) -> None:
    """Raise if the robot never got beyond its first viewpoint, though it was free to and there is more to see."""
    if len(site.observations) > 1 or ending not in (GAVE_UP, NO_WAY):
        return
    if site.frontier or (coverage and coverage.is_stuck):
        raise RobotError(
            f"the robot could not explore at all: {give_account(site, ending, coverage)}; clear the way or move the "
            "robot, check its laser, its map and robot_radius, and then run `aps-nav start`"
        )


def give_account(site: Site, ending: str, coverage: Coverage | None) -> str:
    """One line for a person. Only a viewpoint from which the robot has looked round counts as mapped."""
    seen, unseen = len(site.observations), len(site.frontier)
    parts = ["1 viewpoint is mapped" if seen == 1 else f"{seen} viewpoints are mapped"]
    if unseen:
        parts.append(
            f"{unseen} more {'was' if unseen == 1 else 'were'} not seen, since {_REASONS.get(ending, _UNRECORDED)}"
        )
    elif ending in (SECONDS, METRES, FINISH):
        parts.append(_REASONS[ending])
    if coverage:
        room = ", all in one room from which no open door was seen" if coverage.is_one_room else ""
        parts += [f"{coverage.area:.0f} m² of floor are in reach{room}", *coverage.gaps]
    return "; ".join(parts)
