"""libFuzzer on each target in test/fuzz/. The inputs that it keeps carry over to the next run."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from builds import CLANG, ROOT, build, run


def survives(folder: Path, target: str, seconds: int) -> bool:
    log = folder / f"{target}.log"
    with log.open("w") as output:
        done = subprocess.run(
            [folder / "test/fuzz/fuzzer", folder / "corpus" / target, f"-max_total_time={seconds}",
             "-timeout=20", "-print_final_stats=1", f"-artifact_prefix={folder}/{target}-"],
            env={**os.environ, "LOCKSTEP_FUZZ_TARGET": target}, cwd=folder / "empty",
            stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )
    runs = sum(map(int, re.findall(r"executed_units: (\d+)", log.read_text(errors="replace"))))
    print(f"{target:20}{runs:12,} inputs  {f'FAILED: see {log}' if done.returncode else 'ok'}",
          flush=True)
    return done.returncode == 0


def fuzz(seconds: int, chosen: Sequence[str]) -> None:
    folder = build("fuzz", "-Db_sanitize=address,undefined", "-Db_lundef=false", "-Dmpi=disabled",
                   "-Doptimization=1", "-Dtests=enabled",
                   "-Dcpp_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all",
                   targets=("test/fuzz/fuzzer",), environment=CLANG)
    (folder / "empty").mkdir(exist_ok=True)
    run(sys.executable, "-m", "fuzz.seeds", folder / "corpus", cwd=ROOT / "test")
    targets = chosen or sorted(path.name for path in (folder / "corpus").iterdir())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if not all(list(pool.map(lambda target: survives(folder, target, seconds), targets))):
            sys.exit("verify: fix each find, and keep its input as a test of that parser")
