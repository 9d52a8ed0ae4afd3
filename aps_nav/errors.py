"""Failures that a user can mend. Each carries one line that names the cause."""


class ApsError(Exception):
    """Base of every failure that is shown as a message rather than a traceback."""


class InstructionError(ApsError):
    """A text that cannot be followed."""


class NoRouteError(InstructionError):
    """An instruction that makes sense, but that fits no route on the robot's map."""


class MoveLimitError(ApsError):
    """An instruction took more moves than it may."""


class RobotError(ApsError):
    """The robot could not move or observe."""


class HaltedError(RobotError):
    """The robot may not move until a person starts it."""


class BlockedError(RobotError):
    """The way was blocked. The site has closed the edge, so another route may be planned."""


class FrameJumpError(RobotError):
    """The frame of the robot's pose jumped during a move."""


class NotYetError(RobotError):
    """The robot lacks something that may yet come, such as a sensor or the knowledge of where it is."""


class CancelledError(ApsError):
    """The caller withdrew the job, or the program is closing."""


def describe(error: BaseException) -> str:
    """Word a failure as one line."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    text = " ".join(str(error).split())
    return text if isinstance(error, ApsError) else f"{type(error).__name__}: {text}"
