"""The simulated sensors' readings as ROS messages."""

import math
from array import array

import cv2
import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, CameraInfo, CompressedImage, LaserScan
from std_msgs.msg import Header

from aps_nav.geometry import Pose, quaternion_of_yaw
from aps_sim.house.laser_models import LaserModel

HOUSE_FRAME, ODOM_FRAME, BASE_FRAME, CAMERA_FRAME = "sim_house", "sim_odom", "sim_base_link", "sim_camera"

_JPEG_QUALITY = 92
_VOLTS = 12.0


def odometry_message(pose: Pose, velocity: tuple[float, float], header: Header) -> Odometry:
    """A pose of the base, with its linear and angular velocity."""
    message = Odometry(header=header, child_frame_id=BASE_FRAME)
    position, turn, twist = message.pose.pose.position, message.pose.pose.orientation, message.twist.twist
    position.x, position.y = float(pose.x), float(pose.y)
    turn.x, turn.y, turn.z, turn.w = quaternion_of_yaw(pose.yaw)
    twist.linear.x, twist.angular.z = velocity
    return message


def scan_message(ranges: np.ndarray, laser: LaserModel, header: Header) -> LaserScan:
    """A sweep, all of whose beams were measured at the stamp."""
    return LaserScan(
        header=header,
        angle_min=float(laser.angles[0]),
        angle_max=float(laser.angles[-1]),
        angle_increment=float(laser.angles[1] - laser.angles[0]),
        scan_time=laser.period,
        range_min=laser.min_range,
        range_max=laser.max_range,
        ranges=array("f", ranges.astype(np.float32).tobytes()),
    )


def battery_message(share: float, is_charging: bool, header: Header) -> BatteryState:
    """A level, with all else unmeasured."""
    unmeasured = dict.fromkeys(("temperature", "current", "charge", "capacity", "design_capacity"), math.nan)
    message = BatteryState(header=header, voltage=_VOLTS, percentage=float(share), present=True, **unmeasured)
    message.power_supply_status = (
        BatteryState.POWER_SUPPLY_STATUS_CHARGING if is_charging else BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
    )
    return message


def jpeg_message(picture: np.ndarray, header: Header) -> CompressedImage:
    """An RGB picture (H, W, 3), in the format that `image_transport` writes."""
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    return CompressedImage(header=header, format="rgb8; jpeg compressed bgr8", data=array("B", jpeg.tobytes()))


def camera_info_message(intrinsics: np.ndarray, size: tuple[int, int], header: Header) -> CameraInfo:
    """A pinhole without distortion, from its matrix K (3, 3) and its width and height."""
    return CameraInfo(
        header=header,
        width=size[0],
        height=size[1],
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=intrinsics.ravel(),
        r=np.eye(3).ravel(),
        p=(intrinsics @ np.eye(3, 4)).ravel(),
    )
