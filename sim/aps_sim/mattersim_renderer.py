"""The child process of `MatterSimCamera`, and the only code that imports MatterSim.

Its first message names the API. After that it answers each viewpoint id with the RGB bytes of six
shots that cover the sphere. A message begins with DONE, or with FAILED and then the reason.
"""

import math
import os
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

import numpy as np

from aps_nav.errors import ApsError, describe
from aps_nav.geometry import heading_of_yaw, optical_frame

DONE, FAILED = b"+", b"-"
BATCHED, OLD = "batched", "old"

# MatterSim cannot look straight up or down, so the shots are a little wider than a cube's faces.
FOV = math.radians(96)
SIZE = 720
_STEEP = math.radians(89)
_ELEVATION_LIMIT = math.radians(89.5)
_SHOTS = [*((quarter * math.pi / 2, 0.0) for quarter in range(4)), (0.0, _STEEP), (0.0, -_STEEP)]  # yaw, elevation
FRAMES = np.stack([optical_frame(*shot) for shot in _SHOTS])

_TEXTURE_CACHE = 2  # the least with which MatterSim keeps the viewpoint that it is drawing
_OLD_SHADER = "src/lib/vertex.sh"


class _Renderer:
    """A simulator of either API, on a copy in `scratch` of the folder layout that it expects."""

    def __init__(self, data: Path, images: Path, scan: str, scratch: Path) -> None:
        module = _import_mattersim()
        self._scan = scan
        self._simulator = simulator = module.Simulator()
        self.api = BATCHED if hasattr(simulator, "initialize") else OLD

        graph = f"{scan}_connectivity.json"
        (scratch / graph).symlink_to(data / "connectivity" / graph)
        simulator.setNavGraphPath(str(scratch))
        simulator.setCameraResolution(SIZE, SIZE)
        simulator.setCameraVFOV(FOV)
        simulator.setDiscretizedViewingAngles(False)
        simulator.setElevationLimits(-_ELEVATION_LIMIT, _ELEVATION_LIMIT)
        if self.api == BATCHED:
            (scratch / "scans.txt").write_text(f"{scan}\n")
            simulator.setDatasetPath(str(images))
            simulator.setBatchSize(1)
            simulator.setCacheSize(_TEXTURE_CACHE)
            simulator.initialize()
        else:
            (scratch / "v1").mkdir()
            (scratch / "v1" / "scans").symlink_to(images)
            simulator.setDatasetPath(str(scratch))
            os.chdir(_source_folder(module))
            simulator.init()

    def shoot(self, viewpoint: str, yaw: float, elevation: float) -> bytes:
        """One RGB image (SIZE, SIZE, 3), copied out of MatterSim's BGR buffer."""
        episode = self._scan, viewpoint, heading_of_yaw(yaw), elevation
        if self.api == BATCHED:
            self._simulator.newEpisode(*([value] for value in episode))
            state = self._simulator.getState()[0]
        else:
            self._simulator.newEpisode(*episode)
            state = self._simulator.getState()
        return np.asarray(state.rgb)[..., ::-1].tobytes()


def _import_mattersim() -> ModuleType:
    try:
        import MatterSim
    except ImportError as error:
        raise ApsError(
            f"cannot import MatterSim ({error}): put its build folder on PYTHONPATH, "
            "or read the skybox files directly, which needs no simulator"
        ) from error
    return MatterSim


def _source_folder(module: ModuleType) -> Path:
    """The checkout in which the old MatterSim finds its shaders."""
    for folder in (*Path(str(module.__file__)).resolve().parents, Path.cwd()):
        if (folder / _OLD_SHADER).is_file():
            return folder
    raise ApsError(f"this old MatterSim needs its {_OLD_SHADER}: run from the folder of its source code")


def _failure(doing: str, error: Exception) -> bytes:
    reason = describe(error) if isinstance(error, ApsError) else f"MatterSim cannot {doing}: {describe(error)}"
    return FAILED + reason.encode(errors="replace")


def _serve(connection: Connection, data: Path, images: Path, scan: str, scratch: Path) -> None:
    try:
        renderer = _Renderer(data, images, scan, scratch)
    except Exception as error:
        connection.send_bytes(_failure("start", error))
        return
    connection.send_bytes(DONE + renderer.api.encode())
    while True:
        viewpoint = connection.recv_bytes().decode()
        try:
            answer = DONE + b"".join(renderer.shoot(viewpoint, *shot) for shot in _SHOTS)
        except Exception as error:
            answer = _failure(f"render viewpoint {viewpoint}", error)
        connection.send_bytes(answer)


def main(descriptor: str, data: str, images: str, scan: str) -> None:
    """Serve on an inherited socket until the parent closes it."""
    with tempfile.TemporaryDirectory(prefix="aps_mattersim_") as scratch, suppress(EOFError, ConnectionError):
        _serve(Connection(int(descriptor)), Path(data), Path(images), scan, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
