"""What a phrase means in a scene: first by what the owner has told the robot, and else by what the camera saw."""

from dataclasses import replace
from typing import TYPE_CHECKING

from aps_nav.errors import InstructionError
from aps_nav.language.lexicon import SPACES
from aps_nav.language.names import name_key, name_words
from aps_nav.language.tokens import PUNCTUATION, tokenize
from aps_nav.mapping.naming import suggestion
from aps_nav.mapping.tags import NEAR
from aps_nav.scene.corrections import is_overruled
from aps_nav.scene.entities import LIKELY, Entity
from aps_nav.scene.meanings import MAX_PHRASE_CHARACTERS, Noun, kinds_of, means, noun_of

if TYPE_CHECKING:
    from aps_nav.scene.scene import Scene

_IN_SHORT = 0.9
_TITLES = ("dr", "doctor", "prof", "professor", "mr", "mrs", "ms", "miss", "rm", "number")


def check_phrase(phrase: str) -> None:
    """Refuse what can be no phrase."""
    if len(phrase) > MAX_PHRASE_CHARACTERS:
        raise InstructionError(f"the phrase has {len(phrase)} characters; the limit is {MAX_PHRASE_CHARACTERS}")
    if not any(map(str.isalnum, phrase)):
        raise InstructionError('the phrase is empty; name a room or a thing, such as "the red sofa"')


def told_as(scene: "Scene", phrase: str, exactly: bool = False) -> list[Entity]:
    """What the owner named so; else what they named in other words or at more length, as "Red Sofa 2" is a couch."""
    check_phrase(phrase)
    if tags := scene.names.by_key.get(name_key(phrase)):
        return [replace(scene.entity_of(tag), probability=1.0) for tag in tags]
    if exactly:
        return []
    noun = noun_of(phrase)
    fits = ((tag, means(noun, noun_of(tag.name))) for tag in scene.names.tags)
    found = [replace(scene.entity_of(tag), probability=fit) for tag, fit in fits if fit >= LIKELY]
    return _best_first(found or _told_within(scene, noun) or _told_in_short(scene, phrase))


def seen_as(scene: "Scene", phrase: str) -> list[Entity]:
    """The rooms, doors and things that the map and the camera show to be so."""
    check_phrase(phrase)
    noun = noun_of(phrase)
    if noun.labels:  # a camera reads no numbers, so only a room's own name can have one
        names = [room for room in scene.rooms if noun.is_room and means(noun, noun_of(room.name))]
        return [replace(room, probability=1.0) for room in names]
    if not noun.is_english or (noun.head[-1] in SPACES and not noun.concept and not noun.details):
        return []
    is_plain = noun.concept and not noun.details
    kinds = {one.name for one in kinds_of(noun.concept)} if noun.concept and is_plain else set()
    if noun.is_room and (scene.vision or scene.site.grid is not None):
        if rooms := [room for room in scene.rooms if room.kind in kinds]:
            return _best_first(rooms)
    elif "door" in kinds and scene.site.grid is not None and scene.doors:
        return scene.doors
    return _best_first(_sought(scene, noun))


def why_none(scene: "Scene", phrase: str) -> str:
    """Why a phrase finds nothing, and what to do about it."""
    advice = suggestion(scene.site, phrase) or "; `aps-nav place add` names one"
    if not phrase.isascii() and not noun_of(phrase).is_english:
        return f"no place is named {phrase!r}, and the camera is asked only in English{advice}"
    return f"the robot has not seen {phrase!r}, and no place has that name{advice}"


def _told_within(scene: "Scene", noun: Noun) -> list[Entity]:
    """For "kitchen table", the tables that are tagged in a kitchen, or else the one that is nearest beside it."""
    if not noun.details or noun.labels or noun.is_room:
        return []
    rooms, things = (told_as(scene, " ".join(words)) for words in (noun.details, noun.head))
    gaps = [min(thing.gap(room) for room in rooms) for thing in things] if rooms else []
    least = min(gaps, default=0.0)
    return [thing for thing, gap in zip(things, gaps, strict=False) if gap == least <= NEAR]


def _told_in_short(scene: "Scene", phrase: str) -> list[Entity]:
    """For a person, the place that is theirs; for a bare number, the one that has it."""
    words = [word.text for word in name_words(tokenize(phrase)) if word.text not in PUNCTUATION]
    words = words[1:] if words[1:] and words[0] in _TITLES else words

    def is_meant(name: Noun) -> bool:
        return bool(words) and words in (list(name.labels), list(name.owner[-len(words) :]))

    tags = [tag for tag in scene.names.tags if is_meant(noun_of(tag.name))]
    return [replace(scene.entity_of(tag), probability=_IN_SHORT) for tag in tags] if len(tags) == 1 else []


def _sought(scene: "Scene", noun: Noun) -> list[Entity]:
    """What the camera saw. A part of a room, such as the kitchen of an open plan, is found as a thing is."""
    located = scene.vision.search(noun.prompts) if scene.vision else scene.words.search(noun)
    name = noun.concept.name if noun.concept and not noun.details else " ".join((*noun.details, *noun.head))
    found = [scene.thing(name, noun.kind, one) for one in located]
    found = [one for one in found if one.probability >= LIKELY and not is_overruled(one, scene.corrections)]
    if noun.is_room:  # the owner's word on a room outranks a glimpse of it
        found = [replace(one, sort="room") for one in found if not _is_otherwise(scene, one)]
    return found


def _is_otherwise(scene: "Scene", glimpse: Entity) -> bool:
    name = scene.room_names.get(scene.area_at(glimpse.position, glimpse.floor), "") if scene.room_names else ""
    concept = noun_of(name).concept
    return bool(concept and concept.name != glimpse.kind)


def _best_first(entities: list[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda one: -one.probability)
