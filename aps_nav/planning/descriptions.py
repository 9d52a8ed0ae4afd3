"""Goals that the scene cannot ground, but that the route planner's models can weigh as whole sentences."""

from collections.abc import Sequence

from msgspec.structs import replace

from aps_nav.directions.lessons import Lessons, wording
from aps_nav.language.assembly import FLOOR
from aps_nav.language.task import MAX_PASSINGS, Follow, Go, Return, Task
from aps_nav.language.tokens import tokenize
from aps_nav.planning.objections import LEAST_UNDERSTANDING
from aps_nav.scene.finding import told_as
from aps_nav.scene.meanings import MAX_PHRASE_CHARACTERS, noun_of
from aps_nav.scene.scene import Scene


def as_described(task: Task, scene: Scene) -> Task:
    """A trip as directions, if its goal is a word that was taught, or if only words for what was seen can tell it.

    Such words are captions, or a camera's with no image-text model. They find "the kitchen" on a whole map, but
    cannot say that it lacks "the bathroom with the blue towels".
    """
    site, back = scene.site, [step for step in task.steps[-1:] if isinstance(step, Return)]
    trips = task.steps[: len(task.steps) - len(back)]
    goals = [step for step in trips if isinstance(step, Go) and not (step.via or step.within)]
    phrases = [step.goal.phrase for step in goals]
    if not task.words or len(goals) < len(trips) or (back and not goals) or task.act == "answer":
        return task
    if any(len(phrase) > MAX_PHRASE_CHARACTERS or told_as(scene, phrase) for phrase in phrases):
        return task
    is_taught = len(goals) == 1 and not set(wording(tokenize(phrases[0]))).isdisjoint(Lessons.of(site).names)
    if not is_taught and not _needs_the_models(task, goals, scene):
        return task
    goal, avoid = (goals[-1].goal, goals[-1].avoid) if goals else (None, ())
    ways = tuple(one for step in goals for one in step.passing)[:MAX_PASSINGS]
    directions = Follow(task.words, tuple(step.goal for step in goals[:-1]), goal, avoid=avoid, passing=ways)
    return replace(task, act="order", steps=(directions, *back), confidence=task.act_confidence, doubt="", left_out=())


def _needs_the_models(task: Task, goals: Sequence[Go], scene: Scene) -> bool:
    """They take a sentence's places in the order in which it has them, so that must be the order of the steps."""
    site, places = scene.site, [task.words.find(step.goal.phrase) for step in goals]
    has_words = any(seen.words for seen in site.observations.values())
    if scene.vision or site.grid is not None or not has_words or places != sorted(places):
        return False
    if site.frontier or task.chores or not goals or task.confidence < LEAST_UNDERSTANDING or FLOOR.search(task.words):
        return True
    named = (step.goal for step in goals)
    return any(step.passing for step in goals) or any(
        one.relations or one.ordinal or (noun_of(one.phrase).details and not scene.find(one.phrase)) for one in named
    )
