"""The owner has the last word."""

import math

import pytest

from aps_nav.errors import ApsError
from aps_nav.mapping.storage import read_site, write_site
from aps_nav.scene.editing import Edit, apply_edit
from aps_nav.scene.scene import Scene, scene_of
from support.scenes import THINGS, seen_office


def room_at(site, point):
    scene = scene_of(site)
    return next(room for room in scene.rooms if room.area_id == scene.area_at(point, 0))


def test_corrections_survive_saving_a_new_map_and_another_model(office, tmp_path):
    for edit in (
        Edit("rename_room", room_at(office, (6, 2)).name, "Ana's office"),
        Edit("merge_rooms", "lab", "bathroom"),
        Edit("split_room", "kitchen", points=[(1, 2.5), (2, 2.5)]),
        Edit("remove_thing", "couch", points=[(11, 1)]),
        Edit("rename_thing", "fridge", "wine cooler"),
    ):
        apply_edit(office, edit)
    write_site(office, tmp_path / "site")
    again = seen_office([(name, x + 0.1, y) for name, x, y in THINGS], digest="another")
    again.notes = read_site(tmp_path / "site")[0].notes
    for site in (office, again):
        scene = scene_of(site)
        assert (room_at(site, (6, 2)).kind, scene.find("ana's office")[0].area_id) == (
            "office",
            scene.area_at((6, 2), 0),
        )
        assert [room.name for room in scene.find("bedroom")] == ["bedroom"]
        assert room_at(site, (6, 8)) is room_at(site, (10, 8)) and room_at(site, (2, 1)) is not room_at(site, (2, 3))
        assert [len(scene.plans[0].doors_of(scene.area_at(at, 0))) for at in ((6, 8), (2, 1), (2, 3))] == [2, 1, 2]
        assert [round(one.position[0]) for one in scene.find("sofa")] in ([0], [1])
        assert not scene.find("refrigerator") and math.dist(scene.find("wine cooler")[0].position, (0.4, 1)) < 0.7
        assert sorted(one.name for one in scene.things) == ["bed", "bed", "sofa", "wine cooler"]


def test_a_renamed_thing_can_be_removed_and_each_correction_undone(office):
    apply_edit(office, Edit("rename_thing", "teal armchairs", "throne"))
    apply_edit(office, Edit("remove_thing", "throne"))
    found = []
    for _ in range(2):
        found.append([len(scene_of(office).find(phrase)) for phrase in ("throne", "teal armchairs")])
        apply_edit(office, Edit("undo"))
    assert found == [[0, 0], [1, 0]] and scene_of(office).find("teal armchairs")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit("rename_room", "attic", "loft"), "no room is called 'attic'; the site has"),
        (Edit("rename_room", "lab", "Kitchen"), "another room is called"),
        (Edit("rename_room", "lab", "?"), "letter or a digit"),
        (Edit("merge_rooms", "lab", "lab"), "not two rooms that adjoin"),
        (Edit("merge_rooms", "kitchen", "bathroom"), "not two rooms that adjoin"),
        (Edit("split_room", "lab"), "two ends"),
        (Edit("split_room", "lab", points=[(1, 1), (2, 2)]), "does not cut"),
        (Edit("split_room", "lab", points=[(6, 8), (6, 8)]), "does not cut"),
        (Edit("split_room", "lab", points=[(6, 8), (math.nan, 8)]), "finite"),
        (Edit("remove_thing", "bed"), "is 2 things; choose one"),
        (Edit("remove_thing", "bed", points=[(2, 8)]), "no 'bed' there"),
        (Edit("remove_thing", "piano"), "has seen no 'piano'"),
        (Edit("undo"), "no correction"),
        (Edit("paint"), "is none of"),
    ],
)
def test_a_bad_correction_names_its_cause_and_changes_nothing(office, edit, cause):
    with pytest.raises(ApsError, match=cause):
        apply_edit(office, edit)
    assert Scene(office).corrections == []
