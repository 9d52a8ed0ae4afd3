"""What the stack says of its exploring."""

from aps_msgs.msg import State
from aps_nav.mapping.storage import read_site
from aps_nav.ros.node import LATCHED
from support.ros import running


def last_word(probe):
    reports = probe.record(State, "preparation", LATCHED)
    probe.phase("ready")
    return probe.until(lambda: reports and reports[-1].phase == "ready" and reports[-1].detail)


def test_a_budget_is_named_again_after_a_restart(data, tmp_path):
    details = []
    for budget in (5, 0):
        with running(tmp_path, data=data, site=tmp_path / "site", explore_metres=budget) as (_, probe):
            details.append(last_word(probe))
    site, _ = read_site(tmp_path / "site")
    seen, unseen = len(site.observations), len(site.frontier)
    said = f"{seen} viewpoints are mapped; {unseen} more were not seen, since explore_metres ran out"
    assert details == [said, said]
