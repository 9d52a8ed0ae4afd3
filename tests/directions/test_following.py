"""The shipped clause planner in a made-up office, with a map and without."""

import math

import pytest

from aps_nav.errors import BlockedError
from aps_nav.planning.navigator import Journey, travel
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from support.office import join, name, navigator, office, planned, robot_in, wandered

FRIDGES = {"refrigerator": [(18, 1.5), (42, -1.5)]}
PRINTERS = {"printer": [(13, -10), (25, -10), (37, -10), (49, -10)]}
COPIER = {"photocopier": [(18, 1)], "fountain": [(35, 1)], "printer": [(37, -10), (25, -10)]}
PAST_THE_COPIER = "Go past the copier, turn right at the water fountain, and stop at the printer."
WARNINGS = [
    "If you reach the elevators you have gone too far.",
    "If you've reached the lift, you've gone too far!",
    "You have gone too far if you see the elevators.",
]


@pytest.mark.parametrize(
    ("text", "things", "goal"),
    [
        ("Walk down the corridor, take the second left and go to the end.", {}, (24, 12)),
        ("Walk down the corridor, take the third right and go to the end.", {}, (36, -12)),
        ("Walk down the hall for 20 meters and stop.", {}, (20, 0)),
        ("Walk about 80 feet down the hall, then turn left and go to the end of the hall.", {}, (24, 12)),
        ("Walk down the hall until you see the orange couches.", {"sofa": [(30, 1)], "table": [(16, 1)]}, (30, 0)),
        ("Walk past the sofa.", {"sofa": [(8, 1), (42, 1)]}, (10, 0)),
        ("Go down the hall and stop at the fridge on your right.", FRIDGES, (42, 0)),
        ("Go down the hall and stop at the fridge on your left.", FRIDGES, (18, 0)),
        ("Go down the hall and stop at the third door.", {"door": [(x, 1) for x in range(6, 60, 12)]}, (30, 0)),
        ("Go down the hall. The walls are yellow. There is a poster. Stop at the sink.", {"sink": [(20, 1)]}, (20, 0)),
        (PAST_THE_COPIER, COPIER, (36, -10)),
    ],
)
def test_words_are_held_against_the_map(text, things, goal):
    assert math.dist(planned(office(**things), text)[-1], goal) <= 4


@pytest.mark.parametrize(("words", "end"), [("towards", 42), ("away from", 18)])
def test_a_landmark_settles_an_unknown_heading(words, end):
    site, text = office(piano=[(34, 1)], plant=[(18, 1), (42, 1)]), f"Walk {words} the piano and stop at the plant."
    assert abs(planned(site, text, (30, 0), yaws=(1.6, -1.6))[-1][0] - end) <= 2


@pytest.mark.parametrize("warning", WARNINGS)
def test_a_plan_does_not_go_too_far(warning):
    site = office(elevator=[(30, 1)], piano=[(48, -13)], organ=[(24, -13)])
    text = "Go down the hall, turn right and walk to the piano."
    assert planned(site, text)[-1][0] == 48
    assert max(x for x, _ in planned(site, f"{text} {warning}")) < 30


def test_with_no_map_the_robot_follows_what_it_sees():
    site = office(photocopier=COPIER["photocopier"], fountain=COPIER["fountain"], piano=COPIER["printer"])
    assert math.dist(wandered(site, PAST_THE_COPIER.replace("printer", "piano"))[-1], (36, -10)) <= 4


def test_with_no_map_the_robot_backtracks_when_it_has_gone_too_far():
    site, text = office(elevator=[(20, 1)], sofa=[(32, 1)]), "Go down the hall until you see the sofa."
    assert math.dist(wandered(site, text)[-1], (32, 0)) <= 4
    driven = wandered(site, f"{text} {WARNINGS[0]}")
    assert driven[-1][0] < 20 and max(x for x, _ in driven) < 26 and len(set(driven)) < len(driven)


def test_a_shut_way_is_driven_round():
    site, follower = office(**COPIER), navigator()
    join(site, [(x, 12) for x in range(12, 25, 2)])
    building = site.copy()
    journey = Journey(PAST_THE_COPIER, robot_in(building), site)
    for _ in travel(follower, [journey]):
        for each in (site, building) if journey.moves == 2 else ():
            each.remove_edge(name(14, 0), name(16, 0))
    assert name(18, 12) in journey.route and math.dist(site.positions[journey.route[-1]][:2], (36, -10)) <= 4


def test_a_way_that_is_shut_for_good_is_an_error():
    site = office(**COPIER)
    journey = Journey(PAST_THE_COPIER, robot_in(site), site)
    with pytest.raises(BlockedError):
        for _ in travel(navigator(), [journey]):
            if journey.moves == 2:
                site.remove_edge(name(14, 0), name(16, 0))


def test_the_default_planner_takes_long_ways_on_a_given_map_clause_by_clause(shipped):
    requests = [Request(PAST_THE_COPIER, 0, 0, 0), Request("Walk past the copier and stop.", 14, 0, 0)]
    long, short = plan_all(make_navigator("route", shipped), office(**COPIER), requests)
    assert long.status == "ok" and math.dist(long.path[-1], (36, -10)) <= 4 and not short.clauses
    assert [clause.landmark for clause in long.clauses] == ["photocopier", "fountain", "printer"]
    assert [point for clause in long.clauses for point in clause.path[1:]] == long.path[1:]
    assert long.wording.startswith("Go past the copier [")


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("Go down the hall. When you reach the copier turn right, the kitchen is not too far.", (24, -10)),
        ("Go to the copier. If you reach the elevator you have gone too far, so go back.", (20, 0)),
        ("Walk down the hall to the copier, not to the elevator.", (20, 0)),
        ("Go down the hall to the elevator without stopping.", (50, 0)),
        ("Go down the hall 100 metres.", (100, 0)),
        ("Go down the hall. Keep going for about 800 yards. Pass the copier. Stop at the elevator.", (50, 0)),
        ("Go down the hall and stop at dock A.", (70, 0)),
        ("If you reach the elevator you have gone too far.", None),
        (f"Go down the hall {'9' * 50} metres and turn left.", None),
    ],
)
def test_the_default_planner_goes_where_it_is_told_or_refuses(shipped, text, goal):
    docks = {"Dock A": [(70, 1)], "Dock B": [(40, 1)]}
    site = office(copier=[(20, 1)], elevator=[(50, 1)], kitchen=[(24, -11)], **docks)
    join(site, [(x, 0) for x in range(60, 141, 2)])
    [plan] = plan_all(make_navigator("route", shipped), site, [Request(text, 0, 0, 0)])
    assert 0 <= plan.confidence <= 1 and (plan.status == "ok") == bool(goal)
    assert not goal or math.dist(plan.path[-1], goal) <= 5


def test_a_brief_text_with_no_reason_to_go_far_stays_with_the_route_planner(shipped):
    [plan] = plan_all(make_navigator("route", shipped), office(), [Request("Turn left and face the wall.", 0, 0, 0)])
    assert not plan.clauses


def test_on_a_given_map_with_no_tags_the_robot_drives_its_preview_and_does_not_search():
    site, text = office(), "Walk down the corridor, take the third right and go to the end."
    preview, journey = planned(site, text), Journey(text, robot_in(office()), site)
    list(travel(navigator(), [journey]))
    assert [site.positions[viewpoint][:2] for viewpoint in journey.route] == preview
