"""Plays random legal commands on the tactics twin, and requires the model to answer alike.

Usage: tactics_agreement.py [--commands N] [--lockstep PATH] [SCENARIO...]

Every reply is compared, but for the wording of a refusal; so is each list of legal commands, and
the model's hash with hashlib's. Random play seldom gets far, so every other episode first follows
a random part of the scenario's recorded win. Neither those commands nor the illegal ones that are
slipped in are counted.
"""

import argparse
import collections
import hashlib
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "games" / "tactics"), str(ROOT / "sdk" / "python")]

from lockstep_runtime import Runtime  # noqa: E402
from twin import Tactics  # noqa: E402

Object = dict[str, Any]
EPISODE_COMMANDS = 200
BATCH_REQUESTS = 20_000


class Disagreement(Exception):
    pass


def recorded_win(scenario: str) -> tuple[int, list[Object]]:
    """The seed and the commands of a built-in scenario's winning trace; none for a file."""
    if scenario not in Tactics.scenarios:
        return 0, []
    text = (ROOT / "traces" / "tactics" / f"{scenario}-win.jsonl").read_text(encoding="utf-8")
    lines = [json.loads(line) for line in text.splitlines()]
    seed = next(line.get("seed", 0) for line in lines if line.get("op") == "reset")
    steps = [line for line in lines if line.get("op") == "step"]
    return seed, [{"command": step["command"], "args": step.get("args", {})} for step in steps]


class Player:
    """Plays on the twin, and keeps the transcript."""

    def __init__(self, scenario: str, seed: int) -> None:
        self.scenario = scenario
        self.random = random.Random(seed)
        self.twin = Runtime(Tactics)
        self.win = recorded_win(scenario)
        self.transcript: list[tuple[str, Object]] = []
        self.tally: collections.Counter[str] = collections.Counter()
        self.tick = self.sequence = 0

    def ask(self, **request: Any) -> Object:
        line = json.dumps(request)
        reply: Object = json.loads(self.twin.answer(line))
        self.transcript.append((line, reply))
        return reply

    def step(self, command: Object) -> bool:
        self.sequence += 1
        reply = self.ask(op="step", sequence=self.sequence, tick=self.tick, **command)
        self.tick = reply.get("tick", self.tick)
        self.tally.update(event["type"] for event in reply.get("events", []))
        return bool(reply["ok"])

    def try_an_illegal_command(self, legal: list[Object]) -> None:
        candidates: list[Object] = [
            {"command": "move", "args": {axis: self.random.randrange(-1, 66) for axis in "xy"}},
            {"command": "turn", "args": {"facing": self.random.choice(["north", "east"])}},
            {"command": "select", "args": {"soldier": self.random.randrange(-1, 4)}},
            *({"command": name, "args": {}} for name in ("wait", "fire", "use")),
        ]
        if (candidate := self.random.choice(candidates)) not in legal:
            self.step(candidate)

    def play_episode(self, most_commands: int) -> None:
        seed, opening = self.win
        if not opening or self.tally["episodes"] % 2 == 0:
            seed, opening = self.random.getrandbits(64), []
        self.tally["episodes"] += 1
        self.tick = self.sequence = 0
        self.ask(op="reset", scenario=self.scenario, seed=seed)
        for command in opening[:self.random.randrange(len(opening) or 1)]:
            self.step(command)
        for _ in range(most_commands):
            legal = self.ask(op="legal")["commands"]
            if not legal or self.random.randrange(12) == 0:
                self.try_an_illegal_command(legal)
            if not legal:
                return
            if not self.step(self.random.choice(legal)):
                raise Disagreement(f"the twin refuses what it listed: {self.transcript[-1]}")
            self.tally["commands"] += 1


def check_model(lockstep: Path, transcript: list[tuple[str, Object]]) -> None:
    requests = ['{"op":"hello","protocol":1}', *(request for request, _ in transcript)]
    served = subprocess.run(
        [lockstep, "serve", "tactics"],
        input="\n".join(requests) + "\n", stdout=subprocess.PIPE, text=True, check=True,
    )
    answers = served.stdout.splitlines()[1:]
    for (request, expected), answer in zip(transcript, answers, strict=True):
        if "values" in expected:
            canonical = json.dumps(expected["values"], sort_keys=True, separators=(",", ":"))
            expected["state_hash"] = hashlib.sha256(canonical.encode()).hexdigest()
        if {**expected, "message": ""} != {**json.loads(answer), "message": ""}:
            raise Disagreement(f"request: {request}\ntwin: {json.dumps(expected)}\nmodel: {answer}")


def agree(lockstep: Path, scenario: str, commands: int, seed: int = 0) -> collections.Counter[str]:
    """Counts the commands, episodes and events that were compared, or raises Disagreement."""
    player = Player(scenario, seed)
    while player.tally["commands"] < commands:
        player.play_episode(min(EPISODE_COMMANDS, commands - player.tally["commands"]))
        if len(player.transcript) >= BATCH_REQUESTS or player.tally["commands"] == commands:
            check_model(lockstep, player.transcript)
            player.transcript.clear()
    return player.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=Tactics.scenarios)
    parser.add_argument("--commands", type=int, default=100_000)
    parser.add_argument("--lockstep", type=Path, default=ROOT / "build" / "lockstep")
    arguments = parser.parse_args()
    for scenario in arguments.scenarios:
        try:
            tally = agree(arguments.lockstep, scenario, arguments.commands)
        except Disagreement as disagreement:
            sys.exit(f"{scenario}: the twin and the model disagree\n{disagreement}")
        print(
            f"{scenario}: agreed on {tally['commands']} commands in {tally['episodes']} episodes;"
            f" {tally['map_cleared']} maps cleared, {tally['squad_lost']} lost,"
            f" {tally['projectile_spawn']} shots",
            flush=True,
        )


if __name__ == "__main__":
    main()
