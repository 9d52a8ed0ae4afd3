"""Runs the stages of the recipe, so that they can be stopped and resumed at any step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import torch
from torch import nn

from aps_nav.errors import ApsError
from aps_nav.models.checkpoint import Models
from aps_nav.models.config import ModelConfig
from aps_nav.models.precision import mixed
from aps_nav.models.ranks import ALONE, Ranks
from aps_nav.models.step_features import WordEmbedding
from aps_nav.training.adversarial import AdversarialBuffer
from aps_nav.training.corpus import Corpus
from aps_nav.training.corruption import corrupt
from aps_nav.training.layouts import Layout
from aps_nav.training.learner import Learner, seed_step
from aps_nav.training.objectives import Objectives
from aps_nav.training.recipe import TrainingStage, recipe
from aps_nav.training.settings import Settings

_PERIOD = 80  # steps between fresh draws of the spoiled evidence, and of the other viewpoints
_RESPACINGS = 12
_WORD_SCALE = 0.5  # the spread of a word vector's entries


@dataclass(frozen=True)
class Report:
    """One finished step."""

    stage: TrainingStage
    step: int
    loss: float


def config_of(corpus: Corpus, settings: Settings) -> ModelConfig:
    """The models that these settings make."""
    uses_map = settings.unmapped < 1
    return msgspec.structs.replace(corpus.config, sizes=settings.sizes, navigator=settings.navigator, uses_map=uses_map)


class Trainer:
    """Trains all the models. Each step is seeded by its stage and number, so a resumed run repeats exactly."""

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        word_vectors: dict[str, np.ndarray],
        only: Sequence[str] = (),
        ranks: Ranks = ALONE,
    ) -> None:
        """It runs the whole recipe, or `only` the stages of these names. Each of the `ranks` draws its own batches."""
        self.corpus, self.ranks, self._word_vectors, self._only = corpus, ranks, word_vectors, only
        self.begin(settings)

    def begin(self, settings: Settings) -> None:
        """Start afresh, with untrained models."""
        corpus, self.settings = self.corpus, settings
        self._seed("weights", 0)
        self.models = Models(config_of(corpus, settings))
        self._set_word_vectors(self._word_vectors)
        self.models.to(corpus.world.device)
        self.contest = AdversarialBuffer(ranks=self.ranks)
        self.done = 0  # steps, over all stages
        objectives = Objectives(corpus, settings, self.models, self.contest)
        self.stages = recipe(objectives, settings, self.models, self._only)
        self.learners = {
            f"{stage.name}.{name}": Learner(
                self.models.get_submodule(name), rate, stage.steps, settings.weight_decay, settings.optimizer
            )
            for stage in self.stages
            for name, rate in stage.rates.items()
        }

    def run(self) -> Iterator[Report]:
        """Take the steps that are left, reporting after each."""
        first = 0
        for stage in self.stages:
            yield from self.run_stage(stage, self.done - first)
            first += stage.steps

    def run_stage(self, stage: TrainingStage, first_step: int = 0) -> Iterator[Report]:
        """One stage. It depends on the others only through the models that it reads."""
        learners = [self.learners[f"{stage.name}.{name}"] for name in stage.rates]
        layouts: list[Layout] = []
        for step in range(first_step, stage.steps):
            if not layouts or step % _PERIOD == 0:
                layouts = self._layouts(stage, step // _PERIOD)
            self._seed(stage.name if self.ranks.is_first else f"{stage.name} of rank {self.ranks.rank}", step)
            self.models.eval()
            for learner in learners:
                learner.model.train()
            with mixed(self.corpus.world.device, self.settings.precision):
                losses = stage.losses(layouts[self._draw_layout(stage)])
            for name, learner, loss in zip(stage.rates, learners, losses, strict=True):
                learner.descend(loss, step, self.ranks)
                self.models.updates[name] += 1
            # Only now does the host wait for a GPU. A step that fails here is never reported, and so never saved.
            values = self.ranks.mean(torch.stack(losses).tolist())
            if not all(map(math.isfinite, values)):
                raise ApsError(f"the {stage.name} loss is not finite at step {step}; lower the learning rate")
            self.done += 1
            yield Report(stage, step + 1, values[0])
        for learner in learners:
            learner.optimizer.state.clear()

    def _layouts(self, stage: TrainingStage, period: int) -> list[Layout]:
        """The corpus's, and last any with other viewpoints."""
        corpus, layouts = self.corpus, self.corpus.layouts
        self._seed(f"{stage.name} evidence", period)
        seen = corrupt(corpus.world, corpus.config.senses) if self.settings.spoiled else corpus.world
        layouts = [layout.seen_as(seen) for layout in layouts] if self.settings.spoiled else layouts
        if stage.respaced and corpus.respaced:
            return [*layouts, corpus.respaced(period % _RESPACINGS).seen_as(seen)]
        return layouts

    def _draw_layout(self, stage: TrainingStage) -> int:
        if stage.respaced and torch.rand(()) < stage.respaced:
            return -1
        is_thin = stage.thin and torch.rand(()) < stage.thin
        return int(torch.randint(1, len(self.corpus.layouts), ())) if is_thin else 0

    def _seed(self, purpose: str, number: int) -> None:
        seed_step(self.settings.seed, purpose, number)

    @torch.no_grad()
    def _set_word_vectors(self, vectors: dict[str, np.ndarray]) -> None:
        """Give each model the vectors' principal components. A word that has no vector gets a random one."""
        vocabulary, size = self.corpus.config.vocabulary, self.settings.sizes.word
        self._seed("words", 0)
        table = torch.randn(len(vocabulary), size)
        if known := [number for number, word in enumerate(vocabulary) if word in vectors]:
            given = torch.from_numpy(np.stack([vectors[vocabulary[number]] for number in known])).double()
            if given.shape[1] < size:
                raise ApsError(f"the word vectors have {given.shape[1]} numbers each, but sizes.word is {size}")
            given -= given.mean(dim=0)
            components = given @ torch.linalg.eigh(given.T @ given).eigenvectors[:, -size:]
            table[known] = nn.functional.normalize(components).float() * size**0.5
        self.models.follower.words.weight.copy_(_WORD_SCALE * table)
        for module in self.models.modules():
            if isinstance(module, WordEmbedding):
                module.vectors.copy_(_WORD_SCALE * table)
