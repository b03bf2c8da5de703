"""Tests for clients."""

import asyncio
import io
import json
import sys
import unittest
from http import HTTPStatus
from pathlib import Path
from unittest import mock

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


def start_patch(test, patcher):
    """Apply a patch until the test ends."""
    patcher.start()
    test.addCleanup(patcher.stop)


def stub_httpx(test, status, body, log=None):
    """Answer each request made through httpx, and log its method and URL."""
    content_type, content = encode_body(body)

    def send(transport, request):
        if log is not None:
            log.append((request.method, str(request.url)))
        headers = {"Content-Type": content_type}
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(content))

    async def send_async(transport, request):
        return send(transport, request)

    start_patch(test, mock.patch.object(httpx.HTTPTransport, "handle_request", send))
    start_patch(
        test,
        mock.patch.object(httpx.AsyncHTTPTransport, "handle_async_request", send_async),
    )


def stub_requests(test, status, body, log=None):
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

    start_patch(test, mock.patch.object(requests.adapters.HTTPAdapter, "send", send))


class TestClient(unittest.TestCase):
    def test_client_requests(self):
        sent = []
        stub_requests(self, 200, [1], log=sent)
        self.assertEqual(with_requests("http://shop.invalid/a"), [1])
        self.assertEqual(sent, [("GET", "http://shop.invalid/a")])

    def test_client_requests_error(self):
        stub_requests(self, 500, "")
        with self.assertRaises(HTTPError) as raised:
            with_requests("http://shop.invalid/a")
        self.assertEqual(
            str(raised.exception),
            "500 Server Error: Internal Server Error for url: http://shop.invalid/a",
        )

    def test_client_httpx(self):
        stub_httpx(self, 200, "é")
        self.assertEqual(with_httpx("http://shop.invalid/a"), "é")

    def test_client_async_httpx(self):
        sent = []
        stub_httpx(self, 200, [1], log=sent)
        self.assertEqual(asyncio.run(with_async_httpx("http://shop.invalid/a")), [1])
        self.assertEqual(sent, [("POST", "http://shop.invalid/a")])
