"""What a site keeps of an image-text model's work."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.geometry import VIEW_YAWS, wrap
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.perception.parts import parts_of, unit


@given(st.integers(1, 18), st.integers(1, 10), st.integers(0, 2**32))
def test_stored_embeddings_give_the_logits_of_the_originals(views, parts, seed):
    random = np.random.default_rng(seed)
    vectors, phrases = unit(random.normal(size=(views, parts, 64))), unit(random.normal(size=(3, 64)))
    vectors[0, 0], layout = 0, random.random((4, views, parts))
    kept = Embeddings.from_bytes(Embeddings.of("model", "digest", vectors, *layout).to_bytes())
    np.testing.assert_allclose(kept.logits(phrases), vectors @ phrases.T, atol=0.005)
    np.testing.assert_allclose(kept.view_logits(phrases), vectors[:, 0] @ phrases.T, atol=0.005)
    np.testing.assert_allclose([kept.yaws, kept.elevations, kept.spreads, kept.rivals], layout, atol=1e-6)


@given(st.integers(12, 23), st.sampled_from([0, 10]))
def test_a_thing_in_a_view_s_corner_gets_a_part_that_points_at_it(view, column):
    wall, thing = np.eye(2, 16, dtype=np.float32)
    patches = wall + np.random.default_rng(view).normal(0, 0.02, (14, 14, 16)).astype(np.float32)
    patches[10:, column : column + 4] = thing
    vectors, yaws, elevations, spreads = parts_of(np.vstack([wall, patches.reshape(-1, 16)]), view)
    best = (vectors @ thing).argmax()
    assert vectors[best] @ thing > 0.99 and spreads[best] < 0.2 and elevations[best] < -0.3
    assert 0.4 < wrap(yaws[best] - VIEW_YAWS[view]) * (-1 if column else 1) < 0.6
