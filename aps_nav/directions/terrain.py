"""A site as the clause planner reads it: its segments, what is in sight, and the shape of its ways."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from aps_nav.directions.doors import SegmentDoors
from aps_nav.directions.scene_sights import SceneSights
from aps_nav.directions.segments import Segments
from aps_nav.directions.sights import Evidence, Glance, Sights, glance
from aps_nav.geometry import COLUMNS
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.scene.finding import told_as
from aps_nav.scene.scene import scene_of

_USUAL_REACH = 22.0  # metres that can be driven straight from near the median hub, on a site of scale 1
_SCALES = (0.25, 2.0)
_LEAST_UNMAPPED_SCALE = 0.75  # a map that is still growing shows no long ways yet
_OPEN = (1.5, 5.0)  # metres between which a way comes to be open
_STRAIGHT = 0.93  # the least chord of a straight segment, over its length
_QUARTER = COLUMNS // 4
_UNMAPPED = 0.1  # the share of unknown viewpoints above which a site is still being mapped
_UNFOUND = 0.7  # what a landmark word counts for, where the scene has found the whole phrase elsewhere
_WELL_TAGGED = 0.25  # tags a viewpoint


def is_by_camera(site: Site) -> bool:
    """Whether a site is known by what a robot saw of it, rather than by a map that it was given."""
    beyond = [name for name in site.frontier if site.frontier.issuperset(site.graph[name])]  # next to nothing seen
    return bool(site.observations) and 2 * len(beyond) < len(site) and not is_well_tagged(site)


def is_well_tagged(site: Site) -> bool:
    """Whether a site's owner has named so much that what has no name may be taken to be absent."""
    return len(site.tags) >= _WELL_TAGGED * len(site)


def looking(values: np.ndarray, quarters: int) -> np.ndarray:
    """(P,) the most that lies within one heading of so many quarter turns to the left, given values (N, 12)."""
    offsets = np.arange(-1, 2)[:, None] - quarters * _QUARTER
    return values[:, (np.arange(COLUMNS) + offsets) % COLUMNS].max(axis=1).ravel()


class Terrain:
    """One revision of a site. It keeps the site alive, unless it `is_cached` for as long as the site lives.

    People say less for each metre in a concourse than in a corridor, and name things from farther off. So lengths
    are in units of `scale`, which is how far one can usually drive straight.
    """

    def __init__(self, site: Site, earlier: "Terrain | None" = None, is_cached: bool = False) -> None:
        self.scene, self._site = scene_of(site), None if is_cached else site
        self.is_by_camera = is_by_camera(site)
        # An unseen viewpoint that leads to another is on a map already. Past the others, the ways are unknown.
        edge = {name for name in site.frontier if self.is_by_camera and site.frontier.isdisjoint(site.graph[name])}
        self.unknown = np.array([name in edge for name in sorted(site.positions)])  # (N,)
        self.is_unmapped = self.unknown.mean() > _UNMAPPED
        # The rooms of a map that is still growing are unsettled, and dear to find again at each look.
        has_doors = not (self.is_unmapped or site.grid is None or told_as(self.scene, "door"))  # tags outrank gaps
        doors = [door.position for door in self.scene.doors] if has_doors else []
        self.segments = segments = Segments(site, doors)
        self.doors = SegmentDoors(self.scene.plans[0], segments) if doors else None

        flat = np.repeat(self.unknown * np.float32(_OPEN[1]), COLUMNS)  # what is unknown may lead anywhere
        straight = np.flatnonzero(segments.chords >= _STRAIGHT * segments.lengths)
        beyond = self.unknown[segments.last[straight]] * np.float32(_OPEN[1])
        np.maximum.at(flat, segments.lattice.sources[straight], segments.chords[straight] + beyond)
        reach = flat.reshape(-1, COLUMNS)
        least = _LEAST_UNMAPPED_SCALE if self.is_unmapped else _SCALES[0]
        farthest = np.zeros(len(reach))  # for each hub, since those are evenly spread, however the viewpoints are
        np.maximum.at(farthest, segments.nearest_hubs[~self.unknown], reach[~self.unknown].max(axis=1))
        usual = np.median(farthest[np.unique(segments.nearest_hubs[~self.unknown])])
        self.scale = float(np.clip(usual / _USUAL_REACH, least, _SCALES[1]))

        ways = np.interp(reach, _OPEN, (0, 1)).astype(np.float32)
        self.openings = {hand: looking(ways, hand) for hand in (-1, 1)}  # (P,) a way leads off to that hand
        self.blocked = 1 - looking(ways, 0)
        self.spacious = np.repeat(ways.mean(axis=1), COLUMNS)
        self.clear = looking(reach, 0).clip(max=_USUAL_REACH) / _USUAL_REACH

        # Tags and live cameras depend on the whole site. Other evidence stays as it was first read.
        kept = earlier._glances if earlier and not site.tags else {}
        self._glances: dict[Observation, Glance] = {}
        glances = []
        for name in segments.names:
            seen = site.observations.get(name)
            glances.append(kept[seen] if seen and seen in kept else glance(site, name, self.scale))
            if seen and not seen.is_live and not site.tags:
                self._glances[seen] = glances[-1]
        self.sights = Sights(glances, segments.shares)
        self._found = None if self.is_unmapped else SceneSights(self.scene, segments, self.scale)

    def evidence(self, words: Sequence[str], thing: Sequence[str]) -> Evidence | None:
        """For a clause's words by the landmark words, and for those of its `thing` by the scene."""
        seen, found = self.sights.of(words), self._found.of(thing) if self._found else None
        if not (seen and found):
            return seen or found
        return Evidence(*np.maximum(found, _UNFOUND * np.array(seen)))

    def name(self, words: Sequence[str], thing: Sequence[str], viewpoint: int) -> str:
        """What those words were matched with at a viewpoint, if anything."""
        return (self._found and self._found.name(thing, viewpoint)) or self.sights.name(words, viewpoint)


class Terrains:
    """The terrain of each site as it now is. A site that is freed takes its terrain with it."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Site, Terrain] = WeakKeyDictionary()

    def __call__(self, site: Site) -> Terrain:
        known = self._known.get(site)
        if known is None or known.scene is not scene_of(site):
            known = self._known[site] = Terrain(site, known, is_cached=True)
        return known
