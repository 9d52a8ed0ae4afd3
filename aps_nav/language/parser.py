"""From a text to a `Task`. A learned model labels the words; only stops, amounts and sides are read by rule."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import msgspec
import torch
from torch import Tensor

from aps_nav.errors import InstructionError
from aps_nav.language.assembly import assemble
from aps_nav.language.holds import with_holds
from aps_nav.language.labels import ACTS, ASIDE, DIRECTIONS, NO_ROLE, PLACES, ROLES, RoleSpan, tidied
from aps_nav.language.lexicon import MOTIONS, QUALITIES
from aps_nav.language.network import MAX_TOKENS, MODEL_FILE, VOCABULARY_FILE, Encoding, Tokenizer, load_network
from aps_nav.language.passings import with_passings
from aps_nav.language.stops import halts_motion, is_stop
from aps_nav.language.task import MOVING_ACTS, Task
from aps_nav.language.tokens import check_instruction, tokenize

SHIPPED = Path(__file__).parents[1] / "weights" / "parser"

_MOVING = torch.tensor([act in (DIRECTIONS, *MOVING_ACTS) for act in ACTS])
_ALIKE = ({NO_ROLE, ASIDE, "chore"}, {"via", "past"}, {"in", "near", "with"})  # a slip among these changes little
_SAME = torch.tensor([[a == b or any({a, b} <= group for group in _ALIKE) for b in ROLES] for a in ROLES]).float()
_BINDING = ("avoid", "keep", "back")  # in directions, the other roles are only evidence
_SHOUTED = re.compile(r"[.!?] ((?:\S+ ){0,2}\S+!)$")
_URGING = MOTIONS - {"stop", "wait", "stay", "stand", "look", "keep"} | {"now", "quick", "quickly", "hurry", "please"}

Bounds = tuple[int, int]  # characters


class Parser:
    """Call it with a text, and the bounds in `tidied(text)` of any names that a site has."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._network = Tokenizer(folder / VOCABULARY_FILE), load_network(folder)

    def __call__(self, text: str, names: Sequence[Bounds] = ()) -> Task:
        check_instruction(text)
        if is_stop(text):
            return Task("stop")
        return with_holds(tidied(text), names, partial(with_passings, read=self._read))

    @torch.inference_mode()
    def _read(self, text: str, names: Sequence[Bounds]) -> Task:
        words = self._tokenizer(text, names)
        if len(words.tokens) > MAX_TOKENS:
            raise InstructionError(
                f"the instruction has {len(words.tokens)} pieces of words; the limit is {MAX_TOKENS}"
            )
        if not words.firsts:
            return Task("unclear")
        logits = self._network([words])
        acts, roles = logits.acts[0].softmax(dim=0), logits.roles[0, words.firsts].softmax(dim=1)
        moving = float(acts[_MOVING].sum().clamp(max=1))
        act = ACTS[int((acts * ((moving > 0.5) == _MOVING)).argmax())]
        spans = _spans(text, words, names, roles, logits.begins[0, words.firsts] > 0, logits.phases[0, words.firsts])
        if moving > 0.5 and _ends_in_a_cry(text, spans):
            return Task("unclear", confidence=moving, act_confidence=moving)
        task = assemble(act, text, spans, names)
        if moving <= 0.5:
            return msgspec.structs.replace(task, confidence=1 - moving, act_confidence=1 - moving)
        least, (start, end) = _least_sure(words, spans, roles, is_directions=act == DIRECTIONS)
        doubt = text[start:end] if least < moving else ""
        return msgspec.structs.replace(task, confidence=moving * least, act_confidence=moving, doubt=doubt)


@cache
def load_parser(weights: Path | None = None) -> Parser:
    """The parser of some weights, or else the shipped one."""
    own = weights and weights / SHIPPED.name
    return Parser(own if own and (own / MODEL_FILE).exists() else SHIPPED)


def _spans(
    text: str, words: Encoding, names: Sequence[Bounds], roles: Tensor, begins: Tensor, phases: Tensor
) -> list[RoleSpan]:
    """Runs of words that have a role. The words of a run vote on it, and a name is never cut in two."""
    best = [ROLES[role] for role in roles.argmax(dim=1).tolist()]
    has_role = (roles[:, 0] < 0.5).tolist()
    is_first = [
        bool(begin) or (a in PLACES) != (b in PLACES)
        for begin, (a, b) in zip(begins, pairwise(["", *best]), strict=True)
    ]
    for at, (start, end) in enumerate(words.bounds[:-1]):
        is_first[at + 1] &= not (text[start:end].lower() in QUALITIES and best[at] == best[at + 1])  # "big" is no place
    for start, end in names:
        inside = [at for at, (first, _) in enumerate(words.bounds) if start <= first < end]
        if any(best[at] in PLACES for at in inside):
            for at in inside:
                has_role[at], is_first[at] = True, is_first[at] and at == inside[0]
    runs: list[list[int]] = []
    for at in (at for at, has in enumerate(has_role) if has):
        if runs and runs[-1][-1] == at - 1 and not is_first[at]:
            runs[-1].append(at)
        else:
            runs.append([at])
    spans = []
    for run in runs:
        role = 1 + int(roles[run, 1:].sum(dim=0).argmax())
        phase = phases[run].mean(dim=0).softmax(dim=0)
        probability = float((roles[run] @ _SAME[role]).max() * phase.max())
        start, end = words.bounds[run[0]][0], words.bounds[run[-1]][1]
        spans.append(RoleSpan(ROLES[role], start, end, int(phase.argmax()), min(probability, 1.0)))
    return spans


def _ends_in_a_cry(text: str, spans: Sequence[RoleSpan]) -> bool:
    """Whether a few last words are shouted, have no part in the task, and would halt a moving robot: "Brake!"."""
    cry = _SHOUTED.search(text)
    if not cry or any(span.end > cry.start(1) for span in spans):
        return False
    return halts_motion(cry[1]) and _URGING.isdisjoint(tokenize(cry[1]))


def _least_sure(words: Encoding, spans: Sequence[RoleSpan], roles: Tensor, is_directions: bool) -> tuple[float, Bounds]:
    """The probability and the bounds of the span, or of the word outside all spans, whose role is least sure."""
    weighty = [role in _BINDING if is_directions else role not in _ALIKE[0] for role in ROLES]
    missed = roles[:, torch.tensor(weighty)].sum(dim=1).tolist()
    counted = [span for span in spans if weighty[ROLES.index(span.role)]]
    doubts = [(span.probability, (span.start, span.end)) for span in counted]
    for chance, (start, end) in zip(missed, words.bounds, strict=True):
        if not any(span.start <= end + 1 and start - 1 <= span.end for span in counted):  # where it ends matters little
            doubts.append((max(1 - chance, 0.0), (start, end)))
    return min(doubts)
