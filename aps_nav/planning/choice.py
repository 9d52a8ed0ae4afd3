"""From a ranking to a decision: the route with the best chance of ending in the right place, for what it costs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.models.config import Calibration
from aps_nav.planning.chart import Chart
from aps_nav.planning.ranking import Ranking

_EXACT = 0.3  # the worth of ending at the very spot, beside 1 for a success; it fades over
_FADING = 1.0  # so many metres
_PATIENCE = 8.0  # metres of extra driving that lower a way's worth by a factor of e
_PROMISE = 0.7  # the worth of the frontier, for its probability: the rest of the way may still go wrong
_SUREST = 1e-3  # the planner's own probabilities are kept this far from 0 and 1


@dataclass(frozen=True, eq=False)
class Leg:
    """A route for one piece of an instruction."""

    route: list[int]
    is_open: bool  # it ends at the frontier, and the instruction is expected to go on from there
    merit: float  # a log-probability, comparable between legs for the same text
    signs: tuple[float, float]  # what a confidence is made from: the planner's log-odds, and the speaker's fit
    ranking: Ranking | None = None
    share: float = 0.0  # the probability of its very end

    def confidence(self, calibration: Calibration) -> float:
        """The chance of a success. For an open leg it is that of the way so far, but never so low as to be refused."""
        if self.is_open:
            return max(float(expit(self.signs[0])), calibration.least_confidence)
        chance = float(expit(np.dot(calibration.confidence, (1, *self.signs))))
        is_misplaced = self.signs[1] < calibration.least_fit  # the text names things that are not along the route
        return chance * calibration.least_confidence if is_misplaced else chance


def options(ranking: Ranking, weights: tuple[float, ...], chart: Chart, here: int, may_explore: bool) -> list[Leg]:
    """The legs that are worth driving for a robot that has come as far as `here`, best first."""
    tree, routes = ranking.tree, ranking.routes
    merits = ranking.merits(weights).double().numpy()
    best_first = np.argsort(-merits, kind="stable")
    ends, firsts = np.unique([routes[number][-1] for number in best_first], return_index=True)
    kept = best_first[firsts]  # of the routes to one node, the best
    chances = np.exp(merits[kept] - merits.max())
    chances /= chances.sum()

    apart = chart.distances(ends.tolist(), SUCCESS_RADIUS)[:, ends]
    successes = (apart < SUCCESS_RADIUS) @ chances
    known = float((ranking.chances * tree.seen).sum())
    worths = known * (successes + _EXACT * np.exp(-apart / _FADING) @ chances)
    legs = [
        Leg(
            routes[number],
            False,
            merits[number] + np.log(max(known, _SUREST)),
            (log_odds(known * success), ranking.fit),
            ranking,
            known * chance,
        )
        for number, success, chance in zip(kept, successes, chances, strict=True)
    ]
    if may_explore:
        steps = (~tree.seen & (tree.depths > 0)).nonzero()[:, 0].tolist()
        for step, chance in zip(steps, ranking.chances[steps].tolist(), strict=True):
            route, merit = tree.nodes[tree.route_to(step)].tolist(), merits.max() + np.log(max(chance, _SUREST**2))
            legs.append(Leg(route, True, merit, (log_odds(chance), 0.0)))
        worths = np.concatenate([worths, _PROMISE * ranking.chances[steps].numpy()])

    # The metres by which going there from here is longer than the rest of the route would have been.
    start, targets = routes[0][0], [leg.route[-1] for leg in legs]
    from_start, from_here = chart.distances([start, here])
    wasted = from_start[here] + from_here[targets] - from_start[targets]
    worths = worths * np.exp(-np.nan_to_num(wasted) / _PATIENCE)
    return [legs[number] for number in np.argsort(-worths, kind="stable")]


def log_odds(chance: float) -> float:
    """A finite logit."""
    return float(logit(np.clip(chance, _SUREST, 1 - _SUREST)))
