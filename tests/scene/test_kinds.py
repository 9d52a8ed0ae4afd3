"""A room's kind from what its viewpoints show."""

import numpy as np

from aps_nav.concepts import ROOM_KINDS
from aps_nav.scene.kinds import kind_of_room, views_from

KITCHEN = 8.0 * (np.array(ROOM_KINDS) == "kitchen")


def test_one_viewpoint_in_a_door_does_not_name_the_room_outside():
    assert kind_of_room(views_from([KITCHEN], has_walls=True), [], is_corridor=False)[0] == "kitchen"
    assert kind_of_room(views_from([KITCHEN, *[None] * 7], has_walls=True), [], is_corridor=True)[0] == "hallway"
