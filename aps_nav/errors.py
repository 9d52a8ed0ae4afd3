"""Failures that a user can mend. Each carries one line that names the cause."""

import re

# How torch, cuBLAS and cuDNN say it. Only the first has a class of its own.
_GPU_IS_FULL = re.compile(r"CUDA( error:)? out of memory|CU[A-Z]+_STATUS_\w*ALLOC(ATION)?_FAILED")
_GPU_ADVICE = (
    "the GPU ran out of memory; end other programs on it, or use less: a smaller batch in training; "
    "precision fast, fewer landmark sources or a smaller backbone in perception; or the device cpu"
)
_QUOTED_BYTES = 15  # on each side of one that cannot be decoded


class ApsError(Exception):
    """Base of every failure that is shown as a message rather than a traceback."""


class InstructionError(ApsError):
    """A text that cannot be followed."""


class NoRouteError(InstructionError):
    """An instruction that makes sense, but that fits no route on the robot's map."""


class AmbiguousError(NoRouteError):
    """An instruction that fits several places equally."""


class MoveLimitError(ApsError):
    """An instruction took more moves than it may."""


class UnansweredError(ApsError):
    """Nobody told a waiting robot to go on."""


class RobotError(ApsError):
    """The robot could not move or observe."""


class HaltedError(RobotError):
    """The robot may not move until a person starts it."""


class BatteryError(RobotError):
    """The battery is low, or no longer tells its level."""


class BlockedError(RobotError):
    """The way was blocked. The site has closed the edge, so another route may be planned."""


class FrameJumpError(RobotError):
    """The frame of the robot's pose jumped during a move."""


class NotYetError(RobotError):
    """The robot lacks something that may yet come, such as a sensor or the knowledge of where it is."""


class CancelledError(ApsError):
    """The caller withdrew the job, or the program is closing."""


def is_mendable(error: BaseException) -> bool:
    """Whether a failure is the user's to mend, rather than a fault of the program."""
    return isinstance(error, ApsError | OSError) or _is_gpu_full(error)


def _is_gpu_full(error: BaseException) -> bool:
    return isinstance(error, RuntimeError) and bool(_GPU_IS_FULL.search(str(error)))


def describe(error: BaseException) -> str:
    """Word a failure as one line."""
    if _is_gpu_full(error):
        return _GPU_ADVICE
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    text = " ".join(str(error).split())
    return text if isinstance(error, ApsError) else f"{type(error).__name__}: {text}"


def why_unreadable(error: BaseException) -> str:
    """What a parser's failure says of a file, to follow the file's name. A wrong encoding is named as such."""
    cause = error if isinstance(error, UnicodeDecodeError) else error.__context__  # PyYAML raises its own
    if not isinstance(cause, UnicodeDecodeError) or cause.reason in ("unexpected end of data", "truncated data"):
        return f"is malformed or cut short: {error}"
    near = cause.object[max(cause.start - _QUOTED_BYTES, 0) : cause.end + _QUOTED_BYTES].decode(errors="replace")
    byte = f"the byte 0x{cause.object[cause.start]:02X} in {near!r}"
    return f"is not in the encoding UTF-8 ({byte}); save it as UTF-8, and not as Windows-1252 or ANSI"
