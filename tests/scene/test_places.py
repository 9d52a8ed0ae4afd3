import math

import numpy as np
import pytest

from aps_nav.errors import ApsError
from aps_nav.language.names import name_key
from aps_nav.language.tokens import tokenize
from aps_nav.mapping import naming
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.naming import forget_place, name_place
from aps_nav.mapping.site import Site, Tag
from aps_nav.scene.mentions import mentions
from support.planning import plan_from

NAMES = ("the Mail Room", "Dock 3", "Dock 4", "Dock 21", "Dock", "St. Mary's", "Room 2.14", "Lab 105", "Café", "走廊")


@pytest.fixture
def site():
    """Viewpoints "0" to "9" at x = 1, 3, ... in a corridor. A wall stands at x = 9.5, and the map ends at 20."""
    cells = np.full((40, 260), FREE, np.int8)
    cells[:30, 95], cells[:, 200:] = OCCUPIED, UNKNOWN
    site = Site()
    site.grid = Grid(cells, 0.1, (0.0, 0.0))
    for number in range(10):
        site.add_viewpoint(str(number), (1.0 + 2 * number, 1.0, 0.0))
        site.add_edge(str(number), str(max(number - 1, 0)))
    for number, name in enumerate(NAMES):
        name_place(site, name, 1 + 2 * number, 1.2)
    return site


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[(text, 0) for text in ("mail room", "THE MAILROOM!", "past the mail-room, then left")],
        *[(text, 1) for text in ("dock 3", "Dock three", "dock3", "dock number 3", "dock #03")],
        ("dock four", 2),
        ("dock twenty-one", 3),
        ("pass the dock 2.5 metres on", 4),
        *[(text, 5) for text in ("St. Mary's", "st marys")],
        *[(text, 6) for text in ("room 2.14", "room two point fourteen")],
        *[(text, 7) for text in ("lab one oh five", "lab a hundred and five")],
        ("cafe", 8),
        ("go to 走廊", 9),
    ],
)
def test_a_name_matches_as_people_type_it(site, text, number):
    assert [(found.name, found.viewpoints) for found in mentions(text, site)] == [(NAMES[number], {str(number)})]


@pytest.mark.parametrize("text", ["dock 5", "dock 33", "the mail. Room", "room 214", "mail", ""])
def test_another_name_does_not_match(site, text):
    assert mentions(text, site) == []


def test_mentions_come_in_order_with_their_tokens(site):
    text = "Leave Dock twenty one, pass the mail room and stop at dock 3."
    spans = [" ".join(tokenize(text)[found.first : found.last + 1]) for found in mentions(text, site)]
    assert spans == ["dock twenty one", "mail room", "dock 3"]


def test_a_place_is_all_its_tags_and_never_beyond_a_wall(site):
    site.tags += [Tag("Hall", ((0, 0), (6, 0), (6, 4), (0, 4))), Tag("hall", ((19.0, 2.0),)), Tag("tap", ((9.8, 1),))]
    assert [found.viewpoints for found in mentions("hall, tap", site)] == [{"0", "1", "2", "9"}, {"5"}]
    with pytest.raises(ApsError, match="forget it first"):
        name_place(site, "the hall", 1, 1)
    forget_place(site, "HALL")
    assert not mentions("hall", site)


def test_naming_again_moves_the_name_and_voids_caches(site):
    revision = site.revision
    assert mentions("dock 3", site)[0].viewpoints == {"1"}
    assert "moved" in name_place(site, " dock   three ", 15, 1)
    assert mentions("dock 3", site)[0].viewpoints == {"7"}
    assert site.revision > revision and len(site.tags) == len(NAMES)


@pytest.mark.parametrize(
    ("name", "x", "cause"),
    [
        ("", 1, "letter or a digit"),
        ("?!", 1, "letter or a digit"),
        ("x" * 61, 1, "limit is 60"),
        ("bell\x07", 1, "control"),
        *[(name, 1, "cannot be a name") for name in ("Stop", "the", "left", "here", "turn around")],
        ("pier", math.nan, "finite"),
        ("pier", 1e300, "from every viewpoint"),
        ("pier", 23, "outside the mapped space"),
        ("pier", 1, "which is the limit"),
    ],
)
def test_a_bad_name_or_spot_changes_nothing(site, monkeypatch, name, x, cause):
    monkeypatch.setattr(naming, "MAX_NAMES", len(NAMES))
    with pytest.raises(ApsError, match=cause):
        name_place(site, name, x, 1)
    assert [tag.name for tag in site.tags] == list(NAMES)


def test_forgetting_an_unknown_name_suggests_a_known_one(site):
    with pytest.raises(ApsError, match="did you mean 'the Mail Room'"):
        forget_place(site, "the male room")


@pytest.mark.parametrize(
    "pair",
    [
        ("Room 1.05", "Room 1.5"), ("Room 1-05", "Room 1-5"), ("Room 1.5", "Room 1.50"), ("Room 1.1", "Room 11"),
        ("B2.10", "B21.0"), ("Room G.05", "Room G.5"), ("Lab B05", "Lab B5"), ("Level -1", "Level 1"),
        ("Room 1.05b", "Room 1.05"), ("Room 3.0.1", "Room 3.01"), ("1.5", "5"),
    ],
    ids=" ".join,
)  # fmt: skip
def test_labels_that_differ_in_a_digit_or_a_sign_are_different_names(site, pair):
    site.tags = []
    for number, name in enumerate(pair):
        assert "is at" in name_place(site, name, 1 + 2 * number, 1)
    for number, name in enumerate(pair):
        assert [found.name for found in mentions(f"pass {name} and stop", site)] == [name]
        assert plan_from(site, f"go to {name}", "4").route[-1] == str(number)
    forget_place(site, pair[0])
    assert [tag.name for tag in site.tags] == [pair[1]] and not mentions(f"pass {pair[0]} and stop", site)


@pytest.mark.parametrize("text", ["room 1-05", "room 01.05", "room one point oh five", "room one point zero five"])
def test_a_label_may_be_spelled_in_other_ways(text):
    assert name_key(text) == name_key("Room 1.05")


def test_a_name_may_hold_the_word_stop_but_cannot_be_a_cry(site):
    assert "is at" in name_place(site, "Bus stop", 1, 1)
    with pytest.raises(ApsError, match="cannot be a name"):
        name_place(site, "Halt", 1, 1)
