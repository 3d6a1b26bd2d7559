#!/usr/bin/env python3
"""Runs real HAProxy, with the shipped configuration, before two servers, and kills one.

usage: failover.py BUILD_FOLDER
"""

import socket
import ssl
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import ANSWER, CRITTERS, TOWERS, Client, Program, Server, wait_until

CONFIGURATION = Path(__file__).resolve().parents[2] / "tools/deploy/haproxy.cfg"
TOKEN = "sesame"
OPTIONS = ["--engine", "cpu", "--threads", "1"]


class Game:
    """Plays as a client should: after a lost connection, it sends its towers again."""

    def __init__(self, port: int, tls: ssl.SSLContext) -> None:
        self.port, self.tls, self.reconnects = port, tls, 0
        self.join()

    def join(self) -> None:
        self.client = Client(self.port, self.tls)
        assert self.client.ask({"type": "hello", "token": TOKEN})["type"] == "welcome"
        assert self.client.ask({"critters": CRITTERS})["code"] == "no_towers"
        assert self.client.ask({"towers": TOWERS, "critters": CRITTERS})["assignments"] == ANSWER

    def play(self) -> None:
        try:
            assert self.client.ask({"critters": CRITTERS})["assignments"] == ANSWER
        except OSError:
            self.client.close()
            self.reconnects += 1
            self.join()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def proxy_before(one: Server, two: Server, pem: Path) -> Iterator[tuple[Program, int]]:
    # Bound and not listening, this socket reserves a port that HAProxy can share.
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with Program(
            ["haproxy", "-db", "-f", str(CONFIGURATION)],
            PARAPET_LISTEN=f"127.0.0.1:{port}",
            PARAPET_CERTIFICATE=str(pem),
            PARAPET_SERVER_1=f"127.0.0.1:{one.port}",
            PARAPET_SERVER_2=f"127.0.0.1:{two.port}",
            PARAPET_MAX_CONNECTIONS="100",
        ) as proxy:
            wait_until(lambda: is_listening(port) or proxy.process.poll(), "HAProxy")
            assert proxy.process.poll() is None, proxy.output()
            yield proxy, port


def make_certificate(folder: Path) -> Path:
    pem = folder / "localhost.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-out", str(pem), "-keyout", f"{pem}.key"]
    subprocess.run([*request.split(), *names.split(), *files], check=True, capture_output=True)
    return pem


def count_rooms(server: Server) -> int:
    with Client(server.port) as client:
        client.ask({"type": "hello", "token": TOKEN})
        return int(client.ask({"type": "stats"})["rooms"])


def check_failover(one: Server, two: Server, pem: Path) -> None:
    tls = ssl.create_default_context(cafile=pem)
    with proxy_before(one, two, pem) as (_, port):
        with Client(port, tls) as stranger:
            assert stranger.ask({"type": "stats"})["code"] == "unauthorized"
        games = [Game(port, tls) for _ in range(8)]
        doomed = count_rooms(one)
        assert 3 <= doomed <= 5 and count_rooms(two) == len(games) - doomed
        one.process.kill()
        one.process.wait()
        for game in games * 5:
            game.play()
        reconnects = sorted(game.reconnects for game in games)
        assert reconnects == [0] * (len(games) - doomed) + [1] * doomed, reconnects
        assert count_rooms(two) == len(games)


def check_server_without_token_is_unused(careless: Server, careful: Server, pem: Path) -> None:
    tls = ssl.create_default_context(cafile=pem)
    with proxy_before(careless, careful, pem) as (proxy, port):
        proxy.wait_for("parapet/one is DOWN")
        games = [Game(port, tls) for _ in range(4)]
        assert count_rooms(careless) == 0 and games[0].reconnects == 0


def main(build: Path) -> None:
    with ExitStack() as stack:
        pem = make_certificate(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        one, two, careless = (
            stack.enter_context(Server(build, OPTIONS, PARAPET_TOKEN=token))
            for token in (TOKEN, TOKEN, "")
        )
        check_failover(one, two, pem)
        check_server_without_token_is_unused(careless, two, pem)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
