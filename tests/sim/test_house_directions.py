"""Test directions, walking distances and the report's picture."""

import math
import re

import cv2
import numpy as np
import pytest
import shapely

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import UNKNOWN, Grid
from aps_nav.mapping.site import Site
from aps_sim.house.directions import walking_distance, write_directions
from aps_sim.house.furnishing import Piece
from aps_sim.house.layout import HouseDoor, Room, walls_of
from aps_sim.house.picture import FAILURE, SUCCESS, Drawn, draw_report
from aps_sim.house.plan import House, build_house
from aps_sim.house.rectangle import Rectangle
from aps_sim.house.walking import length_of


@pytest.fixture(scope="module")
def flat():
    """A hallway along +x. North of it lie an office and then a bedroom, whose bed is west of its door."""
    rooms = [
        Room("hallway", Rectangle(0, 0, 9, 1.5)),
        Room("office", Rectangle(0, 1.5, 4, 5)),
        Room("bedroom", Rectangle(4, 1.5, 9, 5)),
    ]
    doorways = [HouseDoor((0, 1), Rectangle(2, 1.44, 3, 1.56)), HouseDoor((0, 2), Rectangle(7.5, 1.44, 8.5, 1.56))]
    bed = Piece("bed", Pose(4.06, 2.31, -math.pi / 2), Rectangle(4.06, 1.56, 6.06, 3.06))
    return House(0, rooms, doorways, walls_of(rooms, doorways), [bed])


@pytest.mark.parametrize("seed", range(5))
def test_directions_from_any_pose_lead_over_the_floor_to_another_room(seed):
    house, random, texts = build_house(seed), np.random.default_rng(seed), set()
    spots = random.uniform(house.outline.bounds[:2], house.outline.bounds[2:], (100, 2))
    spots = [spot for spot in spots if house.room_at(*spot) and house.clearance(spot) > 0.18][:12]
    for number, spot in enumerate(spots):
        pose = Pose(*spot, random.uniform(-math.pi, math.pi))
        directions = write_directions(house, pose, number)
        assert (directions.path[0], directions.path[-1]) == (pose[:2], directions.goal)
        assert house.floor.covers(shapely.LineString(directions.path).buffer(0.1))
        assert 3 < walking_distance(house, pose, directions.goal) <= length_of(directions.path) + 0.2
        assert 5 < length_of(directions.path) <= 14
        assert len(directions.rooms) >= 2
        assert directions.rooms[-1] == house.room_at(*directions.goal).kind
        assert re.search(r"(stop|wait)[^.]*\.$", directions.text, re.IGNORECASE)
        assert directions == write_directions(house, pose, number)
        texts.add(directions.text)
    assert len(texts) == 12


@pytest.mark.parametrize(
    ("yaw", "opening"), [(math.pi / 2, "right"), (-math.pi / 2, "left"), (math.pi, "around|other")]
)
def test_the_words_agree_with_the_turns(flat, yaw, opening):
    texts = [write_directions(flat, Pose(0.5, 0.75, yaw), seed).text for seed in range(20)]
    for text in texts:
        assert re.match(rf"(Turn|Take)[a-z ]* ({opening})\b", text)
        assert re.search(r"hall.* left.* bedroom", text)
        assert "right" not in text.split("hall", 1)[1]
    assert set(re.findall(r"(\w+) door(?:way)? on", " ".join(texts))) == {"second"}


def test_walking_goes_round_walls(flat):
    assert walking_distance(flat, (1, 0.7), (5, 0.7)) == 4
    round_by_the_doors = length_of([(3.8, 4.5), (3, 1.5), (7.5, 1.5), (4.2, 4.5)])
    assert round_by_the_doors < walking_distance(flat, (3.8, 4.5), (4.2, 4.5)) < 1.1 * round_by_the_doors
    with pytest.raises(ApsError, match="outside"):
        walking_distance(flat, (1, 0.7), (-3, 0))


@pytest.mark.parametrize(("success", "shown", "absent"), [(True, SUCCESS, FAILURE), (False, FAILURE, SUCCESS)])
def test_the_report_colours_a_route_by_its_outcome(flat, tmp_path, success, shown, absent):
    site = Site()
    site.add_viewpoint("a", (1, 0.7, 0))
    site.add_viewpoint("b", (8, 0.7, 0))
    site.add_edge("a", "b")
    routes = [Drawn("Go ✓ " * 500, [(1, 0.7), (8, 0.7)], (8, 2), success), *[Drawn("", [], (20, 2), success)] * 4]
    draw_report(tmp_path / "new" / "report.png", flat.grid(), site, routes)
    picture = cv2.imread(str(tmp_path / "new" / "report.png"))[..., ::-1]
    assert (picture == shown).all(axis=-1).sum(axis=1).max() > 250  # the route, as one long row of pixels
    assert not (picture == absent).all(axis=-1).any()


def test_a_report_of_nothing_is_still_a_picture(tmp_path):
    draw_report(tmp_path / "report.png", Grid(np.full((4, 4), UNKNOWN, np.int8), 0.05, (0, 0)), Site(), [])
    assert cv2.imread(str(tmp_path / "report.png")).ndim == 3
