"""The real driver with a TurtleBot's laser."""

import math

from geometry_msgs.msg import Point, Point32, Polygon

from aps_msgs.action import MoveTo
from aps_nav.geometry import Pose
from support.house import AS_REAL, FAR, Rig, node
from support.ros import Probe, new_namespace


def test_a_turtlebot3_drives_but_not_into_a_dark_thing_nor_while_its_laser_is_covered():
    namespace = new_namespace()
    house = node("house_sim", namespace, laser="turtlebot3")
    with house, node("driver", namespace, **AS_REAL) as driver, Probe(namespace) as probe:
        dark = probe.node.create_publisher(Polygon, "sim/truth/dark_obstacles", 1)
        rig = Rig(probe, driver)
        probe.until(dark.get_subscription_count)
        probe.trigger("start")
        share = 0.4 / math.hypot(FAR.x, FAR.y)
        assert rig.end_of(rig.move(waypoints=[Point(x=FAR.x * share, y=FAR.y * share)])).error_code == 0

        def put_dark_disc(ahead):
            x, y, _ = rig.truth.pose.compose(Pose(ahead))
            dark.publish(Polygon(points=[Point32(x=x, y=y, z=0.15)]))
            probe.linger(0.5)

        put_dark_disc(0.5)
        assert rig.end_of(rig.move(waypoints=[FAR])).error_code == MoveTo.Result.BLOCKED
        put_dark_disc(0)
        before = rig.truth.pose
        assert "covered or dead" in rig.end_of(rig.move(turn=1.0)).error_msg
        assert rig.truth.pose == before and rig.truth.collisions == 0
