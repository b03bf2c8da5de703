"""HTTP: the page, the API and the socket on one loopback port, and a log line for each request."""

from __future__ import annotations

import contextlib
import json
import logging
import re
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

import sockets
from api import Board, Json, Refusal, Request, Response

log = logging.getLogger("board")
trace_id: ContextVar[str] = ContextVar("trace_id", default="")

STATIC = Path(__file__).resolve().parent / "static"
ASSETS = {"/app.js": "text/javascript", "/style.css": "text/css"}
PAGES = re.compile(r"/|/login|/tasks/[\w-]+")
TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-")
SESSION_COOKIE = re.compile(r"(?:^|;\s*)session=(\w+)")


class LogFormat(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        line = f"{moment}.{int(record.msecs):03}Z {record.levelname} {record.message}"
        return f"{line} trace_id={trace_id.get()}" if trace_id.get() else line


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, read_file: Callable[[Path], str]) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.read_file = read_file
        self.board = Board()
        self.board_lock = threading.Lock()
        stderr = logging.StreamHandler()
        stderr.setFormatter(LogFormat())
        logging.basicConfig(level=logging.INFO, handlers=[stderr])


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # Browsers drop connections whenever they like.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def route(self) -> None:
        parent = TRACEPARENT.match(self.headers.get("traceparent", ""))
        trace_id.set(parent[1] if parent else "")
        path = urlsplit(self.path).path
        user = self.server.board.sessions.get(self.token())
        if path.startswith("/api/"):
            response = self.call_api(path)
            text = "" if response.body is None else json.dumps(response.body)
            self.reply(response.status, text, "application/json", response.headers)
        elif path == "/ws" and user:
            self.upgrade(user)
        elif path in ASSETS:
            self.reply(200, self.server.read_file(STATIC / path[1:]), ASSETS[path])
        elif not PAGES.fullmatch(path):
            self.reply(404, "Not found", "text/plain")
        elif user or path == "/login":
            self.reply(200, self.server.read_file(STATIC / "index.html"), "text/html")
        else:
            self.reply(302, headers={"Location": "/login"})

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = route

    def token(self) -> str:
        scheme, _, bearer = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return bearer
        cookie = SESSION_COOKIE.search(self.headers.get("Cookie", ""))
        return cookie[1] if cookie else ""

    def body(self) -> Json:
        with contextlib.suppress(ValueError):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            if isinstance(body, dict):
                return body
        raise Refusal(400, "The body must be a JSON object")

    def call_api(self, path: str) -> Response:
        try:
            request = Request(self.token(), dict(parse_qsl(urlsplit(self.path).query)), self.body())
            with self.server.board_lock:
                return self.server.board.answer(self.command, path, request)
        except Refusal as refusal:
            return Response(refusal.status, {"error": str(refusal)})
        except Exception:
            log.exception("%s %s failed", self.command, path)
            return Response(500, {"error": "Something went wrong on our side"})

    def upgrade(self, user: str) -> None:
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header(
            "Sec-WebSocket-Accept", sockets.accept_key(self.headers.get("Sec-WebSocket-Key", ""))
        )
        self.end_headers()
        self.close_connection = True
        self.server.board.hub.serve(self.connection, self.rfile, user)

    def reply(
        self, status: int, text: str = "", kind: str = "", headers: dict[str, str] | None = None
    ) -> None:
        data = text.encode()
        self.send_response(status)
        if data:
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
        if status != 204:
            self.send_header("Content-Length", str(len(data)))
        for name, value in {"Cache-Control": "no-store", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        level = {"4": logging.WARNING, "5": logging.ERROR}.get(str(code)[0], logging.INFO)
        log.log(level, "%s %s", self.requestline.rpartition(" ")[0], code)
