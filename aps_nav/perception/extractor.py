"""Features and landmark evidence of panoramas, and the landmarks of photos."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from torch import Tensor

from aps_nav.geometry import VIEWS
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.perception.backbone import Backbone
from aps_nav.perception.cameras import decode
from aps_nav.perception.clarity import clarity
from aps_nav.perception.classifier import Classifier
from aps_nav.perception.cutting import cut_for
from aps_nav.perception.features import pooled
from aps_nav.perception.fusion import SourceFusion, read_calibration
from aps_nav.perception.glances import by_worth, fill_gaps
from aps_nav.perception.hub import DIGEST_LENGTH
from aps_nav.perception.image_text import ImageText
from aps_nav.perception.panorama import check_panorama, check_rgb, is_panorama
from aps_nav.perception.runtime import Size
from aps_nav.perception.source import VIEW_SIZE, Source, Views, fit_photo


class Extractor:
    """The backbone sees every view. The `sources`, by default its own classifier, get the `searched` best views."""

    def __init__(
        self, backbone: Backbone, sources: Sequence[Source] = (), view_size: Size = VIEW_SIZE, searched: int = VIEWS
    ) -> None:
        self.backbone, self._view_size = backbone, view_size
        self.sources = tuple(sources) or (Classifier(backbone),)
        self._searched = min(searched, max(source.most_views for source in self.sources))
        calibration = read_calibration()
        self._fusion = SourceFusion({source.kind: source.things for source in self.sources}, calibration)
        self.words = self._fusion.words
        # An observation's `backbone`: the backbone's name, then after "+" the sources and how they are used.
        settings = json.dumps([calibration, self._searched, view_size, backbone.runtime.is_int8], sort_keys=True)
        digest = hashlib.sha256(settings.encode()).hexdigest()[:DIGEST_LENGTH]
        self.name = "+".join([backbone.name, *sorted(source.name for source in self.sources), digest])

    def observe(self, panorama: np.ndarray, yaw: float, visible: np.ndarray | None = None) -> Observation:
        """Features and evidence of the `visible` (36,) views, from an RGB panorama whose centre looks along `yaw`."""
        check_panorama(panorama, yaw)
        visible = np.ones(VIEWS, bool) if visible is None else visible
        features = np.zeros((VIEWS, self.backbone.channels), np.float32)
        evidence = np.zeros((VIEWS, len(self.words)), np.float32)
        order, embeddings = by_worth(visible), None
        if len(order):
            cut = partial(cut_for, self.backbone.device, panorama, yaw)
            pictures = cut(self._view_size, order)
            maps = self.backbone.feature_maps(pictures)
            features[order] = pooled(maps)
            searched = order[: self._searched]
            evidence[searched], embeddings = self._search(
                lambda count, size: pictures[:count] if size == self._view_size else cut(size, order[:count]),
                maps[: len(searched)],
                searched,
            )
        evidence = fill_gaps(evidence, order[self._searched :])
        return Observation(
            self.words, evidence, features=features, backbone=self.name, visible=visible, embeddings=embeddings
        )

    def observe_packed(self, panorama: Panorama) -> Observation:
        """The same, from a panorama as a site keeps it."""
        return self.observe(decode(panorama.jpeg), panorama.yaw, panorama.visible)

    def evidence(self, image: np.ndarray) -> np.ndarray:
        """(1, words) for an RGB photo, or (36, words) for a 2:1 panorama whose centre looks along yaw 0."""
        check_rgb(image)
        if is_panorama(image):
            return self.observe(image, 0.0).evidence
        maps = self.backbone.feature_maps(fit_photo(image, self._view_size))
        return self._search(lambda _, size: fit_photo(image, size), maps)[0]

    def landmarks(self, image: np.ndarray) -> dict[str, float]:
        """The words with any evidence in a photo, or in any view of a panorama. Strongest first."""
        return strongest(self.words, self.evidence(image))

    def _search(
        self, first: Callable[[int, Size], Tensor], maps: Tensor, views: np.ndarray | None = None
    ) -> tuple[np.ndarray, Embeddings | None]:
        """Evidence (n, words) in n views. `first(count, size)` gives their pictures; a source may look at fewer.

        If they are `views` of a panorama, any image-text model's embeddings of them come with it.
        """
        pictures = first(len(maps), self._view_size).cpu().numpy()
        clarities = np.array([[clarity(picture)] for picture in pictures], np.float32)
        scores, embeddings = {}, None
        for source in self.sources:
            count = min(len(maps), source.most_views)
            if views is not None and isinstance(source, ImageText):
                embedded = source.embed(first(count, VIEW_SIZE))
                scores[source.kind] = source.scores_of(embedded)
                embeddings = source.condensed(embedded, views, clarities[:, 0])
            else:
                scores[source.kind] = source.scores(Views(partial(first, count), maps[:count]))
        parts = [
            self._fusion.evidence({kind: own[start:end] for kind, own in scores.items() if len(own) >= end})
            for start, end in pairwise(sorted({0, *map(len, scores.values())}))
        ]
        return np.concatenate(parts) * clarities, embeddings


def strongest(words: Sequence[str], evidence: np.ndarray) -> dict[str, float]:
    """The words with any evidence (views, words), each with that of its best view. Strongest first."""
    scores = sorted(zip(words, evidence.max(axis=0).tolist(), strict=True), key=lambda pair: -pair[1])
    return {word: score for word, score in scores if score > 0}
