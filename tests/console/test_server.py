"""The console's web server, on a real socket."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.console.board import Board
from aps_nav.console.requests import Naming
from aps_nav.console.server import MAX_BODY, MAX_WAITING, Call, HttpRequest, serve
from aps_nav.errors import ApsError
from support.console import TIMEOUT, post, send

GOOD = '{"text": "hall"}'


@pytest.fixture(scope="module")
def server():
    heard = []
    with closing(serve(0, {"name": Call(Naming, lambda asked: heard.append(asked) or asked.text)})) as server:
        server.heard = heard
        yield server


def test_it_binds_loopback_and_answers_under_a_tunnels_port(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert (
        send(server.port, "POST", "/api/name", GOOD, Host="localhost:9", Origin="http://localhost:9").body == b'"hall"'
    )


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (403, {"Origin": "http://other.example"}),
        (403, {"Origin": "http://127.0.0.1:1"}),
        (403, {"Origin": "null"}),
        (403, {"Origin": None}),
        (403, {"Host": "other.example", "Origin": "http://other.example"}),
        (403, {"Host": "localhost.example", "Origin": "http://localhost.example"}),
        (400, {"Content_Type": "text/plain"}),
        (400, {"Content_Length": "-1"}),
        (413, {"Content_Length": str(MAX_BODY + 1)}),
    ],
)
def test_a_command_from_elsewhere_or_out_of_shape_does_nothing(server, status, headers):
    server.heard.clear()
    response = send(server.port, "POST", "/api/name", GOOD, **headers)
    assert response.status == status and json.loads(response.body)["error"] and not server.heard


def test_only_the_pages_own_files_are_served_and_only_under_its_own_name(server):
    assert [send(server.port, "GET", path).status for path in ("/../server.py", "/api/name", "/?a")] == [404, 404, 200]
    assert send(server.port, "GET", "/", Host="other.example").status == 403
    assert not send(server.port, "OPTIONS", "/api/name").getheader("Access-Control-Allow-Origin")


def test_no_file_can_be_framed_names_another_host_or_writes_markup(server):
    for path in server.files:
        response = send(server.port, "GET", path)
        assert response.status == 200 and "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")
        assert not re.search(rb"https?://(?!www\.w3\.org/2000/svg)|(inner|outer|Adjacent)HTML", response.body)


@given(st.text())
def test_any_text_arrives_whole_or_is_refused(server, text):
    status, answer = post(server.port, "name", text=text)
    assert status == 400 if "\0" in text else (status, answer) == (200, text)


@given(
    st.binary() | st.sampled_from([b'{"text": "\xff"}', b'{"text": "a\\u0000"}', b'{"text": "a", "spot": [1e999, 0]}'])
)
def test_a_body_that_is_no_request_is_refused(server, body):
    assert send(server.port, "POST", "/api/name", body).status == 400


def test_stop_gets_through_while_other_commands_hang():
    hanging, release = threading.Semaphore(0), threading.Event()
    calls = {
        "preview": Call(HttpRequest, lambda _: hanging.release() or release.wait(TIMEOUT)),
        "stop": Call(HttpRequest, lambda _: "halted", is_urgent=True),
    }
    with closing(serve(0, calls)) as server, ThreadPoolExecutor(MAX_WAITING) as pool:
        waiting = [pool.submit(post, server.port, "preview") for _ in range(MAX_WAITING)]
        assert all(hanging.acquire(timeout=TIMEOUT) for _ in waiting)
        answers = post(server.port, "preview")[0], post(server.port, "stop")
        release.set()
        assert answers == (503, (200, "halted"))
        assert [each.result() for each in waiting] == [post(server.port, "preview")] * MAX_WAITING


def test_a_taken_port_gives_way_to_another(server):
    with closing(serve(server.port, {})) as second:
        assert second.port != server.port and send(second.port, "GET", "/").status == 200
    with pytest.raises(ApsError, match="at most 65535"):
        serve(65536, {})


def test_the_board_gives_what_has_changed_or_all_to_a_stranger():
    def news(*cursor):
        return json.loads(msgspec.json.encode(board.news(*cursor)))

    board = Board()
    board.post(pose=1, site=[2])
    first = news("", 0)
    board.post(pose=3, site=[2])
    assert news(first["life"], first["changes"])["parts"] == {"pose": 3}
    assert news("another", first["changes"])["parts"] == {"pose": 3, "site": [2]}
