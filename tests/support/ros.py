"""A running stack, and a real rclpy node that watches and prods it."""

import gc
import itertools
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import Graph, InstructionResult, Observation, State
from aps_msgs.srv import Locate, ResetRobot
from aps_nav.ros.node import LATCHED_READER
from aps_nav.ros.runtime import destroy
from aps_nav.stack.environment import PROFILE_VARIABLE
from support.commands import command_line

PATIENCE = 180  # seconds: only a failing test waits so long
RESEND = 5

_numbers = itertools.count()


def new_namespace():
    return f"test_{os.getpid()}_{next(_numbers)}"


class Probe:
    """Spins only while the test waits for something."""

    def __init__(self, namespace):
        self.namespace = namespace
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context)
        self.node = rclpy.create_node("probe", namespace=f"/{namespace}", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}
        self.graphs = self.record(Graph, "graph", LATCHED_READER)
        self.observations = self.record(Observation, "observation", LATCHED_READER)
        self.results = self.record(InstructionResult, "instruction_result", 100)
        # DDS tells of subscriptions in order, so a navigator whose state has come will send its results too.
        self.states = self.record(State, "state", LATCHED_READER)
        self._instructions = self.node.create_publisher(String, "instruction", 100)

    def __enter__(self):
        gc.freeze()  # on a busy machine, a full collection of torch's objects outlasts the driver's keep-alive
        return self

    def __exit__(self, *_):
        gc.unfreeze()
        self._executor.shutdown()
        destroy(self.node)
        rclpy.try_shutdown(context=self._context)

    def record(self, kind, topic, qos):
        heard = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(message), qos)
        return heard

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not (value := holds()):
            assert time.monotonic() < deadline, f"gave up waiting; the last state was {self.states[-1:]}"
            self._executor.spin_once(0.02)
        return value

    def linger(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def finish(self, future):
        self.until(future.done)
        return future.result()

    def phase(self, phase):
        """Wait until the stack is in a phase, and return that state."""
        self.until(lambda: self.states and self.states[-1].phase in (phase, "fault"))
        assert self.states[-1].phase == phase, self.states[-1].detail
        return self.states[-1]

    def publish(self, text):
        self.until(lambda: self.states and self.node.count_publishers("instruction_result"))
        self.until(self._instructions.get_subscription_count)
        self._instructions.publish(String(data=text))

    def say(self, text):
        """Publish an instruction, and wait for the next result."""
        count = len(self.results)
        self.publish(text)
        return self.until(lambda: self.results[count:])[0]

    def call(self, kind, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.until(self._clients[name].service_is_ready)
        futures, sent = [], 0.0

        def answered():
            nonlocal sent
            if time.monotonic() - sent > RESEND:  # a request to a server that was killed is lost
                sent = time.monotonic()
                futures.append(self._clients[name].call_async(kind.Request(**fields)))
            return next((future for future in futures if future.done()), None)

        return self.until(answered).result()

    def send_goal(self, kind, name, on_feedback=None, **fields):
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, kind, name)
        self.until(self._clients[name].server_is_ready)
        return self.finish(self._clients[name].send_goal_async(kind.Goal(**fields), on_feedback))

    def instruct(self, text, on_feedback=None):
        return self.send_goal(FollowInstruction, "follow_instruction", on_feedback, instruction=text)

    def trigger(self, name):
        assert self.call(Trigger, name).success

    def where(self):
        return self.call(Locate, "sim/locate").place.viewpoint

    def reset(self, viewpoint, yaw=0.0):
        assert not self.call(ResetRobot, "sim/reset", viewpoint=viewpoint, yaw=yaw).error_msg


def arguments_of(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:  # it has just ended
        return []


class Stack:
    """`aps-nav up` in a process group and a namespace of its own."""

    def __init__(self, log, arguments, prefix=()):
        self.namespace, self._log = arguments.get("namespace") or new_namespace(), log
        arguments = ({} if "robot" in arguments else {"robot": "matterport", "scan": "flat"}) | arguments
        # The route planner would refuse made-up directions on sites whose evidence is random.
        defaults = {"adapt_steps": 1, "landmark_sources": "resnet", "planner": "greedy", "console": "false"}
        arguments = defaults | {"namespace": self.namespace} | arguments
        line = command_line("up", *(f"{name}:={value}" for name, value in arguments.items()))
        env = {name: value for name, value in os.environ.items() if name != PROFILE_VARIABLE}  # as a user's is
        with log.open("w") as out:
            self.process = subprocess.Popen([*prefix, *line], env=env, stdout=out, stderr=out, start_new_session=True)

    @property
    def log(self):
        return self._log.read_text()

    def nodes(self):
        """The running nodes' processes, by name."""
        lines = {child: arguments_of(child) for child in psutil.Process(self.process.pid).children()}
        return {line[3]: child for child, line in lines.items() if "aps_nav.ros.main" in line}

    def end(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE)


@contextmanager
def running(folder, **arguments):
    """A stack and its probe. No run may print a traceback, or Fast DDS's complaint of a profile."""
    stack = Stack(folder / f"{new_namespace()}.log", arguments)
    try:
        with Probe(stack.namespace) as probe:
            yield stack, probe
    finally:
        stack.end()
        print(stack.log)
    assert "Traceback" not in stack.log and "XMLPARSER" not in stack.log
