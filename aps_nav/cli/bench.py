"""`aps-nav bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aps_nav.cli import options
from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError

if TYPE_CHECKING:
    import numpy as np

    from aps_nav.research.bench.race import Timing
    from aps_nav.research.bench.suite import BenchReport

WORKS = ("panorama", "observation", "train_step")


def bench(
    as_json: options.Json = False,
    only: Annotated[
        list[str] | None, Option(metavar="WORK", help=f"One of {', '.join(WORKS)}; may be repeated.")
    ] = None,
    image: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A 2:1 panorama; may be repeated. Else one of the house.")
    ] = None,
    rounds: Annotated[int, Option(min=1, max=100, help="Turns that each side takes.")] = 5,
    backbone: options.Backbone = "",
    device: options.Device = "auto",
) -> None:
    """Time perception and training on this machine, in turn with plain baselines."""
    works = only or WORKS
    if unknown := sorted(set(works).difference(WORKS)):
        raise ApsError(f"there is no work {unknown[0]!r}; choose from {', '.join(WORKS)}")
    pictures = [_read_panorama(path) for path in image] if image else [_house_panorama()]

    from aps_nav.models.devices import choose_device
    from aps_nav.research.bench.suite import Suite

    with progress() as update:
        suite = Suite(choose_device(device), rounds, update, len(set(works)))
        if set(works) != {"train_step"}:
            suite.time_perception(backbone, pictures, works)
        if "train_step" in works:
            suite.time_training()
    for text in suite.report.notes:
        note(text)
    print(json.dumps(asdict(suite.report)) if as_json else _table(suite.report))


def _read_panorama(path: Path) -> "np.ndarray":
    """As a site keeps it."""
    from aps_nav.perception.cameras import decode, pack
    from aps_nav.perception.images import read_image
    from aps_nav.perception.panorama import is_panorama

    if not is_panorama(picture := read_image(path)):
        raise ApsError(f"{path} is no panorama: it must be twice as wide as it is high")
    return decode(pack(picture, 0.0).jpeg)


def _house_panorama() -> "np.ndarray":
    """At the size of a real camera's."""
    import cv2

    from aps_nav.perception.panorama import PANORAMA_HEIGHT
    from aps_sim.house.camera import Camera
    from aps_sim.house.plan import build_house

    house = build_house(0)
    return cv2.resize(Camera(house, "panoramic").render(house.start), (2 * PANORAMA_HEIGHT, PANORAMA_HEIGHT))


def _table(report: "BenchReport") -> str:
    def cost(timing: "Timing") -> str:
        on_gpu = f" + {timing.gpu_memory_mb}" if timing.gpu_memory_mb else ""
        return f"{timing.seconds:.3f} s, {timing.memory_mb}{on_gpu} MB"

    lines = [", ".join(f"{key}: {value}" for key, value in report.machine.items())]
    lines.append(f"{'work':16}{'speed-up':10}{'baseline':28}ours")
    for work, sides in report.timings.items():
        baseline, ours = map(cost, sides.values())
        lines.append(f"{work:16}{f'{report.speedup[work]:.1f}x':10}{baseline:28}{ours}")
    for work, figures in report.fidelity.items():
        parts = (
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items()
        )
        lines.append(f"{work}: {', '.join(parts)}")
    return "\n".join(lines)
