"""An instruction as people really type it gives the route of the clean one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.language.spelling import respell
from aps_nav.language.stops import is_stop
from aps_nav.mapping.site import Tag
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from support.office import office

START = (12.0, 0.0, 0.0)
THINGS = {"couch": [(16, 1)], "kitchen": [(24, 8)], "printer": [(20, -1)], "elevator": [(28, 1)], "door": [(24, 6)]}
TEXTS = (
    "Turn right and go forward 2 metres.",
    "Go to the kitchen.",
    "Walk straight past the couch, turn left, and stop at the kitchen's door.",
    'Go straight through the hallway. You\'ll see the "printer" on your right. Wait at the elevator.',
)
SLIPS = {"right": "rigth", "forward": "foward", "kitchen.": "kitchin.", "straight": "strait", "the ": "teh "}


def misspelled(text):
    for word, slip in SLIPS.items():
        text = text.replace(word, slip)
    return text


FORMS = {
    "capitals": str.upper,
    "no capitals": str.lower,
    "no full stop": lambda text: text.removesuffix("."),
    "curly quotes": lambda text: text.replace("'", "’").replace(' "', " “").replace('"', "”"),
    "quoted": lambda text: f"“{text}”",
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
    "a byte-order mark": lambda text: f"\ufeff{text}",
    "a line end": lambda text: f"{text}\r\n",
    "a line a sentence": lambda text: text.replace(". ", ".\r\n"),
    "wrapped": lambda text: text.replace("the ", "the\n").replace("go ", "go\r\n"),
    "spaces and tabs": lambda text: f"  {text.replace(' ', '  ')}\t",
    "misspelled": misspelled,
    "misspelled in capitals": lambda text: misspelled(text).upper(),
}


@pytest.fixture(scope="module", params=["route", "greedy", "learch"])
def answer(request, shipped):
    navigator, site = make_navigator(request.param, shipped), office(**THINGS)

    def answer(text):
        [plan] = plan_all(navigator, site, [Request(text, *START)])
        return plan.status, plan.path, plan.confidence

    answer.site = site
    return answer


@pytest.mark.parametrize("text", TEXTS)
def test_each_form_gives_the_same_plan(answer, text):
    clean = answer(text)
    assert len(clean[1]) > 1
    assert [name for name, form in FORMS.items() if answer(form(text)) != clean] == []


@pytest.mark.parametrize(
    "text",
    ["Geh in die Küche.", "Va dans la cuisine.", "Gira a la derecha y ve a la cocina.", "去厨房", "Иди на кухню"],
)
def test_another_language_is_refused(answer, text):
    assert answer(text)[0] == "refused"


def test_a_name_that_looks_like_a_slip_is_kept(answer):
    answer.site.tags = [*answer.site.tags, Tag("Kitchin", (START[:2],))]
    try:
        assert answer("Go to Kitchin")[1][-1] == pytest.approx(START[:2])
    finally:
        answer.site.tags = answer.site.tags[:-1]


def test_words_of_english_and_doubtful_slips_are_left_alone():
    text = "Stoop by the platter, lift the form, see the stars and Mr O'Kitchin at the tabel2, and sta"
    assert respell(text) == text


@given(st.text(max_size=60))
def test_mending_twice_changes_nothing_more(text):
    assert respell(respell(text)) == respell(text)


@pytest.mark.parametrize(
    "text", ["hatl", "hallt", "halr", "tsop, wrong hallway", "dont mvoe", "stnad still", "STPP!", "plese stop"]
)
def test_a_mistyped_stop_is_a_stop_and_leads_nowhere(answer, text):
    assert is_stop(text) and answer(text)[:2] == ("refused", [])
