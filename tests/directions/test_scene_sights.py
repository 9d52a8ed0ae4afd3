"""The clause planner reads the scene, and does not count viewpoints."""

import math
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
import shapely

from aps_nav.datasets.nav2_map import read_map
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.reader import load_reader
from aps_nav.directions.steps import steps_of
from aps_nav.directions.terrain import Terrain
from aps_nav.evaluation.orders import Sketch
from aps_nav.language.clauses import Clause, Span
from aps_nav.mapping.site import Site, Tag
from aps_nav.scene.entities import Entity
from aps_nav.scene.meanings import nouns_in
from aps_nav.scene.scene import scene_of
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.layout import lay_graph
from support.office import name, office

READER = load_reader()
ROOMS = {"hall": (0, 4, 20, 6), **{f"room {number}": (5 * number, 0, 5 * number + 5, 4) for number in range(4)}}


def planner_of(site, text, start):
    terrain = Terrain(site)
    return SegmentPlanner(terrain, ClauseTask(text, READER.steps(text), start, 0.0), READER.cost(terrain))


def end_of(planner):
    return tuple(planner.terrain.segments.positions[planner.best_end(), :2])


@pytest.fixture(scope="module")
def floor(tmp_path_factory):
    """A corridor with four rooms to its south. No room and no door has a tag."""
    rooms = {key: {"name": key, "box": box} for key, box in ROOMS.items()}
    sketch = {"rooms": rooms, "doors": [(x, 4) for x in (3.5, 7.5, 12.5, 17.5)], "things": {}}
    msgspec.convert(sketch, Sketch).draw(folder := tmp_path_factory.mktemp("floor"))
    site = Site()
    site.tags = [Tag("bed", ((11, 1),)), Tag("wardrobe", ((14.3, 1),))]
    lay_graph(site, read_map(folder / "map.yaml"), 0.18)
    return site, GraphJoiner(site).join((0.8, 5))[0]


def test_a_landmark_is_parted_into_the_things_that_it_names():
    words = "the teal armchairs by the far window , on your left".split()
    assert nouns_in(words) == {
        1.5: "teal armchairs",
        6: "window",
    }


@pytest.mark.parametrize("x", [16, 30])
def test_what_only_the_camera_can_find_is_a_landmark(monkeypatch, x):
    site = office()
    thing = Entity("thing", "teal armchairs", (x, 1), shapely.Point(x, 1), 0.9, viewpoints=(name(x, 0),))
    monkeypatch.setitem(vars(scene_of(site)), "vision", SimpleNamespace())
    monkeypatch.setitem(vars(scene_of(site)), "find", lambda phrase: [thing] * (phrase == "teal armchairs"))
    planner = planner_of(site, "Go straight until you reach the teal armchairs.", name(0, 0))
    assert math.dist(end_of(planner), (x, 1)) < 2.5
    assert planner.parts(planner.best_end())[-1].landmark == "teal armchairs"


def test_a_room_is_found_by_its_kind(floor):
    site, start = floor
    planner = planner_of(site, "Go down the hall and enter the bedroom.", start)
    assert shapely.box(*ROOMS["room 2"]).contains(shapely.Point(end_of(planner)))


@pytest.mark.parametrize(
    ("nth", "room"), [("first", "room 0"), ("second", "room 1"), ("third", "room 2"), ("fourth", "room 3")]
)
def test_the_doors_of_the_map_are_counted_and_taken(floor, nth, room):
    site, start = floor
    planner = planner_of(site, f"Go down the hall and go through the {nth} door on your right.", start)
    assert shapely.box(*ROOMS[room]).contains(shapely.Point(end_of(planner)))


def test_more_viewpoints_change_neither_the_end_nor_what_a_landmark_is_worth():
    sparse = office(copier=[(30, 1)], sofa=[(37, 8)], plant=[(5, 1), (50, 1)])
    dense = sparse.copy()
    for first, second in sparse.graph.edges:
        middle = np.add(sparse.positions[first], sparse.positions[second]) / 2
        if middle[0] < 32:  # unevenly, as where a robot has driven most
            dense.remove_edge(first, second)
            dense.add_viewpoint(f"{first} {second}", tuple(middle.tolist()))
            dense.add_edge(first, f"{first} {second}")
            dense.add_edge(f"{first} {second}", second)
    text = "Walk past the copier, turn left and stop by the sofa."
    planners = [planner_of(site, text, name(0, 0)) for site in (sparse, dense)]
    worth = [
        one.terrain.sights.of(["copier"]).near[one.terrain.segments.numbers[name(30, 0)]].max() for one in planners
    ]
    assert end_of(planners[0]) == end_of(planners[1])
    assert worth[1] == pytest.approx(worth[0], rel=0.03)
    assert planners[1].terrain.scale == pytest.approx(planners[0].terrain.scale, rel=0.1)


def test_a_distance_that_is_a_clause_by_itself_measures_the_one_before():
    text = "Walk down the hall for 20 meters"
    clauses = [
        Clause(verb=Span(0, 4, "Walk"), relation=Span(5, 9, "down"), landmark=Span(10, 18, "the hall")),
        Clause(relation=Span(19, 22, "for"), landmark=Span(23, 32, "20 meters")),
    ]
    terrain = Terrain(office())
    task = ClauseTask(text, steps_of(text, clauses), name(0, 0), 0.0)
    assert math.dist(end_of(SegmentPlanner(terrain, task, READER.cost(terrain))), (20, 0)) <= 2
