"""The scene through the command line."""

import json

import pytest

from aps_nav.mapping.storage import read_site, write_site
from aps_nav.scene.look_alikes import request_for_names
from aps_nav.scene.scene import Scene
from support.commands import run_here


@pytest.fixture
def run(office, tmp_path, capsys):
    write_site(office, tmp_path / "site")

    def lines(*words, **options):
        run_here(*words, **options)
        return capsys.readouterr().out.splitlines()

    return lines


@pytest.fixture(autouse=True)
def any_model_is_here(monkeypatch):
    monkeypatch.setattr("aps_nav.scene.refreshing.text_encoder", lambda *_: None)


def test_rooms_things_and_matches_are_lines_of_json(run, tmp_path):
    rooms = {room["name"]: room for room in map(json.loads, run("site", "rooms", tmp_path / "site", "--json"))}
    assert len(rooms["hallway"]["doors"]) == 6 and len(rooms["lab"]["outline"]) >= 4
    [door] = rooms["lab"]["doors"]
    assert (door["to"], door["width"]) == ("hallway", pytest.approx(0.9, abs=0.15))
    [match] = map(json.loads, run("site", "find", tmp_path / "site", "the teal", "armchairs", "--json"))
    assert (match["name"], match["room"]) == ("teal armchairs", "living room") and match["probability"] > 0.5
    assert run("site", "find", tmp_path / "site", "piano") == [] and len(run("site", "things", tmp_path / "site")) == 5


def test_a_room_that_no_description_picks_out_is_listed_until_it_is_named(run, tmp_path):
    site = tmp_path / "site"
    [room] = map(json.loads, run("site", "look-alikes", site, "--json"))
    assert room["name"].startswith("bedroom") and 4 < room["x"] < 8  # the other bedroom has a couch too
    assert request_for_names(Scene(read_site(site)[0])).endswith(f"hard to tell apart: {room['name']}")
    run("correct", "rename-room", room["name"], "Nursery", site=site)
    assert request_for_names(Scene(read_site(site)[0])) == ""
    assert run("site", "look-alikes", site) == []


def test_a_correction_is_saved_and_exported_and_the_export_imports(run, tmp_path):
    site, files = tmp_path / "site", {name: tmp_path / name for name in ("graph.json", "scene.json", "map.yaml")}
    assert run("correct", "rename-room", "lab", "Fishbowl", site=site) == ["'lab' is now 'Fishbowl'"]
    run("site", "export", site=site, out=files["graph.json"], scene_out=files["scene.json"], map_out=files["map.yaml"])
    run("site", "import", map=files["map.yaml"], landmarks=files["scene.json"], out=tmp_path / "copy")
    assert {"Fishbowl", "door", "sofa"} <= {tag.name for tag in read_site(tmp_path / "copy")[0].tags}
    [line] = run("site", "find", tmp_path / "copy", "fridge")
    assert line.startswith("refrigerator") and line.endswith("kitchen")
