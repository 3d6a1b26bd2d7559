#!/usr/bin/env python3
"""Runs verifying bots beside ill-behaved clients, all on loopback, against a server that it starts.

It passes if no reply was wrong or lost, the server's memory stayed flat, and the server exited
cleanly with no sanitizer's report.
"""

import argparse
import json
import random
import signal
import socket
import statistics
import struct
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from harness import ANSWER, CRITTERS, TOWERS, Client, Program, Server, encode, stacked_tick

PLAIN = encode({"towers": TOWERS, "critters": CRITTERS})
LARGE = stacked_tick(4, 200_000)
COSTLY = stacked_tick(2000, 20_000, policy="random")
WORDY = stacked_tick(2000, 1, shots=16)
ROUND_S = 0.1
GROWTH_MAX = 1.25
# Until then the server's buffers are still growing to fit the load, and the sanitizers' too.
JUDGE_MEMORY_AFTER_S = 60
BOTS = [
    "--map classic --clients 8",
    "--map crossing --clients 4",
    "--scene skirmish --clients 16",
    "--scene siege --packed --rate 2",
]
Nuisance = Callable[[Client, random.Random], None]


def vanish_mid_tick(client: Client, chance: random.Random) -> None:
    tick = chance.choice([PLAIN, LARGE])
    client.socket.sendall(tick[: chance.randrange(1, len(tick))])
    reset = chance.randrange(2)
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))


def vanish_before_the_reply(client: Client, chance: random.Random) -> None:
    client.socket.sendall(chance.choice([PLAIN, LARGE, COSTLY, WORDY]) * 2)


def drip(client: Client, chance: random.Random) -> None:
    for byte in PLAIN:
        client.socket.sendall(bytes([byte]))
        time.sleep(chance.random() / 200)
    assert json.loads(client.read())["assignments"] == ANSWER


def stall_mid_tick(client: Client, _: random.Random) -> None:
    client.socket.sendall(PLAIN[:30])
    assert json.loads(client.read())["code"] == "timeout"


def never_read(client: Client, _: random.Random) -> None:
    with suppress(ConnectionError):
        client.socket.sendall(WORDY)
        for _round in range(10_000):
            client.socket.sendall(encode({"critters": CRITTERS}) * 1000)
        raise AssertionError("a client that never reads was not dropped")


def send_garbage(client: Client, chance: random.Random) -> None:
    client.socket.sendall(PLAIN + b"?" + chance.randbytes(chance.randrange(100_000)))
    assert json.loads(client.read())["assignments"] == ANSWER
    assert json.loads(client.read())["code"] == "bad_json"


def send_damaged_ticks(client: Client, chance: random.Random) -> None:
    ticks = bytearray(PLAIN * 20)
    for _ in range(3):
        ticks[chance.randrange(len(ticks))] = chance.choice(b'{}[]",:-0e\\\xff')
    client.socket.sendall(ticks)
    client.socket.shutdown(socket.SHUT_WR)
    assert {json.loads(line)["type"] for line in client.lines} <= {"targets", "error"}


NUISANCES: list[Nuisance] = [
    vanish_mid_tick,
    vanish_before_the_reply,
    drip,
    stall_mid_tick,
    never_read,
    send_garbage,
    send_damaged_ticks,
]


def pester(nuisance: Nuisance, port: int, seed: int, end: float) -> int:
    chance, rounds = random.Random(seed), 0
    while time.monotonic() < end:
        with Client(port) as client:
            nuisance(client, chance)
        rounds += 1
        time.sleep(ROUND_S)
    return rounds


def is_flat(samples_mib: list[float], seconds: float) -> bool:
    quarter = len(samples_mib) // 4
    early, late = (statistics.median(samples_mib[n * quarter :][:quarter]) for n in (1, 3))
    is_judged = seconds >= JUDGE_MEMORY_AFTER_S
    print(
        f"memory: {early:.1f} MiB in the second quarter, {late:.1f} in the last, "
        f"{max(samples_mib):.1f} at most{'' if is_judged else ' (too short a run to judge)'}"
    )
    return not is_judged or late <= early * GROWTH_MAX


def did_well(name: str, bot: Program) -> bool:
    status = bot.process.wait(120)
    if status != 0:
        print(f"{name}: status {status}\n{bot.output()}")
        return False
    report = json.loads(bot.output()[bot.output().index("{") :])
    print(f"{name}:", *(f"{key} {report[key]}" for key in ("ticks", "errors", "mismatches")))
    return bool(report["ticks"])


def soak(build: Path, server: Server, seconds: float, seed: int) -> bool:
    bot = [str(build / "parapet-bot"), "--connect", f"127.0.0.1:{server.port}", "--verify"]
    bot += ["--json", "--duration", str(seconds), "--seed", str(seed)]
    end = time.monotonic() + seconds
    with ExitStack() as stack:
        bots = {name: stack.enter_context(Program(bot + name.split())) for name in BOTS}
        pool = stack.enter_context(ThreadPoolExecutor(len(NUISANCES)))
        pests = {n.__name__: pool.submit(pester, n, server.port, seed, end) for n in NUISANCES}
        samples_mib = []
        while time.monotonic() < end and server.process.poll() is None:
            samples_mib.append(server.resident_mib())
            time.sleep(ROUND_S)
        for name, pest in pests.items():
            print(f"{name}: {pest.exception() or pest.result()!r}")
        verdicts = [not pest.exception() for pest in pests.values()]
        verdicts += [did_well(name, running) for name, running in bots.items()]
    return is_flat(samples_mib, seconds) and all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with parapet-server and parapet-bot")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    options = ["--engine", args.engine, "--message-timeout", "3", "--reply-timeout", "3"]
    with Server(args.build, options) as server:
        passed = soak(args.build, server, args.seconds, args.seed)
        server.process.send_signal(signal.SIGTERM)
        if server.process.wait(60) != 0 or "Sanitizer" in server.output():
            print(server.output())
            passed = False
    print("passed" if passed else f"FAILED with seed {args.seed}")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
