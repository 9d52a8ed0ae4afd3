import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.perception.images import read_image
from aps_sim.skybox import SkyboxCamera, skybox_folder
from support.pictures import compass, difference, write_poses, write_skyboxes


def building(root, turn=(0.7, 0.05), **kinds):
    write_poses(root, "house", {"hall": turn, "attic": (0, 0)})
    write_skyboxes(root, root, "house", lambda _: compass(), size=128, viewpoints=["hall"], **kinds)
    return SkyboxCamera(root, root, "house")


@settings(derandomize=True, deadline=None, max_examples=8, database=None)
@given(turn=st.tuples(st.floats(-4, 4), st.floats(-0.3, 0.3)), yaw=st.floats(-7, 7), strip=st.booleans())
def test_every_pixel_looks_the_right_way_however_the_tripod_stood(tmp_path_factory, turn, yaw, strip):
    camera = building(tmp_path_factory.mktemp("data"), turn, faces=not strip, strip=strip)
    errors = difference(camera.panorama("hall", yaw), compass(yaw, 1024))
    assert errors.mean() < 1
    assert errors.max() < 12


def test_a_real_panorama_comes_back_from_a_real_pose(shared_data, tmp_path):
    data, scan, viewpoint = shared_data / "r2r", "8194nk5LbLH", "c9e8dc09263e4d0da77d16de0ecddd39"
    photo = read_image(max((shared_data / "images" / "panoramas").glob("*.jpg")))
    photo = cv2.resize(photo, (2048, 1024), interpolation=cv2.INTER_AREA)
    write_skyboxes(data, tmp_path, scan, lambda _: photo, size=1024, viewpoints=[viewpoint])
    panorama = SkyboxCamera(data, tmp_path, scan).panorama(viewpoint, np.pi / 2)
    errors = [difference(panorama, np.roll(photo, 512 + shift, axis=1)).mean() for shift in (-1, 0, 1)]
    assert errors[1] == min(errors) < 2


def test_missing_images_and_unknown_scans_are_refused_at_once(tmp_path):
    write_poses(tmp_path, "house", {"hall": (0, 0)})
    skybox_folder(tmp_path, "house").mkdir(parents=True)
    with pytest.raises(ApsError, match="no skybox images of scan house"):
        SkyboxCamera(tmp_path, tmp_path, "house")
    with pytest.raises(ApsError, match="unknown scan"):
        SkyboxCamera(tmp_path, tmp_path, "castle")


def test_a_viewpoint_that_cannot_be_shown_is_named(tmp_path):
    camera = building(tmp_path)
    with pytest.raises(ApsError, match="no viewpoint 'cellar'"):
        camera.panorama("cellar", 0)
    with pytest.raises(ApsError, match="no skybox of viewpoint attic"):
        camera.panorama("attic", 0)


def test_damaged_files_are_named(tmp_path):
    camera = building(tmp_path)
    face = skybox_folder(tmp_path, "house") / "hall_skybox4_sami.jpg"
    face.write_bytes(face.read_bytes()[:900])
    with pytest.raises(ApsError, match=r"hall_skybox4_sami\.jpg"):
        camera.panorama("hall", 0)
    face.unlink()
    cv2.imwrite(str(face.with_name("hall_skybox_small.jpg")), compass())
    with pytest.raises(ApsError, match=r"hall_skybox_small\.jpg is 512×256"):
        camera.panorama("hall", 0)
