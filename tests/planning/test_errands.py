"""Constraints, several steps and questions, on a tagged floor."""

import json
import math
import time

import msgspec
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.errors import InstructionError
from aps_nav.evaluation.orders import Order, Sketch, outcome_of
from aps_nav.language.task import Go, Reference, Task, Wait, read_task
from aps_nav.mapping.site import Tag
from aps_nav.mapping.storage import read_site
from aps_nav.planning.actions import Start
from aps_nav.planning.executor import Executor
from aps_nav.planning.imagined import ImaginedRobot
from aps_nav.planning.navigator import Journey
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.planning.waiting import Waiter
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.runs import saved_clearance
from support.commands import run_here

# A corridor along y = 5, with four rooms to its south and three to its north. The northern ones also join each other.
ROOMS = {
    "hall": ("corridor", (0, 4, 20, 6)), "west": ("office", (0, 0, 4, 4)), "east": ("office", (4, 0, 10, 4)),
    "store": ("storage room", (10, 0, 15, 4)), "lab": ("lab", (15, 0, 20, 4)), "kitchen": ("kitchen", (0, 6, 7, 11)),
    "lounge": ("lounge", (7, 6, 14, 11)), "gym": ("gym", (14, 6, 20, 11)),
}  # fmt: skip
THINGS = {
    "piano": ("piano", (9, 1)), "window": ("window", (10, 10.5)), "chair": ("chair", (11, 10)),
    "seat": ("chair", (1, 1)), "sofa": ("sofa", (8, 7)),
    "fridge": ("fridge", (1, 10)), "desk": ("Bob's desk", (3, 1)), "bench": ("bench", (19, 10)),
    "couch": ("sofa", (16, 1)), "plant": ("plant", (19, 5)), "printer": ("printer", (14, 1)), "bin": ("bin", (6, 10)),
}  # fmt: skip
SKETCH = msgspec.convert(
    {
        "rooms": {key: {"name": name, "box": box} for key, (name, box) in ROOMS.items()},
        "doors": [(2, 4), (7, 4), (12, 4), (17, 4), (2, 6), (10.5, 6), (18, 6), (7, 9), (14, 9)],
        "things": {key: {"name": name, "at": at} for key, (name, at) in THINGS.items()},
    },
    Sketch,
)
HALL, KITCHEN = (0.8, 5, 0), (4, 9, 0)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    SKETCH.draw(folder := tmp_path_factory.mktemp("floor"))
    run_here("site", "import", map=folder / "map.yaml", landmarks=folder / "tags.geojson", out=folder / "site")
    return read_site(folder / "site")[0]


@pytest.fixture(scope="module")
def navigator(shipped):
    return make_navigator("route", shipped)


def answers(navigator, site, *texts, pose=HALL):
    return list(plan_all(navigator, site, [Request(text, *pose) for text in texts]))


def start_at(site, x, y, yaw):
    viewpoint, lead_in = GraphJoiner(site).join((x, y))
    return Start(site, lambda *run: saved_clearance(site, 0.18, *run), viewpoint, lead_in, [yaw])


@pytest.mark.parametrize(
    ("text", "pose", "end", "visit", "avoid"),
    [
        ("I need you in the lab.", HALL, "lab", "", ""),
        ("Take this from the gym to Bob's desk.", HALL, "desk", "gym", ""),
        ("Go to the chair next to the window.", HALL, "chair", "", ""),
        ("Bob is waiting, so go to his desk.", HALL, "desk", "", ""),
        ("Your next stop is the uh the print- the printer.", HALL, "printer", "", ""),
        ("Go to the larger office.", HALL, "east", "", ""),
        ("Go to the office without the piano.", KITCHEN, "west", "", ""),
        ("Go to the room between the kitchen and the gym.", HALL, "lounge", "", ""),
        ("Go to the room opposite the gym.", HALL, "lab", "", ""),
        ("Go to the sofa farthest from the fridge.", HALL, "couch", "", ""),
        ("Go to the other sofa.", (9, 7.5, 0), "couch", "", ""),
        ("Take the third door on the right.", HALL, "store", "", ""),
        ("Leave the room, turn right and take the second door on the right.", (2, 2, 1.5), "store", "", ""),
        ("The lounge floor is wet, so stay out of it and go to the gym.", KITCHEN, "gym", "", "lounge"),
        ("Go to the gym, and keep to the corridors.", KITCHEN, "gym", "", "lounge"),
        ("Go to the gym, keep to the corridors, and come back.", KITCHEN, "kitchen", "gym", "lounge"),
        ("Go to the sofa in the lounge, no, in the lab.", HALL, "couch", "", ""),
        ("Go to the gym via the kitchen.", HALL, "gym", "kitchen", ""),
        ("Walk down the corridor, turn left and stop at the bench. Avoid the lounge.", HALL, "bench", "", "lounge"),
        ("Before you go to the lab, stop by the fridge.", HALL, "lab", "fridge", ""),
        ("Go to the kitchen and then the storage room.", HALL, "store", "kitchen", ""),
        ("Go to the kitchen, wait 30 seconds, then come back.", HALL, "hall", "kitchen", ""),
        ("Go to the kitchen, no wait, the lab.", HALL, "lab", "", "kitchen"),
    ],
)
def test_an_order_is_done_as_it_says(navigator, site, text, pose, end, visit, avoid):
    [answer], order = (
        answers(navigator, site, text, pose=pose),
        Order("", text, *pose, end, visit.split(), avoid.split()),
    )
    assert (answer.reason, outcome_of(order, answer.path, SKETCH.shapes(), list(ROOMS))) == ("", "right")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Take this to Carol's desk.", "Carol's desk"),
        ("Go to the chair next to the aquarium.", "aquarium"),
        ("Go to the printer in the kitchen.", "no 'printer' in 'kitchen'"),
        ("Go to the lab, avoiding the atrium.", "atrium"),
        ("Go to the lab without going through the corridor.", "told to avoid"),
        ("Go to the fridge, but stay out of the kitchen.", "that avoids 'kitchen'"),
        ("Walk past the aquarium, turn left and stop at the staircase.", "aquarium"),
        ("See you in the kitchen.", "remark"),
        ("Carol wants this, so take it to her desk.", "her desk"),
        ("Go forward 5 m but stay out of the lounge.", "cannot heed 'lounge'"),
        ("Walk down the corridor, turn left and stop at the fridge. Stay out of the kitchen.", "avoids 'kitchen'"),
        ("Walk down the corridor, turn left, wait 30 seconds at the sofa and go on to the end.", "30 seconds"),
        ("the one by the lab", "has asked nothing"),
    ],
)
def test_a_refusal_names_the_words_at_fault(navigator, site, text, cause):
    [answer] = answers(navigator, site, text)
    assert answer.status == "refused" and cause in answer.reason


def test_a_room_that_is_named_by_a_spot_is_avoided_whole(navigator, site):
    own = site.copy()
    own.tags = [Tag("lounge", ((12.0, 7.0),)) if tag.name == "lounge" else tag for tag in site.tags]
    [answer] = answers(navigator, own, "Go to the gym, avoiding the lounge.", pose=KITCHEN)
    assert (
        outcome_of(Order("", "", *KITCHEN, "gym", (), ("lounge",)), answer.path, SKETCH.shapes(), list(ROOMS))
        == "right"
    )


def test_driving_away_from_a_thing_ends_farther_from_it(navigator, site):
    [answer] = answers(navigator, site, "Drive away from the fridge.", pose=(2, 9, 0))
    assert answer.status == "ok" and math.dist(answer.path[-1], (1, 10)) >= math.dist((2, 9), (1, 10)) + 2


def test_an_answer_says_what_was_understood_matched_and_left_out(navigator, site):
    [answer] = answers(navigator, site, "Go to the office, not the lab, and switch off the light.")
    step, chore, left_out = answer.understood
    assert step.startswith("Go to 'office'") and "at (2.0, 2.0) (there is another)" in step
    assert "cannot do the chore 'switch off the light'" in chore and "'lab'" in left_out


@pytest.mark.parametrize(("reply", "goal"), [("the one with the piano", (7, 2)), ("the smaller one", (2, 2))])
def test_two_equal_candidates_are_a_question_that_the_next_text_answers(navigator, site, reply, goal):
    errand = "Go to the gym, and then to the office near the corridor."
    question, unclear, answer, stale = answers(
        navigator, site, errand, "the one with the fridge", reply, "go to the lab"
    )
    assert question.status == "refused" and {(one.x, one.y) for one in question.choices} == {(2, 2), (7, 2)}
    assert "does not pick just one" in unclear.reason and stale.status == answer.status == "ok"
    assert math.dist(answer.path[-1], goal) < 2 and shapely.LineString(answer.path).intersects(SKETCH.shapes()["gym"])


@given(st.permutations(["kitchen", "lounge", "gym", "lab", "store"]))
def test_no_route_enters_what_is_avoided_or_misses_what_is_passed(navigator, site, keys):
    goal, via, avoided = (Reference(ROOMS[key][0]) for key in keys[:3])
    plan = Planner(navigator).plan(Task(steps=(Go(goal, via=(via,), avoid=(avoided,)),)), start_at(site, *HALL))
    order = Order("", "", *HALL, keys[0], keys[1:2], keys[2:3])
    assert not plan.refusal and outcome_of(order, plan.path, SKETCH.shapes(), list(ROOMS)) == "right"


def test_a_way_round_a_new_obstacle_keeps_out_too(navigator, site):
    own, start = site.copy(), start_at(site, *KITCHEN)
    plan = Planner(navigator).plan("Go to the gym, avoiding the lounge.", start)
    for edge in [edge for edge in own.graph.edges if min(x := [own.positions[end][0] for end in edge]) < 5 <= max(x)]:
        if own.positions[edge[0]][1] < 6:
            own.remove_edge(*edge)
    robot = ImaginedRobot(own, start.clearance, start.viewpoint, start.lead_in, 0.0)
    with pytest.raises(InstructionError, match="no open way"):
        list(Executor(Journey("", robot, own), robot, navigator, 50).run(plan.actions))


def test_a_live_wait_takes_its_time_and_can_be_ended_meanwhile(navigator, site):
    start, began = start_at(site, *HALL), time.monotonic()
    robot = ImaginedRobot(site, start.clearance, start.viewpoint, start.lead_in, 0.0)
    chances = list(Executor(Journey("", robot, site), robot, navigator, 0, Waiter()).run([Wait(0.3)]))
    assert time.monotonic() - began >= 0.3 and len(chances) > 1


def test_the_json_that_parse_prints_is_a_task_that_plans_alike(navigator, site, capsys):
    text, planner = "Go to the larger office via the kitchen, then come back.", Planner(navigator)
    capsys.readouterr()
    run_here("parse", text, "--json")
    printed = capsys.readouterr().out
    assert [step["do"] for step in json.loads(printed)["steps"]] == ["go", "return"]
    assert (
        planner.plan(read_task(printed), start_at(site, *HALL)).path == planner.plan(text, start_at(site, *HALL)).path
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "malformed"), ("[" * 5000, "malformed"), ('{"steps": [{"do": "fly"}]}', "fly"), (" " * 30_000, "limit"),
        ('{"steps": [{"do": "move", "metres": 1e9}]}', "metres"),
        ('{"steps": [{"do": "go", "goal": {"phrase": "lab"}, "avoids": []}]}', "avoids"),
        ('{"steps": [{"do": "go", "goal": {"phrase": "a", "relations": [{"preposition": "in", "others": []}]}}]}',
         "one"),
    ],
    ids=range(7),
)  # fmt: skip
def test_a_bad_task_is_refused_with_its_cause(text, cause):
    with pytest.raises(InstructionError, match=cause):
        read_task(text)
