"""The `learch` planner: it follows directions clause by clause, on a map or while it makes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from aps_nav.directions.lessons import Lessons
from aps_nav.directions.parts import Part, route_of
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.policy import Options, choose, options_of
from aps_nav.directions.reader import Reader
from aps_nav.directions.terrain import Terrains
from aps_nav.errors import BlockedError, InstructionError
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning.navigator import Preview, Situation
from aps_nav.scene.word_vectors import is_known

MAX_LOOKS = 120  # at unknown viewpoints, for one instruction


@dataclass
class _ClauseRun:
    """One instruction in progress."""

    text: str
    task: ClauseTask | None = None
    ahead: list[tuple[str, Part]] = field(default_factory=list)  # the viewpoints to come, each with its clause
    part: Part | None = None  # the one being carried out
    is_settled: bool = False  # on where to end
    looks: int = 0


class ClauseNavigator:
    """A `Navigator`. `describe` is the speaker's wording of a route."""

    finds_detours = True
    least_confidence = 0.3

    def __init__(self, reader: Reader, describe: Callable[[Situation, Sequence[str]], str]) -> None:
        self.reader, self._describe, self.terrains = reader, describe, Terrains()
        self._last: tuple[object, SegmentPlanner] | None = None

    def check(self, instruction: str) -> None:
        """Refuse a text that is empty, too long, or wholly unknown."""
        self.reader.steps(instruction)
        if not any(map(is_known, tokenize(instruction))):
            raise InstructionError("the robot knows none of the instruction's words")

    def reset(self, instructions: Sequence[str]) -> None:
        """Begin a batch of instructions."""
        self._runs = [_ClauseRun(instruction) for instruction in instructions]

    def act(self, situations: Sequence[Situation]) -> list[str | None]:
        """Choose each robot's next viewpoint."""
        return [self._act(run, situation) for run, situation in zip(self._runs, situations, strict=True)]

    def preview(self, instruction: str, situations: Sequence[Situation]) -> Preview:
        """The best route on the map as it is. Several headings mean that the heading is unknown."""
        first = situations[0]
        task = ClauseTask(
            instruction, self.reader.steps(instruction), first.viewpoint, None if situations[1:] else first.yaw
        )
        planner = self._plan(task, first.site)
        parts = planner.parts(end := planner.best_end())
        return Preview(route_of(parts), planner.confidence(end), parts)

    def describe(self, situation: Situation, route: Sequence[str]) -> str:
        """The speaker's wording of a route."""
        return self._describe(situation, route)

    def choose(self, options: Options, planner: SegmentPlanner) -> int:
        """The policy's choice on an unmapped site. Training puts a teacher's in its place."""
        return choose(options, self.reader.learned.policy)

    def task(self, text: str, situation: Situation) -> ClauseTask:
        """An instruction, as told from the robot's pose."""
        return ClauseTask(text, self.reader.steps(text), situation.viewpoint, situation.yaw)

    def _plan(self, task: ClauseTask, site: Site, is_searching: bool = False) -> SegmentPlanner:
        """A preview and the drive after it share one search."""
        terrain, lessons = self.terrains(site), Lessons.of(site)
        if not self._last or self._last[0] != (terrain, task, lessons, is_searching):
            planner = SegmentPlanner(terrain, task, self.reader.cost(terrain, is_searching), lessons)
            self._last = (terrain, task, lessons, is_searching), planner
        return self._last[1]

    def _act(self, run: _ClauseRun, situation: Situation) -> str | None:
        site, here = situation.site, situation.viewpoint
        if run.ahead and run.ahead[0][0] == here:
            run.ahead.pop(0)
        elif run.ahead and not run.is_settled and not site.route(here, {run.ahead[0][0]} & {*site.positions}):
            run.ahead.clear()  # it was only going to look
        while not (target := _next_towards(run, site, here)) and not run.is_settled:
            self._decide(run, situation)
        return target

    def _decide(self, run: _ClauseRun, situation: Situation) -> None:
        site, here = situation.site, situation.viewpoint
        task = run.task = run.task or self.task(run.text, situation)
        if not site.route(here, {task.start}.intersection(site.positions)):  # the map has lost the start
            raise BlockedError(f"the map has no way from {here} back to {task.start}, where the directions begin")
        planner = self._plan(task, site, run.looks > 0)
        end, steps, numbers = planner.best_end(), None, planner.terrain.segments.numbers
        run.is_settled = True
        if planner.terrain.is_unmapped or run.looks:
            options = options_of(planner, numbers[task.start], numbers[here], run.looks)
            row = self.choose(options, planner) if run.looks < MAX_LOOKS else 0
            end, steps, run.is_settled = int(options.viewpoints[row]), int(options.steps[row]), row == 0
        parts = planner.parts(end, steps)
        run.part, run.ahead = parts[0], [(viewpoint, part) for part in parts for viewpoint in part.route[1:]]
        if run.looks or not run.is_settled:
            goal = parts[-1].route[-1]
            run.ahead = [(goal, next((part for _, part in reversed(run.ahead)), parts[-1]))]
            run.looks += 1


def _next_towards(run: _ClauseRun, site: Site, here: str) -> str | None:
    """The next viewpoint of the plan. If the way there is shut, the robot goes round to where its clause ends."""
    while run.ahead:
        (viewpoint, run.part), *later = run.ahead
        if site.graph.has_edge(here, viewpoint):
            return viewpoint
        ends_clause = not later or later[0][1] is not run.part
        if ends_clause and (way := site.route(here, {viewpoint}.intersection(site.positions)))[1:]:
            return way[1]
        if not later and viewpoint != here:
            raise BlockedError(f"the map has no way from {here} to {viewpoint}")
        run.ahead = later
    return None
