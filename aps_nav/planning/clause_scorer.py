"""LEARCH as one of the route planner's proposers and scorers."""

import math
from collections.abc import Sequence

import numpy as np

from aps_nav.directions.lessons import Lessons
from aps_nav.directions.parts import Part, route_of
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.reader import Reader
from aps_nav.directions.steps import STILL
from aps_nav.directions.terrain import Terrain
from aps_nav.planning.courses import length_of
from aps_nav.planning.navigator import Situation
from aps_nav.scene.word_vectors import content_words

_SAME_END = 2.5  # metres
_USUAL_METRES = 20.0  # the other models have learned from few routes that are longer


class ClauseScorer:
    """One search for a text, over all its ends. Several situations mean that the heading is unknown."""

    def __init__(self, reader: Reader, terrain: Terrain, text: str, situations: Sequence[Situation]) -> None:
        site, here = situations[0].site, situations[0].viewpoint
        self._terrain, self._steps, lessons = terrain, reader.steps(text), Lessons.of(site)
        task = ClauseTask(text, self._steps, here, None if situations[1:] else situations[0].yaw)
        self._planner = SegmentPlanner(terrain, task, reader.cost(terrain), lessons)
        self._is_taught = lessons.bear_on(text, site.positions[here])
        self.best = self._planner.parts(self._planner.best_end())
        phrases = dict.fromkeys(step.thing for step in self._steps if content_words(step.thing))
        self._sights = {" ".join(phrase): terrain.evidence(phrase, phrase) for phrase in phrases}

    def proposals(self, ends: Sequence[str]) -> list[list[Part]]:
        """The best path of all, and the cheapest to any of some viewpoints."""
        costs, numbers = self._planner.costs[-1], [self._terrain.segments.numbers[name] for name in ends]
        others = sorted((costs[at], at) for at in numbers if np.isfinite(costs[at]))[:1]
        return [self.best, *(self._planner.parts(at) for _, at in others)]

    def context(self) -> dict[str, float]:
        """What tells how far to trust the clauses over the other models."""
        segments, steps = self._terrain.segments, self._steps
        metres = length_of(segments.positions[[segments.numbers[name] for name in route_of(self.best)], :2].tolist())
        moving = [step for step in steps if step.cues.isdisjoint(STILL)]
        given = {
            "given": 1.0,
            "given, matched": math.log1p(sum(bool(part.landmark) for part in self.best)),
            "given, far": math.log(max(metres, _USUAL_METRES / 4) / _USUAL_METRES),
            "given, counted": float(any(step.ordinal or "end" in step.cues for step in moving)),
            "given, measured": min(sum(step.metres for step in moving) / _USUAL_METRES, 2.0),
            "given, long": math.log(len(steps) / 6),
        }
        is_ruled_out = any(step.limit or {"aside", "brief"} <= step.cues for step in steps)
        return {"taught": self._is_taught, "ruled out": is_ruled_out, **({} if self._terrain.is_by_camera else given)}

    def weight(self, end: str) -> float:
        """From 0 to 1: that of the cheapest path that ends about there, beside the one that is proposed."""
        segments, costs = self._terrain.segments, self._planner.costs[-1]
        is_near = np.linalg.norm(segments.positions - segments.positions[segments.numbers[end]], axis=1) <= _SAME_END
        return float(np.exp(min(costs[segments.numbers[self.best[-1].route[-1]]] - costs[is_near].min(), 0)))

    def share(self, end: str) -> float:
        """The share of all ends' weight that lies near this one."""
        return self._planner.confidence(self._terrain.segments.numbers[end])

    def support(self, route: Sequence[str]) -> dict[str, float]:
        """For each landmark, from 0 to 1, how plainly it is in sight along a route. It is -1 if it is nowhere."""
        along = [self._terrain.segments.numbers[name] for name in route]
        return {phrase: float(seen.plain[along].max()) if seen else -1.0 for phrase, seen in self._sights.items()}

    def cost(self) -> float:
        """Of the cheapest path, for each step."""
        return float(self._planner.costs[-1].min()) / len(self._steps)
