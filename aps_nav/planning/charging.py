"""What a battery allows of an errand. The way to the charger is always allowed."""

import math

from aps_nav.driving.battery import Battery
from aps_nav.errors import BatteryError
from aps_nav.language.names import name_key
from aps_nav.language.task import Go, Hold, Return, Wait
from aps_nav.mapping.naming import place_named
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.actions import Plan

_THERE = 0.15  # metres from a place


def moving_steps(plan: Plan, done: int = 0) -> list[int]:
    """The numbers of those that are left after so many."""
    return [at for at, step in enumerate(plan.steps) if at >= done and not isinstance(step, Wait | Hold)]


def ends_at(plan: Plan, place: Tag | None) -> bool:
    """Whether the last step that moves goes to a place by its name, or comes back to it."""
    if not (place and (steps := moving_steps(plan))):
        return False
    last, goal = plan.steps[steps[-1]], plan.goals.get(steps[-1])
    if isinstance(last, Return):
        return math.dist(plan.path[-1], place.outline[0]) <= _THERE
    return bool(isinstance(last, Go) and goal and goal.tag and name_key(goal.name) == name_key(place.name))


def check_battery(battery: Battery, plan: Plan, done: int, site: Site, charger: str) -> None:
    """Raise unless the robot may go on with a plan, of which so many steps are done."""
    try:
        battery.check()
    except BatteryError as error:
        place = place_named(site, charger)
        if len(moving_steps(plan, done)) > ends_at(plan, place):
            lacking = f"the robot would still go to a place named {charger!r}, but the site has none"
            advice = f'"go to {charger}" is still obeyed' if place else lacking
            raise BatteryError(f"{error}; {advice}") from error
