"""The house with its true map and three named places, and a person who gives it errands."""

import math

from aps_msgs.msg import InstructionResult as Outcome
from aps_nav.mapping.naming import name_place
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import write_site
from aps_nav.space.layout import lay_graph
from support.house import HOUSE, Truth, untrained_backbone

NEIGHBOURS = [sum(door.rooms) for door in HOUSE.doorways if 0 in door.rooms]
FAR = max(range(len(HOUSE.rooms)), key=lambda room: math.dist(HOUSE.clear_spot(room)[:2], HOUSE.start[:2]))
PLACES = {"dock": HOUSE.start, "mail room": HOUSE.clear_spot(NEIGHBOURS[0]), "lab": HOUSE.clear_spot(FAR)}


class ErrandRig:
    def __init__(self, stack, probe):
        self.stack, self.probe, self.truth = stack, probe, Truth(probe)

    def result_of(self, text):
        return self.probe.until(lambda: [one for one in self.probe.results if one.instruction == text])[-1]

    def ask(self, text, code=Outcome.NONE):
        self.probe.results[:] = [one for one in self.probe.results if one.instruction != text]
        self.probe.publish(text)
        result = self.result_of(text)
        assert result.error_code == code, result.error_msg
        return result

    def set_off(self, text):
        self.probe.publish(text)
        self.truth.await_driving()
        return text

    def await_hold(self):
        return self.probe.until(lambda: self.probe.states[-1].may_continue and self.probe.states[-1])

    def is_at(self, name, metres=0.15):
        self.probe.linger(0.2)
        return math.dist(self.truth.pose[:2], PLACES[name][:2]) <= metres


def settings_for_errands(folder, places=PLACES):
    """Launch arguments, with a site that needs no exploring."""
    site = Site()
    lay_graph(site, HOUSE.grid(), 0.18)
    for name, pose in places.items():
        name_place(site, name, *pose)
    write_site(site, folder / "site")
    settings = {"backbone": untrained_backbone(folder, 0), "explore_metres": 0.1, "repeat_window": 0, "patience": 8}
    return {"robot": "house", "site": folder / "site"} | settings
