"""As much of WebSocket (RFC 6455) as short JSON messages need."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import socket
import threading
from io import BufferedIOBase

TEXT, CLOSE, PING, PONG = 0x1, 0x8, 0x9, 0xA
HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


def accept_key(key: str) -> str:
    return base64.b64encode(hashlib.sha1((key + HANDSHAKE_GUID).encode()).digest()).decode()


def frame(opcode: int, payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        length = bytes([size])
    elif size < 1 << 16:
        length = b"\x7e" + size.to_bytes(2, "big")
    else:
        length = b"\x7f" + size.to_bytes(8, "big")
    return bytes([0x80 | opcode]) + length + payload


def read_frame(stream: BufferedIOBase) -> tuple[int, bytes]:
    """Return an opcode and a payload. The end of the stream, or a frame of 64 kB or more, is a CLOSE."""
    head = stream.read(2)
    if len(head) < 2 or head[1] & 0x7F == 127:
        return CLOSE, b""
    size = head[1] & 0x7F
    if size == 126:
        size = int.from_bytes(stream.read(2), "big")
    mask = stream.read(4)
    return head[0] & 0xF, bytes(byte ^ mask[i % 4] for i, byte in enumerate(stream.read(size)))


class Hub:
    """The open sockets."""

    def __init__(self) -> None:
        self.clients: set[socket.socket] = set()
        self.writing = threading.Lock()

    def __len__(self) -> int:
        return len(self.clients)

    def write(self, client: socket.socket, opcode: int, payload: bytes) -> None:
        # A client that has gone is dropped by its own thread.
        with self.writing, contextlib.suppress(OSError):
            client.sendall(frame(opcode, payload))

    def send(self, client: socket.socket, message: dict[str, object]) -> None:
        self.write(client, TEXT, json.dumps(message).encode())

    def broadcast(self, message: dict[str, object]) -> None:
        for client in self.clients.copy():
            self.send(client, message)

    def serve(self, client: socket.socket, stream: BufferedIOBase, user: str) -> None:
        """Greet a client and keep it until it leaves."""
        self.clients.add(client)
        try:
            self.send(client, {"type": "hello", "user": user, "online": len(self)})
            opcode, payload = read_frame(stream)
            while opcode != CLOSE:
                if opcode == PING:
                    self.write(client, PONG, payload)
                elif opcode == TEXT and json.loads(payload).get("type") == "join":
                    self.send(client, {"type": "joined", "board": "main"})
                opcode, payload = read_frame(stream)
            self.write(client, CLOSE, payload[:2])
        finally:
            self.clients.discard(client)
