"""A ready stack, through its topic, its action and the command line."""

import signal
import subprocess
from itertools import pairwise

import pytest
from action_msgs.msg import GoalStatus
from sensor_msgs.msg import Image

from aps_msgs.action import FollowInstruction, MoveTo
from aps_msgs.msg import InstructionResult as Outcome
from aps_msgs.msg import State, Viewpoint
from aps_msgs.srv import ForgetPlace, NamePlace, PreviewInstruction, Recall, ResetRobot
from aps_nav.ros.gate import halts
from support.buildings import grid
from support.commands import command_line, refusal, succeeds
from support.ros import running

FAR = "Walk straight down the long hallway, turn left at the end, and wait by the door."


@pytest.fixture(scope="module")
def stack(data, tmp_path_factory):
    # Half a second an edge leaves time to interrupt a route.
    with running(tmp_path_factory.mktemp("stack"), data=data, speed=4.0, repeat_window=0) as (stack, probe):
        probe.phase("ready")
        yield stack, probe


@pytest.fixture
def probe(stack):
    probe = stack[1]
    probe.trigger("start")
    probe.phase("ready")
    probe.reset("0_0")
    probe.linger(0.1)
    probe.results.clear()
    return probe


def assert_stands_still(probe):
    here = probe.where()
    probe.linger(1.2)
    assert probe.where() == here


def test_the_graph_is_the_whole_building(probe):
    graph = probe.until(lambda: probe.graphs and all(probe.graphs[-1].observed) and probe.graphs[-1])
    names = [viewpoint.name for viewpoint in graph.viewpoints]
    edges = {frozenset((names[a], names[b])) for a, b in zip(graph.edge_starts, graph.edge_ends, strict=True)}
    assert edges == set(map(frozenset, grid(4, 3).edges))
    assert (graph.building, graph.header.frame_id) == ("flat", "site")


def test_an_instruction_on_the_topic_drives_the_robot_along_edges(probe):
    states = len(probe.states)
    result = probe.say(FAR)
    route = [viewpoint.name for viewpoint in result.route]
    assert (result.error_code, result.instruction, route[0], route[-1]) == (Outcome.NONE, FAR, "0_0", probe.where())
    assert len(route) > 2 and all(grid(4, 3).has_edge(*edge) for edge in pairwise(route))
    assert result.distance == pytest.approx(2 * (len(route) - 1))
    assert "navigating" in [state.phase for state in probe.states[states:]]


def test_the_action_gives_feedback_at_each_viewpoint(probe):
    news = []
    done = probe.finish(probe.instruct(FAR, lambda message: news.append(message.feedback)).get_result_async())
    route = done.result.outcome.route
    assert done.status == GoalStatus.STATUS_SUCCEEDED
    probe.until(lambda: news and news[-1].moves == len(route) - 1)
    assert len(news) > 1 and all(feedback.viewpoint == route[feedback.moves] for feedback in news)


def test_cancelling_ends_the_instruction_but_does_not_halt(probe):
    goal = probe.instruct(FAR)
    probe.phase("navigating")
    goal.cancel_goal_async()
    done = probe.finish(goal.get_result_async())
    assert (done.status, done.result.outcome.error_code) == (GoalStatus.STATUS_CANCELED, Outcome.CANCELED)
    assert_stands_still(probe)
    probe.phase("ready")


def test_a_second_instruction_is_refused_and_not_queued(probe):
    probe.publish(FAR)
    probe.phase("navigating")
    assert probe.say("Turn around and go back.").error_code == Outcome.BUSY
    assert probe.until(lambda: probe.results[1:])[0].error_code == Outcome.NONE
    assert_stands_still(probe)


@pytest.mark.parametrize("how", ["topic", "action", "service"])
def test_stop_latches_and_the_old_instruction_never_resumes(probe, how):
    goal = probe.instruct(FAR)
    probe.phase("navigating")
    {"topic": probe.publish, "action": probe.instruct, "service": lambda _: probe.trigger("stop")}[how](" STOP! ")
    assert probe.finish(goal.get_result_async()).result.outcome.error_code == Outcome.HALTED
    probe.phase("halted")
    assert_stands_still(probe)
    assert probe.say("Turn left.").error_code == Outcome.HALTED
    move = probe.send_goal(MoveTo, "move_to", target=Viewpoint(name="0_1"))
    assert probe.finish(move.get_result_async()).result.error_code == MoveTo.Result.HALTED
    probe.trigger("start")
    probe.phase("ready")
    assert_stands_still(probe)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" ?! \n", "empty"),
        ("go " * 10_000, "limit is 2000"),
        ("zzqx 走廊", "no instruction"),
        ("I left my keys at home", "no instruction"),
    ],
    ids=["empty", "blank", "long", "senseless", "chat"],
)
def test_a_bad_text_is_refused_with_its_cause(probe, text, cause):
    result = probe.say(text)
    assert (result.error_code, result.route) == (Outcome.INVALID, [])
    assert cause in result.error_msg
    assert probe.where() == "0_0"


def test_a_program_s_task_is_followed_and_a_bad_one_is_refused(probe):
    def outcome_of(**goal):
        return probe.finish(
            probe.send_goal(FollowInstruction, "follow_instruction", **goal).get_result_async()
        ).result.outcome

    done = outcome_of(task='{"steps": [{"do": "move", "metres": 2}, {"do": "wait", "seconds": 0.2}]}')
    assert (done.error_code, done.understood, probe.where()) == (0, ["Go forward 2 m.", "Wait 0.2 s."], "1_0")
    for goal in ({"task": '{"steps": [{"do": "fly"}]}'}, {"task": "{}"}, {"task": "{}", "instruction": "turn left"}):
        assert outcome_of(**goal).error_code == Outcome.INVALID


def test_a_stop_ends_a_wait(probe):
    goal = probe.instruct("Go forward two metres, wait five minutes, then come back.")
    probe.until(lambda: probe.where() == "1_0")
    probe.publish("stop")
    assert probe.finish(goal.get_result_async()).result.outcome.error_code == Outcome.HALTED
    assert_stands_still(probe)


def test_two_places_that_are_equally_near_are_a_question(probe):
    for name, x, y in (("Bay 1", 4.0, 0.0), ("Bay 2", 0.0, 4.0)):
        assert not probe.call(NamePlace, "name_place", name=name, elsewhere=True, x=x, y=y).error_msg
    question = probe.say("go to the bay")
    assert (question.error_code, {one.name for one in question.choices}) == (Outcome.AMBIGUOUS, {"Bay 1", "Bay 2"})
    assert not probe.say("the second one").error_code
    assert probe.where() == {"Bay 1": "2_0", "Bay 2": "0_2"}[question.choices[1].name]
    for name in ("Bay 1", "Bay 2"):
        probe.call(ForgetPlace, "forget_place", name=name)


def test_a_name_works_at_once_and_commands_keep_to_the_graph(probe):
    assert not probe.call(NamePlace, "name_place", name="Dock 3", elsewhere=True, x=2.0, y=2.0).error_msg
    assert probe.say("go to dock 4").error_code == Outcome.NO_ROUTE and probe.where() == "0_0"
    assert probe.say("go to dock three").confidence > 0.9 and probe.where() == "1_1"
    assert not probe.say("come back").error_code and probe.where() == "0_0"
    probe.reset("0_0")
    assert not probe.say("turn left and go forward two metres").error_code and probe.where() == "0_1"
    assert not probe.call(ForgetPlace, "forget_place", name="dock 3").error_msg
    assert probe.say("go to dock three").error_code == Outcome.NO_ROUTE


def test_a_preview_moves_nothing_and_is_the_route_then_driven(probe):
    probe.trigger("stop")
    probe.phase("halted")
    preview = probe.call(PreviewInstruction, "preview_instruction", instruction=FAR)
    refused = probe.call(PreviewInstruction, "preview_instruction", instruction="Don't go to the kitchen.")
    assert not preview.error_code and preview.wording and probe.where() == "0_0" and not probe.results
    assert refused.error_code == Outcome.INVALID and "where not to go" in refused.error_msg and not refused.route
    probe.trigger("start")
    probe.phase("ready")
    probe.publish(FAR)
    probe.phase("navigating")
    assert probe.call(PreviewInstruction, "preview_instruction", instruction=FAR).error_code == Outcome.BUSY
    [result] = probe.until(lambda: probe.results)
    assert (result.route, result.confidence) == (preview.route, preview.confidence)


def test_a_pause_halts_only_a_moving_robot_and_directions_come_back(probe):
    assert probe.say("wait").error_code == Outcome.INVALID
    preview = probe.call(PreviewInstruction, "preview_instruction", instruction=f"{FAR} Then come back.")
    result = probe.say(f"{FAR} Then come back.")
    assert (result.error_code, result.route, probe.where()) == (Outcome.NONE, preview.route, "0_0")
    assert result.distance > 0
    goal = probe.instruct(FAR)
    probe.phase("navigating")
    probe.publish("wait, stairs")
    assert probe.finish(goal.get_result_async()).result.outcome.error_code == Outcome.HALTED
    probe.phase("halted")


@pytest.mark.parametrize("text", ["Stairs!", " ?! ", "Arrête", "go " * 1000], ids=["cry", "blank", "French", "long"])
def test_a_text_that_is_no_order_halts_only_a_moving_robot(probe, text):
    assert probe.say(text).error_code == Outcome.INVALID
    goal = probe.instruct(FAR)
    probe.phase("navigating")
    probe.publish(text)
    assert probe.finish(goal.get_result_async()).result.outcome.error_code == Outcome.HALTED
    probe.phase("halted")


def test_a_copy_of_the_text_that_is_being_followed_is_no_alarm():
    text = "door on the left, down the hall"
    assert halts(text, State(phase="navigating", detail="Go to the kitchen."))
    assert not halts(text, State(phase="navigating", detail=text))
    assert halts(text, State(phase="exploring", detail=text)) and not halts(text, State(phase="ready"))


def test_previews_do_not_queue(probe):
    client = probe.node.create_client(PreviewInstruction, "preview_instruction")
    probe.until(client.service_is_ready)
    futures = [client.call_async(PreviewInstruction.Request(instruction=FAR * 20)) for _ in range(8)]
    codes = [probe.finish(future).error_code for future in futures]
    assert Outcome.BUSY in codes[1:] and codes[0] != Outcome.BUSY


def test_the_bridge_refuses_to_jump(probe):
    move = probe.send_goal(MoveTo, "move_to", target=Viewpoint(name="3_2"))
    assert "not next to" in probe.finish(move.get_result_async()).result.error_msg
    assert "no viewpoint" in probe.call(ResetRobot, "sim/reset", viewpoint="attic").error_msg
    assert not probe.call(Recall, "recall", viewpoint="attic").found
    assert probe.where() == "0_0"


def test_captions_need_no_images_and_no_backbone(stack, probe):
    frames = probe.record(Image, "sim/camera/image_raw", 1)
    probe.linger(0.5)
    assert not frames
    assert "room" in probe.call(Recall, "recall", viewpoint="1_1").observation.words
    assert not any("torch" in area.path for area in stack[0].nodes()["feature_extractor"].memory_maps())


def test_say_start_and_stop_commands(probe):
    run = succeeds("say", FAR, namespace=probe.namespace)
    assert run.stdout.startswith(f"arrived at {probe.where()} ")
    assert "halted" in succeeds("stop", namespace=probe.namespace).stdout
    assert "aps-nav start" in refusal("say", FAR, namespace=probe.namespace)
    succeeds("start", namespace=probe.namespace)
    probe.phase("ready")


def test_ctrl_c_of_say_cancels_the_instruction(probe):
    with subprocess.Popen(command_line("say", FAR, namespace=probe.namespace), stderr=subprocess.PIPE) as say:
        probe.phase("navigating")
        say.send_signal(signal.SIGINT)
        assert probe.until(lambda: probe.results)[0].error_code == Outcome.CANCELED
        assert b"Traceback" not in say.communicate()[1]
    assert say.returncode == 130
