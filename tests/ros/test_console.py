"""The console: its node, and its page in real Chromium on a real stack."""

import math
import signal
import socket
from contextlib import contextmanager

import numpy as np
import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger

from aps_msgs.msg import Pin, State
from aps_msgs.srv import GetMap, GetPlaces, GetView
from aps_nav.geometry import VIEW_YAWS, VIEWS
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.ros.console.parts import view_part
from aps_nav.ros.messages import panorama_message
from aps_nav.ros.node import LATCHED_READER
from aps_nav.scene.pins import pins_of
from support.browser import LAPTOP, PHONE, chromium
from support.console import port_in, post
from support.house import AS_REAL, Truth, node, untrained_backbone
from support.ros import Probe, new_namespace, running

MARKUP = "<img src=x onerror=\"hit=1\"> $(id) `id`; &lt; 'x'"
DIRECTIONS = "Walk straight down the hall, then turn left and wait by the sofa."


@contextmanager
def lone_console(namespace, probe, capfd, port=0):
    """Yields its port and its log."""
    log = []
    with node("console", namespace, console_port=port):
        yield probe.until(lambda: log.append(capfd.readouterr().err) or port_in("".join(log))), "".join(log)


def test_it_takes_another_port_asks_only_while_watched_and_never_hides_a_failed_stop(capfd):
    namespace, asked = new_namespace(), []
    with socket.create_server(("127.0.0.1", 0)) as taken, Probe(namespace) as probe:
        probe.node.create_service(GetMap, "get_map", lambda request, response: asked.append(request) or response)
        texts, wanted = probe.record(String, "instruction", 10), taken.getsockname()[1]
        with lone_console(namespace, probe, capfd, wanted) as (port, log):
            assert port != wanted and f"port {wanted} is not free" in log
            probe.until(lambda: "console" in probe.node.get_node_names())
            probe.linger(1.5)
            assert not asked
            probe.until(lambda: post(port, "news") and asked)

            status, answer = post(port, "stop")
            assert status == 409 and "no node offers" in answer["error"]
            assert probe.until(lambda: post(port, "stop") and texts)[0].data == "stop"


def test_its_start_voids_no_permit_and_no_earlier_start_undoes_a_stop(capfd):
    namespace = new_namespace()
    with node("driver", namespace, **AS_REAL), Probe(namespace) as probe:
        permits = probe.record(State, "motion_permit", LATCHED_READER)
        probe.trigger("start")
        with lone_console(namespace, probe, capfd) as (port, _):
            token = post(port, "news")[1]["parts"]["token"]
            probe.until(lambda: "console" in probe.node.get_node_names())
            probe.linger(1.0)
            assert permits[-1].phase == "ready"
            probe.until(lambda: post(port, "stop")[0] == 200)
            assert "Stop was pressed" in post(port, "start", token=token)[1]["error"]
            probe.until(lambda: permits[-1].phase == "halted")
            assert post(port, "start", token=post(port, "news")[1]["parts"]["token"])[0] == 200


def test_a_landmark_to_the_left_is_pinned_on_the_left_of_the_panorama():
    evidence, view = np.zeros((VIEWS, 3), np.float32), 27
    evidence[view] = 0.9, 0.9, 0.1
    panorama = Panorama(b"jpeg", VIEW_YAWS[view] - math.pi / 2, np.ones(VIEWS, bool))
    pins = [Pin(**pin._asdict()) for pin in pins_of(Observation(("lamp", "lamps", "bed"), evidence))]
    [sighting] = view_part(GetView.Response(panorama=panorama_message(panorama), pins=pins))["sightings"]
    assert sighting["word"] == "lamp" and sighting["at"] == pytest.approx([1 / 4, 1 / 3])


def open_console(browser, stack):
    browser.driver.get(f"http://127.0.0.1:{browser.until(lambda: port_in(stack.log))}/")


def is_drawn(browser, canvas, colour):
    return browser.js(
        "const canvas = document.getElementById(arguments[0]);"
        "const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(arguments[1]).slice(1), 16);"
        "const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);"
        "return data.some((red, at) => at % 4 === 0 && (red << 16 | data[at + 1] << 8 | data[at + 2]) === wanted)",
        canvas,
        f"--{colour}",
    )


def is_stop_in_reach(browser):
    return browser.js(
        "scrollTo(0, 1e5); const stop = document.getElementById('stop'), box = stop.getBoundingClientRect();"
        "return document.elementFromPoint(box.right - 9, box.top + 9) === stop"
        " && document.documentElement.scrollWidth <= innerWidth"
    )


def test_a_button_waits_until_its_service_is_found(tmp_path, capfd):
    namespace, heard = new_namespace(), []

    def answer(_, response):
        heard.append(response)
        return Trigger.Response(success=True)

    with chromium(tmp_path) as browser, Probe(namespace) as probe, lone_console(namespace, probe, capfd) as (port, _):
        browser.driver.get(f"http://127.0.0.1:{port}/")
        browser.until(browser["#start"].is_displayed)
        assert not any(browser[button].is_enabled() for button in ("#start", "#finish", "#preview"))
        assert browser["#stop"].is_enabled()
        probe.node.create_service(Trigger, "start", answer)
        browser.press("#start")
        probe.until(lambda: heard)
        assert not browser["#finish"].is_enabled()


def test_a_person_drives_the_stack_from_the_page(data, tmp_path):
    settings = {"data": data, "console": "true", "console_port": 0, "autostart": "false", "refuse_unclear": "false"}
    with chromium(tmp_path / "profile") as browser, running(tmp_path, **settings) as (stack, probe):
        open_console(browser, stack)
        browser.reads("#detail", "press Start")
        assert not browser["#run"].is_enabled()
        browser.press("#start")
        browser.reads("#phase", "ready")
        browser.reads("#observed-count", "12")
        browser.until(lambda: browser.texts("#sightings li"))
        probe.reset("0_0")
        browser.until(lambda: browser.scene("pose") == {"x": 0, "y": 0, "yaw": 0})
        browser.reads("#view-title", "0_0")

        browser.type("#text", DIRECTIONS + "\n")
        browser.reads("#figures", "Confidence")
        assert len(browser.texts("#clauses li")) == 3 and probe.where() == "0_0"
        browser.until(lambda: is_drawn(browser, "site", "route") and is_drawn(browser, "map", "robot"))
        end = browser.scene("route.path.at(-1)")
        browser.press("#run")
        browser.reads("#results", "done after")
        browser.until(lambda: browser.scene("pose")["x"] == end[0] and browser.scene("pose")["y"] == end[1])
        assert probe.where() != "0_0" and browser.scene("route") is None

        browser.type("#name", MARKUP + "\n")
        browser.until(lambda: browser.texts("#places span") == [MARKUP])
        assert [place.name for place in probe.call(GetPlaces, "get_places").places] == [MARKUP]
        browser.type("#text", f"Walk ahead past {MARKUP} and turn left.\n")
        browser.until(lambda: browser["#route"].is_displayed())
        browser.press("#run")
        browser.reads("#results", MARKUP)
        assert browser.js("return [window.hit, document.images.length]") == [None, 2]
        browser.press("#places button")
        browser.press("#places button")
        browser.until(lambda: not browser.texts("#places li"))

        for size in (PHONE, LAPTOP):
            browser.resize(size)
            assert is_stop_in_reach(browser)

        browser.reads("#phase", "ready")
        browser.type("#text", "hatl\n")
        browser.reads("#phase", "halted")
        browser.press("#start")
        browser.type("#text", DIRECTIONS)

        navigator, permits = stack.nodes()["navigator"], probe.record(State, "motion_permit", LATCHED_READER)
        browser.reads("#phase", "ready")
        navigator.send_signal(signal.SIGSTOP)
        try:
            for _ in range(8):  # more than a browser has connections
                browser.press("#preview")
            browser.reads("#text-note", "yet to answer")
            browser.press("#stop")
            probe.until(lambda: permits and permits[-1].phase == "halted")
        finally:
            navigator.send_signal(signal.SIGCONT)
        browser.reads("#phase", "halted")
        assert not browser.errors()

        assert stack.end() == 0
        browser.reads("#gone", "The stack is gone")
        browser.press("#stop")
        browser.reads("#alarm", "NOT confirmed")
        assert not browser["#start"].is_displayed()


@pytest.mark.thorough
def test_in_the_house_the_map_grows_and_escape_stops_the_base(tmp_path):
    settings = {"robot": "house", "backbone": untrained_backbone(tmp_path, 0), "console": "true"}
    with chromium(tmp_path / "profile") as browser, running(tmp_path, **settings, use_respawn="true") as (stack, probe):
        open_console(browser, stack)
        truth, first = Truth(probe), browser.until(lambda: browser.scene("grid?.known"))
        browser.until(lambda: browser.scene("grid.known") != first and browser.scene("site.edges.length"))
        browser.until(lambda: browser["#picture"].get_property("naturalWidth"))
        truth.await_driving()
        browser["#text"].send_keys("\ue00c")  # Escape
        probe.phase("halted")
        truth.assert_stopped()
        browser.press("#start")
        browser.press("#finish")
        browser.reads("#phase", "ready")

        browser.js("import('./places.js').then(({mark}) => mark([500, 0]))")
        browser.type("#name", "far away\n")
        browser.reads("#place-note", "from every viewpoint")

        browser.type("#text", "Turn left 180 degrees, then turn right 180 degrees, then turn left 180 degrees.")
        browser.press("#run")
        probe.phase("navigating")
        stack.nodes()["navigator"].kill()
        browser.until(lambda: browser.texts("#results .bad"))
        browser.type("#text", "Turn left.")
        browser.press("#run")
        browser.reads("#results small", "done")

        stack.nodes()["console"].kill()
        browser.reads("#gone", "The stack is gone")
        browser.reads("#phase", "ready")
        browser.until(lambda: browser.scene("site.edges.length") and browser.scene("grid?.known"))
        assert not browser.errors()
