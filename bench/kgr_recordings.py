"""Records KGoldrunner's 330 recordings from the original, and replays them on the model."""

import argparse
import hashlib
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import KGR_ORIGINAL, lockstep, processor_seconds, report_ratio, require

RECORDINGS, TICKS = 330, 2_250_674


def record(folder: Path) -> None:
    before = processor_seconds()
    run = lockstep("record", KGR_ORIGINAL, "--scenario", "sol_*", "--scenario", "rec_*",
                   "--until-end", "--changes-only", "-o", folder / "{}.jsonl.zst")
    print(f"  recorded in {run.seconds:.0f} s, {processor_seconds() - before:.0f} s of processor")


def replay(folder: Path) -> float:
    before = processor_seconds()
    reports = lockstep("replay", folder, "--threads", 1, "--json").reports()
    seconds = processor_seconds() - before
    require({(report["verdict"], report["runtime"]) for report in reports} == {("match", "kgr")},
            "a trace does not match")
    compared = sum(report["hashed_frames"] for report in reports)
    require((len(reports), compared) == (RECORDINGS, TICKS), (len(reports), compared))
    print(f"  {RECORDINGS} recordings match on {TICKS:,} ticks, in {seconds:.1f} s of processor")
    return seconds


def replies_in(text: bytes) -> Iterator[bytes]:
    """What follows the tick in each reply of a trace of changes, by docs/formats.md."""
    reply = b""
    for line in text.splitlines()[3:]:
        if line.startswith(b"["):
            edits, pieces, at = json.loads(line)[1:], [], 0
            for kept, dropped, added in zip(edits[::3], edits[1::3], edits[2::3]):
                pieces += [reply[at:at + kept], added.encode()]
                at += kept + dropped
            yield (reply := b"".join([*pieces, reply[at:]]))
        elif line.startswith(b'{"ok"'):
            yield (reply := line[line.index(b",", line.index(b'"tick"')):])


def measure(folder: Path) -> None:
    replay_seconds = replay(folder)
    stored = plain = canonical = states = wins = 0
    hash_seconds = 0.0
    for trace in folder.iterdir():
        text = subprocess.run(["zstd", "-dc", trace], capture_output=True, check=True).stdout
        stored += trace.stat().st_size
        replies = list(replies_in(text))
        # Less than a plain trace, which also has requests, ticks and hashes.
        plain += sum(map(len, replies))
        wins += b'"status":"won"' in replies[-1]
        values = [reply[reply.index(b"{"):reply.index(b"}", reply.rindex(b'"tick_time"')) + 1]
                  for reply in replies]
        states += len(values)
        joined = b"".join(values)
        canonical += len(joined)
        start = time.process_time()
        hashlib.sha256(joined)
        hash_seconds += time.process_time() - start
    require((wins, states) == (RECORDINGS, TICKS + RECORDINGS), (wins, states))
    print(f"  {plain / 1e6:,.0f} MB plain, {stored / 1e6:.1f} MB stored; bare SHA-256 takes "
          f"{hash_seconds:.1f} s for their {canonical / 1e6:,.0f} MB of canonical states")
    report_ratio("replay over bare SHA-256", hash_seconds / replay_seconds, 0.33)
    report_ratio("stored size, in percent of the plain", 100 * stored / plain, 1, True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, help="keep them here, and record only if it is new")
    kept = parser.parse_args().traces
    with tempfile.TemporaryDirectory() as scratch:
        folder = kept or Path(scratch) / "traces"
        if not folder.exists():
            record(folder)
        measure(folder)


if __name__ == "__main__":
    main()
