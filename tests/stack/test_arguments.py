import json
from pathlib import Path

import pytest

from aps_nav.errors import ApsError
from aps_nav.stack.arguments import ARGUMENTS
from aps_nav.stack.nodes import plan_stack
from support.commands import refusal

MANUAL = Path(__file__).parents[2] / "docs" / "ros.md"


def test_a_value_reaches_only_its_own_nodes():
    processes = plan_stack({"robot": "Matterport", "seed": "4", "site": "~/a b"})
    given = {p.node: json.loads(json.loads(p.ros_arguments[-1].partition(":=")[2])) for p in processes}
    assert [node for node in given if given[node].get("seed") == 4] == ["matterport_bridge", "pre_explorer"]
    assert given["graph_builder"] == {"robot": "matterport", "site": f"{Path.home()}/a b"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("seed", "-1", "whole number"),
        ("seed", "1.5", "whole number"),
        ("speed", "nan", "a number"),
        ("autostart", "maybe", "true or false"),
        ("source", "radar", "one of auto"),
        ("namespace", "my robot", "letters, digits"),
        ("params_file", "nowhere.yaml", "no params_file"),
        ("sead", "1", "did you mean seed"),
    ],
)
def test_a_bad_argument_is_named(name, text, cause):
    with pytest.raises(ApsError, match=cause):
        plan_stack({"robot": "matterport", name: text})


def test_the_commands_refuse_before_starting_anything():
    assert "name:=value" in refusal("up", "robot=matterport")
    assert "empty" in refusal("say", " ")


def test_the_manual_lists_every_argument():
    assert [name for name in ARGUMENTS if f"| `{name}` |" not in MANUAL.read_text()] == []
