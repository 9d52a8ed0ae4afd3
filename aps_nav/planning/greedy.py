"""The paper's policy: at each viewpoint, take the move that the follower likes best."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch

from aps_nav.geometry import bearing
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.graph_batch import GraphBatch
from aps_nav.models.walk import PanoramicEnv
from aps_nav.planning.navigator import Preview, Situation
from aps_nav.planning.wording import word_route


class GreedyNavigator:
    """A `Navigator` that never returns to a viewpoint within one instruction."""

    least_confidence = 0.0  # the follower's probabilities are not calibrated
    finds_detours = False

    def __init__(self, models: Models) -> None:
        self._senses, self._speaker = models.config.senses, copy.deepcopy(models.speaker).cpu().eval()
        self._vocabulary = Vocabulary(models.config.vocabulary)
        # In single precision, rounding depends on the batch, and now and then flips a close call.
        self._follower = copy.deepcopy(models.follower).cpu().double().eval()
        self._cached: tuple[list[tuple[Site, int]], GraphBatch] | None = None

    def check(self, instruction: str) -> None:
        """Refuse a text that is empty, too long, or wholly unknown."""
        self._vocabulary.check(instruction)

    @torch.no_grad()
    def reset(self, instructions: Sequence[str]) -> None:
        """Read a batch of instructions."""
        self._memory = self._follower.read(torch.from_numpy(self._vocabulary.encode(instructions)))
        self._trails: list[list[str]] = [[] for _ in instructions]
        self._stopped = torch.zeros(len(instructions), dtype=torch.bool)
        self._log_probabilities = torch.zeros(len(instructions), dtype=torch.double)
        self._choices = torch.zeros(len(instructions), dtype=torch.long)

    @torch.no_grad()
    def act(self, situations: Sequence[Situation]) -> list[str | None]:
        """Choose each robot's next viewpoint."""
        sites = list(dict.fromkeys(situation.site for situation in situations))
        world = self._world_of(sites)
        nodes = dict(zip(sites, world.nodes, strict=True))
        trails = []
        for trail, situation in zip(self._trails, situations, strict=True):
            trail.append(situation.viewpoint)
            numbers = nodes[situation.site]  # a viewpoint on the trail may since have been dropped
            trails.append([numbers.get(viewpoint, numbers[situation.viewpoint]) for viewpoint in trail])
        trail_nodes = torch.tensor(trails)
        walk = PanoramicEnv.begin(world, trail_nodes[:, -1], torch.tensor([situation.yaw for situation in situations]))
        walk = replace(walk, trail=trail_nodes, stopped=self._stopped)

        walk, self._memory, log_probabilities = self._follower.move_greedily(self._memory, walk)
        self._log_probabilities += log_probabilities.masked_fill(self._stopped, 0)
        self._choices += ~self._stopped
        self._stopped = walk.stopped
        moves = zip(walk.node.tolist(), walk.stopped.tolist(), strict=True)
        return [None if stopped else world.names[node] for node, stopped in moves]

    def preview(self, instruction: str, situations: Sequence[Situation]) -> Preview:
        """Follow from each heading in thought. The confidence is the geometric mean of the choices' probabilities."""
        site = situations[0].site
        self._world_of([site])
        trial = copy.copy(self)  # it shares the models and the world, and `reset` gives it a batch of its own
        trial.reset([instruction] * len(situations))
        while any(targets := trial.act(situations)):
            situations = [
                Situation(site, target, bearing(site.positions[at.viewpoint], site.positions[target])) if target else at
                for at, target in zip(situations, targets, strict=True)
            ]
        confidences = (trial._log_probabilities / trial._choices).exp().tolist()
        previews = map(Preview, (list(dict.fromkeys(trail)) for trail in trial._trails), confidences)
        return max(previews, key=lambda preview: (len(preview.route) > 1, preview.confidence))

    def describe(self, situation: Situation, route: Sequence[str]) -> str:
        """The speaker's wording of a route."""
        return word_route(self._speaker, self._vocabulary, self._world_of([situation.site]), route, situation.yaw)

    def _world_of(self, sites: list[Site]) -> GraphBatch:
        key = [(site, site.revision) for site in sites]
        if self._cached is None or self._cached[0] != key:
            self._cached = key, GraphBatch.of_sites(sites, self._senses)
        return self._cached[1]
