import numpy as np
import pytest

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.scene.segmentation import segment


@pytest.mark.parametrize("kind", [OCCUPIED, UNKNOWN])
def test_a_map_with_no_free_cell_has_no_room(kind):
    plan = segment(Grid(np.full((50, 50), kind, np.int8), 0.05, (0, 0)))
    assert not plan.areas
    assert plan.area_at(np.ones((3, 2))).tolist() == [0, 0, 0]


def test_an_open_hall_is_one_room():
    plan = segment(Grid(np.full((200, 300), FREE, np.int8), 0.05, (1, 2)))
    assert [area.outline.bounds for area in plan.areas] == [pytest.approx((1, 2, 16, 12))]
    assert plan.area_at(np.array([[5, 5], [0.8, 5], [-3, 5]])).tolist() == [1, 1, 0]
