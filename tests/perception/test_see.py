import json
import re
import subprocess
import sys

import numpy as np
import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from aps_nav.cli.see import see
from aps_nav.errors import ApsError
from aps_nav.perception.drawing import draw
from aps_nav.perception.images import read_image
from aps_nav.perception.words import THINGS, words_of
from support.pictures import compass


def run(*arguments):
    app = typer.Typer()
    app.command()(see)
    return CliRunner().invoke(app, [*map(str, arguments), "--device", "cpu"], catch_exceptions=False)


@pytest.fixture
def blank(tmp_path):
    path = tmp_path / "[bold]wall.png"
    Image.new("RGB", (64, 48), "grey").save(path)
    return path


@pytest.mark.usefixtures("pretrained_file")
def test_the_default_backbone_is_named_on_standard_error(blank):
    result = run(blank, "--sources", "resnet")
    assert (result.exit_code, result.stdout) == (0, f"{blank}: no landmarks\n")
    assert "ResNet-50" in result.stderr


def test_a_bad_image_does_not_stop_the_others(blank, seeded_file, tmp_path):
    panorama = tmp_path / "panorama.jpg"
    Image.fromarray(compass()).save(panorama)
    result = run(blank, tmp_path / "absent.jpg", panorama, "--json", "--backbone", seeded_file, "--sources", "resnet")
    assert result.exit_code == 1
    assert [json.loads(line)["image"] for line in result.stdout.splitlines()] == [str(blank), str(panorama)]
    [complaint] = result.stderr.splitlines()
    assert "absent.jpg" in complaint


def test_a_bad_backbone_ends_the_command(blank):
    with pytest.raises(ApsError, match="unknown backbone"):
        run(blank, blank, "--backbone", "nonsense")


def test_bad_sources_end_the_command(blank):
    with pytest.raises(ApsError, match="unknown landmark source 'yolo'"):
        run(blank, "--sources", "yolo")


@pytest.mark.usefixtures("pretrained")
def test_a_real_view_is_reported_strongest_first(shared_data):
    view = next((shared_data / "images" / "matterport_views").glob("cV4RVeZvu5T_*"))
    landmarks = json.loads(run(view, "--json").stdout)["landmarks"]
    assert landmarks["stairs"] == landmarks["staircase"] > 0.8
    assert set(landmarks) <= set(words_of(THINGS))
    assert list(landmarks.values()) == sorted(landmarks.values(), reverse=True)
    text = run(view).stdout
    assert float(re.search(r"stairs (\d\.\d\d)", text)[1]) == pytest.approx(landmarks["stairs"], abs=0.006)
    assert "staircase" not in text


def test_images_of_one_name_get_a_drawing_each(blank, seeded_file, tmp_path):
    twin = blank.with_suffix(".bmp")
    Image.new("RGB", (48, 64), "red").save(twin)
    run(blank, twin, "--draw", tmp_path / "drawn", "--backbone", seeded_file, "--sources", "resnet")
    corners = [read_image(path)[0, 0].tolist() for path in sorted((tmp_path / "drawn").iterdir())]
    assert corners == [[128, 128, 128], [255, 0, 0]]


@pytest.mark.parametrize(("view", "x"), [(15, 1024), (12, 512), (6, 1536)])
def test_a_word_is_drawn_below_where_its_view_looks(view, x):
    evidence = np.zeros((36, 1))
    evidence[view] = 0.9
    _, columns = draw(np.zeros((64, 128, 3), np.uint8), ["couch"], evidence).any(axis=2).nonzero()
    assert columns.mean() == pytest.approx(x, abs=3)


def test_a_photo_gets_a_line_for_each_thing_seen():
    def inked(*scores):
        drawn = draw(np.zeros((48, 64, 3), np.uint8), ["couch", "sofa", "door"], np.array([scores]))
        return drawn.any(axis=(1, 2)).sum()

    assert inked(0, 0, 0) == 0 < inked(1, 1, 0) == inked(1, 1, 1) / 2


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("aps_nav.cli.see", {"torch", "timm", "cv2", "numpy"}),
        ("aps_sim.skybox, aps_sim.mattersim, aps_nav.perception.imagenet, aps_nav.perception.words", {"torch"}),
    ],
)
def test_heavy_libraries_are_not_imported_without_need(modules, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True)
    assert not heavy.intersection(loaded.split())
