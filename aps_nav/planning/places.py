"""A site's named places: where a text mentions them, and which viewpoints are there."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from aps_nav.language.names import joined, name_key, name_words
from aps_nav.language.numbers import METRES
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.site import Site, Tag
from aps_nav.mapping.tags import FAR, in_sight, shape_of

_BESIDE = 0.75  # metres by which a viewpoint may be farther from a tag than the nearest, and be there too
_LONGEST_NAME = 24  # words
_NUMBERED = re.compile(rf"\d+\b(?!( \d+)? ({'|'.join(METRES)})\b)")  # "Dock 4" is not "Dock", but "Dock 4 m on" is
_LETTERED = re.compile(r"[b-hj-ln-rt-z]\b|a( [.,]| and\b| then\b|$)")  # "Room 4b" is not "Room 4"


@dataclass(frozen=True)
class Mention:
    """A name in `tokenize(text)[first : last + 1]`. It has no viewpoints if none is in sight of its tags."""

    first: int
    last: int
    name: str
    viewpoints: frozenset[str]


class Places:
    """A site's tags by the keys of their names. It holds no reference to the site, so that both can be freed."""

    def __init__(self, tags: list[Tag]) -> None:
        self.tags = list(tags)
        self.by_key: dict[str, list[Tag]] = {}
        by_name: dict[str, list[Tag]] = {}
        for tag in tags:
            by_name.setdefault(tag.name, []).append(tag)
        for name, alike in by_name.items():
            if key := name_key(name):
                self.by_key.setdefault(key, []).extend(alike)
                self.by_key.setdefault(name_key(name, punctuated=True), self.by_key[key])
        self.words = {word for name in by_name for word in tokenize(name)}
        self.longest = max(map(len, self.by_key), default=0)
        self._state: tuple[object, ...] = ()
        self._found: dict[Tag, list[str]] = {}

    def viewpoints_at(self, tag: Tag, site: Site) -> list[str]:
        """The viewpoints inside a tag, innermost first; or else those beside it, nearest first."""
        if self._state != (site.revision, site.grid):
            self._state, self._found = (site.revision, site.grid), {}
            self._names = sorted(name for name, degree in site.graph.degree if degree) or sorted(site.positions)
            self._spots = np.reshape([site.positions[name][:2] for name in self._names], (-1, 2))
        if tag not in self._found:
            self._found[tag] = self._look_for(shape_of(tag), site) if self._names else []
        return self._found[tag]

    def _look_for(self, shape: shapely.Geometry, site: Site) -> list[str]:
        low, high = np.reshape(shape.bounds, (2, 2))
        [near] = np.nonzero(((self._spots > low - FAR) & (self._spots < high + FAR)).all(axis=1))
        points = shapely.points(self._spots[near])
        gaps = shapely.distance(points, shape)
        if shape.area and not gaps.all():
            depths = shapely.distance(points[gaps == 0], shape.buffer(0).boundary)
            return [self._names[index] for index in near[gaps == 0][np.argsort(-depths, kind="stable")]]
        found: list[str] = []
        reach = FAR
        for index in np.argsort(gaps, kind="stable"):
            if gaps[index] > reach:
                break
            name, ends = self._names[near[index]], shapely.get_coordinates(shapely.shortest_line(points[index], shape))
            is_seen = site.grid is None or in_sight(site.grid, ends[0], ends[1:], gaps[index, None])[0]
            if is_seen and (not found or site.graph.has_edge(found[0], name)):  # and not one on the floor above
                found.append(name)
                reach = min(reach, gaps[index] + _BESIDE)
        return found


_CACHE: WeakKeyDictionary[Site, Places] = WeakKeyDictionary()


def places_of(site: Site) -> Places:
    """A site's named places, which are indexed again only when its tags have changed."""
    if site not in _CACHE or _CACHE[site].tags != site.tags:
        _CACHE[site] = Places(site.tags)
    return _CACHE[site]


def mentions(text: str, site: Site) -> list[Mention]:
    """The site's names in a text, in order. Of names that overlap, the first and longest counts."""
    if not site.tags:
        return []
    places, words = places_of(site), name_words(tokenize(text))
    found: list[Mention] = []
    for start, word in enumerate(words):
        is_inside_label = start and word.text.isdecimal() and words[start - 1].text.isdecimal()  # the 5 of "1.5"
        if is_inside_label or (found and word.first <= found[-1].last):
            continue
        key, best = "", None
        for end in range(start, min(start + _LONGEST_NAME, len(words))):
            key = joined(key, words[end].text)
            if len(key) > places.longest:
                break
            following = " ".join(later.text for later in words[end + 1 : end + 4])
            is_longer = _NUMBERED.match(following) or (key[-1].isdecimal() and _LETTERED.match(following))
            if key in places.by_key and not is_longer:
                best = words[end].last, places.by_key[key]
        if best:
            last, tags = best
            viewpoints = frozenset(name for tag in tags for name in places.viewpoints_at(tag, site))
            found.append(Mention(word.first, last, tags[0].name, viewpoints))
    return found
