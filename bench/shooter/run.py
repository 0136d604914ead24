"""Records, replays, diffs and hashes a shooter-sized model, each beside bare SHA-256.

Exits with 1 if a result is wrong. dd shows how fast the disk takes the same bytes.
"""

import argparse
import hashlib
import json
import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from measuring import BUILD, interleaved, lockstep, report_ratio, require, run

PLUGIN = BUILD / "bench/shooter/shooter.so"
ENTITIES = 2000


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
    [report] = lockstep("replay", trace, "--runtime", PLUGIN, "--json", code=1).reports()
    found = report["divergence"]
    paths = [field["path"] for field in found["fields"]]
    require((found["tick"], paths) == (steps, ["/monsters/731/health"]), f"replay found {found}")


def time_traces(folder: Path, steps: int) -> dict[str, float]:
    """The seconds for each state."""
    record = partial(lockstep, "record", PLUGIN, "--random", steps, "-o")
    replay = partial(lockstep, "replay", "--runtime", PLUGIN, "--json")
    runs = interleaved({
        "record": partial(record, folder / "full"),
        "dd of that trace": partial(
            run, "dd", f"if={folder}/full", f"of={folder}/copy", "bs=4M", "conv=fsync"),
        "record, no disk": partial(record, os.devnull),
        "record --hash-only": partial(record, folder / "hashes", "--hash-only"),
        "replay": partial(replay, folder / "full"),
        "replay --hash-only": partial(replay, folder / "hashes"),
    }, rounds=5)
    for name in ("replay", "replay --hash-only"):
        require(runs[name].reports()[0]["hashed_frames"] == steps, runs[name])
    check_last_step(folder / "full", steps)
    return {name: result.seconds / (steps + 1) for name, result in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500)
    steps = parser.parse_args().steps
    [rates] = run(BUILD / "bench/shooter/rates", PLUGIN, steps).reports()
    size = rates.pop("canonical_bytes")
    print(f"{ENTITIES:,} entities, {rates.pop('packed_bytes'):,} bytes packed, {size:,} canonical")
    with tempfile.TemporaryDirectory() as folder:
        rates.update(time_traces(Path(folder), steps))
    for name, seconds in rates.items():
        ratio = rates["sha256"] / seconds
        print(f"{name:20}{size / seconds / 1e6:8,.0f} MB/s{ratio:7.2f} of bare SHA-256")
    report_ratio("recording to a file over bare SHA-256", rates["sha256"] / rates["record"], 0.5)


if __name__ == "__main__":
    main()
