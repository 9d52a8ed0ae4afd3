"""Learning from use: results that a person marks right, or corrects."""

import json
import math
from itertools import product

import pytest

from aps_nav.directions.lessons import MAX_CONFIRMATIONS, Lesson, Lessons, keep_check
from aps_nav.directions.reader import load_reader
from aps_nav.errors import ApsError
from aps_nav.mapping.naming import forget_place
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.mapping.storage import read_site, write_site
from aps_nav.planning.chart import Chart
from aps_nav.planning.experience import Experience
from aps_nav.planning.outcomes import LOG_NAME, Outcome, last_of, read_outcomes
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.training.confirming import confirm
from aps_nav.training.cross_validation import CrossValidator
from aps_nav.training.teaching import keep, teach, undo
from support.commands import run_here
from support.office import join, office, planned

READER = load_reader()
ENDS = {"piano": (12.0, 6.0), "fireplace": (12.0, -6.0)}
TEXT = "Walk down the hall, turn at the corner and wait by the {}."


def crossing(spacing=2):
    """A hall with a wing to each side, in which the camera has seen nothing."""
    site = Site()
    join(site, [(x, 0) for x in range(0, 13, spacing)], [(12, y) for y in range(-6, 7, spacing)])
    join(site, [(-3, 0), (0, 0)])  # so that the first viewpoint by name is not at the origin
    for viewpoint in list(site.positions):
        site.add_observation(viewpoint, Observation())
    return site


def used(site, ends=ENDS):
    """Twelve corrections."""
    for x, wording, thing in product(
        (2, 6, 10), (TEXT, "Go along the hall, then turn, and stop next to the {}."), ends
    ):
        confirm(site, READER, Outcome(wording.format(thing), [(x, 0)], 0.01 * x), ends[thing])
    return site


def end_of(navigator, site, text, start=(0, 0), yaw=0.0):
    [answer] = plan_all(navigator, site, [Request(text, *start, yaw)])
    return answer.path[-1] if answer.path else None


def misses(navigator, site):
    """Metres, for new sentences from a new start. With under 6 the robot has taken the right wing."""
    text = "Head down the hallway, make a turn and stop once you reach the {}."
    return [math.dist(end_of(navigator, site, text.format(thing), (8, 0)), end) for thing, end in ENDS.items()]


@pytest.fixture(scope="module")
def navigator(shipped):
    return make_navigator("route", shipped)


def test_confirmations_count_once_checked_and_are_undone(shipped, navigator):
    untaught = misses(navigator, site := crossing())
    assert max(untaught) >= 6 and misses(navigator, used(site)) == untaught
    keep_check(site, check := CrossValidator(shipped, site).run())
    assert check.strength == 1 and check.after > check.before and max(misses(navigator, site)) < 6
    assert not Lessons.of(site).is_check_due(shipped.digest) and Lessons.of(site).is_check_due("other weights")
    for _ in Lessons.of(site).shown:
        undo(site, READER)
    assert misses(navigator, site) == untaught and Lessons.of(site) == Lessons()


def test_confirmations_outlast_the_viewpoints(shipped):
    chart = Chart(relaid := crossing(spacing=3), shipped.config.senses)
    experience = Experience(Lessons.of(used(crossing())).confirmations(), relaid, chart)
    wings = [[chart.nodes[name] for name in relaid.route("6,0", [end])] for end in ("12,6", "12,-6")]
    piano, fireplace = (experience.scores(f"Make a turn, and halt at the {thing}", wings) for thing in ENDS)
    assert piano[0] > piano[1] + 1 and fireplace[1] > fireplace[0] + 1


def test_confirmations_that_would_spoil_right_results_are_not_kept(shipped, navigator):
    untaught, rights = misses(navigator, site := crossing()), []
    for x, thing in product((2, 4, 6, 8, 10), ENDS):
        [answer] = plan_all(navigator, site, [Request(TEXT.format(thing), x, 0, 0.0)])
        rights.append(Lesson(TEXT.format(thing), answer.path, 0.0, verdict="right", is_directions=True))
    # Many orders have had these words for the other wing, and other words for the usual one.
    y = math.copysign(6, sum(one.path[-1][1] for one in rights))
    way = [(8, 0), (10, 0), (12, 0), (12, y / 3), (12, y * 2 / 3), (12, y)]
    others = [Lesson(one.text, [(a, -b) for a, b in way], verdict="right") for one in rights]
    keep(site, [], Lessons(rights + 20 * others + 50 * [Lesson("Sofa, bed, sink, oven, desk", way, verdict="right")]))
    keep_check(site, check := CrossValidator(shipped, site).run())
    assert check.after < check.before and not check.strength and "not kept" in str(check)
    assert misses(navigator, site) == untaught


def test_a_check_of_confirmations_that_have_since_changed_is_dropped(shipped):
    check = CrossValidator(shipped, site := used(crossing())).run()
    undo(site, READER, 1)
    keep_check(site, check)
    assert not Lessons.of(site).check.strength and Lessons.of(site).is_check_due(shipped.digest)


def test_a_correction_holds_at_once_from_its_pose_and_the_last_one_wins(navigator):
    site, text = crossing(), TEXT.format("piano")
    turned = end_of(navigator, site, text, (6, 0), math.pi)
    for end in (12.0, -4.0), (2.0, 0.0):
        confirm(site, READER, Outcome(text, [(6, 0)], 0.0, "NO_ROUTE"), end)
        assert end_of(navigator, site, f"Please {text}", (6, 0)) == end
    assert end_of(navigator, site, text, (6, 0), math.pi) == turned and len(Lessons.of(site).confirmations()) == 1
    assert "lesson 2 says so already" in confirm(site, READER, Outcome(text, [(6, 0)], 0.0), (2.0, 0.0))
    undo(site, READER)
    assert end_of(navigator, site, text, (6, 0)) == (12, -4)


def test_a_corrected_order_still_avoids_and_a_new_name_becomes_a_place(navigator):
    site = office(printer=[(12, 10), (36, 10)], plant=[(24, 0)])
    join(site, [(x, -12) for x in range(12, 37, 2)])
    text = "Go to the printer, avoiding the plant."
    confirm(site, READER, Outcome(text, [(0, 0)], 0.0), (36.0, 10.0))
    [answer] = plan_all(navigator, site, [Request(text, 0, 0, 2.0)])
    assert answer.status == "ok" and answer.path[-1] == (36, 10) and (24, 0) not in answer.path

    assert "named place" in confirm(site, READER, Outcome("Go to the fishbowl", [(0, 0)], 0.0, "NO_ROUTE"), "plant")
    assert end_of(navigator, site, "Find the fishbowl", (60, 0)) == (24, 0)
    forget_place(site, "fishbowl")
    assert next(plan_all(navigator, site, [Request("Go to the fishbowl", 0, 0)])).status == "refused"


def test_demonstrations_and_confirmations_share_one_list_and_one_undo():
    site, alone, text = office(), office(), "Walk past the fishbowl and wait at the aviary."
    confirm(site, READER, Outcome(TEXT.format("piano"), [(0, 0), (8, 0)], 0.0))
    for each in site, alone:
        teach(each, READER, text, [(0, 0), (36, -10)])
    assert [one.verdict for one in Lessons.of(site).shown] == ["right", ""] and Lessons.of(site).usable == [1]
    assert planned(site, text) == planned(alone, text)
    assert "piano" in undo(site, READER, 1) and Lessons.of(site) == Lessons.of(alone)


@pytest.mark.parametrize(
    ("outcome", "end", "cause"),
    [
        (Outcome("Go to the lab", [(0, 0), (8, 0)], 0.0, "BLOCKED"), None, "ended as BLOCKED"),
        (Outcome("Go to the lab", [(0, 0)]), None, "nothing to learn"),
        (Outcome("Go to the lab", [(0, 0)]), (0.1, 0.0), "nothing to learn"),
        (Outcome("Go to the lab", [(0, 0)]), (6.0, 40.0), "the end .* from every viewpoint"),
        (Outcome("Go to the lab", [(0, 0)]), (math.nan, 0.0), "finite"),
        (Outcome("Go to the lab", [(0, 0)], math.inf), (8.0, 0.0), "finite"),
        (Outcome("Go to the lab", [(0, 0)]), "xyzzy", "no place is named"),
        (Outcome("Go to the lab", [(0, 0)]), "printer", "2 places"),
        (Outcome("Turn left", [(0, 0)]), (8.0, 0.0), "exact turn"),
        (Outcome("stop", [(0, 0)]), (8.0, 0.0), "halt"),
        (Outcome("The second one", [(0, 0)]), (8.0, 0.0), "answers a question"),
        (Outcome("", [(0, 0)]), (8.0, 0.0), "empty"),
    ],
)
def test_a_verdict_that_cannot_be_learned_changes_nothing(outcome, end, cause):
    site = office(printer=[(12, 10), (36, 10)])
    with pytest.raises(ApsError, match=cause):
        confirm(site, READER, outcome, end)
    assert not site.notes


def test_a_full_site_takes_no_more_confirmations_but_still_a_demonstration():
    site = office()
    keep(site, [], Lessons([Lesson("Go on", [(0, 0), (2, 0)], verdict="right")] * MAX_CONFIRMATIONS))
    with pytest.raises(ApsError, match="2000 confirmed results, which is the limit"):
        confirm(site, READER, Outcome("Go to the lab", [(0, 0), (8, 0)]))
    assert "lesson 2001" in teach(site, READER, "Go to the aviary", [(0, 0), (12, 8)])


def write_log(folder):
    lines = [
        {"instruction": "Go to the lab.", "result": "NONE", "path": [[0, 0], [2, 0]]},  # as earlier releases wrote it
        {"instruction": TEXT.format("harp"), "result": "NONE", "path": [[0, 0], [2, 0], [4, 0]], "start": [0.1, 0, 0]},
        {"instruction": "Well done", "result": "INVALID", "path": [], "start": [4, 0, 0]},
        {"instruction": "stop", "result": "NONE", "path": [], "start": None},
    ]
    (folder / LOG_NAME).write_text("".join(f"{json.dumps(line)}\n" for line in lines) + '{"instruction": "Go')


def test_the_last_result_is_the_last_that_was_taken_for_an_instruction(tmp_path):
    with pytest.raises(ApsError, match="no log"):
        read_outcomes(tmp_path)
    write_log(tmp_path)
    outcomes = read_outcomes(tmp_path)
    assert last_of(outcomes) == Outcome(TEXT.format("harp"), [(0.1, 0), (2, 0), (4, 0)], 0.0)
    assert last_of(outcomes, "go to the LAB").path == [(0, 0), (2, 0)]
    with pytest.raises(ApsError, match="no recent instruction"):
        last_of(outcomes, "stop")


def test_the_command_marks_checks_lists_and_undoes_on_a_saved_site(tmp_path, capsys):
    def said(*words):
        run_here("teach", *words, site=tmp_path)
        return capsys.readouterr().out

    site = used(crossing())
    site.tags = [Tag("dock", ((2.0, 0.0),))]
    write_site(site, tmp_path)
    write_log(tmp_path)
    assert said("--right", "--later").startswith("lesson 13 is stored")
    assert said("--list").endswith("[right, unchecked]\na check is due\n")
    assert said("--should-end", "12,-2").endswith(": kept\n")
    *_, overruled, corrected, verdict = said("--list").splitlines()
    assert overruled.endswith("[right, overruled]") and corrected.endswith("[corrected, kept]")
    assert "(0.1, 0.0) to (12.0, -2.0)" in corrected and verdict.startswith("last check: of 13 confirmed directions")
    assert "(2.0, 0.0)" in said("Go home", "--path", "[[8, 0]]", "--should-end", "dock", "--later")
    assert "'Go home' is undone" in said("--undo", "--later") and len(Lessons.of(read_site(tmp_path)[0]).shown) == 14
    assert said("--check").startswith("of 13")
    for words, cause in {("--should-end", "here"): "no robot", ("--right", "--undo"): "give one of"}.items():
        with pytest.raises(ApsError, match=cause):
            said(*words)
