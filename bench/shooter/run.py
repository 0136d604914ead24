"""Records, replays, diffs and hashes a shooter-sized model, each beside bare SHA-256.

Exits with 1 if a result is wrong. The target for each ratio is one third.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("LOCKSTEP_BUILD", Path(__file__).resolve().parents[2] / "build"))
PLUGIN = BUILD / "bench/shooter/shooter.so"
ENTITIES = 2000


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"wrong result: {failure}")


def lockstep(*arguments: object, code: int = 0) -> tuple[float, str]:
    """The seconds that the whole command took, and its output."""
    start = time.perf_counter()
    command = [str(word) for word in (BUILD / "lockstep", *arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    require(result.returncode == code, f"{command} gave {result.returncode}\n{result.stderr}")
    return seconds, result.stdout


def python_hash(values: Any) -> str:
    text = json.dumps(values, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def check_last_step(trace: Path, steps: int) -> None:
    """Python must agree with the last hash, and replay must find one field changed there."""
    earlier, last_line = trace.read_bytes().rstrip().rsplit(b"\n", 1)
    reply = json.loads(last_line)
    values = reply["values"]
    require(reply["state_hash"] == python_hash(values), "Python gives another hash")
    count = 1 + sum(len(values[pool]) for pool in ("monsters", "projectiles", "fixtures"))
    require(count == ENTITIES, f"there are {count} entities")

    values["monsters"][731]["health"] += 1
    reply["state_hash"] = python_hash(values)
    trace.write_bytes(earlier + b"\n" + json.dumps(reply).encode() + b"\n")
    report = json.loads(lockstep("replay", trace, "--runtime", PLUGIN, "--json", code=1)[1])
    found = report["divergence"]
    paths = [field["path"] for field in found["fields"]]
    require((found["tick"], paths) == (steps, ["/monsters/731/health"]), f"replay found {found}")


def time_traces(folder: Path, steps: int) -> dict[str, float]:
    seconds = {}
    trace = folder / "trace.jsonl"
    for label, options in ((" --hash-only", ["--hash-only"]), ("", [])):
        recording, _ = lockstep("record", PLUGIN, "--random", steps, "-o", trace, *options)
        replaying, report = lockstep("replay", trace, "--runtime", PLUGIN, "--json")
        require(json.loads(report)["hashed_frames"] == steps, f"replay said {report}")
        seconds["record" + label] = recording / (steps + 1)
        seconds["replay" + label] = replaying / (steps + 1)
    check_last_step(trace, steps)
    without_disk, _ = lockstep("record", PLUGIN, "--random", steps, "-o", os.devnull)
    seconds["record, no disk"] = without_disk / (steps + 1)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500)
    steps = parser.parse_args().steps
    rates = json.loads(
        subprocess.check_output([BUILD / "bench/shooter/rates", PLUGIN, str(steps)])
    )
    size = rates.pop("canonical_bytes")
    print(f"{ENTITIES:,} entities, {rates.pop('packed_bytes'):,} bytes packed, {size:,} canonical")
    with tempfile.TemporaryDirectory() as folder:
        rates.update(time_traces(Path(folder), steps))
    for name, seconds in rates.items():
        ratio = rates["sha256"] / seconds
        print(f"{name:20}{size / seconds / 1e6:8,.0f} MB/s{ratio:7.2f} of bare SHA-256")


if __name__ == "__main__":
    main()
