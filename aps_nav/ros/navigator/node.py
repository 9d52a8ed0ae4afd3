"""The node that takes instructions, on a topic or as goals, and publishes results and the state."""

import math
import time
from typing import Any

import msgspec
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult, State
from aps_msgs.srv import GetOutcome, PreviewInstruction
from aps_nav.errors import ApsError, HaltedError, InstructionError, describe
from aps_nav.language.stops import halts_motion, is_stop
from aps_nav.language.task import Task
from aps_nav.language.tokens import check_instruction, tokenize
from aps_nav.planning.outcomes import last_of
from aps_nav.ros import names
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.gate import EchoFilter, Gate, OutcomeError
from aps_nav.ros.messages import header_now, state_now
from aps_nav.ros.navigator.assignment import Assignment, code_of
from aps_nav.ros.navigator.logbook import FILE_NAME as LOG_NAME
from aps_nav.ros.navigator.logbook import Logbook
from aps_nav.ros.navigator.pilot import Pilot
from aps_nav.ros.node import LATCHED, LATCHED_READER, QUEUE_DEPTH, StackNode

_LOGGED_CHARACTERS = 60
_SETTLING = 4.0  # seconds; DDS may take three to find a new publisher
_CONFIRMING = 3.0  # seconds that a correction waits for the pause before it
_CHARGE_PERIOD, _CHARGE_RETRY = 1.0, 300.0  # seconds between looks at the battery, and between trips to charge
_STOP_PERIOD = 0.25  # seconds between tries to deliver a stop


class NavigatorNode(StackNode):
    """Follows one instruction at a time, and never queues one."""

    def __init__(self) -> None:
        super().__init__("navigator")
        self._pilot = Pilot(self)
        self._gate, self._echoes = Gate(), EchoFilter(self.setting("repeat_window"))
        self._assignment: Assignment | None = None
        self._phase, self._next_charge = "", 0.0
        self._repeats = EchoFilter(self.setting("repeat_window"))  # of texts that go on with an errand
        self._alarms, self._reader = 0, self.new_worker()  # the texts so far that would halt a moving robot
        self._halts = {service: self.create_client(Trigger, service) for service in (names.STOP, names.PAUSE)}
        self._resume = self.create_client(Trigger, names.RESUME)
        self._explore = self.create_client(Trigger, names.BEGIN_EXPLORING)
        self._halt_timer = self.create_timer(_STOP_PERIOD, self._deliver_halt, clock=self.steady_clock)
        self._halt_timer.cancel()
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
        self.create_subscription(Empty, names.CONTINUE, self._on_button, 1, callback_group=group)
        self.create_subscription(State, names.MOTION_PERMIT, self._on_permit, LATCHED_READER)
        self.create_subscription(State, names.PREPARATION, self._on_preparation, LATCHED_READER, callback_group=group)
        self._server = self.serve_action(FollowInstruction, names.FOLLOW_INSTRUCTION, self._on_goal)
        self.create_service(PreviewInstruction, names.PREVIEW, self._on_preview, callback_group=group)
        self.create_service(GetOutcome, names.GET_OUTCOME, self._on_get_outcome)
        self.create_service(Trigger, names.EXPLORE_MORE, self._on_explore_more, callback_group=group)
        self._states = self.create_publisher(State, names.STATE, LATCHED)
        self._weights = self.worker.submit(self._pilot.load_weights)
        self._publish_state()
        Diagnostics(self, state=self._check_state, battery=self._pilot.charger.battery.check)
        if self.setting("auto_charge"):
            self.create_timer(_CHARGE_PERIOD, self._charge_if_due, group, self.steady_clock)

    async def _charge_if_due(self) -> None:
        is_idle = self._gate.state.phase == State.READY and not self._gate.previewing
        if is_idle and time.monotonic() > self._next_charge and (task := self._pilot.charger.trip):
            self._next_charge = math.inf
            result = await self._handle(Assignment("Go and charge: the battery is low.", task=task))
            self._next_charge = time.monotonic() + _CHARGE_RETRY * (result.error_code != InstructionResult.NONE)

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
            self._interrupt(is_stop=not permit.may_continue)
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

    async def _on_button(self, _: Empty) -> None:
        await self._handle(Assignment("continue", task=Task("continue")))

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

    async def _on_explore_more(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """The gate shuts first, so that no instruction can set off meanwhile."""
        gate, asked = self._gate, State(phase=State.EXPLORING, detail="setting off to explore more")
        before = gate.preparation
        try:
            gate.check()
            self._pilot.charger.battery.check()
            gate.preparation = asked
            self._publish_state()
            self._pilot.drop_errand()
            self._pilot.close_question()
            return await self.offload(lambda: self.call(self._explore, resend=False))
        except ApsError as error:
            if gate.preparation is asked:
                gate.preparation = before
                self._publish_state()
            return Trigger.Response(message=describe(error))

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
            if assignment.task.act == "stop" if assignment.task else is_stop(assignment.text):
                self._halt(names.STOP)
            else:
                await self._obey(assignment)
        except Exception as error:  # the node stays up, and the result says why
            if isinstance(error, InstructionError) and not assignment.goal:
                self._echoes.withdraw(assignment.text)
            assignment.fail(error)
        return self._conclude(assignment)

    async def _obey(self, assignment: Assignment) -> None:
        """A text that may be an alarm halts the robot at once. Only then is it read, to see if it was a correction."""
        text, running, state = assignment.text, self._assignment, self._gate.state
        is_driving = running and not (running.halted or self._pilot.is_holding)
        is_alarm = not assignment.task and halts_motion(text, running.text if running else None)
        is_halting = is_alarm and bool(is_driving or state.phase == State.EXPLORING)
        self._alarms += is_alarm
        if is_halting:
            self._halt(names.PAUSE if running else names.STOP)
        try:
            if is_halting:
                advice = 'paused; say "continue" to go on' if running else "halted; run `aps-nav start` to resume"
                raise OutcomeError(InstructionResult.HALTED, f"the robot is {advice}")
            self._admit(assignment)
        except ApsError:  # the refusal stands whatever happens during the reading, or an order could wait its turn
            alarms, act = self._alarms, ""
            if (running or state.may_continue) and not (running and tokenize(running.text) == tokenize(text)):
                act = await self.offload(lambda: self._pilot.going_on(assignment.task or text), self._reader)
            if not act or (act == "continue" and is_driving):
                raise
            await self._go_on(assignment, act, alarms)
        else:
            await self._follow(assignment)

    async def _go_on(self, assignment: Assignment, act: str, alarms: int) -> None:
        """Release a robot that waits for the word, or take over from an errand, unless a later text has cried out."""
        if not assignment.goal:
            self._repeats.check(assignment.text)
            self._repeats.accept(assignment.text)
        running, gate = self._assignment, self._gate
        if running and act == "continue" and not running.halted:
            self._pilot.release()
            assignment.result.understood = ["Go on with the errand."]
            return
        if running:
            running.is_replaced = not running.halted
        while running and self._assignment is running:
            await self.offload(lambda: None)
        await self.offload(lambda: self.wait_until(lambda: not gate.halting, "no pause was confirmed", _CONFIRMING))
        if alarms != self._alarms:
            raise OutcomeError(InstructionResult.HALTED, "a later text has halted the robot")
        if gate.state.phase == State.HALTED and gate.state.may_continue and not self._assignment:
            assignment.lift_pause = self._lift_pause
        else:
            gate.check()
        assignment.heard = time.monotonic()
        await self._follow(assignment)

    def _lift_pause(self) -> None:
        """On the worker. The driver refuses if the robot has been stopped meanwhile."""
        if not (answer := self.call(self._resume, resend=False)).success:
            raise HaltedError(answer.message)

    def _conclude(self, assignment: Assignment) -> InstructionResult:
        result = assignment.result
        result.header = header_now(self)
        self._log.add(result, assignment.start)
        self._results.publish(result)
        done = f"done after {result.distance:.1f} m" if result.route else "done" if result.understood else "halted"
        ending = result.error_msg or done
        self.get_logger().info(f"{result.instruction[:_LOGGED_CHARACTERS]!r}: {ending}")
        return result

    def _halt(self, service: str) -> None:
        """A stop outranks a pause."""
        self._alarms += service == names.STOP
        self._gate.halting = names.STOP if names.STOP in (service, self._gate.halting) else service
        self._interrupt(is_stop=service == names.STOP)
        self._publish_state()
        self._halt_timer.reset()
        self._deliver_halt()

    def _interrupt(self, is_stop: bool) -> None:
        if self._assignment:
            self._assignment.is_stopped |= is_stop
            self._assignment.halted = True
        if is_stop:
            self._pilot.drop_errand()

    def _deliver_halt(self) -> None:
        """Keep calling until the robot confirms it, for it may not have been discovered yet."""
        client = self._halts.get(service := self._gate.halting)
        if client and client.service_is_ready():
            client.call_async(Trigger.Request()).add_done_callback(lambda _: self._on_halted(service))

    def _on_halted(self, service: str) -> None:
        """A pause counts once the permit shows it too, so that the permit cannot end the instruction after it."""
        if service == self._gate.halting and (service == names.STOP or self._gate.permit.phase != State.READY):
            self._halt_timer.cancel()
            self._gate.halting = ""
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
        assignment.on_activity = lambda: self.executor.create_task(self._publish_state)
        self._publish_state()
        try:
            await self.offload(lambda: self._pilot.drive(assignment))
        finally:
            self._assignment, self._gate.following = None, ""
            self._publish_state()
            self._log.end()

    def _publish_state(self) -> None:
        gate, running = self._gate, self._assignment
        gate.activity, gate.is_holding = running.activity if running else "", self._pilot.is_holding
        state = gate.state
        more = {"activity": state.activity, "may_continue": state.may_continue}
        self._states.publish(state_now(self, state.phase, state.detail, state.progress, **more))
        if state.phase in (State.READY, State.HALTED) and self._phase not in (state.phase, State.NAVIGATING):
            self.get_logger().info(f"{state.phase}: {state.detail}")
        self._phase = state.phase
