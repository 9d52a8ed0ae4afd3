"""Directions are scored by what the camera's embeddings show of their phrases."""

import math

import numpy as np
import pytest

from aps_nav.language.tokens import tokenize
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Tag
from aps_nav.planning.chart import Chart
from aps_nav.planning.navigator import Situation
from aps_nav.planning.phrase_scorer import phrase_scores
from aps_nav.planning.route import RouteNavigator
from aps_nav.scene import vision
from aps_nav.scene.scene import scene_of
from support.scenes import Encoder, seen_office

TEXT = "Go down the hall, walk into the room and wait by the teal armchairs."


def nearest(site, point):
    return min(site.positions, key=lambda name: math.dist(site.positions[name][:2], point))


def scores(site, senses, text):
    chart, start = Chart(site, senses), nearest(site, (10, 4.8))
    routes = [[chart.nodes[name] for name in site.route(start, [nearest(site, end)])] for end in ((2, 8), (2, 2))]
    return phrase_scores(scene_of(site), chart, tokenize(text), routes, math.pi)


@pytest.mark.parametrize("spot", [(3.5, 6.3), (7.5, 3.3)])  # too far apart for one end to serve both
def test_a_phrase_that_no_model_was_trained_on_decides_the_end(shipped, monkeypatch, spot):
    monkeypatch.setattr(vision, "text_encoder", Encoder)
    monkeypatch.setattr("support.scenes.THINGS", things := [("teal armchairs", *spot)])  # the grid has its box
    site = seen_office(things)
    preview = RouteNavigator(shipped).preview(TEXT, [Situation(site, nearest(site, (10, 4.8)), math.pi)])
    assert math.dist(site.positions[preview.route[-1]][:2], spot) < 2.4


def test_the_owners_name_for_a_phrase_silences_the_camera(office, shipped):
    text = "Wait by the teal armchairs."
    there, elsewhere = scores(office, shipped.config.senses, text)
    office.tags = [Tag("teal armchairs", ((2, 2),))]
    assert there > elsewhere + 3 and not scores(office, shipped.config.senses, text).any()


def test_a_viewpoint_with_no_embeddings_is_neither_a_sighting_nor_an_error(office, shipped):
    before = scores(office, shipped.config.senses, TEXT)
    office.add_observation(nearest(office, (2, 2)), Observation())
    after = scores(office, shipped.config.senses, TEXT)
    assert np.isfinite(after).all() and after[0] == pytest.approx(before[0]) and after[0] > after[1]
