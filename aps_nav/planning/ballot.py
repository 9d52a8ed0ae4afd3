"""The one choice among all proposers' routes, and the one confidence in it.

The scorers are a product of experts. How far the clause scorer is trusted over the other models is a logistic function
of the text and the site, and so is the confidence. `Calibration.ballot` holds the weights that differ from `PRIOR`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scipy.special import expit

from aps_nav.directions.parts import Part

PRIOR = {
    "trust": -2.0, "trust: taught": 10.0, "trust: ruled out": 5.0, "trust: given": 0.5, "trust: given, matched": 1.5,
    "trust: given, far": 1.0, "trust: given, counted": 0.5, "trust: given, measured": 3.0, "trust: given, long": 0.5,
    "score: brief, ends there": 6.0, "score: brief, passes": 5.0, "score: ends there": 0.5, "score: passes": 0.5,
    "models: calibrated": 1.0, "clauses: one": 1.0, "clauses: share": 1.0, "both: brief, ends there": 4.0,
}  # fmt: skip

_MUTE = 0.2  # the models are slow on long routes, and with less say than this they seldom change the choice
_FLOOR = 0.01  # no scorer's probability counts as less, so that none has a veto
_OWN = 0.2  # nats by which a scorer prefers its own first choice to another route to the same place


@dataclass
class Candidate:
    """A proposed route, what the scorers make of it, and the signs that foretell its success."""

    route: list[str]
    parts: Sequence[Part] = ()
    first_of: str = ""  # "models" or "clauses", if it is that proposer's first choice
    models: float = 0.0  # the probability, by the aligners, the speaker and the follower, of ending about there
    clauses: float = 1.0  # the same by LEARCH, over that of its best
    names: dict[str, float] = field(default_factory=dict)
    signs: dict[str, float] = field(default_factory=dict)


class Ballot:
    """Weights by name. One that is missing is zero."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = PRIOR | dict(weights)

    def trust(self, context: Mapping[str, float]) -> float:
        """In the clause scorer, from 0 to 1."""
        return float(expit(self._weights["trust"] + self._sum("trust: ", context)))

    def say(self, context: Mapping[str, float]) -> float:
        """The trust, or 1 where the other models are not worth asking."""
        return 1.0 if (trust := self.trust(context)) > 1 - _MUTE else trust

    def score(self, candidate: Candidate, trust: float) -> float:
        """A log-probability, but for a constant."""
        models, clauses = (
            math.log(_FLOOR + getattr(candidate, name)) + _OWN * (candidate.first_of == name)
            for name in ("models", "clauses")
        )
        return (1 - trust) * models + trust * clauses + self._sum("score: ", candidate.names)

    def confidence(self, candidate: Candidate, trust: float) -> float:
        """The probability that the route ends where the text means, and that the text means anywhere here."""
        return float(expit(self._sum("", weighted_signs(candidate, trust))))

    def _sum(self, prefix: str, values: Mapping[str, float]) -> float:
        return sum(self._weights.get(prefix + name, 0.0) * value for name, value in values.items())


def weighted_signs(candidate: Candidate, trust: float) -> dict[str, float]:
    """The terms of a confidence: each scorer's signs, times its say."""
    says = {"models": 1 - trust, "clauses": trust, "both": 1.0}
    return {name: says[name.partition(":")[0]] * value for name, value in candidate.signs.items()}
