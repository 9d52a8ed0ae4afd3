"""What whole texts make a robot do, in `plan` and `follow` alike."""

from functools import partial

import pytest

from aps_nav.datasets.episodes import Episode
from aps_nav.datasets.graph_robot import MatterportRobot
from aps_nav.errors import ApsError
from aps_nav.evaluation.follow import follow
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site, Tag
from aps_nav.planning.actions import Start
from aps_nav.planning.planner import Planner
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from support.buildings import grid
from support.planning import ROUTE, Credulous

DIRECTIONS = "Walk past the table"


@pytest.fixture
def site():
    graph, site = grid(12, 2), Site("made up")
    for name, position in graph.nodes(data="position"):
        site.add_viewpoint(name, position)
        site.add_observation(name, Observation())
    for edge in graph.edges:
        site.add_edge(*edge)
    spots = [("kitchen", 18), ("table", 2), ("table", 20), ("stairs", 8), ("Dock 3", 12), ("Lab A", 14), ("door", 6)]
    site.tags = [Tag(name, ((float(x), 0.0),)) for name, x in spots]
    return site


def planned(site, text, navigator=None):
    return next(plan_all(navigator or Credulous(), site, [Request(text, 0.0, 0.0, 0.0)]))


STILL = [
    "wait, stairs", "stay in this room", "look out, stairs", "stairs, wait", "watch out for the stairs",
    "careful, stairs", "stay in the kitchen", "cancel", "stairs ahead", "watch the stairs!", "mind the door",
    "beware of the stairs", "careful on the stairs", "It's rolling towards the stairs! Wait!", "stairs!", "stairs",
    "the staircase", "door", "the table?", "sofa", "kitchen!", "Dock 3?", "Dock 3\uff01", "the glass door",
    "stairs on your left", "stairs, stairs", "look, stairs", "look at the stairs!", "see the stairs?",
    "down the stairs?", "right there, the stairs", "water on the stairs", "no, stairs!",
    "go to the kitchen. don't move",
    "go to the kitchen, scratch that", "go forward", "go left", "go forward 2 m at 0.1 m/s", "walk 2 or 3 yards",
    "go two steps diagonally", "hello there", "thanks, that was great", "The kitchen is nice.", "You are right",
    "Right, I was in the kitchen.", "My dog likes to go upstairs", "Lorem ipsum dolor sit amet", "Ve a la cocina",
    "make me a sandwich", "tell me a joke about the kitchen", "1234", "We had dinner and left", "Sorry, my back hurts",
    "you left the door open", "go back to sleep", "go anywhere but the kitchen", "follow your dreams", "take a break",
    "go away", "find the right answer", "leave me alone", "use the right tool", "can you not go to the kitchen",
    "Two more metres and you're in the fountain. Brake!",
]  # fmt: skip
REFUSED = {
    "says to halt": [
        "Stop! Stairs!", "don't move. kitchen", "Stairs! Stop!", "stop, don't go to the kitchen", "wait",
        "turn left but don't move", "It's rolling towards the stairs! Stop!", "Go to the kitchen! Stop!",
        "go to the kitchen. never mind",
    ],
    "no chores": ["open the window", "open the door", "leave the door open", "Could you clean the kitchen?"],
    "on the map, not": ["go 2 m to the kitchen", "walk 20 metres to the door"],
    "in that direction": ["go back 2 m towards the door", "go 2 m left towards the door"],
    "only along the graph": ["go 1 m towards the door"],
    "4.0 m long, not": ["walk one metre down the hall", "go 1 m along the wall"],
    "where not to go": ["no, don't go to the kitchen", "Whatever you do, don't go to the kitchen"],
    "no clock": [
        "in ten minutes go to the kitchen", "go to the kitchen at 5 pm", "go to the kitchen at three o'clock",
        "tomorrow, go to the kitchen", "go to the kitchen when I say so",
    ],
    "no place has that name": [
        "go to Dock 4 and stop by the door", "pass the door and wait at dock four", "pass Lab B",
        "go to the spaceship on the left", "walk past the spaceship and stop at the volcano",
    ],
}  # fmt: skip


@pytest.mark.parametrize("text", STILL)
def test_a_warning_a_remark_or_a_vague_move_drives_nowhere(site, text):
    assert planned(site, text).status == "refused"


@pytest.mark.parametrize(("text", "cause"), [(text, cause) for cause in REFUSED for text in REFUSED[cause]])
def test_a_refusal_gives_its_cause(site, text, cause):
    assert cause in planned(site, text).reason


@pytest.mark.parametrize(
    "text",
    [
        "No, walk past the table",
        "Take the door at your 2 o'clock and go on 2 m",
        "walk three metres down the hall",
        "go 1 m past the table",
        "go up two steps and wait by the door",
        "Walk 1 m down the hall with the big glass table on your left and the sofa on your right",
    ],
)
def test_directions_go_to_the_navigator(site, text):
    answer = planned(site, text, navigator := Credulous())
    assert (answer.reason, navigator.heard) == ("", [text]) and 0.25 < answer.confidence <= 0.5


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("Dock 3", 12),
        ("kitchen", 18),
        ("Stop at the door", 6),
        ("Wait by the door.", 6),
        ("go to the kitchen, no, the stairs", 8),
        ("go to the stairs!", 8),
        ("go 6 m to the door", 6),
        ("walk five metres towards the kitchen", 4),
        ("go 20 m towards the door", 6),
        ("go forward 4 m towards the door and come back", 0),
    ],
)
def test_a_command_goes_as_far_as_it_says_and_no_further(site, text, metres):
    answer = planned(site, text)
    assert (answer.reason, answer.path[-1]) == ("", (metres, 0))


def test_a_thing_is_told_from_its_like_by_its_room(site):
    assert [planned(site, f"go to the {thing}").path[-1] for thing in ("table", "kitchen table")] == [(2, 0), (20, 0)]


@pytest.mark.parametrize("ending", [" and come back", ", then return.", " and back", ". Come back here, please!"])
def test_directions_may_end_by_coming_back(site, ending):
    navigator, text = Credulous(), DIRECTIONS + ending
    answer = planned(site, text, navigator)
    assert (answer.status, [x for x, _ in answer.path]) == ("ok", [0, 2, 4, 2, 0]) and "Come back" in answer.wording

    def spawn(viewpoint, yaw):
        return MatterportRobot(site, lambda *_: Observation(), viewpoint, yaw)

    [result] = follow(Planner(navigator), [Episode("1", "flat", ("0_0",), 0.0, text)], spawn, site)
    assert [name for name, *_ in result.trajectory] == [*ROUTE, "1_0", "0_0"] and set(navigator.heard) == {DIRECTIONS}


def test_a_route_of_too_many_moves_is_refused_before_the_first(site):
    start = Start(site, lambda pose, metres: metres, "0_0", [(0.0, 0.0)], [0.0])
    assert "takes 2 moves" in str(Planner(Credulous(), max_moves=1).plan(DIRECTIONS, start).refusal)
    assert not Planner(Credulous(), max_moves=2).plan(DIRECTIONS + " and come back", start).refusal
    assert not Planner(Credulous(), refuse=False, max_moves=1).plan(DIRECTIONS, start).refusal


@pytest.mark.parametrize(("method", "has_path"), [("preview", False), ("describe", True)])
def test_a_failure_spoils_only_its_own_request(site, monkeypatch, method, has_path):
    def fail(*_):
        raise ApsError("it broke")

    monkeypatch.setattr(Credulous, method, fail)
    broken, turn = plan_all(Credulous(), site, [Request(text, 0, 0, 0) for text in (DIRECTIONS, "turn left")])
    assert (broken.reason, bool(broken.path), turn.status) == ("it broke", has_path, "ok")


@pytest.mark.parametrize(("refuse", "route"), [(True, ROUTE[:1]), (False, ROUTE)])
def test_a_refused_episode_stays_at_its_start(site, refuse, route):
    episode, spawn = Episode("1", "flat", ("0_0",), 0.0, "The kitchen is nice."), partial(MatterportRobot, site, None)
    [result] = follow(Planner(Credulous(), refuse=refuse), [episode], spawn, site)
    assert [name for name, *_ in result.trajectory] == route
