"""Noting Ctrl-C and SIGTERM, so that a process can end at a moment of its own choosing."""

import atexit
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interruption:
    """Takes over the signals that end a process. `signal` is the first one that came, or 0."""

    def __init__(self) -> None:
        self.signal = 0
        self._is_abrupt = False
        for ending in _ENDINGS:
            if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # as nohup sets it
                signal.signal(ending, self._note)
                atexit.register(signal.signal, ending, signal.SIG_IGN)  # a terminal and a parent may each send one
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)

    @property
    def exit_code(self) -> int:
        """The shell's code for a job that this signal cut short."""
        return 128 + self.signal

    def on_signal(self, wake: Callable[[], object]) -> None:
        """Call `wake` on another thread when a signal comes. Python's handlers wait for the main thread to wake."""
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        threading.Thread(target=lambda: os.read(reader, 1) and wake(), daemon=True).start()

    @contextmanager
    def abruptly(self) -> Iterator[None]:
        """For slow work that leaves nothing to clean up: a signal, earlier or meanwhile, ends the process at once."""
        self._is_abrupt = True
        if self.signal:
            os._exit(0)
        try:
            yield
        finally:
            self._is_abrupt = False

    def _note(self, number: int, frame: FrameType | None) -> None:
        if self._is_abrupt:
            os._exit(0)  # an exception could be swallowed by the module that is being imported
        self.signal = self.signal or number


def hold_signals() -> None:
    """Keep those signals pending, across an exec too, until an `Interruption` is there to take them."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
