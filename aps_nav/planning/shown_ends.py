"""A sentence whose end a person has corrected."""

import msgspec
import shapely

from aps_nav.geometry import Point
from aps_nav.language.task import Go, Reference, Task, Trip
from aps_nav.mapping.site import Tag
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene

_GOAL = Reference("the end that was shown")


def ending_at(task: Task, end: Point, scene: Scene) -> tuple[Task, dict[Reference, Entity]]:
    """The task with its last trip led to a point, and what that trip's goal stands for. What it avoids still holds."""
    *before, last = task.steps or [Trip()]
    if isinstance(last, Go):
        trip = msgspec.structs.replace(last, goal=_GOAL)
    else:
        trip = Go(_GOAL, avoid=last.avoid, within=last.within) if isinstance(last, Trip) else Go(_GOAL)
    spot = Entity("place", "a spot", end, shapely.Point(end), floor=scene.floor_at(end), tag=Tag("a spot", (end,)))
    return Task(steps=(*before, trip), chores=task.chores), {_GOAL: spot}
