"""Seeks the exit of Freedoom's map01 on dsda-doom, with no model, and replays the way on
chocolate-doom. Further arguments go to `lockstep traverse`."""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import ROOT, lockstep, require

PROFILES = ROOT / "profiles/doom"
# Between levels, dsda-doom's player has no object and chocolate-doom's keeps the old one.
POSITION = ["/player/angle", "/player/x", "/player/y", "/player/z"]


def replay_on_chocolate(witness: Path, last_tick: int) -> None:
    replay = ("replay", witness, "--runtime", f"native:{PROFILES}/chocolate.json", "--json")
    [report] = lockstep(*replay, code=None).reports()
    if found := report.get("divergence"):
        fields = [field["path"] for field in found["fields"]]
        require((found["tick"], fields) == (last_tick, POSITION), found)
    lockstep(*replay, *(word for pointer in POSITION for word in ("--ignore", pointer)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    options, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as found:
        search = lockstep("traverse", f"native:{PROFILES}/dsda.json", "--scenario", "map01",
                          "--seek", "--max-time", 60 * options.minutes, "--witnesses", found,
                          "--json", *passed_on, code=None)
        [report] = search.reports()
        print(f"  {report['states']:,} cells in {search.seconds:.0f} s, by {report['guided_by']}")
        if "exit" not in report["reached"]:
            print(f"  the exit was not found within {options.minutes:g} minutes: MISSED")
            return
        witness = Path(report["witnesses"]["content:exit"])
        last = json.loads(witness.read_text().splitlines()[-1])
        require("exit" in last["reached"], last)
        replay_on_chocolate(witness, last["tick"])
        print(f"  map01 is left after {last['tick']:,} ticks, on chocolate-doom too: met")


if __name__ == "__main__":
    main()
