"""Records KGoldrunner's 330 recordings from the original, and replays them on the model."""

import argparse
import hashlib
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import KGR_ORIGINAL, lockstep, report_ratio, require

RECORDINGS, TICKS = 330, 2_250_674


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def record(folder: Path) -> None:
    before = children_seconds()
    run = lockstep("record", KGR_ORIGINAL, "--scenario", "sol_*", "--scenario", "rec_*",
                   "--until-end", "--values-only", "-o", folder / "{}.jsonl.zst")
    print(f"  recorded in {run.seconds:.0f} s, {children_seconds() - before:.0f} s of processor")


def replay(folder: Path) -> float:
    before = children_seconds()
    reports = lockstep("replay", folder, "--threads", 1, "--json").reports()
    seconds = children_seconds() - before
    require({(report["verdict"], report["runtime"]) for report in reports} == {("match", "kgr")},
            "a trace does not match")
    compared = sum(report["hashed_frames"] for report in reports)
    require((len(reports), compared) == (RECORDINGS, TICKS), (len(reports), compared))
    print(f"  {RECORDINGS} recordings match on {TICKS:,} ticks, in {seconds:.1f} s of processor")
    return seconds


def measure(folder: Path) -> None:
    replay_seconds = replay(folder)
    stored = plain = canonical = states = wins = 0
    hash_seconds = 0.0
    for trace in folder.iterdir():
        text = subprocess.run(["zstd", "-dc", trace], capture_output=True, check=True).stdout
        stored += trace.stat().st_size
        plain += len(text)
        wins += b'"status":"won"' in text[text.rindex(b"\n", 0, -1):]
        values = [line[line.index(b'{"cells"'):line.index(b"}", line.index(b'"tick_time"')) + 1]
                  for line in text.split(b"\n")[3::2]]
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
