"""Times `lockstep diff` on two CSV logs, and shows that its memory does not grow with them."""

import tempfile
from pathlib import Path

from measuring import lockstep, report_ratio, require

LENGTHS = (100_000, 1_000_000)


def write_log(path: Path, rows: int, number: str, last_error: int) -> Path:
    """The columns are written in the format `number`."""
    with path.open("w") as log:
        log.write("frame,input,x,y,speed\n")
        for row in range(rows):
            x = row * 37 % 65536 + last_error * (row == rows - 1)
            log.write(f"{row},{row // 9 % 256:{number}},{x:{number}},{row % 240},{row % 64 / 8}\n")
    return path


def main() -> None:
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in LENGTHS:
            run = lockstep("diff", write_log(Path(folder, "a.csv"), rows, "04X", 0),
                           write_log(Path(folder, "b.csv"), rows, "d", 1), "--json", code=1)
            require(run.reports()[0]["divergence"]["tick"] == rows - 1, run)
            print(f"  {rows:>10,} rows{run.seconds:8.2f} s{run.peak_bytes / 2**20:8.1f} MiB")
            peaks.append(run.peak_bytes)
    report_ratio("memory for ten times the rows", peaks[1] / peaks[0], 1.05, True)


if __name__ == "__main__":
    main()
