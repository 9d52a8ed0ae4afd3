"""Where a landmark phrase is in sight by the scene: rooms by their kinds, doors, and all that the camera can find."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from aps_nav.directions.segments import Segments
from aps_nav.directions.sights import FADING, REACH, Evidence, rarity_of
from aps_nav.geometry import COLUMNS
from aps_nav.mapping.tags import TagSight
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import told_as
from aps_nav.scene.meanings import noun_of, nouns_in
from aps_nav.scene.relations import is_space
from aps_nav.scene.scene import Scene

_MOST_NOUNS = 2  # of one clause
_MOST_PHRASES = 1024  # that are remembered
_LEAST_FADING = 2.5  # metres, since the camera places a thing only roughly
_AROUND = 2.5  # metres along a graph with no floor from where a thing was seen, within which it is in sight too
_NEXT_DOOR = 0.3  # how plainly a room shows from outside it


class SceneSights:
    """What `find` adds to the site's tags and landmark words. Each phrase is looked for once."""

    def __init__(self, scene: Scene, segments: Segments, scale: float) -> None:
        self._scene, self._segments, self._fading = scene, segments, max(FADING * scale, _LEAST_FADING)
        self._found: dict[str, tuple[str, np.ndarray] | None] = {}

    def of(self, words: Sequence[str]) -> Evidence | None:
        """The evidence for a landmark's words; None if the scene has nothing to add."""
        found = [strengths for _, strengths in self._sighted(words)]
        rows = [(rarity_of(one.max(axis=1), self._segments.shares), one) for one in found]
        layers = [np.stack([rarity * one, rarity * np.cbrt(one), rarity * one, one]) for rarity, one in rows]
        return Evidence(*np.max(layers, axis=0).astype(np.float32)) if layers else None

    def name(self, words: Sequence[str], viewpoint: int) -> str:
        """The scene's name for what some words mean at a viewpoint; empty if that is not in sight."""
        return next((name for name, strengths in self._sighted(words) if strengths[viewpoint].any()), "")

    def _sighted(self, words: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        for phrase in list(nouns_in(words).values())[:_MOST_NOUNS]:
            if phrase not in self._found:
                self._found = self._found if len(self._found) < _MOST_PHRASES else {}
                entities = self._entities(phrase)
                strengths = self._strengths(entities) if entities else np.zeros(0)
                self._found[phrase] = (entities[0].name, strengths) if strengths.any() else None
            if found := self._found[phrase]:
                yield found

    def _entities(self, phrase: str) -> list[Entity]:
        """Not the tags, nor the words for what was seen, which are read already."""
        scene, noun = self._scene, noun_of(phrase)
        if told := told_as(scene, phrase):
            return [one for one in told if one.tag is None]
        is_mapped = scene.site.grid is not None and (noun.is_room or noun.kind in ("door", "doorway"))
        if noun.kind == "hallway" or not (scene.vision or is_mapped):
            return []
        found = scene.find(phrase) or (scene.find(" ".join(noun.head)) if is_mapped and noun.details else [])
        return [one for one in found if one.tag is None and (scene.vision or one.area_id or one.sort == "door")]

    def _strengths(self, entities: Sequence[Entity]) -> np.ndarray:
        """(N, 12) as for tags, times each entity's probability."""
        scene, segments = self._scene, self._segments
        sight = TagSight([one.as_tag() for one in entities], scene.site.grid)
        points, strengths = segments.positions[:, :2], np.zeros((len(segments.names), COLUMNS), np.float32)
        if scene.site.grid is None:
            witnesses = ([segments.numbers[name] for name in one.viewpoints] for one in entities)
            is_near = np.array([segments.metres_from(np.array(own, int)) <= _AROUND for own in witnesses])
        else:
            is_near = np.array([shapely.dwithin(one.shape, shapely.points(points), REACH) for one in entities])
        for at in np.flatnonzero(is_near.any(axis=0)):
            seen = sight.sightings(tuple(points[at]), REACH, lambda metres: np.exp(-metres / self._fading))
            for number, strength in seen.items():
                one = entities[number]
                is_outside = is_space(one) and segments.names[at] not in one.viewpoints
                share = is_near[number, at] * one.probability * (_NEXT_DOOR if is_outside else 1)
                strengths[at] = np.maximum(strengths[at], share * strength)
        return strengths
