"""Waiting for a person's word, and the texts that go on with an errand."""

import pytest

from aps_nav.errors import InstructionError
from aps_nav.language.parser import load_parser
from aps_nav.language.task import Go, Hold, Reference, Return, Wait
from aps_nav.planning.actions import Plan
from aps_nav.planning.errands import Errand, goes_on

parse = load_parser(None)


def on_the_way_to(phrase):
    return Errand(Plan(actions=[Hold()], steps=[Go(Reference(phrase))], step_numbers=[0]), [Hold()])


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Go to the lab, wait until I say so, then come back.", [Go, Hold, Return]),
        ("go to the kitchen and stay there till it's loaded, then go to the gym", [Go, Hold, Go]),
        ("Go to the lab, wait for 30 seconds, then come back.", [Go, Wait, Return]),
        ("Go to the lab and wait for me.", [Go]),
    ],
)
def test_a_wait_for_a_person_is_a_step_of_its_own(text, kinds):
    assert [type(step) for step in parse(text).steps] == kinds


@pytest.mark.parametrize(
    "text",
    [
        "Drive to the storage room and stand by. On my signal, go to the gym.",
        "Before going to the lab, stop at the fridge and wait for someone to put the samples on your tray.",
    ],
)
def test_a_wait_that_has_no_place_among_the_steps_is_not_dropped(text):
    with pytest.raises(InstructionError, match="should wait for someone"):
        parse(text)


@pytest.mark.parametrize(
    "text", ["continue", "OK, carry on.", "Go to the lab instead.", "Forget the gym and go to the lab."]
)
def test_what_goes_on_with_an_errand(text):
    assert goes_on(parse(text), text, on_the_way_to("gym"))


@pytest.mark.parametrize(
    "text", ["almost done", "Go on waiting.", "don't continue yet", "Continue?", "Go to the lab.", "No, go to the lab!"]
)
def test_what_does_not(text):
    assert not goes_on(parse(text), text, on_the_way_to("gym"))
