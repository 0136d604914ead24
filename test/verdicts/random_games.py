"""Small random games as tables, a search of them, and the faults that can be planted in them."""

import collections
import copy
import dataclasses
import random

RUNNING, WON, LOST = range(3)
COMMANDS = "abc"


@dataclasses.dataclass
class Move:
    to: int = -1  # Refused, if negative.
    listed: int = 0
    ticks: int = 1
    bells: int = 0
    pitch: int = 0
    faulty: int = 0


@dataclasses.dataclass
class Room:
    status: int
    reached: int
    broken: int
    moves: list


def as_text(rooms):
    """The numbers in the order of table.h."""
    rows = ([room.status, room.reached, room.broken,
             *(number for move in room.moves for number in dataclasses.astuple(move))]
            for room in rooms)
    return " ".join(str(number) for row in rows for number in row)


def ways_from(rooms, start):
    """A shortest list of commands to each room that can be reached, nearest first."""
    ways = {start: []}
    frontier = [start]
    for at in frontier:
        for command, move in zip(COMMANDS, rooms[at].moves):
            if rooms[at].status == RUNNING and move.to >= 0 and move.to not in ways:
                ways[move.to] = ways[at] + [command]
                frontier.append(move.to)
    return ways


def expected_report(rooms):
    """What docs/traversal.md says that a search of a sound game reports."""
    depths = {at: len(way) for at, way in ways_from(rooms, 0).items()}
    counted = [depth for at, depth in depths.items() if rooms[at].status != LOST]
    wins = [depth for at, depth in depths.items() if rooms[at].status == WON]
    return {
        "complete": True, "states": len(counted), "depth": max(counted), "wins": len(wins),
        "shortest_win": min(wins), "softlocks": 0, "findings": [],
        "transitions": sum(move.listed for at in depths for move in rooms[at].moves),
        "reached": {name: min(depth for at, depth in depths.items() if rooms[at].reached >> bit & 1)
                    for bit, name in enumerate(["key", "gem"])},
    }


def random_rooms(rng):
    """Each running room leads to the next, and the last to the win, so nobody can get stuck."""
    running = rng.randint(4, 9)
    statuses = [RUNNING] * running + [WON, LOST]
    rooms = [Room(status, 0, 0, [Move() for _ in COMMANDS]) for status in statuses]
    for at in range(running):
        others = [rng.choice([-1, rng.randrange(running), rng.randrange(running + 2)])
                  for _ in COMMANDS[1:]]
        for to, command in zip([at + 1, *others], rng.sample(range(3), 3)):
            if to >= 0:
                rooms[at].moves[command] = Move(
                    to, 1, rng.randint(1, 3), rng.randint(1, 2), rng.randrange(100))
    rooms[rng.randrange(running + 1)].reached |= 2
    return rooms


def common_moves(rooms, rng):
    """The moves that most short random runs make, so that a sample of play cannot miss them."""
    runs = collections.Counter()
    for _ in range(100):
        at, made = 0, set()
        for _ in range(8):
            if rooms[at].status == RUNNING:
                command = rng.choice([n for n, move in enumerate(rooms[at].moves) if move.listed])
                made.add((at, command))
                at = rooms[at].moves[command].to
        runs.update(made)
    return sorted(move for move, count in runs.items() if count >= 40)


class Game:
    """A sound game, with a place for a fault: a move from one running room to another.

    The first room also has a command that it refuses, and the second holds the only key.
    """

    def __init__(self, seed):
        rng = random.Random(seed)
        places = []
        while not places:
            self.rooms = rooms = random_rooms(rng)
            places = [(at, command) for at, command in common_moves(rooms, rng)
                      if (to := rooms[at].moves[command].to) not in (0, at)
                      and rooms[to].status == RUNNING
                      and sorted(move.listed for move in rooms[at].moves) == [0, 1, 1]]
        self.at, self.command = rng.choice(places)
        self.refused = [move.listed for move in rooms[self.at].moves].index(0)
        self.move.faulty = 1
        self.target.reached |= 1

    move = property(lambda self: self.rooms[self.at].moves[self.command])
    refused_move = property(lambda self: self.rooms[self.at].moves[self.refused])
    target = property(lambda self: self.rooms[self.move.to])
    win = property(lambda self: self.rooms[-2])

    def covering_commands(self):
        """To the place, through the refusal and the move, and on to the win."""
        there = [COMMANDS[self.refused], COMMANDS[self.command]]
        onward = ways_from(self.rooms, self.move.to)[len(self.rooms) - 2]
        return ways_from(self.rooms, 0)[self.at] + there + onward

    def changed(self, part, changes):
        """A copy in which each field of a part is replaced by a value, or a function of it."""
        game = copy.deepcopy(self)
        changed = getattr(game, part)
        for field, change in changes.items():
            setattr(changed, field, change(game) if callable(change) else change)
        return game


@dataclasses.dataclass
class Fault:
    """`codes` has the commands that must not pass it, each with the exit codes that it may give.

    A fault that changes no part of the table is in the runtimes, under its name.
    """

    codes: dict
    part: str = "move"
    changes: dict = dataclasses.field(default_factory=dict)
    forms: tuple = ("C++", "C", "served")
    # A reply can name what was never declared, which is no pass. A plug-in's stray bit has no
    # name, so the plug-in has failed.
    is_nameless_in_a_plugin: bool = False


DIVERGES = {"replay": {1}, "compare": {1}}
FOUND_BY_SEARCH = {**DIVERGES, "traverse": {1}}
FAILS_CHECK = {"check": {1}}
BREAKS_THE_LIST = {**FAILS_CHECK, "traverse": {3}}
BREACH = {command: {3} for command in ("replay", "compare", "check", "traverse")}
DIVERGES_OR_BREACH = {"replay": {1, 3}, "compare": {1, 3}}

FAULTS = {
    # In the rules.
    "wrong_transition": Fault(DIVERGES, "move", {"to": lambda game: game.at}),
    "slow_move": Fault(DIVERGES, "move", {"ticks": 4}),
    "missing_move": Fault(DIVERGES, "move", {"to": -1, "listed": 0}),
    "extra_move": Fault(DIVERGES, "refused_move", {"to": 0, "listed": 1}),
    "dropped_events": Fault(DIVERGES, "move", {"bells": 0}),
    "extra_event": Fault(DIVERGES, "move", {"bells": 3}),
    "wrong_event": Fault(DIVERGES, "move", {"pitch": 100}),
    "early_win": Fault(DIVERGES, "target", {"status": WON}),
    "no_win": Fault(FOUND_BY_SEARCH, "win", {"status": LOST}),
    "dead_end": Fault(FOUND_BY_SEARCH, "target", {"moves": [Move()] * 3}),
    "broken_invariant": Fault(FOUND_BY_SEARCH, "target", {"broken": 1}),
    "unreached_content": Fault(FOUND_BY_SEARCH, "target", {"reached": 0}),
    # In the declarations.
    "listed_but_refused": Fault({"compare": {1, 3}, "check": {1}, "traverse": {3}, "replay": {1}},
                                "move", {"to": -1}),
    "accepted_but_unlisted": Fault({"replay": {1}, **BREAKS_THE_LIST}, "refused_move", {"to": 0}),
    "left_off_the_list": Fault({**DIVERGES, **BREAKS_THE_LIST}, "move", {"listed": 0}),
    "undeclared_content": Fault({**DIVERGES_OR_BREACH, "check": {3, 4}, "traverse": {3, 4}},
                                "target",
                                {"reached": lambda game: game.target.reached | 4},
                                is_nameless_in_a_plugin=True),
    "undeclared_invariant": Fault({**DIVERGES_OR_BREACH, "traverse": {1, 3}}, "target",
                                  {"broken": 2}, is_nameless_in_a_plugin=True),
    "state_outside_the_key": Fault({**FAILS_CHECK, "traverse": {4}}),
    "state_outside_the_save": Fault(FAILS_CHECK),
    # In the replies. The C++ interface leaves no way to write in a refusal.
    "refusal_writes": Fault({"replay": {1}, "check": {1}}, forms=("C", "served")),
    # A traversal goes on by the values, and withholds the pass.
    "false_hash": Fault({**{command: {1, 3} for command in BREACH}, "traverse": {4}},
                        forms=("served",)),
    "second_reply": Fault(BREACH, forms=("served",)),
    "fraction": Fault(BREACH, forms=("served",)),
    # In the process.
    "reset_forgets": Fault(FAILS_CHECK),
    "reads_the_process_id": Fault({"replay": {1}, "check": {1}}),
    "crash": Fault(BREACH),
    "hang": Fault(BREACH),
    "crash_at_exit": Fault(BREACH),
}
