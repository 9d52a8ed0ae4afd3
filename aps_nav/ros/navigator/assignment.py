"""One instruction in the navigator node, from when it is heard to its result."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from aps_msgs.msg import InstructionResult
from aps_nav.errors import (
    AmbiguousError,
    BatteryError,
    BlockedError,
    CancelledError,
    HaltedError,
    InstructionError,
    MoveLimitError,
    NoRouteError,
    NotYetError,
    UnansweredError,
    describe,
)
from aps_nav.geometry import Pose
from aps_nav.language.task import Task, read_task
from aps_nav.language.telling import lines_of
from aps_nav.language.tokens import MAX_CHARACTERS
from aps_nav.ros.gate import OutcomeError

_CODES: dict[type[Exception], int] = {
    InstructionError: InstructionResult.INVALID,
    NoRouteError: InstructionResult.NO_ROUTE,
    AmbiguousError: InstructionResult.AMBIGUOUS,
    MoveLimitError: InstructionResult.MOVE_LIMIT,
    BatteryError: InstructionResult.BATTERY,
    BlockedError: InstructionResult.BLOCKED,
    UnansweredError: InstructionResult.UNANSWERED,
    NotYetError: InstructionResult.NOT_READY,
    HaltedError: InstructionResult.HALTED,
    CancelledError: InstructionResult.CANCELED,
}


def code_of(error: Exception) -> int:
    """The `error_code` of a failure."""
    codes = (_CODES[kind] for kind in type(error).__mro__ if kind in _CODES)
    return error.code if isinstance(error, OutcomeError) else next(codes, InstructionResult.FAULT)


@dataclass
class Assignment:
    """One instruction, and the action goal that brought it, if one did."""

    text: str
    goal: Any = None
    task: Task | None = None  # that a program sent in place of a text
    start: Pose | None = None  # once it is being planned
    halted: bool = False  # by a stop or a pause. It stays so after a `start`
    is_stopped: bool = False  # by a stop, after which its errand never resumes
    is_replaced: bool = False  # by a correction
    may_continue: bool = False  # it was cut short, and the rest of its errand is kept
    lift_pause: Callable[[], None] | None = None  # for one that goes on with a paused errand, once it is planned
    activity: str = ""
    on_activity: Callable[[], object] = lambda: None
    heard: float = field(default_factory=time.monotonic)
    result: InstructionResult = field(default_factory=InstructionResult)

    def __post_init__(self) -> None:
        self.result.instruction = self.text[:MAX_CHARACTERS]

    def take_task(self, json: str) -> None:
        """Follow a program's task. Its steps in words stand for the text in the state, the result and the log."""
        if self.text:
            raise InstructionError("give an instruction or a task, and not both")
        self.task = read_task(json)
        self.text = self.result.instruction = (" ".join(lines_of(self.task)) or self.task.act)[:MAX_CHARACTERS]

    def check(self) -> None:
        """Raise if it must end."""
        if self.is_replaced:
            raise CancelledError("a correction has replaced the goal")
        if self.halted:
            is_for_good = "the robot was halted; run `aps-nav start` to let it move again"
            raise HaltedError(is_for_good if self.is_stopped else "the robot was paused")
        if self.goal and self.goal.is_cancel_requested:
            raise CancelledError("the instruction was cancelled")

    def fail(self, error: Exception) -> None:
        """Record why the errand did not run to its end, and how far it got."""
        result = self.result
        progress = f"{result.steps_done} of the {result.steps} steps are done" * (result.steps > 1)
        advice = 'say "continue" to go on' * (self.may_continue and not self.is_replaced)
        result.error_code = code_of(error)
        result.error_msg = "; ".join(filter(None, (describe(error), progress, advice)))
