"""Each instruction gets just one result, and one line of the log, whatever happens."""

import json
from pathlib import Path

import pytest

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult as Outcome
from aps_nav.ros.navigator import logbook
from aps_nav.ros.navigator.logbook import Logbook
from support.commands import succeeds
from support.ros import running

FAR = "Go forward six metres and turn around. " * 8
NASTY = '<img src=x onerror="alert(1)"> $(touch pwned); `id` %s {0} [/bold]'


@pytest.fixture(scope="module")
def stack(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("logbook")
    with running(folder, data=data, speed=3.0, site=folder / "site", use_respawn=True, repeat_window=0) as (
        stack,
        probe,
    ):
        probe.phase("ready")
        yield stack, probe, folder / "site" / logbook.FILE_NAME


@pytest.fixture
def probe(stack):
    _, probe, log = stack
    probe.trigger("start")
    probe.phase("ready")
    probe.reset("0_0")
    probe.results.clear()
    log.write_bytes(b"")
    return probe


def logged(stack):
    return [json.loads(line) for line in stack[2].read_text().splitlines()]


def test_the_log_has_each_instruction_with_its_route_and_result(stack, probe):
    followed, refused = probe.say("Go forward two metres."), probe.say(f"{NASTY}\n\u2028é")
    first, second = logged(stack)
    assert (first["result"], first["route"], first["metres"]) == ("NONE", ["0_0", "1_0"], followed.distance)
    assert first["path"] == [[0, 0], [2, 0]]
    assert (second["instruction"], second["result"]) == (f"{NASTY}\n\u2028é", "INVALID")
    assert second["reason"] == refused.error_msg


def test_a_name_with_markup_and_shell_characters_stays_text(stack, probe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "<b>Lab</b> $(touch pwned); `id` [/red] %s"
    succeeds("place", "add", name, "--at", 2, 2, namespace=probe.namespace)
    assert name in succeeds("place", "list", namespace=probe.namespace).stdout
    assert "$(touch pwned); `id` [/red] %s" in probe.say(f"Go to {name}").understood[0]
    task = json.dumps({"steps": [{"do": "go", "goal": {"phrase": name}}]})
    goal = probe.send_goal(FollowInstruction, "follow_instruction", task=task)
    assert not probe.finish(goal.get_result_async()).result.outcome.error_code and probe.where() == "1_1"
    assert not list(tmp_path.iterdir()) and not (Path(stack[0].nodes()["navigator"].cwd()) / "pwned").exists()


def test_of_a_hundred_in_a_second_one_is_followed_and_a_mistyped_stop_gets_through(stack, probe):
    probe.publish(FAR)
    probe.phase("navigating")
    texts = [f"Turn left {degrees} degrees." for degrees in range(10, 109)]
    for text in [*texts, "hatl"]:
        probe.publish(text)
    probe.until(lambda: len(probe.results) > len(texts) + 1)
    codes = {result.instruction: result.error_code for result in probe.results}
    assert len(probe.results) == len(codes) == len(logged(stack)) == 101 and probe.phase("halted")
    assert codes[FAR] == Outcome.HALTED and {codes[text] for text in texts} == {Outcome.BUSY}


def test_an_instruction_in_which_the_navigator_dies_gets_its_result_from_the_next(stack, probe):
    probe.publish(FAR)
    probe.phase("navigating")
    stack[0].nodes()["navigator"].kill()
    [result] = probe.until(lambda: probe.results)
    assert result.error_code == Outcome.FAULT and result.instruction == FAR
    assert [line["result"] for line in logged(stack)] == ["FAULT"]


def test_a_long_log_is_set_aside_and_one_that_cannot_be_written_is_named_once(tmp_path, monkeypatch):
    monkeypatch.setattr(logbook, "MAX_BYTES", 1000)
    warnings = []
    books = [Logbook(path, warnings.append) for path in (tmp_path / "log", Path("/dev/full"))]
    for _ in range(30):
        for book in books:
            book.add(Outcome(instruction="go"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log", "log.1"]
    assert all(path.stat().st_size < 1300 for path in tmp_path.iterdir())
    [warning] = warnings
    assert "No space left" in warning
