"""The sampler and its control, and reinforcement learning."""

import copy
from collections import Counter
from itertools import pairwise
from statistics import fmean

import pytest
import torch

from aps_nav.models.graph_batch import NOWHERE
from aps_nav.models.sampler import count_moves
from aps_nav.training.adversarial import AdversarialBuffer, adversarial_round, draw_paths, random_paths
from aps_nav.training.examples import path_ends
from aps_nav.training.imitation import Losses
from aps_nav.training.learner import Learner
from aps_nav.training.reinforcement import reinforcement_loss
from aps_nav.training.settings import Rewards
from support.learning import make_trainer, same_weights, tiny_settings


def untrained(data, navigator="follower", **settings):
    return make_trainer(data, tiny_settings() | {"navigator": navigator} | settings)


def silence(walk, paths):
    return torch.ones_like(paths)


@pytest.mark.parametrize("navigator", ["follower", "seq2seq"])
def test_the_sampler_seeks_whatever_a_navigator_finds_hard(data, navigator):
    trainer = untrained(data, navigator)
    layout = trainer.corpus.layouts[0]

    def weak_at_turning_round(pairs):
        start, end = layout.world.positions[torch.stack([pairs.paths[:, 0], path_ends(pairs.paths)])]
        straightness = (torch.atan2(*(end - start)[:, [1, 0]].T) - pairs.yaw).cos()
        return Losses(1 - straightness, *torch.ones(2, len(pairs)))

    rewards = {}
    for sign in (1, -1):  # the control descends the opposite gradient
        sampler, contest = copy.deepcopy(trainer.models.sampler).eval(), AdversarialBuffer()
        torch.manual_seed(0)
        learner = Learner(sampler, 0.01, 16, 0, "adam")
        for step in range(16):
            learner.descend(
                sign * adversarial_round(sampler, silence, weak_at_turning_round, layout, contest, 200)[1], step
            )
        rewards[sign] = fmean(contest.past_losses[-3:])
    assert rewards[1] > rewards[-1] + 0.2


def test_the_policy_gradient_is_that_of_equation_8(data, monkeypatch):
    layout, chances = untrained(data).corpus.layouts[0], torch.zeros(3, requires_grad=True)
    drawn = *draw_paths(random_paths(layout), layout, 3)[:2], chances
    monkeypatch.setattr("aps_nav.training.adversarial.draw_paths", lambda *_: drawn)
    contest, losses = (
        AdversarialBuffer(past_losses=[1.0, 2.0]),
        Losses(torch.tensor([0.0, 3.0, 9.0]), torch.ones(3), torch.full((3,), 2.0)),
    )
    adversarial_round(None, silence, lambda pairs: losses, layout, contest, 3)[1].backward()
    assert chances.grad.tolist() == [0.5, 0, -1] and contest.past_losses == [1, 2, 2]


def test_a_reward_for_length_alone_does_not_teach_the_sampler_to_be_passed_over(data):
    layout, knack = untrained(data).corpus.layouts[0], torch.zeros((), requires_grad=True)

    def propose(start, lengths):
        is_good = torch.rand(len(lengths)) < 2 / lengths
        return random_paths(layout)(start, lengths * is_good)[0], knack * (is_good * lengths - 2)

    _, paths, log_probabilities = draw_paths(propose, layout, 12)
    (log_probabilities * count_moves(paths)).sum().backward()
    assert knack.grad == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("proposer", ["follower", "seq2seq", "control"])
def test_every_proposer_gives_as_many_shortest_paths_of_each_length(data, proposer):
    trainer = untrained(data, proposer.replace("control", "follower"))
    layout = trainer.corpus.layouts[0]
    propose = random_paths(layout) if proposer == "control" else trainer.models.sampler
    start, paths, _ = draw_paths(propose, layout, 90)
    assert Counter(count_moves(paths).tolist()) == {4: 30, 5: 30, 6: 30} and torch.equal(paths[:, 0], start.node)
    assert torch.allclose(layout.shortest.distances(start.node, path_ends(paths)), 2.0 * count_moves(paths))
    edges = (edge for path in paths.tolist() for edge in pairwise(path) if edge[1] != NOWHERE)
    assert all(second in layout.world.neighbours[first] for first, second in edges)


@pytest.mark.parametrize(
    ("paths", "stage", "learning"),
    [
        ("aps", "adversarial", {"follower", "sampler"}),
        ("random", "adversarial", {"follower"}),
        ("aps", "frozen", {"sampler"}),
    ],
)
def test_who_learns_in_the_loop(data, paths, stage, learning):
    trainer = make_trainer(data, tiny_settings() | {"paths": paths}, only=[stage])
    before = copy.deepcopy(trainer.models)
    list(trainer.run())
    names = before.updates
    changed = {name for name in names if not same_weights(*(m.get_submodule(name) for m in (before, trainer.models)))}
    assert changed == learning and sum(map(len, trainer.contest.pairs)) == 3 * 16


@pytest.mark.parametrize("reward", ["extrinsic", "intrinsic"])
def test_reinforcement_raises_each_reward(data, reward):
    trainer = untrained(data, "rcm")
    layout, policy = trainer.corpus.layouts[0], trainer.models.follower.eval()
    batch = trainer.corpus.examples[torch.zeros(32, dtype=torch.long)]
    start, goals, outcomes = batch.walk(layout.world), path_ends(batch.paths), []

    def critic(walk, paths, tokens):
        """It likes a walker to stay where it is, which the extrinsic reward does not."""
        outcomes.append((layout.shortest.distances(path_ends(paths), goals).mean(), count_moves(paths).float().mean()))
        return 100.0 * count_moves(paths)

    learner, how = Learner(policy, 0.01, 30, 0), Rewards(intrinsic=100 * (reward == "intrinsic"))
    for step in range(30):
        learner.descend(reinforcement_loss(policy, critic, layout.shortest, start, batch.tokens, goals, how), step)
    first, last = (each[reward == "intrinsic"] for each in (outcomes[0], outcomes[-1]))
    assert last < first / 2
