"""A stop through DDS, for a robot on another computer. It loads nothing that a bare rclpy client would not."""

import os
import time

import rclpy
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from aps_nav.errors import ApsError
from aps_nav.ros import names
from aps_nav.stack.discovery import configure_dds
from aps_nav.stack.finding import SEARCH_TIME, not_found

_POLL, _RESEND = 0.005, 0.5  # seconds
_ANSWER_TIMEOUT = 30.0


def call_stop(namespace: str, search_time: float = SEARCH_TIME) -> str:
    """Halt the robot of an absolute namespace, and return its answer."""
    configure_dds()
    try:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        name = f"aps_nav_cli_{os.getpid()}"
        node = rclpy.create_node(name, namespace=namespace, enable_rosout=False, start_parameter_services=False)
    except RuntimeError as error:
        raise ApsError(f"ROS cannot start: {error}") from error
    try:
        client, service = node.create_client(Trigger, names.STOP), node.resolve_service_name(names.STOP)
        began = time.monotonic()
        while not client.service_is_ready():  # rclpy's own wait looks only four times a second
            if time.monotonic() - began > search_time:
                raise not_found(service)
            time.sleep(_POLL)
        calls: list[rclpy.Future] = []
        while not (answers := [call.result() for call in calls if call.done()]):
            if time.monotonic() - began > _ANSWER_TIMEOUT:
                raise ApsError(f"{service} did not answer within {_ANSWER_TIMEOUT:g} s")
            calls.append(client.call_async(Trigger.Request()))  # a request is lost if the server has yet to find us
            rclpy.spin_until_future_complete(node, calls[-1], timeout_sec=_RESEND)
        if not answers[0].success:
            raise ApsError(answers[0].message)
        return str(answers[0].message)
    finally:
        node.destroy_node()
        rclpy.try_shutdown()
