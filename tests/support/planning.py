"""Planning and driving through the one entry point, with a navigator that is no model."""

from aps_nav.language.task import Go, Reference, Task
from aps_nav.planning.actions import Start
from aps_nav.planning.executor import Executor
from aps_nav.planning.navigator import Journey, Preview
from aps_nav.planning.planner import Planner

ROUTE = ["0_0", "1_0", "2_0"]


class Credulous:
    """A navigator that takes `ROUTE` for any text, and keeps the texts."""

    least_confidence = 0.0
    finds_detours = False

    def __init__(self):
        self.heard = []

    def check(self, instruction):
        pass

    def reset(self, instructions):
        self.heard += instructions

    def act(self, situations):
        return [dict(zip(ROUTE, [*ROUTE[1:], None], strict=True))[at.viewpoint] for at in situations]

    def preview(self, instruction, situations):
        self.heard.append(instruction)
        return Preview(ROUTE, 0.5)

    def describe(self, situation, route):
        return "Walk."


def plan_from(site, instruction, viewpoint, yaw=0.0, clearance=lambda pose, metres: 0.0):
    """The plan, or its refusal raised."""
    start = Start(site, clearance, viewpoint, [site.positions[viewpoint][:2]], [yaw])
    plan = Planner(Credulous()).plan(instruction, start)
    if plan.refusal:
        raise plan.refusal
    return plan


def end_of(site, phrase, start):
    """The viewpoint that "go to" a phrase leads to."""
    return plan_from(site, Task(steps=(Go(Reference(phrase)),)), start).route[-1]


def obeyed(site, instruction, robot, spare_moves=0):
    """The journey of a robot that carries an instruction out."""
    plan = plan_from(site, instruction, robot.locate().viewpoint, robot.pose().yaw, robot.clearance)
    journey = Journey("", robot, site)
    list(Executor(journey, robot, Credulous(), spare_moves).run(plan.actions))
    return journey
