"""Floor plans, the base and the laser."""

import math

import numpy as np
import pytest
import shapely

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN
from aps_sim.house import laser
from aps_sim.house.base import COMMAND_TIMEOUT, LINEAR_ACCELERATION, Base
from aps_sim.house.plan import build_house


@pytest.fixture(scope="module")
def house():
    return build_house(0)


def drive(base, linear, angular, seconds):
    for _ in range(round(seconds * 10)):
        base.command(linear, angular)
        base.step(0.1)


@pytest.mark.parametrize(("seed", "rooms"), [*((seed, None) for seed in range(25)), (0, 3), (1, 40)])
def test_every_room_is_reached_through_wide_gaps_alone(seed, rooms):
    house = build_house(seed, rooms)
    assert len(house.rooms) == rooms if rooms else 5 <= len(house.rooms) <= 9 and 50 < house.outline.area < 130
    assert min(max(doorway.bounds.size) for doorway in house.doorways) >= 0.85
    narrow, wide = house.floor.buffer(-0.16), house.floor.buffer(-0.37)
    assert narrow.geom_type == wide.geom_type == "Polygon"
    assert len(narrow.interiors) == len(wide.interiors)  # no short cut that only a small robot could take
    assert all(wide.contains(shapely.Point(house.clear_spot(room)[:2])) for room in range(len(house.rooms)))
    assert house.reachable_floor(0.18).area > 0.93 * house.floor.area
    assert house.obstacles.buffer(1e-4).covers(house.outline.boundary)


def test_a_seed_fixes_the_house(house):
    assert np.array_equal(build_house(0).blocks, house.blocks)
    assert build_house(0).start == house.start
    assert len({build_house(seed).outline.area for seed in range(6)}) == 6


def test_a_wrong_number_of_rooms_is_refused(house):
    with pytest.raises(ApsError, match="not 1"):
        build_house(0, rooms=1)
    with pytest.raises(ApsError, match="only 6 rooms"):
        house.clear_spot(6)


def test_the_grid_and_the_rooms_agree_with_the_shapes(house):
    grid = house.grid()
    points = np.array([house.start[:2], house.furniture[0].footprint.centre, (-0.2, -0.2)])
    assert grid.sample(grid.cells, points, 1).tolist() == [FREE, OCCUPIED, UNKNOWN]
    assert (grid.cells == FREE).sum() * grid.resolution**2 == pytest.approx(house.floor.area, rel=0.03)
    assert house.room_at(*house.start[:2]) is house.rooms[0]
    assert house.room_at(-1, -1) is None


def test_the_base_accelerates_and_stops_when_commands_do(house):
    base = Base(house)
    base.command(0.5, 0)
    base.step(0.05)
    assert base.velocity == pytest.approx((0.05 * LINEAR_ACCELERATION, 0))
    base.command(math.nan, 1)
    base.step(2)
    assert base.velocity == (0, 0)
    assert base.travelled == pytest.approx(0.5 * COMMAND_TIMEOUT, abs=0.02)
    assert base.odometry == pytest.approx((base.travelled, 0, 0))


def test_odometry_is_exact_unless_it_drifts(house):
    exact, drifting = Base(house), Base(house, drift=0.05)
    for base in (exact, drifting):
        drive(base, 0.2, -1.0, 2)
    assert exact.odometry.yaw < -1.9
    assert house.start.compose(exact.odometry) == pytest.approx(exact.pose)
    assert drifting.pose == exact.pose
    assert 1e-3 < math.dist(drifting.odometry, exact.odometry) < 0.5


def test_a_reckless_base_never_passes_through_anything(house):
    base, random = Base(house), np.random.default_rng(0)
    for _ in range(150):
        drive(base, random.uniform(-20, 20), random.uniform(-3, 3), 0.5)
        assert house.floor.boundary.distance(shapely.Point(base.pose[:2])) > base.radius - 1e-4
        assert house.floor.contains(shapely.Point(base.pose[:2]))
    assert base.collisions > 5


def test_a_placed_disc_is_seen_and_solid_and_each_contact_counts_once(house):
    base = Base(house)
    base.place_obstacles([(*house.start.compose(Pose(0.6))[:2], 0.1)])
    assert laser.measure(base)[laser.ANGLES == 0] == pytest.approx(0.5, abs=0.04)
    drive(base, 0.3, 0, 3)
    assert (base.collisions, base.odometry.x) == (1, pytest.approx(0.32, abs=0.01))
    drive(base, -0.3, 0, 0.5)
    drive(base, 0.3, 0, 2)
    assert base.collisions == 2
    base.place_obstacles([])
    drive(base, 0.3, 0, 0.5)
    assert base.odometry.x > 0.4
    with pytest.raises(ApsError, match="radius"):
        base.place_obstacles([(0, math.nan, 1)])


@pytest.mark.parametrize("room", range(6))
def test_echoes_lie_on_the_first_thing_that_each_beam_meets(house, room):
    base = Base(house, start=house.clear_spot(room))
    points = base.pose.apply(laser.scan(base).points)
    assert len(points) > 340
    assert shapely.distance(house.obstacles.boundary, shapely.points(points)).max() < 5 * laser.NOISE
    nearly = points + 0.15 * (base.pose[:2] - points)
    assert all(house.floor.covers(shapely.LineString([base.pose[:2], end])) for end in nearly)


def test_ranges_beyond_the_limits_follow_rep_117(house):
    large = build_house(1)
    hallway = next(room for room in large.rooms if room.kind == "hallway").inside
    base = Base(large, start=Pose(hallway.west + 0.05, hallway.south + 0.05))
    assert np.isneginf(laser.measure(base)).any()
    assert np.isposinf(laser.measure(Base(house, start=Pose(-20, -20)))).all()
