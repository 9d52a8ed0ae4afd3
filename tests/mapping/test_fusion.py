"""What other viewpoints make of a viewpoint's evidence."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.geometry import VIEWS
from aps_nav.mapping.grid import UNKNOWN, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from support.sightings import CELL, WORDS, camera, room, site_of

TRIO = [(1.5, 2.0), (3.5, 2.5), (2.5, 2.5)]
SOFA = [("sofa", 2.5, 4)]
ROOM = room(5, 4)


def strongest(site, viewpoint="v0", word="sofa"):
    seen = site.seen_from(viewpoint)
    return seen.evidence[:, seen.words.index(word)].max()


def lone_sighting(grid=ROOM):
    site = site_of(TRIO, grid=grid)
    site.add_observation("v0", camera(TRIO[0], SOFA))
    return site


def test_agreement_raises_evidence_in_that_direction_alone():
    site = site_of(TRIO, SOFA, ROOM)
    site.add_observation("v0", faint := camera(TRIO[0], SOFA, strength=0.3))
    evidence = site.seen_from("v0").evidence
    assert evidence.max() > 0.4 and evidence[:, 0].argmax() % 12 == faint.evidence[:, 0].argmax() % 12
    assert not evidence[:, 1].any() and not evidence[[7, 19]].any() and not evidence[24:].any()
    assert site.observations["v0"] is faint


def test_silence_lowers_evidence_but_only_on_a_grid():
    assert strongest(lone_sighting()) < 0.75
    site = lone_sighting(grid=None)
    assert site.seen_from("v0") is site.observations["v0"]


@pytest.mark.parametrize("excuse", ["wall", "storey", "vocabulary", "mask", "captions"])
def test_one_that_could_not_have_seen_it_has_no_say(excuse):
    site = lone_sighting(room(5, 4, (2.0, 0, 2.1, 4)) if excuse == "wall" else ROOM)
    for name in ("v1", "v2"):
        seen = site.observations[name]
        if excuse == "storey":
            site.move_viewpoint(name, (*site.positions[name][:2], 3.0))
        changed = {
            "vocabulary": camera((0, 0), [], words=("stove", "bed")),
            "mask": replace(seen, visible=np.arange(VIEWS) % 12 == 6),
            "captions": replace(seen, backbone=""),
        }
        site.add_observation(name, changed.get(excuse, seen))
    assert site.seen_from("v0").evidence == pytest.approx(site.observations["v0"].evidence)


def test_witnesses_may_list_their_words_in_another_order():
    site = site_of(TRIO, SOFA, ROOM)
    expected = site.seen_from("v0").evidence
    site.add_observation("v1", camera(TRIO[1], SOFA, words=("bed", "stove", "sofa")))
    assert site.seen_from("v0").evidence == pytest.approx(expected)


def test_captions_stay_untouched_and_so_do_features_masks_and_tags():
    site = site_of(TRIO, SOFA, ROOM)
    site.add_observation("v1", captions := replace(site.observations["v1"], backbone=""))
    blind = replace(camera(TRIO[0], []), features=np.ones((VIEWS, 4)), visible=np.arange(VIEWS) >= 12)
    site.add_observation("v0", blind)
    seen = site.seen_from("v0")
    assert site.seen_from("v1") is captions and seen.features is blind.features and seen.backbone == blind.backbone
    assert seen.evidence[12:].any() and not seen.evidence[:12].any()
    site.tags = [Tag("stove", ((1.5, 4.0),))]
    assert strongest(site, word="stove") == 1


def lattice(columns, rows):
    site = Site()
    for column, row in product(range(columns), range(rows)):
        site.add_viewpoint(f"{column},{row}", (1.0 + 2 * column, 1.0 + 2 * row, 0.0))
        for other in {f"{column - 1},{row}", f"{column},{row - 1}"}.intersection(site.positions):
            site.add_edge(f"{column},{row}", other)
    return site


def noise(random):
    return Observation(WORDS, random.random((VIEWS, len(WORDS)), np.float32) ** 8, backbone="resnet")


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_the_result_does_not_depend_on_how_the_site_came_about(seed):
    random, site = np.random.default_rng(seed), lattice(9, 2)
    for viewpoint in random.permutation(list(site.positions)).tolist():
        site.add_observation(viewpoint, noise(random))
    for _ in range(8):
        site.landmarks()
        first, second = random.choice(list(site.positions), 2).tolist()
        west = random.uniform(0, 17)
        match random.integers(7):
            case 0:
                site.add_observation(first, noise(random) if random.random() < 0.7 else Observation())
            case 1:
                site.move_viewpoint(first, (west, 2.0, 0.0))
            case 2:
                site.remove_viewpoint(first)
            case 3:
                site.add_edge(first, second)
            case 4:
                site.remove_edge(first, next(iter(site.graph[first]), second))
            case _:
                site.grid = room(18, 4, (west, 0, west + 0.3, 3)) if random.random() < 0.8 else None
    fresh = Site()
    fresh.grid = site.grid
    for viewpoint in reversed(site.positions):
        fresh.add_viewpoint(viewpoint, site.positions[viewpoint])
        fresh.add_observation(viewpoint, site.observations[viewpoint])
    fresh.adopt_graph(site)
    assert fresh.landmarks() == site.landmarks()
    assert all(np.array_equal(fresh.seen_from(name).evidence, site.seen_from(name).evidence) for name in site.positions)


def test_a_change_is_worked_out_only_nearby():
    random, site = np.random.default_rng(0), lattice(30, 1)
    site.grid = room(60, 2)
    for viewpoint in site.positions:
        site.add_observation(viewpoint, noise(random))

    def renewed(change):
        before = list(map(site.seen_from, site.positions))
        change()
        return [number for number, name in enumerate(site.positions) if site.seen_from(name) is not before[number]]

    assert renewed(lambda: site.add_observation("10,0", noise(random))) == list(range(7, 14))
    blocked = room(60, 2, (58, 0, 58.2, 1))
    assert renewed(lambda: setattr(site, "grid", blocked)) == list(range(23, 30))
    cells = np.pad(blocked.cells, ((0, 0), (37, 0)), constant_values=UNKNOWN)
    grown = Grid(cells, CELL, (blocked.origin[0] - 37 * CELL, blocked.origin[1]))
    assert renewed(lambda: setattr(site, "grid", grown)) == list(range(6))
