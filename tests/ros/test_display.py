"""Landmarks as RViz markers."""

import math
from unittest.mock import Mock

import pytest
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from aps_nav.geometry import Pose
from aps_nav.mapping.landmarks import Landmark
from aps_nav.ros.display import Display, landmark_markers
from support.sightings import room, site_of


def display_with(subscribers, sent):
    return Display(
        Mock(create_publisher=lambda *_: Mock(publish=sent.append, get_subscription_count=lambda: subscribers))
    )


def test_likely_landmarks_are_drawn_in_the_pose_frame_and_near_ones_share_a_label():
    found = [
        Landmark(word, x, 0.0, probability, ("v0",))
        for word, x, probability in (("sofa", 2.2, 0.9), ("couch", 2.3, 0.8), ("sink", 5.0, 0.7), ("bed", 8.0, 0.2))
    ]
    cubes, *labels = landmark_markers(found, Header(frame_id="odom"), Pose(1.0, 0.0, math.pi / 2))
    assert [point.x for point in cubes.points] == [2.2, 2.3, 5.0] and cubes.pose.position.x == 1
    assert [(label.id, label.text) for label in labels] == [(0, "sofa\ncouch"), (1, "sink")]
    assert (labels[1].pose.position.x, labels[1].pose.position.y) == pytest.approx((1, 5))
    assert landmark_markers(found[3:], Header(), Pose()) == []


def test_a_site_is_shown_with_its_landmarks_in_place_of_the_last():
    sent = []
    display = display_with(1, sent)
    display.show_site(site_of([(1.5, 2), (3.5, 2)], [("sofa", 2.5, 4)], room(5, 4)), Header(), Pose())
    first, *_, label = deserialize_message(serialize_message(sent[0]), MarkerArray).markers
    assert first.action == Marker.DELETEALL and label.text == "sofa"
    assert (label.pose.position.x, label.pose.position.y) == pytest.approx((2.5, 4), abs=0.4)


def test_landmarks_are_not_worked_out_for_nobody():
    sent, site = [], site_of([(1.5, 2), (3.5, 2)], [("sofa", 2.5, 4)], room(5, 4))
    site.landmarks = Mock()
    display_with(0, sent).show_site(site, Header(), Pose())
    assert not site.landmarks.called and sent[0].markers[-1].ns == "edges"
