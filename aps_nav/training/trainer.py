"""Algorithm 1 from start to finish and then the aligners, as stages that can be stopped and resumed at any step."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from aps_nav.errors import ApsError
from aps_nav.models.checkpoint import Models
from aps_nav.models.scenery import Words
from aps_nav.training.adversarial import Contest
from aps_nav.training.corpus import Corpus, Layout
from aps_nav.training.corruption import corrupt
from aps_nav.training.imitation import Learner
from aps_nav.training.lessons import Lessons
from aps_nav.training.settings import Settings

_CORRUPTION_PERIOD = 80  # steps between fresh draws of the spoiled evidence
_WORD_SCALE = 0.5  # the spread of a word vector's entries


@dataclass(frozen=True)
class Stage:
    """`steps` batches, a share `thin` on thinned graphs. `losses` gives one loss for each model named in `rates`."""

    name: str
    steps: int
    rates: dict[str, float]
    losses: Callable[[Layout], tuple[Tensor, ...]]
    thin: float = 0.0


@dataclass(frozen=True)
class Report:
    """One finished step."""

    stage: Stage
    step: int
    loss: float


class Trainer:
    """Trains all the models. Each step is seeded by its stage and number, so a resumed run repeats exactly."""

    def __init__(self, corpus: Corpus, settings: Settings, word_vectors: dict[str, np.ndarray]) -> None:
        self.corpus, self.settings = corpus, settings
        self._seed("weights", 0)
        self.models = Models(corpus.config)
        self._set_word_vectors(word_vectors)
        self.models.to(corpus.world.device)
        self.contest = Contest()
        self.done = 0  # steps, over all stages

        lessons, thin = Lessons(corpus, settings, self.models, self.contest), settings.thinned
        steps, rate, gentle = settings.steps, settings.learning_rate, settings.fine_tune_learning_rate
        rivals, brisk = {"follower": gentle, "sampler": settings.sampler_learning_rate}, settings.ranking_learning_rate
        self.stages = [
            Stage("follower", steps.follower, {"follower": rate}, lessons.follow_humans, thin / 2),  # line 6
            Stage("speaker", steps.speaker, {"speaker": brisk}, lessons.speak, thin),  # line 7
            Stage("sampler", steps.sampler, {"sampler": rate}, lessons.imitate_paths),  # line 8
            Stage("adversarial", steps.adversarial, rivals, lessons.compete),  # lines 11 to 19
            Stage("augmented", steps.augmented, {"follower": rate}, lessons.follow_samples, thin / 2),  # line 21
            Stage("fine_tune", steps.fine_tune, {"follower": gentle}, lessons.follow_humans, thin / 2),  # line 22
            *(
                Stage(f"aligner {i + 1}", steps.aligner, {f"aligners.{i}": brisk}, partial(lessons.rank, aligner), thin)
                for i, aligner in enumerate(self.models.aligners)
            ),
        ]
        self.learners = {
            f"{stage.name}.{name}": Learner(self.models.get_submodule(name), rate, stage.steps, settings.weight_decay)
            for stage in self.stages
            for name, rate in stage.rates.items()
        }

    def run(self) -> Iterator[Report]:
        """Take the steps that are left, reporting after each."""
        first = 0
        for stage in self.stages:
            yield from self.run_stage(stage, self.done - first)
            first += stage.steps

    def run_stage(self, stage: Stage, first_step: int = 0) -> Iterator[Report]:
        """One stage. It depends on the others only through the models that it reads."""
        learners = [self.learners[f"{stage.name}.{name}"] for name in stage.rates]
        layouts: list[Layout] = []
        for step in range(first_step, stage.steps):
            if not layouts or step % _CORRUPTION_PERIOD == 0:
                self._seed(f"{stage.name} evidence", step // _CORRUPTION_PERIOD)
                spoiled = corrupt(self.corpus.world, self.corpus.config.senses)
                layouts = [layout.seen_as(spoiled) for layout in self.corpus.layouts]
            self._seed(stage.name, step)
            self.models.eval()
            for learner in learners:
                learner.model.train()
            losses = stage.losses(
                layouts[int(torch.randint(1, len(layouts), ())) if torch.rand(()) < stage.thin else 0]
            )
            if not torch.isfinite(torch.stack(losses)).all():
                raise ApsError(f"the {stage.name} loss is not finite at step {step}; lower the learning rate")
            for name, learner, loss in zip(stage.rates, learners, losses, strict=True):
                learner.descend(loss, step)
                self.models.updates[name] += 1
            self.done += 1
            yield Report(stage, step + 1, losses[0].item())
        for learner in learners:
            learner.optimizer.state.clear()

    def _seed(self, purpose: str, number: int) -> None:
        torch.manual_seed(zlib.crc32(f"{self.settings.seed} {purpose} {number}".encode()))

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
            if isinstance(module, Words):
                module.vectors.copy_(_WORD_SCALE * table)
