"""Hunts for a divergence between the model and KGoldrunner in free play, under both rule sets."""

import argparse

from measuring import KGR_ORIGINAL, lockstep, require

# All 49 levels with the KGoldrunner rules, and 59 with the Traditional ones.
SCENARIOS = ("kgr:*", "GMEP:*", "sot:*", "plws:*0", "blb:*5", "GotD:*0", "GotD:*5", "MAZ:*3",
             "fd:*1", "GMGR:*2", "GRII:*0", "wad:*1", "CM:*7", "lars:*4", "plwv:*1", "cnt:*6",
             "tute:4", "tute:7", "tutea:[1-3]", "plwv:[23]", "cnt:1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=5_000, help="on each level")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chosen = [word for scenario in SCENARIOS for word in ("--scenario", scenario)]
    hunt = lockstep("compare", "kgr", KGR_ORIGINAL, *chosen, "--steps", options.ticks, "--seed",
                    options.seed, "--workers", 1, "-o", "kgr-divergence-{}.jsonl", "--json")
    reports = hunt.reports()
    require(len(reports) >= 100, f"only {len(reports)} levels")
    ticks = sum(report["hashed_frames"] for report in reports)
    seen = {what: sum(what in report["coverage"][kind]["seen"] for report in reports)
            for kind, what in (("events", "draw"), ("endings", "lost"), ("endings", "won"))}
    print(f"  no divergence in {ticks:,} ticks on {len(reports)} levels, in {hunt.seconds:.0f} s")
    print(f"  levels with a draw: {seen['draw']}, a death: {seen['lost']}, a win: {seen['won']}")


if __name__ == "__main__":
    main()
