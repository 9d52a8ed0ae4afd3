"""Bending a navigator's route, so that it goes by things as its directions say."""

import math
from collections.abc import Callable, Sequence

import shapely

from aps_nav.errors import NoRouteError
from aps_nav.language.task import Follow, Passing
from aps_nav.planning.courses import length_of
from aps_nav.planning.destinations import Destination
from aps_nav.planning.detours import Detour, DetourPlanner
from aps_nav.planning.roadmap import Waypoint
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene

_BRIEF = 24  # words; in more, a way that the map lacks is more likely a slip than a demand
_BESIDE = 3.5  # metres from a thing within which a route may be bent
_LONGEST = 8.0  # metres that a mere side may add to longer directions

Things = Callable[[Passing, Sequence[str]], Detour]  # the things of a passing that are nearest to a route


def bent(
    scene: Scene, planner: DetourPlanner, step: Follow, route: Sequence[str], things: Things
) -> tuple[list[Waypoint], list[str]]:
    """The whole course, which is empty if the route will do; and a note for each way that could not be heeded.

    Brief directions are refused instead.
    """
    course, notes, done, is_bent = list[Waypoint](), list[str](), 0, False
    is_brief = len(step.text.split()) <= _BRIEF
    for passing in step.passing:
        try:
            detour = things(passing, route[done:])
            first, last = (done + at for at in _stretch(scene, detour, route[done:], is_brief))
            is_open = passing is step.passing[-1] and ends_by_a_thing(step) and (is_brief or last == len(route) - 1)
            is_heeded = detour.things and planner.heeds(detour, route[first : last + 1], is_open)
            if is_heeded and not (is_open and is_brief):
                continue
            start, goal = scene.site.positions[route[first]][:2], None if is_open else Destination(route[last])
            own = planner.course([detour], route[first], start, goal)
            before = length_of([scene.site.positions[name][:2] for name in route[first : last + 1]])
            is_far = length_of([start, *(one.position[:2] for one in own)]) > before + _LONGEST
            if is_far and not is_brief and passing.way not in ("circle", "long"):
                raise NoRouteError(f"no way near the route goes {passing}")
        except NoRouteError as error:
            if is_brief:
                raise
            notes.append(f"left out: going {passing}, since {str(error).partition(';')[0]}")
        else:
            course += [*planner.along(route[done : first + 1]), *own]
            done, is_bent = len(route) if is_open else last, True
    return (course + planner.along(route[done:]) if is_bent else []), notes


def ends_by_a_thing(step: Follow) -> bool:
    """Whether the goal of directions is the thing that they pass last, so that they end at a side of it."""
    return any(step.goal in one.things for one in step.passing[-1:])


def _stretch(scene: Scene, detour: Detour, route: Sequence[str], is_brief: bool) -> tuple[int, int]:
    """The places in a route at which it comes to a thing and leaves it."""
    if not detour.things:
        return 0, len(route) - 1
    gaps = [min(gap_to(scene, thing, name) for thing in detour.things) for name in route]
    first = last = min(range(len(route)), key=gaps.__getitem__)
    if gaps[first] > _BESIDE and not is_brief:
        raise NoRouteError(f"the route comes no nearer to {detour.passing.things[0]} than {gaps[first]:.0f} m")
    reach = max(_BESIDE, gaps[first])
    while first and gaps[first] <= reach:
        first -= 1
    while last < len(route) - 1 and gaps[last] <= reach:
        last += 1
    return first, last


def gap_to(scene: Scene, thing: Entity, viewpoint: str) -> float:
    """Metres in a straight line. It is infinite between floors."""
    point = shapely.Point(scene.site.positions[viewpoint][:2])
    return float(thing.shape.distance(point)) if scene.locator.floors[viewpoint] == thing.floor else math.inf
