"""A game's method with a slightly wrong signature does not compile."""

import subprocess

import pytest
from harness import ROOT

GAME = """
struct Game%d {
  struct State { int n; };
  State reset(std::uint64_t) const;
  void legal(const State&, ActionList&) const;
  void apply_action(State&, const Action&, Events&) const;
  %s
};
static_assert(sizeof(Simulation<Game%d>) > 0);
"""

SLIPS = [
    ("status must", "GameStatus status(State&) const;"),
    ("status must", "GameStatus status() const;"),
    ("accepts must", "bool accepts(const State&, Action&) const;"),
    ("legal_commands must", "std::uint64_t legal_commands(const State&);"),
    ("advance_ai must", "void advance_ai(State&) const;"),
    ("resolve_combat must", "void resolve_combat(State&, Events&);"),
    ("emit_events must", "void emit_events(Events&, State&) const;"),
    ("busy must", "private: bool busy(const State&) const;"),
    ("reached must", "void reached(const State*, Marks&) const;"),
    ("broken must", "void broken(const State&, Marks&); void broken(int);"),
    ("coarse_key must", "template <class S> std::uint64_t coarse_key(const S&) const;"),
    ("coarse_actions must", "void coarse_actions(const State&, ActionList&) const;"),
    ("coarse_actions must take", "void coarse_actions(const State&, int, ActionList) const;"),
    ("phases must take State&", "void advance_ai(State, Events&) const noexcept;"),
    ("describe must", "std::string describe();"),
    ("load must", "bool load(const Scenario&, std::string&);"),
]

SOUND = [
    "static GameStatus status(State); void broken(const State&, Marks) const;",
    "bool busy = false; int load = 0; bool reached(int x, int y) const;",
    "void emit_events(const State&, Events&) const; bool accepts(const auto&, Action) const;",
]


def errors_of(compiler, members):
    code = '#include "sim/simulation.h"\nusing namespace lockstep;\n'
    code += "".join(GAME % (at, member, at) for at, member in enumerate(members))
    command = [compiler, "-std=c++20", "-fsyntax-only", f"-I{ROOT}", "-x", "c++", "-"]
    command += ["-ferror-limit=0"] * compiler.startswith("clang")
    text = subprocess.run(command, input=code, capture_output=True, text=True).stderr
    return [line for line in text.splitlines() if "error" in line]


@pytest.mark.parametrize("compiler", ["c++", "clang++-16"])
def test_each_slip_is_named_and_sound_games_compile(compiler):
    named = [line for line in errors_of(compiler, [s for _, s in SLIPS]) if "a game's" in line]
    assert len(named) == len(SLIPS), named
    for (phrase, _), line in zip(SLIPS, named):
        assert phrase in line
    assert errors_of(compiler, SOUND) == []
