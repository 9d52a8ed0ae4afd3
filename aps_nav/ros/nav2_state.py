"""Whether Nav2 takes goals. Its action is on offer once it is configured, but it rejects goals until it is active."""

import time
from typing import Any

from action_msgs.srv import CancelGoal
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState

from aps_nav.errors import NotYetError
from aps_nav.ros import names
from aps_nav.ros.diagnostics import out_of_sight
from aps_nav.ros.node import StackNode

_PERIOD = 0.5  # seconds between questions
_DISCOVERY = 1.5  # seconds after which a server that shows no lifecycle is taken to have none
_MEMORY = 3.0  # seconds for which an answer holds


class Nav2State:
    """It asks the node that offers the action for its lifecycle state. It needs no nav2_msgs, and never blocks."""

    def __init__(self, node: StackNode) -> None:
        self._node, self.action = node, node.resolve_topic_name(names.NAV2)
        self._offer = node.create_client(CancelGoal, f"{self.action}/_action/cancel_goal")  # never called
        self._server, self._found = "", 0.0  # the node's full name, and when it was first seen
        self._client: Any = None
        self._question: Any = None
        self._answer: tuple[float, State] | None = None
        node.create_timer(_PERIOD, self._ask, clock=node.steady_clock)

    def is_offered(self) -> bool:
        """Whether any node offers the action, active or not."""
        return bool(self._offer.service_is_ready())

    def check(self) -> str:
        """Raise unless it is active."""
        if not self.is_offered():
            advice = f"start Nav2, or use controller:=direct{out_of_sight(self._node)}"
            raise NotYetError(f"no Nav2: no node offers {self.action}; {advice}")
        answer = self._answer
        if not answer or time.monotonic() - answer[0] > _MEMORY:
            raise NotYetError(f"no Nav2: the node that offers {self.action} has not said whether it is active")
        if answer[1].id != State.PRIMARY_STATE_ACTIVE:
            raise NotYetError(
                f"no Nav2: {self._server} is {answer[1].label}, so it rejects goals; "
                "see the log of its lifecycle manager, which may be waiting for a map or an initial pose"
            )
        return f"Nav2 offers {self.action}"

    def _ask(self) -> None:
        self._find_server()
        if self._client and self._client.service_is_ready():
            if self._question and not self._question.done():
                self._client.remove_pending_request(self._question)
            self._question = self._client.call_async(GetState.Request())
            self._question.add_done_callback(lambda asked: self._note(asked.result().current_state))
        elif self._client and time.monotonic() - self._found > _DISCOVERY:
            self._note(State(id=State.PRIMARY_STATE_ACTIVE))

    def _note(self, state: State) -> None:
        self._answer = time.monotonic(), state

    def _find_server(self) -> None:
        offers = self._node.get_publishers_info_by_topic(f"{self.action}/_action/status")
        known = [offer for offer in offers if offer.node_namespace.startswith("/")]  # a name comes after its topics
        server = f"{known[-1].node_namespace.rstrip('/')}/{known[-1].node_name}" if known else ""
        if server != self._server:
            if self._client:
                self._node.destroy_client(self._client)
            self._server, self._found, self._question, self._answer = server, time.monotonic(), None, None
            self._client = self._node.create_client(GetState, f"{server}/get_state") if server else None
