"""Algorithm 1 from start to finish, as stages that can be stopped and resumed at any step."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aps_nav.errors import ApsError
from aps_nav.language.vocabulary import PAD, Vocabulary
from aps_nav.models.checkpoint import Models
from aps_nav.models.world import World
from aps_nav.training.adversarial import Contest, adversarial_round
from aps_nav.training.corpus import Corpus
from aps_nav.training.corruption import corrupt
from aps_nav.training.examples import Examples
from aps_nav.training.imitation import Learner, navigation_loss
from aps_nav.training.settings import Settings

_CORRUPTION_PERIOD = 10  # steps between fresh draws of the spoiled evidence
_WORD_SCALE = 0.35  # the spread of GloVe's entries, used for words that it lacks


@dataclass(frozen=True)
class Stage:
    """`steps` batches. `losses` gives one loss for each of the models named in `rates`."""

    name: str
    steps: int
    rates: dict[str, float]
    losses: Callable[[World], tuple[Tensor, ...]]


@dataclass(frozen=True)
class Report:
    """One finished step."""

    stage: Stage
    step: int
    loss: float


class Trainer:
    """Trains the three models. Each step is seeded by its number, so a resumed run repeats exactly."""

    def __init__(self, corpus: Corpus, settings: Settings, word_vectors: dict[str, np.ndarray]) -> None:
        self.corpus, self.settings = corpus, settings
        self._seed("weights", 0)
        self.models = Models(corpus.config)
        self._set_word_vectors(word_vectors)
        self.models.to(corpus.world.device)
        self.contest = Contest()
        self.done = 0  # steps, over all stages
        self._mirror = torch.tensor(Vocabulary(corpus.config.vocabulary).mirror(), device=corpus.world.device)

        steps, rate, gentle = settings.steps, settings.learning_rate, settings.fine_tune_learning_rate
        rivals = {"follower": gentle, "sampler": settings.sampler_learning_rate}
        self.stages = [
            Stage("follower", steps.follower, {"follower": rate}, self._follow_humans),  # line 6
            Stage("speaker", steps.speaker, {"speaker": rate}, self._speak),  # line 7
            Stage("sampler", steps.sampler, {"sampler": rate}, self._imitate_paths),  # line 8
            Stage("adversarial", steps.adversarial, rivals, self._compete),  # lines 11 to 19
            Stage("augmented", steps.augmented, {"follower": rate}, self._follow_samples),  # line 21
            Stage("fine_tune", steps.fine_tune, {"follower": gentle}, self._follow_humans),  # line 22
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
            learners = [self.learners[f"{stage.name}.{name}"] for name in stage.rates]
            world = None
            for step in range(self.done - first, stage.steps):
                if world is None or step % _CORRUPTION_PERIOD == 0:
                    self._seed(f"{stage.name} evidence", step // _CORRUPTION_PERIOD)
                    world = corrupt(self.corpus.world, self.corpus.config.senses)
                self._seed(stage.name, step)
                for name, model in self.models.named_children():
                    model.train(name in stage.rates)
                losses = stage.losses(world)
                if not torch.isfinite(torch.stack(losses)).all():
                    raise ApsError(f"the {stage.name} loss is not finite at step {step}; lower the learning rate")
                for name, learner, loss in zip(stage.rates, learners, losses, strict=True):
                    learner.descend(loss, step)
                    self.models.updates[name] += 1
                self.done += 1
                yield Report(stage, step + 1, losses[0].item())
            for learner in learners:
                learner.optimizer.state.clear()
            first += stage.steps

    def _follow(self, world: World, batch: Examples) -> tuple[Tensor]:
        walk, tokens = batch.varied(world, self._mirror, self.settings.unmapped)
        teacher = self.corpus.shortest.towards_ends(batch.paths)
        return (navigation_loss(self.models.follower, walk, tokens, teacher, self.settings.student_forcing).mean(),)

    def _follow_humans(self, world: World) -> tuple[Tensor]:
        return self._follow(world, self.corpus.examples.draw(self.settings.batch))

    @cached_property
    def _samples(self) -> Examples:
        return Examples.join(self.contest.pairs)

    def _follow_samples(self, world: World) -> tuple[Tensor]:
        return self._follow(world, self._samples.draw(self.settings.batch))

    def _speak(self, world: World) -> tuple[Tensor]:
        batch = self.corpus.examples.draw(self.settings.batch)
        walk, tokens = batch.varied(world, self._mirror, unmapped=0)
        return (self.models.speaker(walk, batch.paths, tokens).sum() / (tokens != PAD).sum(),)

    def _imitate_paths(self, world: World) -> tuple[Tensor]:
        # The paper starts the sampler at random. In a new building nothing straightens its paths,
        # so here it first learns to walk as the human routes do.
        batch = self.corpus.examples.draw(self.settings.batch)
        return (-self.models.sampler(batch.walk(world), batch.paths)[1].mean(),)

    def _compete(self, world: World) -> tuple[Tensor, Tensor]:
        return adversarial_round(self.models, world, self.corpus.shortest, self.contest, self.settings)

    def _seed(self, purpose: str, number: int) -> None:
        torch.manual_seed(zlib.crc32(f"{self.settings.seed} {purpose} {number}".encode()))

    @torch.no_grad()
    def _set_word_vectors(self, vectors: dict[str, np.ndarray]) -> None:
        size = self.settings.sizes.word
        if wrong := {len(vector) for vector in vectors.values()} - {size}:
            raise ApsError(f"the word vectors have {wrong.pop()} numbers each, but sizes.word is {size}")
        for words in (self.models.follower.words, self.models.speaker.words):
            words.weight.mul_(_WORD_SCALE)
            for number, word in enumerate(self.corpus.config.vocabulary):
                if word in vectors:
                    words.weight[number] = torch.from_numpy(vectors[word])
