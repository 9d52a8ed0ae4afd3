import math
import shutil
from itertools import pairwise

import numpy as np
import pytest
import torch

from aps_nav.datasets.connectivity import read_graph
from aps_nav.errors import ApsError
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.observation import Observation
from aps_nav.models.checkpoint import SHIPPED, Models, load_models, save_models
from aps_nav.models.config import ObservationSpec
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.models.walk import PanoramicEnv
from aps_nav.training.examples import random_starts
from support.buildings import read, write


@pytest.fixture
def loft(data):
    site = read_graph(data, "loft")
    for viewpoint in site.positions:
        site.add_observation(viewpoint, Observation())
    return site


def numbers(world, *names):
    return torch.tensor([world.nodes[0][name] for name in names])


def test_a_move_shows_what_lies_in_its_direction(loft):
    evidence = np.zeros((36, 1), np.float32)
    evidence[12 + 3] = 1  # heading 90°, which is +x
    loft.add_observation("2_2", Observation(("sofa",), evidence))
    world = GraphBatch.of_sites([loft], ObservationSpec("landmarks", 1, ("sofa",)))
    walk = PanoramicEnv.begin(world, numbers(world, "2_2"), torch.tensor([math.pi / 2]))
    sight = walk.look()
    [[move]] = sight.scenery[:, 0, 0].nonzero()
    assert world.names[walk.targets[0, sight.slots[move]]] == "3_2"
    assert sight.geometry[move, 0] == pytest.approx(-1)  # the sine of a right turn


def test_walkers_step_together_and_stay_once_stopped(loft, shipped):
    world = GraphBatch.of_sites([loft], shipped.config.senses)
    walk = PanoramicEnv.begin(world, numbers(world, "0_0", "0_0"), torch.zeros(2))
    for targets in (("0_1", "0_0"), ("0_2", "1_0")):
        walk = walk.step(walk.slot_towards(numbers(world, *targets)))
    assert walk.node.tolist() == numbers(world, "0_2", "0_0").tolist()
    assert walk.yaw.tolist() == pytest.approx([math.pi / 2, 0]) and walk.stopped.tolist() == [False, True]


def test_sampled_paths_follow_edges_and_never_turn_back(loft, shipped):
    world = GraphBatch.of_sites([loft], shipped.config.senses)
    torch.manual_seed(0)
    paths, log_probabilities = shipped.sampler(random_starts(world, 50))
    routes = {tuple(world.names[node] for node in path if node != NOWHERE) for path in paths.tolist()}
    assert len(routes) > 25 and (log_probabilities < 0).all() and log_probabilities.isfinite().all()
    assert sum(len(route) >= 5 for route in routes) > len(routes) / 2
    for route in routes:
        assert 2 <= len(route) == len(set(route)) <= 7 and all(loft.graph.has_edge(*edge) for edge in pairwise(route))


def test_the_shipped_speaker_knows_left_from_right(loft, shipped):
    world = GraphBatch.of_sites([loft], shipped.config.senses)
    paths = torch.stack([numbers(world, "0_2", "1_2", "2_2", *turn) for turn in (("2_3", "2_4"), ("2_1", "2_0"))])
    walk = PanoramicEnv.begin(world, paths[:, 0], torch.zeros(2))
    texts = [f"Walk forward and turn {way}. Stop there." for way in ("left", "right")]
    tokens = torch.from_numpy(Vocabulary(shipped.config.vocabulary).encode(texts))
    fitting, swapped = (shipped.speaker(walk, paths, rows) for rows in (tokens, tokens.flip(0)))
    assert (fitting < swapped).all()


def test_the_speaker_says_which_way_a_path_turns(loft, shipped):
    world, vocabulary = GraphBatch.of_sites([loft], shipped.config.senses), Vocabulary(shipped.config.vocabulary)
    paths = numbers(world, "0_2", "1_2", "2_2", "2_3", "2_4").expand(40, -1)
    torch.manual_seed(0)
    tokens = shipped.speaker.describe(PanoramicEnv.begin(world, paths[:, 0], torch.zeros(40)), paths, 0.8)
    said = " ".join(map(vocabulary.decode, tokens.tolist()))
    assert said.count("turn left") > 3 * said.count("turn right") and "<" not in said


def test_a_word_that_no_model_knows_is_still_evidence(loft, shipped):
    evidence = np.zeros((36, 1), np.float32)
    evidence[12 + 3] = 1
    loft.add_observation("2_2", Observation(("zorbs",), evidence))
    world = GraphBatch.of_sites([loft], shipped.config.senses)
    columns = world.columns_of(["zorb", "zorbs", "blick"])
    assert columns[0] == columns[1] and world.mentions[:, columns[2]].sum() == 0
    assert world.mentions[:, columns[0]].nonzero().tolist() == [[world.nodes[0]["2_2"], 3]]


def test_features_of_another_backbone_or_size_are_refused():
    senses = ObservationSpec("features", 4, backbone="caffe")
    with pytest.raises(ApsError, match="need features of caffe, but the source gives features of timm"):
        senses.check(Observation(features=np.zeros((36, 4)), backbone="timm"))
    with pytest.raises(ApsError, match="need 4 features a view, not 5"):
        senses.check(Observation(features=np.zeros((36, 5)), backbone="caffe"))


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 30e6


def test_untrained_weights_are_refused(shipped, tmp_path):
    save_models(Models(shipped.config), tmp_path, {})
    with pytest.raises(ApsError, match="had no training"):
        load_models(tmp_path)


@pytest.mark.parametrize(("damage", "cause"), [("cut", "SHA-256"), ("newer", "format 99"), ("resized", "does not fit")])
def test_damaged_weights_are_refused(tmp_path, damage, cause):
    folder = shutil.copytree(SHIPPED, tmp_path / "weights")
    config = read(folder / "config.json")
    config["format_version"] = 99 if damage == "newer" else config["format_version"]
    config["model"]["sizes"]["hidden"] += 2 * (damage == "resized")
    write(folder / "config.json", config)
    if damage == "cut":
        (folder / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(ApsError, match=cause):
        load_models(folder)
