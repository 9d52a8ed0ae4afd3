"""Reading image files."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from aps_nav.errors import ApsError
from aps_nav.files import reading

MAX_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM")


def read_image(path: Path | str) -> np.ndarray:
    """An image as RGB uint8 (height, width, 3), turned upright by its EXIF tag. Alpha is dropped."""
    too_large = f"image {path} is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    with reading(path, "image", SyntaxError, EOFError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow remarks on odd metadata, and on sizes that are refused below
        try:
            with Image.open(path, formats=FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise ApsError(too_large)
                upright = ImageOps.exif_transpose(image)
        except UnidentifiedImageError as error:
            raise ApsError(f"{path} is not an image in any of these formats: {', '.join(FORMATS)}") from error
        except Image.DecompressionBombError as error:
            raise ApsError(too_large) from error
        if upright.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
            upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        return np.array(upright.convert("RGB"))
