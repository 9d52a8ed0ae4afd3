"""A demonstrated path with its text. Where each clause's segment ends is not given, so it is inferred."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aps_nav.directions.costs import Cost
from aps_nav.directions.features import features_of
from aps_nav.directions.search import Search, StepChoice, StepCosts, beginning
from aps_nav.directions.segments import Lattice
from aps_nav.directions.steps import ClauseStep
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import COLUMNS

_SLACK = 1.25  # the ratio by which a segment's length may differ from that of the path beside it


class Loss(NamedTuple):
    """By how much a wrong path should cost more than the demonstration."""

    tolerance: float  # metres from the path within which a segment ends well; the loss is whole at twice that
    margin: float = 1.0  # for ending away from the goal
    straying: float = 0.0  # for a plan none of whose segments follows the path
    noise: float = 2.0  # the scale of Gumbel noise on the cost of ending anywhere


class Contrast(NamedTuple):
    """The cheapest segmentation of a demonstration, the loss-augmented plan, and the first's cost less the second's."""

    shown: list[StepChoice]
    planned: list[StepChoice]
    objective: float


class Demonstration:
    """A path and its text's steps, as one training example for LEARCH. A `yaw` of None is unknown."""

    def __init__(
        self, terrain: Terrain, steps: Sequence[ClauseStep], path: Sequence[str], yaw: float | None, loss: Loss
    ) -> None:
        segments, tolerance, self._noise = terrain.segments, loss.tolerance, loss.noise
        self._straying = loss.straying / len(steps)
        route = np.array([segments.numbers[name] for name in path])
        self.terrain, self.steps, self.features = terrain, steps, features_of(terrain, steps, int(route[0]))
        self._start = beginning(len(segments.names), int(route[0]), yaw)
        off = np.array([segments.metres_from(int(viewpoint)) for viewpoint in route])
        misses = off[-1]
        self._loss = np.repeat(loss.margin * np.interp(misses, (tolerance, 2 * tolerance), (0, 1)), COLUMNS)

        # A station is a viewpoint near the path, at one place along it. A path that comes back has it twice.
        along = np.concatenate([[0], np.linalg.norm(np.diff(segments.positions[route], axis=0), axis=1).cumsum()])
        padded = np.pad(off, ((1, 1), (0, 0)), constant_values=np.inf)
        places, viewpoints = np.nonzero((off <= tolerance) & (off < padded[:-2]) & (off <= padded[2:]))
        stations: dict[int, list[int]] = {}
        for station, viewpoint in enumerate(viewpoints.tolist()):
            stations.setdefault(viewpoint, []).append(station)
        inside = np.flatnonzero(np.isin(segments.first, viewpoints) & np.isin(segments.last, viewpoints))
        ends = zip(inside.tolist(), segments.first[inside].tolist(), segments.last[inside].tolist(), strict=True)
        moves, tails, heads = np.array([(m, a, b) for m, u, v in ends for a in stations[u] for b in stations[v]]).T
        lengths, progress = segments.lengths[moves], along[places[heads]] - along[places[tails]]
        follows = (
            (progress >= 0) & (lengths <= _SLACK * progress + tolerance) & (progress <= _SLACK * lengths + tolerance)
        )
        kept = np.where(lengths > 0, follows, tails == heads)
        moves, tails, heads = moves[kept], tails[kept], heads[kept]
        sources = tails * COLUMNS + segments.lattice.sources[moves] % COLUMNS
        targets = heads * COLUMNS + segments.lattice.targets[moves] % COLUMNS
        order = np.argsort(targets, kind="stable")
        self._lattice, self._moves = Lattice.of(sources[order], targets[order]), moves[order]
        self._poses = (viewpoints[:, None] * COLUMNS + np.arange(COLUMNS)).ravel()
        self._first = np.repeat(places == 0, COLUMNS)
        self._last = np.repeat((along[-1] - along[places] <= tolerance) & (misses[viewpoints] <= tolerance), COLUMNS)

    def prices(self, cost: Cost) -> list[StepCosts]:
        """What each step pays under a cost."""
        return [cost.prices(features, self.terrain.segments.lattice) for features in self.features]

    def is_feasible(self, cost: Cost) -> bool:
        """Whether the text has steps enough to cover the path."""
        return bool(np.isfinite(self._segmented(self.prices(cost))[1]))

    def contrast(self, prices: Sequence[StepCosts], chance: np.random.Generator | None = None) -> Contrast:
        """Segment the demonstration, and plan against it. `chance` draws the loss's noise.

        The paper has no noise. But real directions fit their paths so loosely that an all-zero cost minimises its
        objective. With the noise, every end that is nearly as cheap as the best counts as a negative example.
        """
        if chance:
            noise = np.repeat(chance.gumbel(size=len(self.terrain.segments.names)), COLUMNS).astype(np.float32)
            prices = [*prices[:-1], prices[-1]._replace(arrive=prices[-1].arrive - self._noise * noise)]
        shown, cost = self._segmented(prices)
        if self._straying:
            strays = np.full(len(prices[0].drive), self._straying, np.float32)
            strays[self._moves] = 0
            prices = [step._replace(drive=step.drive - strays) for step in prices]
        search = Search(self.terrain.segments.lattice, self._start, prices)
        augmented = search.costs[-1] - self._loss
        return Contrast(shown, search.choices(int(augmented.argmin())), cost - float(augmented.min()))

    def _segmented(self, prices: Sequence[StepCosts]) -> tuple[list[StepChoice], float]:
        poses, moves = self._poses, self._moves
        own = [StepCosts(step.turn, step.leave[poses], step.drive[moves], step.arrive[poses]) for step in prices]
        search = Search(self._lattice, np.where(self._first, self._start[poses], np.inf), own)
        costs = np.where(self._last, search.costs[-1], np.inf)
        choices = search.choices(int(costs.argmin()))
        return [StepChoice(c.turn, poses[c.leave], moves[c.drive], poses[c.arrive]) for c in choices], float(
            costs.min()
        )
