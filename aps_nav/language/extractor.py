"""The learned extractor of clauses: a linear-chain conditional random field over a text's tokens."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite

from aps_nav.errors import ApsError
from aps_nav.files import reading, replacing
from aps_nav.language import lexicon
from aps_nav.language.clauses import FULL_STOPS, Clause, Span, clauses_of, labels_of, tokens_of
from aps_nav.language.numbers import METRES
from aps_nav.language.tokens import check_instruction

SHIPPED = Path(__file__).parents[1] / "weights" / "directions"
FILE_NAME = "extractor.crfsuite"

_TRAINING = {"c1": 0.03, "c2": 0.3, "max_iterations": 150, "feature.possible_transitions": True}
_WINDOW = 2  # tokens on each side
_CLASSES = {
    "determiner": lexicon.DETERMINERS,
    "preposition": lexicon.PREPOSITIONS,
    "motion": lexicon.MOTIONS,
    "heading": lexicon.HEADINGS,
    "part": lexicon.RELATIONS,
    "quality": lexicon.QUALITIES,
    "thing": lexicon.SPACES,
    "unit": frozenset(METRES),
    "stop": FULL_STOPS,
    "small": lexicon.SMALL_WORDS,
}


class ClauseExtractor:
    """Reads the clauses of a text. Use it from one thread at a time."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self._tagger = pycrfsuite.Tagger()
        with reading(folder / FILE_NAME, "clause extractor"):
            self._tagger.open(str(folder / FILE_NAME))

    def __call__(self, text: str) -> list[Clause]:
        """The clauses, in order."""
        check_instruction(text)
        tokens = tokens_of(text)
        return clauses_of(text, tokens, self._tagger.tag(_features(tokens)))


def folder_in(weights: Path | None) -> Path:
    """The folder `directions` of some weights, if they have one; else the shipped one."""
    if weights and not weights.is_dir():
        raise ApsError(f"there is no folder of weights at {weights}")
    return weights / SHIPPED.name if weights and (weights / SHIPPED.name).is_dir() else SHIPPED


def train_extractor(examples: Iterable[tuple[str, Sequence[Clause]]], folder: Path) -> ClauseExtractor:
    """Learn from texts and their annotated clauses, and save the result."""
    trainer = pycrfsuite.Trainer(params=_TRAINING, algorithm="lbfgs", verbose=False)
    for text, clauses in examples:
        tokens = tokens_of(text)
        trainer.append(_features(tokens), labels_of(tokens, clauses))
    with replacing(folder / FILE_NAME) as scratch:
        trainer.train(str(scratch))
    return ClauseExtractor(folder)


def _features(tokens: Sequence[Span]) -> list[list[str]]:
    words = [*"." * _WINDOW, *("0" if token.text[0].isdecimal() else token.text for token in tokens), *"." * _WINDOW]
    words = [word.encode(errors="replace").decode().replace("\0", "?") for word in words]  # they pass through C
    kinds = [_class_of(word) for word in words]
    rows, verb, preposition = [], "", ""
    for at in range(_WINDOW, len(words) - _WINDOW):
        word, kind = words[at], kinds[at]
        row = ["bias", f"end={word[-3:]}", f"verb={verb}|{kind}", f"after={preposition}|{word}"]
        for offset in range(-_WINDOW, _WINDOW + 1):
            row += [f"w{offset}={words[at + offset]}", f"k{offset}={kinds[at + offset]}"]
        for offset in range(-_WINDOW, _WINDOW):
            first, second = at + offset, at + offset + 1
            row += [f"ww{offset}={words[first]}|{words[second]}", f"kk{offset}={kinds[first]}|{kinds[second]}"]
        row += [f"kw={kinds[at - 1]}|{word}", f"wk={word}|{kinds[at + 1]}", f"kkk={'|'.join(kinds[at - 1 : at + 2])}"]
        rows.append(row)
        verb = word if kind == "motion" else "" if kind == "stop" else verb
        preposition = word if kind == "preposition" else "" if kind in ("stop", "motion") else preposition
    return rows


def _class_of(word: str) -> str:
    if lexicon.kind_of([word]):
        return "thing"
    return next((name for name, words in _CLASSES.items() if word in words), "other" if word.isalpha() else word)
