"""profiles/winemine.json: a Windows program that we did not write."""

import json
import random
from collections import Counter

from harness import ROOT, lockstep, lockstep_json, python_runtime
from oracle.target.wine import minesweeper
from oracle.target.wine.minesweeper import CELLS, Minesweeper, middle_of

WINEMINE = f"wine:{ROOT}/profiles/winemine.json"
MODEL = python_runtime(minesweeper.__file__)
PATIENT = ("--timeout", 200)


def inputs_of_a_game(seed):
    """Clicks, flags and chords. The player sees the mines, and the lower its care, hits more."""
    game, chance = Minesweeper("start"), random.Random(seed)
    board, care = game.reset(seed), chance.choice([0.8, 0.95, 1, 1])
    gestures = [[["left"], []]] * 4 + [[["right"], []], [["left", "right"], []], [[]] * 9]
    while game.status(board) == "running":
        gesture = chance.choice(gestures)
        is_careful = chance.random() < care
        wanted = {
            ("left",): [at for at in CELLS if board.marks[at] < 2 and at not in board.mines],
            ("right",): [at for at in CELLS if (at in board.mines) != (board.marks[at] == 2)],
        }.get(tuple(gesture[0]))
        cell = chance.choice(is_careful and wanted or CELLS)
        for buttons in gesture:
            args = {"buttons": buttons, **middle_of(cell)}
            game.step(board, "input", args, [])
            yield args, {"ok": True, "tick": board.ticks, "values": game.values(board),
                         "status": game.status(board)}


def write_game(seed, path):
    """Gives how it ended."""
    game = Minesweeper("start")
    lines = [{"op": "hello", "protocol": 1},
             {"ok": True, "engine": "model", "build": "1", "capabilities": []},
             {"op": "reset", "scenario": "start", "seed": seed},
             {"ok": True, "tick": 0, "values": game.values(game.reset(seed)), "status": "running"}]
    for tick, (args, reply) in enumerate(inputs_of_a_game(seed)):
        lines += [{"op": "step", "sequence": tick + 1, "tick": tick, "command": "input",
                   "args": args}, reply]
        if reply["status"] != "running":
            break
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return lines[-1]["status"]


def test_the_model_agrees_over_100_seeded_games(tmp_path):
    endings = Counter(write_game(seed, tmp_path / f"{seed}.jsonl") for seed in range(100))
    assert endings["won"] > 30 and endings["lost"] > 10
    reports = lockstep_json("replay", tmp_path, "--runtime", WINEMINE, *PATIENT, timeout=3000)
    assert [report["verdict"] for report in reports] == 100 * ["match"]


def test_random_clicks_replay_on_the_model(tmp_path):
    lockstep("record", WINEMINE, "--seed", 7, "--random", 200, *PATIENT, "-o", tmp_path / "t.jsonl")
    [report] = lockstep_json("replay", tmp_path / "t.jsonl", "--runtime", MODEL)
    assert report["hashed_frames"] > 5


def test_check_passes():
    [report] = lockstep_json("check", WINEMINE, "--steps", 60, *PATIENT, timeout=3000)
    passed = {check["name"] for check in report["checks"] if check["outcome"] == "passed"}
    assert passed >= {"repeatable", "reset", "legal", "inputs"}
