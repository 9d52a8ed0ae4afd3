import numpy as np
import pytest
from PIL import ExifTags, Image

from aps_nav.errors import ApsError
from aps_nav.perception.images import read_image
from support.pictures import compass, difference


@pytest.mark.parametrize(
    ("mode", "colour", "rgb"),
    [
        ("RGB", (200, 20, 90), (200, 20, 90)),
        ("RGBA", (200, 20, 90, 7), (200, 20, 90)),
        ("P", (200, 20, 90), (200, 20, 90)),
        ("L", 77, (77, 77, 77)),
        ("I;16", 77 * 257, (77, 77, 77)),
    ],
)
def test_every_kind_of_pixel_becomes_rgb(tmp_path, mode, colour, rgb):
    Image.new(mode, (5, 3), colour).save(tmp_path / "image.png")
    image = read_image(tmp_path / "image.png")
    assert (image.shape, image.dtype) == ((3, 5, 3), np.uint8)
    assert (image == rgb).all()


def test_a_photo_taken_sideways_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(compass())).save(tmp_path / "photo.jpg", exif=exif)
    assert difference(read_image(tmp_path / "photo.jpg"), compass()).mean() < 2


@pytest.mark.parametrize("name", ["cut.jpg", "cut.png", "cut.webp", "cut.tiff", "cut.bmp", "cut.ppm"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_truncated_file_is_refused_by_name(tmp_path, name, kept):
    path = tmp_path / name
    Image.fromarray(compass()).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ApsError, match=name):
        read_image(path)


def test_what_is_not_an_image_is_refused(tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    for name, message in [("notes.jpg", "not an image"), ("absent.jpg", "No such file"), (".", "directory")]:
        with pytest.raises(ApsError, match=message):
            read_image(tmp_path / name)


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, recwarn, side):
    (tmp_path / "huge.ppm").write_text(f"P6 {side} {side} 255\n")
    with pytest.raises(ApsError, match="limit of 80 megapixels"):
        read_image(tmp_path / "huge.ppm")
    assert not recwarn
