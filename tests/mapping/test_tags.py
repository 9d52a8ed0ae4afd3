import math
from itertools import product

import numpy as np
import pytest

from aps_nav.geometry import COLUMNS, nearest_view
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.models.config import ObservationSpec
from aps_nav.models.graph_batch import GraphBatch

EAST, NORTH, WEST, SOUTH = nearest_view(np.arange(4) * math.pi / 2, np.zeros(4))


def box(west, south, east, north):
    return (west, south), (east, south), (east, north), (west, north)


def two_rooms(*tags, door=False):
    """Viewpoint "a" at (10, 3) in a long room, "b" beyond a wall at x = 12, and a block west of "a"."""
    cells = np.full((60, 200), FREE, np.int8)
    cells[:, 120] = cells[10:20, 70:80] = OCCUPIED
    if door:
        cells[25:35, 120] = FREE
    site = Site()
    site.grid, site.tags = Grid(cells, 0.1, (0.0, 0.0)), list(tags)
    site.add_viewpoint("a", (10.0, 3.0, 0.0))
    site.add_viewpoint("b", (14.0, 3.0, 0.0))
    return site


def evidence(site, viewpoint, word):
    seen = site.seen_from(viewpoint)
    return seen.evidence[:, seen.words.index(word)]


def test_a_tag_shows_in_its_direction_as_a_caption_would_and_the_frontier_stays():
    site = two_rooms(Tag("Red Sofa 2", ((10.0, 5.0),)))
    sofa = evidence(site, "a", "sofa")
    assert site.seen_from("a").words == ("red", "sofa")
    assert sofa[[NORTH, NORTH - COLUMNS, NORTH + 1, EAST, SOUTH]] == pytest.approx([1, 1, 1 / 3, 0, 0])
    assert site.frontier == {"a", "b"} and not site.observations


@pytest.mark.parametrize(
    ("point", "strength"),
    [((12.15, 3), 0), ((12.05, 3), 1), ((4, 3), 0.5), ((1, 3), 0), ((7.5, 1.5), 1), ((6.6, 1), 0), ((10, 3), 1)],
    ids=["behind a wall", "on a wall", "far", "too far", "in furniture", "behind furniture", "underfoot"],
)
def test_what_is_in_sight(point, strength):
    assert evidence(two_rooms(Tag("sofa", (point,))), "a", "sofa").max() == pytest.approx(strength, abs=0.05)


def test_a_diagonal_wall_hides_a_tag():
    site = two_rooms(Tag("sofa", ((8.0, 5.0),)))
    site.grid.cells[np.arange(60), np.arange(60) + 50] = OCCUPIED
    assert not evidence(site, "a", "sofa").any()


def test_a_room_shows_all_round_from_inside_and_from_outside_only_through_its_door():
    kitchen = Tag("kitchen", box(11.95, 0, 20, 6))
    assert (evidence(two_rooms(kitchen), "b", "kitchen")[: 2 * COLUMNS] == 1).all()
    assert not evidence(two_rooms(kitchen), "a", "kitchen").any()
    through_door = evidence(two_rooms(kitchen, door=True), "a", "kitchen")
    assert through_door[EAST] > 0.7 and not through_door[[NORTH, WEST, SOUTH]].any()


def test_outlined_furniture_and_lines_show_and_a_hole_is_outside_its_region():
    hall = Tag("hall", box(0, 0, 12, 6), (box(2, 0.5, 11.9, 5.5),))
    site = two_rooms(Tag("table", box(7, 1, 8, 2)), Tag("window", ((2, 5.9), (11, 5.9))), hall)
    assert evidence(site, "a", "table").max() > 0.9 and evidence(site, "a", "window")[NORTH] > 0.9
    assert evidence(site, "a", "hall")[EAST] < 1


def test_tags_join_the_cameras_evidence_without_weakening_it():
    site = two_rooms(Tag("sofa", ((10.0, 5.0),)), Tag("bed", ((10.0, 1.0),)))
    visible, camera = np.isin(np.arange(36), [NORTH, EAST]), np.zeros((36, 2), np.float32)
    camera[EAST] = 0.5
    site.add_observation("a", Observation(("lamp", "sofa"), camera, visible=visible))
    views = GraphBatch.of_sites([site], ObservationSpec("landmarks", 3, ("lamp", "sofa", "bed"))).views[0]
    assert views[np.array([EAST, NORTH, SOUTH]) - COLUMNS].tolist() == [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]]
    assert site.observations["a"].words == ("lamp", "sofa")


def test_memory_follows_the_words_in_sight_and_coverage_does_not():
    names = ["".join(letters) for letters in product("bcdfghjklm", repeat=3)]
    site = two_rooms(*(Tag(name, ((19.5, 3.0),)) for name in names), Tag("sofa", ((13.0, 3.0),)), Tag("zz", ((9, 3),)))
    assert len(site.seen_from("a").words) < 70 and evidence(site, "a", "zz")[WEST] == 1
    assert evidence(site, "b", names[-1]).any()
    assert GraphBatch.of_sites([site], ObservationSpec("landmarks", 2, ("lamp", "sofa"))).coverage.tolist() == [
        0.5,
        0.5,
    ]


def test_features_survive_the_tags():
    site = two_rooms(Tag("sofa", ((10.0, 5.0),)))
    for name in "ab":
        site.add_observation(name, Observation(features=np.full((36, 4), 2, np.float32), backbone="net"))
    assert (GraphBatch.of_sites([site], ObservationSpec("features", 4, backbone="net")).views == 2).all()


def test_evidence_follows_changes_to_the_site():
    site = two_rooms(Tag("sofa", ((13.0, 3.0),)))
    assert not evidence(site, "a", "sofa").any()
    site.grid = two_rooms(door=True).grid
    assert evidence(site, "a", "sofa")[EAST] == 1
    site.move_viewpoint("a", (13.0, 1.0, 0.0))
    site.tags.append(Tag("bed", ((13.0, 0.5),)))
    assert evidence(site, "a", "sofa")[NORTH] == evidence(site, "a", "bed")[SOUTH] == 1
    site.tags = [Tag("124", ((13.0, 0.5),))]
    assert site.seen_from("a") is None
