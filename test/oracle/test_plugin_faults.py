"""Plug-ins that fail, contradict themselves or could be mistaken for one another."""

import gzip
import json
import resource
import signal
import subprocess
import time

import pytest
from harness import LOCKSTEP, ROOT, lockstep, parse_lines

STATE = 'state: {"n":5,"score":0}'


def text(value):
    return json.dumps(value)


def c_game(path, *flags, **macros):
    macros = {"FAULT": "", "AMOUNT": "1", "SCORE": "0", "MARKED": "0", "WORD": "0", "ENTRIES": "",
              "DESCRIBED": "", "VALUES": text('{"n":%d,"score":%d}'), **macros}
    subprocess.run(["cc", "-w", "-shared", "-fPIC", f"-I{ROOT}", "-o", path,
                    ROOT / "test/oracle/plugin_with_faults.c",
                    *(f"-D{name}={value}" for name, value in macros.items()), *flags], check=True)
    return path


@pytest.mark.parametrize("fault, message", [
    ("*(volatile int*)0 = 1", "SIGSEGV"),
    ("recurse(0)", "stack overflow"),
    ("abort()", "aborted"),
    ("exit(0)", "called exit()"),
    ("sleep(100)", "did not return within --timeout"),
])
def test_a_failing_step_names_its_state_and_command(fault, message, tmp_path):
    game = c_game(tmp_path / "g.so", FAULT=fault)
    for command in (["traverse", game, "--threads", 2], ["check", game],
                    ["record", game, "--random", 200, "-o", tmp_path / "t.jsonl"]):
        error = lockstep(*command, "--timeout", 1, code=3, timeout=30).stderr
        assert message in error and "command: go {}" in error and STATE in error
    assert [path.name for path in tmp_path.iterdir()] == ["g.so"]


def test_max_time_and_one_signal_end_an_endless_step(tmp_path):
    game = c_game(tmp_path / "g.so", FAULT='write(1, "!", 1); for (;;)')
    assert STATE in lockstep("traverse", game, "--max-time", 1, code=3, timeout=15).stderr
    with subprocess.Popen([LOCKSTEP, "traverse", game], stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        began = time.monotonic()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 3 and time.monotonic() - began < 15


def test_libraries_of_one_name_stay_apart(tmp_path):
    for amount in "12":
        (tmp_path / amount).mkdir()
        subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-soname,librules.so", "-x", "c", "-", "-o",
                        tmp_path / amount / "librules.so"],
                       input=f"int amount(void) {{ return {amount}; }}", text=True, check=True)
        c_game(tmp_path / amount / "g.so", f"-L{tmp_path / amount}", "-lrules",
               "-Wl,-rpath,$ORIGIN", AMOUNT="amount()")
    lockstep("compare", tmp_path / "1/g.so", tmp_path / "2/g.so", code=1)


def test_a_plugin_has_its_own_functions_and_a_working_c_library(tmp_path):
    plain = c_game(tmp_path / "plain.so")
    game = c_game(tmp_path / "g.so", AMOUNT="advance() * !!isdigit('0' + state->n)")
    lockstep("compare", plain, game, "--steps", 500, "--workers", 2)


@pytest.mark.parametrize("macros, code, message", [
    ({"DESCRIBED": text(',"invariants":["a"]')}, 2, "has no broken"),
    ({"DESCRIBED": text(',"content":["a"]')}, 2, "has no reached"),
    ({"DESCRIBED": text(',"has_goal":true')}, 2, "has no status"),
    ({"ENTRIES": ".broken = mark", "MARKED": "state->n == 5"}, 3, STATE),
    ({"ENTRIES": ".reached = mark", "MARKED": "state->n == 5", "WORD": "3",
      "DESCRIBED": text(',"content":["a"]')}, 3, "has not described"),
    ({"ENTRIES": ".broken = mark"}, 0, ""),
    ({"FAULT": "if (events) events->emit(events->context, &(lockstep_event){0})"}, 3, "an event"),
    ({"FAULT": "--state->n; return 0"}, 3, "listed as legal"),
    ({"ENTRIES": ".values_are_canonical = 1", "VALUES": text('{"n":%d,"window_handle":%d}')},
     2, "window_handle"),
])
def test_description_and_code_must_agree(macros, code, message, tmp_path):
    assert message in lockstep("traverse", c_game(tmp_path / "g.so", **macros), code=code).stderr


@pytest.mark.parametrize("entries, because", [("", None), (".status = status", "hidden_state")])
def test_a_search_is_not_complete_if_an_unkeyed_field_matters(entries, because, tmp_path):
    game = c_game(tmp_path / "g.so", SCORE="1", ENTRIES=f".key_size = 4, {entries}",
                  DESCRIBED=text(',"unkeyed":["/score"],"has_goal":false'))
    result = lockstep("traverse", game, "--json", code=None)
    assert (result.returncode == 0) == (because is None)
    assert ('"hidden_state"' in result.stdout) == (because is not None)


def test_a_save_of_another_layout_is_refused(tmp_path):
    def last_reply(game, request):
        requests = [{"op": "hello", "protocol": 1}, {"op": "reset"}, request]
        lines = "".join(json.dumps(each) + "\n" for each in requests)
        return parse_lines(lockstep("serve", game, stdin=lines).stdout)[-1]

    save = last_reply(c_game(tmp_path / "old.so"), {"op": "save"})["state"]
    restore = {"op": "restore", "state": save}
    assert last_reply(c_game(tmp_path / "rules.so", AMOUNT="2"), restore)["ok"]
    renamed = c_game(tmp_path / "new.so", VALUES=text('{"m":%d,"score":%d}'))
    assert "another layout" in last_reply(renamed, restore)["message"]


CXX_GAME = """
#include "sim/export_game.h"
using namespace lockstep;
struct Game {
  struct State { std::int32_t n, score; };
  static constexpr std::string_view kDescription = R"({"game":"g","commands":[{"name":"go"}],
    "scenarios":["throws","overflows","refuses"]})";
  static constexpr std::size_t kMaxActions = 1;
  std::string name;
  static std::optional<Game> load(const Scenario& s, std::string&) {
    return Game{std::string(s.name)};
  }
  State reset(std::uint64_t) const { return {}; }
  void legal(const State& s, ActionList& actions) const {
    if (s.n < 30000) actions.add(0);
    if (s.n == 29000 && name == "overflows") actions.add(0);
  }
  bool accepts(const State& s, const Action&) const {
    return s.n != 29000 || name != "refuses";
  }
  void apply_action(State& s, const Action&, Events&) const {
    if (s.n++ == 29000 && name == "throws") throw 1;
  }
};
LOCKSTEP_EXPORT_GAME(Game)
"""


def test_a_fault_inside_a_batch_is_found(tmp_path):
    game = tmp_path / "g.so"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", f"-I{ROOT}", "-x", "c++", "-", "-o",
                    game], input=CXX_GAME, text=True, check=True)
    for scenario in ("throws", "overflows", "refuses"):
        error = lockstep("traverse", game, "--scenario", scenario, "--threads", 1, code=3).stderr
        assert 'state: {"n":29000,' in error
    # A game may ask to be trusted, and is then tested on a sample.
    trusted = CXX_GAME.replace("  State reset", "enum { kListsOnlyAccepted = 1 }; State reset")
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", f"-I{ROOT}", "-x", "c++", "-", "-o",
                    game], input=trusted.replace("29000", "9000"), text=True, check=True)
    error = lockstep("traverse", game, "--scenario", "refuses", "--threads", 1, code=3).stderr
    assert 'state: {"n":9000,' in error


def test_only_gzip_may_follow_gzip(tmp_path):
    lockstep("record", "hanoi", "--random", 20, "-o", tmp_path / "t.jsonl")
    trace = (tmp_path / "t.jsonl").read_bytes()
    members = gzip.compress(trace[:100]) + gzip.compress(trace[100:])
    for tail, code in ((b"", 0), (b"\n", 2), (b"\x1f", 2), (b"\x1f\x8b", 2), (trace, 2)):
        (tmp_path / "t.jsonl.gz").write_bytes(members + tail)
        lockstep("replay", tmp_path / "t.jsonl.gz", code=code)


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with open(tmp_path / "map.json", "w") as file:
        file.write("{   ")
        file.truncate(1 << 40)
    result = lockstep("traverse", "tactics", "--scenario", tmp_path / "map.json", code=2)
    assert "larger than the limit" in result.stderr


@pytest.mark.unsanitized
def test_running_out_of_memory_is_an_error(tmp_path):
    (tmp_path / "map.json").write_text('{"tiles":[' + "0," * (10 << 20) + "0]}")
    result = lockstep("traverse", "tactics", "--scenario", tmp_path / "map.json", code=2,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20,) * 2))
    assert "out of memory" in result.stderr
