"""A request's angle is read or refused, and never dropped."""

import io
import json

import pytest

from aps_nav.planning.requests import Request, read_requests


def read(encoding="utf-8", **fields):
    line = json.dumps({"text": "go to the café", "x": 1, "y": 2} | fields, ensure_ascii=False)
    [request] = read_requests(io.BytesIO(line.encode(encoding)))
    return request


@pytest.mark.parametrize("key", ["yaw", "Yaw", "YAW", " yaw ", "theta", "Theta", "yaw_rad"])
def test_a_yaw_is_read_under_any_name_that_can_mean_only_that(key):
    assert read(**{key: 1.5}).yaw == 1.5


@pytest.mark.parametrize("key", ["heading", "Heading", "yaw_deg", "yawDegrees", "orientation", "start_angle"])
def test_an_angle_in_doubt_is_refused_by_its_key(key):
    assert f"line 1 has {key!r}" in str(read(**{key: 90}))


def test_two_yaws_must_agree():
    assert read(yaw=1, theta=1.0).yaw == read(yaw=None, theta=1).yaw == 1
    assert "'yaw' and 'theta', which differ" in str(read(yaw=1, theta=2))


def test_other_keys_pass():
    assert read(kind="a", end="b", visit=[], avoid=[], id=3, heading=None) == Request("go to the café", 1, 2)


def test_a_line_in_another_encoding_says_so():
    assert "line 1 is not in the encoding UTF-8" in str(read("cp1252"))
