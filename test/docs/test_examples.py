"""Every example in the manual is read, compiled or run by the real thing."""

import itertools
import json
import re
import subprocess

import pytest
import yaml

from docs.pages import all_examples, examples, pages
from harness import BUILD, LOCKSTEP, ROOT, compile_source, counter, lockstep, write_lines
from oracle.symbol_files.samples import SAMPLES

EXAMPLES = all_examples()
# These need an installed Lockstep or a project of their own, and the named test runs them.
RUN_ELSEWHERE = {
    ("docs/tutorial.md", "console"): "packaging/test_install.py",
    ("docs/port.md", "console"): "oracle/target/test_port_page.py",
    ("docs/installing.md", "cpp"): "packaging/test_install.py",
    ("docs/installing.md", "ini"): "packaging/test_subproject.py",
    ("docs/python.md", "python"): "packaging/test_python_helper.py",
    ("docs/c.md", "c"): "sdk/test_own_loop.py",
    ("docs/lua.md", "lua"): "sdk/test_own_loop.py",
}
RUN_HERE = {"", "sh", "console", "json", "yaml", "cpp"}
EMULATOR_PAGES = {"oracles.md", "consoles.md", "value-maps.md", "symbols.md"}


def is_run_here(example):
    return (example.page, example.language) not in RUN_ELSEWHERE


def test_no_example_is_left_out():
    for example in EXAMPLES:
        if is_run_here(example):
            assert example.language in RUN_HERE, f"{example}: no test runs {example.language}"
        else:
            test = ROOT / "test" / RUN_ELSEWHERE[example.page, example.language]
            assert example.page.removeprefix("docs/") in test.read_text()
    assert sum(len(list(example.commands())) for example in EXAMPLES) > 50


def read_by(parser, folder, text):
    (folder / "example").write_text(text)
    return subprocess.run([BUILD / "test/fuzz/feed", parser, folder / "example"], text=True,
                          capture_output=True, check=True).stdout.strip()


@pytest.mark.parametrize("example", [one for one in EXAMPLES if one.language == "yaml"], ids=str)
def test_yaml(tmp_path, example):
    keys = yaml.safe_load(example.text).keys()
    if "claims" in keys:
        assert read_by("ledger", tmp_path, example.text) == "ok"
    elif "gates" in keys:
        assert read_by("plan", tmp_path, example.text) == "ok"
    elif example.page == "docs/certification.md":
        gates = re.sub(r"(?m)^", "  ", example.text)
        plan = f'version: 1\nengine: {{name: a, version: "1"}}\ngates:\n{gates}'
        assert read_by("plan", tmp_path, plan) == "ok"
    else:
        assert list(example.commands()), "neither a plan, a ledger nor a job that calls lockstep"


def is_about_the_readers_files(message):
    return re.search(r"(?i)no such file|there is no file|cannot find|does not exist|not found|"
                     r"not a vault|is not built|no scenario matches '\S+\.json'", message)


def emulator_profile(keys):
    """Escape from Pong's profile, with these keys in the place of its own."""
    whole = json.loads((ROOT / "games/efp/nestopia.json").read_text())
    return {key: whole[key] for key in ("version", "core", "system", "media")} | keys


@pytest.mark.parametrize("example", [one for one in EXAMPLES if one.is_json()], ids=str)
def test_json(tmp_path, example):
    values = list(example.json_values())
    if "op" in values[0] and values[0]["op"] == "hello":
        trace = write_lines(tmp_path / "trace.jsonl", values)
        assert "diverged" in lockstep("replay", trace, "--runtime", counter(), "--allow-unhashed",
                                      code=1).stdout
    for value in values:
        keys = value.keys() if isinstance(value, dict) else set()
        if "command" in keys:
            assert read_by("commands", tmp_path, json.dumps(value)) == "ok"
        elif "findings" in keys:
            assert read_by("findings-baseline", tmp_path, json.dumps(value)) == "ok"
        elif {"version", "tiles"} <= keys:
            assert read_by("scenario", tmp_path, json.dumps(value)) == "ok"
        elif example.page.removeprefix("docs/") in EMULATOR_PAGES and '"c":' not in example.text:
            (tmp_path / "ram.wch").write_text(SAMPLES["ram.wch"])
            (tmp_path / "game.sym").write_text("00:0075 wLives\n")
            profile = emulator_profile({"values": {"x": {"address": 0, "type": "|u1"}}} | value)
            (tmp_path / "profile.json").write_text(json.dumps(profile))
            # An import reads the whole profile, and starts no core.
            lockstep("movie", "import", "-", "--runtime", f"libretro:{tmp_path}/profile.json",
                     stdin="version 3\nport0 1\n|0|........|||\n")


GAME = """#include "canonical/state.h"
    #include "sim/game.h"
    #include "sim/json_view.h"
    using namespace lockstep;
    struct Guard { std::int16_t x; };
    bool is_on_map(const auto&);
    struct Game {
      enum class Command { click };
      std::uint8_t width;
      std::vector<int> posts;"""
# What the fragments of C++ on a page take from the text around them.
CPP_CONTEXT = {
    "docs/grid.md": ("""#include "sim/grid/path_finding.h"
        using namespace lockstep;
        void example(grid::Tile goal, grid::TileGrid<bool, 32, 24> walls) {
          struct { grid::Tile at; } guard{};""", "}"),
    "docs/toolkit.md": ('#include "sim/toolkit/pool.h"\nvoid example() {', "}"),
    "docs/importers.md": ('#include "evidence/checked_reader.h"\nusing namespace lockstep;', ""),
    "docs/models.md": (GAME, "}; auto hash = state_hash(Game::State{});"),
}


@pytest.mark.parametrize(
    "page", sorted({one.page for one in EXAMPLES if one.language == "cpp" and is_run_here(one)}))
def test_cpp(tmp_path, page):
    before, after = CPP_CONTEXT[page]
    fragments = "".join(one.text for one in examples(page) if one.language == "cpp")
    (tmp_path / "example.cc").write_text(f"{before}\n{fragments}{after}\n")
    result = compile_source(tmp_path / "example.cc", "-fsyntax-only")
    assert result.returncode == 0, result.stderr


def reaches_outside(arguments):
    """It would sign, use the network, set up Wine, or touch a folder of the reader's machine."""
    return any(re.search(r"^sign$|^--listen|^tcp:|^wine:|^~|^/(?!usr/share/)", word)
               for word in arguments)


def check_options(arguments):
    names = itertools.takewhile(lambda word: re.fullmatch("[a-z]+", word), arguments[:2])
    known = lockstep(*names, "--help").stdout
    for option in filter(lambda word: word.startswith("-"), arguments):
        assert re.search(rf"(?<![\w-]){option}\b", known), f"{arguments}: {option}"


def outcome_of(folder, arguments):
    """The exit code and the errors. A long search is stopped once it has shown that it starts."""
    process = subprocess.Popen([LOCKSTEP, *arguments], cwd=folder, stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    try:
        errors = process.communicate(timeout=3)[1]
    except subprocess.TimeoutExpired:
        process.terminate()
        process.communicate()
        return None, ""
    return process.returncode, errors


def has_commands(page):
    return any(list(one.commands()) for one in examples(page) if is_run_here(one))


@pytest.mark.parametrize("page", filter(has_commands, pages()))
def test_commands(tmp_path, page):
    """A command runs in a folder with the project's files and the page's own JSON. It may stop
    only for want of a file that the reader brings."""
    ours = ("games", "profiles", "traces", "sdk")
    for name in ours:
        subprocess.run(["cp", "-rs", ROOT / name, tmp_path], check=True)
    shown = {}
    for example in filter(is_run_here, examples(page)):
        for value in example.json_values() if example.is_json() else []:
            if isinstance(value, dict) and ("version" in value or value.keys() == {"values"}):
                shown = value if "version" in value else shown | value
        for arguments, promised in example.commands():
            for name in re.findall(r"(?:^|[ :])([\w-]+\.json)\b", " ".join(arguments)):
                if shown.keys() & {"core", "tiles", "program"}:
                    (tmp_path / name).write_text(json.dumps(shown))
            if reaches_outside(arguments):
                check_options(arguments)
                continue
            code, errors = outcome_of(tmp_path, arguments)
            where = f"{example}: lockstep {' '.join(arguments)}\n{errors}"
            if code in (2, 3):
                assert "--help" not in errors and is_about_the_readers_files(errors), where
                for word in re.findall(rf"(?<![\w/.])(?:{'|'.join(ours)})/[\w./-]+\.\w+", errors):
                    assert (tmp_path / word).exists(), where
            else:
                assert code in (None, *([0, 1, 4] if promised is None else [promised])), where
