"""Waits that last until someone says to go on: "wait until I say so", "stay there till it's loaded".

The robot can tell none of these ends by itself, so each is a wait for "continue". The learned parser is shown a timed
wait in its place, and so puts it among the other steps.
"""

import re
from collections.abc import Callable, Sequence
from itertools import count

from msgspec.structs import replace

from aps_nav.errors import InstructionError
from aps_nav.language.amounts import command_words
from aps_nav.language.task import Follow, Hold, Step, Task, Trip, Wait

Bounds = tuple[int, int]  # characters
Read = Callable[[str, Sequence[Bounds]], Task]

_WAITING = r"wait(?:ing)?|stay|remain|pause|hold(?: on| position)?|stand by|hang (?:on|around|about)"
_WHERE = r"(?: (?:right |just )?(?:t?here|put|still))?(?: (?:at|in|by|near|outside|next to)(?: [\w'-]+){1,4}?)?"
_ENDS = r"(?=[,.;!?]| (?:and|then|before|after that)\b|$)"
_HOLD = re.compile(
    rf"(?<!n't )(?<!not )(?<!never )(?<!no need to )\b(?:{_WAITING}){_WHERE} "
    rf"(?P<end>(?:until|un?till?|'?till?) (?!you (?!hear|get the|(?:are|have been) (?!at|in|on)))[^,.;!?]+?{_ENDS}|"
    rf"for [^,.;!?]+?(?:{_ENDS}|(?= (?:at|in|by|near|outside) )))",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\d|\b(secs?|seconds?|mins?|minutes?|hours?|moment|bit|while|tick|jiffy|beat|now|noon|midday|midnight|tomorrow|"
    r"morning|afternoon|evening|tonight|clock|later|lunch\w*|\w+day|ever)\b"
)
_AWAITS = re.compile(  # speaks of a person's leave, in words that place no wait
    r"\b(await\w*|stand(ing)? by\b(?! the| an?\b)|signals?\b(?! room| lab)|button|go-ahead|approval|permission|"
    r"releases? you|lets? you (go|leave)|(says?|tells? you) (so|to|when|you)|"
    r"(once|when|after|until|till) (i|we|he|she|they|some(one|body))|before .* wait (for|until|till))\b",
    re.IGNORECASE,
)
_NOT_YET = re.compile(
    rf"\?|n't\b|\b({_WAITING}|staying|holding|still|not?|dont|cant|never|almost|nearly|about to|yet|soon|later|"
    r"until|till|when|after|before|once|if|unless|will|ll|gonna|going to|secs?|seconds?|mins?|minutes?|moment)\b",
    re.IGNORECASE,
)
_LEAST_MARK = 41  # minutes of the wait that stands in


def says_not_yet(text: str) -> bool:
    """Whether a text that sounds like "continue" also denies, defers or asks: "almost done", "go on waiting"."""
    return bool(_NOT_YET.search(text))


def with_holds(text: str, names: Sequence[Bounds], read: Read) -> Task:
    """The task of a tidied text. An errand that awaits a person is refused if none of its steps would wait."""
    task = _placed(text, names, read)
    trips = [step for step in task.steps if isinstance(step, Trip)]
    is_unbroken = trips[1:] and not any(isinstance(step, Hold | Follow) for step in task.steps)
    if is_unbroken and (cue := _AWAITS.search(text)) and not any(a <= cue.start() < b for a, b in names):
        raise InstructionError(
            f"{cue[0]!r} may mean that the robot should wait for someone, but it cannot tell where; "
            'say for example "go to the lab, wait until I say continue, then go to the kitchen"'
        )
    return task


def _placed(text: str, names: Sequence[Bounds], read: Read) -> Task:
    """A hold at the very end is dropped, since the robot stands there anyway."""
    ends = [one.span("end") for one in _HOLD.finditer(text) if not _TIME.search(" ".join(command_words(one["end"])))]
    if not ends:
        return read(text, names)
    minutes, shown, holds = next(number for number in count(_LEAST_MARK) if str(number) not in text), text, 0
    for start, end in reversed(ends):
        words = f"for {minutes} minutes" if re.search(r"\w", text[end:]) else ""
        shift, shown, holds = len(words) - (end - start), shown[:start] + words + shown[end:], holds + bool(words)
        names = [(a, b) if b <= start else (a + shift, b + shift) for a, b in names if b <= start or a >= end]
    try:
        task = read(shown, names)
    except InstructionError:
        task = read(text, ())
    steps: list[Step] = [Hold() if step == Wait(60 * minutes) else step for step in task.steps]
    if steps and steps.count(Hold()) != holds:
        said = tuple(text[start:end] for start, end in ends)
        if not any(isinstance(step, Follow) for step in steps):
            raise InstructionError(
                f"the robot cannot tell when to wait {said[0]!r}; give each step a clause of its own"
            )
        return replace(task, left_out=(*task.left_out, *said))
    return replace(task, steps=tuple(steps[: -1 if steps[-1:] == [Hold()] and steps[1:] else None]))
