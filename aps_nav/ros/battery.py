"""Listening to the battery."""

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState

from aps_nav.driving.battery import Battery
from aps_nav.ros import names
from aps_nav.ros.node import StackNode

_ON_CHARGER = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


def watch_battery(node: StackNode) -> Battery:
    """A battery that the node's executor keeps up to date."""
    battery = Battery(node.setting("battery_low"), node.setting("battery_timeout"))

    def hear(state: BatteryState) -> None:
        battery.hear(state.percentage, state.charge, state.capacity, state.power_supply_status in _ON_CHARGER)

    topic = node.robot_topic("battery_topic", names.BATTERY)
    node.create_subscription(BatteryState, topic, hear, qos_profile_sensor_data)
    return battery
