"""What the tests of verdicts share."""

import json
import tarfile
import time
from pathlib import Path

from harness import build_plugin, lockstep, python_runtime, write_lines

HERE = Path(__file__).resolve().parent


def bare(*options):
    return python_runtime(HERE / "bare_runtime.py", *options)


def c_counter(output, *macros, link=()):
    """Builds counter.c with these macros."""
    output = Path(output).resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    return build_plugin(HERE / "counter.c", output, *(f"-D{macro}" for macro in macros), link=link)


def command_file(*names, path="commands.jsonl"):
    return write_lines(path, [{"command": name, "args": {}} for name in names])


def record(runtime, *options, steps=3, path="trace.jsonl"):
    lockstep("record", runtime, "--commands", command_file(*["go"] * steps), "-o", path, *options)
    return path


def said(result):
    return result.stdout + result.stderr


def differing_paths(report):
    return [field["path"] for field in report["divergence"]["fields"]]


def failed_checks(report):
    return [check["name"] for check in report["checks"] if check["outcome"] == "failed"]


def certify(gates, code):
    """Packs the folder `package`, and certifies it into manifest.yaml."""
    with tarfile.open("package.tar", "w") as archive:
        archive.add("package")
    plan = {"version": 1, "engine": {"name": "counter", "version": "1"}, "commit": "a1" * 20}
    Path("plan.json").write_text(json.dumps({**plan, "gates": gates}))
    return lockstep("certify", "run", "plan.json", "--package", "package.tar",
                    "-o", "manifest.yaml", code=code)


def wait_until(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, "it ended too early"
        assert time.monotonic() < deadline
        time.sleep(0.005)
