"""The tests under ASan with UBSan, and the parallel ones under TSan."""

import os
import shutil
import sys
from pathlib import Path

from builds import CORE_ONLY, build, run

PARALLEL_TESTS = (
    "test/traverse", "test/games/test_pegs.py", "test/games/tactics/test_tactics_findings.py",
    "test/replay/test_trace_files.py", "test/replay/test_long_traces.py",
)


def run_tests(folder: Path, *arguments: str) -> None:
    """Reports go to files, so that a test that expects a failure cannot hide one."""
    logs = folder / "reports"
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir()
    options = f"log_path={logs}/report:print_stacktrace=1"
    environment = {
        "LOCKSTEP_BUILD": str(folder),
        "UBSAN_OPTIONS": options,
        "TSAN_OPTIONS": options,
        # Tests crash cores on purpose, and the crash must stay a signal. The Beetle and DeSmuME
        # cores free what they made with new[].
        "ASAN_OPTIONS": f"{options}:handle_segv=0:alloc_dealloc_mismatch=0",
        "LSAN_OPTIONS": f"suppressions={Path(__file__).with_name('foreign_leaks.txt')}"
                        ":print_suppressions=0",
    }
    try:
        run(sys.executable, "-m", "pytest", "-q", "-n", os.cpu_count(), "-m", "not unsanitized",
            *arguments, environment=environment)
    finally:
        reports = sorted(logs.iterdir())
        for report in reports[:5]:
            print(report.read_text(errors="replace"))
    if reports:
        sys.exit(f"verify: {len(reports)} sanitizer reports in {logs}")


def address() -> None:
    folder = build("address", "-Dauto_features=enabled", "-Db_sanitize=address,undefined",
                   "-Doptimization=1", "-Dcpp_args=-fno-sanitize-recover=all", targets=())
    run("meson", "test", "-C", folder, "--no-rebuild", "--print-errorlogs")
    run_tests(folder, "--ignore=test/packaging")


def thread() -> None:
    folder = build("thread", CORE_ONLY, "-Db_sanitize=thread", "-Doptimization=1")
    # This build has neither MPI, which TSan cannot follow, nor emulators.
    run_tests(folder, "-k", "not ranks and not another_mpi and not emulator", *PARALLEL_TESTS)
