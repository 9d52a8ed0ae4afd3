"""The one way from an instruction to a plan. Every interface asks here before any motion."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from aps_nav.directions.lessons import SAME_SPOT, Lesson, Lessons
from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.labels import tidied
from aps_nav.language.spelling import respell
from aps_nav.language.stops import is_stop
from aps_nav.language.task import Follow, Go, Reference, Task, Trip
from aps_nav.language.telling import lines_of
from aps_nav.language.tokens import check_instruction, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning import objections
from aps_nav.planning.actions import Plan, Stage, Start
from aps_nav.planning.clues import check_landmarks
from aps_nav.planning.courses import length_of
from aps_nav.planning.descriptions import as_described
from aps_nav.planning.errands import Errand, corrected, goes_on, others, pinned
from aps_nav.planning.grounding import WhichOneError
from aps_nav.planning.navigator import Navigator, Preview, Situation
from aps_nav.planning.questions import OpenQuestion, answered, is_answer
from aps_nav.planning.rehearsal import Check, Rehearsal
from aps_nav.planning.shown_ends import ending_at
from aps_nav.scene.entities import Entity
from aps_nav.scene.mentions import name_bounds
from aps_nav.scene.scene import scene_of
from aps_nav.settings import MAX_MOVES


def as_meant(text: str, site: Site) -> str:
    """A text without its slips of spelling. The words of the site's names and demonstrations are none."""
    check_instruction(text)
    taught = {word for lesson in Lessons.of(site).shown if not lesson.verdict for word in tokenize(lesson.text)}
    return respell(text, scene_of(site).names.words | taught)


class Planner:
    """Unless it may `refuse`, a text that cannot be obeyed is taken as directions. `weights` may hold a parser."""

    def __init__(
        self, navigator: Navigator, weights: Path | None = None, refuse: bool = True, max_moves: int = MAX_MOVES
    ) -> None:
        from aps_nav.language.parser import load_parser  # a node imports this module before it may wait for torch

        self.navigator, self._parse = navigator, load_parser(weights)
        self._refuse, self._max_moves = refuse, max_moves
        self._question: OpenQuestion | None = None

    def plan(self, instruction: str | Task, start: Start, is_shown: bool = True, errand: Errand | None = None) -> Plan:
        """It changes nothing but what an answer refers to. Unless a plan `is_shown`, its path may be unfinished.

        "Continue" and a correction go on with any `errand` that was cut short.
        """
        check, text = partial(self._check, start.site) if is_shown or self._refuse else None, ""
        try:
            if isinstance(instruction, str):
                text = as_meant(instruction, start.site)
                if taught := self._as_taught(text, start):
                    return taught
                instruction = self._parse(text, name_bounds(tidied(text), scene_of(start.site).names))
            if errand and goes_on(instruction, text, errand) and not (self._question and instruction.act == "answer"):
                return self._go_on(instruction, text, replace(start, began=errand.plan.began), errand)
            plan = self._plan(instruction, text, start, check, {})
        except InstructionError as error:
            plan = Plan(refusal=error)
        if plan.refusal and not self._refuse and text and not is_stop(text):
            return Rehearsal(self.navigator, start, {}, check).run(Task(steps=(Follow(text),)))
        return plan

    def going_on(self, instruction: str | Task, errand: Errand | None) -> str:
        """The act of a text that would go on with an errand, and else nothing. Any thread may ask."""
        try:
            task, text = (self._parse(instruction), instruction) if isinstance(instruction, str) else (instruction, "")
        except InstructionError:
            return ""
        is_awaited = task.act == "answer" and (question := self._question) and question.began
        return task.act if is_awaited or goes_on(task, text, errand) else ""

    def close_question(self) -> None:
        """No later text is an answer, since the robot has set off or been halted."""
        self._question = None

    def wording(self, plan: Plan, site: Site) -> str:
        """A plan in words. The speaker takes a moment over directions, so it is asked only now."""
        return " ".join(stage.words or self._wording(stage, site) for stage in plan.stages)

    def _as_taught(self, text: str, start: Start) -> Plan | None:
        """The plan for a sentence that a person has demonstrated or corrected from about here."""
        site, lessons = start.site, Lessons.of(start.site)
        number = lessons.repeated(text, site.positions[start.viewpoint])
        correction = lessons.corrected(text, start.lead_in[0], None if start.yaws[1:] else start.yaws[0], site.tags)
        if correction and not is_stop(text):
            task = self._parse(text, name_bounds(tidied(text), scene_of(site).names))
            task, chosen = ending_at(task, correction.path[-1], scene_of(site))
            self._question = None
            return Rehearsal(self.navigator, start, chosen, None).run(task)
        return None if number is None or is_stop(text) else self._repeat(text, lessons.shown[number], start)

    def _repeat(self, text: str, lesson: Lesson, start: Start) -> Plan:
        """A person has shown what the text means, so only the map can refuse it."""
        check: Check = lambda step, preview, metres: objections.check_length(preview, self._max_moves)  # noqa: E731
        last = next((step for step in reversed(self._parse(text).steps) if isinstance(step, Trip)), Trip())
        directions = Follow(tidied(text), avoid=last.avoid, within=last.within)
        self._question, plan = None, Rehearsal(self.navigator, start, {}, check).run(Task(steps=(directions,)))
        if not plan.refusal and math.dist(plan.path[-1], lesson.path[-1]) > SAME_SPOT:
            plan.refusal = NoRouteError("the map has no route for these words to where they were taught to lead")
        return plan

    def _go_on(self, task: Task, text: str, start: Start, errand: Errand) -> Plan:
        self._question, check = None, partial(self._check, start.site)
        if task.act == "continue":
            return Rehearsal(self.navigator, start, errand.plan.chosen, check).resume(errand)
        task, replaced = corrected(errand, task)
        chosen, first, scene = dict(pinned(errand, replaced)), task.steps[0], scene_of(start.site)
        if isinstance(first, Go) and first.goal.selector == "other" and (taken := errand.plan.goals.get(replaced)):
            chosen[first.goal], *more = found = others(scene, first.goal, taken, Pose(*start.lead_in[0], start.yaws[0]))
            if more:
                asked = WhichOneError(scene, first.goal, found)
                self._question = OpenQuestion(task, chosen, asked, start.lead_in[0], start.began)
                return Plan(refusal=asked, choices=asked.choices)
        return self._plan(task, text, start, check, chosen)

    def _plan(
        self, task: Task, text: str, start: Start, check: Check | None, chosen: Mapping[Reference, Entity]
    ) -> Plan:
        task = as_described(task, scene_of(start.site))
        if refusal := objections.to_task(task, tidied(text), is_strict=self._refuse):
            self._question = None if task.act == "stop" else self._question
            return Plan(understood=lines_of(task), refusal=refusal)
        if is_answer(task):
            task, chosen = answered(self._question, task, start)
            start = replace(start, began=self._question.began) if self._question and chosen else start
        else:
            self._question = None
        plans = []
        for yaws in [start.yaws] if isinstance(task.steps[0], Trip) else [[yaw] for yaw in start.yaws]:
            plans.append(plan := Rehearsal(self.navigator, replace(start, yaws=yaws), chosen, check).run(task))
            if isinstance(plan.refusal, WhichOneError):
                self._question = OpenQuestion(task, chosen, plan.refusal, start.lead_in[0], start.began)
            if not plan.refusal:
                return plan
        return plans[0]

    def _check(self, site: Site, step: Follow, preview: Preview, metres: float) -> None:
        if self._refuse:
            self.navigator.check(step.text)
            check_landmarks(scene_of(site), step)
            objections.check_route(step, preview, metres, self.navigator.least_confidence)
            objections.check_length(preview, self._max_moves)

    def _wording(self, stage: Stage, site: Site) -> str:
        if not stage.parts:
            return self.navigator.describe(Situation(site, stage.route[0], stage.yaw), stage.route)
        metres = (length_of([site.positions[name][:2] for name in part.route]) for part in stage.parts)
        return " ".join(
            f"{part.clause} [{length:.0f} m{part.landmark and ', '}{part.landmark}]."
            for part, length in zip(stage.parts, metres, strict=True)
        )
