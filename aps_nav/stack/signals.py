"""Noting Ctrl-C and SIGTERM, so that a process can end at a moment of its own choosing."""

import atexit
import signal
from types import FrameType

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interruption:
    """Takes over the signals that end a process. `signal` is the first one that came, or 0."""

    def __init__(self) -> None:
        self.signal = 0
        for ending in _ENDINGS:
            if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # as nohup sets it
                signal.signal(ending, self._note)
                atexit.register(signal.signal, ending, signal.SIG_IGN)  # a terminal and a parent may each send one
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)

    @property
    def exit_code(self) -> int:
        """The shell's code for a job that this signal cut short."""
        return 128 + self.signal

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.signal = self.signal or number


def hold_signals() -> None:
    """Keep those signals pending, across an exec too, until an `Interruption` is there to take them."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
