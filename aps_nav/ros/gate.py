"""The stack's state, and the rule for which instructions get through."""

import math
import time

from aps_msgs.msg import InstructionResult, State
from aps_nav.errors import ApsError
from aps_nav.language.stops import halts_motion, is_stop
from aps_nav.language.tokens import tokenize
from aps_nav.ros import names


class OutcomeError(ApsError):
    """An instruction that is turned away or given up, with its code from `InstructionResult`."""

    def __init__(self, code: int, reason: str) -> None:
        super().__init__(reason)
        self.code = code


def halts(text: str, state: State) -> bool:
    """Whether a text halts the robot: a cry of stop in any phase, and nearly any text while it moves."""
    if state.phase == State.NAVIGATING and not state.may_continue:
        return halts_motion(text, running=state.detail)
    return halts_motion(text) if state.phase == State.EXPLORING else is_stop(text)


class Gate:
    """Merges the motion permit, the preparation and the navigator's own work into one state."""

    def __init__(self) -> None:
        self.permit = State(phase=State.WAITING, detail="the robot is not there yet")
        self.preparation = State(phase=State.WAITING, detail="starting up")
        self.own: State | None = None  # READY or FAULT, once the navigator has tried to load its part
        self.following = self.activity = ""
        self.is_holding = False  # the errand waits for "continue"
        self.previewing = False
        self.halting = ""  # the service, to stop or to pause, that the robot has yet to confirm

    @property
    def state(self) -> State:
        """The state, unstamped."""
        if self.permit.phase == State.HALTED and not (self.permit.may_continue and self.halting == names.STOP):
            return self.permit
        if self.halting == names.PAUSE:
            return State(phase=State.HALTED, detail="the robot is being paused", may_continue=True)
        if self.halting:
            return State(phase=State.HALTED, detail="the robot is being halted; run `aps-nav start` to resume")
        for source in (self.own, self.preparation):
            if source and source.phase == State.FAULT:
                return source
        if self.permit.phase != State.READY:
            details = dict.fromkeys([self.permit.detail, self.preparation.detail])
            return State(phase=State.WAITING, detail="; meanwhile: ".join(details))
        if self.preparation.phase != State.READY:
            return self.preparation
        if not self.own:
            return State(phase=State.ADAPTING, progress=1.0, detail="loading the adapted navigator")
        if not self.following:
            return self.own
        return State(
            phase=State.NAVIGATING, detail=self.following, activity=self.activity, may_continue=self.is_holding
        )

    def check(self) -> None:
        """Refuse an instruction, unless the stack is ready for one."""
        state = self.state
        if state.phase == State.HALTED:
            raise OutcomeError(InstructionResult.HALTED, state.detail)
        if state.phase == State.FAULT:
            raise OutcomeError(InstructionResult.FAULT, state.detail)
        if state.may_continue:
            raise OutcomeError(
                InstructionResult.BUSY, 'the robot is on an errand; "continue" sends it on, "stop" ends it'
            )
        if state.phase == State.NAVIGATING:
            raise OutcomeError(InstructionResult.BUSY, 'the robot is following another instruction; "stop" ends it')
        if state.phase != State.READY:
            raise OutcomeError(InstructionResult.NOT_READY, f"not ready yet ({state.phase}): {state.detail}")

    def check_preview(self) -> None:
        """Refuse a preview, unless the navigator is loaded and idle. It needs no motion permit."""
        if self.following or not (self.own and self.own.phase == State.READY):
            self.check()
            raise OutcomeError(InstructionResult.BUSY, "the robot is still coming to a halt")
        if self.previewing:
            raise OutcomeError(InstructionResult.BUSY, "another preview is being worked out")


class EchoFilter:
    """`ros2 topic pub` without `--once` repeats its text. Following each copy would drive on for ever."""

    def __init__(self, window: float) -> None:
        self._window = window
        self._tokens: list[str] = []
        self._heard = -math.inf
        self._before = self._tokens, self._heard

    def accept(self, text: str) -> None:
        """Note that a text is being followed."""
        self._before = self._tokens, self._heard
        self._tokens, self._heard = tokenize(text), time.monotonic()

    def withdraw(self, text: str) -> None:
        """Note that a text was refused after all, so that the one before it is still the last accepted."""
        if tokenize(text) == self._tokens:
            self._tokens, self._heard = self._before

    def check(self, text: str) -> None:
        """Refuse the text last accepted, for as long as it keeps coming within the window."""
        now = time.monotonic()
        if now - self._heard < self._window and tokenize(text) == self._tokens:
            self._heard = now
            reason = f"the same text came less than {self._window:g} s ago; pause to have it followed again"
            raise OutcomeError(InstructionResult.REPEATED, reason)
