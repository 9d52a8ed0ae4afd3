"""Planning on a site without moving."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from aps_nav.errors import ApsError, InstructionError, describe
from aps_nav.geometry import bearing, wrap
from aps_nav.language.tokens import check_instruction, is_stop, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning.approach import Approach, Point
from aps_nav.planning.navigator import Navigator, Preview, Situation
from aps_nav.planning.requests import Request
from aps_nav.planning.sense import check_sense

BATCH = 16  # requests at a time

_MAX_HEADINGS = 4  # tried for a request with no yaw
_DIGITS = 4  # of a confidence


@dataclass
class Plan:
    """The answer to a request. A refusal has a `reason`, and still the best path if there is one."""

    status: Literal["ok", "refused"] = "ok"
    path: list[Point] = field(default_factory=list)
    confidence: float = 0.0
    reason: str = ""

    def refuse(self, reason: str) -> None:
        """Make the plan a refusal. The first reason stands."""
        self.status, self.reason = "refused", self.reason or reason


def plan_all(
    navigator: Navigator, site: Site, requests: Iterable[Request | ApsError], landmarks: Iterable[str] = ()
) -> Iterator[Plan]:
    """A plan for each request, or error in place of one. `landmarks` are words that need no verb, like the tags'."""
    approach, waiting = Approach(site), iter(requests)
    names = {*landmarks, *(word for tag in site.tags for word in tokenize(tag.name))}
    for request in waiting:
        plan, situations = _begin(navigator, site, approach, names, request)
        if isinstance(request, Request) and situations:
            _finish(plan, navigator.preview(request.text, situations), site)
        yield plan


def _begin(
    navigator: Navigator, site: Site, approach: Approach, names: set[str], request: Request | ApsError
) -> tuple[Plan, list[Situation]]:
    """A plan as far as the first viewpoint, and the trials that may carry it on."""
    plan = Plan()
    try:
        if isinstance(request, ApsError):
            raise request
        check_instruction(request.text)
        if is_stop(request.text):
            raise InstructionError("the instruction says to halt, and names no way to go")
        try:
            navigator.check(request.text)
            check_sense(request.text, names)
        except InstructionError as error:
            plan.refuse(describe(error))
        viewpoint, plan.path = approach.join((request.x, request.y))
    except ApsError as error:
        plan.refuse(describe(error))
        return plan, []
    yaws = _headings(site, viewpoint) if request.yaw is None else [wrap(request.yaw)]
    return plan, [Situation(site, viewpoint, yaw) for yaw in yaws]


def _headings(site: Site, viewpoint: str) -> list[float]:
    """A few yaws that face along a viewpoint's edges, as far apart as can be."""
    edges = sorted(bearing(site.positions[viewpoint], site.positions[other]) for other in site.graph[viewpoint])
    chosen = edges[:1] or [0.0]
    while len(chosen) < min(len(edges), _MAX_HEADINGS):
        chosen.append(max(edges, key=lambda yaw: min(abs(wrap(yaw - other)) for other in chosen)))
    return chosen


def _finish(plan: Plan, preview: Preview, site: Site) -> None:
    for x, y, _ in map(site.positions.__getitem__, preview.route):
        if math.dist((x, y), plan.path[-1]):
            plan.path.append((x, y))
    if plan.status == "ok":
        plan.confidence = round(preview.confidence, _DIGITS)
