"""Teaching a site by demonstration. Its weights are learned afresh from all its lessons, so any can be undone."""

import contextlib
import math
from collections.abc import Sequence
from itertools import pairwise

import msgspec
import numpy as np

from aps_nav.directions.lessons import LEAST_CHECKED, SAME_SPOT, Lesson, LessonCheck, Lessons
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.reader import Reader
from aps_nav.directions.terrain import Terrain
from aps_nav.errors import ApsError
from aps_nav.geometry import Point
from aps_nav.language.lexicon import kind_of
from aps_nav.language.names import check_name, name_key
from aps_nav.language.task import Follow, Go, Reference, Task
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.naming import set_tags
from aps_nav.mapping.site import LESSONS, Site, Tag
from aps_nav.planning.courses import length_of
from aps_nav.planning.objections import to_task
from aps_nav.space.joining import GraphJoiner
from aps_nav.training.wording import is_learnable, learn_wording

MAX_LESSONS = 100
MAX_POINTS = 100_000
MAX_METRES = 1000.0

_SPACING = 2.0  # metres between the points of a path that are kept


def check_lesson(text: str) -> Task:
    """The task of a sentence, unless its own meaning must stand. A lesson may give one to what is unclear."""
    from aps_nav.language.parser import load_parser  # it brings torch, which a site's node needs only for this

    task = load_parser()(text)
    if task.act in ("stop", "question", "condition", "prohibition") and (refusal := to_task(task, text, False)):
        raise refusal
    if not all(isinstance(step, Go | Follow) for step in task.steps):
        raise ApsError("an exact turn or distance, or an order to come back, keeps its meaning; teach only a way there")
    return task


def check_yaw(yaw: float | None) -> None:
    """Refuse a heading that is no number."""
    if yaw is not None and not math.isfinite(yaw):
        raise ApsError(f"the yaw must be finite, not {yaw}")


def teach(site: Site, reader: Reader, text: str, path: Sequence[Point], yaw: float | None = None) -> str:
    """Add a lesson to the site, and update its cost. On any error the site is as it was. Says what was done."""
    task, before = check_lesson(text), Lessons.of(site)
    if sum(not one.verdict for one in before.shown) >= MAX_LESSONS:
        raise ApsError(f"the site has {MAX_LESSONS} demonstrated lessons, which is the limit; undo one first")
    check_yaw(yaw)
    lesson, terrain = Lesson(text.encode(errors="replace").decode(), thinned(path), yaw), Terrain(site)
    route = route_of_path(lesson.path, site, GraphJoiner(site))
    if len(route) < 2:
        raise ApsError("the path does not leave its first viewpoint, so there is nothing to learn")
    lesson.place = place_named(task, lesson, before, site, reader, terrain)
    draft = site.copy()
    if lesson.place and lesson.place not in site.tags:
        draft.tags.append(lesson.place)
        terrain = Terrain(draft)
    lessons, number = _learn(draft, terrain, reader, [*before.shown, lesson]), len(before.shown)
    news = [f"lesson {number + 1} is learned"]
    if number in lessons.usable:
        planner = SegmentPlanner(
            terrain, ClauseTask(text, reader.steps(text), route[0], yaw), reader.cost(terrain), lessons
        )
        miss = math.dist(terrain.segments.positions[planner.best_end()][:2], lesson.path[-1])
        news.append(f"its sentence now ends {miss:.1f} m from where it was shown")
    elif lesson.place:
        news.append("only the path's end is kept, since it is too long or roundabout for so few words")
    else:
        raise ApsError("the path is too long or roundabout for so few words; describe more of it, or teach it in parts")
    if lesson.place:
        news.append(f"{lesson.place.name!r} is a named place")
    if words := sorted(lessons.words() - before.words()):
        news.append(f"new wording: {', '.join(words)}")
    keep(site, draft.tags, lessons)
    return "; ".join(news)


def undo(site: Site, reader: Reader, number: int = 0) -> str:
    """Drop a lesson, counted from 1, or else the last, and any place that it alone named."""
    lessons, draft = Lessons.of(site), site.copy()
    shown = lessons.shown
    if not shown:
        raise ApsError("the site has no lessons")
    if not 0 <= number <= len(shown):
        raise ApsError(f"there is no lesson {number}; the site has {len(shown)}")
    is_relearned = any(not one.verdict for one in shown[number - 1 :])  # the weights know lessons by their numbers
    dropped = shown.pop(number - 1)
    if dropped.place not in [lesson.place for lesson in shown]:
        draft.tags = [tag for tag in site.tags if tag != dropped.place]
    if is_relearned or draft.tags != site.tags:
        lessons = _learn(draft, Terrain(draft), reader, shown)
    if sum(one.is_directions for one in lessons.confirmations()) < LEAST_CHECKED:
        lessons.check = LessonCheck()
    keep(site, draft.tags, lessons)
    return f"the lesson {dropped.text!r} is undone"


def keep(site: Site, tags: list[Tag], lessons: Lessons) -> None:
    """Give a site its lessons and tags. What was cached by its revision stays good unless the tags change."""
    site.notes[LESSONS] = msgspec.to_builtins(lessons)
    if tags != site.tags:
        set_tags(site, tags)


def place_named(
    task: Task, lesson: Lesson, lessons: Lessons, site: Site, reader: Reader, terrain: Terrain | None = None
) -> Tag | None:
    """A lesson such as "go to the fishbowl" names its end, unless the site knows of one by other means."""
    match task.steps:
        case [Go(goal=Reference(phrase, (), "", 0), via=(), avoid=())] if name_key(phrase) != name_key(lesson.text):
            name = check_name(phrase)
        case _:
            return None
    namesakes = [tag for tag in site.tags if name_key(tag.name) == name_key(name)]
    if any(tag not in [each.place for each in lessons.shown] for tag in namesakes):
        return None
    if not namesakes and (kind := kind_of(tokenize(name))) and not is_learnable(kind, terrain or Terrain(site), reader):
        return None
    near = (tag for tag in namesakes if math.dist(tag.outline[0], lesson.path[-1]) <= SAME_SPOT)
    return next(near, Tag(name, (lesson.path[-1],)))


def _learn(site: Site, terrain: Terrain, reader: Reader, shown: list[Lesson]) -> Lessons:
    approach, routes = GraphJoiner(site), {}
    for number, lesson in enumerate(shown):
        with contextlib.suppress(ApsError):  # the map has changed under it
            if not lesson.verdict:
                routes[number] = route_of_path(lesson.path, site, approach)
    return msgspec.structs.replace(learn_wording(terrain, reader, shown, routes), check=Lessons.of(site).check)


def thinned(path: Sequence[Point], spacing: float = _SPACING) -> list[Point]:
    """A path as it is stored, unless it is past a limit."""
    if not 2 <= len(path) <= MAX_POINTS:
        raise ApsError(f"a path needs 2 to {MAX_POINTS} points, not {len(path)}")
    if not np.isfinite(path).all():
        raise ApsError("a path needs finite coordinates")
    kept = [path[0]]
    for point in path[1:-1]:
        if math.dist(point, kept[-1]) >= spacing:
            kept.append(point)
    if (metres := length_of([*kept, path[-1]])) > MAX_METRES:
        raise ApsError(f"the path is {metres:.0f} m long; the limit is {MAX_METRES:.0f}")
    return [(round(float(x), 3), round(float(y), 3)) for x, y in [*kept, path[-1]]]


def route_of_path(path: Sequence[Point], site: Site, approach: GraphJoiner) -> list[str]:
    """The viewpoints along a lesson's path."""
    stops = [approach.join(point, "the path's point")[0] for point in path]
    route = stops[:1]
    for first, second in pairwise(stops):
        if not (way := site.route(first, [second])):
            raise ApsError(f"the map has no way from {first} to {second}, which the path passes in turn")
        for viewpoint in way[1:]:
            is_zigzag = len(route) > 1 and site.graph.has_edge(route[-2], viewpoint)
            route[len(route) - is_zigzag :] = [viewpoint]
    return route
