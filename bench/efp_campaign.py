"""Wins both laps of Escape from Pong by coarse search, and replays the win on the emulator."""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import EFP_EMULATOR, lockstep, require

STAGES = 26
MOST_SECONDS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="record the win on the emulator, as this trace")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        options = ("--campaign", "--coarse", "--stages", STAGES, "--witnesses", folder, "--json")
        search = lockstep("traverse", "efp", *options)
        reports = search.reports()
        won = sum(report["shortest_win"] is not None for report in reports)
        states = sum(report["states"] for report in reports)
        print(f"won {won} levels in {search.seconds:.2f} s, through {states:,} states")
        require(won == STAGES and search.seconds <= MOST_SECONDS, "not all won in time")

        trace = Path(folder, "campaign.jsonl")
        (replayed,) = lockstep("replay", trace, "--runtime", EFP_EMULATOR, "--json").reports()
        print(f"on the emulator: {replayed['verdict']} over {replayed['frames']} commands")
        if arguments.keep:
            lines = map(json.loads, trace.read_text(encoding="utf-8").splitlines())
            steps = [line for line in lines if line.get("op") == "step"]
            commands = Path(folder, "commands.jsonl")
            with commands.open("w", encoding="utf-8") as out:
                for step in steps:
                    print(json.dumps({"command": step["command"], "args": step["args"]}), file=out)
            lockstep("record", EFP_EMULATOR, "--commands", commands, "-o", arguments.keep)


if __name__ == "__main__":
    main()
