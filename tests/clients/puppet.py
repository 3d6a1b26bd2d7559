"""Drives the Python client for contract.py: puppet.py PORT TOKEN TIMEOUT_S"""

import sys
import time
from array import array
from collections.abc import Callable

import parapet

ROOM = 'r"ö\n'
CRITTERS = [{"id": 8, "x": 9, "y": 9}, {"id": 7, "x": 3, "y": 4}]

client = parapet.Client(
    port=int(sys.argv[1]), token=sys.argv[2], timeout_s=int(sys.argv[3]), retry_s=0.05
)
replies: list[parapet.Targets | parapet.Error] = []


def next_reply() -> str:
    while not replies:
        replies.extend(client.poll(wait_s=0.01))
    reply = replies.pop(0)
    if isinstance(reply, parapet.Error):
        return f"{reply.code}: {reply.message}"
    assert reply.room == ROOM
    [(_, critter, distance, locked)] = reply.assignments
    return f"{reply.tick} {critter} {distance} {'locked' if locked else 'free'}"


def play(tick: Callable[[], bool]) -> str:
    while not tick() and not replies:
        replies.extend(client.poll())
        time.sleep(0.01)
    return next_reply()


def complaint(tick: Callable[[], bool]) -> str:
    try:
        return str(tick())
    except (TypeError, ValueError) as error:
        return f"{type(error).__name__}: {error}"


def obey(command: str, *words: str) -> object:
    if command == "tick":
        return play(lambda: client.tick(CRITTERS, ROOM))
    if command == "packed":
        count = int(words[0])
        xs = array("d", [50] * (count - 1) + [3])
        columns = {"id": range(count), "x": xs, "y": array("f", [4] * count)}
        return play(lambda: client.tick_packed(columns, ROOM))
    if command == "burst":
        return sum(client.tick(CRITTERS, ROOM) for _ in range(int(words[0])))
    if command == "misuse":
        pairs = memoryview(bytes(8)).cast("f", [1, 2])
        first = complaint(lambda: client.tick([{"pos": {3, 4}}], ROOM))
        return first + "; " + complaint(lambda: client.tick_packed({"x": pairs, "y": [0]}, ROOM))
    if command == "reply":
        return next_reply()
    if command == "leave":
        client.leave(ROOM)
    else:
        tower = {"id": 1, "x": float(words[0]), "y": 0, "policy": words[1], "lock": True}
        client.set_towers([tower], ROOM)
    return "ok"


for line in sys.stdin:
    print(obey(*line.split()), flush=True)
