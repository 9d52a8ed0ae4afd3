import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav import geometry

angles = st.floats(-20, 20)


def same_direction(first, second):
    return abs(math.remainder(first - second, math.tau)) < 1e-9


def test_heading_runs_clockwise_from_north():
    assert geometry.yaw_of_heading(0.0) == pytest.approx(math.pi / 2)
    assert geometry.yaw_of_heading(math.pi / 2) == pytest.approx(0)


@given(angles)
def test_conversions_come_back_to_the_same_direction(yaw):
    assert same_direction(geometry.yaw_of_heading(geometry.heading_of_yaw(yaw)), yaw)
    assert same_direction(geometry.yaw_of_quaternion(*geometry.quaternion_of_yaw(yaw)), yaw)


@given(st.integers(0, 35), st.floats(-0.25, 0.25), st.floats(-0.25, 0.25))
def test_a_direction_near_a_view_belongs_to_it(view, sideways, upwards):
    heading, elevation = math.radians(30 * (view % 12)), math.radians(30 * (view // 12 - 1))
    assert geometry.nearest_view(np.array(math.pi / 2 - heading + sideways), np.array(elevation + upwards)) == view


@given(angles, st.floats(-1.5, 1.5))
def test_an_optical_frame_is_a_rotation_with_down_below_the_horizon(yaw, elevation):
    frame = geometry.optical_frame(yaw, elevation)
    assert frame.T @ frame == pytest.approx(np.eye(3), abs=1e-9)
    assert np.linalg.det(frame) == pytest.approx(1) and frame[2, 1] < 0
