"""The console's web server. It can drive a robot, so it answers only its own page, on this machine."""

import contextlib
import re
import socket
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from pathlib import PurePath
from socketserver import ThreadingTCPServer
from typing import Any

import msgspec

from aps_nav.errors import ApsError, describe

HOST = "127.0.0.1"
MAX_BODY = 65536  # bytes
MAX_WAITING = 4  # a browser opens six connections to a server, and the news and Stop must each find one free

_MAX_PORT, _NEXT_PORTS = 65535, 20
_SOCKET_TIMEOUT = 10.0  # seconds
_DOZE = 3600.0  # between looks at whether to end; `close` does not wait for that
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # a tunnel may give it another port
_LENGTH = re.compile(r"[0-9]{1,12}")
_JSON = "application/json"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class HttpRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a call, which by itself has no fields."""


@dataclass(frozen=True)
class Call:
    """What a POST to /api/NAME does. An urgent one is never turned away for the sake of others."""

    kind: type[HttpRequest]
    answer: Callable[[Any], object]
    is_urgent: bool = False


class _RefusalError(ApsError):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Server(ThreadingTCPServer):
    """Serves from the moment that it is made, with a thread for each request."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int, calls: Mapping[str, Call]) -> None:
        self.calls = {f"/api/{name}": call for name, call in calls.items()}
        self.waiting = threading.Semaphore(MAX_WAITING)
        self.files = {f"/{file.name}": file for file in (files(__package__) / "static").iterdir()}
        self.files["/"] = self.files["/index.html"]
        super().__init__((HOST, port), _Handler)
        self.port = self.server_address[1]
        self.address = f"http://{HOST}:{self.port}/"
        threading.Thread(target=self.serve_forever, args=(_DOZE,), daemon=True).start()

    def close(self) -> None:
        """Stop serving, and free the port."""
        self.socket.shutdown(socket.SHUT_RDWR)
        self.shutdown()
        self.server_close()


def serve(port: int, calls: Mapping[str, Call]) -> Server:
    """A server on the port, or else on one of the next, or else on any."""
    if port > _MAX_PORT:
        raise ApsError(f"console_port must be at most {_MAX_PORT}, not {port}")
    for each in range(port, min(port + _NEXT_PORTS, _MAX_PORT + 1)):
        with contextlib.suppress(OSError):
            return Server(each, calls)
    return Server(0, calls)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = _SOCKET_TIMEOUT

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, *_: Any, **__: Any) -> None:
        """Log nothing, since a page polls five times a second."""

    def do_GET(self) -> None:
        self._respond(self._file)

    def do_POST(self) -> None:
        self._respond(self._call)

    def _respond(self, make: Callable[[], tuple[str, bytes]]) -> None:
        try:
            if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
                raise _RefusalError(HTTPStatus.FORBIDDEN, f"the console answers only as {HOST} or localhost")
            status, (kind, body) = HTTPStatus.OK, make()
        except Exception as error:  # the server stays up, and the page says why
            status = error.status if isinstance(error, _RefusalError) else HTTPStatus.CONFLICT
            kind, body = _JSON, msgspec.json.encode({"error": describe(error)})
        self.send_response(status)
        for header in (_HEADERS | {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def _file(self) -> tuple[str, bytes]:
        if not (file := self.server.files.get(self.path.partition("?")[0])):
            raise _RefusalError(HTTPStatus.NOT_FOUND, "there is no such page")
        return _TYPES[PurePath(file.name).suffix], file.read_bytes()

    def _call(self) -> tuple[str, bytes]:
        if self.headers.get("Origin") != f"http://{self.headers['Host']}":
            raise _RefusalError(HTTPStatus.FORBIDDEN, "the console takes commands only from its own page")
        if not (call := self.server.calls.get(self.path)):
            raise _RefusalError(HTTPStatus.NOT_FOUND, "there is no such command")
        request = self._read(call.kind)
        if not (call.is_urgent or self.server.waiting.acquire(blocking=False)):
            raise _RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, "the stack has yet to answer earlier requests")
        try:
            return _JSON, msgspec.json.encode(call.answer(request))
        finally:
            if not call.is_urgent:
                self.server.waiting.release()

    def _read(self, kind: type[HttpRequest]) -> HttpRequest:
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != _JSON or not _LENGTH.fullmatch(length):
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "a command must be JSON of a stated length")
        if int(length) > MAX_BODY:
            reason = f"the request has {length} bytes; the limit is {MAX_BODY}"
            raise _RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        try:
            return msgspec.json.decode(self.rfile.read(int(length)), type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise _RefusalError(HTTPStatus.BAD_REQUEST, f"the request cannot be read: {error}") from error
