"""Lessons from use: a person marks a result right, or shows where it should have ended."""

import math

from aps_nav.directions.lessons import MAX_CONFIRMATIONS, Lesson, Lessons
from aps_nav.directions.reader import Reader
from aps_nav.errors import ApsError
from aps_nav.geometry import Point
from aps_nav.language.task import Follow, Task, references_of
from aps_nav.mapping.naming import suggestion
from aps_nav.mapping.site import Site
from aps_nav.planning.destinations import destination_of
from aps_nav.planning.outcomes import Outcome, quoted
from aps_nav.planning.planner import as_meant
from aps_nav.planning.questions import is_answer
from aps_nav.scene.finding import told_as
from aps_nav.scene.scene import scene_of
from aps_nav.space.joining import GraphJoiner
from aps_nav.training.teaching import check_lesson, check_yaw, keep, place_named, route_of_path, thinned


def confirm(site: Site, reader: Reader, outcome: Outcome, end: Point | str | None = None) -> str:
    """Mark an outcome right, or give the point or the named place that was its true `end`. Says what was done.

    On any error the site is as it was. Other sentences are changed only once the lesson has passed the site's check.
    """
    text, lessons = as_meant(outcome.instruction.encode(errors="replace").decode(), site), Lessons.of(site)
    task = check_lesson(text)
    check_yaw(outcome.yaw)
    if task.steps and is_answer(task):
        raise ApsError(f"{quoted(text)} only answers a question; give the whole order as the sentence")
    if end is None and outcome.result != "NONE":
        raise ApsError(f"{quoted(text)} ended as {outcome.result}, so it cannot be right; show where it should end")
    path = _path_driven(site, outcome) if end is None else _path_to(site, outcome, end)
    is_directions = any(isinstance(step, Follow) for step in task.steps)
    yaw = round(outcome.yaw, 3) if outcome.yaw is not None and (is_directions or _has_sides(task)) else None
    lesson = Lesson(text, path, yaw, verdict="right" if end is None else "corrected", is_directions=is_directions)

    standing = (one for one in lessons.confirmations() if one.path == path and one.is_repeated(text, path[0], yaw))
    if same := next((one for one in standing if end is None or one.verdict == "corrected"), None):
        return f"lesson {lessons.shown.index(same) + 1} says so already"
    if sum(bool(one.verdict) for one in lessons.shown) >= MAX_CONFIRMATIONS:
        raise ApsError(f"the site has {MAX_CONFIRMATIONS} confirmed results, which is the limit; undo one first")
    if end is not None:
        lesson.place = place_named(task, lesson, lessons, site, reader)
    lessons.shown.append(lesson)
    keep(site, [*site.tags, lesson.place] if lesson.place and lesson.place not in site.tags else site.tags, lessons)
    where = "({:.1f}, {:.1f})".format(*path[-1])
    verdict = f"was right to end at {where}" if end is None else f"now ends at {where}, from the same start"
    named = f"; {lesson.place.name!r} is a named place" if lesson.place else ""
    return f"lesson {len(lessons.shown)} is stored: {quoted(text)} {verdict}{named}"


def _has_sides(task: Task) -> bool:
    """Whether an order counts or takes sides, so that its meaning turns with the robot."""
    return any(one.ordinal or one.selector in ("left", "right") for step in task.steps for one in references_of(step))


def _path_driven(site: Site, outcome: Outcome) -> list[Point]:
    if len(outcome.path) < 2:
        raise ApsError("the robot did not leave its first viewpoint, so there is nothing to learn")
    points = thinned(outcome.path, spacing=0.0)
    return _points(site, points[0], route_of_path(points, site, GraphJoiner(site)))


def _path_to(site: Site, outcome: Outcome, end: Point | str) -> list[Point]:
    """The shortest way from where the instruction began."""
    if not outcome.path:
        raise ApsError("a path needs at least its start")
    joiner, start = GraphJoiner(site), outcome.path[0]
    if not all(map(math.isfinite, (*start, *(() if isinstance(end, str) else end)))):
        raise ApsError("a path needs finite coordinates")
    goal, spot = _named(site, end) if isinstance(end, str) else (joiner.join(end, "the end")[0], end)
    if not (route := site.route(joiner.join(start)[0], [goal])):
        raise ApsError("the map has no way from where the instruction began to that end")
    return [*_points(site, start, route)[:-1], _rounded(spot)]


def _named(site: Site, name: str) -> tuple[str, Point]:
    """A named place's viewpoint, and its spot."""
    scene = scene_of(site)
    if not (found := told_as(scene, name)):
        raise ApsError(f"no place is named {quoted(name)}{suggestion(site, name)}")
    if found[1:]:
        raise ApsError(f"{len(found)} places are named {quoted(name)}; give a point, or drive the robot there")
    if not (destination := destination_of(scene, found[0])):
        raise ApsError(f"the map has no way to {quoted(name)}")
    return destination.viewpoint, destination.spot or site.positions[destination.viewpoint][:2]


def _points(site: Site, start: Point, route: list[str]) -> list[Point]:
    if len(route) < 2:
        raise ApsError("the path does not leave its first viewpoint, so there is nothing to learn")
    return thinned([start, *(site.positions[name][:2] for name in route[1:])], spacing=0.0)


def _rounded(point: Point) -> Point:
    return round(float(point[0]), 3), round(float(point[1]), 3)
