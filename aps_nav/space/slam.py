"""Maps that SLAM is still making. Their unknown space is no barrier, only floor that SLAM has not yet drawn."""

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.mapping.grid import OCCUPIED, Grid
from aps_nav.space.charts import near_walls, redraw
from aps_nav.space.occupancy import DRAWN, Occupancy
from aps_nav.space.scan import Scan


class SlamOccupancy(Occupancy):
    """An `Occupancy` that can go on drawing round such a map, which lags seconds behind the laser."""

    _walls = np.empty((0, 2))  # SLAM's own

    def merge(self, chart: Grid, keep_obstacles: bool) -> None:
        """Lay SLAM's newest map over the grid. Its walls stand until the next, whatever the laser sees."""
        known = self.grid or chart
        merged = redraw(chart, Pose(), known)
        if keep_obstacles:
            own = known.cells == OCCUPIED
            own[known.index(self._walls)] = False
            obstacles = known.centres(*np.nonzero(own))
            merged.cells[merged.index(obstacles[chart.sample(near_walls(chart), obstacles, 0) == 0])] = OCCUPIED
        super().__init__(merged, {DRAWN: True})
        self._walls, self.changed = chart.centres(*np.nonzero(chart.cells == OCCUPIED)), True

    def add(self, scan: Scan, pose: Pose, robot_radius: float) -> None:
        """Take in a scan."""
        super().add(scan, pose, robot_radius)
        assert self.grid is not None
        self.grid.cells[self.grid.index(self._walls)] = OCCUPIED
