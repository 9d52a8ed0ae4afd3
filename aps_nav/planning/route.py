"""The default planner: it tries routes in thought on the robot's own map, drives the best, and replans on news."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
import torch

from aps_nav.directions.parts import route_of
from aps_nav.directions.reader import load_reader
from aps_nav.directions.terrain import Terrains, is_by_camera
from aps_nav.errors import BlockedError, InstructionError
from aps_nav.geometry import SUCCESS_RADIUS, Position, bearing, wrap
from aps_nav.language.pieces import at_most, pieces_of
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import LESSONS, Site
from aps_nav.models.checkpoint import Models
from aps_nav.planning.ballot import Ballot, Candidate
from aps_nav.planning.candidates import Opinion, candidates_of
from aps_nav.planning.chart import Chart
from aps_nav.planning.choice import Leg, log_odds
from aps_nav.planning.clause_scorer import ClauseScorer
from aps_nav.planning.experience import Experiences
from aps_nav.planning.navigator import Preview, Situation
from aps_nav.planning.ranking import Text, listen, rank
from aps_nav.planning.wording import word_route

MAX_LOOKS = 18  # at the frontier, for one piece of an instruction
MAX_PIECES = 16

_LEAST = 1e-6  # confidence
_CHAINS = 3  # kept from one piece to the next
_PROPOSALS = 4  # of the models' routes, for the ballot
_UNMAPPED = 0.1  # the share of viewpoints on the frontier above which a site is still being mapped
_UNPARTED = 0.2  # the say that is left to the direct routes, where that of the pieces is preferred
_FAINT = 0.3  # the strength below which a landmark is not borne out
_PARTING = 2.5  # nats for each further piece, by which the speaker must prefer their route to the direct one


@dataclass
class _RouteRun:
    """One instruction in progress."""

    whole: Text
    pieces: list[Text]  # those that are left; none if the text is in one piece
    is_parted: bool = False  # a piece has been driven, so the direct route is no longer an option
    origin: tuple[Position, float] | None = None  # the pose from which the next leg is described
    legs: list[tuple[list[str], float, bool]] = field(default_factory=list)  # route, last yaw, and `is_open`
    is_settled: bool = False  # by more than the models, so that no new sight changes it
    sights: int = 0  # the viewpoints that had been observed when the legs were planned
    looks: int = 0
    is_done: bool = False


@dataclass(frozen=True)
class _Decision:
    """The models' legs if their route was chosen; else none."""

    preview: Preview
    legs: list[Leg]


class RouteNavigator:
    """A `Navigator`. Each instruction is planned by itself, so a batch gives the same routes as single ones."""

    finds_detours = True

    def __init__(self, models: Models) -> None:
        self._models, self._vocabulary = copy.deepcopy(models).cpu().eval(), Vocabulary(models.config.vocabulary)
        self._charts: WeakKeyDictionary[Site, Chart] = WeakKeyDictionary()
        self._reader, self._terrains = load_reader(models.folder), Terrains()
        self._ballot = Ballot(models.calibration.ballot)
        self._experiences = Experiences()
        self._last: tuple[object, _Decision] | None = None
        self.least_confidence = models.calibration.ballot.get("least", models.calibration.least_confidence)

    def check(self, instruction: str) -> None:
        """Refuse a text that is empty, too long, or wholly unknown."""
        self._vocabulary.check(instruction)
        if (count := len(pieces_of(instruction))) > MAX_PIECES:
            raise InstructionError(f"the instruction describes {count} routes in a row; the limit is {MAX_PIECES}")

    @torch.no_grad()
    def reset(self, instructions: Sequence[str]) -> None:
        """Read a batch of instructions."""
        self._runs = [self._read(instruction) for instruction in instructions]

    @torch.no_grad()
    def act(self, situations: Sequence[Situation]) -> list[str | None]:
        """Choose each robot's next viewpoint."""
        return [self._act(run, situation) for run, situation in zip(self._runs, situations, strict=True)]

    @torch.no_grad()
    def preview(self, instruction: str, situations: Sequence[Situation]) -> Preview:
        """The best route from any of the headings."""
        return self._decide(self._read(instruction), situations, situations[0].viewpoint).preview

    @torch.no_grad()
    def poll(self, instruction: str, situations: Sequence[Situation]) -> tuple[dict[str, float], list[Candidate]]:
        """The context and the candidates from which a preview is chosen, with every scorer asked."""
        run, clauses = self._read(instruction), self._clauses(instruction, situations)
        opinion, _ = self._opinion(run, situations, situations[0].viewpoint)
        return clauses.context() if clauses else {}, candidates_of(
            opinion, clauses, situations[0], len(run.whole.words)
        )

    def describe(self, situation: Situation, route: Sequence[str]) -> str:
        """The speaker's wording of a route."""
        world = self._chart(situation.site).world
        return word_route(self._models.speaker, self._vocabulary, world, route, situation.yaw)

    def _read(self, instruction: str) -> _RouteRun:
        pieces = at_most(pieces_of(instruction), MAX_PIECES)
        texts = [Text(text, self._models, self._vocabulary) for text in (instruction, *(pieces * (len(pieces) > 1)))]
        return _RouteRun(texts[0], texts[1:])

    def _act(self, run: _RouteRun, situation: Situation) -> str | None:
        site, here = situation.site, situation.viewpoint
        while not run.is_done:
            # A shut door changes the way to the goal, and not the goal. Only a new sight can do that.
            is_news = run.sights != len(site.observations) and not run.is_settled
            if not run.legs or is_news or run.legs[0][0][-1] not in site.graph:
                self._replan(run, situation)
            route, yaw, is_open = run.legs[0]
            if here in route[:-1] and all(map(site.graph.has_edge, route, route[1:])):
                return route[route.index(here) + 1]
            if here != route[-1]:
                if way := site.route(here, route[-1:]):
                    return way[1]
                raise BlockedError(f"the map has no way from {here} to {route[-1]}")
            run.legs.pop(0)
            if is_open:  # and yet the robot saw nothing new here
                run.looks = MAX_LOOKS
            elif run.legs and not run.is_settled:
                run.pieces.pop(0)
                run.origin, run.looks, run.is_parted = (site.positions[here], yaw), 0, True
            else:
                run.is_done = not run.legs
        return None

    def _replan(self, run: _RouteRun, situation: Situation) -> None:
        site, chart = situation.site, self._chart(situation.site)
        position, yaw = run.origin = run.origin or (site.positions[situation.viewpoint], situation.yaw)
        reachable = nx.node_connected_component(site.graph, situation.viewpoint) if run.sights else ()
        nearest = min(reachable, key=lambda name: (math.dist(site.positions[name], position), name), default=None)
        origin = Situation(site, nearest or situation.viewpoint, yaw, situation.clues)  # its viewpoint may be gone
        decision = self._decide(run, [origin], situation.viewpoint)
        run.sights, run.legs, run.is_settled = len(site.observations), [], not decision.legs
        for leg in decision.legs:
            yaw = chart.last_yaw(leg.route, yaw)
            run.legs.append(([chart.world.names[each] for each in leg.route], yaw, leg.is_open))
        run.legs = run.legs or [(part, yaw, False) for part in _without_loops(decision.preview.route)]
        run.looks += run.legs[0][2]

    def _decide(self, run: _RouteRun, situations: Sequence[Situation], here: str) -> _Decision:
        """A preview and the drive after it share one decision."""
        key = run.whole.text, len(run.pieces), run.looks, self._chart(situations[0].site), here
        key += tuple((one.viewpoint, one.yaw, one.clues, one.site.notes.get(LESSONS)) for one in situations)  # type: ignore[assignment]
        if not self._last or self._last[0] != key:
            self._last = key, self._choose(run, situations, here)
        return self._last[1]

    def _choose(self, run: _RouteRun, situations: Sequence[Situation], here: str) -> _Decision:
        clauses = None if run.is_parted else self._clauses(run.whole.text, situations)
        trust = self._ballot.say(clauses.context()) if clauses else 0.0
        if clauses and trust > 0.5 and (first := route_of(clauses.best)[:2])[1:]:  # it has settled any unknown heading
            heading = bearing(*(situations[0].site.positions[name] for name in first))
            situations = [min(situations, key=lambda one: abs(wrap(one.yaw - heading)))]
        opinion, legs = self._opinion(run, situations, here) if trust < 1 else (Opinion(), [])
        if legs and (legs[-1].is_open or run.is_parted):  # the rest of the way is unknown, so nothing is refused
            return _Decision(Preview(opinion.routes[0], max(self._sureness(legs), self.least_confidence)), legs)
        candidates = candidates_of(opinion, clauses, situations[0], len(run.whole.words))
        best = max(candidates, key=lambda one: self._ballot.score(one, trust))
        support = clauses.support(best.route) if clauses else {}
        misfit = min((phrase for phrase in support if support[phrase] < _FAINT), key=support.__getitem__, default="")
        preview = Preview(best.route, self._ballot.confidence(best, trust), best.parts, misfit)
        return _Decision(preview, legs if best.first_of == "models" else [])

    def _clauses(self, text: str, situations: Sequence[Situation]) -> ClauseScorer | None:
        """None on a site that is still being mapped, and for a text of more steps than it takes."""
        site = situations[0].site
        if is_by_camera(site) and len(site.frontier) > _UNMAPPED * len(site):
            return None
        try:
            return ClauseScorer(self._reader, self._terrains(site), text, situations)
        except InstructionError:
            return None

    def _opinion(self, run: _RouteRun, situations: Sequence[Situation], here: str) -> tuple[Opinion, list[Leg]]:
        """From the heading of which the models are surest; and the legs of their best route."""
        site = situations[0].site
        chart, names = self._chart(site), self._chart(site).world.names
        plans = (self._plan(run, site, chart.nodes[one.viewpoint], one.yaw, chart.nodes[here]) for one in situations)
        legs, direct = max(plans, key=lambda plan: self._sureness(plan[0]))
        sureness, is_parted = self._sureness(legs), legs[0] not in direct
        closed = [leg for leg in direct if not leg.is_open]
        shares = [(leg.route[-1], leg.share * (_UNPARTED if is_parted else 1)) for leg in closed]
        shares += [(legs[-1].route[-1], (1 - _UNPARTED) * sureness)] * is_parted
        chances = np.array([share for _, share in shares]) @ (
            chart.distances([end for end, _ in shares], SUCCESS_RADIUS) < SUCCESS_RADIUS
        )
        routes = [
            [names[node] for node in route]
            for route in (_joined(legs), *(leg.route for leg in closed[not is_parted : _PROPOSALS]))
        ]
        signs = closed[0].ranking.signs if closed and closed[0].ranking else {}
        signs = {} if is_parted else signs
        signs = signs | {"calibrated": log_odds(sureness), "parted": float(is_parted)}
        return Opinion(routes, {names[at]: float(chances[at]) for at in np.flatnonzero(chances)}, signs), legs

    def _sureness(self, legs: Sequence[Leg]) -> float:
        return geometric_mean(max(leg.confidence(self._models.calibration), _LEAST) for leg in legs)

    def _plan(self, run: _RouteRun, site: Site, node: int, yaw: float, here: int) -> tuple[list[Leg], list[Leg]]:
        """The best legs from a pose, which are one or one for each piece; and the options for the whole text."""
        may_explore = run.looks < MAX_LOOKS
        parted = self._chain(run.pieces, site, node, yaw, here, may_explore) if run.pieces else []
        if parted and (run.is_parted or parted[-1].is_open):
            return parted, []
        direct = self._options(run.whole, site, node, yaw, here, may_explore, brief=True)
        if not parted:
            return direct[:1], direct
        one, several = listen(self._models, run.whole, self._chart(site), yaw, [direct[0].route, _joined(parted)])
        return parted if several > one + _PARTING * (len(parted) - 1) else direct[:1], direct

    def _chain(self, pieces: list[Text], site: Site, node: int, yaw: float, here: int, may_explore: bool) -> list[Leg]:
        """A beam search over the ends of the pieces, so that a later piece can correct an earlier one."""
        chart = self._chart(site)
        chains: list[list[Leg]] = [[leg] for leg in self._options(pieces[0], site, node, yaw, here, may_explore)]
        for piece in pieces[1:]:
            if chains[0][-1].is_open:
                break
            longer = []
            for chain in [chain for chain in chains if not chain[-1].is_open][:_CHAINS]:
                end, facing = chain[-1].route[-1], chart.last_yaw(_joined(chain), yaw)
                longer += [[*chain, leg] for leg in self._options(piece, site, end, facing, end, True)[:_CHAINS]]
            chains = sorted(longer, key=lambda chain: -sum(leg.merit for leg in chain))
        return chains[0]

    def _options(
        self, text: Text, site: Site, node: int, yaw: float, here: int, may_explore: bool, brief: bool = False
    ) -> list[Leg]:
        chart = self._chart(site)
        ranking = rank(self._models, text, site, chart, node, yaw, brief)
        return self._experiences.options(site, text, ranking, chart, here, may_explore)

    def _chart(self, site: Site) -> Chart:
        if site not in self._charts or not self._charts[site].is_of(site):
            self._charts[site] = Chart(site, self._models.config.senses)
        return self._charts[site]


def _joined(legs: Sequence[Leg]) -> list[int]:
    return legs[0].route + [node for leg in legs[1:] for node in leg.route[1:]]


def _without_loops(route: Sequence[str]) -> list[list[str]]:
    """A route in parts, none of which comes back to a viewpoint of its own."""
    parts = [[route[0]]]
    for viewpoint in route[1:]:
        if viewpoint in parts[-1]:
            parts.append(parts[-1][-1:])
        parts[-1].append(viewpoint)
    return parts
