"""What the page may send."""

from typing import Annotated

from msgspec import Meta

from aps_nav.console.server import HttpRequest

Text = Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]  # a ROS string would end at the NUL


class News(HttpRequest):
    """A poll for changes. It echoes the `life` (board id) and `changes` (counter) of the last answer."""

    life: str = ""
    changes: int = 0


class TextRequest(HttpRequest):
    """An instruction to preview, or the name of a viewpoint or a place."""

    text: Text


class Naming(TextRequest):
    """A name for a spot of the site, or with none for the robot's own."""

    spot: tuple[float, float] | None = None


class StartRequest(HttpRequest):
    """A command that may move the robot. Each Stop changes the `token`, so a command sent before it is refused."""

    token: str


class RunRequest(StartRequest):
    """An instruction to follow."""

    text: Text
