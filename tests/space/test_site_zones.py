import json

import pytest
import shapely

from aps_nav.space.zones import Zones, zones_of_site
from support.buildings import write


def test_a_site_remembers_zones_that_are_left_out_later(tmp_path):
    outer, stairs, notes = shapely.box(0, 0, 9, 9), shapely.box(1 / 3, 1, 2, 2), {}
    files = [write(tmp_path / f"{n}.json", shapely.geometry.mapping(area)) for n, area in enumerate((outer, stairs))]
    zones_of_site(notes, *files, 0)
    notes = json.loads(json.dumps(notes))
    again = zones_of_site(notes, None, None, 0)
    assert again.boundary.equals(outer) and again.keep_out.equals(stairs)
    nothing = write(tmp_path / "none.json", {"type": "FeatureCollection", "features": []})
    assert zones_of_site(notes, None, nothing, 0).keep_out is None


def test_leeway_is_the_room_left_to_the_nearest_fence():
    route = [(3.0, 4.0), (4.0, 4.0)]
    assert Zones(shapely.box(0, 0, 9, 9)).leeway(route, 0.2) == pytest.approx(2.8)
    assert Zones(keep_out=shapely.box(3, 5, 4, 6)).leeway(route, 0.2) == pytest.approx(0.8)
    assert Zones(radius=2, centre=(3, 4)).leeway(route, 0.2) == pytest.approx(0.8)
