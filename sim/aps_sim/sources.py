"""What a Matterport building shows: camera images, stored features, captions, or nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from aps_nav.datasets.camera_grade import CameraGrade
from aps_nav.datasets.captions import Captions, captions_path
from aps_nav.datasets.features import open_features
from aps_nav.datasets.graph_robot import Eye
from aps_nav.errors import ApsError
from aps_nav.mapping.observation import Observation
from aps_nav.stack.sources import CAMERAS, choose_source


class PanoramaCamera(Protocol):
    """Takes pictures in one building."""

    def panorama(self, viewpoint: str, yaw: float) -> np.ndarray:
        """An equirectangular RGB image (H, 2H, 3) whose centre looks along `yaw`."""

    def close(self) -> None:
        """Let go of what the camera holds."""


@dataclass(frozen=True)
class Sources:
    """The files that a user has, and which of them to use."""

    data: Path
    source: str = "auto"
    images: Path | None = None
    features: Path | None = None

    @property
    def kind(self) -> str:
        """The source, with "auto" resolved."""
        return choose_source(self.source, bool(self.images), bool(self.features))

    def camera(self, scan: str) -> PanoramaCamera | None:
        """The building's camera, if the source is one."""
        if self.kind not in CAMERAS or self.images is None:
            return None
        from aps_sim.mattersim import MatterSimCamera  # OpenCV loads only where there are images
        from aps_sim.skybox import SkyboxCamera

        return (SkyboxCamera if self.kind == "skybox" else MatterSimCamera)(self.data, self.images, scan)

    def stored(self, scan: str) -> Eye:
        """The building's stored observations. Without any, it is still a graph to walk on."""
        if self.kind == "features" and self.features:
            store = open_features(self.features)
            return lambda viewpoint, yaw: store.observe(scan, viewpoint)
        if self.kind == "captions" and captions_path(self.data, scan).exists():
            captions = Captions(self.data, scan)
            return lambda viewpoint, yaw: captions.observe(viewpoint)
        if self.kind == "camera-grade" and captions_path(self.data, scan).exists():
            reports = CameraGrade(self.data, scan)
            return lambda viewpoint, yaw: reports.observe(viewpoint)
        if self.source in ("captions", "camera-grade"):
            raise ApsError(f"scan {scan} has no captions: there is no {captions_path(self.data, scan)}")
        return lambda viewpoint, yaw: Observation()
