"""A task on the scene: what the robot does for its steps, and the plan that holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from aps_nav.directions.parts import Part
from aps_nav.errors import InstructionError
from aps_nav.geometry import Point
from aps_nav.language.task import Approach, Hold, Move, Reference, Step, Turn, Wait
from aps_nav.mapping.site import Site
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.destinations import Destination
from aps_nav.planning.imagined import Clearance
from aps_nav.planning.navigator import Clues, Preview
from aps_nav.planning.roadmap import Waypoint
from aps_nav.scene.entities import Entity


@dataclass(frozen=True)
class Start:
    """Where a robot sets off: the points from where it stands to just before a viewpoint, and the yaws it may have."""

    site: Site
    clearance: Clearance
    viewpoint: str
    lead_in: Sequence[Point]
    yaws: Sequence[float]
    origin: Destination | None = None  # where "come back" leads
    began: Destination | None = None  # the start of the errand that this goes on with, if it does

    @property
    def destination(self) -> Destination:
        """The start, as somewhere to come back to."""
        return self.began or Destination(self.viewpoint, spot=self.lead_in[0])


@dataclass(frozen=True)
class LookAt:
    """Turn towards a point."""

    point: Point


@dataclass(frozen=True)
class Visit:
    """Go to a destination by the shortest way that a barrier leaves, or only as far as a `limit` says."""

    destination: Destination
    barrier: Barrier = field(default_factory=Barrier)
    limit: Approach | None = None


@dataclass(frozen=True)
class Trace:
    """Keep to a course that was asked for. No other way is taken if it is blocked."""

    waypoints: Sequence[Waypoint]
    barrier: Barrier = field(default_factory=Barrier)


@dataclass(frozen=True)
class Navigate:
    """Let the navigator follow directions. The `preview` is its route from the pose at which they begin."""

    text: str
    clues: Clues = field(default_factory=Clues)
    barrier: Barrier = field(default_factory=Barrier)
    preview: Preview | None = None
    is_begun: bool = False  # and was cut short


Action = Turn | Move | Wait | Hold | LookAt | Visit | Trace | Navigate


@dataclass(frozen=True)
class Choice:
    """One of the places that an ambiguous phrase may mean."""

    name: str
    room: str
    x: float
    y: float


@dataclass(frozen=True)
class Stage:
    """A step in words; and for directions their clauses, or else their route and the yaw at its start."""

    words: str
    parts: Sequence[Part] = ()
    route: Sequence[str] = ()
    yaw: float = 0.0


@dataclass
class Plan:
    """Beside a `refusal`, the path is as much as could be planned."""

    path: list[Point] = field(default_factory=list)
    route: list[str] = field(default_factory=list)
    yaw: float = 0.0  # at the end
    actions: list[Action] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)  # each step and what its phrases matched; then any caveats
    confidence: float = 0.0
    refusal: InstructionError | None = None
    choices: list[Choice] = field(default_factory=list)
    steps: Sequence[Step] = ()
    step_numbers: list[int] = field(default_factory=list)  # for each action
    goals: dict[int, Entity] = field(default_factory=dict)  # what the goals of those steps matched
    chosen: Mapping[Reference, Entity] = field(default_factory=dict)  # by a person's answers
    began: Destination | None = None  # where it sets off, or where the errand that it goes on with did

    @property
    def parts(self) -> list[Part]:
        """The clauses of all the directions that were planned clause by clause."""
        return [part for stage in self.stages for part in stage.parts]
