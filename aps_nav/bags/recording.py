"""A rosbag2 recording, as a stream of messages."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from aps_nav.errors import ApsError
from aps_nav.files import reading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STORAGES, _PACKED = (".mcap", ".db3"), ".zstd"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no CDR message begins so
_REPAIR = "if the recorder was killed, try `mcap recover` or `ros2 bag reindex`"


class Entry(NamedTuple):
    """A message, and the seconds at which the recorder got it."""

    topic: str
    received: float
    message: Any


class Recording:
    """`kinds` has the type, such as "LaserScan", of each topic that has messages, and `counts` how many."""

    def __init__(self, path: Path, readers: list[Reader]) -> None:
        self.path, self._readers = path, readers
        # Humble stores no definitions. Those of the few types that are read are the same in later releases.
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self.kinds: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        for connection in (connection for reader in readers for connection in reader.connections):
            if connection.msgcount:
                is_standard = connection.msgtype in self._types.types
                self.kinds[connection.topic] = connection.msgtype.split("/")[-1] if is_standard else connection.msgtype
                self.counts[connection.topic] += connection.msgcount

    def topics_of(self, *kinds: str) -> list[str]:
        """The topics that have any of these types."""
        return sorted(topic for topic, kind in self.kinds.items() if kind in kinds)

    def first(self, topic: str) -> Any:
        """A topic's first message."""
        for entry in self.read([topic]):
            return entry.message
        raise ApsError(f"{self.path} lists messages on {topic}, but holds none; {_REPAIR}")

    def read(self, topics: Collection[str], report: Callable[[float], None] = lambda share: None) -> Iterator[Entry]:
        """The topics' messages, in the order of their recording. `report` hears the share done."""
        total = sum(self.counts[topic] for topic in topics)
        for number, entry in enumerate(self._entries(topics)):
            report(min(number / total, 1))
            yield entry

    def _entries(self, topics: Collection[str]) -> Iterator[Entry]:
        with _guarded(self.path):
            for reader in self._readers:
                wanted = [connection for connection in reader.connections if connection.topic in topics]
                for connection, nanoseconds, data in reader.messages(wanted) if wanted else ():  # none means all
                    content = zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data
                    message = self._types.deserialize_cdr(content, connection.msgtype)
                    yield Entry(connection.topic, nanoseconds / 1e9, message)


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """Open a bag's folder, with or without its metadata.yaml, or one of its files."""
    with ExitStack() as resources:
        parts = _parts_of(path)
        with _guarded(path):
            readers = [resources.enter_context(Reader(_unpacked(part, resources))) for part in parts]
        yield Recording(path, readers)


def _parts_of(path: Path) -> list[Path]:
    if not path.exists():
        raise ApsError(f"there is no bag at {path}")
    if (metadata := path if path.name == "metadata.yaml" else path / "metadata.yaml").exists():
        with reading(metadata, "bag metadata"):  # the reader would call another encoding damage
            metadata.read_text(encoding="utf-8")
        return [metadata.parent]
    files = sorted(path.iterdir(), reverse=True) if path.is_dir() else [path]  # playing leaves both forms of a file
    parts = {name: file for file in files if (name := file.name.removesuffix(_PACKED)).endswith(_STORAGES)}
    if not parts:
        advice = "; convert a ROS 1 bag with rosbags-convert" if path.suffix == ".bag" else ""
        raise ApsError(f"{path} is no rosbag2 recording: name its folder, or an .mcap or .db3 file{advice}")
    if len({re.sub(r"_\d+(?=\.\w+$)", "", name) for name in parts}) > 1:
        raise ApsError(f"{path} holds several recordings; name one of {', '.join(sorted(parts))}")
    return [parts[name] for name in sorted(parts, key=lambda name: (len(name), name))]  # _9 comes before _10


def _unpacked(part: Path, resources: ExitStack) -> Path:
    if part.is_dir() or part.suffix != _PACKED:
        return part
    copy = Path(resources.enter_context(TemporaryDirectory()), part.stem)
    with zstd.open(part) as packed, copy.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return copy


@contextmanager
def _guarded(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ApsError(f"cannot read or unpack the bag {path}: {error.strerror or error}") from error
    except Exception as error:  # damage shows as an error of SQLite, zstd, lz4, struct or the reader itself
        raise ApsError(f"the bag {path} is damaged or cut short ({error}); {_REPAIR}") from error
