"""What a battery allows of an errand. The way to the charger is always allowed."""

from aps_nav.driving.battery import Battery
from aps_nav.errors import BatteryError
from aps_nav.language.names import name_key
from aps_nav.language.task import Go, Hold, Wait
from aps_nav.mapping.site import Site
from aps_nav.planning.actions import Plan


def moving_steps(plan: Plan, done: int = 0) -> list[int]:
    """The numbers of those that are left after so many."""
    return [at for at, step in enumerate(plan.steps) if at >= done and not isinstance(step, Wait | Hold)]


def ends_at(plan: Plan, place: str) -> bool:
    """Whether the last step that moves is a trip to a named place."""
    last = next(reversed(moving_steps(plan)), -1)
    goal = plan.goals.get(last)
    return bool(goal and goal.tag and isinstance(plan.steps[last], Go) and name_key(goal.name) == name_key(place))


def is_named(site: Site, place: str) -> bool:
    """Whether the site has a place of that name."""
    return any(name_key(tag.name) == name_key(place) for tag in site.tags)


def check_battery(battery: Battery, plan: Plan, done: int, site: Site, charger: str) -> None:
    """Raise unless the robot may go on with a plan, of which so many steps are done."""
    if len(moving_steps(plan, done)) <= ends_at(plan, charger):
        return
    try:
        battery.check()
    except BatteryError as error:
        advice = f'"go to {charger}" is still obeyed'
        if not is_named(site, charger):
            advice = f"the robot would still go to a place named {charger!r}, but the site has none"
        raise BatteryError(f"{error}; {advice}") from error
