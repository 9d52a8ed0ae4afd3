import json
import os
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
    assert given["graph_builder"] == {"robot": "matterport", "computer": "all", "site": f"{Path.home()}/a b"}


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


def test_a_console_starts_unless_it_is_declined_or_the_stack_is_a_benchmark():
    stacks = ({}, ""), ({"console": "false"}, ""), ({}, "referee"), ({"robot": "matterport"}, "replayer")
    last = [plan_stack(*stack)[-1].node for stack in stacks]
    assert last == ["console", "navigator", "referee", "replayer"]
    assert [process.node for stack in stacks for process in plan_stack(*stack)].count("console") == 1


def test_the_manual_lists_every_argument():
    assert [name for name in ARGUMENTS if f"| `{name}` |" not in MANUAL.read_text()] == []


def test_two_computers_share_out_the_nodes_and_look_for_each_other(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.9")
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    robot, server = (
        plan_stack({"robot": "real", "computer": side, "peer": "localhost"}) for side in ("robot", "server")
    )
    assert [process.node for process in robot] == ["driver", "photographer", "graph_builder", "navigator", "console"]
    assert [process.node for process in server] == ["feature_extractor", "pre_explorer", "beacon"]
    assert {process.environment["ROS_STATIC_PEERS"] for process in robot + server} == {"127.0.0.9;127.0.0.1"}
    assert not any("ROS_STATIC_PEERS" in process.environment for process in plan_stack({}))


def test_the_nodes_that_hear_a_stop_get_a_dds_profile_unless_the_user_has_one(monkeypatch, tmp_path):
    def profiles():
        return {each.node: file for each in plan_stack({}) if (file := each.environment.get(variable))}

    variable = "FASTRTPS_DEFAULT_PROFILES_FILE"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(variable, "own.xml")
    assert not profiles()
    monkeypatch.delenv(variable)
    assert set(profiles()) == {"driver", "navigator"} and all(map(os.path.isfile, profiles().values()))
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert not profiles()


@pytest.mark.parametrize(
    ("given", "message"),
    [({"peer": "127.0.0.1"}, "add computer:=robot"), ({"computer": "robot", "peer": "a..b"}, "no known name")],
)
def test_a_peer_that_cannot_be_meant_is_refused(monkeypatch, given, message):
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    with pytest.raises(ApsError, match=message):
        plan_stack(given)


@pytest.mark.parametrize(("namespace", "logger"), [("", "driver"), ("lab/one", "lab.one.driver")])
def test_the_log_level_is_set_for_the_logger_that_a_node_has_in_its_namespace(namespace, logger):
    driver = plan_stack({"robot": "real", "namespace": namespace, "log_level": "error"})[0]
    assert f"{logger}:=error" in driver.ros_arguments
