"""The ROS namespace of a stack."""

import re

from aps_nav.errors import ApsError

_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)+|/", re.ASCII)


def absolute_namespace(namespace: str) -> str:
    """A namespace with its leading slash."""
    absolute = "/" + namespace.strip("/")
    if not _NAMESPACE.fullmatch(absolute):
        raise ApsError(f"the namespace {namespace!r} must be letters, digits and underscores, beginning with a letter")
    return absolute
