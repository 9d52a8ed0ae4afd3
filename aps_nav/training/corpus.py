"""The training data, read from an R2R folder and laid out as tensors."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from aps_nav.datasets import camera_grade
from aps_nav.datasets.captions import Captions, captions_path
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.datasets.features import FeatureStore
from aps_nav.datasets.regions import read_rooms
from aps_nav.errors import ApsError
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.config import ModelConfig, ObservationSpec
from aps_nav.models.graph_batch import GraphBatch
from aps_nav.models.step_features import ROOM_TYPES
from aps_nav.training.examples import MAX_LONG_TOKENS, Examples
from aps_nav.training.layouts import Layout, respaced_layout
from aps_nav.training.respacing import WalkableFloor
from aps_nav.training.settings import Settings
from aps_nav.training.teachers import ShortestPaths
from aps_nav.training.thinning import thinned

NO_ROOM = -1

_THIN_LAYOUTS = 2
_FUNCTION_WORDS = frozenset(
    "a an the and with on in of it is to from up at for into that through over above next front "
    "close inside many several two view s are has by there some very shown seen under".split()
)


@dataclass(frozen=True)
class Corpus:
    """Human examples in fully known buildings."""

    config: ModelConfig
    layouts: list[Layout]  # the true graphs, then thinned ones
    examples: Examples  # directions, as in R2R
    goals: Examples | None  # commands that name a goal, as in REVERIE
    rooms: Tensor  # (N,) each node's kind of room, or NO_ROOM
    long: Examples | None = None  # long directions, as in RxR, of which only the ends need be known
    respaced: Callable[[int], Layout] | None = None  # the layout of that number, with other viewpoints

    @property
    def world(self) -> GraphBatch:
        """The buildings as they are."""
        return self.layouts[0].world


def set_aside(episodes: Sequence[Episode], buildings: int) -> tuple[list[Episode], list[Episode]]:
    """Episodes to train on, and those of the buildings set aside, which no seed changes."""
    scans = sorted(by_scan(episodes))
    if buildings >= len(scans):
        raise ApsError(f"cannot hold out {buildings} of {len(scans)} buildings")
    held = set(random.Random(0).sample(scans, buildings))
    return [e for e in episodes if e.scan not in held], [e for e in episodes if e.scan in held]


def load_corpus(
    data: Path,
    episodes: Sequence[Episode],
    goals: Sequence[Episode],
    features: FeatureStore | None,
    settings: Settings,
    device: torch.device,
    long: Sequence[Episode] = (),
) -> Corpus:
    """Read the episodes' buildings, observed through `features` or else captions. Texts elsewhere are left out."""
    sites = {scan: read_building(data, scan, features) for scan in sorted(by_scan(episodes))}
    goals, long = ([one for one in each if one.scan in sites and len(one.path) > 1] for each in (goals, long))
    for episode in (*episodes, *goals, *long):
        _check_path(episode, sites[episode.scan])
    senses = ObservationSpec("features", features.channels, backbone=features.backbone) if features else None
    return lay_out(sites, episodes, goals, read_rooms(data), senses, settings, device, long)


def lay_out(
    sites: Mapping[str, Site],
    episodes: Sequence[Episode],
    goals: Sequence[Episode],
    labels: Mapping[str, Mapping[str, int]],
    senses: ObservationSpec | None,
    settings: Settings,
    device: torch.device,
    long: Sequence[Episode] = (),
) -> Corpus:
    """Tensorise observed `sites`, with any `labels` of their rooms. Without `senses`, landmarks are chosen."""
    vocabulary = Vocabulary.of_texts((each.instruction for each in (*episodes, *goals, *long)), settings.min_word_count)
    buildings = list(sites.values())
    if senses is None:
        landmarks = _choose_landmarks(buildings, vocabulary, settings.landmark_words)
        senses = ObservationSpec("landmarks", len(landmarks), landmarks)
    world = GraphBatch.of_sites(buildings, senses, vocabulary.numbers.keys() - _FUNCTION_WORDS).to(device)
    layouts, chance = [Layout(world, ShortestPaths(buildings, world))], random.Random(settings.seed)
    for _ in range(_THIN_LAYOUTS if settings.thinned else 0):
        thin = [thinned(building, chance) for building in buildings]
        layouts.append(Layout(world.rewired(thin), ShortestPaths(thin, world)))
    rooms = [labels.get(scan, {}).get(name, NO_ROOM) for scan, site in sites.items() for name in sorted(site.positions)]
    footprints = [WalkableFloor(building) for building in buildings] if settings.respaced else []

    @cache
    def respaced(number: int) -> Layout:
        return respaced_layout(footprints, world, np.random.default_rng([settings.seed, number]))

    return Corpus(
        ModelConfig(senses, settings.sizes, vocabulary.words),
        layouts,
        Examples.of_episodes(episodes, world, list(sites), vocabulary),
        Examples.of_episodes(goals, world, list(sites), vocabulary) if goals else None,
        torch.tensor(rooms, device=device).clamp_max(ROOM_TYPES - 1),
        Examples.of_episodes(long, world, list(sites), vocabulary, MAX_LONG_TOKENS) if long else None,
        respaced if footprints else None,
    )


def read_building(data: Path, scan: str, features: FeatureStore | None) -> Site:
    """A building's true graph, with every viewpoint observed."""
    site = read_graph(data, scan)
    captions = Captions(data, scan) if not features and captions_path(data, scan).exists() else None
    for viewpoint in site.positions:
        if features:
            site.add_observation(viewpoint, features.observe(scan, viewpoint))
        else:
            site.add_observation(viewpoint, captions.observe(viewpoint) if captions else Observation())
    return site


def _check_path(episode: Episode, site: Site) -> None:
    episode.check(site)
    path = episode.path
    if len(path) < 2 or not all(map(site.graph.has_edge, path, path[1:])):
        raise ApsError(f"episode {episode.name} has no path along the building's edges to learn from")


def _choose_landmarks(sites: Sequence[Site], vocabulary: Vocabulary, count: int) -> tuple[str, ...]:
    """The commonest words of the captions, and the camera's, that instructions use too."""
    seen = Counter(word for site in sites for view in site.observations.values() for word in view.words)
    usable = [word for word, _ in seen.most_common() if word in vocabulary.numbers and word not in _FUNCTION_WORDS]
    if not usable:
        raise ApsError("no caption shares a word with the instructions; training needs captions or --features")
    return tuple(word for rank, word in enumerate(usable) if rank < count or word in camera_grade.WORDS)
