"""Times `./dev demo` with an empty compiler cache, on the last commit and on the first release.

It needs a clone with its history, and takes about a quarter of an hour on two cores.
"""

import tempfile
from pathlib import Path

from measuring import ROOT, processor_seconds, report_ratio, run

RELEASE = "eca6fa8"


def cold_demo_seconds(commit: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        source.mkdir()
        run("git", "archive", "-o", f"{source}.tar", commit, cwd=ROOT)
        run("tar", "-xf", f"{source}.tar", cwd=source)
        before = processor_seconds()
        demo = run("env", f"CCACHE_DIR={scratch}/cache", "./dev", "demo", cwd=source)
        seconds = processor_seconds() - before
    print(f"  {commit:10}{seconds:8,.0f} processor seconds{demo.seconds:8,.0f} s", flush=True)
    return seconds


def main() -> None:
    ratio = cold_demo_seconds("HEAD") / cold_demo_seconds(RELEASE)
    report_ratio("a cold demo's processor time over the release's", ratio, 0.5, True)


if __name__ == "__main__":
    main()
