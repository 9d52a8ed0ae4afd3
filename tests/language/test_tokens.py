import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.language.glove import read_glove
from aps_nav.language.tokens import tokenize
from aps_nav.language.vocabulary import Vocabulary


@pytest.mark.parametrize(
    "typed",
    [
        "WALK past the café,  then stop!",
        "\ufeffWalk\u00a0past the cafe , then\r\nstop...",
        "“Walk past the ca\u00adfe, then stop”",
        "Ｗａｌｋ past the cafe,then stop 🙂",
    ],
)
def test_text_as_people_type_it_gives_the_same_tokens(typed):
    assert tokenize(typed) == ["walk", "past", "the", "cafe", ",", "then", "stop"]


@given(st.text())
def test_tokens_are_stable(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


def test_mirroring_swaps_left_and_right_only():
    vocabulary = Vocabulary.of_texts(["turn left then right"], min_count=1)
    [row] = vocabulary.mirror()[vocabulary.encode(["turn left then right twice"])]
    assert vocabulary.decode(row) == "turn right then left <unk>"


def test_glove_as_windows_saves_it(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes(b"\xef\xbb\xbfsofa 1 2.5\r\n. . . 0 0\r\n\r\nbed -1 0 \r\n")
    vectors = read_glove(path, {"sofa", "bed"})
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"sofa": [1, 2.5], "bed": [-1, 0]}


@pytest.mark.parametrize("content", ["sofa 1 2\nbed 1", "sofa 1 x", "sofa 1 nan", "", "lamp 1 2"])
def test_a_broken_glove_file_is_named(tmp_path, content):
    (tmp_path / "glove.txt").write_text(content)
    with pytest.raises(ApsError, match=r"glove\.txt is malformed"):
        read_glove(tmp_path / "glove.txt", {"sofa", "bed"})
