"""Records the test's own HTTP calls, and gives them a traceparent."""

from __future__ import annotations

import functools
import os
import re
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from .spool import Attempt, cap, now, random_hex, safely, spool

_LOOPBACK = re.compile(r"localhost|.+\.localhost|127(\.\d+){3}|::1")
_PROPAGATING = not os.environ.get("TESTWRIGHT_SPOOL_NO_TRACEPARENT")
_DEFAULT_PORTS = {"http": 80, "https": 443}

origins = set(os.environ.get("TESTWRIGHT_SPOOL_ORIGINS", "").split())


def _origin(url: str) -> str:
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def allow(base_url: object) -> None:
    if isinstance(base_url, str) and base_url.startswith("http"):
        origins.add(_origin(base_url))


class Call:
    def __init__(self, attempt: Attempt, method: str, url: str) -> None:
        self._attempt, self._method, self._url = attempt, method, url
        self._start, self._id = now(), random_hex(8)
        # A third party must never get a trace id. The flags say "sampled", or a backend's SDK would drop it.
        is_ours = _LOOPBACK.fullmatch(urlsplit(url).hostname or "") or _origin(url) in origins
        self.traceparent = f"00-{attempt.id}-{self._id}-01" if _PROPAGATING and is_ours else None
        attempt.unanswered[self] = self.finish

    def finish(self, status: int | None = None, error: BaseException | None = None) -> None:
        with safely:
            if self._attempt.unanswered.pop(self, None):
                self._attempt.add(
                    self._start,
                    type="network:request",
                    id=self._id,
                    method=self._method,
                    url=cap(self._url),
                    status=status,
                    error=error and cap(f"{type(error).__name__}: {error}"),
                    duration_ms=now() - self._start,
                )


def _address(connection: Any, target: str) -> str:
    if not target.startswith("/"):
        return target  # a request to a proxy
    host = getattr(connection, "_tunnel_host", None) or connection.host
    port = getattr(connection, "_tunnel_port", None) or connection.port
    scheme = "https" if connection.default_port == 443 else "http"
    return _origin(f"{scheme}://{f'[{host}]' if ':' in host and '[' not in host else host}:{port}") + target


def patch_http_client(module: ModuleType) -> None:
    """urllib, urllib3 and requests all send through this class."""
    cls = module.HTTPConnection
    putrequest, putheader, endheaders, getresponse = (
        cls.putrequest,
        cls.putheader,
        cls.endheaders,
        cls.getresponse,
    )
    calls: WeakKeyDictionary[Any, Call] = WeakKeyDictionary()

    @functools.wraps(putrequest)
    def begin(self: Any, method: str, url: str, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        result = putrequest(self, method, url, *args, **options)
        with safely:
            calls.pop(self, None)
            if spool.current:
                calls[self] = Call(spool.current, method, _address(self, url or "/"))
        return result

    @functools.wraps(putheader)
    def add_header(self: Any, header: Any, *values: Any) -> Any:
        __tracebackhide__ = True
        with safely:
            name = header.decode("latin-1") if isinstance(header, bytes) else str(header)
            if name.lower() == "traceparent" and self in calls:
                calls[self].traceparent = None  # the test's own must stay
        return putheader(self, header, *values)

    def call_of(connection: Any) -> Call | None:
        with safely:
            return calls.get(connection)
        return None

    @functools.wraps(endheaders)
    def send(self: Any, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        call = call_of(self)
        if call is None:
            return endheaders(self, *args, **options)
        with safely:
            if call.traceparent:
                putheader(self, "traceparent", call.traceparent)
        try:
            return endheaders(self, *args, **options)
        except Exception as error:
            call.finish(error=error)
            raise

    @functools.wraps(getresponse)
    def receive(self: Any, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        call = call_of(self)
        if call is None:
            return getresponse(self, *args, **options)
        try:
            response = getresponse(self, *args, **options)
        except Exception as error:
            call.finish(error=error)
            raise
        call.finish(getattr(response, "status", None))
        return response

    cls.putrequest, cls.putheader, cls.endheaders, cls.getresponse = begin, add_header, send, receive


class _HttpxCall:
    """The header is taken off again, because httpx copies a request's headers to wherever it is redirected."""

    def __init__(self, request: Any) -> None:
        self._request = request
        self._call: Call | None = None
        self._added = False
        self.status: int | None = None

    def __enter__(self) -> _HttpxCall:  # noqa: PYI034 - Self needs Python 3.11
        with safely:
            if spool.current:
                self._call = Call(spool.current, self._request.method, str(self._request.url))
                if self._call.traceparent and "traceparent" not in self._request.headers:
                    self._request.headers["traceparent"] = self._call.traceparent
                    self._added = True
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with safely:
            if self._added:
                del self._request.headers["traceparent"]
            if self._call:
                self._call.finish(self.status, error)


def patch_httpx(module: ModuleType) -> None:
    handle, handle_async = module.HTTPTransport.handle_request, module.AsyncHTTPTransport.handle_async_request

    @functools.wraps(handle)
    def send(self: Any, request: Any) -> Any:
        __tracebackhide__ = True
        with _HttpxCall(request) as call:
            response = handle(self, request)
            call.status = getattr(response, "status_code", None)
        return response

    @functools.wraps(handle_async)
    async def send_async(self: Any, request: Any) -> Any:
        __tracebackhide__ = True
        with _HttpxCall(request) as call:
            response = await handle_async(self, request)
            call.status = getattr(response, "status_code", None)
        return response

    module.HTTPTransport.handle_request, module.AsyncHTTPTransport.handle_async_request = send, send_async
