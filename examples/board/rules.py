"""The board's business rules. They know nothing of HTTP, storage or the clock."""

from __future__ import annotations

MAX_TITLE = 80
DAYS_ALLOWED = {"low": 14, "normal": 5, "high": 0}


def clean_title(title: str) -> str:
    """Return the title with its white space tidied."""
    title = " ".join(title.split())
    if not title:
        raise ValueError("A task needs a title")
    if len(title) > MAX_TITLE:
        raise ValueError(f"A title has at most {MAX_TITLE} characters")
    return title


def days_allowed(priority: str) -> int:
    """Return the days until a new task is due. One of high priority is due today."""
    if priority not in DAYS_ALLOWED:
        raise ValueError("The priority must be low, normal or high")
    return DAYS_ALLOWED[priority]


def daily_hours(estimate: int, days: int) -> float:
    """Return the hours a day that finish a task in time."""
    return round(estimate / days, 1)


def is_shown(status: str, done: bool) -> bool:
    """Tell whether a task passes the filter."""
    if status not in ("all", "open", "done"):
        raise ValueError("The status must be all, open or done")
    return status == "all" or done == (status == "done")


def may_delete(role: str, is_author: bool) -> bool:
    """Members delete only what they added."""
    return role == "admin" or is_author
