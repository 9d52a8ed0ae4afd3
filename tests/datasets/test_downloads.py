"""`aps-nav data`, against a server on this machine. Every run names that server as its mirror."""

import hashlib
import json
import os
import pty
import re
import subprocess
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aps_nav.datasets import downloads, sources
from aps_nav.errors import ApsError
from support.commands import TIMEOUT, command_line, run_here

FILES = {
    name: json.dumps([{"file": name, "padding": "x" * 500}]).encode()
    for name in ("R2R_train.json", "connectivity/a_connectivity.json", "observations_list/a.json", "R2R_test.json")
}
FIRST = "R2R_train.json"
WHOLE = FILES[FIRST]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/r2r/")
        self.server.requests[name] += 1
        usual = reply(FILES[name]) if name in FILES else reply(b"", 404)
        with suppress(OSError):  # the client may hang up
            self.wfile.write((self.server.replies.get(name) or [usual]).pop(0))


def reply(body, status=200, length=None, header="Server: test"):
    length = "" if length == "" else f"Content-Length: {length or len(body)}\r\n"
    return f"HTTP/1.1 {status} Status\r\n{header}\r\n{length}\r\n".encode() + body


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.url = Counter(), {}, f"http://127.0.0.1:{server.server_port}/r2r"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    """The command, on a short list of files. Its pauses are noted and not taken."""
    listing = {f"{server.url}/unused/": {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()}}
    (tmp_path / "sources.json").write_text(json.dumps(listing))
    monkeypatch.setattr(sources, "LISTING", tmp_path / "sources.json")

    def run(**options):
        run_here("data", "--accept-terms", **{"out": run.folder, "mirror": server.url} | options)

    run.folder, run.pauses = tmp_path / "my data", []
    monkeypatch.setattr(downloads.time, "sleep", run.pauses.append)
    return run


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_files_come_after_the_terms_and_only_once(fetch, server, capsys):
    fetch()
    assert files_in(fetch.folder) == FILES and "Matterport3D Terms of Use" in capsys.readouterr().err
    (fetch.folder / FIRST).unlink()
    fetch(mirror=f"{server.url}/")
    assert files_in(fetch.folder) == FILES and server.requests == Counter([*FILES, FIRST])
    assert "4 files with the right checksums, 1 of them downloaded now" in capsys.readouterr().out


CHUNKED = "Transfer-Encoding: chunked"
FAULTS = {
    "404": (reply(b"<html>no</html>", 404), "the link is dead (HTTP 404)", 1),
    "403": (reply(b"", 403), "HTTP 403", 1),
    "html": (reply(b"\n<!DOCTYPE html><p>Log in"), "an HTML page", 1),
    "other": (reply(b"[]"), "wrong checksum", 1),
    "huge": (reply(b"[", length=2**40), "larger than the limit", 1),
    "short": (reply(WHOLE[:100], length=len(WHOLE)), f"cut off after 100 of {len(WHOLE)} bytes", 4),
    "short at the source": (reply(WHOLE[:100]), "cut off after 100 bytes", 4),
    "short with no length": (reply(WHOLE[:100], length=""), "cut off after 100 bytes", 4),
    "short chunk": (reply(b"ff\r\n[{", length="", header=CHUNKED), "cut off", 4),
    "empty": (reply(b""), "cut off after 0 bytes", 4),
    "503": (reply(b"", 503), "HTTP 503", 4),
    "hung up": (b"", "the connection failed", 4),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_named_and_not_kept_and_the_rest_come(fault, fetch, server, capsys):
    answer, cause, tries = FAULTS[fault]
    server.replies[FIRST] = [answer] * 9
    with pytest.raises(ApsError, match="1 of 4 files did not come"):
        fetch()
    last = capsys.readouterr().err.strip().splitlines()[-1]
    assert last.startswith(FIRST) and cause in last and last.endswith(f"{server.url}/{FIRST}")
    assert files_in(fetch.folder).keys() == FILES.keys() - {FIRST} and server.requests[FIRST] == tries


def test_passing_faults_are_waited_out(fetch, server):
    server.replies[FIRST] = [FAULTS["short"][0], reply(b"", 429, header="Retry-After: 7"), reply(b"", 500)]
    fetch()
    assert files_in(fetch.folder) == FILES and fetch.pauses == [1, 7, 4]


def test_a_server_that_is_down_is_given_up(fetch, server):
    server.replies = {name: [b""] * 9 for name in FILES}
    with pytest.raises(ApsError, match="4 of 4"):
        fetch(retries=1)
    assert list(server.requests.values()) == [2, 2, 2]


def test_a_changed_file_is_never_lost(fetch, server):
    fetch.folder.mkdir()
    (fetch.folder / FIRST).write_bytes(b"mine")
    server.replies[FIRST] = [reply(b"", 404)]
    with pytest.raises(ApsError):
        fetch()
    assert files_in(fetch.folder) == FILES | {FIRST: b"mine"}
    fetch()
    [aside] = fetch.folder.glob("*.old")
    assert files_in(fetch.folder) == FILES | {aside.name: b"mine"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(body=st.binary(max_size=40) | st.integers(0, len(WHOLE) - 1).map(lambda end: WHOLE[:end]), is_http=st.booleans())
def test_no_other_answer_is_kept(body, is_http, fetch, server):
    server.replies[FIRST] = [reply(body) if is_http else body]
    with pytest.raises(ApsError, match="1 of 4"):
        fetch(retries=0)
    assert FIRST not in files_in(fetch.folder)


@pytest.mark.parametrize(
    "mirror", ["", "r2r", "file:///r2r", "http://", "http://127.0.0.1:x", "http://[", "http://a b"]
)
def test_a_bad_mirror_is_refused(mirror):
    with pytest.raises(ApsError, match="the mirror must be"):
        sources.list_sources(mirror)


@pytest.mark.parametrize("answer", [None, "n", "y"])
def test_nothing_is_fetched_until_the_terms_are_accepted(answer, server, tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    line, typed = (
        command_line("data", out=tmp_path / "r2r", mirror=server.url),
        terminal if answer else subprocess.DEVNULL,
    )
    run = subprocess.run(line, stdin=typed, capture_output=True, text=True, timeout=TIMEOUT)
    os.close(keyboard), os.close(terminal)
    assert run.returncode == 1 and "MP_TOS.pdf" in run.stderr and not files_in(tmp_path / "r2r")
    assert bool(server.requests) == (answer == "y") == ("--accept-terms" not in run.stderr)


def test_each_listed_file_is_pinned_to_a_commit_and_each_building_has_captions():
    listed = sources.list_sources()
    assert all(re.fullmatch(r"https://\S+/[0-9a-f]{40}/\S+\.json", source.url) for source in listed)
    assert all(re.fullmatch("[0-9a-f]{64}", source.sha256) for source in listed)
    names = {source.name for source in listed}
    scans = [found[1] for name in names if (found := re.fullmatch(r"connectivity/(\w+)_connectivity.json", name))]
    assert len(scans) == 90 and names > {f"observations_list/{scan}.json" for scan in scans}
