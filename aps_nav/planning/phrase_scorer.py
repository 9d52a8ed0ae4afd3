"""Scoring routes by the camera's embeddings, so that any phrase counts where it was seen: "the red recliner"."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from aps_nav.planning.chart import Chart
from aps_nav.planning.stages import STAGES, stage_numbers, stage_shares
from aps_nav.scene.finding import told_as
from aps_nav.scene.meanings import noun_of, nouns_in
from aps_nav.scene.scene import Scene
from aps_nav.scene.vision import Vision, odds_of

_MOST_PHRASES = 16  # the last ones of a text
_WEIGHT, _SLIP = 0.4, 0.2  # nats for each unit of the camera's log-odds; and a phrase's spread along a route
_BEHIND = 4.0  # log-odds that a thing loses for being behind the robot, since people name what is ahead
_AT_THE_END = 0.5  # the further weight of the last phrase, at the last stage

_Pose = tuple[str, float]  # a viewpoint, and the yaw with which a route leaves it


def phrase_scores(
    scene: Scene, chart: Chart, words: Sequence[str], routes: Sequence[Sequence[int]], yaw: float
) -> np.ndarray:
    """(K,) nats for routes with one start, but for a constant. All are zero on a site with no embeddings."""
    vision = scene.vision
    nouns = {at: noun_of(phrase) for at, phrase in nouns_in(words).items() if vision and not told_as(scene, phrase)}
    places = [at for at, noun in nouns.items() if noun.is_english and not noun.labels][-_MOST_PHRASES:]
    if not (vision and places):
        return np.zeros(len(routes))
    poses = [pose for route in routes for pose in _poses(chart, route, yaw)]
    odds = _odds(vision, poses, [nouns[at].prompts for at in places]).reshape(len(routes), len(STAGES), -1)
    along = logsumexp(_WEIGHT * odds, axis=1, b=stage_shares(places, len(words), _SLIP).T)
    return along.sum(axis=1) + _AT_THE_END * _WEIGHT * odds[:, -1, -1]


def _poses(chart: Chart, route: Sequence[int], yaw: float) -> list[_Pose]:
    numbers = stage_numbers(chart.world.positions[list(route)].numpy())
    return [(chart.world.names[route[at]], chart.last_yaw(route[: at + 2], yaw)) for at in numbers]


def _odds(vision: Vision, poses: Sequence[_Pose], prompts: Sequence[Sequence[str]]) -> np.ndarray:
    """(poses, phrases) of the part in sight that best shows any of a phrase's prompts. Unseen poses get the mean."""
    vectors = np.stack([vision.text.embed(prompt) for own in prompts for prompt in own])
    firsts = np.cumsum([0, *map(len, prompts[:-1])])
    seen = {name: odds_of(vision.embeddings[name], vectors) for name in dict(poses) if name in vision.embeddings}
    best = {}
    for name, yaw in (pose for pose in dict.fromkeys(poses) if pose[0] in seen):
        behind = (1 - np.cos(vision.embeddings[name].yaws - yaw)) / 2
        best[name, yaw] = (seen[name] - _BEHIND * behind[..., None]).max(axis=(0, 1))
    usual = np.mean([*best.values()] or [np.zeros(len(vectors))], axis=0)
    return np.maximum.reduceat(np.array([best.get(pose, usual) for pose in poses]), firsts, axis=1)
