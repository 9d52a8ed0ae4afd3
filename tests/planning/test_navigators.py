"""The contract of `Navigator`, for every implementation, with the shipped weights."""

import math
from itertools import pairwise

import networkx as nx
import pytest

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import InstructionError
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.planning.navigator import Journey, Situation, travel
from aps_nav.planning.planners import make_navigator
from aps_nav.settings import PLANNERS
from support.buildings import grid, write_connectivity

TEXTS = {
    "Turn left and walk down the hallway. Stop at the end.": "3_4",
    "Turn right and walk down the hallway. Stop at the end.": "3_2",
    "Walk straight ahead down the hallway. Stop at the end.": "4_3",
    "Turn around and walk down the hallway. Stop at the end.": "2_3",
}


@pytest.fixture(params=PLANNERS)
def navigator(request, shipped):
    return make_navigator(request.param, shipped)


@pytest.fixture
def crossing(tmp_path):
    write_connectivity(tmp_path, "x", nx.subgraph(grid(7, 7), [name for name in grid(7, 7) if "3" in name]))
    return read_graph(tmp_path, "x")


def drive(navigator, building, texts, start="3_3", **options):
    journeys = [
        Journey(text, MatterportRobot(building, lambda *_: Observation(), start, 0.0), Site()) for text in texts
    ]
    list(travel(navigator, journeys, **options))
    return journeys


def test_turns_go_the_way_that_they_say(navigator, crossing):
    for journey, first_move in zip(drive(navigator, crossing, TEXTS), TEXTS.values(), strict=True):
        assert journey.arrived and journey.route[1] == first_move
        assert all(crossing.graph.has_edge(*edge) for edge in pairwise(journey.route))
        assert math.isclose(journey.distance, 2 * (len(journey.route) - 1))


def test_a_batch_changes_no_route(navigator, crossing):
    texts = [*TEXTS, "Go left.", "Walk past the sofa, " * 60]
    alone = [drive(navigator, crossing, [text])[0].route for text in texts]
    assert [journey.route for journey in drive(navigator, crossing, texts)] == alone


def test_no_move_is_made_past_the_limit(navigator, crossing):
    [journey] = drive(navigator, crossing, [next(iter(TEXTS))], max_moves=1)
    assert len(journey.route) == 2 and not journey.arrived


def test_a_robot_with_nowhere_to_go_stays(navigator):
    cell = Site("cell")
    cell.add_viewpoint("only", (0, 0, 0))
    assert drive(navigator, cell, ["Go left."], start="only")[0].route == ["only"]


@pytest.mark.parametrize("text", ["", "...", "zzqx", "go " * 1000])
def test_a_text_that_cannot_be_followed_is_refused(navigator, text):
    with pytest.raises(InstructionError):
        navigator.check(text)


def test_a_preview_is_the_route_then_driven_and_disturbs_no_run(navigator, crossing):
    for viewpoint in crossing.positions:
        crossing.add_observation(viewpoint, Observation())
    text, other = list(TEXTS)[:2]
    preview = navigator.preview(text, [Situation(crossing, "3_3", 0.0)])
    journey = Journey(text, MatterportRobot(crossing, lambda *_: Observation(), "3_3", 0.0), crossing)
    for _ in travel(navigator, [journey]):
        navigator.preview(other, [Situation(crossing, "3_1", yaw) for yaw in (0.0, 1.5)])
    assert journey.route == preview.route and 0 < preview.confidence <= 1


@pytest.mark.parametrize("route", ["3_3", "3_3 3_4", "0_3 1_3 2_3 3_3 3_4 3_5 3_6 3_5 3_4 3_3 4_3"])
def test_a_route_of_any_length_has_a_wording(navigator, crossing, route):
    wording = navigator.describe(Situation(crossing, route[:3], 0.0), route.split())
    assert wording[0].isupper() and wording.endswith(".") and " ." not in wording
