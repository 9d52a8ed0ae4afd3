"""What each model is shown in one step of training, and its loss."""

import random
from dataclasses import replace
from functools import cached_property, partial

import torch
from torch import Tensor

from aps_nav.language.vocabulary import PAD, Vocabulary
from aps_nav.models.aligner import Aligner
from aps_nav.models.checkpoint import Models
from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.adversarial import AdversarialBuffer, Proposer, adversarial_round, random_paths
from aps_nav.training.corpus import Corpus
from aps_nav.training.examples import Examples, path_ends
from aps_nav.training.imitation import Losses, navigation_loss
from aps_nav.training.layouts import Layout
from aps_nav.training.ranking import ranking_loss, room_loss
from aps_nav.training.reinforcement import reinforcement_loss
from aps_nav.training.settings import Settings
from aps_nav.training.splicing import cut, join
from aps_nav.training.teachers import along

# The shares of the batches that come from each kind of example. The rest are R2R's as they are.
_SPEAKER_GOALS, _SPEAKER_JOINS = 0.25, 0.03
_ALIGNER_GOALS, _ALIGNER_JOINS, _ALIGNER_CUTS = 0.25, 0.03, 0.1
_LONG, _LONG_COST = 0.08, 3  # long directions, for both; a batch of them is so many times smaller
_ELSEWHERE = 0.3  # the share of the goal commands that an aligner gets from a random start
_CUT_EXAMPLES = 3  # one example in so many is cut
_BUILDINGS = 6  # in an aligner's batch; they share the work of embedding the views
_STRAIGHT = 1.1  # a joined route counts as a shortest one up to this ratio


class Objectives:
    """Each public method draws a batch for a layout, and returns a loss for each model that learns from it."""

    def __init__(self, corpus: Corpus, settings: Settings, models: Models, contest: AdversarialBuffer) -> None:
        self._corpus, self._settings, self._models, self._contest = corpus, settings, models, contest
        self._vocabulary = Vocabulary(corpus.config.vocabulary)
        self._mirror = torch.tensor(self._vocabulary.mirror(), device=corpus.world.device)
        self._columns = corpus.world.columns_of(self._vocabulary.words)

    def follow_humans(self, layout: Layout) -> tuple[Tensor]:
        """The follower, on human directions."""
        return self._follow(layout, self._corpus.examples)

    def follow_samples(self, layout: Layout) -> tuple[Tensor]:
        """The follower, on all the pairs that the loop collected; with none, on human directions."""
        return self._follow(layout, self._samples)

    def speak(self, layout: Layout) -> tuple[Tensor]:
        """The speaker, on human directions, goal commands and joined routes."""
        others = (self._joins, _SPEAKER_JOINS), (self._corpus.long, _LONG)
        examples = self._choose((self._corpus.goals, _SPEAKER_GOALS), *others)
        batch = examples.draw(self._ranking_batch(examples))
        if examples is self._joins:  # they need not be shortest paths, so they keep to the true graphs
            layout = self._corpus.layouts[0]
        else:
            batch = layout.straighten(batch)
        walk, tokens = batch.varied(layout.world, self._mirror, unmapped=0)
        speaker = self._models.speaker
        tree = speaker.steps_of(walk, batch.paths)
        losses, glances = speaker.judge(tree, tokens)
        rooms = room_loss(speaker.surveyor, tree, glances, layout.of_nodes(self._corpus.rooms))
        return ((losses.sum() + len(batch) * rooms) / (tokens != PAD).sum(),)

    def imitate_paths(self, layout: Layout) -> tuple[Tensor]:
        """The sampler. The paper starts it at random; here it first learns to walk as the human routes do.

        That is because nothing straightens its paths in a new building.
        """
        batch = layout.straighten(self._corpus.examples.draw(self._settings.batch))
        return (-self._models.sampler.log_likelihood(batch.walk(layout.world), along(batch.paths)).mean(),)

    def compete(self, layout: Layout) -> tuple[Tensor, Tensor]:
        """The follower and the sampler, against each other."""
        return self._round(self._models.sampler, layout)

    def follow_random_paths(self, layout: Layout) -> tuple[Tensor]:
        """The follower, in the same loop with the control in the sampler's place."""
        return self._round(random_paths(layout), layout)[:1]

    def provoke(self, layout: Layout) -> tuple[Tensor]:
        """The sampler, against a follower that stays as it is."""
        return self.compete(layout)[1:]

    def reinforce(self, layout: Layout) -> tuple[Tensor]:
        """The follower, on its own attempts at human directions. The speaker is the matching critic."""
        batch, models, rewards = self._corpus.examples.draw(self._settings.batch), self._models, self._settings.rewards
        (walk, tokens), goals = self._vary(layout, batch), path_ends(batch.paths)
        return (reinforcement_loss(models.follower, models.speaker, layout.shortest, walk, tokens, goals, rewards),)

    def rank(self, aligner: Aligner, layout: Layout) -> tuple[Tensor]:
        """One aligner, on ranking the true route above the others from the same start."""
        corpus, goals = self._corpus, self._corpus.goals
        others = (self._straight_joins, _ALIGNER_JOINS), (self._cuts, _ALIGNER_CUTS), (corpus.long, _LONG)
        examples = self._choose((goals, _ALIGNER_GOALS), *others)
        sites = corpus.world.site[examples.paths[:, 0]]
        chosen = sites[torch.randint(len(sites), (_BUILDINGS,))]
        batch = examples[torch.isin(sites, chosen)].draw(self._ranking_batch(examples))
        batch = layout.straighten(self._from_elsewhere(batch, corpus.layouts[0]) if examples is goals else batch)
        walk, tokens = batch.varied(layout.world, self._mirror, 0 if examples is goals else self._settings.unmapped)
        rooms = layout.of_nodes(corpus.rooms)
        return (ranking_loss(aligner, layout, rooms, walk, batch.paths, tokens, self._columns[tokens]),)

    def _ranking_batch(self, examples: Examples) -> int:
        return -(-self._settings.ranking_batch // (_LONG_COST if examples is self._corpus.long else 1))

    def _round(self, propose: Proposer, layout: Layout) -> tuple[Tensor, Tensor]:
        describe = partial(self._models.speaker.describe, temperature=self._settings.speaker_temperature)
        loss = partial(self._losses, layout, student_forcing=1.0)
        return adversarial_round(propose, describe, loss, layout, self._contest, self._settings.batch)

    def _follow(self, layout: Layout, examples: Examples) -> tuple[Tensor]:
        return (self._losses(layout, examples.draw(self._settings.batch), self._settings.student_forcing).mean(),)

    def _losses(self, layout: Layout, batch: Examples, student_forcing: float) -> Losses:
        follower, teacher = self._models.follower, layout.shortest.towards_ends(batch.paths)
        with torch.set_grad_enabled(follower.training):
            return navigation_loss(follower, *self._vary(layout, batch), teacher, student_forcing)

    def _vary(self, layout: Layout, batch: Examples) -> tuple[PanoramicEnv, Tensor]:
        return batch.varied(layout.world, self._mirror, self._settings.unmapped, self._settings.mirrored)

    def _choose(self, *shares: tuple[Examples | None, float]) -> Examples:
        draw = torch.rand(()).item()
        for examples, share in shares:
            if draw < share:
                return examples or self._corpus.examples
            draw -= share
        return self._corpus.examples

    def _from_elsewhere(self, batch: Examples, layout: Layout) -> Examples:
        """Goal commands, some from anywhere in their building: REVERIE's all begin 4 to 7 moves away."""
        world, ends = layout.world, path_ends(batch.paths)
        starts = torch.multinomial((world.site[ends, None] == world.site).float(), 1)[:, 0]
        moved = (torch.rand_like(batch.yaw) < _ELSEWHERE) & layout.shortest.distances(starts, ends).isfinite()
        return replace(batch, paths=torch.stack([torch.where(moved, starts, batch.paths[:, 0]), ends], dim=1))

    @cached_property
    def _samples(self) -> Examples:
        return Examples.join(self._contest.pairs) if self._contest.pairs else self._corpus.examples

    @cached_property
    def _cuts(self) -> Examples | None:
        examples, world = self._corpus.examples, self._corpus.world
        rows = random.Random(self._settings.seed).sample(range(len(examples)), -(-len(examples) // _CUT_EXAMPLES))
        return cut(examples[torch.tensor(rows)], world, self._models.speaker, self._vocabulary)

    @cached_property
    def _joins(self) -> Examples | None:
        return join(self._corpus.examples, self._corpus.world, self._vocabulary)

    @cached_property
    def _straight_joins(self) -> Examples | None:
        if not self._joins:
            return None
        paths, shortest = self._joins.paths, self._corpus.layouts[0].shortest
        following = torch.where(paths[:, 1:] == NOWHERE, paths[:, :1], paths[:, 1:])
        moves = shortest.distances(torch.where(paths[:, 1:] == NOWHERE, following, paths[:, :-1]), following)
        straight = moves.sum(dim=1) <= _STRAIGHT * shortest.distances(paths[:, 0], path_ends(paths))
        return self._joins[straight] if straight.any() else None
