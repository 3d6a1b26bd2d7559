"""What the scripts beside this file share: a server on loopback, and a blocking client."""

import json
import os
import re
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE_S = 60
TOWERS = [{"id": 1, "x": 0, "y": 0, "range": 10}]
CRITTERS = [{"id": 8, "x": 9, "y": 9}, {"id": 7, "x": 3, "y": 4}]
ANSWER = [{"tower": 1, "critter": 7, "distance": 5}]


def wait_until(is_done: Callable[[], Any], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.02)


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def stacked_tick(towers: int, critters: int, **settings: object) -> bytes:
    """A packed tick with all critters on one spot, which no index can prune."""
    packed = {"count": critters, "columns": ["x", "y"]}
    tower: dict[str, object] = {"x": 3, "y": 4, **settings}
    header = {"towers": [tower] * towers, "packed": packed}
    return encode(header) + bytes(8 * critters)


class Program:
    """A child process with its output in a file. It is killed at the end of a `with`."""

    def __init__(self, command: list[str], **variables: str) -> None:
        self.log = tempfile.NamedTemporaryFile("a")
        inherited = {name: value for name, value in os.environ.items() if name != "PARAPET_TOKEN"}
        self.process = subprocess.Popen(
            command, stdout=self.log, stderr=self.log, env=inherited | variables
        )

    def output(self) -> str:
        return Path(self.log.name).read_text(errors="replace")

    def wait_for(self, text: str) -> None:
        wait_until(lambda: text in self.output() or self.process.poll() is not None, text)
        if text not in self.output():
            raise RuntimeError(f"exited without saying {text!r}: {self.output()}")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.log.close()


class Server(Program):
    def __init__(self, build: Path, options: list[str], **variables: str) -> None:
        super().__init__([str(build / "parapet-server"), "--port", "0", *options], **variables)
        self.wait_for("listening on tcp://")
        self.port = int(re.findall(r"tcp://127\.0\.0\.1:(\d+)", self.output())[0])

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


class Client:
    def __init__(self, port: int, tls: ssl.SSLContext | None = None) -> None:
        plain = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = tls.wrap_socket(plain, server_hostname="localhost") if tls else plain
        self.lines = self.socket.makefile("rb", 1 << 16)

    def read(self) -> bytes:
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server closed the connection")
        return line

    def ask(self, message: dict[str, Any]) -> dict[str, Any]:
        self.socket.sendall(encode(message))
        return dict(json.loads(self.read()))

    def close(self) -> None:
        self.lines.close()
        self.socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
