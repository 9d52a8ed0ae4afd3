"""Lessons on a running stack: a person drives it along a way, or marks its results."""

import subprocess
from itertools import product

import msgspec
from geometry_msgs.msg import Point

from aps_msgs.action import MoveTo
from aps_msgs.msg import InstructionResult as Outcome
from aps_msgs.msg import Viewpoint
from aps_msgs.srv import Confirm, GetPlaces, UndoLesson
from aps_nav.directions.lessons import Lessons
from aps_nav.mapping.storage import read_site
from support.commands import command_line, succeeds
from support.ros import PATIENCE, running

TEXT = "Walk past the sofa, then go to the fishbowl."


def test_a_driven_lesson_is_stored_followed_narrated_and_undone(data, tmp_path):
    with running(tmp_path, data=data, site=tmp_path / "site", planner="learch", speed=8.0) as (_, probe):
        probe.phase("ready")
        probe.reset("0_0")
        assert probe.say("Go to the fishbowl.").error_code == Outcome.NO_ROUTE

        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command_line("teach", TEXT, namespace=probe.namespace), text=True, **pipes) as teach:
            assert "press Enter" in teach.stderr.readline()
            for viewpoint in ("1_0", "2_0", "3_0", "3_1", "3_2"):
                probe.finish(probe.send_goal(MoveTo, "move_to", target=Viewpoint(name=viewpoint)).get_result_async())
            assert "fishbowl" in teach.communicate("\n", PATIENCE)[0]
        [lesson] = Lessons.of(read_site(tmp_path / "site")[0]).shown
        assert (lesson.text, lesson.path[0], lesson.path[-1]) == (TEXT, (0, 0), (6, 4))

        probe.reset("0_0")
        news = []
        goal = probe.instruct(TEXT, lambda message: news.append(message.feedback))
        outcome = probe.finish(goal.get_result_async()).result.outcome
        assert outcome.error_code == Outcome.NONE and probe.where() in ("3_1", "2_2", "3_2")
        probe.until(lambda: news[-1].moves == len(outcome.route) - 1)
        assert (news[0].clause, news[0].landmark) == ("Walk past the sofa", "sofa")
        assert news[-1].clause == "go to the fishbowl"

        assert "undone" in probe.call(UndoLesson, "undo_lesson").message
        assert probe.say("Find the fishbowl.").error_code == Outcome.NO_ROUTE


def test_results_are_marked_and_corrected_checked_when_idle_and_undone(data, tmp_path):
    def lessons():
        return msgspec.json.decode(probe.call(GetPlaces, "get_places").lessons, type=Lessons)

    text = "Walk straight ahead, turn left and stop by the window."
    arguments = {"planner": "route", "speed": 8.0, "refuse_unclear": False, "repeat_window": 0}
    with running(tmp_path, data=data, site=tmp_path / "site", **arguments) as (stack, probe):
        probe.phase("ready")
        assert "no result to mark" in probe.call(Confirm, "confirm").error_msg
        probe.reset("0_0")
        assert probe.say(text).error_code == Outcome.NONE
        assert "was right" in succeeds("teach", "--right", namespace=probe.namespace).stdout

        end = "0_2" if probe.where() != "0_2" else "3_2"
        probe.reset(end)
        assert "lesson 2 is stored" in probe.call(Confirm, "confirm", verdict=Confirm.Request.HERE).message
        probe.reset("0_0")
        assert probe.say(text).error_code == Outcome.NONE and probe.where() == end
        assert "verdict must be" in probe.call(Confirm, "confirm", verdict=9).error_msg

        for (x, y), thing in product([(0.0, 0.0), (4.0, 0.0), (0.0, 4.0)], ("table", "sofa", "bed")):
            fields = {"verdict": Confirm.Request.AT_POINT, "path": [Point(x=x, y=y)], "point": Point(x=6.0, y=4.0)}
            told = f"Walk across the room, pass the {thing} and wait by the piano."
            assert not probe.call(Confirm, "confirm", instruction=told, has_yaw=True, **fields).error_msg
        probe.until(lambda: "lessons: of 10 confirmed directions" in stack.log)
        assert lessons().check.strength and lessons() == Lessons.of(read_site(tmp_path / "site")[0])

        assert "undone" in probe.call(UndoLesson, "undo_lesson").message
        assert not lessons().check.strength and len(lessons().shown) == 10
