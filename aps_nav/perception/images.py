"""Reading and writing image files."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from aps_nav.errors import ApsError
from aps_nav.files import reading, replacing

MAX_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM")


@contextmanager
def opened_image(path: Path | str, what: str, formats: Sequence[str], most: int, limit: str) -> Iterator[Image.Image]:
    """An image of at `most` so many pixels, which `limit` puts in words. Any failure to decode it is an `ApsError`."""
    too_large = f"{what} {path} is larger than the limit of {limit}"
    with reading(path, what, SyntaxError, EOFError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow remarks on odd metadata, and on sizes that are refused below
        try:
            with Image.open(path, formats=tuple(formats)) as image:
                if image.width * image.height > most:
                    raise ApsError(too_large)
                yield image
        except UnidentifiedImageError as error:
            names = ", ".join(formats).replace("PPM", "PGM, PPM")  # Pillow's PPM includes PGM
            raise ApsError(f"{path} is not an image in any of these formats: {names}") from error
        except Image.DecompressionBombError as error:
            raise ApsError(too_large) from error


def eight_bit(image: Image.Image) -> Image.Image:
    """16-bit grey, which `convert` would clip to white, as 8-bit. Any other image stays as it is."""
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode.startswith("I") else image


def read_image(path: Path | str) -> np.ndarray:
    """An image as RGB uint8 (height, width, 3), turned upright by its EXIF tag. Alpha is dropped."""
    with opened_image(path, "image", FORMATS, MAX_PIXELS, f"{MAX_PIXELS // 10**6} megapixels") as image:
        return np.array(eight_bit(ImageOps.exif_transpose(image)).convert("RGB"))


def write_image(path: Path, picture: np.ndarray) -> None:
    """Write an RGB picture as a PNG."""
    with replacing(path) as scratch:
        Image.fromarray(picture).save(scratch, "PNG")
