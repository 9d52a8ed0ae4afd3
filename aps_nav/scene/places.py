"""A site's named places: their names, and which viewpoints are there."""

import numpy as np
import shapely

from aps_nav.language.names import name_key
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.site import Site, Tag
from aps_nav.mapping.tags import FAR, in_sight, shape_of

_BESIDE = 0.75  # metres by which a viewpoint may be farther from a tag than the nearest, and be there too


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
