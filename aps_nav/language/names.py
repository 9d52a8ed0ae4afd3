"""The names that people give to places, and when two spellings are one name."""

import unicodedata
from collections.abc import Sequence

from aps_nav.errors import ApsError
from aps_nav.language.lexicon import HEADINGS, SMALL_WORDS
from aps_nav.language.numbers import Word, with_digits
from aps_nav.language.stops import is_stop
from aps_nav.language.tokens import PUNCTUATION, tokenize

MAX_NAME_CHARACTERS = 60

_BEFORE_A_NUMBER = ("number", "no", "nr")
_WITHIN_A_NUMBER = (".", "point", "over")
_UNPRINTABLE = ("Cc", "Cs")


def name_words(tokens: Sequence[str]) -> list[Word]:
    """Tokens as names are compared: "number three" and "03" are both 3, and "2.14" is 2 and 14.

    Within a label, zeros count: "1.05" is not "1.5", and "B05" is not "B5".
    """
    words = _with_spoken_zeros(with_digits(tokens))
    is_number = [*(word.text.isdecimal() for word in words), False]
    kept: list[Word] = []
    is_in_label = False
    for index, word in enumerate(words):
        is_glue = word.text in _BEFORE_A_NUMBER or (word.text in _WITHIN_A_NUMBER and is_number[index - 1])
        if is_number[index] and not is_in_label:
            kept.append(word._replace(text=word.text.lstrip("0") or "0"))
        elif not (is_glue and is_number[index + 1]):
            kept.append(word)
        if not is_glue and word.text not in PUNCTUATION:
            is_in_label = is_number[index] or len(word.text) == 1
    return kept


def _with_spoken_zeros(words: Sequence[Word]) -> list[Word]:
    """The words, with the "oh five" of "one point oh five" as the one number 05."""
    merged: list[Word] = []
    for word in words:
        if word.text.isdecimal() and [each.text for each in merged[-2:]] in (["point", "oh"], ["point", "0"]):
            merged[-1] = Word(f"0{word.text}", merged[-1].first, word.last)
        else:
            merged.append(word)
    return merged


def joined(key: str, word: str) -> str:
    """A key with one more word. Only numbers stay apart, so that "mail room" is "mailroom"."""
    return f"{key} {word}" if key[-1:].isdecimal() and word.isdecimal() else key + word


def name_key(name: str, punctuated: bool = False) -> str:
    """What all spellings of a name share. It is empty for a name that would match every other sentence."""
    words = [word.text for word in name_words([t for t in tokenize(name) if punctuated or t not in PUNCTUATION])]
    if (SMALL_WORDS | HEADINGS).issuperset(words):
        return ""
    key = ""
    for word in words[words[0] == "the" :]:
        key = joined(key, word)
    return key


def check_name(name: str) -> str:
    """A name with its spaces tidied. One that an instruction could not use is refused."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME_CHARACTERS:
        raise ApsError(f"the name has {len(name)} characters; the limit is {MAX_NAME_CHARACTERS}")
    if any(unicodedata.category(character) in _UNPRINTABLE for character in name):
        raise ApsError("a name cannot hold control characters, or bytes that are no text")
    if not tokenize(name):
        raise ApsError("a name needs a letter or a digit")
    if (is_stop(name) and is_stop(f"go to {name}")) or not name_key(name):
        raise ApsError(f"{name!r} cannot be a name, since directions are made of such words")
    return name
