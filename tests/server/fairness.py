#!/usr/bin/env python3
"""Times one skirmish client while another, on the same loop, does the worst that the limits allow.

A measurement and not a test. It starts its own server on loopback.
"""

import argparse
import json
import random
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import CRITTERS, TOWERS, Client, Server, encode, stacked_tick

SMALL = encode({"critters": CRITTERS})


def shuffled_string_ids(count: int, padding: int) -> bytes:
    ids = list(range(count))
    random.Random(1).shuffle(ids)
    critters = ",".join(f'{{"id":"{"a" * padding}{i}","x":1,"y":1}}' for i in ids)
    return f'{{"towers":[{{"x":0,"y":0}}],"critters":[{critters}]}}'.encode()


def most_locks() -> bytes:
    towers = [{"id": f"{i:0128}", "x": 0, "y": 0, "lock": True} for i in range(1 << 18)]
    return encode({"towers": towers, "critters": CRITTERS})


def escaped_ids(count: int, **settings: object) -> list[dict[str, object]]:
    """Each byte of these ids takes six in a reply."""
    return [{"id": f"{i:\x01>128}", "x": 0, "y": 0, **settings} for i in range(count)]


# What the other client sends first, and what it then repeats.
HOGS: dict[str, Callable[[], tuple[bytes, bytes]]] = {
    "nothing": lambda: (b"", b""),
    "small-ticks": lambda: (encode({"towers": TOWERS, "critters": []}), SMALL * 10_000),
    "errors": lambda: (b"", b"{}" * 100_000),
    "most-critters": lambda: (b"", stacked_tick(1 << 13, 1 << 22, policy="random", shots=16)),
    "most-towers": lambda: (b"", stacked_tick(1 << 18, 1 << 17, policy="random")),
    "slow-for-size": lambda: (b"", stacked_tick(512, 1 << 16, policy="random", shots=16)),
    "slow-inline": lambda: (b"", stacked_tick(128, 4096, policy="random", shots=16) * 10),
    "longest-sort": lambda: (b"", shuffled_string_ids(1 << 22, 24)),
    "inline-sort": lambda: (
        b"",
        shuffled_string_ids(15_000, 120) + shuffled_string_ids(80_000, 4),
    ),
    "long-id-sort": lambda: (b"", shuffled_string_ids(130_000, 120)),
    "most-locks": lambda: (most_locks(), SMALL),
    "longest-replies": lambda: (
        encode({"towers": escaped_ids(1 << 14, shots=16), "critters": []}),
        encode({"critters": escaped_ids(16)}),
    ),
    "longest-message": lambda: (b"", encode({"type": "leave", "padding": " " * (255 << 20)})),
}


@contextmanager
def hogging(port: int, first: bytes, repeated: bytes) -> Iterator[None]:
    def send() -> None:
        with suppress(OSError):
            client.socket.sendall(first)
            while repeated:
                client.socket.sendall(repeated)

    def discard() -> None:
        sink = bytearray(1 << 20)
        with suppress(OSError):
            while client.socket.recv_into(sink):
                pass

    with Client(port) as client:
        threads = [threading.Thread(target=work) for work in (send, discard)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            client.socket.shutdown(socket.SHUT_RDWR)
            for thread in threads:
                thread.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with parapet-server and parapet-bot")
    parser.add_argument("--seconds", default="10")
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--only", choices=HOGS, nargs="+", default=list(HOGS))
    parser.add_argument("--record", metavar="DIR", help="have the server record into this folder")
    args = parser.parse_args()
    options = ["--engine", args.engine, "--threads", "1"]
    options += ["--record", args.record] if args.record else []
    print(f"{'beside':16}{'p50 ms':>9}{'p99 ms':>9}{'max ms':>9}")
    for name in args.only:
        load = HOGS[name]()
        with Server(args.build, options) as server:
            bot = [str(args.build / "parapet-bot"), "--connect", f"127.0.0.1:{server.port}"]
            bot += ["--rate", "200", "--duration", args.seconds, "--verify", "--json"]
            with hogging(server.port, *load):
                report = json.loads(subprocess.run(bot, check=True, capture_output=True).stdout)
        figures = (f"{report[key]:9.2f}" for key in ("p50_ms", "p99_ms", "max_ms"))
        print(f"{name:16}", *figures, sep="", flush=True)


if __name__ == "__main__":
    main()
