"""Goals that the scene cannot ground, but that the route planner's models can weigh as whole sentences."""

from msgspec.structs import replace

from aps_nav.directions.lessons import Lessons, wording
from aps_nav.language.task import Follow, Go, Return, Task
from aps_nav.language.tokens import tokenize
from aps_nav.scene.finding import MAX_PHRASE_CHARACTERS, told_as
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.scene import Scene


def as_described(task: Task, scene: Scene) -> Task:
    """A trip as directions, if its goal is a word that was taught, or if only words for what was seen can tell it.

    Such words are captions, or a camera's with no image-text model. They find "the kitchen" on a whole map, but
    cannot say that it lacks "the bathroom with the blue towels".
    """
    back = [step for step in task.steps[-1:] if isinstance(step, Return)]
    trips = task.steps[: len(task.steps) - len(back)]
    goals = [step for step in trips if isinstance(step, Go) and not (step.via or step.within)]
    if not task.words or not goals or len(goals) < len(trips) or task.act == "answer":
        return task
    phrases = [step.goal.phrase for step in goals]
    if any(len(phrase) > MAX_PHRASE_CHARACTERS or told_as(scene, phrase) for phrase in phrases):
        return task
    site, last = scene.site, goals[-1]
    is_taught = len(goals) == 1 and not set(wording(tokenize(phrases[0]))).isdisjoint(Lessons.of(site).names)
    is_by_words = not scene.vision and site.grid is None and any(seen.words for seen in site.observations.values())
    is_described = task.chores or any(step.goal.relations or step.goal.ordinal for step in goals)
    is_described = is_described or any(noun_of(phrase).details and not scene.find(phrase) for phrase in phrases)
    is_in_order = [task.words.find(one) for one in phrases] == sorted(task.words.find(one) for one in phrases)
    is_by_words = is_by_words and is_in_order  # the models take a sentence's places in the order in which it has them
    if not is_taught and not (is_by_words and (is_described or site.frontier)):
        return task
    directions = Follow(task.words, tuple(step.goal for step in goals[:-1]), last.goal, avoid=last.avoid)
    return replace(task, steps=(directions, *back), confidence=task.act_confidence, doubt="", left_out=())
