"""Where "the mail room" or "the kitchen" is: at a named place, or else where the robot saw it."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from aps_nav.errors import NoRouteError
from aps_nav.geometry import Position
from aps_nav.language.lexicon import FURNISHINGS, KINDS, QUALITIES, ROOMS, SPACES, VAGUE, kind_of, singular
from aps_nav.language.names import name_key
from aps_nav.mapping.naming import suggestion
from aps_nav.mapping.site import Site, Tag
from aps_nav.mapping.tags import NEAR, shape_of, words_of
from aps_nav.planning.places import places_of
from aps_nav.planning.sightings import Quarry, has_seen, sightings


@dataclass(frozen=True)
class Destination:
    """A viewpoint; and beyond it any exact `spot` to go to, the `tag` of a named place, or any `yaw` to face."""

    viewpoint: str
    confidence: float = 1.0
    spot: tuple[float, float] | None = None
    yaw: float | None = None
    tag: Tag | None = None

    def position(self, site: Site) -> Position:
        """Where the viewpoint is. A destination that was remembered may have lost it, and then has its spot."""
        x, y = self.spot or (0.0, 0.0)
        return site.positions.get(self.viewpoint, (x, y, 0.0))


def find_destination(site: Site, phrase: str, start: str) -> Destination:
    """The place of that name, or kind, that is nearest to a viewpoint by the graph. Raises `NoRouteError`."""
    if tags := _tags_called(site, phrase) or _tags_within(site, phrase.split()):
        places = places_of(site)
        found = [
            Destination(viewpoint, spot=tag.outline[0] if len(tag.outline) == 1 else None, tag=tag)
            for tag in tags
            for viewpoint in places.viewpoints_at(tag, site)[:1]
        ]
    else:
        quarry = _quarry(site, phrase.split())
        found = [
            Destination(seen.viewpoint, seen.confidence, yaw=None if quarry.is_room else seen.yaw)
            for seen in (sightings(site, quarry) if quarry.words else ())
        ]
        if not found:
            advice = suggestion(site, phrase) or "; `aps-nav place add` names one"
            raise NoRouteError(f"the robot has not seen {phrase!r}, and no place has that name{advice}")
    metres = nx.single_source_dijkstra_path_length(site.graph, start)
    if not (reachable := [destination for destination in found if destination.viewpoint in metres]):
        raise NoRouteError(f"the map has no way from here to {phrase!r}")
    return min(reachable, key=lambda destination: round(metres[destination.viewpoint], 6))


def _tags_called(site: Site, phrase: str) -> list[Tag]:
    """The tags of that name; else those that it names in part or in other words, as "couch" does "Red Sofa 2"."""
    if exact := places_of(site).by_key.get(name_key(phrase)):
        return exact
    words = phrase.split()
    kind = KINDS.get(kind_of(words))

    def fits(name: str) -> bool:
        own = words_of(name)
        if kind:
            longest = next(filter(None, (kind_of(own[first:]) for first in range(len(own)))), "")
            return KINDS.get(longest) == kind
        return [*map(singular, own[-len(words) :])] == [*map(singular, words)] and not SPACES.issuperset(words)

    fitting = set(filter(fits, {tag.name for tag in site.tags}))
    return [tag for tag in site.tags if tag.name in fitting]


def _tags_within(site: Site, words: Sequence[str]) -> list[Tag]:
    """For "kitchen table", the tables that are in a kitchen, or else the one that is nearest beside it."""
    for split in range(1, len(words)):
        rooms, things = (_tags_called(site, " ".join(part)) for part in (words[:split], words[split:]))
        shapes = [shape_of(room) for room in rooms]
        gaps = {tag: shape_of(tag).distance(shapes).min() for tag in things} if shapes else {}
        if gaps and (least := min(gaps.values())) <= NEAR:
            return [tag for tag in things if gaps[tag] == least]
    return []


def _quarry(site: Site, words: Sequence[str]) -> Quarry:
    """What would be in sight there. It has no words if the phrase holds one that is neither seen nor tagged."""
    first, kind = next(((first, kind) for first in range(len(words)) if (kind := kind_of(words[first:]))), (0, ""))
    is_room = kind in ROOMS if kind else words[-1] in SPACES
    if kind:
        heads, details = KINDS[kind], [word for word in words[:first] if word not in SPACES]
    else:
        *details, head = words[: len(words) - is_room] or [""]
        heads = (head,) if head not in QUALITIES | SPACES | VAGUE and has_seen(site, head) else ()
    seen = [detail for detail in details if has_seen(site, detail) or _tags_called(site, detail)]
    if not QUALITIES.union(seen).issuperset(details):
        return Quarry(())
    forms = [form for head in heads for form in dict.fromkeys((head, singular(head), head + "s", head + "es"))]
    return Quarry(forms, is_room, seen, [hint for head in heads for hint in FURNISHINGS.get(head, ())])
