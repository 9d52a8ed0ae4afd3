"""Checks of what is installed."""

import platform
import re
import sys
from importlib import metadata
from importlib.util import find_spec

from aps_nav.errors import ApsError
from aps_nav.ros.doctor.findings import CautionError

_OPTIONAL = {
    "launch_ros": "ros2 launch",
    "tf2_ros": "poses and mounts from TF",
    "nav2_msgs": "driving through Nav2",
    "rosbags": "sites from bags",
    "tensorrt": "quicker perception on CUDA",
    "sklearn": "training trees",
    "matplotlib": "figures",
}


def check_python() -> str:
    """Raise unless every library that the package requires is there."""
    try:
        version, requirements = metadata.version("aps-nav"), metadata.requires("aps-nav") or []
    except metadata.PackageNotFoundError as error:
        raise CautionError("pip has not installed aps-nav, so its libraries are unchecked; run `make setup`") from error
    names = [re.split(r"[^\w.-]", line)[0] for line in requirements if ";" not in line]
    if missing := [name for name in names if not _is_installed(name)]:
        raise ApsError(f"{sys.executable} lacks {', '.join(missing)}; install them with pip, or run `make setup`")
    return f"aps-nav {version} on Python {platform.python_version()}, {sys.executable}"


def check_optional() -> str:
    """Say which optional parts are there. A check that needs one fails without it."""
    present = [name for name in _OPTIONAL if find_spec(name)]
    absent = [f"{name} (for {use})" for name, use in _OPTIONAL.items() if name not in present]
    return f"present: {', '.join(present) or 'none'}; absent: {', '.join(absent) or 'none'}"


def _is_installed(name: str) -> bool:
    """A Jetson's or Debian's OpenCV comes under another name."""
    return bool(find_spec("cv2") if name.startswith("opencv") else list(metadata.distributions(name=name)))
