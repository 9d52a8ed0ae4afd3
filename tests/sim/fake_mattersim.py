"""Both Python APIs of MatterSim, with the files that each insists on. Every viewpoint shows the compass."""

import math
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from support.pictures import compass, photograph


class _Simulator:
    def __init__(self):
        self._given = {"setElevationLimits": (-0.94, 0.94)}

    def __getattr__(self, name):
        if name not in self._SETTERS:
            raise AttributeError(name)
        return lambda *values: self._given.update({name: values})

    def _path(self, setter, *parts):
        return Path(*self._given[setter], *parts)

    def _render(self, scans, file, scan, viewpoint, heading, elevation):
        if viewpoint == "crash":
            os._exit(3)
        self._path("setNavGraphPath", f"{scan}_connectivity.json").stat()
        self._path("setDatasetPath", scans, scan, "matterport_skybox_images", viewpoint + file).stat()
        elevation = np.clip(elevation, *self._given["setElevationLimits"])
        lens = *self._given["setCameraVFOV"], *self._given["setCameraResolution"]
        self._buffer[:] = photograph(compass(height=64), math.pi / 2 - heading, elevation, *lens)[..., ::-1]

    def _allocate(self):
        self._buffer = np.zeros((*self._given["setCameraResolution"][::-1], 3), np.uint8)


class Old(_Simulator):
    _SETTERS = (
        *("setDatasetPath", "setNavGraphPath", "setCameraResolution", "setCameraVFOV"),
        *("setElevationLimits", "setDiscretizedViewingAngles"),
    )

    def init(self):
        Path("src/lib/vertex.sh").stat()
        self._allocate()

    def newEpisode(self, *episode):  # noqa: N802
        self._render("v1/scans", "_skybox0_sami.jpg", *episode)

    def getState(self):  # noqa: N802
        return SimpleNamespace(rgb=self._buffer)


class Batched(_Simulator):
    _SETTERS = (*Old._SETTERS, "setBatchSize", "setCacheSize")

    def initialize(self):
        self._scans = self._path("setNavGraphPath", "scans.txt").read_text().split()
        self._allocate()

    def newEpisode(self, *lists):  # noqa: N802
        [episode] = zip(*lists, strict=True)
        assert episode[0] in self._scans
        self._render(".", "_skybox_small.jpg", *episode)

    def getState(self):  # noqa: N802
        return [SimpleNamespace(rgb=memoryview(self._buffer))]
