"""Playwright's synchronous API, which pytest-playwright uses. driver.ts adds traceparent to its requests."""

from __future__ import annotations

import base64
import functools
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .calls import allow, origins
from .spool import MAX_TEXT, Attempt, cap, now, safely, spool

_ACTIONS = {
    "goto": "navigate",
    "go_back": "back",
    "go_forward": "forward",
    "reload": "reload",
    "click": "click",
    "dblclick": "click",
    "tap": "click",
    "hover": "hover",
    "fill": "input",
    "clear": "input",
    "type": "input",
    "press_sequentially": "input",
    "press": "press",
    "select_option": "select",
    "check": "check",
    "uncheck": "uncheck",
    "set_input_files": "upload",
    "drag_to": "drag",
    "drag_and_drop": "drag",
}
_LEVELS = {"debug": "DEBUG", "warning": "WARN", "error": "ERROR", "assert": "ERROR"}
_SECRET_FIELD = r"(?i)passw|passphrase|\bpass\b|pwd|secret|token|api.?key|\b(pin|otp|cvv|cvc)\b"
_CAPTURE_LIMIT_MS = 5000

_contexts: list[Any] = []


def announce() -> None:
    """Tells Playwright's driver, which is another process, whose requests it is seeing."""
    if "playwright" in sys.modules:
        with open(os.path.join(spool.folder, f"{os.getpid()}.current"), "w", encoding="utf-8") as file:
            file.write(" ".join([spool.current.id, *origins]) if spool.current else "")


def _add(at: float | None = None, /, **event: Any) -> None:
    if spool.current:
        spool.current.add(at, **event)


def _on(emitter: Any, event: str, listener: Callable[[Any], object]) -> None:
    def guarded(argument: Any) -> None:
        with safely:
            listener(argument)

    emitter.on(event, guarded)


class _Requests:
    """Python hears of a request only at the test's next Playwright call, so the times are the browser's."""

    def __init__(self) -> None:
        self._open: dict[Any, tuple[Attempt, float]] = {}

    def sent(self, request: Any) -> None:
        if spool.current and request.url.startswith("http"):
            self._open[request] = (spool.current, now())
            spool.current.unanswered[request] = lambda: self.finish(request)

    def finish(self, request: Any, status: int | None = None, error: str | None = None) -> None:
        if request not in self._open:
            return
        attempt, heard = self._open.pop(request)
        attempt.unanswered.pop(request, None)
        start, answered = request.timing["startTime"], request.timing["responseStart"]
        attempt.add(
            min(start, heard) if start > 0 else heard,
            type="network:request",
            method=request.method,
            url=cap(request.url),
            status=status,
            error=error,
            duration_ms=answered if answered > 0 else now() - heard,
            http={"resource": request.resource_type},
        )


def _watch_page(page: Any, tab: int) -> None:
    def printed(line: Any) -> None:
        source = "network" if line.text.startswith("Failed to load resource") else "page"
        level = _LEVELS.get(line.type, "INFO")
        _add(type="console", source=source, level=level, message=cap(line.text, MAX_TEXT), tab=tab)

    def navigated(frame: Any) -> None:
        if frame.parent_frame is None:
            _add(type="page:navigated", url=cap(frame.url), tab=tab)

    _on(page, "load", lambda _: _add(type="page:load", url=cap(page.url), tab=tab))
    _on(page, "framenavigated", navigated)
    _on(page, "console", printed)
    _on(page, "pageerror", lambda error: _add(type="page:error", message=cap(error.message), tab=tab))


def _watch(context: Any) -> None:
    if context in _contexts:
        return
    _contexts.append(context)
    requests = _Requests()
    for tab, page in enumerate(context.pages):
        _watch_page(page, tab)
    _on(context, "page", lambda page: _watch_page(page, len(context.pages) - 1))
    _on(context, "close", lambda _: _contexts.remove(context))
    _on(context, "request", requests.sent)
    _on(context, "response", lambda response: requests.finish(response.request, response.status))
    _on(context, "requestfailed", lambda request: requests.finish(request, error=request.failure))


def _opening(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def watching(*args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        with safely:
            allow(options.get("base_url"))
            announce()
        opened = method(*args, **options)
        with safely:
            _watch(getattr(opened, "context", opened))
        return opened

    return watching


def without_typing(message: str) -> str:
    """The call log of a failed action repeats what was typed."""
    return re.sub(r'\b(fill|type|pressSequentially|insertText)\(".*"\)', r"\1(…)", message)


def _action(name: str, subject: Any, args: tuple[Any, ...]) -> dict[str, Any]:
    """No typed text is kept: any field may be a password's."""
    kind = _ACTIONS[name]
    selector = re.search(r" selector=(.*)>$", repr(subject))
    target, rest = (selector[1][1:-1], args) if selector else (str(args[0]) if args else "", args[1:])
    action = {"kind": kind}
    if kind == "input" and rest and re.search(_SECRET_FIELD, target):
        action.update(value=str(rest[0]), secret="password")  # the store removes it wherever it turns up
    return {
        "type": f"user:{kind}",
        "name": cap(f"{name} {target.replace('internal:', '')}".strip()),
        "action": action,
    }


def _acting(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def acting(self: Any, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        start, problem = now(), None
        try:
            return method(self, *args, **options)
        except Exception as error:
            problem = cap(without_typing(str(error)))
            raise
        finally:
            with safely:
                _add(start, **_action(name, self, args), duration_ms=now() - start, error=problem)

    return acting


def _asserting(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def asserting(self: Any, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        start = now()
        result = method(self, *args, **options)
        with safely:
            shown = args and type(args[0]) in (str, int) and "value" not in name
            expected = cap(str(args[0])) if shown else None
            _add(start, type="assertion:passed", assertion=name, expected=expected, duration_ms=now() - start)
        return result

    return asserting


def patch_playwright(module: ModuleType) -> None:
    for cls, name in [
        (module.Browser, "new_context"),
        (module.Browser, "new_page"),
        (module.BrowserType, "launch_persistent_context"),
    ]:
        setattr(cls, name, _opening(getattr(cls, name)))
    for cls in (module.Page, module.Frame, module.Locator):
        for name in _ACTIONS.keys() & vars(cls).keys():
            setattr(cls, name, _acting(name, getattr(cls, name)))
    for cls in (module.PageAssertions, module.LocatorAssertions):
        for name in [name for name in vars(cls) if name.startswith(("to_", "not_to_"))]:
            setattr(cls, name, _asserting(name, getattr(cls, name)))
    announce()


def capture(attempt: Attempt) -> None:
    """Records the newest page. An outline shows what a password field holds, so those texts go with it."""
    pages = [page for context in _contexts for page in context.pages]
    if not pages:
        return
    page, failure = pages[-1], {"url": cap(pages[-1].url)}
    record: dict[str, Any] = {}
    try:
        image = page.screenshot(caret="initial", timeout=_CAPTURE_LIMIT_MS)
        record["screenshot"] = base64.b64encode(image).decode()
        # This call has no time limit of its own, and comes after one that has shown the page to be alive.
        fields = page.locator("input[type=password], input[autocomplete*=password]")
        record["secrets"] = fields.evaluate_all("inputs => inputs.map(input => input.value).filter(Boolean)")
        failure["page_state"] = cap(page.locator("body").aria_snapshot(timeout=_CAPTURE_LIMIT_MS), MAX_TEXT)
    except sys.modules["playwright.sync_api"].Error:
        pass  # the page has crashed or hangs, which may be why the test failed
    spool.write(kind="page", id=attempt.id, failure=failure, **record)
