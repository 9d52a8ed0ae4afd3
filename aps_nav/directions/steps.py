"""From clauses to steps: what each clause asks of one segment of the path.

A step is a turn on the spot and then a drive, either of which may be nothing. A clause that turns makes two
steps, since "turn left at the copier" first has to get there.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from aps_nav.directions import phrasing
from aps_nav.directions.phrases import Phrase, phrases_of
from aps_nav.language.clauses import Clause
from aps_nav.language.lexicon import kind_of, singular
from aps_nav.language.numbers import METRES
from aps_nav.language.warnings import warnings_of
from aps_nav.scene.word_vectors import content_words

STILL = frozenset({"describe", "face", "aside"})  # the cues of a step that is not told to move

_LENGTH = re.compile(rf"\b(\d+(?:\.\d+)?|a few|few|couple(?: of)?|several) (?:more )?({'|'.join(METRES)})\b")
_ONLY_A_LENGTH = re.compile(r"for\b|about\b|\d", re.IGNORECASE)  # it measures the clause before
_VAGUE_COUNT = 3.0
_STRIDE, _MOST_METRES = 40.0, 2000.0  # of a distance: the most for one segment, and in all
_LONGEST_GUESS = 120.0
_FILLERS = frozenset("and but then so please you be sure careful to".split())
_BRIEF = 3  # clauses
_LEAST_STEPS = 3  # so that a short text can lead farther than one segment does
_KINDS = frozenset({"move", "face", "stop", "describe", "aside"})


@dataclass(frozen=True)
class ClauseStep:
    """`cues` name what the words ask for; docs/directions.md lists them."""

    clause: int  # its place among the text's clauses
    text: str  # the clause as it was typed
    cues: frozenset[str]
    words: tuple[str, ...] = ()  # the clause's words; only its step with the landmark has them
    landmark: tuple[str, ...] = ()  # the words that may name its landmark
    thing: tuple[str, ...] = ()  # the words that the extractor labelled as figure or landmark
    hand: int = 0  # 1 for left, -1 for right: of its turn, or of the turn that it leads up to
    side: int = 0  # on which the landmark lies
    metres: float = 0.0
    ordinal: int = 0
    limit: tuple[str, ...] = ()  # the landmark at which the robot has gone too far

    def cued(self, *cues: str) -> "ClauseStep":
        """The step with further cues."""
        return replace(self, cues=self.cues.union(cues))


def steps_of(text: str, clauses: Sequence[Clause]) -> list[ClauseStep]:
    """The steps of a text, of which there is at least one."""
    warnings, steps = warnings_of(text), list[ClauseStep]()
    phrases = list(phrases_of(text, clauses, warnings))
    for phrase in phrases:
        if _tells_where_to_turn(phrase, steps):
            place = _steps(phrase, None)[0]
            steps[-2] = replace(
                place, cues=place.cues - _KINDS | {"lead"}, hand=steps[-2].hand, clause=steps[-2].clause
            )
            steps[-2:] = [replace(step, text=f"{steps[-1].text} {phrase.text}") for step in steps[-2:]]
        else:
            steps += _steps(phrase, steps[-1] if steps else None)
    for warning in warnings:
        steps = _limited(steps, [phrase for phrase in phrases if phrase.start < warning.start], warning.text.split())
    if len(phrases) > _BRIEF:  # among other directions, "about 800 yards" is a guess, and people's are far off
        steps = [replace(step, metres=0.0) if step.metres > _LONGEST_GUESS else step for step in steps]
    steps = [piece for step in steps for piece in _strides(step)]
    steps = _placed(steps or [ClauseStep(0, " ".join(text.split()), frozenset({"describe"}))])
    return [step.cued("brief" if len(phrases) <= _BRIEF else "long") for step in steps]


def _tells_where_to_turn(phrase: Phrase, steps: Sequence[ClauseStep]) -> bool:
    """Whether a clause is the end of one like "turn left when you see the couches"."""
    is_after_turn = len(steps) > 1 and "lead" in steps[-2].cues and not content_words(steps[-2].landmark)
    is_place = phrasing.WHERE.match(phrase.line) and len(_steps(phrase, None)) == 1  # and no turn of its own
    return is_after_turn and phrase.is_joined and bool(is_place)


def _steps(phrase: Phrase, before: ClauseStep | None) -> list[ClauseStep]:
    line, step = phrase.line, ClauseStep(phrase.index, phrase.text, frozenset())
    if negation := phrasing.NEGATION.search(line):  # only what comes before it holds
        line = line[: negation.start()].strip()
        phrase = replace(phrase, line=line, thing=" ".join(w for w in phrase.thing.split() if w in line.split()))
    is_under_negation = before and "aside" in before.cues and phrase.verb not in line  # it shares the negated verb
    if is_under_negation or (negation and all(word in _FILLERS or not word.isalnum() for word in line.split())):
        return [step.cued("aside")]
    turns, side = phrasing.hands(line, bool(content_words(phrase.thing.split()) or phrasing.structures(phrase.thing)))
    relations = phrasing.relations(f"{phrase.verb} {phrase.relation}" if phrase.thing else line)
    kind = phrasing.kind(phrase.verb, line, relations)
    thing, verb = phrase.thing or line, phrase.verb.split()
    landmark = tuple(word for word in _LENGTH.sub("", line).split() if word not in verb or kind_of([word]))
    sighted = replace(step, words=tuple(line.split()), landmark=landmark, side=side, ordinal=phrasing.ordinal(line))
    sighted = replace(sighted, thing=tuple(phrase.thing.split())).cued(*relations, *phrasing.structures(thing))
    sighted = sighted.cued(*phrasing.doorway(line, relations))
    if length := _LENGTH.search(line):
        count = float(length[1]) if length[1][0].isdecimal() else _VAGUE_COUNT
        sighted = replace(sighted, metres=min(count * METRES[length[2]], _MOST_METRES))
    if not turns and side and kind == "move" and relations & {"through", "into", "take"}:
        lead = replace(sighted, hand=side).cued("lead", "side")
        return [
            replace(lead, cues=lead.cues - {"doorway"}),
            replace(step, hand=side).cued("side", *lead.cues & {"doorway"}),
        ]
    if not turns:
        is_bare = kind == "stop" and not (content_words(landmark) or sighted.cues or side or sighted.metres)
        return [sighted.cued(kind, *["idle"] * is_bare)]
    steps: list[ClauseStep] = []
    is_placed = not sighted.metres and (not relations & phrasing.ONWARD or bool(phrasing.PLACED.search(line)))
    for number, (manner, hand) in enumerate(turns):
        lead = replace(sighted if is_placed and not number else replace(step, ordinal=sighted.ordinal), hand=hand)
        if not (before and before.metres and not number and not lead.landmark):
            steps.append(lead.cued("lead", *phrasing.urgency(line)))
        turn = sighted if not is_placed and number == len(turns) - 1 else step
        steps.append(replace(turn, hand=hand, ordinal=0).cued(manner))
    return steps


def _strides(step: ClauseStep) -> list[ClauseStep]:
    """A step, in equal pieces if its distance is more than a segment can have."""
    if (count := math.ceil(step.metres / _STRIDE)) < 2:
        return [step]
    further = ClauseStep(step.clause, step.text, frozenset({"move"}), metres=step.metres / count, limit=step.limit)
    own = replace(step, metres=further.metres)
    return [own, *[further] * (count - 1)] if step.hand else [*[further] * (count - 1), own]


def _limited(steps: list[ClauseStep], before: Sequence[Phrase], limit: Sequence[str]) -> list[ClauseStep]:
    """Attach a warning such as "if you see the lift, you have gone too far" to the steps that it applies to.

    Those run from the last sentence that moves up to the warning. If some of them name the warning's landmark
    themselves, only the steps after those get the `limit`.
    """
    sentences = {phrase.index: phrase.sentence for phrase in before}
    moving = [sentences[step.clause] for step in steps if step.clause in sentences and step.cues.isdisjoint(STILL)]
    bounded = [at for at, step in enumerate(steps) if moving and sentences.get(step.clause, -1) >= moving[-1]]
    mentions = [at for at in bounded if _things(steps[at].landmark) & _things(limit)]
    bounded = [at for at in bounded if at > max(mentions, default=-1)]
    return [replace(step, limit=(*step.limit, *limit)) if at in bounded else step for at, step in enumerate(steps)]


def _things(phrase: Sequence[str]) -> set[str]:
    return set(map(singular, content_words(phrase)))


def _placed(steps: list[ClauseStep]) -> list[ClauseStep]:
    """Add the cues that depend on a step's place among the others."""
    first = next((at for at, step in enumerate(steps) if step.cues.isdisjoint(STILL)), 0)
    lead = ClauseStep(steps[first].clause, steps[first].text, frozenset({"lead"}), limit=steps[first].limit)
    spare = 0 if steps[first].metres or steps[first].ordinal else _LEAST_STEPS - len(steps[first:])
    steps[:first] = [step.cued("start") for step in steps[:first]]
    at = first + bool(steps[first].cues & {"away", "towards"})  # those cues describe the start pose
    steps[at:at] = [lead] * spare
    for at, (step, following) in enumerate(pairwise(steps)):
        is_counted = following.ordinal or (following.metres and _ONLY_A_LENGTH.match(following.text))
        if is_counted and "move" in step.cues and not step.metres and step.cues.isdisjoint(phrasing.BOUNDED):
            steps[at] = step.cued("idle")  # so that "go down the hall" leaves the counting to "take the second left"
        elif "lead" in following.cues and step.cues & {"move", "describe"} and "start" not in step.cues:
            steps[at + 1] = following.cued("soon") if step.cues & phrasing.BOUNDED else following
    named = [(at, words) for at, step in enumerate(steps) if (words := _things(step.landmark))]
    for (_, before), (at, words) in pairwise(named):
        if before & words - {"door", "hall", "hallway"}:
            steps[at] = steps[at].cued("again")
    steps[-1] = steps[-1].cued("last")
    return steps
