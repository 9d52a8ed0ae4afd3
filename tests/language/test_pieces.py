import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.language.kinds import names_only_a_goal
from aps_nav.language.pieces import LONG, pieces_of
from aps_nav.language.tokens import tokenize
from aps_nav.language.vocabulary import Vocabulary

WORDS = st.lists(st.sampled_from("walk past the sofa stop wait turn around back go then and . ,".split()), max_size=200)


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("Exit the room and turn left. Stop by the sofa.", ["exit the room and turn left . stop by the sofa"]),
        ("Turn around and go to the bed. Wait there.", ["turn around and go to the bed . wait there"]),
        ("Go in and stop by the bed. Then walk to the sink.", ["go in and stop by the bed", "walk to the sink"]),
        ("Walk past the sofa, then come back to the door!", ["walk past the sofa", "come back to the door"]),
    ],
)
def test_a_text_is_parted_where_its_route_may_bend_back(text, pieces):
    assert pieces_of(text) == pieces


@given(WORDS)
def test_pieces_are_short_and_lose_only_joining_words(words):
    def telling(tokens):
        return [token for token in tokens if token not in ("then", "and", ".", ",")]

    pieces = [tokenize(piece) for piece in pieces_of(" ".join(words))]
    assert telling(token for piece in pieces for token in piece) == telling(words)
    assert max(map(len, pieces)) <= LONG


def test_a_goal_is_told_from_directions():
    texts = ["Go to the office and turn on the lamp on the left", "Turn left at the lamp", "Walk in and wait"]
    vocabulary = Vocabulary.of_texts(texts, 1)
    assert names_only_a_goal(vocabulary.encode(texts), vocabulary).tolist() == [True, False, False]
