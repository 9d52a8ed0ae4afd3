import importlib.util
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

from aps_nav.errors import ApsError
from aps_sim import mattersim
from aps_sim.mattersim import MatterSimCamera
from aps_sim.skybox import SkyboxCamera
from support.pictures import compass, difference, write_poses, write_skyboxes

OLD, BATCHED = (f"from fake_mattersim import {api} as Simulator" for api in ("Old", "Batched"))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a MatterSim with the given source on the path, in a checkout as its build leaves one."""

    def write(source, shaders=True):
        checkout = tmp_path / "checkout"
        for folder in ("build", "src/lib"):
            (checkout / folder).mkdir(parents=True)
        if shaders:
            (checkout / "src/lib/vertex.sh").touch()
        (checkout / "build/MatterSim.py").write_text(source)
        monkeypatch.syspath_prepend(Path(__file__).parent)
        monkeypatch.syspath_prepend(checkout / "build")

    return write


@pytest.fixture(autouse=True)
def no_child_outlives_a_test():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def building(root, scan="house", picture=None, **kinds):
    write_poses(root, scan, {"hall": (0.7, 0.05), "attic": (0, 0), "crash": (0, 0)})
    write_skyboxes(root, root, scan, lambda _: compass() if picture is None else picture, viewpoints=["hall"], **kinds)
    return root, root, scan


@pytest.mark.parametrize("api", [OLD, BATCHED], ids=["old", "batched"])
def test_either_api_gives_the_panorama_to_another_thread(install, tmp_path, monkeypatch, api):
    install(api)
    monkeypatch.chdir(tmp_path)
    with closing(MatterSimCamera(*building(Path("relative")))) as camera, ThreadPoolExecutor(1) as worker:
        with pytest.raises(ApsError, match="cannot render viewpoint attic"):
            camera.panorama("attic", 0)
        with pytest.raises(ApsError, match="no viewpoint 'cellar'"):
            camera.panorama("cellar", 0)
        panorama = worker.submit(camera.panorama, "hall", 2.0).result()
    assert difference(panorama, compass(2.0, 1024)).max() <= 4


@pytest.mark.parametrize(
    ("source", "shaders", "kinds", "message"),
    [
        ("raise ImportError('no libGL')", True, {}, "cannot import MatterSim .no libGL.*PYTHONPATH"),
        ("def Simulator(): raise RuntimeError('no display')", True, {}, "cannot start.*no display"),
        (OLD, False, {}, "needs its src/lib/vertex.sh"),
        (OLD, True, {"faces": False}, "no skybox images.*_sami.jpg"),
        (BATCHED, True, {"strip": False}, "no skybox images.*_small.jpg"),
        (BATCHED, True, {"faces": False, "strip": False}, "no skybox images"),
    ],
)
def test_what_is_missing_is_named_at_once(install, tmp_path, source, shaders, kinds, message):
    install(source, shaders)
    with pytest.raises(ApsError, match=message):
        MatterSimCamera(*building(tmp_path, **kinds))


def test_a_crash_of_the_simulator_is_an_error_not_the_end_of_the_program(install, tmp_path, monkeypatch):
    install(BATCHED)
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a crash leaves the child's scratch folder behind
    camera = MatterSimCamera(*building(tmp_path))
    for viewpoint in ("crash", "hall"):
        with pytest.raises(ApsError, match="exit code 3"):
            camera.panorama(viewpoint, 0)


def test_a_simulator_that_hangs_is_ended(install, tmp_path, monkeypatch):
    install("import signal; signal.pause()")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(mattersim, "ANSWER_SECONDS", 0.1)
    with pytest.raises(ApsError, match="no answer"):
        MatterSimCamera(*building(tmp_path))


@pytest.mark.skipif(importlib.util.find_spec("MatterSim") is None, reason="the real MatterSim is not installed")
@pytest.mark.parametrize("scan", ["house", "castle"])
def test_the_real_simulator_agrees_with_the_skybox_camera(tmp_path, scan):
    blotches = np.random.default_rng(len(scan)).integers(0, 256, (32, 64, 3), np.uint8)
    place = building(tmp_path, scan, cv2.resize(blotches, (1024, 512), interpolation=cv2.INTER_CUBIC))
    with closing(MatterSimCamera(*place)) as camera, ThreadPoolExecutor(1) as worker:
        rendered = worker.submit(camera.panorama, "hall", 2.0).result()
    assert difference(rendered, SkyboxCamera(*place).panorama("hall", 2.0)).mean() < 1
