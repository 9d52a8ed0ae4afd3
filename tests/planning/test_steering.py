"""Commands on a robot that has only a graph, and the places that they lead to."""

import math

import numpy as np
import pytest

from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import BlockedError, MoveLimitError, NoRouteError
from aps_nav.geometry import VIEW_YAWS, VIEWS
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.imagined import ImaginedRobot
from support.buildings import grid
from support.planning import end_of, obeyed

WORDS = ("kitchen", "bathroom", "toilet", "couch", "red", "refrigerator", "aquarium", "gym", "room")


def building(columns, rows, sights=()):
    """`sights` are viewpoints, words, and the views in which each shows."""
    graph, site = grid(columns, rows), Site("made up")
    evidence = {name: np.zeros((VIEWS, len(WORDS)), np.float32) for name in graph}
    for names, word, views in sights:
        for name in names.split():
            evidence[name][views, WORDS.index(word)] = 1
    for name, position in graph.nodes(data="position"):
        site.add_viewpoint(name, position)
        site.add_observation(name, Observation(WORDS, evidence[name]))
    for edge in graph.edges:
        site.add_edge(*edge)
    return site


@pytest.fixture
def corridor():
    everywhere, ahead = slice(None), slice(14, 17)
    return building(150, 1, [
        ("139_0 140_0 141_0", "kitchen", everywhere), ("2_0 138_0", "kitchen", ahead),
        ("20_0 21_0 22_0 60_0 61_0 62_0", "bathroom", everywhere), ("61_0", "toilet", ahead),
        ("5_0 90_0", "couch", ahead), ("90_0", "red", ahead), ("141_0", "refrigerator", ahead),
        ("30_0", "aquarium", ahead), ("40_0", "gym", 15), ("7_0 8_0", "room", everywhere),
    ])  # fmt: skip


def obey(site, text, robot=None, spare_moves=0):
    robot = robot or MatterportRobot(site, lambda *_: Observation(), "0_0", 0.0)
    return obeyed(site, text, robot, spare_moves)


@pytest.mark.parametrize(
    ("phrase", "start", "goal"),
    [
        ("kitchen", "0_0", "140_0"),  # well inside it, and not where it is glimpsed
        ("restroom", "0_0", "21_0"),
        ("restroom", "50_0", "61_0"),
        ("sofa", "0_0", "5_0"),
        ("red couch", "0_0", "90_0"),
        ("fridge", "0_0", "141_0"),
        ("aquarium", "0_0", "30_0"),
    ],
)
def test_a_room_or_thing_is_found_at_any_distance(corridor, phrase, start, goal):
    assert end_of(corridor, phrase, start) == goal


@pytest.mark.parametrize("phrase", ["spaceship", "gym", "bedroom", "mail room", "room", "red", "alien couch", "room 7"])
def test_what_was_not_seen_or_only_by_chance_is_refused(corridor, phrase):
    with pytest.raises(NoRouteError, match="has not seen"):
        end_of(corridor, phrase, "0_0")


def test_noise_hides_no_room_and_makes_none(corridor):
    random = np.random.default_rng(0)
    for name, seen in list(corridor.observations.items()):
        noisy = np.maximum(seen.evidence * (random.random(seen.evidence.shape) < 0.4), random.random((VIEWS, 9)) < 0.01)
        corridor.add_observation(name, Observation(WORDS, noisy.astype(np.float32)))
    assert end_of(corridor, "kitchen", "0_0") in ("139_0", "140_0", "141_0")
    with pytest.raises(NoRouteError):
        end_of(corridor, "gym", "0_0")


def test_a_name_beats_the_camera_and_may_be_given_in_part(corridor):
    spots = {"Kitchen": 20, "Dock 3": 40, "Dock 4": 30, "Old Sofa": 50, "mail box": 60, "kitchen table": 2}
    corridor.tags = [Tag(name, ((x, 0.0),)) for name, x in spots.items()]
    goals = [end_of(corridor, phrase, "0_0") for phrase in ("kitchen", "dock 3", "dock", "couch")]
    assert goals == ["10_0", "20_0", "15_0", "25_0"]
    for phrase, cause in (("dock 5", "did you mean 'Dock"), ("mail room", "has not seen")):
        with pytest.raises(NoRouteError, match=cause):
            end_of(corridor, phrase, "0_0")
    corridor.remove_edge("3_0", "4_0")
    with pytest.raises(NoRouteError, match="no way from here"):
        end_of(corridor, "dock 3", "0_0")


def test_no_move_limit_cuts_a_far_place_off_and_a_thing_is_faced(corridor):
    there_and_back = obey(corridor, "go to the kitchen and come back")
    assert there_and_back.distance == 560 and there_and_back.route[-1] == "0_0"
    corridor.add_observation("3_0", Observation(("piano",), np.eye(VIEWS, dtype=np.float32)[:, [12]]))
    assert obey(corridor, "find the piano").robot.pose() == pytest.approx((6, 0, VIEW_YAWS[12]))


def test_distances_follow_the_edges_that_lead_ahead():
    site = building(4, 3)
    journey = obey(site, "go forward 4.5 m, turn left, go 2 m, go back 2 m, turn right 270 degrees")
    assert journey.route == ["0_0", "1_0", "2_0", "2_1", "2_0"] and math.cos(journey.robot.pose().yaw) == 1
    for text in ("go forward 20 m", "go back 2 m", "go forward 10 cm"):
        with pytest.raises(NoRouteError, match="only along the graph"):
            obey(site, text)


def test_a_blocked_edge_means_another_route_within_the_spare_moves():
    class Hindered(MatterportRobot):
        def move_to(self, viewpoint, position):
            if (self.locate().viewpoint, viewpoint) == ("1_0", "2_0"):
                self._building.remove_edge("1_0", "2_0")
                raise BlockedError("blocked")
            super().move_to(viewpoint, position)

    def run(spare_moves):
        site = building(4, 2, [("3_0", "couch", slice(None))])
        return obey(site, "find the sofa", Hindered(site, lambda *_: Observation(), "0_0", 0.0), spare_moves)

    assert run(3).route == ["0_0", "1_0", "1_1", "2_1", "2_0", "3_0"]
    with pytest.raises(MoveLimitError):
        run(2)


def test_a_distance_towards_a_thing_takes_no_way_round_and_needs_room():
    class Hindered(MatterportRobot):
        def move_to(self, viewpoint, position):
            self._building.remove_edge(self.locate().viewpoint, viewpoint)
            raise BlockedError("shut")

    site = building(4, 2, [("3_0", "couch", slice(None))])
    with pytest.raises(BlockedError, match="shut"):
        obey(site, "go 4 m towards the sofa", Hindered(site, lambda *_: Observation(), "0_0", 0.0), 10)
    with pytest.raises(NoRouteError, match="as near to 'sofa'"):
        obey(site, "go 2 m towards the sofa", MatterportRobot(site, lambda *_: Observation(), "3_0", 0.0))


def test_a_drive_that_is_blocked_says_how_far_it_got_and_ends_the_sequence():
    class Stopped(ImaginedRobot):
        def drive_to(self, spot):
            super().drive_to((0.8, 0.0))
            raise BlockedError("an obstacle is in the way")

    site = building(4, 1)
    site.grid = Grid(np.zeros((1, 1), np.int8), 1.0, (0.0, 0.0))
    robot = Stopped(site, lambda start, metres: metres, "0_0", [(0.0, 0.0)], 0.0)
    with pytest.raises(BlockedError, match=r"stopped after 0.8 of 3.0 m"):
        obey(site, "go forward 3 m and turn left", robot)
    assert robot.pose() == (0.8, 0, 0)
