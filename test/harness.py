"""Runs the real program for the end-to-end tests."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build")).resolve()
LOCKSTEP = BUILD / "lockstep"


def lockstep(*arguments, code=0, stdin="", timeout=300, **options):
    """Runs lockstep and asserts its exit code, unless `code` is None."""
    command = [str(LOCKSTEP), *map(str, arguments)]
    result = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=timeout, **options
    )
    assert code is None or result.returncode == code, (
        f"{command} gave {result.returncode}, not {code}\n{result.stdout[-3000:]}{result.stderr}"
    )
    return result


def parse_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def lockstep_json(*arguments, **options):
    """The objects that a command prints with --json."""
    return parse_lines(lockstep(*arguments, "--json", **options).stdout)


def read_lines(path):
    return parse_lines(Path(path).read_text(encoding="utf-8"))


def write_lines(path, objects):
    lines = (json.dumps(item, separators=(",", ":"), ensure_ascii=False) for item in objects)
    Path(path).write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def python_runtime(script, *options):
    """The spelling of a Python script that needs only the standard library."""
    return "exec:exec " + shlex.join(map(str, [sys.executable, "-S", script, *options]))


def served(runtime):
    """The spelling of this runtime behind `lockstep serve`."""
    return "exec:exec " + shlex.join([str(LOCKSTEP), "serve", str(runtime)])


def counter(*options):
    """The spelling of counter_runtime.py with these options."""
    return python_runtime(ROOT / "test/counter_runtime.py", *options)


def compile_source(source, *flags, include=ROOT):
    """Runs the C or C++ compiler, through ccache if there is one, and returns the process."""
    compiler = ["cc"] if Path(source).suffix == ".c" else ["c++", "-std=c++20"]
    command = [*["ccache"] * bool(shutil.which("ccache")), *compiler, f"-I{include}", *flags]
    return subprocess.run([*map(str, command), source], capture_output=True, text=True)


def build_plugin(source, output, *flags, include=ROOT, link=()):
    """Makes a shared library of one source file, and returns its path."""
    unlinked = output.with_suffix(".o")
    result = compile_source(source, "-fPIC", "-c", "-o", unlinked, *flags, include=include)
    assert result.returncode == 0, result.stderr
    linker = "cc" if Path(source).suffix == ".c" else "c++"
    subprocess.run([linker, "-shared", "-o", output, unlinked, *link], check=True)
    unlinked.unlink()
    return output


def record_counter(path, *options, steps=12, code=0, extra=()):
    """Records `add 1`, `add 2` and so on, and returns the finished process."""
    commands = [{"command": "add", "args": {"n": n}} for n in range(1, steps + 1)]
    text = "".join(json.dumps(command) + "\n" for command in commands)
    return lockstep("record", counter(*options), "--scenario", "s", "--commands", "-", "-o", path,
                    *extra, stdin=text, code=code)


def page_in_browser(page, script):
    """Opens the page in headless Chromium, runs `script` after it, and returns the final DOM."""
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text(encoding="utf-8") + script, encoding="utf-8")
    return subprocess.run([
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        f"--user-data-dir={page.with_name('profile')}", *["--no-sandbox"] * (os.geteuid() == 0),
        "--dump-dom", probed.as_uri(),
    ], capture_output=True, text=True, timeout=240, check=True).stdout
