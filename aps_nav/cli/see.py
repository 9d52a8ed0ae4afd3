"""`aps-nav see`: the landmarks in image files."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from aps_nav.cli.options import Device
from aps_nav.cli.progress import note
from aps_nav.errors import ApsError, describe

if TYPE_CHECKING:
    from aps_nav.perception.extractor import Extractor

_LISTED = 10  # words in a line of text; JSON has them all
_DECIMALS = 3


def see(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Photos, or 2:1 panoramas.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line an image.")] = False,
    backbone: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A timm ResNet's name, or a safetensors file. By default ResNet-152 on CUDA and ResNet-50 on a CPU.",
        ),
    ] = None,
    device: Device = "auto",
) -> None:
    """List the landmarks in photos or panoramas."""
    from aps_nav.perception.images import read_image

    extractor = None
    failed = False
    for path in images:
        try:
            image = read_image(path)
        except ApsError as error:
            note(f"aps-nav: {describe(error)}")
            failed = True
            continue
        extractor = extractor or _load_extractor(backbone, device)
        landmarks = extractor.landmarks(image)
        typer.echo(_json_line(path, landmarks) if as_json else _text_line(path, landmarks))
    if failed:
        raise typer.Exit(1)


def _load_extractor(backbone: str | None, device_name: str) -> "Extractor":
    from aps_nav.models.devices import choose_device
    from aps_nav.perception.backbone import RESNET50, RESNET152, load_backbone
    from aps_nav.perception.extractor import Extractor

    device = choose_device(device_name)
    if backbone is None:
        backbone, title = (RESNET152, "ResNet-152") if device.type == "cuda" else (RESNET50, "ResNet-50")
        note(f"Using {title} ({backbone}), the default on {device}. --backbone chooses another.")
    return Extractor(load_backbone(backbone, device))


def _json_line(path: str, landmarks: dict[str, float]) -> str:
    rounded = {word: round(score, _DECIMALS) for word, score in landmarks.items()}
    return json.dumps({"image": path, "landmarks": {word: score for word, score in rounded.items() if score}})


def _text_line(path: str, landmarks: dict[str, float]) -> str:
    listed = ", ".join(f"{word} {score:.2f}" for word, score in list(landmarks.items())[:_LISTED])
    return f"{typer.format_filename(path)}: {listed or 'no landmarks'}"
