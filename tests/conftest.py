"""Enters the ROS workspace if there is a ROS, keeps ROS to this machine, and offers the common fixtures."""

import faulthandler
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants as hub
from hypothesis import settings
from scipy.sparse import csgraph, issparse

from aps_nav.stack import workspace
from aps_nav.stack.environment import PROFILE, PROFILE_VARIABLE
from support.buildings import write_data

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
LONGEST_TEST = 900  # seconds, fixtures included
STDERR = pytest.StashKey[int]()

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


def dijkstra_before_scipy_1_15(graph, *arguments, search=csgraph.dijkstra, **options):
    """Ubuntu 24.04's SciPy crashes on 64-bit indices, so the tests refuse them on any version."""
    assert not issparse(graph) or graph.tocsr().indices.dtype == np.int32, "build the graph as a csr_matrix"
    return search(graph, *arguments, **options)


csgraph.dijkstra = dijkstra_before_scipy_1_15


def pytest_configure(config):
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = str(40 + os.getpid() % 60)
    for name in "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "APS_NAV_DISCOVERY":
        os.environ.pop(name, None)
    os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Humble always checks the types of a message's fields
    os.environ[PROFILE_VARIABLE] = str(PROFILE)  # or a probe and a lone node may take 3 s to find each other
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # on a busy machine, threads make small models crawl
    if workspace.has_ros() and not workspace.is_sourced():
        config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
        workspace.enter_workspace()
    config.add_cleanup(lend_compiled_models())


def lend_compiled_models():
    """The tests read what the user's cache has compiled, and add nothing to it. Returns the clean-up."""
    os.environ["HF_HOME"], compiled = hub.HF_HOME, Path(hub.HF_ASSETS_CACHE) / "aps_nav"
    own = Path(tempfile.mkdtemp(prefix="aps_nav_assets_")) / "aps_nav"
    own.mkdir()
    for path in compiled.glob("*"):
        (own / path.name).symlink_to(path)
    os.environ["HF_ASSETS_CACHE"] = hub.HF_ASSETS_CACHE = str(own.parent)
    return lambda: shutil.rmtree(own.parent)


def pytest_sessionstart(session):
    session.config.stash[STDERR] = os.dup(2)  # before each test's output is captured


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that hangs, even in native code, ends the run with every thread's stack."""
    faulthandler.dump_traceback_later(LONGEST_TEST, exit=True, file=item.config.stash[STDERR])
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path):
    """Feature stores go to the test's folder. Backbones still come from the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def own_discovery():
    """A command that runs in this process may join another stack's domain, which must not outlast its test."""
    kept = {name: value for name, value in os.environ.items() if name.startswith("ROS_")}
    yield
    for name in [name for name in os.environ if name.startswith("ROS_")]:
        del os.environ[name]
    os.environ.update(kept)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("APS_NAV_TEST_DATA", SHARED_DATA))
    if not (folder / "r2r").is_dir():
        pytest.skip("needs the R2R data and real images; name their folder in APS_NAV_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """An R2R folder with two made-up buildings, "flat" and "loft". Tests must not change it."""
    return write_data(tmp_path_factory.mktemp("r2r"))


@pytest.fixture
def own_data(tmp_path):
    """The same, for one test to change."""
    return write_data(tmp_path / "r2r")


@pytest.fixture(scope="session")
def shipped():
    from aps_nav.models.checkpoint import load_models

    return load_models()
