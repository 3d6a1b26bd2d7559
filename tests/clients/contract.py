#!/usr/bin/env python3
"""Holds each client in tools/clients/ to the same promises, against a real server.

A puppet in the client's language takes a command a line, and prints a line for each:

    towers X POLICY   sets one locking tower at (X, 0)
    tick              ticks until one is taken, and prints the next reply
    packed COUNT      likewise, from columns; the last critter is the near one
    burst COUNT       ticks that often without waiting, and prints how many were taken
    reply             prints the next reply
    leave             leaves the room
    misuse            ticks with what cannot be sent, and prints the exceptions
    fumble            makes the handler of replies throw from now on
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLIENTS = HERE.parent.parent / "tools/clients"
BUILD = Path(os.environ.get("PARAPET_BUILD_DIR", HERE.parent.parent / "build"))
TOKEN = 'p"wn\\ö'
ENVIRONMENT = os.environ | {"PARAPET_TOKEN": TOKEN, "PYTHONPATH": str(CLIENTS / "python")}
EXAMPLE_OUTPUT = "".join(
    f"tick {tick}: tower 1 shoots critter 7 at {distance}\n"
    for tick, distance in [(1, 5), (2, 4), (3, 5)]
)


def freeze(child: "subprocess.Popen[str]") -> None:
    child.send_signal(signal.SIGSTOP)
    os.waitpid(child.pid, os.WUNTRACED)


class Contract(unittest.TestCase):
    puppet: list[str]
    example: list[str]
    uses_http_port = False

    def setUp(self) -> None:
        self.start_server(0, 0)

    def start(self, command: list[str]) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=ENVIRONMENT)
        self.addCleanup(child.__exit__, None, None, None)
        self.addCleanup(child.kill)
        return child

    def start_server(self, port: int, http_port: int) -> None:
        ports = [f"--port={port}", f"--http-port={http_port}"]
        self.server = self.start([str(BUILD / "parapet-server"), "--engine=cpu", *ports])
        assert self.server.stdout
        greeting = "".join(self.server.stdout.readline() for _ in range(3))
        self.http_port, self.port = map(int, re.findall(r"://127\.0\.0\.1:(\d+)", greeting))

    def start_game(self, token: str = TOKEN, timeout_s: int = 30) -> None:
        port = self.http_port if self.uses_http_port else self.port
        self.game = self.start([*self.puppet, str(port), token, str(timeout_s)])
        self.expect("towers 0 nearest", "ok")

    def expect(self, command: str, pattern: str) -> None:
        assert self.game.stdout
        print(command, file=self.game.stdin, flush=True)
        self.assertRegex(self.game.stdout.readline(), f"^{pattern}$")

    def test_example_prints_its_shots_and_fails_without_a_server(self) -> None:
        command = [*self.example, str(self.port)]
        output = subprocess.check_output(command, text=True, env=ENVIRONMENT, timeout=60)
        self.assertEqual(output, EXAMPLE_OUTPUT)
        self.server.kill()
        self.server.wait()
        failed = subprocess.run(command, text=True, capture_output=True, timeout=60)
        self.assertEqual((failed.returncode, failed.stderr[:13]), (1, "disconnected:"))

    def test_towers_stay_until_they_are_replaced(self) -> None:
        self.start_game()
        self.expect("tick", "0 7 5 free")
        self.expect("tick", "1 7 5 locked")
        self.expect("towers 1.5 nearest", "ok")
        self.expect("tick", r"2 7 4\.272\d* locked")
        self.expect("leave", "ok")
        self.expect("towers 0 farthest", "ok")
        self.expect("tick", r"0 8 12\.72\d* free")

    def test_packed_columns_get_the_same_answer(self) -> None:
        self.start_game()
        self.expect("packed 500000", "0 499999 5 free")

    def test_refused_towers_are_reported_until_they_are_mended(self) -> None:
        self.start_game()
        self.expect("tick", "0 7 5 free")
        self.expect("towers 0 bravest", "ok")
        self.expect("tick", "bad_request: .*policy.*")
        self.expect("tick", "bad_request: .*policy.*")
        self.expect("towers 0 nearest", "ok")
        self.expect("tick", "3 7 5 locked")

    def test_ticks_in_flight_never_play_with_towers_that_were_replaced(self) -> None:
        self.start_game()
        self.expect("tick", "0 7 5 free")
        self.expect("towers 0 bravest", "ok")
        freeze(self.server)
        self.expect("burst 3", "3")
        self.server.send_signal(signal.SIGCONT)
        for _ in range(3):
            self.expect("reply", "bad_request: .*policy.*")

    def test_reply_that_came_during_a_breakpoint_is_not_a_timeout(self) -> None:
        self.start_game(timeout_s=2)
        self.expect("tick", "0 7 5 free")
        freeze(self.server)
        self.expect("burst 1", "1")
        time.sleep(0.3)
        freeze(self.game)
        self.server.send_signal(signal.SIGCONT)
        time.sleep(2)
        self.game.send_signal(signal.SIGCONT)
        self.expect("reply", "1 7 5 locked")
        self.expect("tick", "2 7 5 locked")

    def test_wrong_token_is_reported(self) -> None:
        self.start_game(token="guess")
        self.expect("tick", "unauthorized: .*")

    def test_towers_are_sent_again_after_a_restart_or_a_crash(self) -> None:
        self.start_game()
        for ending, code in [(signal.SIGTERM, "shutting_down"), (signal.SIGKILL, "disconnected")]:
            self.expect("tick", r"\d+ 7 5 free")
            self.server.send_signal(ending)
            self.expect("reply", f"{code}: .*")
            self.server.wait()
            self.expect("tick", "disconnected: .*")
            self.start_server(self.port, self.http_port)
        self.expect("tick", r"[1-9]\d* 7 5 free")

    def test_frozen_server_costs_ticks_but_never_holds_the_game(self) -> None:
        self.start_game(timeout_s=3)
        self.expect("tick", "0 7 5 free")
        freeze(self.server)
        self.expect("burst 100", "8")
        self.expect("reply", "disconnected: no reply within.*")
        self.server.send_signal(signal.SIGCONT)
        self.expect("tick", r"\d{3,} 7 5 free")


class Python(Contract):
    puppet = [sys.executable, str(HERE / "puppet.py")]
    example = [sys.executable, str(CLIENTS / "python/example.py")]

    def test_input_that_cannot_be_sent_is_named_and_costs_nothing(self) -> None:
        self.start_game()
        self.expect("misuse", "TypeError: .* got set; ValueError: column 'x' .* one dimension")
        self.expect("tick", r"\d 7 5 free")


class NodeOverTcp(Contract):
    puppet = ["node", str(HERE / "puppet.mjs"), "tcp"]
    example = ["node", str(CLIENTS / "javascript/example.mjs")]

    def test_packed_id_that_would_wrap_is_refused(self) -> None:
        self.start_game()
        self.expect("misuse", "RangeError: packed ids .*")
        self.expect("tick", r"\d 7 5 free")

    def test_handler_that_throws_costs_no_other_reply(self) -> None:
        self.start_game()
        self.expect("tick", "0 7 5 free")
        self.expect("fumble", "ok")
        self.expect("burst 8", "8")
        for tick in range(1, 9):
            self.expect("reply", f"{tick} 7 5 locked")


class NodeOverWebSocket(NodeOverTcp):
    puppet = ["node", "--experimental-websocket", "--no-warnings", str(HERE / "puppet.mjs"), "ws"]
    uses_http_port = True


class CSharp(Contract):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.puppet = cls.compile(HERE / "Puppet.cs", Path(folder.name))
        cls.example = cls.compile(CLIENTS / "csharp/Example.cs", Path(folder.name))

    @staticmethod
    def compile(source: Path, folder: Path) -> list[str]:
        program = str(folder / f"{source.stem}.exe")
        options = ["-warnaserror", "-r:System.Runtime.Serialization", f"-out:{program}"]
        subprocess.check_call(["mcs", *options, str(source), str(CLIENTS / "csharp/Parapet.cs")])
        return ["mono", program]

    def test_packed_columns_get_the_same_answer(self) -> None:
        self.skipTest("the C# client sends JSON only")


del Contract

if __name__ == "__main__":
    signal.alarm(600)
    unittest.main()
