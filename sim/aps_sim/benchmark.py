"""R2R through the library: each building is played as a robot, which starts out knowing nothing."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.datasets.graph_robot import Eye, MatterportRobot, first_pose
from aps_nav.evaluation.follow import follow, pre_explore
from aps_nav.evaluation.results import Result
from aps_nav.models.checkpoint import Models
from aps_nav.models.devices import choose_device
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.settings import EXPLORERS, PLANNERS
from aps_nav.training.settings import Adaptation
from aps_sim.sources import Sources

if TYPE_CHECKING:
    from aps_nav.perception.extractor import Extractor


class Benchmark:
    """Episodes and their buildings. A missing or malformed file is refused before any work."""

    def __init__(
        self,
        episodes: Sequence[Episode],
        sources: Sources,
        backbone: str = "",
        device: str = "auto",
        landmark_sources: str = "auto",
        precision: str = "auto",
    ) -> None:
        self._episodes, self._sources = by_scan(episodes), sources
        self._backbone, self._device = backbone, choose_device(device)
        self._landmark_sources, self._precision = landmark_sources, precision
        self._buildings = {scan: read_graph(sources.data, scan) for scan in self._episodes}
        for episode in episodes:
            episode.check(self._buildings[episode.scan])
        for scan in self._episodes:
            sources.stored(scan)

    def run(
        self,
        scan: str,
        models: Models,
        adaptation: Adaptation | None,
        planner: str = PLANNERS[0],
        explorer: str = EXPLORERS[0],
        refuse: bool = False,
    ) -> list[Result]:
        """One building's results. With no `adaptation`, the robot does not explore it first either."""
        building = self._buildings[scan]
        spawn = partial(MatterportRobot, building, self._eye(scan))
        site, weights = None, models.folder
        if adaptation is not None:
            site, models = pre_explore(spawn(*first_pose(building, adaptation.seed)), models, adaptation, explorer)
        return follow(Planner(make_navigator(planner, models), weights, refuse), self._episodes[scan], spawn, site)

    def _eye(self, scan: str) -> Eye:
        camera = self._sources.camera(scan)
        if camera is None:
            return self._sources.stored(scan)
        from aps_nav.perception.cameras import pack  # through a JPEG, as in the nodes

        return lambda viewpoint, yaw: self._extractor.observe_packed(pack(camera.panorama(viewpoint, yaw), yaw))

    @cached_property
    def _extractor(self) -> "Extractor":
        from aps_nav.perception.defaults import build_extractor  # only where there are images

        return build_extractor("matterport", self._backbone, self._landmark_sources, self._device, self._precision)
