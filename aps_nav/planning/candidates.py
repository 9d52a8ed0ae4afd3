"""Gathering the routes of all proposers, and what each scorer makes of every one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from aps_nav.directions.parts import route_of
from aps_nav.mapping.site import Site
from aps_nav.planning.ballot import Candidate
from aps_nav.planning.choice import log_odds
from aps_nav.planning.clause_scorer import ClauseScorer
from aps_nav.planning.destinations import shortest_chain
from aps_nav.planning.navigator import Clues, Situation

_BRIEF = 32  # tokens, within which the parser's places can be relied on
_SEEN = 0.3  # the strength from which a landmark is borne out


@dataclass(frozen=True)
class Opinion:
    """What the aligners, the speaker and the follower make of a text from one pose."""

    routes: list[list[str]] = field(default_factory=list)  # the best first
    ends: dict[str, float] = field(default_factory=dict)  # for each viewpoint, the probability of ending near it
    signs: dict[str, float] = field(default_factory=dict)


def candidates_of(opinion: Opinion, clauses: ClauseScorer | None, situation: Situation, tokens: int) -> list[Candidate]:
    """The models' routes, LEARCH's, and the shortest through the places that the text names."""
    site, clues = situation.site, situation.clues
    found = [Candidate(route, first_of="models" * (at == 0)) for at, route in enumerate(opinion.routes)]
    for at, parts in enumerate(clauses.proposals([one.viewpoint for one in clues.ends]) if clauses else ()):
        found.append(Candidate(route_of(parts), parts, "clauses" * (at == 0)))
    if route := _through(site, situation.viewpoint, clues):
        found.append(Candidate(route))
    for one in found:
        one.models = opinion.ends.get(one.route[-1], 0.0)
        one.names = {
            f"{'brief, ' * (tokens <= _BRIEF)}{name}": hit for name, hit in _hits(site, one.route, clues).items()
        }
        own = opinion.signs | {"one": 1.0, "chance": log_odds(one.models), "length": math.log(tokens / 30)}
        one.signs = {f"both: {name}": hit for name, hit in one.names.items()}
        if clauses:
            one.clauses, support = clauses.weight(one.route[-1]), [*clauses.support(one.route).values()]
            seen = _support_signs(support) if site.tags or site.observations else {}
            own |= seen | {"agreement": math.log(0.01 + one.clauses)}
            signs = seen | {"one": 1.0, "share": log_odds(clauses.share(one.route[-1])), "cost": clauses.cost()}
            one.signs |= {f"clauses: {name}": value for name, value in signs.items()}
        one.signs |= {f"models: {name}": value for name, value in own.items()} if opinion.routes else {}
    return found


def _support_signs(support: Sequence[float]) -> dict[str, float]:
    return {
        "support": fmean(max(one, 0) for one in support) if support else 0.0,
        "borne out": math.log1p(sum(one >= _SEEN for one in support)),
        "elsewhere": math.log1p(sum(0 <= one < _SEEN for one in support)),
        "nowhere": math.log1p(sum(one < 0 for one in support)),
        "last borne out": float(bool(support) and support[-1] >= _SEEN),
    }


def _through(site: Site, start: str, clues: Clues) -> list[str]:
    if not clues.ends:
        return []
    stops = shortest_chain(site.graph, start, [*map(sorted, clues.passed), [one.viewpoint for one in clues.ends]])
    return stops and [start, *(name for a, b in pairwise([start, *stops]) for name in site.route(a, [b])[1:])]


def _hits(site: Site, route: Sequence[str], clues: Clues) -> dict[str, float]:
    """Whether a route ends at or next to the named goal, and the share of the landmarks that it passes in order."""

    def is_at(viewpoint: str, place: frozenset[str]) -> bool:
        return viewpoint in place or not place.isdisjoint(site.graph[viewpoint])

    at = passed = 0
    for place in clues.passed:
        if reached := [later for later in range(at, len(route)) if is_at(route[later], place)]:
            at, passed = reached[0], passed + 1
    ends = frozenset(one.viewpoint for one in clues.ends)
    return {
        "ends there": float(is_at(route[-1], ends)),
        "passes": passed / len(clues.passed) if clues.ends and passed else 0.0,
    }
