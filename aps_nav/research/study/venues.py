"""The buildings in which navigators are tested, many episodes at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from aps_nav.datasets.episodes import Episode
from aps_nav.datasets.graph_robot import MatterportRobot, first_pose
from aps_nav.evaluation.metrics import Judge, Scores
from aps_nav.language.vocabulary import PAD, Vocabulary
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.site import Site
from aps_nav.models.config import ModelConfig
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.policy import Policy
from aps_nav.settings import MAX_MOVES
from aps_nav.training.examples import Examples

_BATCH = 256


class Venue:
    """One building with its episodes. It plays the simulator: a navigator sees only where it stands or has stood."""

    def __init__(self, building: Site, episodes: Sequence[Episode], config: ModelConfig, device: torch.device) -> None:
        self.building, self.episodes, self._senses = building, episodes, config.senses
        self.world = GraphBatch.of_sites([building], config.senses, words=()).to(device)
        self._examples = Examples.of_episodes(episodes, self.world, [episodes[0].scan], Vocabulary(config.vocabulary))
        self._judge = Judge(building)

    def routes(self, policy: Policy) -> list[list[str]]:
        """Where the policy goes in each episode."""
        paths = follow_greedily(policy, self.world, self._examples).tolist()
        return [[self.world.names[node] for node in path if node != NOWHERE] for path in paths]

    def scores(self, routes: Sequence[Sequence[str]]) -> list[Scores]:
        """Each episode's metrics."""
        return [self._judge.score(episode, route) for episode, route in zip(self.episodes, routes, strict=True)]

    @cached_property
    def explored(self) -> GraphBatch:
        """What a robot learns of the building by driving round it. Pre-exploration gets only this."""
        site, seen = Site(), self.building.observations
        list(explore(MatterportRobot(self.building, lambda name, yaw: seen[name], *first_pose(self.building, 0)), site))
        return GraphBatch.of_sites([site], self._senses, words=()).to(self.world.device)


@torch.no_grad()
def follow_greedily(policy: Policy, world: GraphBatch, examples: Examples) -> Tensor:
    """(E, T) the path that the policy takes from each start, in a single run and with no map."""
    policy.eval()
    paths: dict[int, Tensor] = {}
    for rows in (examples.tokens != PAD).sum(dim=1).argsort(stable=True).split(_BATCH):
        walk, memory = examples[rows].walk(world), policy.read(examples[rows].tokens)
        walk = replace(walk, episodes=rows, unmapped=~walk.unmapped)
        while len(walk.node):
            walk, memory, _ = policy.move_greedily(memory, walk)
            is_done = walk.stopped | (walk.trail.shape[1] > MAX_MOVES)
            paths.update(zip(walk.episodes[is_done].tolist(), walk.paths[is_done], strict=True))
            going = (~is_done).nonzero()[:, 0]
            walk, memory = walk.rows(going), memory.rows(going)
    return pad_sequence([paths[row] for row in range(len(examples))], batch_first=True, padding_value=NOWHERE)
