"""Proposing routes from one pose, and scoring them against one text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from aps_nav.language.kinds import names_only_a_goal
from aps_nav.language.tokens import tokenize
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.graph_batch import NOWHERE, UNSEEN
from aps_nav.models.resampling import resampled
from aps_nav.models.step_features import StepFeatures
from aps_nav.models.tree import Tree
from aps_nav.models.walk import PanoramicEnv
from aps_nav.planning.beam import score_and_search, score_openings
from aps_nav.planning.chart import Chart
from aps_nav.planning.phrase_scorer import phrase_scores
from aps_nav.scene.mentions import Mention, mentions
from aps_nav.scene.scene import scene_of

MAX_ENDS = 256  # directions end at one of so many nearest viewpoints; a goal may be anywhere
PROPOSALS = 16  # at most, from the aligners

_SHORTLIST, _SIGHT_SAY = 64, 2.0  # the aligners' routes among which the camera's phrases help to choose, and how much
_UNLIKELY = 0.004  # a route with less of the aligners' probability is not proposed
_WORTH_A_LOOK = 0.3  # with less than this short of the frontier, the other models are not asked
_RIVAL, _FOLLOWER_SAY = 0.25, 0.5  # a share of the best way's probability, and the weight of a log-probability
_DETOUR, _OFF_TREE = 8.0, 1.0  # nats for each doubling of the shortest length, and for leaving that route at all
_BLIND = 1e-4  # a fit that is nearer to zero means that nothing was seen
_PASSES = 3.0  # nats for a route that passes a named place


class Text:
    """An instruction, read once by each model that can read it ahead of the routes."""

    def __init__(self, text: str, models: Models, vocabulary: Vocabulary) -> None:
        self.text, self.words = text, tokenize(text)
        tokens = vocabulary.encode([text])
        self.is_goal = bool(names_only_a_goal(tokens, vocabulary)[0])
        self.is_followed = (
            not self.is_goal and models.follower.SPACE is PanoramicEnv
        )  # the follower can score whole routes
        self.weights = models.calibration.goals if self.is_goal else models.calibration.directions
        self.tokens = torch.from_numpy(tokens)
        self.readings = [aligner.read(self.tokens) for aligner in models.aligners]


@dataclass(frozen=True)
class Ranking:
    """K routes that end where the map is known, and the ways to the frontier."""

    routes: list[list[int]]
    scores: Tensor  # (K, 3) the aligners', the speaker's and the follower's log-probabilities
    fit: float  # the nats that what was seen along the best adds to the speaker's, over the root of the text's length
    tree: Tree  # the shortest routes,
    chances: Tensor  # (n,) and the aligners' probability of each
    signs: dict[str, float] = field(default_factory=dict)  # of how well the text fits the best at all
    sighted: Tensor | float = 0.0  # (K,) nats for the phrases that the camera's embeddings show along each route

    def merits(self, weights: Sequence[float]) -> Tensor:
        """(K,) each route's log-probability, but for a constant."""
        return self.scores @ torch.tensor(weights) + self.sighted


def rank(models: Models, text: Text, site: Site, chart: Chart, node: int, yaw: float, brief: bool) -> Ranking:
    """The aligners weigh the shortest route to each node. Their best, and the follower's, go before all the models.

    A `brief` ranking asks only the aligners while they expect the route to go on beyond the frontier.
    """
    named = mentions(text.text, site)
    tree = chart.routes_from(node, yaw, len(site) if text.is_goal else MAX_ENDS)
    aligned = _align(models, text, named, chart, tree)
    total = aligned.logsumexp(dim=0)
    chances = _weigh_frontier(models, text, tree, (aligned - total).exp())
    known, scene = chances * tree.seen, scene_of(site)

    def sighted(routes: Sequence[list[int]]) -> Tensor:
        return torch.from_numpy(phrase_scores(scene, chart, text.words, routes, yaw)).float()

    steps = known.argsort(descending=True, stable=True)[:_SHORTLIST]
    shares = known[steps].log() + (_SIGHT_SAY * sighted(_routes(tree, steps)) if scene.vision else 0)
    shares, order = shares.softmax(dim=0).sort(descending=True, stable=True)
    steps = steps[order[: max(1, int((shares[:PROPOSALS] > _UNLIKELY).sum()))]]
    routes, scores = _routes(tree, steps), torch.zeros(len(steps), 3)
    scores[:, 0] = aligned[steps] - total
    if brief and known.sum() < _WORTH_A_LOOK:
        return Ranking(routes, scores, 0.0, tree, chances)

    if text.is_followed:
        found, followed = score_and_search(models.follower, text.tokens, tree.start, _table(routes))
        scores[:, 2] = followed[: len(routes)]
        listed = [[each for each in row if each != NOWHERE] for row in found.tolist()]
        if fresh := [number for number, route in enumerate(listed) if route not in routes]:
            others = Tree.of_paths(chart.walkers(node, yaw, len(fresh)), found[fresh])
            ends = torch.tensor([len(listed[number]) - 1 for number in fresh])[:, None]
            own, metres = (
                others.by_walker(values).gather(1, ends)[:, 0]
                for values in (_align(models, text, named, chart, others), others.lengths)
            )
            shortest = torch.from_numpy(chart.distances(node)[[listed[number][-1] for number in fresh]]).float()
            own = own - total - _OFF_TREE - _DETOUR * ((metres + 1) / (shortest + 1)).log2()
            scores = torch.cat([scores, torch.stack([own, torch.zeros_like(own), followed[fresh]], dim=1)])
            routes += [listed[number] for number in fresh]

    scores[:, 1] = listen(models, text, chart, yaw, routes)
    ranking = Ranking(routes, scores, 0.0, tree, chances, sighted=sighted(routes))
    best = int(ranking.merits(text.weights).argmax())
    blindly = -models.speaker(replace(tree.start, world=chart.world.blind), _table([routes[best]]), text.tokens)
    length = text.tokens.shape[1]
    fit = float(scores[best, 1] - blindly) / length**0.5
    signs = {
        "fit": fit,
        "aligned": float(scores[best, 0]),
        "energy": float(total) / length**0.5 / 10,
        "energy a token": float(total) / length,
        "spoken": float(scores[best, 1]) / length,
        "followed": float(scores[best, 2]) / len(routes[best]),
        "moves": math.log(len(routes[best])),
    }
    kinds = {"goal": text.is_goal, "blind": abs(fit) < _BLIND}
    signs |= {
        f"{kind}, {name}": is_so * value for kind, is_so in kinds.items() for name, value in {"one": 1, **signs}.items()
    }
    return replace(ranking, fit=fit, signs=signs)


def listen(models: Models, text: Text, chart: Chart, yaw: float, routes: Sequence[list[int]]) -> Tensor:
    """(K,) the speaker's log-probability of the text, for routes with one start."""
    return -models.speaker(chart.walkers(routes[0][0], yaw, len(routes)), _table(routes), text.tokens)


def _weigh_frontier(models: Models, text: Text, tree: Tree, chances: Tensor) -> Tensor:
    """Where ways to the frontier are close rivals, the follower has a say in how they share their probability."""
    frontier = chances * (~tree.seen & (tree.depths > 0))
    steps = (frontier > _RIVAL * frontier.max()).nonzero()[:, 0]
    if len(steps) < 2 or not text.is_followed:
        return chances
    followed = score_openings(models.follower, text.tokens, tree.start, _table(_routes(tree, steps)))
    shares = (chances[steps].log() + _FOLLOWER_SAY * followed).softmax(dim=0)
    return chances.index_copy(0, steps, shares * chances[steps].sum())


def _align(models: Models, text: Text, named: list[Mention], chart: Chart, tree: Tree) -> Tensor:
    """(n,) the aligners' mean score. A name that a person gave is surer than anything that they were trained on."""
    even, ends = resampled(tree, torch.arange(len(tree.nodes)), models.config.sizes.stride)
    scenery, walkers = StepFeatures.of(even), tree.levels[0]
    columns = torch.cat([chart.world.columns_of(text.words), torch.tensor([UNSEEN])])
    matches = scenery.matches(columns.expand(walkers, -1))
    pairs = zip(models.aligners, text.readings, strict=True)
    each = [aligner(reading.repeated(walkers), scenery, matches)[0] for aligner, reading in pairs]
    scores = torch.stack(each).mean(dim=0)[ends]
    for mention in named:
        there = torch.tensor([chart.nodes[name] for name in mention.viewpoints], dtype=torch.long)
        beside = torch.isin(tree.nodes, chart.world.neighbours[there])
        scores = scores + _PASSES * tree.descend(torch.logical_or, beside)
    return scores


def _routes(tree: Tree, steps: Tensor) -> list[list[int]]:
    nodes = tree.nodes.tolist()
    return [[nodes[each] for each in tree.route_to(step)] for step in steps.tolist()]


def _table(routes: Sequence[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(route) for route in routes], batch_first=True, padding_value=NOWHERE)
