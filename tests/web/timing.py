#!/usr/bin/env python3
"""Times the same ticks over TCP and over WebSocket: tests/web/timing.py BUILD_DIR

The messages are encoded beforehand, and the two doors take turns on one server."""

import json
import os
import random
import re
import socket
import statistics
import struct
import subprocess
import sys
import time

SECONDS_A_TICK_SIZE = 4
HANDSHAKE = (
    b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: cGFyYXBldCB0ZXN0IGtleQ==\r\n\r\n"
)


class Door:
    def __init__(self, port: int, is_websocket: bool) -> None:
        self.is_websocket = is_websocket
        self.socket = socket.create_connection(("127.0.0.1", port), 30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if is_websocket:
            self.time(HANDSHAKE, ending=b"\r\n\r\n")

    def wrap(self, message: bytes) -> bytes:
        if not self.is_websocket:
            return message
        mask, size = os.urandom(4), len(message)
        masked = int.from_bytes(message, "big") ^ int.from_bytes((mask * size)[:size], "big")
        length = struct.pack(">BH", 254, size) if size < 1 << 16 else struct.pack(">BQ", 255, size)
        return b"\x82" + length + mask + masked.to_bytes(size, "big")

    def time(self, request: bytes, ending: bytes = b"") -> float:
        ending = ending or (b"}]}" if self.is_websocket else b"}]}\n")
        start = time.perf_counter()
        self.socket.sendall(request)
        tail = b""
        while not tail.endswith(ending):
            if not (chunk := self.socket.recv(1 << 17)):
                raise ConnectionError(tail)
            tail = tail[-200:] + chunk
        return time.perf_counter() - start


def make_ticks(towers: int, critters: int, is_packed: bool) -> tuple[bytes, bytes]:
    """One that sets the towers, and the one to time."""
    side = 4 * critters**0.5
    draw = random.Random(1)
    values = [round(draw.uniform(0, side), 2) for _ in range(2 * (critters + towers))]
    spots = [{"id": i, "x": values[2 * i], "y": values[2 * i + 1]} for i in range(towers)]
    first = json.dumps({"towers": spots, "critters": spots[:1]}).encode()
    xs, ys = values[-2 * critters : -critters], values[-critters:]
    if is_packed:
        head = json.dumps({"packed": {"count": critters, "columns": ["x", "y"]}})
        return first, head.encode() + b"\n" + struct.pack(f"<{2 * critters}f", *xs, *ys)
    crowd = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(zip(xs, ys))]
    return first, json.dumps({"critters": crowd}, separators=(",", ":")).encode()


def compare(doors: list[Door], towers: int, critters: int, is_packed: bool) -> None:
    first, tick = make_ticks(towers, critters, is_packed)
    for door in doors:
        door.time(door.wrap(first))
    requests = [door.wrap(tick) for door in doors]
    rounds = []
    end = time.monotonic() + SECONDS_A_TICK_SIZE
    while time.monotonic() < end:
        rounds.append([door.time(request) for door, request in zip(doors, requests)])
    tcp, websocket = (1e6 * statistics.median(times) for times in zip(*rounds))
    form = "packed" if is_packed else "JSON"
    print(f"{towers:6} {critters:9} {form:>7} {tcp:10.0f} {websocket:13.0f}")


def main() -> None:
    command = [f"{sys.argv[1]}/parapet-server", "--port=0", "--engine=cpu", "--threads=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            greeting = "".join(server.stdout.readline() for _ in range(3))
            http, tcp = map(int, re.findall(r"://127\.0\.0\.1:(\d+)", greeting))
            doors = [Door(tcp, is_websocket=False), Door(http, is_websocket=True)]
            print("towers  critters    form     TCP µs  WebSocket µs")
            compare(doors, 32, 256, is_packed=False)
            compare(doors, 1024, 65536, is_packed=False)
            compare(doors, 1024, 65536, is_packed=True)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
