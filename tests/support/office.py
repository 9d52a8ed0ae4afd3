"""A made-up office: a corridor along +x, 60 m long, and a side corridor across it every 12 m."""

from functools import partial
from itertools import pairwise

from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.directions.reader import load_reader
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.clausal import ClauseNavigator
from aps_nav.planning.navigator import Journey, Situation, travel
from aps_nav.training.reading import tags_in_sight

CROSSINGS = (12, 24, 36, 48)


def name(x, y):
    return f"{x},{y}"


def office(**things):
    """Each keyword is a tag's name, with its points."""
    site = Site()
    lines = [[(x, 0) for x in range(0, 61, 2)], *([(x, y) for y in range(-12, 13, 2)] for x in CROSSINGS)]
    join(site, *lines)
    site.tags = [Tag(word, (point,)) for word, points in things.items() for point in points]
    return site


def join(site, *lines):
    for line in lines:
        for x, y in line:
            site.add_viewpoint(name(x, y), (float(x), float(y), 0.0))
        for first, second in pairwise(line):
            site.add_edge(name(*first), name(*second))


def navigator():
    return ClauseNavigator(load_reader(), lambda situation, route: "")


def planned(site, text, start=(0, 0), yaws=(0.0,)):
    """The points of the clause planner's route."""
    preview = navigator().preview(text, [Situation(site, name(*start), yaw) for yaw in yaws])
    return [site.positions[viewpoint][:2] for viewpoint in preview.route]


def robot_in(site, start=(0, 0), yaw=0.0):
    return MatterportRobot(site, partial(_eye, site), name(*start), yaw)


def wandered(site, text, start=(0, 0)):
    """The points that a robot drives through when it begins with no map."""
    journey = Journey(text, robot_in(site, start), Site())
    list(travel(navigator(), [journey], 300))
    assert journey.arrived
    return [site.positions[viewpoint][:2] for viewpoint in journey.route]


def _eye(site, viewpoint, yaw):
    return tags_in_sight(site, viewpoint)
