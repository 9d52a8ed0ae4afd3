"""What a text would make the robot do, and whether it is refused. Every interface asks here before any motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from aps_nav.directions.lessons import SAME_SPOT, Lesson, Lessons
from aps_nav.directions.parts import Part
from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.geometry import Point, Pose, bearing, wrap
from aps_nav.language.commands import Advance, ComeBack, GoTo, HeadFor, Order, Turn, goal_of, parse_commands
from aps_nav.language.lengths import metres_in_all
from aps_nav.language.names import name_key
from aps_nav.language.references import is_description, look_up, read_reference
from aps_nav.language.returns import split_return
from aps_nav.language.spelling import respell
from aps_nav.language.stops import is_stop
from aps_nav.language.tokens import check_instruction, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning.courses import length_of, slack
from aps_nav.planning.destinations import Destination
from aps_nav.planning.imagined import Clearance, ImaginedRobot
from aps_nav.planning.navigator import Dispatcher, Journey, Narrator, Navigator, Preview, Situation
from aps_nav.planning.sense import check_sense
from aps_nav.planning.steering import Steering
from aps_nav.scene.finding import MAX_PHRASE_CHARACTERS
from aps_nav.scene.mentions import mentions, places_of
from aps_nav.scene.scene import scene_of
from aps_nav.scene.word_vectors import base_form
from aps_nav.stack.arguments import MAX_MOVES


@dataclass(frozen=True)
class Start:
    """Where a robot sets off: the points from where it stands to just before a viewpoint, and the yaws it may have."""

    site: Site
    clearance: Clearance
    viewpoint: str
    lead_in: Sequence[Point]
    yaws: Sequence[float]
    origin: Destination | None = None  # where "come back" leads

    @property
    def destination(self) -> Destination:
        """The start, as somewhere to come back to."""
        return Destination(self.viewpoint, spot=self.lead_in[0])


@dataclass(frozen=True)
class Stage:
    """A part of an intent: its own words, and any route for the speaker to word, with the yaw at its start."""

    words: str
    route: Sequence[str] = ()
    yaw: float = 0.0


@dataclass
class Intent:
    """Exact `orders`, or with none the navigator's best route for `directions`. It is whole even beside a `refusal`."""

    orders: list[Order]
    route: list[str]
    path: list[Point]
    yaw: float  # at the end
    confidence: float = 0.0
    stages: list[Stage] = field(default_factory=list)
    refusal: InstructionError | None = None
    directions: str = ""
    comes_back: bool = False  # after the directions
    parts: Sequence[Part] = ()  # if the directions were planned clause by clause

    def wording(self, navigator: Navigator, site: Site) -> str:
        """The intent in words. The speaker takes a moment, so it is asked only now."""
        parts = []
        for stage in self.stages:
            parts.append(stage.words)
            if stage.route:
                parts.append(navigator.describe(Situation(site, stage.route[0], stage.yaw), stage.route))
        return " ".join(filter(None, parts))


def check_text(text: str) -> None:
    """Refuse a text for which no route is even sought."""
    check_instruction(text)
    if is_stop(text):
        raise InstructionError("the instruction says to halt, and names no way to go")


def as_meant(text: str, site: Site) -> str:
    """A text without its slips of spelling. The words of the site's names and lessons are none."""
    taught = {word for lesson in Lessons.of(site).shown for word in tokenize(lesson.text)}
    return respell(text, places_of(site).words | taught)


def interpret(navigator: Navigator, text: str, start: Start, refuse: bool = True, max_moves: int = MAX_MOVES) -> Intent:
    """Commands if the text is made of them, and else directions. Unless it may `refuse`, there is always a route."""
    text = as_meant(text, start.site)
    lessons = Lessons.of(start.site) if isinstance(navigator, Narrator) else Lessons()  # no other planner learns them
    repeated = lessons.repeated(text, start.site.positions[start.viewpoint])
    intent = rehearse(text, start) if repeated is None else None
    if intent and not intent.refusal:
        return intent
    if intent and refuse and {type(order) for order in intent.orders} != {GoTo}:
        return intent  # the navigator has no better way to do what the words say
    directions, comes_back = split_return(text)
    situations = [Situation(start.site, start.viewpoint, yaw) for yaw in start.yaws]
    navigator = navigator.planner_for(directions, situations) if isinstance(navigator, Dispatcher) else navigator
    guess = replace(
        _follow(navigator.preview(directions, situations), start), directions=directions, comes_back=comes_back
    )
    if refuse and repeated is not None:  # a person has shown what it means
        guess.refusal = _astray(guess, lessons.shown[repeated]) or _too_long(guess, max_moves)
    elif refuse and intent and not _goes_to_one_of(lessons.names, intent.orders):
        guess.refusal = intent.refusal
    elif refuse:
        guess.refusal = _objection(navigator, guess, start.site, lessons.names) or _too_long(guess, max_moves)
    if guess.comes_back:
        _add_return(guess, start)
    return guess


def rehearse(text: str, start: Start) -> Intent | None:
    """Obey a text's commands in thought, from the first yaw that lets them all be done. None if it is not commands."""
    names = places_of(start.site).by_key
    try:
        orders = parse_commands(text, lambda phrase: bool(names) and name_key(phrase) in names)
    except InstructionError as error:
        return Intent([], [start.viewpoint], [start.lead_in[0]], start.yaws[0], refusal=error)
    orders, failures = orders or _described_goal(text, start), []
    for yaw in start.yaws if orders else ():
        if not (intent := _imagine(text, orders, start, yaw)).refusal:
            return intent
        failures.append(intent)
    return failures[0] if failures else None


def _described_goal(text: str, start: Start) -> list[Order]:
    """The order in "go to the sofa in the lounge", if the scene has such a thing. Else the text may be directions."""
    goal = goal_of(text)
    if not 0 < len(goal) <= MAX_PHRASE_CHARACTERS or not is_description(read_reference(goal)):
        return []
    return [GoTo(goal)] if look_up(scene_of(start.site), goal, Pose(*start.lead_in[0], start.yaws[0])) else []


def _imagine(text: str, orders: list[Order], start: Start, yaw: float) -> Intent:
    robot = ImaginedRobot(start.site, start.clearance, start.viewpoint, start.lead_in, yaw)
    journey = Journey(text, robot, start.site)
    steering, intent = Steering(journey, robot, start.origin, 0), Intent(orders, journey.route, robot.path, yaw)
    done = 1
    try:
        for order in steering.obey(orders):
            is_worded = len(journey.route) > done and not isinstance(order, Advance | HeadFor)
            intent.stages.append(Stage(_words_of(order), journey.route[done - 1 :] if is_worded else (), intent.yaw))
            done, intent.yaw = len(journey.route), robot.pose().yaw
        intent.confidence = steering.confidence
    except NoRouteError as error:
        intent.refusal = error
    return intent


def _words_of(order: Order) -> str:
    if isinstance(order, Turn):
        return f"Turn {'left' if order.radians > 0 else 'right'} {abs(math.degrees(order.radians)):.4g} degrees."
    if isinstance(order, Advance):
        return f"Go forward {order.metres:.3g} m."
    if isinstance(order, HeadFor):
        return f"Go at most {order.metres:.3g} m towards {order.phrase!r}."
    return f"Go to {order.phrase!r}." if isinstance(order, GoTo) else "Come back."


def _follow(preview: Preview, start: Start) -> Intent:
    site = start.site
    stops = [site.positions[viewpoint] for viewpoint in preview.route]
    path = list(start.lead_in)
    path.extend(stop[:2] for stop in stops if stop[:2] != path[-1])
    first = last = start.yaws[0]
    if len(stops) > 1:
        first, last = min(start.yaws, key=lambda yaw: abs(wrap(yaw - bearing(*stops[:2])))), bearing(*stops[-2:])
    stages = [Stage(_words_of_part(part, site)) for part in preview.parts] or [Stage("", preview.route, first)]
    return Intent([], preview.route, path, last, preview.confidence, stages, parts=preview.parts)


def _words_of_part(part: Part, site: Site) -> str:
    metres = length_of([site.positions[viewpoint][:2] for viewpoint in part.route])
    return f"{part.clause} [{metres:.0f} m{part.landmark and ', '}{part.landmark}]."


def _add_return(intent: Intent, start: Start) -> None:
    end = replace(start, viewpoint=intent.route[-1], lead_in=intent.path[-1:], origin=start.destination)
    back = _imagine("", [ComeBack()], end, intent.yaw)
    intent.route, intent.path = intent.route + back.route[1:], intent.path + back.path[1:]
    intent.stages, intent.yaw, intent.refusal = intent.stages + back.stages, back.yaw, intent.refusal or back.refusal


def _goes_to_one_of(names: Sequence[str], orders: Sequence[Order]) -> bool:
    return (
        len(orders) == 1
        and isinstance(orders[0], GoTo)
        and " ".join(map(base_form, tokenize(orders[0].phrase))) in names
    )


def _astray(intent: Intent, lesson: Lesson) -> NoRouteError | None:
    if math.dist(intent.path[-1], lesson.path[-1]) > SAME_SPOT:
        return NoRouteError("the map has no route for these words to where they were taught to lead")
    return None


def _too_long(intent: Intent, max_moves: int) -> NoRouteError | None:
    if (moves := len(intent.route) - 1) > max_moves:
        return NoRouteError(f"the route takes {moves} moves, and `max_moves` is {max_moves}; give it in parts")
    return None


def _objection(navigator: Navigator, intent: Intent, site: Site, taught: Sequence[str]) -> InstructionError | None:
    text, confidence, way = intent.directions, intent.confidence, length_of(intent.path)
    checks = [partial(navigator.check, text), partial(check_sense, text, site, taught)]
    try:
        for check in reversed(checks) if mentions(text, site) else checks:  # "Zorb!" is refused, but not as unknown
            check()
    except InstructionError as error:
        return error
    said = metres_in_all(text)
    if said is not None and (abs(way - said) if intent.parts else way - said) > slack(said):
        return NoRouteError(
            f"the best route for these words is {way:.1f} m long, not {said:.3g} m; leave the distance out, "
            'or give an exact command, such as "go 2 m towards the door"'
        )
    if confidence < navigator.least_confidence:
        least = navigator.least_confidence
        return NoRouteError(f"the instruction fits no route from here (confidence {confidence:.2f}, below {least:.2f})")
    return None
