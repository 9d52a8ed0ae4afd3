from itertools import combinations

import numpy as np
import pytest

from aps_nav.perception.detector import THING_OF_LABEL
from aps_nav.perception.fusion import FLOOR, SourceFusion, read_calibration
from aps_nav.perception.imagenet import CLASSES_OF_THING
from aps_nav.perception.words import THINGS

SEEN = {"detr": tuple(THING_OF_LABEL.values()), "resnet": tuple(CLASSES_OF_THING), "siglip": THINGS}


def test_each_thing_is_judged_by_the_sources_that_looked_and_can_see_it():
    calibration = {"a": {"couch": [1, 0], "door": [2, -1]}, "b": {"couch": [3, 0]}, "a+b": {"couch": [1, 2, -4]}}
    fusion = SourceFusion({"b": ["couch"], "a": ["couch", "door"]}, calibration)
    a, b = np.array([[2.0, 0.5]]), np.array([[1.0]])
    assert fusion.things == ("door", "couch")
    np.testing.assert_allclose(fusion.probabilities({"b": b, "a": a}), [[0.5, 0.5]])
    np.testing.assert_allclose(fusion.probabilities({"a": a}), [[0.5, 0.881]], atol=1e-3)
    np.testing.assert_allclose(fusion.probabilities({"b": b}), [[0, 0.953]], atol=1e-3)


def test_evidence_is_zero_for_the_unlikely_and_goes_to_every_word_of_a_thing():
    fusion = SourceFusion({"a": ["pool", "billiard", "television"]}, {"a": {thing: [1, 0] for thing in THINGS}})
    evidence = dict(zip(fusion.words, fusion.evidence({"a": np.array([[-1.2, 20, 0]])}).T, strict=True))
    even = (0.5 - FLOOR) / (1 - FLOOR)
    assert evidence == pytest.approx({"pool": 1, "billiard": 1, "television": even, "tv": even})
    assert not fusion.evidence({"a": np.full((1, 3), -1.2)}).any()


@pytest.mark.parametrize("kinds", [kinds for size in (1, 2, 3) for kinds in combinations(SEEN, size)], ids="+".join)
def test_the_shipped_calibration_covers_every_set_of_sources_and_rises_with_their_scores(kinds):
    fusion = SourceFusion({kind: SEEN[kind] for kind in kinds}, read_calibration())
    levels = np.array([[-9.0], [0.0], [9.0]])
    evidence = fusion.evidence({kind: np.tile(levels, len(SEEN[kind])) for kind in kinds})
    assert not evidence[0].any() and evidence[-1].any()
    assert (np.diff(evidence, axis=0) >= 0).all()
