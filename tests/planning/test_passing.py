"""Routes that are not the shortest: by a side of a thing, round it, between two, and the long way."""

import math
from functools import partial

import numpy as np
import pytest
import shapely

from aps_nav.errors import BlockedError, InstructionError, NoRouteError
from aps_nav.geometry import wrap
from aps_nav.language.parser import load_parser
from aps_nav.language.task import Follow, Go, Pass, Passing, Reference, Task, read_task
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.actions import Start
from aps_nav.planning.executor import Executor
from aps_nav.planning.imagined import ImaginedRobot
from aps_nav.planning.navigator import Journey, Preview
from aps_nav.planning.planner import Planner
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.layout import lay_graph
from aps_nav.space.runs import saved_clearance
from support.office import join, name
from support.planning import Credulous, plan_from

# A hall, 9 m by 6 m. A table stands free in it, and a sofa against its north wall. A passage runs behind that wall.
TABLE, PLANT, SOFA, FRIDGE, START = (4.5, 3.2), (4.5, 1.4), (6.5, 5.5), (8.4, 0.8), (1.0, 1.0)
SOLID = shapely.union_all(
    [
        shapely.box(3.6, 2.8, 5.4, 3.6),
        shapely.box(5.7, 5.1, 7.3, 6),
        shapely.Point(PLANT).buffer(0.2),
        shapely.box(1.2, 6, 9, 6.1),
        shapely.box(9, 2.2, 9.1, 6.8),
        shapely.box(9, 0, 9.1, 1.2),
    ]
)


@pytest.fixture(scope="module")
def site():
    xs, ys = np.meshgrid(np.arange(-0.5, 12.5, 0.05) + 0.025, np.arange(-0.5, 8.5, 0.05) + 0.025)
    is_free, site = shapely.contains_xy(shapely.box(0, 0, 12, 8) - SOLID, xs, ys), Site()
    spots = {"table": TABLE, "plant": PLANT, "sofa": SOFA, "fridge": FRIDGE, "printer": (11.3, 1)}
    site.tags = [Tag(word, (spot,)) for word, spot in spots.items()]
    lay_graph(site, Grid(np.where(is_free, FREE, OCCUPIED).astype(np.int8), 0.05, (-0.5, -0.5)), 0.18)
    return site


class Direct(Credulous):
    """A navigator that takes the shortest way to the place that directions name."""

    def preview(self, instruction, situations):
        at = situations[0]
        return Preview(at.site.route(at.viewpoint, [one.viewpoint for one in at.clues.ends]), 1.0)


def start_in(site, clearance=None):
    return Start(site, clearance or partial(saved_clearance, site, 0.18), *GraphJoiner(site).join(START), [0.0])


def planned(site, instruction, clearance=None):
    return Planner(Direct()).plan(instruction, start_in(site, clearance))


def winding(path, centre):
    """Degrees, anticlockwise."""
    offsets = shapely.get_coordinates(shapely.LineString(path).segmentize(0.1)) - centre
    return math.degrees(wrap(np.diff(np.arctan2(offsets[:, 1], offsets[:, 0]))).sum())


@pytest.mark.parametrize(
    ("text", "way", "hand", "laps"),
    [
        ("go around the left of the table and stop at the fridge", "round", "right", 1),
        ("Head for the fridge by the right-hand side of the table.", "side", "left", 1),
        ("Keeping the table on your right, go to the fridge.", "side", "right", 1),
        ("Go to the fridge, but go behind the table.", "far", "", 1),
        ("Go to the fridge the long way round the table.", "far", "", 1),
        ("Do three laps of the table anticlockwise, then go to the fridge.", "circle", "left", 3),
    ],
)
def test_the_words_for_a_way_become_part_of_the_trip(text, way, hand, laps):
    passing = Passing(way, (Reference("table"),), hand, laps)
    assert load_parser()(text).steps == (Go(Reference("fridge"), passing=(passing,)),)


@pytest.mark.parametrize(
    "text",
    [
        "Go to the chair behind the sofa.",
        "Go to the room between the kitchen and the gym.",
        "Go to the round table.",
        "Go round to the kitchen.",
        "Head to the seat that's the longest way off.",
        "Take the long way to the kitchen, since the hallway is wet.",
        "Take a left past the table and stop at the fridge.",
        "Enter the door on the far side of the sofa, then turn left.",
        "Walk to the far side of the bedroom and turn right.",
        "With the stairs on your left, walk straight and turn right.",
    ],
)
def test_words_that_say_where_something_is_are_no_way(text):
    steps = load_parser()(text).steps
    assert steps
    assert not any(step.passing for step in steps)


@pytest.mark.parametrize("text", ["Did you circle the table?", "Don't circle the table.", "The table is on your left."])
def test_talk_of_a_way_is_no_order(text):
    assert not load_parser()(text).steps


def test_a_way_that_is_not_read_is_said_to_be_left_out():
    assert "zigzagging" in load_parser()("Go to the fridge, zigzagging.").left_out


@pytest.mark.parametrize(
    ("text", "least", "most", "end"),
    [
        ("Go to the fridge.", 90, 150, FRIDGE),
        ("Go to the fridge, keeping the table on your left.", 90, 150, FRIDGE),
        ("Go to the fridge, keeping the table on your right.", -270, -210, FRIDGE),
        ("Go round the far side of the table to the fridge.", -270, -210, FRIDGE),
        ("Walk forward, go around the left of the table, turn right and stop at the fridge.", -270, -210, FRIDGE),
        ("Go round the left of the table.", -220, -160, None),
        ("Circle the table clockwise.", -450, -360, None),
        ("Go round the table twice, anticlockwise, and come back.", 715, 725, START),
    ],
)
def test_the_path_winds_about_the_thing_as_it_was_told(site, text, least, most, end):
    plan = planned(site, text)
    assert not plan.refusal
    assert least < winding(plan.path, TABLE) < most
    assert shapely.LineString(plan.path).distance(SOLID) > 0.18
    assert math.dist(plan.path[-1], end or TABLE) < (1.0 if end else 3.5)


def test_a_way_between_two_things_and_the_long_way(site):
    between = planned(site, "Go between the table and the plant to the fridge.")
    assert shapely.LineString(between.path).intersects(shapely.LineString([TABLE, PLANT]))
    by_the_wall = planned(site, "Go between the wall and the plant to the fridge.")
    assert shapely.LineString(by_the_wall.path).intersects(shapely.LineString([PLANT, (PLANT[0], 0)]))
    short, long = (planned(site, f"Go to the printer{words}.").path for words in ("", " the long way round"))
    assert max(y for _, y in short) < 6 < max(y for _, y in long)
    assert math.dist(short[-1], long[-1]) < 1


@pytest.mark.parametrize(
    "text",
    ["Circle the sofa.", "Go behind the sofa to the printer.", "Go to the fridge keeping the sofa on your right."],
)
def test_a_way_that_a_wall_shuts_is_refused_and_not_taken_through_the_next_room(site, text):
    refusal = planned(site, text).refusal
    assert isinstance(refusal, NoRouteError)
    assert "no way from here that goes" in str(refusal)


def test_long_directions_say_which_way_they_leave_out(site):
    circle = Passing("circle", (Reference("sofa"),))
    plan = planned(site, Task(steps=(Follow("walk on " * 15, goal=Reference("fridge"), passing=(circle,)),)))
    assert not plan.refusal
    assert "Left out: going once all round 'sofa'" in plan.understood[0]


def test_no_straight_drive_is_planned_that_the_robot_would_not_make(site):
    def clearance(start, metres):  # a zone to the north of the table
        ends = start[:2], start.apply(np.array([metres, 0]))
        return 0.0 if shapely.LineString(ends).intersects(zone) else saved_clearance(site, 0.18, start, metres)

    zone, fenced = shapely.box(4.3, 3.6, 4.7, 4.3), site.copy()
    for edge in [*fenced.graph.edges]:
        if shapely.LineString([site.positions[end][:2] for end in edge]).intersects(zone):
            fenced.remove_edge(*edge)
    plan = planned(fenced, "Circle the table.", clearance)
    assert not plan.refusal
    assert not shapely.LineString(plan.path).intersects(zone)


def test_a_graph_with_no_floor_serves_and_a_blocked_course_is_not_left():
    site = Site()
    join(site, [(0, 0), (2, -1), (4, 0), (6, 0)], [(0, 0), (1, 2), (3, 2), (4, 0)])
    site.tags = [Tag("table", ((2, 0.5),)), Tag("fridge", ((6, 0),))]
    plan = plan_from(site, "Go round the left of the table to the fridge.", name(0, 0))
    assert plan.route == ["0,0", "1,2", "3,2", "4,0", "6,0"]

    class Hindered(ImaginedRobot):
        def move_to(self, viewpoint, position):
            if viewpoint == "3,2":
                raise BlockedError("a chair")
            super().move_to(viewpoint, position)

    robot = Hindered(site, lambda *run: 0.0, name(0, 0), [(0.0, 0.0)], 0.0)
    with pytest.raises(BlockedError, match="asked for is blocked"):
        list(Executor(Journey("", robot, site), robot, None, 10).run(plan.actions))
    assert robot.path[-1] == (1, 2)


def test_a_program_may_send_a_pass_but_no_malformed_one():
    task = read_task('{"steps": [{"do": "pass", "passing": [{"way": "far", "things": [{"phrase": "table"}]}]}]}')
    assert task.steps == (Pass(passing=(Passing("far", (Reference("table"),)),)),)
    for step in ('{"do": "pass"}', '{"do": "return", "passing": [{"way": "between", "things": [{"phrase": "a"}]}]}'):
        with pytest.raises(InstructionError, match="malformed"):
            read_task(f'{{"steps": [{step}]}}')
