"""LEARCH, and teaching a site by demonstration."""

import json
import math

import numpy as np
import pytest

from aps_nav.directions.costs import Cost
from aps_nav.directions.demonstration import Demonstration, Loss
from aps_nav.directions.lessons import Lessons
from aps_nav.directions.prior import prior
from aps_nav.directions.reader import load_reader
from aps_nav.directions.terrain import Terrain
from aps_nav.errors import ApsError
from aps_nav.mapping.naming import name_place
from aps_nav.mapping.storage import read_site, write_site
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.training.learch import Schedule, fit_linear, fit_trees
from aps_nav.training.offices import make_route
from aps_nav.training.teaching import teach, undo
from support.commands import refusal, run_here, succeeds
from support.office import join, name, office, planned

READER = load_reader()
FISHBOWL = (36, -10)


@pytest.fixture(scope="module")
def demonstrations():
    loss = Loss(tolerance=2.5, margin=2.0, noise=0.0)
    errands = map(make_route, range(5000, 5012))
    return [Demonstration(Terrain(each.site), READER.steps(each.text), each.path, each.yaw, loss) for each in errands]


def objective(cost, demonstrations):
    return np.mean([each.contrast(each.prices(cost)).objective for each in demonstrations])


def way(site, start, goal):
    return [site.positions[viewpoint][:2] for viewpoint in site.route(name(*start), [name(*goal)])]


@pytest.mark.parametrize("fit", [fit_linear, fit_trees])
def test_the_objective_falls(demonstrations, fit):
    weights = prior().weights
    blind = Cost(
        weights | {"arrive": {feature: dict.fromkeys(cues, 0.0) for feature, cues in weights["arrive"].items()}}
    )
    learned = fit(blind, demonstrations, Schedule(epochs=4, rounds=6, pull_to_zero=0.01), lambda value: None)
    assert 0 <= objective(learned, demonstrations) < 0.8 * objective(blind, demonstrations)


def test_the_inferred_segments_cover_a_path_that_comes_back_on_itself():
    site = office(sofa=[(20, 1)], sink=[(4, 1)])
    path = [name(x, 0) for x in [*range(0, 20, 2), *range(20, 3, -2)]]
    steps = READER.steps("Go to the sofa, turn around, and stop at the sink.")
    shown = Demonstration(terrain := Terrain(site), steps, path, 0.0, Loss(tolerance=1.0))
    choices = shown.contrast(shown.prices(prior())).shown
    driven = [terrain.segments.names[each] for choice in choices for each in terrain.segments.route(choice.drive)[1:]]
    assert driven == path[1:]


def test_a_taught_word_works_in_new_sentences_touches_no_others_and_is_undone(shipped):
    site, navigator = office(printer=[(25, -10)], sofa=[(8, 1)]), make_navigator("route", shipped)
    requests = [Request("Head over to the fishbowl.", 48, 8), Request("Pass the sofa and stop at the printer.", 0, 0)]
    before = list(plan_all(navigator, site, requests))
    lessons = {
        (0, 0): "Go to the fishbowl.",
        (60, 0): "Walk down the hall to the fishbowl.",
        (36, 8): "Find the fishbowl",
    }
    for start, text in lessons.items():
        teach(site, READER, text, way(site, start, FISHBOWL))
    own, other = plan_all(navigator, site, requests)
    assert before[0].status == "refused" and own.status == "ok" and math.dist(own.path[-1], FISHBOWL) <= 4
    assert other == before[1]
    for _ in lessons:
        undo(site, READER)
    assert list(plan_all(navigator, site, requests)) == before


def test_undoing_a_lesson_leaves_what_the_others_alone_would_teach():
    first, second = office(), office()
    teach(first, READER, "Go to the aviary.", way(first, (0, 0), (12, 8)))
    for site in (first, second):
        teach(site, READER, "Go to the fishbowl.", way(site, (0, 0), FISHBOWL))
    assert "aviary" in undo(first, READER, 1) and Lessons.of(first) == Lessons.of(second)


def answers(shipped, site, *texts, start=(60, 0)):
    """Where each text leads, or None if it is refused."""
    plans = plan_all(make_navigator("route", shipped), site, [Request(text, *start, math.pi) for text in texts])
    return [plan.path[-1] if plan.status == "ok" else None for plan in plans]


def test_one_lesson_names_a_place_and_lifts_no_other_refusal(shipped):
    site = office(sofa=[(8, 1)])
    for text, goal in {"Go to lab A.": FISHBOWL, "Quickly go to lab 2": (12, 10), "Fire exit": (48, 8)}.items():
        teach(site, READER, text, way(site, (0, 0), goal))
    texts = "Take me to lab A, please", "Go to lab two", "Go to lab 2, then go to lab A"
    assert answers(shipped, site, *texts) == [FISHBOWL, (12, 10), FISHBOWL]
    texts = "Go to lab C.", "Go to the sofa in 2 minutes", "Quickly, go away", "Fire exit!"
    assert answers(shipped, site, *texts, start=(0, 0)) == [None] * 4


def test_a_word_inside_directions_is_learned_from_one_lesson(shipped):
    site = office(sofa=[(8, 1)])
    teach(site, READER, "Walk past the sofa and wait at the fishbowl.", way(site, (0, 0), FISHBOWL))
    [end] = answers(shipped, site, "Walk down the hall until you reach the fishbowl.")
    assert math.dist(end, FISHBOWL) <= 4


def test_a_lesson_gives_way_to_a_shut_door_and_to_a_place_that_is_moved(shipped):
    site, text = office(), "Go to the fishbowl."
    teach(site, READER, text, way(site, (0, 0), FISHBOWL))
    site.remove_edge(name(36, -2), name(36, -4))
    assert answers(shipped, site, text, start=(0, 0)) == [None]
    name_place(site, "fishbowl", 12, 10)
    assert answers(shipped, site, text, start=(0, 0)) == [(12, 10)]


def test_a_taught_detour_is_kept():
    site, text = office(sofa=[(30, 1)]), "Go down the hall, round the loop, and on to the sofa."
    join(site, [(x, 12) for x in range(12, 25, 2)])
    assert (18, 12) not in planned(site, text)
    teach(site, READER, text, way(site, (0, 0), (18, 12)) + way(site, (18, 12), (30, 0)), 0.0)
    assert (18, 12) in planned(site, text.upper())


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ("stop", [(0, 0), (8, 0)], "halt"),
        ("Go to the fishbowl and come back", [(0, 0), (8, 0)], "come back"),
        ("Go back", [(0, 0), (8, 0)], "come back"),
        ("Turn left", [(0, 0), (8, 0)], "exact turn"),
        ("Do not go to the fishbowl", [(0, 0), (8, 0)], "where not to go"),
        ("Go to the fishbowl in 5 minutes", [(0, 0), (8, 0)], "no clock"),
        ("Go to the fishbowl", [(0, 0)], "2 to"),
        ("Go to the fishbowl", [(0, 0), (0.2, 0)], "nothing to learn"),
        ("Go to the fishbowl", [(0, 0), (math.nan, 0)], "finite"),
        ("Go to the fishbowl", [(0, 0), (6, 40)], "from every viewpoint"),
        ("Walk past the fishbowl", [(0, 0), (60, 0)] * 4, "too long or roundabout"),
    ],
)
def test_a_lesson_that_cannot_be_learned_changes_nothing(text, path, cause):
    site = office()
    with pytest.raises(ApsError, match=cause):
        teach(site, READER, text, path)
    assert not site.notes


def test_the_command_keeps_lessons_with_the_site(tmp_path, capsys):
    write_site(site := office(), tmp_path / "site")
    (tmp_path / "way.json").write_text(json.dumps({"path": way(site, (0, 0), FISHBOWL)}), "utf-16")
    options = {"site": tmp_path / "site"}
    assert "fishbowl" in succeeds("teach", "Go to the fishbowl", path=tmp_path / "way.json", **options).stdout
    run_here("teach", "Go to the aviary", path="[[0, 0], [12, 8]]", **options)
    assert math.dist(planned(read_site(tmp_path / "site")[0], "Go to the fishbowl")[-1], FISHBOWL) <= 3
    run_here("teach", "--undo", "1", **options)
    run_here("teach", "--list", **options)
    assert capsys.readouterr().out.endswith("is undone\n  1  (0.0, 0.0) to (12.0, 8.0)  'Go to the aviary'\n")
    assert "no lesson 2" in refusal("teach", "--undo", "2", **options)
