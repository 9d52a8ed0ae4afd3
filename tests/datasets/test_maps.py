import contextlib
import json
import math

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from aps_nav.datasets.nav2_map import grid_of, read_map
from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.geojson import read_shapes
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN
from aps_nav.mapping.site import Tag

SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]
POINT = {"type": "Point", "coordinates": [1, 2]}

geojson_words = st.sampled_from(
    "type features geometry geometries properties name coordinates Feature FeatureCollection Point LineString "
    "Polygon MultiPolygon GeometryCollection".split()
)
json_values = st.recursive(
    st.none() | st.integers() | st.floats() | geojson_words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(geojson_words, inner, max_size=3),
)


def write_map(folder, pixels, image="map.png", **changes):
    Image.fromarray(np.asarray(pixels, getattr(pixels, "dtype", np.uint8))).save(folder / image)
    about = {"image": image, "resolution": 0.5, "origin": [1, 2, 0], "negate": 0}
    about |= {"occupied_thresh": 0.65, "free_thresh": 0.196} | changes
    (folder / "map.yaml").write_text(yaml.safe_dump({key: value for key, value in about.items() if value is not None}))
    return folder / "map.yaml"


def shapes_of(folder, document):
    (folder / "shapes.geojson").write_text(json.dumps(document))
    return read_shapes(folder / "shapes.geojson")


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties or None}


@pytest.mark.parametrize("image", ["map.pgm", "map.png", "map.bmp"])
def test_the_bottom_left_pixel_is_at_the_origin(tmp_path, image):
    grid = read_map(write_map(tmp_path, [[254, 254, 205], [0, 254, 254]], image))
    points = np.array([[1.1, 2.1], [1.6, 2.1], [2.4, 2.9], [0.9, 2.1]])
    assert grid.sample(grid.cells, points, 7).tolist() == [OCCUPIED, FREE, UNKNOWN, 7]


@pytest.mark.parametrize(
    ("pixels", "changes", "cells"),
    [
        ([89, 90, 205, 206], {}, [OCCUPIED, UNKNOWN, UNKNOWN, FREE]),
        ([0, 128, 255], {"negate": 1}, [FREE, UNKNOWN, OCCUPIED]),
        ([0, 255], {"negate": True}, [FREE, OCCUPIED]),
        ([205, 203, 208, 230, 254], {"free_thresh": 0.25}, [UNKNOWN, UNKNOWN, UNKNOWN, FREE, FREE]),
        ([(205, 205, 205), (255, 255, 105)], {"free_thresh": 0.25}, [UNKNOWN, FREE]),
        ([(205, 205, 205, 255)], {}, [UNKNOWN]),
        ([205], {"free_thresh": 0.25, "mode": "scale"}, [FREE]),
        ([(255, 0, 0), (255, 255, 0)], {}, [OCCUPIED, UNKNOWN]),
        (
            [(0, 0, 0, 255), (80, 80, 80, 255), (200, 200, 200, 255), (0, 0, 0, 0)],
            {},
            [OCCUPIED, UNKNOWN, FREE, UNKNOWN],
        ),
        ([(80, 255), (128, 255), (255, 255), (255, 254)], {"mode": "Scale"}, [OCCUPIED, UNKNOWN, FREE, UNKNOWN]),
        ([0, 50, 100, 101, 255], {"mode": "raw", "negate": 1}, [FREE, UNKNOWN, OCCUPIED, UNKNOWN, UNKNOWN]),
    ],
)
def test_pixels_become_cells(tmp_path, pixels, changes, cells):
    assert read_map(write_map(tmp_path, [pixels], **changes)).cells.tolist() == [cells]


def test_deep_grey_palettes_and_text_images_are_read(tmp_path):
    expected = [[OCCUPIED, UNKNOWN, FREE]]
    path = write_map(tmp_path, np.array([[300, 30_000, 65_535]], np.uint16))
    assert read_map(path).cells.tolist() == expected
    Image.fromarray(np.array([[0, 128, 255]], np.uint8)).quantize(3).save(tmp_path / "map.png")
    assert read_map(path).cells.tolist() == expected
    (tmp_path / "map.png").write_text("P2\n# drawn\n3 1\n10\n0 5 10\n")
    assert read_map(path).cells.tolist() == expected


@given(st.floats(-7, 7) | st.sampled_from([math.pi / 2, -1.5708, math.pi]))
def test_a_turned_map_keeps_its_walls_in_place_and_closed(yaw):
    cells, origin = np.zeros((30, 50), np.int8), Pose(3, -2, yaw)
    cells[:, 20], cells[20:, 35:] = 100, -1
    grid = grid_of(cells, 0.1, origin)
    points = origin.apply(np.array([[1, 1], [3, 1], [2.05, 1.55], [4.5, 2.5], [-0.3, 1]]))
    assert grid.sample(grid.cells, points, UNKNOWN).tolist() == [FREE, FREE, OCCUPIED, UNKNOWN, UNKNOWN]
    left, right = grid.sample(ndimage.label(grid.cells == FREE)[0], points[:2], 0)
    assert left != right


def test_occupancies_in_percent():
    assert grid_of(np.array([[-1, 0, 25, 50, 65, 100]]), 0.1, Pose()).cells.tolist() == [[-1, 0, 0, -1, 100, 100]]
    for bad in [(np.zeros((0, 0)), 0.1, Pose()), (np.zeros((1, 1)), 0, Pose()), (np.zeros((1, 1)), 1, Pose(math.nan))]:
        with pytest.raises(ApsError):
            grid_of(*bad)


@pytest.mark.parametrize(
    ("changes", "content", "cause"),
    [
        ({"resolution": None}, None, "resolution"),
        ({"resolution": 0}, None, "resolution"),
        ({"origin": [0, 0]}, None, "origin"),
        ({"origin": [0, math.nan, 0]}, None, "origin's y is nan.*bottom-left corner"),
        ({"origin": [-1.5, 2, "-nan"]}, None, r"origin's yaw is nan.*write `origin: \[-1.5, 2.0, 0\]`"),
        ({"mode": "ternary"}, None, "'ternary'"),
        ({"free_thresh": 0.9}, None, "above its occupied_thresh"),
        ({}, b"junk", "is not an image in any of these formats: PGM"),
        ({}, b"P5 10 10 255\nshort", "map.png"),
        ({}, b"P5 9000 9000 255\n", "larger than the limit"),
        ({}, b"P5 90000 90000 255\n", "larger than the limit"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, changes, content, cause):
    path = write_map(tmp_path, [[0]], **changes)
    if content:
        (tmp_path / "map.png").write_bytes(content)
    with pytest.raises(ApsError, match=cause):
        read_map(path)


def test_the_real_maps_and_tags_are_read(shared_data):
    assert read_map(shared_data / "nav2_maps" / "warehouse.yaml").origin == (-15.1, -25)
    grid = read_map(shared_data / "stata" / "floor1" / "map.yaml")
    anchors = [
        shape.properties["anchor"] for shape in read_shapes(shared_data / "stata" / "floor1" / "regions.geojson")
    ]
    assert (grid.sample(grid.cells, np.array(anchors), UNKNOWN) == FREE).all()


def test_shapes_of_every_kind_become_tags(tmp_path):
    hole = [[1, 1], [2, 1], [2, 2], [1, 1]]
    features = [
        feature({"type": "MultiPoint", "coordinates": [[1, 2, 9], [3, 4, 9]]}, Name=" café "),
        feature({"type": "LineString", "coordinates": SQUARE[:3]}, label=124),
        feature({"type": "Polygon", "coordinates": [SQUARE, hole]}),
        feature(None, name="nowhere"),
    ]
    tags = [shape.tags() for shape in shapes_of(tmp_path, {"type": "FeatureCollection", "features": features})]
    assert tags == [
        [Tag("café", ((1, 2),)), Tag("café", ((3, 4),))],
        [Tag("124", ((0, 0), (4, 0))), Tag("124", ((4, 0), (4, 4)))],
        [Tag("", tuple(map(tuple, SQUARE)), (tuple(map(tuple, hole)),))],
    ]


@pytest.mark.parametrize("name", ["Cafe\u0301 1", "Café\u00a01", "Café\r\n1\0", " Café \t1"])
def test_a_name_is_kept_as_it_would_be_typed(tmp_path, name):
    assert shapes_of(tmp_path, feature(POINT, name=name))[0].name == "Café 1"


def test_a_lone_feature_a_bare_geometry_and_a_crossed_outline_are_read(tmp_path):
    assert shapes_of(tmp_path, feature(POINT, name="sofa", seats=2))[0].properties == {"name": "sofa", "seats": 2}
    [bow] = shapes_of(tmp_path, {"type": "Polygon", "coordinates": [[[0, 0], [2, 2], [2, 0], [0, 2]]]})
    assert bow.geometry.is_valid and bow.geometry.area == 2


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({}, 'no "type"'),
        ({"type": "FeatureCollection"}, 'no list of "features"'),
        ({"type": "FeatureCollection", "features": [feature(POINT), feature({"type": "Point"})]}, "feature 2"),
        ({"type": "Point", "coordinates": [math.nan, 1]}, "must be numbers"),
        ({"type": "Circle", "coordinates": [0, 1]}, "(?i)circle"),
        ({"type": "Polygon", "coordinates": SQUARE}, "feature 1"),
    ],
)
def test_bad_geojson_is_refused_with_its_cause(tmp_path, document, cause):
    with pytest.raises(ApsError, match=cause):
        shapes_of(tmp_path, document)


@given(geojson_words, geojson_words, json_values)
def test_any_json_is_read_or_refused(tmp_path_factory, kind, key, value):
    with contextlib.suppress(ApsError):
        shapes = shapes_of(tmp_path_factory.getbasetemp(), {"type": kind, "coordinates": value, key: value})
        assert all(shape.geometry.is_valid and shape.tags() for shape in shapes)
