"""The scene as RViz markers."""

import math
from unittest.mock import Mock

import pytest
import shapely
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from aps_nav.geometry import Pose
from aps_nav.ros.graph_builder.display import Display, thing_markers
from aps_nav.ros.graph_builder.scene_keeper import Overview
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene
from support.sightings import room, site_of


def test_things_are_drawn_in_the_pose_frame_and_near_ones_share_a_label():
    spots = {"sofa": 2.2, "pillow": 2.3, "sink": 5.0}
    found = [Entity("thing", name, (x, 0.0), shapely.Point(x, 0)) for name, x in spots.items()]
    cubes, *labels = thing_markers(found, Header(frame_id="odom"), Pose(1.0, 0.0, math.pi / 2))
    assert [point.x for point in cubes.points] == [2.2, 2.3, 5.0] and cubes.pose.position.x == 1
    assert [(label.id, label.text) for label in labels] == [(0, "sofa\npillow"), (1, "sink")]
    assert (labels[1].pose.position.x, labels[1].pose.position.y) == pytest.approx((1, 5))
    assert thing_markers([], Header(), Pose()) == []


def test_a_site_is_shown_with_its_rooms_and_things_in_place_of_the_last():
    sent, site = [], site_of([(1.5, 2), (3.5, 2)], [("sofa", 2.5, 4)], room(5, 4))
    display, scene = Display(Mock(create_publisher=lambda *_: Mock(publish=sent.append))), Scene(site)
    display.show_site(site, Overview(scene.rooms, scene.things), Header(), Pose())
    first, *_, outline, name, _, label = deserialize_message(serialize_message(sent[0]), MarkerArray).markers
    assert first.action == Marker.DELETEALL and (name.text, label.text) == ("living room", "sofa")
    assert max(point.x for point in outline.points) == pytest.approx(5, abs=0.2)
    assert (label.pose.position.x, label.pose.position.y) == pytest.approx((2.5, 4), abs=0.4)
