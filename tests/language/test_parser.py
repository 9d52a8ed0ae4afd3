import contextlib
import math
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.datasets.episodes import read_episodes
from aps_nav.errors import InstructionError
from aps_nav.language.assembly import assemble
from aps_nav.language.labels import RoleSpan, tidied
from aps_nav.language.numbers import with_digits
from aps_nav.language.parser import load_parser
from aps_nav.language.task import (
    MOST_METRES,
    Approach,
    Face,
    Follow,
    Go,
    Leave,
    Move,
    Reference,
    Relation,
    Return,
    Turn,
    Wait,
)
from aps_nav.planning.objections import LEAST_UNDERSTANDING


def go(phrase, *relations, **constraints):
    return Go(Reference(phrase, relations), **{name: tuple(map(Reference, own)) for name, own in constraints.items()})


def related(preposition, *phrases):
    return Relation(preposition, tuple(map(Reference, phrases)))


LEFT, RIGHT, ABOUT = Turn(math.pi / 2), Turn(-math.pi / 2), Turn(math.pi)
NAMES = re.compile("dock (3|three)|research and development|left wing|room 2.14", re.IGNORECASE)
COMMANDS = {
    "turn around": [ABOUT],
    "make a U-turn": [ABOUT],
    "turn 180°": [ABOUT],
    "turn to your left": [LEFT],
    "turn left twice": [ABOUT],
    "go near the sofa": [go("sofa")],
    "rotate clockwise": [RIGHT],
    "turn right by forty-five degrees": [Turn(-math.pi / 4)],
    "turn 270 degrees to the left": [Turn(1.5 * math.pi)],
    "go forward two metres": [Move(2)],
    "move 1.05m ahead": [Move(1.05)],
    "forward .5 m": [Move(0.5)],
    "drive 1,5 meters": [Move(1.5)],
    "go straight for about two and a half metres": [Move(2.5)],
    "go forward a metre and a half": [Move(1.5)],
    "go forward 1½ m": [Move(1.5)],
    "go forward 3/4 m": [Move(0.75)],
    "go forward half a meter": [Move(0.5)],
    "advance one point two five metres": [Move(1.25)],
    "go forward a hundred and fifty cm": [Move(1.5)],
    "go forward 1,500 mm": [Move(1.5)],
    "walk ten feet": [Move(3.048)],
    "take two steps forward": [Move(1.4)],
    "back up a bit": [ABOUT, Move(0.5)],
    "go back 2 m": [ABOUT, Move(2)],
    "move one metre to the right": [RIGHT, Move(1)],
    "go forward just 1 m": [Move(1)],
    "go forward only around 1 m": [Move(1)],
    "go slowly forward 2 m": [Move(2)],
    "go 1 m further": [Move(1)],
    "go forward one more metre": [Move(1)],
    "go forward 2 meters and back": [Move(2), Return()],
    "goto kitchen and back again": [go("kitchen"), Return()],
    "take a left": [LEFT],
    "hang a sharp right": [RIGHT],
    "make a left turn": [LEFT],
    "take a slight left": [Turn(math.radians(30))],
    "turn half left": [Turn(math.pi / 4)],
    "turn left 2 degrees": [Turn(math.radians(2))],
    "come back": [Return()],
    "go back to where you started": [Return()],
    "go back to the kitchen": [go("kitchen")],
    "find the nearest red sofa": [Go(Reference("red sofa", selector="nearest"))],
    "take me to the spaceship": [go("spaceship")],
    "go to dock three": [go("dock three")],
    "go to the left wing": [go("left wing")],
    "go to Research and Development": [go("Research and Development")],
    "go to room 2.14": [go("room 2.14")],
    "go 2 m to the door": [Approach(Reference("door"), 2, arrives=True)],
    "walk three metres towards the sofa": [Approach(Reference("sofa"), 3)],
    "drive forward 1.5 m to dock three": [Approach(Reference("dock three"), 1.5, arrives=True, side=0)],
    "take two steps back toward the left wing": [Approach(Reference("left wing"), 1.4, side=math.pi)],
    "head towards the red sofa for a metre and a half": [Approach(Reference("red sofa"), 1.5)],
    "approach the table by 50 cm": [Approach(Reference("table"), 0.5)],
    "move a bit closer to the table": [Approach(Reference("table"), 0.5)],
}
ALONE = {"Kitchen.": "Kitchen", "the living room, please": "living room", "Dock 3": "Dock 3", "enter the den": "den"}
ERRANDS = {
    "could you pop over to the pantry?": [go("pantry")],
    "um okay robot go to the uh cellar": [go("cellar")],
    "take this from the lab to the gym": [go("lab"), go("gym")],
    "go to the stool next to the radiator": [go("stool", related("near", "radiator"))],
    "go to the bin closest to the lift": [go("bin", related("closest", "lift"))],
    "go to the room between the gym and the spa": [go("room", related("between", "gym", "spa"))],
    "go to the second door on the left": [Go(Reference("door", selector="left", ordinal=2))],
    "go to the gym by way of the spa, but not through the lobby": [go("gym", via=["spa"], avoid=["lobby"])],
    "go to the gym and stick to the corridors": [go("gym", within=["corridors"])],
    "before you go to the gym, stop by the spa": [go("spa"), go("gym")],
    "go to the gym, wait two minutes and come back": [go("gym"), Wait(120), Return()],
    "go to the gym, sorry, I mean the spa": [go("spa")],
    "move away from the oven": [Leave(Reference("oven"))],
    "face the window": [Face(Reference("window"))],
}
NO_ORDERS = {
    "remark": ["I left my keys in the garage", "I walk to the office every day",
               "Nina said to go to the spa", "Tom, go to the gym"],
    "question": ["Where is the kitchen?", "Did you go left?", "Should I turn right?"],
    "prohibition": ["don't go to the kitchen", "Please do not turn left", "stay out of the lab", "Avoid the stairs"],
    "condition": ["in ten minutes go to the kitchen", "go to the gym if it rains", "go to the kitchen when I say so"],
    "chore": ["take a picture", "leave the door open", "run the dishwasher", "turn the TV off", "clean the bathroom"],
    "stop": ["go to the kitchen. never mind", "wait", "Stairs! Stop!"],
    "unclear": ["stairs!", "door", "Geh in die Küche und warte dort", "xqzv blorp"],
    "naming": ["this is the mail room"],
    "continue": ["carry on"],
}  # fmt: skip
ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
ONES += "sixteen seventeen eighteen nineteen".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()


def task_of(text):
    return load_parser()(text, [found.span() for found in NAMES.finditer(tidied(text))])


def parse(text):
    return list(task_of(text).steps)


def spelt(number):
    for scale, name in ((1000, "thousand"), (100, "hundred")):
        if number >= scale:
            return f"{spelt(number // scale)} {name}" + (f" and {spelt(number % scale)}" if number % scale else "")
    return ONES[number] if number < 20 else TENS[number // 10 - 2] + (f" {ONES[number % 10]}" if number % 10 else "")


@pytest.mark.parametrize("text", COMMANDS | ERRANDS)
def test_an_order_is_read(text):
    assert parse(text) == (COMMANDS | ERRANDS)[text] and task_of(text).confidence >= LEAST_UNDERSTANDING


@pytest.mark.parametrize(("text", "act"), [(text, act) for act in NO_ORDERS for text in NO_ORDERS[act]])
def test_what_is_no_order_has_its_act_and_no_steps(text, act):
    assert (task_of(text).act, parse(text)) == (act, [])


@pytest.mark.parametrize("text", ALONE)
def test_a_goal_may_be_terse(text):
    assert parse(text) == [go(ALONE[text])]


@pytest.mark.parametrize("opener", ["no,", "No, no,", "actually", "alright", "I want to", "Oh, sorry, could you"])
def test_an_opener_is_passed_over(opener):
    assert parse(f"{opener} take a left and go to the kitchen") == [LEFT, go("kitchen")]


def test_too_many_steps_are_refused():
    with pytest.raises(InstructionError, match="limit is 20"):
        assemble("order", "turn left " * 21, [RoleSpan("turn", 10 * at, 10 * at + 9) for at in range(21)])


def test_a_line_may_end_within_a_command():
    assert parse("go forward\n2 m") == [Move(2)]


def test_a_polite_sequence_is_its_parts_or_else_is_refused():
    chance, outcomes = random.Random(0), Counter()
    for _ in range(200):
        texts = chance.sample(sorted(COMMANDS), chance.randint(1, 5))
        glue = chance.choice([" and ", ", ", ". ", " then ", ", and then ", "; after that ", "\n", " & "])
        frame = chance.choice(
            ["{}", "Please {}.", "Hey robot, could you {}?", "{}, thanks!", "ok now {} and wait there"]
        )
        try:
            task = task_of(frame.format(glue.join(texts)))
        except InstructionError:
            task = None
        is_right = task and list(task.steps) == [step for text in texts for step in COMMANDS[text]]
        outcomes[
            "refused"
            if not task or not task.steps or task.confidence < LEAST_UNDERSTANDING
            else "right"
            if is_right
            else "wrong"
        ] += 1
    assert outcomes["right"] >= 190 and outcomes["wrong"] <= 2, outcomes


@given(st.sampled_from(sorted(COMMANDS)), st.sampled_from(["don't {}", "never {}", "why did you {}", "I always {}"]))
def test_a_command_that_is_denied_asked_about_or_told_of_is_none(text, frame):
    assert parse(frame.format(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "go to the end of the hall",
        "turn left at the sofa",
        "walk two steps into the kitchen",
        "Walk forward, turn left, go straight and stop.",
        "With the bed on your left walk out.",
        "Take the second door.",
    ],
)
def test_the_way_is_left_to_the_navigator(text):
    assert [(type(step), step.text) for step in parse(text)] == [(Follow, text.rstrip("."))]


def test_few_of_people_s_directions_are_taken_for_something_else(shared_data):
    texts = [one.instruction for one in read_episodes(shared_data / "r2r" / "R2R_val_seen.json")[::3]]
    tasks = list(map(task_of, texts))
    assert sum(not task.steps or task.confidence < LEAST_UNDERSTANDING for task in tasks) < 0.02 * len(texts)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(f"go forward {length}", "distance must be") for length in ("-2 m", "0 m", "3 km", "1/0 m", "99999 m")],
        ("go 3 km towards the door", "distance must be"),
        ("go forward 2", "with a unit"),
        ("go forward 2-3 metres", "more than one number"),
        ("go to the gym, wait 3 hours and come back", "up to an hour"),
        ("go forward two metrs", "no unit"),
        ("go forward for 5 seconds", "no unit"),
        ("back up", "how far"),
        ("turn left a few", "how far to turn"),
        ("turn 1/4 right", "how far to turn"),
        ("turn 90 degrees", "turn left or right"),
        ("turn left 720 degrees", "at most 360"),
        ("turn left -30 degrees", "more than 0"),
    ],
)
def test_a_command_that_cannot_be_obeyed_says_why(text, cause):
    with pytest.raises(InstructionError, match=cause):
        parse(text)


@given(st.integers(0, 999_999))
def test_a_number_in_words_is_its_digits(number):
    assert [word.text for word in with_digits(f"dock {spelt(number)} m".split())] == ["dock", str(number), "m"]


@given(st.integers(5, 10_000))
def test_centimetres_and_decimals_agree(cm):
    for length in (f"{cm} cm", f"{cm / 100:.2f} metres", f"{spelt(cm)} centimetres"):
        [order] = parse(f"go forward {length}")
        assert order.metres == pytest.approx(cm / 100)


@given(
    st.lists(st.sampled_from(sorted({*" ".join(COMMANDS).split(), "-", ",", "."})) | st.text(max_size=3), max_size=8)
)
def test_any_words_give_bounded_orders_or_a_refusal(words):
    with contextlib.suppress(InstructionError):
        for order in parse("go forward " + " ".join(words)):
            assert isinstance(order, Follow) or 0 < getattr(order, "metres", 1) <= MOST_METRES
            assert abs(getattr(order, "radians", 0)) <= math.tau
