"""Errands in a flat whose doors shut, in simulated time."""

import math
from collections import deque
from itertools import islice

import numpy as np
import pytest

from aps_nav.errors import BlockedError, InstructionError, UnansweredError
from aps_nav.geometry import wrap
from aps_nav.language.task import Go, Hold, Reference, Task, Turn
from aps_nav.mapping.naming import name_place
from aps_nav.planning import waiting
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.space.shut_ways import MEMORY
from aps_sim.house.base import Base
from aps_sim.house.bustle import Bustle
from aps_sim.house.courier import Courier
from aps_sim.house.plan import build_house

PLACES = {"dock": (4.4, 1.1, math.radians(142)), "desk": (-1.1, -1.0, -0.5), "shelf": (3.2, -1.2, None)}
PEOPLE = [(2.05, 0, 0.2), (2.05, 2.35, 0.2)]  # one in each doorway
DOORS = [(2.05, y, 0.04) for middle in (0, 2.35) for y in middle + np.linspace(-0.45, 0.45, 24)]


@pytest.fixture
def courier(explored, shipped):
    for name, pose in PLACES.items():
        name_place(explored.cartographer.site, name, *pose)
    courier = Courier(explored, Planner(make_navigator("route", shipped)))
    finish(courier.run("Go to the desk."))
    return courier


def finish(run):
    deque(run, maxlen=0)


def is_at(courier, name, metres=0.15):
    return math.dist(courier.robot.base.pose[:2], PLACES[name][:2]) <= metres and not courier.robot.base.collisions


def shut_for(robot, discs, seconds):
    end = robot.seconds + seconds
    robot.base.place_obstacles(discs)
    robot.meanwhile = lambda _: robot.seconds > end and robot.base.place_obstacles([])


def until_it_holds(courier, text):
    run = courier.run(text)
    next(_ for _ in run if courier.waiter.is_holding)
    return run


def test_a_named_place_is_reached_exactly_and_with_its_heading(courier):
    for name in ("dock", "desk", "dock"):
        finish(courier.run(f"Go to the {name}."))
        assert is_at(courier, name, 0.05)
        assert abs(wrap(courier.robot.base.pose.yaw - PLACES[name][2])) <= math.radians(5)


def test_a_place_in_plain_sight_is_driven_to_straight(courier):
    finish(courier.run("Go to the dock."))
    before = courier.robot.base.travelled
    finish(courier.run("Go to the shelf."))
    assert courier.robot.base.travelled - before < math.dist(PLACES["dock"][:2], PLACES["shelf"][:2]) + 0.1


@pytest.mark.parametrize("discs", [PEOPLE, DOORS], ids=["people", "doors"])
def test_a_blocked_way_is_waited_for_and_the_robot_says_so(courier, discs):
    shut_for(courier.robot, discs, 30)
    reasons = {courier.waiter.reason for _ in courier.run("Go to the dock.")}
    assert is_at(courier, "dock") and any("blocked" in reason for reason in reasons)


def test_it_gives_up_after_its_patience_and_continue_goes_on_from_the_same_step(courier):
    robot, courier.waiter.patience = courier.robot, 10
    run = courier.run(Task(steps=(Turn(1), Go(Reference("dock")), Go(Reference("shelf")))))
    next(run)
    shut_for(robot, DOORS, math.inf)
    began = robot.seconds
    with pytest.raises(BlockedError, match="waited 10 s"):
        finish(run)
    assert 10 < robot.seconds - began < 60 and courier.errand.done == 1

    robot.base.place_obstacles([])
    assert True in {is_at(courier, "dock") for _ in courier.run("continue")} and is_at(courier, "shelf")


def test_an_order_is_taken_though_the_way_is_shut_in_plain_sight(courier):
    shut_for(courier.robot, DOORS, 25)
    finish(courier.run("Turn left."))
    courier.robot.drive([(0.8, 0.9)])
    courier.robot.wait(3)
    finish(courier.run("Go to the dock."))
    assert is_at(courier, "dock")


def test_a_door_that_was_seen_shut_is_forgotten_out_of_sight(courier, flat):
    robot, site = courier.robot, courier.robot.cartographer.site

    def joins_the_rooms():
        robot.locate()
        return any((site.positions[a][0] - 2.05) * (site.positions[b][0] - 2.05) <= 0 for a, b in site.graph.edges)

    robot.base.place_obstacles(DOORS)
    robot.drive([(0.8, 0.9)])
    robot.wait(2)
    assert not site.route(robot.locate().viewpoint, {max(site.positions, key=lambda name: site.positions[name][0])})
    robot.drive([PLACES["desk"][:2]])
    screen = [(-0.5, y, 0.1) for y in np.arange(-1.9, 0.4, 0.1)] + [(x, 0.4, 0.1) for x in np.arange(-1.9, -0.5, 0.1)]
    robot.base.place_obstacles(screen)
    robot.wait(MEMORY / 20)
    assert not joins_the_rooms()
    robot.wait(MEMORY / 20 + 5)
    assert joins_the_rooms()


def test_an_errand_waits_for_the_word_and_then_comes_back(courier):
    run = until_it_holds(courier, "Go to the dock, wait until I say continue, and then come back.")
    finish(islice(run, 100))
    assert is_at(courier, "dock") and str(courier.errand).startswith("Step 2 of 3")
    courier.waiter.release()
    finish(run)
    assert is_at(courier, "desk")


def test_a_wait_for_the_word_has_a_limit(courier, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_SECONDS", 3)
    courier.waiter.release()  # too early to count
    with pytest.raises(UnansweredError):
        finish(courier.run(Task(steps=(Hold(), Go(Reference("dock"))))))
    assert is_at(courier, "desk")


def test_a_correction_replaces_one_stop_and_keeps_the_way_back(courier):
    until_it_holds(courier, "Go to the dock, wait for my signal, and come back.").close()
    run = until_it_holds(courier, "Go to the shelf instead.")
    assert is_at(courier, "shelf")
    courier.waiter.release()
    finish(run)
    assert is_at(courier, "desk")


def test_a_timed_wait_that_was_cut_short_goes_on_with_what_is_left(courier):
    robot, run = courier.robot, courier.run("Wait 20 seconds and then turn left.")
    began = robot.seconds
    next(_ for _ in run if robot.seconds > began + 15)
    run.close()
    finish(courier.run("Continue."))
    assert 20 < robot.seconds - began < 24


def test_with_no_errand_left_continue_moves_nothing(courier):
    with pytest.raises(InstructionError):
        finish(courier.run("Continue."))
    assert is_at(courier, "desk")


def test_people_walk_and_doors_shut_but_never_into_the_robot():
    base = Base(build_house(0))
    bustle, counts, spots = Bustle(base, 3, has_doors=True), set(), set()
    for _ in range(3000):
        bustle.step(0.1)
        counts.add(len(base.bustle))
        spots.add(tuple(base.bustle[0, :2].round()))
        assert (np.hypot(*(base.bustle[:, :2] - base.pose[:2]).T) - base.bustle[:, 2]).min() > base.radius
    assert len(counts) > 1 and len(spots) > 10
