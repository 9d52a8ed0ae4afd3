"""Planning on a site without moving."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from aps_nav.errors import ApsError, InstructionError, describe
from aps_nav.geometry import bearing, wrap
from aps_nav.language.tokens import check_instruction, is_stop, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning.approach import Approach, Point
from aps_nav.planning.navigator import Navigator, Situation
from aps_nav.planning.requests import Request
from aps_nav.planning.sense import check_sense
from aps_nav.stack.arguments import MAX_MOVES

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


@dataclass
class _Trial:
    """One instruction, followed in thought from one heading."""

    text: str
    yaw: float
    route: list[str]
    arrived: bool = False
    confidence: float = 0.0


def plan_all(
    navigator: Navigator, site: Site, requests: Iterable[Request | ApsError], landmarks: Iterable[str] = ()
) -> Iterator[Plan]:
    """A plan for each request, or error in place of one. `landmarks` are words that need no verb, like the tags'."""
    approach, waiting = Approach(site), iter(requests)
    names = {*landmarks, *(word for tag in site.tags for word in tokenize(tag.name))}
    while batch := list(islice(waiting, BATCH)):
        begun = [_begin(navigator, site, approach, names, request) for request in batch]
        _follow(navigator, site, [trial for _, trials in begun for trial in trials])
        for plan, trials in begun:
            if trials:
                _finish(plan, max(trials, key=_merit), site)
            yield plan


def _begin(
    navigator: Navigator, site: Site, approach: Approach, names: set[str], request: Request | ApsError
) -> tuple[Plan, list[_Trial]]:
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
    return plan, [_Trial(request.text, yaw, [viewpoint]) for yaw in yaws]


def _headings(site: Site, viewpoint: str) -> list[float]:
    """A few yaws that face along a viewpoint's edges, as far apart as can be."""
    edges = sorted(bearing(site.positions[viewpoint], site.positions[other]) for other in site.graph[viewpoint])
    chosen = edges[:1] or [0.0]
    while len(chosen) < min(len(edges), _MAX_HEADINGS):
        chosen.append(max(edges, key=lambda yaw: min(abs(wrap(yaw - other)) for other in chosen)))
    return chosen


def _follow(navigator: Navigator, site: Site, trials: list[_Trial]) -> None:
    if not trials:
        return
    navigator.reset([trial.text for trial in trials])
    for moves in range(MAX_MOVES + 1):
        targets = navigator.act([Situation(site, trial.route[-1], trial.yaw) for trial in trials])
        for trial, target in zip(trials, targets, strict=True):
            trial.arrived = target is None
            if target is not None and moves < MAX_MOVES:
                trial.yaw = bearing(site.positions[trial.route[-1]], site.positions[target])
                trial.route.append(target)
        if all(trial.arrived for trial in trials):
            break
    for trial, confidence in zip(trials, navigator.confidences(), strict=True):
        trial.confidence = confidence


def _merit(trial: _Trial) -> tuple[bool, bool, float]:
    return trial.arrived, len(trial.route) > 1, trial.confidence


def _finish(plan: Plan, trial: _Trial, site: Site) -> None:
    for x, y, _ in map(site.positions.__getitem__, trial.route):
        if math.dist((x, y), plan.path[-1]):
            plan.path.append((x, y))
    if not trial.arrived:
        plan.refuse(f"the navigator did not stop within {MAX_MOVES} moves")
    if plan.status == "ok":
        plan.confidence = round(trial.confidence, _DIGITS)
