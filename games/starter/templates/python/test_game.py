"""Run with `python3 -m unittest`. The `lockstep` program must be on the PATH."""

import subprocess
import unittest
from pathlib import Path

from game import Rules, State

RUNTIME = "exec:python3 game.py"


class GameTest(unittest.TestCase):
    def lockstep(self, *arguments: str) -> None:
        result = subprocess.run(["lockstep", *arguments], cwd=Path(__file__).parent)
        self.assertEqual(result.returncode, 0)

    def test_the_door_needs_the_key(self) -> None:
        rules, east = Rules("level1"), {"direction": "east"}
        self.assertFalse(rules.accepts(State(rng=0, x=5, y=3), "move", east))
        self.assertTrue(rules.accepts(State(rng=0, x=5, y=3, has_key=True), "move", east))

    def test_the_traces_replay(self) -> None:
        self.lockstep("replay", "traces", "--runtime", RUNTIME)

    def test_it_is_deterministic(self) -> None:
        self.lockstep("check", RUNTIME, "--steps", "200")

    def test_it_can_always_be_won(self) -> None:
        self.lockstep("traverse", RUNTIME)
