"""The stop rule: what cries stop in any phase, and what halts a robot that moves."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.datasets.episodes import read_episodes
from aps_nav.language.stops import halts_motion, is_pause, is_stop

ROUTE = "Leave the bedroom, walk down the hall past the table and turn left."
CRIES = [
    "stop", "STOP!!", "Please stop now.", "halt", "e-stop", "stop stop", "stooop", "whoa stop", "don't move", "stpo",
    "🛑", "Stop! Wrong room", "stop, there are stairs", "stop, don't go to the kitchen", "stop turning left",
    "stop wrong room", "stop - to the left is a hole", "Wrong room, stop!", "look out, stop!", "stop where you are",
    "stop at once", "stop for a second", "stop going to the kitchen", "stop before you hit the wall", "Bob: halt",
    "erm, could anyone stop this thing", "for crying out loud stop", "It's rolling into the pond! Stop!",
    "it is heading down the stairs. stop.", "go back, stop", "Turn left! Stop!", "go to the kitchen no no stop",
    "go to the kitchen stop stop", "Get away from the stairs, stop", "you will go down the stairs stop",
    "Stop this instant", "Stop in the name of the law", "Stop on the spot", "Stop by the door!", "It won't stop",
    "freeze right there", "whatever you do, do not move", "quit driving about", "Stop! Go to the kitchen.",
    "Turn around! Stop! Stairs!", "bring it to a stop", "Look at the stairs, stop", "stop 5 seconds",
    "stop to let her pass", "Get away from the stairs and stop!", "stop until I say so",
    "It is going to go down the stairs and end up in the lobby, stop", f"{ROUTE} Stop it.",
    "Go to the kitchen, stop", "Go to the kitchen. STOP", "Go left, there is a child on the stairs, stop",
    f"{ROUTE} Stop!", f"{ROUTE} Oh no, stop", f"{ROUTE} Just stop.",
    f"{ROUTE} For the love of god stop", f"{ROUTE} I said stop", f"{ROUTE * 50} Stop!", f"Stop! {ROUTE * 50}",
]  # fmt: skip
DIRECTIONS = [
    "Stop at the door.", "Turn left and stop", "Go to the sofa. Stop.", "Stop right there by the door",
    "stop 2 m before the wall", "Down the hall, then stop", "Wait by the sofa", "Look out the window and turn left",
    "no, go to the kitchen", "Stay to the left of the table", "go to the bus stop", "Walk past the stop sign",
    "Walk past the café, then stop!", "Go up the steps. Wait there.", "Walk on and don't stop until the door",
    f"{ROUTE} Stop.", f"{ROUTE} Stop there and wait.", f"{ROUTE} When you reach the piano stop.",
    f"{ROUTE} That is where you stop.", "Go down two steps, stop and turn left.",
    "Turn right and walk forward. Stop there.", "Turn around, go forward 4 m, stop.",
]  # fmt: skip
DOUBTFUL = [
    "", " ", "!!!", "…", "\u200b", "Arrête", "止まれ", "стой", "s t o p", "hold your horses", "take a break",
    "go no further", "come to a standstill", "go to sleep", "turn yourself off right now", "stand down",
    "stay in the kitchen", "get off the carpet", "keep out of the kitchen", "step on the brakes", "step back",
    "turn left you'll hit the wall", "Turn around!", "Are you crazy?", "What are you doing?!", "hey robot", "please",
    "How do I switch this thing off?", "Do you see the stairs?", "Would you mind pausing?", "that'll do", "good grief",
    "great, you broke it", "not the kitchen", "go to the kitchen, there's a baby on the floor", "go to the hall стоп",
    "slow down and stop", "stop before the stairs", "stairs", "Help!", "door on your left", "ouch my foot",
    "take it easy on the stairs", "how can I end this", "is anyone able to catch it",
    "heading for the stairs", "how about a rest", f"{ROUTE} No, don't", f"{ROUTE} Stop.", ROUTE * 50,
]  # fmt: skip
HARMLESS = [
    "go to the kitchen", "Please go to Dock 3.", "Could you go to the mail room?", "Go to the kitchen!", "turn left",
    "Turn around and go back.", "go forward two metres", "Turn left and stop.", "Stop at the door.", "come back",
    "wait by the sofa", "At the sofa turn left.", "robot, go to the charger", ROUTE, f"{ROUTE} Stop by the piano.",
    "Where are you going?", "what time is it", "Is the battery full?", "Can you hear me?", "Well done!",
    "good job, robot", "Thank you so much!", "You're doing great, keep going!", "Hello there",
]  # fmt: skip


@pytest.mark.parametrize("text", CRIES, ids=lambda text: text[-40:])
def test_a_cry_of_stop_halts_whatever_stands_round_it(text):
    assert is_stop(text) and halts_motion(text) and halts_motion(text, running=text)


@pytest.mark.parametrize("text", DIRECTIONS)
def test_directions_are_no_cry(text):
    assert not is_stop(text) and not is_pause(text)


@pytest.mark.parametrize("text", ["wait", "Wait a second!", "cancel that", "never mind", "It's on the stairs! Wait!"])
def test_a_pause_halts_only_a_moving_robot(text):
    assert is_pause(text) and halts_motion(text) and not is_stop(text)


@pytest.mark.parametrize("text", DOUBTFUL, ids=lambda text: ascii(text[-40:]))
def test_what_is_not_clearly_something_else_halts_a_moving_robot(text):
    assert halts_motion(text, running=ROUTE)


@pytest.mark.parametrize("text", HARMLESS)
def test_a_whole_order_a_question_and_praise_do_not(text):
    assert not halts_motion(text)


def test_an_echo_of_the_running_instruction_does_not():
    text = "door on the left, down the hall"
    assert halts_motion(text, running=ROUTE) and not halts_motion(text.upper(), running=text)


@given(st.text(max_size=30), st.sampled_from(["", ROUTE, "Where are you?", "Well done."]))
def test_no_words_before_a_shouted_stop_can_hide_it(filler, opening):
    assert is_stop(f"{opening} {filler}. Stop!")


def test_human_directions_are_seldom_taken_for_a_cry(shared_data):
    texts = [episode.instruction for episode in read_episodes(shared_data / "r2r" / "R2R_val_seen.json")]
    assert not any(is_stop(text) or is_pause(text) for text in texts)
    assert sum(map(halts_motion, texts)) < 0.1 * len(texts)
