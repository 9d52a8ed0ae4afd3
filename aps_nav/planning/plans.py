"""Planning on a site without moving."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from aps_nav.errors import ApsError, describe
from aps_nav.geometry import Point, bearing, wrap
from aps_nav.mapping.site import Site
from aps_nav.planning.actions import Choice, Plan, Start
from aps_nav.planning.navigator import Navigator
from aps_nav.planning.planner import Planner
from aps_nav.planning.requests import Request
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.runs import saved_clearance

_MAX_HEADINGS = 4  # tried for a request with no yaw
_DIGITS = 4  # of a confidence and a yaw


@dataclass(frozen=True)
class PlannedClause:
    """A clause, its part of the path, and the map's word for its landmark if one was matched."""

    text: str
    path: list[Point]
    landmark: str


@dataclass(frozen=True)
class Answer:
    """The answer to a request. A refusal has a `reason`, and still as much of a path as was planned."""

    status: Literal["ok", "refused"]
    path: list[Point] = field(default_factory=list)
    confidence: float = 0.0
    reason: str = ""
    wording: str = ""
    yaw: float | None = None  # at the path's end
    clauses: list[PlannedClause] = field(default_factory=list)  # if it was planned clause by clause
    understood: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)


def plan_all(
    navigator: Navigator, site: Site, requests: Iterable[Request | ApsError], weights: Path | None = None
) -> Iterator[Answer]:
    """An answer for each request, or error in place of one."""
    planner, approach, clearance = (
        Planner(navigator, weights),
        GraphJoiner(site),
        partial(saved_clearance, site, ROBOT_RADIUS),
    )
    for request in requests:
        try:
            if isinstance(request, ApsError):
                raise request
            viewpoint, lead_in = approach.join((request.x, request.y))
            yaws = _headings(site, viewpoint) if request.yaw is None else [wrap(request.yaw)]
            plan = planner.plan(request.text, Start(site, clearance, viewpoint, lead_in, yaws))
        except ApsError as error:
            yield Answer("refused", reason=describe(error))
        else:
            yield _answer_of(plan, planner, site)


def _answer_of(plan: Plan, planner: Planner, site: Site) -> Answer:
    refusal: ApsError | None = plan.refusal
    try:
        wording = planner.wording(plan, site)
    except ApsError as error:
        wording, refusal = "", refusal or error
    return Answer(
        "refused" if refusal else "ok",
        plan.path,
        round(plan.confidence, _DIGITS),
        describe(refusal) if refusal else "",
        wording,
        round(plan.yaw, _DIGITS) if plan.path else None,
        [
            PlannedClause(part.clause, [site.positions[viewpoint][:2] for viewpoint in part.route], part.landmark)
            for part in plan.parts
        ],
        plan.understood,
        plan.choices,
    )


def _headings(site: Site, viewpoint: str) -> list[float]:
    """Two or more yaws, which face along a viewpoint's edges and are as far apart as can be."""
    edges = sorted(bearing(site.positions[viewpoint], site.positions[other]) for other in site.graph[viewpoint])
    chosen = edges[:1] or [0.0]
    while len(chosen) < min(len(edges), _MAX_HEADINGS):
        chosen.append(max(edges, key=lambda yaw: min(abs(wrap(yaw - other)) for other in chosen)))
    return chosen if chosen[1:] else [*chosen, wrap(chosen[0] + math.pi)]
