"""What the error code of a goal that Nav2 aborted means for the move. Few codes mean that the way is blocked."""

from aps_nav.errors import BlockedError, NotYetError, RobotError


class DeclinedError(NotYetError):
    """Nav2 has no opinion of the way: it is inactive, or its map does not reach so far."""


class UnexplainedError(NotYetError):
    """Nav2 gave no code, as Humble's never does. If it goes on so, the way is taken to be blocked."""


# From the results of FollowPath, ComputePathToPose and the recovery behaviours, in nav2_msgs.
_CODES: dict[int, tuple[type[RobotError], str]] = {
    0: (UnexplainedError, "no reason given"),
    100: (NotYetError, "its controller failed"),
    101: (RobotError, "its behaviour tree names a controller that it lacks"),
    102: (NotYetError, "its controller had a TF error"),
    103: (NotYetError, "its controller was given an invalid path"),
    104: (BlockedError, "its controller ran out of patience"),
    105: (BlockedError, "it made no progress"),
    106: (BlockedError, "its controller found no safe velocity"),
    107: (NotYetError, "its controller timed out"),
    200: (NotYetError, "its planner failed"),
    201: (RobotError, "its behaviour tree names a planner that it lacks"),
    202: (NotYetError, "its planner had a TF error"),
    203: (DeclinedError, "the robot is outside its costmap"),
    204: (DeclinedError, "the goal is outside its costmap"),
    205: (NotYetError, "its costmap has an obstacle where the robot stands"),
    206: (BlockedError, "its costmap has an obstacle at the goal"),
    207: (NotYetError, "its planner timed out"),
    208: (BlockedError, "it found no valid path"),
    703: (BlockedError, "it had no room to spin"),
    714: (BlockedError, "it had no room to back up"),
}


def error_of(code: int, message: str = "") -> RobotError:
    """The error for an aborted goal. After a `NotYetError` the goal is worth sending again. Jazzy gives no message."""
    kind, meaning = _CODES.get(code, (NotYetError, "see its log"))
    return kind(f"Nav2 gave up: {message or meaning}" + (f" (error code {code})" if code else ""))
