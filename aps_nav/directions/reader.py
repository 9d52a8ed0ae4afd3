"""All that the clause planner has learned: the extractor, the costs, and the policy for an unmapped building."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from aps_nav.directions.costs import Cost
from aps_nav.directions.prior import with_doors
from aps_nav.directions.steps import ClauseStep, steps_of
from aps_nav.directions.terrain import Terrain
from aps_nav.errors import InstructionError
from aps_nav.files import read_json, write_json
from aps_nav.language.extractor import ClauseExtractor, folder_in

FILE_NAME = "costs.json"
MAX_STEPS = 150


class Learned(msgspec.Struct):
    """The contents of the file."""

    by_tags: Cost
    by_camera: Cost  # a camera gives no distances, so its evidence is worth something else
    policy: dict[str, float]
    common: frozenset[str]  # words and pairs that all directions use, so that no site can make them its own
    version: Literal[1] = 1


@dataclass(frozen=True)
class Reader:
    """Use it from one thread at a time."""

    extractor: ClauseExtractor
    learned: Learned

    def steps(self, text: str) -> list[ClauseStep]:
        """What a text asks for."""
        steps = steps_of(text, self.extractor(text))
        if len(steps) > MAX_STEPS:
            raise InstructionError(f"the instruction has {len(steps)} steps; the limit is {MAX_STEPS}")
        return steps

    def cost(self, terrain: Terrain, is_searching: bool = False) -> Cost:
        """The cost for a site's kind of evidence. Unmapped sites get `by_tags`, on which their policy was trained."""
        is_by_camera = terrain.is_by_camera and not terrain.is_unmapped and not is_searching
        return with_doors(self.learned.by_camera if is_by_camera else self.learned.by_tags)


def load_reader(weights: Path | None = None) -> Reader:
    """The reader of some weights, or else the shipped one."""
    folder = folder_in(weights)
    return Reader(ClauseExtractor(folder), read_json(folder / FILE_NAME, Learned, "file of costs"))


def save_learned(learned: Learned, folder: Path) -> None:
    """Write the costs beside an extractor."""
    write_json(folder / FILE_NAME, msgspec.to_builtins(learned, order="deterministic"), indent=1)
