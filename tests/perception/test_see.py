import json
import subprocess
import sys

import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from aps_nav.cli.see import see
from aps_nav.errors import ApsError
from aps_nav.perception.imagenet import WORDS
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
    result = run(blank)
    assert (result.exit_code, result.stdout) == (0, f"{blank}: no landmarks\n")
    assert "ResNet-50" in result.stderr


def test_a_bad_image_does_not_stop_the_others(blank, seeded_file, tmp_path):
    panorama = tmp_path / "panorama.jpg"
    Image.fromarray(compass()).save(panorama)
    result = run(blank, tmp_path / "absent.jpg", panorama, "--json", "--backbone", seeded_file)
    assert result.exit_code == 1
    assert [json.loads(line)["image"] for line in result.stdout.splitlines()] == [str(blank), str(panorama)]
    [complaint] = result.stderr.splitlines()
    assert "absent.jpg" in complaint


def test_a_bad_backbone_ends_the_command(blank):
    with pytest.raises(ApsError, match="unknown backbone"):
        run(blank, blank, "--backbone", "nonsense")


@pytest.mark.usefixtures("pretrained_file")
def test_a_real_view_is_reported_strongest_first(shared_data):
    view = next((shared_data / "images" / "matterport_views").glob("cV4RVeZvu5T_*"))
    landmarks = json.loads(run(view, "--json").stdout)["landmarks"]
    assert landmarks["stairs"] > 0.8
    assert set(landmarks) <= set(WORDS)
    assert list(landmarks.values()) == sorted(landmarks.values(), reverse=True)
    assert f"stairs {landmarks['stairs']:.2f}" in run(view).stdout


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [("aps_nav.cli.see", {"torch", "timm", "cv2", "numpy"}), ("aps_sim.skybox, aps_sim.mattersim", {"torch"})],
)
def test_heavy_libraries_are_not_imported_without_need(modules, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True)
    assert not heavy.intersection(loaded.split())
