"""A Parapet client that never blocks a game's frame. Copy this file; it needs only Python 3.10.

    client = parapet.Client()
    client.set_towers([{"id": 1, "x": 0, "y": 0, "range": 10}])
    while playing:
        client.tick([{"id": 7, "x": 3, "y": 4}])
        for reply in client.poll():
            ...
"""

import json
import os
import selectors
import socket
import sys
import time
from array import array
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Label = int | str
Entity = Mapping[str, Any]

_INTEGER_COLUMNS = {"id": "i", "priority": "i", "layers": "I"}


class Assignment(NamedTuple):
    tower: Label
    critter: Label
    distance: float
    locked: bool


class Targets(NamedTuple):
    room: Label
    tick: int
    assignments: list[Assignment]
    ignored: list[str]  # keys that the server does not know, each reported once


class Error(NamedTuple):
    code: str  # one of the protocol's, or "disconnected"
    message: str
    room: Label | None = None
    tick: int | None = None


@dataclass
class _Room:
    towers: list[Entity]
    server_has_towers: bool = False
    next_tick: int = 0
    unanswered: int = 0


class _Request(NamedTuple):
    deadline: float
    room: _Room | None
    towers: list[Entity] | None  # the room's, when this was sent


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"expected a dict, list, number or string, got {type(value).__name__}")
    return value.tolist()


def _encode(message: Entity) -> bytes:
    return json.dumps(message, separators=(",", ":"), default=_from_numpy).encode() + b"\n"


def _pack(name: str, values: Any) -> bytes:
    code = _INTEGER_COLUMNS.get(name, "f")
    try:
        view = memoryview(values)
        column = array(code, view.tobytes() if view.format == code else view.tolist())
    except (TypeError, NotImplementedError):
        column = array(code, values)
    if len(column) != len(values):
        raise ValueError(f"column {name!r} must have one dimension")
    if sys.byteorder == "big":
        column.byteswap()
    return column.tobytes()


class Client:
    """Connects with the first tick, and again after a failure. For one thread at a time."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = 7420,
        token: str | None = None,
        *,
        unanswered_max: int = 8,
        retry_s: float = 0.5,
        timeout_s: float = 30,
    ) -> None:
        """Looks the host up, which is the only call that can wait."""
        self._addresses = deque(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        self._token = token
        self._unanswered_max = unanswered_max
        self._retry_s = retry_s
        self._timeout_s = timeout_s
        self._rooms: dict[Label, _Room] = {}
        self._socket: socket.socket | None = None
        self._is_connected = False
        self._retry_at = 0.0
        self._unsent = bytearray()
        self._received = bytearray()
        self._awaited: deque[_Request] = deque()
        self._replies: list[Targets | Error] = []

    def set_towers(self, towers: Iterable[Entity], room: Label = "default") -> None:
        """They go with the room's ticks until one is accepted, and again after a reconnect."""
        state = self._rooms.setdefault(room, _Room([]))
        state.towers = list(towers)
        state.server_has_towers = False

    def tick(self, critters: Iterable[Entity], room: Label = "default", **keys: int) -> bool:
        """False if the tick was skipped: the server is away, or too far behind.

        `keys` may be `tick` and `seed`."""
        return self._send_tick(room, {"critters": list(critters), **keys})

    def tick_packed(self, columns: Mapping[str, Any], room: Label = "default", **keys: int) -> bool:
        """As `tick`, from columns such as {"x": xs, "y": ys}: arrays, NumPy arrays or lists."""
        counts = {len(values) for values in columns.values()}
        if len(counts) != 1:
            raise ValueError(f"the columns must have one length, but have {sorted(counts)}")
        packed = {"count": counts.pop(), "columns": list(columns)}
        body = b"".join(_pack(name, values) for name, values in columns.items())
        return self._send_tick(room, {"packed": packed, **keys}, body)

    def leave(self, room: Label = "default") -> None:
        if self._rooms.pop(room, None) and self._socket:
            self._send(_encode({"type": "leave", "room": room}))

    def poll(self, wait_s: float = 0) -> list[Targets | Error]:
        """Gives the replies that have come, in order. Waits up to `wait_s` if one is owed."""
        give_up_at = time.monotonic() + wait_s
        self._exchange(0)
        while not self._replies and self._awaited and time.monotonic() < give_up_at:
            self._exchange(min(give_up_at, self._awaited[0].deadline) - time.monotonic())
        replies, self._replies = self._replies, []
        return replies

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._is_connected = False
        self._unsent.clear()
        self._received.clear()
        self._awaited.clear()
        for state in self._rooms.values():
            state.server_has_towers = False
            state.unanswered = 0

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send_tick(self, room: Label, keys: dict[str, Any], body: bytes = b"") -> bool:
        if room not in self._rooms:
            raise ValueError(f"call set_towers for room {room!r} before its first tick")
        state = self._rooms[room]
        message: dict[str, Any] = {"room": room, "tick": state.next_tick, **keys}
        state.next_tick = message["tick"] + 1
        if state.unanswered >= self._unanswered_max or not (self._socket or self._connect()):
            return False
        if not state.server_has_towers:
            message["towers"] = state.towers
        self._send(_encode(message) + body, state)
        state.unanswered += 1
        self._exchange(0)
        return True

    def _send(self, message: bytes, room: _Room | None = None) -> None:
        self._unsent += message
        deadline = time.monotonic() + self._timeout_s
        self._awaited.append(_Request(deadline, room, room.towers if room else None))

    def _connect(self) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        family, kind, _, _, address = self._addresses[0]
        try:
            self._socket = socket.socket(family, kind)
            self._socket.setblocking(False)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.connect(address)
        except BlockingIOError:
            pass
        except OSError as error:
            self._fail(Error("disconnected", str(error)))
            return False
        if self._token:
            self._send(_encode({"type": "hello", "token": self._token}))
        return True

    def _fail(self, error: Error) -> None:
        if not self._is_connected:
            self._addresses.rotate(-1)  # "localhost" may be ::1 first
        self._replies.append(error)
        self._retry_at = time.monotonic() + self._retry_s
        self.close()

    def _exchange(self, wait_s: float) -> None:
        if not (link := self._socket):
            return
        wanted = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
        with selectors.DefaultSelector() as selector:
            selector.register(link, wanted)
            events = sum(ready for _, ready in selector.select(wait_s))
        try:
            if events and not self._is_connected:
                if number := link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                    raise OSError(number, os.strerror(number))
                self._is_connected = True
            if events & selectors.EVENT_READ:
                self._receive(link)
            if events & selectors.EVENT_WRITE and self._socket:
                del self._unsent[: link.send(self._unsent)]
            if self._awaited and time.monotonic() > self._awaited[0].deadline:
                raise TimeoutError(f"no reply within {self._timeout_s} s")
        except BlockingIOError:
            pass
        except OSError as error:
            self._fail(Error("disconnected", str(error)))

    def _receive(self, link: socket.socket) -> None:
        if not (chunk := link.recv(1 << 20)):
            raise ConnectionError("the server closed the connection")
        self._received += chunk
        if b"\n" in chunk:
            *lines, self._received = self._received.split(b"\n")
            for line in lines:
                self._accept(line)

    def _accept(self, line: bytearray) -> None:
        if not line.startswith(b"{"):
            raise ConnectionError("this is not the game port of a Parapet server")
        reply = json.loads(line)
        _, room, towers = self._awaited.popleft() if self._awaited else (0, None, None)
        if room:
            room.unanswered -= 1
            room.server_has_towers |= reply["type"] == "targets" and towers is room.towers
        if reply["type"] == "targets":
            shots = [
                Assignment(shot["tower"], shot["critter"], shot["distance"], "locked" in shot)
                for shot in reply["assignments"]
            ]
            ignored = reply.get("ignored", [])
            self._replies.append(Targets(reply["room"], reply["tick"], shots, ignored))
        elif reply["type"] == "error":
            error = Error(reply["code"], reply["message"], reply.get("room"), reply.get("tick"))
            if reply["fatal"]:
                self._fail(error)
            else:
                self._replies.append(error)
