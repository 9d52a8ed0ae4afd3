"""What version 0.1.0 saved still opens whole, and can be used.

Each archive in `released/` was written by that version's own code, from made-up buildings. Its `expected.json` says
what that code held in memory. Never write an archive again: a new version of a format gets a new archive beside it.
"""

import json
import math
import tarfile
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from aps_nav.datasets.features import open_features
from aps_nav.directions.lessons import Lessons
from aps_nav.directions.reader import load_reader
from aps_nav.errors import ApsError, RobotError
from aps_nav.mapping.naming import name_place
from aps_nav.mapping.storage import SiteStore, read_site
from aps_nav.models.checkpoint import load_models, load_state
from aps_nav.perception.cameras import decode
from aps_nav.perception.hub import fetch_folder
from aps_nav.perception.phrases import SIGLIP, TEXT_FILES
from aps_nav.planning.clausal import ClauseNavigator
from aps_nav.planning.navigator import Situation
from aps_nav.space.zones import zones_of_site
from aps_nav.training.resume import load_progress
from aps_nav.training.run import STATE_NAME, train_in
from support.buildings import read, write
from support.commands import run_here
from support.learning import make_trainer
from support.office import office

ARCHIVES = Path(__file__).with_name("released")


@pytest.fixture
def unpack(tmp_path):
    def unpacked(name):
        with tarfile.open(ARCHIVES / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return tmp_path / name

    return unpacked


def magnitude(tensors):
    return pytest.approx(sum(float(tensor.double().abs().sum()) for tensor in tensors), abs=0.002)


def as_json(value):
    return json.loads(json.dumps(value))


def assert_whole(site, expected):
    assert as_json(site.positions) == expected["positions"] and sorted(site.frontier) == expected["frontier"]
    assert sorted(map(sorted, site.graph.edges)) == expected["edges"]
    grid = {"shape": site.grid.cells.shape, "resolution": site.grid.resolution, "origin": site.grid.origin}
    assert as_json(grid | {"crc32": zlib.crc32(site.grid.cells.tobytes())}) == expected["grid"]
    assert as_json([(tag.name, tag.outline) for tag in site.tags])[: len(expected["tags"])] == expected["tags"]
    assert {key: site.notes[key] for key in expected["notes"]} == expected["notes"]
    assert site.observations.keys() == expected["observations"].keys()
    for name, saved in expected["observations"].items():
        seen = site.observations[name]
        assert seen.is_live and list(seen.words) == saved["words"]
        sums = seen.evidence.sum(), seen.features.sum()
        assert sums == pytest.approx((saved["evidence"], saved["features"]), abs=0.002)


def test_a_site_opens_whole_for_a_reader_which_leaves_it_as_it_is(unpack):
    folder = unpack("site-1")
    before, expected = (folder / "site.sqlite3").read_bytes(), read(folder / "expected.json")
    site, adapted = read_site(folder)
    assert_whole(site, expected)
    assert {"television", "wardrobe"} <= {landmark.word for landmark in site.landmarks()}
    assert [lesson.text for lesson in Lessons.of(site).shown] == ["Go to the fishbowl"] and Lessons.of(site).usable
    zones = zones_of_site(site.notes, None, None, 0)
    for spot, cause in ((zones.keep_out.centroid.coords[0], "keep-out zone"), ((16, 0), "outside its boundary")):
        with pytest.raises(RobotError, match=cause):
            zones.check(*spot, 0.18)
    models = load_models(unpack("weights-2"))
    load_state(models.follower, adapted.weights, "the adapted navigator")
    assert adapted.base == models.digest
    assert magnitude(models.follower.state_dict().values()) == expected["adapted_magnitude"]
    assert (folder / "site.sqlite3").read_bytes() == before


def test_a_site_can_be_written_to_and_loses_nothing(unpack):
    folder = unpack("site-1")
    expected, (_, adapted) = read(folder / "expected.json"), read_site(folder)
    store = SiteStore(folder)
    name_place(store.site, "Charger", 0, 0)
    store.commit()
    store.close()
    store = SiteStore(folder)
    assert_whole(store.site, expected)
    assert store.site.tags[-1].name == "Charger" and store.read_adapted() == adapted
    assert store.panorama_viewpoints() == expected["panoramas"].keys()
    for name, saved in expected["panoramas"].items():
        panorama = store.read_panorama(name)
        assert {"yaw": panorama.yaw, "crc32": zlib.crc32(panorama.jpeg)} == saved
        assert decode(panorama.jpeg).shape == (128, 256, 3) and panorama.visible.all()
    store.close()


def test_a_site_gets_embeddings_from_its_panoramas_and_loses_nothing(unpack, capsys):
    folder = unpack("site-1")
    try:
        fetch_folder(SIGLIP, TEXT_FILES)
    except ApsError as error:
        pytest.skip(str(error))
    expected, (_, adapted) = read(folder / "expected.json"), read_site(folder)
    with closing(SiteStore(folder)) as store:
        names = sorted(store.panorama_viewpoints())
        for name in names:  # one view each, so that this is quick
            store.write_panorama(name, replace(store.read_panorama(name), visible=np.arange(36) == 12))
            seen = store.site.observations[name]  # as if the default extractor had seen it
            store.write_observation(name, replace(seen, backbone=f"{seen.backbone}+siglip-0"))
    run_here("site", "rooms", folder)
    site, kept = read_site(folder)
    for name, seen in list(site.observations.items()):
        site.add_observation(name, replace(seen, backbone=seen.backbone.removesuffix("+siglip-0")))
    assert_whole(site, expected)
    assert kept == adapted and all(site.observations[name].embeddings for name in names) and capsys.readouterr().out


def test_a_site_and_its_weights_plan_to_a_named_place_and_a_taught_one(unpack, tmp_path, capsys):
    folder, names = unpack("site-1"), ("Dock 1", "fishbowl")
    requests = tmp_path / "requests.jsonl"
    requests.write_text("".join(json.dumps({"text": f"Go to {name}", "x": 0, "y": 0}) + "\n" for name in names))
    run_here("plan", site=folder, requests=requests, weights=unpack("weights-2"))
    printed, tags = capsys.readouterr(), dict(read(folder / "expected.json")["tags"])
    assert "not used" not in printed.err
    for name, answer in zip(names, map(json.loads, printed.out.splitlines()), strict=True):
        assert answer["status"] == "ok" and math.dist(answer["path"][-1], tags[name][0]) < 1


def test_weights_open_whole_and_choose_the_routes_that_they_did(unpack, tmp_path):
    folder, data, out = unpack("weights-2"), unpack("buildings"), tmp_path / "results.json"
    models, expected = load_models(folder), read(folder / "expected.json")
    assert (models.digest, models.updates) == (expected["digest"], expected["updates"])
    assert list(models.config.vocabulary) == expected["vocabulary"]
    assert magnitude(models.state_dict().values()) == expected["magnitude"]
    run_here("follow", data=data, episodes=data / "R2R_val_unseen.json", weights=folder, planner="greedy", out=out)
    routes = {result["instr_id"]: [step[0] for step in result["trajectory"]] for result in read(out)}
    assert routes == expected["greedy_routes"]


def test_a_training_run_goes_on_from_where_it_stopped(unpack):
    folder = unpack("training-state-3")
    expected = read(folder / "expected.json")
    trainer = make_trainer(unpack("buildings"), expected["settings"])
    load_progress(trainer, folder / STATE_NAME)
    assert magnitude(trainer.models.state_dict().values()) == expected["magnitude"]
    assert sum(map(len, trainer.contest.pairs)) == expected["pairs"]
    for name, saved in expected["moments"].items():
        states = trainer.learners[name].optimizer.state_dict()["state"].values()
        assert magnitude(moment for state in states for moment in state.values()) == saved
    assert len(list(train_in(folder, trainer))) == expected["left"]
    assert load_models(folder).updates["follower"] == 12 and not load_models(folder).config.sizes.stride
    assert not list(train_in(folder, make_trainer(unpack("buildings"), expected["settings"])))  # from the new format


def test_a_clause_model_opens_whole_and_follows_a_direction(unpack):
    folder = unpack("clause-model-1")
    reader, expected = load_reader(folder), read(folder / "expected.json")
    learned = reader.learned
    assert learned.policy == expected["policy"]
    assert {group: sorted(weights) for group, weights in learned.by_tags.weights.items()} == expected["features"]
    assert {group: len(trees) for group, trees in learned.by_camera.trees.items()} == expected["trees"]
    assert reader.extractor(expected["text"])[0].landmark.text == "the sofa"
    site = office(sofa=[(30, 1)], piano=[(50, 1)])
    preview = ClauseNavigator(reader, lambda *_: "").preview(expected["text"], [Situation(site, "0,0", 0.0)])
    assert math.dist(site.positions[preview.route[-1]][:2], (30, 1)) < 3


def test_a_feature_store_opens_whole(unpack):
    folder = unpack("feature-store-1")
    store = open_features(folder)
    for viewpoint, sums in read(folder / "expected.json")["sums"].items():
        seen = store.observe("flat", viewpoint)
        assert seen.backbone == "caffe-resnet152-imagenet" and np.allclose(seen.features.sum(axis=0), sums, atol=1e-3)


def test_a_study_keeps_its_finished_tasks_and_does_the_one_that_is_left(unpack):
    folder = unpack("study-1")
    out = folder / "study"
    answers = read(out / "submission_test.json")
    for name in ("report.md", "tasks/follower-0/test/flat/result.json"):
        (out / name).unlink()
    write(out / "submission_test.json", [])
    finished = {path: path.stat().st_mtime_ns for path in (out / "tasks").rglob("*.*")}
    run_here("reproduce", data=unpack("buildings"), out=out, config=folder / "changes.yaml", device="cpu")
    assert finished and finished == {path: path.stat().st_mtime_ns for path in finished}
    assert read(out / "submission_test.json") == answers
    assert "| follower | pre-exploration |" in (out / "report.md").read_text()
