"""Tests for clients."""

import asyncio
import io
import json
import sys
from http import HTTPStatus
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

import httpx
import requests
from clients import with_async_httpx, with_httpx, with_requests
from requests.exceptions import HTTPError


def encode_body(body):
    """Return the content type and the bytes of a response: text, or else JSON."""
    if isinstance(body, str):
        return "text/plain; charset=utf-8", body.encode()
    return "application/json", json.dumps(body).encode()


def stub_httpx(monkeypatch, status, body, log=None):
    """Answer each request made through httpx, and log its method and URL."""
    content_type, content = encode_body(body)

    def send(transport, request):
        if log is not None:
            log.append((request.method, str(request.url)))
        headers = {"Content-Type": content_type}
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(content))

    async def send_async(transport, request):
        return send(transport, request)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", send)
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", send_async)


def stub_requests(monkeypatch, status, body, log=None):
    """Answer each request made through requests, and log its method and URL."""
    content_type, content = encode_body(body)

    def send(adapter, request, *args, **kwargs):
        if log is not None:
            log.append((request.method, request.url))
        response = requests.Response()
        response.status_code, response.reason = status, HTTPStatus(status).phrase
        response.headers["Content-Type"] = content_type
        response.raw, response.encoding = io.BytesIO(content), "utf-8"
        response.request, response.url = request, request.url
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)


def test_client_requests(monkeypatch):
    sent = []
    stub_requests(monkeypatch, 200, [1], log=sent)
    assert with_requests("http://shop.invalid/a") == [1]
    assert sent == [("GET", "http://shop.invalid/a")]


def test_client_requests_error(monkeypatch):
    stub_requests(monkeypatch, 500, "")
    with pytest.raises(HTTPError) as raised:
        with_requests("http://shop.invalid/a")
    assert str(raised.value) == (
        "500 Server Error: Internal Server Error for url: http://shop.invalid/a"
    )


def test_client_httpx(monkeypatch):
    stub_httpx(monkeypatch, 200, "é")
    assert with_httpx("http://shop.invalid/a") == "é"


def test_client_async_httpx(monkeypatch):
    sent = []
    stub_httpx(monkeypatch, 200, [1], log=sent)
    assert asyncio.run(with_async_httpx("http://shop.invalid/a")) == [1]
    assert sent == [("POST", "http://shop.invalid/a")]
