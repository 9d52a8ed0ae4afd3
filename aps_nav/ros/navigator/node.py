"""The node that takes instructions, on a topic or as goals, and publishes results and the state."""

from typing import Any

import msgspec
from std_msgs.msg import String
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult, State
from aps_msgs.srv import GetOutcome, PreviewInstruction
from aps_nav.errors import ApsError, InstructionError, describe
from aps_nav.language.stops import is_stop
from aps_nav.language.tokens import check_instruction
from aps_nav.planning.outcomes import last_of
from aps_nav.ros import names
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.gate import EchoFilter, Gate, OutcomeError, halts
from aps_nav.ros.messages import header_now, state_now
from aps_nav.ros.navigator.logbook import FILE_NAME as LOG_NAME
from aps_nav.ros.navigator.logbook import Logbook
from aps_nav.ros.navigator.pilot import Assignment, Pilot, code_of
from aps_nav.ros.node import LATCHED, LATCHED_READER, QUEUE_DEPTH, StackNode

_LOGGED_CHARACTERS = 60
_SETTLING = 4.0  # seconds; DDS may take three to find a new publisher
_STOP_PERIOD = 0.25  # seconds between tries to deliver a stop


class NavigatorNode(StackNode):
    """Follows one instruction at a time, and never queues one."""

    def __init__(self) -> None:
        super().__init__("navigator")
        self._pilot = Pilot(self)
        self._gate, self._echoes = Gate(), EchoFilter(self.setting("repeat_window"))
        self._assignment: Assignment | None = None
        self._phase = ""
        self._stop = self.create_client(Trigger, names.STOP)
        self._stop_timer = self.create_timer(_STOP_PERIOD, self._deliver_stop, clock=self.steady_clock)
        self._stop_timer.cancel()
        self._results = self.create_publisher(InstructionResult, names.INSTRUCTION_RESULT, QUEUE_DEPTH)
        site = self.path_setting("site")
        self._log = Logbook(
            self.path_setting("instruction_log") or (site and site / LOG_NAME), self.get_logger().warning
        )
        self._unfinished = self._log.unfinished()
        self._settling = self.create_timer(_SETTLING, self._own_up, clock=self.steady_clock)

    def start(self) -> None:
        """Listen at once, while the weights still load."""
        group = self.reentrant
        self.create_subscription(String, names.INSTRUCTION, self._on_text, QUEUE_DEPTH, callback_group=group)
        self.create_subscription(State, names.MOTION_PERMIT, self._on_permit, LATCHED_READER)
        self.create_subscription(State, names.PREPARATION, self._on_preparation, LATCHED_READER, callback_group=group)
        self._server = self.serve_action(FollowInstruction, names.FOLLOW_INSTRUCTION, self._on_goal)
        self.create_service(PreviewInstruction, names.PREVIEW, self._on_preview, callback_group=group)
        self.create_service(GetOutcome, names.GET_OUTCOME, self._on_get_outcome)
        self._states = self.create_publisher(State, names.STATE, LATCHED)
        self._weights = self.worker.submit(self._pilot.load_weights)
        self._publish_state()
        Diagnostics(self, state=self._check_state)

    def _own_up(self) -> None:
        """Give the result of an instruction in which the last navigator died, once listeners have found this one."""
        self._settling.cancel()
        if self._unfinished is not None:
            assignment, self._unfinished = Assignment(self._unfinished), None
            assignment.fail(ApsError("the navigator ended while it followed this instruction, which does not resume"))
            self._log.end()
            self._conclude(assignment)

    def _check_state(self) -> str:
        state = self._gate.state
        if state.phase == State.FAULT:
            raise ApsError(state.detail)
        return f"{state.phase}: {state.detail}"

    def _on_permit(self, permit: State) -> None:
        self._gate.permit = permit
        if permit.phase != State.READY:
            self._pilot.close_question()
            if self._assignment:
                self._assignment.halted = True
        self._publish_state()

    async def _on_preparation(self, preparation: State) -> None:
        self._gate.preparation, self._gate.own = preparation, None
        self._publish_state()
        if preparation.phase == State.READY:
            self._gate.own = await self.offload(lambda: self._get_ready(preparation.detail))
            self._publish_state()

    def _get_ready(self, mapped: str) -> State:
        try:
            self._weights.result()
            request = self._pilot.load_site()
        except Exception as error:  # the node stays up, and the state says why
            if not self.closing.is_set():
                self.get_logger().error(f"fault: {describe(error)}")
            return State(phase=State.FAULT, detail=describe(error))
        detail = "; ".join(filter(None, [mapped, request, "send instructions"]))
        return State(phase=State.READY, progress=1.0, detail=detail)

    async def _on_text(self, message: String) -> None:
        await self._handle(Assignment(message.data))

    async def _on_goal(self, goal: Any) -> FollowInstruction.Result:
        outcome = await self._handle(Assignment(goal.request.instruction, goal))
        if outcome.error_code == InstructionResult.NONE:
            goal.succeed()
        else:
            goal.canceled() if goal.is_cancel_requested else goal.abort()
        return FollowInstruction.Result(outcome=outcome)

    async def _on_preview(
        self, request: PreviewInstruction.Request, response: PreviewInstruction.Response
    ) -> PreviewInstruction.Response:
        try:
            check_instruction(request.instruction)
            self._gate.check_preview()
            self._gate.previewing = True
            try:
                await self.offload(lambda: self._pilot.preview(request.instruction, response))
            finally:
                self._gate.previewing = False
        except Exception as error:  # the node stays up, and the caller hears why
            response.error_code, response.error_msg = code_of(error), describe(error)
        return response

    def _on_get_outcome(self, request: GetOutcome.Request, response: GetOutcome.Response) -> GetOutcome.Response:
        try:
            if request.instruction:
                check_instruction(request.instruction)
            elif self._assignment:
                raise ApsError("the robot is still following an instruction; wait for its result, or stop it")
            response.outcome = msgspec.json.encode(last_of(self._log.outcomes, request.instruction)).decode()
        except ApsError as error:
            response.error_msg = describe(error)
        return response

    async def _handle(self, assignment: Assignment) -> InstructionResult:
        try:
            if assignment.goal and assignment.goal.request.task and not is_stop(assignment.text):
                assignment.take_task(assignment.goal.request.task)
            is_stop_task = assignment.task is not None and assignment.task.act == "stop"
            if is_stop_task or (assignment.task is None and halts(assignment.text, self._gate.state)):
                self._halt()
                if not is_stop_task and not is_stop(assignment.text):
                    raise OutcomeError(InstructionResult.HALTED, "the robot is halted; run `aps-nav start` to resume")
            else:
                self._admit(assignment)
                await self._follow(assignment)
        except Exception as error:  # the node stays up, and the result says why
            if isinstance(error, InstructionError) and not assignment.goal:
                self._echoes.withdraw(assignment.text)
            assignment.fail(error)
        return self._conclude(assignment)

    def _conclude(self, assignment: Assignment) -> InstructionResult:
        result = assignment.result
        result.header = header_now(self)
        self._log.add(result, assignment.start)
        self._results.publish(result)
        ending = result.error_msg or (f"done after {result.distance:.1f} m" if result.route else "halted")
        self.get_logger().info(f"{result.instruction[:_LOGGED_CHARACTERS]!r}: {ending}")
        return result

    def _halt(self) -> None:
        if self._assignment:
            self._assignment.halted = True
        self._gate.stop_pending = True
        self._publish_state()
        self._stop_timer.reset()
        self._deliver_stop()

    def _deliver_stop(self) -> None:
        """Keep calling `stop` until the robot confirms it, for it may not have been discovered yet."""
        if self._stop.service_is_ready():
            self._stop.call_async(Trigger.Request()).add_done_callback(self._on_stopped)

    def _on_stopped(self, _: Any) -> None:
        self._stop_timer.cancel()
        self._gate.stop_pending = False
        self._publish_state()

    def _admit(self, assignment: Assignment) -> None:
        check_instruction(assignment.text)
        if not assignment.goal:
            self._echoes.check(assignment.text)
        self._gate.check()
        if not assignment.goal:
            self._echoes.accept(assignment.text)

    async def _follow(self, assignment: Assignment) -> None:
        self._own_up()
        self._log.begin(assignment.text)
        self._assignment, self._gate.following = assignment, assignment.text
        self._publish_state()
        try:
            await self.offload(lambda: self._pilot.drive(assignment))
        finally:
            self._assignment, self._gate.following = None, ""
            self._publish_state()
            self._log.end()

    def _publish_state(self) -> None:
        state = self._gate.state
        self._states.publish(state_now(self, state.phase, state.detail, state.progress))
        if state.phase in (State.READY, State.HALTED) and self._phase not in (state.phase, State.NAVIGATING):
            self.get_logger().info(f"{state.phase}: {state.detail}")
        self._phase = state.phase
