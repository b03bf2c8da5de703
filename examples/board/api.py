"""The JSON API, and the state behind it."""

from __future__ import annotations

import logging
import secrets
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, TypeVar

import rules
from sockets import Hub

log = logging.getLogger("board")

PASSWORDS = {"admin": "admin", "member": "correct-horse-battery-staple"}
FIRST_TASKS = [
    ("Design the landing page", "normal", True),
    ("Fix the login redirect", "high", False),
    ("Review the pricing copy", "normal", False),
    ("Update dependencies", "low", False),
    ("Plan the retrospective", "low", False),
]
DEFAULT_ESTIMATE = 4  # hours

T = TypeVar("T")
Json = dict[str, Any]


class Refusal(Exception):
    """A request that gets an error for its answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Request:
    token: str
    query: dict[str, str]
    body: Json
    user: str = ""
    task_id: str = ""

    def get(self, key: str, default: T) -> T:
        """Return a field of the body, which must have the type of its default."""
        value = self.body.get(key, default)
        if not isinstance(value, type(default)):
            raise Refusal(422, f"{key} must be of type {type(default).__name__}")
        return value


@dataclass
class Response:
    status: int
    body: Json | None = None
    headers: dict[str, str] = field(default_factory=dict)


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def profile(user: str) -> Json:
    return {"name": user, "role": "admin" if user == "admin" else "member"}


def new_task(title: str, priority: str, author: str) -> Json:
    days = rules.days_allowed(priority)
    return {
        "id": str(uuid.uuid4()),
        "title": rules.clean_title(title),
        "priority": priority,
        "done": False,
        "notes": "",
        "draft": "",
        "author": profile(author),
        "plan": {"days": days, "daily_hours": rules.daily_hours(DEFAULT_ESTIMATE, max(days, 1))},
        "created_at": now(),
    }


class Board:
    def __init__(self) -> None:
        self.hub = Hub()
        self.sessions: dict[str, str] = {}
        self.tasks: dict[str, Json] = {}
        self.add_first_tasks()

    def add_first_tasks(self) -> None:
        for title, priority, done in FIRST_TASKS:
            task = new_task(title, priority, "admin")
            self.tasks[task["id"]] = {**task, "done": done}

    def answer(self, method: str, path: str, request: Request) -> Response:
        parts = path.split("/")
        if parts[2] == "tasks" and len(parts) > 3:
            request.task_id, parts[3] = parts[3], "{id}"
        route = f"{method} {'/'.join(parts)}"
        if route not in ROUTES:
            raise Refusal(404, f"There is no {method} {path}")
        request.user = self.sessions.get(request.token, "")
        if not request.user and route not in PUBLIC:
            raise Refusal(401, "Sign in first")
        try:
            return ROUTES[route](self, request)
        except ValueError as error:
            raise Refusal(422, str(error)) from error

    def find(self, request: Request) -> Json:
        if request.task_id not in self.tasks:
            raise Refusal(404, "There is no such task")
        return self.tasks[request.task_id]

    def announce(self, event: str, task: Json, request: Request) -> None:
        log.info("%s %s task %s", request.user, event, task["id"])
        self.hub.broadcast({"type": f"task.{event}", "by": request.user, "task": task})

    def health(self, request: Request) -> Response:
        return Response(200, {"ok": True})

    def reset(self, request: Request) -> Response:
        self.tasks.clear()
        self.add_first_tasks()
        return Response(204)

    def login(self, request: Request) -> Response:
        user, password = request.get("username", ""), request.get("password", "")
        if user not in PASSWORDS or not secrets.compare_digest(PASSWORDS[user].encode(), password.encode()):
            raise Refusal(401, "Wrong username or password")
        token = secrets.token_hex(20)
        self.sessions[token] = user
        cookie = f"session={token}; Path=/; HttpOnly; SameSite=Lax"
        return Response(200, {"token": token, "user": profile(user)}, {"Set-Cookie": cookie})

    def logout(self, request: Request) -> Response:
        del self.sessions[request.token]
        return Response(204, headers={"Set-Cookie": "session=; Path=/; Max-Age=0"})

    def me(self, request: Request) -> Response:
        return Response(200, profile(request.user))

    def status(self, request: Request) -> Response:
        return Response(200, {"online": len(self.hub), "time": now()})

    def list_tasks(self, request: Request) -> Response:
        status = request.query.get("status", "all")
        shown = [task for task in self.tasks.values() if rules.is_shown(status, task["done"])]
        still_open = sum(not task["done"] for task in self.tasks.values())
        return Response(200, {"tasks": shown, "open": still_open})

    def create(self, request: Request) -> Response:
        task = new_task(request.get("title", ""), request.get("priority", "normal"), request.user)
        self.tasks[task["id"]] = task
        self.announce("created", task, request)
        return Response(201, task, {"Location": f"/api/tasks/{task['id']}"})

    def read(self, request: Request) -> Response:
        return Response(200, self.find(request))

    def update(self, request: Request) -> Response:
        task = self.find(request)
        task.update(
            title=rules.clean_title(request.get("title", task["title"])),
            done=request.get("done", task["done"]),
            notes=request.get("notes", task["notes"]),
            draft="" if "notes" in request.body else task["draft"],
        )
        self.announce("updated", task, request)
        return Response(200, task)

    def save_draft(self, request: Request) -> Response:
        task = self.find(request)
        task["draft"] = request.get("notes", "")
        return Response(200, {"draft": task["draft"], "saved_at": now()})

    def archive(self, request: Request) -> Response:
        task = self.tasks.pop(self.find(request)["id"])
        self.announce("archived", task, request)
        return Response(200, {"id": task["id"], "archived_at": now()})

    def delete(self, request: Request) -> Response:
        task = self.find(request)
        if not rules.may_delete(profile(request.user)["role"], task["author"]["name"] == request.user):
            raise Refusal(403, "You can delete only your own tasks")
        del self.tasks[task["id"]]
        self.announce("deleted", task, request)
        return Response(204)


ROUTES: dict[str, Callable[[Board, Request], Response]] = {
    "GET /api/health": Board.health,
    "POST /api/reset": Board.reset,
    "POST /api/login": Board.login,
    "POST /api/logout": Board.logout,
    "GET /api/me": Board.me,
    "GET /api/status": Board.status,
    "GET /api/tasks": Board.list_tasks,
    "POST /api/tasks": Board.create,
    "GET /api/tasks/{id}": Board.read,
    "PATCH /api/tasks/{id}": Board.update,
    "PUT /api/tasks/{id}/draft": Board.save_draft,
    "POST /api/tasks/{id}/archive": Board.archive,
    "DELETE /api/tasks/{id}": Board.delete,
}
PUBLIC = {"GET /api/health", "POST /api/reset", "POST /api/login"}
