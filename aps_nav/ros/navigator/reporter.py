"""Telling how an errand goes: in its result, in the action's feedback and in the state."""

from aps_msgs.action import FollowInstruction
from aps_nav.mapping.site import Place
from aps_nav.planning.errands import Errand
from aps_nav.planning.waiting import Waiter
from aps_nav.ros.messages import viewpoint_message
from aps_nav.ros.navigator.assignment import Assignment


class Reporter:
    """For one assignment."""

    def __init__(self, assignment: Assignment, errand: Errand, waiter: Waiter) -> None:
        self._assignment, self._errand, self._waiter = assignment, errand, waiter
        parts = enumerate(errand.plan.parts)
        self._ahead = [(viewpoint, part) for at, part in parts for viewpoint in part.route[at > 0 :]]
        self._news, self._was_holding = FollowInstruction.Feedback(), False
        self._note_activity()

    def on_arrival(self, place: Place, distance: float) -> None:
        """The robot has come to a viewpoint."""
        route, ahead = self._assignment.result.route, self._ahead
        route.append(viewpoint_message(place.viewpoint, place.position))
        news = self._news = FollowInstruction.Feedback(viewpoint=route[-1], moves=len(route) - 1, distance=distance)
        del ahead[: next((at for at, (name, _) in enumerate(ahead) if name == place.viewpoint), 0)]
        if ahead:
            news.clause, news.landmark = ahead[0][1].clause, ahead[0][1].landmark
            del ahead[: ahead[0][0] == place.viewpoint]
        self._send()

    def keep_up(self) -> None:
        """Tell of any new step, or new reason to stand still."""
        if self._errand.left and self._note_activity():
            self._send()
        if self._was_holding != self._waiter.is_holding:
            self._was_holding ^= True
            self._assignment.on_activity()

    def _note_activity(self) -> bool:
        reason, assignment = self._waiter.reason, self._assignment
        activity = f"{self._errand} {reason.capitalize()}." if reason else str(self._errand)
        if is_new := activity != assignment.activity:
            assignment.activity = activity
            assignment.on_activity()
        return is_new

    def _send(self) -> None:
        self._news.step, self._news.activity = self._errand.done + 1, self._assignment.activity
        if self._assignment.goal:
            self._assignment.goal.publish_feedback(self._news)
