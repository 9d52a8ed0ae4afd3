"""Rooms, things and `find`, with a camera that is never wrong."""

import math
from dataclasses import replace

import pytest

from aps_nav.errors import ApsError, InstructionError
from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import UNKNOWN, Grid
from aps_nav.mapping.site import ROOM_IDS, Site, Tag
from aps_nav.scene import vision
from aps_nav.scene.floors import floors_of
from aps_nav.scene.meanings import means, noun_of
from aps_nav.scene.pins import pins_of
from aps_nav.scene.resolving import look_up
from aps_nav.scene.room_ids import memory_of
from aps_nav.scene.scene import Scene, scene_of
from aps_nav.space.runs import saved_clearance
from support.planning import plan_from
from support.scenes import THINGS
from support.sightings import room, site_of

WEST_END = Pose(0.5, 4.8, 0.0)


def spots(entities):
    return sorted(one.position for one in entities)


def are_near(found, expected, metres=0.7):
    return len(found) == len(expected) and all(math.dist(*pair) <= metres for pair in zip(found, expected, strict=True))


def test_rooms_have_their_kinds_and_names_that_tell_them_apart(office):
    names = sorted(room.name for room in scene_of(office).rooms)
    assert names == ["bathroom", "bedroom 1", "bedroom 2", "hallway", "kitchen", "lab", "living room"]


def test_each_thing_is_listed_once_in_its_room(office):
    scene = scene_of(office)
    listed = sorted((one.name, scene.room_of(one).kind) for one in scene.things)
    expected = [("bed", "bedroom")] * 2 + [("refrigerator", "kitchen"), ("sofa", "bedroom"), ("sofa", "living room")]
    assert listed == expected and all(0.3 < one.extent < 2 for one in scene.things)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the teal armchairs", [(3.4, 9.2)]),
        *[(name, [(0.4, 8.5), (11.6, 1)]) for name in ("sofa", "A COUCH", "settees")],
        ("restroom", [(10, 7.6)]),
        ("the sofa in the lounge", [(0.4, 8.5)]),
        ("sofa near the bed", [(11.6, 1)]),
        ("the bedroom with a couch", [(10, 2)]),
        ("the bedroom without a sofa", [(6, 2)]),
        ("the bedroom opposite the lab", [(6, 2)]),
        ("the bed between the fridge and the sofa in the bedroom", [(6, 0.4), (9, 0.4)]),
        ("the nearest bedroom", [(6, 2)]),
        ("the farthest bed", [(9, 0.4)]),
        ("the second door on the left", [(5.95, 5.7)]),
        ("last door on your right", [(9.95, 3.9)]),
        *[(phrase, []) for phrase in ("piano", "garage", "the red bed", "fridge in the lab", "bedroom 3", "room")],
        *[(phrase, []) for phrase in ("fourth door on the left", "冷蔵庫", "kühlschrank", "the")],
    ],
)
def test_a_phrase_finds_what_it_means_and_nothing_else(office, phrase, expected):
    assert are_near(spots(look_up(scene_of(office), phrase, WEST_END)), expected)


def test_the_largest_of_a_kind(office):
    office.tags = [Tag("store", ((0, 0), (width, 0), (width, 3), (0, 3))) for width in (2, 7, 4)]
    sizes = [look_up(scene_of(office), f"the {word} store")[0].shape.area for word in ("largest", "smaller")]
    assert sizes == [21, 6]


@pytest.mark.parametrize(("phrase", "cause"), [(" ?", "empty"), ("a" * 201, "limit is 200"), ("nearest bed", "pose")])
def test_a_bad_phrase_is_refused_with_its_cause(office, phrase, cause):
    with pytest.raises(InstructionError, match=cause):
        look_up(scene_of(office), phrase)


def test_the_owner_s_names_outrank_the_camera(office):
    office.tags = [Tag("Old Couch", ((6.0, 4.8),)), Tag("Ana's office", ((8, 0), (12, 0), (12, 4), (8, 4)))]
    scene = scene_of(office)
    assert spots(scene.find("sofa")) == [(6, 4.8)] and are_near(spots(scene.find("bedroom")), [(6, 2)])
    assert are_near(spots(look_up(scene, "the sofa in Ana's office")), [(11.6, 1)])
    assert ("Ana's office", "office") in [(room.name, room.kind) for room in scene.rooms]


@pytest.mark.parametrize(
    ("phrase", "name", "does"),
    [
        ("copier", "Printer", True), ("restroom", "the bathroom", True), ("chair", "Armchair 2", True),
        ("dock", "Charging Dock", True), ("shelves", "bookshelf", True), ("automobile", "car", True),
        ("armchair", "chair", False), ("bedroom", "bathroom", False), ("Carol's desk", "Bob's desk", False),
        ("dock 5", "Dock 3", False), ("mail room", "mail box", False), ("room", "mail room", False),
        ("kitchen", "kitchen table", False), ("red sofa", "sofa", False),
    ],
)  # fmt: skip
def test_a_name_is_found_by_its_meaning(phrase, name, does):
    assert (means(noun_of(phrase), noun_of(name)) >= 0.5) == does


@pytest.mark.parametrize("goal", ["the teal armchairs", "the fridge", "the sofa in the bedroom"])
def test_going_to_a_thing_ends_within_a_metre_of_it_and_facing_it(office, goal):
    viewpoint = min(office.positions, key=lambda name: math.dist(office.positions[name][:2], (6, 4.8)))
    plan = plan_from(office, f"Please go to {goal}.", viewpoint, 0, lambda *run: saved_clearance(office, 0.18, *run))
    (x, y), (goal_x, goal_y) = plan.path[-1], look_up(scene_of(office), goal)[0].position
    assert 0.3 < math.dist((x, y), (goal_x, goal_y)) <= 1
    assert abs(wrap(plan.yaw - math.atan2(goal_y - y, goal_x - x))) < 0.01


def test_a_pin_points_at_its_thing(office):
    name = min(office.positions, key=lambda name: math.dist(office.positions[name][:2], (2, 2)))
    (x, y, _), pins = office.positions[name], {pin.word: pin for pin in pins_of(office.observations[name])}
    assert abs(wrap(pins["refrigerator"].yaw - math.atan2(1 - y, 0.4 - x))) < math.atan2(
        0.6, math.dist((x, y), (0.4, 1))
    )


def test_with_no_grid_viewpoints_are_grouped_and_things_are_triangulated(office):
    office.grid = None
    scene = scene_of(office)
    assert {"kitchen", "bedroom", "lab", "bathroom", "hallway"} <= {room.kind for room in scene.rooms}
    assert sorted(name for room in scene.rooms for name in room.viewpoints) == sorted(office.positions)
    assert math.dist(scene.find("teal armchairs")[0].position, THINGS[-1][1:]) < 1.5 and scene.doors


def test_floors_come_from_height_and_a_landing_is_none():
    heights = [1.5, 1.4, 1.6, 1.5, 2.2, 3.6, 4.4, 4.5, 4.6, -1.4, -1.5, -1.5]
    floors = floors_of({str(number): (0, 0, height) for number, height in enumerate(heights)})
    assert list(floors.values()) == [1, 1, 1, 1, 1, 2, 2, 2, 2, 0, 0, 0]


def test_rooms_keep_their_ids_as_the_map_grows(office):
    whole, cells = office.grid, office.grid.cells.copy()
    cells[:, : cells.shape[1] // 3] = UNKNOWN
    office.grid = Grid(cells, whole.resolution, whole.origin)
    before = scene_of(office)
    office.notes[ROOM_IDS], ids = (
        memory_of(before.uncorrected_plan),
        [before.area_at(at, 0) for at in ((10, 2), (6, 8))],
    )
    office.grid = whole
    assert [scene_of(office).area_at(at, 0) for at in ((10, 2), (6, 8))] == ids
    assert scene_of(office).area_at((2, 2), 0) > office.notes[ROOM_IDS]["last"]


def test_an_open_hall_is_one_room_and_a_site_with_no_floor_has_none():
    hall, solid = site_of([(5, 5)], grid=room(20, 15)), site_of([(1, 1)], grid=room(2, 2, (0, 0, 2, 2)))
    assert [(one.name, one.kind) for one in Scene(hall).rooms] == [("unnamed room 1", "unknown")]
    assert Scene(solid).rooms == Scene(Site()).rooms == Scene(Site()).find("sofa") == []


def test_embeddings_of_a_model_that_is_not_here_leave_the_words(office, monkeypatch, caplog):
    def missing(model, digest):
        raise ApsError(f"cannot download {model}")

    monkeypatch.setattr(vision, "text_encoder", missing)
    site = site_of([(1.5, 2), (3.5, 2)], [("sofa", 2.5, 4)], room(5, 4))
    embeddings = next(iter(office.observations.values())).embeddings
    for name, seen in list(site.observations.items()):
        site.add_observation(name, replace(seen, embeddings=embeddings))
    assert are_near(spots(Scene(site).find("couch")), [(2.5, 4)]) and "cannot download made up" in caplog.text
