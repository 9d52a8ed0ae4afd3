"""The check that a site's confirmations do no harm: each is planned with and without those of other routes."""

import copy
from collections.abc import Callable

import torch

from aps_nav.directions.lessons import LEAST_CHECKED, Lesson, LessonCheck, Lessons
from aps_nav.errors import ApsError
from aps_nav.geometry import SUCCESS_RADIUS, bearing
from aps_nav.language.labels import tidied
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.planning.chart import Chart
from aps_nav.planning.choice import options
from aps_nav.planning.experience import Experience, with_scores
from aps_nav.planning.ranking import Ranking, Text, rank
from aps_nav.space.joining import GraphJoiner

MOST_CHECKED = 200  # the newest directions
FOLDS = 10
STRENGTHS = (1.0, 0.5)  # the first that does no harm is kept

_Query = tuple[str, int, float]  # a text, its start, and the yaw there


class CrossValidator:
    """It remembers what the models made of each text, so after one more confirmation a check takes a moment."""

    def __init__(self, models: Models, site: Site) -> None:
        self._models, self._site = copy.deepcopy(models).cpu().eval(), site
        self._vocabulary = Vocabulary(models.config.vocabulary)
        self._chart: Chart | None = None
        self._rankings: dict[_Query, tuple[Ranking, tuple[float, ...]]] = {}

    @torch.no_grad()
    def run(self, pause: Callable[[], None] = lambda: None) -> LessonCheck:
        """Check the site's confirmations as they now are. `pause` is called between steps, and may wait or raise."""
        site, lessons = self._site, Lessons.of(self._site)
        check, confirmations = LessonCheck(lessons.checksum(), self._models.digest), lessons.confirmations()
        if (count := sum(one.is_directions for one in confirmations)) < LEAST_CHECKED:
            check.directions = count
            return check
        if not self._models.aligners:
            raise ApsError("confirmations are checked with the route planner, and these weights have no aligners")
        if self._chart is None or not self._chart.is_of(site):
            self._chart, self._rankings = Chart(site, self._models.config.senses), {}
        chart, joiner = self._chart, GraphJoiner(site)
        routes = [_ends(one, joiner, chart) for one in confirmations]
        tested = [at for at, one in enumerate(confirmations) if one.is_directions and routes[at]][-MOST_CHECKED:]
        folds = {route: at % FOLDS for at, route in enumerate(dict.fromkeys(routes[at] for at in tested))}
        successes, before, self._rankings = dict.fromkeys((0.0, *STRENGTHS), 0), self._rankings, {}
        for fold in set(folds.values()):
            pause()
            others = [one for one, route in zip(confirmations, routes, strict=True) if folds.get(route) != fold]
            experience = Experience(others, site, chart)
            for at in (at for at in tested if folds[routes[at]] == fold):
                pause()
                (start, end), lesson = routes[at], confirmations[at]
                query = tidied(lesson.text), start, _yaw_of(lesson)
                ranking, weights = self._rankings[query] = before.get(query) or self._rank(query, chart)
                ranking = with_scores(ranking, experience.scores(query[0], ranking.routes))
                metres = chart.distances(end, SUCCESS_RADIUS)
                for strength in successes:
                    chosen = options(ranking, (*weights, strength), chart, start, may_explore=False)[0]
                    successes[strength] += int(metres[chosen.route[-1]] < SUCCESS_RADIUS)
        harmless = [one for one in STRENGTHS if successes[one] >= successes[0] and len(tested) >= LEAST_CHECKED]
        check.directions, check.strength = len(tested), next(iter(harmless), 0.0)
        check.before, check.after = successes[0], successes[check.strength or STRENGTHS[-1]]
        return check

    def _rank(self, query: _Query, chart: Chart) -> tuple[Ranking, tuple[float, ...]]:
        text = Text(query[0], self._models, self._vocabulary)
        return rank(self._models, text, self._site, chart, *query[1:], False), text.weights


def _ends(lesson: Lesson, joiner: GraphJoiner, chart: Chart) -> tuple[int, ...]:
    """The nodes at a lesson's start and end; none if the map has changed under it."""
    try:
        start = joiner.join(lesson.path[0])[0]
        try:
            end = joiner.join(lesson.path[-1])[0]
        except ApsError:  # a named place may lie inside furniture
            end = joiner.join(lesson.path[-2])[0]
    except ApsError:
        return ()
    return chart.nodes[start], chart.nodes[end]


def _yaw_of(lesson: Lesson) -> float:
    """An unknown heading is taken to be that of the first move."""
    return bearing((*lesson.path[0], 0.0), (*lesson.path[1], 0.0)) if lesson.yaw is None else lesson.yaw
