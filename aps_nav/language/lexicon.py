"""What the rooms and things of a building are called, and the small words round them."""

from collections.abc import Sequence

from aps_nav.concepts import CONCEPTS, Concept


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _kinds(is_room: bool) -> dict[str, tuple[str, ...]]:
    """From each name, without spaces, to the single words for its concept and for those that are kinds of the same."""
    families: dict[str, list[Concept]] = {}
    common = (concept for concept in CONCEPTS.values() if concept.is_room or concept.prompt)
    for concept in sorted(common, key=lambda concept: bool(concept.broader)):
        families.setdefault(concept.broader or concept.name, []).append(concept)
    kinds = {}
    for family in (family for family in families.values() if any(one.is_room for one in family) == is_room):
        names = [name for one in family for name in (one.name, *one.other_names)]
        names += [word for word in family[0].evidence_words[:1] if is_room and f"{word} room" in names]  # "the dining"
        words = tuple(dict.fromkeys(name for name in names if " " not in name)) or (names[0].replace(" ", ""),)
        kinds.update({name.replace(" ", ""): words for name in names})
    return kinds


ROOMS, THINGS = _kinds(is_room=True), _kinds(is_room=False)
KINDS = ROOMS | THINGS

SPACES = _words("room rooms area space place spot zone")
VAGUE = _words("home house building man woman people number few set pair time")  # in captions, but nowhere to go
DETERMINERS = _words("the a an my our your some any nearest closest")
PREPOSITIONS = _words(
    "to towards toward into onto in on at by near beside besides next of off from with without past through thru "
    "across along around round up down over under behind between inside outside out beyond until till for opposite"
)
MOTIONS = _words(
    "go goto walk turn head move drive proceed continue exit enter leave pass cross follow take make climb ascend "
    "descend travel navigate approach reach return come step face veer bear stop wait stand stay find visit keep get "
    "run roll advance circle hang swing curve start begin use locate look"
)
HEADINGS = _words(
    "left right straight forward forwards ahead back backward backwards upstairs downstairs north south east west "
    "clockwise"
)
RELATIONS = _words(
    "first second third fourth fifth last other another same far farthest furthest end top bottom middle center centre "
    "front side corner edge adjacent adjoining previous leftmost rightmost way floor level steps step wall exit opening"
)
QUALITIES = _words(
    "white black grey gray brown beige red orange yellow green blue purple pink gold silver dark light big large small "
    "little long tall round square wooden wood glass metal leather marble stone tiled potted open closed main master "
    "guest spare double sliding"
)
SMALL_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | _words(
        "and then or but not no so if when where what who how why that this these those there here it its i me we us "
        "you he she they them is are was were be been am do does did have has had will would can could should please "
        "go come turn stop wait"
    )
)


def singular(word: str) -> str:
    """A noun without its plural ending. It need not be a word: it is only compared with others like it."""
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word.removesuffix("s")


def kind_of(words: Sequence[str]) -> str:
    """The key in `KINDS` of a room or thing, whichever way it is spaced; else an empty string."""
    spellings = ["".join(words), *(["".join(words[:-1])] if words and words[-1] in SPACES else [])]
    return next((form for spelling in spellings for form in (spelling, singular(spelling)) if form in KINDS), "")
