"""What the route planner does beyond the contract of `Navigator`, with the shipped weights."""

import math

import networkx as nx
import numpy as np
import pytest

from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import BlockedError
from aps_nav.geometry import VIEW_YAWS, bearing
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.navigator import Journey, Situation, travel
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.planning.route import RouteNavigator

ROOMS = {"kitchen": ("kitchen", "stove", "counter"), "bedroom": ("bedroom", "bed"), "bathroom": ("bathroom", "toilet")}


@pytest.fixture
def navigator(shipped):
    return RouteNavigator(shipped)


def building(*corridors, **rooms):
    """Corridors between corners, in steps of 2 m, which show a hallway; and rooms, seen within 3 m of a spot."""
    site = Site("made up")
    for corners in corridors:
        x, y = corners[0]
        site.add_viewpoint(f"{x}_{y}", (2 * x, 2 * y, 0))
        for corner in corners[1:]:
            while (x, y) != corner:
                last, x, y = f"{x}_{y}", x + int(np.sign(corner[0] - x)), y + int(np.sign(corner[1] - y))
                site.add_viewpoint(f"{x}_{y}", (2 * x, 2 * y, 0))
                site.add_edge(last, f"{x}_{y}")
    for name, position in site.positions.items():
        seen = {word: np.ones(36) for word in ("hallway", "wall", "floor")}
        for room, (x, y) in rooms.items():
            if (gap := math.dist(position[:2], (2 * x, 2 * y))) < 3:
                facing = np.cos(VIEW_YAWS - bearing(position, (2 * x, 2 * y, 0))) > (0.7 if gap else -2)
                seen["hallway"] = seen["hallway"] * ~facing
                seen |= dict.fromkeys(ROOMS[room], facing)
        site.add_observation(name, Observation(tuple(seen), np.stack([*seen.values()], 1).astype(np.float32), True))
    return site


def drive(navigator, truth, text, site=None, robot=MatterportRobot):
    eye = lambda viewpoint, yaw: truth.observations[viewpoint]  # noqa: E731
    journey = Journey(text, robot(truth, eye, "0_0", 0.0), truth if site is None else site)
    list(travel(navigator, [journey], 100))
    assert journey.arrived
    return journey.route


def ends_at(route, x, y):
    return math.dist(map(int, route[-1].split("_")), (x, y)) <= 1


FORK = [(0, 0), (2, 0), (2, 3)], [(2, 0), (2, -3)]


@pytest.mark.parametrize("side", [3, -3])
@pytest.mark.parametrize(
    "text", ["Walk down the hallway into the kitchen and stop.", "Go to the kitchen and clean the stove"]
)
def test_what_was_seen_decides_where_the_words_give_no_side(navigator, side, text):
    assert ends_at(drive(navigator, building(*FORK, kitchen=(2, side), bedroom=(2, -side)), text), 2, side)


def test_without_a_map_it_turns_back_from_the_wrong_room(navigator):
    text = "Walk down the hallway and into the kitchen. Stop by the stove."
    routes = [drive(navigator, building(*FORK, kitchen=(2, y), bedroom=(2, -y)), text, Site()) for y in (3, -3)]
    assert ends_at(routes[0], 2, 3) and ends_at(routes[1], 2, -3)
    assert max(route.count("2_0") for route in routes) > 1


@pytest.mark.parametrize("side", [3, -3])
def test_a_name_that_no_model_knows_counts_inside_directions(navigator, side):
    site = building(*FORK)
    site.tags = [Tag("Zorb 3", ((4, 2 * side),)), Tag("Zorb 4", ((4, -2 * side),))]
    [answer] = plan_all(navigator, site, [Request("Walk down the hallway, take a turn and wait at zorb 3.", 0, 0, 0)])
    assert math.dist(answer.path[-1], (4, 2 * side)) <= 2


def test_a_route_may_be_one_move(navigator):
    site = building([(0, 0), (6, 0)], [(0, 0), (0, 1)], bathroom=(0, 1))
    assert drive(navigator, site, "Turn left and step into the bathroom.") == ["0_0", "0_1"]


def test_a_route_may_be_thirty_moves(navigator):
    corners = [(0, 0), (3, 0), (3, 3), (6, 3), (6, 6), (9, 6), (9, 9), (12, 9), (12, 12), (15, 12), (15, 15)]
    decoys = [[(x, y), (x, y - 2) if x > y else (x - 2, y)] for x, y in corners[1:-1]]
    site = building(corners, *decoys, bedroom=(15, 15))
    text = "Walk down the hallway and turn left. Go to the end of the hall and turn right. " * 4
    route = drive(navigator, site, text + "Walk down the hallway, turn left and stop in the bedroom by the bed.")
    assert ends_at(route, 15, 15) and len(route) >= 30


def test_a_route_may_come_back_on_itself(navigator):
    text = "Walk down the hall, turn left and stop in the kitchen. Then turn around and go straight into the bedroom."
    route = drive(navigator, building(*FORK, kitchen=(2, 3), bedroom=(2, -3)), text)
    assert "2_2" in route and ends_at(route, 2, -3)


class Stopped(MatterportRobot):
    """A robot that finds the door to "2_1" shut."""

    def move_to(self, viewpoint, position):
        if (self.locate().viewpoint, viewpoint) == ("2_0", "2_1"):
            self._building.remove_edge("2_0", "2_1")
            raise BlockedError("shut")
        super().move_to(viewpoint, position)


def test_a_shut_door_changes_the_way_and_never_the_goal(navigator):
    text = "Walk ahead, turn left and stop in the kitchen."
    site = building(FORK[0], [(2, 0), (3, 0), (3, 2), (2, 2)], kitchen=(2, 3))
    route = drive(navigator, site, text, robot=Stopped)
    assert "3_1" in route and "2_1" not in route and ends_at(route, 2, 3) and nx.is_path(site.graph, route)
    with pytest.raises(BlockedError, match="no way"):
        drive(navigator, building(*FORK, kitchen=(2, 3)), text, robot=Stopped)


def test_directions_that_fit_are_surer_than_those_that_do_not(navigator):
    here = [Situation(building(*FORK, kitchen=(2, 3), bedroom=(2, -3)), "0_0", 0.0)]
    fitting = navigator.preview("Walk down the hallway and turn left. Stop in the kitchen.", here)
    other = navigator.preview("Go up the stairs, pass the piano and wait on the balcony by the pool.", here)
    assert fitting.confidence > 0.7 > other.confidence


def test_a_named_place_that_is_left_is_not_where_the_route_ends(navigator):
    site = building(*FORK, kitchen=(2, 3))
    site.tags = [Tag("Zorb", ((0, 0),))]
    assert ends_at(drive(navigator, site, "Walk to the kitchen, away from the zorb."), 2, 3)


def test_a_name_leaves_the_frontier_open(navigator):
    site = Site()
    site.tags = [Tag("Zorb", ((0, 0),))]
    text = "Walk down the hallway and turn left. Stop in the kitchen."
    assert ends_at(drive(navigator, building(*FORK, kitchen=(2, 3)), text, site), 2, 3)


def test_too_many_routes_in_a_row_are_refused_even_beside_a_name(navigator, monkeypatch):
    monkeypatch.setattr("aps_nav.planning.route.MAX_PIECES", 2)
    site = building([(0, 0), (1, 0)])
    site.tags = [Tag("Zorb", ((2, 0),))]
    texts = ["Walk past the zorb and stop. " * 3, "Zorb!"]
    long, cry = plan_all(navigator, site, [Request(text, 0, 0, 0) for text in texts])
    assert "the limit is 2" in long.reason and "may be a warning" in cry.reason


def test_too_many_routes_in_a_row_lose_no_words_when_they_must_be_driven(navigator, monkeypatch):
    monkeypatch.setattr("aps_nav.planning.route.MAX_PIECES", 2)
    navigator.reset(["Go in and stop. Walk on and wait. Go to the bed."])
    [run] = navigator._runs
    assert [piece.text for piece in run.pieces] == ["go in and stop", "walk on and wait . go to the bed"]


def test_the_shipped_weights_can_refuse(navigator):
    assert navigator.least_confidence > 0
