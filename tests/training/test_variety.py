"""The ways in which training and the benchmarks vary the data."""

from random import Random

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.datasets.camera_grade import WORDS, CameraGrade
from aps_nav.datasets.captions import Captions
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.models.graph_batch import NOWHERE, UNSEEN, GraphBatch
from aps_nav.training.corpus import read_building
from aps_nav.training.corruption import corrupt
from aps_nav.training.examples import Examples, path_ends
from aps_nav.training.respacing import WalkableFloor
from aps_nav.training.splicing import cut, join
from aps_nav.training.thinning import STRETCH, thinned
from support.graphs import random_site
from support.learning import make_trainer, tiny_settings


@given(st.integers(0, 10_000))
def test_a_thinned_graph_keeps_a_short_way_round_each_edge_that_it_drops(seed):
    site = random_site(seed, 25, 0.4)
    thin = thinned(site, Random(seed))
    kept = site.graph.edge_subgraph(thin.graph.edges)
    assert len(kept.edges) == len(thin.graph.edges) < len(site.graph.edges) and thin.positions != site.positions
    for first, second, length in site.graph.edges(data="weight"):
        assert nx.dijkstra_path_length(kept, first, second) <= STRETCH * length


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.floats(0.8, 3))
def test_other_viewpoints_cover_the_floor_and_join_what_was_joined(seed, apart):
    site = random_site(seed)
    other = WalkableFloor(site).respaced(apart, 2 * apart, np.random.default_rng(seed))
    assert other.sources.keys() == other.site.positions.keys()
    for name, nearest in other.nearest.items():
        assert np.linalg.norm(np.subtract(site.positions[name], other.site.positions[nearest])) <= apart
    for first, second in site.graph.edges:
        assert nx.has_path(other.site.graph, other.nearest[first], other.nearest[second])


def test_an_example_on_other_viewpoints_keeps_its_ends_and_what_was_seen_there(data):
    corpus = make_trainer(data, tiny_settings()).corpus
    layout, world = corpus.respaced(1).seen_as(corpus.world), corpus.world
    assert len(layout.world.names) != len(world.names) and torch.equal(layout.world.views, world.views[layout.sources])
    moved = layout.straighten(corpus.examples).paths
    for new, old in ((moved[:, 0], corpus.examples.paths[:, 0]), (path_ends(moved), path_ends(corpus.examples.paths))):
        assert (world.positions[layout.sources[new]] - world.positions[old]).norm(dim=1).max() < 3


def test_camera_grade_evidence_has_its_stated_precision_and_recall(data):
    captions, reports = Captions(data, "loft"), CameraGrade(data, "loft")
    truth, said = np.zeros((2, len(captions.viewpoints), 8, len(WORDS)), bool)
    for number, viewpoint in enumerate(captions.viewpoints):
        for word, places in captions.mentions(viewpoint).items():
            if word in WORDS:
                truth[number, [sector for row, sector in places if row < 2], WORDS.index(word)] = True
        said[number, ::2] = reports.observe(viewpoint).evidence[12:24:3] > 0.5  # these views face the even sectors
    hits = (truth & said).sum()
    assert hits / said.sum() == pytest.approx(1 / 3, abs=0.07)
    assert hits / truth[:, ::2].sum() == pytest.approx(0.4, abs=0.1)


def test_spoiled_evidence_leaves_no_clean_copy_behind(data, shipped):
    senses = shipped.config.senses
    world = GraphBatch.of_sites([read_building(data, "flat", None)] * 30, senses)
    torch.manual_seed(0)
    spoiled = corrupt(world, senses)
    poor = spoiled.coverage < 1
    assert 0 < poor.sum() < len(poor) and torch.equal(spoiled.mentions[~poor], world.mentions[~poor])
    assert torch.equal(spoiled.mentions[:, UNSEEN + 1 : senses.channels + 1].mT, spoiled.views)
    assert not spoiled.mentions[poor, senses.channels + 1 :].any() and not torch.equal(spoiled.views, world.views)


def examples_of(world, vocabulary, *rows):
    paths = [[world.nodes[0][name] for name in path.split()] for path, _, _ in rows]
    table = torch.tensor([path + [NOWHERE] * (9 - len(path)) for path in paths])
    tokens = torch.from_numpy(vocabulary.encode([text for *_, text in rows]))
    return Examples(table, torch.tensor([yaw for _, yaw, _ in rows]), tokens)


def spelled(examples, world, vocabulary):
    return [
        (" ".join(world.names[node] for node in path if node != NOWHERE), vocabulary.decode(tokens))
        for path, tokens in zip(examples.paths.tolist(), examples.tokens.tolist(), strict=True)
    ]


def test_examples_are_joined_only_where_the_second_faces_the_way_that_the_first_ends(data, shipped):
    world = GraphBatch.of_sites([read_building(data, "loft", None)], shipped.config.senses)
    vocabulary = Vocabulary(shipped.config.vocabulary)
    rows = ("0_0 1_0", 0.0, "go straight"), ("1_0 1_1", 0.2, "turn left"), ("1_0 2_0", 3.0, "turn around")
    joined = join(examples_of(world, vocabulary, *rows), world, vocabulary)
    assert spelled(joined, world, vocabulary) == [("0_0 1_0 1_1", "go straight . turn left")]


def test_the_pieces_of_a_cut_example_make_it_up_again(data, shipped):
    world = GraphBatch.of_sites([read_building(data, "loft", None)], shipped.config.senses)
    vocabulary = Vocabulary(shipped.config.vocabulary)
    path, text = (
        "0_0 1_0 1_1 2_1 2_2",
        "walk forward and turn left . turn right at the table . turn left and stop there",
    )
    pieces = spelled(
        cut(examples_of(world, vocabulary, (path, 0.0, text)), world, shipped.speaker, vocabulary), world, vocabulary
    )
    for (first, opening), (second, ending) in zip(pieces[::2], pieces[1::2], strict=True):
        assert (first + second[3:], f"{opening} . {ending}") == (path, text)
