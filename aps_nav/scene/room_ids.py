"""A site's floor plan as the site remembers it, so that rooms keep their ids while the map grows."""

import numpy as np
import shapely

from aps_nav.mapping.site import ROOM_IDS, Site
from aps_nav.scene.floor_plan import Area, FloorPlan

_DIGITS = 3


def plan_of_grid(site: Site) -> FloorPlan:
    """The rooms in a site's grid, with the ids that they had when they were last remembered."""
    from aps_nav.scene.segmentation import segment  # it brings OpenCV, which a site with no grid need not load

    assert site.grid is not None
    return with_known_ids(segment(site.grid, np.reshape([at[:2] for at in site.positions.values()], (-1, 2))), site)


def with_known_ids(plan: FloorPlan, site: Site) -> FloorPlan:
    """A plan in which the rooms that a site remembers have their ids."""
    from aps_nav.scene.segmentation import renumbered

    if not (known := site.notes.get(ROOM_IDS)):
        return plan
    areas = tuple(
        Area(int(number), shapely.make_valid(shapely.Polygon(ring)), False)
        for number, ring in known["outlines"].items()
    )
    return renumbered(plan, FloorPlan(areas, last_id=known["last"]))


def memory_of(plan: FloorPlan) -> dict[str, object]:
    """What a site keeps of a plan under `ROOM_IDS`."""
    outlines = {str(area.id): np.round(area.outline.exterior.coords, _DIGITS).tolist() for area in plan.areas}
    return {"outlines": outlines, "last": max([plan.last_id, *(area.id for area in plan.areas)])}
