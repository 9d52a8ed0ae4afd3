"""Where things are placed, and `aps-nav site landmarks`."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer import Typer
from typer.testing import CliRunner

from aps_nav.cli.landmarks import landmarks
from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import UNKNOWN, Grid
from aps_nav.mapping.landmarks import LIKELY
from aps_nav.mapping.rays import cast_rays, window_around
from aps_nav.mapping.storage import write_site
from support.sightings import camera, room, site_of

ANGLES = st.floats(-math.pi, math.pi)
TRIO = [(1.5, 1.5), (3.5, 1.5), (2.5, 2.5)]


def likely(site):
    return [one for one in site.landmarks() if one.probability >= LIKELY]


def error(landmark, point):
    return math.dist((landmark.x, landmark.y), point)


@given(st.floats(0.5, 4.5), st.floats(0.5, 3.5), ANGLES)
def test_a_ray_ends_at_the_wall_or_at_its_reach(x, y, yaw):
    direction = np.array([[math.cos(yaw), math.sin(yaw)]])
    [depth], [ends] = cast_rays(window_around(room(5, 4), (x, y), 3), (x, y), direction, 3)
    end_x, end_y = (x, y) + depth * direction[0]
    outside = max(-end_x, end_x - 5, -end_y, end_y - 4)
    assert abs(outside) < 0.06 if ends else outside < 0.001 and depth == pytest.approx(3)


def test_a_ray_crosses_a_rim_of_unknown_cells_but_not_unmapped_ground():
    grid, east = room(5, 4), np.array([[1.0, 0.0]])
    grid.cells[:, -4:-2] = UNKNOWN
    assert cast_rays(grid, (2, 2), east, 6)[1].all()
    grid.cells[:, -22:-2] = UNKNOWN
    [depth], [ends] = cast_rays(grid, (2, 2), east, 6)
    assert not ends and 2 < depth < 2.5


@given(st.floats(0.3, 4.7), st.integers(0, 3))
def test_a_thing_on_any_wall_is_placed_there(along, wall):
    point = [(along, 0), (along, 5), (0, along), (5, along)][wall]
    site = site_of([(1.5, 1.5), (3.5, 1.5), (3.5, 3.5), (1.5, 3.5)], [("sofa", *point)], room(5, 5))
    [found] = likely(site)
    assert (found.word, found.viewpoints) == ("sofa", ("v0", "v1", "v2", "v3")) and error(found, point) < 0.6


@given(st.floats(-50, 50), st.floats(-50, 50), ANGLES)
def test_without_a_grid_rays_are_crossed_in_any_frame(x, y, yaw):
    *points, thing = Pose(x, y, yaw).apply(np.array([(-2, 0), (0, -1), (2, 0), (0.3, 1.5)])).tolist()
    [found] = likely(site_of(points, [("stove", *thing)]))
    assert error(found, thing) < 0.6


def test_one_viewpoint_places_a_thing_only_on_a_grid_and_more_make_it_likelier():
    things = [("sofa", 2.5, 4)]
    assert site_of(TRIO[:1], things).landmarks() == []
    found = [site_of(TRIO[:count], things, room(5, 4)).landmarks() for count in (1, 2, 3)]
    assert [len(one) for one in found] == [1, 1, 1] and error(found[0][0], (2.5, 4)) < 0.6
    assert found[0][0].probability < found[1][0].probability < found[2][0].probability < 1


@given(ANGLES)
def test_rays_to_two_like_things_leave_no_ghost_where_they_cross(yaw):
    layout = np.array([(-2, 0), (2, 0), (0, 0.5), (0, 3.5), (-2.2, 2.5), (2.2, 2.5)])  # the first two cross at (0, 1.2)
    *points, left, right = Pose(yaw=yaw).apply(layout).tolist()
    found = likely(site_of(points, [("sofa", *left), ("sofa", *right)]))
    assert len(found) == 2
    assert all(min(error(one, thing) for one in found) < 0.8 for thing in (left, right))


def test_like_things_on_two_sides_of_a_wall_stay_apart():
    points = [(1, 1), (1, 3), (5, 1), (5, 3)]
    site = site_of(points, [("stove", 3, 2)], room(6, 4, (2.95, 0, 3.05, 4)))
    assert sorted(one.viewpoints for one in likely(site)) == [("v0", "v1"), ("v2", "v3")]


def test_what_the_others_should_have_seen_and_did_not_is_unlikely():
    site = site_of(TRIO, grid=room(5, 4))
    site.add_observation("v0", camera(TRIO[0], [("sofa", 2.5, 4)]))
    assert site.landmarks() and not likely(site)


@pytest.mark.parametrize("origin", [(100.0, 100.0), (-100.0, 0.0)])
def test_viewpoints_off_the_grid_place_nothing(origin):
    assert site_of(TRIO, [("sofa", 2.5, 4)], Grid(room(5, 4).cells, 0.05, origin)).landmarks() == []


def test_the_command_lists_a_saved_site(tmp_path):
    app, site = Typer(), site_of(TRIO, [("sofa", 2.5, 4), ("stove", 5, 1)], room(5, 4))
    app.command()(landmarks)
    write_site(site, tmp_path / "seen")
    for viewpoint, seen in list(site.observations.items()):
        site.add_observation(viewpoint, replace(seen, backbone=""))
    write_site(site, tmp_path / "captioned")

    def run(name, *words):
        return CliRunner().invoke(app, [str(tmp_path / name), *words])

    rows = {row["word"]: row for row in map(json.loads, run("seen", "--json").stdout.splitlines())}
    assert math.dist((rows["sofa"]["x"], rows["sofa"]["y"]), (2.5, 4)) < 0.5
    assert rows["stove"]["viewpoints"] == ["v0", "v1", "v2"] and LIKELY < rows["stove"]["probability"] < 1
    assert [line.split()[0] for line in run("seen").stdout.splitlines()] == list(rows)
    for result, reason in ((run("seen", "--least", "1"), "no landmark"), (run("captioned"), "no evidence")):
        assert (result.exit_code, result.stdout) == (0, "") and reason in result.stderr
    assert isinstance(run("missing").exception, ApsError)
    assert isinstance(run("seen", "--least", "nan").exception, ApsError)
