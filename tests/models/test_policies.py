"""The contract of `Policy`, for the three navigators and for a plug-in; and the low-level action space."""

import math
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import pytest
import torch

from aps_nav.datasets.episodes import read_episodes
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import ApsError
from aps_nav.evaluation.follow import follow
from aps_nav.models.checkpoint import dump_state, load_models, load_state, save_models
from aps_nav.models.graph_batch import STOP, GraphBatch
from aps_nav.models.low_level_env import DOWN, FORWARD, LEFT, RIGHT, UP, LowLevelEnv
from aps_nav.models.policies import policy_named
from aps_nav.models.sampler import count_moves
from aps_nav.models.walk import PanoramicEnv
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.research.study.venues import Venue
from aps_nav.training import imitation
from aps_nav.training.adaptation import adapt
from aps_nav.training.corpus import read_building
from aps_nav.training.settings import Adaptation
from aps_nav.training.teachers import along
from support.learning import make_trainer, same_weights, tiny_settings

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_navigator.py"


@pytest.fixture(scope="module", autouse=True)
def plugin(tmp_path_factory):
    """The example, as an installed package offers it."""
    folder = tmp_path_factory.mktemp("site-packages")
    shutil.copy(EXAMPLE, folder)
    (record := folder / "mine-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[aps_nav.navigators]\nminimal = own_navigator:Minimal\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield


@pytest.fixture(scope="module", params=["seq2seq", "follower", "rcm", "minimal"])
def trained(request, data):
    trainer = make_trainer(data, tiny_settings(follower=60) | {"navigator": request.param, "unmapped": 1})
    return trainer, [report.loss for report in trainer.run()][:60]


def test_it_learns_and_is_saved(trained, tmp_path):
    trainer, losses = trained
    assert fmean(losses[-5:]) < 0.85 * fmean(losses[:5])
    save_models(trainer.models, tmp_path, {})
    assert type(load_models(tmp_path).follower) is type(trainer.models.follower)


def test_a_venue_shows_it_no_more_than_a_robot_with_no_map_sees(trained, data):
    models, building = trained[0].models, read_building(data, "loft", None)
    episodes = read_episodes(data / "R2R_train.json")[:24]
    spawn = partial(MatterportRobot, building, lambda name, yaw: building.observations[name])
    driven = [
        [pose[0] for pose in each.trajectory]
        for each in follow(Planner(make_navigator("greedy", models), refuse=False), episodes, spawn, None)
    ]
    assert driven == Venue(building, episodes, models.config, torch.device("cpu")).routes(models.follower)
    assert max(map(len, driven)) > 2
    mapped = follow(
        Planner(make_navigator("greedy", models), refuse=False), episodes, spawn, building
    )  # it was trained to use no map
    assert [[pose[0] for pose in each.trajectory] for each in mapped] == driven


def test_it_adapts_and_plans_whole_routes(trained, data):
    models, site = trained[0].models, read_building(data, "flat", None)
    adapted, copy = (adapt(models, site, Adaptation(steps=steps)) for steps in (2, 0))
    load_state(copy.follower, dump_state(adapted.follower), "")
    assert adapted.follower.atlas.table.any() and same_weights(adapted, copy)
    spawn = partial(MatterportRobot, site, lambda name, yaw: site.observations[name])
    [result] = follow(
        Planner(make_navigator("route", copy), refuse=False),
        read_episodes(data / "R2R_val_unseen.json")[:1],
        spawn,
        site,
    )
    assert len(result.trajectory) > 1
    load_state(copy.follower, dump_state(models.follower), "")  # as a site that was adapted with no atlas has it
    assert copy.follower.atlas is None


def test_dropping_finished_episodes_changes_no_loss(trained, monkeypatch):
    corpus, policy = trained[0].corpus, trained[0].models.follower.eval()
    batch, losses = corpus.examples[torch.arange(0, 120, 3)], []
    for share in (0.01, 1):
        monkeypatch.setattr(imitation, "_WORTH_DROPPING", share)
        losses.append(imitation.navigation_loss(policy, batch.walk(corpus.world), batch.tokens, along(batch.paths), 0))
    assert torch.allclose(losses[0].each(), losses[1].each(), atol=1e-5) and len(losses[0].steps.unique()) > 1
    assert torch.equal(losses[0].stays.long(), count_moves(batch.paths) + 1)  # however many turns they take


def test_an_unknown_navigator_is_named_and_is_never_imported():
    with pytest.raises(ApsError, match="there are seq2seq, follower, rcm, minimal"):
        policy_named("os:system")


@pytest.fixture
def world(data, shipped):
    site = read_building(data, "loft", None)
    site.add_viewpoint("landing", (5.0, 5.0, 2.5))
    site.add_edge("2_2", "landing")
    return GraphBatch.of_sites([site], shipped.config.senses)


def taught(world, target, yaw, mirrored=False):
    nodes = world.nodes[0]
    walk = PanoramicEnv.begin(world, torch.tensor([nodes["2_2"]]), torch.tensor([yaw]))
    gaze, actions = LowLevelEnv.of(replace(walk, mirrored=torch.tensor([mirrored]))), []
    while not gaze.stopped:
        actions.append(int(gaze.action_towards(torch.tensor([nodes[target]]))))
        assert gaze.look().possible[0, actions[-1]]
        gaze = gaze.step(torch.tensor(actions[-1:]))
    assert gaze.paths.tolist() == [[nodes["2_2"], nodes[target]]]
    return actions


def test_the_teacher_turns_the_short_way_and_mirrors_swap_the_turns(world):
    assert taught(world, "2_1", 0.1)[-2:] == [FORWARD, STOP] and set(taught(world, "2_1", 0.1)[:-2]) == {RIGHT}
    assert set(taught(world, "2_1", 0.1, mirrored=True)[:-2]) == {LEFT}
    assert UP in taught(world, "landing", 0.0) and DOWN not in taught(world, "landing", 0.0)


@pytest.mark.parametrize("target", ["1_2", "3_2", "2_1", "2_3", "landing"])
def test_the_teacher_reaches_each_neighbour_from_any_heading(world, target):
    assert all(len(taught(world, target, yaw)) <= 9 for yaw in torch.linspace(-math.pi, math.pi, 25).tolist())
