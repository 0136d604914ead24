"""What the tactics tests share."""

import json
import shlex
import sys

from harness import ROOT, lockstep, parse_lines

sys.path[:0] = [str(ROOT / "bench"), str(ROOT / "games/tactics"), str(ROOT / "sdk/python")]

import tactics_agreement as agreement  # noqa: E402, F401
import twin  # noqa: E402, F401

MAPS = ROOT / "test/games/tactics/maps"
TRACES = ROOT / "traces/tactics"
TWIN = "exec:" + shlex.join([sys.executable, str(ROOT / "games/tactics/twin.py")])


def write_map(folder, content):
    path = folder / "map.json"
    path.write_text(json.dumps({"version": 1, **content}, indent=1))
    return path


def serve(*requests):
    """The model's replies to the requests that follow a hello."""
    lines = [{"op": "hello", "protocol": 1}, *requests]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    return parse_lines(lockstep("serve", "tactics", stdin=text).stdout)[1:]
