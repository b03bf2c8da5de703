"""Stand-ins for HTTP clients. They answer at the transport, so the library's own logic still runs."""

from __future__ import annotations

import io
import json
import sys
from typing import Any

from . import shadow
from .pins import Json, pins

_USUAL: Json = {"k": "tuple", "items": [{"k": "int", "v": "200"}, {"k": "dict"}]}

requests: list[tuple[str, str]] = []
# The last body as it was built, for a traced run to find its terms in.
body: list[Any] = []


def _answer(library: str, method: str, url: str) -> tuple[int, str, dict[str, str], bytes]:
    from http import HTTPStatus

    value = pins.value("http", library, _USUAL)
    pins.use("http", library, None, value)
    requests.append((method, url))
    status, content = shadow.handed(value)
    body[:] = [content]
    kind = "text/plain" if isinstance(content, str) else "application/json"
    data = content if isinstance(content, str) else json.dumps(content)
    if status not in list(HTTPStatus):
        pins.impossible, status = True, 500
    headers = {"Content-Type": kind + "; charset=utf-8" if isinstance(content, str) else kind}
    return status, HTTPStatus(status).phrase, headers, data.encode()


def _send(adapter: Any, request: Any, *_: Any, **__: Any) -> Any:
    response = sys.modules["requests"].Response()
    response.status_code, response.reason, headers, data = _answer("requests", request.method, request.url)
    response.headers.update(headers)
    response.raw, response.url, response.request, response.encoding = (
        io.BytesIO(data),
        request.url,
        request,
        "utf-8",
    )
    return response


def _handle(transport: Any, request: Any) -> Any:
    status, _, headers, data = _answer("httpx", request.method, str(request.url))
    httpx = sys.modules["httpx"]
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(data))


async def _handle_async(transport: Any, request: Any) -> Any:
    return _handle(transport, request)


def _open(handler: Any, connection: Any, request: Any, **_: Any) -> Any:
    from http.client import HTTPMessage
    from urllib.response import addinfourl

    status, phrase, headers, data = _answer("urllib", request.get_method(), request.full_url)
    message = HTTPMessage()
    message["Content-Type"], message["Content-Length"] = headers["Content-Type"], str(len(data))
    response: Any = addinfourl(io.BytesIO(data), message, request.full_url, status)
    response.msg = response.reason = phrase
    return response


def install() -> None:
    """Stands in for the clients that have been imported."""
    if "requests.adapters" in sys.modules:
        sys.modules["requests.adapters"].HTTPAdapter.send = _send
    if hasattr(sys.modules.get("httpx"), "HTTPTransport"):
        httpx = sys.modules["httpx"]
        httpx.HTTPTransport.handle_request = _handle
        httpx.AsyncHTTPTransport.handle_async_request = _handle_async
        # Loading the trusted certificates would take most of every run.
        transports = sys.modules.get("httpx._transports.default")
        if transports is not None and hasattr(transports, "create_ssl_context"):
            vars(transports)["create_ssl_context"] = lambda *_, **__: None
    if "urllib.request" in sys.modules:
        sys.modules["urllib.request"].AbstractHTTPHandler.do_open = _open
        # As with httpx; later versions load the certificates with each opener.
        client = sys.modules["http.client"]
        if hasattr(client, "_create_https_context"):
            vars(client)["_create_https_context"] = lambda *_: None


def begin() -> None:
    requests.clear()
    body.clear()
