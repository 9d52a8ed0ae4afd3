import contextlib
import io
import json
import math
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from aps_nav.cli.plan import plan
from aps_nav.cli.site import import_site
from aps_nav.errors import ApsError
from aps_nav.mapping.grid import FREE, UNKNOWN
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import Adapted, SiteStore, read_site
from aps_nav.models.checkpoint import dump_state
from aps_nav.planning.greedy import GreedyNavigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import MAX_LINE_BYTES, Request, read_requests
from aps_nav.space.joining import GraphJoiner
from support.buildings import write
from support.commands import command_line, refusal, succeeds

TEXT = "Walk past the sofa, turn left and stop by the table."


def tagged(**points):
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Point", "coordinates": point}}
        for name, point in points.items()
    ]
    return {"type": "FeatureCollection", "features": features}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A map of two rooms, 16 m by 8 m in all, with a nook and a sealed cupboard; and the site made from it."""
    folder, pixels = tmp_path_factory.mktemp("plan"), np.zeros((80, 160), np.uint8)
    pixels[1:-1, 1:-1] = 254
    pixels[:35, 80] = pixels[46:, 80] = pixels[3, :30] = pixels[70, 150:] = pixels[70:, 150] = 0
    Image.fromarray(pixels[::-1]).save(folder / "map.pgm")
    about = "image: map.pgm\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    (folder / "map.yaml").write_text(about)
    first, second = (
        write(folder / "a.json", tagged(sofa=[4, 6])),
        write(folder / "b.json", tagged(atm=[9, 1], x=[99, 0])),
    )
    run = succeeds(
        "site", "import", "--landmarks", first, landmarks=second, map=folder / "map.yaml", out=folder / "site"
    )
    assert "1 connected part, 2 tags" in run.stdout and "left out 1 of 2 features, outside the map" in run.stderr
    return folder


@pytest.fixture(scope="module")
def site(folder):
    return read_site(folder / "site")[0]


def is_on_the_floor(grid, path):
    return all((grid.sample(grid.cells, np.linspace(a, b, 997), UNKNOWN) == FREE).all() for a, b in pairwise(path))


def test_an_imported_site_is_all_frontier_and_sees_its_tags(site):
    assert site.frontier == set(site.positions) and [tag.name for tag in site.tags] == ["sofa", "atm"]
    assert any(site.seen_from(name).evidence.any() for name in site.positions)


def test_an_import_never_overwrites_and_a_failed_one_leaves_nothing(folder, tmp_path):
    assert "already holds a site" in refusal("site", "import", map=folder / "map.yaml", out=folder / "site")
    for landmarks, radius, cause in [
        (tagged(sofa=[-71.09, 42.36]), 0.18, "metres in the map's frame"),
        (tagged(**{"": [1, 1]}), 0.18, '"name"'),
        (tagged(), math.nan, "--robot-radius"),
    ]:
        with pytest.raises(ApsError, match=cause):
            import_site(folder / "map.yaml", tmp_path / "site", [write(tmp_path / "tags.json", landmarks)], radius)
    Image.new("L", (20, 20)).save(tmp_path / "map.pgm")
    with pytest.raises(ApsError, match="no free space"):
        import_site(tmp_path / shutil.copy(folder / "map.yaml", tmp_path), tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_every_request_gets_one_line(folder, site):
    good = {"text": TEXT, "x": 2.0, "y": 4.0}
    cases = [  # the line, words of the reason, and whether there is a path
        (good, "", True),
        (good | {"yaw": -7, "id": 3}, "", True),
        (good | {"text": "The ATM, please"}, "", True),
        (good | {"text": " "}, "empty", False),
        (good | {"text": "go " * 1000}, "limit", False),
        (good | {"text": "xqzv blorp"}, "no instruction", False),
        (good | {"text": "What is the capital of France?"}, "question", False),
        (good | {"text": "Stop!"}, "halt", False),
        (good | {"x": -3}, "outside", False),
        (good | {"x": 8.05, "y": 1}, "obstacle", False),
        (good | {"x": 15.5, "y": 7.5}, "no way to a viewpoint", False),
        (good | {"yaw": math.nan}, "yaw", False),
        ({"text": TEXT}, "`x`", False),
        (b"{not json", "line 14", False),
        (b"\xff\xfe", "UTF-8", False),
        (b"x" * (2 * MAX_LINE_BYTES + 5), "longer than", False),
        (good, "", True),
    ]
    lines = [line if isinstance(line, bytes) else json.dumps(line).encode() for line, _, _ in cases]
    command = command_line("plan", site=folder / "site", requests="-", planner="greedy")
    output = subprocess.check_output(command, input=b"\xef\xbb\xbf" + b"\r\n".join(lines) + b"\n\n")
    answers = [json.loads(line) for line in output.splitlines()]
    for answer, (_, reason, has_path) in zip(answers, cases, strict=True):
        assert list(answer) == [
            "status",
            "path",
            "confidence",
            "reason",
            "wording",
            "yaw",
            "clauses",
            "understood",
            "choices",
        ]
        assert answer["status"] == ("refused" if reason else "ok") and reason in answer["reason"]
        assert answer["path"][:1] == [[2, 4]] * has_path and is_on_the_floor(site.grid, answer["path"])
        assert (0 < answer["confidence"] <= 1, bool(answer["wording"])) == (has_path, has_path)
    assert answers[0] == answers[-1]


def test_the_yaw_is_heeded_and_a_plan_does_not_depend_on_the_one_before(site, shipped):
    navigator, text = GreedyNavigator(shipped), "Walk straight ahead and stop at the wall."
    requests = [Request(text, 7.9, 4.0, 0.0), Request(text, 7.9, 4.0, math.pi), Request(TEXT, 12.0, 2.0)]
    east, west, _ = plans = list(plan_all(navigator, site, requests))
    assert [each.reason for each in plans] == [""] * 3
    assert east.path[-1][0] > 8 > west.path[-1][0]
    assert plans == [next(plan_all(navigator, site, [request])) for request in requests]


def test_commands_are_planned_on_the_grid(site, shipped):
    def planned(text, x=5.0, y=2.0):
        return next(plan_all(GreedyNavigator(shipped), site, [Request(text, x, y, 0.0)]))

    turn = planned("turn right")
    assert (turn.status, turn.path, turn.wording) == ("ok", [(5, 2)], "Turn right 90 degrees.")
    assert turn.yaw == pytest.approx(-math.pi / 2, abs=1e-3)
    assert np.allclose(planned("go forward 2 m, turn left, go forward 150 cm").path, [(5, 2), (7, 2), (7, 3.5)])
    wall = planned("go forward 4 metres")
    assert (wall.status, wall.path) == ("refused", [(5, 2)]) and "only 2.7 m" in wall.reason
    there_and_back = planned("go back 1 m, find the couch, go to the ATM and come back")
    assert there_and_back.status == "ok" and is_on_the_floor(site.grid, there_and_back.path)
    assert all(min(math.dist(at, goal) for at in there_and_back.path) < 0.01 for goal in [(4, 2), (4, 6), (9, 1)])
    assert math.dist(there_and_back.path[-1], (5, 2)) < 0.01
    assert "nowhere to come back to" in planned("come back").reason
    spaceship = planned("go to the spaceship")
    assert "not seen 'spaceship'" in spaceship.reason and spaceship.understood == ["Go to 'spaceship'."]


def test_a_distance_towards_something_is_measured_along_the_way(site, shipped):
    texts = ["go 1 m towards the sofa", "go 5 m towards the ATM", "go 30 m towards the ATM", "go 3 m to the ATM"]
    requests = [Request(text, 5.0, 2.0, 0.0) for text in texts]
    straight, bent, whole, refused = plan_all(GreedyNavigator(shipped), site, requests)
    for answer, metres in ((straight, 1), (bent, 5)):
        assert sum(math.dist(*leg) for leg in pairwise(answer.path)) == pytest.approx(metres) and not answer.reason
    assert math.dist(straight.path[-1], (4, 6)) == pytest.approx(math.dist((5, 2), (4, 6)) - 1)
    assert math.dist(whole.path[-1], (9, 1)) < 0.01 and is_on_the_floor(site.grid, whole.path)
    assert "not 3 m" in refused.reason and refused.path == [(5, 2)]


def test_a_distance_keeps_to_the_zones_that_the_site_remembers(folder, shipped):
    site = read_site(folder / "site")[0]
    site.notes["keep_out"] = "POLYGON ((4 1, 5 1, 5 3, 4 3, 4 1))"
    [answer] = plan_all(GreedyNavigator(shipped), site, [Request("forward 4 m", 2.0, 2.0, 0.0)])
    assert answer.status == "refused" and "only 1.7 m" in answer.reason


def test_a_route_of_too_little_confidence_is_refused_but_shown(site, shipped):
    navigator, requests = GreedyNavigator(shipped), [Request(TEXT, 2, 4, 0), Request("turn left", 2, 4, 0)]
    sure, _ = plan_all(navigator, site, requests)
    navigator.least_confidence = sure.confidence + 0.01
    unsure, command = plan_all(navigator, site, requests)
    assert "fits no route" in unsure.reason and (unsure.path, unsure.confidence) == (sure.path, sure.confidence)
    assert command.status == "ok"


def test_places_are_named_in_a_saved_site_from_the_command_line(folder, tmp_path):
    site = shutil.copytree(folder / "site", tmp_path / "site")
    assert "'Dock 3' is at (-0.20, 6.00)" in succeeds("place", "add", "Dock", 3, "--at", -0.2, 6, site=site).stdout
    succeeds("place", "forget", "the ATM", site=site)
    assert succeeds("place", "list", site=site).stdout.split() == "-0.20 6.00 Dock 3 4.00 6.00 sofa".split()
    assert "--at X Y" in refusal("place", "add", "pier", site=site)
    assert "holds no site" in refusal("place", "forget", "pier", site=tmp_path / "none")
    with contextlib.closing(SiteStore(site)):
        assert "in use" in refusal("place", "forget", "sofa", site=site)
    assert not (tmp_path / "none").exists()


@given(st.floats(0.1, 14.9), st.floats(0.1, 7.89) | st.floats(0.1, 0.29))
def test_the_way_to_the_graph_crosses_no_wall(site, x, y):
    if site.grid.sample(site.grid.cells, np.array([x, y]), UNKNOWN) == FREE:
        viewpoint, points = GraphJoiner(site).join((x, y))
        assert points[0] == (x, y) and is_on_the_floor(site.grid, [*points, site.positions[viewpoint][:2]])


def test_the_way_out_of_a_nook_bends(site):
    _, points = GraphJoiner(site).join((0.2, 0.2))
    assert 1 < len(points) < 5 and points[1][0] > 2.9


def test_a_site_with_no_grid_takes_starts_near_its_viewpoints(shipped):
    site = Site()
    site.add_viewpoint("only", (1.0, 1.0, 1.5))
    near, far = plan_all(GreedyNavigator(shipped), site, [Request(TEXT, 0, 0), Request(TEXT, 9, 9)])
    assert near.path[:1] == [(0, 0)] and "from every viewpoint" in far.reason


def test_adapted_weights_are_used_only_with_the_weights_that_they_came_from(folder, tmp_path, shipped, capsys):
    requests, copied = write(tmp_path / "requests", {"text": TEXT, "x": 2, "y": 4}), tmp_path / "site"
    shutil.copytree(folder / "site", copied)
    blank = type(shipped.follower)(shipped.config).requires_grad_(False)
    for parameter in blank.parameters():
        torch.nn.init.zeros_(parameter)
    outputs = []
    for adapted in (Adapted(), Adapted("other", "", dump_state(blank)), Adapted(shipped.digest, "", dump_state(blank))):
        with contextlib.closing(SiteStore(copied)) as store:
            store.write_adapted(adapted)
            plan(copied, requests, "greedy")
        outputs.append(capsys.readouterr())
    assert [json.loads(output.out)["reason"] for output in outputs] == [""] * 3
    assert outputs[0].out == outputs[1].out != outputs[2].out and "other weights" in outputs[1].err


def test_a_missing_site_or_file_is_an_error(folder, tmp_path):
    assert "holds no site" in refusal("plan", site=tmp_path, requests=folder / "map.yaml")
    assert "cannot read requests file" in refusal("plan", site=folder / "site", requests=tmp_path / "none")


@given(st.lists(st.binary(max_size=30).map(lambda line: line.replace(b"\n", b""))))
def test_any_bytes_give_one_answer_a_line(lines):
    answers = list(read_requests(io.BytesIO(b"\n".join(lines))))
    assert len(answers) == sum(bool(line.strip()) for line in lines)
