"""One training step of Speaker-Follower at the paper's sizes: ours, and the plain baseline's."""

import sys
from itertools import count

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from aps_nav.models.config import ObservationSpec
from aps_nav.models.follower import Follower
from aps_nav.models.graph_batch import STOP
from aps_nav.models.precision import mixed
from aps_nav.models.walk import PanoramicEnv
from aps_nav.research.bench.plain import plain_loss
from aps_nav.research.bench.plain_buildings import CHANNELS, make_building, make_episodes
from aps_nav.research.bench.plain_environment import Attempt, Viewpoint
from aps_nav.research.study.study import read_study
from aps_nav.training.corpus import lay_out
from aps_nav.training.examples import Examples, path_ends
from aps_nav.training.imitation import navigation_loss
from aps_nav.training.learner import MAX_GRADIENT_NORM, seed_step
from aps_nav.training.trainer import Trainer

_BUILDINGS, _EPISODES = 4, 500  # in each; their features far exceed a processor's cache
_STAGE = "follower"
_RELUCTANCE = 1.1  # lowers the logit of stopping, so that an episode has 6 steps on average, as in R2R


class TrainStep:
    """The n-th call of `plain` and of `ours` take the same batch, with student forcing and dropout.

    They share one follower. Its learning rate is zero, which saves no work, so that episodes keep their lengths.
    """

    def __init__(self, device: torch.device, batch: int = 100) -> None:
        paper, chance = read_study("paper").training, np.random.default_rng(0)
        settings = replace(paper, batch=batch, learning_rate=0, steps=replace(paper.steps, follower=sys.maxsize))
        sites = {str(number): make_building(chance) for number in range(_BUILDINGS)}
        episodes = [each for scan, site in sites.items() for each in make_episodes(scan, site, _EPISODES, chance)]
        corpus = lay_out(
            sites, episodes, [], {}, ObservationSpec("features", CHANNELS, backbone="random"), settings, device
        )
        self.trainer = Trainer(corpus, settings, {}, [_STAGE])
        follower = self.trainer.models.follower
        assert isinstance(follower, Follower)
        self.follower = _reluctant(follower)
        self._ours, self._plain_steps = self.trainer.run(), count()
        self._buildings = [{name: Viewpoint(site, name) for name in site.positions} for site in sites.values()]
        self._optimizer = torch.optim.Adam(follower.parameters(), 0, weight_decay=settings.weight_decay)

    def ours(self) -> None:
        """One step of `aps-nav train`. It returns once the device has finished."""
        next(self._ours)

    def plain(self) -> None:
        """One step of the baseline, in float32. It too returns once the device has finished."""
        batch = self._draw(next(self._plain_steps))
        loss = plain_loss(self.follower.train(), self._attempts(batch), batch.tokens)
        self._optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.follower.parameters(), MAX_GRADIENT_NORM)
        self._optimizer.step()
        loss.item()

    def agreement(self) -> dict[str, float]:
        """Our relative errors in the loss, the logits and the worst parameter's gradient, at our usual precision.

        Dropout is off, and the baseline takes the moves that we drew.
        """
        batch, model = self._draw(0), self.follower.train()  # cuDNN has no gradients outside training
        dropouts = {module: module.p for module in model.modules() if isinstance(module, nn.Dropout)}
        try:
            for module in dropouts:
                module.p = 0
            ours, walks, our_logits = self._record(batch)
            plain, plain_logits = self._replay(batch, walks)
        finally:
            for module, share in dropouts.items():
                module.p = share
        pairs = []
        for walk, own, other in zip(walks, our_logits, plain_logits, strict=False):
            own, other = own[~walk.stopped], other[walk.episodes[~walk.stopped]]
            pairs.append((own[own.isfinite()], other[other.isfinite()]))
        gradients = (torch.autograd.grad(loss, list(model.parameters())) for loss in (ours, plain))
        return {
            "loss": _error(ours, plain),
            "logits": _error(*map(torch.cat, zip(*pairs, strict=True))),
            "gradients": float(np.max(list(map(_error, *gradients)))),
        }

    def _record(self, batch: Examples) -> tuple[Tensor, list[PanoramicEnv], list[Tensor]]:
        """Our loss, and each step's walkers and logits."""
        layout, walks, logits = self.trainer.corpus.layouts[0], [], []
        teacher = layout.shortest.towards_ends(batch.paths)

        def watch(walk: PanoramicEnv) -> Tensor:
            walks.append(walk)
            return teacher(walk)

        hook = self.follower.register_forward_hook(lambda module, inputs, outputs: logits.append(outputs[0]))
        with hook, mixed(layout.world.device, self.trainer.settings.precision):
            loss = navigation_loss(self.follower, batch.walk(layout.world), batch.tokens, watch, student_forcing=1)
        return loss.mean(), walks, logits

    def _replay(self, batch: Examples, walks: list[PanoramicEnv]) -> tuple[Tensor, list[Tensor]]:
        """The baseline's loss and each step's logits, as it goes where the `walks` went."""
        attempts, names, logits = self._attempts(batch), self.trainer.corpus.world.names, []

        def imitate(offered: Tensor) -> list[int]:
            logits.append(offered)
            moves = [STOP] * len(attempts)
            for walk in walks[len(logits) :][:1]:
                for episode, node in zip(walk.episodes.tolist(), walk.node.tolist(), strict=True):
                    moves[episode] = attempts[episode].here.targets.index(names[node])
            return moves

        return plain_loss(self.follower, attempts, batch.tokens, imitate), logits

    def _draw(self, step: int) -> Examples:
        """The trainer's batch. Its texts are of like lengths, which spares the baseline padding too."""
        seed_step(self.trainer.settings.seed, _STAGE, step)
        return self.trainer.corpus.examples.draw(self.trainer.settings.batch)

    def _attempts(self, batch: Examples) -> list[Attempt]:
        world, starts = self.trainer.corpus.world, batch.paths[:, 0]
        columns = (each.tolist() for each in (world.site[starts], starts, batch.yaw, path_ends(batch.paths)))
        return [
            Attempt(self._buildings[site], [world.names[start]], yaw, world.names[goal])
            for site, start, yaw, goal in zip(*columns, strict=True)
        ]


@torch.no_grad()
def _reluctant(follower: Follower) -> Follower:
    """Lower the logit of stopping. Random weights stop early, which would flatter whoever drops finished episodes."""
    eyes = follower.eyes
    geometry = eyes.get_parameter("geometry.0.weight")
    geometry[0, -1] = 1  # from the flag of the move that stops,
    eyes.mix.weight[0, -len(geometry)] = 1  # through a move's first unit,
    follower.intent.bias[0] = -_RELUCTANCE  # to its logit
    return follower


def _error(ours: Tensor, plain: Tensor) -> float:
    return ((ours - plain).norm() / plain.norm()).item()
