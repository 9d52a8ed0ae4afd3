"""What the scene makes of the places in directions. A name that a person gave is surer than any model."""

from collections.abc import Sequence

import numpy as np

from aps_nav.directions.lessons import Lessons, wording
from aps_nav.directions.terrain import is_well_tagged
from aps_nav.errors import NoRouteError
from aps_nav.geometry import Point, Pose
from aps_nav.language.lexicon import SPACES
from aps_nav.language.task import Follow, Reference
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.site import Tag
from aps_nav.planning.destinations import Destination, destination_of
from aps_nav.planning.navigator import Clues
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import told_as, why_none
from aps_nav.scene.meanings import MAX_PHRASE_CHARACTERS, noun_of
from aps_nav.scene.relations import way_out
from aps_nav.scene.resolving import resolve
from aps_nav.scene.scene import Scene
from aps_nav.scene.word_evidence import has_seen
from aps_nav.scene.word_vectors import content_words

_BRIEF = 16  # words; in more, a place that is unknown is outweighed by the rest
_STRUCTURES = ("hallway", "door", "doorway", "archway", "entryway")  # every building has them, named or not


def clues_of(scene: Scene, step: Follow, start: Pose) -> Clues:
    """The viewpoints at the named places that directions pass, and at the one where they end."""
    passed = _places(scene, step.landmarks)
    ends = [one for own in _places(scene, [step.goal] if step.goal else []) for one in own]
    named = Clues(tuple(frozenset(one.viewpoint for one in own) for own in passed), tuple(ends))
    return _counted(scene, step, start) or named


def _counted(scene: Scene, step: Follow, start: Pose) -> Clues | None:
    """For directions that only leave the room, turn, and count the doors of the corridor."""
    goal, is_plain = step.goal, not any(_is_particular(one.phrase) for one in step.landmarks)
    if not (goal and goal.ordinal and goal.selector and is_plain) or step.turns[1:] or scene.site.grid is None:
        return None
    outside = way_out(scene, start)
    pose = (outside or start).compose(Pose(yaw=sum(step.turns)))
    ends = tuple(end for one in resolve(scene, goal, pose) if (end := destination_of(scene, one)))
    spots = [Tag("", (point,)) for point in (pose[:2], *(_halfway(scene, one, pose) for one in ends))]
    passed = (frozenset(scene.names.viewpoints_at(spot, scene.site)[:1]) for spot in spots)
    return Clues(tuple(filter(None, passed)), ends) if ends else None


def _halfway(scene: Scene, door: Destination, pose: Pose) -> Point:
    """The spot straight ahead of a pose that is half the way to a door, and so in the corridor."""
    ahead, _ = pose.inverse().apply(np.array(door.spot or door.position(scene.site)[:2]))
    return pose.compose(Pose(float(ahead) / 2))[:2]


def check_landmarks(scene: Scene, step: Follow) -> None:
    """Refuse brief directions that name what the building is known to lack, or only what nobody has heard of."""
    named = [one.phrase for one in (*step.landmarks, *filter(None, [step.goal])) if _is_particular(one.phrase)]
    if len(step.text.split()) > _BRIEF:
        return
    lacking = [phrase for phrase in named if _is_lacking(scene, phrase)]
    is_known = scene.vision is not None or is_well_tagged(scene.site) or any(noun_of(one).labels for one in lacking)
    if lacking and (is_known or lacking == named):
        raise NoRouteError(why_none(scene, lacking[0]))


def _places(scene: Scene, references: Sequence[Reference]) -> list[list[Destination]]:
    found = ([end for one in _named(scene, each) if (end := destination_of(scene, one))] for each in references)
    return list(filter(None, found))


def _named(scene: Scene, reference: Reference) -> list[Entity]:
    """A count or a side depends on where the robot will be by then, so it is left to the models."""
    if not scene.names.tags or len(reference.phrase) > MAX_PHRASE_CHARACTERS or not _is_particular(reference.phrase):
        return []
    told = told_as(scene, reference.phrase)
    size = reference.selector if reference.selector in ("largest", "smallest") else ""
    relations = tuple(
        one for one in reference.relations if not any(other.selector or other.ordinal for other in one.others)
    )
    return told and (resolve(scene, Reference(reference.phrase, relations, size), among=told) or told)


def _is_particular(phrase: str) -> bool:
    noun = noun_of(phrase)
    is_thing = content_words(noun.head) or (noun.details and noun.head[-1] in SPACES) or noun.concept
    return bool(noun.labels or (is_thing and noun.kind not in _STRUCTURES))


def _is_lacking(scene: Scene, phrase: str) -> bool:
    """A camera may have missed a common thing, and a few tags say nothing of the rest."""
    site, noun = scene.site, noun_of(phrase)
    head = " ".join((*noun.head, *noun.labels))
    if (
        len(phrase) > MAX_PHRASE_CHARACTERS
        or told_as(scene, head)
        or set(wording(tokenize(phrase))) & {*Lessons.of(site).names}
    ):
        return False
    if noun.labels:
        return bool(told_as(scene, " ".join(noun.head))) and not told_as(scene, phrase)
    if noun.concept:
        return is_well_tagged(site) and not site.observations
    return not (
        scene.find(phrase) if scene.vision else any(has_seen(site, word) for word in (*noun.details, *noun.head))
    )
