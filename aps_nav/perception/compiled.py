"""OpenVINO's networks, which are made once and then read from the cache. Reading one needs no torch."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from aps_nav.perception.hub import cache_folder, caching

# OpenVINO reports each import to Intel, unless this module cannot be imported. It has no other switch for one process.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

_RECIPE = 1  # goes up whenever the same network would be quantised in another way


def compile_cached(name: str, convert: Callable[[], openvino.Model], threads: int) -> openvino.InferRequest:
    """A request to the cached network of a name. `convert` is called only if the cache lacks it."""
    core, version = openvino.Core(), openvino.get_version().partition("-")[0]
    path = cache_folder() / f"{name}-cpu-openvino-{version}-{_RECIPE}.xml"
    try:
        model = core.read_model(path)
    except RuntimeError:  # it is missing, or damaged
        _save(convert(), path)
        model = core.read_model(path)
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",  # for what is not int8; else it depends on the processor
        "ENABLE_CPU_PINNING": False,  # other nodes share the cores
    }
    return core.compile_model(model, "CPU", settings).create_infer_request()


def _save(model: openvino.Model, path: Path) -> None:
    """The description comes last, so that one which exists has its weights."""
    with (
        caching(path) as description,
        caching(path.with_suffix(".bin")) as weights,
        TemporaryDirectory(dir=path.parent) as folder,  # OpenVINO insists on its own suffixes
    ):
        written = Path(folder) / path.name
        openvino.save_model(model, written, compress_to_fp16=False)
        written.replace(description)
        written.with_suffix(".bin").replace(weights)
