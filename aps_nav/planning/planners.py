"""The one place where a planner's name becomes a navigator."""

from collections.abc import Callable

from aps_nav.directions.reader import load_reader
from aps_nav.errors import ApsError
from aps_nav.models.checkpoint import Models
from aps_nav.planning.clausal import ClauseNavigator
from aps_nav.planning.greedy import GreedyNavigator
from aps_nav.planning.navigator import Navigator
from aps_nav.planning.route import RouteNavigator

_NAVIGATORS: dict[str, Callable[[Models], Navigator]] = {
    "route": RouteNavigator,
    "greedy": GreedyNavigator,
    "learch": lambda models: ClauseNavigator(load_reader(models.folder), GreedyNavigator(models).describe),
}


def make_navigator(planner: str, models: Models) -> Navigator:
    """The navigator of that name, on these models."""
    if planner not in _NAVIGATORS:
        raise ApsError(f"the planner must be {' or '.join(_NAVIGATORS)}, not {planner!r}")
    if planner == "route" and not models.aligners:
        raise ApsError("the route planner needs aligners, and these weights have none; choose the greedy planner")
    return _NAVIGATORS[planner](models)
