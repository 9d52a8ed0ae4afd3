"""R2R and REVERIE episode files."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from aps_nav.errors import ApsError, InstructionError
from aps_nav.files import Finite, read_json
from aps_nav.geometry import heading_of_yaw, yaw_of_heading
from aps_nav.language.tokens import check_instruction
from aps_nav.mapping.site import Site

INSTRUCTIONS_PER_PATH = 3


class _Record(msgspec.Struct, omit_defaults=True):
    scan: str
    path: Annotated[list[str], msgspec.Meta(min_length=1)]
    heading: Finite
    instructions: list[str]
    path_id: int | str | None = None
    id: int | str | None = None


@dataclass(frozen=True)
class Episode:
    """One instruction. In a test split, `path` holds only the start."""

    name: str
    scan: str
    path: tuple[str, ...]
    yaw: float
    instruction: str

    def record(self) -> _Record:
        """The episode as an entry of an episode file."""
        return _Record(self.scan, list(self.path), heading_of_yaw(self.yaw), [self.instruction], id=self.name)

    def check(self, building: Site) -> None:
        """Refuse an episode whose path leaves the building."""
        for viewpoint in self.path:
            if viewpoint not in building.positions:
                raise ApsError(f"episode {self.name} names viewpoint {viewpoint}, which scan {self.scan} lacks")


def read_episodes(path: Path) -> list[Episode]:
    """One episode for each of a path's first three instructions, named as the leaderboard does."""
    episodes = []
    for index, record in enumerate(read_json(path, list[_Record], "episode file")):
        stem = record.path_id if record.id is None else record.id
        if stem is None:
            raise ApsError(f"{path}: entry {index} has neither a path_id nor an id")
        for number, text in enumerate(record.instructions[:INSTRUCTIONS_PER_PATH]):
            name = f"{stem}_{number}"
            try:
                check_instruction(text)
            except InstructionError as error:
                raise ApsError(f"{path}: episode {name}: {error}") from error
            episodes.append(Episode(name, record.scan, tuple(record.path), yaw_of_heading(record.heading), text))
    if not episodes:
        raise ApsError(f"{path} holds no instructions")
    [(name, count)] = Counter(episode.name for episode in episodes).most_common(1)
    if count > 1:
        raise ApsError(f"{path}: {count} episodes are named {name}; give each entry an id of its own")
    return episodes


def by_scan(episodes: Iterable[Episode]) -> dict[str, list[Episode]]:
    """Episodes grouped by building, in order of first appearance."""
    groups: dict[str, list[Episode]] = {}
    for episode in episodes:
        groups.setdefault(episode.scan, []).append(episode)
    return groups


def of_scan(episodes: Iterable[Episode], scan: str) -> list[Episode]:
    """The episodes of one building; an error if there are none."""
    groups = by_scan(episodes)
    if scan not in groups:
        raise ApsError(f"no episode is in scan {scan!r}; the file has {', '.join(sorted(groups))}")
    return groups[scan]
