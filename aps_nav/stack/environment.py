"""The environment variables that the stack gives its nodes."""

import os
from pathlib import Path

PROFILE_VARIABLE, PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE", Path(__file__).with_name("fastdds.xml")

_LOCAL_PROFILE = "DEFAULT_FASTRTPS_PROFILES.xml"
_HEAR_A_STOP = ("driver", "matterport_bridge", "navigator")
_WORK_IN_BURSTS = ("graph_builder", "pre_explorer")
_THRESHOLD_VARIABLE, _LARGE_BLOCK = "MALLOC_MMAP_THRESHOLD_", 4 << 20  # bytes


def announcing(node: str) -> dict[str, str]:
    """The Fast DDS profile that makes a node which handles `stop` quick to discover, unless the user has a profile."""
    if node not in _HEAR_A_STOP or os.environ.get(PROFILE_VARIABLE) or Path(_LOCAL_PROFILE).exists():
        return {}
    return {PROFILE_VARIABLE: str(PROFILE)}


def releasing(node: str) -> dict[str, str]:
    """The environment in which glibc returns large blocks. By itself it keeps those of up to 32 MB after a burst."""
    if node not in _WORK_IN_BURSTS or _THRESHOLD_VARIABLE in os.environ:
        return {}
    return {_THRESHOLD_VARIABLE: str(_LARGE_BLOCK)}
